"""The screen for the arm: gaps between its spheres, with those of its load, and everything else."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from hwm.collision.idle_arms import idle_arms, sphere_rows
from hwm.collision.tolerances import GRAZE, HORIZON, SAME_PLACE
from hwm.geometry.distance import BOX, ROW, ball_gap, moved_rows, solid_distance, solid_row, spread_out
from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import Robot
from hwm.robot.kinematics import forward
from hwm.robot.mobile import PLANAR, MobileRobot, planar_pose
from hwm.world.scene import Belief, Scene, WorldState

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
    own: Surroundings | None = None
    """For an arm on a base: the same in the base's frame, with the chassis as the only body."""
    least_own: float = -SAME_PLACE
    """The gap that is kept from that. The spheres stand proud, and an arm that starts too near must get away."""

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
        hit = _blocker(
            robot.origins, robot.screws, self.spheres, self.links, self.rows, self.owners, least, path
        )
        return len(self.names) if hit < 0 and self.strikes_its_base(path) else hit

    def swept(self, path: Array) -> Array:
        """The spheres in the world at each row of a path, (N, S, 4)."""
        swept = np.tile(self.spheres, (len(path), 1, 1))
        for row, joints in zip(swept, path, strict=True):
            place_spheres(self.robot.frames(joints), self.spheres, self.links, row)
        return swept

    def strikes_its_base(self, path: Array) -> bool:
        """Whether the arm, or its load, meets the chassis that it rides on."""
        if self.own is None:
            return False
        return bool(self.own.gaps(np.ascontiguousarray(path[:, PLANAR:]))[0].min() < self.least_own)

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
        robot = self._scene.robot.at(state.joints)
        spheres, links = robot.spheres.copy(), robot.sphere_links
        spheres[:, :3] += robot.sphere_slides * opening
        if load is not None:
            carried = self._covered(state.shape(self._scene, load)).copy()
            carried[:, :3] = (robot.tool(state.joints).inverse() @ state.poses[load]).apply(carried[:, :3])
            spheres = np.concatenate([spheres, carried])
            links = np.append(links, [len(robot.home)] * len(carried))
        solids = {
            name: self._rows(state, name) for name in state.poses if name != load and name not in ignore
        }
        solids |= self._zones
        solids |= {x: sphere_rows(own) for x, own in idle_arms(self._scene, state).items() if x not in ignore}
        owners = np.repeat(np.arange(len(solids)), [len(rows) for rows in solids.values()])
        rows = np.concatenate([np.empty((0, ROW)), *solids.values()])
        horizon = HORIZON + self._scene.guardrails.clearance
        near = Surroundings(robot, spheres, links, rows, owners, tuple(solids), load, opening, horizon)
        if not isinstance(robot, MobileRobot):
            return near
        own = _of_the_chassis(robot, spheres, links)
        now = float(own.gaps(np.array([state.joints[PLANAR:]]))[0].min())
        return replace(near, own=own, least_own=min(near.least_own, now - GRAZE))

    def riding(self, state: Belief, opening: float, loads: Collection[str]) -> Surroundings:
        """For a drive: the idle arms and all `loads` go with the base, and are no obstacles."""
        scene, arms = self._scene, idle_arms(self._scene, state)
        near = self.build(state, opening, state.held, [*loads, *arms])
        covers = [
            (state.poses[x], self._covered(state.shape(scene, x))) for x in state.in_hands if x != state.held
        ]
        riders = np.concatenate(
            [
                np.empty((0, 4)),
                *arms.values(),
                *(np.column_stack([p.apply(c[:, :3]), c[:, 3]]) for p, c in covers),
            ]
        )
        riders[:, :3] = planar_pose(state.joints).local(riders[:, :3])
        links = np.append(near.links, np.full(len(riders), PLANAR - 1))
        return replace(near, spheres=np.concatenate([near.spheres, riders]), links=links)

    def _covered(self, shape: Shape) -> Array:
        if shape not in self._load_spheres:
            self._load_spheres[shape] = _cover(shape)
        return self._load_spheres[shape]

    def _rows(self, state: WorldState, name: str) -> Array:
        pose, travel, known = state.poses[name], state.travel.get(name, 0.0), self._solids.get(name)
        shape = state.shape(self._scene, name)
        if known is None or known[:3] != (pose, travel, shape):
            known = self._solids[name] = pose, travel, shape, moved_rows(shape.rows(travel), pose)
        return known[3]


def _of_the_chassis(robot: MobileRobot, spheres: Array, links: Array) -> Surroundings:
    """Without the spheres of the shoulder, which are in or on the chassis whatever the arm does."""
    rows, is_apart = robot.chassis.solids, links > robot.waist[0] + 1
    owners, spheres = np.zeros(len(rows), int), spheres.copy()
    spheres[len(robot.spheres) :, 3] += 2 * SAME_PLACE  # A load's stand less proud, and it may sag.
    return Surroundings(robot.arm, spheres[is_apart], links[is_apart] - PLANAR, rows, owners, ("base",))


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


@kernel()
def last_meetings(own: Array, other: Array, room: float) -> Array:
    """For each row of one arm's swept spheres, the last of another's that comes within `room` of it, or else -1."""
    found = np.full(len(own), -1)
    for n in range(len(own)):
        for m in range(len(other) - 1, -1, -1):
            if _meet(own[n], other[m], room):
                found[n] = m
                break
    return found


@kernel()
def _meet(own: Array, other: Array, room: float) -> bool:
    for s in range(len(own)):
        for t in range(len(other)):
            x, y, z = own[s, 0] - other[t, 0], own[s, 1] - other[t, 1], own[s, 2] - other[t, 2]
            if x * x + y * y + z * z < (own[s, 3] + other[t, 3] + room) ** 2:
                return True
    return False


@kernel()
def place_spheres(frames: Array, spheres: Array, links: Array, centres: Array) -> None:
    """Fill `centres` with the spheres' places in the world, given each link's frame."""
    for s in range(len(spheres)):
        for r in range(3):
            total = frames[links[s], r, 3]
            for k in range(3):
                total += frames[links[s], r, k] * spheres[s, k]
            centres[s, r] = total


@kernel()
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


@kernel()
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
