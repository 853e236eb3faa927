"""Demonstrations as a folder in LeRobot's format 3.0.

Each episode has its own table, videos and row of metadata. That row is written last, so an episode that a kill
cut short is simply written again.
"""

from __future__ import annotations

import importlib.util
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hwm.errors import InputError
from hwm.files.storage import read_json, replacing, write_json
from hwm.geometry.pose import Array
from hwm.lab.export.demonstrating import Demonstration
from hwm.motion.timing import PERIOD
from hwm.records.pictures.film import write_film

FORMAT = 1
_FPS, _CHUNK = round(1 / PERIOD), 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA, _VIDEO = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
_QUANTILES = (1, 10, 50, 90, 99)
_NAMES = {
    "action": ["dx", "dy", "dz", "droll", "dpitch", "dyaw", "gripper"],
    "observation.state": ["x", "y", "z", "rx", "ry", "rz", "left_finger", "right_finger"],
}


class LeRobotFolder:
    def __init__(self, out: Path, source: str, environment: Mapping[str, Any]) -> None:
        if not all(map(importlib.util.find_spec, ("pandas", "pyarrow"))):
            raise InputError(
                "LeRobot's format needs pandas and pyarrow.", hint="Install hwm's extra `lerobot`."
            )
        self._out, self._own = out, out / "meta" / "hwm.json"
        self._about: dict[str, Any] = {"format": FORMAT, "source": source, "environment": environment}
        if self._own.exists():
            self._about = read_json(self._own, FORMAT)
        elif out.is_file() or any(file.is_file() for file in out.rglob("*")):
            message = "This exists already, and is no export of hwm's that can be added to."
            raise InputError(message, file=out, hint="Choose another --out.")
        if self._about.get("source") != source:
            message = f"This data set is of {self._about.get('source')}, not of {source}."
            raise InputError(message, file=out, hint="Choose another --out.")
        self._rows = [_read_row(file) for file in sorted(out.glob("meta/episodes/chunk-*/file-*.parquet"))]
        self.seeds = {int(row["seed"]) for row in self._rows}

    def add(self, demo: Demonstration) -> None:
        number = len(self._rows)
        place = {"chunk_index": number // _CHUNK, "file_index": number % _CHUNK}
        try:
            self._write(demo, number, place)
        except BaseException:  # LeRobot reads every table that it finds.
            for file in list(self._out.rglob(f"{_FILE.format(**place)}.*")):
                file.unlink()
            del self._rows[number:]
            raise

    def _write(self, demo: Demonstration, number: int, place: dict[str, int]) -> None:
        first, count = self._frames, len(demo.actions)
        columns, films = _columns(demo, number, first), _films(demo)
        if not self._rows:
            write_json(self._own, self._about | {"words": demo.words, "features": _features(columns, films)})
            self._about = read_json(self._own, FORMAT)
        _write_table(self._out / _DATA.format(**place), {key: list(rows) for key, rows in columns.items()})
        row: dict[str, Any] = {"episode_index": number, "tasks": [demo.words], "length": count}
        row |= {"dataset_from_index": first, "dataset_to_index": first + count}
        row |= {"seed": demo.seed, "steps": json.dumps(demo.steps)}
        row |= {key: np.asarray(value).tolist() for key, value in demo.attributes.items()}
        row |= {
            f"{folder}/{key}": value for folder in ("data", "meta/episodes") for key, value in place.items()
        }
        for name, frames in films.items():
            # With a key frame at every other one, any frame is quick to fetch.
            write_film(
                self._out / _VIDEO.format(video_key=name, **place),
                frames,
                _FPS,
                "-crf 18 -g 2 -preset ultrafast",
            )
            times = {"from_timestamp": 0.0, "to_timestamp": count / _FPS}
            row |= {f"videos/{name}/{key}": value for key, value in (place | times).items()}
        for name, values in (columns | films).items():
            row |= {f"stats/{name}/{key}": value.tolist() for key, value in _statistics(values).items()}
        _write_table(
            self._out / f"meta/episodes/{_FILE.format(**place)}.parquet", {k: [v] for k, v in row.items()}
        )
        self._rows.append({key: value for key, value in row.items() if key.startswith(("stats", "length"))})
        self.seeds.add(demo.seed)

    def close(self) -> None:
        import pandas  # LeRobot takes the task's words from a data frame's index.

        if not self._rows:
            return
        features, meta = self._about["features"], self._out / "meta"
        _write_table(meta / "tasks.parquet", pandas.DataFrame({"task_index": [0]}, [self._about["words"]]))
        write_json(meta / "stats.json", {name: self._pooled(name) for name in features})
        info = {
            "codebase_version": "v3.0",
            "robot_type": self._about["environment"]["env_kwargs"].get("robot", "panda"),
            "total_episodes": len(self._rows),
            "total_frames": self._frames,
            "total_tasks": 1,
            "chunks_size": _CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": _FPS,
            "splits": {"train": f"0:{len(self._rows)}"},
            "data_path": _DATA,
            "video_path": _VIDEO,
            "features": features,
        }
        write_json(meta / "info.json", info)

    @property
    def _frames(self) -> int:
        return sum(int(row["length"]) for row in self._rows)

    def _pooled(self, name: str) -> dict[str, Any]:
        def of(key: str) -> Array:
            return np.array([row[f"stats/{name}/{key}"] for row in self._rows], float)

        def mean(values: Array) -> Array:
            return np.asarray(np.average(values, axis=0, weights=of("count")[:, 0]))

        middle = mean(of("mean"))
        pooled = {"min": of("min").min(axis=0), "max": of("max").max(axis=0), "mean": middle}
        pooled |= {"std": np.sqrt(mean(of("std") ** 2 + (of("mean") - middle) ** 2))}
        pooled |= {f"q{share:02d}": mean(of(f"q{share:02d}")) for share in _QUANTILES}
        return {key: value.tolist() for key, value in pooled.items()} | {"count": [self._frames]}


def _columns(demo: Demonstration, number: int, first: int) -> dict[str, Array]:
    seen, rows = demo.observations, np.arange(len(demo.actions))
    turn = Rotation.from_quat(seen["robot0_eef_quat"]).as_rotvec()
    # The hand points down, half a turn, where the shortest rotation vector would jump from one sign to the other.
    turn = np.where(
        turn[:, :1] < 0, turn * (1 - 2 * np.pi / np.linalg.norm(turn, axis=1, keepdims=True)), turn
    )
    floats = {
        "action": demo.actions,
        "observation.state": np.hstack([seen["robot0_eef_pos"], turn, seen["robot0_gripper_qpos"]]),
        "joints": seen["robot0_joint_pos"],
        "keyframe": seen["keyframe"],
        "timestamp": rows / _FPS,
    }
    counts = {
        "subgoal": seen["subgoal"],
        "step": demo.step,
        "is_keyframe": np.isin(rows, demo.keyframes),
        "frame_index": rows,
        "episode_index": 0 * rows + number,
        "index": rows + first,
        "task_index": 0 * rows,
    }
    return {k: v.astype(np.float32) for k, v in floats.items()} | {
        k: v.astype(np.int64) for k, v in counts.items()
    }


def _films(demo: Demonstration) -> dict[str, Array]:
    pictures = {key: values for key, values in demo.observations.items() if values.ndim == 4}
    return {f"observation.images.{key.removesuffix('_image')}": values for key, values in pictures.items()}


def _features(columns: Mapping[str, Array], films: Mapping[str, Array]) -> dict[str, Any]:
    features: dict[str, Any] = {
        name: {"dtype": str(values.dtype), "shape": values.shape[1:] or (1,), "names": _NAMES.get(name)}
        for name, values in columns.items()
    }
    for name, frames in films.items():
        video = {"height": frames.shape[1], "width": frames.shape[2], "channels": 3, "fps": _FPS}
        video |= {"codec": "h264", "pix_fmt": "yuv420p", "is_depth_map": False}
        features[name] = {
            "dtype": "video",
            "shape": frames.shape[1:],
            "names": ["height", "width", "channels"],
            "info": {f"video.{key}": value for key, value in video.items()} | {"has_audio": False},
        }
    return features


def _statistics(values: Array) -> dict[str, Array]:
    """Of pictures, for each colour, in 0..1."""
    is_film = values.ndim == 4
    rows = (
        values[::8, ::4, ::4].reshape(-1, 3) / 255
        if is_film
        else values.reshape(len(values), -1).astype(float)
    )
    found = {
        "min": rows.min(axis=0),
        "max": rows.max(axis=0),
        "mean": rows.mean(axis=0),
        "std": rows.std(axis=0),
    }
    found |= zip(
        (f"q{share:02d}" for share in _QUANTILES), np.percentile(rows, _QUANTILES, axis=0), strict=True
    )
    return {k: v.reshape(3, 1, 1) if is_film else v for k, v in found.items()} | {
        "count": np.array([len(values)])
    }


def _write_table(file: Path, columns: Any) -> None:
    import pyarrow
    from pyarrow import parquet

    with replacing(file) as partial:
        parquet.write_table(pyarrow.table(columns), partial, use_dictionary=False, write_statistics=False)


def _read_row(file: Path) -> dict[str, Any]:
    from pyarrow import parquet

    try:
        return dict(parquet.read_table(file).to_pylist()[0])
    except (OSError, ValueError, IndexError):
        raise InputError("this file is damaged", file=file, hint="Choose another --out.") from None
