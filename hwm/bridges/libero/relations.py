"""What LIBERO's On and In mean, as relations that the agent can test on what it sees and imagines.

LIBERO's own check has the last word. These keep a margin from its edges, for what a look gets wrong.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, islice

import numpy as np

from hwm.bridges.libero.inventory import Inventory
from hwm.bridges.libero.translation import LiberoTranslation
from hwm.bridges.things import LENIENCE
from hwm.geometry.pose import Array, Pose
from hwm.world import proposals
from hwm.world.bearing import TOUCH, touching
from hwm.world.margins import all_of, once_let_go, outside_box, surface_gap
from hwm.world.relations import RELATIONS, Relation, closed_margin, is_closed
from hwm.world.scene import TABLE, Scene, WorldState, bounds
from hwm.world.supports import inside_margin, on_margin

_CENTRED, _MARGIN = 0.03, 0.008  # [m]: between the origins of a thing and what it is on, and kept from edges.
_STRICTER = LENIENCE / 0.95
_SINK = 0.004  # [m] by which a thing may seem lower or higher than it is.


def room_of(word: str, pose: Pose, half: Array) -> tuple[Pose, Array]:
    """The box that an origin must lie in, and its half extents, for a region at `pose` in LIBERO's axes."""
    if word == "in":
        return Pose.at(pose.position - (0, 0, 0.005)), np.abs(pose.rotation @ half) + (0, 0, 0.005)
    # LIBERO turns the offset by the region's rotation, not by its inverse.
    box = Pose.of(pose.position, pose.rotation.T) @ Pose.at((0, 0, half[2] + 0.0475))
    return box, np.array([*half[:2], 0.0525])


class Meanings:
    """LIBERO's relations for the pairs that the goal names. Any other has hwm's usual meaning."""

    def __init__(self, inventory: Inventory, translation: LiberoTranslation) -> None:
        self._inventory, self._aims, self._shut = inventory, translation.aims, translation.shut

    def relations(self) -> dict[str, Relation]:
        places = {
            name: Relation.with_margin(
                2, partial(self._holds, name), partial(self._margin, name), propose=partial(self._poses, name)
            )
            for name in ("on", "in")
        }
        return places | {"closed": Relation.with_margin(1, self._is_closed, self._closed_margin)}

    def _is_closed(self, scene: Scene, state: WorldState, x: str) -> bool:
        return is_closed(scene, self._as_judged(state, x), x)

    def _closed_margin(self, scene: Scene, state: WorldState, x: str) -> float:
        return closed_margin(scene, self._as_judged(state, x), x) / self._strictness(x)

    def _as_judged(self, state: WorldState, x: str) -> WorldState:
        return replace(state, travel={x: state.travel.get(x, 0.0) * self._strictness(x)})

    def _strictness(self, x: str) -> float:
        """What only started shut may be a little ajar. What the goal wants shut may not."""
        return _STRICTER if x in self._shut else 1.0

    def _aim(self, state: WorldState, x: str, y: str) -> tuple[str, str | None] | None:
        """LIBERO's word for a pair and the region that it names, or None if hwm's usual meaning applies."""
        word, region = self._aims.get((x, y), (None, None))
        # Where a carrier's shape was built from looks, nothing tells where its region is.
        if word is None or (word == "in" and region is None) or (region and y in state.shapes):
            return None
        return word, region

    def _holds(self, relation: str, scene: Scene, state: WorldState, x: str, y: str) -> bool:
        if (aim := self._aim(state, x, y)) is None:
            return RELATIONS[relation].holds(scene, state, x, y)
        if state.held == x:
            return False
        offset, carrier = self._offset(scene, state, *aim, x, y)
        return offset <= 0 and (carrier is None or touching(scene, state, x, carrier))

    def _margin(self, relation: str, scene: Scene, state: WorldState, x: str, y: str) -> float:
        if (aim := self._aim(state, x, y)) is None:
            return (on_margin if relation == "on" else inside_margin)(scene, state, x, y)
        offset, carrier = self._offset(scene, state, *aim, x, y)
        gap = 0.0 if carrier is None else surface_gap(scene, state, x, carrier) - TOUCH
        return once_let_go(state, x, all_of(offset, gap) if gap > 0 else offset)

    def _offset(
        self, scene: Scene, state: WorldState, word: str, region: str | None, x: str, y: str
    ) -> tuple[float, str | None]:
        """The margin of the origin of `x` from where it must lie, and what `x` must touch there, if anything."""
        origin = self._origin(scene, state, x)
        if region is None:
            below = self._origin(scene, state, y)
            aside = math.dist(origin[:2], below[:2]) - (_CENTRED - _MARGIN)
            too_low = below[2] - _SINK - origin[2]
            return all_of(aside, too_low) if too_low > 0 else aside, y
        box, half = self._room(scene, state, word, region, y)
        carrier = self._inventory.sites[region].carrier
        offset = float(outside_box(box.local(origin), _kept(half)))
        return offset, None if word == "in" or carrier == TABLE else carrier

    def _poses(
        self, relation: str, scene: Scene, state: WorldState, rng: np.random.Generator, x: str, y: str
    ) -> Iterator[Pose]:
        word, region = self._aims.get((x, y), (None, None))
        if word is None or (region and y in state.shapes) or (word == "in" and y in self._inventory.members):
            yield from (proposals.on_top if relation == "on" else proposals.within)(scene, state, rng, x, y)
            return
        if region is None:
            top = bounds(scene, state, y)[1][2]
            box, half = Pose.at((*self._origin(scene, state, y)[:2], top)), np.array([0.02, 0.02, 0.0])
        else:
            box, half = self._room(scene, state, word, region, y)
        slope = Pose.of((0, 0, 0), box.rotation) @ Pose.at((0, 0, 0), -box.yaw)
        pose = Pose.of(state.poses[x].position, slope.rotation @ state.poses[x].rotation)
        state = replace(state, poses={**state.poses, x: pose})
        lowest = box.local(pose.apply(state.shape(scene, x).corners))[:, 2].min()
        origin = box.local(self._origin(scene, state, x))
        # An open room is entered from its top. One with a ceiling is tried from where its floor may be.
        levels = [half[2] + 0.004, -half[2] + 0.012, -half[2] + 0.03][: 3 if region else 1]
        # A region in a cupboard may well reach into its walls.
        carrier = self._inventory.sites[region].carrier if region else y
        covered = any(room.covered for room in state.shape(scene, carrier).cavities)
        roomed = proposals.within(scene, state, rng, x, carrier) if covered and word == "in" else iter(())
        for turn in count():
            yield from islice(roomed, 3)
            place = rng.uniform(-1, 1, 2) * _kept(half)[:2] * (turn > 0)
            for level in levels:
                yield pose.shifted(box.rotation @ (*(place - origin[:2]), level - lowest))

    def _room(self, scene: Scene, state: WorldState, word: str, region: str, y: str) -> tuple[Pose, Array]:
        site, shape = self._inventory.sites[region], state.shape(scene, y)
        if not site.moves:
            return state.poses[y], shape.size / 2
        moved = shape.joint.motion(state.travel[y]) if shape.joint else Pose()
        return room_of(word, state.poses[y] @ moved @ site.pose, site.half)

    def _origin(self, scene: Scene, state: WorldState, name: str) -> Array:
        if not scene.bodies[name].known:  # The middle of what was seen has to do.
            return state.poses[name].position
        return state.poses[name].apply(self._inventory.members[name].frame.inverse().position)


def _kept(half: Array) -> Array:
    return np.array([*np.maximum(half[:2] - _MARGIN, half[:2] / 2), half[2] + _SINK])
