"""Draws of strokes that let go of what is held. All that they know is that it then goes on along a parabola."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hwm.collision.tolerances import MARGIN, STEP
from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.imagination import legs
from hwm.imagination.objectives import into_reach
from hwm.imagination.room import Room
from hwm.imagination.strokes import ACCELERATION, LEGS, Stroke
from hwm.robot.arm import GRAVITY, LEANING_STEPS
from hwm.sampling.directions import DIAGONAL, QUARTER_TURN, UP
from hwm.world.frames import outwards
from hwm.world.rollouts import HEADROOM, PERIOD, HandMotion
from hwm.world.scene import bounds

_GENTLY = 0.05  # [m/s] at which a thing is set down.
_ELSEWHERE = (
    0.3  # The share of draws that let go on some other body, from which the thing may go on by itself.
)
_HIGHEST = 0.75  # [m] over its goal at which a thing is let go.
_STEEPEST = 0.8  # [rad] of its way at that moment. A steeper one carries less far.
_MOST_PITCH = 2.0  # [rad] of the hand from straight down. Pointing outwards, it gets furthest out.
_LAUNCHES = 60  # That are tried for one draw, at most. Thirty take as long as a rollout.
_EASY = 0.8  # Of the arm's speed. A launch that needs no more is not improved on.
_REWEIGHTINGS = 3  # Each takes some work off the joints that have the most.
_NUDGE = 1e-4  # [rad] of a joint, to see how it moves the thing.


class _Launch(NamedTuple):
    """The arm's state at the moment of a release."""

    joints: Array
    rates: Array
    speed: float
    """Of the thing, in [m/s]."""
    strain: float
    """The share of the arm's speed that it would take to get there. Over 1, the rates fall short."""


def letting_go(room: Room, goal: Array, rng: Generator) -> Stroke | None:
    """What is held is let go over `goal`, over something else, or at a velocity with which it would get there."""
    scene, state = room.scene, room.state
    height = state.poses[str(state.held)].position[2] - bounds(scene, state, str(state.held))[0][2]
    others = [x for x in state.poses if x not in (state.held, *scene.grounds) and state.shape(scene, x).parts]
    if others and rng.random() < _ELSEWHERE:
        points, normals = room.surface(str(rng.choice(others)))
        points = points[(normals[:, 2] > DIAGONAL) & (points[:, 2] > goal[2] - 2 * STEP)]
        return _dropping(room, rng.choice(points) + height * UP, rng) if len(points) else None
    goal = goal + rng.normal(0, rng.choice([MARGIN, 2 * STEP]), 3) * (1, 1, 0)
    if rng.random() < math.exp(-np.linalg.norm(into_reach(scene, state, goal)) / (20 * STEP)) * 0.9:
        return _dropping(room, goal, rng)
    return (
        _swinging(room, goal, launch, PERIOD * rng.uniform(1, 2.5))
        if (launch := _easy_launch(room, goal, rng))
        else None
    )


def best_release(stroke: Stroke, motion: HandMotion) -> tuple[float, Stroke]:
    """By how much the parabola from the best moment of a timed motion misses the aim, and the stroke with that."""
    assert stroke.aim is not None
    poses = motion.poses[: motion.marks[0] + 1]
    periods = len(poses) - int((poses == poses[-1]).all(axis=(1, 2)).sum())  # Without the wait at its end.
    places = poses[: periods + 1, :3, :3] @ stroke.point + poses[: periods + 1, :3, 3]
    velocities = np.diff(places, axis=0, prepend=places[:1]) / PERIOD
    rising, above = velocities[:, 2], np.maximum(places[:, 2] - stroke.aim[2], 0)
    flights = (rising + np.sqrt(rising**2 + 2 * GRAVITY * above)) / GRAVITY
    misses = np.linalg.norm((places + flights[:, None] * velocities - stroke.aim)[:, :2], axis=1)
    best = int(np.argmin(misses))
    return float(misses[best]), replace(stroke, release=max(best, 1) / periods)


def _dropping(room: Room, place: Array, rng: Generator) -> Stroke:
    is_far = into_reach(room.scene, room.state, place).any()
    pitch = rng.uniform(0, QUARTER_TURN) if is_far or rng.random() < 0.2 else None
    yaw = QUARTER_TURN * rng.integers(-1, 3) * (pitch is None) + rng.normal(0, 0.1)
    start = place + (1 + rng.exponential(1.5)) * STEP * UP
    rotation = rotation_about(yaw * UP) @ _facing(room, place, pitch)
    return replace(_stroke(room, start, rotation, legs.straight(-2 * MARGIN * UP), _GENTLY), release=1.0)


def _easy_launch(room: Room, goal: Array, rng: Generator) -> _Launch | None:
    """A random one, varied for as long as it asks too much of the arm."""
    best, shares = None, rng.random(4)
    for _ in range(_LAUNCHES):
        varied = rng.random(4) if best is None else np.clip(shares + rng.normal(0, 0.15, 4), 0, 1)
        launch = _launch(room, goal, *varied)
        if launch is not None and (best is None or launch.strain < best.strain):
            best, shares = launch, varied
            if best.strain < _EASY:
                break
    return best


def _launch(room: Room, goal: Array, out: float, up: float, steep: float, pitched: float) -> _Launch | None:
    """The four numbers are shares of the most that the place, the slope and the hand's pitch may be."""
    robot, away = room.scene.robot, outwards(room.scene, room.state, goal)
    radius, rise, above = float(np.linalg.norm(away)), steep * _STEEPEST, STEP + up * _HIGHEST
    ahead, short = away / max(radius, STEP), radius * (1 - out) / 2 + 2 * STEP
    speed = short / math.cos(rise) / math.sqrt(2 * (short * math.tan(rise) + above) / GRAVITY)
    rotation, point = _facing(room, goal, pitched * _MOST_PITCH), _held_point(room)
    hand = Pose.of(goal - short * ahead + above * UP - rotation @ point, rotation)
    home = robot.swung(math.remainder(math.atan2(ahead[1], ahead[0]) - robot.heading, math.tau))
    if not robot.may_reach(hand) or (joints := robot.follow(hand, home, LEANING_STEPS)) is None:
        return None
    nudged = robot.tools(np.vstack([joints, joints + _NUDGE * np.eye(len(joints))])) @ (*point, 1)
    jacobian = (nudged[1:] - nudged[0])[:, :3].T / _NUDGE * robot.velocity
    shares = _evenly(jacobian, speed * (math.cos(rise) * ahead + math.sin(rise) * UP))
    strain = float(max(np.abs(shares).max(), speed / room.fastest)) / HEADROOM
    return _Launch(joints, shares * robot.velocity / max(1.0, strain), speed / max(1.0, strain), strain)


def _evenly(jacobian: Array, velocity: Array) -> Array:
    """The joints' shares of their top speeds that give a velocity, with the greatest about as small as it gets."""
    weights = np.ones(jacobian.shape[1])
    for _ in range(_REWEIGHTINGS):
        shares = weights * np.linalg.lstsq(jacobian * weights, velocity)[0]
        weights /= np.sqrt(np.abs(shares) / np.abs(shares).max() + _EASY / 8)
    return np.asarray(shares)


def _swinging(room: Room, goal: Array, launch: _Launch, cruise: float) -> Stroke:
    """The joints go evenly through the launch's posture, from far enough before it to get up to speed.

    They keep that for the time `cruise` to either side.
    """
    robot, point, (joints, rates, speed, _) = room.scene.robot, _held_point(room), launch
    run_up = max(speed / ACCELERATION, (np.abs(rates) / robot.acceleration).max() / HEADROOM) / 2 + cruise
    path = np.clip(joints + np.linspace(-run_up, run_up, LEGS + 1)[:, None] * rates, robot.lower, robot.upper)
    hands = [Pose(each) for each in robot.tools(path)]
    way = [
        [*(b.apply(point) - a.apply(point)), *rotation_vector(b.rotation @ a.rotation.T)]
        for a, b in pairwise(hands)
    ]
    stroke = _stroke(room, hands[0].apply(point), hands[0].rotation, np.array(way), speed / HEADROOM)
    return replace(stroke, release=1 / 2, aim=goal)


def _facing(room: Room, place: Array, pitch: float | None) -> Array:
    """The hand with a finger to either side of the way out to a place, and at `pitch` from straight down."""
    away, rotation = outwards(room.scene, room.state, place), room.hand.rotation
    ahead = away / max(float(np.linalg.norm(away)), STEP)
    across, closing = np.cross(UP, ahead), rotation[:, 1]
    yaw = math.remainder(math.atan2(across[1], across[0]) - math.atan2(closing[1], closing[0]), math.pi)
    rotation = rotation_about(yaw * UP) @ rotation
    if pitch is None:
        return rotation
    return rotation_about((math.atan2(rotation[:, 2] @ ahead, -rotation[2, 2]) - pitch) * across) @ rotation


def _held_point(room: Room) -> Array:
    return room.hand.local(room.state.poses[str(room.state.held)].position)


def _stroke(room: Room, start: Array, rotation: Array, way: Array, speed: float) -> Stroke:
    anchor, state = room.scene.grounds[0], room.state
    return Stroke(
        anchor, start - state.poses[anchor].position, rotation, _held_point(room), way, speed, state.opening
    )
