"""Whether errors add up along a task: how exactly things were placed, and how well they were foreseen."""

from __future__ import annotations

import math
from typing import Any

from hwm.episode.record import Episode
from hwm.records.trajectory import Trajectory, state_at


def measure_drift(episode: Episode, trajectory: Trajectory) -> dict[str, list[dict[str, Any]]]:
    """Return how far off centre each stacked object ended, and how far each object ended from its forecasts.

    Distances are in [m], from the true state at the end of each step. Steps count attempts, from 1.
    """
    scene, placements, forecasts = episode.layout.scene, [], []
    for step, attempt in enumerate(episode.journal.attempts, 1):
        if attempt.end <= attempt.start:
            continue
        poses, common = state_at(scene, trajectory, attempt.end).poses, {"step": step, "ok": attempt.ok}
        tried = {str(effort.motion_plan.move) for effort in attempt.efforts}
        for move in attempt.subgoal.moves:
            if (
                move.relation == "on"
                and move.target
                and move.target not in scene.grounds
                and str(move) in tried
            ):
                offset = math.dist(poses[move.subject].position[:2], poses[move.target].position[:2])
                placements.append(
                    common | {"object": move.subject, "support": move.target, "offset": round(offset, 6)}
                )
        for ahead, motion_plan in attempt.forecasts:
            if (name := motion_plan.move.subject) in scene.movable:
                error = round(motion_plan.end.poses[name].distance(poses[name]), 6)
                forecasts.append(common | {"move": motion_plan.move.kind, "ahead": ahead, "error": error})
    return {"placements": placements, "forecasts": forecasts}
