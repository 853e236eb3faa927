"""The thing that `:init` has in the robot's hand."""

from __future__ import annotations

import math

from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.tasks.layout.bodies import entry_error
from hwm.tasks.problem import Problem
from hwm.world.scene import Scene

# How far below the thing's top the fingertips are, which gives their pads a full hold.
_DEPTH = 0.015  # [m]
# Of a thin thing they cover at most this share, so that they do not stick out beneath it.
_DEEPEST_SHARE = 0.75


def held_width(shape: Shape) -> float:
    """The gap between the fingers. `shape` is the thing's after its roll and pitch."""
    return float(min(shape.size[:2]))


def pose_in_hand(problem: Problem, scene: Scene, name: str, shape: Shape) -> Pose:
    """The level pose of a thing that the hand holds from above, across its narrower side, at the arm's home."""
    robot, stated = scene.robot, f":init has '{name}' in the hand, but"
    if scene.bodies[name].fixed:
        raise entry_error(problem, name, "fixed", f"{stated} it is fixed", "Make it movable.")
    if held_width(shape) > robot.widest_grasp:
        hint = f"The fingers take at most {robot.widest_grasp:.3f} m."
        raise entry_error(problem, name, "size", f"{stated} it is too wide to hold", hint)
    tool = robot.tool(robot.home)
    closing = math.atan2(tool.rotation[1, 1], tool.rotation[0, 1])
    yaw = closing if shape.size[0] < shape.size[1] else closing - math.pi / 2
    depth = min(_DEPTH, shape.size[2] * _DEEPEST_SHARE) if robot.gripper.pinches else 0.0
    return Pose.at(tool.position + (0, 0, depth - shape.size[2] / 2), yaw)
