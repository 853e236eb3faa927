"""The agent's loop: perceive, plan, imagine, check, track, look, and repair or go on."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from hwm.agent.agenda import Agenda, Entry, actions_of, hints_of, moves_of
from hwm.agent.deliberation import Deliberator, SymbolicPlanner
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Effort, Journal, Replan
from hwm.agent.rehearsal import Ranking, Rehearser, difference, likely_and_near
from hwm.agent.restoring import Restorer
from hwm.agent.route import Route
from hwm.agent.router import Router
from hwm.agent.slow import Risk, SlowLoop, Utility, default_utility, tightness
from hwm.errors import HwmError, NoPlan
from hwm.motion.control import Controller
from hwm.perception.estimator import first_belief
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.order import resume
from hwm.symbolic.task import Plan, State, format_atom
from hwm.world.binding import Binding
from hwm.world.keyframe import Candidate, Predictor
from hwm.world.protocols import Environment, Observation, Twin
from hwm.world.relations import LATCHED
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_TRIES = 3  # For one move: as imagined, imagined again, and another candidate.
_VISITS = 5  # To one state, before the agent admits that it is going round in circles.


class Perception(Protocol):
    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        """The state that an observation shows, given the one that was expected."""


@dataclass(frozen=True, eq=False)
class Parts:
    """What an agent is made of. Swapping one is how to extend hwm, or to run an ablation."""

    planner: SymbolicPlanner
    predictors: Sequence[Predictor]
    controller: Controller
    perception: Perception
    lookahead: int = 2
    plan_every: int = 1
    utility: Utility = default_utility
    risk: Risk = tightness
    ranking: Ranking = likely_and_near
    open_loop: bool = False
    geometric_feedback: bool = True


class Agent:
    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        environment: Environment,
        twin: Twin,
        parts: Parts,
        rng: np.random.Generator,
        journal: Journal,
        check_in: Callable[[], None] = lambda: None,
    ) -> None:
        """`check_in` is called often while thinking, and may raise to abort."""
        self._binding, self._scene, self._environment, self._parts, self.journal = (
            binding,
            scene,
            environment,
            parts,
            journal,
        )
        router = Router(scene, twin, parts.geometric_feedback)
        self.rehearser = Rehearser(scene, router, parts.predictors, parts.ranking, check_in)
        self.deliberator = Deliberator(binding, scene, parts.planner, self.rehearser)
        self.fast = FastLoop(
            scene, environment, parts.controller, router, self._look, rng, not parts.open_loop
        )
        self._slow = SlowLoop(binding, scene, self.rehearser, parts.lookahead, parts.utility, parts.risk)
        self._restorer = Restorer(binding, scene)
        self._task, self._facts = binding.task, binding.task.init
        self._visits: Counter[tuple[State, str]] = Counter()
        self._given_up: dict[str, str] = {}
        self._done = 0
        # The state that the present plan started from, and the steps taken of it.
        self._origin, self._taken = self._facts, list(Plan())
        self.belief = first_belief(scene, environment.sense())
        self.agenda: Agenda = ()
        self.obstructions: tuple[Obstruction, ...] = ()

    def prepare(self, plan: Plan | None = None, obstructions: Sequence[Obstruction] = ()) -> Agenda:
        """Look, and find a plan that geometry agrees with. Nothing moves. Raises `NoPlan`."""
        self.belief = self._look(self.belief)
        self.obstructions = tuple(obstructions)
        try:
            self._decide(plan)
        finally:
            self.journal.plan = actions_of(self.agenda) or self.deliberator.first_tried or ()
        self.journal.on_event(self.journal.plan)
        return self.agenda

    def run(self) -> None:
        """Carry the agenda out. Raises an `HwmError` that says why, if it has to stop short."""
        if self._parts.open_loop:
            self._run_blind()
            return
        with ThreadPoolExecutor(1, "hwm-slow-loop") as self._background:
            while self.agenda or not self._finish():
                if not self.agenda:
                    continue
                entry, self.agenda = self.agenda[0], self.agenda[1:]
                expected, action = self._facts, entry.subgoal.action
                attempt = self._attempt(entry)
                if attempt.ok and action is not None:
                    expected, self._done = self._task.apply(expected, action), self._done + 1
                    self.obstructions = advance(self.obstructions, action)
                    self._taken.append(action)
                elif action is not None:
                    self.agenda = (entry, *self.agenda)
                self._repair(expected, None if attempt.ok else f"{entry.subgoal} failed")
        if self._given_up:
            reasons = "; ".join(f"{name} {why}" for name, why in self._given_up.items())
            raise HwmError(
                f"The rest of the goal was done, but {reasons}.", kind="lost", objects=self._given_up
            )

    def _look(self, expected: Belief) -> Belief:
        return self._parts.perception.update(self._scene, self._environment.observe(), expected)

    def _decide(self, plan: Plan | None) -> None:
        started = time.perf_counter()
        try:
            decision = self.deliberator.decide(
                self._task, self._facts, self.belief, self.obstructions, plan, self._done
            )
        finally:
            self.journal.planning_s += time.perf_counter() - started
        self.agenda, self.obstructions = decision.agenda, decision.obstructions
        self._origin, self._taken = self._facts, []

    def _attempt(self, entry: Entry) -> Attempt:
        self._visits[self._facts, str(entry.subgoal)] += 1
        attempt = Attempt(entry.subgoal, self._environment.sense().time, len(self.agenda))
        if self._visits[self._facts, str(entry.subgoal)] > _VISITS:
            troubles = [e.trouble for a in self.journal.attempts[-_VISITS:] for e in a.efforts if e.trouble]
            message = f"Going round in circles: {entry.subgoal} was tried {_VISITS} times from one state"
            objects = dict.fromkeys(move.subject for move in entry.subgoal.moves)
            raise HwmError(
                f"{message} ({', '.join(dict.fromkeys(troubles)) or 'it was undone'}).",
                kind="circles",
                objects=objects,
            )
        attempt.forecasts = [(self._done - then, route) for then, route in entry.forecasts]
        self.journal.attempts.append(attempt)
        self._environment.begin(entry.subgoal)
        moves, hints = entry.subgoal.moves, hints_of((entry,))
        attempt.ok = all(self._make(attempt, moves[k:], hints[k:]) for k in range(len(moves)))
        self._environment.end(entry.subgoal)
        attempt.end = self._environment.sense().time
        self.journal.on_event(attempt)
        return attempt

    def _make(self, attempt: Attempt, moves: Sequence[Move], hints: Sequence[Route | None]) -> bool:
        """Make the first of a step's remaining moves. Cheap remedies are tried here, and the rest in `_repair`."""
        move, shunned = moves[0], list[Candidate]()
        for tried in range(_TRIES):
            route = self._imagine([*moves, *moves_of(self.agenda)], [*hints, *hints_of(self.agenda)], shunned)
            if route is None:
                return False
            before = self.belief
            effort = self._track(attempt, route, thinking=len(moves) == 1)
            if effort.trouble is None:
                effort.trouble = self._shortfall(effort, before)
            if effort.trouble is None:
                return True
            if self._has_changed(before) or (move.kind == "place" and self.belief.held != move.subject):
                return False
            shunned += [route.candidate] * (tried > 0)
        return False

    def _imagine(
        self, moves: Sequence[Move], hints: Sequence[Route | None], shunned: Sequence[Candidate]
    ) -> Route | None:
        """A route from what was last seen. If it is not the rehearsed one, the next move is checked with it."""
        routes = self.rehearser.rehearse(self.belief, moves, 1, hints, shunned).routes
        if (
            routes
            and moves[0].kind == "grasp"
            and not (hints[0] and difference(routes[0].candidate, hints[0].candidate) < 0.35)
        ):
            rehearsal = self.rehearser.rehearse(self.belief, moves, 2, hints, shunned)
            routes = rehearsal.routes if rehearsal.dead_end is None else ()
        return routes[0] if routes else None

    def _track(self, attempt: Attempt, route: Route, thinking: bool) -> Effort:
        action, revision = attempt.subgoal.action, None
        due = (
            self._parts.lookahead
            and (self._done + 1) % self._parts.plan_every == 0
            and route.end.held is None
        )
        if thinking and due and action is not None and self.agenda:
            facts, obstructions = self._task.apply(self._facts, action), advance(self.obstructions, action)
            revision = self._background.submit(
                self._slow.revise, self._task, facts, route.end, self.agenda, obstructions, self._done
            )
        expected, trouble = self.fast.track(route, self.belief)
        effort = Effort(route, self.fast.arrivals, trouble)
        attempt.efforts.append(effort)
        # The hand-over is at the end of the move, however long the thinking took, so a seed gives one run.
        if revision is not None and (agenda := revision.result()) and trouble is None:
            first, kept = next(iter(hints_of(agenda)), None), next(iter(hints_of(self.agenda)), None)
            self.journal.rewrites += bool(
                first and kept and difference(first.candidate, kept.candidate) > 0.35
            )
            self.agenda = agenda
        self.belief = self._look(expected)
        return effort

    def _shortfall(self, effort: Effort, before: Belief) -> str | None:
        """The completion check: what is seen is held against the move's fact and its last keyframe."""
        move, belief, scene = effort.route.move, self.belief, self._scene
        if move.kind == "press":
            return (
                None
                if (belief.travel[move.subject] > LATCHED) != (before.travel[move.subject] > LATCHED)
                else "not-pressed"
            )
        assert move.outcome is not None
        if not self._binding.holds(scene, belief, move.outcome):
            self.fast.wait(belief, 0.3)  # It may still be falling into place.
            belief = self.belief = self._look(belief)
            if not self._binding.holds(scene, belief, move.outcome):
                return "missed"
        effort.miss = belief.poses[move.subject].distance(effort.route.end.poses[move.subject])
        if (
            move.kind == "place"
            and move.spot is None
            and effort.miss > 0.3 * min(scene.bodies[move.subject].shape.size[:2])
        ):
            return "askew"
        return None

    def _has_changed(self, before: Belief) -> bool:
        return (
            len(
                {
                    self._binding.reconcile(self._scene, self._facts, belief)
                    for belief in (before, self.belief)
                }
            )
            > 1
        )

    def _finish(self) -> bool:
        """Take the hand away and look once more. True if the goal still holds."""
        if self.journal.attempts and self.belief.held is None:
            self.belief = self._look(self.fast.go_home(self.belief))
            self._repair(self._facts, None)
        return not self.agenda

    def _repair(self, expected: State, failure: str | None) -> None:
        """Bring the agenda in line with what was last seen, by the cheapest means that will do."""
        restoring = bool(self.journal.attempts) and self.journal.attempts[-1].subgoal.action is None
        self._facts = self._observed(expected)
        if (
            self._facts == expected
            and failure is None
            and not restoring
            and (self.agenda or self._task.satisfied(expected))
        ):
            self._restorer.note(self._facts)
            return
        if (
            not restoring
        ):  # Let things come to rest, and get the arm out of the cameras' way if one is missing.
            self.fast.wait(self.belief, 0.4)
            self.belief = self._look(self.belief)
        if self.belief.lost - set(self._given_up):
            self.belief = self._look(self.fast.go_home(self.belief))
            self._give_up(self.belief.lost, "fell off the table")
        self._facts = self._observed(expected)
        differing = ", ".join(format_atom(atom) for atom in sorted(self._facts ^ expected)[:4])
        reason = (
            "; ".join(text for text in (failure, differing and f"not as expected: {differing}") if text)
            or "restored"
        )
        if not self._restore(reason):
            self._restorer.note(self._facts)
            self._replan(reason)

    def _observed(self, expected: State) -> State:
        facts = self._binding.reconcile(self._scene, expected, self.belief)
        gone = self._given_up.keys()
        return frozenset(
            atom for atom in facts if gone.isdisjoint(atom[1:]) or self._binding.meaning(atom) is None
        )

    def _restore(self, reason: str) -> bool:
        """Put a restoring move at the head of the agenda, if one is needed and can be made."""
        subgoals = [
            s for s in self._restorer.subgoals(self.belief) if s.moves[0].subject not in self._given_up
        ]
        for subgoal in subgoals[:12]:
            rehearsal = self.rehearser.rehearse(self.belief, subgoal.moves)
            if rehearsal.dead_end is None:
                self._note("restore", reason)
                self.agenda = (Entry(subgoal, rehearsal.routes), *self.agenda)
                return True
            blockers = self.deliberator.feedback.explain(0, subgoal, rehearsal.dead_end).blockers
            aside = [
                self._restorer.aside(self.belief, n)
                for n in blockers
                if n in self._scene.movable and not self._scene.bodies[n].obstacle
            ]
            subgoals += [other for other in aside if other not in subgoals]
        return False

    def _replan(self, reason: str) -> None:
        # What blocked a step may have moved, so only what is lost stays ruled out.
        self.obstructions = (
            (self.deliberator.feedback.involving(frozenset(self._given_up)),) if self._given_up else ()
        )
        whole = (*self._taken, *actions_of(self.agenda))
        plan = resume(
            self._task.with_init(self._origin), self._facts, whole, len(self._taken), self.obstructions
        )
        self._note("replan" if plan is None else "resume", reason)
        try:
            self._decide(plan)
        except NoPlan as error:
            stray = {name for name in error.objects if name in self._scene.movable} - set(self._given_up)
            stray = {
                name
                for name in stray
                if name in self.belief.poses
                and not self._scene.robot.reaches(self.belief.poses[name].position + (0, 0, 0.05))
            }
            if not stray:
                raise HwmError(
                    f"After {reason}: {error.message}", kind=error.kind, objects=error.objects
                ) from None
            self._give_up(frozenset(stray), "ended up out of reach")
            self._facts = self._observed(self._facts)
            self._replan(reason)

    def _give_up(self, names: frozenset[str], why: str) -> None:
        self._given_up |= {name: why for name in sorted(names) if not self._scene.bodies[name].obstacle}
        self._task = self._binding.task.without_goals_on(self._given_up)

    def _note(self, kind: str, reason: str) -> None:
        self.journal.replans.append(Replan(self._environment.sense().time, kind, reason))
        self.journal.on_event(self.journal.replans[-1])

    def _run_blind(self) -> None:
        """Track what was imagined from the first look, and never look again."""
        for done, entry in enumerate(self.agenda):
            if len(entry.routes) < len(entry.subgoal.moves):
                unseen = entry.subgoal.moves[len(entry.routes)].subject
                raise HwmError(
                    f"{unseen} was hidden at the only look that an open loop takes.",
                    kind="unseen",
                    objects=[unseen],
                )
            attempt = Attempt(
                entry.subgoal, self._environment.sense().time, len(self.agenda) - done - 1, ok=True
            )
            attempt.forecasts = [(done, route) for _, route in entry.forecasts]
            self.journal.attempts.append(attempt)
            self._environment.begin(entry.subgoal)
            for route in entry.routes:
                self.fast.track(route, self.belief)
                attempt.efforts.append(Effort(route, self.fast.arrivals, None))
                self.belief = replace(route.end)
            self._environment.end(entry.subgoal)
            attempt.end = self._environment.sense().time
            self.journal.on_event(attempt)
        if self.agenda and self.belief.held is None:
            self.fast.go_home(self.belief)
