"""Letting one thing fall on what is there: for `dropped = true`, and for a heap in a crowded container."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hwm.geometry.pose import Pose
from hwm.tasks.layout import sharing
from hwm.tasks.layout.draft import Draft
from hwm.world.relations import Fact

# A thing that would start inside others is raised in steps of this much until it is free.
_RISE = 0.01  # [m]
# Falls tried for one thing, before it is taken not to fit.
_FALLS = 24
# In a heap, each fall starts from the lowest of this many places. That fills the hollows, as shaking would.
_PLACES = 6


def tumbled(pose: Pose, rng: np.random.Generator) -> Pose:
    """The pose with an orientation that is drawn evenly from all."""
    quaternion = rng.standard_normal(4)
    return Pose.from_quaternion(pose.position, quaternion / np.linalg.norm(quaternion))


def fall_from(draft: Draft, name: str, pose: Pose) -> Pose:
    """Where a thing ends that is let go at a pose.

    If it starts inside something, or does not come to rest, that pose is returned, and the checks say why.
    """
    if draft.lowered(name, pose) is None:
        return pose
    return draft.settled(name, pose) or pose


def fall_at(draft: Draft, name: str, poses: Iterable[Pose], facts: Sequence[Fact]) -> Pose | None:
    """Where a thing ends that is let fall over one of these poses: the first such end in which the facts hold."""
    for pose in poses:
        touching = let_down(draft, name, pose)
        rest = None if touching is None else draft.settled(name, touching)
        if rest is not None and draft.meets(name, rest, facts):
            return rest
    return None


def let_down(draft: Draft, name: str, pose: Pose) -> Pose | None:
    """The thing where it first touches, coming from the lowest free height at or over `pose`."""
    if (touching := draft.lowered(name, pose)) is not None:
        return touching
    for rise in np.arange(_RISE, draft.top() - draft.bottom(name, pose) + 2 * _RISE, _RISE):
        if (touching := draft.lowered(name, pose.shifted((0, 0, rise)))) is not None:
            return touching
    return None


def releases(draft: Draft, name: str, pose: Pose, place: Fact | None) -> Iterator[Pose]:
    """Poses from which to drop a thing with no position: over its support, or else over `pose` on the table."""
    floor = draft.bottom(name, pose)
    for _ in range(_FALLS):
        is_free = draft.specs[name].is_orientation_free
        turned = tumbled(pose, draft.rng) if is_free else _at_any_yaw(draft, name, pose)
        if place is None:
            yield turned.shifted((0, 0, floor - draft.bottom(name, turned)))
        else:
            yield from sharing.scattered(draft, place, turned, 1)


def hollows(draft: Draft, place: Fact, pose: Pose) -> Iterator[Pose]:
    """Poses from which to add a thing to a heap. It keeps its side up, and tips as it lands."""
    name = place.args[0]
    for _ in range(_FALLS):
        turned = [_at_any_yaw(draft, name, pose) for _ in range(_PLACES)]
        drawn = [each for one in turned for each in sharing.scattered(draft, place, one, 1)]
        touching = [found for each in drawn if (found := let_down(draft, name, each)) is not None]
        if touching:
            yield min(touching, key=lambda each: each.position[2])


def _at_any_yaw(draft: Draft, name: str, pose: Pose) -> Pose:
    """The pose at a drawn yaw, unless the files give one."""
    if draft.specs[name].yaw is not None:
        return pose
    return sharing.yawed(pose, draft.rng.uniform(-math.pi, math.pi))
