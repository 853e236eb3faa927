"""A user's mesh or URDF file as a shape."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from hwm.errors import InputError
from hwm.geometry.meshes import read_mesh, shape_of
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Mesh, Shape
from hwm.robot.urdf import read_urdf


def mesh_shape(file: Path, size: Array | None = None) -> Shape:
    """The mesh in `file`, stretched to `size` if that is given."""
    mesh = read_mesh(file)
    return shape_of("mesh", [Mesh(np.asarray(mesh.vertices), np.asarray(mesh.faces))], size)


def urdf_shape(file: Path, size: Array | None = None) -> Shape:
    """A URDF's collision geometry as one rigid body, with every joint at zero."""
    urdf = read_urdf(file)
    parents = {joint.child: joint for joint in urdf.joints.values()}
    pieces = []
    for link in urdf.links:
        pose, above = Pose(), link
        for _ in parents:
            if above in parents:
                pose, above = parents[above].origin @ pose, parents[above].parent
        meshes = urdf.meshes(link) or urdf.meshes(link, "visual")
        pieces += [Mesh(pose.apply(mesh.vertices), mesh.faces) for mesh in meshes]
    if not pieces:
        raise InputError("The URDF has no geometry.", file=file, hint="Give a link a <collision>.")
    return shape_of("urdf", pieces, size)
