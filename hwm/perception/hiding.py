"""Where a thing may be that no camera shows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Pose
from hwm.perception.clouds import seen_through
from hwm.world.protocols import View
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.supports import inside

_STEPS = np.arange(-0.2, 0.201, 0.01)  # [m]
_SHIFTS = np.array(sorted(((x, y, 0.0) for x in _STEPS for y in _STEPS), key=np.linalg.norm))


def hidden_pose(
    scene: Scene, expected: Belief, name: str, views: tuple[View, ...], margin: float
) -> Pose | None:
    """Guess the pose of a body that was expected in a container, and is not seen there.

    Returns the nearest free pose in that container that no camera sees through, or None if there is none.
    """
    holder = next((y for y in expected.poses if inside(scene, expected, name, y)), None)
    if holder is None or expected.shape(scene, holder).is_region:
        return None
    pose, others = expected.poses[name], Solids(scene, expected, [name])
    points = pose.apply(expected.shape(scene, name).surface)
    points = points[points[:, 2] > bounds(scene, expected, name)[0][2] + 0.003]
    points = points[spread_out(points, 12)] if len(points) else pose.position[None]
    for shift in _SHIFTS:
        if any(seen_through(view, point + shift, margin) for point in points for view in views):
            continue
        there = replace(expected, poses={**expected.poses, name: pose.shifted(shift)})
        if inside(scene, there, name, holder) and others.gap(points + shift) > -0.002:
            return there.poses[name]
    return None
