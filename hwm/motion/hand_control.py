"""Actions in the manner of robosuite's `OSC_POSE`: a step of the hand, a turn, and the gripper, each in -1..1."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.robot.arm import Robot
from hwm.robot.mobile import planar_pose
from hwm.world.arms import by_hand, led_by
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.rollouts import PERIOD

FULL = np.array([0.05] * 3 + [0.5] * 3)
"""What an action of 1 stands for in one period, in [m] and [rad], along the world's axes."""


OF_A_HAND = ("dx", "dy", "dz", "droll", "dpitch", "dyaw", "gripper")
_OF_A_BASE = ("base_forward", "base_left", "base_turn")


def action_names(robot: Robot) -> list[str]:
    """Seven for each hand, and then three for a base: shares of its top speeds, in its own frame."""
    hands = [f"{hand}_{name}" for hand in robot.arms for name in OF_A_HAND] or list(OF_A_HAND)
    return hands + list(_OF_A_BASE[: robot.shared])


def command_of(robot: Robot, action: Array, senses: Senses, last: Command) -> Command:
    """A gripper squeezes above 0, opens by that share below 0, and at 0 keeps to its `last` command.

    A hand's step is its arm's alone, so with a step of 0 it rides along with a base.
    """
    felt, told, commands = by_hand(robot, senses), by_hand(robot, last), {}
    drive = _base_axes(robot, senses.joints) @ np.clip(action[len(action) - robot.shared :], -1, 1)
    for number, arm in enumerate(robot.every_arm):
        own, joints, opening = (
            action[len(OF_A_HAND) * number :],
            felt[arm.hand].joints,
            told[arm.hand].opening,
        )
        step, hand = np.clip(own[:6], -1, 1) * FULL, arm.tool(joints)
        goal = Pose.of(hand.position + step[:3], rotation_about(step[3:]) @ hand.rotation)
        way = arm.towards(goal, joints) - joints
        way /= max(1.0, (np.abs(way) / (arm.velocity * PERIOD)).max())  # Clipping each would bend the path.
        way[: robot.shared] = drive
        if grip := float(own[6]):
            opening = SQUEEZE if grip > 0 else min(-grip, 1.0) * arm.max_opening
        commands[arm.hand] = Command(joints + way, opening)
    return led_by(robot.hand, commands)


def action_of(robot: Robot, command: Command, senses: Senses) -> Array:
    felt, told, shared, parts = by_hand(robot, senses), by_hand(robot, command), robot.shared, []
    for arm in robot.every_arm:
        joints, own = felt[arm.hand].joints, told[arm.hand]
        hand, goal = arm.tool(joints), arm.tool(np.append(joints[:shared], own.joints[shared:]))
        step = (
            np.append(goal.position - hand.position, rotation_vector(goal.rotation @ hand.rotation.T)) / FULL
        )
        grip = 1.0 if own.opening == SQUEEZE else -min(own.opening / arm.max_opening, 1.0)
        parts.append(np.append(step / max(1.0, np.abs(step).max()), grip))
    drive = np.linalg.solve(_base_axes(robot, senses.joints), (command.joints - senses.joints)[:shared])
    return np.concatenate([*parts, drive / max(1.0, np.abs(drive).max(initial=0))]).astype(np.float32)


def holding_still(robot: Robot, last: Array | None) -> Array:
    """The action that moves nothing, and leaves the grippers as the `last` one has them."""
    is_gripper = np.array([name.endswith("gripper") for name in action_names(robot)])
    return np.where(is_gripper, 0.0 if last is None else last, 0.0).astype(np.float32)


def _base_axes(robot: Robot, joints: Array) -> Array:
    """How far a base's joints go in one period for each of its actions at 1."""
    if not robot.shared:
        return np.empty((0, 0))
    return planar_pose(joints).rotation * robot.velocity[: robot.shared] * PERIOD
