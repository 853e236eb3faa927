"""A robot from its TOML file and URDF."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.files.toml_file import Number, Source, Table, choose, read_toml
from hwm.geometry.pose import Array, Pose
from hwm.geometry.spheres import cover
from hwm.robot.arm import Robot
from hwm.robot.gripper import Gripper
from hwm.robot.urdf import Urdf, UrdfJoint, locate, read_urdf

# How far spheres may stick out, in [m]: least where the robot comes closest to things.
_ARM_SLACK, _HAND_SLACK, _FINGER_SLACK = 0.025, 0.014, 0.007


class _RobotFile(Table):
    urdf: str
    arm_joints: list[str]
    finger_joints: list[str]
    tool_frame: str
    home: list[Number]
    acceleration: Annotated[Number, Field(gt=0)] = 15.0
    grip_force: Annotated[Number, Field(gt=0)] = 20.0


def bundled_robots() -> dict[str, Path]:
    return {file.stem: file for file in sorted((bundled_folder("assets") / "robots").glob("*.toml"))}


def load_robot(name: str | Path = "panda") -> Robot:
    """A bundled robot by name, or the one that a TOML file describes."""
    file = bundled_robots().get(str(name), Path(name))
    if not file.is_file():
        hint = f"Give a robot's TOML file, or one of: {', '.join(bundled_robots())}."
        raise InputError(f"There is no robot {str(name)!r}.", hint=hint)
    return _read(file.resolve(), file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(file: Path, modified: int) -> Robot:
    spec, source = read_toml(file, "robot", _RobotFile)
    try:
        urdf_file = locate(spec.urdf.replace("\\", "/"), file)
    except InputError as error:
        raise source.at("urdf").error(error.message, error.hint) from None
    urdf = read_urdf(urdf_file)
    for key, names, known in (
        ("arm_joints", spec.arm_joints, urdf.joints),
        ("finger_joints", spec.finger_joints, urdf.joints),
        ("tool_frame", [spec.tool_frame], urdf.links),
    ):
        for name in names:
            if name not in known:
                raise source.at(key).error(f"the URDF has no {name!r}", choose(name, known))
    arm = [urdf.joints[name] for name in spec.arm_joints]
    fingers = [urdf.joints[name] for name in spec.finger_joints]
    _check(source, spec, urdf, arm, fingers)
    mounts = [_mount(urdf, spec.arm_joints, joint.parent)[1] @ joint.origin for joint in arm]
    tool = _mount(urdf, spec.arm_joints, spec.tool_frame)[1]
    spheres, links, slides = _fit_spheres(urdf, spec, tool)
    return Robot(
        name=file.stem,
        urdf=urdf,
        arm_joints=tuple(spec.arm_joints),
        gripper=_gripper(source, urdf, spec, tool),
        home=np.array(spec.home, dtype=float),
        origins=np.array([pose.matrix for pose in (*mounts, tool)]),
        axes=np.array([joint.axis for joint in arm]),
        lower=np.array([joint.lower for joint in arm]),
        upper=np.array([joint.upper for joint in arm]),
        velocity=np.array([joint.velocity for joint in arm]),
        acceleration=np.full(len(arm), spec.acceleration),
        spheres=spheres,
        sphere_links=links,
        sphere_slides=slides,
    )


def _check(
    source: Source, spec: _RobotFile, urdf: Urdf, arm: list[UrdfJoint], fingers: list[UrdfJoint]
) -> None:
    chain = [joint.name for joint in _above(urdf, spec.tool_frame) if joint.kind != "fixed"][::-1]
    if chain != spec.arm_joints or any(joint.kind == "prismatic" for joint in arm) or len(arm) < 6:
        message = "expected the six or more revolute joints from the base to tool_frame, in order"
        raise source.at("arm_joints").error(message, f"The URDF has: {', '.join(chain) or 'none'}.")
    sliding = {f.name for f in fingers if f.kind == "prismatic" and f.lower == 0 and f.upper > 0}
    if len(fingers) != 2 or len(sliding) != 2:
        message = "expected two prismatic joints that are shut at 0 and open at their upper limit"
        raise source.at("finger_joints").error(message)
    if len(spec.home) != len(arm):
        raise source.at("home").error(f"there are {len(spec.home)} values for {len(arm)} arm joints")
    for joint, value in zip(arm, spec.home, strict=True):
        if not joint.lower <= value <= joint.upper:
            hint = f"It ranges over {joint.lower}..{joint.upper} radians."
            raise source.at("home").error(f"{joint.name} at {value} is past its limit", hint)


def _above(urdf: Urdf, link: str) -> list[UrdfJoint]:
    """The joints from a link up to the base."""
    parents, joints = {joint.child: joint for joint in urdf.joints.values()}, []
    while link in parents:
        joints.append(parents.pop(link))
        link = joints[-1].parent
    return joints


def _mount(urdf: Urdf, arm_joints: list[str], link: str) -> tuple[int, Pose]:
    """The arm joint that carries a link (-1 for the base), and the link's pose in that joint's frame."""
    pose = Pose()
    for joint in _above(urdf, link):
        if joint.name in arm_joints:
            return arm_joints.index(joint.name), pose
        pose = joint.origin @ pose
    return -1, pose


def _gripper(source: Source, urdf: Urdf, spec: _RobotFile, tool: Pose) -> Gripper:
    fingers, hand = list[Array](), list[Array]()
    for link in urdf.links:
        carrier, pose = _mount(urdf, spec.arm_joints, link)
        if carrier == len(spec.arm_joints) - 1:
            pieces = fingers if any(j.name in spec.finger_joints for j in _above(urdf, link)) else hand
            pieces += [(tool.inverse() @ pose).apply(mesh.vertices) for mesh in urdf.meshes(link)]
    if not fingers:
        message = "these joints move no link with <collision> geometry past the last arm joint"
        raise source.at("finger_joints").error(message, "Without it the fingers cannot hold anything.")
    opening = sum(urdf.joints[name].upper for name in spec.finger_joints)
    return Gripper.measured(spec.finger_joints, opening, spec.grip_force, fingers, hand)


def _fit_spheres(urdf: Urdf, spec: _RobotFile, tool: Pose) -> tuple[Array, Array, Array]:
    spheres, links, slides = [], [], []
    last = len(spec.arm_joints) - 1
    for link in urdf.links:
        carrier, pose = _mount(urdf, spec.arm_joints, link)
        finger = next((j for j in _above(urdf, link) if j.name in spec.finger_joints), None)
        slide, slack = np.zeros(3), _ARM_SLACK
        if carrier == last:
            carrier, pose, slack = last + 1, tool.inverse() @ pose, _HAND_SLACK
        if finger is not None:
            frame = tool.inverse() @ _mount(urdf, spec.arm_joints, finger.child)[1]
            slide, slack = frame.rotation @ finger.axis / 2, _FINGER_SLACK
        for mesh in urdf.meshes(link) if carrier >= 0 else ():
            fitted = cover(pose.apply(mesh.vertices), slack)
            spheres.append(fitted)
            links += [carrier] * len(fitted)
            slides += [slide] * len(fitted)
    if not spheres:
        raise InputError("The robot's links have no <collision> geometry.", file=urdf.file)
    return np.concatenate(spheres), np.array(links), np.array(slides)
