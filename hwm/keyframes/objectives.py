"""What each kind of predictor is trained on, and by which loss. All else about their training is the same."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from hwm.keyframes.dense_network import DenseNetwork, DenseTargets, dense_loss, dense_misses
from hwm.keyframes.labels import Demonstration, labels_of
from hwm.keyframes.network import UNIT, KeyframeNetwork, Outputs
from hwm.keyframes.tracks import tracks_of
from hwm.keyframes.uniform import at_uniform_times

Network: TypeAlias = KeyframeNetwork | DenseNetwork


class Thought(NamedTuple):
    """What the backbone makes of a batch, for the modes that were demonstrated."""

    tokens: Tensor
    present: Tensor
    states: Tensor  # (B, head_width)
    extents: Tensor  # (B, 4, 4)


class Targets(NamedTuple):
    """A batch of labels, as tensors."""

    mode: Tensor
    anchors: Tensor
    offsets: Tensor
    flags: Tensor


@dataclass(frozen=True)
class Objective:
    """One kind of predictor's network, labels and loss."""

    network: type[KeyframeNetwork] | type[DenseNetwork]
    labels: Callable[[Demonstration], Any]
    """None if there is nothing to learn from it; otherwise an array for each field of `targets`."""
    targets: type[Targets] | type[DenseTargets]
    loss: Callable[[Any, Thought, Any, torch.Generator], Tensor]
    misses: Callable[[Any, Thought, Any], Tensor]
    """Distances from predicted to demonstrated positions, in [m]."""


def _keyframes(network: KeyframeNetwork, thought: Thought) -> Outputs:
    outputs = network.decode(
        thought.tokens, thought.present, thought.states[:, None], thought.extents[:, None]
    )
    return Outputs(*(tensor[:, 0] for tensor in outputs))


def _keyframe_loss(
    network: KeyframeNetwork, thought: Thought, targets: Targets, _: torch.Generator
) -> Tensor:
    outputs = _keyframes(network, thought)
    used, squeezes = targets.flags[..., 0], targets.flags[..., 1]
    # L1 aims at the median, so a mislabelled or slipped demonstration does little harm.
    misses = (outputs.offsets - targets.offsets).abs()
    pose = misses[..., :3].sum(-1) / UNIT + misses[..., 3:6].sum(-1) + misses[..., 6] / UNIT * (1 - squeezes)
    anchors = functional.cross_entropy(
        outputs.anchors.flatten(0, 1), targets.anchors.flatten(), reduction="none"
    )
    flags = functional.binary_cross_entropy_with_logits(outputs.flags, targets.flags, reduction="none")
    slots = used * (pose + 0.2 * anchors.view_as(used) + 0.2 * flags[..., 1:].sum(-1)) + 0.2 * flags[..., 0]
    return slots.sum(-1).mean()


def _keyframe_misses(network: KeyframeNetwork, thought: Thought, targets: Targets) -> Tensor:
    misses = _keyframes(network, thought).offsets - targets.offsets
    return misses[..., :3].norm(dim=-1)[targets.flags[..., 0] > 0]


OBJECTIVES: Mapping[str, Objective] = MappingProxyType(
    {
        "learned": Objective(KeyframeNetwork, labels_of, Targets, _keyframe_loss, _keyframe_misses),
        "uniform": Objective(
            KeyframeNetwork,
            lambda shown: labels_of(at_uniform_times(shown)),
            Targets,
            _keyframe_loss,
            _keyframe_misses,
        ),
        "dense": Objective(
            DenseNetwork,
            tracks_of,
            DenseTargets,
            lambda net, t, targets, rng: dense_loss(net, net.phases(t.states, t.extents), targets, rng),
            lambda net, t, targets: dense_misses(net, net.phases(t.states, t.extents), targets),
        ),
    }
)
