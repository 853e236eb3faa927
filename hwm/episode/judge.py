"""The judge: it decides success from the true state, and takes nothing on the agent's word."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from hwm.sim.simulator import Simulator
from hwm.symbolic.task import State, format_atom
from hwm.world.binding import Binding
from hwm.world.subgoal import Subgoal

_HAND_AWAY = 0.02  # [m] from everything that can move.


@dataclass(frozen=True)
class Verdict:
    success: bool
    q_score: float
    """The share of goal atoms that hold."""
    objections: tuple[str, ...]
    objects: tuple[str, ...]


class Judge:
    """It keeps the purely symbolic facts itself."""

    def __init__(self, binding: Binding, simulator: Simulator) -> None:
        self._binding, self._task, self._simulator = binding, binding.task, simulator
        self._state: State = binding.task.init
        self._allowed = False
        self._presses: Counter[str] = Counter()

    def facts(self) -> State:
        """What is true now."""
        return self._binding.reconcile(self._simulator.scene, self._state, self._simulator.truth())

    def begin(self, subgoal: Subgoal) -> None:
        # Before the first tick the fingers have not yet pressed on what `:init` puts in the hand.
        self._state = self.facts() if self._simulator.ticks else self._state
        self._allowed = subgoal.action is not None and self._task.applicable(self._state, subgoal.action)
        self._presses = self._simulator.presses.copy()

    def end(self, subgoal: Subgoal) -> None:
        """Apply the action if its preconditions held, its press happened and its physical effects came true."""
        if not self._allowed or subgoal.action is None:
            return
        self._allowed = False
        event = self._binding.event(subgoal.action)
        if event is not None and self._simulator.presses[event.args[0]] == self._presses[event.args[0]]:
            return
        scene, truth = self._simulator.scene, self._simulator.truth()
        outcomes = {move.subject: move.outcome for move in subgoal.moves}.values()
        if all(self._binding.holds(scene, truth, fact) for fact in outcomes if fact):
            self._state = self._task.apply(self._state, subgoal.action)

    def verdict(self, restless: tuple[str, ...]) -> Verdict:
        """`restless` names whatever has not been still for the last second."""
        facts, stage, held = self.facts(), self._simulator.stage, self._simulator.truly_held()
        missed = [(atom, wanted) for atom, wanted in self._task.goal_literals if (atom in facts) != wanted]
        objections = [
            f"{format_atom(atom)} {'does not hold' if wanted else 'holds'}" for atom, wanted in missed
        ]
        objects = [name for atom, _ in missed for name in atom[1:]]
        if not missed and not self._task.satisfied(facts):
            objections.append("the goal does not hold")
        objections += [f"{name} is not at rest" for name in restless]
        if held is None:
            near = [n for n in stage.scene.movable if stage.gap(stage.robot, n, _HAND_AWAY) is not None]
            objections += [f"the hand is still at {name}" for name in near]
            objects += near
        names = tuple(dict.fromkeys([*objects, *restless]))
        return Verdict(not objections, self._task.goal_share(facts), tuple(objections), names)
