"""Free-space paths between keyframes: straight if that is free, else over the top, else by OMPL."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import TRANSIT_MARGIN
from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.motion.ompl_state import borrowed_ompl
from hwm.motion.timing import resample
from hwm.robot.arm import Robot
from hwm.world.breadth import USUAL_BREADTH, Breadth

_RESOLUTION = 0.025  # [rad] between checked configurations, in which the hand moves less than its margin.
_ARCHES = ((0.02, 0.0), (0.1, 0.0), (0.2, 0.0), (0.06, 0.12), (0.32, 0.0), (0.25, 0.15))
"""How far up and how far back each arch goes, in [m]. The shortest come first."""
_STRAIGHT_PIECES = 5  # In so many, an arch rises straight enough to get out from among tall neighbours.
_POINTING_DOWN = 0.7  # The sine of the slope beyond which the fingers tell no level direction to back off in.
_NEARLY = 0.3  # [rad] by which a former path's ends may be off, for it to be worth bending.
_METRE = 0.4  # [m] of the hand's motion that count as one radian.
_CHECKS = 6000  # OMPL's budget, counted in configurations so that a seed gives one path.
_RANGE = 0.4  # [rad] of one step of its trees. Longer ones mostly collide among furniture.
_FINE_CORNERS = 6  # Pieces for each stretch of a path whose widely rounded corners would collide.


class PathSearch:
    """Searches for free paths.

    `least` is how close each sphere may come to each body; `allowed` is any further test of a path. `struck` has
    the last word on a path that passes both: it names the bodies that exact shapes would meet.
    """

    def __init__(
        self,
        near: Surroundings,
        least: Array,
        allowed: Callable[[Array], bool],
        breadth: Breadth = USUAL_BREADTH,
        struck: Callable[[Array], Collection[str]] = lambda path: (),
    ) -> None:
        self._struck = struck
        self._most_checks = breadth.widened(_CHECKS)
        self._near, self._robot, self._least, self._allowed = near, near.robot, least, allowed
        self.blockers: list[str] = []
        """What stood in the way of the simple paths."""

    def simple(self, start: Array, goal: Array) -> Array | None:
        return next(
            (path for corners in self._guesses(start, goal) if (path := self._free(corners)) is not None),
            None,
        )

    def as_before(self, former: Array, start: Array, goal: Array) -> Array | None:
        """A path that was found for nearly these ends, bent onto them. A search may not find it twice."""
        shifts = start - former[0], goal - former[-1]
        if max(np.abs(shift).max() for shift in shifts) > _NEARLY:
            return None
        return self._free(former + np.linspace(*shifts, len(former)))

    def sampled(self, start: Array, goal: Array, level: bool = False) -> Array | None:
        """RRT-Connect with a wider margin, then shortcuts, rounded corners and a dense recheck.

        Hardly any random joints keep a load `level`, so then the search is over the hand's position.
        """
        chart = (_level_chart if level else _joint_chart)(self._robot, start, goal)
        with borrowed_ompl():
            corners = self._connect(start, goal, chart)
        if corners is None:
            return None
        kept, at = [corners[0]], 0
        while at < len(corners) - 1:
            farther = range(len(corners) - 1, at + 1, -1)
            at = next((to for to in farther if self._free(corners[[at, to]]) is not None), at + 1)
            kept.append(corners[at])
        tight = np.array(kept)
        tries = (_rounded(tight), _rounded(resample(tight, _FINE_CORNERS * len(tight))), tight)
        return next((path for corners in tries if (path := self._free(corners)) is not None), None)

    def _guesses(self, start: Array, goal: Array) -> Iterator[Array]:
        yield np.array([start, goal])
        ends = [(joints, self._robot.tool(joints)) for joints in (start, goal)]
        highest = max(tool.position[2] for _, tool in ends)
        for pieces, (rise, back) in product((1, _STRAIGHT_PIECES), _ARCHES):
            columns = []
            for joints, tool in ends:
                # Backing off goes against the fingers, or towards the base if they point down.
                away = (
                    tool.rotation[:2, 2]
                    if abs(tool.rotation[2, 2]) < _POINTING_DOWN
                    else tool.position[:2] - self._robot.base
                )
                shift = np.array([*(-back * away / np.linalg.norm(away)), highest + rise - tool.position[2]])
                column = [
                    self._robot.follow(tool.shifted(shift * k / pieces), joints) for k in range(1, pieces + 1)
                ]
                columns.append([each for each in column if each is not None])
            if all(len(column) == pieces for column in columns):
                yield _rounded(np.array([start, *columns[0], *columns[1][::-1], goal]))
        # An arm at full stretch can go neither up nor back in a straight line, but it can rise once it has bent.
        middle = (start + goal) / 2
        for rise in (rise for rise, back in _ARCHES if not back):
            if (
                top := self._robot.follow(self._robot.tool(middle).shifted((0, 0, rise)), middle)
            ) is not None:
                yield _rounded(np.array([start, top, goal]))

    def _free(self, corners: Array) -> Array | None:
        length = float(np.linalg.norm(np.diff(corners, axis=0), axis=1).sum())
        path = resample(corners, 2 + math.ceil(length / _RESOLUTION))
        hit = self._near.blocker(path, self._least)
        if 0 <= hit < len(self._near.names):
            self.blockers.append(self._near.names[hit])
        if hit >= 0 or not self._allowed(path):
            return None
        struck = self._struck(path)
        self.blockers += sorted(struck)
        return None if struck else path

    def _connect(self, start: Array, goal: Array, chart: _Chart) -> Array | None:
        from ompl import base, geometric

        count, checks = len(chart.start), 0
        ends = self._near.gaps(np.array([start, goal]))[0] - 1e-4
        wider = np.maximum(self._least, np.minimum(self._least + TRANSIT_MARGIN / 2, ends))

        def valid(state: object) -> bool:
            nonlocal checks
            checks += 1
            joints = chart.joints(np.array([state[j] for j in range(count)]))  # type: ignore[index]
            return bool(
                joints is not None
                and self._near.blocker(joints[None], wider) < 0
                and self._allowed(joints[None])
            )

        space, box = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
        for j in range(count):
            box.setLow(j, chart.lower[j])
            box.setHigh(j, chart.upper[j])
        space.setBounds(box)
        setup = geometric.SimpleSetup(space)
        setup.setStateValidityChecker(valid)
        information = setup.getSpaceInformation()
        information.setStateValidityCheckingResolution(2 * _RESOLUTION / space.getMaximumExtent())
        states = [space.allocState(), space.allocState()]
        for state, point in zip(states, (chart.start, chart.goal), strict=True):
            for j in range(count):
                state[j] = float(np.clip(point[j], chart.lower[j], chart.upper[j]))
        if not all(map(valid, states)):  # OMPL would wait for a valid goal to turn up.
            return None
        setup.setStartAndGoalStates(*states)
        planner = geometric.RRTConnect(information)
        planner.setRange(_RANGE)
        setup.setPlanner(planner)
        setup.solve(base.PlannerTerminationCondition(lambda: checks > self._most_checks))
        if not setup.haveExactSolutionPath():
            return None
        path = setup.getSolutionPath()
        points = np.array([[path.getState(k)[j] for j in range(count)] for k in range(path.getStateCount())])
        steps = [p for a, b in pairwise(points) for p in np.linspace(a, b, chart.pieces + 1)[1:]][:-1]
        return np.array([start, *(q for q in map(chart.joints, steps) if q is not None), goal])


class _Chart(NamedTuple):
    """The box that is searched, in units of about a radian, and the joints that a point of it stands for."""

    start: Array
    goal: Array
    lower: Array
    upper: Array
    joints: Callable[[Array], Array | None]
    pieces: int
    """How many straight stretches of the joints follow one of its edges well enough."""


def _joint_chart(robot: Robot, start: Array, goal: Array) -> _Chart:
    leeway = np.where(robot.planned, 1.0, 1e-6)
    lower = np.maximum(robot.lower, np.minimum(start, goal) - leeway)
    upper = np.minimum(robot.upper, np.maximum(start, goal) + leeway)
    return _Chart(start, goal, lower, upper, lambda joints: joints, 1)


def _level_chart(robot: Robot, start: Array, goal: Array) -> _Chart:
    """The hand's bearing, distance and height, and how far its wrist has turned from the start to the goal."""
    hands = robot.tool(start), robot.tool(goal)
    first, last = (
        np.array([math.atan2(y, x), math.hypot(x, y) / _METRE, z / _METRE, share])
        for share, (x, y, z) in enumerate(robot.stance.local(hand.position) for hand in hands)
    )
    turn = (hands[1] @ hands[0].inverse()).yaw - (last[0] - first[0])
    halfway = (robot.tool((start + goal) / 2) @ hands[0].inverse()).yaw - (last[0] - first[0]) / 2
    turn = 2 * math.remainder(halfway, math.tau) + math.remainder(turn - 2 * halfway, math.tau)

    # A load that has tipped in the fingers is righted on the way, or the search would end beside its goal.
    unrighted = Pose.at((0, 0, 0), last[0] - first[0] + turn).rotation @ hands[0].rotation
    righting = rotation_vector(unrighted.T @ hands[1].rotation)

    def joints(point: Array) -> Array | None:
        bearing, distance, height, share = point
        seed = start + share * (goal - start)
        seed[robot.waist[0]] += bearing - first[0] - share * (last[0] - first[0])
        position = _METRE * np.array([distance * math.cos(bearing), distance * math.sin(bearing), height])
        rotation = Pose.at((0, 0, 0), bearing - first[0] + share * turn).rotation @ hands[0].rotation
        rotation = rotation @ rotation_about(share * righting)
        return robot.follow(Pose.of(robot.stance.apply(position), rotation), seed)

    lower = np.minimum(first, last) - (0.7, 0.35 / _METRE, 0, 0)
    return _Chart(
        first, last, lower, np.maximum(first, last) + (0.7, 0.1 / _METRE, 0.6 / _METRE, 0), joints, 4
    )


def _rounded(corners: Array) -> Array:
    """Chaikin's corner cutting, with the ends kept."""
    for _ in range(3):
        cuts = np.stack(
            [0.75 * corners[:-1] + 0.25 * corners[1:], 0.25 * corners[:-1] + 0.75 * corners[1:]], axis=1
        )
        corners = np.vstack([corners[0], cuts.reshape(-1, corners.shape[1]), corners[-1]])
    return corners
