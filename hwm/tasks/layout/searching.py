"""Asking the shared search for poses at rest, without losing an orientation that the files give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from hwm.geometry.pose import Pose
from hwm.sampling.rests import GoalSearch
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout import sharing, written
from hwm.tasks.layout.draft import Draft

# Of the search's poses, this many are looked at. If a thing fits none of them as it is turned, it fits no later one.
_LOOKED_AT = 12


def first_sound(draft: Draft, search: GoalSearch, pose: Pose, candidates: Iterable[Pose]) -> Pose | None:
    """Where the first candidate comes to rest that passes the search's test, and keeps a written tilt."""
    for candidate in candidates:
        check_time()
        rest = search.tested(candidate)
        if rest is None:
            continue
        if not draft.specs[search.name].is_tilt_written or written.has_same_side_up(pose, rest):
            return rest
    return None


def searched(draft: Draft, search: GoalSearch, pose: Pose) -> Iterator[Pose]:
    """The search's own poses. A thing whose orientation is written is tried at their places, as it is turned."""
    name = search.name
    if name in draft.hopeless:
        return
    draft.hopeless.add(name)
    is_free = draft.specs[name].is_orientation_free
    for found in islice(search.poses(), _LOOKED_AT):
        check_time()
        rest: Pose | None = found
        if not is_free:
            rest = first_sound(draft, search, pose, [sharing.moved_to(draft, name, pose, found)])
        if rest is not None:
            draft.hopeless.discard(name)
            yield rest
