"""Pictures for a paper: chosen steps of a run, from one chosen camera, with nothing written on them."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hwm.errors import InputError
from hwm.files.storage import write_file
from hwm.geometry.pose import Array
from hwm.records.pictures.drawing import PAPER, Studio, painter_for
from hwm.records.pictures.film import write_film
from hwm.records.pictures.framing import frame
from hwm.records.trajectory import Trajectory, state_at
from hwm.world.cameras import Camera, policy_cameras
from hwm.world.scene import Scene, WorldState

_KINDS = (".png", ".pdf", ".mp4")
_SMALLEST, _LARGEST, _MOST_STEPS = 16, 2048, 60
_COLUMNS, _GAP, _FPS, _DPI = 6, 0.02, 20, 300  # The gap is a share of a picture's width.


@dataclass(frozen=True, eq=False)
class Run:
    """What a figure needs of a run, whether it is in memory or replayed from its folder."""

    scene: Scene
    trajectory: Trajectory
    steps: Sequence[Mapping[str, Any]]
    """As in `result.json`."""
    studio: Studio | None = None
    imagined: Sequence[WorldState | None] | None = None
    """The start, and each step's end as it was imagined."""


def draw_figure(
    run: Run,
    file: Path | None,
    steps: Sequence[int] | None,
    camera: str | Sequence[float] | None,
    size: Sequence[int],
    shadows: bool,
) -> Array:
    """Return a sheet of the state after each of `steps`, where 0 is the start, and write `file` if it is given.

    An MP4 file gets a film, from the start of the first of those steps to the end of the last.
    """
    chosen, size = _chosen(steps, len(run.steps)), _checked_size(size)
    if file is not None and file.suffix.lower() not in _KINDS:
        raise InputError(
            "hwm cannot write a figure of this kind", file=file, hint=f"Use {', '.join(_KINDS)}."
        )
    times = [run.steps[step - 1]["end"] if step else 0.0 for step in chosen]
    states = [state_at(run.scene, run.trajectory, time) for time in times]
    view = _camera(run.scene, states, camera, size[0] / size[1])
    with painter_for(run.scene, run.studio, shadows=shadows) as painter:

        def picture(state: WorldState | None) -> Array:
            if state is None:
                return np.full((*size[::-1], 3), PAPER, np.uint8)
            placed = state.placed(run.scene, view)
            large = painter.picture(state, (2 * size[0], 2 * size[1]), placed)  # It has no anti-aliasing.
            return cv2.resize(large, size, interpolation=cv2.INTER_AREA)

        lanes: list[Sequence[WorldState | None]] = [states]
        if run.imagined is not None:
            lanes.insert(0, [run.imagined[step] for step in chosen])
        sheet = _sheet([[picture(state) for state in lane] for lane in lanes])
        if file is not None and file.suffix.lower() == ".mp4":
            first = run.steps[min(chosen) - 1]["start"] if min(chosen) else 0.0
            moments = np.arange(first, max(times) + 0.5 / _FPS, 1 / _FPS)
            write_film(
                file,
                (picture(state_at(run.scene, run.trajectory, t)) for t in moments),
                _FPS,
                "-crf 18 -preset veryfast",
            )
        elif file is not None:
            write_file(file, _encoded(sheet, file.suffix.lower()[1:]))
    return sheet


def _chosen(steps: Sequence[int] | None, count: int) -> list[int]:
    if steps is None:
        return sorted({round(step) for step in np.linspace(0, count, min(count + 1, _COLUMNS))})
    if not 0 < len(steps) <= _MOST_STEPS or not all(step in range(count + 1) for step in steps):
        hint = f"Give 1 to {_MOST_STEPS} numbers from 0, the start, to {count}, the last step."
        raise InputError(f"The steps cannot be {list(steps)!r:.80}.", hint=hint)
    return [int(step) for step in steps]


def _checked_size(size: Sequence[int]) -> tuple[int, int]:
    if np.shape(size) != (2,) or not all(side in range(_SMALLEST, _LARGEST + 1) for side in size):
        hint = f"Give a width and a height of {_SMALLEST} to {_LARGEST} pixels."
        raise InputError(f"The size cannot be {size!r:.80}.", hint=hint)
    return int(size[0]), int(size[1])


def _camera(
    scene: Scene, states: Sequence[WorldState], choice: str | Sequence[float] | None, aspect: float
) -> Camera:
    named = {each.name: each for each in (*scene.sensors, *policy_cameras(scene.cameras, scene.robot))}
    if isinstance(choice, str) and choice in named:
        return named[choice]
    numbers = [] if choice is None else [math.nan] if isinstance(choice, str) else [*map(float, choice)]
    if np.isfinite(numbers).all() and len(numbers) in (0, 2):
        views = [(numbers[0], numbers[1])] if numbers else None
        return frame(scene, states, list(scene.bodies), aspect=aspect, views=views)
    if np.isfinite(numbers).all() and len(numbers) == 6 and numbers[:3] != numbers[3:]:
        x, y, z, u, v, w = numbers
        return Camera((x, y, z), (u, v, w), near=0.05)
    hint = f"Give one of {', '.join(named)}; azimuth,elevation in degrees; or x,y,z of it and of its target."
    raise InputError(f"The camera cannot be {choice!r:.80}.", hint=hint)


def _sheet(lanes: Sequence[Sequence[Array]]) -> Array:
    (height, width), count = lanes[0][0].shape[:2], len(lanes[0])
    gap, columns, rows = round(_GAP * width), min(count, _COLUMNS), len(lanes) * math.ceil(count / _COLUMNS)
    sheet = np.full((rows * (height + gap) - gap, columns * (width + gap) - gap, 3), PAPER, np.uint8)
    for lane, pictures in enumerate(lanes):
        for number, picture in enumerate(pictures):
            top, left = (
                (number // columns * len(lanes) + lane) * (height + gap),
                number % columns * (width + gap),
            )
            sheet[top : top + height, left : left + width] = picture
    return sheet


def _encoded(sheet: Array, kind: str) -> bytes:
    from matplotlib.image import imsave  # Its PDF keeps every pixel, where Pillow's is a JPEG.

    imsave(content := io.BytesIO(), sheet, format=kind, dpi=_DPI)
    return content.getvalue()
