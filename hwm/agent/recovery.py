"""Bringing the agenda back in line with what is seen: by restoring, by skipping or redoing, or by a new plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from hwm.agent.deciding import decide
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Journal, Replan
from hwm.agent.restoring import Restorer
from hwm.agent.state import AgentState
from hwm.errors import HwmError, NoPlan
from hwm.planning.agenda import Entry, actions_of
from hwm.planning.deliberation import Deliberator
from hwm.skills.library import Skills
from hwm.symbolic.order import resume
from hwm.symbolic.task import State, format_atom
from hwm.world.binding import Binding
from hwm.world.scene import Scene

_MOST_RESTORING_TRIED = 12


class Recovery:
    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        state: AgentState,
        deliberator: Deliberator,
        fast: FastLoop,
        journal: Journal,
    ) -> None:
        self._binding, self._scene, self._state = binding, scene, state
        self._fast, self._journal, self._deliberator = fast, journal, deliberator
        self._refiner, self._feedback = deliberator.refiner, deliberator.feedback
        self._restorer = Restorer(binding, scene, skills)
        self._dead_ends: Counter[State] = Counter()
        self.given_up: dict[str, str] = {}
        """The objects whose goals were dropped, and what happened to each."""

    def review(self, attempt: Attempt | None) -> None:
        """Hold the expected facts against the last look, after an attempt or once all is thought done."""
        state, expected = self._state, self._state.facts
        restored = attempt is not None and attempt.subgoal.action is None
        failed = attempt is not None and not attempt.ok
        on_course = bool(state.agenda) or state.task.satisfied(expected)
        if (
            on_course
            and not failed
            and not restored
            and self._observed(expected) == expected
            and not self._newly_lost()
        ):
            self._restorer.note(expected)
            return
        if failed or not restored:  # Let things come to rest first.
            self._fast.tracker.wait(state.belief, 0.4)
            state.belief = self._fast.look(state.belief)
        if self._newly_lost():
            self._step_back()
            self._give_up(self._newly_lost(), "fell off the table")
        state.facts = self._observed(expected)
        reasons = [f"{attempt.subgoal} failed"] if attempt and failed else []
        if differing := sorted(state.facts ^ expected):
            reasons.append(f"not as expected: {', '.join(map(format_atom, differing[:4]))}")
        reason = "; ".join(reasons) or "after a restoring move"
        if not self._restore(reason):
            self._restorer.note(state.facts)
            self._replan(reason)

    def _newly_lost(self) -> list[str]:
        return [
            n
            for n in sorted(self._state.belief.lost)
            if n not in self.given_up and not self._scene.bodies[n].obstacle
        ]

    def _step_back(self) -> None:
        """Get the arm out of the cameras' way, and look again."""
        self._state.belief = self._fast.look(self._fast.go_home(self._state.belief))

    def _observed(self, expected: State) -> State:
        facts, gone = self._binding.reconcile(self._scene, expected, self._state.belief), self.given_up.keys()
        return frozenset(
            atom for atom in facts if gone.isdisjoint(atom[1:]) or not self._binding.meanings(atom)
        )

    def _restore(self, reason: str) -> bool:
        """Put a restoring move at the head of the agenda, if one is needed and can be made."""
        state, scene = self._state, self._scene
        subgoals = [
            s for s in self._restorer.subgoals(state.belief) if s.moves[0].subject not in self.given_up
        ]
        for _, subgoal in zip(range(_MOST_RESTORING_TRIED), subgoals, strict=False):
            refinement = self._refiner.refine(state.belief, subgoal.moves)
            if refinement.dead_end is None:
                self._note("restore", reason)
                state.agenda = (Entry(subgoal, refinement.motion_plans), *state.agenda)
                return True
            for name in self._feedback.explain(0, subgoal, refinement.dead_end).blockers:
                if name in scene.movable and not scene.bodies[name].obstacle:
                    aside = self._restorer.aside(state.belief, name)
                    subgoals += [aside] * (aside not in subgoals)
        return False

    def _replan(self, reason: str) -> None:
        state = self._state
        # What blocked a step may have moved since, so only what is given up stays ruled out.
        state.obstructions = (self._feedback.involving(frozenset(self.given_up)),) if self.given_up else ()
        whole = (*state.taken, *actions_of(state.agenda))
        plan = resume(
            state.task.with_init(state.origin), state.facts, whole, len(state.taken), state.obstructions
        )
        try:
            decide(self._deliberator, state, self._journal, plan)
        except NoPlan as error:
            self._get_unstuck(reason, error)
        else:
            self._note("resume" if plan == actions_of(state.agenda) else "replan", reason)

    def _get_unstuck(self, reason: str, error: NoPlan) -> None:
        state, robot = self._state, self._scene.robot
        self._dead_ends[state.facts] += 1
        placed = [
            n
            for n in self._scene.movable
            if n in state.belief.poses and n not in self.given_up and n in state.task.objects
        ]
        if stray := [
            n
            for n in placed
            if not robot.reaches(state.belief.poses[n].position + (0, 0, 0.05))
            or (error.objects == (n,) and error.kind == "unreachable" and self._dead_ends[state.facts] > 1)
        ]:
            self._give_up(stray, "ended up out of reach")
        elif self._dead_ends[state.facts] > 1:
            message = f"The run cannot go on: {reason}.\n  {error.message}"
            raise HwmError(message, kind=error.kind, objects=error.objects)
        elif state.belief.held is not None:  # Another grasp may do, or the domain has no word for holding.
            self._note("restore", reason)
            subgoal = self._restorer.put_away(state.belief, state.belief.held, [])
            if self._refiner.refine(state.belief, subgoal.moves).dead_end is not None:
                subgoal = self._restorer.aside(state.belief, state.belief.held)
            state.agenda = (Entry(subgoal), *state.agenda)
            return
        else:
            self._step_back()
        state.facts = self._observed(state.facts)
        if not self._restore(reason):
            self._replan(reason)

    def _give_up(self, names: Collection[str], why: str) -> None:
        self.given_up |= dict.fromkeys(names, why)
        self._state.task = self._binding.task.without_goals_on(self.given_up)

    def _note(self, kind: str, reason: str) -> None:
        self._journal.note(Replan(self._fast.tracker.sense().time, kind, reason))
