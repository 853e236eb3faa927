"""The learned predictor: the network's outputs as scored candidates."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

import torch

from hwm.geometry.pose import Array, Pose
from hwm.keyframes.labels import Step, steps_of
from hwm.keyframes.network import FULL_LOOPS, KeyframeNetwork, even_schedule, inputs_of
from hwm.keyframes.network_input import SUBJECT, NetworkInput, network_input_of
from hwm.keyframes.older.tool_use_network import ToolUseNetwork
from hwm.keyframes.older.tool_use_predictor import tool_use_candidates
from hwm.keyframes.sampler import Sampler
from hwm.keyframes.sources import with_geometry_at
from hwm.sampling.modes import MODES
from hwm.skills.library import Skills
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_UNLIKELY = 0.004


class Proposal(NamedTuple):
    """The keyframes that the network gives for one mode, with that mode's probability."""

    score: float
    steps: Sequence[Step]


def chosen_modes(network_input: NetworkInput, scores: Array, unlikely: bool) -> list[int]:
    """The likely modes that suit the move, best first; or with `unlikely`, the others."""
    suited = [
        m
        for m in (-scores).argsort(kind="stable").tolist()
        if (MODES[m].kind == "turn") == network_input.holding
    ]
    return [m for m in suited if (scores[m] <= _UNLIKELY) == unlikely]


class LearnedPredictor:
    """With `unlikely` it offers the modes that it would otherwise pass over.

    Scores say what the demonstrator tended to do, so a cupboard's only free grasp may well be among those.
    """

    def __init__(
        self,
        network: KeyframeNetwork,
        skills: Skills,
        loops: int = FULL_LOOPS,
        unlikely: bool = False,
        source: str = "learned",
        tool_use: ToolUseNetwork | None = None,
    ) -> None:
        self._network, self._skills, self._schedule = network, skills, even_schedule(loops)
        self._unlikely, self.source, self._tool_use = unlikely, source, tool_use

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        """Likeliest first. None for a skill that the weights have not learned."""
        if self._tool_use is not None and move.kind in self._tool_use.kind.names:
            return [] if self._unlikely else tool_use_candidates(self._tool_use, scene, belief, move)
        if move.held_before is not None and move.held_after == move.held_before:
            # A tool's way is geometry's, and is labelled so. Where that has none, strokes are invented.
            return [] if self._unlikely else Sampler(self._skills).predict(scene, belief, move)
        network_input, candidates = network_input_of(scene, self._skills, belief, move), []
        for score, steps in self.propose(network_input, turns=move.spot is None or move.spot.goal is None):
            sketch = Sketch(scene, belief, move, Pose(network_input.frames[SUBJECT]))
            if move.spot is not None and move.spot.way_in:  # The way to a goal pose comes with that pose.
                frame = belief.poses[move.subject].inverse() @ Pose(network_input.frames[SUBJECT])
                for pose in move.spot.way_in:
                    sketch.add(pose @ frame, SQUEEZE, True)
                steps = list(dropwhile(lambda step: step.opening == SQUEEZE, steps))
            way_in = range(len(sketch.keyframes))
            for step in steps:
                sketch.add(step.pose, min(step.opening, scene.robot.gripper.max_opening), step.carries)
            candidates.append(with_geometry_at(Candidate(sketch.keyframes, score, self.source), way_in))
        return candidates

    def propose(self, network_input: NetworkInput, turns: bool = True) -> list[Proposal]:
        """Without `turns`, what is carried is to end just as its placement has it."""
        if network_input.skill not in self._network.skills:
            return []
        inputs, network = inputs_of([network_input], self._network.skills), self._network
        with torch.inference_mode():
            encoding = network.encode(inputs)
            tokens, states, logits = network.think(encoding, inputs.present, self._schedule)
            outputs = network.decode(tokens, inputs.present, states, encoding.extents)
            scores, anchors = logits[0].softmax(0).numpy(), outputs.anchors[0].argmax(-1).numpy()
            offsets, flags = outputs.offsets[0].double().numpy(), (outputs.flags[0] > 0).numpy()
        proposals = [
            Proposal(float(scores[m]), steps_of(network_input, m, anchors[m], offsets[m], flags[m]))
            for m in chosen_modes(network_input, scores, self._unlikely)
            if turns or not network_input.holding or MODES[m].rotation.yaw == 0
        ]
        return [proposal for proposal in proposals if proposal.steps]
