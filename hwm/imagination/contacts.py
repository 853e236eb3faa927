"""Blind draws of strokes that touch a thing: with the hand, with what that holds, or between the fingers."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from hwm.collision.tolerances import MARGIN, STEP
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.imagination import legs
from hwm.imagination.attitudes import leaning_in
from hwm.imagination.objectives import into_reach
from hwm.imagination.room import Room
from hwm.imagination.strokes import LONGEST, SLOWEST, STAND_OFF, Stroke, unit
from hwm.robot.arm import GRAVITY, SIDE_PITCH, hand_rotation
from hwm.robot.gripper import Gripper
from hwm.sampling.antipodal import antipodal_grasps
from hwm.sampling.directions import DIAGONAL, LEVEL, QUARTER_TURN, STEEP, UP
from hwm.sampling.ways import GRASP_ROOM, SHUT
from hwm.world.bearing import centre_of_mass
from hwm.world.rollouts import HEADROOM

SPEEDS = (0.08, 0.25)
"""Of most strokes, in [m/s]. In these, a pushed thing stops about when the hand does."""
_PRESS = 0.001  # [m] by which a stroke that goes along a thing's top aims under it.
_GLIDE = 0.03  # [m] that it goes along as it comes down.
_TO_A_STOP = 0.12  # [m] that a thing may first be slid by, to a fixture that it can then be turned against.
_FIRMLY = 0.012  # [m] by which a stroke that turns a thing may aim into it, for friction.
_TURNING_LEGS = 5  # Their corners lie within a millimetre of an arc.
# How often a draw departs from the plainest stroke in each way.
_AIMLESS, _ON_TOP, _BENT, _FAST, _SPREAD, _TWISTED = 0.2, 0.12, 0.25, 0.1, 0.15, 0.4
_STRUCK = (0.05, 0.5)  # How often it is to slide on by itself: to a place in reach, and to one beyond.
_ARCS = (0.1, 0.6)  # How often it turns the thing about an edge: where the way to go is known, and where not.


class Contacts:
    """Draws strokes on one thing, which is to be shifted by `lean`. That is zero if no way is known."""

    def __init__(self, room: Room, name: str, lean: Array, rng: Generator) -> None:
        self._room, self._name, self._rng = room, name, rng
        self._scene, self._state = room.scene, room.state
        self._size = float(room.state.shape(room.scene, name).size.max())
        self._lean = lean = lean * (1, 1, 0)
        self._is_led = bool(np.linalg.norm(lean) > MARGIN and rng.random() > _AIMLESS)
        self._way, self._length = self._led_way(lean) if self._is_led else self._any_way()
        self._is_stopped = self._is_walled_in = False
        self._arcs = rng.random() < _ARCS[not self._is_led]

    def touching(self) -> Stroke | None:
        """A point of the hand or of its tool meets a point of the thing, and goes on."""
        stroke = self._touching(self._rng.random() < _ON_TOP)
        # Where the hand does not get behind a thing, it may still draw it along by its top.
        return self._touching(True) if stroke is None and self._is_walled_in else stroke

    def _touching(self, is_on_top: bool) -> Stroke | None:
        rng = self._rng
        if (contact := self._contact(is_on_top)) is None:
            return None
        speed = rng.uniform(*SPEEDS) if rng.random() > _FAST else rng.uniform(SLOWEST, self._room.fastest)
        beyond = into_reach(self._scene, self._state, contact + self._lean).any()
        if self._is_led and not self._arcs and rng.random() < _STRUCK[int(beyond)]:
            speed = self._striking()
        way = self._legs(contact, follows=rng.uniform(0, 1 / 2) * (rng.random() < _TWISTED))
        if self._arcs and not self._is_stopped and not self._could_tip(contact):
            return None
        if self._is_stopped:  # A thing that is caught between the hand and a fixture does not give.
            speed = rng.uniform(1.5 * SLOWEST, SPEEDS[0])
        return self._stroke(contact, -UP if is_on_top else self._way, way, speed, _PRESS * is_on_top)

    def along_the_joint(self) -> Stroke | None:
        """A point of the moving part is pushed, or drawn by friction, the way that its joint leads it."""
        rng, state, name = self._rng, self._state, self._name
        joint, (points, normals) = state.shape(self._scene, name).joint, self._room.surface(name)
        assert joint is not None
        now, pose = state.travel[name], state.poses[name]
        change = self._lean[0] * rng.uniform(0.9, 1.2) if self._is_led else rng.uniform(joint.least, 1) - now
        shares = np.linspace(now, np.clip(now + change, joint.least, 1), _TURNING_LEGS + 1)
        at_zero = (pose @ joint.motion(now)).local(points)
        places = np.array([(pose @ joint.motion(share)).apply(at_zero) for share in shares])
        firsts = places[1] - places[0]
        lengths = np.linalg.norm(firsts, axis=1) + 1e-9
        facing = -(normals * firsts).sum(axis=1) / lengths
        is_drawn = rng.random() < 2 * _ON_TOP
        chances = lengths**2 * (
            (normals[:, 2] > STEEP) & (np.abs(facing) < LEVEL) if is_drawn else facing > 1 / 2
        )
        if not chances.sum():
            return None
        chosen = rng.choice(len(points), p=chances / chances.sum())
        self._way = unit(firsts[chosen])
        # A long way round is made in parts, since the hand would end up on the wrong side of what it pushes.
        way = np.pad(np.diff(places[:, chosen], axis=0), ((0, 0), (0, 3)))[
            : rng.integers(2, 2 * _TURNING_LEGS)
        ]
        towards = -UP if is_drawn else self._way
        return self._stroke(points[chosen], towards, way, rng.uniform(*SPEEDS), 2 * _PRESS * is_drawn)

    def _could_tip(self, contact: Array) -> bool:
        """Whether a push there might turn the thing over its foot, with the help of the hand's friction."""
        scene, state, points = self._scene, self._state, self._room.outline(self._name)
        ahead = ((points - centre_of_mass(scene, state, self._name)) @ self._way).max()
        return bool(
            2 * state.physical(scene, self._name).friction * (contact[2] - points[:, 2].min()) > ahead
        )

    def _striking(self) -> float:
        """The speed from which it slides the rest of its way after a short stroke, which this makes it."""
        rng, scene, state = self._rng, self._scene, self._state
        friction = state.physical(scene, self._name).friction * scene.bodies[scene.grounds[0]].friction
        left, self._length = (
            float(np.linalg.norm(self._lean)),
            min(self._length, LONGEST * rng.uniform(0.3, 0.8)),
        )
        return (
            math.sqrt(2 * friction * GRAVITY * (left - self._length / 2)) / HEADROOM * rng.uniform(0.6, 1.2)
        )

    def _stroke(
        self, contact: Array, towards: Array, way: Array, speed: float, press: float
    ) -> Stroke | None:
        rng, gripper = self._rng, self._scene.robot.gripper
        if (effector := self._effector(towards)) is None:
            return None
        way = np.vstack([np.zeros(6), way])
        way[0, :3] = towards * (STAND_OFF + press)
        if press:  # It comes down at a shallow slope, since a thing does not give that way.
            glide = min(_GLIDE, self._size / 3)  # It is to land on the thing, however small that is.
            speed *= glide / _GLIDE  # On a steeper slope it comes down no faster.
            share = min(1.0, glide / max(float(np.linalg.norm(way[1, :3])), _PRESS))
            way[0], way[1] = way[0] + share * way[1], (1 - share) * way[1]
        is_spread = rng.random() < _SPREAD or not gripper.pinches
        opening = rng.uniform(SHUT, gripper.max_opening) if is_spread else SHUT
        start = contact - STAND_OFF * towards - self._state.poses[self._name].position
        stroke = Stroke(self._name, start, *effector, way, max(speed, SLOWEST), float(opening))
        # To turn a thing over, the hand has to be held just so.
        may_lean = self._state.held is None and not (self._arcs and self._name in self._scene.movable)
        self._is_walled_in = may_lean and self._room.is_walled_in(stroke)
        return leaning_in(self._room, stroke, towards, rng) if self._is_walled_in else stroke

    def pinching(self) -> Stroke | None:
        """The fingers close on the thing, take it along without lifting it clear, and let go."""
        rng, gripper, pose = self._rng, self._scene.robot.gripper, self._state.poses[self._name]
        grasps = antipodal_grasps(self._state.shape(self._scene, self._name), gripper).moved(pose)
        usable = np.flatnonzero(grasps.approaches[:, 2] < LEVEL)
        if not len(usable):
            return None
        chosen = rng.choice(usable)
        hand, opening = (
            Pose(grasps.hands[chosen]),
            min(grasps.widths[chosen] + GRASP_ROOM, gripper.max_opening),
        )
        way = self._legs(hand.position, follows=1.0)
        if not self._arcs and rng.random() < _TWISTED * (not self._is_led):
            weight = centre_of_mass(self._scene, self._state, self._name)
            way = legs.arc(hand.position, weight, rng.uniform(-1, 1) * QUARTER_TURN * UP)
        start, speed = hand.position - pose.position, rng.uniform(*SPEEDS)
        return Stroke(self._name, start, hand.rotation, np.zeros(3), way, speed, float(opening), pinches=True)

    def _led_way(self, lean: Array) -> tuple[Array, float]:
        turn = rotation_about((0, 0, self._rng.normal(0, self._rng.choice([0.04, 0.4]))))
        return turn @ unit(lean), min(LONGEST, float(np.linalg.norm(lean)) * self._rng.uniform(0.8, 1.25))

    def _any_way(self) -> tuple[Array, float]:
        """Mostly square to one of the thing's sides."""
        rng, normals = self._rng, self._room.surface(self._name)[1]
        sides = normals[np.abs(normals[:, 2]) < DIAGONAL]
        way = -rng.choice(sides) if len(sides) and rng.random() < 0.8 else rng.standard_normal(3)
        length = max(self._size, 4 * STEP) * math.exp(rng.uniform(-1.5, 0.5))
        return unit(way * (1, 1, 0)), min(LONGEST, length)

    def _contact(self, is_on_top: bool) -> Array | None:
        """A push through the centre of mass turns a thing the least, so most go near it."""
        rng, (points, normals) = self._rng, self._room.surface(self._name)
        points = points[normals @ UP > STEEP if is_on_top else normals @ -self._way > 1 / 2]
        if not len(points):
            return None
        across = np.cross(UP, self._way)
        misses = (points - centre_of_mass(self._scene, self._state, self._name)) @ across
        chances = np.exp(-((misses / self._size / rng.choice([0.08, 0.5])) ** 2)) + 1e-9
        chosen = rng.choice(len(points), p=chances / chances.sum())
        contact = points[chosen] - across * misses[chosen] * (
            not is_on_top and rng.random() < 0.4 + self._arcs / 2
        )
        if self._is_led and not (is_on_top or self._arcs) and rng.random() < 0.7:
            contact[2] = points[:, 2].min()  # Low down, it tips less.
        return np.asarray(contact)

    def _legs(self, contact: Array, follows: float) -> Array:
        rng, way = self._rng, self._way
        if not self._arcs:
            is_bent = rng.random() < _BENT
            return (
                legs.bent(way, self._length, self._size, rng)
                if is_bent
                else legs.straight(way * self._length)
            )
        return self._over_an_edge(contact, follows)

    def _over_an_edge(self, contact: Array, follows: float) -> Array:
        """The way of a point of the thing if that slides up to any fixture close by, and turns over its foot."""
        rng, room, way, name = self._rng, self._room, self._way, self._name
        points = room.outline(name)
        foot = points[points[:, 2] < points[:, 2].min() + 2 * MARGIN]
        edge = contact + way * ((foot - contact) @ way).max()
        edge[2] = foot[:, 2].min()
        # It falls over the edge by itself once its weight is past that.
        lever = edge - centre_of_mass(self._scene, self._state, name)
        angle = math.atan2(lever @ way, -lever[2]) * rng.uniform(1, 1.2) + rng.uniform(0, 0.25)
        slide, press = room.travel(points, way, _TO_A_STOP) or 0.0, rng.uniform(_FIRMLY / 4, _FIRMLY)
        angle, press = (min(angle, QUARTER_TURN), press) if slide else (angle, _PRESS)
        rows, place, self._is_stopped = [], contact, slide > 0
        for share in np.linspace(0, 1, _TURNING_LEGS + 1):
            turn = Pose.of(edge + slide * way, rotation_about(share * angle * np.cross(UP, way))) @ Pose.at(
                -edge
            )
            back = room.retreat(turn.apply(points), -way, edge[2]) if slide else 0.0
            there = turn.apply(contact + press * (1 / 2 + share) * way) - back * way
            rows.append(
                [*(there - place), *(follows * angle / _TURNING_LEGS * np.cross(UP, way) * (share > 0))]
            )
            place = there
        # The thing lags behind the hand, so that follows through.
        return np.array([*rows, [*(way * self._size * rng.uniform(0.02, 0.2)), 0, 0, 0]])

    def _effector(self, towards: Array) -> tuple[Array, Array] | None:
        """A rotation of the hand, and the point of it or its tool that then faces `towards` the thing."""
        rng, held, hand = self._rng, self._state.held, self._room.hand
        is_level = abs(self._way[2]) < STEEP
        heading = math.atan2(self._way[1], self._way[0]) if is_level else rng.uniform(0, math.tau)
        if held is None:
            pitch = rng.uniform(-SIDE_PITCH / 3, SIDE_PITCH) * (rng.random() < 0.55)
            spin = Pose.at((0, 0, 0), QUARTER_TURN * (rng.random() < 0.35))
            rotation = (hand_rotation(pitch, heading) @ spin).rotation
            return rotation, _leading_edge(self._scene.robot.gripper, towards @ rotation)
        points, normals = self._room.surface(held)
        tilt = rotation_about(rng.normal(0, 0.3, 3) * (1, 1, 0) * (rng.random() < 0.25))
        normals, is_vertical = normals @ tilt.T, abs(towards[2]) > STEEP
        usable = normals @ towards > STEEP if is_vertical else np.abs(normals[:, 2]) < DIAGONAL
        # The lowest parts get to the most, and the farthest from the hand add the most to its reach.
        heights, lengths = (points @ tilt.T)[:, 2], np.linalg.norm(points - hand.position, axis=1)
        chances = usable * lengths * np.exp((heights.min() - heights) / (2 * STEP))
        if not chances.sum():
            return None
        chosen = rng.choice(len(points), p=chances / chances.sum())
        yaw = (
            heading
            - math.atan2(normals[chosen, 1], normals[chosen, 0])
            + rng.normal(0, rng.choice([0.02, 0.4]))
        )
        turn = rotation_about((0, 0, heading if is_vertical else yaw)) @ tilt
        return turn @ hand.rotation, hand.local(points[chosen])


def _leading_edge(gripper: Gripper, way: Array) -> Array:
    """The middle of the edge of the shut fingertips that comes first along a way, all in the tool's frame."""
    points, aside = gripper.surface(SHUT), unit(way * (1, 1, 0))
    tips = points[points[:, 2] > gripper.tip - 2 * MARGIN]
    return np.asarray(gripper.tip * UP + aside * (tips @ aside).max())
