"""Choosing where things stand on the table, with room for the hand."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.tasks.layout.footprints import gaps, half_spans, moved, strips
from hwm.world.scene import Scene

_DRAWS = 160
_COMFORT, _TOWER_BAND, _PUSH_BAND = (0.36, 0.68), (0.52, 0.62), (0.42, 0.62)  # From the base, in [m].
_HANDLE_BAND = (0.33, 0.72)  # Whatever else the hand must get to.
_PUSH_LENGTH = (0.15, 0.25)
_TOWERS_APART, _PADS_APART = 0.22, 0.2
_BLOCK_SPAN = 0.06  # Spacings are between the centres of blocks; larger things keep the same gap.
_BASE = np.array([[-0.04, 0.0, 0.0, 0.16, 0.14]])


@dataclass(frozen=True)
class _Effort:
    """One try at fitting everything in. Later ones give up comfort for room."""

    spacing: float
    area: str = "comfortable"

    @property
    def roomy(self) -> bool:
        return self.spacing >= 0.11 and self.area == "comfortable"


_EFFORTS = (
    *(_Effort(spacing) for spacing in (0.16, 0.16, 0.135, 0.135, 0.11, 0.11, 0.11, 0.095)),
    *(_Effort(spacing, "reachable") for spacing in (0.11, 0.095, 0.08)),
    *(_Effort(spacing, "table") for spacing in (0.08, 0.064)),
)


@dataclass(frozen=True, eq=False)
class Group:
    """A thing on the table, with all that stands on it or is placed relative to it. Rows are in its frame."""

    name: str
    solids: Array
    """Rectangles, (M, 5)."""
    heights: Array
    free: Array
    """Rectangles, (K, 5), in which nothing else may stand."""
    visited: Array
    """Points, (P, 2), to which the hand must get."""
    position: Sequence[float] | None
    jitter: Sequence[float]
    yaw: float | None
    """None faces the robot."""
    yaw_jitter: float
    fixed: bool = False
    tower: float = 0.0
    """The height of the tower that stands or will stand here."""
    pad: bool = False
    pushed_to: str | None = None
    roofed: bool = False
    """It can be looked into only from its front, which faces -x."""

    @property
    def rank(self) -> tuple[object, ...]:
        """What has the least freedom chooses first."""
        area = float(self.solids[:, 3:].prod(axis=1).sum() + self.free[:, 3:].prod(axis=1).sum())
        if self.position is not None:
            return 0, any(self.jitter), not self.fixed, -self.tower, -area
        return 1, not len(self.free), not self.fixed, self.pushed_to is None, -self.tower, -area


@dataclass
class _Taken:
    free: Array
    solids: Array = field(default_factory=lambda: np.empty((0, 5)))
    heights: Array = field(default_factory=lambda: np.empty(0))
    owners: list[str] = field(default_factory=list)
    shadows: Array = field(default_factory=lambda: np.empty((0, 5)))
    towers: list[Array] = field(default_factory=list)
    pads: list[Array] = field(default_factory=list)
    frames: dict[str, Array] = field(default_factory=dict)


class NoRoom(Exception):
    """The one argument names the group for which no place was found."""


def reach_band(robot: Robot) -> tuple[float, float]:
    """The distances from the base at which the hand gets to the table and above it, with a margin."""
    radii = np.arange(0.28, 0.83, 0.02)
    good = [r for r in radii if all(robot.reaches(robot.fitted((r, 0.0, z))) for z in (0.02, 0.14))]
    return (good[0] + 0.02, good[-1] - 0.02) if len(good) > 4 else _COMFORT


class Floor:
    """Draws the frame, x, y and yaw, of each group. It works about the robot's base, in units of its `scale`."""

    def __init__(
        self, table: Array, zones: Array, scene: Scene, reach: tuple[float, float], rng: np.random.Generator
    ) -> None:
        self._base, self._scale, self._reach, self._rng = scene.robot.base, scene.robot.scale, reach, rng
        self._table, self._zones = self._about_base(table), self._about_base(zones)
        eyes = [camera.eye[:2] for camera in scene.sensors if camera.link is None] or [(0.0, 0.0)]
        self._eyes = (np.array(eyes) - self._base) / self._scale

    def arrange(self, groups: Sequence[Group]) -> dict[str, Array]:
        frames = self._arrange(sorted(map(self._fitted, groups), key=lambda group: group.rank))
        return {name: np.array([*(self._base + self._scale * f[:2]), f[2]]) for name, f in frames.items()}

    def _about_base(self, rectangles: Array) -> Array:
        return self._shrunk(rectangles - np.array([*self._base, 0, 0, 0]))

    def _shrunk(self, rectangles: Array) -> Array:
        return rectangles / np.where(np.arange(5) == 2, 1.0, self._scale)

    def _fitted(self, group: Group) -> Group:
        return replace(
            group,
            solids=self._shrunk(group.solids),
            free=self._shrunk(group.free),
            visited=group.visited / self._scale,
            position=group.position and ((np.array(group.position[:2]) - self._base) / self._scale).tolist(),
            jitter=[each / self._scale for each in group.jitter],
        )

    def _arrange(self, ordered: Sequence[Group]) -> dict[str, Array]:
        for effort in _EFFORTS:
            taken = _Taken(np.concatenate([self._zones, _BASE]))
            stuck = next((group for group in ordered if not self._place(group, taken, effort)), None)
            if stuck is None:
                return taken.frames
        assert stuck is not None
        raise NoRoom(stuck.name)

    def _place(self, group: Group, taken: _Taken, effort: _Effort) -> bool:
        best: tuple[list[bool], Array] | None = None
        for _ in range(4):
            frames = self._draw(group, effort, taken)
            needs, wishes = self._judge(group, frames, taken, effort)
            if group.position is not None:
                # The file's word stands, and the exact check for overlaps has the last one.
                wishes = [needs, *wishes]
                needs = np.ones(len(frames), dtype=bool)
            if needs.any():
                for wish in wishes:
                    needs = needs & wish if (needs & wish).any() else needs
                index = int(np.argmax(needs))
                score = [bool(wish[index]) for wish in wishes]
                if best is None or score > best[0]:
                    best = score, frames[index]
                if all(score) or len(frames) == 1:
                    break
        if best is None:
            return False
        # A tower may have to do without its comforts, but a push is worth another try.
        if group.pushed_to and group.position is None and effort.roomy and not all(best[0][:2]):
            return False
        self._take(group, best[1], taken)
        return True

    def _draw(self, group: Group, effort: _Effort, taken: _Taken) -> Array:
        rng = self._rng
        count = _DRAWS if group.position is None or any(group.jitter) or group.yaw_jitter else 1
        if group.position is not None:
            points = np.array(group.position[:2]) + rng.uniform(-1, 1, (count, 2)) * group.jitter
        elif effort.area == "table":
            points = self._table[:2] + rng.uniform(-1, 1, (count, 2)) * self._table[3:]
        else:
            low, high = self._band(effort)
            radii, widest = np.sqrt(rng.uniform(low**2, high**2, count)), 1.2
            if effort.area == "reachable":
                widest = 1.9
            elif group.tower:
                radii[::2] = rng.uniform(*_TOWER_BAND, count // 2)
            points = _polar(radii, rng.uniform(-widest, widest, count))
            if group.pushed_to in taken.frames:
                away = _polar(rng.uniform(*_PUSH_LENGTH, count), rng.uniform(-math.pi, math.pi, count))
                points = taken.frames[group.pushed_to][:2] + away
        yaws = np.arctan2(points[:, 1], points[:, 0]) if group.yaw is None else np.full(count, group.yaw)
        if group.yaw is None and len(group.free):
            # Side on, a drawer or door opens along the ring that the arm reaches instead of out of it.
            yaws += np.sign(yaws) * rng.uniform(0.3, 1.3, count)
        return np.column_stack([points, yaws + rng.uniform(-1, 1, count) * group.yaw_jitter])

    def _band(self, effort: _Effort) -> tuple[float, float]:
        low, high = self._reach
        return (
            (max(low, _COMFORT[0]), min(high, _COMFORT[1])) if effort.area == "comfortable" else (low, high)
        )

    def _judge(
        self, group: Group, frames: Array, taken: _Taken, effort: _Effort
    ) -> tuple[Array, list[Array]]:
        """Which frames will do, and which of them grant each wish, the dearest first."""
        solids, points = moved(group.solids, frames), frames[:, :2]
        radii = np.hypot(*points.T)
        between = gaps(solids, taken.solids)
        apart = np.linalg.norm(solids[:, :, None, :2] - taken.solids[:, :2], axis=-1)
        inside = np.abs(solids[..., :2] - self._table[:2]) + half_spans(solids) <= self._table[3:] - 0.01
        needs = inside.all(axis=(1, 2)) & _clear(solids, taken.free) & (between > 0.003).all(axis=(1, 2))
        if len(group.free):
            needs &= _clear(moved(group.free, frames), taken.solids)

        def spaced(spacing: float) -> Array:
            wide = (between >= spacing - _BLOCK_SPAN) & (apart >= spacing)
            return wide[..., [owner != group.pushed_to for owner in taken.owners]].all(axis=(1, 2))

        # Beside something tall the palm needs room, and not only the fingers.
        tallest = np.maximum(group.heights[:, None], taken.heights)
        palm = _all(between >= np.where(tallest > 0.15, 0.13, np.where(tallest > 0.1, 0.08, 0.0)))
        stops = np.linalg.norm(moved(np.pad(group.visited, ((0, 0), (0, 3))), frames)[..., :2], axis=-1)
        reached = _all(
            _within(stops, (max(self._reach[0], _HANDLE_BAND[0]), min(self._reach[1], _HANDLE_BAND[1])))
        )
        unhidden = _clear(solids, taken.shadows)
        tower = self._tower_wishes(points, taken) if group.tower else []
        if group.position is not None and group.fixed:
            # Asking more of neighbouring fixtures would use up their jitter.
            return needs, [reached, _far(points, taken.pads, 0.15), spaced(0.075)]
        if group.position is not None:
            return needs, [reached, spaced(0.11), palm, unhidden, spaced(effort.spacing), *tower]

        needs &= spaced(effort.spacing)
        if effort.area == "comfortable":
            needs &= (
                _within(radii, self._band(effort)) & (points[:, 0] >= 0.2) & (np.abs(points[:, 1]) <= 0.5)
            )
        if effort.roomy and not group.tower:
            needs &= reached & palm & unhidden
        pad = [_far(points, taken.pads, _PADS_APART)] if group.pad else []
        shown = [_faces_a_camera(frames, self._eyes)] if group.roofed else []
        return needs, [
            *self._push_wishes(group, points, taken),
            *pad,
            *shown,
            reached,
            palm,
            unhidden,
            *tower,
        ]

    def _tower_wishes(self, points: Array, taken: _Taken) -> list[Array]:
        nothing_behind = _clear(_shadows(points)[:, None], taken.solids)
        in_band = _within(np.hypot(*points.T), _TOWER_BAND)
        return [_far(points, taken.towers, _TOWERS_APART), in_band, nothing_behind]

    def _push_wishes(self, group: Group, points: Array, taken: _Taken) -> list[Array]:
        if group.pushed_to not in taken.frames:
            return []
        lanes = _lanes(group, points, taken.frames[group.pushed_to][:2])
        others = taken.solids[[owner != group.pushed_to for owner in taken.owners]]
        hand = lanes[:, :2] - _polar(lanes[:, 3] - 0.04, lanes[:, 2])
        band = max(self._reach[0], _PUSH_BAND[0]), _PUSH_BAND[1]
        near = _within(np.hypot(*points.T), band) & _within(
            np.hypot(*hand.T), (max(self._reach[0], 0.34), 0.7)
        )
        return [_clear(lanes[:, None], others), near]

    def _take(self, group: Group, frame: Array, taken: _Taken) -> None:
        point = frame[None, :2]
        free = [taken.free, moved(group.free, frame[None])[0]]
        if group.pushed_to in taken.frames:
            free.append(_lanes(group, point, taken.frames[group.pushed_to][:2]))
        taken.free = np.concatenate(free)
        taken.solids = np.concatenate([taken.solids, moved(group.solids, frame[None])[0]])
        taken.heights = np.concatenate([taken.heights, group.heights])
        taken.owners += [group.name] * len(group.solids)
        taken.frames[group.name] = frame
        if group.pad:
            taken.pads.append(frame[:2])
        if group.tower:
            taken.towers.append(frame[:2])
            taken.shadows = np.concatenate([taken.shadows, _shadows(point)])


def _polar(radii: Array, angles: Array) -> Array:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _within(values: Array, band: tuple[float, float]) -> Array:
    return (band[0] <= values) & (values <= band[1])


def _all(tests: Array) -> Array:
    """For each frame, whether it passes all of its tests."""
    return np.asarray(tests.all(axis=tuple(range(1, tests.ndim))))


def _clear(rectangles: Array, others: Array) -> Array:
    return _all(gaps(rectangles, others) > 0)


def _far(points: Array, others: list[Array], distance: float) -> Array:
    return _all(np.linalg.norm(points[:, None] - np.reshape(others, (-1, 2)), axis=-1) >= distance)


def _faces_a_camera(frames: Array, eyes: Array) -> Array:
    towards = eyes[:, None] - frames[:, :2]
    turns = np.arctan2(towards[..., 1], towards[..., 0]) - frames[:, 2]
    return np.asarray((np.cos(turns) < -0.85).any(axis=0))


def _shadows(points: Array) -> Array:
    """Where the forearm would have to pass through a tower to get."""
    outwards = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
    return strips(points, points + 0.4 * outwards, 0.08)


def _lanes(group: Group, points: Array, target: Array) -> Array:
    """From where the hand starts a push to where the pushed thing ends."""
    radius = float(np.hypot(*group.solids[0, 3:]))
    along = (target - points) / np.maximum(np.linalg.norm(target - points, axis=1, keepdims=True), 1e-6)
    return strips(points - along * (radius + 0.08), target + along * radius, max(0.12, radius + 0.04))
