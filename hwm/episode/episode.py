"""One episode: a scene is laid out, an agent is let loose in it, and the judge has the last word."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np

from hwm.agent.agent import Agent
from hwm.agent.confidence import LowConfidence
from hwm.agent.journal import Journal
from hwm.agent.memory.patterns import wary_ranking
from hwm.agent.memory.recall import Experience
from hwm.agent.memory.store import Memory
from hwm.agent.naming import Naming
from hwm.agent.parts import Parts
from hwm.agent.verification import verify
from hwm.episode.arena import Arena, Over, Port
from hwm.episode.briefing import briefing, told_task
from hwm.episode.calibration import assessor_for
from hwm.episode.deadline import deadline_for
from hwm.episode.judge import Verdict
from hwm.episode.parts import build_parts
from hwm.episode.record import Episode, Event, Interrupted
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError, did_you_mean
from hwm.files.progress import phase
from hwm.robot.robot_file import load_robot
from hwm.sim.mirror import Mirror
from hwm.sim.sensor import RealisticSensor
from hwm.sim.simulator import Simulator
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.symbolic.validation import InvalidPlan
from hwm.tasks.binding_file import check_skills
from hwm.tasks.layout.generate import Layout, lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.native import NativeWorld
from hwm.tasks.problem import Problem
from hwm.world.hands import hands_used
from hwm.world.protocols import Observation
from hwm.world.scene import Scene, shaped

# A failure's message has this many of the judge's objections, which fill a few lines.
_OBJECTIONS_SHOWN = 6


@contextmanager
def open_arena(
    problem: Problem, settings: Settings, layout: Layout | None = None
) -> Iterator[tuple[Layout, Arena, np.random.Generator]]:
    """The executed world that a seed, or else `layout`, stands for, and a generator for the agent.

    Raises `TimedOut` if `settings.timeout` passes before there is a world.
    """
    deadline = deadline_for(settings.timeout)
    layout_rng, noise_rng, disturb_rng, agent_rng, sensor_rng = np.random.default_rng(settings.seed).spawn(5)
    own, skills = settings.environment, Skills(settings.skills)
    if layout is None:  # A replay needs no skill, and has none of the user's.
        check_skills(problem.binding, skills)
    world: Simulator | Mirror
    with ExitStack() as stack:
        if problem.native is not None:
            settings.check_for_native(problem.native.name)
            with deadline.with_grace().phase(f"starting {problem.native.name}"):
                own = stack.enter_context(problem.native.world(settings.seed))
        if own is not None and own.scene is not None:
            _check_bodies(problem, own.scene)
            world = Mirror(own, own.scene)
            layout = Layout(own.scene, world.truth())
        else:
            if layout is None:
                with deadline.with_grace().phase("laying out the scene"):
                    robot = load_robot(settings.robot or problem.spec.robot)
                    layout = lay_out(problem, robot, layout_rng, settings.shapes == "unknown")
            world = _built(layout, settings, noise_rng)
        stack.callback(world.close)
        arena = Arena(
            world,
            problem.for_robot(layout.scene.robot).binding,
            skills,
            disturb_rng,
            settings.disturb,
            deadline,
            _sensor(settings, sensor_rng),
        )
        yield layout, arena, agent_rng


def _sensor(settings: Settings, rng: np.random.Generator) -> Callable[[Observation], Observation] | None:
    if not isinstance(settings.sensor, str):
        return settings.sensor
    return RealisticSensor(rng) if settings.sensor == "realistic" else None


def _built(layout: Layout, settings: Settings, rng: np.random.Generator) -> Simulator | Mirror:
    if settings.environment is not None:
        settings.environment.reset(layout.scene, layout.start)
        return Mirror(settings.environment, layout.scene)
    return Simulator(
        layout.scene,
        layout.start,
        rng,
        control_hz=settings.rate,
        depth_noise=settings.depth_noise,
        action_noise=settings.action_noise,
        gui=settings.gui,
    )


def _check_bodies(problem: Problem, scene: Scene) -> None:
    for name in sorted({name for fact in problem.binding.observable_facts for name in fact.args}):
        if name not in scene.bodies:
            message = f"The environment's scene has no body '{name}', which the task speaks of."
            raise InputError(message, hint=did_you_mean(name, scene.bodies), objects=[name])


class LiveEpisode:
    """The one course of every episode: `prepare`, `execute`, `judge` and `finish`. It must be closed."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        on_event: Callable[[Event], None] = lambda event: None,
        ablate: Callable[[Parts], Parts] = lambda parts: parts,
        rig: Callable[[Port, Scene], Port] = lambda port, scene: port,
        layout: Layout | None = None,
    ) -> None:
        """`rig` may put something between the agent and the world. `layout` takes the place of the seed's own."""
        settings = settings.for_task(problem)
        self._wall, self._cpu, self._on_event = time.perf_counter(), time.process_time(), on_event
        self._memory = None if settings.memory is None else Memory(settings.memory)
        self._experience: Experience | None = None
        self._cut_short = False
        with ExitStack() as stack:
            layout, arena, rng = stack.enter_context(open_arena(problem, settings, layout))
            problem = problem.for_robot(layout.scene.robot)
            self.told = told = briefing(
                layout.scene, settings.shapes == "unknown", settings.vision_model is not None
            )
            twin, journal = stack.enter_context(BulletTwin(told)), Journal(on_event=on_event)
            self._twin, (binding, facts) = twin, told_task(problem.binding, told)
            for warning in layout.warnings:
                on_event(warning)
            for name, hand in binding.hands.items():
                if name != hand:
                    on_event(f"{name} is taken to be the {hand} hand")
            with arena.deadline.with_grace().phase("loading the agent's parts"):
                parts, model_hash = build_parts(settings, told, arena.world.truth, rng)
            if settings.perception == "rgbd":
                source = arena.world.source if isinstance(arena.world, Mirror) else None
                places = source.places if isinstance(source, NativeWorld) else problem.spec.places
                places = {x: at for x, at in places.items() if x not in told.bodies or told.bodies[x].located}
                naming = Naming(parts.perception, binding, places, settings.vision_model is not None)
                parts = replace(parts, perception=naming)
            parts = ablate(parts)
            if self._memory is not None:
                ranking = wary_ranking(
                    lambda: shaped(told, agent.belief), parts.ranking, self._memory.patterns()
                )
                parts = replace(parts, ranking=ranking)
            self.arena, self._planner = arena, parts.planner
            self.episode = Episode(
                problem, settings, layout, journal, arena.trace, layout.start, model_hash=model_hash
            )
            self.agent = agent = Agent(
                binding,
                told,
                rig(arena.port(), told),
                twin,
                parts,
                rng,
                journal,
                arena.check_deadline,
                facts,
            )
            stack.callback(agent.close)
            self.close = stack.pop_all().close

    def prepare(self, repair: bool = False) -> None:
        """Look, find or check a plan, and forecast its success. Nothing moves. Raises what stands in the way.

        With `repair`, a faulty `settings.plan` is also mended, for `Episode.verification`.
        """
        with self.arena.deadline.phase("planning"):
            self._plan(repair)
            self._assess()

    def _plan(self, repair: bool) -> None:
        episode, agent, problem = self.episode, self.agent, self.episode.problem
        if (plan := episode.settings.plan) is None:
            check_goal(problem, episode.layout, episode.settings.breadth)
        if self._memory is not None:
            self._experience = Experience(self._memory, problem.task, self.told, agent)
        if plan is not None:
            found = episode.verification = verify(
                agent, problem.task, plan, self._planner if repair else None
            )
            episode.journal.plan = plan
            if found.errors:
                raise InvalidPlan("The given plan is not valid, so nothing was moved.", plan, found.errors)
            episode.agenda = found.agenda
        elif self._experience is not None:
            episode.agenda = self._experience.prepare(self._planner)
            episode.recalled = self._experience.recalled
        else:
            episode.agenda = agent.prepare()

    def execute(self, action: Action | None = None) -> None:
        """Let the agent act until it is done or has tried `action`, it gives up, or the world ends the episode."""
        with self.noting_failure(), self.arena.deadline.phase("carrying out the plan"):
            try:
                self.agent.run(action)
            except Over:
                self._cut_short = True

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """Whatever hwm raises on purpose, bad input aside, becomes the episode's failure."""
        try:
            yield
        except InputError:
            raise
        except HwmError as error:
            self.episode.failure = error

    def judge(self) -> Verdict:
        """Wait for all to be at rest, and let the true state decide whether the episode has failed."""
        episode, attempts = self.episode, self.episode.journal.attempts
        with phase("judging"):
            episode.verdict = verdict = self.arena.verdict(
                [x for x, own in episode.layout.start.hands.items() if own.held]
            )
        if self._cut_short and attempts and not attempts[-1].end:  # The agent had no time to look.
            attempts[-1].end, attempts[-1].ok = self.arena.world.time, verdict.success
        # A plan that is not valid is a failure even if the goal held at the start.
        if verdict.success and not isinstance(episode.failure, InvalidPlan):
            if episode.failure is not None:
                self._on_event(f"the goal holds, although the run had stopped: {episode.failure}")
            episode.failure = None
        elif episode.failure is None:
            ended = "The environment ended the episode. " if self._cut_short else ""
            message = f"{ended}The judge found that {'; '.join(verdict.objections[:_OBJECTIONS_SHOWN])}."
            episode.failure = HwmError(
                message, kind="ended" if ended else "goal-missed", objects=verdict.objects
            )
        if self._experience is not None and attempts:
            self._remember(self._experience)
        return verdict

    def finish(self) -> Episode:
        """The episode, with all that the onlookers have recorded."""
        episode, agent, arena, world = self.episode, self.agent, self.arena, self.arena.world
        episode.final, episode.blockages = world.truth(), agent.deliberator.blockages
        episode.strikes, episode.breaches = arena.strikes, arena.monitor.breaches
        episode.harm, episode.incidents = arena.harm(), agent.tracker.incidents
        actions = (attempt.subgoal.action for attempt in episode.journal.attempts)
        episode.hands = hands_used(episode.problem.binding, filter(None, actions))
        episode.q_score = self._q_score()
        episode.bystander_shift, episode.tracking = arena.monitor.bystander_shift(), agent.tracker.errors
        if isinstance(world, Mirror) and isinstance(world.source, NativeWorld):
            episode.native, episode.trace.native = world.source.report(), world.source.arrays()
        now, solves = time.perf_counter(), 1000 * np.array(agent.tracker.solve_times or [0.0])
        episode.timing = {
            "wall_s": now - self._wall,
            "cpu_s": time.process_time() - self._cpu,
            "simulated_s": world.time,
            "first_motion_s": (arena.first_motion or now) - self._wall,
            "planning_s": episode.journal.planning_s,
            "planning_cpu_s": episode.journal.planning_cpu_s,
            "rollouts": self._twin.rollouts,
            "rollouts_s": self._twin.rollouts_s,
            "execute_s": now - (arena.first_motion or now),
            "physics_s": world.physics_s,
            "render_s": world.render_s - arena.render_s_before_motion if arena.first_motion else 0.0,
            "mpc_ms_p50": float(np.percentile(solves, 50)),
            "mpc_ms_p99": float(np.percentile(solves, 99)),
        }
        return episode

    def _q_score(self) -> float:
        episode, task = self.episode, self.episode.problem.task
        if episode.verdict is not None:
            return episode.verdict.q_score
        return self.arena.judge.share() if self.arena.world.ticks else task.goal_share(task.init)

    def _assess(self) -> None:
        episode = self.episode
        if episode.recalled is not None:
            self._on_event(episode.recalled)
        episode.confidence = confidence = assessor_for(self.told, episode.settings).assess(episode.agenda)
        self._on_event(confidence)
        if confidence.probability < (least := episode.settings.min_confidence or 0.0):
            moves = episode.agenda[confidence.weakest].subgoal.moves
            names = {name for move in moves for name in (move.subject, move.target) if name}
            raise LowConfidence(confidence, least, sorted(names.difference(self.told.grounds)))

    def _remember(self, experience: Experience) -> None:
        episode = self.episode
        failure = None if episode.failure is None else episode.failure.kind
        try:
            experience.record(episode.problem.name, episode.settings.seed, episode.success, failure)
        except HwmError as error:  # No reason to lose the run itself.
            self._on_event(f"this episode is not in the memory: {error}")


def run_episode(
    problem: Problem,
    settings: Settings,
    on_event: Callable[[Event], None] = lambda event: None,
    execute: bool = True,
    repair: bool = False,
    ablate: Callable[[Parts], Parts] = lambda parts: parts,
    layout: Layout | None = None,
) -> Episode:
    """Bad input raises `InputError`. Every other ending, Ctrl-C included, is an `Episode` with a failure."""
    with closing(LiveEpisode(problem, settings, on_event, ablate, layout=layout)) as live:
        try:
            with live.noting_failure():
                live.prepare(repair)
                if execute:
                    live.execute()
            if execute:
                live.judge()
        except KeyboardInterrupt:
            live.episode.failure = Interrupted("Interrupted; what was recorded so far is kept.")
        return live.finish()
