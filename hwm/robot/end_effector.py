"""The gripper or the cup at an arm's end, and its tool frame, as a robot file's keys and the geometry have them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from hwm.files.bundled import bundled_folder
from hwm.files.toml_file import Source
from hwm.geometry.pose import Pose
from hwm.robot.gripper import Gripper
from hwm.robot.hand import Fingers, Hand, NoGripper, cup_in, suction_cup
from hwm.robot.jaw import Jaw
from hwm.robot.macros import declared_arguments
from hwm.robot.robot_keys import ArmTable, key_needed

GRIPPERS = {
    "parallel": "package://pybullet_data/franka_panda/panda.urdf",
    "linkage": "package://pybullet_data/xarm/xarm6_with_gripper.urdf",
    "suction": str(bundled_folder("assets") / "robots" / "suction.urdf"),
}
GRIP_FORCE = 20.0  # [N]
_OFF_CENTRE, _OFF_TIP, _ASKEW = 0.012, 0.03, 0.2  # [m], [m], [rad] that a given tool frame may be.


def gripper_in(hand: Hand, spec: ArmTable, source: Source, format_1: bool) -> tuple[Gripper, Pose]:
    """Return the gripper or suction cup in a hand, and its tool frame in the last arm joint's."""
    cup = spec.suction_cup or (None if hand.joints else cup_in(hand))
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
        fingers = fingers_of(hand, spec.finger_joints or ())
        tool = _tool(hand, fingers.tool(), spec, source, format_1)
        return fingers.gripper(tool, spec.grip_force or GRIP_FORCE, from_zero=format_1), tool
    except NoGripper as fault:
        if key:
            raise source.at(key).error(
                str(fault), "Leave the key out, or mount another with `gripper`."
            ) from None
        why = f"hwm cannot use this arm's gripper: {fault}" if hand.joints else "this arm has none"
        raise key_needed(source, "gripper", list(GRIPPERS), why, _ways_to_its_own(hand)) from None


def _ways_to_its_own(hand: Hand) -> str:
    """How else an arm may come by a gripper, as sentences to end a hint with."""
    if hand.joints:
        return ""
    declared = declared_arguments(hand.tree.urdf.file)
    switches = ", ".join(name for name, default in declared.items() if str(default).lower() == "false")
    text = (
        f" Or its own hand may be behind a switch that xacro_args turns on: {switches}." if switches else ""
    )
    return f"{text} If it has a cup, name that link as suction_cup."


def fingers_of(hand: Hand, driven: Sequence[str] = ()) -> Fingers | Jaw:
    """Return what measures a hand: as one jaw if it has a single joint, and else as fingers."""
    joints = hand.finger_joints(driven)
    return Jaw(hand, joints[0]) if len(joints) == 1 and len(driven) < 2 else Fingers(hand, driven)


def _tool(hand: Hand, found: Pose, spec: ArmTable, source: Source, format_1: bool) -> Pose:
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
