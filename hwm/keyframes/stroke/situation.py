"""What the stroke network is shown of a search: bodies as points, the belief about physics, and the objective.

Everything is in the world's frame, and nothing says what kind of task it is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape
from hwm.imagination.draws import Draws
from hwm.imagination.objectives import UNMET, Objective
from hwm.imagination.room import Room
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, UP, turns
from hwm.world.scene import Belief, Scene

OUTLINE, SEEN, LEANS, TURNS, TRAITS, MEASURES = 16, 16, 4, 6, 13, 11
"""How many of each there are for a token, and how many numbers there are for the whole."""
IS_THING, IS_LOOSE, IS_HELD = 0, 1, 2
"""Columns of the traits: it is meant to move, it has a pose to forecast, and it goes with the hand."""
_BYSTANDERS, _PIECES, _HELD_PIECES = 4, 6, 3  # The nearest or largest, that are shown beside the things.
_FAR = 0.3  # [m] from every thing and from where it is to go, beyond which a body plays no part.
HEAP = 6
"""From so many things on, a rollout is far dearer than a sifting."""
_PROBED = 2  # With more things than so many, how each lies does not count.
_TWIST = 0.3  # [rad] about the vertical, by which a thing is turned to see whether that helps.
_DIRECTIONS = np.array([(math.cos(a), math.sin(a), z) for a, z in product(turns(EIGHTH_TURN), (-1, 1))])


class Situation(NamedTuple):
    """A token is a loose body, or a convex piece of a fixture or of what is held. There are T of them."""

    outline: Array  # (T, OUTLINE, 3): the outermost points of its believed shape
    seen: Array  # (T, SEEN, 4): points that the cameras saw, or else believed ones, and 1 or 0 for which
    centre: Array  # (T, 3), of its mass
    facing: Array  # (T, 3): the most level of its own axes
    leans: Array  # (T, LEANS, 3): shifts of it that the objective suggests
    turns: (
        Array  # (T, TURNS, 3): axes to turn it about, each as long as the share of the cost that this saves
    )
    traits: Array  # (T, TRAITS)
    hand: Array  # (4, 4)
    base: Array  # (3,)
    measures: Array  # (MEASURES,), of the robot, the guardrails and the objective; the first is its cost


class _Token(NamedTuple):
    """A whole body, or one convex piece of the body of that name."""

    name: str
    outline: Array
    pose: Pose
    is_whole: bool


def situation_of(room: Room, objective: Objective, draws: Draws) -> tuple[Situation, list[str]]:
    """With the names of the bodies that its first tokens stand for, which are the loose ones."""
    scene, state = room.scene, room.state
    things = [name for name in objective.things if name in state.poses]
    leans = {name: [_shift(room, x, lean) for x, lean in draws.leans if x == name] for name in things}
    places = [state.poses[x].position + shift for x in things for shift in (0, *leans[x][:LEANS])]
    tokens, cost = _tokens(room, things, np.array(places)), max(objective.cost(state), UNMET)
    is_probed = len(things) <= _PROBED
    rows = [
        (
            token.outline,
            _seen(room, token),
            _centre(room, token),
            level_axis(token.pose),
            np.resize(leans.get(token.name) or np.zeros(3), (LEANS, 3)) * token.is_whole,
            _turns(room, objective, token, cost, is_probed and token.is_whole and token.name in things),
            _traits(scene, state, token, token.name in things, bool(leans.get(token.name))),
        )
        for token in tokens
    ]
    robot, rails = scene.robot, scene.guardrails
    measures = (
        *(cost, cost / len(things), draws.lets_go, state.held is not None, room.presses / 100),
        *(room.fastest, min(rails.impact_speed, 5) / 5, *robot.easy_reach),
        *(10 * robot.gripper.max_opening, 10 * robot.gripper.tip),
    )
    columns = (*zip(*rows, strict=True), room.hand.matrix, state.base(scene).position, measures)
    names = [token.name for token in tokens if token.is_whole and token.name in scene.movable]
    return Situation(*(np.array(column, np.float32) for column in columns)), names


def _shift(room: Room, name: str, lean: Array) -> Array:
    """A joint's lean is a share of its travel, which is turned into the way that its moving part goes."""
    shape, pose = room.state.shape(room.scene, name), room.state.poses[name]
    if shape.joint is None:
        return lean
    now, middle = room.state.travel[name], _outermost(_moving(shape)).mean(axis=0)
    start, end = ((pose @ shape.joint.motion(share)).apply(middle) for share in (now, now + lean[0]))
    return end - start


def _tokens(room: Room, things: Sequence[str], places: Array) -> list[_Token]:
    scene, state = room.scene, room.state
    loose = [_whole(room, name) for name in scene.movable if name in state.poses]
    meant = {*things, state.held}
    tokens = [token for token in loose if token.name in meant]
    tokens += _nearest([token for token in loose if token.name not in meant], places, _BYSTANDERS)
    tokens += [_whole(room, name) for name in things if name not in scene.movable]
    if state.held is not None and len(held := _pieces(room, state.held)) > 1:
        tokens += sorted(held, key=lambda piece: -np.ptp(piece.outline, axis=0).sum())[:_HELD_PIECES]
    fixed = [piece for name in state.poses if name not in scene.movable for piece in _pieces(room, name)]
    return tokens + _nearest(fixed, places, _PIECES)


def _whole(room: Room, name: str) -> _Token:
    """Of a body with a joint, it is the part that moves."""
    shape, pose = room.state.shape(room.scene, name), room.state.poses[name]
    if shape.joint is not None:
        pose = pose @ shape.joint.motion(room.state.travel[name])
    return _Token(name, pose.apply(_outermost(_moving(shape))), pose, True)


def _pieces(room: Room, name: str) -> list[_Token]:
    shape, pose = room.state.shape(room.scene, name), room.state.poses[name]
    moved = pose if shape.joint is None else pose @ shape.joint.motion(room.state.travel[name])
    frames = [((moved if part.moving else pose) @ part.pose, part) for part in shape.parts]
    return [_Token(name, frame.apply(_of_the_part(part)), frame, False) for frame, part in frames]


def _nearest(tokens: Sequence[_Token], places: Array, count: int) -> list[_Token]:
    def gap(token: _Token) -> float:
        outside = np.maximum(token.outline.min(axis=0) - places, places - token.outline.max(axis=0))
        return float(np.linalg.norm(np.maximum(outside, 0), axis=1).min())

    return [token for token in sorted(tokens, key=gap)[:count] if gap(token) < _FAR]


def _moving(shape: Shape) -> tuple[Part, ...]:
    return tuple(part for part in shape.parts if part.moving or shape.joint is None) or (
        Part("box", tuple(shape.size)),
    )


@lru_cache(maxsize=256)
def _outermost(parts: tuple[Part, ...]) -> Array:
    points = np.concatenate([part.pose.apply(_of_the_part(part)) for part in parts])
    return points if len(parts) == 1 else _extremes(points)


@lru_cache(maxsize=1024)
def _of_the_part(part: Part) -> Array:
    """In its own frame."""
    if part.mesh is not None:
        return _extremes(part.mesh.vertices)
    shares = {"box": np.sign(_DIRECTIONS.round(6)), "sphere": _DIRECTIONS / math.sqrt(2)}
    return shares.get(part.kind, _DIRECTIONS) * np.asarray(part.size) / 2


def _extremes(points: Array) -> Array:
    return points[np.argmax(points / (np.ptp(points, axis=0) + 1e-9) @ _DIRECTIONS.T, axis=0)]


def _seen(room: Room, token: _Token) -> Array:
    points = room.state.points.get(token.name, np.empty((0, 6)))
    if not token.is_whole or token.name not in room.scene.movable or not len(points):
        return np.pad(token.outline[:SEEN], ((0, 0), (0, 1)))
    points = np.array(points[:, :3], float)
    chosen = token.pose.apply(np.resize(points[spread_out(points, SEEN)], (SEEN, 3)))
    return np.pad(chosen, ((0, 0), (0, 1)), constant_values=1)


def _centre(room: Room, token: _Token) -> Array:
    if token.is_whole and token.name in room.scene.movable:
        return token.pose.apply(room.state.physical(room.scene, token.name).center_of_mass)
    return token.outline.mean(axis=0)


def level_axis(pose: Pose) -> Array:
    """The most level of a frame's own axes, laid flat."""
    axis = pose.rotation[:, np.argmin(np.abs(pose.rotation[2]))] * (1, 1, 0)
    return axis / np.linalg.norm(axis)


def _turns(room: Room, objective: Objective, token: _Token, cost: float, is_probed: bool) -> Array:
    """The thing is imagined tipped over each of its four sides, and twisted either way."""
    state, name = room.state, token.name
    if not is_probed or name not in room.scene.movable or name == state.held:
        return np.zeros((TURNS, 3))
    ahead, pose, rows = level_axis(token.pose), token.pose, []
    axes = [(sign * axis, angle) for axis, angle in _axes(ahead) for sign in (1, -1)]
    for axis, angle in axes:
        turned = Pose.of(pose.position, rotation_about(angle * axis) @ pose.rotation)
        drop = (turned @ pose.inverse()).apply(token.outline)[:, 2].min() - token.outline[:, 2].min()
        then = replace(state, poses={**state.poses, name: turned.shifted(-drop * UP)})
        rows.append(axis * max(0.0, 1 - objective.cost(then) / cost))
    return np.array(rows)


def _axes(ahead: Array) -> list[tuple[Array, float]]:
    return [(ahead, QUARTER_TURN), (np.cross(UP, ahead), QUARTER_TURN), (UP, _TWIST)]


def _traits(scene: Scene, state: Belief, token: _Token, is_thing: bool, is_to_move: bool) -> list[float]:
    name, body = token.name, scene.bodies[token.name]
    physical, shape, is_loose = state.physical(scene, name), state.shape(scene, name), name in scene.movable
    spread = np.ptp(state.particles[name].values, axis=0) if name in state.particles else np.zeros(5)
    return [
        *(is_thing and token.is_whole, is_loose and token.is_whole, name == state.held),
        *(is_to_move and token.is_whole, shape.joint is not None, body.paint, body.obstacle),
        *(name in scene.guardrails.upright, shape.cavity is not None),
        *(math.log(physical.mass / 0.15) / 2 * is_loose, physical.friction),
        *(spread[1], 10 * float(np.linalg.norm(spread[2:]))),
    ]
