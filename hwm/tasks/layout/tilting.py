"""Bodies as they stand at the start. The plan of the table knows only yaws, so it gets tilted shapes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hwm.geometry.convex import moved_part
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.stability import turned_up
from hwm.tasks.models import with_cavities

# A cavity still holds things while its own z is within 45 degrees of up. This is the cosine.
HOLDS_THINGS = 0.7
# A round shape still looks the same at every yaw while its axis is within 2.5 degrees of vertical.
_STAYS_ROUND = 0.999


def is_slanted(tilt: Pose) -> bool:
    """Whether a roll and pitch are anything but quarter turns, to the precision with which those are written."""
    return bool(np.abs(tilt.rotation[2]).max() < 1 - 1e-6)


def level_frame(pose: Pose, tilt: Pose) -> Pose:
    """The frame at a body's centre that has its yaw, but neither its written `tilt` nor any other."""
    return turned_up(pose @ tilt.inverse(), np.array([0.0, 0.0, 1.0]))


def tilted(shape: Shape, tilt: Pose) -> Shape:
    """The same shape in a level frame at the same centre, with only the cavities that still hold things."""
    turn = tilt.rotation
    if np.array_equal(turn, np.eye(3)):
        return shape
    size = np.abs(turn) @ shape.size
    if np.abs(turn).max(axis=1).min() < 1 - 1e-9:  # At a slant, it is smaller than its own box.
        corners = tilt.apply(shape.corners)
        size = 2 * np.array([*np.abs(corners[:, :2]).max(axis=0), -corners[:, 2].min()])
    joint = shape.joint and replace(
        shape.joint,
        origin=turn @ shape.joint.origin,
        axis=turn @ shape.joint.axis,
        handle=tilt @ shape.joint.handle,
    )
    rooms = [replace(c, centre=turn @ c.centre, rotation=turn @ c.rotation) for c in shape.cavities]
    turned = replace(
        shape,
        size=size,
        parts=tuple(moved_part(part, tilt) for part in shape.parts),
        joint=joint,
        round=shape.round and abs(turn[2, 2]) > _STAYS_ROUND,
        mesh=shape.mesh and shape.mesh.moved(tilt),
        center_of_mass=turn @ shape.center_of_mass,
    )
    return with_cavities(turned, [room for room in rooms if room.rotation[2, 2] > HOLDS_THINGS])


def front_heading(shapes: Iterable[Shape]) -> float | None:
    """The yaw in which the hand goes at the first handle, or into the first shelf, that is met from a side."""
    for shape in shapes:
        frames = (
            [shape.joint.handle] if shape.joint else [room.pose for room in shape.cavities if room.covered]
        )
        for frame in frames:
            if abs(frame.rotation[2, 0]) < math.sqrt(0.5):
                return frame.yaw
    return None
