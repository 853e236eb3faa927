"""Putting a `Robot` together from an arm's joints and its gripper."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import Robot
from hwm.robot.gripper import Gripper
from hwm.robot.mesh_cache import spheres_of
from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint
from hwm.robot.weights import carried, weight_on

# How far spheres may stick out, in [m]: least where the robot comes closest to things.
_ARM_SLACK, _HAND_SLACK, _FINGER_SLACK = 0.025, 0.014, 0.007
_ON_THE_TABLE = 0.005  # [m]
ACCELERATION = 15.0  # [rad/s^2]
_RAIL = 0.2  # [m/rad]: a sliding joint's acceleration, beside a turning one's.


def assembled(
    name: str, tree: Tree, arm: Sequence[UrdfJoint], gripper: Gripper, tool: Pose, acceleration: float | None
) -> Robot:
    """Build a `Robot` from an arm's joints, its gripper, and the `tool` frame in the last joint's.

    Its `home` is only the middle of each joint's range. With no `acceleration`, each joint's limit follows
    from its effort and the masses that it carries.
    """
    names = tuple(joint.name for joint in arm)
    mounts = [tree.mount(joint.parent, names)[1] @ joint.origin for joint in arm]
    grounded = frozenset(link for link in tree.urdf.links if _is_grounded(tree, arm, link))
    spheres, links, slides = _fit_spheres(tree, names, gripper, grounded)
    return Robot(
        name=name,
        urdf=tree.urdf,
        arm_joints=names,
        gripper=gripper,
        home=np.array([(joint.lower + joint.upper) / 2 for joint in arm]),
        origins=np.array([pose.matrix for pose in (*mounts, tool)]),
        axes=np.array([joint.axis for joint in arm]),
        lower=np.array([joint.lower for joint in arm]),
        upper=np.array([joint.upper for joint in arm]),
        velocity=np.array([joint.velocity for joint in arm]),
        acceleration=np.array(
            [(acceleration or _bearable(tree, j)) * (_RAIL if j.kind == "prismatic" else 1) for j in arm]
        ),
        spheres=spheres,
        sphere_links=links,
        sphere_slides=slides,
        efforts=np.array([_effort(tree, joint) for joint in arm]),
        grounded=grounded,
    )


def _bearable(tree: Tree, joint: UrdfJoint) -> float:
    """Return the acceleration that a joint's effort gives all that it carries, clipped to a usual range."""
    masses, levers = carried(tree, joint)
    inertia = masses.sum() * _RAIL if joint.kind == "prismatic" else masses @ levers**2
    return float(np.clip(joint.effort / max(inertia, 1e-6), 2.0, ACCELERATION))


def _effort(tree: Tree, joint: UrdfJoint) -> float:
    """Return a joint's effort limit, raised by the arm's weight if it could not hold the arm out.

    Such a motor has springs or a brake to help it, which a URDF leaves out.
    """
    weight = weight_on(tree, joint)
    return joint.effort + weight * (joint.effort < weight)


def _is_grounded(tree: Tree, arm: Sequence[UrdfJoint], link: str) -> bool:
    """Return whether a link is fixed to the world, or lies on the table and only slides or turns along it."""
    own = [joint for joint in tree.chain(link) if joint in arm]
    ups = (abs(tree.mount(joint.child, ())[1].rotation[2] @ joint.axis) for joint in own)
    if not all(up < 0.01 if j.kind == "prismatic" else up > 0.99 for j, up in zip(own, ups, strict=True)):
        return False
    pose = tree.mount(link, ())[1]
    return not own or any(pose.apply(piece)[:, 2].min() < _ON_THE_TABLE for piece in tree.pieces(link))


def _fit_spheres(
    tree: Tree, arm: tuple[str, ...], gripper: Gripper, grounded: frozenset[str]
) -> tuple[Array, Array, Array]:
    """Cover the moving links with spheres. Return `Robot`'s `spheres`, `sphere_links` and `sphere_slides`."""
    spheres, links, slides = [], [], []
    for link in (link for link in tree.urdf.links if link not in grounded):
        carrier, pose = tree.mount(link, arm)
        for piece in tree.pieces(link) if carrier != arm[-1] else ():
            spheres.append(spheres_of(pose.apply(piece), _ARM_SLACK))
            links += [arm.index(str(carrier))] * len(spheres[-1])
            slides.append(np.zeros((len(spheres[-1]), 3)))
    hand = [
        (piece, _HAND_SLACK if gripper.pinches else _FINGER_SLACK, np.zeros((3, 4))) for piece in gripper.hand
    ]
    fingers = [
        (piece, _FINGER_SLACK, slide) for piece, slide in zip(gripper.fingers, gripper.slides, strict=True)
    ]
    for piece, slack, slide in hand + fingers:
        spheres.append(spheres_of(piece, slack))
        links += [len(arm)] * len(spheres[-1])
        slides.append(spheres[-1][:, :3] @ slide[:, :3].T + slide[:, 3])
    if not spheres:
        raise InputError("The robot's links have no <collision> geometry.", file=tree.urdf.file)
    return np.concatenate(spheres), np.array(links), np.concatenate(slides)
