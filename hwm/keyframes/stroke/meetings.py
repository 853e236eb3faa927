"""How a held thing meets each body, if it goes straight through a stroke. A looped block is slow to work that out."""

from __future__ import annotations

import torch
from torch import Tensor

from hwm.keyframes.stroke.situation import IS_HELD, IS_LOOSE

MET = 9
"""The numbers that say so for one token."""
_PIECES = 3  # Of the held thing, which are all that a situation has.
_BLUR = 0.003  # [m] within which it is unclear whether a piece meets a body.


def meetings(low: Tensor, high: Tensor, traits: Tensor, length: Tensor, lean: Tensor, unit: float) -> Tensor:
    """For B strokes along x of that `length`, (B,), and T tokens with these bounds and leans, (B, T, 3).

    It gives, for the piece that meets a token most squarely: how far within its lane that lies, how far it reaches
    down the token, the gap between them, how far it would push, and what would be left of the lean. (B, T, MET).
    """
    is_held = traits[..., IS_HELD]
    ranks, pieces = (is_held * (2 - traits[..., IS_LOOSE])).topk(min(_PIECES, is_held.shape[1]))
    counts = (ranks > 0) & (
        ranks == ranks[:, :1]
    )  # The whole thing's outline serves only if it has no pieces.
    back, front = (each.gather(1, pieces[..., None].expand(-1, -1, 3))[:, None] for each in (low, high))
    low, high = low[:, :, None], high[:, :, None]
    middle = (low + high) / 2
    within = torch.minimum(front[..., 1] - middle[..., 1], middle[..., 1] - back[..., 1])
    down, gap = high[..., 2] - back[..., 2], low[..., 0] - front[..., 0]
    push = length[:, None, None] - gap
    margin = within.minimum(down).minimum(middle[..., 0] - back[..., 0]).minimum(push)
    margin, best = margin.masked_fill(~counts[:, None], -1).max(-1, keepdim=True)
    within, down, gap, push = (each.gather(2, best) for each in (within, down, gap, push))
    chance = (margin / _BLUR).sigmoid()
    carried = chance * push.clamp(min=0)
    left = lean[..., :1] - carried
    distance = left.hypot(lean[..., 1:2])
    lengths = [
        within,
        down,
        gap,
        push,
        carried,
        left,
        distance,
        lean[..., :2].norm(dim=-1, keepdim=True) - distance,
    ]
    told = torch.cat([(torch.cat(lengths, -1) / unit).asinh(), chance], -1)
    return told * (counts[:, :1] * (1 - is_held))[..., None]
