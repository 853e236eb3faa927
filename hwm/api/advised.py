"""One episode, with a language model's part in it if there is one."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from hwm.agent.journal import Attempt
from hwm.api.consulting import Consultation
from hwm.api.loading import Task
from hwm.episode.briefing import briefing
from hwm.episode.deadline import deadline_for
from hwm.episode.episode import LiveEpisode, run_episode
from hwm.episode.record import Episode, Event, Interrupted
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError
from hwm.records.consultation import Consulted
from hwm.records.inputs import NAMES, robot_copies
from hwm.records.result import Result
from hwm.symbolic.goal_text import GoalText
from hwm.symbolic.logic import FALSE, TRUE, Formula
from hwm.tasks.colors import NAMED
from hwm.world.scene import Body


@dataclass(frozen=True, eq=False)
class AdvisedEpisode:
    """A finished episode, with the task as it was pursued and the record of a language model's part, if any."""

    task: Task
    """The task, with the language model's goal if it stated one."""
    episode: Episode
    consulted: Consulted | None = None

    def result(self) -> Result:
        inputs = {**self.task.copies, **robot_copies(self.episode.settings.robot)}
        return Result(self.episode, inputs, self.consulted)


def run_advised(
    task: Task,
    settings: Settings,
    advice: Consultation | None,
    on_event: Callable[[Event], None],
    execute: bool = True,
) -> AdvisedEpisode:
    """Run an episode, in which the language model of `advice`, if any, states the goal or proposes the plans.

    Bad input raises `InputError`; any other failure is in the returned episode. If no stated goal passes its
    checks, nothing moves.
    """
    if advice is None:
        return AdvisedEpisode(task, run_episode(task, settings, on_event, execute))
    if advice.proposer is not None and settings.plan is not None:
        raise InputError(
            "A plan is given, so the language model cannot propose one.", hint="Leave out one of them."
        )

    def noted(event: Event) -> None:
        if isinstance(event, Attempt):
            advice.note_step(event.subgoal.action, event.ok)
        on_event(event)

    settings = replace(settings, planner=advice.engine)
    try:
        if advice.words is not None:
            with deadline_for(settings.timeout).phase("asking the language model for the goal"):
                task = _with_stated_goal(task, settings, advice)
    except InputError:
        raise
    except HwmError as error:
        episode = _unstarted(task, settings, error)
    except KeyboardInterrupt:
        episode = _unstarted(task, settings, Interrupted("Interrupted; nothing was moved."))
    else:
        episode = run_episode(
            task, replace(settings, planner=advice.proposer or advice.engine), noted, execute
        )
    attempts = episode.journal.attempts
    for attempt in attempts[len(advice.step_authors) :]:  # One that was cut short was never announced.
        advice.note_step(attempt.subgoal.action, attempt.ok)
    return AdvisedEpisode(task, episode, advice.record(episode.journal.plan))


def _with_stated_goal(task: Task, settings: Settings, advice: Consultation) -> Task:
    """Return the task with the goal that the language model makes of the user's words.

    A goal passes only if a whole plan for it can be imagined, in the scene that the run will have.
    """
    trial = replace(settings, plan=None, memory=None, min_confidence=None, gui=False)
    with closing(LiveEpisode(with_goal(task, TRUE), trial)) as live:  # Bad input is not the model's fault.
        bodies = briefing(live.episode.layout.scene, settings.shapes == "unknown").bodies

    def check(goal: Formula) -> None:
        if failure := run_episode(with_goal(task, goal), trial, execute=False).failure:
            raise KeyboardInterrupt if isinstance(failure, Interrupted) else failure

    looks = {name: _look(bodies[name]) for name in task.task.objects if name in bodies}
    rules = (rule for rule in task.binding.predicates if not any(rule.types))
    # A predicate that is called after its relation explains itself.
    meanings = {
        rule.name: f"({' '.join((rule.name, *rule.parameters))}) means {', '.join(map(str, rule.meanings))}"
        for rule in rules
        if any(fact.relation not in rule.name for fact in rule.meanings)
    }
    goal = advice.goal(task.task, check, looks, meanings)
    text = GoalText(task.task).problem_with(goal, f"A language model stated the goal, from: {advice.words}")
    return replace(with_goal(task, goal), copies={**task.copies, NAMES["problem"]: text.encode()})


def with_goal(task: Task, goal: Formula) -> Task:
    symbolic = task.task.with_goal(goal)
    return replace(task, task=symbolic, binding=replace(task.binding, task=symbolic))


def _look(body: Body) -> str:
    colour = min(NAMED, key=lambda name: math.dist(NAMED[name], body.color[:3]))
    size = "x".join(f"{100 * extent:.0f}" for extent in body.shape.size)
    return f"{colour}, {size} cm" if body.known else colour


def _unstarted(task: Task, settings: Settings, failure: HwmError) -> Episode:
    with closing(LiveEpisode(with_goal(task, FALSE), settings)) as live:
        live.episode.failure = failure
        return live.finish()
