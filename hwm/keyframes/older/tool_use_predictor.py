"""Candidates for a move that uses a held thing as a tool."""

from __future__ import annotations

import numpy as np
import torch

from hwm.keyframes.older.tool_use_frames import ANCHORS, ToolUse
from hwm.keyframes.older.tool_use_network import ToolUseNetwork
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_MODES, _UNLIKELY = 6, 0.02  # At most so many are offered, each for every heading.


@torch.inference_mode()
def tool_use_candidates(network: ToolUseNetwork, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
    """For one of the network's skills."""
    if (tool_use := ToolUse.of(scene, belief, move)) is None:
        return []
    headings = tool_use.headings()
    others = np.array([tool_use.start(heading).local(tool_use.other) for heading in headings])
    held, hand, other = (
        torch.tensor(a, dtype=torch.float32) for a in (tool_use.held[None], tool_use.hand[None], others)
    )
    states = network.modes(network.kind.numbers([move.kind]), held, hand, torch.arange(4 * ANCHORS)[None])
    logits, offsets, flags = network(states.expand(len(headings), -1, -1), other)
    scores, candidates = logits.softmax(1).numpy(), []
    for row, heading in enumerate(headings):
        best = np.argsort(-scores[row], kind="stable")[: _MODES if len(headings) == 1 else 2]
        for mode in best[scores[row, best] > _UNLIKELY].tolist():
            given = offsets[row, mode].double().numpy(), (flags[row, mode] > 0).numpy()
            if keyframes := tool_use.keyframes(heading, mode, *given):
                candidates.append(Candidate(keyframes, float(scores[row, mode]), "learned"))
    return candidates
