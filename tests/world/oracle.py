"""A second opinion on `on` and `in`, from the contact forces of the simulator.

The judge shares its relations with the agent, so one bug would fool both. Nothing here uses that code.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from hwm.geometry.pose import Array, Pose
from hwm.sim.simulator import Simulator
from hwm.world.protocols import Command
from hwm.world.scene import TABLE

_TICKS = 4  # Over which forces are averaged, since the solver's differ a little from step to step.
_CONTACT = 0.001  # [m]
# The margin. Between the two values of a pair, people would differ too.
_SHARE = (0.02, 0.25)  # Of a thing's weight: up to the first is none, and from the second on is surely some.
_SLOPE = (math.radians(15), math.radians(45))  # From one support to another: a bridge, and a lean.
_WALL = math.cos(math.radians(70))  # A face that is any steeper jams a thing more than it carries it.
_LENGTH = 0.008  # [m] to either side of a rim, a wall or an edge: twice what the agent takes for touching.


@dataclass(frozen=True)
class Opinion:
    """What the oracle makes of one fact."""

    holds: bool
    marginal: bool = False
    """The case lies within the margin, where either answer is fair."""


@dataclass(frozen=True, eq=False)
class _Support:
    """What one body does for another that it touches."""

    share: float
    """Its part of all the upward force on that body."""
    points: Array
    """Where they touch, (N, 3)."""
    centre: Array
    """Where the force acts."""
    loaded: Array
    """The points at which it takes some weight."""
    beneath: Array
    """The points at which it faces up, whether or not it takes any."""
    facing: float
    """The vertical part of the normal where the force acts. Near 0, it holds by friction alone."""


class Oracle:
    """Decides `on` and `in` from contact forces, which it averages over a few ticks of a world at rest."""

    def __init__(self, world: Simulator, hold: Command) -> None:
        """`hold` is the command that keeps the robot as it is."""
        self._world, self._bodies = world, world.scene.bodies
        contacts: defaultdict[str, defaultdict[str, list[Array]]] = defaultdict(lambda: defaultdict(list))
        for _ in range(_TICKS):
            world.step(hold)
            for name, other, row in self._contacts():
                contacts[name][other].append(row)
        self._supports = {name: _supports(contacts[name]) for name in world.scene.movable}

    def on(self, x: str, y: str) -> Opinion:
        """Whether `y` takes some of the weight of `x`, from below, and `x` does not merely lean on it."""
        supports = self._supports[x]
        if y not in supports:
            stage = self._world.stage
            return Opinion(False, marginal=y == TABLE and stage.gap(stage.ids[x], y, _CONTACT) is not None)
        own, weight = supports[y], self._centre_of_mass(x)
        others = {name: each for name, each in supports.items() if name != y and each.share > _SHARE[0]}
        if own.share <= _SHARE[0]:  # What touches it from below would take weight after the least push.
            return Opinion(False, marginal=len(own.beneath) > 0)
        bears = Opinion(True, marginal=own.share < _SHARE[1] or own.facing < _WALL)
        if y == TABLE:
            return bears
        inside = self.inside(x, y)
        # What hangs into a container by its lip is nested on it.
        hangs = _all([_beyond(own.loaded[:, 2].min(initial=np.inf) - weight[2]), _no(inside)])
        # Of two supports, one may be spare, and then its force is the solver's choice.
        spare = any(_margin_over(each.points, weight) > -_LENGTH for each in others.values())
        leans = _any([self._leans(own, each, y) for each in others.values()])
        if _margin_over(own.points, weight) > -_LENGTH:  # It may well stand without the others.
            leans = Opinion(leans.holds, marginal=leans.holds or leans.marginal)
        deep = _all([inside, _beyond(self._pose(y).position[2] - self._pose(x).position[2])])
        return _all([bears, _no(hangs), _no(leans), _no(deep), Opinion(True, marginal=spare)])

    def inside(self, x: str, y: str) -> Opinion:
        """Whether `x` is within the walls of `y`.

        Its centre of mass or a support must be below the rim, or its foot halfway down.
        """
        shape, pose = self._bodies[y].shape, self._pose(y)
        if shape.cavity is None:
            return Opinion(False)
        if shape.cavity.moving and shape.joint is not None:
            pose = pose @ shape.joint.motion(self._world.true_travel(y))
        return _any(
            [self._in_cavity(x, pose @ each.pose, each.size / 2, each.round) for each in shape.cavities]
        )

    def _in_cavity(self, x: str, frame: Pose, half: Array, is_round: bool) -> Opinion:
        centre = frame.local(self._pose(x).position)
        from_wall = half[0] - math.hypot(*centre[:2]) if is_round else min(half[:2] - np.abs(centre[:2]))
        supports, weight = self._supports[x].values(), self._centre_of_mass(x)

        def depth(points: list[Array]) -> float:
            return float(half[2] - frame.local(np.concatenate([weight[None], *points]))[:, 2].min())

        loaded = depth([each.loaded for each in supports])
        surely = depth([each.loaded for each in supports if each.facing > _WALL])
        perhaps = max(loaded, depth([each.beneath for each in supports]))
        below_rim = Opinion(loaded > _LENGTH / 2, marginal=perhaps > _CONTACT and surely < _LENGTH)
        lowest = frame.local(self._pose(x).apply(self._bodies[x].shape.corners))[:, 2].min()
        # What reaches down past the floor is round the container, and not in it.
        over_floor = Opinion(lowest > -half[2] - _LENGTH, marginal=_CONTACT < -half[2] - lowest < 2 * _LENGTH)
        return _all([_beyond(from_wall), _any([below_rim, _beyond(-lowest)]), over_floor])

    def _leans(self, own: _Support, other: _Support, y: str) -> Opinion:
        """Whether a thing stands on `other`, which is far lower or is the ground under `y`."""
        rise = own.centre[2] - other.centre[2]
        slope = math.atan2(rise, math.dist(own.centre[:2], other.centre[:2]))
        steep = Opinion(slope > sum(_SLOPE) / 2, marginal=_SLOPE[0] < slope < _SLOPE[1])
        underside = self._pose(y).apply(self._bodies[y].shape.corners)[:, 2].min()
        over_ground = other.points[:, 2].min() - underside
        grounded = Opinion(over_ground < _CONTACT, marginal=_CONTACT <= over_ground < _LENGTH)
        lower = _any([steep, grounded])
        return _all([_beyond(rise), lower, Opinion(True, marginal=other.share < _SHARE[1] / 2)])

    def _contacts(self) -> Iterator[tuple[str, str, Array]]:
        """Two bodies that touch, and a row: the point, and how much the force and the normal lift the first."""
        stage = self._world.stage
        # Asked about one body, the engine turns the normals to suit, but not the friction.
        for point in stage.engine.getContactPoints():
            if point[8] < _CONTACT:
                first, second = (stage.names.get(number, "") for number in point[1:3])
                upward = point[9] * point[7][2] + point[10] * point[11][2] + point[12] * point[13][2]
                yield first, second, np.array([*point[5], upward, point[7][2]])
                yield second, first, np.array([*point[5], -upward, -point[7][2]])

    def _pose(self, name: str) -> Pose:
        return Pose.from_array(self._world.stage.where(name))

    def _centre_of_mass(self, name: str) -> Array:
        stage = self._world.stage
        return np.array(stage.engine.getBasePositionAndOrientation(stage.ids[name])[0])


def _supports(contacts: dict[str, list[Array]]) -> dict[str, _Support]:
    rows = {name: np.array(each) for name, each in contacts.items()}
    forces = {name: max(0.0, each[:, 3].sum()) for name, each in rows.items()}
    total = sum(forces.values()) or math.inf
    supports = {}
    for name, each in rows.items():
        points, upward = each[:, :3], each[:, 3]
        mean = np.average(each, axis=0, weights=np.abs(upward) + 1e-12)
        loaded = points[upward * _TICKS / total > _SHARE[0]]
        beneath = points[each[:, 4] > _WALL / 2]
        supports[name] = _Support(forces[name] / total, points, mean[:3], loaded, beneath, float(mean[4]))
    return supports


def _margin_over(points: Array, centre: Array) -> float:
    """How far `centre` lies inside the points' outline, seen from above. It is negative outside."""
    corners = 1e-5 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # A line or a point has no hull.
    outline = ConvexHull((points[:, None, :2] + corners).reshape(-1, 2))
    return -float((outline.equations @ (*centre[:2], 1)).max())


def _beyond(length: float) -> Opinion:
    return Opinion(bool(length > 0), marginal=bool(abs(length) < _LENGTH))


def _no(opinion: Opinion) -> Opinion:
    return Opinion(not opinion.holds, opinion.marginal)


def _all(opinions: list[Opinion]) -> Opinion:
    """Return the conjunction of opinions. It is marginal if any of them is, unless another is surely false."""
    if any(not each.holds and not each.marginal for each in opinions):
        return Opinion(False)
    return Opinion(all(each.holds for each in opinions), any(each.marginal for each in opinions))


def _any(opinions: list[Opinion]) -> Opinion:
    return _no(_all([_no(each) for each in opinions]))
