"""A robot in words, and as a robot file to edit."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hwm.files.storage import write_file
from hwm.files.toml_file import FORMAT, Source
from hwm.robot.arm import Robot
from hwm.robot.completion import assumptions
from hwm.robot.end_effector import GRIPPERS
from hwm.robot.macros import as_settings, declared_arguments
from hwm.robot.mobile import MobileRobot
from hwm.robot.robot_file import robot_of
from hwm.robot.robot_keys import KeyNeeded, RobotFile


def summary(robot: Robot) -> str:
    """Return a few lines for the user on what hwm found in the URDF: arm, gripper, tool, home and reach."""
    gripper, (near, far) = robot.gripper, robot.reach
    x, y, z = robot.origins[-1, :3, 3].round(3) + 0.0
    hand = (
        f"{' and '.join(gripper.driven)}, which open to {1000 * gripper.max_opening:.0f} mm and press with"
        if gripper.pinches
        else f"a suction cup, {2000 * gripper.pad:.0f} mm wide, which holds with"
    )
    return "\n  ".join(
        [
            f"From {robot.urdf.file.name}, hwm found:",
            f"arm      {', '.join(robot.arm_joints)}",
            f"gripper  {hand} {gripper.force:g} N",
            f"tool     at ({x:g}, {y:g}, {z:g}) in {robot.urdf.joints[robot.arm_joints[-1]].child}",
            f"home     {robot.home.tolist()}",
            f"reach    {near:.2f} to {far:.2f} m from its base, pointing down",
            *(f"assumed  {what}: {', '.join(names)}" for what, names in assumptions(robot.urdf).items()),
        ]
    )


def robot_text(robot: Robot, keys: dict[str, Any]) -> str:
    """Return the text of a robot file with `keys`, and with the joints, home and force that hwm found."""
    if not robot.arms:
        return _lines({"format": FORMAT, **keys, **_found(robot, "gripper" not in keys)})
    arms = {
        hand: {**keys.get("arms", {}).get(hand, {}), **_found(arm, True)} for hand, arm in robot.arms.items()
    }
    return _lines({"format": FORMAT, **keys, "arms": arms})


def _found(robot: Robot, with_the_gripper: bool) -> dict[str, Any]:
    robot = robot.arm if isinstance(robot, MobileRobot) else robot
    gripper, found = robot.gripper, dict[str, Any](arm_joints=list(robot.arm_joints))
    if with_the_gripper and gripper.pinches:
        found["finger_joints"] = list(gripper.driven)
    elif with_the_gripper:
        found["suction_cup"] = min(gripper.linkage.sides[0])
    found |= {"home": robot.home.tolist(), "grip_force": gripper.force}
    return found | ({"heading": robot.heading} if robot.heading else {})


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Hold warnings back, and pass each on once at the end, be that an error."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
    finally:
        for each in {str(each.message): each for each in caught}.values():
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


@_each_warning_once()  # The URDF is read again for each choice that it leaves open.
def write_robot_file(urdf: Path) -> Path | None:
    """Write a starter robot file beside a URDF and return its path, or None if one exists already.

    Where the URDF leaves a choice open, the first option is written, with a comment that lists the others.
    """
    file = urdf.with_name(urdf.name.partition(".")[0] + ".toml")
    if os.path.lexists(file):
        return None
    keys, notes = {"urdf": urdf.name}, ""
    while True:
        try:
            robot = robot_of(RobotFile.model_validate(keys), Source(file, {}))
            break
        except KeyNeeded as need:
            if need.key in keys:
                raise
            keys[need.key] = need.choices[0]
            notes += f"# Check the key {need.message}. It may be: {', '.join(need.choices)}.\n"
    # The joints of one arm would contradict the choice of another.
    body = _lines({"format": FORMAT, **keys}) if notes else robot_text(robot, keys)
    found = "".join(f"# {line}\n" for line in summary(robot).splitlines())
    more = _MORE.format(grippers=", ".join(GRIPPERS))
    if arguments := as_settings(declared_arguments(urdf)):
        notes += (
            f"# {urdf.name} takes arguments, and one may add a hand. The end of {file.name} lists them.\n"
        )
        more += _ARGUMENTS + "".join(f"#   {setting}\n" for setting in arguments)
    write_file(file, f"{notes}{found}{body}{more}")
    return file


_MORE = """
# Every key but urdf may be left out. Others that you can set:
#   position = [0, 0, 0], with roll, pitch and yaw: where the URDF's root is; the table's top is at z = 0
#   gripper: one to mount, in place of any that the arm has: {grippers}, or a URDF
#   base: "holonomic" or "differential", to let it drive
#   tool_frame: a link between the fingertips
#   [arms.left] and [arms.right], each with its own flange or position: to use several arms
"""
_ARGUMENTS = """
# The xacro file's arguments, with their defaults. Set any as xacro_args = { NAME = "VALUE" }.
# If one adds a hand, take out the key gripper, which would replace it.
"""


def _lines(keys: dict[str, Any]) -> str:
    lines = (
        _lines({f"{key}.{part}": each for part, each in value.items()})
        if isinstance(value, dict)
        else f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in keys.items()
    )
    return "".join(lines)
