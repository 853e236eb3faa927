"""`thoughts.json`: what the agent imagined, believed and weighed at each time of a run, and why it failed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hwm.episode.record import Episode
from hwm.errors import InputError
from hwm.files.storage import read_json, write_json
from hwm.geometry.pose import Array, Pose
from hwm.planning.motion_plan import Weighed
from hwm.records.encoding import decode, encode
from hwm.world.scene import HandState, Scene, WorldState

FORMAT = 1
FILE = "thoughts.json"
IMAGINED, BELIEVED, WEIGHED, TRIED = "imagined", "believed", "weighed", "tried"
_SAME = 0.0002  # [m] or [rad] between two poses that no picture tells apart.


@dataclass(frozen=True, eq=False)
class Thought:
    """Something to show beside what happened, from a time on and until the next of its kind."""

    kind: str
    time: float
    caption: str = ""
    poses: Mapping[str, Pose | None] = field(default_factory=dict)
    """Of ghosts of bodies. None takes a ghost away, and one that is not named stays as it was."""
    sizes: Mapping[str, Array] = field(default_factory=dict)
    """The extents of those whose shapes the agent has built."""
    hand: tuple[str, Pose, float] | None = None
    """A ghost of a hand: its name, its tool's pose and its opening."""
    strokes: Sequence[Weighed] = ()
    state: WorldState | None = None
    """An imagined state that takes the place of the true one."""
    culprits: Sequence[str] = ()
    points: Array | None = None
    """Where things run into each other, (N, 3)."""


def thoughts_of(episode: Episode) -> list[Thought]:
    """In the order of their times."""
    return sorted([*_believed(episode), *_imagined(episode)], key=lambda thought: thought.time)


def write_thoughts(folder: Path, thoughts: Sequence[Thought]) -> None:
    write_json(folder / FILE, {"format": FORMAT, "thoughts": encode(thoughts)}, indent=None)


def read_thoughts(folder: Path) -> Sequence[Thought]:
    """A run of 1e62b88 or before has none."""
    if not (folder / FILE).exists():
        return ()
    classes = {kind.__name__: kind for kind in (Thought, Weighed, WorldState, HandState)}
    try:
        return list(decode(read_json(folder / FILE, FORMAT)["thoughts"], classes))
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(
            "this file is damaged", file=folder / FILE, hint="Delete it to see the run without it."
        ) from None


def ghosts(scene: Scene, state: WorldState, names: Sequence[str]) -> dict[str, Pose | None]:
    """Of a part with a joint, the pose is that of what moves."""
    poses = {name: state.poses.get(name) for name in names}
    for name in set(names).intersection(scene.jointed, state.poses):
        joint = scene.bodies[name].shape.joint
        poses[name] = state.poses[name] @ joint.motion(state.travel.get(name, 0.0)) if joint else None
    return poses


def built_sizes(state: WorldState, names: Mapping[str, object]) -> dict[str, Array]:
    return {name: shape.size for name, shape in state.shapes.items() if name in names}


def _believed(episode: Episode) -> Iterator[Thought]:
    scene, last = episode.layout.scene, dict[str, Pose | None]()
    for time, belief in episode.journal.looks:
        now = ghosts(scene, belief, (*scene.movable, *scene.jointed))
        if changed := {name: pose for name, pose in now.items() if _differs(pose, last.get(name))}:
            last |= changed
            yield Thought(BELIEVED, time, poses=changed, sizes=built_sizes(belief, changed))


def _imagined(episode: Episode) -> Iterator[Thought]:
    """Each keyframe, from when the hand set out for it."""
    scene, shown = episode.layout.scene, dict[str, Pose | None]()
    for attempt in episode.journal.attempts:
        time = attempt.start
        for effort in attempt.efforts:
            plan = effort.motion_plan
            first, last = (
                ghosts(scene, x.state, (*scene.movable, *scene.jointed))
                for x in (plan.segments[0], plan.segments[-1])
            )
            moved = [x for x in last if x == plan.move.subject or _differs(first[x], last[x], 10 * _SAME)]
            yield Thought(
                WEIGHED,
                time,
                f"{len(plan.weighed)} strokes that were weighed" * bool(plan.weighed),
                strokes=plan.weighed,
            )
            for segment, begun in zip(plan.segments, [time, *effort.arrivals], strict=False):
                poses = ghosts(scene, segment.state, moved)
                hand = segment.state.hand, segment.keyframe.gripper, segment.state.opening
                caption = f"{plan.words}: {segment.keyframe.label}"
                yield Thought(
                    IMAGINED,
                    begun,
                    caption,
                    dict.fromkeys(shown) | poses,
                    built_sizes(segment.state, poses),
                    hand,
                )
                shown = poses
            time = max([time, *effort.arrivals])
    if episode.journal.attempts:
        end = episode.trace.time[-1]
        yield from (Thought(IMAGINED, end, poses=dict.fromkeys(shown)), Thought(WEIGHED, end))


def _differs(first: Pose | None, second: Pose | None, least: float = _SAME) -> bool:
    if first is None or second is None:
        return first is not second
    return first is not second and bool(abs(first.matrix - second.matrix).max() > least)
