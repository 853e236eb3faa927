"""Labelling a candidate whose keyframes came partly from a network and partly from geometry."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from hwm.world.keyframe import MIXED, SAMPLED, Candidate


def with_geometry_at(candidate: Candidate, indices: Collection[int]) -> Candidate:
    """A predictor's candidate, relabelled since geometry gave the keyframes at `indices`."""
    if not indices:
        return candidate
    keyframes = tuple(
        replace(keyframe, source=SAMPLED if index in indices else candidate.source)
        for index, keyframe in enumerate(candidate.keyframes)
    )
    source = SAMPLED if len(indices) == len(keyframes) else MIXED
    return replace(candidate, keyframes=keyframes, source=source)
