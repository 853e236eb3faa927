"""Keeping track of where a thing that is out of sight may be."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.pose import Array
from hwm.geometry.shapes import WIDE_OPEN
from hwm.world.keyframe import displaced
from hwm.world.relations import is_open
from hwm.world.scene import Belief, Scene, cavity_frame
from hwm.world.supports import inside
from hwm.world.surfaces import top_of
from hwm.world.visibility import hidden_by, out_of_sight

_FINEST = 0.015  # [m] between the places that are thought of.
_FITS = 0.8  # Of half its least width, that a thing needs round its middle. A look is not exact.


class Whereabouts:
    """Remembers which drawers and cupboards each object was seen in, and which have been searched for it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._former = defaultdict[str, set[str]](set)
        self._searched = defaultdict[str, set[str]](set)
        self._opened_wide = defaultdict[str, set[str]](set)
        self._possible: dict[str, Array] = {}
        """For each thing that is sought, the points at which no look has yet shown that it is not."""

    def note(self, belief: Belief) -> None:
        """Update from a belief.

        An unseen object is in nothing that stands open; a seen one's search starts afresh.
        """
        scene = self._scene
        self._possible = {name: points for name, points in self._possible.items() if name not in belief.poses}
        for name in scene.movable if scene.jointed else ():
            if name in belief.poses:
                self._searched.pop(name, None)
                self._opened_wide.pop(name, None)
                self._former[name].update(y for y in scene.jointed if inside(scene, belief, name, y))
            else:
                self._searched[name].update(y for y in scene.jointed if is_open(scene, belief, y))

    def hiding_places(self, belief: Belief, name: str) -> list[str]:
        """Return the unsearched drawers and cupboards that could hold an object, first those where it once was."""
        places = self._roomy(belief, name) - self._searched[name]
        return sorted(places, key=lambda y: (y not in self._former[name], y))

    def to_open_wide(self, belief: Belief, name: str, container: str | None = None) -> list[str]:
        """Return the open drawers and cupboards that would show more places for an object if they were wide open.

        If the object is known to be in a `container`, no other is returned.
        """
        scene = self._scene
        places = (
            y
            for y in sorted(self._roomy(belief, name) - self._opened_wide[name])
            if container in (None, y)
            and is_open(scene, belief, y)
            and not belief.shape(scene, y).moves_freely
        )
        return [y for y in places if _shows_more_if_wide_open(scene, belief, y, name)]

    def note_opened_wide(self, name: str, place: str) -> None:
        self._opened_wide[name].add(place)

    def _roomy(self, belief: Belief, name: str) -> set[str]:
        """The drawers and cupboards that may be opened, and that an object fits into."""
        scene, least = self._scene, np.sort(belief.shape(self._scene, name).size)
        cavities = {y: belief.shape(scene, y).cavities for y in scene.jointed if not scene.bodies[y].obstacle}
        return {
            y for y, own in cavities.items() if any((np.sort(cavity.size) > least).all() for cavity in own)
        }

    def covers(self, belief: Belief, name: str, container: str | None = None) -> list[str]:
        """Return the loose things that could be hiding an object, first those that hide the most places for it.

        `container` is what it is known to be in.
        """
        scene = self._scene
        bodies = _occluders(scene, belief)
        points = self._possible[name] if name in self._possible else self._places(belief, name, bodies)
        if container in belief.poses and container is not None:
            points = points[_in_the_hollow(scene, belief, container, points)]
        hidden = hidden_by(scene, belief, points, bodies)
        is_hidden = hidden.any(axis=2).all(axis=0)
        self._possible[name], hidden = points[is_hidden], hidden[:, is_hidden]
        is_fixed = np.array([*(scene.bodies[x].fixed for x in bodies), True])
        # A thing that alone is in a camera's way counts for more than one of several.
        shares = (
            hidden / hidden.sum(axis=2, keepdims=True) * ~hidden[..., is_fixed].any(axis=2, keepdims=True)
        )
        worth = dict(zip(bodies, shares.max(axis=0).sum(axis=0), strict=False))
        # A fixture may hide the hollow of a thing that can be moved out from under it.
        holders = [
            x
            for x in bodies
            if x in scene.movable and _in_the_hollow(scene, belief, x, self._possible[name]).any()
        ]
        return list(
            dict.fromkeys([*sorted((x for x in bodies if worth[x] > 0), key=lambda x: -worth[x]), *holders])
        )

    def _places(self, belief: Belief, name: str, bodies: list[str]) -> Array:
        """Where its middle could be: on the ground, on a fixture or in the hollow of something, wherever it fits."""
        scene, radius = self._scene, float(belief.shape(self._scene, name).size.min()) / 2
        frame, half = scene.robot.workspace
        step = max(radius, _FINEST)
        grid = np.stack(
            np.meshgrid(*(np.arange(-each, each, step) for each in half), [0.0]), axis=-1
        ).reshape(-1, 3)
        places = [frame.apply(grid) + (0, 0, top_of(scene, belief, scene.grounds[0]))]
        for body in bodies:
            for room in belief.shape(scene, body).cavities:
                middle = cavity_frame(scene, belief, body, room).position
                places.append(np.array([[*middle[:2], max(middle[2] - room.size[2] / 2, places[0][0, 2])]]))
        points = np.concatenate(places) + (0, 0, radius)
        points = points[Solids(scene, belief).gaps(points) > _FITS * radius]
        return points + (0, 0, _FITS * radius)

    def give_up_on(self, name: str, place: str) -> None:
        self._searched[name].add(place)


def _occluders(scene: Scene, belief: Belief) -> list[str]:
    """The bodies that may stand between a camera and a thing."""
    return [x for x in belief.poses if x not in scene.grounds and not belief.shape(scene, x).is_region]


def _shows_more_if_wide_open(scene: Scene, belief: Belief, place: str, name: str) -> bool:
    bodies = _occluders(scene, belief)

    def hidden(state: Belief) -> Array:
        return out_of_sight(scene, state, _tops_in(scene, state, place, name), bodies)

    wide = displaced(scene, belief, {}, {place: max(WIDE_OPEN, belief.travel[place])})
    return bool((hidden(belief) & ~hidden(wide)).any())


def _tops_in(scene: Scene, belief: Belief, place: str, name: str) -> Array:
    """A grid of points where the top of a thing could be, if it lay in the hollows of a body."""
    height, grids = float(belief.shape(scene, name).size.min()), [np.empty((0, 3))]
    for room in belief.shape(scene, place).cavities:
        xs, ys = (np.arange(_FINEST - half, half - _FINEST / 2, _FINEST) for half in room.size[:2] / 2)
        grid = np.stack(np.meshgrid(xs, ys, [height - room.size[2] / 2]), axis=-1).reshape(-1, 3)
        grids.append(cavity_frame(scene, belief, place, room).apply(grid))
    return np.concatenate(grids)


def _in_the_hollow(scene: Scene, belief: Belief, name: str, points: Array) -> Array:
    """Which of the points lie within the walls of a body, seen from above."""
    within = np.zeros(len(points), bool)
    for room in belief.shape(scene, name).cavities:
        within |= (np.abs(cavity_frame(scene, belief, name, room).local(points)) < room.size / 2)[:, :2].all(
            axis=1
        )
    return within
