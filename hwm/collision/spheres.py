"""The screen for the arm: gaps between its spheres, with those of its load, and everything else."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numba import njit

from hwm.collision.tolerances import HORIZON
from hwm.geometry.distance import BOX, ROW, ball_gap, moved_rows, solid_distance, solid_row, spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import Robot
from hwm.robot.kinematics import forward
from hwm.world.scene import Scene, WorldState

_SELF_APART = 5  # Links this many joints apart are checked against each other. Nearer ones always overlap.
_SELF_OVERLAP = 0.02  # [m] by which two links' spheres may overlap, since both stand proud of their links.
_SMALL_LOAD = 0.065  # [m]. What is no longer than this hardly sticks out of the hand.
_SMALL_LOAD_SPHERES = 8  # One for each corner.
_LOAD_SPHERES = 20  # For a larger load. More would fit it more closely, and slow every solve of the MPC.
_COVER_ROUNDS = 3  # Of moving each sphere to the middle of its points. Later ones change little.


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What must be kept clear of, and by which spheres."""

    robot: Robot
    spheres: Array  # (S, 4); the load's come last
    links: Array  # (S,)
    rows: Array  # (P, ROW)
    owners: Array  # (P,), indices into `names`
    names: tuple[str, ...]
    load: str | None = None
    """The body that goes with the hand."""
    opening: float = 0.0
    """The gap between the fingers that the spheres are placed for, in [m]."""
    horizon: float = HORIZON
    """All larger gaps are reported as this, in [m]."""

    def gaps(self, path: Array) -> tuple[Array, Array]:
        """Least gaps along a path: by sphere and body, (S, B); by step, robot or load, and body, (N, 2, B)."""
        robot = self.robot
        return _gaps(
            robot.origins,
            robot.screws,
            self.spheres,
            self.links,
            self.rows,
            self.owners,
            len(self.names),
            len(robot.spheres),
            path,
            self.horizon,
        )

    def blocker(self, path: Array, least: Array) -> int:
        """The first body that a path comes closer to than `least`, (S, B): -1 for none, B for the robot."""
        robot = self.robot
        return _blocker(
            robot.origins, robot.screws, self.spheres, self.links, self.rows, self.owners, least, path
        )

    def folds(self, joints: Array) -> bool:
        """Whether the arm, or its load, meets the arm."""
        return self.blocker(joints[None], np.full((len(self.spheres), len(self.names)), -np.inf)) >= 0


class SurroundingsBuilder:
    """Makes `Surroundings`, and remembers each body's solids for as long as its pose stays the same."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._solids: dict[str, tuple[Pose, float, Shape, Array]] = {}
        self._load_spheres: dict[Shape, Array] = {}
        self._zones = {z.name: solid_row(BOX, z.size, z.pose)[None] for z in scene.guardrails.keep_out}

    def build(
        self, state: WorldState, opening: float, load: str | None = None, ignore: Collection[str] = ()
    ) -> Surroundings:
        robot = self._scene.robot
        spheres, links = robot.spheres.copy(), robot.sphere_links
        spheres[:, :3] += robot.sphere_slides * opening
        if load is not None:
            shape = state.shape(self._scene, load)
            if shape not in self._load_spheres:
                self._load_spheres[shape] = _cover(shape)
            carried = self._load_spheres[shape].copy()
            carried[:, :3] = (robot.tool(state.joints).inverse() @ state.poses[load]).apply(carried[:, :3])
            spheres = np.concatenate([spheres, carried])
            links = np.append(links, [len(robot.home)] * len(carried))
        solids = {
            name: self._rows(state, name) for name in state.poses if name != load and name not in ignore
        }
        solids |= self._zones
        owners = np.repeat(np.arange(len(solids)), [len(rows) for rows in solids.values()])
        rows = np.concatenate([np.empty((0, ROW)), *solids.values()])
        horizon = HORIZON + self._scene.guardrails.clearance
        return Surroundings(robot, spheres, links, rows, owners, tuple(solids), load, opening, horizon)

    def _rows(self, state: WorldState, name: str) -> Array:
        pose, travel, known = state.poses[name], state.travel.get(name, 0.0), self._solids.get(name)
        shape = state.shape(self._scene, name)
        if known is None or known[:3] != (pose, travel, shape):
            known = self._solids[name] = pose, travel, shape, moved_rows(shape.rows(travel), pose)
        return known[3]


def _cover(shape: Shape) -> Array:
    """A few spheres that between them hold a shape's surface."""
    surface = shape.surface
    groups = _SMALL_LOAD_SPHERES if shape.size.max() < _SMALL_LOAD else _LOAD_SPHERES
    centres = surface[spread_out(surface, groups)]
    for _ in range(_COVER_ROUNDS):
        labels = np.linalg.norm(surface[:, None] - centres, axis=2).argmin(axis=1)
        members = [surface[labels == k] for k in np.unique(labels)]
        centres = np.array([(points.min(axis=0) + points.max(axis=0)) / 2 for points in members])
    radii = [
        np.linalg.norm(points - centre, axis=1).max() for points, centre in zip(members, centres, strict=True)
    ]
    return np.column_stack([centres, radii])


@njit(cache=True)
def place_spheres(frames: Array, spheres: Array, links: Array, centres: Array) -> None:
    """Fill `centres` with the spheres' places in the world, given each link's frame."""
    for s in range(len(spheres)):
        for r in range(3):
            total = frames[links[s], r, 3]
            for k in range(3):
                total += frames[links[s], r, k] * spheres[s, k]
            centres[s, r] = total


@njit(cache=True)
def _gaps(
    origins: Array,
    axes: Array,
    spheres: Array,
    links: Array,
    rows: Array,
    owners: Array,
    bodies: int,
    own: int,
    path: Array,
    horizon: float,
) -> tuple[Array, Array]:
    frames, centres = np.empty(origins.shape), np.empty((len(spheres), 3))
    by_sphere, by_step = np.full((len(spheres), bodies), horizon), np.full((len(path), 2, bodies), horizon)
    for n in range(len(path)):
        forward(origins, axes, path[n], frames)
        place_spheres(frames, spheres, links, centres)
        for s in range(len(spheres)):
            x, y, z, side = centres[s, 0], centres[s, 1], centres[s, 2], int(s >= own)
            for i in range(len(rows)):
                if ball_gap(rows, i, x, y, z) - spheres[s, 3] < horizon:
                    gap = solid_distance(rows, i, x, y, z)[0] - spheres[s, 3]
                    by_sphere[s, owners[i]] = min(by_sphere[s, owners[i]], gap)
                    by_step[n, side, owners[i]] = min(by_step[n, side, owners[i]], gap)
    return by_sphere, by_step


@njit(cache=True)
def _blocker(
    origins: Array,
    axes: Array,
    spheres: Array,
    links: Array,
    rows: Array,
    owners: Array,
    least: Array,
    path: Array,
) -> int:
    frames, centres = np.empty(origins.shape), np.empty((len(spheres), 3))
    for n in range(len(path)):
        forward(origins, axes, path[n], frames)
        place_spheres(frames, spheres, links, centres)
        for s in range(len(spheres)):
            x, y, z = centres[s, 0], centres[s, 1], centres[s, 2]
            for i in range(len(rows)):
                limit = least[s, owners[i]] + spheres[s, 3]
                if ball_gap(rows, i, x, y, z) < limit and solid_distance(rows, i, x, y, z)[0] < limit:
                    return owners[i]
            if links[s] + _SELF_APART <= len(axes):
                for t in range(len(spheres)):
                    if links[t] >= links[s] + _SELF_APART:
                        apart = (centres[t, 0] - x) ** 2 + (centres[t, 1] - y) ** 2 + (centres[t, 2] - z) ** 2
                        if apart < (spheres[s, 3] + spheres[t, 3] - _SELF_OVERLAP) ** 2:
                            return least.shape[1]
    return -1
