"""What shapes are made of: convex parts, and meshes of triangles."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from hwm.geometry.pose import Array, Pose, Vector

Color: TypeAlias = tuple[float, float, float]
_FILLS = {"box": 1.0, "cylinder": math.pi / 4, "sphere": math.pi / 6}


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

    def bulk(self) -> tuple[float, Array]:
        """Its volume, and the centre of that in the shape's frame."""
        if self.mesh is None:
            return _FILLS[self.kind] * float(np.prod(self.size)), self.pose.position
        volume, centre = self.mesh.bulk()
        return volume, self.pose.apply(centre)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles: `faces` has three indices into `vertices` for each."""

    vertices: Array
    faces: Array

    @staticmethod
    def joined(meshes: Sequence[Mesh]) -> Mesh:
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
        return Mesh(np.concatenate([mesh.vertices for mesh in meshes]).astype(float), np.concatenate(faces))

    def moved(self, pose: Pose) -> Mesh:
        return Mesh(pose.apply(self.vertices), self.faces)

    def stretched(self, scale: Array) -> Mesh:
        """A mirrored mesh still faces outwards."""
        return Mesh(self.vertices * scale, self.faces[:, :: 1 if np.prod(scale) > 0 else -1])

    def subset(self, faces: Array | slice) -> Mesh:
        used, renumbered = np.unique(self.faces[faces], return_inverse=True)
        return Mesh(self.vertices[used], renumbered.reshape(-1, 3))

    def normals(self) -> tuple[Array, Array]:
        """Each triangle's unit normal and area."""
        corners = self.vertices[self.faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        lengths = np.linalg.norm(normals, axis=1)
        return normals / np.maximum(lengths, 1e-300)[:, None], lengths / 2

    def bulk(self) -> tuple[float, Array]:
        """The volume that a closed mesh holds, and its centre."""
        middle = self.vertices.mean(axis=0)
        corners = self.vertices[self.faces] - middle
        volumes = np.linalg.det(corners) / 6
        total = float(volumes.sum())
        return abs(total), middle + volumes @ corners.sum(axis=1) / 4 / (total or 1.0)

    def sample(self, count: int) -> tuple[Array, Array]:
        """Points spread evenly over the surface, and their normals."""
        normals, areas = self.normals()
        rng = np.random.default_rng(0)
        faces = rng.choice(len(areas), count, p=areas / areas.sum())
        weights = rng.dirichlet(np.ones(3), count)
        return np.einsum("nk,nkd->nd", weights, self.vertices[self.faces[faces]]), normals[faces]
