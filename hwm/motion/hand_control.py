"""Actions in the manner of robosuite's `OSC_POSE`: a step of the hand, a turn, and the gripper, each in -1..1."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.robot.arm import Robot
from hwm.world.protocols import SQUEEZE, Command
from hwm.world.rollouts import PERIOD

FULL = np.array([0.05] * 3 + [0.5] * 3)
"""What an action of 1 stands for in one period, in [m] and [rad], along the world's axes."""


def command_of(robot: Robot, action: Array, joints: Array, opening: float) -> Command:
    """The gripper squeezes above 0, opens by that share below 0, and at 0 stays with the `opening` it was told."""
    step, hand = np.clip(action[:6], -1, 1) * FULL, robot.tool(joints)
    goal = Pose.of(hand.position + step[:3], rotation_about(step[3:]) @ hand.rotation)
    way = robot.towards(goal, joints) - joints
    way /= max(1.0, (np.abs(way) / (robot.velocity * PERIOD)).max())  # Clipping each would bend the path.
    if grip := float(action[6]):
        opening = SQUEEZE if grip > 0 else min(-grip, 1.0) * robot.max_opening
    return Command(joints + way, opening)


def action_of(robot: Robot, command: Command, joints: Array) -> Array:
    hand, goal = robot.tool(joints), robot.tool(command.joints)
    step = np.append(goal.position - hand.position, rotation_vector(goal.rotation @ hand.rotation.T)) / FULL
    grip = 1.0 if command.opening == SQUEEZE else -min(command.opening / robot.max_opening, 1.0)
    return np.append(step / max(1.0, np.abs(step).max()), grip).astype(np.float32)
