"""LeRobot's format 3.0: where its files lie, what they are named, and how they are read and written."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hwm.errors import InputError
from hwm.files.storage import replacing
from hwm.files.video import write_h264
from hwm.geometry.pose import Array
from hwm.world.rollouts import PERIOD

if TYPE_CHECKING:
    from pyarrow import Schema, Table

FPS = round(1 / PERIOD)
CHUNK = 1000  # Files in a folder.
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA, VIDEO = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
EPISODES = f"meta/episodes/{_FILE}.parquet"
INFO, STATS, TASKS, OWN = "meta/info.json", "meta/stats.json", "meta/tasks.parquet", "meta/hwm.json"
IMAGES = "observation.images."
IMAGINED = f"{IMAGES}keyframe"
RESTORE = "Restore it from a copy, or choose another --out."

_LIBERO_CAMERAS = {"agentview": "image", "robot0_eye_in_hand": "image2"}
_STATE_OF = {
    "dx": ("x", "y", "z", "rx", "ry", "rz", "left_finger", "right_finger"),
    "forward": ("x", "y", "yaw"),
}
"""What `observation.state` has of a hand and of a base, by the first of their actions."""


def camera_feature(camera: str, in_libero: bool) -> str:
    """Return a camera's feature name. LIBERO's two have the names that LeRobot's evaluation gives them."""
    return IMAGES + (_LIBERO_CAMERAS.get(camera, camera) if in_libero else camera)


def as_evaluated(frames: Array, in_libero: bool) -> Array:
    """Return frames as LeRobot's evaluation shows them to a policy: LIBERO's are turned by half a turn."""
    return frames[:, ::-1, ::-1] if in_libero else frames


def column_feature(name: str, values: Array, actions: Sequence[str]) -> dict[str, Any]:
    """The entry of `info.json` for a column with a row for each frame. `actions` are the names of those."""
    state = [
        action.removesuffix(first) + each
        for action in actions
        for first, own in _STATE_OF.items()
        for each in own
        if action.endswith(first)
    ]
    names = {"action": list(actions), "observation.state": state}.get(name)
    return {"dtype": str(values.dtype), "shape": values.shape[1:] or (1,), "names": names}


def video_feature(frames: Array) -> dict[str, Any]:
    """The entry of `info.json` for a camera."""
    video = {"height": frames.shape[1], "width": frames.shape[2], "channels": 3, "fps": FPS}
    video |= {"codec": "h264", "pix_fmt": pixel_format(frames), "is_depth_map": False}
    return {
        "dtype": "video",
        "shape": frames.shape[1:],
        "names": ["height", "width", "channels"],
        "info": {f"video.{key}": value for key, value in video.items()} | {"has_audio": False},
    }


def cameras_of(features: Mapping[str, Any]) -> list[str]:
    return [name for name, feature in features.items() if feature.get("dtype") == "video"]


def empty_info(robot: str, features: Mapping[str, Any]) -> dict[str, Any]:
    """`info.json` before the first episode."""
    return {
        "codebase_version": "v3.0",
        "robot_type": robot,
        "total_episodes": 0,
        "total_frames": 0,
        "total_tasks": 1,
        "chunks_size": CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": FPS,
        "splits": {"train": "0:0"},
        "data_path": DATA,
        "video_path": VIDEO,
        "features": features,
    }


def grown_info(info: Mapping[str, Any], episodes: int, frames: int) -> dict[str, Any]:
    """Return `info.json` with new totals. New episodes join the `train` split only if that reached to the end."""
    splits = dict(info.get("splits", {}))
    first, _, end = str(splits.get("train")).partition(":")
    if end == str(info["total_episodes"]):
        splits["train"] = f"{first}:{episodes}"
    return {**info, "total_episodes": episodes, "total_frames": frames, "splits": splits}


def pixel_format(frames: Array) -> str:
    """Return ffmpeg's pixel format for the frames. The usual yuv420p cannot hold an odd side."""
    return "yuv444p" if frames.shape[1] % 2 or frames.shape[2] % 2 else "yuv420p"


def write_video(file: Path, frames: Array) -> None:
    # With a key frame at every other one, any frame is quick to fetch.
    write_h264(file, frames, FPS, f"-crf 18 -g 2 -preset ultrafast -pix_fmt {pixel_format(frames)}")


def episode_files(folder: Path) -> list[Path]:
    """The tables that have a row for each episode."""
    return sorted(folder.glob("meta/episodes/chunk-*/file-*.parquet"))


def files_of(rows: Iterable[Mapping[str, Any]], camera: str | None = None) -> list[str]:
    """The tables of frames that some episodes' rows point to, or a camera's videos."""
    prefix, template = ("data", DATA) if camera is None else (f"videos/{camera}", VIDEO)
    places = dict.fromkeys((row[f"{prefix}/chunk_index"], row[f"{prefix}/file_index"]) for row in rows)
    return [template.format(video_key=camera, chunk_index=chunk, file_index=file) for chunk, file in places]


def read_document(file: Path) -> dict[str, Any]:
    """One of LeRobot's JSON files."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError("this file is missing or damaged", file=file, hint=RESTORE) from None


def read_table(file: Path) -> Table:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(file) as table:
            return table.read()
    except (OSError, ValueError):
        raise InputError("this file is missing or damaged", file=file, hint=RESTORE) from None


def write_table(file: Path, table: Table) -> None:
    from pyarrow import parquet

    with replacing(file) as partial:
        parquet.write_table(table, partial, use_dictionary=False, write_statistics=False)


def table_of(columns: Mapping[str, Sequence[Any]], schema: Schema | None = None) -> Table:
    """Return a table of the columns. With a `schema` it has just that schema's, and those not given are null."""
    import pyarrow

    if schema is None:
        return pyarrow.table(columns)
    nulls = [None] * len(next(iter(columns.values())))
    return pyarrow.table({name: columns.get(name, nulls) for name in schema.names}, schema)


def array_of(table: Table, name: str) -> Array:
    """A column of numbers, (rows, width)."""
    column = table[name].combine_chunks()
    values = column.flatten() if column.type.num_fields else column
    return np.asarray(values.to_numpy(zero_copy_only=False)).reshape(len(table), -1)


def read_tasks(folder: Path) -> dict[str, int]:
    """Each sentence's `task_index`. LeRobot takes the sentences from a data frame's index."""
    return dict(read_table(folder / TASKS).to_pandas()["task_index"].items())


def write_tasks(folder: Path, tasks: Any) -> None:
    """Write the table of sentences. `tasks` is a pandas data frame of `task_index`, indexed by sentence."""
    import pyarrow

    write_table(folder / TASKS, pyarrow.table(tasks))
