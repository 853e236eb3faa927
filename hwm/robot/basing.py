"""Making an arm mobile: on a chassis that hwm builds under it, or on the one that its own URDF has."""

from __future__ import annotations

import copy
import math
import xml.etree.ElementTree as xml
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from hwm.geometry.distance import BOX, CYLINDER, solid_row
from hwm.geometry.pose import Array, Pose, Vector
from hwm.robot.arm import Robot
from hwm.robot.mobile import PLANAR, Chassis, MobileRobot
from hwm.robot.mounting import placed
from hwm.robot.tree import Tree
from hwm.robot.urdf import Urdf, UrdfJoint, urdf_of

_JOINTS = ("base_x", "base_y", "base_yaw")
_TRAVEL = (50.0, 50.0, 200.0)  # [m], [m], [rad] either way: more than any run needs.
_ACCELERATION = (1.0, 1.0, 2.5)  # [m/s^2], [rad/s^2]. What stands on a tray stays there.
_TURNING = 2.0  # [rad/s] for each m/s of its top speed.
_FORCE = 8.0  # [N/kg] that wheels get out of the floor.
_LEVER = 0.25  # [m] at which they turn it.
_MASS = 60.0  # [kg] of a built chassis.
_GROUND_CLEARANCE = 0.012  # [m] under a built chassis.
_ARM_AHEAD = (
    0.45  # Of the chassis's radius, at which the arm stands. From there it gets over a counter's edge.
)
_MAST_AT = np.array([-0.45, 0.8])  # Likewise, and to either side: the elbow passes between the two.
_MAST, _EYE_HEIGHT = 0.03, 1.6  # [m]: a mast's thickness, and a height from which the top of a counter shows.
_EYE_AHEAD = 0.05  # [m] of what carries the camera.
_HEAD = 0.3  # [m] from the top of a robot's own chassis, that count as its head.
_EYES_APART = 0.16  # [m] on that.
_ON_THE_FLOOR = 0.03  # [m] above the robot's lowest point, within which a wheel has its own.
_ROAMING = 8.0  # [m] of travel, over which a slide is a base's and no gantry's.
_LOW = 0.8  # [m]. From a lower chassis, no camera would see onto a table.
_ROUND = 1.08  # A piece whose corners stick out no more than this beyond its sides is a cylinder.


class Drive(NamedTuple):
    """What a robot file says of a base."""

    is_holonomic: bool
    diameter: float
    height: float
    speed: float


def has_wheels(tree: Tree) -> bool:
    """Whether at least two of its lowest links turn without end about a level axis."""
    poses = {link: tree.mount(link, ())[1] for link in tree.urdf.links}
    bottoms = {x: min(poses[x].apply(p)[:, 2].min() for p in tree.pieces(x)) for x in poses if tree.pieces(x)}
    wheels = (
        joint
        for joint in tree.urdf.joints.values()
        if joint.kind == "continuous"
        and abs(poses[joint.child].rotation[2] @ joint.axis) < 1 / 2
        and bottoms.get(joint.child, math.inf) < min(bottoms.values()) + _ON_THE_FLOOR
    )
    return len(list(wheels)) > 1


def planar_joints(tree: Tree) -> list[UrdfJoint]:
    """The two long slides and the turn by which a file may model a base in place of wheels, or else nothing."""
    joints = max(map(tree.chain, tree.urdf.links), key=len)[:PLANAR]
    rises = [abs(tree.mount(joint.child, ())[1].rotation[2] @ joint.axis) for joint in joints]
    slides = [joint.kind == "prismatic" and joint.upper - joint.lower > _ROAMING for joint in joints]
    return joints if slides == [True, True, False] and np.allclose(rises, (0, 0, 1)) else []


def on_its_wheels(tree: Tree) -> Urdf:
    """Raised so that its lowest point is on the floor."""
    pieces = (tree.mount(x, ())[1].apply(piece) for x in tree.urdf.links for piece in tree.pieces(x))
    return placed(tree, Pose.at((0, 0, -min(piece[:, 2].min() for piece in pieces))))


def on_a_chassis(tree: Tree, drive: Drive) -> Urdf:
    """On a round chassis with two masts for the cameras, which is the new root link."""
    radius, height = drive.diameter / 2, drive.height
    urdf = placed(tree, Pose.at((_ARM_AHEAD * radius, 0, height)))
    link = urdf.links[Tree(urdf).root]
    drum = f'<cylinder radius="{radius}" length="{height - _GROUND_CLEARANCE}"/>'
    mast = f'<box size="{_MAST} {_MAST} {_EYE_HEIGHT - height}"/>'
    pieces: list[tuple[str, Vector]] = [(drum, (0, 0, (height + _GROUND_CLEARANCE) / 2))]
    pieces += [(mast, (*(radius * _MAST_AT * (1, side)), (_EYE_HEIGHT + height) / 2)) for side in (1, -1)]
    for solid, centre in pieces:
        body = f'<origin xyz="{_words(centre)}"/><geometry>{solid}</geometry>'
        paint = '<material name="chassis"><color rgba="0.36 0.39 0.44 1"/></material>'
        link.extend(
            map(xml.fromstring, (f"<collision>{body}</collision>", f"<visual>{body}{paint}</visual>"))
        )
    link.append(_inertial(_MASS, (0, 0, height / 2)))
    return urdf_of(urdf.root, urdf.file, {})


def mobile(arm: Robot, still: Collection[str], drive: Drive, is_built: bool, source: Urdf) -> MobileRobot:
    """`arm` is the whole robot as it stands at the origin. No arm moves its links `still`, which are its chassis.

    `is_built` says that the chassis is hwm's. `source` is its URDF before it was put on that, or on its own wheels.
    """
    tree = Tree(arm.urdf)
    pieces = [tree.mount(x, ())[1].apply(piece) for x in sorted(still) for piece in tree.pieces(x)]
    profile = [(piece[:, 2].min(), piece[:, 2].max(), np.hypot(*piece[:, :2].T).max()) for piece in pieces]
    eyes, head = (_on_the_masts(drive), tree.root) if is_built else _on_the_head(arm, tree, still)
    if eyes[0, 2] < _LOW:
        eyes = _on_the_masts(drive)
    solids = np.array([_solid(piece) for piece in pieces])
    outlines = np.array([(piece[:, :2].min(axis=0), piece[:, :2].max(axis=0)) for piece in pieces])
    chassis = Chassis(drive.is_holonomic, solids, np.array(profile), outlines, eyes, head, source)
    force = _FORCE * sum(arm.urdf.inertial(link)[0] for link in arm.urdf.links)
    speeds, efforts = drive.speed * np.array([1, 1, _TURNING]), force * np.array([1, 1, _LEVER])
    urdf = _with_planar_joints(tree, speeds, efforts)
    ahead = {
        "home": np.zeros(PLANAR),
        "origins": np.tile(np.eye(4), (PLANAR, 1, 1)),
        "axes": np.eye(PLANAR),
        "lower": np.negative(_TRAVEL),
        "upper": _TRAVEL,
        "velocity": speeds,
        "acceleration": _ACCELERATION,
        "efforts": efforts,
    }
    values = {field.name: getattr(arm, field.name) for field in fields(arm)}
    values |= {name: np.concatenate([first, values[name]]) for name, first in ahead.items()}
    values |= {
        "urdf": urdf,
        "arm_joints": (*_names(tree), *arm.arm_joints),
        "sphere_links": arm.sphere_links + PLANAR,
    }
    return MobileRobot(**values, arm=arm, chassis=chassis)


def _on_the_masts(drive: Drive) -> Array:
    x, y = drive.diameter / 2 * _MAST_AT
    return np.array([(x + _EYE_AHEAD, side * y, _EYE_HEIGHT) for side in (1, -1)])


def _on_the_head(arm: Robot, tree: Tree, still: Collection[str]) -> tuple[Array, str]:
    """Just before the highest part that the arm does not swing about, and that link."""
    torso = set(arm.arm_joints[: arm.waist[0]])
    links = [x for x in tree.urdf.links if x in still or tree.mount(x, arm.arm_joints)[0] in torso]
    clouds = {
        x: arm.link_pose(x, arm.home).apply(np.concatenate(tree.pieces(x))) for x in links if tree.pieces(x)
    }
    points = np.concatenate(list(clouds.values()))
    top, head = points[:, 2].max(), max(clouds, key=lambda link: clouds[link][:, 2].max())
    front = points[points[:, 2] > top - _HEAD, 0].max()
    return np.array([(front + _EYE_AHEAD / 2, side * _EYES_APART / 2, top) for side in (1, -1)]), head


def _solid(piece: Array) -> Array:
    low, high = piece.min(axis=0), piece.max(axis=0)
    middle, size = (low + high) / 2, high - low
    radius = np.hypot(*(piece - middle)[:, :2].T).max()
    if 2 * radius < _ROUND * size[:2].min():
        return solid_row(CYLINDER, np.array([2 * radius, 2 * radius, size[2]]), Pose.at(middle))
    return solid_row(BOX, size, Pose.at(middle))


def _names(tree: Tree) -> list[str]:
    """For the base's joints, and for the links that they hang on."""
    is_taken = not {*tree.urdf.joints, *tree.urdf.links}.isdisjoint(_JOINTS)
    return [f"{tree.root}_" * is_taken + name for name in _JOINTS]


def _with_planar_joints(tree: Tree, speeds: Array, efforts: Array) -> Urdf:
    root, names = copy.deepcopy(tree.urdf.root), _names(tree)
    children: Sequence[str] = (*names[1:], tree.root)
    for index, (name, child) in enumerate(zip(names, children, strict=True)):
        xml.SubElement(root, "link", name=name).append(_inertial(1.0, (0, 0, 0)))
        joint = xml.SubElement(root, "joint", name=name, type="prismatic" if index < 2 else "revolute")
        joint.extend([xml.Element("parent", link=name), xml.Element("child", link=child)])
        xml.SubElement(joint, "axis", xyz=_words(np.eye(PLANAR)[index]))
        limits = {"lower": -_TRAVEL[index], "upper": _TRAVEL[index], "velocity": speeds[index]}
        xml.SubElement(
            joint, "limit", {key: str(value) for key, value in limits.items()}, effort=str(efforts[index])
        )
    return urdf_of(root, tree.urdf.file, {})


def _inertial(mass: float, centre: Vector) -> xml.Element:
    moments = " ".join(f'i{a}{b}="{mass / 25 * (a == b)}"' for a, b in ("xx", "xy", "xz", "yy", "yz", "zz"))
    return xml.fromstring(
        f'<inertial><origin xyz="{_words(centre)}"/><mass value="{mass}"/><inertia {moments}/></inertial>'
    )


def _words(values: Vector) -> str:
    return " ".join(f"{value:.6f}" for value in values)
