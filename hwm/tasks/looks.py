"""What the files say of how things look: textures, reference pictures, and the cameras."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import did_you_mean
from hwm.files.toml_file import Source
from hwm.geometry.meshes import as_texture
from hwm.geometry.pose import Array
from hwm.geometry.textures import SWATCH
from hwm.tasks.tables import CameraTable, ends
from hwm.world.cameras import Camera

MAX_CAMERAS = 8
RANDOM = "random"
"""The texture that the seed makes up."""
_NEAR = 0.03  # [m]: what is closer to a camera is not drawn.


@dataclass(frozen=True, eq=False)
class Looks:
    """The images that the files give one body."""

    textures: tuple[bytes | None, ...] = ()
    """PNGs, of which the seed takes one. None stands for `RANDOM`."""
    picture: Array | None = None
    """Colours from its reference picture."""
    files: dict[tuple[Path, str], Path] = field(default_factory=dict)
    """Each image, by the TOML file that names it and the name that it has there."""


def read_looks(
    textures: Sequence[str],
    texture_place: Source | None,
    picture: str | None = None,
    place: Source | None = None,
) -> Looks:
    """Each place is that of its key."""
    files: dict[tuple[Path, str], Path] = {}

    def image(name: str, source: Source | None) -> Any:
        assert source is not None
        files[source.file, name] = source.file.parent / name.replace("\\", "/")
        return _read_image(files[source.file, name], source)

    everywhere = np.array([[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]])
    pngs = tuple(
        None if x == RANDOM else as_texture(image(x, texture_place), everywhere)[0] for x in textures
    )
    if picture is None or place is None:
        return Looks(pngs, None, files)
    pixels = np.asarray(image(picture, place)).reshape(-1, 4)
    if not len(pixels := pixels[pixels[:, 3] > 127]):
        raise place.error(f"all of {picture} is transparent", "Leave only what is not the thing transparent.")
    return Looks(pngs, np.random.default_rng(0).choice(pixels[:, :3], SWATCH) / 255, files)


def read_cameras(
    tables: Sequence[CameraTable], source: Source
) -> Iterator[tuple[Camera, CameraTable, Source]]:
    """Each at the middle of its ranges, with its keys and their place."""
    names = [each.name or f"camera{number}" for number, each in enumerate(tables, 1)]
    if len(names) > MAX_CAMERAS:
        raise source.at("camera").error(f"{len(names)} cameras are over the limit of {MAX_CAMERAS}")
    for index, (name, keys) in enumerate(zip(names, tables, strict=True)):
        place = source.at("camera", index)
        if name in names[:index]:
            raise place.at("name").error(f"two cameras are called '{name}'", "Give each its own name.")
        eye, target, fov = (np.mean(ends(value), axis=0) for value in (keys.position, keys.target, keys.fov))
        if math.dist(eye, target) < 0.001:
            raise place.at("target").error(
                "a camera cannot look at its own position", "Give a point before it."
            )
        (x, y, z), (u, v, w), (width, height) = eye.tolist(), target.tolist(), keys.size
        camera = Camera((x, y, z), (u, v, w), math.degrees(fov), (width, height), name, keys.link, near=_NEAR)
        yield camera, keys, place


def _read_image(file: Path, place: Source) -> Any:
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(file.read_bytes())) as image:
            return ImageOps.exif_transpose(image).convert("RGBA")
    except FileNotFoundError:
        near = did_you_mean(
            file.name, (RANDOM, *(entry.name for entry in file.parent.glob(f"*{file.suffix}")))
        )
        raise place.error(
            f"there is no file {file}", f"Paths are relative to this file. {near}".strip()
        ) from None
    except (OSError, ValueError, Image.DecompressionBombError):
        raise place.error(f"{file} cannot be read as an image", "Save it as a PNG or a JPEG.") from None
