"""Whether a thing that starts in a drawer or behind a door can be seen and taken, once that is open."""

from __future__ import annotations

from itertools import islice

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Pose
from hwm.sim.cameras import SENSORS
from hwm.skills.grasp import Grasp
from hwm.skills.open import Open
from hwm.world.keyframe import displaced
from hwm.world.scene import Belief, Scene, WorldState
from hwm.world.solids import Solids
from hwm.world.subgoal import Move
from hwm.world.supports import inside

_ROOM = 0.004  # [m] about the hand.
_SEEN = 0.4  # The share of its upper side that some camera must see.


def is_workable(scene: Scene, start: WorldState, name: str) -> bool:
    holders = [holder for holder in scene.jointed if inside(scene, start, name, holder)]
    if not holders:
        return True
    state = Belief(start.joints, start.opening, start.poses, start.travel)
    joints = {holder: scene.bodies[holder].shape.joint for holder in holders}
    state = displaced(scene, state, {}, {x: Open().aim(joint) for x, joint in joints.items() if joint})
    solids = Solids(scene, state, [name])
    return _is_seen(scene, state, name, solids) and _can_be_taken(scene, state, name, solids)


def _is_seen(scene: Scene, state: Belief, name: str, solids: Solids) -> bool:
    points = state.poses[name].apply(state.shape(scene, name).surface)
    upper = points[points[:, 2] > points[:, 2].mean()]
    upper, shares = upper[spread_out(upper, 12)], np.linspace(0.002, 0.4, 120)[:, None]
    seen = [any(solids.gap(p + shares * (camera.eye - p)) > 0.001 for camera in SENSORS) for p in upper]
    return bool(np.mean(seen) >= _SEEN)


def _can_be_taken(scene: Scene, state: Belief, name: str, solids: Solids) -> bool:
    gripper, skill = scene.robot.gripper, Grasp()
    for grasp in islice(skill.search(scene, state, Move(skill.name, name)), 30):
        above, at = grasp.keyframes[:2]
        hand = gripper.surface(min(above.opening, gripper.max_opening))
        way = (at.gripper @ Pose.at((0, 0, -back)) for back in (0.0, 0.03, 0.06, 0.1))
        if all(solids.gap(pose.apply(hand), _ROOM) > _ROOM for pose in way):
            return True
    return False
