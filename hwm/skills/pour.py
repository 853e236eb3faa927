"""Pouring: what is in the held vessel goes into something else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST, LOOSE_MARGIN, STEP
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.turning import GOLDEN_ANGLE
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.directions import LEANING, QUARTER_TURN, SLANT_STEP, UP, turns
from hwm.sampling.ways import LEAVING, Room, distance_out
from hwm.skills.meaning import GENTLY, SLOWLY
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import PLACES, Fact
from hwm.world.scene import Belief, Scene, bounds, cavity_frame
from hwm.world.subgoal import Move

_EMPTYING = math.radians(138)  # The tilt at which even what does not roll slides out.
_TILTS = np.linspace(0, _EMPTYING, 5)  # Between so many, the lip stays within its margin of its place.
_LESS = 1 - SLANT_STEP / _EMPTYING  # A share of those at which most things still do.
# [m] of the lip over the target's rim. From low down, less bounces out.
_HEIGHTS = STEP * (1 + 2 * np.arange(FEW))
_BOUNCE = 1 / STEP  # [1/m]: how fast a score falls with that height.
_HEADINGS = SOME  # Directions to pour in, which is enough for the arm to find one that it can.
# If the fingers end up pointing higher than this sine, the hand is where things fall.
_UNDER = math.sin(2 * SLANT_STEP)
# The cosine with the wrist's direction, from which things would roll onto the hand.
_PAST_THE_WRIST = LEANING
_DIP = 0.04  # [m] that the tipped vessel or the hand may reach below the lip.
_HIGHEST = FARTHEST / 2  # [m] that a vessel is raised by, at most, to tilt it clear of the target.
_SHORT = 2 * STEP  # [m] of the lip before the target's middle, since things leave it with some speed.
_SHORT_SHARE = 0.2  # The same for a narrow target, as a share of its width.
_AWAY = LEAVING * np.array([-1, 0, 1 / 2])  # Back and up afterwards, so that cameras see into the target.
_SPREAD = 0.7  # Of a thing's width, times the root of its number: how far from the middle it is imagined.


class Pour(Skill):
    """Tips the held vessel over a target, so that its contents fall in or on that."""

    name = "pour"

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        named = change.named is not None and change.named.relation == self.name
        vessel = change.named.args[0] if change.named and named else change.kept
        if vessel is None or fact.relation not in PLACES or fact.negated:
            return None
        target = fact.args[1]
        inside = {f.args[0] for f in change.before if f.relation == "in" and f.args[1] == vessel}
        if fact.args[0] not in inside:
            return None
        poured = [
            f
            for f in sorted(change.facts)
            if f.args[1:] == (target,) and f.args[0] in inside and not f.negated
        ]
        return Move(self.name, vessel, target, effects=tuple(poured), held_before=vessel, held_after=vessel)

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """The vessel turns about its lip, which stays a little short of the target's middle."""
        return self._pours(scene, belief, move, _TILTS, 0.0)

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """Where the wrist does not turn so far, or so low down. A rollout shows whether all comes out."""
        for share, rise in ((_LESS, 0.0), (1.0, _HIGHEST), (_LESS, _HIGHEST)):
            yield from self._pours(scene, belief, move, share * _TILTS, rise)

    def _pours(
        self, scene: Scene, belief: Belief, move: Move, tilts: Array, rise: float
    ) -> Iterator[Candidate]:
        room = belief.shape(scene, move.subject).cavity
        if room is None:
            return
        grip = belief.poses[move.subject].inverse() @ scene.robot.tool(belief.joints)
        cloud = np.concatenate(
            [
                belief.shape(scene, move.subject).corners,
                grip.apply(scene.robot.gripper.surface(belief.opening)),
            ]
        )
        solids = Solids(scene, belief, [move.subject, *_contents(move)])
        mouth, width = _mouth(scene, belief, move)
        for side, heading in product(self._sides(room.pose.inverse() @ grip), range(_HEADINGS)):
            # The lip's frame has x outwards, the way that things leave, and z up.
            reach = room.size[int(abs(math.sin(side)) > abs(math.cos(side)))] / 2
            lip = room.pose @ Pose.at((0, 0, 0), side) @ Pose.at((reach, 0, room.size[2] / 2))
            aim = Pose.at(mouth, belief.base(scene).yaw + heading * math.tau / _HEADINGS) @ Pose.at(
                (-min(_SHORT, _SHORT_SHARE * width), 0, 0)
            )
            tipped = Pose.of((0, 0, 0), rotation_about((0, tilts[-1], 0))) @ lip.inverse() @ grip
            for height in rise + _HEIGHTS if tipped.rotation[2, 2] < _UNDER else ():
                if poses := _tipped(aim.shifted((0, 0, height)), lip, tilts, cloud, solids):
                    away, score = aim.rotation @ _AWAY, math.exp(-_BOUNCE * height)
                    hands = (pose @ grip for pose in (*poses, poses[0], poses[0].shifted(away)))
                    yield Candidate(tuple(Keyframe(hand, SQUEEZE, carries=True) for hand in hands), score)
                    break

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """It is tipped slowly, righted the way that it was tipped, and taken out of the cameras' way."""
        if len(keyframes) <= len(_TILTS):
            return keyframes
        first, leaning, *tipping, righted, last = keyframes
        # One shake frees what has jammed.
        back = tuple(keyframe.gripper for keyframe in (leaning, *tipping, tipping[-2]))[::-1]
        return (
            replace(first, label="bring it over"),
            replace(leaning, motion="straight", speed=GENTLY),
            *(replace(keyframe, motion="straight", speed=SLOWLY) for keyframe in tipping),
            replace(righted, via=back, motion="straight", label="right it"),
            replace(last, label="withdraw"),
        )

    def settle(self, scene: Scene, state: Belief, move: Move) -> Belief:
        """Where each thing lands is anyone's guess, so they are imagined side by side in the middle."""
        target, poses = _target(move), dict(state.poses)
        room, (mouth, _) = state.shape(scene, target).cavity, _mouth(scene, state, move)
        floor = mouth - (0, 0, 0 if room is None else room.size[2])
        for index, name in enumerate(_contents(move)):
            size, angle = state.shape(scene, name).size, state.base(scene).yaw + GOLDEN_ANGLE * index
            aside = (
                max(size[:2]) * _SPREAD * math.sqrt(index) * np.array([math.cos(angle), math.sin(angle), 0])
            )
            poses[name] = Pose.at(floor + aside + (0, 0, size[2] / 2))
        return replace(state, poses=poses)

    def _sides(self, hand: Pose) -> list[float]:
        """Headings, in the vessel's own frame, that lead anywhere but past the wrist."""
        quarters = turns(QUARTER_TURN).tolist()
        fingers, wrist = hand.rotation[:2, 1], -hand.rotation[:2, 2]
        start = math.atan2(fingers[1], fingers[0])
        sides = [start + turn for turn in quarters]
        return [
            side for side in sides if np.array([math.cos(side), math.sin(side)]) @ wrist < _PAST_THE_WRIST
        ]


def _target(move: Move) -> str:
    assert move.target is not None, "a pour is claimed only with what it pours into"
    return move.target


def _contents(move: Move) -> list[str]:
    return [fact.args[0] for fact in move.effects]


def _mouth(scene: Scene, state: Belief, move: Move) -> tuple[Array, float]:
    """The middle of the target's opening, or of its top, and the least width of that."""
    target = _target(move)
    if (room := state.shape(scene, target).cavity) is None:
        low, high = bounds(scene, state, target)
        return np.array([*(low + high)[:2] / 2, high[2]]), float((high - low)[:2].min())
    middle = cavity_frame(scene, state, target).apply(room.size[2] / 2 * UP)
    return middle, float(room.size[:2].min())


def _tipped(aim: Pose, lip: Pose, tilts: Array, cloud: Array, solids: Solids) -> list[Pose] | None:
    """The vessel at each tilt. Until it is on its side, it is raised to keep all of it above the lip's level."""
    poses = []
    for tilt in tilts[::-1]:
        pose = aim @ Pose.of((0, 0, 0), rotation_about((0, tilt, 0))) @ lip.inverse()
        points = pose.apply(cloud)
        least = max(0.0, aim.position[2] - points[:, 2].min() - _DIP * math.sin(tilt))
        rises = [0.0] if tilt > math.pi / 2 else least + np.arange(0, _HIGHEST, STEP)
        rise = distance_out(partial(_room_when_raised, solids, points), rises)
        if rise is None:
            return None
        poses.append(pose.shifted((0, 0, rise)))
    return poses[::-1]


def _room_when_raised(solids: Solids, points: Array, rise: float) -> Room:
    """Nothing blocks it: the vessel does not pass through the lower poses."""
    return Room.FREE if solids.gap(points + rise * UP, LOOSE_MARGIN) > LOOSE_MARGIN else Room.TIGHT
