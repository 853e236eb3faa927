"""Taking many small things to one place by the handful."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST, IN_THE_OPEN, MARGIN, STEP, TRANSIT_MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import FEW, MANY, SOME
from hwm.sampling.directions import UP
from hwm.sampling.handfuls import handfuls
from hwm.sampling.ways import GRASP_ROOM, LEAVING
from hwm.skills.bulk import InBulk, left_over, things_of
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene, bounds, cavity_frame
from hwm.world.subgoal import HANDFULS, Move
from hwm.world.surfaces import whole_surface


class Handfuls(InBulk):
    """The fingers shut on whatever lies between them, and open again low over the target."""

    name = HANDFULS

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        rng, gripper, solids = np.random.default_rng(0), scene.robot.gripper, Solids(scene, belief)
        if not (names := left_over(scene, belief, move)):
            return
        spots = _spots(scene, belief, move, rng)
        for hand, opening, catch in islice(handfuls(scene, belief, names, rng), SOME):
            wide = min(opening + GRASP_ROOM / 2, gripper.max_opening)
            cloud = HandCloud.of(gripper, wide)
            nearest = spots[np.argsort(np.linalg.norm(spots - hand.position, axis=1))]
            ends = (Pose.of(spot + (gripper.tip + TRANSIT_MARGIN) * UP, hand.rotation) for spot in nearest)
            end = next(filter(None, (_raised(cloud, solids, [end], LEAVING) for end in ends)), None)
            if end is None:
                continue
            line = np.linspace(hand.position, end[0].position, MANY)
            line[:, 2] = max(hand.position[2] + 2 * TRANSIT_MARGIN, end[0].position[2])
            if over := _raised(cloud, solids, [Pose.of(place, hand.rotation) for place in line], FARTHEST):
                keyframes = (
                    Keyframe(over[0], opening),
                    Keyframe(hand, SQUEEZE),
                    Keyframe(end[0], wide, via=tuple(_arch(hand, over[0], over[-1], end[0]))),
                )
                yield Candidate(keyframes, math.exp(FEW * (catch - FEW)))

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        over, shut, there = keyframes
        things = dict.fromkeys(things_of(belief, move), math.inf)
        return (
            replace(over, label="come over"),
            replace(shut, touches=dict.fromkeys(things, MARGIN)),
            replace(there, touches=things, motion="straight"),
        )


def _spots(scene: Scene, belief: Belief, move: Move, rng: Generator) -> Array:
    """Places on the floor of the target's inner half, where what falls does not bounce out. The emptier ones."""
    target = str(move.target)
    surface = whole_surface(scene, belief, target, move.effects[0].relation)
    level = bounds(scene, belief, target)[1][2]
    if surface.cavity is not None:
        level = cavity_frame(scene, belief, target, surface.cavity).position[2] - surface.cavity.size[2] / 2
    spots = surface.frame.apply(np.pad(rng.uniform(-1, 1, (SOME, 2)) * surface.half / 2, ((0, 0), (0, 1))))
    spots[:, 2] = level
    places = np.array([belief.poses[name].position for name in things_of(belief, move)])
    crowds = (np.linalg.norm(spots[:, None] - places, axis=2) < LEAVING / 2).sum(axis=1)
    return np.asarray(spots[crowds <= np.median(crowds)])


def _raised(cloud: HandCloud, solids: Solids, hands: list[Pose], most: float) -> list[Pose] | None:
    """The hands, all raised by the least that leaves each of them in the open."""
    for rise in np.arange(0, most, STEP):
        if cloud.fits(solids, raised := [hand.shifted(rise * UP) for hand in hands], IN_THE_OPEN + MARGIN):
            return raised
    return None


def _arch(start: Pose, first: Pose, last: Pose, end: Pose) -> Iterator[Pose]:
    """From over `start` to over `end`, with both corners cut so that the hand need not stop at them."""
    way = last.position - first.position
    cut = way * min(1 / FEW, TRANSIT_MARGIN / max(float(np.linalg.norm(way)), STEP))
    yield first.shifted(-min(TRANSIT_MARGIN, start.distance(first) / 2) * UP)
    yield first.shifted(cut)
    if last.distance(end) > STEP:
        yield last.shifted(-cut)
