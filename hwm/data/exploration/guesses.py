"""Candidates to explore with: rough ones, so that there are failures to learn from as well as successes."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hwm.geometry.pose import Pose, rotation_about
from hwm.sampling.ways import GRASP_ROOM
from hwm.skills.grasp import Grasp
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_DEPTHS = np.arange(-0.004, 0.09, 0.001)  # [m] into the body.


def pinch(scene: Scene, belief: Belief, move: Move, rng: Generator) -> Candidate | None:
    """Draw a grasp across the subject from a random point of its surface; None if that draw gives no grasp."""
    shape, pose, gripper = belief.shape(scene, move.subject), belief.poses[move.subject], scene.robot.gripper
    point = shape.surface[rng.integers(len(shape.surface))]
    point = point + rng.uniform(0, 0.3) * (shape.center_of_mass - point)
    normal = shape.distance(point[None])[1][0]
    point = point - shape.distance(point[None])[0][0] * normal
    inside = shape.distance(point - _DEPTHS[:, None] * normal)[0] < 0
    exits = _DEPTHS[1:][inside[:-1] & ~inside[1:]]
    across = pose.rotation @ normal
    if inside[0] or not len(exits) or abs(across[2]) > 0.7:
        return None
    width = float(rng.choice(exits[[0, -1]]))
    across = across * (1, 1, rng.random() < 0.5)
    across /= np.linalg.norm(across)
    down = np.array([0, 0, -1.0]) + across * across[2]
    slant = rng.choice([0, rng.normal(0, 0.4), rng.uniform(-1.55, 1.55)], p=[0.45, 0.3, 0.25])
    ahead = rotation_about(across * slant) @ down / np.linalg.norm(down)
    middle = pose.apply(point - width / 2 * normal) + ahead * rng.uniform(-0.002, 0.016)
    hand = Pose.of(middle, np.column_stack([np.cross(across, ahead), across, ahead]))
    # As far back as it takes to keep the palm off the body, and the fingertips off the table.
    local = hand.local(pose.apply(shape.surface))
    under_palm = local[(np.abs(local[:, 0]) < 0.02) & (np.abs(local[:, 1]) < 0.1), 2]
    hand = hand.shifted(-ahead * max(0.0, 0.005 - gripper.palm - under_palm.min(initial=0.0)))
    hand = hand.shifted((0, 0, max(0.0, gripper.tip_room - hand.position[2])))
    if width > gripper.widest_grasp + 0.002:
        return None
    keyframes = Grasp().keyframes(scene, belief, move, hand, width + rng.uniform(0, GRASP_ROOM))
    return Candidate(keyframes, source="explored")


def jolted(belief: Belief, move: Move, candidate: Candidate, size: float, rng: Generator) -> Candidate:
    """Return a candidate with all its keyframes shifted and turned by one small random motion.

    `size` scales that motion, and is about 1 for a rough miss.
    """
    pivot = candidate.keyframes[min(1, len(candidate.keyframes) - 1)].gripper
    jolt = Pose.of(rng.normal(0, 0.008 * size, 3), rotation_about(rng.normal(0, 0.2 * size, 3)))
    shift, name = pivot @ jolt @ pivot.inverse(), move.handled
    keyframes = []
    for keyframe in candidate.keyframes:
        objects = dict(keyframe.objects)
        if name in objects:  # What is held goes with the jolt. What is only taken later starts where it is.
            objects[name] = (
                shift @ objects[name] if belief.held else shift @ objects[name] @ _undone(belief, name, shift)
            )
        via = tuple(shift @ pose for pose in keyframe.via)
        keyframes.append(replace(keyframe, gripper=shift @ keyframe.gripper, objects=objects, via=via))
    return replace(candidate, keyframes=tuple(keyframes))


def _undone(belief: Belief, name: str, shift: Pose) -> Pose:
    return belief.poses[name].inverse() @ shift.inverse() @ belief.poses[name]


def roughness(rng: Generator) -> float:
    """Draw a `size` for `jolted`."""
    return math.exp(rng.uniform(math.log(0.2), math.log(1.5)))
