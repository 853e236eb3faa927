"""Demonstrations as a folder in LeRobot's format 3.0.

Each episode has its own table, videos and row of metadata, which appear together or not at all. `meta/hwm.json` says
what the folder is of, and which of its features are hwm's.
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hwm.bridges.hand_state import STATE
from hwm.data.export import lerobot_layout as layout
from hwm.data.export import lerobot_statistics as statistics
from hwm.data.export.demonstrating import DemonstratedEpisode
from hwm.data.export.lerobot_upgrade import Upgrade
from hwm.data.export.subject import FORMAT, NO_EXPORT, Subject
from hwm.data.fingerprint import ANOTHER_OUT
from hwm.errors import HwmWarning, InputError
from hwm.files.storage import read_json, write_json
from hwm.files.transaction import Transactions
from hwm.geometry.pose import Array

_PLACE = re.compile(r"chunk-(\d+)/file-(\d+)\.\w+$")


class LeRobotFolder:
    """A LeRobot data set to which episodes are added. Opening one of format 1 brings it up to date.

    With `imagined`, the picture of the imagined keyframe is one of the cameras, and a policy is then given
    it.
    """

    def __init__(self, out: Path, subject: Subject, imagined: bool = False) -> None:
        if not all(map(importlib.util.find_spec, ("pandas", "pyarrow"))):
            raise InputError(
                "LeRobot's format needs pandas and pyarrow.", hint="Install hwm's extra `lerobot`."
            )
        self._out, self._subject, self._imagined = out, subject, imagined
        self._transactions = Transactions(out, layout.INFO)
        self._about: dict[str, Any] = {}
        self._info: dict[str, Any] = {}
        self._tables: list[str] = []
        """The files of frames."""
        self._next_file = 0
        self.seeds = set[int]()
        """Of the episodes that it has."""
        if (out / layout.OWN).exists():
            with _understood(out):
                self._open()
        elif out.is_file() or any(file.is_file() for file in out.rglob("*")):
            raise InputError(NO_EXPORT, file=out, hint=ANOTHER_OUT)

    def add(self, demo: DemonstratedEpisode) -> None:
        number, first = self._info.get("total_episodes", 0), self._info.get("total_frames", 0)
        words, task_index = self._task(demo.words)
        columns, films = _columns(demo, number, first, task_index), self._films(demo)
        counts = {name: statistics.colour_counts(frames) for name, frames in films.items()}
        info, about = (
            (self._info, self._about) if self._tables else self._described(demo, words, columns, films)
        )
        info = layout.grown_info(info, number + 1, first + len(demo.actions))
        colours = {name: (own + about["colours"].get(name, 0)).tolist() for name, own in counts.items()}
        about = about | {"colours": about["colours"] | colours}

        chunk, file = divmod(self._next_file, layout.CHUNK)
        place = {"chunk_index": chunk, "file_index": file}
        row = {"episode_index": number, "tasks": [words], **_row(demo, first, place, columns, counts)}
        with self._transactions.change() as draft:
            if not self._tables:
                _write_only_task(draft, words)
            self._write_tables(draft, place, columns, row)
            for name, frames in films.items():
                layout.write_video(draft / layout.VIDEO.format(video_key=name, **place), frames)
            write_json(draft / layout.INFO, info)
            write_json(draft / layout.OWN, about, indent=None)
        self._info, self._about, self._next_file = info, about, self._next_file + 1
        self._tables.append(layout.DATA.format(**place))
        self.seeds.add(demo.seed)

    def close(self) -> None:
        """Write the statistics of the whole data set, unless they cover all of its frames already."""
        if not self._tables:
            return
        with _understood(self._out):
            # An interruption may have come between a change and its note in this object.
            self._read()
            file = self._out / layout.STATS
            stored = layout.read_document(file) if file.exists() else {}
            if stored.get("index", {}).get("count") == [self._info["total_frames"]]:
                return
            colours = {
                key: value for key, value in self._about["colours"].items() if key in self._info["features"]
            }
            tables = [self._out / name for name in self._tables]
            found = statistics.of_data_set(tables, self._about["columns"], colours, stored)
        with self._transactions.change() as draft:
            write_json(draft / layout.STATS, found)

    def _open(self) -> None:
        about = read_json(self._out / layout.OWN, FORMAT)
        is_old = about["format"] < FORMAT
        self._subject.check(about["source"], None if is_old else about["fingerprint"], self._out)
        if is_old and not layout.episode_files(self._out):
            return  # Its first episode was cut short.
        if is_old:
            Upgrade(self._out, about, self._subject, self._imagined).apply(self._transactions)
        self._read()
        self._check_features()

    def _read(self) -> None:
        self._about = read_json(self._out / layout.OWN, FORMAT)
        rows = [row for file in layout.episode_files(self._out) for row in _places(file)]
        info = layout.read_document(self._out / layout.INFO)
        if [row["episode_index"] for row in rows] != list(range(info["total_episodes"])):
            message = f"it counts {info['total_episodes']} episodes, and meta/episodes lists others"
            raise InputError(message, file=self._out / layout.INFO, hint=layout.RESTORE)
        self._info, self._tables = info, layout.files_of(rows)
        self.seeds = {int(row["seed"]) for row in rows if row.get("seed") is not None}
        used = [*self._tables, *(file.as_posix() for file in layout.episode_files(self._out))]
        used += [file for camera in layout.cameras_of(info["features"]) for file in _videos(rows, camera)]
        places = filter(None, map(_PLACE.search, used))
        self._next_file = max(int(place[1]) * layout.CHUNK + int(place[2]) for place in places) + 1

    def _check_features(self) -> None:
        """Refuse a data set with cameras that new episodes would lack, and warn of added columns."""
        features, cameras = self._info["features"], layout.cameras_of(self._info["features"])
        if self._imagined and layout.IMAGINED not in cameras:
            hint = "Leave out --keyframe-images, or choose another --out."
            raise InputError("Its episodes have no picture of the keyframe.", file=self._out, hint=hint)
        self._imagined = layout.IMAGINED in cameras
        if foreign := [name for name in cameras if name not in self._about["colours"]]:
            message = f"It has the camera {foreign[0]}, which hwm cannot film."
            raise InputError(
                message, file=self._out, hint="Choose another --out, and merge the two with LeRobot."
            )
        if added := [name for name in features if name not in (*cameras, *self._about["columns"])]:
            message = f"{self._out}: new episodes have null for the added features {', '.join(added)}"
            warnings.warn(message, HwmWarning, stacklevel=1)

    def _task(self, words: str) -> tuple[str, int]:
        """The sentence and its index. Where the user has reworded it, the first episode's is taken."""
        if not self._tables:
            return words, 0
        with _understood(self._out):
            tasks = layout.read_tasks(self._out)
            if words not in tasks:
                index = layout.read_table(self._out / self._tables[0])["task_index"][0].as_py()
                words = {number: text for text, number in tasks.items()}[index]
        return words, int(tasks[words])

    def _films(self, demo: DemonstratedEpisode) -> dict[str, Array]:
        in_libero = self._subject.bddl is not None
        films = {
            layout.camera_feature(key.removesuffix("_image"), in_libero): layout.as_evaluated(
                values, in_libero
            )
            for key, values in demo.observations.items()
            if values.ndim == 4
        }
        if not self._imagined:
            films.pop(layout.IMAGINED, None)
        return {name: frames for name, frames in films.items() if name in self._info.get("features", films)}

    def _described(
        self, demo: DemonstratedEpisode, words: str, columns: Mapping[str, Array], films: Mapping[str, Array]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """`info.json` and `hwm.json` of an empty data set, for episodes such as this one."""
        subject = self._subject
        features = {
            name: layout.column_feature(name, values, demo.action_names) for name, values in columns.items()
        }
        features |= {name: layout.video_feature(frames) for name, frames in films.items()}
        about = {"format": FORMAT, "source": subject.title, "fingerprint": subject.fingerprint}
        about |= {"environment": subject.environment, "words": words, "columns": list(columns), "colours": {}}
        return layout.empty_info(subject.robot, features), about

    def _write_tables(
        self, draft: Path, place: Mapping[str, int], columns: Mapping[str, Array], row: Mapping[str, Any]
    ) -> None:
        """Write an episode's frames and metadata.

        They get the first episode's columns, since LeRobot reads all tables as one.
        """
        frames_schema = row_schema = None
        if self._tables:
            frames_schema = layout.read_table(self._out / self._tables[0]).schema
            row_schema = layout.read_table(layout.episode_files(self._out)[0]).schema
        frames = layout.table_of({key: list(values) for key, values in columns.items()}, frames_schema)
        layout.write_table(draft / layout.DATA.format(**place), frames)
        episode = layout.table_of({key: [value] for key, value in row.items()}, row_schema)
        layout.write_table(draft / layout.EPISODES.format(**place), episode)


@contextlib.contextmanager
def _understood(out: Path) -> Iterator[None]:
    """Turn a failed look-up in the data set's files, which the user may have edited, into an `InputError`."""
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        message = f"Its files lack something that hwm wrote, or hold it in another form: {error!r}"
        raise InputError(message, file=out, hint=layout.RESTORE) from None


def _places(file: Path) -> list[dict[str, Any]]:
    """The rows of a table of episodes, without their statistics."""
    table = layout.read_table(file)
    return list(table.select([key for key in table.column_names if not key.startswith("stats/")]).to_pylist())


def _videos(rows: list[dict[str, Any]], camera: str) -> list[str]:
    return layout.files_of((row for row in rows if f"videos/{camera}/file_index" in row), camera)


def _write_only_task(draft: Path, words: str) -> None:
    import pandas

    layout.write_tasks(draft, pandas.DataFrame({"task_index": [0]}, [words]))


def _columns(demo: DemonstratedEpisode, number: int, first: int, task_index: int) -> dict[str, Array]:
    """The table of episode `number`, whose frames are counted from `first`."""
    seen, rows = demo.observations, np.arange(len(demo.actions))
    floats = {
        "action": demo.actions,
        "observation.state": seen[STATE],
        "joints": np.hstack([own for key, own in seen.items() if key.endswith("_joint_pos")]),
        "keyframe": seen["keyframe"],
        "timestamp": rows / layout.FPS,
    }
    counts = {
        "subgoal": seen["subgoal"],
        **({"hand": seen["hand"][:, 0]} if "hand" in seen else {}),
        "step": demo.step,
        "is_keyframe": np.isin(rows, demo.keyframes),
        "frame_index": rows,
        "episode_index": np.full_like(rows, number),
        "index": rows + first,
        "task_index": np.full_like(rows, task_index),
    }
    columns: dict[str, Array] = {key: values.astype(np.float32) for key, values in floats.items()}
    return columns | {key: values.astype(np.int64) for key, values in counts.items()}


def _row(
    demo: DemonstratedEpisode,
    first: int,
    place: Mapping[str, int],
    columns: Mapping[str, Array],
    colours: Mapping[str, Array],
) -> dict[str, Any]:
    """An episode's metadata: where its frames are, and their statistics."""
    count = len(demo.actions)
    row: dict[str, Any] = {"length": count, "dataset_from_index": first, "dataset_to_index": first + count}
    row |= {"seed": demo.seed, "steps": json.dumps(demo.steps)}
    row |= {key: np.asarray(value).tolist() for key, value in demo.attributes.items()}
    for folder in ("data", "meta/episodes", *(f"videos/{name}" for name in colours)):
        row |= {f"{folder}/{key}": value for key, value in place.items()}
    for name in colours:
        row |= {f"videos/{name}/from_timestamp": 0.0, f"videos/{name}/to_timestamp": count / layout.FPS}
    found = {name: statistics.of_numbers(values) for name, values in columns.items()}
    found |= {name: statistics.of_colours(counts, count) for name, counts in colours.items()}
    return row | {f"stats/{name}/{key}": value for name, own in found.items() for key, value in own.items()}
