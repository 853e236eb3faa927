"""One episode of a benchmark, as a worker runs it."""

from __future__ import annotations

import resource
import sys
from dataclasses import dataclass
from typing import Any

from hwm.api.kernels import announced_compilation
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.lab.bench.drift import measure_drift
from hwm.lab.bench.suites import Case
from hwm.records.summary import summarise
from hwm.records.trajectory import trajectory_of
from hwm.tasks.problem import Problem, load_problem


@dataclass(frozen=True)
class Trial:
    case: Case
    settings: Settings
    binding: str | None = None
    scene: str | None = None

    def load(self) -> Problem:
        return load_problem(*self.case.source, binding=self.binding, scene=self.scene)


def run_trial(trial: Trial) -> dict[str, Any]:
    """`result.json`'s document without the final poses, and with drift and memory."""
    with announced_compilation():
        episode = run_episode(trial.load(), trial.settings)
    record = summarise(episode)
    del record["objects"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    drift = measure_drift(episode, trajectory_of(episode.layout.scene, episode.trace))
    return record | drift | {"peak_rss_mb": round(peak)}
