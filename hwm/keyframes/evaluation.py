"""How far predicted keyframes lie from demonstrated ones."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from hwm.errors import InputError
from hwm.keyframes.labels import Demonstration, Step, labels_of, steps_of
from hwm.keyframes.learned import Proposal
from hwm.keyframes.network_input import NetworkInput
from hwm.robot.gripper import FLIP
from hwm.robot.kinematics import ROTATION_WEIGHT

_NO_ANSWER = (1.0, math.pi)  # What a move counts as if nothing is proposed for it.


class KeyframeProposer(Protocol):
    """What can be evaluated against demonstrations: it proposes keyframes for a network's input."""

    def propose(self, network_input: NetworkInput) -> list[Proposal]: ...


def misses(predicted: Sequence[Step], shown: Sequence[Step]) -> list[tuple[float, float]]:
    """For each demonstrated keyframe, the distance and the angle to the predicted one nearest in order."""
    found = []
    for real in shown:
        step = min(predicted, key=lambda step: abs(step.slot - real.slot))
        turns = [real.pose] if real.carries else [real.pose, real.pose @ FLIP]
        found.append((step.pose.distance(real.pose), min(map(step.pose.angle, turns))))
    return found


def nearest(proposals: Sequence[Proposal], shown: Sequence[Step]) -> Proposal | None:
    """A demonstration is only one of the right answers, so it is held against the proposal most like it."""
    return min(
        proposals, key=lambda p: sum(d + ROTATION_WEIGHT * a for d, a in misses(p.steps, shown)), default=None
    )


def shown_steps(demonstration: Demonstration) -> list[Step]:
    labels = labels_of(demonstration)
    return (
        []
        if labels is None
        else steps_of(demonstration.network_input, labels.mode, labels.anchors, labels.offsets, labels.flags)
    )


def errors_by_kind(
    predictor: KeyframeProposer, demonstrations: Iterable[Demonstration]
) -> dict[str, dict[str, float]]:
    """A row of figures for each kind of move, and one named `all`."""
    errors, seconds = defaultdict[str, list[tuple[float, float]]](list), defaultdict[str, list[float]](list)
    for demonstration in demonstrations:
        if not (shown := shown_steps(demonstration)):
            continue
        started = time.thread_time()
        proposals = predictor.propose(demonstration.network_input)
        took, best = time.thread_time() - started, nearest(proposals, shown)
        for kind in (demonstration.network_input.skill, "all"):
            errors[kind] += misses(best.steps, shown) if best else [_NO_ANSWER] * len(shown)
            seconds[kind].append(took)
    if not errors:
        raise InputError("No demonstration opens or closes the gripper, so there is nothing to compare.")
    report = {}
    for kind in sorted(errors, key=lambda kind: (kind == "all", kind)):
        (median, median_angle), (tail, tail_angle) = np.percentile(errors[kind], (50, 95), axis=0).tolist()
        report[kind] = {
            "moves": len(seconds[kind]),
            "position_mm_p50": 1000 * median,
            "position_mm_p95": 1000 * tail,
            "angle_deg_p50": math.degrees(median_angle),
            "angle_deg_p95": math.degrees(tail_angle),
            "predict_ms_p50": 1000 * float(np.median(seconds[kind])),
        }
    return report
