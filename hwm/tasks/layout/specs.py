"""What is known of each body's pose before anything is drawn: what the files say, and what follows from that."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.tasks.layout.bodies import entry_error
from hwm.tasks.layout.roles import Roles, cycle_in
from hwm.tasks.problem import Problem
from hwm.world.scene import Body

# Piers that are drawn in a row stand at least this far apart, so that they do not touch.
_PIER_GAP = 0.006  # [m]
# The row takes up this share of the length that it could, so that its load overhangs both ends a little.
_PIER_SPREAD = 0.9


@dataclass(frozen=True, eq=False)
class PoseSpec:
    """The parts of one body's starting pose that are given. Those that are None are drawn, or found by physics."""

    place: Array | None = None
    """x and y of its centre, in the world or in the frame of `anchor`."""
    height: float | None = None
    """z of its centre."""
    yaw: float | None = None
    tilt: Pose = field(default_factory=Pose)
    """Its roll and pitch."""
    is_tilt_written: bool = False
    jitter: Array = field(default_factory=lambda: np.zeros(2))
    yaw_jitter: float | None = None
    anchor: str | None = None
    """The body from which `place` is measured."""
    is_relative: bool = False
    """Whether `height` and `yaw` are measured from the anchor too."""
    support: str | None = None
    """What `:init` puts it on or in, unless that is the table."""
    is_dropped: bool = False

    @property
    def is_orientation_free(self) -> bool:
        """Whether the seed alone decides how it is turned."""
        return self.place is None and self.yaw is None and not self.is_tilt_written

    def draw_frame(self, rng: np.random.Generator) -> Array:
        """x, y and yaw, with their jitter drawn. Only for a spec with a `place`."""
        assert self.place is not None
        spread = np.array([*self.jitter, self.yaw_jitter or 0.0])
        return np.array([*self.place, self.yaw or 0.0]) + rng.uniform(-1, 1, 3) * spread


def pose_specs(problem: Problem, roles: Roles, bodies: Mapping[str, Body]) -> dict[str, PoseSpec]:
    """A spec for every body but the table. Raises an `InputError` for keys that cannot be honoured."""
    specs = {name: _as_written(problem, roles, bodies[name]) for name in roles.names}
    _put_piers_in_rows(specs, roles, bodies)
    _put_supports_under_loads(specs, roles)
    links = [(name, other) for name, others in dependencies(specs).items() for other in others]
    if ring := cycle_in(links):
        name = next(name for name in ring if specs[name].anchor)
        message = f"positions depend on each other in a cycle: {', '.join(ring)}"
        raise entry_error(problem, name, "relative_to", message, "Place one of them on its own.")
    return specs


def dependencies(specs: Mapping[str, PoseSpec]) -> dict[str, list[str]]:
    """For each body, those whose poses must be known before its own can be."""
    return {name: [other for other in (spec.anchor, spec.support) if other] for name, spec in specs.items()}


def in_order(needs: Mapping[str, Collection[str]], priority: Callable[[str], Any]) -> list[str]:
    """Each name after those that it needs, and otherwise the lowest `priority` first. There must be no cycle."""
    priorities = {name: priority(name) for name in needs}
    graph = TopologicalSorter(needs)
    graph.prepare()
    order: list[str] = []
    ready: list[str] = []
    while graph.is_active():
        ready += graph.get_ready()
        ready.sort(key=priorities.__getitem__)
        order.append(ready.pop(0))
        graph.done(order[-1])
    return order


def _as_written(problem: Problem, roles: Roles, body: Body) -> PoseSpec:
    entries = problem.spec.entries
    entry, keys = entries[body.name], entries[body.name].keys
    if body.name == roles.held:
        reason = f":init has '{body.name}' in the hand"
        _refuse_own_keys(problem, body.name, ("position", "yaw", "yaw_jitter", "dropped"), reason)
        return PoseSpec(tilt=keys.tilt)
    if body.fixed:
        _refuse_own_keys(problem, body.name, ("dropped",), f"'{body.name}' is fixed")
    fact = roles.start.get(body.name)
    support = fact.args[1] if fact and fact.args[1] != roles.ground else None
    if body.part_of and entry.model:
        tilt = entries[body.part_of].keys.tilt
        offset = tilt.apply(entry.model.offset)
        return PoseSpec(offset[:2], offset[2], tilt=tilt, anchor=body.part_of, is_relative=True)
    position = keys.position
    return PoseSpec(
        place=np.array(position[:2]) if position else None,
        height=position[2] if position and len(position) == 3 else None,
        yaw=keys.yaw,
        tilt=keys.tilt,
        is_tilt_written=keys.roll is not None or keys.pitch is not None,
        jitter=np.array(keys.jitter or (0.0, 0.0)),
        yaw_jitter=keys.yaw_jitter,
        anchor=keys.relative_to,
        is_relative=keys.relative_to is not None,
        support=support,
        is_dropped=bool(keys.dropped) and not body.fixed,
    )


def _refuse_own_keys(problem: Problem, name: str, keys: Collection[str], reason: str) -> None:
    """Raise if the object's own table has one of the keys. A type's are meant for those that can take them."""
    entry = problem.spec.entries[name]
    for key in keys:
        is_own = key in entry.sources and entry.sources[key].key[0] == "objects"
        if is_own and getattr(entry.keys, key) is not False:
            raise entry_error(problem, name, key, f"{reason}, so it takes no `{key}`", "Remove this key.")


def _put_piers_in_rows(specs: dict[str, PoseSpec], roles: Roles, bodies: Mapping[str, Body]) -> None:
    """Bodies that are to carry one thing jointly, and have no position, go in a row that this thing spans."""
    for load, piers in roles.spans:
        free = [pier for pier in piers if specs[pier].place is None and specs[pier].support is None]
        if not free or len(free) < len(piers) - 1:
            continue
        first = next((pier for pier in piers if pier not in free), free[0])
        width = max(bodies[pier].shape.size[1] for pier in piers)
        length = (max(bodies[load].shape.size) - width) * _PIER_SPREAD
        step = max(width + _PIER_GAP, length / (len(piers) - 1))
        for number, pier in enumerate((pier for pier in piers if pier != first), 1):
            place = np.array([0.0, number * step])
            specs[pier] = replace(specs[pier], place=place, anchor=first, is_relative=specs[pier].yaw is None)


def _put_supports_under_loads(specs: dict[str, PoseSpec], roles: Roles) -> None:
    """A support without a position goes under what the scene has placed on it."""
    top_down = sorted(specs, key=lambda name: -len(roles.beneath(roles.start, name)))
    for support in top_down:
        if specs[support].place is not None or support == roles.held:
            continue
        placed = {
            name: spec.place
            for name, spec in specs.items()
            if spec.support == support and spec.place is not None and spec.anchor is None
        }
        if not placed:
            continue
        first = next(iter(placed))
        yaw = specs[first].yaw if specs[support].yaw is None else specs[support].yaw
        specs[support] = replace(specs[support], place=np.mean(list(placed.values()), axis=0), yaw=yaw)
        if len(placed) == 1 and specs[first].jitter.any():
            # The two move together, so the support takes over the jitter.
            specs[support] = replace(specs[support], jitter=specs[first].jitter)
            specs[first] = replace(specs[first], place=np.zeros(2), jitter=np.zeros(2), anchor=support)
