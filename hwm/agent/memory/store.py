"""Finished episodes in one SQLite file. Only plain data passes through here, so reading it imports no geometry.

An episode is one transaction, so parallel writers queue up and a killed one leaves nothing half written.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hwm.errors import InputError
from hwm.files.storage import OutputError

MEMORY_FORMAT = 1
_APPLICATION = int.from_bytes(b"hwmM")
_PATIENCE = 60.0  # [s] to wait for another writer.
_SCHEMA = (
    """CREATE TABLE episodes (
        id INTEGER PRIMARY KEY, task TEXT NOT NULL, signature TEXT NOT NULL, seed TEXT NOT NULL,
        success INTEGER NOT NULL, failure TEXT,
        setting TEXT NOT NULL, plan TEXT NOT NULL, constraints TEXT NOT NULL)""",
    "CREATE INDEX episodes_by_signature ON episodes (signature)",
    """CREATE TABLE motions (
        episode INTEGER NOT NULL REFERENCES episodes, action TEXT NOT NULL,
        motion TEXT NOT NULL, thing TEXT NOT NULL, trouble TEXT, keyframes TEXT NOT NULL)""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {MEMORY_FORMAT}",
)
_EPISODE = ("task", "signature", "seed", "success", "failure", "setting", "plan", "constraints")
_MOTION = ("action", "motion", "thing", "trouble", "keyframes")
# A seed is among these because it may be too large for one of SQLite's integers.
_JSON = frozenset({"seed", "setting", "plan", "constraints", "keyframes"})

Record = dict[str, Any]


@dataclass(frozen=True)
class Pattern:
    """How one kind of motion has fared on one kind of thing."""

    motion: str
    thing: str
    tries: int
    failures: int
    troubles: tuple[str, ...]


class Memory:
    """A SQLite database of finished episodes. No connection is kept open between calls."""

    def __init__(self, file: str | os.PathLike[str], create: bool = True) -> None:
        """Raises `InputError` for a file that is not a memory that this version can read, and leaves it alone."""
        self.file = Path(file)
        if not create and not self.file.exists():
            raise InputError("there is no such file", file=file, hint="`hwm run --memory DB` starts one.")
        with self._transaction() as database:
            if self._is_set_up(database):
                return
        if not create:
            raise InputError("this file is empty", file=file, hint="`hwm run --memory DB` starts a memory.")
        with self._transaction(write=True) as database:
            for statement in () if self._is_set_up(database) else _SCHEMA:
                database.execute(statement)

    def add(self, episode: Mapping[str, Any], motions: Sequence[Mapping[str, Any]]) -> None:
        with self._transaction(write=True) as database:
            number = database.execute(_insertion("episodes", _EPISODE), _encode(episode, _EPISODE)).lastrowid
            database.executemany(
                _insertion("motions", ("episode", *_MOTION)),
                [(number, *_encode(motion, _MOTION)) for motion in motions],
            )

    def like(self, signature: str, most: int) -> list[Record]:
        """Return up to `most` episodes with this task signature: successes first, and the latest of them first."""
        with self._transaction() as database:
            query = "SELECT * FROM episodes WHERE signature = ? ORDER BY success DESC, id DESC LIMIT ?"
            return [_decode(row) for row in database.execute(query, (signature, most))]

    def successes(self, domain: str, most: int) -> list[Record]:
        """The latest success of each task whose setting has this digest of a domain, the latest first."""
        with self._transaction() as database:
            query = """SELECT * FROM episodes WHERE id IN (
                SELECT max(id) FROM episodes WHERE success AND instr(setting, ?) GROUP BY signature)
                ORDER BY id DESC LIMIT ?"""
            return [_decode(row) for row in database.execute(query, (domain, most))]

    def patterns(self) -> list[Pattern]:
        """Return the tries and failures of each kind of motion on each kind of thing, the most failures first."""
        with self._transaction() as database:
            rows = database.execute(
                """SELECT motion, thing, count(*), count(trouble), group_concat(DISTINCT trouble) FROM motions
                GROUP BY motion, thing ORDER BY count(trouble) DESC, count(*) DESC, motion, thing"""
            ).fetchall()
        return [
            Pattern(m, t, n, failed, tuple(sorted(why.split(",") if why else ())))
            for m, t, n, failed, why in rows
        ]

    def tasks(self) -> list[Record]:
        """A row for each task, under the name that it first had, with its episodes and successes."""
        with self._transaction() as database:
            rows = database.execute(
                """SELECT task, count(*) AS episodes, sum(success) AS successes, min(id) AS first FROM episodes
                GROUP BY signature ORDER BY first"""
            )
            return [{key: row[key] for key in ("task", "episodes", "successes")} for row in rows]

    def export(self) -> Record:
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM episodes ORDER BY id")
            episodes: dict[int, Record] = {row["id"]: _decode(row) | {"motions": []} for row in rows}
            for motion in map(
                _decode,
                database.execute(
                    "SELECT * FROM motions WHERE episode IN (SELECT id FROM episodes) ORDER BY rowid"
                ),
            ):
                episodes[motion.pop("episode")]["motions"].append(motion)
        return {"format": MEMORY_FORMAT, "episodes": list(episodes.values())}

    def clear(self) -> int:
        """Forget everything. Returns how many episodes there were."""
        with self._transaction(write=True) as database:
            database.execute("DELETE FROM motions")
            return database.execute("DELETE FROM episodes WHERE true").rowcount

    def _is_set_up(self, database: sqlite3.Connection) -> bool:
        application, version, tables = (
            database.execute(query).fetchone()[0]
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        if application != _APPLICATION and (application or tables):
            raise InputError(
                "this database is not a memory of hwm's", file=self.file, hint="Name a new file."
            )
        if version > MEMORY_FORMAT:
            raise InputError(f"format {version} is from a later hwm", file=self.file, hint="Upgrade hwm.")
        return bool(tables)

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with closing(
                sqlite3.connect(self.file.absolute(), timeout=_PATIENCE, isolation_level=None)
            ) as database:
                database.row_factory = sqlite3.Row
                # A reader that later wants to write is refused at once, so a writer takes its lock first.
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
                raise OutputError(f"Cannot write {self.file}: {error}. Free some space.") from None
            hint = "Name a memory that hwm wrote, or a new file in a writable folder."
            raise InputError(f"cannot use this as a memory: {error}", file=self.file, hint=hint) from None


def _insertion(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _encode(record: Mapping[str, Any], columns: Sequence[str]) -> list[Any]:
    return [
        json.dumps(record[key], separators=(",", ":")) if key in _JSON else record[key] for key in columns
    ]


def _decode(row: sqlite3.Row) -> Record:
    record = {key: json.loads(value) if key in _JSON else value for key, value in dict(row).items()}
    return record | ({"success": bool(record["success"])} if "success" in record else {})
