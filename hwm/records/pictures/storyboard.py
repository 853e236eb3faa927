"""The storyboard: one sheet with the imagined keyframes above the reached ones."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Sequence

import cv2
import numpy as np

from hwm.geometry.pose import Array
from hwm.records.pictures.drawing import ALARM, FAINT, IMAGINED, INK, PAPER, REACHED, Rgb, text_width, write
from hwm.records.pictures.panels import Panel

_COLUMNS, _WIDTH, _HEIGHT, _GAP = 6, 256, 192, 6
_LEFT, _RIGHT, _HEADER, _TITLE, _CAPTION = 44, 16, 62, 34, 46
_ASTRAY = 0.02  # [m] from its forecast at which a thing is pointed out. It is where harm begins too.


def draw_storyboard(title: str, subtitle: str, panels: Sequence[Panel]) -> Array:
    lanes = 2 if panels[0].reached is not None else 1
    pitch = _TITLE + lanes * (_HEIGHT + _GAP) + _CAPTION
    rows = [panels[start : start + _COLUMNS] for start in range(0, len(panels), _COLUMNS)]
    width = _LEFT + max(3, len(rows[0])) * (_WIDTH + _GAP) + _RIGHT
    sheet = _sheet(width, _HEADER + len(rows) * pitch + 8, title, subtitle)
    for number, row in enumerate(rows):
        top = _HEADER + number * pitch + _TITLE
        for lane, (name, color) in enumerate([("imagined", IMAGINED), ("reached", REACHED)][:lanes]):
            _paste(sheet, _lane_label(name, color), _LEFT - _GAP - 24, top + lane * (_HEIGHT + _GAP))
        for _, group in itertools.groupby(enumerate(row), key=lambda item: item[1].moment.step):
            _draw_step(sheet, list(group), top, lanes)
    return sheet


def draw_notice(title: str, message: str, picture: Array) -> Array:
    """Return the storyboard of a run that has no keyframes: one picture, and a message that says why."""
    height, width = picture.shape[:2]
    lines = [part for line in message.splitlines() for part in textwrap.wrap(line.strip(), 84)][:12]
    sheet = _sheet(2 * _LEFT + width, _HEADER + height + 20 * len(lines) + 16, title, "")
    _paste(sheet, picture, _LEFT, _HEADER - 14)
    for number, line in enumerate(lines):
        write(sheet, line, (_LEFT, _HEADER + height + 12 + 20 * number), room=width + _LEFT // 2)
    return sheet


def _sheet(width: int, height: int, title: str, subtitle: str) -> Array:
    sheet = np.tile(np.array(PAPER, np.uint8), (height, width, 1))
    write(sheet, title, (_LEFT, 32), INK, 0.8, width - _LEFT - _RIGHT)
    write(sheet, subtitle, (_LEFT, 55), FAINT, 0.52, width - _LEFT - _RIGHT)
    return sheet


def _draw_step(sheet: Array, columns: list[tuple[int, Panel]], top: int, lanes: int) -> None:
    first, room = columns[0][1].moment, len(columns) * (_WIDTH + _GAP) - _GAP
    left = _LEFT + columns[0][0] * (_WIDTH + _GAP)
    write(sheet, f"{first.step}  {first.action}", (left, top - 11), INK, 0.58, room)
    cv2.line(sheet, (left, top - 4), (left + room - 1, top - 4), INK, 1)
    for column, panel in columns:
        left, moment = _LEFT + column * (_WIDTH + _GAP), panel.moment
        for lane, picture in enumerate([panel.imagined, panel.reached]):
            if picture is not None:
                tile = cv2.resize(picture, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA)
                if lane and moment.trouble:
                    cv2.rectangle(tile, (1, 1), (_WIDTH - 2, _HEIGHT - 2), ALARM, 3)
                _paste(sheet, tile, left, top + lane * (_HEIGHT + _GAP))
        note = moment.source
        if moment.time is not None:
            note = ", ".join(filter(None, (f"{moment.time:.1f} s", moment.trouble)))
        base, width = top + lanes * (_HEIGHT + _GAP) + 11, text_width(note, 0.45)
        write(sheet, moment.caption, (left, base), INK, 0.45, _WIDTH - width - 16)
        write(sheet, note, (left + _WIDTH - width - 8, base), ALARM if moment.trouble else FAINT, 0.45)
        if panel.gap is not None:
            name, gap = moment.drift or ("", 0.0)
            things = (
                f"things {1000 * gap:.1f} mm" if gap < _ASTRAY / 4 else f"{name[:14]} {1000 * gap:.0f} mm"
            )
            off = f"off: hand {1000 * panel.gap:.1f} mm, {things}"
            write(sheet, off, (left, base + 18), ALARM if gap > _ASTRAY else FAINT, 0.42, _WIDTH)


def _lane_label(name: str, color: Rgb) -> Array:
    label = np.full((24, _HEIGHT, 3), color, dtype=np.uint8)
    write(label, name, ((_HEIGHT - text_width(name, 0.55)) // 2, 17), PAPER, 0.55)
    return np.rot90(label)


def _paste(sheet: Array, picture: Array, left: int, top: int) -> None:
    sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
