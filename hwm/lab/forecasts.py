"""Holding what the agent foresaw of an episode against what happened."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import mean

import numpy as np

from hwm.agent.journal import Effort
from hwm.bench.tables import Record
from hwm.episode.record import Episode
from hwm.geometry.pose import Array, Pose
from hwm.world.scene import Scene, WorldState

_BINS = 10
_OTHERWISE = 0.005  # [m] from where rigid attachment has a thing, beyond which it has moved otherwise.
_SETTLING = 0.5  # [s] after a motion at which its outcome is taken.


def forecasts_of(episode: Episode) -> Record:
    """Return the probability that was shown before the run, and the errors of the imagined poses.

    Each error is a pair, in [m]: that of the imagined pose, and that of rigid attachment.
    """
    attempts = episode.journal.attempts
    # What a second arm moves meanwhile is no part of a forecast.
    alone = (
        a for a in attempts if not any(b is not a and b.start < a.end and a.start < b.end for b in attempts)
    )
    efforts = [effort for attempt in alone for effort in attempt.efforts]
    made = (effort for effort in efforts if len(effort.arrivals) == len(effort.motion_plan.segments))
    return {
        "probability": episode.confidence and round(episode.confidence.probability, 4),
        "pose_errors": [pair for effort in made for pair in _pose_errors(episode, effort)],
    }


def forecast_row(records: Sequence[Record]) -> Record:
    """Return the scores of records that have `success` and the keys of `forecasts_of`."""
    begun = [record for record in records if record.get("probability") is not None]
    said, won = (np.array([record[key] for record in begun], float) for key in ("probability", "success"))
    pairs = [pair for record in records for pair in record.get("pose_errors", ())]
    imagined, rigid = (f"{1000 * mean(pair[k] for pair in pairs):.1f}" if pairs else "" for k in (0, 1))
    return {
        "Forecasts": len(begun),
        "Calibration error": f"{calibration_error(said, won):.3f}" if begun else "",
        "Moved otherwise": len(pairs),
        "Imagined pose's mean error, mm": imagined,
        "Rigid attachment's": rigid,
    }


def reliability(forecasts: Array, won: Array) -> list[tuple[float, float, int]]:
    """For each tenth of probability that has any: the mean forecast, the success rate, and the count."""
    bins = np.minimum((forecasts * _BINS).astype(int), _BINS - 1)
    return [(forecasts[bins == k].mean(), won[bins == k].mean(), (bins == k).sum()) for k in np.unique(bins)]


def calibration_error(forecasts: Array, won: Array) -> float:
    return sum(abs(said - seen) * count for said, seen, count in reliability(forecasts, won)) / len(won)


def _pose_errors(episode: Episode, effort: Effort) -> Iterator[tuple[float, float]]:
    scene, plan = episode.layout.scene, effort.motion_plan
    # What the hand still holds goes on with the next motion at once.
    settling = _SETTLING * (plan.move.is_in_strokes or plan.move.held_after is None)
    before, after = (
        _true_state(episode, time) for time in (effort.arrivals[0], effort.arrivals[-1] + settling)
    )
    for name in (name for name in scene.movable if name in plan.end.poses):
        if name == plan.move.held_after and settling:
            continue
        rigid = _rigidly_attached(scene, effort, before, name).distance(after.poses[name])
        if rigid > _OTHERWISE and before.poses[name].distance(after.poses[name]) > _OTHERWISE:
            yield round(plan.end.poses[name].distance(after.poses[name]), 4), round(rigid, 4)


def _rigidly_attached(scene: Scene, effort: Effort, before: WorldState, name: str) -> Pose:
    """Where a thing ends if what the hand holds or pushes goes with it, with its load, and nothing else moves."""
    move, keyframes = effort.motion_plan.move, effort.motion_plan.candidate.keyframes
    carrying = [keyframe for keyframe in keyframes if keyframe.carries]
    if not carrying or (
        name != move.handled and (move.is_in_strokes or name not in (move.subject, *move.along))
    ):
        return before.poses[name]
    if move.held_before == move.subject or name == move.held_before:
        return carrying[-1].gripper @ scene.robot.tool(before.joints).inverse() @ before.poses[name]
    goal = carrying[-1].objects.get(move.subject, before.poses[move.subject])
    return goal @ before.poses[move.subject].inverse() @ before.poses[name]


def _true_state(episode: Episode, time: float) -> WorldState:
    row = min(int(np.searchsorted(episode.trace.time, time)), len(episode.trace.time) - 1)
    return episode.trace.state(episode.layout.scene, row)
