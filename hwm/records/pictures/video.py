"""A captioned film of a trajectory."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hwm.geometry.pose import Array
from hwm.records.pictures.drawing import (
    ALARM,
    FAINT,
    INK,
    PAPER,
    REACHED,
    Rgb,
    Studio,
    painter_for,
    render,
    text_width,
    write,
)
from hwm.records.pictures.film import write_film
from hwm.records.pictures.framing import frame
from hwm.records.trajectory import Trajectory, state_at
from hwm.world.scene import Scene

_WIDTH, _HEIGHT, _BAR, _FPS = 640, 440, 40, 20
_LONGEST = 20.0  # [s] of film; a longer run is speeded up.
_NEWS = 1.5  # [s] of film for which a disturbance or a replan is shown.


def speed_up(trajectory: Trajectory) -> int:
    """Return how many times as fast as the robot the film of a trajectory runs."""
    return max(1, math.ceil(trajectory["time"][-1] / _LONGEST))


def write_video(
    file: Path, scene: Scene, trajectory: Trajectory, result: Mapping[str, Any], studio: Studio | None = None
) -> None:
    """Film a trajectory into `file`, with captions from `result`, which is the run's `result.json`."""
    with contextlib.closing(_frames(scene, trajectory, result, studio)) as frames:
        write_film(file, frames, _FPS)


def _frames(
    scene: Scene, trajectory: Trajectory, result: Mapping[str, Any], studio: Studio | None
) -> Generator[Array, None, None]:
    end, speed = float(trajectory["time"][-1]), speed_up(trajectory)
    samples = [state_at(scene, trajectory, time) for time in np.linspace(0, end, 24)]
    camera = frame(scene, samples, list(scene.bodies), aspect=_WIDTH / _HEIGHT)
    with painter_for(scene, studio) as painter:
        for time in (*np.arange(0, end, speed / _FPS), end):
            view = render(painter, state_at(scene, trajectory, time), camera, (_WIDTH, _HEIGHT))
            picture = np.vstack([view, np.full((_BAR, _WIDTH, 3), PAPER, dtype=np.uint8)])
            clock = f"{time:.1f} s" + f"  x{speed}" * (speed > 1)
            write(picture, clock, (_WIDTH - 12 - text_width(clock, 0.55), _HEIGHT + 27), FAINT, 0.55)
            text, color = _caption(result, time, last=time == end)
            write(picture, text, (12, _HEIGHT + 27), color, 0.62, _WIDTH - 130)
            picture[_HEIGHT : _HEIGHT + 3, : round(_WIDTH * time / end) if end else None] = REACHED
            for line, news in enumerate(_news(result, time, _NEWS * speed)[:3]):
                picture[
                    10 + 30 * line : 36 + 30 * line, 10 : min(_WIDTH - 10, 26 + text_width(news, 0.55))
                ] = ALARM
                write(picture, news, (18, 29 + 30 * line), PAPER, 0.55, _WIDTH - 36)
            yield picture
    yield from [picture] * _FPS


def _caption(result: Mapping[str, Any], time: float, last: bool) -> tuple[str, Rgb]:
    if last:
        return ("Goal reached", REACHED) if result["success"] else ("Goal not reached", ALARM)
    for number, step in enumerate(result["steps"], 1):
        if step["start"] <= time < step["end"]:
            return f"{number}/{len(result['steps'])}  {step['action']}", INK
    return result["task"], FAINT


def _news(result: Mapping[str, Any], time: float, span: float) -> list[str]:
    events = [(d["time"], f"{d['kind']}: {', '.join(d['objects'])}") for d in result["disturbances"]]
    events += [(r["time"], f"{r['kind']}: {r['reason']}") for r in result["replan_reasons"]]
    return [text for start, text in sorted(events) if start <= time < start + span]
