"""All that is known of an episode, and the events that are told while it runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hwm.agent.confidence import Confidence
from hwm.agent.journal import Attempt, Incident, Journal, Replan
from hwm.agent.memory.recall import Recollection
from hwm.agent.verification import Verification
from hwm.episode.harm import Harm
from hwm.episode.judge import Verdict
from hwm.episode.settings import Settings
from hwm.episode.trace import Trace
from hwm.errors import HwmError
from hwm.planning.agenda import Agenda
from hwm.planning.feedback import Blockage
from hwm.sim.disturbances import Strike
from hwm.sim.monitor import Breach
from hwm.tasks.layout.generate import Layout
from hwm.tasks.problem import Problem
from hwm.world.scene import WorldState

Event = Attempt | Replan | Confidence | Recollection | str
"""A finished step, a change of plan, the first plan with its odds, what memory offered, or a warning."""


@dataclass(eq=False)
class Episode:
    """The full record of one episode: its inputs, the agent's journal, the true trace, and the verdict."""

    problem: Problem
    settings: Settings
    layout: Layout
    journal: Journal
    trace: Trace
    final: WorldState
    verdict: Verdict | None = None
    """None if the run was interrupted or only imagined."""
    q_score: float = 0.0
    """The share of the goal that holds at the end, whether or not there is a verdict."""
    failure: HwmError | None = None
    agenda: Agenda = ()
    """The first agenda, as it was imagined before anything moved."""
    confidence: Confidence | None = None
    verification: Verification | None = None
    """Of the plan that was given."""
    recalled: Recollection | None = None
    blockages: list[Blockage] = field(default_factory=list)
    strikes: list[Strike] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)
    harm: list[Harm] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
    hands: list[str] = field(default_factory=list)
    """Those of the domain's hands that were used, if it has several."""
    bystander_shift: float = 0.0
    tracking: list[tuple[float, float]] = field(default_factory=list)
    timing: dict[str, float] = field(default_factory=dict)
    model_hash: str | None = None
    native: Mapping[str, Any] | None = None
    """What the task's own simulator reports."""

    @property
    def success(self) -> bool:
        return self.verdict is not None and self.verdict.success and self.failure is None

    @property
    def exit_code(self) -> int:
        return 0 if self.failure is None else self.failure.exit_code


class Interrupted(HwmError):
    """The episode was stopped by Ctrl-C or SIGTERM."""

    exit_code = 130
    kind = "interrupted"
