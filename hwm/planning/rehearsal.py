"""Rolling a checked motion out in physics before it is made: whether it works, and what else it does."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwm.collision.tolerances import FINGER, MARGIN, STEP
from hwm.geometry.distance import chained
from hwm.geometry.pose import Array, Pose
from hwm.imagination.harm import ForeseenHarm, foreseen_harm, meant_to_move
from hwm.imagination.restless import restless, standing_still
from hwm.planning.candidates import AS_REFINED, unlikeness
from hwm.planning.motion_plan import MotionPlan
from hwm.sampling.counts import FEW
from hwm.skills.bulk import has_gained
from hwm.skills.library import Skills
from hwm.world.bearing import TOUCH, footholds, neighbours
from hwm.world.keyframe import Keyframe
from hwm.world.margins import joint_length
from hwm.world.protocols import SQUEEZE, Twin
from hwm.world.relations import Relation, holds
from hwm.world.rollouts import HandMotion, Rollout, release_period
from hwm.world.scene import Belief, Scene

_FAILING = 0.25  # The chance of a move whose rollout fails. A rollout is not always right.


class Leg(NamedTuple):
    """The way to one keyframe, as far as the hand's motion depends on it."""

    keyframe: Keyframe
    guide: Array
    opening: float
    """What the fingers are told on the way."""
    closing: float = 0.0
    """How far they then have to close, in [m]."""


def hand_motion(scene: Scene, legs: Iterable[Leg]) -> HandMotion:
    """With a mark at each keyframe. The fingers are given the time that the fast loop waits for them."""
    poses, openings, presses, marks = list[Array](), list[float](), list[float](), list[int]()
    for keyframe, guide, opening, closing in legs:
        tools = scene.robot.tools(guide)
        poses += [] if poses else [tools[0]]
        let_go = release_period(keyframe.release, len(guide) - 1)
        told = [opening if period < let_go else keyframe.opening for period in range(len(guide) - 1)]
        waits = (keyframe.squeezes != (opening == SQUEEZE)) * (FEW + math.ceil(closing / FINGER))
        poses += [*tools[1:], *[tools[-1]] * waits]
        openings += [*told, *[keyframe.opening] * waits]
        presses += [keyframe.presses] * (len(told) + waits)
        marks.append(len(openings))
    return HandMotion(np.array(poses), np.array(openings), tuple(marks), np.array(presses))


def after_the_transit(scene: Scene, belief: Belief, motion_plan: MotionPlan) -> tuple[Belief, HandMotion]:
    """The state at the first keyframe, and the motion from there. The free path before it touches nothing."""
    segments = motion_plan.segments
    is_transit = not (segments[0].works_fingers or segments[0].keyframe.via or motion_plan.partner)
    first = int(is_transit and len(segments) > 1)
    states = [belief, *(segment.state for segment in segments)][first:]
    legs = (
        Leg(each.keyframe, each.guide, each.opening, max(0.0, before.opening - each.state.opening))
        for each, before in zip(segments[first:], states, strict=False)
    )
    return states[0], hand_motion(scene, legs)


class Rehearsal:
    """Corrects motion plans by their rollouts."""

    def __init__(self, scene: Scene, skills: Skills, relations: Mapping[str, Relation], twin: Twin) -> None:
        self._scene, self._skills, self._relations, self._twin = scene, skills, relations, twin

    def rehearsed(self, belief: Belief, motion_plan: MotionPlan) -> MotionPlan:
        """With its harm and its chance, and with the rollout's states as its imagined ones if it works."""
        start, motion = after_the_transit(self._scene, belief, motion_plan)
        meant = meant_to_move(self._scene, belief, motion_plan.move)
        # An invented move may send things anywhere.
        names = start.poses if motion_plan.move.is_invented else self._involved(start, motion, meant)
        near = replace(start, poses={name: start.poses[name] for name in names})
        rollout = self._twin.rolled_out(near, motion)
        # A servo corrects what an open loop would get wrong, so only what it meets on its way can be foreseen.
        is_steered = any(segment.keyframe.motion == "servo" for segment in motion_plan.segments)
        found = self._harm(near, self._left_behind(near, rollout.end, meant), motion, meant)
        harm = tuple(each for each in found if each.name not in meant or not is_steered)
        if is_steered:
            return replace(motion_plan, harm=harm)
        imagined = _with_states(self._scene, motion_plan, start, rollout)
        if motion_plan.move.is_in_bulk:
            return replace(imagined, harm=harm, works=self._gains(belief, imagined, rollout))
        if motion_plan.move.is_invented or self._works(belief, imagined, rollout):
            return replace(imagined, harm=harm)
        if motion_plan.move.takes and self._is_gone_by_itself(near, motion, motion_plan.move.subject):
            return replace(motion_plan, harm=harm)
        if motion_plan.move.releases and _falls(motion_plan, rollout):
            harm += (ForeseenHarm(motion_plan.move.subject, "fall", False),)
        shown = imagined if harm else motion_plan
        if motion_plan.move.takes and rollout.end.held is None:
            harm += (ForeseenHarm(motion_plan.move.subject, "slip", False),)
        chance = min(_FAILING, motion_plan.chance or 1.0)
        return replace(shown, harm=harm, works=False, chance=chance)

    def _works(self, belief: Belief, imagined: MotionPlan, rollout: Rollout) -> bool:
        scene, move, end, rails = self._scene, imagined.move, imagined.end, self._scene.guardrails
        return (
            rollout.end.held == move.held_after
            and rollout.impact <= rails.impact_speed
            and all(holds(self._relations, scene, end, fact) is not False for fact in move.effects)
            and self._skills.of(move).shortfall(scene, belief, end, move) is None
        )

    def _is_gone_by_itself(self, start: Belief, motion: HandMotion, name: str) -> bool:
        """Whether a thing that was seen at rest falls before the hand is there. Its rollout then says nothing."""
        return name in restless(self._twin, start, motion)

    def _gains(self, belief: Belief, imagined: MotionPlan, rollout: Rollout) -> bool:
        """Whether a stroke of a move in bulk brings its things nearer to their place, with any tool still in hand."""
        scene, move = self._scene, imagined.move
        return (
            rollout.end.held == move.held_after
            and rollout.impact <= scene.guardrails.impact_speed
            and has_gained(scene, belief, imagined.end, move)
        )

    def _left_behind(self, start: Belief, end: Belief, meant: set[str]) -> Belief:
        """What still leans on a thing that has been lifted loses its support once that is carried away."""
        scene = self._scene
        if end.held is None or set(neighbours(scene, end, end.held)).intersection(scene.movable) <= meant:
            return end
        lift = end.poses[end.held].position - start.poses[end.held].position
        shifts = (end.poses[x].position - start.poses[x].position for x in end.poses.keys() - meant)
        if any(np.linalg.norm(shift - lift) < STEP < lift[2] for shift in shifts):  # It is pinched too.
            return end
        rest = replace(end, poses={x: pose for x, pose in end.poses.items() if x not in meant}, held=None)
        away = standing_still(
            scene.robot.tool(scene.at(end).robot.home).matrix, scene.robot.gripper.max_opening
        )
        return replace(end, poses={**end.poses, **self._twin.rolled_out(rest, away).end.poses})

    def _harm(self, start: Belief, end: Belief, motion: HandMotion, meant: set[str]) -> list[ForeseenHarm]:
        """Without what would happen anyway, as to a thing whose support is hidden, unless the move carries it."""
        harm = foreseen_harm(self._scene, start, end, meant)
        if not harm:
            return []
        anyway = restless(self._twin, start, motion)
        borne = {
            x for x in anyway for y in meant & start.poses.keys() if len(footholds(self._scene, start, x, y))
        }
        return [each for each in harm if each.name not in anyway - borne]

    def _involved(self, state: Belief, motion: HandMotion, meant: set[str]) -> list[str]:
        """The fixtures, and the loose bodies that the hand comes near or that lie close to such a one."""
        scene = self._scene
        loose = [name for name in scene.movable if name in state.poses]
        places = np.array([state.poses[name].position for name in loose]).reshape(-1, 3)
        radii = np.array([np.linalg.norm(state.shape(scene, name).size) / 2 for name in loose])
        sizes = (math.hypot(*state.shape(scene, name).size) for name in meant if name in state.poses)
        reach = max([float(np.abs(scene.robot.gripper.surface(0.0)).max()) / 2, *sizes])
        to_the_hand = np.linalg.norm(places[:, None] - motion.poses[:, :3, 3], axis=2).min(axis=1)
        # Without its load, a free joint would swing.
        loads = [
            x
            for y in scene.jointed
            if state.shape(scene, y).moves_freely
            for x in neighbours(scene, state, y)
        ]
        is_in = chained(places, radii, (to_the_hand < radii + reach) | np.isin(loose, [*meant, *loads]))
        left_out = {name for name, chosen in zip(loose, is_in, strict=True) if not chosen}
        return [name for name in state.poses if name not in left_out]


def starts_about(scene: Scene, motion_plan: MotionPlan, state: Belief) -> bool:
    """Whether all lies as it did when that was found, in the hand too, but for the error of a look."""
    then = motion_plan.segments[0].state
    if (then.held, then.travel, then.poses.keys()) != (state.held, state.travel, state.poses.keys()):
        return False
    poses = dict(then.poses)
    if state.held is not None:
        grip = scene.robot.tool(then.joints).inverse() @ poses[state.held]
        poses[state.held] = scene.robot.tool(state.joints) @ grip
    corners = ((name, state.shape(scene, name).corners) for name in scene.movable if name in poses)
    return all(
        np.abs(poses[x].apply(each) - state.poses[x].apply(each)).max() < MARGIN for x, each in corners
    )


def is_borne_out(scene: Scene, state: Belief, motion_plan: MotionPlan, earlier: MotionPlan) -> bool:
    """Whether the rollout of an `earlier` plan stands for this one's: it went well, and nothing has changed since."""
    end = motion_plan.end
    return (
        earlier.works
        and not earlier.harm
        and not motion_plan.move.is_in_strokes
        and earlier.segments[0].state.physics == state.physics
        and unlikeness(motion_plan.candidate, earlier.candidate) < AS_REFINED
        and starts_about(scene, earlier, state)
        and not any(_differs(scene, end, x, earlier.end.poses[x]) for x in scene.movable if x in end.poses)
    )


def _falls(motion_plan: MotionPlan, rollout: Rollout) -> bool:
    """Whether what is let go ends well below where it is meant to."""
    name = motion_plan.move.subject
    return bool(rollout.end.poses[name].position[2] < motion_plan.end.poses[name].position[2] - FEW * STEP)


def _with_states(scene: Scene, motion_plan: MotionPlan, start: Belief, rollout: Rollout) -> MotionPlan:
    """Each body is where the rollout has it, unless that is where it was imagined already."""
    segments = list(motion_plan.segments)
    states = (*rollout.marked[:-1], rollout.end)
    for index, rolled in enumerate(states, len(segments) - len(states)):
        segment = segments[index]
        poses = {x: pose for x, pose in rolled.poses.items() if _differs(scene, segment.state, x, pose)}
        travel = {
            x: share
            for x, share in rolled.travel.items()
            if _differs_in_travel(scene, segment.state, x, share)
        }
        if poses or travel:
            state = replace(
                segment.state,
                poses={**segment.state.poses, **poses},
                travel={**segment.state.travel, **travel},
            )
            moved = {name: pose for name, pose in poses.items() if pose is not start.poses[name]}
            keyframe = replace(segment.keyframe, objects={**segment.keyframe.objects, **moved})
            segments[index] = replace(segment, keyframe=keyframe, state=state)
    return replace(motion_plan, segments=tuple(segments))


def _differs(scene: Scene, state: Belief, name: str, pose: Pose) -> bool:
    if pose is state.poses[name]:
        return False
    corners = state.shape(scene, name).corners
    return bool(np.linalg.norm(pose.apply(corners) - state.poses[name].apply(corners), axis=1).max() > TOUCH)


def _differs_in_travel(scene: Scene, state: Belief, name: str, share: float) -> bool:
    return abs(share - state.travel[name]) * joint_length(scene, state, name) > TOUCH / 2
