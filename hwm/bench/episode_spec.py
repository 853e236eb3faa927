"""One episode of a benchmark, as a worker runs it."""

from __future__ import annotations

import resource
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hwm.api.kernels import announced_compilation
from hwm.api.sources import problem_from
from hwm.bench.drift import measure_drift
from hwm.bench.scoring import score_plan, score_planner
from hwm.bench.suites import Case
from hwm.bridges.kinder.suite import names_kinder_task
from hwm.bridges.libero.bddl import read_bddl
from hwm.bridges.libero.simulator import Libero
from hwm.bridges.libero.states import check_seed, stored_states
from hwm.bridges.libero.suites import interpreter
from hwm.episode.episode import run_episode
from hwm.episode.record import Episode
from hwm.episode.settings import Settings
from hwm.files.storage import OutputError
from hwm.records.summary import summarise
from hwm.records.trajectory import trajectory_of
from hwm.symbolic.planner import names_own_planner
from hwm.tasks.problem import Problem
from hwm.workers.input_bundle import InputBundle, pack


@dataclass(frozen=True)
class EpisodeSpec:
    """All that a worker needs to run one episode: the problem, the settings with the seed, and any plan to score."""

    case: Case
    settings: Settings
    binding: str | None = None
    scene: str | None = None
    scores_plan: bool = False
    plan: Path | None = None

    def load(self) -> Problem:
        domain, *problem = self.case.source
        return problem_from(domain, next(iter(problem), None), binding=self.binding, scene=self.scene)

    def input_bundle(self) -> InputBundle:
        """Bundle its input files for a worker on another machine."""
        settings = self.settings
        return pack(self.case.source, self.binding, self.scene, settings.robot, settings.model, self.plan)

    def with_inputs(self, bundle: InputBundle) -> EpisodeSpec:
        """Unpack a bundle on this machine, and return the same episode with its paths pointing there."""
        path, settings = bundle.unpack().path, self.settings
        return replace(
            self,
            case=replace(self.case, source=tuple(map(path, self.case.source))),
            settings=replace(settings, robot=path(settings.robot), model=path(settings.model)),
            binding=path(self.binding),
            scene=path(self.scene),
            plan=self.plan and Path(path(self.plan)),
        )

    def checked_files(self, seeds: Sequence[int]) -> Iterable[Path]:
        """Check its input files, and return their paths.

        Building a task in LIBERO or KinDER takes seconds, so that is left to the worker.
        """
        if not self.case.is_native or self.binding or self.scene:
            return self.load().files.values()
        if names_kinder_task(self.case.source[0]):
            self.settings.check_for_native("KinDER")
            return []
        self.settings.check_for_native(Libero.name)
        file = Path(self.case.source[0])
        interpreter()  # A missing set-up is no result of an episode.
        check_seed(file, stored_states(file), max(seeds))
        return [read_bddl(file).file]


def run_spec(spec: EpisodeSpec) -> dict[str, Any]:
    """Run one episode, and return its benchmark record, with the scores of a given plan or planner."""
    with announced_compilation():
        if spec.scores_plan:
            episode, scores = score_plan(spec.load(), spec.settings, spec.plan)
        elif names_own_planner(spec.settings.planner):
            episode, scores = score_planner(spec.load(), spec.settings)
        else:
            episode, scores = run_episode(spec.load(), spec.settings), {}
    if isinstance(episode.failure, OutputError):  # A full disk says nothing of the agent.
        raise episode.failure
    return record_of(episode) | scores


def record_of(episode: Episode) -> dict[str, Any]:
    """Return an episode's benchmark record: `result.json` without the final poses, with drift and peak RSS."""
    record = summarise(episode)
    del record["objects"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    drift = measure_drift(episode, trajectory_of(episode.layout.scene, episode.trace))
    return record | drift | {"peak_rss_mb": round(peak)}
