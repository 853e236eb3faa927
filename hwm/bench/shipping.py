"""A benchmark's episode for a worker that shares no files with the caller."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hwm.agent.memory.store import Memory
from hwm.bench.tables import Record
from hwm.bench.trial import Trial, run_trial
from hwm.records.summary import describe_settings
from hwm.workers.parcel import Parcel

_LEARNED = "learned_episodes"


@dataclass(frozen=True, eq=False)
class Shipment:
    trial: Trial
    parcel: Parcel
    memory: bytes | None
    """The database as it was when the job was sent."""


def ship(trial: Trial, parcel: Parcel) -> Shipment:
    if trial.settings.memory is None:
        return Shipment(trial, parcel, None)
    with closing(sqlite3.connect(Path(trial.settings.memory).absolute())) as database:
        return Shipment(trial, parcel, database.serialize())


def run_shipment(shipment: Shipment) -> Record:
    """On the worker. The record is for `receive`."""
    trial = shipment.trial.delivered(shipment.parcel)
    if shipment.memory is None:
        return run_trial(trial)
    with TemporaryDirectory(prefix="hwm-memory-") as folder:
        (file := Path(folder, "memory.db")).write_bytes(shipment.memory)
        known = sum(task["episodes"] for task in Memory(file).tasks())
        record = run_trial(replace(trial, settings=replace(trial.settings, memory=file)))
        return record | {_LEARNED: Memory(file).export()["episodes"][known:]}


def receive(trial: Trial, record: Record) -> Record:
    """Add what the worker learned to the caller's memory, and give the record the caller's paths."""
    for episode in record.pop(_LEARNED, ()):
        Memory(str(trial.settings.memory)).add(episode, episode["motions"])
    given = describe_settings(trial.settings)
    return record | {"settings": record["settings"] | {k: given[k] for k in ("robot", "model", "memory")}}
