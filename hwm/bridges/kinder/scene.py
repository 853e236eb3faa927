"""hwm's scene for one start of a KinDER task, and KinDER's readings as poses and travel in it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hwm.bridges.kinder.goal import ROBOT, Aim
from hwm.bridges.kinder.robot import robot_of
from hwm.bridges.things import kind_of
from hwm.geometry import catalog
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import OPEN, Shape
from hwm.tasks.models import Piece
from hwm.world.scene import FLOOR, Body, Guardrails, Physical, Scene

_THICKNESS = 0.04  # [m] of the floor.
_AROUND = 1.5  # [m] of floor beyond the outermost thing's middle.
_WALL = 4.0  # [m]. What is longer is taken to stay where it is. PyBullet could not even keep it standing.
_KEPT = 0.005  # [m] from the sides of a region, for what a placement gets wrong.
_WOOD, _LIGHTEST, _HEAVIEST = 600.0, 0.02, 20.0  # [kg/m^3], [kg], [kg]: the agent's guess at a mass.
_DOUBT, _METAL = 2.0, 0.15  # It may be off by that factor, and even a small thing may weigh so much, in [kg].
_FRICTIONS = (0.6, 1.2)
_AJAR = 0.18  # [m] by which a drawer is out, if a hand gets in. No goal asks for more.
# KinDER sets no limits. These leave room for a throw, and for a base that pushes a chair.
_GUARDRAILS = Guardrails(contact_force=400.0, impact_speed=6.0)


class Member(NamedTuple):
    """One of hwm's bodies: the thing that it is a piece of, and its frame in that thing's."""

    thing: str
    frame: Pose
    ends: tuple[float, float] | None = None
    """Of a link that moves: its joint's position at a travel of 0, and of 1."""


class Stocktaking:
    """Works out the bodies that a goal needs. What carries one of its regions is taken to stay where it is."""

    def __init__(self, described: Mapping[str, Any], aims: Sequence[Aim], pads: Collection[str]) -> None:
        self._described, self._aims, self._pads = described, aims, pads
        self._down = np.array([0, 0, -described["floor"]])
        self.members: dict[str, Member] = {}
        self.places: dict[Aim, str] = {}
        """The body that each aim's thing is to be on or in, or for `balanced`, the one that is to be level."""
        self._bodies: dict[str, Body] = {}
        self._fixtures: dict[str, Pose] = {}
        self._regions = {
            aim: described["regions"][aim.place][0] for aim in aims if aim.place in described["regions"]
        }
        for name, thing in described["things"].items():
            self._add_thing(name, thing)
        for aim in aims:
            self.places[aim] = self._place_of(aim)
        self.scene = self._scene()

    def poses(self, reading: Mapping[str, Any]) -> dict[str, Pose]:
        return {name: self._pose(reading, name) for name in self.scene.movable}

    def travel(self, reading: Mapping[str, Any], poses: Mapping[str, Pose]) -> dict[str, float]:
        """KinDER reports its drawers. Any other joint shows only in the tilt of what lies on it."""
        shares = {}
        for name, (_, _, ends) in self.members.items():
            if ends is not None and name in reading["positions"]:
                shares[name] = (reading["positions"][name] - ends[0]) / (ends[1] - ends[0])
            elif ends is not None:
                shares[name] = _tilt_of_the_load(self.scene, name, poses)
        return shares

    def _pose(self, reading: Mapping[str, Any], name: str) -> Pose:
        thing, frame, _ = self.members[name]
        return Pose(reading["roots"][thing]).shifted(self._down) @ frame

    def _add_thing(self, name: str, thing: Mapping[str, Any]) -> None:
        reading, regions = self._described["reading"], self._regions.values()
        is_balanced = any(aim == Aim("balanced", name) for aim in self._aims)
        fixed = thing["fixed"] or is_balanced or any(region["owner"] == name for region in regions)
        links = dict(thing["links"])
        for key, link in thing["links"].items():
            if link["joints"] and (is_balanced or any(region["link"] == key for region in regions)):
                joint = link["joints"][0]
                ends = (0.0, joint["range"][1]) if is_balanced else sorted(joint["range"], key=abs)
                links[key] = link | {"joint": joint | {"ends": ends}}
        up = reading["roots"][name][2, :3]
        kind = kind_of({"links": links, "up": np.sign(up) * (np.abs(up) == np.abs(up).max())}, fixed)
        fixed = fixed or any(piece.shape.size.max() > _WALL for piece in kind.pieces.values())
        for key, piece in kind.pieces.items():
            own, shape = key or name, _plain(piece.shape)
            if key and is_balanced and shape.joint is not None:
                joint = links[key]["joint"]
                least = joint["range"][0] / joint["range"][1]
                swinging = replace(shape.joint, free=True, damping=joint["damping"], least=least)
                shape = replace(shape, joint=swinging)
            elif shape.joint is not None:
                shape = replace(
                    shape, joint=replace(shape.joint, open_at=min(OPEN, _AJAR / shape.joint.travel))
                )
            shape = catalog.pad(shape.size) if name in self._pads else shape
            self.members[own] = Member(
                name, kind.frame @ Pose.at(piece.offset), kind.movers[key].ends if key else None
            )
            self._bodies[own] = _body(own, shape, piece, fixed, name if key else None)
            if fixed:
                self._fixtures[own] = self._pose(reading, own)

    def _place_of(self, aim: Aim) -> str:
        if aim.word == "balanced":
            return next(
                name for name, member in self.members.items() if member.thing == aim.thing and member.ends
            )
        if (region := self._regions.get(aim)) is None:
            return aim.place
        if region["link"] in self.members and self.members[region["link"]].ends:
            return str(region["link"])
        if Aim("balanced", region["owner"]) in self._aims:  # The region is all that is over the beam.
            return self._place_of(Aim("balanced", region["owner"]))
        low, high = (
            region["low"] + self._down + (_KEPT, _KEPT, 0),
            region["high"] + self._down - (_KEPT, _KEPT, 0),
        )
        # KinDER asks where a thing's origin is, and hwm where its middle is.
        offset = np.zeros(3) if aim.thing == ROBOT else self.members[aim.thing].frame.inverse().position
        aside = float(np.linalg.norm(offset[:2]))
        name = aim.place if np.linalg.norm(offset) < _KEPT / 2 else f"{aim.place}-for-{aim.thing}"
        size = np.maximum(high - low - (2 * aside, 2 * aside, 0), (high - low) / 2)
        self._bodies[name] = Body(name, catalog.region(size), fixed=True)
        self._fixtures[name] = Pose.at((low + high) / 2 - (0, 0, offset[2]))
        return name

    def _scene(self) -> Scene:
        reading = self._described["reading"]
        middles = [reading["joints"][:2], *(x.position[:2] for x in self._fixtures.values())]
        middles += [root[:2, 3] for root in reading["roots"].values()]
        low, high = np.min(middles, axis=0) - _AROUND, np.max(middles, axis=0) + _AROUND
        floor = Body(FLOOR, catalog.box(np.append(high - low, _THICKNESS)), (0.79, 0.77, 0.72), fixed=True)
        return Scene(
            robot_of(self._described),
            {FLOOR: floor, **self._bodies},
            {FLOOR: Pose.at((*(low + high) / 2, -_THICKNESS / 2)), **self._fixtures},
            _GUARDRAILS,
            grounds=(FLOOR,),
        )


def _plain(shape: Shape) -> Shape:
    """A model that is one box is a box, which the samplers know more about."""
    is_box = len(shape.parts) == 1 and shape.parts[0].kind == "box" and shape.joint is None
    return catalog.box(shape.size) if is_box and np.allclose(shape.parts[0].size, shape.size) else shape


def _body(name: str, shape: Shape, piece: Piece, fixed: bool, whole: str | None) -> Body:
    mass = float(np.clip(_WOOD * sum(part.bulk()[0] for part in shape.parts), _LIGHTEST, _HEAVIEST))
    body = Body(name, shape, piece.color or Body.color, mass, fixed, part_of=whole, located=fixed)
    if fixed:
        return body
    least = Physical(mass / _DOUBT, _FRICTIONS[0], shape.center_of_mass)
    return replace(
        body, least=least, most=Physical(max(mass * _DOUBT, _METAL), _FRICTIONS[1], shape.center_of_mass)
    )


def _tilt_of_the_load(scene: Scene, name: str, poses: Mapping[str, Pose]) -> float:
    """The share of a hinge's travel by which the lowest thing over it is turned about its axis."""
    pose, shape = scene.fixtures[name], scene.bodies[name].shape
    assert shape.joint is not None
    places = {other: pose.local(own.position) for other, own in poses.items()}
    lying = [
        other
        for other, place in places.items()
        if (np.abs(place[:2]) < shape.size[:2] / 2).all()
        and abs(place[2]) < scene.bodies[other].shape.size.max()
    ]
    if not lying:
        return 0.0
    axes: Array = pose.rotation.T @ poses[min(lying, key=lambda other: places[other][2])].rotation
    up = axes[:, np.abs(axes[2]).argmax()]
    return float(np.arcsin(np.cross((0, 0, np.sign(up[2])), up) @ shape.joint.axis) / shape.joint.travel)
