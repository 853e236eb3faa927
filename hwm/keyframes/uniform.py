"""A control for the extractor: keyframes at uniform times, whatever the hand is doing then."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.keyframes.labels import Demonstration
from hwm.world.protocols import SQUEEZE

_INTERVALS = 4  # In a move, which gives about as many keyframes as the extractor does.


def at_uniform_times(demonstration: Demonstration) -> Demonstration:
    """The grid is laid through the gripper's transitions: one that missed them would close on air."""
    closed, last = demonstration.openings == SQUEEZE, len(demonstration.openings) - 1
    extracted = demonstration.keyframes
    events = extracted[closed[extracted] != closed[np.concatenate([[0], extracted[:-1]])]]
    if not len(events):
        return demonstration
    spacing, span = last / _INTERVALS, events[-1] - events[0]
    between = max(1, round(span / spacing)) if span else 0
    spacing = span / between if between else spacing
    grid = events[0] + spacing * np.arange(-1, between + 2)
    return replace(demonstration, keyframes=np.unique(grid.round().clip(1, last).astype(int)))
