"""The face of a body that carries what is on or in it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import ROUND_FLOOR
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.tilting import HOLDS_THINGS
from hwm.world.scene import bounds, cavity_frame

# A body is let down on an uneven support from this far over its highest point.
_AIR = 0.003  # [m]


@dataclass(frozen=True, eq=False)
class Face:
    """A rectangle or a disc on which things can stand: a body's top, or the floor of its cavity."""

    pose: Pose
    """Of its middle, with z up."""
    half: Array
    """Its half extents, (2,)."""
    is_round: bool
    free_height: float
    """A height from which a thing can be let down on it. It is the face's own, unless the body is uneven."""
    mouth: Array | None = None
    """Under a roof, the x and y on it that are best reached from outside. The way in leads along its x."""

    @property
    def height(self) -> float:
        return float(self.pose.position[2])


def face_of(draft: Draft, name: str, relation: str) -> Face:
    """The face that carries what is `on` or `in` a body that has a pose."""
    scene, state = draft.scene, draft.state
    body, level = scene.bodies[name], draft.frame(name)
    shape = body.shape
    low, high = bounds(scene, state, name, level)
    over_top = level.position[2] + high[2] + _AIR
    for cavity in shape.cavities:
        frame = cavity_frame(scene, state, name, cavity)
        is_roofed = cavity.covered or shape.joint is not None
        if frame.rotation[2, 2] <= HOLDS_THINGS:
            continue
        if is_roofed and relation == "on":
            break
        floor = frame @ Pose.at((0, 0, -cavity.size[2] / 2))
        half = cavity.size[:2] / 2 * (ROUND_FLOOR if cavity.round else 1.0)
        if is_roofed:
            # That is the front of a cupboard, and the middle of a drawer's front half, which comes out first.
            mouth = np.array([-half[0] / 2 if cavity.moving else -half[0], 0.0])
            return Face(floor, half, cavity.round, floor.position[2], mouth)
        # Another part of its model may be a lid, through which nothing can be let down.
        has_parts = any(each.whole == body.whole and each is not body for each in scene.bodies.values())
        from_within = relation == "in" and (shape.is_region or has_parts)
        return Face(floor, half, cavity.round, floor.position[2] if from_within else over_top)
    middle = np.array([*(low + high)[:2] / 2, low[2] if body.paint else high[2]])
    top = level @ Pose.at(middle)
    is_round = shape.round and abs(state.poses[name].rotation[2, 2]) > HOLDS_THINGS
    is_uneven = shape.mesh is not None or (shape.cavity is not None and shape.joint is None)
    return Face(top, (high - low)[:2] / 2, is_round, over_top if is_uneven else top.position[2])
