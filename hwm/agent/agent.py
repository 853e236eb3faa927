"""The agent's loop: perceive, plan, imagine, check, track, look, and repair or go on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from hwm.agent.deciding import decide
from hwm.agent.execution import Executor
from hwm.agent.journal import Attempt, Effort, Journal
from hwm.agent.learning import Learner
from hwm.agent.parts import Parts, fast_loop_of, options_of
from hwm.agent.recovery import Recovery
from hwm.agent.several_arms import SeveralArms
from hwm.agent.slow import SlowLoop
from hwm.agent.state import AgentState
from hwm.agent.teamwork import Teamwork
from hwm.errors import HwmError
from hwm.imagination.particles import with_first_particles
from hwm.perception.estimator import first_belief
from hwm.planning.agenda import Agenda, Entry, actions_of, agenda_for, hints_of, moves_of
from hwm.planning.candidates import alike
from hwm.planning.deliberation import Deliberator
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.refinement import Refiner
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.planner import SymbolicPlanner
from hwm.symbolic.task import Plan
from hwm.symbolic.validation import InvalidPlan, validate
from hwm.world.binding import Binding
from hwm.world.protocols import Environment, Twin
from hwm.world.relations import PLACES, Fact, is_free
from hwm.world.scene import Belief, Scene

_RECENT = 5  # Attempts whose troubles say why the agent goes round in circles.


class Agent:
    """Does a task from pictures and senses alone: it plans, acts, looks again, and recovers."""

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
        facts: State | None = None,
    ) -> None:
        """It starts from `facts`, or else `:init`. `check_in` is called often while thinking, and may raise."""

        self._scene, self._environment, self._parts, self.journal = scene, environment, parts, journal
        self._state = state = AgentState(
            binding.task,
            binding.task.init if facts is None else facts,
            with_first_particles(scene, first_belief(scene, environment.sense()), rng),
        )
        skills, breadth = parts.skills, parts.breadth
        options = options_of(binding, scene, twin, parts, check_in)
        refiner = Refiner(scene, options, breadth)
        self.deliberator = Deliberator(
            binding, scene, skills, parts.planner, refiner, parts.invents, not parts.open_loop
        )
        self.fast = fast_loop_of(scene, environment, parts, options, rng, self._told_place, journal)
        self.tracker, learner = self.fast.tracker, Learner(scene, rng) if parts.learns else None
        self._slow = SlowLoop(binding, scene, skills, refiner, self.deliberator.rules, parts.foresight)
        self._executor = Executor(
            binding, scene, skills, state, refiner, self.fast, self._slow, journal, learner
        )
        self._teamwork = None
        if isinstance(self.fast, SeveralArms) and parts.works_at_once and not scene.robot.shared:
            self._teamwork = Teamwork(
                binding, scene, skills, refiner, self.fast, journal, learner, self._attempting
            )
        self._recovery = Recovery(binding, scene, skills, state, self.deliberator, self.fast, journal)
        self._visits: Counter[tuple[State, str]] = Counter()
        self._binding, self._has_looked = binding, False

    @property
    def belief(self) -> Belief:
        return self._state.belief

    @property
    def facts(self) -> State:
        return self._state.facts

    @property
    def agenda(self) -> Agenda:
        return self._state.agenda

    @property
    def obstructions(self) -> tuple[Obstruction, ...]:
        return self._state.obstructions

    def survey(self) -> Belief:
        """The first look, which is taken only once."""
        if not self._has_looked:
            seen, self._has_looked = self.fast.look(self._state.belief), True
            told = self._binding.facts(self._state.facts)
            unseen = {
                x: 1.0 for x in self._scene.jointed if x not in seen.points and Fact("open", (x,)) in told
            }
            self._state.belief = replace(seen, travel={**seen.travel, **unseen})
            if isinstance(self.fast, SeveralArms):
                self.fast.switchboard.keep_hold(seen)
        return self._state.belief

    def prepare(
        self,
        plan: Plan | None = None,
        obstructions: Sequence[Obstruction] = (),
        planner: SymbolicPlanner | None = None,
    ) -> Agenda:
        """Find a plan that geometry agrees with, by `planner` if one is given. Nothing moves. Raises `NoPlan`."""
        state = self._state
        state.belief, state.obstructions = self.survey(), tuple(obstructions)
        if not all(body.located for body in self._scene.bodies.values()):
            state.facts = self._binding.reconcile(self._scene, state.facts, state.belief)
        # What was only caught sight of rules out no plan before the robot has gone to look at it.
        seen, state.belief = state.belief, replace(state.belief, glimpses={})
        try:
            decide(self.deliberator, state, self.journal, plan, planner)
        except InvalidPlan as error:
            self.journal.plan = error.plan
            raise
        except HwmError:
            self.journal.plan = self.deliberator.first_tried or ()
            raise
        finally:
            state.belief = seen
        self.journal.plan = actions_of(state.agenda)
        return state.agenda

    def ways(self, action: Action, most: int) -> list[tuple[MotionPlan, ...]]:
        """Different motion plans for an action's moves, from the state as it is believed."""
        agenda = self._beginning_with(action)
        count, moves, hints = len(agenda[0].subgoal.moves), moves_of(agenda), hints_of(agenda)
        found: list[tuple[MotionPlan, ...]] = []
        while count and len(found) < most:
            others = [way[0].candidate for way in found]
            way = self.deliberator.refiner.refine(self.belief, moves, count, hints, others).motion_plans
            if len(way) < count or any(alike(way[0].candidate, other) for other in others):
                break
            found.append(way)
        return found if count else [()]

    def run(self, action: Action | None = None) -> None:
        """Carry the agenda out, or else try `action` alone. Raises an `HwmError` that says why it has to stop."""
        if self._parts.open_loop:
            self._run_blind()
            return
        state = self._state
        if not self.journal.attempts:
            self._recovery.begin()
        if action is not None:
            self._restore()
            state.agenda = self._beginning_with(action)
            self._step()
            self._restore()
        while state.agenda and action is None:
            if self._teamwork is not None and (attempts := self._teamwork.work(state, self._count_visit)):
                self._review(min(attempts[::-1], key=lambda attempt: attempt.ok))
            else:
                self._step()
        if not state.agenda and (given_up := self._recovery.given_up):
            reasons = "; ".join(f"{name} {why}" for name, why in given_up.items())
            did_some = any(attempt.ok for attempt in self.journal.attempts)
            outcome = "The rest of the goal was done, but" if did_some else "No step could be done:"
            raise HwmError(f"{outcome} {reasons}.", kind="lost", objects=given_up)

    def close(self) -> None:
        self._slow.close()

    def _step(self) -> None:
        state = self._state
        if self._recovery.seeks(state.agenda[0]):
            return
        entry, state.agenda = state.agenda[0], state.agenda[1:]
        self._count_visit(entry)
        with self._attempting(entry) as attempt:
            attempt.ok = self._executor.carry_out(attempt, entry.subgoal.moves, hints_of((entry,)))
        if entry.subgoal.action is not None and attempt.ok:
            state.complete(entry.subgoal.action)
        elif entry.subgoal.action is not None:
            state.agenda = (entry, *state.agenda)
        if attempt.ok and state.agenda and state.agenda[0].is_forestalled:
            return
        self._review(attempt)

    def _review(self, attempt: Attempt) -> None:
        state = self._state
        self._recovery.review(attempt)
        for hand in () if state.agenda else list(state.belief.hands):
            own = state.belief.with_hand(self._scene, hand)
            # Take the hand away, and look again. On a base, a lone hand draws its load in too.
            if is_free(self._scene, replace(own, idle_hands={})) or (own.held and self._carries_alone):
                state.belief = self.fast.for_hand(hand).step_away(own)
        if not state.agenda and state.belief.holders(None):
            state.belief = self.fast.look(state.belief)
            self._recovery.review(None)

    @property
    def _carries_alone(self) -> bool:
        return bool(self._scene.robot.shared) and not self._scene.robot.arms

    def _told_place(self, name: str) -> Fact | None:
        """Where the task has a thing. A body says more than a region, and that more than the ground."""
        scene, facts = self._scene, sorted(self._binding.facts(self._state.facts))
        places = [f for f in facts if f.relation in PLACES and not f.negated and f.args[0] == name]
        places = [fact for fact in places if fact.args[1] in scene.bodies and scene.bodies[name].located]
        return min(
            places,
            key=lambda f: (f.args[1] in scene.grounds, scene.bodies[f.args[1]].shape.is_region),
            default=None,
        )

    def _restore(self) -> None:
        """Make the moves that are due and that no action stands for."""
        while self.agenda and self.agenda[0].subgoal.action is None:
            self._step()

    def _beginning_with(self, action: Action) -> Agenda:
        """The agenda with an action brought forward, or that action alone if the rest would then fail."""
        state, rest = self._state, list(actions_of(self.agenda))
        if self.agenda and self.agenda[0].subgoal.action == action:
            return self.agenda
        if action in rest:
            rest.remove(action)
        plan = (action,) if validate(state.task.with_init(state.facts), (action, *rest)) else (action, *rest)
        agenda = agenda_for(self._binding, self._scene, self._parts.skills, state.facts, state.belief, plan)
        return self.deliberator.repairer.refine(state.belief, agenda, ())[0]

    @contextmanager
    def _attempting(self, entry: Entry) -> Iterator[Attempt]:
        attempt = Attempt(entry.subgoal, self._environment.sense().time, len(self._state.agenda))
        attempt.forecasts = [(self._state.done - then, motion_plan) for then, motion_plan in entry.forecasts]
        self.journal.attempts.append(attempt)
        self._environment.begin(entry.subgoal)
        yield attempt
        self._environment.end(entry.subgoal)
        attempt.end = self._environment.sense().time
        self.journal.on_event(attempt)

    def _count_visit(self, entry: Entry) -> None:
        key = self._state.facts, str(entry.subgoal)
        self._visits[key] += 1
        if self._visits[key] <= (most := self._parts.visits):
            return
        objects = dict.fromkeys(move.subject for move in entry.subgoal.moves)
        troubles = [e.trouble for a in self.journal.attempts[-_RECENT:] for e in a.efforts if e.trouble]
        why = ", ".join(dict.fromkeys(troubles)) or "it did not last"
        message = f"Going round in circles: {entry.subgoal} was tried {most} times from one state ({why})."
        raise HwmError(message, kind="circles", objects=objects)

    def _run_blind(self) -> None:
        """Track what was imagined from the first look, and never look again."""
        state = self._state
        while state.agenda:
            entry, state.agenda = state.agenda[0], state.agenda[1:]
            if len(entry.motion_plans) < len(entry.subgoal.moves):
                unseen = entry.subgoal.moves[len(entry.motion_plans)].subject
                message = f"{unseen} was hidden at the only look that an open loop takes."
                raise HwmError(message, kind="unseen", objects=[unseen])
            with self._attempting(entry) as attempt:
                for motion_plan in (each for own in entry.motion_plans for each in own.in_order):
                    self.fast.track(motion_plan, state.belief)
                    attempt.efforts.append(Effort(motion_plan, self.fast.arrivals, None))
                    state.belief = motion_plan.end
                attempt.ok, state.done = True, state.done + 1
        if state.done and not state.belief.in_hands:
            self.fast.go_home(state.belief)
