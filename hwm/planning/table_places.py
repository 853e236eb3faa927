"""Where on the open table a thing is set down: close by, and out of the way of the later moves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from hwm.geometry.distance import BOX, moved_rows, solid_row, union_distance
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.world.keyframe import riders, stands_on_edge, upright_frame
from hwm.world.scene import TABLE, Belief, Scene, bounds, handle_frame
from hwm.world.subgoal import Move, Placement

_FOREARM, _BROAD = 0.35, 0.12  # [m] back from the fingertips, and to each side.
_ALONG_THE_FOREARM = (0.07, 0.16, 0.25)  # [m]
_SLANT = Pose.of((0, 0, 0), rotation_about((0, -0.8, 0)))  # Leaning towards the robot.
_UNDER_HANDLE = 0.06  # [m] that the hand needs below a handle.


class TablePlaces:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def places(self, belief: Belief, move: Move, later: Sequence[Move]) -> Iterator[Placement]:
        scene, grid = self._scene, self._grid
        size, rises = extents(self._scene, belief, move.subject), self._rises(belief, move, later)
        radius = math.hypot(*size[:2]) / 2
        now = upright_frame(belief.shape(self._scene, move.subject), belief.poses[move.subject])
        base = scene.robot.base
        distance, bearing = _polar(grid[:, :2] - base)
        cost = np.linalg.norm(grid[:, :2] - now.position[:2], axis=1)
        cost[
            (
                np.abs(scene.fixtures[TABLE].local(grid)[:, :2])
                > scene.bodies[TABLE].shape.size[:2] / 2 - radius - 0.01
            ).any(axis=1)
        ] = np.inf
        towering = rises[move.subject] > 0.12
        if towering:  # A tower shuts off whatever is behind it, so it goes to the back.
            cost += 6 * np.abs(distance - (distance.max() - 0.07))
        carried = riders(scene, belief, move.subject)
        # What is next to go in under a roof will be taken from the side, by a forearm that lies level.
        then = next((other for other in later if other.subject == move.subject and other.relocates), None)
        from_the_side = then is not None and is_under_a_roof(scene, belief, then)
        cost += 4 * np.maximum(0, distance.max() - 0.1 - distance) * from_the_side
        inwards = np.column_stack([-np.cos(bearing), -np.sin(bearing), np.zeros(len(grid))])
        for name, pose in belief.poses.items():
            shape = belief.shape(self._scene, name)
            if name in (TABLE, move.subject, *carried):
                continue
            rows = np.concatenate([shape.rows(t) for t in ((0, 0.33, 0.66, 1) if shape.joint else (0,))])
            level = np.column_stack([grid[:, :2], np.full(len(grid), pose.position[2])])
            gap = union_distance(moved_rows(rows, pose), level)[0] - radius
            for back in _ALONG_THE_FOREARM * (from_the_side and not shape.flat):
                cost += 10 * np.maximum(
                    0, _BROAD - union_distance(moved_rows(rows, pose), level + back * inwards)[0]
                )
            if shape.cavity is not None:
                gap[(np.abs(pose.local(level)) < shape.size / 2).all(axis=1)] = -1
            top = max(rises.get(name, 0.0), pose.position[2] + shape.size[2] / 2)
            step = max(top - size[2], rises[move.subject] - top)
            wanted = 0.03 if shape.flat else 0.045 if step < 0.015 else 0.095 if step < 0.1 else 0.14
            cost += np.where(
                gap < 0.012,
                np.inf,
                60 * np.maximum(0, wanted - gap) ** 1.5 * (0.3 if pose.position[2] > 0.06 else 1),
            )
            if top > 0.15 and not shape.flat:
                out, heading = _polar(pose.position[:2] - base)
                cost += 0.5 * ((distance > out) & (np.abs(bearing - heading) < 0.3))
        for zone in scene.guardrails.keep_out:
            level = np.column_stack([grid[:, :2], np.full(len(grid), zone.pose.position[2])])
            cost += 20 * np.maximum(
                0, 0.12 - union_distance(solid_row(BOX, zone.size, zone.pose)[None], level)[0]
            )
        for start, end, width in self._lanes(belief, move, later):
            shares = np.clip(
                (grid[:, :2] - start) @ (end - start) / max((end - start) @ (end - start), 1e-9), 0, 1
            )
            gaps = (
                np.linalg.norm(grid[:, :2] - start - shares[:, None] * (end - start), axis=1) - width - radius
            )
            cost += 20 * np.maximum(0, 0.04 - gaps)
        for _ in range(6):
            best = int(np.argmin(cost))
            if not np.isfinite(cost[best]):
                return
            if stands_on_edge(belief.shape(self._scene, move.subject), belief.poses[move.subject]):
                # Let go at a slant, it falls on its face.
                across = np.array([min(size[:2]), max(size[:2])])
                yield Placement(Pose.at(grid[best], bearing[best]) @ _SLANT, across, 0.003)
            else:
                yield Placement(
                    Pose.at(grid[best], now.yaw + bearing[best] - _polar(now.position[:2] - base)[1])
                )
            cost[np.linalg.norm(grid - grid[best], axis=1) < 0.09] = np.inf

    def _lanes(
        self, belief: Belief, move: Move, later: Sequence[Move]
    ) -> Iterator[tuple[Array, Array, float]]:
        """The ends and the half width of each stretch of table that a later move needs.

        Those are the way of a push, a region, and the room for the hand in front of a low handle.
        """
        for other in later:
            if other.subject in self._scene.jointed and belief.shape(self._scene, other.subject).has_handle:
                for handle in (handle_frame(self._scene, other.subject, share) for share in (0.0, 0.5, 1.0)):
                    if handle.position[2] < extents(self._scene, belief, move.subject)[2] + _UNDER_HANDLE:
                        yield handle.position[:2], handle.apply(np.array([-_FOREARM, 0, 0]))[:2], _BROAD
            elif (
                other.relocates
                and other.subject != move.subject
                and other.target is not None
                and all(x in belief.poses and x != TABLE for x in (other.subject, other.target))
            ):
                start, end = (belief.poses[name].position[:2] for name in (other.subject, other.target))
                width = float(max(belief.shape(self._scene, other.subject).size[:2])) / 2
                if other.held_before != other.subject:
                    yield start, end, width
                elif belief.shape(self._scene, other.target).is_region:
                    yield end, end, width

    def _rises(self, belief: Belief, move: Move, later: Sequence[Move]) -> dict[str, float]:
        """How high things will be stacked on each body, counting the subject as being on the table."""
        tops = {n: p.position[2] + belief.shape(self._scene, n).size[2] / 2 for n, p in belief.poses.items()}
        tops[move.subject] = extents(self._scene, belief, move.subject)[2]
        rises, bases = {move.subject: tops[move.subject]}, {name: name for name in tops}
        for other in later:
            if not other.releases:
                continue
            bases.pop(other.subject, None)
            if other.target in bases and other.target != TABLE:
                base = bases[other.subject] = bases[other.target]
                tops[other.subject] = tops[other.target] + belief.shape(self._scene, other.subject).size[2]
                rises[base] = max(rises.get(base, 0.0), tops[other.subject])
        return rises

    @cached_property
    def _grid(self) -> Array:
        """Points of the table that the hand gets to with ease."""
        robot = self._scene.robot
        radii = [
            r
            for r in np.arange(0.33, 0.76, 0.02)
            if all(robot.points_down_at(robot.fitted((r, 0, z))) for z in (0.02, 0.15))
        ] or [0.35, 0.7]
        x, y = np.meshgrid(np.arange(0.175, 0.76, 0.025), np.arange(-0.525, 0.53, 0.025))
        within = (np.hypot(x, y) > radii[0] + 0.02) & (np.hypot(x, y) < radii[-1] - 0.04)
        return robot.fitted(np.column_stack([x[within], y[within], np.zeros(within.sum())]))


def _polar(points: Array) -> tuple[Array, Array]:
    return np.hypot(points[..., 0], points[..., 1]), np.arctan2(points[..., 1], points[..., 0])


def extents(scene: Scene, belief: Belief, name: str) -> Array:
    """Its size, the way up that it is."""
    shape = belief.shape(scene, name)
    if name not in belief.poses:
        return shape.size
    low, high = bounds(scene, belief, name, upright_frame(shape, belief.poses[name]))
    return high - low


def is_under_a_roof(scene: Scene, belief: Belief, move: Move) -> bool:
    """Whether a move ends in a cupboard or a shelf, which the hand enters from the side."""
    room = belief.shape(scene, move.container).cavity if move.container else None
    return room is not None and not room.moving and (room.covered or move.target in scene.jointed)
