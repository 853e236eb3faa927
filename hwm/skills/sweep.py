"""Sweeping many small things over the ground to one place, with a straight side of what is held."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from hwm.collision.tolerances import GRAZE, MARGIN, STEP, TRANSIT_MARGIN
from hwm.geometry.pose import Pose, rotation_about
from hwm.robot.arm import GRAVITY
from hwm.sampling.blades import Blade, blades_of
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.directions import SLANT_STEP, UP
from hwm.sampling.herding import Herd
from hwm.skills.bulk import InBulk, left_over, things_of
from hwm.skills.meaning import GENTLY, PUSH
from hwm.world.keyframe import RESTING, Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import SWEEP, Move
from hwm.world.surfaces import floors, top_of

_SKIM = GRAZE  # Of the blade over the ground. With more, it rides up on things.
_WEDGING = SOME  # Times the force that slides a heap, which the grip has to have. Things wedge each other.
_SPEED = math.sqrt(2) * GENTLY  # What is pushed stops within a few centimetres of where the blade does.
# So its lower edge leads. A face that meets a thing at its top would jam it against the ground, and ride over it.
_LEANING_BACK = Pose.of((0, 0, 0), rotation_about((0, -SLANT_STEP / 2, 0)))


class Sweep(InBulk):
    """The blade comes down behind the hindmost things, and goes along a lane that takes in as many more as it can."""

    name = SWEEP

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        tool, names = move.subject, things_of(belief, move)
        shape, sizes = belief.shape(scene, tool), [belief.shape(scene, name).size for name in names]
        blades = blades_of(shape, belief.poses[tool])
        hands = [x for blade in blades if (x := _hand_for(scene, belief, tool, blade, np.min(sizes) / FEW))]
        if not hands:
            return
        height, width = blades[0].middle.local(shape.corners)[:, 2].max(), min(x.width for x in blades)
        herd = Herd(scene, belief, names, str(move.target), width, height, [tool])
        lanes = list(islice(herd.lanes(_most(scene, belief, names), np.random.default_rng(0)), SOME))
        level, over = top_of(scene, belief, scene.grounds[0]), (np.max(sizes) + 2 * TRANSIT_MARGIN) * UP
        for lane, hand in product(lanes, hands):
            start, *via, end = (Pose.at((x, y, level), heading) @ hand for x, y, heading in lane.poses)
            eased = end.shifted(-STEP * Pose.at((0, 0, 0), lane.poses[-1, 2]).rotation[:, 0])
            keyframes = (
                Keyframe(start.shifted(over), SQUEEZE, carries=True),
                Keyframe(start, SQUEEZE, carries=True),
                Keyframe(end, SQUEEZE, carries=True, via=tuple(via)),
                Keyframe(eased.shifted(over), SQUEEZE, carries=True, via=(eased,)),
            )
            yield Candidate(keyframes, lane.worth / lanes[0].worth)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        over, behind, *pushing = keyframes
        things = dict.fromkeys(things_of(belief, move), math.inf)
        ground, force = (
            dict.fromkeys(floors(scene, belief), RESTING),
            min(PUSH, scene.guardrails.contact_force),
        )
        there, away = (
            replace(each, touches=things | ground, load_touches=things, motion="straight", force=force)
            for each in pushing
        )
        return (
            replace(over, label="reach behind"),
            replace(behind, touches=ground, label=f"lower {move.subject}"),
            replace(there, speed=_SPEED, label="sweep"),
            replace(away, label="withdraw"),
        )


def has_ridden_over(scene: Scene, before: Belief, now: Belief, move: Move) -> bool:
    """Whether a thing that was pushed between two looks, and is not yet in its place, is now behind the blade."""
    tool = move.subject
    if tool not in before.poses or tool not in now.poses:
        return False
    pose, way = now.poses[tool], now.poses[tool].position - before.poses[tool].position
    blades = blades_of(now.shape(scene, tool), pose)
    if (blade := max(blades, key=lambda x: (pose @ x.middle).rotation[:, 0] @ way, default=None)) is None:
        return False
    for name in (name for name in left_over(scene, now, move) if name in before.poses):
        ahead, aside, _ = (pose @ blade.middle).local(now.poses[name].position)
        size = now.shape(scene, name).size.max()
        is_behind = ahead < -size and abs(aside) < blade.width / 2 - size
        if is_behind and now.poses[name].distance(before.poses[name]) > STEP:
            return True
    return False


def _hand_for(scene: Scene, belief: Belief, tool: str, blade: Blade, highest: float) -> Pose | None:
    """The hand, for a blade on the ground at the origin. None if the fingers would keep that too high."""
    grip = belief.poses[tool].inverse() @ scene.robot.tool(belief.joints)
    pose = _LEANING_BACK @ blade.middle.inverse()
    edge = pose.apply(belief.shape(scene, tool).corners)[:, 2].min()
    tips = (pose @ grip).apply(scene.robot.gripper.surface(belief.opening))[:, 2].min()
    rise = max(_SKIM - edge, MARGIN - tips)
    return (pose @ grip).shifted(rise * UP) if edge + rise <= max(highest, 2 * _SKIM) else None


def _most(scene: Scene, belief: Belief, names: Sequence[str]) -> float:
    """How many of the things one lane can take."""
    physics = (belief.physical(scene, name) for name in names)
    sliding = float(np.mean([GRAVITY * each.mass * each.friction for each in physics]))
    return scene.robot.grip_force / max(_WEDGING * sliding, 1e-6)
