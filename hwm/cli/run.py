"""The commands that put one episode together: `run` and `imagine`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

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
from hwm.cli.output import print_json, tell, warn
from hwm.lab.settings import Settings

if TYPE_CHECKING:
    from hwm.lab.episode import Event


@with_settings()
def run(
    settings: Settings,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    out: OutOption = None,
    as_json: JsonOption = False,
    video: Annotated[
        bool, typer.Option("--video", help="Write video.mp4, and put it in the report.")
    ] = False,
) -> None:
    """Plan a task and carry it out in the simulator."""
    from hwm.lab.episode import run_episode
    from hwm.lab.result import Result
    from hwm.lab.run_folder import claimed_folder

    task = load(domain, problem, binding, scene)
    with claimed_folder(out, task.name, settings.seed) as folder:
        episode = run_episode(task, settings, _Narrator())
        result = Result(episode)
        result.write(folder, video)
    if as_json:
        print_json(result.to_dict())
    raise typer.Exit(episode.exit_code)


class _Narrator:
    """Prints a line for each thing that happens in an episode."""

    def __init__(self) -> None:
        self._done, self._width = 0, 0

    def __call__(self, event: Event) -> None:
        from hwm.agent.journal import Attempt, Replan
        from hwm.lab.summary import describe_step

        if isinstance(event, str):
            warn(event)
        elif isinstance(event, Replan):
            tell((f"{'':>9}{event.kind}: ", "yellow"), event.reason)
        elif isinstance(event, Attempt):
            step, number = describe_step(event), self._done + 1
            self._done += event.ok
            detail = f"{step['keyframes']:>2} keyframes, {step['source']}" if event.efforts else "no motion"
            troubles = f" ({', '.join(step['troubles'])})" if step["troubles"] else ""
            tell(
                (f"{f'{number}/{number + event.left}':>7}  ", "dim"),
                f"{step['action']:<{self._width}}  ",
                ("ok    ", "green") if event.ok else ("failed", "red"),
                (f" {event.end:6.1f} s  {detail}", "dim"),
                (troubles, "yellow"),
            )
        else:
            self._width = min(48, max((len(str(action)) for action in event), default=0))
            tell(f"Plan: {len(event)} step{'s' * (len(event) != 1)}.")
