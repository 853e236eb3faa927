"""Giving a built shape the z that its mark shows. As it is built, its z is what was up when it was first seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.geometry.convex import moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.symmetry import SIDES_UP, hidden_turns
from hwm.perception.marks import likeliest_turn
from hwm.perception.unknown.building import Built
from hwm.world.protocols import View
from hwm.world.scene import Body


@dataclass(frozen=True, eq=False)
class Turned(Shape):
    """A built shape in a frame whose z points to its marked top. Perception goes on following the built one."""

    built: Built = field(kw_only=True)
    turn: Pose = field(kw_only=True)
    """This shape's frame, in that of `built`."""

    def visible_distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        distances, normals = self.built.visible_distance(self.turn.apply(points), travel)
        return distances, normals @ self.turn.rotation


def top_up(
    body: Body, built: Built, pose: Pose, cloud: Array, views: Sequence[View], former: Shape | None
) -> Shape:
    """Return the built shape in a frame whose z points to the body's mark: a `Turned`, or `built` itself.

    `former` is what this gave at the last look, which stands as long as no look speaks against it.
    """
    if body.top_color is None:
        return built
    last = former.turn if isinstance(former, Turned) else SIDES_UP[0]
    turns = (last, *SIDES_UP, *(hidden_turns(built) if built.kind == "sphere" else ()))
    turn = turns[likeliest_turn(body, built, pose, cloud, views, turns)]
    if turn is SIDES_UP[0]:
        return built
    if isinstance(former, Turned) and former.built is built and former.turn is turn:
        return former
    return _turned(built, turn)


def _turned(built: Built, turn: Pose) -> Turned:
    into, is_ball = turn.inverse(), built.kind == "sphere"
    size = built.size if is_ball else np.abs(into.rotation) @ built.size
    parts = built.parts if is_ball else tuple(moved_part(part, into) for part in built.parts)
    cavities = [
        replace(cavity, centre=into.apply(cavity.centre), rotation=into.rotation @ cavity.rotation)
        for cavity in built.cavities
    ]
    return Turned(
        built.kind,
        size,
        (Part("box", size),) if built.kind == "box" else parts,
        cavity=cavities[0] if cavities else None,
        other_cavities=tuple(cavities[1:]),
        round=is_ball or (built.round and bool(abs(turn.rotation[2, 2]) > 0.5)),
        mesh=built.mesh and built.mesh.moved(into),
        center_of_mass=into.apply(built.center_of_mass),
        built=built,
        turn=turn,
    )
