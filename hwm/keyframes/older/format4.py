"""The stroke network of format 4 was not told how a held thing meets each body."""

from __future__ import annotations

from torch import Tensor
from torch.nn import functional

from hwm.keyframes.stroke.meetings import MET

_TOKEN = "strokes/token.weight"


def upgraded(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """With weights of zero for that input, so that it forecasts what it did."""
    return {
        name: functional.pad(each, (0, MET)) if name == _TOKEN else each for name, each in tensors.items()
    }
