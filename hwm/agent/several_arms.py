"""The fast loop of a robot with several arms: each has one of its own, and two can make one move together."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from hwm.agent.fast import FastLoop
from hwm.agent.switchboard import Switchboard
from hwm.planning.hand_choice import is_at_rest
from hwm.planning.motion_plan import MotionPlan
from hwm.world.scene import Belief, Scene


class SeveralArms(FastLoop):
    """Hands each motion plan to the loop of the arm that it is for."""

    def __init__(self, scene: Scene, switchboard: Switchboard, loops: Mapping[str, FastLoop]) -> None:
        first = loops[scene.robot.hand]
        self._scene, self.switchboard, self._loops = scene, switchboard, loops
        self.tracker, self.scout, self.arrivals = first.tracker, first.scout, []
        self.look = lambda belief: loops[belief.hand].look(belief)

    def for_hand(self, hand: str) -> FastLoop:
        return self._loops[hand]

    def track(self, motion_plan: MotionPlan, belief: Belief) -> tuple[Belief, str | None]:
        loop = self._loops[hand := motion_plan.end.hand]
        if motion_plan.partner is None:
            result = loop.track(motion_plan, belief.with_hand(self._scene, hand))
        else:
            result = self._together((motion_plan, motion_plan.partner), belief)
        self.arrivals = loop.arrivals
        return result

    def look_around(self, belief: Belief, names: Collection[str]) -> Belief:
        """The other arms go home first, and then make way in their turn."""
        if self.scout is not None:
            return self._loops[belief.hand].look_around(self._home(belief, list(belief.idle_hands)), names)
        belief = self.look(self.go_home(belief))
        for hand in self._loops:
            if all(name in belief.poses or name in belief.lost for name in names):
                break
            if _is_alone(own := belief.with_hand(self._scene, hand)):
                belief = self._loops[hand].look_around(own, names)
        return belief

    def go_home(self, belief: Belief, swing: float = 0.0) -> Belief:
        return self._home(belief, [belief.hand, *belief.idle_hands])

    def _home(self, belief: Belief, hands: list[str]) -> Belief:
        working = belief.hand
        for hand in hands:
            if _is_alone(own := belief.with_hand(self._scene, hand)) and not is_at_rest(
                self._scene, own, hand
            ):
                belief = self._loops[hand].go_home(own)
        return belief.with_hand(self._scene, working)

    def _together(self, plans: tuple[MotionPlan, MotionPlan], belief: Belief) -> tuple[Belief, str | None]:
        """Both begin each segment at one moment. Empty hands come up to a thing one after the other."""
        lead, other = hands = [plan.end.hand for plan in plans]
        arrived, begun, troubles = dict.fromkeys(hands, -1), [-1], list[str]()

        def gate(hand: str, motion_plan: MotionPlan, index: int) -> MotionPlan | str:
            arrived[hand], partner = index, other if hand == lead else lead
            # The second's free path was found with the first at its grasp, where it waits for the lift.
            closes = motion_plan.move.takes and index < len(motion_plan.segments) - 1
            due = (len(motion_plan.segments) - 1 if hand == other else -1) if closes else index
            while arrived[partner] < due and not troubles:
                self.switchboard.pause()
            if (
                hand == other and not closes and begun[0] < index and not troubles
            ):  # The first's turn is over.
                self.switchboard.pause()
            if hand == lead:
                begun[0] = index
            return troubles[0] if troubles else motion_plan

        def job(plan: MotionPlan) -> tuple[Belief, str | None]:
            loop = self._loops[hand := plan.end.hand]
            loop.gate, loop.tracker.is_halted = partial(gate, hand), lambda: bool(troubles)
            try:
                state, trouble = loop.track(plan, belief.with_hand(self._scene, hand))
            finally:
                loop.gate, loop.tracker.is_halted = None, None
            troubles.extend(filter(None, [trouble]))
            return state, trouble

        ends = self.switchboard.at_once({plan.end.hand: partial(job, plan) for plan in plans})
        state, idle = ends[lead][0], ends[other][0].with_hand(self._scene, other)
        own = replace(
            state.idle_hands[other],
            opening=idle.opening,
            held=idle.held,
            joints=idle.joints[self._scene.robot.shared :],
        )
        state = replace(state, idle_hands={**state.idle_hands, other: own})
        if troubles and plans[0].move.takes:  # One hand alone cannot keep it.
            for hand in hands:
                state = self._loops[hand].let_go(state.with_hand(self._scene, hand))
        return state.with_hand(self._scene, lead), next(iter(troubles), None)


def _is_alone(state: Belief) -> bool:
    """Whether the working arm can move without tearing at what another holds."""
    return state.held is None or len(state.holders(state.held)) == 1
