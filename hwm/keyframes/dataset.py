"""Demonstrations on disk, as HDF5. docs/keyframes.md describes the layout."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hwm.errors import InputError
from hwm.files.hdf5 import numbered, read_hdf5
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.contact import trials
from hwm.keyframes.labels import Demonstration
from hwm.keyframes.network_input import POINTS, TOKENS, NetworkInput
from hwm.keyframes.older import format1
from hwm.world.protocols import View

FORMAT = 2
DEPTH_UNITS = 1e4  # In a metre.
_KIND = "hwm-demonstrations"
_RECORD = "Record one with `hwm collect`."


@dataclass(frozen=True, eq=False)
class Record:
    """A demonstration, with what is stored beside it for other uses than training."""

    demonstration: Demonstration
    arrays: Mapping[str, Array]
    texts: Mapping[str, str | int | Sequence[str]]


@dataclass(frozen=True, eq=False)
class Recording:
    """One episode."""

    records: Sequence[Record]
    texts: Mapping[str, str] = field(default_factory=dict)


def start_file(file: h5py.File) -> None:
    """Make a file ready for episodes of this format. It may have some already."""
    file.attrs.update(kind=_KIND, format=FORMAT)
    file.require_group("episodes")


def write_episode(file: h5py.File, seed: int, records: Sequence[Record], **texts: str) -> None:
    episode = file["episodes"].create_group(f"{seed:09d}")
    episode.attrs.update(texts)
    for index, record in enumerate(records):
        group, shown = episode.create_group(f"{index:04d}"), record.demonstration
        network_input = shown.network_input
        group.attrs.update(record.texts, kind=network_input.skill, opening=network_input.opening)
        group.attrs.update(holding=network_input.holding, loose=network_input.loose)
        if any(network_input.base):
            group.attrs["base"] = network_input.base
        arrays = {
            "token_frames": network_input.frames,
            "token_points": network_input.points,
            "token_present": network_input.present,
            "gripper_pose": shown.gripper,
            "gripper_command": shown.openings,
            "subject_position": shown.subject,
            "keyframes": shown.keyframes,
        }
        for name, array in {**arrays, **record.arrays}.items():
            large = array.size > 5000
            group.create_dataset(
                name, data=array, compression="gzip" if large else None, fletcher32=large or name in arrays
            )


@contextmanager
def open_dataset(path: Path) -> Iterator[h5py.File]:
    """Whatever goes wrong in reading becomes an `InputError` with the cause."""
    if not path.is_file():
        raise InputError("There is no such data set.", file=path, hint=_RECORD)
    with read_hdf5(path, _RECORD) as file:
        if file.attrs.get("kind") == trials.KIND:
            hint = "Give it to `hwm train`, or collect without --explore and --model."
            raise InputError("This file holds trials, not demonstrations.", file=path, hint=hint)
        if file.attrs.get("kind") != _KIND:
            robomimic = "data" in file and isinstance(file["data"], h5py.Group)
            hint = (
                "It looks like robomimic's layout: `hwm label` finds its keyframes." if robomimic else _RECORD
            )
            raise InputError("This HDF5 file is not an hwm data set.", file=path, hint=hint)
        if file.attrs["format"] not in (1, FORMAT):
            message = f"The data set has format {file.attrs['format']}, and this hwm reads up to {FORMAT}."
            raise InputError(message, file=path, hint="Upgrade hwm.")
        yield file


def read_demonstrations(path: Path) -> dict[int, list[Demonstration]]:
    """Each episode's demonstrations, by its seed."""
    with open_dataset(path) as file:
        episodes = {
            seed: [read_demonstration(group) for group in numbered(episode).values()]
            for seed, episode in numbered(file["episodes"]).items()
        }
    if not any(episodes.values()):
        raise InputError("The data set holds no demonstrations.", file=path, hint=_RECORD)
    return episodes


def read_views(group: Any) -> list[View]:
    """What the cameras saw at the start of a move that was recorded with images."""
    columns = (group[name][()] for name in ("color", "depth", "masks", "camera_poses", "camera_intrinsics"))
    return [
        View(
            color=color,
            depth=depth / DEPTH_UNITS,
            masks=masks,
            world_from_camera=Pose.from_array(pose),
            focal=focal,
            principal=(x, y),
        )
        for color, depth, masks, pose, (focal, x, y) in zip(*columns, strict=True)
    ]


def read_demonstration(group: Any) -> Demonstration:
    frames, points, present, gripper, openings, subject, keyframes = arrays = [
        group[name][()]
        for name in (
            "token_frames",
            "token_points",
            "token_present",
            "gripper_pose",
            "gripper_command",
            "subject_position",
            "keyframes",
        )
    ]
    count = len(gripper)
    shapes = [
        (TOKENS, 4, 4),
        (TOKENS, POINTS, 6),
        (TOKENS,),
        (count, 7),
        (count,),
        (count, 3),
        (len(keyframes),),
    ]
    sound = all(a.shape == shape and np.isfinite(a).all() for a, shape in zip(arrays, shapes, strict=True))
    if not sound or not ((keyframes >= 0) & (keyframes < count)).all():
        raise ValueError(f"{group.name} has an array of the wrong shape, or with impossible values")
    # A collection that was resumed holds episodes of both formats.
    skill, opening = str(group.attrs["kind"]), float(group.attrs["opening"])
    flags = group.attrs if "holding" in group.attrs else format1.flags_of(skill)
    x, y = group.attrs.get("base", (0.0, 0.0))
    network_input = NetworkInput(
        skill,
        bool(flags["holding"]),
        bool(flags["loose"]),
        opening,
        frames,
        points,
        present,
        (float(x), float(y)),
    )
    return Demonstration(network_input, gripper, openings, subject, keyframes)
