"""Poses that follow from an x, a y and a yaw: those that the files give, and those of the table's plan."""

from __future__ import annotations

from itertools import islice

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups
from hwm.tasks.layout import dropping, written
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.faces import Face, face_of
from hwm.tasks.layout.footprints import frame_of, gaps, outline, pose_of
from hwm.tasks.layout.searching import searched
from hwm.tasks.layout.tilting import is_slanted
from hwm.world.relations import LOCATING, PLACES

# The seed picks among this many of the search's first poses.
_CHOICES = 4
# Draws of a jitter, until the thing rests on its support. Half a jitter may well lie off it, or on a neighbour.
_JITTER_DRAWS = 20


def on_table(draft: Draft, name: str, frame: Array) -> Pose:
    """A body with no position and no support: at its place in the plan, unless `:init` wants it elsewhere."""
    pose = standing(draft, name, frame)
    if draft.scene.bodies[name].fixed:
        return pose
    pose, facts = right_side_up(draft, name, pose), draft.stated.about(name)
    touching = draft.lowered(name, pose)
    rest = None if touching is None else draft.at_rest_in_place(name, touching)
    if rest is not None and draft.meets(name, rest, facts):
        return rest
    found = list(islice(searched(draft, draft.search(name, pose, facts), pose), _CHOICES))
    if found:
        return found[draft.rng.integers(len(found))]
    draft.needs_trial |= rest is None
    return rest or pose


def at_position(draft: Draft, name: str, frame: Array) -> Pose:
    """A body with a position. If that is not where it can rest, it is left there, and the checks say why."""
    spec = draft.specs[name]
    pose = standing(draft, name, frame)
    if draft.scene.bodies[name].fixed:
        return pose if spec.height is not None else fixed_in_place(draft, name, pose)
    if spec.height is not None:
        draft.asked[name], draft.needs_trial = pose, True
        return pose
    pose, is_sound = _set_down(draft, name, pose)
    may_redraw = spec.support is not None and spec.jitter.any()
    for _ in range(_JITTER_DRAWS if may_redraw else 0):
        if is_sound:
            break
        pose, is_sound = _set_down(draft, name, standing(draft, name, spec.draw_frame(draft.rng)))
    # On its own a thing may rest on another, and still tip the two of them over.
    draft.needs_trial |= not is_sound or draft.bottom(name, pose) > written.SLACK
    return pose


def standing(draft: Draft, name: str, frame: Array) -> Pose:
    """The body at a frame of the plan: at its written height, or else on or just over what carries it."""
    spec, shape = draft.specs[name], draft.level_shapes[name]
    height = spec.height
    if spec.anchor is not None:
        anchor = draft.frame(spec.anchor)
        x, y, yaw = frame_of(anchor @ pose_of(frame))
        frame = np.array([x, y, yaw if spec.is_relative else frame[2]])
        if height is not None and spec.is_relative:
            height += anchor.position[2]
    is_fixed = draft.scene.bodies[name].fixed
    if height is not None and (is_fixed or spec.is_dropped or is_slanted(spec.tilt)):
        return pose_of(frame, height) @ spec.tilt
    face = _face_under(draft, name, frame)
    if height is None:
        height = shape.size[2] / 2 + (face.free_height if face else 0.0)
    else:
        resting = shape.size[2] / 2 + (face.height if face else 0.0)
        height = resting if abs(height - resting) <= written.SLACK else height
    return pose_of(frame, height) @ spec.tilt


def right_side_up(draft: Draft, name: str, pose: Pose) -> Pose:
    """The body tipped onto another side where it stands, if its facts ask for that and the files allow it."""
    spec = draft.specs[name]
    own = [fact for fact in draft.stated.about(name) if len(fact.args) == 1]
    if not spec.is_tilt_written and not draft.meets(name, pose, own):
        for up in stable_ups(draft.scene.bodies[name].shape):
            if draft.meets(name, tipped := draft.tipped(name, pose, up), own):
                return tipped
    if not spec.is_orientation_free:
        draft.asked[name] = pose
    return pose


def fixed_in_place(draft: Draft, name: str, pose: Pose) -> Pose:
    """A fixture let down on an uneven support. It needs no balance."""
    shape = draft.scene.bodies[name].shape
    if shape.is_region or shape.flat or draft.bottom(name, pose) < written.SLACK:
        return pose
    touching = draft.lowered(name, pose)
    return pose if touching is None else touching


def _face_under(draft: Draft, name: str, frame: Array) -> Face | None:
    """What carries a body: its support, or its anchor if it is over that, or a pad. None is the table."""
    spec, shapes = draft.specs[name], draft.level_shapes
    if spec.support is not None:
        return face_of(draft, spec.support, draft.roles.start[name].relation)
    if spec.anchor is not None and not (shapes[spec.anchor].is_region and shapes[name].is_region):
        offset = draft.frame(spec.anchor).local(pose_of(frame).position)
        if (np.abs(offset) < shapes[spec.anchor].size / 2)[:2].all():
            return face_of(draft, spec.anchor, "on")
    if draft.scene.bodies[name].fixed:
        return None
    footprint = outline(shapes[name], pose_of(frame))
    for pad, pose in draft.state.poses.items():
        is_on_table = (
            pad != draft.roles.ground and shapes[pad].flat and pose.position[2] < shapes[pad].size[2]
        )
        if is_on_table and gaps(footprint, outline(shapes[pad], draft.frame(pad))[None]) < 0:
            return face_of(draft, pad, "on")
    return None


def _set_down(draft: Draft, name: str, pose: Pose) -> tuple[Pose, bool]:
    """A loose body let down at its x and y, and whether it then rests there as `:init` says."""
    pose, facts = right_side_up(draft, name, pose), draft.stated.about(name)
    touching = draft.lowered(name, pose)
    is_threaded = any(fact.relation in LOCATING and fact.relation not in PLACES for fact in facts)
    if touching is None and is_threaded:
        touching = dropping.let_down(draft, name, pose)
    if touching is None:
        return pose, False
    rest = draft.at_rest_in_place(name, touching)
    return rest or touching, rest is not None and draft.meets(name, rest, facts)
