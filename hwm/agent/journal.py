"""What the agent tried and why, as it goes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from hwm.planning.motion_plan import MotionPlan
from hwm.symbolic.task import Plan
from hwm.world.keyframe import MIXED, SAMPLED
from hwm.world.scene import Belief
from hwm.world.subgoal import Subgoal


@dataclass(eq=False)
class Effort:
    """One try at executing a motion plan, and how it went."""

    motion_plan: MotionPlan
    arrivals: list[float]
    """When each keyframe was reached, in simulated seconds; shorter than the motion plan if it was cut off."""
    trouble: str | None
    miss: float = 0.0
    """How far the subject was then seen from where the last keyframe had it, in [m]."""


@dataclass(eq=False)
class Attempt:
    """One try at a step of the plan: its subgoal, its times, and the motions that were made for it."""

    subgoal: Subgoal
    start: float
    left: int
    """How many more steps were on the agenda."""
    end: float = 0.0
    ok: bool = False
    efforts: list[Effort] = field(default_factory=list)
    forecasts: list[tuple[int, MotionPlan]] = field(default_factory=list)
    """Its last motion plan each time that it was imagined, with how many steps ahead that was."""
    rewrote: bool = False
    """Whether the slow loop changed what comes next, while this step ran."""

    @property
    def source(self) -> str:
        """Where its keyframes came from: a predictor's name only if that gave all of them.

        One sampled move makes the whole step a sampled one. Any other mixture is `MIXED`.
        """
        plans = [effort.motion_plan for effort in self.efforts]
        # A drive or a withdrawal has no keyframes that a predictor could have given.
        sources = {each.candidate.source for each in [x for x in plans if not x.move.is_passage] or plans}
        if not sources:
            return "none"
        if SAMPLED in sources:
            return SAMPLED
        return sources.pop() if len(sources) == 1 else MIXED


@dataclass(frozen=True)
class Replan:
    """A change of plan during execution: when, of which kind, and why."""

    time: float
    kind: str
    """`resume` (steps skipped or redone), `replan`, or `restore`."""
    reason: str


@dataclass(frozen=True)
class Incident:
    """Something that went wrong in driving the arm, and that the agent went on from."""

    time: float
    kind: str
    """`qp-failed` or `home-skipped`."""
    reason: str


@dataclass(eq=False)
class Journal:
    """The agent's own log of an episode: its first plan, each attempted step, and each change of plan."""

    plan: Plan = ()
    """The first plan."""
    attempts: list[Attempt] = field(default_factory=list)
    replans: list[Replan] = field(default_factory=list)
    looks: list[tuple[float, Belief]] = field(default_factory=list)
    """When it looked, and what it then believed."""
    planning_s: float = 0.0
    """Seconds spent finding and refining plans and imagining moves, the planner's own process included."""
    planning_cpu_s: float = 0.0
    on_event: Callable[[Attempt | Replan], None] = lambda event: None

    def note(self, replan: Replan) -> None:
        self.replans.append(replan)
        self.on_event(replan)

    @property
    def rewrites(self) -> int:
        return sum(attempt.rewrote for attempt in self.attempts)
