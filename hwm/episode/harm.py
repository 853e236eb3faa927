"""Harm: what fell, toppled or was moved in an episode without a move meaning to. It is read from the true states."""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from hwm.episode.trace import Trace
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.stability import TOPPLED, stable_ups
from hwm.sim.disturbances import Strike
from hwm.world.binding import Binding
from hwm.world.keyframe import carried_objects
from hwm.world.relations import LOCATING, Fact
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Subgoal
from hwm.world.supports import has_left_the_table, resting_on

KINDS = ("moved", "toppled", "fell")
"""From the least to the worst."""
_FAR = 0.02  # [m]: a shift or a drop of more than this is harm.
_STANDING = math.radians(5)  # From an orientation in which it rests.
_BUMP = 0.002  # [m] by which its centre of mass rises or sinks as it goes over an edge. What rolls has none.
_FLICKER = 0.2  # [s]: fingers that lose touch for less than this have not let go.
_STILL = 0.005  # [m/s], as for the judge.
_AFTERMATH = (0.3, 3.0)  # [s]: the least and the most time after a disturbance that is put down to it.


@dataclass(frozen=True)
class Harm:
    """An object that fell, toppled or was moved without a move meaning to."""

    object: str
    kind: str
    """One of `KINDS`."""
    step: int
    """The number of the step, from 1, during or after which it happened; 0 if it was before the first."""


@dataclass(frozen=True)
class Intent:
    """What a step was announced to do."""

    row: int
    """The row of the trace at which the step began."""
    subgoal: Subgoal
    facts: frozenset[Fact]
    """What the task's atoms said of the world then."""


@dataclass(frozen=True)
class _Step:
    """The rows from the beginning of one step to that of the next, and what is meant to move in them."""

    number: int
    first: int
    last: int
    wanted: dict[str, list[Fact]]
    """What is handled, each with the facts that are to hold of it once it is let go."""
    cargo: dict[str, str]
    """What is meant to go along, each with what carries it."""
    facts: frozenset[Fact]
    pushed: frozenset[str] = frozenset()
    """What an invented move is meant to push about, topple or let fall."""
    poured: frozenset[str] = frozenset()
    """What is meant to leave a held vessel, and so may land on any side."""


def find_harm(
    scene: Scene, binding: Binding, trace: Trace, intents: Sequence[Intent], strikes: Sequence[Strike]
) -> list[Harm]:
    """Return one entry for each harmed object, with the worst that happened to it, in the order of the steps."""
    inquiry = _Inquiry(scene, binding, trace, intents, strikes)
    found = []
    for name in scene.movable:
        events = list(inquiry.events(name))
        if events:
            found.append(max(events, key=lambda harm: (KINDS.index(harm.kind), -harm.step)))
    return sorted(found, key=lambda harm: harm.step)


class _Inquiry:
    """Finds the harm to each object, by holding the true trace against what each step meant to move."""

    def __init__(
        self,
        scene: Scene,
        binding: Binding,
        trace: Trace,
        intents: Sequence[Intent],
        strikes: Sequence[Strike],
    ) -> None:
        self._scene, self._binding, self._trace = scene, binding, trace
        rows = len(trace.time)
        self._poses = np.array(trace.poses[:rows]).reshape(rows, len(scene.movable), 7)
        self._disturbed = np.zeros(rows, bool)
        """Whether the change from the row before is a disturbance's doing."""
        for strike in strikes:
            self._mark_aftermath(strike)
        starts = [min(intent.row, rows - 1) for intent in intents] + [rows - 1]  # Ctrl-C may cut a row short.
        self._steps = [_Step(0, 0, starts[0], {}, {}, frozenset())]
        for number, intent in enumerate(intents, 1):
            self._steps.append(self._step(number, intent, starts[number - 1], starts[number]))

    def events(self, name: str) -> Iterator[Harm]:
        """Yield every harm to one object, step by step."""
        since = 0  # The row from which it has been left alone. Small shifts add up from there.
        for step in self._steps:
            for first, last in self._undisturbed(step):
                if first == 0 or self._disturbed[first]:
                    since = first
                kinds: list[str | None]
                if name in step.pushed:
                    has_left = [
                        has_left_the_table(self._scene, self._trace.state(self._scene, row), name)
                        for row in (first, last)
                    ]
                    kinds, since = ["fell" if has_left == [False, True] else None], last
                elif name in step.wanted:
                    kinds, since = list(self._while_handled(name, step, first, last)), last
                elif name in step.cargo:
                    kinds, since = [self._while_carried(name, step, first, last)], last
                else:
                    kinds = [self._change(name, since, last)]
                yield from (Harm(name, kind, step.number) for kind in kinds if kind)

    def _step(self, number: int, intent: Intent, first: int, last: int) -> _Step:
        moves, state = intent.subgoal.moves, self._trace.state(self._scene, first)
        handled = [*state.in_hands, *(name for move in moves for name in (move.subject, move.handled))]
        wanted: dict[str, list[Fact]] = {name: [] for name in handled}
        cargo = {name: carrier for carrier in wanted for name in self._cargo(state, carrier, intent.facts)}
        # A later move of a thing undoes what an earlier one brought about.
        for move in moves:
            for name in {fact.args[0] for fact in move.effects if fact.args and fact.relation != "holding"}:
                wanted[name] = [fact for fact in move.effects if fact.args[:1] == (name,)]
        pushed = frozenset(
            name
            for move in moves
            if move.is_in_strokes or move.is_drive
            for name in (move.subject, *move.along)
        )
        poured = frozenset(
            name
            for move in moves
            for fact in move.effects
            for name in fact.args[:1]
            if move.held_after is not None and cargo.get(name) == move.held_after
        )
        return _Step(number, first, last, wanted, cargo, intent.facts, pushed, poured)

    def _cargo(self, state: WorldState, carrier: str, facts: frozenset[Fact]) -> set[str]:
        """Return what is meant to move with `carrier`: its contents, and what `facts` put on it or in it.

        What merely happens to lie on it is not included.
        """
        scene = self._scene
        has_room = state.shape(scene, carrier).cavity is not None
        found = set(carried_objects(scene, state, carrier)) if has_room else set()
        waiting = list(found)
        while waiting:  # A heap may rise above the rim.
            more = set(resting_on(scene, state, waiting.pop())) - found
            found |= more
            waiting += more
        places = [fact for fact in facts if fact.relation in LOCATING and not fact.negated]
        bases = found | ({carrier} if carrier in scene.movable else set())
        while more := {fact.args[0] for fact in places if fact.args[1] in bases} - bases:
            bases |= more
        return bases - {carrier}

    def _while_handled(self, name: str, step: _Step, first: int, last: int) -> Iterator[str]:
        """Yield the harm to an object that a step handles.

        It may move, but not be knocked over, slip or topple.
        """
        for begin, end in self._out_of_hand(name, first, last):
            kind, facts = self._change(name, begin, end), step.wanted[name]
            if kind is None or kind == "moved":
                continue
            is_placed = bool(facts) and self._hold(facts, end)
            should_stand = self._stands(name, begin) and not any(map(_may_turn, facts))
            if not is_placed or (kind == "toppled" and should_stand and name not in step.poured):
                yield kind

    def _while_carried(self, name: str, step: _Step, first: int, last: int) -> str | None:
        """Return the harm to an object that travels with another: it fell out, or toppled on its carrier."""
        carrier, end = step.cargo[name], self._trace.state(self._scene, last)
        place = [fact for fact in step.facts if fact.relation in LOCATING and fact.args[0] == name]
        if name not in self._cargo(end, carrier, frozenset()) and not (place and self._hold(place, last)):
            return "fell" if self._change(name, first, last) else None
        path = self._path(name, first, last)
        if carrier in self._scene.movable:  # As if the carrier had stood still.
            frames = self._path(carrier, first, last)
            path = [frames[0] @ frame.inverse() @ pose for frame, pose in zip(frames, path, strict=True)]
        return "toppled" if _topples(self._scene.bodies[name].shape, path) else None

    def _change(self, name: str, first: int, last: int) -> str | None:
        """The worst of `KINDS` that describes what became of a thing between two rows."""
        shape = self._scene.bodies[name].shape
        before, after = self._pose(name, first), self._pose(name, last)
        if before.distance(after) <= _FAR and before.lean(after) <= TOPPLED:
            return None
        if _lowest(shape, before) - _lowest(shape, after) > _FAR:
            return "fell"
        if _topples(shape, self._path(name, first, last)):
            return "toppled"
        return "moved" if before.distance(after) > _FAR else None

    def _undisturbed(self, step: _Step) -> Iterator[tuple[int, int]]:
        """The first and the last row of each part of a step in which no disturbance acts."""
        for disturbed, group in groupby(range(step.first + 1, step.last + 1), self._disturbed.__getitem__):
            if not disturbed:
                rows = list(group)
                yield rows[0] - 1, rows[-1]

    def _out_of_hand(self, name: str, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Yield the first and last row of each time that an object is not held, from its last row in the hand."""
        time = self._trace.time
        for in_hand, group in groupby(range(first + 1, last + 1), partial(self._trace.is_in_a_hand, name)):
            rows = list(group)
            if not in_hand and time[rows[-1]] - time[rows[0]] >= _FLICKER:
                yield rows[0] - 1, rows[-1]

    def _mark_aftermath(self, strike: Strike) -> None:
        """Mark the rows from a disturbance until what it struck is still. Motion in them is not harm."""
        time = self._trace.time
        first = bisect.bisect_left(time, strike.time)
        struck = [self._scene.movable.index(name) for name in strike.objects]
        for row in range(first + 1, len(time)):
            self._disturbed[row] = True
            shifts = self._poses[row, struck, :3] - self._poses[row - 1, struck, :3]
            is_still = np.linalg.norm(shifts, axis=1).max() < _STILL * (time[row] - time[row - 1])
            if time[row] - strike.time >= _AFTERMATH[0 if is_still else 1]:
                return

    def _hold(self, facts: Sequence[Fact], row: int) -> bool:
        state = self._trace.state(self._scene, row)
        return all(self._binding.holds(self._scene, state, fact) for fact in facts)

    def _stands(self, name: str, row: int) -> bool:
        """Whether it is turned so that it could rest, unlike what is let go at a slant in order to tip over."""
        up = self._pose(name, row).rotation[2]
        return any(up @ each > math.cos(_STANDING) for each in stable_ups(self._scene.bodies[name].shape))

    def _pose(self, name: str, row: int) -> Pose:
        return Pose.from_array(self._poses[row, self._scene.movable.index(name)])

    def _path(self, name: str, first: int, last: int) -> list[Pose]:
        return [self._pose(name, row) for row in range(first, last + 1)]


def _may_turn(fact: Fact) -> bool:
    """Whether a thing may have to swing or tip to make this true: an orientation, or hanging on something."""
    return len(fact.args) == 1 or fact.relation in ("hangs", "around")


def _topples(shape: Shape, path: Sequence[Pose]) -> bool:
    """Whether another side ends up on top, and not by rolling."""
    if path[0].lean(path[-1]) <= TOPPLED:
        return False
    heights = [pose.apply(shape.center_of_mass)[2] - _lowest(shape, pose) for pose in path]
    return bool(np.ptp(heights) > _BUMP)


def _lowest(shape: Shape, pose: Pose) -> float:
    return float(pose.apply(shape.corners)[:, 2].min())
