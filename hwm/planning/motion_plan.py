"""What checking a candidate gives: a motion plan that can be tracked, or the reason why there is none."""

from __future__ import annotations

from dataclasses import dataclass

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

    @property
    def end(self) -> Belief:
        return self.segments[-1].state

    @property
    def seconds(self) -> float:
        return PERIOD * sum(len(segment.guide) - 1 for segment in self.segments)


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
