"""Carrying out one step: imagine each move afresh, track it, look, and check that it came true."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future

from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Effort
from hwm.agent.state import Mind
from hwm.planning.agenda import Agenda, hints_of, moves_of
from hwm.planning.motion_plan import Route
from hwm.planning.refinement import Rehearser, alike
from hwm.world.binding import Binding
from hwm.world.keyframe import Candidate
from hwm.world.relations import LATCHED
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_TRIES = 3  # For one move: as imagined, imagined again, and another candidate.
_ASKEW = 0.2  # Of its width: a stacked thing further from its keyframe is no base to build on.


class Executor:
    """`think` may start the slow loop from the state that a step's last route will end in."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        mind: Mind,
        rehearser: Rehearser,
        fast: FastLoop,
        think: Callable[[Attempt, Route], Future[Agenda] | None],
    ) -> None:
        self._binding, self._scene, self._mind = binding, scene, mind
        self._rehearser, self._fast, self._think = rehearser, fast, think

    def carry_out(self, attempt: Attempt, moves: Sequence[Move], hints: Sequence[Route | None]) -> bool:
        if not all(self._make(attempt, moves[k:], hints[k:]) for k in range(len(moves))):
            return False
        if not moves or not self._is_askew(attempt.efforts[-1]):
            return True
        again = (Move("grasp", moves[-1].subject), moves[-1])
        return self._make(attempt, again, [None, None]) and self._make(attempt, again[1:], [None])

    def _make(self, attempt: Attempt, moves: Sequence[Move], hints: Sequence[Route | None]) -> bool:
        """Make the first of a step's remaining moves, with the remedies that need no new plan."""
        mind, move, shunned = self._mind, moves[0], list[Candidate]()
        for tried in range(_TRIES):
            if move.subject not in mind.belief.poses:  # The arm itself may be what hides it.
                mind.belief = self._fast.look(self._fast.go_home(mind.belief))
            route = self._imagine([*moves, *moves_of(mind.agenda)], [*hints, *hints_of(mind.agenda)], shunned)
            if route is None:
                return False
            before = mind.belief
            effort = self._track(attempt, route, is_last=len(moves) == 1)
            effort.trouble = effort.trouble or self._shortfall(effort, before)
            if effort.trouble is None:
                return True
            if self._has_changed(before) or (move.kind == "place" and mind.belief.held != move.subject):
                return False
            shunned += [route.candidate] * (tried > 0)
        return False

    def _imagine(
        self, moves: Sequence[Move], hints: Sequence[Route | None], shunned: Sequence[Candidate]
    ) -> Route | None:
        """A route from what was last seen. A grasp other than the rehearsed one is checked with what follows."""
        belief = self._mind.belief
        routes = self._rehearser.rehearse(belief, moves, 1, hints, shunned).routes
        if (
            routes
            and moves[0].kind == "grasp"
            and not (hints[0] and alike(routes[0].candidate, hints[0].candidate))
        ):
            rehearsal = self._rehearser.rehearse(belief, moves, 2, hints, shunned)
            routes = rehearsal.routes if rehearsal.dead_end is None else ()
        return routes[0] if routes else None

    def _track(self, attempt: Attempt, route: Route, is_last: bool) -> Effort:
        mind, revision = self._mind, self._think(attempt, route) if is_last else None
        expected, trouble = self._fast.track(route, mind.belief)
        effort = Effort(route, self._fast.arrivals, trouble)
        attempt.efforts.append(effort)
        # The hand-over is at the end of the move, however long the thinking took, so a seed gives one run.
        if revision is not None and (agenda := revision.result()) and trouble is None:
            new, old = (next(iter(hints_of(each)), None) for each in (agenda, mind.agenda))
            attempt.rewrote = bool(new and old and not alike(new.candidate, old.candidate))
            mind.agenda = agenda
        mind.belief = self._fast.look(expected)
        return effort

    def _shortfall(self, effort: Effort, before: Belief) -> str | None:
        """The completion check: what is seen is held against the move's fact and its last keyframe."""
        mind, move = self._mind, effort.route.move
        if move.outcome is None:
            toggled = (mind.belief.travel[move.subject] > LATCHED) != (before.travel[move.subject] > LATCHED)
            return None if toggled else "not-pressed"
        if not self._binding.holds(self._scene, mind.belief, move.outcome):
            self._fast.wait(mind.belief, 0.3)  # It may still be falling into place.
            mind.belief = self._fast.look(mind.belief)
            if not self._binding.holds(self._scene, mind.belief, move.outcome):
                return "missed"
        effort.miss = mind.belief.poses[move.subject].distance(effort.route.end.poses[move.subject])
        return None

    def _is_askew(self, effort: Effort) -> bool:
        move = effort.route.move
        width = min(self._scene.bodies[move.subject].shape.size[:2])
        return move.kind == "place" and move.spot is None and effort.miss > _ASKEW * width

    def _has_changed(self, before: Belief) -> bool:
        then, now = (
            self._binding.reconcile(self._scene, self._mind.facts, b) for b in (before, self._mind.belief)
        )
        return then != now
