"""Filling a data set with successful episodes, in parallel and resumably."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hwm.api.kernels import announced_compilation
from hwm.bench.episode_spec import EpisodeSpec
from hwm.data.export.demonstrating import DemonstratedEpisode, demonstrate
from hwm.data.export.lerobot import LeRobotFolder
from hwm.data.export.robomimic import RobomimicFile
from hwm.data.export.subject import Subject
from hwm.errors import HwmError, InputError
from hwm.files.storage import check_writable
from hwm.workers.input_bundle import InputBundle
from hwm.workers.jobs import run_jobs

FORMATS: dict[str, type[RobomimicFile | LeRobotFolder]] = {
    "robomimic": RobomimicFile,
    "lerobot": LeRobotFolder,
}
_TIMEOUT, _TIME_LIMIT = 300.0, 1200.0  # [s] for the agent, and for the whole job.
_HOPELESS = 10  # Failures in a row.


class Export:
    """Fills a robomimic file or a LeRobot folder with successful episodes of one task.

    `spec` has the task, the robot and the first seed. Seeds that fail are passed over.
    """

    def __init__(
        self,
        spec: EpisodeSpec,
        layout: str,
        out: Path,
        episodes: int,
        size: int | None = None,
        imagined: bool = False,
    ) -> None:
        """`size` is a picture's side. With `imagined`, LeRobot's cameras include the imagined keyframe."""
        if layout not in FORMATS:
            raise InputError(f"There is no format '{layout}'.", hint=f"Choose {' or '.join(FORMATS)}.")
        if imagined and spec.case.is_native:
            raise InputError(
                "A BDDL task has no picture of the keyframe.", hint="Leave out --keyframe-images."
            )
        subject = Subject.of(spec, size)
        self._data = (
            LeRobotFolder(out, subject, imagined) if layout == "lerobot" else RobomimicFile(out, subject)
        )
        check_writable(out if layout == "lerobot" else out.parent)
        # The order of the plan is kept, so that a guide, which has no slow loop, expects the same.
        self._spec = replace(spec, settings=replace(spec.settings, lookahead=0, timeout=_TIMEOUT))
        self._size, self._episodes = size, episodes

    @property
    def done(self) -> int:
        return len(self._data.seeds)

    def run(
        self, jobs: int = 1, ray: str | None = None
    ) -> Iterator[tuple[int, DemonstratedEpisode | Exception]]:
        """Yields each seed that was tried, with its demonstration, by then saved, or what went wrong."""
        seeds = (s for s in itertools.count(self._spec.settings.seed) if s not in self._data.seeds)
        bundle = self._spec.input_bundle() if ray else InputBundle()
        work, failures = partial(_demonstrate, self._spec, bundle, self._size), 0
        with contextlib.closing(self._data):
            while (lacking := self._episodes - self.done) > 0:
                batch = itertools.islice(seeds, lacking)
                ends: Any = run_jobs(work, batch, processes=jobs, ray_address=ray, time_limit=_TIME_LIMIT)
                with contextlib.closing(ends):
                    for seed, outcome in ends:
                        if isinstance(outcome, InputError):
                            raise outcome
                        if (failures := (failures + 1) * isinstance(outcome, Exception)) == _HOPELESS:
                            message = f"{_HOPELESS} episodes in a row failed, the last of them so: {outcome}"
                            raise HwmError(message, kind="demonstration")
                        if not failures:
                            self._data.add(outcome)
                        yield seed, outcome


def _demonstrate(spec: EpisodeSpec, bundle: InputBundle, size: int | None, seed: int) -> DemonstratedEpisode:
    spec = spec.with_inputs(bundle)
    with announced_compilation():
        return demonstrate(spec.load(), replace(spec.settings, seed=seed), size)
