"""Which of several hands makes a move, and whether the others have to get out of its way first."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, islice, takewhile

import numpy as np

from hwm.collision.tolerances import FOREARM, SAME_TURN
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.options import Options
from hwm.planning.passages import resting_posture, withdrawal
from hwm.planning.query import Query
from hwm.planning.two_handed import TwoHanded
from hwm.sampling.counts import FEW, SEVERAL
from hwm.sampling.directions import ALIKE, DIAGONAL, LEVEL, STEEP
from hwm.sampling.stances import misfits, worksite_of
from hwm.skills.library import Skills
from hwm.world.arms import arm_name
from hwm.world.bearing import TOUCH
from hwm.world.keyframe import Candidate
from hwm.world.relations import support
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move
from hwm.world.surfaces import meeting_place

# [m] from where a hand is to work, within which an idle one is in its way or in the cameras'.
_ELBOW_ROOM = FOREARM


def gets_to(scene: Scene, state: Belief, move: Move, hand: str) -> bool:
    """Whether an arm reaches where a move is made. So it does on a base, and if that has not been seen."""
    robot, site = scene.robot.arm_of(hand), worksite_of(scene, state, move)
    if site is None or robot.shared or move.target in scene.grounds or move.is_between_hands:
        return True
    spots = site.spots[np.argsort(np.linalg.norm(site.spots[:, :2] - robot.base, axis=1))]
    reached = map(robot.reaches, spots if site.needs_all else spots[:: 1 + len(spots) // SEVERAL])
    return all(reached) if site.needs_all else any(reached)


def _is_near(scene: Scene, state: Belief, move: Move, hand: str) -> bool:
    """Whether a hand is in the way of another that is to make a move."""
    site, tool = worksite_of(scene, state, move), state.with_hand(scene, hand).tool(scene).position
    if move.partner is not None:
        return bool(math.dist(meeting_place(scene, state, move.partner).position[:2], tool[:2]) < _ELBOW_ROOM)
    if site is None or move.target in scene.grounds:
        return True
    return bool(np.linalg.norm(site.spots - tool, axis=1).min() < _ELBOW_ROOM)


def is_at_rest(scene: Scene, state: Belief, hand: str) -> bool:
    own = state.with_hand(scene, hand)
    return bool(np.abs(own.joints - resting_posture(scene, own)).max() < ALIKE)


class HandChoice(Options):
    """The ways of all arms. `options_for` makes one arm's, given its scene and these as their lead."""

    def __init__(
        self, scene: Scene, skills: Skills, options_for: Callable[[Scene, Options], Options]
    ) -> None:
        self._arms = {hand: options_for(scene.for_hand(hand), self) for hand in scene.robot.arms}
        first = self._arms[scene.robot.hand]
        super().__init__(scene, skills, first.checker, first.predictors)
        self._two_handed = TwoHanded(scene, skills, self._arms)

    def for_hand(self, hand: str) -> Options:
        return self._arms[hand]

    def renew(self) -> None:
        for options in self._arms.values():
            options.renew()

    def note_failure(self, state: Belief, motion_plan: MotionPlan) -> None:
        self._arms[motion_plan.end.hand].note_failure(state, motion_plan)

    def of(self, query: Query) -> Iterator[MotionPlan]:
        state, move = query.state, query.move
        if move.is_drive:  # Whatever the hands hold comes along.
            yield from self._by(
                state.hand, replace(query, move=replace(move, held_before=state.held, held_after=state.held))
            )
            return
        hands = [
            hand
            for hand in self._arms
            if hand in state.holders(move.held_before) and hand in (move.hands or [hand])
        ]
        if len(hands) < max(1, len(move.hands)):
            query.rejections.append(Rejection("hand-busy", frozenset(state.in_hands), state))
        elif (
            move.held_before is not None
            and len(state.holders(move.held_before)) > 1
            and not move.is_letting_go
        ):
            yield from self._two_handed.places(query)
        elif len(move.hands) > 1:
            yield from self._two_handed.grasps(query, hands)
        elif move.held_before is None:
            yield from self._by_a_free_hand(query, hands)
        elif self._is_for_another(state, move, hands[0]):
            query.state = state.with_hand(self._scene, hands[0])
            query.rejections.append(Rejection("other-hand", state=query.state))
        else:
            query.state = state.with_hand(self._scene, hands[0])
            yield from self._by(hands[0], query)

    def _by_a_free_hand(self, query: Query, hands: list[str]) -> Iterator[MotionPlan]:
        """A few ways of each hand in turn. Where one hand would let a thing slip or swing, two come first."""
        state, move, hint = query.state, query.move, query.hint
        following = next(iter(_ahead(move, query.later)), None)
        if move.takes and following is not None and following.hands:
            hands = [hand for hand in hands if hand in following.hands] or hands
        may_join = move.takes and len(hands) > 1 and not move.is_in_strokes and not move.is_between_hands
        together = self._two_handed.grasps(query, hands) if may_join else iter(())
        if hint is not None and hint.partner is not None:
            yield from together
        ranks = {
            hand: self._rank(state, move, following if move.takes else None, hand, hint) for hand in hands
        }
        best = min(ranks.values())[:2]
        ways = [
            self._by(hand, query) for hand in sorted(hands, key=ranks.__getitem__) if ranks[hand][:2] == best
        ]
        rest = (self._by(hand, query) for hand in hands if ranks[hand][:2] != best and not ranks[hand][0])
        for way in chain(_in_turn(ways), chain.from_iterable(rest)):
            if not way.works or way.harm or (may_join and _swings(self._scene, way)):
                yield from together
            yield way
        if any(each.cause in ("too-heavy", "harm") for each in query.rejections):
            yield from together

    def _rank(
        self, state: Belief, move: Move, following: Move | None, hand: str, hint: MotionPlan | None
    ) -> tuple[bool, bool, bool, float]:
        """A hand is the better for reaching the thing, then its place, for being chosen before, and for ease."""
        scene, robot, moves = self._scene, self._scene.robot.arm_of(hand), [move, following or move]
        sites = (worksite_of(scene, state, each) for each in moves if each.target not in scene.grounds)
        shoulder = state.with_hand(scene, hand).base(scene).position[None, :2]
        unease = sum(min(1.0, float(misfits(robot, shoulder, site)[0])) for site in sites if site is not None)
        here, there = (gets_to(scene, state, each, hand) for each in moves)
        return not here, not there, hint is None or hint.end.hand != hand, unease

    def _is_for_another(self, state: Belief, move: Move, hand: str) -> bool:
        if not move.releases or gets_to(self._scene, state, move, hand):
            return False
        return any(gets_to(self._scene, state, move, other) for other in self._arms if other != hand)

    def _by(self, hand: str, query: Query) -> Iterator[MotionPlan]:
        """With the other arms where they are, unless they are near. If one is then in the way, it withdraws."""
        scene, state, move = self._scene, query.state.with_hand(self._scene, hand), query.move
        later = _ahead(move, query.later)
        if (
            move.takes
            and later
            and later[0].held_before == move.held_after
            and self._is_for_another(state, later[0], hand)
        ):
            later = []  # No grasp would serve it. That will be mended, and then this is asked again.
        needed = _worked_on(scene, state, move)
        free = [
            x
            for x, own in state.idle_hands.items()
            if own.held not in needed and not is_at_rest(scene, state, x)
        ]
        near = [other for other in free if scene.robot.shared or _is_near(scene, state, move, other)]
        for leaving in (near, free):
            start, preludes = self._withdrawn(state, leaving)
            own = replace(query, state=start, later=later, proposed=[], checked=[], rejections=[])
            own.hint = query.hint if query.hint is not None and query.hint.end.hand == hand else None
            if move.takes and _is_met_halfway(move, query.later, hand):
                own.grasp_test = _leans
            found = False
            for way in self._arms[hand].of(own):
                for prelude in preludes[::-1]:
                    way = way.after(prelude)
                found = True
                yield way
            query.checked += own.checked
            query.rejections += own.rejections
            query.exited_early, query.poses_tried = own.exited_early, own.poses_tried
            staying = {arm_name(other) for other in free if other not in leaving}
            if found or not any(
                staying & each.blockers or (staying and each.cause == "no-path") for each in own.rejections
            ):
                return

    def _withdrawn(self, state: Belief, hands: Sequence[str]) -> tuple[Belief, list[MotionPlan]]:
        """One that finds no way home stays."""
        scene, working, ways = self._scene, state.hand, list[MotionPlan]()
        for hand in hands:
            way = withdrawal(
                scene.for_hand(hand), self._arms[hand].checker.collisions, state.with_hand(scene, hand)
            )
            if isinstance(way, MotionPlan):
                state = way.end.with_hand(scene, working)
                ways.append(way)
        return state, ways


def _ahead(move: Move, later: Sequence[Move]) -> list[Move]:
    """The moves that follow. After a grasp they begin with the next that the same hand makes."""
    if not move.takes:
        return list(later)
    return list(dropwhile(lambda each: each.held_before != move.held_after or each.is_letting_go, later))


def _is_met_halfway(grasp: Move, later: Sequence[Move], hand: str) -> bool:
    """Whether another hand is going to hold out what the grasped thing is for."""
    between = takewhile(lambda each: each.held_before != grasp.held_after, later)
    return any(each.is_holding_out and each.partner == hand for each in between)


def _leans(grasp: Candidate) -> float | None:
    """A hand that leans can be turned away from the other's, wherever that holds on."""
    return 0.0 if DIAGONAL - LEVEL < -grasp.keyframes[0].gripper.rotation[2, 2] < STEEP else None


def _worked_on(scene: Scene, state: Belief, move: Move) -> list[str]:
    """What a move is about, and what its subject lies on or in."""
    place = support(scene, state, move.subject)
    return [name for name in (move.subject, move.target, *(place.args if place else ())) if name is not None]


def _swings(scene: Scene, way: MotionPlan) -> bool:
    """Whether what is lifted ends much less level than it lay, or would if an edge were not still on its floor."""
    name, start = way.move.subject, way.segments[0].state
    lean = start.poses[name].lean(way.end.poses[name])
    rise = bounds(scene, way.end, name)[0][2] - bounds(scene, start, name)[0][2]
    return bool(lean > (2 * SAME_TURN if rise > TOUCH else SAME_TURN / 2))


def _in_turn(sources: list[Iterator[MotionPlan]]) -> Iterator[MotionPlan]:
    while sources:
        for source in list(sources):
            count = 0
            for count, way in enumerate(islice(source, FEW), 1):  # noqa: B007
                yield way
            if count < FEW:
                sources.remove(source)
