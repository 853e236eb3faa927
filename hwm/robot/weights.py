"""What a robot's links weigh, and what of that each joint has to bear."""

from __future__ import annotations

import xml.etree.ElementTree as xml

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import GRAVITY
from hwm.robot.tree import Tree
from hwm.robot.urdf import Urdf, UrdfJoint

_NO_MASS = 1e-4  # [kg]
_LEAST_MASS = 0.02  # [kg]. The solver lets a lighter link wobble.
_DENSITY = 500.0  # [kg/m^3] of a link's bounding box: water that fills half of it.


def is_weightless(urdf: Urdf, link: str) -> bool:
    """Whether a link has no mass, or only a token one."""
    return urdf.inertial(link)[0] <= _NO_MASS


def estimated_inertial(urdf: Urdf, link: str) -> xml.Element | None:
    """An `<inertial>` from its bulk, for a link with no mass that is solid or jointed. None for any other."""
    jointed = any(joint.child == link and joint.kind != "fixed" for joint in urdf.joints.values())
    if not is_weightless(urdf, link) or not (jointed or urdf.links[link].find("collision") is not None):
        return None
    points = np.concatenate([np.zeros((0, 3)), *(mesh.vertices for mesh in urdf.meshes(link))])
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(3), np.zeros(3))
    inertial = xml.Element("inertial")
    xml.SubElement(inertial, "origin", xyz=" ".join(f"{x:.7g}" for x in (low + high) / 2), rpy="0 0 0")
    xml.SubElement(inertial, "mass", value=str(max(_LEAST_MASS, _DENSITY * float(np.prod(high - low)))))
    # PyBullet works the inertia out from the collision shapes.
    xml.SubElement(inertial, "inertia", dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), "0"))
    return inertial


def carried(tree: Tree, joint: UrdfJoint) -> tuple[Array, Array]:
    """Return the mass of each link beyond a joint, and its distance from the joint with the arm stretched out."""
    rows = []
    for each in (joint, *tree.below(joint.child)):
        mass, centre = tree.urdf.inertial(each.child)
        between = tree.above(each.child)[len(tree.above(joint.child)) :]
        rows.append((mass, np.linalg.norm(centre) + sum(np.linalg.norm(j.origin.position) for j in between)))
    masses, levers = np.array(rows).T
    return masses, levers


def weight_on(tree: Tree, joint: UrdfJoint) -> float:
    """The most that gravity pulls on a joint, in [N m] or [N]."""
    masses, levers = carried(tree, joint)
    return GRAVITY * float(masses.sum() if joint.kind == "prismatic" else masses @ levers)
