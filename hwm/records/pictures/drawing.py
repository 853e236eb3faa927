"""Pictures for people: smooth renders, lettering and encoding. Colours are RGB."""

from __future__ import annotations

import base64
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeAlias

import cv2
import numpy as np

from hwm.episode.record import Episode
from hwm.geometry.pose import Array
from hwm.records.pictures.framing import frame, project
from hwm.records.pictures.painter import BEYOND, ScenePainter
from hwm.rendering.sight import Lens, drawn, labels_of, placed_bodies
from hwm.sim.rendering import Painter
from hwm.tasks.room import WALLS
from hwm.world.cameras import Camera
from hwm.world.scene import Scene, WorldState

Rgb = tuple[int, int, int]
INK, FAINT, PAPER = (32, 37, 45), (112, 120, 132), (255, 255, 255)
IMAGINED, REACHED, ALARM = (109, 84, 201), (22, 130, 93), (204, 51, 51)

_BACKDROP = (236, 240, 245)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_MOST_LABELS = 24
_OPTIONS = {
    "jpeg": [cv2.IMWRITE_JPEG_QUALITY, 88],
    # Naming a level of compression would have every filter tried on each row, which doubles the time.
    "png": [cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT],
}


Studio: TypeAlias = Callable[[], AbstractContextManager[Painter]]
"""Opens a task's own simulator, to draw in place of hwm's."""


def studio_of(episode: Episode) -> Studio | None:
    native = episode.problem.native
    return (
        None if native is None or native.painter is None else partial(native.painter, episode.settings.seed)
    )


def painter_for(
    scene: Scene, studio: Studio | None, built: bool = False, shadows: bool = False
) -> AbstractContextManager[Painter]:
    """Open a painter: the `studio` if there is one, else hwm's own, which alone can draw `built` shapes."""
    return nullcontext(ScenePainter(scene, shadows)) if studio is None or built else studio()


def render(painter: Painter, state: WorldState, camera: Camera, size: tuple[int, int]) -> Array:
    """Draw a state, with a tinted backdrop in place of the white one."""
    picture = painter.picture(state, size, camera)
    empty = cv2.inRange(picture, np.array(PAPER), np.array(PAPER))
    return cv2.copyTo(_backdrop(*picture.shape[:2]), empty, picture)


def portrait(
    scene: Scene,
    state: WorldState,
    named: Collection[str] = (),
    culprits: Collection[str] = (),
    size: tuple[int, int] = (640, 480),
    studio: Studio | None = None,
    points: Array | None = None,
) -> Array:
    """Draw one state, with labels on the `named` objects, or on all. `culprits` are outlined, and `points` marked."""
    places = {**{zone.name: zone.pose for zone in scene.guardrails.keep_out}, **state.poses}
    shown = [name for name in places if name not in (*scene.grounds, *WALLS)]
    camera = replace(frame(scene, [state], shown, hand=bool(culprits), watched=culprits), size=size)
    with painter_for(scene, studio, bool(state.shapes)) as painter:  # The renderer has no anti-aliasing.
        large = render(painter, state, camera, (2 * size[0], 2 * size[1]))
    _outline(large, scene, state, replace(camera, size=large.shape[1::-1]), culprits)
    picture, taken = cv2.resize(large, size, interpolation=cv2.INTER_AREA), list[tuple[int, int, int]]()
    for point in () if points is None else points:
        cv2.circle(picture, project(camera, point), 1, ALARM, -1, cv2.LINE_AA)
    for name in [name for name in shown if name in named or not named][:_MOST_LABELS]:
        _tag(picture, name, project(camera, places[name].position), ALARM if name in culprits else INK, taken)
    return picture


def write(
    picture: Array,
    text: str,
    at: tuple[int, int],
    color: Rgb = INK,
    scale: float = 0.5,
    room: int | None = None,
) -> None:
    """Draw text on a picture in place.

    `at` is the left end of the baseline; text wider than `room` [px] is cut.
    """
    text = "".join(character if character.isprintable() else "?" for character in text[:200])
    while room is not None and len(text) > 4 and text_width(text, scale) > room:
        text = text[:-4] + "..."
    cv2.putText(picture, text, at, _FONT, scale, color, 1, cv2.LINE_AA)


def text_width(text: str, scale: float = 0.5) -> int:
    return int(cv2.getTextSize(text.encode(errors="replace").decode(), _FONT, scale, 1)[0][0])


def encode(picture: Array, kind: str = "png") -> bytes:
    return cv2.imencode(f".{kind}", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _OPTIONS[kind])[1].tobytes()


def data_url(content: Array | bytes, media: str = "image/jpeg") -> str:
    """A picture, or a file's bytes, in the form that HTML embeds."""
    raw = content if isinstance(content, bytes) else encode(content, "jpeg")
    return f"data:{media};base64,{base64.b64encode(raw).decode()}"


@lru_cache(maxsize=4)
def _backdrop(height: int, width: int) -> Array:
    return np.tile(np.array(_BACKDROP, np.uint8), (height, width, 1))


def _outline(picture: Array, scene: Scene, state: WorldState, camera: Camera, names: Collection[str]) -> None:
    """Draw the outline of each of some bodies, also where it is hidden. Their own colours stay."""
    for name in set(names).difference(scene.grounds):
        alone = labels_of(drawn(placed_bodies(scene, state, [name]), Lens.of(camera), far=BEYOND))
        contours = cv2.findContours((alone >= 0).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(picture, contours, -1, ALARM, 4)


def _tag(
    picture: Array, name: str, anchor: tuple[int, int], color: Rgb, taken: list[tuple[int, int, int]]
) -> None:
    """Draw a label on a leader line, moved up until it is clear of the `taken` ones (left, right, baseline)."""
    width = min(text_width(name), 160)
    left, base = min(max(anchor[0] + 26, 8), picture.shape[1] - width - 8), anchor[1] - 22
    while any(left < r + 12 and left + width > l - 12 and abs(base - b) < 23 for l, r, b in taken):  # noqa: E741
        base -= 6
    taken.append((left, left + width, base))
    cv2.line(picture, anchor, (left - 4, base), color, 1, cv2.LINE_AA)
    cv2.circle(picture, anchor, 2, color, -1, cv2.LINE_AA)
    cv2.rectangle(picture, (left - 5, base - 15), (left + width + 5, base + 5), color, -1)
    write(picture, name, (left, base), PAPER, room=160)
