"""Keyframes from geometry: the demonstrator, the classical baseline, and the last resort of `auto`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from hwm.geometry.catalog import box
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.grasp_search import searched_grasps
from hwm.keyframes.modes import MODES, Mode
from hwm.world.keyframe import Candidate, Sketch, between_fingers, destination_frame, subject_frame
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move

_APPROACH, _SIDE_APPROACH, _LOWERING = 0.06, 0.09, 0.045  # [m]
_DEPTH, _DEEPEST, _TIP_ROOM = 0.015, 0.033, 0.0105  # Of the tool below an object's top; above its bottom.
_GRASP_ROOM, _RELEASE_ROOM = 0.016, 0.009  # What the fingers open by, beyond the width.
_SIDE_HEIGHT = 0.07  # Lower things cannot be taken from the side without the wrist on the table.
_REGULAR = ("box", "cylinder", "sphere", "bottle", "bowl")
_PRESS = 0.82  # Share of a button's travel.
_FINGERTIP = 0.007  # How far the fingers reach past the tool frame.


class Sampler:
    """Proposes one candidate for every mode that the subject's shape allows.

    With `search` it proposes only grasps, and finds them by a slower search that is not bound to the modes.
    """

    def __init__(self, search: bool = False) -> None:
        self._search = search

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        if self._search and (move.kind != "grasp" or scene.bodies[move.subject].shape.kind in _REGULAR):
            return []
        frame = subject_frame(scene, belief, move)
        sketch = partial(Sketch, scene, belief, move, frame)
        shape, destination = scene.bodies[move.subject].shape, destination_frame(scene, belief, move)
        surface = (frame.inverse() @ belief.poses[move.subject]).apply(shape.surface)
        if move.kind == "grasp":
            sketches = [
                _take(sketch(), frame @ hand, width).add(frame.shifted(_back(frame @ hand)), SQUEEZE, True)
                for hand, width in (searched_grasps if self._search else grasps)(
                    surface, scene.robot.widest_grasp
                )
            ]
        elif move.kind == "press":
            assert shape.joint is not None
            sketches = [_press(sketch(), frame, mode, shape.joint.travel) for mode in MODES[:2]]
        else:
            assert destination is not None
            if move.kind == "place":
                assert move.target is not None
                floor = 0.0 if move.spot else bounds(scene, belief, move.target, destination)[1][2]
                rest = destination @ Pose.at((0, 0, floor - surface[:, 2].min() + 0.001))
                turns = [mode.rotation for mode in MODES if mode.kind == "turn"]
                sketches = [_put(sketch(), rest @ turn, belief.opening) for turn in turns]
            elif move.kind == "push":
                sketches = [_push(sketch(), frame, destination, hand) for hand in _pushes(surface)]
            else:
                assert shape.joint is not None
                grip = box(np.asarray(shape.joint.handle_size)).surface
                sketches = [
                    _pull(_take(sketch(), frame @ hand, width), destination, width)
                    for hand, width in _handle_grasps(grip)
                ]
        return [Candidate(each.keyframes, 1 / len(sketches), "sampled") for each in sketches]


def samplers(scene: Scene) -> list[Sampler]:
    """In the order in which to ask them. The modes leave no grasp on a regular shape to search for."""
    irregular = any(scene.bodies[name].shape.kind not in _REGULAR for name in scene.movable)
    return [Sampler()] + [Sampler(search=True)] * irregular


def grasps(surface: Array, widest: float) -> Iterator[tuple[Pose, float]]:
    """Hand poses, in the frame of the surface points, and the width of what they close on."""
    found = False
    for mode in MODES:
        if mode.kind == "turn" or (mode.kind == "rim" and found):
            continue
        grasp = {"top": _from_above, "rim": _by_the_rim, "side": _from_the_side}[mode.kind](surface, mode)
        if grasp is not None and grasp[1] <= widest:
            found = found or mode.kind == "top"
            yield grasp


def _from_above(surface: Array, mode: Mode) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    local = mode.rotation.local(surface)
    strip = local[np.abs(local[:, 0]) < 0.0105]
    heights = np.maximum(np.linspace(top - _DEPTH, top - _DEEPEST, 10), bottom + _TIP_ROOM)
    spans = [strip[np.abs(strip[:, 2] + height) < 0.004, 1] for height in heights]
    widths = np.array([np.ptp(span) if len(span) else 0.0 for span in spans])
    # As shallow as will do: on a ball or a blob, that is where it stops getting wider.
    level = int(np.argmax(widths >= 0.96 * widths.max()))
    return _centred(surface, mode.rotation.shifted((0, 0, heights[level])))


def _by_the_rim(surface: Array, mode: Mode) -> tuple[Pose, float] | None:
    hand = mode.rotation.shifted((0, 0, max(surface[:, 2].max() - _DEPTH, surface[:, 2].min() + 0.015)))
    across = between_fingers(hand.local(surface))
    if not len(across) or ((across < across.max() - 0.014) & (across > across.max() - 0.04)).any():
        return None
    wall = across[across >= across.max() - 0.014]
    return hand @ Pose.at((0, (wall.min() + wall.max()) / 2, 0)), float(np.ptp(wall)) + 0.012


def _from_the_side(surface: Array, mode: Mode) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    if top - bottom < _SIDE_HEIGHT:
        return None
    heading = Pose.at((0, 0, 0), mode.rotation.yaw)
    near = heading.local(surface)[:, 0].min()
    position = heading.apply(
        np.array([min(0.0, near + 0.027), 0, max((bottom + top) / 2 - 0.01, bottom + 0.055)])
    )
    return _centred(surface, mode.rotation.shifted(position))


def _centred(surface: Array, hand: Pose) -> tuple[Pose, float] | None:
    """Slide the hand across to the middle, if both pads would then lie flat enough to hold."""
    local = hand.local(surface)
    pads = local[(np.abs(local[:, 0]) < 0.0105) & (local[:, 2] < 0.006) & (local[:, 2] > -0.022)]
    if len(pads) < 8:
        return None
    width = float(np.ptp(pads[:, 1]))
    halves = [pads[pads[:, 0] * side > 0.007, 1] for side in (1, -1)]
    # Over a corner or a wedge, the object is much narrower at one edge of the pads than between them.
    if any(not len(half) or np.ptp(half) < width - 0.011 for half in halves):
        return None
    return hand @ Pose.at((0, (pads[:, 1].min() + pads[:, 1].max()) / 2, 0)), width


def _handle_grasps(grip: Array) -> list[tuple[Pose, float]]:
    width = float(np.ptp(grip[:, 1]))
    return [(mode.rotation, width + 0.012) for mode in (MODES[0], next(m for m in MODES if m.kind == "side"))]


def _back(hand: Pose) -> Array:
    """The way out of a grasp."""
    approach = hand.rotation[:, 2]
    return -approach * (_APPROACH if approach[2] < -0.6 else _SIDE_APPROACH)


def _take(sketch: Sketch, hand: Pose, width: float) -> Sketch:
    return sketch.add(hand.shifted(_back(hand)), width + _GRASP_ROOM).add(hand, SQUEEZE)


def _leave(sketch: Sketch, opening: float) -> Sketch:
    return sketch.add(sketch.hand @ Pose.at((0, 0, -_APPROACH)), opening)


def _put(sketch: Sketch, rest: Pose, width: float) -> Sketch:
    sketch.add(rest.shifted((0, 0, _LOWERING)), SQUEEZE, True).add(rest, width + _RELEASE_ROOM, True)
    return _leave(sketch, width + _RELEASE_ROOM)


def _pull(sketch: Sketch, destination: Pose, width: float) -> Sketch:
    return _leave(sketch.add(destination, width + _GRASP_ROOM, True), width + _GRASP_ROOM)


def _press(sketch: Sketch, cap: Pose, mode: Mode, travel: float) -> Sketch:
    hand = cap @ mode.rotation
    sketch.add(hand.shifted((0, 0, 0.04)), SQUEEZE).add(
        hand.shifted((0, 0, _FINGERTIP - _PRESS * travel)), SQUEEZE
    )
    return _leave(sketch, 0.03)


def _pushes(surface: Array) -> Iterator[Pose]:
    """The hand behind the object, which is to go along +x."""
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    behind = surface[np.abs(surface[:, 1]) < 0.025, 0].min() - 0.03
    if top - bottom < 0.09:
        yield MODES[0].rotation.shifted((behind, 0, max(bottom + 0.02, top - 0.028)))
    if top - bottom > _SIDE_HEIGHT:
        yield next(m for m in MODES if m.kind == "side").rotation.shifted((behind, 0, bottom + 0.05))


def _push(sketch: Sketch, frame: Pose, destination: Pose, hand: Pose) -> Sketch:
    start = frame @ hand
    sketch.add(start.shifted(_back(start)), SQUEEZE).add(start, SQUEEZE)
    sketch.add(Pose.of((*destination.position[:2], frame.position[2]), frame.rotation), SQUEEZE, True)
    return _leave(sketch, 0.03)
