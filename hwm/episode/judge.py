"""The judge: it decides success from the true state, and takes nothing on the agent's word."""

from __future__ import annotations

from dataclasses import dataclass

from hwm.episode.goal import Goal
from hwm.episode.trace import Trace
from hwm.sim.executed import Executed
from hwm.sim.unaided import collapse
from hwm.skills.decomposition import subgoal_of, unmet
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.world.binding import Binding
from hwm.world.relations import Fact
from hwm.world.scene import WorldState
from hwm.world.subgoal import Subgoal

_HAND_AWAY = 0.02  # [m] from everything that can move.


@dataclass(frozen=True)
class Verdict:
    """The judge's decision on an episode, with its reasons against success and the objects that they concern."""

    success: bool
    q_score: float
    """The share of goal atoms that hold."""
    objections: tuple[str, ...]
    objects: tuple[str, ...]


class Judge:
    """Decides from the true state whether the goal is reached.

    It keeps the purely symbolic facts itself, by applying each announced action that it saw carried out.
    """

    def __init__(self, binding: Binding, skills: Skills, world: Executed, trace: Trace) -> None:
        self._binding, self._task, self._world = binding, binding.task, world
        self._state: State = binding.task.init
        self._skills, self._trace = skills, trace
        self._begun: dict[Action, int] = {}
        """The tick at which each action began that is under way, and whose preconditions held."""

    def facts(self) -> State:
        """Return the atoms that are true now.

        Physical ones are read from the world, and the rest are the judge's.
        """
        return self._binding.reconcile(self._world.scene, self._state, self._world.truth(), accidents=True)

    def stated(self) -> frozenset[Fact]:
        """What the task's atoms said of the world when the last step began or ended."""
        return self._binding.facts(self._state)

    def begin(self, subgoal: Subgoal) -> None:
        """Note that the agent begins a step, and whether its action's preconditions truly hold."""
        # Before the first tick the fingers have not yet pressed on what `:init` puts in the hand.
        states = [self._state]
        if self._world.ticks:
            self._state = self._binding.reconcile(self._world.scene, self._state, self._world.truth())
            states = [self._state, self.facts()]  # A precondition may count on an accident, or overlook it.
        if len(held := self._world.truly_held()) > 1 and None in held.values():
            states += [self._binding.with_a_free_hand(state) for state in states]
        if (action := subgoal.action) is not None:
            self._begun.pop(action, None)
            if any(self._task.applicable(state, action) for state in states):
                self._begun[action] = self._world.ticks

    def end(self, subgoal: Subgoal) -> None:
        """Apply the action that was begun if its preconditions held, and all that it stands for truly happened.

        Of an announcement, only the action's name is used. What it stands for is worked out here.
        """
        action = subgoal.action
        if action is not None and action in self._begun and self._was_done(action, self._begun.pop(action)):
            self._state = self._task.apply(self._state, action)

    def _was_done(self, action: Action, began: int) -> bool:
        binding, scene, truth = self._binding, self._world.scene, self._world.truth()
        subgoal = subgoal_of(binding, scene, self._skills, self._state, action)
        history = self._trace.states(scene, began)
        # A later move on the same thing, as a place after a grasp, undoes the effects of an earlier one.
        last = {
            move.handled if move.releases or move.takes else move: move for move in subgoal.moves
        }.values()
        return (
            unmet(binding, scene, subgoal, truth) is None
            and all(self._skills.of(move).witnessed(scene, history, move) for move in subgoal.moves)
            and all(binding.holds(scene, truth, fact) for move in last for fact in move.effects)
        )

    def verdict(self, restless: tuple[str, ...]) -> Verdict:
        """Judge the present state: the goal holds, all is at rest, and an empty hand is clear of the objects.

        `restless` names whatever has not been still for the last second.
        """
        stage, truth = self._world.stage, self._world.truth()
        goal = Goal(self._binding, self._world.scene, self._state, truth)
        objections, objects = list(goal.objections()), list(goal.culprits())
        objections += [f"{name} is not at rest" for name in restless]
        for limb in (stage.limbs[hand] for hand, held in self._world.truly_held().items() if held is None):
            near = [n for n in stage.scene.movable if stage.gap(stage.robot, n, _HAND_AWAY, limb) is not None]
            objections += [f"the hand is still at {name}" for name in near]
            objects += near
        if not objections and self._world.leans_on_aids():
            return self._unaided_verdict(truth)
        names = tuple(dict.fromkeys([*objects, *restless]))
        return Verdict(not objections, goal.share(), tuple(objections), names)

    def share(self) -> float:
        """The share of the goal that holds now, at rest or not."""
        return Goal(self._binding, self._world.scene, self._state, self._world.truth()).share()

    def _unaided_verdict(self, truth: WorldState) -> Verdict:
        """Judge a reached goal again, after whatever only the simulator's rolling friction holds up has fallen."""
        fallen, end = collapse(self._world.scene, truth)
        goal = Goal(self._binding, self._world.scene, self._state, end)
        if not fallen or goal.holds():
            return Verdict(True, 1.0, (), ())
        cause = f"only the simulator's rolling friction holds up {', '.join(fallen)}"
        objections = (cause, *(f"without it, {objection}" for objection in goal.objections()))
        return Verdict(False, goal.share(), objections, tuple(dict.fromkeys([*fallen, *goal.culprits()])))
