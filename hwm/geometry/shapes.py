"""What a shape is: convex parts, perhaps a cavity, perhaps one joint.

A shape's frame lies at the centre of its outer extents. Physics, pictures and distances all come from
the same parts.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from hwm.geometry.distance import BOX, CYLINDER, SPHERE, moved_rows, solid_row, union_distance
from hwm.geometry.pose import Array, Pose, Vector, rotation_about

Color: TypeAlias = tuple[float, float, float]
_KINDS = {"box": BOX, "cylinder": CYLINDER, "sphere": SPHERE, "hull": BOX}


@dataclass(frozen=True, eq=False)
class Part:
    """One convex piece. A cylinder's axis is its z; a hull counts as its bounding box for clearance."""

    kind: Literal["box", "cylinder", "sphere", "hull"]
    size: Vector
    """Full extents."""
    pose: Pose = field(default_factory=Pose)
    color: Color | None = None
    """None takes the body's colour."""
    moving: bool = False
    """Whether the shape's joint carries it."""
    mesh: Mesh | None = None
    """A hull's triangles, in the part's frame."""


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: Array

    def sample(self, count: int) -> tuple[Array, Array]:
        """Points spread evenly over the surface, and their normals."""
        corners = self.vertices[self.faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        rng = np.random.default_rng(0)
        faces = rng.choice(len(areas), count, p=areas / areas.sum())
        weights = rng.dirichlet(np.ones(3), count)
        return np.einsum("nk,nkd->nd", weights, corners[faces]), normals[faces] / areas[faces, None]


@dataclass(frozen=True, eq=False)
class Cavity:
    """The room inside a container, from its floor to its rim."""

    centre: Array
    size: Array
    round: bool = False
    moving: bool = False


@dataclass(frozen=True, eq=False)
class Joint:
    """A slide, a hinge or a latching button. Its position is given as a share of its travel."""

    kind: Literal["slide", "hinge", "button"]
    origin: Array
    axis: Array
    travel: float
    handle: Pose
    """Where the hand takes hold (or presses), with the joint at zero."""
    handle_size: Vector = (0.0, 0.0, 0.0)

    def motion(self, share: float) -> Pose:
        """How the moving parts are displaced, in the shape's frame."""
        if self.kind != "hinge":
            return Pose.at(self.axis * self.travel * share)
        rotation = rotation_about(self.axis * self.travel * share)
        return Pose.of(self.origin - rotation @ self.origin, rotation)


@dataclass(frozen=True, eq=False)
class Shape:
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

    def rows(self, travel: float = 0.0) -> Array:
        """The parts as rows for `hwm.geometry.distance`."""
        if self.joint is None or travel == 0.0:
            return self._rows
        rows, moving = self._rows.copy(), [part.moving for part in self.parts]
        rows[moving] = moved_rows(rows[moving], self.joint.motion(travel))
        return rows

    def distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        """Signed distances to the visible surface and outward normals, all in the shape's frame."""
        if self.mesh is None:
            return union_distance(self.rows(travel), points)
        tree, surface, normals = self._mesh_index
        gaps, nearest = tree.query(points)
        along = np.einsum("nd,nd->n", points - surface[nearest], normals[nearest])
        # The tangent plane is exact close by, but says nothing about a point far off to its side.
        slack = 0.03 * float(self.size.max())
        return np.where(gaps - slack > np.abs(along), gaps - slack, along), normals[nearest]

    @cached_property
    def surface(self) -> Array:
        """Points all over the surface, (N, 3), with the joint at zero."""
        if self.mesh is not None:
            return np.concatenate([self.mesh.sample(2500)[0], self.corners])
        spacing = max(0.003, float(self.size.max()) / 28)
        return np.concatenate([part.pose.apply(_surface(part, spacing)) for part in self.parts])

    @cached_property
    def corners(self) -> Array:
        """Few points, (N, 3), whose convex hull is the shape's."""
        return np.concatenate([part.pose.apply(_surface(part, math.inf)) for part in self.parts])

    @cached_property
    def _rows(self) -> Array:
        return np.array([solid_row(_KINDS[p.kind], np.asarray(p.size), p.pose) for p in self.parts])

    @cached_property
    def _mesh_index(self) -> tuple[Any, Array, Array]:
        from scipy.spatial import cKDTree

        assert self.mesh is not None
        surface, normals = self.mesh.sample(5000)
        return cKDTree(surface), surface, normals


def _surface(part: Part, spacing: float) -> Array:
    if part.mesh is not None:
        return part.mesh.vertices
    half = np.asarray(part.size, dtype=float) / 2
    ticks = [np.linspace(-h, h, max(2, math.ceil(2 * h / spacing) + 1)) for h in half]
    if part.kind == "box":
        grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3)
        return grid[(np.abs(grid) >= half - 1e-9).any(axis=1)]
    if part.kind == "sphere":
        rings = [(math.sin(a) * half[0], math.cos(a) * half[0]) for a in np.linspace(0, math.pi, 25)]
    else:
        rings = [(half[0], z) for z in ticks[2]]
        rings += [(r, z) for r in np.arange(0, half[0], min(spacing, 1.0)) for z in (-half[2], half[2])]
    angles = np.linspace(0, 2 * math.pi, 32, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles), np.zeros(32)], axis=1)
    return np.concatenate([circle * radius + (0, 0, z) for radius, z in rings])
