"""The moves between two hands: holding a thing out, taking it over, and letting it go. hwm adds them by itself."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import PALM_ROOM
from hwm.geometry.pose import Pose, rotation_about
from hwm.robot.arm import hand_rotation
from hwm.sampling.antipodal import antipodal_grasps
from hwm.sampling.counts import FEW, MANY, PLENTY, SEVERAL
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, turns
from hwm.sampling.footprint import RELEASE_ROOM
from hwm.sampling.grasp_costs import GRASP_COSTS
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.ways import FROM_BELOW, GRASP_ROOM, LEAVING
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import RESTING, Candidate, Keyframe, carried_objects
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import HOLD_OUT, LET_GO, OFFER, TAKE_OVER, Move
from hwm.world.surfaces import meeting_place

_HEIGHTS = (
    0.4,
    0.65,
)  # Of the hand's at home, at which two hands meet: over what stands, and below both elbows.


def handover(name: str, giver: str, taker: str) -> tuple[Move, Move, Move]:
    """The three moves that pass a thing from one hand to another in the air."""
    return (
        Move(OFFER, name, held_before=name, held_after=name, hands=(giver,), partner=taker),
        taking_over(name, taker),
        letting_go(name, giver),
    )


def taking_over(name: str, hand: str) -> Move:
    return Move(
        TAKE_OVER, name, effects=(Fact("holding", (name,), hand=hand),), held_after=name, hands=(hand,)
    )


def letting_go(name: str, hand: str) -> Move:
    return Move(
        LET_GO, name, effects=(Fact("holding", (name,), True, hand),), held_before=name, hands=(hand,)
    )


def holding_out(name: str, hand: str, partner: str) -> Move:
    return Move(HOLD_OUT, name, held_before=name, held_after=name, hands=(hand,), partner=partner)


class _Unclaimed(Skill):
    """No fact calls for its moves. They come of which hand is to do what."""

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        return None

    def witnessed(self, scene: Scene, history: Sequence[object], move: Move) -> bool:
        return True


class HoldOut(_Unclaimed):
    """Brings a thing, the way up that it is, to where another hand can work on it."""

    name = HOLD_OUT

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        is_open = _leaves_room_above(scene, belief.with_hand(scene, str(move.partner)), move.subject)
        for pose in _meetings(scene, belief, move, slants=(0.0,)) if is_open else ():
            # A palm that points at the other arm would be in its way.
            hand = pose @ belief.poses[move.subject].inverse() @ belief.tool(scene)
            away = math.dist(hand.position[:2], scene.robot.base) - math.dist(
                pose.position[:2], scene.robot.base
            )
            yield _carried_to(scene, belief, move, pose, math.exp(-away / LEAVING) / SEVERAL)


class Offer(_Unclaimed):
    """Brings a thing to where another hand can take it, turned so that a grasp is free for that."""

    name = OFFER

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        assert move.partner is not None
        other = belief.with_hand(scene, move.partner)
        taker, grips = scene.at(other).robot, _free_grips(scene, other, move.subject)
        stays_level = move.subject in scene.guardrails.upright or carried_objects(scene, belief, move.subject)
        slants = (0.0,) if stays_level else (0.0, EIGHTH_TURN, QUARTER_TURN)
        for pose in _meetings(scene, belief, move, slants) if grips else ():
            hands = [hand for grip in grips if (hand := pose @ grip).rotation[2, 2] < FROM_BELOW]
            # The hands are to face each other, each on its own side.
            towards = taker.base - pose.position[:2]
            sides = [
                (hand.apply(np.array([0, 0, -2 * LEAVING])) - pose.position)[:2] @ towards for hand in hands
            ]
            own = (hand for hand, side in zip(hands, sides, strict=True) if side > 0)
            reached = (
                hand
                for hand in islice(own, SEVERAL)
                if any(
                    next(taker.solutions(hand @ turn, taker.home), None) is not None
                    for turn in (Pose(), *taker.gripper.symmetries)
                )
            )
            if count := len(list(islice(reached, FEW))):
                yield _carried_to(scene, belief, move, pose, (count / FEW) ** FEW)


class TakeOver(_Unclaimed):
    """Closes the fingers on a thing that another hand holds, or is about to, and leaves it where it is."""

    name, miss = TAKE_OVER, "no-grasp"

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        sampler = GraspSampler(scene, belief, move.subject, upright_frame_of(scene, belief, move.subject))
        for hand, width, score in sampler.search():
            yield self.candidate(scene, belief, move, hand, width, score)

    def candidate(
        self, scene: Scene, belief: Belief, move: Move, hand: Pose, width: float, score: float
    ) -> Candidate:
        return Candidate(
            Sketch(scene, belief, move, belief.poses[move.subject]).take(hand, width).keyframes, score
        )

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        touches = {move.subject: 0.0 if scene.robot.gripper.pinches else RESTING}
        return tuple(
            replace(k, touches=touches, motion="straight" if n else "free") for n, k in enumerate(keyframes)
        )


class LetGo(_Unclaimed):
    """Opens the fingers where they are, and draws them back."""

    name = LET_GO

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        hand, opening = belief.tool(scene), belief.opening + RELEASE_ROOM
        opened = Keyframe(hand, opening, via=(hand,), motion="straight", touches={move.subject: math.inf})
        for back in (LEAVING, LEAVING / 2):
            yield opened, Keyframe(hand @ Pose.at((0, 0, -back)), opening)


def _carried_to(scene: Scene, belief: Belief, move: Move, pose: Pose, score: float) -> Candidate:
    sketch = Sketch(scene, belief, move, belief.poses[move.subject]).add(pose, SQUEEZE, True)
    return Candidate((replace(sketch.keyframes[0], label=f"hold {move.subject} out"),), min(score, 1.0))


def _meetings(scene: Scene, belief: Belief, move: Move, slants: Sequence[float]) -> Iterator[Pose]:
    """Poses of a held thing between two arms, that its own reaches. A slant leans the hand back from the other."""
    assert move.partner is not None
    robot, now, place = scene.robot, belief.poses[move.subject], meeting_place(scene, belief, move.partner)
    grip = now.inverse() @ belief.tool(scene)
    x, y = scene.at(belief.with_hand(scene, move.partner)).robot.base - robot.base
    axis = np.array([y, -x, 0]) / math.hypot(x, y)
    for share, slant, yaw in product(_HEIGHTS, slants, turns(EIGHTH_TURN)):
        rotation = rotation_about(slant * axis) @ Pose.at((0, 0, 0), yaw).rotation @ now.rotation
        pose = Pose.of((*place.position[:2], share * robot.tool(robot.home).position[2]), rotation)
        if (pose @ grip).rotation[2, 2] < FROM_BELOW and next(
            robot.solutions(pose @ grip, belief.joints), None
        ) is not None:
            yield pose


def _leaves_room_above(scene: Scene, partner: Belief, name: str) -> bool:
    """Whether the arm that holds a thing lets another's hand come down over its middle."""
    low, high = bounds(scene, partner, name)
    over = Pose.at((*(low + high)[:2] / 2, high[2] + LEAVING / 2))
    solids, cloud = (
        Solids(scene, partner, partner.poses),
        HandCloud.of(scene.robot.arm_of(partner.hand).gripper, LEAVING),
    )
    hands = (over @ hand_rotation(slant, yaw) for slant in (0, EIGHTH_TURN) for yaw in turns(EIGHTH_TURN))
    # A single way leaves the arm no choice of posture, and the thing none of its place.
    return sum(cloud.fits(solids, [hand]) and cloud.wrist.fits(solids, [hand]) for hand in hands) >= FEW


def _free_grips(scene: Scene, taker: Belief, name: str) -> list[Pose]:
    """The best few hands, in a thing's own frame, for which the arm that holds it leaves room."""
    gripper, pose = scene.robot.arm_of(taker.hand).gripper, taker.poses[name]
    grasps = antipodal_grasps(taker.shape(scene, name), gripper).moved(pose)
    weight = pose.apply(taker.physical(scene, name).center_of_mass)
    order = np.argsort(sum(cost(grasps, weight, gripper) for cost in GRASP_COSTS), kind="stable")
    solids, free = Solids(scene, taker, taker.poses), list[Pose]()
    for index in order[:: 1 + len(order) // (2 * PLENTY)]:
        hand, cloud = Pose(grasps.hands[index]), HandCloud.of(gripper, grasps.widths[index] + GRASP_ROOM)
        if cloud.fits(solids, [hand]) and cloud.wrist.fits(solids, [hand], PALM_ROOM):
            free.append(pose.inverse() @ hand)
        if len(free) == MANY:
            break
    return free
