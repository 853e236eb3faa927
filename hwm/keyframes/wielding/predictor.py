"""Candidates for a move that wields a thing."""

from __future__ import annotations

import numpy as np
import torch

from hwm.keyframes.wielding.frames import ANCHORS, Wielding
from hwm.keyframes.wielding.network import WieldingNetwork
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_MODES, _UNLIKELY = 6, 0.02  # At most so many are offered, each for every heading.


@torch.inference_mode()
def wielded(network: WieldingNetwork, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
    """For one of the network's skills."""
    if (wielding := Wielding.of(scene, belief, move)) is None:
        return []
    headings = wielding.headings()
    others = np.array([wielding.start(heading).local(wielding.other) for heading in headings])
    held, hand, other = (
        torch.tensor(a, dtype=torch.float32) for a in (wielding.held[None], wielding.hand[None], others)
    )
    states = network.modes(network.kind.numbers([move.kind]), held, hand, torch.arange(4 * ANCHORS)[None])
    logits, offsets, flags = network(states.expand(len(headings), -1, -1), other)
    scores, candidates = logits.softmax(1).numpy(), []
    for row, heading in enumerate(headings):
        best = np.argsort(-scores[row], kind="stable")[: _MODES if len(headings) == 1 else 2]
        for mode in best[scores[row, best] > _UNLIKELY].tolist():
            given = offsets[row, mode].double().numpy(), (flags[row, mode] > 0).numpy()
            if keyframes := wielding.keyframes(heading, mode, *given):
                candidates.append(Candidate(keyframes, float(scores[row, mode]), "learned"))
    return candidates
