"""Lifting and setting down with two hands at once. The thing's way is chosen, and both arms follow it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice, takewhile

import numpy as np

from hwm.collision.idle_arms import idle_arms
from hwm.collision.spheres import last_meetings
from hwm.collision.tolerances import FARTHEST, GRAZE, STEP
from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.motion.timing import in_step
from hwm.planning.candidates import alike
from hwm.planning.kinematics import STRIDE, following
from hwm.planning.motion_plan import MotionPlan, Rejection, Segment
from hwm.planning.options import Options
from hwm.planning.query import Query
from hwm.planning.timing import paced_to
from hwm.sampling.counts import FEW, MANY, PLENTY, SEVERAL
from hwm.sampling.directions import QUARTER_TURN, RADIANS_A_METRE, UP
from hwm.sampling.grasp_search import GraspSampler
from hwm.skills.grip import capacity, load_mass
from hwm.skills.handover import TakeOver, letting_go, taking_over
from hwm.skills.library import Skills
from hwm.skills.meaning import GENTLY, PUSH
from hwm.skills.place import LOWERING
from hwm.world.arms import let_go_by_the_others
from hwm.world.bearing import centre_of_mass
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import RESTING, SAMPLED, Candidate, Keyframe, Motion, carried_objects, displaced
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import holds
from hwm.world.scene import Belief, Physical, Scene, bounds
from hwm.world.subgoal import Move

_HEADROOMS = (LOWERING, FEW * LOWERING, FARTHEST)  # Over where it is to end, at which a thing is carried.

_Pair = tuple[str, str]
_Grips = tuple[_Pair, list[list[Candidate]]]
"""Two hands, and the grasps of each, the best first."""


class TwoHanded:
    """`arms` has each arm's own options. The two arms close one after the other, and then move as one."""

    def __init__(self, scene: Scene, skills: Skills, arms: Mapping[str, Options]) -> None:
        self._scene, self._skills, self._arms = scene, skills, arms

    def grasps(self, query: Query, hands: Sequence[str]) -> Iterator[MotionPlan]:
        """With a hand to either side of the centre of mass."""
        for pair, grips in chain(_as_refined(query), self._grips(query, hands)):
            for taken in self._taken(query, query.state, pair[0], grips[0]):
                for also in self._taken(query, taken.end, pair[1], grips[1])[:2]:
                    if (way := self._lifted(query, taken, also)) is not None:
                        yield way
        if not query.rejections:
            query.rejections.append(Rejection("no-grasp", state=query.state))

    def places(self, query: Query) -> Iterator[MotionPlan]:
        """Level, at the poses that need the least turn."""
        scene, move, name = self._scene, query.move, query.move.subject
        first, second, *_ = (hand for hand in self._arms if hand in query.state.holders(name))
        state = query.state.with_hand(scene, first)
        if not (move.releases and move.relocates) or move.is_invented:
            query.rejections.append(Rejection("both-hands", state=state))
            return
        now = state.poses[name]
        for goal in islice(self._goals(query, state), 2 * MANY):
            for headroom in _HEADROOMS:
                rise = max(0.0, goal.position[2] + headroom - now.position[2])
                over = goal.shifted((now.position[2] + rise - goal.position[2]) * UP)
                stops: list[tuple[Pose, Motion, str]] = [
                    (now.shifted(rise * UP), "straight", f"lift {name}")
                ] * bool(rise > STEP)
                stops += [
                    (over, "straight", f"carry {name}"),
                    (goal.shifted(GRAZE * UP), "contact", f"lower {name}"),
                ]
                carried = self._carried(move, state, (first, second), stops)
                way = carried if isinstance(carried, Rejection) else self._let_go(move, carried)
                way = self._rehearsed(state, way) if isinstance(way, MotionPlan) else way
                if isinstance(way, MotionPlan):
                    yield way
                    break
                query.rejections.append(way)
                if way.cause != "collision":
                    break
        if not query.rejections:
            query.rejections.append(Rejection("no-pose", state=state))

    def _grips(self, query: Query, hands: Sequence[str]) -> Iterator[_Grips]:
        scene, state, name = self._scene, query.state, query.move.subject
        for pair in combinations(hands, 2):
            limit = sum(capacity(scene.for_hand(hand), state, name) for hand in pair)
            if load_mass(scene, state, name) > limit:
                query.rejections.append(Rejection("too-heavy", state=state))
                continue
            for aims in self._aims(state, name, pair):
                yield pair, [self._holds(state, name, *each) for each in zip(pair, aims, strict=True)]

    def _aims(self, state: Belief, name: str, hands: _Pair) -> list[Array]:
        """Pairs of points near opposite ends of a thing, the first for the first hand. Those far apart come first."""
        scene, frame = self._scene, upright_frame_of(self._scene, state, name)
        low, high = bounds(scene, state, name, frame)
        load = [name, *carried_objects(scene, replace(state, held=name), name)]
        masses = [state.physical(scene, each).mass for each in load]
        weight = frame.local(
            np.average([centre_of_mass(scene, state, x) for x in load], axis=0, weights=masses)
        )
        reaches = np.minimum(high - weight, weight - low) - FEW * STEP
        first, second = (state.with_hand(scene, hand).base(scene).position for hand in hands)
        aims = []
        for axis in np.argsort(-reaches[:2], kind="stable"):
            way = reaches[axis] * frame.rotation[:, axis]
            side = math.copysign(1, way @ (first - second))
            aims += [frame.apply(weight) + sign * np.array([way, -way]) for sign in (side, -side)]
        return aims

    def _holds(self, state: Belief, name: str, hand: str, aim: Array) -> list[Candidate]:
        """The grasps that would be best if the weight were at `aim`."""
        scene, own = self._scene.for_hand(hand), state.with_hand(self._scene, hand)
        physical = own.physical(scene, name)
        lopsided = Physical(physical.mass, physical.friction, own.poses[name].local(aim))
        own = replace(own, physics={**own.physics, name: lopsided})
        found = islice(
            GraspSampler(scene, own, name, upright_frame_of(scene, own, name)).search(refine=False), MANY
        )
        move, best_first = taking_over(name, hand), sorted(found, key=lambda hold: -hold.score)
        return [replace(TakeOver().candidate(scene, own, move, *hold), source=SAMPLED) for hold in best_first]

    def _taken(self, query: Query, state: Belief, hand: str, grips: Sequence[Candidate]) -> list[MotionPlan]:
        """The best few that pass their check. A contorted arm cannot follow the other far, so it comes last."""
        scene, state = self._scene.for_hand(hand), state.with_hand(self._scene, hand)
        move, ways = taking_over(query.move.subject, hand), list[MotionPlan]()
        for candidate in takewhile(lambda _: len(ways) < SEVERAL, grips):
            query.checked.append(candidate)
            if isinstance(way := self._arms[hand].checker.check(state, move, candidate), Rejection):
                query.rejections.append(way)
            else:
                ways.append(way)

        def order(way: MotionPlan) -> tuple[bool, float]:
            contortion = np.abs(way.end.joints - scene.at(state).robot.home)[:-1].max()
            return any(alike(way.candidate, other) for other in query.tabu), contortion // QUARTER_TURN

        return sorted(ways, key=order)[:FEW]

    def _lifted(self, query: Query, first: MotionPlan, second: MotionPlan) -> MotionPlan | None:
        """The two grasps, and then the lift."""
        move, hands = query.move, (first.end.hand, second.end.hand)
        state, label = second.end.with_hand(self._scene, hands[0]), f"lift {move.subject}"
        lifts = self._carried(
            move, state, hands, [(state.poses[move.subject].shifted(LOWERING * UP), "straight", label)]
        )
        if isinstance(lifts, Rejection):
            query.rejections.append(lifts)
            return None
        lift = self._rehearsed(state, replace(first, move=move, segments=tuple(lifts[0])))
        if isinstance(lift, Rejection):
            query.rejections.append(lift)
            return None
        partner = replace(second, move=move, segments=(*second.segments, *lifts[1]))
        return replace(lift, segments=(*first.segments, *lift.segments), partner=partner)

    def _rehearsed(self, state: Belief, motion_plan: MotionPlan) -> MotionPlan | Rejection:
        """So heavy a thing is not risked on a way whose rollout fails."""
        way = self._arms[state.hand].rehearsed(state, motion_plan)
        return Rejection("unstable", state=way.end) if isinstance(way, MotionPlan) and not way.works else way

    def _goals(self, query: Query, state: Belief) -> Iterator[Pose]:
        scene, move, now = self._scene, query.move, state.poses[query.move.subject]
        free = let_go_by_the_others(replace(state, held=None), move.subject)
        options, goals = self._arms[state.hand], []
        for spot in islice(options.goal_poses.placements(free, move, query.later), PLENTY):
            if spot is not None and spot.goal is not None:
                goals.append(spot.goal)
        if (
            move.target in state.poses and move.target is not None
        ):  # And as it is now turned, over the middle of that.
            (low, high), bottom = bounds(scene, state, move.target), bounds(scene, state, move.subject)[0][2]
            height = goals[0].position[2] if goals else high[2] + now.position[2] - bottom
            level = goals[0].rotation if goals else now.rotation
            yaw = (now @ Pose.of((0, 0, 0), level).inverse()).yaw
            goals.append(Pose.at((*(low + high)[:2] / 2, height), yaw) @ Pose.of((0, 0, 0), level))
        goals += [Pose.at(goal.position, math.pi) @ Pose.of((0, 0, 0), goal.rotation) for goal in goals]
        for goal in sorted(goals, key=lambda goal: round(now.angle(goal), 1)):
            there = replace(free, poses={**free.poses, move.subject: goal}, contacts=None)
            if all(holds(options.checker.relations, scene, there, fact) for fact in move.effects):
                yield goal

    def _carried(
        self, move: Move, state: Belief, hands: _Pair, stops: Sequence[tuple[Pose, Motion, str]]
    ) -> list[list[Segment]] | Rejection:
        """Each hand's segments as the thing goes in a line from one of the `stops` to the next."""
        scene, name, segments = self._scene, move.subject, [list[Segment]() for _ in hands]
        load = [name, *carried_objects(scene, state, name)]
        for goal, motion, label in stops:
            poses, starts = _line(state.poses[name], goal), [state.with_hand(scene, hand) for hand in hands]
            paths, end = [], displaced(scene, state, {name: goal}, {})
            # What has tipped between the hands may still have an edge on its floor after the grasp's own lift.
            is_a_lift = np.allclose(goal.matrix[:2], state.poses[name].matrix[:2])
            for own in starts:
                grip = state.poses[name].inverse() @ own.tool(scene)
                path = following(scene.at(own).robot, own.joints, (pose @ grip for pose in poses))
                if path is None:
                    return Rejection("unreachable", state=end)
                paths.append(path)
                end = replace(end.with_hand(scene, own.hand), joints=path[-1])
            sweeps = []
            for own, path in zip(starts, paths, strict=True):
                # It may leave, and come to, whatever it rests on.
                rests_on = dict.fromkeys(scene.bodies, RESTING) if motion == "contact" or is_a_lift else {}
                keyframe = Keyframe(
                    scene.robot.arm_of(own.hand).tool(path[-1]),
                    SQUEEZE,
                    {name: goal},
                    carries=True,
                    attached=name,
                    touches=dict.fromkeys((*load, *idle_arms(scene, own)), math.inf),
                    load_touches=rests_on,
                    motion=motion,
                    force=PUSH,
                    speed=GENTLY,
                    label=label,
                )
                collisions = self._arms[own.hand].checker.collisions
                sweeps.append(collisions.sweep(keyframe, path, own, end.with_hand(scene, own.hand)))
                if isinstance(room := collisions.clearance(move, sweeps[-1:]), Rejection):
                    return room
            arms = [each.near.swept(each.path)[:, : len(each.near.robot.spheres)] for each in sweeps]
            if any(last_meetings(a[None], b[None], 0.0)[0] >= 0 for a, b in zip(*arms, strict=True)):
                return Rejection("unreachable", state=end)
            periods = max(len(paced_to(scene.for_hand(x.before.hand), x.keyframe, x.path)) for x in sweeps)
            for own_segments, each, guide in zip(segments, sweeps, in_step(paths, periods), strict=True):
                own_segments.append(Segment(each.keyframe, guide, SQUEEZE, each.near, each.after))
            state = end.with_hand(scene, hands[0])
        return segments

    def _let_go(self, move: Move, carried: list[list[Segment]]) -> MotionPlan | Rejection:
        """The second hand is checked first, so that the first's end has the thing at rest."""
        scene, state, ways = self._scene, carried[0][-1].state, []
        for segments in carried[::-1]:
            state = state.with_hand(scene, hand := segments[0].state.hand)
            own = letting_go(move.subject, hand)
            own = replace(own, effects=move.effects) if segments is carried[0] else own
            keyframes = next(iter(self._skills.of(own).sample(scene.at(state), state, own)))
            assert not isinstance(keyframes, Candidate)
            way = self._arms[hand].checker.check(state, own, Candidate(tuple(keyframes), source=SAMPLED))
            if isinstance(way, Rejection):
                return way
            whole = (*segments, *way.segments)
            candidate = Candidate(tuple(segment.keyframe for segment in whole), source=SAMPLED)
            ways.append(replace(way, move=move, candidate=candidate, segments=whole))
            state = way.end
        return replace(ways[1], partner=ways[0])


def _as_refined(query: Query) -> Iterator[_Grips]:
    """The grasps that the later moves were imagined with, where the thing is now seen. Others may not serve those."""
    hint, name = query.hint, query.move.subject
    if hint is None or hint.partner is None or hint.move != query.move:
        return
    if any(alike(hint.candidate, other) for other in query.tabu):
        return
    shift = query.state.poses[name] @ hint.segments[0].state.poses[name].inverse()

    def moved(grasp: Candidate) -> Candidate:
        keyframes = (replace(keyframe, gripper=shift @ keyframe.gripper) for keyframe in grasp.keyframes)
        return replace(grasp, keyframes=tuple(keyframes))

    hands = hint.segments[0].state.hand, hint.partner.segments[0].state.hand
    yield hands, [[moved(way.candidate)] for way in (hint, hint.partner)]


def _line(start: Pose, goal: Pose) -> list[Pose]:
    """The poses after `start` on a straight way, with an even turn."""
    turn = rotation_vector(goal.rotation @ start.rotation.T)
    count = 1 + int(max(start.distance(goal), SEVERAL * np.linalg.norm(turn) / RADIANS_A_METRE) / STRIDE)
    return [
        Pose.of(
            start.position + share * (goal.position - start.position),
            rotation_about(share * turn) @ start.rotation,
        )
        for share in np.linspace(0, 1, count + 1)[1:]
    ]
