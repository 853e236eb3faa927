"""What a 3-D page is to show: a scene's start, a refused one, or a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.records.exhibits import overlaps
from hwm.records.notes import describe_breach, describe_harm
from hwm.records.thoughts import TRIED, Thought
from hwm.records.trajectory import Trajectory, state_at
from hwm.tasks.layout.generate import Layout, RefusedStart
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import Problem
from hwm.world.scene import Scene, WorldState


@dataclass(frozen=True, eq=False)
class Show:
    """The content of one page."""

    title: str
    verdict: str
    layout: Layout | None = None
    """None if the files cannot even be read."""
    failure: str | None = None
    notes: Sequence[str] = ()
    trajectory: Trajectory | None = None
    steps: Sequence[Mapping[str, Any]] = ()
    thoughts: Sequence[Thought] = field(default=(), repr=False)

    @property
    def exhibits(self) -> list[Thought]:
        return [thought for thought in self.thoughts if thought.kind == TRIED]

    @property
    def duration(self) -> float:
        """Of what happened, in [s]."""
        return 0.0 if self.trajectory is None else float(self.trajectory["time"][-1])

    def state_at(self, time: float) -> WorldState:
        assert self.layout is not None
        return (
            self.layout.start
            if self.trajectory is None
            else state_at(self.layout.scene, self.trajectory, time)
        )


def show_of_task(problem: Problem, settings: Settings) -> Show:
    """Its start for a seed. If that or the goal is refused, the show says why."""
    layout = None
    try:
        with open_arena(problem, settings.for_task(problem)) as (layout, _, _):
            check_goal(problem, layout, settings.breadth)
    except HwmError as error:
        return show_of_refusal(problem.name, error, layout)
    return Show(
        problem.name,
        f"the start of seed {settings.seed}",
        layout,
        notes=(*problem.warnings, *layout.warnings),
    )


def show_of_refusal(title: str, error: HwmError, layout: Layout | None = None) -> Show:
    layout = error.sketch if isinstance(error, RefusedStart) else layout
    if layout is None:
        return Show(title, "refused", failure=str(error))
    points = overlaps(layout.scene, layout.start, [x for x in error.objects if x in layout.scene.bodies])
    caption = "The start as the files have it" + ", with the overlap in red" * bool(len(points))
    exhibit = Thought(TRIED, 0.0, caption, culprits=error.objects, points=points)
    return Show(title, "refused", layout, str(error), thoughts=[exhibit])


def show_of_run(
    scene: Scene, result: Mapping[str, Any], trajectory: Trajectory, thoughts: Sequence[Thought]
) -> Show:
    """`result` is its `result.json`."""
    notes = [f"Harm: {describe_harm(harm)}" for harm in result.get("harm", ())]
    notes += [
        f"{b['kind']} at {b['time']:.1f} s: {describe_breach(b)}" for b in result["breaches"] if "limit" in b
    ]
    notes += [
        f"{each['kind']} at {each['time']:.1f} s: {each['reason']}" for each in result["replan_reasons"]
    ]
    return Show(
        result["task"],
        "goal reached" if result["success"] else "goal not reached",
        Layout(scene, state_at(scene, trajectory, 0.0)),
        result["failure"] and result["failure"]["message"],
        notes,
        trajectory,
        result["steps"],
        thoughts,
    )
