"""The dense baseline's labels: a pose for every control step, in the frames that keyframes are given in.

A move is cut into phases where the gripper opens or closes.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.keyframes.labels import Demonstration, bases
from hwm.keyframes.network_input import HAND, SUBJECT, NetworkInput
from hwm.robot.gripper import FLIP
from hwm.sampling.modes import nearest_mode
from hwm.world.protocols import SQUEEZE

PHASES, TICKS = 3, 80
_MOVED = 0.008  # [m]


class Tracks(NamedTuple):
    """One demonstrated move as a pose for every control step, in phases."""

    mode: int
    ticks: Array  # (PHASES,): how long each phase lasts; 0 if there is none
    poses: Array  # (PHASES, TICKS + 1, 6): position and rotation vector in the phase's frame, from its start
    flags: Array  # (PHASES, 3): used, squeezing, carries
    openings: Array  # (PHASES,): the fingers' gap during an open phase, or after a squeezing one


class PhaseFrame:
    """Between poses in the world, of the hand or of what it carries, and the six numbers that are predicted."""

    def __init__(
        self, network_input: NetworkInput, mode: int, carries: bool, released: Pose | None = None
    ) -> None:
        """`released` is where the hand let go of something, if this phase follows that."""
        anchor = (network_input.destination or SUBJECT) if carries else HAND if released else SUBJECT
        axes, base = bases(mode, anchor, carries)
        origin = released if anchor == HAND and released else Pose(network_input.frames[anchor])
        self._frame, self._base = origin @ Pose.of((0, 0, 0), axes), axes.T @ base

    def numbers(self, matrices: Array) -> Array:
        from scipy.spatial.transform import Rotation

        local = self._frame.inverse().matrix @ matrices
        turns = Rotation.from_matrix(local[:, :3, :3] @ self._base.T).as_rotvec()
        # Past half a turn, a rotation vector jumps to the far side. Carry it on from the phase's end instead.
        jumps = np.linalg.norm(np.diff(turns, axis=0), axis=1) > math.pi
        far = np.flatnonzero(np.cumsum(jumps[::-1])[::-1] % 2)
        turns[far] *= 1 - 2 * math.pi / np.maximum(np.linalg.norm(turns[far], axis=1, keepdims=True), 1e-6)
        return np.column_stack([local[:, :3, 3], turns])

    def poses(self, numbers: Array) -> list[Pose]:
        from scipy.spatial.transform import Rotation

        rotations = Rotation.from_rotvec(numbers[:, 3:]).as_matrix() @ self._base
        return [self._frame @ Pose.of(row[:3], turn) for row, turn in zip(numbers, rotations, strict=True)]


def tracks_of(demonstration: Demonstration) -> Tracks | None:
    """None for a demonstration in which the gripper never works."""
    from scipy.spatial.transform import Rotation

    network_input, closed = demonstration.network_input, demonstration.openings == SQUEEZE
    flips = np.flatnonzero(closed[1:] != closed[:-1]).tolist()
    if not flips or flips[0] == 0:
        return None
    ends = [*flips, len(closed) - 1][:PHASES]
    hands = np.tile(np.eye(4), (len(closed), 1, 1))
    hands[:, :3, :3] = Rotation.from_quat(demonstration.gripper[:, 3:]).as_matrix()
    hands[:, :3, 3] = demonstration.gripper[:, :3]

    ticks, openings = np.zeros(PHASES, int), np.zeros(PHASES, np.float32)
    poses, flags = np.zeros((PHASES, TICKS + 1, 6), np.float32), np.zeros((PHASES, 3), np.float32)
    subject, mode, released = network_input.frames[SUBJECT], 0, None
    for phase, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        moved = math.dist(demonstration.subject[start], demonstration.subject[end]) > _MOVED
        carries = bool(closed[end] and (moved or phase == 0))
        if phase == 0:
            anchor = Pose(
                network_input.frames[(network_input.destination or SUBJECT) if carries else SUBJECT]
            )
            reached = hands[end] @ np.linalg.inv(hands[0]) @ subject if carries else hands[end]
            mode, flipped = nearest_mode(anchor.inverse() @ Pose(reached), carries)
            hands = hands @ FLIP.matrix if flipped else hands
        ticks[phase] = min(end - start, TICKS)
        path = hands[np.linspace(start, end, ticks[phase] + 1).round().astype(int)]
        if carries:
            path = path @ np.linalg.inv(path[0]) @ subject
            subject = path[-1]
        poses[phase, : len(path)] = PhaseFrame(network_input, mode, carries, released).numbers(path)
        flags[phase] = 1, closed[end], carries
        openings[phase] = demonstration.openings[min(end + int(closed[end]), len(closed) - 1)]
        released = Pose(hands[end]) if closed[end] else None
    return Tracks(mode, ticks, poses, flags, openings)
