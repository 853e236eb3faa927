"""A model that MuJoCo has compiled, as hwm's shapes. Its cavities and handles are found as a URDF's are."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from hwm.geometry.convex import extents, moved_part
from hwm.geometry.meshes import Patch
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import CLOSED, OPEN, Joint
from hwm.geometry.stability import turned_up
from hwm.mjcf.solids import solid_of, surface_of
from hwm.tasks.model_file import Link, ModelFile
from hwm.tasks.models import Piece, pieces_of

# LIBERO starts drawers only just open or shut, and a look may be off by this share of a travel.
_DOUBT, LENIENCE = 0.03, 1.5


@dataclass(frozen=True, eq=False)
class Mover:
    """A link that slides or turns."""

    joint: str
    ends: tuple[float, float]
    """The joint's position when it is closed, and when it is open."""


@dataclass(frozen=True, eq=False)
class Kind:
    """A model, split into hwm's shapes: one for each moving link, and one for the rest."""

    frame: Pose
    """hwm's frame of the model, which has the side that it stands with up, in that of its root body."""
    pieces: Mapping[str, Piece]
    """One for each of `movers`, and under "" the rest."""
    movers: Mapping[str, Mover]
    carriers: Mapping[str, str]
    """The piece that each link belongs to."""
    swatches: Mapping[str, Array]
    """Colours from all over each piece, where the server gives those of its textures."""


def kind_of(described: Mapping[str, Any], fixed: bool) -> Kind:
    """Build a `Kind` from the server's description of a model. Only a `fixed` one has moving links.

    Those are the ones to which the server has given a `joint`, with its `ends`.
    """
    return _kind(pickle.dumps({key: described[key] for key in ("links", "up")}), fixed)


@lru_cache(maxsize=128)
def _kind(pickled: bytes, fixed: bool) -> Kind:
    """Finding a model's cavities takes longer than many an episode, and each start describes the same models."""
    described = pickle.loads(pickled)
    links, upright = described["links"], turned_up(Pose(), described["up"])
    solids = [moved_part(solid_of(geom), upright) for link in links.values() for geom in link["solids"]]
    low, high = extents(solids)
    into = upright.shifted(-(low + high) / 2)
    model = ModelFile(
        "mesh", high - low, {name: _link(link, into, fixed) for name, link in links.items()}, []
    )
    movers = {
        name: Mover(link["joint"]["name"], tuple(link["joint"]["ends"]))
        for name, link in links.items()
        if model.links[name].joint is not None
    }
    carriers = {name: next((x for x in model.lineage(name) if x in movers), "") for name in links}
    swatches = {
        piece: np.concatenate(own)
        for piece in carriers.values()
        if (own := [link["swatch"] for x, link in links.items() if carriers[x] == piece and "swatch" in link])
    }
    pieces = pieces_of(model, {x: x for x in movers}, np.eye(3), fixed)
    return Kind(into.inverse(), pieces, movers, carriers, swatches)


def _link(link: Mapping[str, Any], into: Pose, fixed: bool) -> Link:
    parts = [moved_part(solid_of(geom), into) for geom in link["solids"]]
    return Link(
        link["parent"],
        _joint(link["joint"], into) if fixed and link.get("joint") else None,
        (into @ Pose(link["pose"])).rotation,
        parts,
        [Patch(surface_of(geom).moved(into), geom["color"]) for geom in link["looks"]],
        link["mass"],
        into.apply(link["center_of_mass"]),
        [part.bulk() for part in parts],
    )


def _joint(joint: Mapping[str, Any], into: Pose) -> Joint:
    travel = joint["ends"][1] - joint["ends"][0]
    return Joint(
        joint["kind"],
        into.apply(joint["origin"]),
        into.rotation @ joint["axis"] * np.sign(travel),
        abs(travel),
        Pose(),
        open_at=joint["open_at"] - _DOUBT if "open_at" in joint else OPEN,
        closed_at=LENIENCE * joint["closed_at"] if "closed_at" in joint else CLOSED,
    )
