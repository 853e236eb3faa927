"""Rectangles on the table, in batches: what stands there, and what must stay free.

A frame is a row of x, y and yaw. A rectangle is a frame and two half extents.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.tasks.layout.tilting import front_heading

# Kept free about a handle: half the width of a hand.
_HAND_ROOM = 0.1  # [m]
# Kept free before a cupboard: the length of a hand and its wrist.
_SIDE_APPROACH = 0.25  # [m]
# Points along a handle's travel. The squares about them overlap, even on a wide door.
_HANDLE_STOPS = 7


@dataclass(frozen=True, eq=False)
class Group:
    """A body on the table, with all that stands on it or is placed relative to it. Rows are in its frame."""

    name: str
    solids: Array
    """The rectangles that it covers, (M, 5)."""
    heights: Array
    """The height over each of those, (M,)."""
    swept: Array
    """The rectangles that its drawers and doors pass over, in which nothing else may stand, (K, 5)."""
    visited: Array
    """The points that must be within reach, (P, 2)."""
    place: Array | None
    """x and y, if the files give them."""
    jitter: Array
    yaw: float | None
    """None faces the robot."""
    yaw_jitter: float
    is_fixed: bool
    is_pad: bool
    is_roofed: bool
    """It can be looked into only from its front, which faces -x."""
    tower: float
    """The height of the tower that stands or will stand here, or 0."""
    slides_to: str | None
    """The group that the goal wants it on, if it is too wide to be lifted there."""

    @property
    def rank(self) -> tuple[object, ...]:
        """Sorts the groups with the least freedom first."""
        area = float(self.solids[:, 3:].prod(axis=1).sum() + self.swept[:, 3:].prod(axis=1).sum())
        if self.place is not None:
            return 0, bool(self.jitter.any()), not self.is_fixed, -self.tower, -area
        return 1, not len(self.swept), not self.is_fixed, self.slides_to is None, -self.tower, -area


def frame_of(pose: Pose) -> Array:
    """A level pose's x, y and yaw."""
    return np.array([*pose.position[:2], pose.yaw])


def pose_of(frame: Array, height: float = 0.0) -> Pose:
    """The level pose with this x, y and yaw."""
    return Pose.at((frame[0], frame[1], height), frame[2])


def outline(shape: Shape, pose: Pose) -> Array:
    """The rectangle that a shape covers at a level pose."""
    return np.array([*frame_of(pose), *shape.size[:2] / 2])


def moved(rectangles: Array, frames: Array) -> Array:
    """Rectangles, (M, 5), carried into each of the frames of x, y and yaw, (N, 3). Gives (N, M, 5)."""
    c, s = np.cos(frames[:, 2:]), np.sin(frames[:, 2:])
    result = np.repeat(rectangles[None], len(frames), axis=0)
    result[..., 0] = frames[:, :1] + c * rectangles[:, 0] - s * rectangles[:, 1]
    result[..., 1] = frames[:, 1:2] + s * rectangles[:, 0] + c * rectangles[:, 1]
    result[..., 2] += frames[:, 2:]
    return result


def gaps(first: Array, second: Array) -> Array:
    """A lower bound on the distance, negative for an overlap. Shapes (..., 5) and (K, 5) give (..., K)."""
    # The largest separation along any of the four axes of a pair of rectangles.
    a = first[..., None, :]
    dx, dy = second[:, 0] - a[..., 0], second[:, 1] - a[..., 1]
    ca, sa, cb, sb = np.cos(a[..., 2]), np.sin(a[..., 2]), np.cos(second[:, 2]), np.sin(second[:, 2])
    c, s = np.abs(ca * cb + sa * sb), np.abs(sa * cb - ca * sb)
    ax, ay, bx, by = a[..., 3], a[..., 4], second[:, 3], second[:, 4]
    along_a = np.maximum(
        np.abs(dx * ca + dy * sa) - ax - bx * c - by * s, np.abs(dy * ca - dx * sa) - ay - bx * s - by * c
    )
    along_b = np.maximum(
        np.abs(dx * cb + dy * sb) - bx - ax * c - ay * s, np.abs(dy * cb - dx * sb) - by - ax * s - ay * c
    )
    return np.maximum(along_a, along_b)


def half_spans(rectangles: Array) -> Array:
    """Half the extents along the frame's own x and y, (..., 2)."""
    c, s = np.abs(np.cos(rectangles[..., 2:3])), np.abs(np.sin(rectangles[..., 2:3]))
    return c * rectangles[..., 3:] + s * rectangles[..., :2:-1]


def strips(starts: Array, ends: Array, half_width: float) -> Array:
    """Rectangles, (N, 5), from points to points, both (N, 2)."""
    along = ends - starts
    yaws, lengths = np.arctan2(along[:, 1], along[:, 0]), np.hypot(*along.T)
    return np.column_stack([(starts + ends) / 2, yaws, lengths / 2, np.full(len(along), half_width)])


def sweep(shape: Shape) -> Array:
    """What a drawer or door and the hand on it pass over, (K, 5), in the shape's frame."""
    joint = shape.joint
    if joint is None or joint.kind == "button":
        return np.empty((0, 5))
    hands = np.array([[*handle, 0, _HAND_ROOM, _HAND_ROOM] for handle in handle_path(shape)])
    heading = front_heading([shape])
    if heading is None:
        return hands
    x, y = half_spans(outline(shape, Pose.at((0, 0, 0), heading)))
    swing = _SIDE_APPROACH if shape.cavity else 2 * y
    front = joint.travel if joint.kind == "slide" else swing
    doorway = np.array([[-x - front / 2, 0, 0, front / 2, y + _HAND_ROOM / 2]])
    return np.concatenate([moved(doorway, np.array([[0, 0, heading]]))[0], hands])


def handle_path(shape: Shape) -> Array:
    """Where the hand holds a shape's handle over its travel, (K, 2), in the shape's frame."""
    joint = shape.joint
    assert joint is not None
    shares = np.linspace(0, 1, _HANDLE_STOPS)
    return np.array([(joint.motion(share) @ joint.handle).position[:2] for share in shares])
