"""How near the network's raw grasping and stacking keyframes come to the demonstrator's poses."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.bench.tables import Record, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.keyframes.sampler import Sampler
from hwm.lab.studies.harness import Study
from hwm.records.trajectory import state_at, trajectory_of
from hwm.skills.library import Skills
from hwm.tasks.problem import load_problem
from hwm.world.keyframe import Candidate
from hwm.world.scene import TABLE

_PROBLEMS = ("blocks/reverse-6", "blocks/shuffle-6", "hanoi/discs-3")


def misses(job: tuple[str, int]) -> Record:
    """Run one (problem, seed), and return the errors of its grasping and stacking keyframes, in [mm].

    Each is the distance from the network's keyframe to the nearest of the sampler's from the true state.
    """
    episode = run_episode(load_problem(job[0]), Settings(seed=job[1], predictor="learned"))
    scene, found = episode.layout.scene, {"grasp": list[float](), "stack": list[float]()}
    trajectory = trajectory_of(scene, episode.trace)
    for attempt in episode.journal.attempts:
        start = attempt.start
        for effort in attempt.efforts:
            motion_plan, truth = effort.motion_plan, state_at(scene, trajectory, start)
            holding = motion_plan.move.releases
            if effort.trouble:  # The start of what follows is not recorded.
                break
            start = effort.arrivals[-1]
            if holding and (motion_plan.move.spot is not None or motion_plan.move.target == TABLE):
                continue
            held = motion_plan.move.subject if holding else None
            belief = replace(
                motion_plan.end, joints=truth.joints, opening=truth.opening, poses=truth.poses, held=held
            )
            poses = [
                _contact(each, holding) for each in Sampler(Skills()).predict(scene, belief, motion_plan.move)
            ]
            miss = np.linalg.norm(np.array(poses) - _contact(motion_plan.candidate, holding), axis=1).min()
            found["stack" if holding else "grasp"].append(1000 * float(miss))
    return found


def _contact(candidate: Candidate, holding: bool) -> list[float]:
    """Where the hand closes, or lets go."""
    return next(k for k in candidate.keyframes if k.squeezes != holding).gripper.position.tolist()


def run(study: Study) -> str:
    records = study.each(misses, [(name, seed) for seed in study.seeds(10) for name in _PROBLEMS])
    rows = []
    for kind in ("grasp", "stack"):
        values = [value for record in records for value in record[kind]]
        median, tail = np.percentile(values, (50, 95))
        rows.append(
            {"Keyframe": kind, "Count": str(len(values)), "mm p50": f"{median:.2f}", "mm p95": f"{tail:.2f}"}
        )
    return markdown_table(rows)
