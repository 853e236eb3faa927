"""A benchmark: many episodes, each kept as one record, so that it can stop and go on."""

from __future__ import annotations

import contextlib
import hashlib
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from hwm.agent.memory.store import Memory
from hwm.bench.episode_spec import EpisodeSpec, run_spec
from hwm.bench.remote_job import receive, remote_job, run_remote_job
from hwm.bench.scoring import plan_files
from hwm.bench.suites import Case
from hwm.bench.tables import Record, as_csv, as_markdown, tabulate
from hwm.episode.settings import Settings
from hwm.errors import HwmError, HwmWarning, InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import check_writable, file_name, read_json, write_file, write_json
from hwm.records.inputs import robot_copies
from hwm.records.summary import FORMAT, describe_failure, describe_settings
from hwm.robot.robot_file import USUAL_ROBOT, load_robot
from hwm.symbolic.planner import planner_of
from hwm.workers.jobs import run_jobs
from hwm.workers.pool import WorkerDied

DEFAULT_TIMEOUT = 300.0
GRACE = 60.0
"""Seconds past an episode's timeout after which its worker is killed: room to compile, load and judge."""
_CACHED_BUNDLES = 64  # Tasks whose input files are kept in memory for their next seed.
_FRESH_FOLDER = "Give another --out, or delete this folder to start again."


class Bench:
    """A resumable benchmark: some problems on some seeds under one set of settings, recorded in `folder`.

    Creating one checks all input, and finds the episodes that `folder` already holds.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        seeds: Sequence[int],
        settings: Settings,
        folder: Path,
        binding: str | None = None,
        scene: str | None = None,
        plans: Path | None = None,
        one_each: bool = False,
    ) -> None:
        """Each case runs on every seed, or with `one_each` on a seed of its own."""
        self.folder = folder
        self._settings = settings = replace(settings, timeout=settings.timeout or DEFAULT_TIMEOUT)
        if settings.robot is not None:
            load_robot(settings.robot)
        planner_of(settings.planner)
        if plans is not None and settings.planner != Settings.planner:
            raise InputError("With --plans, no planner is asked.", hint="Leave out either it or --planner.")
        files, self._scores_plans = plan_files(plans, cases) if plans else {}, plans is not None
        models = [
            EpisodeSpec(case, settings, binding, scene, self._scores_plans, files.get(case)) for case in cases
        ]
        pairs = zip(models, seeds, strict=True) if one_each else product(models, seeds)
        self.specs = [replace(each, settings=replace(settings, seed=seed)) for each, seed in pairs]
        self._inputs = {t.case: _digest([*t.checked_files(seeds), *filter(None, [t.plan])]) for t in models}
        other_weights = self._adopt_folder()
        if settings.memory is not None:
            Memory(settings.memory)
        self.records = {spec: record for spec in self.specs if (record := self._recorded(spec))}
        self.refusals: dict[EpisodeSpec, InputError] = {}
        if other_weights:
            message = "this folder's episodes were run with the weights of another release of hwm"
            if len(self.records) < len(self.specs):
                hint = (
                    "Give another --out to run more. With only its own tasks and seeds, its tables are made."
                )
                raise InputError(message, file=folder, hint=hint)
            warnings.warn(f"{folder}: {message}", HwmWarning, stacklevel=1)

    def run(self, processes: int, ray_address: str | None = None) -> Iterator[Record]:
        """Run the episodes that are missing, seed by seed, and yield each record once it is saved."""
        with contextlib.closing(run_benches([self], processes, ray_address)) as ends:
            yield from (record for _, record in ends)

    def keep(self, spec: EpisodeSpec, outcome: Record | Exception) -> Record:
        """Save an episode's record, or a failed record for the exception that it raised, and return it."""
        record = _failed(outcome) if isinstance(outcome, Exception) else outcome
        record |= {
            "task": spec.case.name,
            "seed": spec.settings.seed,
            "inputs_hash": self._inputs[spec.case],
        }
        write_json(self._file(spec), record, indent=None)
        self.records[spec] = record
        return record

    def outcomes(self) -> list[Record]:
        """Return a record for each episode, once all are run or refused. A refused one counts as a failure."""
        refused = {
            t: _failed(e) | {"task": t.case.name, "seed": t.settings.seed} for t, e in self.refusals.items()
        }
        return [(self.records | refused)[spec] for spec in self.specs]

    def write_summary(self) -> dict[str, Any]:
        """Tabulate the episodes that are done, as `summary.json`, `summary.csv` and `summary.md`."""
        records = [self.records[spec] for spec in self.specs if spec in self.records]
        summary = {
            "format": FORMAT,
            "planned": len(self.specs),
            "settings": self._conditions(),
            **tabulate(records, self._settings.disturb),
        }
        write_json(self.folder / "summary.json", summary)
        write_file(self.folder / "summary.csv", as_csv(summary))
        write_file(self.folder / "summary.md", as_markdown(summary))
        return summary

    def _conditions(self) -> dict[str, Any]:
        described = describe_settings(self._settings) | ({"planner": "--plans"} if self._scores_plans else {})
        return {key: value for key, value in described.items() if key != "seed"}

    def _adopt_folder(self) -> bool:
        """Start the folder, or check that its episodes have the same settings and robot.

        Returns True if only the shipped weights have changed since, and raises `InputError` for any other
        change.
        """
        model, file = self._settings.model, self.folder / "bench.json"
        weights = [Path(model)] if model else sorted(bundled_folder("assets").glob("*.safetensors"))
        ours = self._conditions() | {
            "weights": None if self._settings.predictor == "sampled" else _digest(weights)
        }
        robot = hashlib.sha256(b"".join(robot_copies(self._settings.robot).values())).hexdigest()[:16]
        check_writable(self.folder)
        if not file.exists():
            if any(self.folder.glob("summary.*")):
                message = "this folder holds a summary that is not from `hwm bench`"
                raise InputError(message, file=self.folder, hint="Give another --out.")
            write_json(file, {"format": FORMAT, "settings": ours, "robot_hash": robot})
        stored = read_json(file, FORMAT)
        # A setting that the folder predates was at its default.
        theirs = describe_settings(Settings()) | stored.get("settings", {})
        changed = [key for key, value in ours.items() if theirs.get(key) != value]
        changed = [key for key in changed if not self._is_every_tasks_own(key, ours[key], theirs.get(key))]
        if changed and (model or changed != ["weights"]):
            differences = (f"{key} was {theirs.get(key)}, not {ours[key]}" for key in changed)
            message = f"this folder holds episodes with other settings: {'; '.join(differences)}"
            raise InputError(message, file=self.folder, hint=_FRESH_FOLDER)
        if stored.get("robot_hash", robot) != robot:
            message = "the robot's files have changed since the episodes here were run"
            raise InputError(message, file=self.folder, hint=_FRESH_FOLDER)
        return bool(changed)

    def _is_every_tasks_own(self, key: str, *values: object) -> bool:
        """Whether it makes no difference which of these values a setting has. None leaves it to each task."""
        if key not in ("robot", "perception") or None not in values:
            return False
        tasks = {spec.case: spec for spec in self.specs}.values()
        own = {getattr(Settings().for_task(spec.load()), key) or USUAL_ROBOT for spec in tasks}
        return len(own.union(filter(None, values))) == 1

    def _file(self, spec: EpisodeSpec) -> Path:
        name = spec.case.name
        unique = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
        return self.folder / "episodes" / f"{file_name(name)}-{unique}" / f"seed-{spec.settings.seed}.json"

    def _recorded(self, spec: EpisodeSpec) -> Record | None:
        if not (file := self._file(spec)).exists():
            return None
        record = read_json(file, FORMAT)
        if record.get("inputs_hash") != self._inputs[spec.case]:
            message = f"the files of {spec.case.name} have changed since its episodes here were run"
            raise InputError(message, file=self.folder, hint=_FRESH_FOLDER)
        # A worker may die for want of memory or of its machine, which says nothing about the episode.
        # Nor does bad input, which an earlier hwm recorded.
        kind = (record.get("failure") or {}).get("kind")
        return None if kind in (WorkerDied.kind, InputError.kind) else record


def run_benches(
    benches: Sequence[Bench], processes: int, ray_address: str | None = None
) -> Generator[tuple[Bench, Record], None, None]:
    """Run the benchmarks' missing episodes on one set of workers, and yield each record with its benchmark.

    They run seed by seed, so that unfinished benchmarks still pair up. An episode that is refused as bad
    input gets no record. That may be so for one seed only, as when its start cannot be laid out, so the
    others are run before the error is raised.
    """
    owners = {spec: bench for bench in benches for spec in bench.specs if spec not in bench.records}
    if not owners:
        return
    # A task's own simulator takes seconds to change tasks, so there one task's episodes stay together.
    missing = sorted(owners, key=lambda spec: 0 if spec.case.is_native else spec.settings.seed)
    refusals = []
    with contextlib.closing(_outcomes(missing, processes, ray_address)) as outcomes:
        for spec, outcome in outcomes:
            if isinstance(outcome, InputError):
                refusals.append(outcome)
                owners[spec].refusals[spec] = outcome
                message = (
                    f"{spec.case.name}, seed {spec.settings.seed}, is not run or scored: {outcome.message}"
                )
                warnings.warn(message, HwmWarning, stacklevel=1)
            else:
                yield owners[spec], owners[spec].keep(spec, outcome)
    if refusals:
        raise refusals[0]


def _outcomes(
    specs: Sequence[EpisodeSpec], processes: int, ray_address: str | None
) -> Generator[tuple[EpisodeSpec, Record | Exception], None, None]:
    limit = max(spec.settings.timeout or DEFAULT_TIMEOUT for spec in specs) + GRACE
    run: Any = partial(run_jobs, processes=processes, ray_address=ray_address, time_limit=limit)
    if ray_address is None:
        yield from run(run_spec, specs)
        return
    bundle_of = lru_cache(_CACHED_BUNDLES)(EpisodeSpec.input_bundle)
    jobs = (remote_job(t, bundle_of(replace(t, settings=replace(t.settings, seed=0)))) for t in specs)
    with contextlib.closing(run(run_remote_job, jobs)) as ends:
        for sent, outcome in ends:
            yield sent.spec, outcome if isinstance(outcome, Exception) else receive(sent.spec, outcome)


def _failed(error: Exception) -> Record:
    known = (
        error if isinstance(error, HwmError) else HwmError(f"{type(error).__name__}: {error}", kind="crash")
    )
    record = {"format": FORMAT, "success": False, "q_score": 0.0, "failure": describe_failure(known)}
    return record | {"traceback": "".join(getattr(error, "__notes__", ()))}


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        try:
            digest.update(file.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read this file: {error.strerror}", file=file) from None
    return digest.hexdigest()[:16]
