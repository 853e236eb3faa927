"""Draws the README's picture: four runs side by side, as a GIF."""

from __future__ import annotations

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.geometry.pose import Array
from hwm.records.pictures.drawing import PAPER, render, write
from hwm.records.pictures.framing import frame
from hwm.records.pictures.painter import ScenePainter
from hwm.records.trajectory import state_at, trajectory_of
from hwm.tasks.problem import load_problem
from hwm.tasks.room import WALLS

_RUNS = {
    "puzzles/toss": "Invents a throw",
    "puzzles/wall": "Pivots a box against a wall",
    "errands/fetch": "Drives, looks and fetches",
    "trays/laden": "Lifts with two arms",
}
_TILE, _FRAMES, _FRAME_MS, _COLORS = (360, 250), 70, 110, 96


def film(name: str, caption: str) -> list[Array]:
    episode = run_episode(load_problem(name), Settings())
    if episode.failure is not None:
        raise episode.failure
    scene = episode.layout.scene
    trajectory, painter = trajectory_of(scene, episode.trace), ScenePainter(scene)
    end = max(attempt.end for attempt in episode.journal.attempts) + 0.5
    states = [state_at(scene, trajectory, time) for time in np.linspace(0, end, _FRAMES)]
    camera = frame(
        scene, states[::4], [x for x in scene.bodies if x not in WALLS], aspect=_TILE[0] / _TILE[1]
    )
    large = (render(painter, state, camera, (2 * _TILE[0], 2 * _TILE[1])) for state in states)
    tiles = [cv2.resize(each, _TILE, interpolation=cv2.INTER_AREA) for each in large]
    tiles = [cv2.copyMakeBorder(tile, 2, 26, 2, 2, cv2.BORDER_CONSTANT, value=PAPER) for tile in tiles]
    for tile in tiles:
        write(tile, f"{caption}, x{end / (_FRAMES * _FRAME_MS / 1000):.1f}", (6, _TILE[1] + 20))
    return tiles


if __name__ == "__main__":
    films = [film(*run) for run in _RUNS.items()]
    sheets = [
        Image.fromarray(np.vstack([np.hstack(x[:2]), np.hstack(x[2:])])) for x in zip(*films, strict=True)
    ]
    palette = sheets[len(sheets) // 2].quantize(_COLORS, Image.Quantize.FASTOCTREE)
    first, *rest = (sheet.quantize(palette=palette, dither=Image.Dither.NONE) for sheet in sheets)
    first.save(
        Path(sys.argv[1]), save_all=True, append_images=rest, duration=_FRAME_MS, loop=0, optimize=True
    )
