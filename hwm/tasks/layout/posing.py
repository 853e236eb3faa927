"""Giving every body its pose, one after the other, each at rest on those before it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups
from hwm.sampling.rests import GoalSearch
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout import dropping, sharing, written
from hwm.tasks.layout.bodies import table_pose
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.faces import Face, face_of
from hwm.tasks.layout.footprints import frame_of, gaps, outline, pose_of
from hwm.tasks.layout.in_hand import pose_in_hand
from hwm.tasks.layout.roles import Roles, cycle_in
from hwm.tasks.layout.sharing import Crowding
from hwm.tasks.layout.soundness import no_room
from hwm.tasks.layout.specs import PoseSpec, dependencies, in_order
from hwm.tasks.layout.stated import Stated
from hwm.tasks.layout.table_plan import TablePlan
from hwm.tasks.layout.tilting import is_slanted
from hwm.tasks.problem import Problem
from hwm.world.protocols import Scratch
from hwm.world.relations import LOCATING, PLACES, Fact
from hwm.world.scene import TABLE, Scene, WorldState

# How things share a support after each failure to fit them in. Luck plays a part, so each way is tried again.
_CROWDINGS = (*sorted(2 * [Crowding.ROOMY, Crowding.SPREAD, Crowding.PACKED]), Crowding.HEAPED)
# Candidates tested for one thing. They are clear of its neighbours, so if this many fail, the rest would too.
_TESTS = 12
# The seed picks among this many of the search's first poses.
_CHOICES = 4
# Draws of a jitter, until the thing rests on its support. Half a jitter may well lie off it, or on a neighbour.
_JITTER_DRAWS = 20


class _Crowded(Exception):
    """The things that `:init` puts at one place did not fit there in the way that was tried."""

    def __init__(self, place: Fact) -> None:
        super().__init__(place)
        self.place = place


class Poser:
    """Draws starts for one problem. What the files give is kept, and the rest is drawn or found by search."""

    def __init__(
        self,
        problem: Problem,
        roles: Roles,
        specs: Mapping[str, PoseSpec],
        stated: Stated,
        scene: Scene,
        scratch: Scratch,
    ) -> None:
        self._problem, self._roles, self._specs = problem, roles, specs
        self._stated, self._scene, self._scratch = stated, scene, scratch
        self._plan = TablePlan(problem, roles, specs, scene)
        self._order = in_order(self._needs(), self._priority)
        self._failures: Counter[tuple[str, str]] = Counter()
        """How often things have not fitted, by the relation and the support."""
        self._hopeless: set[str] = set()
        """The things for which the whole search found nothing. It takes seconds, so it is not run for them again."""

    def draw_frames(self, rng: np.random.Generator) -> dict[str, Array]:
        """The plan of the table. Raises an `InputError` if the table is full."""
        return self._plan.draw(rng)

    def draft(self, empty: WorldState, frames: Mapping[str, Array], rng: np.random.Generator) -> Draft:
        """`empty` with a pose for every body. Raises an `InputError` if there is no room for one."""
        while True:
            draft = Draft(self._problem, self._specs, self._scratch, rng, self._scene, empty)
            draft.add(TABLE, table_pose(self._problem))
            try:
                for name in self._order:
                    check_time()
                    draft.add(name, self._pose(draft, name, frames.get(name)))
            except _Crowded as crowded:
                self._failures[_key(crowded.place)] += 1
            else:
                return draft

    def _needs(self) -> dict[str, list[str]]:
        """For each body, those to pose before it: its anchor, its support, and what `:init` relates it to."""
        needs = dependencies(self._specs)
        for name, spec in self._specs.items():
            related = self._stated.others(name) if spec.height is None else []
            for other in related:
                # Two things may well be near each other. Then the second is posed to suit the first.
                links = [(x, y) for x, others in needs.items() for y in others]
                if other not in needs[name] and not cycle_in([*links, (name, other)]):
                    needs[name].append(other)
        return needs

    def _priority(self, name: str) -> tuple[object, ...]:
        """What has the least freedom goes first, then the lowest, then the largest."""
        spec, body = self._specs[name], self._scene.bodies[name]
        is_searched = spec.place is None and bool(self._stated.others(name))
        return (
            not body.shape.flat,
            not body.fixed,
            spec.is_dropped,
            is_searched,
            spec.place is None,
            not self._stated.is_pinned(name),
            -math.inf if spec.height is None else spec.height,
            -max(body.shape.size),
        )

    def _pose(self, draft: Draft, name: str, frame: Array | None) -> Pose:
        spec = self._specs[name]
        if name == self._roles.held:
            return pose_in_hand(self._problem, self._scene, name, self._plan.shapes[name]) @ spec.tilt
        if spec.is_dropped:
            return self._dropped(draft, name, frame)
        if frame is None:
            return self._on_support(draft, name)
        if spec.place is None:
            return self._on_table(draft, name, frame)
        return self._at_position(draft, name, frame)

    # Poses that follow from an x, a y and a yaw.

    def _standing(self, draft: Draft, name: str, frame: Array) -> Pose:
        """The body at a frame of the plan: at its written height, or else on or just over what carries it."""
        spec, shape = self._specs[name], self._plan.shapes[name]
        height = spec.height
        if spec.anchor is not None:
            anchor = draft.frame(spec.anchor)
            x, y, yaw = frame_of(anchor @ pose_of(frame))
            frame = np.array([x, y, yaw if spec.is_relative else frame[2]])
            if height is not None and spec.is_relative:
                height += anchor.position[2]
        is_fixed = self._scene.bodies[name].fixed
        if height is not None and (is_fixed or spec.is_dropped or is_slanted(spec.tilt)):
            return pose_of(frame, height) @ spec.tilt
        face = self._face_under(draft, name, frame)
        if height is None:
            height = shape.size[2] / 2 + (face.free_height if face else 0.0)
        else:
            resting = shape.size[2] / 2 + (face.height if face else 0.0)
            height = resting if abs(height - resting) <= written.SLACK else height
        return pose_of(frame, height) @ spec.tilt

    def _face_under(self, draft: Draft, name: str, frame: Array) -> Face | None:
        """What carries a body: its support, or its anchor if it is over that, or a pad. None is the table."""
        spec, shapes = self._specs[name], self._plan.shapes
        if spec.support is not None:
            return face_of(draft, spec.support, self._roles.start[name].relation)
        if spec.anchor is not None and not (shapes[spec.anchor].is_region and shapes[name].is_region):
            offset = draft.frame(spec.anchor).local(pose_of(frame).position)
            if (np.abs(offset) < shapes[spec.anchor].size / 2)[:2].all():
                return face_of(draft, spec.anchor, "on")
        if self._scene.bodies[name].fixed:
            return None
        footprint = outline(shapes[name], pose_of(frame))
        for pad, pose in draft.state.poses.items():
            is_on_table = pad != TABLE and shapes[pad].flat and pose.position[2] < shapes[pad].size[2]
            if is_on_table and gaps(footprint, outline(shapes[pad], draft.frame(pad))[None]) < 0:
                return face_of(draft, pad, "on")
        return None

    def _on_table(self, draft: Draft, name: str, frame: Array) -> Pose:
        """A body with no position and no support: at its place in the plan, unless `:init` wants it elsewhere."""
        pose = self._standing(draft, name, frame)
        if self._scene.bodies[name].fixed:
            return pose
        pose, facts = self._right_side_up(draft, name, pose), self._stated.about(name)
        touching = draft.lowered(name, pose)
        rest = None if touching is None else draft.at_rest_in_place(name, touching)
        if rest is not None and draft.meets(name, rest, facts):
            return rest
        found = list(islice(self._searched(draft, draft.search(name, pose, facts), pose), _CHOICES))
        if found:
            return found[draft.rng.integers(len(found))]
        draft.needs_trial |= rest is None
        return rest or pose

    def _at_position(self, draft: Draft, name: str, frame: Array) -> Pose:
        """A body with a position. If that is not where it can rest, it is left there, and the checks say why."""
        spec = self._specs[name]
        pose = self._standing(draft, name, frame)
        if self._scene.bodies[name].fixed:
            return pose if spec.height is not None else self._fixed_in_place(draft, name, pose)
        if spec.height is not None:
            draft.asked[name], draft.needs_trial = pose, True
            return pose
        pose, is_sound = self._set_down(draft, name, pose)
        may_redraw = spec.support is not None and spec.jitter.any()
        for _ in range(_JITTER_DRAWS if may_redraw else 0):
            if is_sound:
                break
            pose, is_sound = self._set_down(
                draft, name, self._standing(draft, name, spec.draw_frame(draft.rng))
            )
        # On its own a thing may rest on another, and still tip the two of them over.
        draft.needs_trial |= not is_sound or draft.bottom(name, pose) > written.SLACK
        return pose

    def _set_down(self, draft: Draft, name: str, pose: Pose) -> tuple[Pose, bool]:
        """A loose body let down at its x and y, and whether it then rests there as `:init` says."""
        pose, facts = self._right_side_up(draft, name, pose), self._stated.about(name)
        touching = draft.lowered(name, pose)
        is_threaded = any(fact.relation in LOCATING and fact.relation not in PLACES for fact in facts)
        if touching is None and is_threaded:
            touching = dropping.let_down(draft, name, pose)
        if touching is None:
            return pose, False
        rest = draft.at_rest_in_place(name, touching)
        return rest or touching, rest is not None and draft.meets(name, rest, facts)

    def _fixed_in_place(self, draft: Draft, name: str, pose: Pose) -> Pose:
        """A fixture let down on an uneven support. It needs no balance."""
        shape = self._scene.bodies[name].shape
        if shape.is_region or shape.flat or draft.bottom(name, pose) < written.SLACK:
            return pose
        touching = draft.lowered(name, pose)
        return pose if touching is None else touching

    def _right_side_up(self, draft: Draft, name: str, pose: Pose) -> Pose:
        """The body tipped onto another side where it stands, if its facts ask for that and the files allow it."""
        spec = self._specs[name]
        own = [fact for fact in self._stated.about(name) if len(fact.args) == 1]
        if not spec.is_tilt_written and not draft.meets(name, pose, own):
            for up in stable_ups(self._scene.bodies[name].shape):
                if draft.meets(name, tipped := draft.tipped(name, pose, up), own):
                    return tipped
        if not spec.is_orientation_free:
            draft.asked[name] = pose
        return pose

    # Poses on or in another body.

    def _square_on(self, draft: Draft, name: str, face: Face) -> Pose:
        """The body over the middle of a face: in line with it, or else at the yaw that the files give."""
        spec, yaw = self._specs[name], face.pose.yaw
        if spec.yaw is not None:
            yaw = spec.yaw + draft.rng.uniform(-1, 1) * (spec.yaw_jitter or 0.0)
        height = face.free_height + self._plan.shapes[name].size[2] / 2
        return Pose.at((*face.pose.position[:2], height), yaw) @ spec.tilt

    def _on_support(self, draft: Draft, name: str) -> Pose:
        """A body with no position, which `:init` puts on or in another."""
        place, facts = self._roles.start[name], self._stated.about(name)
        face = face_of(draft, place.args[1], place.relation)
        pose = self._square_on(draft, name, face)
        mates = [x for x, fact in self._roles.start.items() if _key(fact) == _key(place)]
        if self._scene.bodies[name].fixed:
            return self._fixed_on_support(draft, place, pose, face, mates)
        pose = self._right_side_up(draft, name, pose)
        search = draft.search(name, pose, facts)
        if len(mates) > 1 and not self._stated.is_pinned(name):
            return self._among(draft, search, place, pose, face, mates)
        found = self._first_sound(search, pose, self._candidates_alone(draft, place, pose, face))
        found = found or next(self._searched(draft, search, pose), None)
        found = found or self._heaped(draft, place, pose)
        # Left over the middle of its support, it makes the checks say what is wrong with `:init`.
        return found or draft.lowered(name, pose) or pose

    def _candidates_alone(self, draft: Draft, place: Fact, pose: Pose, face: Face) -> Iterator[Pose]:
        """For the only thing on its support: anywhere on a roomy fixture, and otherwise in the middle."""
        name, support = place.args
        is_roomy = self._scene.bodies[support].fixed and not sharing.is_snug(draft, name, pose, face)
        if is_roomy or face.mouth is not None:
            yield from sharing.side_by_side(draft, place, pose, face, [], Crowding.ROOMY)[:_TESTS]
        fits_any_way = face.is_round or self._plan.shapes[name].round
        if fits_any_way and self._specs[name].yaw is None:
            pose = sharing.yawed(pose, draft.rng.uniform(-math.pi, math.pi))
        yield from sharing.centred(draft, place, pose)

    def _among(
        self, draft: Draft, search: GoalSearch, place: Fact, pose: Pose, face: Face, mates: Sequence[str]
    ) -> Pose:
        """One of several things on a support. Raises `_Crowded` if all of them are to be tried in another way."""
        crowding = _CROWDINGS[self._failures[_key(place)]]
        found = self._heaped(draft, place, pose) if crowding is Crowding.HEAPED else None
        if found is None:
            posed = [mate for mate in mates if mate in draft.state.poses]
            candidates = sharing.side_by_side(draft, place, pose, face, posed, crowding)
            found = self._first_sound(search, pose, candidates[:_TESTS])
        if found is None and crowding is not Crowding.HEAPED:
            raise _Crowded(place)
        found = found or next(self._searched(draft, search, pose), None)
        if found is None:
            raise no_room(self._problem, place.relation, place.args[1], mates)
        return found

    def _fixed_on_support(
        self, draft: Draft, place: Fact, pose: Pose, face: Face, mates: Sequence[str]
    ) -> Pose:
        name = place.args[0]
        if len(mates) > 1:
            crowding = _CROWDINGS[self._failures[_key(place)]]
            posed = [mate for mate in mates if mate in draft.state.poses]
            candidates = sharing.side_by_side(draft, place, pose, face, posed, crowding)
            if not candidates and crowding is Crowding.HEAPED:
                raise no_room(self._problem, place.relation, place.args[1], mates)
            if not candidates:
                raise _Crowded(place)
            pose = Pose.of((*candidates[0].position[:2], pose.position[2]), candidates[0].rotation)
        return self._fixed_in_place(draft, name, pose)

    def _first_sound(self, search: GoalSearch, pose: Pose, candidates: Iterable[Pose]) -> Pose | None:
        """Where the first candidate comes to rest that passes the search's test, and keeps a written tilt."""
        for candidate in candidates:
            check_time()
            rest = search.tested(candidate)
            if rest is None:
                continue
            if not self._specs[search.name].is_tilt_written or written.has_same_side_up(pose, rest):
                return rest
        return None

    def _searched(self, draft: Draft, search: GoalSearch, pose: Pose) -> Iterator[Pose]:
        """The search's own poses. A thing whose orientation is written is tried at their places, as it is turned."""
        name = search.name
        if name in self._hopeless:
            return
        self._hopeless.add(name)
        is_free = self._specs[name].is_orientation_free
        for found in islice(search.poses(), _TESTS):
            check_time()
            rest = (
                found
                if is_free
                else self._first_sound(search, pose, [sharing.moved_to(draft, name, pose, found)])
            )
            if rest is not None:
                self._hopeless.discard(name)
                yield rest

    # Poses that are left to physics.

    def _heaped(self, draft: Draft, place: Fact, pose: Pose) -> Pose | None:
        """A thing let fall into its container, on whatever is there and `:init` does not call clear."""
        if place.relation != "in":
            return None
        name = place.args[0]
        facts = [*self._stated.about(name), *self._stated.clear]
        found = dropping.fall_at(draft, name, dropping.hollows(draft, place, pose), facts)
        if found is not None:
            draft.fallen.add(name)
            draft.needs_trial = True
        return found

    def _dropped(self, draft: Draft, name: str, frame: Array | None) -> Pose:
        """A thing with `dropped = true`. Where it can be, it is dropped again until it lands as `:init` says."""
        spec, facts = self._specs[name], [*self._stated.about(name), *self._stated.clear]
        draft.fallen.add(name)
        draft.needs_trial = True
        if frame is None:
            place = self._roles.start[name]
            pose = self._square_on(draft, name, face_of(draft, place.args[1], place.relation))
            found = dropping.fall_at(draft, name, dropping.releases(draft, name, pose, place), facts)
            if found is None:
                raise no_room(self._problem, place.relation, place.args[1], [name])
            return found
        pose = self._standing(draft, name, frame)
        if spec.place is None:
            return dropping.fall_at(draft, name, dropping.releases(draft, name, pose, None), facts) or pose
        if spec.height is None:
            pose = dropping.let_down(draft, name, pose) or pose
        return dropping.fall_from(draft, name, pose)


def _key(place: Fact) -> tuple[str, str]:
    """The relation and the support, which things that compete for room have in common."""
    return place.relation, place.args[1]
