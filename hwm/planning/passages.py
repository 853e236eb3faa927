"""Motions that only take the robot somewhere, with what it holds: a drive, or an arm's way home."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import HORIZON
from hwm.geometry.pose import Array, Pose
from hwm.planning.collisions import CollisionChecker
from hwm.planning.motion_plan import MotionPlan, Rejection, Segment
from hwm.planning.timing import paced_to
from hwm.robot.arm import GRAVITY
from hwm.skills.meaning import GENTLY, KNOCK
from hwm.world.arms import arm_name, with_joints
from hwm.world.keyframe import SAMPLED, Candidate, Keyframe, Motion, carried_objects
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import WITHDRAW, Move


class Stretch(NamedTuple):
    """A checked path, from rest to rest."""

    path: Array
    motion: Motion
    label: str
    near: Surroundings


def passage(scene: Scene, state: Belief, move: Move, stretches: Iterable[Stretch]) -> MotionPlan:
    held = state.held
    load = [] if held is None else [held, *carried_objects(scene, state, held)]
    opening = state.opening if held is None else SQUEEZE
    force, segments = KNOCK + GRAVITY * sum(state.physical(scene, name).mass for name in load), []
    force = scene.guardrails.contact_force if move.along else force
    for path, motion, label, near in stretches:
        end = with_joints(scene, state, path[-1])
        keyframe = Keyframe(
            end.tool(scene),
            opening,
            {name: end.poses[name] for name in load[:1]},
            carries=bool(load),
            attached=held,
            motion=motion,
            force=force,
            speed=GENTLY if move.along or (load[1:] and motion == "free") else None,
            label=label,
        )
        segments.append(Segment(keyframe, paced_to(scene, keyframe, path), opening, near, end))
    candidate = Candidate(tuple(segment.keyframe for segment in segments), source=SAMPLED)
    return MotionPlan(move, candidate, tuple(segments), HORIZON)


def resting_posture(scene: Scene, state: Belief, swing: float = 0.0) -> Array:
    """Home, turned about the base by `swing` in [rad]. What is held stays the way up that it is."""
    robot = scene.at(state).robot
    home = robot.swung(swing)
    if state.held is None:
        return home
    level = Pose.of(robot.tool(home).position, state.tool(scene).rotation)
    return next(robot.solutions(level, state.joints), state.joints)


def way_to_rest(
    scene: Scene, collisions: CollisionChecker, state: Belief, near: Surroundings, swing: float = 0.0
) -> Array | Rejection:
    """The path to the resting posture, unless something stands there, as a counter may before a base."""
    return way_to(collisions, state, near, resting_posture(scene, state, swing))


def way_to(
    collisions: CollisionChecker, state: Belief, near: Surroundings, posture: Array
) -> Array | Rejection:
    """The path to a posture, unless something stands there."""
    needed = np.zeros((2, len(near.names)))
    if collisions.enabled:
        spread = replace(state, opening=near.opening)
        if blockers := collisions.world.check_path(spread, near, posture[None], needed).blockers:
            return Rejection("collision", blockers, replace(state, joints=posture))
    return collisions.transit(state, near, posture)


def withdrawal(scene: Scene, collisions: CollisionChecker, state: Belief) -> MotionPlan | Rejection:
    """The way of the state's hand to its resting posture."""
    load = [] if state.held is None else carried_objects(scene, state, state.held)
    near = collisions.world.surroundings(state, state.opening, state.held, load)
    if isinstance(path := way_to_rest(scene, collisions, state, near), Rejection):
        return path
    move = Move(WITHDRAW, arm_name(state.hand), held_before=state.held, held_after=state.held)
    return passage(scene, state, move, [Stretch(path, "free", str(move), near)])
