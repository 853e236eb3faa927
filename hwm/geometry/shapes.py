"""What a shape is: convex parts, perhaps cavities, perhaps one joint.

A shape's frame lies at the centre of its outer extents. Physics and distances come from the parts, and so
do pictures, unless the shape has a mesh to show.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hwm.geometry.distance import (
    BOX,
    CYLINDER,
    ROW,
    SPHERE,
    least_distance,
    moved_rows,
    solid_row,
    union_distance,
)
from hwm.geometry.fields import ConvexParts, Field, convex_parts, points_on, surface_field
from hwm.geometry.parts import Color, Mesh, Part
from hwm.geometry.pose import Array, Pose, Vector, rotation_about

OPEN, CLOSED = 0.8, 0.05  # Shares of a joint's travel, unless the joint has its own.
_ACROSS, _MOST_ACROSS = 28, 200  # Points along a shape's surface: as a rule, and at most.
_PAD = 0.008  # [m] between them, at which a pad still lies on two rows.
_KINDS = {"box": BOX, "cylinder": CYLINDER, "sphere": SPHERE, "hull": BOX}
ROUND_FLOOR = 0.7
"""The share of a round cavity's width that is taken to be its level floor."""
WIDE_OPEN = 0.99
"""The share of a joint's travel that gives the best look inside. At 1 the hand would strain at the stop."""
_PAST_OPEN = 0.14  # Of the travel, so that it still counts as open after an error of the look or a slip.
_TOWARDS_THE_STOP = 0.7  # The most of what is left of the travel, so that the stop is not rammed.


@dataclass(frozen=True, eq=False)
class Skin:
    """How a run of the triangles of a shape's mesh looks."""

    start: int
    stop: int
    color: Color | None = None
    """None takes the body's colour. Of a texture, this is the mean."""
    texture: bytes | None = field(default=None, repr=False)
    """A PNG."""
    uv: Array | None = field(default=None, repr=False)
    """Where each triangle's corners lie in the texture, (stop - start, 3, 2)."""
    tones: tuple[Color, ...] = ()
    """The chief colours of the texture."""
    moving: bool = False
    two_sided: bool = False
    """Its back may show, as that of an open shell does."""


@dataclass(frozen=True, eq=False)
class Cavity:
    """The room inside a container, from its floor to its rim."""

    centre: Array
    size: Array
    """Along the cavity's own axes."""
    round: bool = False
    moving: bool = False
    rotation: Array = field(default_factory=lambda: np.eye(3))
    """Its own axes in the shape's frame: z leads up from the floor, and an open side is towards -x."""
    covered: bool = False
    """It has a ceiling, as the room on a shelf has, so the way in is from the side."""

    @property
    def pose(self) -> Pose:
        return Pose.of(self.centre, self.rotation)


@dataclass(frozen=True, eq=False)
class Joint:
    """A slide, a hinge or a latching button. Its position is given as a share of its travel."""

    kind: Literal["slide", "hinge", "button"]
    origin: Array
    axis: Array
    travel: float
    handle: Pose
    """Where the hand takes hold (or presses), with the joint at zero.

    Its x leads into the front, and the fingers close along its y. A button is pressed along its -z.
    """
    handle_size: Vector = (0.0, 0.0, 0.0)
    mass: float | None = None
    """Of what moves. None takes a usual one."""
    open_at: float = OPEN
    """The share of its travel past which it counts as open."""
    closed_at: float = CLOSED
    free: bool = False
    """Nothing holds it where it is left: it moves under any load, as a seesaw does."""
    damping: float = 0.0
    """Of a free one, in [N s/m] or [N m s]."""
    least: float = 0.0
    """The share of its travel at its other stop, which for a free one may be under 0."""

    @property
    def opened(self) -> float:
        """The share of its travel that it is opened to: well past `open_at`, and short of the stop."""
        return self.open_at + min(_PAST_OPEN, _TOWARDS_THE_STOP * (1 - self.open_at))

    def motion(self, share: float) -> Pose:
        """How the moving parts are displaced, in the shape's frame."""
        if self.kind != "hinge":
            return Pose.at(self.axis * self.travel * share)
        rotation = rotation_about(self.axis * self.travel * share)
        return Pose.of(self.origin - rotation @ self.origin, rotation)


@dataclass(frozen=True, eq=False)
class Shape:
    """The geometry of a body, which collides as its convex `parts`. `size` is its outer extents."""

    kind: str
    size: Array
    parts: tuple[Part, ...]
    cavity: Cavity | None = None
    joint: Joint | None = None
    round: bool = False
    """It looks the same at every yaw."""
    flat: bool = False
    """A marked area, as a pad is: things count as on it by their footprint."""
    fixed: bool = False
    """Whether bodies of this shape are fixed unless the scene says otherwise."""
    mesh: Mesh | None = None
    """The visible surface, where it differs from the parts."""
    skins: tuple[Skin, ...] = ()
    """They cover the mesh. Without any, all of it has the body's colour."""
    other_cavities: tuple[Cavity, ...] = ()
    """Beside `cavity`, which is the largest."""
    center_of_mass: Array = field(default_factory=lambda: np.full(3, math.nan))
    """In the shape's frame. If it is left out, it becomes that of even density."""

    def __post_init__(self) -> None:
        if np.isnan(self.center_of_mass).any():
            object.__setattr__(self, "center_of_mass", centroid(self.parts).round(9) + 0.0)

    @property
    def cavities(self) -> tuple[Cavity, ...]:
        """The largest first."""
        return () if self.cavity is None else (self.cavity, *self.other_cavities)

    @property
    def is_region(self) -> bool:
        """It is only a box of space, or a pose: nothing collides with it, and no camera sees it."""
        return not self.parts

    @property
    def is_pose(self) -> bool:
        """It is only a frame that things are put `at`. Its size is the room that they take there."""
        return not self.parts and self.cavity is None

    @property
    def is_convex(self) -> bool:
        """Whether it is known to be so. A mesh may have hollows that its one hull hides."""
        return len(self.parts) == 1 and self.mesh is None

    @property
    def has_handle(self) -> bool:
        return self.joint is not None and not self.is_button

    @property
    def swings_freely(self) -> bool:
        return self.joint is not None and self.joint.free and self.joint.kind == "hinge"

    @property
    def moves_freely(self) -> bool:
        return self.joint is not None and self.joint.free

    @property
    def is_button(self) -> bool:
        return self.joint is not None and self.joint.kind == "button"

    def colors(self, body: Color) -> list[Color]:
        """The colours that it shows on a body of this colour."""
        found = [tone for skin in self.skins for tone in skin.tones or (skin.color,)]
        shown = (color or body for color in found or [part.color for part in self.parts] or [None])
        return list(dict.fromkeys((red, green, blue) for red, green, blue in shown))

    def skinned_meshes(self) -> list[tuple[Mesh, Skin]]:
        """Its mesh, if it has one, in a piece for each skin."""
        if self.mesh is None:
            return []
        skins = self.skins or (Skin(0, len(self.mesh.faces)),)
        return [(self.mesh.subset(slice(skin.start, skin.stop)), skin) for skin in skins]

    def unpainted(self) -> Shape:
        """The same, wholly in the body's colour."""
        parts = tuple(replace(part, color=None) for part in self.parts)
        return replace(
            self,
            parts=parts,
            skins=tuple(replace(s, color=None, texture=None, uv=None, tones=()) for s in self.skins),
        )

    def rows(self, travel: float = 0.0) -> Array:
        """The parts as rows for `hwm.geometry.distance`."""
        if self.joint is None or travel == 0.0:
            return self._rows
        rows, moving = self._rows.copy(), [part.moving for part in self.parts]
        rows[moving] = moved_rows(rows[moving], self.joint.motion(travel))
        return rows

    def distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        """Signed distances to the parts and outward normals, all in the shape's frame."""
        if not self._hulls:
            return union_distance(self.rows(travel), points)
        return self._nearest({side: each.field for side, each in self._solids.items()}, points, travel)

    def gap(self, points: Array, travel: float, horizon: float) -> float:
        """The least of those distances, or else `horizon`. The lower that is, the quicker."""
        for moving, solids in self._solids.items():
            local = self.joint.motion(travel).local(points) if moving and self.joint else points
            horizon = least_distance(*solids, np.ascontiguousarray(local, dtype=float), horizon)
        return horizon

    def visible_distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        """The same for the surface that a camera sees."""
        if self.mesh is None:
            return self.distance(points, travel)
        return self._nearest(self._sights, points, travel)

    @cached_property
    def surface(self) -> Array:
        """Points all over the parts, (N, 3), with the joint at zero."""
        if self.is_region:
            return self.corners
        return self.sampled(max(0.003, float(self.size.max()) / _ACROSS))

    @cached_property
    def skin(self) -> Array:
        """The same, but on a large shape still so close together that a finger's pad covers several."""
        size = float(self.size.max())
        return self.surface if size <= _ACROSS * _PAD else self.sampled(max(_PAD, size / _MOST_ACROSS))

    def sampled(self, spacing: float) -> Array:
        """The same, about `spacing` apart."""
        points = [part.pose.apply(points_on(part, spacing)) for part in self.parts]
        if self._hulls:
            hulls = Mesh.joined(self._hulls)
            count = max(min(6000, 2400 + 100 * len(self._hulls)), int(hulls.normals()[1].sum() / spacing**2))
            points.insert(0, hulls.sample(count)[0])
        return np.concatenate(points)

    @cached_property
    def corners(self) -> Array:
        """Few points, (N, 3), whose convex hull is the shape's."""
        return corners_of(self.parts or [Part("box", self.size)])

    @cached_property
    def _rows(self) -> Array:
        return np.array([solid_row(_KINDS[p.kind], np.asarray(p.size), p.pose) for p in self.parts]).reshape(
            -1, ROW
        )

    @cached_property
    def _hulls(self) -> list[Mesh]:
        return [part.mesh.moved(part.pose) for part in self.parts if part.mesh is not None]

    @cached_property
    def _solids(self) -> dict[bool, ConvexParts]:
        moving = np.array([part.moving for part in self.parts])
        return {
            side: convex_parts(
                [part for part in self.parts if part.moving == side], self._rows[moving == side]
            )
            for side in sorted(set(moving.tolist()))
        }

    @cached_property
    def _sights(self) -> dict[bool, Field]:
        assert self.mesh is not None
        moving = np.zeros(len(self.mesh.faces), bool)
        for skin in self.skins:
            moving[skin.start : skin.stop] = skin.moving
        slack = min(0.006, 0.03 * float(self.size.max()))
        return {
            side: surface_field(self.mesh.subset(moving == side), slack)
            for side in sorted(set(moving.tolist()))
        }

    def _nearest(self, fields: dict[bool, Field], points: Array, travel: float) -> tuple[Array, Array]:
        distances, normals = np.full(len(points), np.inf), np.zeros((len(points), 3))
        for moving, measure in fields.items():
            pose = self.joint.motion(travel) if moving and self.joint else Pose()
            found, outwards = measure(pose.local(points))
            nearer = found < distances
            distances[nearer], normals[nearer] = found[nearer], outwards[nearer] @ pose.rotation.T
        return distances, normals


def corners_of(parts: Iterable[Part]) -> Array:
    return np.concatenate([part.pose.apply(points_on(part, math.inf)) for part in parts])


def centroid(parts: Iterable[Part]) -> Array:
    """The centre of mass at even density. Where parts overlap, each counts."""
    bulks = [part.bulk() for part in parts]
    total = sum(volume for volume, _ in bulks)
    return sum((volume / total * centre for volume, centre in bulks if total), np.zeros(3))
