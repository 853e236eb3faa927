"""What a LIBERO task is made of, under the names that hwm gives it. Nothing here depends on the start."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hwm.bridges.libero.bddl import Bddl
from hwm.bridges.libero.client import LiberoClient
from hwm.bridges.sessions import Refusal
from hwm.bridges.things import Kind, Mover, kind_of
from hwm.errors import InputError, did_you_mean
from hwm.geometry.pose import Array, Pose
from hwm.world.scene import TABLE


@dataclass(frozen=True, eq=False)
class Member:
    """One of hwm's bodies: a loose thing, the still part of a fixture, or one of its moving links."""

    thing: str
    """LIBERO's name for the whole."""
    kind: Kind
    piece: str
    fixed: bool

    @cached_property
    def frame(self) -> Pose:
        """The pose of this body's frame in that of the whole thing's root body in LIBERO."""
        return self.kind.frame @ Pose.at(self.kind.pieces[self.piece].offset)

    @property
    def mover(self) -> Mover | None:
        return self.kind.movers.get(self.piece)


@dataclass(frozen=True, eq=False)
class Site:
    """One of LIBERO's regions."""

    carrier: str
    half: Array
    pose: Pose
    """In the carrier's frame, if that moves."""
    moves: bool


class Inventory:
    """Opens a task in LIBERO, and maps its things, links and regions to hwm's bodies."""

    def __init__(self, client: LiberoClient, bddl: Bddl) -> None:
        self.described = described = _opened(client, bddl)
        self.members: dict[str, Member] = {}
        self.owners: list[str | None] = [None] * described["bodies"]
        """The member that each of MuJoCo's bodies is part of. The robot's have none."""
        for number in described["table"]["bodies"]:
            self.owners[number] = TABLE
        for name, thing in described["things"].items():
            if thing["kind"] not in client.kinds:
                client.kinds[thing["kind"]] = kind_of(described["models"][thing["kind"]], thing["fixed"])
            self._add(name, thing, client.kinds[thing["kind"]])
        del described["models"]
        self.sites = {name: self._site(site) for name, site in described["sites"].items()}
        self.origin = np.array([*described["robot"]["base"][:2], described["table"]["high"][2]])
        """Of hwm's frame, in LIBERO's: under the robot's base, at the height of the table's top."""

    def movers_of(self, name: str) -> list[str]:
        """The moving links that LIBERO means by a fixture or a region."""
        if name in self.sites:
            carrier = self.members.get(self.sites[name].carrier)
            if carrier is not None and carrier.mover is not None:
                return [self.sites[name].carrier]
            name = self.sites[name].carrier
        return [each for each, member in self.members.items() if member.thing == name and member.mover]

    def _add(self, name: str, thing: Mapping[str, Any], kind: Kind) -> None:
        """Add a thing's members. A drawer goes by the name of the region in it, as it does in the BDDL."""
        regions = {site["body"]: region for region, site in self.described["sites"].items()}
        names = {"": name} | {x: regions.get(thing["bodies"][x], f"{name}_{x}".lower()) for x in kind.movers}
        self.members |= {own: Member(name, kind, piece, thing["fixed"]) for piece, own in names.items()}
        for link, number in thing["bodies"].items():
            self.owners[number] = names[kind.carriers.get(link, "")]

    def _site(self, site: Mapping[str, Any]) -> Site:
        carrier = self.owners[site["body"]] or TABLE
        if (member := self.members.get(carrier)) is None:
            return Site(carrier, site["half"], Pose(), False)
        moves = not member.fixed or member.mover is not None
        return Site(carrier, site["half"], member.frame.inverse() @ Pose(site["pose"]), moves)


def _opened(client: LiberoClient, bddl: Bddl) -> dict[str, Any]:
    try:
        return client.call("open", bddl.text, list(client.kinds))
    except Refusal as refusal:
        known = client.call("kinds")
        tables = (
            kind
            for name, kind in bddl.fixtures.items()
            if not any(x in kind.word for x in ("table", "floor"))
        )
        for kind in (*bddl.objects.values(), *tables):
            if kind.word not in known:
                raise kind.error(f"LIBERO has no model '{kind}'", did_you_mean(kind.word, known)) from None
        hint = "Check that the table suits the arena, and that each region has room for what starts on it."
        raise InputError(refusal.message, file=bddl.file, hint=hint) from None
