"""Frames of a body that go by how it lies and by where the robot is, whatever its own axes are called."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.world.scene import Scene, WorldState

_FALLS_BACK = 0.5  # The cosine of the tilt up to which a dish is taken to be the right way up, only askew.


def outwards(scene: Scene, state: WorldState, point: Array) -> Array:
    """The level vector from the robot's base to a point."""
    return (point - state.base(scene).position) * (1, 1, 0)


def upright_frame_of(scene: Scene, state: WorldState, name: str) -> Pose:
    """A body's own axes, renamed so that z is nearest up and x leads most nearly away from the robot."""
    pose = state.poses[name]
    return upright_frame(state.shape(scene, name), pose, outwards(scene, state, pose.position))


def upright_frame(shape: Shape, pose: Pose, heading: Array) -> Pose:
    """The same with x nearest to `heading`."""
    axes, (x, y, _) = pose.rotation.T, heading
    is_a_vessel = shape.mesh is not None and shape.cavity is not None and axes[2, 2] > _FALLS_BACK
    ahead, up = np.array([x, y, 0.0]) + 1e-9, 2 if is_a_vessel else int(np.argmax(np.abs(pose.rotation[2])))
    top = axes[up] * math.copysign(1, axes[up, 2])
    if shape.round and shape.parts[0].kind == "sphere":
        return Pose.at(pose.position, math.atan2(y, x))
    if shape.mesh is not None and top[2] < 0.98 and not is_a_vessel:
        # A lump may rest any way up, and none of its axes mean much.
        top, front = np.array([0, 0, 1.0]), ahead * (1, 1, 0)
    elif shape.round and up == 2:
        front = ahead - top * (ahead @ top)
    elif shape.round:  # It lies on its side, and has no one top.
        front = axes[2] * math.copysign(1, axes[2] @ ahead)
        top = np.array([0, 0, 1.0]) - front * front[2]
    else:
        front = max((axes[k] * sign for k in range(3) if k != up for sign in (1, -1)), key=ahead.dot)
    (a, b, c), (d, e, f) = top / np.linalg.norm(top), front / np.linalg.norm(front)
    return Pose.of(
        pose.position, np.array([[d, b * f - c * e, a], [e, c * d - a * f, b], [f, a * e - b * d, c]])
    )


def stands_on_edge(shape: Shape, pose: Pose) -> bool:
    """Whether a disc or a flat block rests on its narrow side, and so is no base to build on."""
    flat = len(shape.parts) == 1 and shape.size[2] < 0.75 * min(shape.size[:2])
    return bool(flat and abs(pose.rotation[2, 2]) < 0.5)
