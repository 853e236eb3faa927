"""One episode: a scene is laid out, an agent is let loose in it, and the judge has the last word."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.agent.agent import Agent
from hwm.agent.confidence import Confidence, LowConfidence
from hwm.agent.journal import Attempt, Journal, Replan
from hwm.agent.memory.patterns import wary_ranking
from hwm.agent.memory.recall import Experience, Recollection
from hwm.agent.memory.store import Memory
from hwm.agent.verification import InvalidPlan, Verification, verify
from hwm.episode.arena import Arena, Trace
from hwm.episode.calibration import assessor_for
from hwm.episode.judge import Verdict
from hwm.episode.parts import build_parts
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError
from hwm.planning.agenda import Agenda
from hwm.planning.feedback import Blockage
from hwm.robot.robot_file import load_robot
from hwm.sim.disturbances import Strike
from hwm.sim.monitor import Breach
from hwm.sim.simulator import Simulator
from hwm.sim.twin import BulletTwin
from hwm.symbolic.planner import SymbolicPlanner
from hwm.tasks.layout.generate import Layout, lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import Problem
from hwm.world.scene import TABLE, WorldState

Event = Attempt | Replan | Confidence | Recollection | str
"""A finished step, a change of plan, the first plan with its odds, what memory offered, or a warning."""


@dataclass(eq=False)
class Episode:
    problem: Problem
    settings: Settings
    layout: Layout
    journal: Journal
    trace: Trace
    final: WorldState
    verdict: Verdict | None = None
    """None if the run was interrupted or only imagined."""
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
    bystander_shift: float = 0.0
    tracking: list[tuple[float, float]] = field(default_factory=list)
    timing: dict[str, float] = field(default_factory=dict)
    model_hash: str | None = None

    @property
    def success(self) -> bool:
        return self.verdict is not None and self.verdict.success

    @property
    def exit_code(self) -> int:
        return 0 if self.failure is None else self.failure.exit_code


class Interrupted(HwmError):
    exit_code = 130
    kind = "interrupted"


@contextmanager
def open_arena(
    problem: Problem, settings: Settings, layout: Layout | None = None
) -> Iterator[tuple[Layout, Arena, np.random.Generator]]:
    """The executed world that a seed stands for, and a generator for the agent. A replay gives `layout`."""
    deadline = None if settings.timeout is None else time.monotonic() + settings.timeout
    layout_rng, noise_rng, disturb_rng, agent_rng = np.random.default_rng(settings.seed).spawn(4)
    layout = layout or lay_out(problem, load_robot(settings.robot), layout_rng)
    with Simulator(
        layout.scene,
        layout.start,
        noise_rng,
        control_hz=settings.rate,
        depth_noise=settings.depth_noise,
        action_noise=settings.action_noise,
        gui=settings.gui,
    ) as simulator:
        yield layout, Arena(simulator, problem.binding, disturb_rng, settings.disturb, deadline), agent_rng


def run_episode(
    problem: Problem,
    settings: Settings,
    on_event: Callable[[Event], None] = lambda event: None,
    execute: bool = True,
    repair: bool = False,
) -> Episode:
    """Bad input raises `InputError`. Every other ending, Ctrl-C included, is an `Episode` with a failure.

    With `repair`, a faulty `settings.plan` is also mended, for `Episode.verification`.
    """
    wall, cpu = time.perf_counter(), time.process_time()
    memory = None if settings.memory is None else Memory(settings.memory)
    with open_arena(problem, settings) as (layout, arena, rng), BulletTwin(layout.scene) as twin:
        for warning in layout.warnings:
            on_event(warning)
        simulator, journal = arena.simulator, Journal(on_event=on_event)
        parts, model_hash = build_parts(settings, layout.scene, simulator.truth, rng)
        if memory is not None:
            parts = replace(parts, ranking=wary_ranking(layout.scene, parts.ranking, memory.patterns()))
        episode = Episode(
            problem, settings, layout, journal, arena.trace, layout.start, model_hash=model_hash
        )
        agent = Agent(
            problem.binding, layout.scene, arena.port(), twin, parts, rng, journal, arena.check_deadline
        )
        experience = None
        try:
            try:
                if settings.plan is None:
                    check_goal(problem, layout)
                if memory is not None:
                    experience = Experience(memory, problem.task, layout.scene, agent)
                _prepare(episode, agent, experience, parts.planner, repair)
                _assess(episode, on_event)
                if execute:
                    agent.run()
            except InputError:
                raise
            except HwmError as error:
                episode.failure = error
            if execute:
                _judge(episode, arena, on_event)
                if experience is not None and journal.attempts:
                    _remember(episode, experience, on_event)
        except KeyboardInterrupt:
            episode.failure = Interrupted("Interrupted; what was recorded so far is kept.")
        episode.final, episode.blockages = simulator.truth(), agent.deliberator.blockages
        episode.strikes, episode.breaches = arena.disturber.strikes, arena.monitor.breaches
        episode.bystander_shift, episode.tracking = arena.monitor.bystander_shift(), agent.tracker.errors
        now, solves = time.perf_counter(), 1000 * np.array(agent.tracker.solve_times or [0.0])
        episode.timing = {
            "wall_s": now - wall,
            "cpu_s": time.process_time() - cpu,
            "simulated_s": simulator.time,
            "first_motion_s": (arena.first_motion or now) - wall,
            "planning_s": journal.planning_s,
            "planning_cpu_s": journal.planning_cpu_s,
            "execute_s": now - (arena.first_motion or now),
            "physics_s": simulator.physics_s,
            "render_s": simulator.render_s - arena.render_s_before_motion if arena.first_motion else 0.0,
            "mpc_ms_p50": float(np.percentile(solves, 50)),
            "mpc_ms_p99": float(np.percentile(solves, 99)),
        }
    return episode


def _prepare(
    episode: Episode, agent: Agent, experience: Experience | None, planner: SymbolicPlanner, repair: bool
) -> None:
    if (plan := episode.settings.plan) is not None:
        found = episode.verification = verify(agent, episode.problem.task, plan, planner if repair else None)
        episode.journal.plan = plan
        if found.errors:
            raise InvalidPlan(found.errors)
        episode.agenda = found.agenda
    elif experience is not None:
        episode.agenda, episode.recalled = experience.prepare(planner), experience.recalled
    else:
        episode.agenda = agent.prepare()


def _assess(episode: Episode, on_event: Callable[[Event], None]) -> None:
    if episode.recalled is not None:
        on_event(episode.recalled)
    confidence = assessor_for(episode.layout.scene, episode.settings).assess(episode.agenda)
    episode.confidence = confidence
    on_event(confidence)
    if confidence.probability < (least := episode.settings.min_confidence or 0.0):
        moves = episode.agenda[confidence.weakest].subgoal.moves
        names = {name for move in moves for name in (move.subject, move.target) if name and name != TABLE}
        raise LowConfidence(confidence, least, sorted(names))


def _remember(episode: Episode, experience: Experience, on_event: Callable[[Event], None]) -> None:
    failure = None if episode.failure is None else episode.failure.kind
    try:
        experience.record(episode.problem.name, episode.settings.seed, episode.success, failure)
    except InputError as error:  # No reason to lose the run itself.
        on_event(f"this episode is not in the memory: {error}")


def _judge(episode: Episode, arena: Arena, on_event: Callable[[Event], None]) -> None:
    episode.verdict = verdict = arena.verdict(holding=episode.layout.start.held is not None)
    if verdict.success:
        if episode.failure is not None:
            on_event(f"the goal holds, although the run had stopped: {episode.failure}")
        episode.failure = None
    elif episode.failure is None:
        message = f"The judge found that {'; '.join(verdict.objections[:6])}."
        episode.failure = HwmError(message, kind="goal-missed", objects=verdict.objects)
