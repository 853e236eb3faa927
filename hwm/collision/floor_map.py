"""The floor from above: at each point, how much room a robot has that stands there and turns about."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from hwm.collision.tolerances import BASE_WIDTH, GRAZE, STEP, TRANSIT_MARGIN, ZONE_MARGIN
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape, corners_of
from hwm.robot.mobile import Chassis
from hwm.world.scene import Scene, WorldState

CELL = 0.05
"""Between the map's points, in [m]. Distances are exact at each, so this only bounds how finely a route bends."""
AMPLE = BASE_WIDTH / 2
"""The room, in [m], beyond which more is of no use."""
_WINDOW = 2 * (
    BASE_WIDTH + CELL
)  # [m] round a body in which distances are worked out: the widest robot, and ample room.


class _Piece:
    """A convex part of a body: the heights that it lies between, and its outline from above."""

    def __init__(self, floor: FloorMap, corners: Array) -> None:
        self._floor, self.bottom, self.top = floor, corners[:, 2].min(), corners[:, 2].max()
        self._outline = cv2.convexHull(corners[:, :2].astype(np.float32))[:, 0].astype(float)
        self.low, self.high = self._outline.min(axis=0), self._outline.max(axis=0)

    @cached_property
    def nearby(self) -> tuple[tuple[slice, slice], Array]:
        """The points of the map that are near it, and its distance from each."""
        ends = self.low - _WINDOW, self.high + _WINDOW
        low, high = (np.maximum(self._floor.cells(each).astype(int), 0) for each in ends)
        window = slice(low[0], high[0]), slice(low[1], high[1])
        return window, self.distances(self._floor.points[window])

    def distances(self, points: Array) -> Array:
        hull = self._outline
        edges, offsets = np.roll(hull, -1, axis=0) - hull, points[..., None, :] - hull
        shares = np.clip((offsets * edges).sum(-1) / np.maximum((edges * edges).sum(-1), GRAZE**2), 0, 1)
        distances = np.linalg.norm(offsets - shares[..., None] * edges, axis=-1).min(axis=-1)
        is_inside = (edges[:, 0] * offsets[..., 1] > edges[:, 1] * offsets[..., 0]).all(axis=-1)
        return np.where(is_inside, 0.0, distances)

    def apart_from(self, rectangle: Array, stances: Array) -> Array:
        """Its gap from a rectangle that goes with each stance, across whichever side of either parts them most."""
        cos, sin = np.cos(stances[:, 2]), np.sin(stances[:, 2])
        axes, hull = np.moveaxis(np.array([[cos, sin], [-sin, cos]]), 2, 0), self._outline
        local = (hull - stances[:, None, :2]) @ axes.transpose(0, 2, 1)
        own = np.maximum(local.min(axis=1) - rectangle[1], rectangle[0] - local.max(axis=1)).max(axis=1)
        corners = np.array(list(product(*rectangle.T))) @ axes + stances[:, None, :2]
        normals = (np.roll(hull, -1, axis=0) - hull)[:, ::-1] * (1, -1)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), GRAZE)
        return np.maximum(own, ((corners @ normals.T).min(axis=1) - (hull * normals).sum(axis=1)).max(axis=1))


class FloorMap:
    """Of a scene's first ground. It remembers each body for as long as that stays where it is."""

    def __init__(self, scene: Scene) -> None:
        self._scene, ground = scene, scene.grounds[0]
        middle, half = scene.fixtures[ground].position, scene.bodies[ground].shape.size / 2
        self.height = float(middle[2] + half[2])
        x, y = (middle[k] + CELL * np.arange(-(half[k] // CELL), half[k] // CELL + 1) for k in (0, 1))
        self.points = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
        """Their x and y, (X, Y, 2)."""
        self._known: dict[str, tuple[tuple[object, ...], list[_Piece]]] = {}
        self._zones = {
            zone.name: [_Piece(self, zone.pose.apply(corners_of([Part("box", zone.size + 2 * ZONE_MARGIN)])))]
            for zone in scene.guardrails.keep_out
        }

    def gaps(self, state: WorldState, profile: Array, names: Collection[str]) -> Array:
        """The room at each point, (X, Y), from the named bodies and keep-out zones, and at most `AMPLE`.

        The robot is taken as upright cylinders about one axis: `profile` has rows of a bottom, a top and a radius.
        """
        gaps = np.full(self.points.shape[:2], AMPLE)
        for name in names:
            for piece, meets, kept in self._met(state, profile, name):
                (window, distances), radius = piece.nearby, profile[meets, 2].max() + kept
                gaps[window] = np.minimum(gaps[window], distances - radius)
        return gaps

    def least_gap(self, state: WorldState, profile: Array, name: str, places: Array) -> float:
        """The same from one body, at the tightest of a few places, for which no map is made."""
        gaps = (
            piece.distances(places[:, :2]).min() - profile[meets, 2].max() - kept
            for piece, meets, kept in self._met(state, profile, name)
        )
        return float(min(gaps, default=AMPLE))

    def standing_gaps(self, state: WorldState, chassis: Chassis, name: str, stances: Array) -> Array:
        """The room from one body at each stance, for a chassis that faces just that way, and need not turn."""
        gaps = np.full(len(stances), AMPLE)
        for piece, meets, kept in self._met(state, chassis.profile, name):
            own = piece.distances(stances[:, :2]) - chassis.profile[meets, 2].max()
            if (is_near := own - kept < gaps).any():
                outlines = chassis.outlines[meets]
                rectangle = np.array([outlines[:, 0].min(axis=0), outlines[:, 1].max(axis=0)])
                own[is_near] = np.maximum(own[is_near], piece.apart_from(rectangle, stances[is_near]))
            gaps = np.minimum(gaps, own - kept)
        return gaps

    def names(self, state: WorldState, ignore: Collection[str] = ()) -> list[str]:
        """What a base has to keep clear of."""
        scene = self._scene
        bodies = (x for x in state.poses if x not in scene.grounds and not scene.bodies[x].paint)
        return [*(x for x in bodies if state.shape(scene, x).parts and x not in ignore), *self._zones]

    def at(self, values: Array, places: Array) -> Array:
        """A map's values between its points, at rows that begin with x and y. Off the floor there is no room."""
        from scipy.ndimage import map_coordinates

        return map_coordinates(values, self.cells(places).T, order=1, cval=-STEP)

    def covers(self, places: Array) -> Array:
        cells = self.cells(places)
        return np.asarray(((cells >= 0) & (cells <= np.array(self.points.shape[:2]) - 1)).all(axis=1))

    def reaches_into(self, state: WorldState, name: str, low: Array, high: Array) -> bool:
        """Whether a body may have a part within a rectangle of x and y."""
        return any((x.low < high).all() and (x.high > low).all() for x in self._pieces(state, name))

    def cells(self, places: Array) -> Array:
        """The fractional indices of such places."""
        return (places[..., :2] - self.points[0, 0]) / CELL

    def _met(self, state: WorldState, profile: Array, name: str) -> Iterator[tuple[_Piece, Array, float]]:
        """A body's pieces at the robot's heights, each with the rows that meet it, and what a guardrail adds."""
        bottoms, tops, _ = profile.T
        belly = (bottoms.min() + self.height) / 2
        bottoms = np.where(bottoms == bottoms.min(), -np.inf, bottoms)  # Its wheels may have no shapes.
        is_guarded = name in self._zones or self._scene.bodies[name].obstacle
        for piece in self._pieces(state, name):
            meets = (bottoms < piece.top + TRANSIT_MARGIN) & (tops > piece.bottom - TRANSIT_MARGIN)
            # It drives over what is less than half as high as it clears the floor by.
            if meets.any() and piece.top > max(self.height + GRAZE, -np.inf if is_guarded else belly):
                yield piece, meets, self._scene.guardrails.clearance * is_guarded

    def _pieces(self, state: WorldState, name: str) -> list[_Piece]:
        if name in self._zones:
            return self._zones[name]
        key = state.shape(self._scene, name), state.poses[name], state.travel.get(name, 0.0)
        if (known := self._known.get(name)) is None or known[0] != key:
            corners = _convex_parts(*key, self._scene.bodies[name].fixed)
            known = self._known[name] = key, [_Piece(self, each) for each in corners]
        return known[1]


def _convex_parts(shape: Shape, pose: Pose, travel: float, is_fixed: bool) -> Iterator[Array]:
    """The corners of each, in the world. A loose thing is taken whole, since no base gets into its hollows."""
    if not is_fixed:
        yield pose.apply(shape.corners)
        return
    moved = pose if shape.joint is None else pose @ shape.joint.motion(travel)
    yield from ((moved if part.moving else pose).apply(corners_of([part])) for part in shape.parts)
