"""Poses for things with no position, which `:init` puts on or in another body."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from hwm.geometry.pose import Pose
from hwm.sampling.rests import GoalSearch
from hwm.tasks.layout import dropping, sharing
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.faces import Face, face_of
from hwm.tasks.layout.searching import first_sound, searched
from hwm.tasks.layout.sharing import Crowding
from hwm.tasks.layout.soundness import no_room
from hwm.tasks.layout.standing import fixed_in_place, right_side_up
from hwm.world.relations import Fact

# How things share a support after each failure to fit them in. Luck plays a part, so each way is tried again.
_CROWDINGS = (*sorted(2 * [Crowding.ROOMY, Crowding.SPREAD, Crowding.PACKED]), Crowding.HEAPED)
# Candidates tested for one thing. They are clear of its neighbours, so if this many fail, the rest would too.
_TESTS = 12


class Crowded(Exception):
    """The things that `:init` puts at one place did not fit there in the way that was tried."""

    def __init__(self, place: Fact) -> None:
        super().__init__(place)
        self.place = place


def place_key(place: Fact) -> tuple[str, str]:
    """The relation and the support, which things that compete for room have in common."""
    return place.relation, place.args[1]


def on_support(draft: Draft, name: str) -> Pose:
    """A body with no position, which `:init` puts on or in another."""
    place, facts = draft.roles.start[name], draft.stated.about(name)
    face = face_of(draft, place.args[1], place.relation)
    pose = square_on(draft, name, face)
    mates = [x for x, fact in draft.roles.start.items() if place_key(fact) == place_key(place)]
    if draft.scene.bodies[name].fixed:
        return _fixed_on_support(draft, place, pose, face, mates)
    pose = right_side_up(draft, name, pose)
    search = draft.search(name, pose, facts)
    if len(mates) > 1 and not draft.stated.is_pinned(name):
        return _among(draft, search, place, pose, face, mates)
    found = first_sound(draft, search, pose, _candidates_alone(draft, place, pose, face))
    found = found or next(searched(draft, search, pose), None)
    found = found or _heaped(draft, place, pose)
    # Left over the middle of its support, it makes the checks say what is wrong with `:init`.
    return found or draft.lowered(name, pose) or pose


def square_on(draft: Draft, name: str, face: Face) -> Pose:
    """The body over the middle of a face: in line with it, or else at the yaw that the files give."""
    spec, yaw = draft.specs[name], face.pose.yaw
    if spec.yaw is not None:
        yaw = spec.yaw + draft.rng.uniform(-1, 1) * (spec.yaw_jitter or 0.0)
    height = face.free_height + draft.level_shapes[name].size[2] / 2
    return Pose.at((*face.pose.position[:2], height), yaw) @ spec.tilt


def _candidates_alone(draft: Draft, place: Fact, pose: Pose, face: Face) -> Iterator[Pose]:
    """For the only thing on its support: anywhere on a roomy fixture, and otherwise in the middle."""
    name, support = place.args
    is_roomy = draft.scene.bodies[support].fixed and not sharing.is_snug(draft, name, pose, face)
    if is_roomy or face.mouth is not None:
        yield from sharing.side_by_side(draft, place, pose, face, [], Crowding.ROOMY)[:_TESTS]
    fits_any_way = face.is_round or draft.level_shapes[name].round
    if fits_any_way and draft.specs[name].yaw is None:
        pose = sharing.yawed(pose, draft.rng.uniform(-math.pi, math.pi))
    yield from sharing.centred(draft, place, pose)


def _among(
    draft: Draft, search: GoalSearch, place: Fact, pose: Pose, face: Face, mates: Sequence[str]
) -> Pose:
    """One of several things on a support. Raises `Crowded` if all of them are to be tried in another way."""
    crowding = _CROWDINGS[draft.failures[place_key(place)]]
    found = _heaped(draft, place, pose) if crowding is Crowding.HEAPED else None
    if found is None:
        posed = [mate for mate in mates if mate in draft.state.poses]
        candidates = sharing.side_by_side(draft, place, pose, face, posed, crowding)
        found = first_sound(draft, search, pose, candidates[:_TESTS])
    if found is None and crowding is not Crowding.HEAPED:
        raise Crowded(place)
    found = found or next(searched(draft, search, pose), None)
    if found is None:
        raise no_room(draft.problem, place.relation, place.args[1], mates)
    return found


def _fixed_on_support(draft: Draft, place: Fact, pose: Pose, face: Face, mates: Sequence[str]) -> Pose:
    """A fixture on its support. It needs no balance, so the first place that is free will do."""
    name = place.args[0]
    if len(mates) > 1:
        crowding = _CROWDINGS[draft.failures[place_key(place)]]
        posed = [mate for mate in mates if mate in draft.state.poses]
        candidates = sharing.side_by_side(draft, place, pose, face, posed, crowding)
        if not candidates and crowding is Crowding.HEAPED:
            raise no_room(draft.problem, place.relation, place.args[1], mates)
        if not candidates:
            raise Crowded(place)
        pose = Pose.of((*candidates[0].position[:2], pose.position[2]), candidates[0].rotation)
    return fixed_in_place(draft, name, pose)


def _heaped(draft: Draft, place: Fact, pose: Pose) -> Pose | None:
    """A thing let fall into its container, on whatever is there and `:init` does not call clear."""
    if place.relation != "in":
        return None
    name = place.args[0]
    facts = [*draft.stated.about(name), *draft.stated.clear]
    found = dropping.fall_at(draft, name, dropping.hollows(draft, place, pose), facts)
    if found is not None:
        draft.fallen.add(name)
        draft.needs_trial = True
    return found
