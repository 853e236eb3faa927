"""What checking a candidate gives: a motion plan that can be tracked, or the reason why there is none."""

from __future__ import annotations

from dataclasses import dataclass, replace

from hwm.collision.spheres import Surroundings
from hwm.geometry.pose import Array
from hwm.imagination.harm import ForeseenHarm
from hwm.imagination.strokes import Stroke
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Belief
from hwm.world.subgoal import Move


@dataclass(frozen=True, eq=False)
class Segment:
    """The way to one keyframe."""

    keyframe: Keyframe
    guide: Array
    """Joints for each period, (T + 1, n)."""
    opening: float
    """What the fingers are told on the way."""
    surroundings: Surroundings
    state: Belief
    """The imagined state at the keyframe, once the fingers have done their part."""

    @property
    def works_fingers(self) -> bool:
        return self.keyframe.squeezes != (self.opening == SQUEEZE)


@dataclass(frozen=True, eq=False)
class Weighed:
    """A stroke that the optimiser has rolled out, as far as a picture needs it."""

    path: Array
    """Of the tool, (K, 3)."""
    is_done: bool
    is_sound: bool


@dataclass(frozen=True, eq=False)
class MotionPlan:
    """A candidate that has passed its check, with a timed path to each of its keyframes."""

    move: Move
    candidate: Candidate
    """As it was predicted. The segments' keyframes differ from it by at most the nudge, and say what they mean."""
    segments: tuple[Segment, ...]
    clearance: float
    """The least room, in [m], between the robot and anything but the subject, near the keyframes."""
    chance: float | None = None
    """That it works at the first try, if a model has forecast that."""
    works: bool = True
    """Whether its rollout in physics brings the move's effects about, within the guardrails."""
    harm: tuple[ForeseenHarm, ...] = ()
    """What that rollout does to other things."""
    strokes: tuple[Stroke, ...] = ()
    """For an invented move: its stroke, and those that are imagined to follow."""
    weighed: tuple[Weighed, ...] = ()
    """The most promising of the strokes that it was chosen from."""
    prelude: MotionPlan | None = None
    """What has to come first: a drive to where the segments begin, or another arm's getting out of the way."""
    partner: MotionPlan | None = None
    """The part of a second hand, with as many segments, if two make the move together."""

    @property
    def end(self) -> Belief:
        return self.segments[-1].state

    @property
    def seconds(self) -> float:
        own = PERIOD * sum(len(segment.guide) - 1 for segment in self.segments)
        return own if self.prelude is None else own + self.prelude.seconds

    @property
    def words(self) -> str:
        """Its move, and by which of several hands."""
        text = str(replace(self.move, spot=None))
        if self.partner is not None:
            return f"{text} (both hands)"
        says_so = self.move.is_between_hands or self.move.is_passage
        return f"{text} ({self.end.hand} hand)" if self.end.idle_hands and not says_so else text

    @property
    def in_order(self) -> list[MotionPlan]:
        """Its preludes, and then itself."""
        return [self] if self.prelude is None else [*self.prelude.in_order, self]

    def after(self, prelude: MotionPlan) -> MotionPlan:
        """The same with one more prelude, before any that it has."""
        return replace(self, prelude=prelude if self.prelude is None else self.prelude.after(prelude))


@dataclass(frozen=True, eq=False)
class Rejection:
    """Why a candidate has failed its check."""

    cause: str
    """One of `feedback.CAUSES`, or a skill's own word."""
    blockers: frozenset[str] = frozenset()
    """The bodies or keep-out zones in the way."""
    state: Belief | None = None
    """The imagined state that shows it."""
    source: str = ""
    """Where the candidate came from."""
    detail: str = ""
    """What was foreseen, in words, where the cause does not say it all."""
    candidate: Candidate | None = None
    course: tuple[Belief, ...] = ()
    """For one that does harm, the state at each keyframe of its rollout."""
    weighed: tuple[Weighed, ...] = ()
    """For an invented move, the most promising strokes."""
