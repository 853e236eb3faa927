"""Taking out of a picture what is as the agent knows it must be: its own body, and the fixtures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array
from hwm.perception.appearance import Appearance, appearance_of, tones_of
from hwm.perception.clouds import unproject
from hwm.rendering.sight import NOTHING, ROBOT, Lens, drawn, labels_of, placed_bodies, placed_robot
from hwm.world.protocols import View
from hwm.world.scene import Belief, Scene, bounds

_SLANT = 1.5  # By which a gap along a line of sight is more than one square to the surface, as a rule.
_SAMPLES = 1500  # Pixels that a ground's or the robot's colours are learned from, in each view.
_RATHER = (
    2.0  # By which a pixel's colour must score more for a loose thing, to be one that lies flat on a fixture.
)
_BEYOND = 0.15  # [m] round the fixtures where things are looked for.
_RANGE = 3.0  # [m]


class Foreground(NamedTuple):
    """The points of all views that are left to be explained."""

    points: Array
    scores: Array
    """Of each point's colour, for each body and last for the robot."""
    views: Array
    pixels: Array
    """The view that each point is from, and its flat index there."""


def subtract(
    scene: Scene, expected: Belief, views: Sequence[View], tolerance: float
) -> tuple[list[Array], Foreground]:
    """Return each view's labels, which are indices into `scene.bodies` or negative, and the points that have none.

    The colours of the robot and of the grounds are learned from these very pictures.
    """
    fixed = [x for x, body in scene.bodies.items() if body.fixed and body.known]
    placed = [*placed_robot(scene, expected), *placed_bodies(scene, expected, fixed)]
    grounds = [list(scene.bodies).index(name) for name in scene.grounds]
    masks = [_agreeing(view, drawn(placed, Lens.of(view)), tolerance, grounds) for view in views]
    looks = [_looks(scene, expected, name, label, views, masks) for label, name in enumerate(scene.bodies)]
    looks.append(_learned(views, masks, ROBOT))
    table = np.array([each.scores for each in looks])
    loose = [k for k, name in enumerate(scene.bodies) if name not in fixed and looks[k].is_told]
    likeliest, (low, high) = table[loose].max(axis=0, initial=-np.inf), _workspace(scene, expected, tolerance)
    is_foreign, found = table < likeliest - _RATHER, []
    for number, (view, mask) in enumerate(zip(views, masks, strict=True)):
        tones = tones_of(view.color)
        mask[is_foreign.take(mask.astype(np.intp) * table.shape[1] + tones)] = NOTHING
        pixels = np.flatnonzero((mask == NOTHING) & (view.depth > 0) & (view.depth < _RANGE))
        points = unproject(view, *np.unravel_index(pixels, mask.shape))
        is_near = ((points > low) & (points < high)).all(axis=1)
        pixels = pixels[is_near]
        found.append(
            (points[is_near], table[:, tones.ravel()[pixels]].T, np.full(len(pixels), number), pixels)
        )
    return masks, Foreground(*map(np.concatenate, zip(*found, strict=True)))


def _agreeing(seen: View, expected: View, tolerance: float, grounds: Sequence[int]) -> Array:
    """The expected labels, where the depth is as expected. What is seen beyond a ground is nothing loose either."""
    gaps, labels = (expected.depth - seen.depth) / (_SLANT * tolerance), labels_of(expected)
    agrees = gaps > -1
    for ground in grounds:
        agrees |= labels == ground
    return np.where(agrees & (gaps < 1), labels, NOTHING)


def _looks(
    scene: Scene, expected: Belief, name: str, label: int, views: Sequence[View], masks: Sequence[Array]
) -> Appearance:
    """As they are told. If they are not, as they have been seen."""
    if name in scene.grounds:
        return _learned(views, masks, label)
    if (told := appearance_of(scene.bodies[name])).is_told or name not in expected.points:
        return told
    return Appearance(expected.points[name][:, 3:], as_seen=True)


def _learned(views: Sequence[View], masks: Sequence[Array], label: int) -> Appearance:
    colors = []
    for view, mask in zip(views, masks, strict=True):
        pixels = np.flatnonzero(mask == label)
        colors.append(view.color.reshape(-1, 3)[pixels[:: 1 + len(pixels) // _SAMPLES]])
    return Appearance(np.concatenate(colors) / 255, as_seen=True)


def _workspace(scene: Scene, state: Belief, tolerance: float) -> tuple[Array, Array]:
    boxes = np.array([bounds(scene, state, name) for name in scene.fixtures])
    floor = min(bounds(scene, state, name)[1][2] for name in scene.grounds)
    low, high = boxes[:, 0].min(axis=0) - _BEYOND, boxes[:, 1].max(axis=0) + _BEYOND
    return np.append(low[:2], floor - tolerance), np.append(high[:2], np.inf)
