"""The collision world: spheres find what may be too close, and the twin's exact shapes decide."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwm.collision.spheres import Surroundings, SurroundingsBuilder
from hwm.collision.tolerances import TRANSIT_MARGIN, ZONE_MARGIN
from hwm.geometry.pose import Array
from hwm.world.protocols import Twin
from hwm.world.scene import Belief, Scene


class Clearance(NamedTuple):
    """What checking a path has found."""

    blockers: frozenset[str]
    """The bodies and keep-out zones that the robot or its load comes too close to."""
    state: Belief | None
    """A state on the path that shows one of them."""
    gaps: Array
    """The least gap between the robot's spheres and each body of the surroundings, (B,), in [m]."""


class CollisionWorld:
    """Answers whether the robot, and what it holds, keep clear of the rest: at one pose, or along a path."""

    def __init__(self, scene: Scene, twin: Twin) -> None:
        self._scene, self.twin = scene, twin
        self._builder = SurroundingsBuilder(scene)
        rails = scene.guardrails
        self.zones = frozenset(zone.name for zone in rails.keep_out)
        self.guarded = {name: rails.clearance for name, body in scene.bodies.items() if body.obstacle}
        """The room that guardrails ask for, beyond the margins, for each body and zone that they protect."""
        self.guarded |= dict.fromkeys(self.zones, ZONE_MARGIN)

    def surroundings(
        self, state: Belief, opening: float, load: str | None = None, ignore: Collection[str] = ()
    ) -> Surroundings:
        """The spheres of the robot and its load, and the bodies that they are screened against."""
        return self._builder.build(state, opening, load, ignore)

    def riding(self, state: Belief, opening: float, loads: Collection[str]) -> Surroundings:
        """The same for a drive, in which all arms and their `loads` go along."""
        return self._builder.riding(state, opening, loads)

    def margins(self, near: Surroundings, margin: float = TRANSIT_MARGIN) -> Array:
        """The room to be kept from each body, (B,): `margin`, and what a guardrail adds to it."""
        return np.array([margin + self.guarded.get(name, 0.0) for name in near.names])

    def check_path(
        self, state: Belief, near: Surroundings, path: Array, needed: Array, skip: int = 0
    ) -> Clearance:
        """Hold each row of `path`, after the first `skip`, against the room that is `needed`.

        `needed` is (2, B): for the robot and for its load, from each of the bodies in `near`. A negative value
        allows a contact of that depth.
        """
        screened = near.gaps(path)[1]
        suspects = screened < needed
        suspects[:skip] = False
        blockers: set[str] = set()
        shown = None
        for step, is_load in zip(*np.nonzero(suspects.any(axis=2)), strict=True):
            close = {near.names[k]: needed[is_load, k] for k in np.flatnonzero(suspects[step, is_load])}
            close = {name: room for name, room in close.items() if name not in blockers}
            if not close:
                continue
            there = self.posed(state, path[step], near.load)
            if hit := self.too_close(there, close, near.load if is_load else None):
                blockers |= hit
                shown = there
        return Clearance(frozenset(blockers), shown, screened[:, 0].min(axis=0))

    def is_free(self, state: Belief, joints: Array, load: str | None, needed: Mapping[str, float]) -> bool:
        """Whether, with the arm at `joints`, both it and its load keep the room `needed` from each body named."""
        there = self.posed(state, joints, load)
        if self.too_close(there, needed):
            return False
        return load is None or not self.too_close(there, needed, load)

    def too_close(self, state: Belief, needed: Mapping[str, float], body: str | None = None) -> set[str]:
        """The twin's verdict: those of `needed` that have less room than that from `body`, or else from the robot."""
        within = max([0.0, *needed.values()])
        if body is None:
            gaps = self.twin.gaps(state, needed, within)
        else:
            gaps = self.twin.load_gaps(state, body, needed, within)
        return {name for name, gap in gaps.items() if gap < needed[name]}

    def posed(self, state: Belief, joints: Array, load: str | None) -> Belief:
        """The state with the arm at `joints`, and its load moved with it."""
        if load is None:
            return replace(state, joints=joints)
        shift = self._scene.robot.tool(joints) @ self._scene.robot.tool(state.joints).inverse()
        return replace(state, joints=joints, poses={**state.poses, load: shift @ state.poses[load]})
