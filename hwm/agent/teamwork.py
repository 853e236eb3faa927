"""Several arms at once: each takes the next chore that it can do, and that waits for no other."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from hwm.agent.deciding import planning
from hwm.agent.execution import Executor
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Journal
from hwm.agent.learning import Learner
from hwm.agent.right_of_way import Claim, meet, swept_by
from hwm.agent.several_arms import SeveralArms
from hwm.agent.state import AgentState
from hwm.planning.agenda import Entry, hints_of, with_motion_plans
from hwm.planning.hand_choice import gets_to, is_at_rest
from hwm.planning.independence import Chore, chores_of
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.options import Options
from hwm.planning.passages import withdrawal
from hwm.planning.query import Query
from hwm.planning.refinement import Refiner
from hwm.sampling.counts import FEW
from hwm.skills.library import Skills
from hwm.world.arms import as_if_withdrawn
from hwm.world.binding import Binding
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class Teamwork:
    """Has the arms work through the chores at the head of the agenda. `attempting` announces and records a step."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        refiner: Refiner,
        fast: SeveralArms,
        journal: Journal,
        learner: Learner | None,
        attempting: Callable[[Entry], AbstractContextManager[Attempt]],
    ) -> None:
        self.binding, self.scene, self.skills, self.refiner = binding, scene, skills, refiner
        self.fast, self.journal, self.learner, self.attempting = fast, journal, learner, attempting
        self.lanes: dict[str, Lane] = {}
        self.waiting: list[Chore] = []
        self.done: set[Chore] = set()
        self.attempts: dict[Entry, Attempt] = {}
        self.owners: dict[str, str] = {}
        """For each thing that has been handled, the hand that did so last, and so knows best where it is."""

    def work(self, state: AgentState, visit: Callable[[Entry], None]) -> list[Attempt]:
        """The attempts that were made. There are none unless two hands have something to do side by side."""
        scene, first = self.scene, len(self.journal.attempts)
        chores = chores_of(self.binding, scene, state.belief, state.agenda, state.obstructions)
        self.waiting, self.done, self.attempts, self.owners = chores, set(), {}, {}
        self.lanes = {hand: Lane(self, hand, state) for hand in scene.robot.arms}
        ready = [[chore for chore in chores if lane.may_take(chore)] for lane in self.lanes.values()]
        if sum(map(bool, ready)) < 2 or len({chore for own in ready for chore in own}) < 2:
            return []
        self.fast.switchboard.at_once({hand: lane.work for hand, lane in self.lanes.items()})
        belief, agenda = self.lanes[state.belief.hand].outlook(), state.agenda
        state.belief, state.agenda = self.fast.look(belief), ()
        for entry in agenda:
            attempt = self.attempts.get(entry)
            if attempt is not None and attempt.ok and entry.subgoal.action is not None:
                state.complete(entry.subgoal.action)
            else:
                state.agenda += (entry,)
            if attempt is not None and not attempt.ok:
                visit(entry)
        return self.journal.attempts[first:]

    @property
    def has_failed(self) -> bool:
        return any(attempt.end and not attempt.ok for attempt in self.attempts.values())


class Lane(FastLoop):
    """One arm's part in the teamwork, with a belief of its own. It is the fast loop of its own executor."""

    def __init__(self, team: Teamwork, hand: str, whole: AgentState) -> None:
        self._team, self._hand, self._loop = team, hand, team.fast.for_hand(hand)
        self._scene, self.tracker, self.scout, self.arrivals = (
            team.scene.for_hand(hand),
            self._loop.tracker,
            None,
            [],
        )
        self.inspector = self._loop.inspector
        self.look = lambda expected: self._with_the_others(self._loop.look(self._with_the_others(expected)))
        self._state = replace(whole, belief=whole.belief.with_hand(self._scene, hand), agenda=(), taken=[])
        self.options = _LaneOptions(self._scene, team.skills, team.refiner.options.for_hand(hand))
        self._refiner = Refiner(self._scene, self.options, team.refiner.breadth)
        self._refused: set[Chore] = set()
        self.claim: Claim | None = None
        self.is_waiting = self.is_busy = False
        """Whether it waits for another arm to make way, and whether it is at a chore."""

    def may_take(self, chore: Chore) -> bool:
        team, belief = self._team, self._state.belief
        is_own = chore.is_for_one_hand and chore.hands <= {self._hand} and chore not in self._refused
        if not is_own or not team.done.issuperset(chore.after):
            return False
        return all(gets_to(self._scene, belief, move, self._hand) for move in chore.moves)

    def work(self) -> None:
        """Until no arm has a chore left that it may take, or a step has failed."""
        team, state = self._team, self._state
        executor = _LaneExecutor(
            team.binding,
            self._scene,
            team.skills,
            state,
            self._refiner,
            self,
            None,
            team.journal,
            team.learner,
        )
        while True:
            done = len(team.done)
            if not team.has_failed and (chosen := self._chosen()) is not None:
                self._do(executor, *chosen)
            elif any(lane.is_busy for lane in self._others):
                self.make_way()
                while done == len(team.done) and any(lane.is_busy for lane in self._others):
                    if any(lane.is_waiting for lane in self._others):
                        self.make_way()
                    team.fast.switchboard.pause()
            else:
                return

    def outlook(self) -> Belief:
        """Its belief, with each other arm and what that handles where its claim ends."""
        self._state.belief = self._with_the_others(self._state.belief)
        return self._state.belief

    def track(self, motion_plan: MotionPlan, belief: Belief) -> tuple[Belief, str | None]:
        earlier = [lane.claim for lane in self._others if lane.claim is not None]
        claim = self.claim = Claim(motion_plan, self._loop, earlier)
        self._loop.gate = lambda _, index: claim.gate(self._scene, self._team.fast.switchboard.pause, index)
        try:
            self._state.belief, trouble = self._loop.track(motion_plan, belief)
        finally:
            self._loop.gate, self.claim = None, None
        claim.is_over, claim.is_broken, self.arrivals = (
            trouble is None,
            trouble is not None,
            self._loop.arrivals,
        )
        return self._state.belief, trouble

    def look_around(self, belief: Belief, names: Collection[str]) -> Belief:
        self._state.belief = belief
        self.make_way()
        return self.look(self._state.belief)

    def make_way(self) -> bool:
        """Go home. False if it is there already, or cannot."""
        if is_at_rest(self._scene, self.outlook(), self._hand):
            return False
        way = withdrawal(self._scene, self.tracker.collisions, self._state.belief)
        return isinstance(way, MotionPlan) and self.track(way, self._state.belief)[1] is None

    def is_clear(self, motion_plan: MotionPlan) -> bool:
        """Whether a way keeps clear of the other arms where their claims end."""
        swept, belief = swept_by(motion_plan), self.outlook()
        for lane in self._others:
            theirs = belief.with_hand(self._scene, lane._hand)
            near = lane.tracker.collisions.world.surroundings(theirs, theirs.opening, theirs.held)
            if not is_at_rest(self._scene, belief, lane._hand) and meet(
                swept, near.swept(theirs.joints[None])
            ):
                return False
        return True

    def wait_for_a_change(self) -> bool:
        """Until another arm is bound somewhere else. False if none is going to be."""
        claims, self.is_waiting = [lane.claim for lane in self._others], True
        try:
            # One that has nothing to do makes way as soon as it has its turn.
            for tick in itertools.count():
                if any(x.claim not in (None, claim) for x, claim in zip(self._others, claims, strict=True)):
                    return True
                if all(x.is_waiting or (tick and not (x.claim or x.is_busy)) for x in self._others):
                    break
                self._team.fast.switchboard.pause()
            return False
        finally:
            self.is_waiting = False

    @property
    def _others(self) -> list[Lane]:
        return [lane for lane in self._team.lanes.values() if lane is not self]

    def _chosen(self) -> tuple[Chore, tuple[Entry, ...]] | None:
        """A chore with its steps as this hand would do them. Those that no other hand could take come first."""
        team, belief = self._team, self.outlook()

        def order(chore: Chore) -> tuple[bool, bool, float]:
            planned = chore.entries[0].motion_plans[0].end.hand
            return (
                any(lane.may_take(chore) for lane in self._others),
                planned != self._hand,
                belief.poses[chore.moves[0].subject].distance(self._scene.robot.stance),
            )

        for chore in sorted(filter(self.may_take, team.waiting), key=order) if belief.held is None else ():
            later = [move for other in team.waiting if other is not chore for move in other.moves]
            hints = [x if x and x.end.hand == self._hand else None for x in hints_of(tuple(chore.entries))]
            with planning(team.journal):
                count = len(chore.moves)
                found = self._refiner.refine(belief, [*chore.moves, *later], count, hints, backtracks=FEW)
            if len(found.motion_plans) == count and all(x.works and not x.harm for x in found.motion_plans):
                return chore, with_motion_plans(tuple(chore.entries), found.motion_plans, self._state.done)
            self._refused.add(chore)
        return None

    def _do(self, executor: Executor, chore: Chore, entries: tuple[Entry, ...]) -> None:
        team, state = self._team, self._state
        team.waiting, self.is_busy = [each for each in team.waiting if each is not chore], True
        team.owners |= {
            name: self._hand for move in chore.moves for name in (move.subject, move.handled, *move.along)
        }
        for number, (planned, entry) in enumerate(zip(chore.entries, entries, strict=True), 1):
            state.agenda = (*entries[number:], *(each for other in team.waiting for each in other.entries))
            with team.attempting(entry) as attempt:
                team.attempts[planned] = attempt
                attempt.ok = executor.carry_out(attempt, entry.subgoal.moves, hints_of((entry,)))
                # The agenda keeps all of the team's steps until it is through.
                attempt.left -= sum(each.ok for each in team.attempts.values())
            if not attempt.ok:
                break
        else:
            team.done.add(chore)
        self.is_busy = False

    def _with_the_others(self, belief: Belief) -> Belief:
        for lane in self._others:
            theirs = lane._state.belief if lane.claim is None else lane.claim.motion_plan.end
            names = {name for name, hand in self._team.owners.items() if hand == lane._hand}
            merged: dict[str, Any] = {
                key: {x: v for x, v in getattr(belief, key).items() if x not in names}
                | {x: v for x, v in getattr(theirs, key).items() if x in names}
                for key in ("poses", "travel", "points", "shapes", "physics", "particles")
            }
            hand = theirs.with_hand(self._scene, self._hand).idle_hands[lane._hand]
            lost = (belief.lost - names) | (theirs.lost & names)
            belief = replace(belief, **merged, lost=lost, idle_hands={**belief.idle_hands, lane._hand: hand})
        return belief


class _LaneOptions(Options):
    """One arm's options, as if the others had made way. Only from the state `exact` are they where that has them."""

    def __init__(self, scene: Scene, skills: Skills, own: Options) -> None:
        super().__init__(scene, skills, own.checker, own.predictors)
        self._own = own
        self.exact: Belief | None = None

    def note_failure(self, state: Belief, motion_plan: MotionPlan) -> None:
        self._own.note_failure(state, motion_plan)

    def of(self, query: Query) -> Iterator[MotionPlan]:
        if query.state is not self.exact:
            query.state = as_if_withdrawn(self._scene, query.state)
        return self._own.of(query)


class _LaneExecutor(Executor):
    """Where another arm is going to stand in a move's way, it waits for that to go on, and else goes round it."""

    def _when_free(
        self, moves: Sequence[Move], hints: Sequence[MotionPlan | None], tabu: Sequence[Candidate]
    ) -> MotionPlan | None:
        lane, has_waited = self._fast, False
        assert isinstance(lane, Lane)
        while True:
            lane.outlook()
            if (direct := super()._when_free(moves, hints, tabu)) is None or lane.is_clear(direct):
                return direct
            hints = [direct, *hints[1:]]
            if not has_waited and (has_waited := lane.wait_for_a_change()):
                continue
            lane.options.exact = lane.outlook()
            if (roundabout := super()._when_free(moves, hints, tabu)) is not None:
                return roundabout
            if not (lane.wait_for_a_change() or lane.make_way()):
                return None
