"""Keyframes as pairs of pictures: what was imagined, and what was reached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from hwm.agent.journal import Attempt
from hwm.geometry.pose import Array
from hwm.planning.agenda import Agenda
from hwm.planning.motion_plan import MotionPlan, Segment
from hwm.records.pictures.drawing import Studio, painter_for, render
from hwm.records.pictures.framing import frame
from hwm.records.trajectory import Trajectory, state_at
from hwm.world.scene import Scene, WorldState

_SIZE = (512, 384)  # Twice a storyboard's tile, which smooths its edges.
MOST_PANELS = 36  # Six rows of a storyboard.


@dataclass(frozen=True, eq=False)
class Moment:
    """One keyframe of one step, with the state that was truly reached there if it was executed."""

    step: int
    """From 1; in a run, each attempt counts."""
    action: str
    motion_plan: MotionPlan
    index: int
    time: float | None = None
    reached: WorldState | None = None
    trouble: str | None = None
    """Why the move ended here, if it went wrong."""

    @property
    def segment(self) -> Segment:
        return self.motion_plan.segments[self.index]

    @property
    def source(self) -> str:
        """Where this very keyframe came from."""
        return self.segment.keyframe.source or self.motion_plan.candidate.source

    @property
    def drift(self) -> tuple[str, float] | None:
        """The thing that was truly farthest from where it was imagined, and how far, in [m]."""
        if self.reached is None:
            return None
        imagined, reached = self.segment.state.poses, self.reached.poses
        gaps = {name: pose.distance(reached[name]) for name, pose in imagined.items() if name in reached}
        return max(gaps.items(), key=lambda item: item[1], default=None)

    @property
    def caption(self) -> str:
        return str(self.segment.keyframe.label)


@dataclass(frozen=True, eq=False)
class Panel:
    """The pictures of one keyframe: as it was imagined, and as it was reached if it was executed."""

    moment: Moment
    imagined: Array
    reached: Array | None
    gap: float | None
    """How far the hand truly was from the keyframe, in [m]."""


def imagined_moments(agenda: Agenda) -> list[Moment]:
    return [
        Moment(step, str(entry.subgoal), motion_plan, index)
        for step, entry in enumerate(agenda, 1)
        for motion_plan in entry.motion_plans
        for index in range(len(motion_plan.segments))
    ]


def executed_moments(scene: Scene, attempts: Sequence[Attempt], trajectory: Trajectory) -> Iterator[Moment]:
    for step, attempt in enumerate(attempts, 1):
        for number, effort in enumerate(attempt.efforts):
            times = list(effort.arrivals)
            if (
                effort.trouble
                and number == len(attempt.efforts) - 1
                and len(times) < len(effort.motion_plan.segments)
            ):
                times.append(attempt.end or float(trajectory["time"][-1]))  # Where it was left.
            for index, time in enumerate(times):
                trouble = effort.trouble if index == len(times) - 1 else None
                reached = state_at(scene, trajectory, time).with_hand(scene, effort.motion_plan.end.hand)
                yield Moment(step, str(attempt.subgoal), effort.motion_plan, index, time, reached, trouble)


def draw_panels(scene: Scene, moments: Sequence[Moment], studio: Studio | None = None) -> list[Panel]:
    """Pictures of at most `MOST_PANELS` moments. Those of one move share a camera."""
    chosen, panels = _choose(moments, MOST_PANELS), []
    if not chosen:
        return []
    with ExitStack() as stack:
        built = any(moment.segment.state.shapes for moment in chosen)
        world = mind = stack.enter_context(painter_for(scene, studio, built))
        if built and any(moment.reached for moment in chosen):  # A task's own simulator draws those.
            world = stack.enter_context(painter_for(scene, studio))
        for motion_plan in dict.fromkeys(moment.motion_plan for moment in chosen):
            own = [moment for moment in chosen if moment.motion_plan is motion_plan]
            states = [
                *(segment.state for segment in motion_plan.segments),
                *(m.reached for m in own if m.reached and m.trouble),
            ]
            subject, target = motion_plan.move.subject, motion_plan.move.target
            camera = frame(scene, states, list(filter(None, (subject, target))), watched=[subject])
            for moment in own:
                imagined, reached, gap = render(mind, moment.segment.state, camera, _SIZE), None, None
                if moment.reached is not None:
                    reached = render(world, moment.reached, camera, _SIZE)
                    gap = moment.reached.tool(scene).distance(moment.segment.keyframe.gripper)
                panels.append(Panel(moment, imagined, reached, gap))
    return sorted(panels, key=lambda panel: chosen.index(panel.moment))


def _choose(moments: Sequence[Moment], most: int) -> list[Moment]:
    """Return at most `most` moments: all if they fit, else the troubles and an even sample of the decisive ones."""
    if len(moments) <= most:
        return list(moments)
    mishaps = _spread([m for m in moments if m.trouble], most // 3)
    decisive = {m.motion_plan: m for m in moments if m.index == max(0, len(m.motion_plan.segments) - 2)}
    decisive |= {m.motion_plan: m for m in moments if m.segment.works_fingers}
    rest = [m for m in decisive.values() if not m.trouble]
    if len(rest) > most - len(mishaps):
        rest = list({m.step: m for m in rest}.values())
    kept = {*mishaps, *_spread(rest, most - len(mishaps))}
    return [moment for moment in moments if moment in kept]


def _spread(moments: list[Moment], count: int) -> list[Moment]:
    return [moments[round(k)] for k in np.linspace(0, len(moments) - 1, min(count, len(moments)))]
