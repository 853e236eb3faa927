"""The commands that put one episode together: `run` and `imagine`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from hwm.bridges.language.model import LanguageModel
from hwm.cli.language import GoalOption, with_language_model
from hwm.cli.options import (
    BindingOption,
    DomainArgument,
    JsonOption,
    OutOption,
    ProblemArgument,
    SceneOption,
    load,
    with_settings,
)
from hwm.cli.output import complain, print_json, say, tell, warn
from hwm.cli.signals import INTERRUPTED
from hwm.cli.timeout import timed_phase, within_timeout
from hwm.episode.settings import Settings
from hwm.files.interrupts import uninterrupted
from hwm.files.progress import phase
from hwm.files.storage import OutputError
from hwm.symbolic.syntax import counted

if TYPE_CHECKING:
    from hwm.agent.journal import Attempt
    from hwm.episode.record import Event
    from hwm.records.result import Result

# Steps are printed in a column as wide as the longest action, but no wider than leaves room for the rest.
_WIDEST_ACTION = 48


@with_language_model
@with_settings()
@within_timeout
def run(
    settings: Settings,
    llm: LanguageModel | None,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    goal: GoalOption = None,
    out: OutOption = None,
    as_json: JsonOption = False,
    video: Annotated[
        bool, typer.Option("--video", help="Write video.mp4, and put it in the report.")
    ] = False,
) -> None:
    """Plan a task and carry it out in the simulator."""
    with timed_phase("loading libraries"):
        from hwm.api.advised import run_advised
        from hwm.api.consulting import consulting
        from hwm.api.loading import Task
        from hwm.records.result import write_pictures, write_records
        from hwm.records.run_folder import claimed_folder

    with timed_phase("reading the task"):
        task = Task.of(load(domain, problem, binding, scene, needs_goal=goal is None))
    with (
        consulting(llm, goal, settings.planner, settings.timeout, tell) as advice,
        claimed_folder(out, task.name, settings.seed) as folder,
    ):
        outcome = run_advised(task, settings, advice, _Narrator(advice.step_authors if advice else ()))
        code = outcome.episode.exit_code
        try:
            with phase("writing the records"), uninterrupted():
                result = outcome.result()
                try:
                    write_records(result, folder)
                finally:
                    _conclude(result, as_json)
            filming = video and code != INTERRUPTED
            if filming:
                tell("Drawing the video...")
            with phase("drawing the video" if filming else "drawing the report"):
                write_pictures(result, folder, filming)
            (tell if as_json else say)(f"Report: {folder / 'report.html'}")
        except KeyboardInterrupt:
            complain(f"Interrupted while drawing. The run's records are in {folder}.")
            code = INTERRUPTED
        except OutputError as error:
            complain(str(error))
            code = code or error.exit_code
    if as_json:
        print_json(result.to_dict())
    raise typer.Exit(code)


@with_language_model
@with_settings(
    without=(
        *("controller", "open_loop", "lookahead", "plan_every"),
        *("action_noise", "control_hz", "disturb", "gui", "min_confidence"),
    )
)
@within_timeout
def imagine(
    settings: Settings,
    llm: LanguageModel | None,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    goal: GoalOption = None,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw the whole plan's keyframes. Nothing is executed."""
    with timed_phase("loading libraries"):
        from hwm.api.advised import run_advised
        from hwm.api.consulting import consulting
        from hwm.api.loading import Task
        from hwm.records.imagination import Imagination, write_imagination
        from hwm.records.run_folder import claimed_folder

    with timed_phase("reading the task"):
        task = Task.of(load(domain, problem, binding, scene, needs_goal=goal is None))
    with (
        consulting(llm, goal, settings.planner, settings.timeout, tell) as advice,
        claimed_folder(out, task.name, settings.seed) as folder,
    ):
        outcome = run_advised(task, settings, advice, _Narrator(), execute=False)
        episode, consulted, imagination = outcome.episode, outcome.consulted, Imagination(outcome.episode)
        if consulted is not None:
            consulted.write(folder)
        for number, entry in enumerate(episode.agenda, 1):
            own = [keyframe.source for keyframe in imagination.keyframes if keyframe.step == number]
            detail = ", ".join([f"{len(own)} keyframes", *dict.fromkeys(own)])
            tell((f"{number:>7}  ", "dim"), f"{entry.subgoal}  ", (detail, "dim"))
        if episode.failure is not None:
            complain(str(episode.failure))
        with phase("drawing the storyboard"):
            write_imagination(imagination, folder)
    (tell if as_json else say)(f"Storyboard: {folder / 'storyboard.png'}")
    if as_json:
        print_json(imagination.to_dict() | ({"language": consulted.summary} if consulted else {}))
    raise typer.Exit(episode.exit_code)


def _conclude(result: Result, as_json: bool) -> None:
    """Print what went wrong on the way, and the verdict."""
    from hwm.records.notes import describe_breach, describe_harm, verdict_note

    for strike in result.disturbances:
        tell(f"Disturbed at {strike['time']:.1f} s: {strike['kind']} of {', '.join(strike['objects'])}.")
    for incident in result.incidents:
        warn(f"{incident['kind']} at {incident['time']:.1f} s: {incident['reason']}")
    for breach in result.breaches:
        warn(f"guardrail {breach['kind']} breached at {breach['time']:.1f} s: {describe_breach(breach)}")
    for harm in result.harm:
        warn(f"harm: {describe_harm(harm)}")
    if not result.success:
        complain(result.failure["message"])
    if not as_json and (result.success or result.steps):
        outcome = "Goal reached" if result.success else f"Goal not reached ({result.q_score:.0%} of it holds)"
        is_clean = not result.harm and not result.breaches
        say(
            f"{outcome}: {counted(len(result.steps), 'step')}, {counted(result.replans, 'replan')}, "
            f"{result.timing['simulated_s']:.1f} s of robot time in {result.timing['wall_s']:.1f} s."
            + verdict_note(result.to_dict()),
            "bold red" if not result.success else "bold green" if is_clean else "bold yellow",
        )


class _Narrator:
    """Prints a line for each thing that happens in an episode."""

    def __init__(self, authors: Sequence[str] = ()) -> None:
        """`authors` grows by one with each step, where a language model plans."""
        self._tried, self._width, self._authors = 0, 0, authors

    def __call__(self, event: Event) -> None:
        from hwm.agent.journal import Attempt, Replan
        from hwm.agent.memory.recall import Recollection

        if isinstance(event, str):
            warn(event)
        elif isinstance(event, Replan):
            tell((f"{'':>9}{event.kind}: ", "yellow"), event.reason)
        elif isinstance(event, Attempt):
            self._tell_step(event)
        elif isinstance(event, Recollection):
            found = ["a plan"] if event.plan else []
            if event.constraints:
                found.append(counted(len(event.constraints), "constraint"))
            tell(
                f"Recalled from episode {event.episode}: {' and '.join(found) or 'nothing that fits this scene'}."
            )
        elif event.actions:
            self._width = min(_WIDEST_ACTION, max(map(len, event.actions)))
            tell(f"Plan: {counted(len(event.actions), 'step')}. {event}")

    def _tell_step(self, attempt: Attempt) -> None:
        from hwm.records.summary import describe_step

        self._tried += 1
        step, number = describe_step(attempt), self._tried
        detail = f"{step['keyframes']:>2} keyframes, {step['source']}" if attempt.efforts else "no motion"
        detail += f", by {self._authors[-1]}" if self._authors else ""
        troubles = f" ({', '.join(step['troubles'])})" if step["troubles"] else ""
        tell(
            (f"{f'{number}/{number + attempt.left}':>7}  ", "dim"),
            f"{step['action']:<{self._width}}  ",
            ("ok    ", "green") if attempt.ok else ("failed", "red"),
            (f" {attempt.end:6.1f} s  {detail}", "dim"),
            (troubles, "yellow"),
        )
        # The action's name does not say that, nor why the steps after it need no motion.
        for move in (move for move in attempt.subgoal.moves if move.is_in_strokes):
            tell((f"{'':>9}{move}", "dim"))
