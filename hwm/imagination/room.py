"""The room that a stroke has in one state: where things can be touched, and where the hand fits."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST, FLOOR_ROOM, GRAZE, HORIZON, MARGIN, STEP, ZONE_MARGIN
from hwm.geometry.distance import BOX, solid_row, spread_out, union_distance
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape
from hwm.imagination.strokes import LONGEST, STAND_OFF, Stroke, unit
from hwm.robot.arm import GRAVITY
from hwm.robot.gripper import Gripper
from hwm.sampling.counts import SOME
from hwm.sampling.directions import QUARTER_TURN, TURN_STEP, UP, to_either_side, turns
from hwm.sampling.ways import SHUT
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene

_POINTS = 250  # That stand for a surface.
_WRIST_POINTS = SOME  # Enough to tell whether it is within a few centimetres of a wall.
_BACKING = 0.1  # [m] that a start is moved back by, at most, to get behind all that is in the way.
_RAISING = 0.04  # [m] that a pose is raised by to clear a fixture. With more, it misses what it is for.
_LIGHTLY = 12.0  # [N] beyond what slides the heaviest thing: ample for friction, a button or a drawer.
_PRESSING = (
    0.6  # Of the guardrail's force, at most. A force is felt only after a period, and has grown by then.
)
_CLEAR = 1.2 * MARGIN  # From a fixture, that needs no raising.
# The hand may come in level at any of these angles to the way that it points, since a wall may stand aslant.
_ASKEW = np.array([rotation_about(x * UP) for x in to_either_side(turns(TURN_STEP, QUARTER_TURN)[1:])])


class Room:
    """Fits strokes in among the bodies of a state. `things` are those that the hand may push."""

    def __init__(self, scene: Scene, state: Belief, things: Collection[str]) -> None:
        self.scene, self.state, held = scene, state, state.held
        self.hand = scene.robot.tool(state.joints)
        self.fastest = min(scene.guardrails.tool_speed, scene.robot.tool_speed)
        load = [] if held is None else [held, *carried_objects(scene, state, held)]
        paint = [name for name in state.poses if scene.bodies[name].paint]
        self.solids = Solids(scene, state, [*load, *paint])
        self.fixtures = Solids(scene, state, [*scene.movable, *paint, *things])
        self._zones = np.array([solid_row(BOX, zone.size, zone.pose) for zone in scene.guardrails.keep_out])
        loads = (state.physical(scene, x) for x in (*things, *load) if x in scene.movable)
        sliding = max((GRAVITY * each.mass * max(each.friction, 1.0) for each in loads), default=0.0)
        self.presses = min(_LIGHTLY + sliding, _PRESSING * scene.guardrails.contact_force)
        """The force beyond which the hand gives way, in [N]."""
        self._load = np.empty((0, 3)) if held is None else self.hand.local(self.outline(held))

    def freed(self, stroke: Stroke) -> Stroke | None:
        """The stroke raised off fixtures, and begun further back until it starts clear of everything."""
        cloud, hands = self._cloud(stroke), stroke.hands(self.state)
        rises = list(takewhile(lambda rise: rise <= _RAISING, (self._rise(h.apply(cloud)) for h in hands)))
        if len(rises) < len(hands) or stroke.length > 2 * LONGEST:
            return None
        if len(self._zones) and any(
            union_distance(self._zones, h.apply(cloud))[0].min() < ZONE_MARGIN for h in hands
        ):
            return None
        legs = stroke.legs.copy()
        legs[:, 2] += np.diff(rises)
        start, speed = stroke.start + rises[0] * UP, min(stroke.speed, self.fastest)
        points, back = hands[0].apply(cloud) + rises[0] * UP, -unit(legs[0, :3])
        for length in np.arange(0, _BACKING, STAND_OFF / 2)[: 1 if stroke.pinches else None]:
            if self.solids.gap(points + length * back, MARGIN) >= MARGIN:
                legs[0, :3] -= length * back
                return replace(stroke, start=start + length * back, legs=legs, speed=speed)
        return None

    def is_walled_in(self, stroke: Stroke) -> bool:
        """Whether the hand would meet a fixture that it cannot be raised over."""
        cloud = self._cloud(stroke)
        return any(self._rise(hand.apply(cloud)) > _RAISING for hand in stroke.hands(self.state))

    def lets_through(self, stroke: Stroke) -> bool:
        """Whether the hand clears all fixtures without being raised."""
        cloud = self._cloud(stroke)
        return all(self.fixtures.gap(h.apply(cloud), _CLEAR) >= _CLEAR for h in stroke.hands(self.state))

    def is_cramped(self, stroke: Stroke) -> bool:
        """Whether the wrist is close to a fixture at either end of a stroke."""
        hands, wrist = stroke.hands(self.state), _wrist(self.scene.robot.gripper)
        return any(self.fixtures.gaps(hand.apply(wrist)).min() < HORIZON for hand in (hands[0], hands[-1]))

    def way_in(self, stroke: Stroke, hand: Pose, least: float) -> Array | None:
        """A shift of a hand of the stroke into the open: up, the way of its wrist, from behind, or level."""
        points, along = hand.apply(self._cloud(stroke)), -unit(hand.rotation @ stroke.point * (1, 1, 0))
        ways = [UP, -hand.rotation[:, 2], -unit(stroke.legs[0, :3]), *(_ASKEW @ along)]
        for way in ways[1:2] if stroke.pinches else ways:
            for length in np.arange(STEP, FARTHEST, 2 * STEP) if way.any() else ():
                if (gap := self.solids.gap(points + length * way, MARGIN / 2)) < MARGIN / 2:
                    break
                if length >= least and (way is UP or gap > STEP or self._has_headroom(points + length * way)):
                    return length * way
        return None

    def clears_fixtures(self, stroke: Stroke, hand: Pose, shift: Array) -> bool:
        points = hand.apply(self._cloud(stroke))
        return all(self.fixtures.gap(points + share * shift, 0.0) >= 0 for share in (1 / 3, 2 / 3, 1))

    def _has_headroom(self, points: Array) -> bool:
        return all(self.solids.gap(points + k * STEP * UP, MARGIN) >= MARGIN for k in (2, 4, 6))

    def travel(self, points: Array, way: Array, most: float) -> float | None:
        """How far a thing's points slide along a level way before a fixture stops them. None if not within `most`."""
        points, length = points[points[:, 2] > points[:, 2].min() + 2 * MARGIN], GRAZE
        while length < most and (gap := self.fixtures.gap(points + length * way)) >= 0:
            length += max(gap, GRAZE)
        # One that it only brushes does not stop it.
        is_square = length < most and self.fixtures.gap(points + (length + 2 * MARGIN) * way) < -1.8 * MARGIN
        return length if is_square else None

    def retreat(self, points: Array, way: Array, floor: float) -> float:
        """How far those of the points that are off the floor have to go along a way to be out of all fixtures."""
        points, length = points[points[:, 2] > floor + MARGIN], 0.0
        while length < _BACKING and (gap := self.fixtures.gap(points + length * way)) < -GRAZE / 2:
            length -= gap
        return length

    def surface(self, name: str) -> tuple[Array, Array]:
        """Points on the faces of a body, or of its moving part, and their normals, in the world."""
        shape, pose = self.state.shape(self.scene, name), self.state.poses[name]
        if shape.joint is not None:
            pose = pose @ shape.joint.motion(self.state.travel[name])
        points, normals = _faces(shape)
        return pose.apply(points), normals @ pose.rotation.T

    def outline(self, name: str) -> Array:
        """Points on a loose body, its corners and edges among them, in the world."""
        return self.state.poses[name].apply(_outline(self.state.shape(self.scene, name)))

    def _cloud(self, stroke: Stroke) -> Array:
        """Points on the hand and on its load, in the tool's frame."""
        opening = stroke.opening if self.state.held is None else self.state.opening
        return np.concatenate([self.scene.robot.gripper.surface(opening), self._load])

    def _rise(self, points: Array) -> float:
        rise = 0.0
        while rise <= _RAISING and (gap := self.fixtures.gap(points + rise * UP)) < _CLEAR:
            rise += FLOOR_ROOM - gap
        return rise


@lru_cache(maxsize=4)
def _wrist(gripper: Gripper) -> Array:
    points = HandCloud.of(gripper, SHUT).wrist.points
    return points[spread_out(points, _WRIST_POINTS)]


@lru_cache(maxsize=64)
def _outline(shape: Shape) -> Array:
    return shape.surface[spread_out(shape.surface, _POINTS)]


@lru_cache(maxsize=64)
def _faces(shape: Shape) -> tuple[Array, Array]:
    """On an edge a normal is either face's, so points are scattered inwards, and brought out by the nearest face."""
    if shape.joint is not None:
        shape = replace(shape, parts=tuple(part for part in shape.parts if part.moving), joint=None)
    rng = np.random.default_rng(0)
    points = rng.choice(shape.surface, 8 * _POINTS) + rng.normal(0, 2 * MARGIN, (8 * _POINTS, 3))
    gaps, normals = shape.distance(points)
    points, normals = (points - gaps[:, None] * normals)[gaps < 0], normals[gaps < 0]
    kept = np.flatnonzero(shape.distance(points)[0] > -MARGIN / 2)[
        : 2 * _POINTS
    ]  # The rest are in another part.
    return points[kept], normals[kept]
