"""Holding a start to the poses in its scene file. Each is kept, or else there is a warning or an error."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.tasks.layout.bodies import entry_error
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.soundness import millimetres, shown
from hwm.tasks.layout.tilting import is_slanted

SLACK = 0.003
"""By how much a written position may miss one at rest, in [m]: that of a file with rounded numbers."""
# A thing that rocks by less than this as it settles is as it was written. Scanned models are rarely truer.
_UNNOTICED = math.radians(3)
# Beyond this it has another side up. It is also how far `upright` lets a thing lean.
_ROCKING = math.radians(15)

_DROP_IT = "Add dropped = true to let it fall from there."


def has_same_side_up(asked: Pose, found: Pose) -> bool:
    """Whether a thing has at most rocked between two poses, and not tipped over."""
    return asked.lean(found) <= _ROCKING


def set_down_exactly(draft: Draft) -> None:
    """Close the gap under each loose thing with a written height. Raises an `InputError` if that is over `SLACK`."""
    specs, poses = draft.specs, draft.state.poses
    names = [name for name in draft.asked if specs[name].height is not None]
    for name in sorted(names, key=lambda name: draft.bottom(name, poses[name])):
        touching = draft.lowered(name, poses[name])
        if touching is None:
            continue
        if (gap := touching.distance(poses[name])) > SLACK:
            message = (
                f"'{name}' at {shown(poses[name].position)} floats {millimetres(gap)} above what is under it"
            )
            hint = (
                f"{_DROP_IT} Or give position = [x, y] to rest it on its support, or fixed = true to hold it."
            )
            raise entry_error(draft.problem, name, "position", message, hint)
        if not is_slanted(specs[name].tilt):  # What leans may be held from the side, and would be wedged.
            draft.add(name, touching)


def after_trial(draft: Draft, name: str, end: Pose | None) -> Pose:
    """The pose to start with, for a loose thing that came to rest at `end` with all bodies free.

    `end` is None if it left the table. Raises an `InputError` for that, and if it left its written position.
    """
    pose = draft.state.poses[name]
    if end is None:
        raise _off_the_table(draft, name)
    if name in draft.fallen:
        return end
    shift, turn = pose.distance(end), pose.angle(end)
    if shift <= SLACK and turn <= _UNNOTICED:
        return pose
    # As a thing rocks about its foot, its centre moves too.
    radius = float(np.linalg.norm(draft.scene.bodies[name].shape.size)) / 2
    only_rocks = _UNNOTICED < turn <= _ROCKING and shift <= SLACK + turn * radius
    if draft.specs[name].place is None or only_rocks:
        return end
    message = (
        f"'{name}' at {shown(pose.position)} is not at rest:"
        f" it moves by {millimetres(shift)} and turns by {math.degrees(turn):.0f} degrees"
    )
    raise entry_error(
        draft.problem, name, "position", message, f"{_DROP_IT} Or write a pose in which it rests."
    )


def turn_warnings(draft: Draft) -> Iterator[str]:
    """A warning for each thing that rests otherwise turned than the files say.

    Raises an `InputError` for one that cannot keep up the side that its `roll` and `pitch` put up.
    """
    for name, asked in draft.asked.items():
        found = draft.state.poses[name]
        lean = asked.lean(found)
        degrees = f"{math.degrees(lean):.0f} degrees"
        if asked.angle(found) <= _UNNOTICED:
            continue
        if name in draft.fallen:
            yield f"'{name}' had to be heaped, so it does not keep the orientation that the scene gives it"
        elif lean > _ROCKING and draft.specs[name].is_tilt_written:
            keys = draft.problem.spec.entries[name].keys
            roll, pitch, _ = (round(angle, 2) + 0.0 for angle in found.angles)
            message = f"'{name}' is not at rest with this roll and pitch: it tips over by {degrees}"
            hint = (
                f"It rests with roll = {roll:g} and pitch = {pitch:g}. Or add dropped = true to let it fall."
            )
            raise entry_error(
                draft.problem, name, "roll" if keys.roll is not None else "pitch", message, hint
            )
        elif lean > _UNNOTICED:
            yield f"'{name}' is not at rest as the scene has it, so it starts tipped by {degrees}"


def _off_the_table(draft: Draft, name: str) -> InputError:
    centre, half = (
        draft.state.poses[draft.roles.ground].position,
        draft.scene.bodies[draft.roles.ground].shape.size / 2,
    )
    low, high = centre - half, centre + half
    message = f"'{name}' at {shown(draft.state.poses[name].position)} falls off the table"
    hint = f"The table covers x {low[0]:g}..{high[0]:g}, y {low[1]:g}..{high[1]:g}."
    return entry_error(draft.problem, name, "position", message, hint)
