"""Between keyframes and what the network outputs: a mode, and for each slot an anchor and an offset.

Slots are counted from the first gripper transition, which is slot 1, so that like is compared with like.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.keyframes.network_input import HAND, SUBJECT, NetworkInput
from hwm.robot.gripper import FLIP
from hwm.sampling.modes import MODES, nearest_mode
from hwm.world.protocols import SQUEEZE

SLOTS = 5
_MOVED = 0.008  # [m]


@dataclass(frozen=True, eq=False)
class Demonstration:
    """One executed move."""

    network_input: NetworkInput
    gripper: Array  # (T, 7)
    openings: Array  # (T,), as commanded; 0 squeezes
    subject: Array  # (T, 3): where the object or its handle truly was
    keyframes: Array  # Indices into the above


@dataclass(frozen=True, eq=False)
class Labels:
    """What the network is to output for one demonstrated move."""

    mode: int
    anchors: Array  # (SLOTS,), token indices
    offsets: Array  # (SLOTS, 7): position, rotation vector, opening
    flags: Array  # (SLOTS, 3): used, squeezes, carries


class Step(NamedTuple):
    """One keyframe, as it is read from the network's output."""

    slot: int
    pose: Pose
    """Of the subject's frame if it is carried, and otherwise of the hand."""
    opening: float
    carries: bool


def first_finger_work(demonstration: Demonstration) -> int | None:
    """The first of its keyframes at which the gripper has closed or opened."""
    closed = demonstration.openings == SQUEEZE
    return next((k for k, t in enumerate(demonstration.keyframes) if closed[t] != closed[0]), None)


def labels_of(demonstration: Demonstration) -> Labels | None:
    """None for a demonstration in which the gripper never works."""
    network_input, closed = demonstration.network_input, demonstration.openings == SQUEEZE
    indices = demonstration.keyframes.tolist()
    if (first := first_finger_work(demonstration)) is None:
        return None

    def carried(start: int, end: int) -> bool:
        return bool(
            closed[start]
            and np.linalg.norm(demonstration.subject[end] - demonstration.subject[start]) > _MOVED
        )

    # On the way there only the last keyframe matters: the rest is the path planner's. Likewise, of the
    # turns that a push takes, only its start and its end are kept.
    kept = indices[max(0, first - 1) : first + 1]
    rest = indices[first + 1 :]
    for t, after in zip(rest, [*rest[1:], None], strict=False):
        if after is None or not (carried(kept[0], t) and carried(t, after)):
            kept.append(t)
    slot = 1 - min(first, 1)
    kept = kept[: SLOTS - slot]

    hands = [Pose.from_array(demonstration.gripper[t]) for t in (0, *kept)]
    frame, poses, carries = Pose(network_input.frames[SUBJECT]), [], []
    for k, (start, end) in enumerate(zip([0, *kept], kept, strict=False)):
        carries.append(carried(start, end) or (k == 0 and bool(closed[0])))
        if carries[-1] and network_input.slides:
            frame = frame.shifted(demonstration.subject[end] - demonstration.subject[start])
        elif carries[-1]:
            frame = hands[k + 1] @ hands[k].inverse() @ frame
        poses.append(frame if carries[-1] else hands[k + 1])
    anchors = [(network_input.destination or SUBJECT) if each else SUBJECT for each in carries]
    anchors[-1] = anchors[-1] if carries[-1] else HAND

    main = 1 - slot
    mode, flipped = nearest_mode(
        Pose(network_input.frames[anchors[main]]).inverse() @ poses[main], carries[main]
    )
    labels = Labels(mode, np.zeros(SLOTS, int), np.zeros((SLOTS, 7)), np.zeros((SLOTS, 3)))
    for k, t in enumerate(kept):
        turn = FLIP if flipped and not carries[k] else Pose()
        anchor = hands[k] @ turn if anchors[k] == HAND else Pose(network_input.frames[anchors[k]])
        axes, base = bases(mode, anchors[k], carries[k])
        local = anchor.inverse() @ poses[k] @ turn
        residual = rotation_vector(axes.T @ local.rotation @ base.T @ axes)
        labels.anchors[slot + k], labels.flags[slot + k] = anchors[k], (1, closed[t], carries[k])
        labels.offsets[slot + k] = (*(local.position @ axes), *residual, demonstration.openings[t])
    return labels


def steps_of(
    network_input: NetworkInput, mode: int, anchors: Array, offsets: Array, flags: Array
) -> list[Step]:
    """The inverse of `labels_of`: the poses that anchors and offsets stand for."""
    hand, subject, steps = Pose(network_input.frames[HAND]), Pose(network_input.frames[SUBJECT]), []
    for slot in np.flatnonzero(flags[:, 0]).tolist():
        anchor, offset, (_, squeezes, carries) = anchors[slot], offsets[slot], map(bool, flags[slot])
        axes, base = bases(mode, anchor, carries)
        frame = hand if anchor == HAND else Pose(network_input.frames[anchor])
        pose = frame @ Pose.of(axes @ offset[:3], axes @ rotation_about(offset[3:6]) @ axes.T @ base)
        hand, subject = (pose @ subject.inverse() @ hand, pose) if carries else (pose, subject)
        steps.append(Step(slot, pose, SQUEEZE if squeezes else max(float(offset[6]), 0.002), carries))
    return steps


def bases(mode: int, anchor: int, carries: bool) -> tuple[Array, Array]:
    """The axes that an offset is given in, and the rotation that it corrects."""
    if anchor == HAND:
        return np.eye(3), np.eye(3)
    rotation = MODES[mode].rotation
    base = np.eye(3) if carries and MODES[mode].kind != "turn" else rotation.rotation
    return Pose.at((0, 0, 0), rotation.yaw).rotation, base
