"""The articulation path: the way that a hand goes while it leads a drawer or a door."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST
from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.geometry.shapes import Joint
from hwm.robot.arm import LEANING_STEPS
from hwm.sampling.counts import SEVERAL
from hwm.sampling.directions import SLANT_STEP
from hwm.world.keyframe import displaced
from hwm.world.scene import Belief, Scene, handle_frame

_STATIONS = 1 + SEVERAL  # Along the way, at which the hand is screened. The twin checks between them.
_BLOCKED = 1e-3  # The score of a way that only loose things block. Its check tells the planner what to move.
_OUT_OF_REACH = _BLOCKED**2  # It is tried even after those, since a quick test of reach may be wrong.
KNOB = 0.06
"""The distance from a joint's axis, in [m], within which the hand twists a handle rather than leads it."""
_WIDE_SWING = 2 * SLANT_STEP  # [rad] of a door, beyond which few arms can turn the hand along with it.
_PIVOTING = 0.3  # The share of such a swing that the hand makes, if the fingers pivot on the handle.
_INFINITESIMAL = 1e-6  # A share of the travel over which an arc is as good as straight.


def stroke(scene: Scene, name: str) -> float:
    """How far a handle goes over its joint's whole travel, along its line or arc, in [m]."""
    joint = scene.bodies[name].shape.joint
    assert joint is not None
    return float(np.linalg.norm(joint_velocities(joint, joint.handle.position)))


def joint_velocities(joint: Joint, points: Array) -> Array:
    """How fast points of the moving parts, (..., 3), go from the joint's zero, in [m] for its whole travel."""
    return (joint.motion(_INFINITESIMAL).apply(points) - points) / _INFINITESIMAL


class HandPath(NamedTuple):
    """A way for the hand to lead a drawer or a door."""

    hands: list[Pose]
    """At each station. With only the first, the hand goes as a part of what it leads."""
    score: float
    """How promising it is, 0..1."""


class ArticulationPath:
    """Where a handle passes on its way to the share `end` of its travel, and what stands there."""

    def __init__(self, scene: Scene, belief: Belief, name: str, end: float) -> None:
        shares = np.linspace(belief.travel[name], end, _STATIONS).tolist()
        states = [displaced(scene, belief, {}, {name: max(0.0, share)}) for share in shares]
        frames = [handle_frame(scene, belief, name, share) for share in shares]
        self._robot = scene.robot
        self._shifts = [frame @ frames[0].inverse() for frame in frames]
        self._fixed = [Solids(scene, state, scene.movable) for state in states]
        self._loose = [Solids(scene, state, scene.fixtures) for state in states]
        self._screened = [0, *range(_STATIONS - 1, 0, -1)]  # The ends are the likeliest to be blocked.
        if end < 0:  # Past the stop, the hand is meant to touch.
            self._screened.remove(_STATIONS - 1)
        swing = frames[0].angle(frames[-1])
        is_door = swing > _WIDE_SWING and frames[0].distance(frames[-1]) > KNOB * swing
        self.follows = (1.0, _PIVOTING) if is_door else (1.0,)
        """The shares of the part's turn that the hand may make."""
        turns = [rotation_vector(shift.rotation) for shift in self._shifts]
        self._turns = {share: [rotation_about(share * each) for each in turns] for share in self.follows}
        self._cloud = cache(self._sparse_cloud)

    def hand_path(self, start: Pose, pivot: Array, follow: float, opening: float) -> HandPath | None:
        """The way of a hand that stays on the point `pivot` of the part, and makes the share `follow` of its turn.

        None if it meets a fixture.
        """
        cloud = self._cloud(round(opening, 3))  # To the millimetre, so that most slants share one.
        score = 1.0
        for station in self._screened:
            hand = self._hand_at(station, start, pivot, follow)
            if not cloud.fits(self._fixed[station], [hand]):
                return None
            if score == 1 and not cloud.fits(self._loose[station], [hand]):
                score = _BLOCKED
        hands = [self._hand_at(station, start, pivot, follow) for station in range(_STATIONS)]
        return HandPath(hands, score if self._is_in_reach(hands) else score * _OUT_OF_REACH)

    def _sparse_cloud(self, opening: float) -> HandCloud:
        """Every other point will do, and halves the time that hundreds of ways take."""
        gripper = self._robot.gripper
        return HandCloud(gripper, gripper.surface(opening)[::2])

    def _hand_at(self, station: int, start: Pose, pivot: Array, follow: float) -> Pose:
        turn = self._turns[follow][station]
        position = self._shifts[station].apply(pivot) + turn @ (start.position - pivot)
        return Pose.of(position, turn @ start.rotation)

    def _is_in_reach(self, hands: Sequence[Pose]) -> bool:
        robot = self._robot
        if robot.shared and hands[0].distance(hands[-1]) > FARTHEST:  # The base may go along.
            hands = hands[:1]
        for turn in (Pose(), *robot.gripper.symmetries):
            joints: Array | None = robot.follow(hands[0] @ turn, robot.home, lean=LEANING_STEPS)
            for hand in hands[1:]:
                joints = None if joints is None else robot.follow(hand @ turn, joints)
            if joints is not None:
                return True
        return False
