"""The contact network at run time: forecasting, proposing grasps, and improving them against the forecast."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.keyframes.contact.contact_input import AROUND, contact_input_of, contact_of
from hwm.keyframes.contact.network import ContactNetwork, Scenes, rigid
from hwm.keyframes.network import tensor_of
from hwm.sampling.ways import GRASP_ROOM
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate, Keyframe, Outcome, contact_index
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_ROUGHNESS = (1.0, 0.5, 0.25, 0.1)  # Of the hands, before each loop.
_ELITE, _BROOD = 6, 6  # Grasps that are improved, and variations of each in a round.
_STEP = (0.007, 0.002, 0.004, 0.05, 0.15, 0.05)  # [m], [rad]: of a variation, in the hand's frame.
_SWING, _SLANT = 0.25, 0.04  # What a radian of swing costs, and a level hand, beside a chance of 1.
_UNLIKE = 0.3


class _Grasps(NamedTuple):
    """A batch of grasps, with what the network forecasts of each, and their values for ranking."""

    hands: Tensor
    ways: Tensor
    free: Tensor
    works: Tensor
    slips: Tensor
    values: Tensor

    def rows(self, chosen: Tensor | list[int]) -> _Grasps:
        return _Grasps(*(column[chosen] for column in self))


@dataclass(frozen=True, eq=False)
class ContactModel:
    """Uses the contact network to forecast candidates, and to search for grasps."""

    network: ContactNetwork
    sees_neighbours: bool = True
    loops: int = len(_ROUGHNESS)
    """Of correcting each guess. Both are changed only for ablations."""

    @torch.inference_mode()
    def outcomes(
        self, scene: Scene, belief: Belief, move: Move, ways: Sequence[Sequence[Keyframe]]
    ) -> list[Outcome] | None:
        """What each way to make the move will lead to. None for a skill that it has had too few trials of."""
        if move.kind not in self.network.kind.names or move.handled not in belief.points or not ways:
            return None
        if not scene.robot.gripper.pinches:
            return None
        contacts = [contact_of(scene, belief, move, keyframes) for keyframes in ways]
        hands, bodies, paths = (tensor_of(np.array(column)) for column in zip(*contacts, strict=True))
        focus = (contacts[0].hand if move.handled in scene.jointed else contacts[0].body)[:3, 3]
        state = self.network.encode(self._scenes(scene, belief, move, focus), hands, bodies)
        forecast = self.network.forecast(state, self._skill(move, len(ways)), paths)
        rows = zip(ways, forecast.works.sigmoid().tolist(), forecast.slip.double().numpy(), strict=True)
        return [_outcome(contact_index(belief, keyframes), chance, slip) for keyframes, chance, slip in rows]

    @torch.inference_mode()
    def grasps(self, scene: Scene, belief: Belief, move: Move, seeds: int, rounds: int) -> list[Candidate]:
        """From `seeds` rough guesses on observed points, with the best improved for `rounds`; the best first."""
        if move.kind not in self.network.kind.names or not len(belief.points.get(move.subject, ())):
            return []
        pose, rng = belief.poses[move.subject], np.random.default_rng(seeds)
        scenes, body = self._scenes(scene, belief, move, pose.position), tensor_of(pose.matrix)[None]
        hands = tensor_of(
            _guesses(pose.apply(belief.points[move.subject][:, :3]), belief.base(scene), seeds, rng)
        )
        for roughness in _ROUGHNESS[: self.loops]:
            state = self.network.encode(scenes, hands, body.expand(len(hands), 4, 4))
            hands = hands @ rigid(self.network.correct(state, torch.full((len(hands),), roughness)).step)
        found = self._judged(scene, move, scenes, hands, body)
        for turn in range(rounds):
            elite = found.rows(_distinct(found, _ELITE))
            steps = tensor_of(rng.normal(0, _STEP, (len(elite.hands) * _BROOD, 6)) * 0.8**turn)
            brood = self._judged(scene, move, scenes, elite.hands.repeat(_BROOD, 1, 1) @ rigid(steps), body)
            found = _Grasps(*map(torch.cat, zip(found, brood, strict=True)))
        best = found.rows(_distinct(found, seeds // 2))
        columns = (column.double().numpy() for column in best[:5])
        return [_candidate(scene, belief, move, *row) for row in zip(*columns, strict=True)]

    def _judged(self, scene: Scene, move: Move, scenes: Scenes, hands: Tensor, body: Tensor) -> _Grasps:
        network, count = self.network, len(hands)
        state = network.encode(scenes, hands, body.expand(count, 4, 4))
        correction = network.correct(state, torch.full((count,), 0.05))
        gap = (correction.width + 1.4 * GRASP_ROOM).clamp(0.01, scene.robot.gripper.max_opening)
        ways = torch.cat([correction.way, gap[:, None], torch.zeros(count, 1)], -1)
        free, works, slips = network.forecast(state, self._skill(move, count), ways)
        free, works, swing = free.sigmoid(), works.sigmoid(), slips[:, 3:].norm(dim=-1)
        values = free.sqrt() * works - _SWING * swing - _SLANT * (1 + hands[:, 2, 2])
        if move.subject in scene.guardrails.upright:
            values = values - (swing / scene.guardrails.max_tilt).square()
        return _Grasps(hands, ways, free, works, slips, values)

    def _skill(self, move: Move, count: int) -> Tensor:
        return torch.full((count,), self.network.kind.names.index(move.kind))

    def _scenes(self, scene: Scene, belief: Belief, move: Move, focus: Array) -> Scenes:
        scenes = _scenes(scene, belief, replace(move, spot=None), tuple(focus.round(2)))
        return scenes if self.sees_neighbours else scenes._replace(around=torch.full((1, AROUND, 3), 9.0))


@lru_cache(maxsize=4)
def _scenes(scene: Scene, belief: Belief, move: Move, focus: tuple[float, ...]) -> Scenes:
    contact_input = contact_input_of(scene, belief, move, np.array(focus))
    return Scenes(
        *(
            tensor_of(array)[None]
            for array in (contact_input.own, contact_input.around, contact_input.measures)
        )
    )


def _guesses(points: Array, base: Pose, count: int, rng: np.random.Generator) -> Array:
    """Hands at observed points, at any yaw. Most point down, and the others lean by up to a quarter turn."""
    local, hands = base.local(points), []
    middle = base.apply((local.min(axis=0) + local.max(axis=0)) / 2)
    leans = np.where(np.arange(count) % 3 < 2, 0.0, rng.uniform(0.2, 1.5, count))
    for point, lean in zip(points[rng.integers(len(points), size=count)], leans, strict=True):
        turn = Pose.from_angles((0, 0, 0), math.pi, lean, base.yaw + rng.uniform(-math.pi, math.pi))
        hands.append(turn.shifted(point + rng.uniform(0, 0.6) * (middle - point)).matrix)
    return np.array(hands)


def _distinct(grasps: _Grasps, count: int) -> list[int]:
    """The best, each unlike those before it."""
    hands, chosen = grasps.hands.numpy(), list[int]()
    left = np.argsort(-grasps.values.numpy(), kind="stable")
    while len(left) and len(chosen) < count:
        best, others = hands[left[0]], hands[left]
        cosines = np.clip([others[:, :3, 2] @ best[:3, 2], np.abs(others[:, :3, 1] @ best[:3, 1])], -1, 1)
        chosen.append(int(left[0]))
        left = left[
            np.arccos(cosines).sum(axis=0) + 15 * np.linalg.norm(others[:, :3, 3] - best[:3, 3], axis=1)
            > _UNLIKE
        ]
    return chosen


def _outcome(at: int, chance: float, slip: Array) -> Outcome:
    return Outcome(float(chance), at, slip[:3], rotation_about(slip[3:]))


def _candidate(
    scene: Scene,
    belief: Belief,
    move: Move,
    matrix: Array,
    way: Array,
    free: float,
    works: float,
    slip: Array,
) -> Candidate:
    hand, pose = (
        Pose.from_array(Pose(matrix).as_array()),
        belief.poses[move.subject],
    )  # Square again, after float32.
    sketch = Sketch(scene, belief, move, pose).add(hand @ Pose.at(way[:3]), float(way[6])).add(hand, SQUEEZE)
    sketch.add(pose.shifted(hand.rotation @ way[3:6]), SQUEEZE, True)
    return Candidate(sketch.keyframes, float(free), "learned", outcome=_outcome(1, works, slip))
