"""A benchmark's episode for a worker that shares no files with the caller."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hwm.agent.memory.store import Memory
from hwm.bench.episode_spec import EpisodeSpec, run_spec
from hwm.bench.tables import Record
from hwm.records.summary import describe_settings
from hwm.workers.input_bundle import InputBundle

_LEARNED = "learned_episodes"


@dataclass(frozen=True, eq=False)
class RemoteJob:
    """An episode to run on another machine, with its input files and a snapshot of the memory."""

    spec: EpisodeSpec
    bundle: InputBundle
    memory: bytes | None
    """The database as it was when the job was sent."""


def remote_job(spec: EpisodeSpec, bundle: InputBundle) -> RemoteJob:
    """Return the job for an episode, with a snapshot of its memory if it has one."""
    if spec.settings.memory is None:
        return RemoteJob(spec, bundle, None)
    with closing(sqlite3.connect(Path(spec.settings.memory).absolute())) as database:
        return RemoteJob(spec, bundle, database.serialize())


def run_remote_job(job: RemoteJob) -> Record:
    """Run a job on the worker. Return its record, with what the memory gained, for the caller's `receive`."""
    spec = job.spec.with_inputs(job.bundle)
    if job.memory is None:
        return run_spec(spec)
    with TemporaryDirectory(prefix="hwm-memory-") as folder:
        (file := Path(folder, "memory.db")).write_bytes(job.memory)
        known = sum(task["episodes"] for task in Memory(file).tasks())
        record = run_spec(replace(spec, settings=replace(spec.settings, memory=file)))
        return record | {_LEARNED: Memory(file).export()["episodes"][known:]}


def receive(spec: EpisodeSpec, record: Record) -> Record:
    """Add what the worker learned to the caller's memory, and give the record the caller's paths."""
    for episode in record.pop(_LEARNED, ()):
        Memory(str(spec.settings.memory)).add(episode, episode["motions"])
    given = describe_settings(spec.settings)
    return record | {"settings": record["settings"] | {k: given[k] for k in ("robot", "model", "memory")}}
