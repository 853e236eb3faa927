"""Giving every body its pose, one after the other, each at rest on those before it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout import dropping
from hwm.tasks.layout.bodies import table_pose
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.faces import face_of
from hwm.tasks.layout.in_hand import pose_in_hand
from hwm.tasks.layout.roles import Roles, cycle_in
from hwm.tasks.layout.soundness import no_room
from hwm.tasks.layout.specs import PoseSpec, dependencies, in_order
from hwm.tasks.layout.standing import at_position, on_table, standing
from hwm.tasks.layout.stated import Stated
from hwm.tasks.layout.supported import Crowded, on_support, place_key, square_on
from hwm.tasks.layout.table_plan import TablePlan
from hwm.tasks.problem import Problem
from hwm.world.protocols import Scratch
from hwm.world.scene import Scene, WorldState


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
        self._hopeless: set[str] = set()
        self._latest: Draft | None = None

    def draw_frames(self, rng: np.random.Generator) -> dict[str, Array]:
        """The plan of the table. Raises an `InputError` if the table is full."""
        return self._plan.draw(rng)

    def draft(self, empty: WorldState, frames: Mapping[str, Array], rng: np.random.Generator) -> Draft:
        """`empty` with a pose for every body. Raises an `InputError` if there is no room for one."""
        while True:
            self._latest = draft = Draft(
                self._problem,
                self._roles,
                self._specs,
                self._stated,
                self._plan.shapes,
                self._scratch,
                self._failures,
                self._hopeless,
                rng,
                self._scene,
                empty,
            )
            draft.add(self._roles.ground, table_pose(self._problem))
            try:
                for name in self._order:
                    check_time()
                    draft.add(name, _pose(draft, name, frames.get(name)))
            except Crowded as crowded:
                self._failures[place_key(crowded.place)] += 1
            else:
                return draft

    def sketch(self, frames: Mapping[str, Array]) -> Draft | None:
        """The last draft as far as it got, with each other body that has a frame simply put there."""
        draft = self._latest
        for name in self._order:
            if draft is not None and name in frames and name not in draft.state.poses:
                needs = dependencies(self._specs)[name]
                if all(other in draft.state.poses for other in needs):
                    draft.add(name, standing(draft, name, frames[name]))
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


def _pose(draft: Draft, name: str, frame: Array | None) -> Pose:
    """`frame` is the body's x, y and yaw in the plan of the table, if it has any."""
    spec = draft.specs[name]
    if name == draft.roles.held:
        return (
            pose_in_hand(
                draft.problem, draft.scene.for_hand(draft.state.hand), name, draft.level_shapes[name]
            )
            @ spec.tilt
        )
    if spec.is_dropped:
        return _dropped(draft, name, frame)
    if frame is None:
        return on_support(draft, name)
    if spec.place is None:
        return on_table(draft, name, frame)
    return at_position(draft, name, frame)


def _dropped(draft: Draft, name: str, frame: Array | None) -> Pose:
    """A thing with `dropped = true`. Where it can be, it is dropped again until it lands as `:init` says."""
    spec, facts = draft.specs[name], [*draft.stated.about(name), *draft.stated.clear]
    draft.fallen.add(name)
    draft.needs_trial = True
    if frame is None:
        place = draft.roles.start[name]
        pose = square_on(draft, name, face_of(draft, place.args[1], place.relation))
        found = dropping.fall_at(draft, name, dropping.releases(draft, name, pose, place), facts)
        if found is None:
            raise no_room(draft.problem, place.relation, place.args[1], [name])
        return found
    pose = standing(draft, name, frame)
    if spec.place is None:
        return dropping.fall_at(draft, name, dropping.releases(draft, name, pose, None), facts) or pose
    if spec.height is None:
        pose = dropping.let_down(draft, name, pose) or pose
    return dropping.fall_from(draft, name, pose)
