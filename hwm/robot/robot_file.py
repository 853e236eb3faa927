"""A robot from its URDF, and from whatever its TOML file says besides."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.files.toml_file import Number, Source, Table, choose, read_toml
from hwm.geometry.pose import Pose
from hwm.robot.arm import Robot
from hwm.robot.assembly import ACCELERATION, assembled
from hwm.robot.chain import FEWEST_JOINTS, arms_of
from hwm.robot.gripper import Gripper
from hwm.robot.hand import Fingers, Hand, NoGripper, suction_cup
from hwm.robot.home import find_home
from hwm.robot.mounting import hand_in, placed, with_gripper
from hwm.robot.packages import locate
from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint, read_urdf

GRIPPERS = {
    "parallel": "package://pybullet_data/franka_panda/panda.urdf",
    "linkage": "package://pybullet_data/xarm/xarm6_with_gripper.urdf",
    "suction": str(bundled_folder("assets") / "robots" / "suction.urdf"),
}
GRIP_FORCE = 20.0  # [N]
_OFF_CENTRE, _OFF_TIP, _ASKEW = 0.012, 0.03, 0.2  # [m], [m], [rad] that a given tool frame may be.
_Angle = Annotated[Number, Field(ge=-math.tau, le=math.tau)]


class RobotFile(Table):
    """The keys of a robot's TOML file. Whatever is left out, hwm works out from the URDF."""

    urdf: str
    xacro_args: dict[str, str | bool | Number] = {}
    position: (
        Annotated[list[Annotated[Number, Field(ge=-5, le=5)]], Field(min_length=3, max_length=3)] | None
    ) = None
    roll: _Angle = 0.0
    pitch: _Angle = 0.0
    yaw: _Angle = 0.0
    flange: str | None = None
    gripper: str | None = None
    arm_joints: list[str] | None = None
    finger_joints: list[str] | None = None
    suction_cup: str | None = None
    tool_frame: str | None = None
    home: list[Number] | None = None
    acceleration: Annotated[Number, Field(gt=0)] | None = None
    grip_force: Annotated[Number, Field(gt=0)] | None = None

    @property
    def is_placed(self) -> bool:
        return bool(self.position or self.roll or self.pitch or self.yaw)

    @property
    def changes_urdf(self) -> bool:
        return self.is_placed or self.gripper is not None


class KeyNeeded(InputError):
    """The URDF leaves something open that one key settles."""

    key: str
    choices: list[str]


def bundled_robots() -> dict[str, Path]:
    return {file.stem: file for file in sorted((bundled_folder("assets") / "robots").glob("*.toml"))}


def is_urdf(file: str | Path) -> bool:
    return Path(file).suffix.lower() in (".urdf", ".xacro")


def load_robot(name: str | Path = "panda") -> Robot:
    """Load a bundled robot by its name, or the one that a TOML file, a URDF or a xacro file describes."""
    return stored_robot(name, format_1=False)


def stored_robot(name: str | Path, format_1: bool) -> Robot:
    """Load a robot as `load_robot` does, or with `format_1` as a stored run of that format had it.

    Such a run used the file's tool frame unchecked, and counted the opening from where the fingers stop.
    """
    file = bundled_robots().get(str(name), Path(name))
    if not file.is_file():
        hint = f"Give a URDF, a robot's TOML file, or one of: {', '.join(bundled_robots())}."
        raise InputError(f"There is no robot {str(name)!r}.", hint=hint)
    return _read(file.resolve(), file.stat().st_mtime_ns, format_1)


@lru_cache(maxsize=4)
def _read(file: Path, modified: int, format_1: bool) -> Robot:
    if is_urdf(file):
        return robot_of(RobotFile(urdf=str(file)), Source(file, {}))
    return robot_of(*read_toml(file, "robot", RobotFile), format_1)


def robot_of(spec: RobotFile, source: Source, format_1: bool = False) -> Robot:
    """Build the robot that a robot file's keys describe. `source` places errors in that file."""
    arguments = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in spec.xacro_args.items()
    }
    tree = Tree(read_urdf(_located(spec.urdf, source.at("urdf")), arguments))
    if spec.is_placed:
        tree = Tree(
            placed(tree, Pose.from_angles(spec.position or (0, 0, 0), spec.roll, spec.pitch, spec.yaw))
        )
    _check_names(tree, spec, source, ("arm_joints", "flange"))
    if spec.gripper is not None:
        tree = _mounted(tree, _arm(tree, spec, source, ()), spec, source)
    _check_names(tree, spec, source, ("finger_joints", "suction_cup", "tool_frame"))

    fingers = [tree.urdf.joints[name].child for name in spec.finger_joints or ()]
    arm = _arm(tree, spec, source, (spec.tool_frame, spec.suction_cup, *fingers))
    gripper, tool = _gripper(Hand(tree, arm[-1].child), spec, source, format_1)
    robot = assembled(
        source.file.name.partition(".")[0] if is_urdf(source.file) else source.file.stem,
        tree,
        arm,
        gripper,
        tool,
        spec.acceleration or (ACCELERATION if spec.tool_frame else None),
    )
    return replace(robot, home=_home(robot, spec, source, format_1))


def _located(name: str, place: Source) -> Path:
    try:
        return locate(name.replace("\\", "/"), place.file)
    except InputError as error:
        raise place.error(error.message, error.hint) from None


def _check_names(tree: Tree, spec: RobotFile, source: Source, keys: tuple[str, ...]) -> None:
    for key in keys:
        known, value = tree.urdf.joints if key.endswith("joints") else tree.urdf.links, getattr(spec, key)
        for name in [value] if isinstance(value, str) else value or ():
            if name not in known:
                raise source.at(key).error(f"the URDF has no {name!r}", choose(name, known))
            if isinstance(value, list) and value.count(name) > 1:
                raise source.at(key).error(f"{name!r} is there twice", "Name each joint once.")


def _needed(source: Source, key: str, choices: list[str], message: str) -> KeyNeeded:
    where = (
        f"Run `hwm init {source.file}`, and in the file that it writes set" if is_urdf(source.file) else "Set"
    )
    hint = f"{where} {key} to one of: " + ", ".join(f'"{choice}"' for choice in choices) + "."
    error = KeyNeeded(f"{key}: {message}", file=source.file, hint=hint)
    error.key, error.choices = key, choices
    return error


def _arm(tree: Tree, spec: RobotFile, source: Source, beyond: tuple[str | None, ...]) -> list[UrdfJoint]:
    """Return the arm's joints: those that the file names, or else the one chain that leads to the links `beyond`."""
    if spec.arm_joints is not None or spec.flange is not None:
        key = "flange" if spec.arm_joints is None else "arm_joints"
        last = tree.urdf.joints[spec.arm_joints[-1]].child if spec.arm_joints else spec.flange or tree.root
        arm = tree.chain(last)
        if len(arm) < FEWEST_JOINTS or spec.arm_joints not in (None, [joint.name for joint in arm]):
            found = ", ".join(joint.name for joint in arms_of(tree)[0]) or "none"
            message = "expected the end of six or more" if key == "flange" else "expected the six or more"
            raise source.at(key).error(
                f"{message} joints from the base to the hand, in order", f"The URDF has: {found}."
            )
    else:
        arms = [arm for arm in arms_of(tree) if len(arm) >= FEWEST_JOINTS]
        if not arms:
            count = len(arms_of(tree)[0])
            message = f"This arm has {count} joints, and hwm needs six or more to hold its hand in any pose."
            raise InputError(message, file=tree.urdf.file)
        arms = [arm for arm in arms if any(x and tree.chain(x)[: len(arm)] == arm for x in beyond)] or arms
        if arms[1:]:
            raise _needed(source, "flange", [arm[-1].child for arm in arms], f"the URDF has {len(arms)} arms")
        (arm,) = arms
    for joint in arm:
        if (
            joint.kind not in ("revolute", "continuous", "prismatic")
            or joint.mimic
            or joint.lower >= joint.upper
        ):
            why = (
                "follows another"
                if joint.mimic
                else f"is {joint.kind}, from {joint.lower:g} to {joint.upper:g}"
            )
            hint = "Each joint of the arm must turn or slide by itself, over a range. Make any other fixed."
            raise InputError(f"The joint {joint.name!r} {why}.", file=tree.urdf.file, hint=hint)
    return arm


def _mounted(tree: Tree, arm: list[UrdfJoint], spec: RobotFile, source: Source) -> Tree:
    """Return the tree with the gripper that the file names mounted on the arm."""
    name, place = str(spec.gripper), source.at("gripper")
    if name not in GRIPPERS and not is_urdf(name):
        raise place.error(f"there is no gripper {name!r}", f"{choose(name, GRIPPERS)} Or give a URDF.")
    hand = hand_in(Tree(read_urdf(_located(GRIPPERS.get(name, name), place))))
    cup = spec.suction_cup if spec.suction_cup in hand.links else None if hand.joints else hand.named_cup()
    try:
        tool = suction_cup(hand, cup, None)[1] if cup else Fingers(hand).tool()
    except NoGripper as fault:
        raise place.error(
            f"hwm cannot use this gripper: {fault}", "For a cup, name its link as suction_cup."
        ) from None
    return Tree(with_gripper(tree, arm, hand, tool))


def _gripper(hand: Hand, spec: RobotFile, source: Source, format_1: bool) -> tuple[Gripper, Pose]:
    """Return the gripper or suction cup in a hand, and its tool frame in the last arm joint's."""
    cup = spec.suction_cup or (None if hand.joints else hand.named_cup())
    key = "suction_cup" if spec.suction_cup else "finger_joints" if spec.finger_joints is not None else None
    given = [spec.suction_cup] if spec.suction_cup else spec.finger_joints or []
    if key and (not given or not set(given) <= {*hand.links, *(joint.name for joint in hand.joints)}):
        moving = ", ".join(joint.name for joint in hand.joints) or "nothing"
        raise source.at(key).error(
            "expected what lies past the arm's last joint", f"What moves there: {moving}."
        )
    try:
        if cup:
            return suction_cup(hand, cup, spec.grip_force)
        fingers = Fingers(hand, spec.finger_joints or ())
        tool = _tool(hand, fingers.tool(), spec, source, format_1)
        return fingers.gripper(tool, spec.grip_force or GRIP_FORCE, from_zero=format_1), tool
    except NoGripper as fault:
        if key:
            raise source.at(key).error(
                str(fault), "Leave the key out, or mount another with `gripper`."
            ) from None
        why = f"hwm cannot use this arm's gripper: {fault}" if hand.joints else "this arm has none"
        raise _needed(source, "gripper", list(GRIPPERS), why) from None


def _tool(hand: Hand, found: Pose, spec: RobotFile, source: Source, format_1: bool) -> Pose:
    """Return the tool frame: the file's `tool_frame` if it names one, else the one that was `found`.

    The given frame must lie between the fingertips. Its axes are used only if they follow hwm's convention.
    """
    if spec.tool_frame is None:
        return found
    place, hint = source.at("tool_frame"), "Leave the key out, and hwm finds the place itself."
    if spec.tool_frame not in hand.links or hand.moved_by(spec.tool_frame):
        raise place.error(f"{spec.tool_frame} is not fixed to the hand", hint)
    given = hand.pose(spec.tool_frame)
    if format_1:
        return given
    x, y, z = (offset := found.inverse() @ given).position
    if math.hypot(x, y) > _OFF_CENTRE or not -_OFF_TIP < z < _OFF_CENTRE:
        message = f"{spec.tool_frame} lies {1000 * math.hypot(x, y, z):.0f} mm from between the fingertips"
        raise place.error(message, hint)
    square = min(abs(offset.rotation[1, 1]), offset.rotation[2, 2]) > math.cos(_ASKEW)
    return given if square else Pose.of(given.position, found.rotation)


def _home(robot: Robot, spec: RobotFile, source: Source, format_1: bool) -> np.ndarray:
    place = source.at("home")
    if spec.home is None:
        if (home := find_home(robot)) is None:
            base = robot.frames(robot.home)[0, :3, 3].round(2).tolist()
            hint = "The table's top is at z = 0, in front of the origin. Say where the URDF's root is with position."
            raise source.at("position").error(f"from {base}, the hand cannot point down over the table", hint)
        return home
    if len(spec.home) != len(robot.home):
        raise place.error(f"there are {len(spec.home)} values for {len(robot.home)} arm joints")
    for name, value, lower, upper in zip(robot.arm_joints, spec.home, robot.lower, robot.upper, strict=True):
        if not lower <= value <= upper:
            unit = "metres" if robot.urdf.joints[name].kind == "prismatic" else "radians"
            raise place.error(
                f"{name} at {value} is past its limit", f"It ranges over {lower}..{upper} {unit}."
            )
    home = np.array(spec.home, dtype=float)
    if not format_1 and (height := robot.tool(home).position[2]) < 0:
        raise place.error(
            f"it puts the hand {-1000 * height:.0f} mm under the table's top", "Leave the key out."
        )
    return home
