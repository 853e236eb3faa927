"""Poses in which a thing can be set down from above, on or in a destination, the best first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from hwm.collision.tolerances import SAME_TURN
from hwm.geometry.pose import Array, Pose
from hwm.sampling.arrangement import FINE_TURNS, QUARTER_TURNS, TERMS, Arranger, Tile
from hwm.sampling.balance import Load, balanced_choices, could_tip, footings
from hwm.sampling.counts import FEW, MANY, MULTITUDE, SOME
from hwm.sampling.destination import Destination, Level
from hwm.sampling.footprint import Footprint, footprint_of
from hwm.sampling.heightmap import distances_to, touches
from hwm.sampling.placement_costs import Sites, total_cost
from hwm.sampling.spreading import FINENESS, spread
from hwm.symbolic.deadline import check_time
from hwm.world.bearing import TOUCH
from hwm.world.breadth import Breadth
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Belief, Reservations
from hwm.world.subgoal import Move

_SCORED = MULTITUDE  # Places that are scored for each yaw.
_OFFERED = MANY  # Poses that are offered on each level.
_ARRANGEMENTS = FEW  # With the thing itself in different places.
_MOST_TOGETHER = SOME  # Things in one arrangement. With more, each only takes the snuggest place.
_PAIRS = MULTITUDE  # Of things, over the arrangements that are spread. If those have no play, few others do.
_DENSEST = 0.92  # The share of a floor that things cover at the very most.
_FEWER = FEW  # Smaller groups that are tried, where not all fit on one level.


@dataclass(frozen=True, eq=False)
class EndPose:
    """A pose in which a thing is to end."""

    pose: Pose
    leeway: float | None = None
    """How far from it the thing may be and still leave the others their room, in [m]."""
    least_drop: float = 0.0
    """How far above it the thing is to be let go at least, if it is meant to fall."""
    reserves: Reservations = field(default_factory=dict)
    """The places of the things that it has been arranged with."""


class PlacementSampler:
    """Proposes poses from a height map of the destination. Nothing here knows of the arm's posture or its path."""

    def __init__(self, destination: Destination, breadth: Breadth) -> None:
        self._destination, self._breadth = destination, breadth
        self._footprint = footprint_of(destination.scene, destination.state, destination.move.subject)

    def batches(self) -> Iterator[Iterator[EndPose]]:
        """Level by level: first the poses that leave room for what is to follow, and then the others."""
        others = co_placed(self._destination.move, self._destination.later)
        if self._destination.is_open:
            others = []
        if balanced := list(islice(self._balanced(others), self._breadth.widened(SOME))):
            yield iter(balanced)
        if reserved := list(self._reserved()):
            yield iter(reserved)
        for number, level in enumerate(self._levels(self._destination)):
            if others and self._fits(level) and not self._is_ample(level, others):
                yield from islice(self._arranged(number, level, others), self._breadth.widened(_ARRANGEMENTS))
            yield islice(self._scored(level), self._breadth.widened(_OFFERED))

    def has_room_for_the_hand(self) -> bool:
        """Whether the hand can bring the thing straight down to some place on the floor, and let go there."""
        floor, around = self._destination.floor, self._destination.surroundings
        for yaw in self._yaws:
            places = self._destination.map.places(np.argwhere(self._room(floor, yaw)))
            hands = (Pose.at((0, 0, floor.height), yaw).apply(hand) for hand in self._footprint.hands)
            if any((around.least_rises(hand, places) < self._footprint.size[2]).any() for hand in hands):
                return True
        return False

    def is_only_crowded(self) -> bool:
        """Whether there are loose things on the floor, and the thing would fit if there were not."""
        loose = set(self._destination.occupants()).intersection(self._destination.scene.movable)
        return bool(loose) and self._fits(self._destination.emptied())

    @property
    def _is_carried(self) -> bool:
        """If not, it is pushed or dragged there, and is neither turned nor piled up."""
        return self._destination.move.releases

    @cached_property
    def _yaws(self) -> tuple[float, ...]:
        """In line with the destination's sides, or on the open table as the thing is now."""
        destination = self._destination
        present = upright_frame_of(destination.scene, destination.state, destination.move.subject)
        now = present.yaw - destination.map.frame.yaw
        if not self._is_carried:
            return (now,)
        return tuple(turn + now * destination.is_open for turn in QUARTER_TURNS)

    def _levels(self, destination: Destination) -> Iterator[Level]:
        cells = int(self._footprint.outline(0.0, destination.map.cell).sum())
        return islice(destination.levels(max(1, cells // 2)), None if self._is_carried else 1)

    def _room(self, level: Level, yaw: float) -> Array:
        """The cells on which the thing's middle can be."""
        return ~touches(~level.free, self._footprint.outline(yaw, self._destination.map.cell))

    def _fitting_yaws(self, level: Level) -> dict[float, Array]:
        """With the room at each. Oblique ones are tried only if it does not fit otherwise."""
        for yaws in (self._yaws, FINE_TURNS if self._is_carried and level.free.any() else ()):
            rooms = {yaw: room for yaw in yaws if (room := self._room(level, yaw)).any()}
            if rooms:
                return rooms
        return {}

    def _fits(self, level: Level) -> bool:
        return bool(self._fitting_yaws(level))

    def _is_ample(self, level: Level, others: Sequence[str]) -> bool:
        """Whether all that is to come takes so little of a level that no choice could crowd it out."""
        scene, state, cell = self._destination.scene, self._destination.state, self._destination.map.cell
        sizes = [state.shape(scene, name).size for name in (self._destination.move.subject, *others)]
        return sum(size.max() ** 2 for size in sizes) < level.free.sum() * cell**2 / SOME

    def _scored(self, level: Level) -> Iterator[EndPose]:
        """By their costs, and no two alike."""
        grid, columns = self._destination.map, []
        for yaw, room in self._fitting_yaws(level).items():
            cells, clearances = _thinned(room), distances_to(~room) - 1 / 2
            columns.append(
                (grid.places(cells), np.full(len(cells), yaw), clearances[tuple(cells.T)] * grid.cell)
            )
        if not columns:
            return
        sites = Sites(
            self._destination, self._footprint, level.height, *map(np.concatenate, zip(*columns, strict=True))
        )
        costs = total_cost(sites)
        while np.isfinite(costs[best := int(np.argmin(costs))]):
            place, yaw, clearance = sites.places[best], sites.yaws[best], sites.clearances[best]
            yield self._rest(place, yaw, clearance)
            # Where there is little room, a place that is only a little further may make all the difference.
            apart = np.clip(clearance, TOUCH, 2 * self._footprint.radius)
            costs[(sites.yaws == yaw) & (np.linalg.norm(sites.places - place, axis=1) < apart)] = np.inf

    def _balanced(self, others: Sequence[str]) -> Iterator[EndPose]:
        """If the destination could tip, the poses from which it and `others` leave that the most steady."""
        destination = self._destination
        scene, state, subject = destination.scene, destination.state, destination.move.subject
        under = footings(scene, state, destination.target, subject) if self._is_carried else []
        if not under or not (rooms := self._fitting_yaws(destination.floor)):
            return
        yaw = next(iter(rooms))
        loads = [self._load(name, yaw) for name in (subject, *others[:_MOST_TOGETHER]) if name in state.poses]
        loads = [load for load in loads if len(load.places)]
        for choice in balanced_choices(under, loads) if loads and could_tip(under, loads) else ():
            for turn in QUARTER_TURNS:
                if yaw + turn in rooms or not turn:
                    yield self._rest(loads[0].places[choice], yaw + turn, TOUCH)

    def _load(self, name: str, yaw: float) -> Load:
        """With its places on the floor, away from the edges where there is a choice."""
        scene, state, grid = self._destination.scene, self._destination.state, self._destination.map
        footprint = footprint_of(scene, state, name)
        outline = footprint.outline(yaw, grid.cell)
        clearances = distances_to(touches(~self._destination.floor.free, outline)) * grid.cell
        places = grid.places(np.argwhere((clearances > 0) & (clearances >= min(2 * TOUCH, clearances.max()))))
        physical = state.physical(scene, name)
        offset = (Pose.at((0, 0, 0), yaw) @ footprint.pose).apply(physical.center_of_mass)
        weights = grid.frame.apply(np.column_stack([places, np.zeros(len(places))]) + offset)[:, :2]
        doubt = float(state.particles[name].values[:, 0].std()) if name in state.particles else 0.0
        return Load(physical.mass, places, weights, np.array(outline.shape) * grid.cell / 2, doubt)

    def _arranged(self, number: int, level: Level, others: Sequence[str]) -> Iterator[Iterator[EndPose]]:
        """For each arrangement with `others`, on the level of this number, the thing's own poses in it."""
        destination, seen = self._destination, set[tuple[float, tuple[int, int]]]()
        fine = replace(destination, fineness=FINENESS)
        fine_level = next(islice(self._levels(fine), number, None), None)
        if fine_level is None or abs(fine_level.height - level.height) > TOUCH:
            return
        for footprints in self._groups(level, others):
            for terms in TERMS:
                found = Arranger(destination, level, terms, self._breadth).arrangements(footprints)
                most = min(MANY, _PAIRS // len(footprints) ** 2)
                for pieces in islice(found, self._breadth.widened(most)):
                    check_time()
                    if (key := (pieces[0].yaw, pieces[0].cell)) in seen:
                        continue
                    places, gaps = self._spread(pieces, fine, fine_level, is_snug=len(footprints) == 1)
                    if gaps.min() > 0:
                        seen.add(key)
                        reserves = {
                            name: (self._pose(piece.footprint, place, piece.yaw, level.height), float(gap))
                            for name, piece, place, gap in zip(
                                others, pieces[1:], places[1:], gaps[1:], strict=False
                            )
                        }
                        rests = (self._rest(places[0], yaw, gaps[0]) for yaw in self._alike(pieces[0].yaw))
                        yield iter([replace(rest, reserves=reserves) for rest in rests])
                if seen:
                    return

    def _reserved(self) -> Iterator[EndPose]:
        """The place that an arrangement has kept for the thing. A search may not find so tight a fit twice."""
        destination, name = self._destination, self._destination.move.subject
        reserved = dict(destination.state.reserved) if isinstance(destination.state, Belief) else {}
        if name not in reserved:
            return
        pose, gap = reserved.pop(name)
        frame = destination.map.frame.inverse() @ pose @ self._footprint.pose.inverse()
        for yaw in self._alike(frame.yaw) if frame.tilt < SAME_TURN else ():
            yield replace(self._rest(frame.position[:2], yaw, gap), reserves=reserved)

    def _groups(self, level: Level, others: Sequence[str]) -> Iterator[list[Footprint]]:
        """The thing with as many of those that follow as the level has the area for, and then with fewer."""
        scene, state, cell = self._destination.scene, self._destination.state, self._destination.map.cell
        footprints = [self._footprint, *(footprint_of(scene, state, x) for x in others[:_MOST_TOGETHER])]
        areas = np.cumsum([footprint.outline(0.0, cell / FINENESS).sum() for footprint in footprints])
        count = int((areas <= _DENSEST * level.free.sum() * FINENESS**2).sum())
        if count <= _MOST_TOGETHER:
            yield from (footprints[:fewer] for fewer in range(count, max(1, count - _FEWER), -1))
        yield footprints[:1]

    def _spread(
        self, pieces: list[Tile], fine: Destination, level: Level, is_snug: bool
    ) -> tuple[Array, Array]:
        """A thing that is to save room for others is only eased off its neighbours."""
        if is_snug:
            near = np.zeros_like(pieces[0].allowed)
            near[pieces[0].cell] = True
            allowed = pieces[0].allowed & (distances_to(near) * self._destination.map.cell <= TOUCH)
            pieces = [replace(pieces[0], allowed=allowed)]
        return spread(pieces, self._destination.map, fine.map, level.free)

    def _alike(self, yaw: float) -> Iterator[float]:
        """The yaws that give the same outline. The grasp decides which of them the hand can make."""
        outlines = [self._footprint.outline(yaw + turn, self._destination.map.cell) for turn in QUARTER_TURNS]
        for turn, outline in zip(QUARTER_TURNS, outlines, strict=True):
            if outline.shape == outlines[0].shape and (outline != outlines[0]).sum() <= math.sqrt(
                outline.sum()
            ):
                yield yaw + turn

    def _rest(self, place: Array, yaw: float, clearance: float) -> EndPose:
        """On the highest point under it."""
        grid = self._destination.map
        outline = self._footprint.outline(yaw, grid.cell)
        under = grid.heights[
            grid.cells(place + (np.argwhere(outline) - np.array(outline.shape) // 2) * grid.cell)
        ]
        # At its very edge, an outline may cover a cell of the wall that it lies beside.
        on_a_wall = 2 * max(outline.shape) if clearance < grid.cell else 0
        height = np.sort(under)[max(0, len(under) - 1 - on_a_wall)]
        return EndPose(self._pose(self._footprint, place, yaw, height), float(clearance))

    def _pose(self, footprint: Footprint, place: Array, yaw: float, height: float) -> Pose:
        return self._destination.map.frame @ Pose.at((*place, height), yaw) @ footprint.pose


def co_placed(move: Move, later: Sequence[Move]) -> list[str]:
    """What will join a move's subject at its destination while it stays there, in the order in which they come."""
    names: list[str] = []
    for other in later:
        if other.subject == move.subject:
            break
        if other.subject in names:
            names.remove(other.subject)
        if (other.target, other.relation) == (move.target, move.relation):
            names.append(other.subject)
    return names


def _thinned(room: Array) -> Array:
    """No more of its cells than can be scored: a lattice through the map's middle, or all if that would be few."""
    cells = np.argwhere(room)
    stride = math.ceil(math.sqrt(len(cells) / _SCORED))
    on_lattice = ((cells - np.array(room.shape) // 2) % stride == 0).all(axis=1)
    return cells[on_lattice] if on_lattice.any() else cells[:: stride**2]
