"""Arms that move at the same time: each claims its whole way, and yields to the claims that were made before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.agent.fast import FastLoop
from hwm.collision.spheres import last_meetings
from hwm.collision.tolerances import TRANSIT_MARGIN
from hwm.geometry.pose import Array
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.timing import paced_to
from hwm.skills.meaning import KNOCK
from hwm.world.scene import Scene

_ROOM = 2 * TRANSIT_MARGIN  # Between two arms, since both lag behind their paths.
_WORTH_A_STOP = 8  # Periods of a free path. To go less and stop again takes as long as waiting does.
_FOLLOWED = 6  # Rows ahead of where an arm last was, among which it is looked for.


def swept_by(motion_plan: MotionPlan) -> Array:
    """The spheres of the arm and its load at each row of all its guides, (N, S, 4)."""
    swept = [segment.surroundings.swept(segment.guide) for segment in motion_plan.segments]
    most = max(each.shape[1] for each in swept)
    return np.concatenate(
        [np.pad(each, ((0, 0), (0, most - each.shape[1]), (0, 0)), "edge") for each in swept]
    )


def meet(first: Array, second: Array) -> bool:
    """Whether two arms that sweep these could come too near each other."""
    return bool(last_meetings(first, second, _ROOM).max() >= 0)


@dataclass(eq=False)
class Claim:
    """One arm's way. It keeps clear of each other arm where that one's claim ends, or where it stands."""

    motion_plan: MotionPlan
    loop: FastLoop
    earlier: list[Claim]
    """Those that were under way when it was made."""
    row: int = 0
    """Of all its guides together, the one that the arm has got to."""
    is_over: bool = False
    is_broken: bool = False
    """The arm has stopped somewhere else than at its end."""
    _last_row: int = 0
    _meetings: dict[Claim, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        segments = self.motion_plan.segments
        self._guide = np.concatenate([segment.guide for segment in segments])
        self._starts = np.cumsum([0, *(len(segment.guide) for segment in segments)])
        self._swept = swept_by(self.motion_plan)

    def gate(self, scene: Scene, pause: Callable[[], None], index: int) -> MotionPlan | str:
        """Wait until a segment is clear, going along a free path as far as that is. Returns what is left to do."""
        segment, (first, end) = self.motion_plan.segments[index], self._starts[index : index + 2]
        self.row = self._last_row = at = int(first)
        while (clear := at + self._clear_rows(at, int(end))) < end:
            if any(claim.is_broken for claim in self.earlier):
                return "moved"
            if segment.keyframe.motion != "free" or not _WORTH_A_STOP < clear - at < end - at - 1:
                pause()
                continue
            self._last_row, tracker = clear - 1, self.loop.tracker
            reach = tracker.reach(
                paced_to(scene, segment.keyframe, self._guide[at:clear]), segment.surroundings
            )
            if trouble := tracker.run(reach, segment.opening, segment.keyframe.force or KNOCK):
                return trouble
            self.row = at = clear - 1
        self._last_row = int(end) - 1
        if any(claim.is_broken for claim in self.earlier):
            return "moved"
        if at == first:
            return self.motion_plan
        segments = list(self.motion_plan.segments)
        segments[index] = replace(segment, guide=paced_to(scene, segment.keyframe, self._guide[at:end]))
        return replace(self.motion_plan, segments=tuple(segments))

    def _clear_rows(self, first: int, end: int) -> int:
        """How many rows from `first` on no earlier claim has yet to come near."""
        is_clear = np.ones(end - first, bool)
        for claim in (claim for claim in self.earlier if not claim.is_over):
            if claim not in self._meetings:
                self._meetings[claim] = last_meetings(self._swept, claim._swept, _ROOM)
            is_clear &= self._meetings[claim][first:end] < claim._progress()
        return int(np.argmin(np.append(is_clear, False)))

    def _progress(self) -> int:
        ahead = self._guide[self.row : min(self.row + _FOLLOWED, self._last_row) + 1]
        self.row += int(np.argmin(np.abs(ahead - self.loop.tracker.sense().joints).max(axis=1)))
        return self.row
