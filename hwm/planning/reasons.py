"""Measures that say why a move cannot be made: too wide, too heavy, or out of reach by how much."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array
from hwm.skills.grasp import graspable
from hwm.skills.grip import capacity, is_too_heavy, load_mass
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Belief, Scene, bounds, handle_frame
from hwm.world.subgoal import Move


class Reason(NamedTuple):
    cause: str
    text: str
    way_out: str


def measured_reason(scene: Scene, state: Belief, move: Move) -> Reason | None:
    """None unless it is sure, whatever else stands around."""
    name, gripper = move.subject, scene.robot.gripper
    if not gripper.pinches and move.outcome == Fact("open", (name,)):
        return Reason("no-grasp", "a suction cup cannot pull a handle", "Use a gripper with fingers.")
    if (reason := _beyond_reach(scene, state, move)) or not move.takes or name not in scene.movable:
        return reason
    if is_too_heavy(scene, state, name):
        text = (
            f"{name} is too heavy for the grip: it weighs {load_mass(scene, state, name):.3g} kg, and"
            f" {gripper.force:g} N hold {capacity(scene, name):.2g} kg with its friction"
        )
        return Reason(
            "too-heavy", text, "Lower its mass, raise its friction, or raise the robot's grip_force."
        )
    shape = state.shape(scene, name)
    if not gripper.pinches and not graspable(shape, gripper):
        text = f"{name} has no flat face of {2000 * gripper.pad:.0f} mm for the suction cup to seal on"
        return Reason("no-grasp", text, "Use a smaller cup, or a gripper with fingers.")
    if gripper.pinches and max(shape.size) < gripper.narrowest_grasp:
        text = (
            f"{name} is narrower than the {1000 * gripper.narrowest_grasp:.0f} mm that the fingers close to"
        )
        return Reason("no-grasp", text, "Make it larger, or use another gripper.")
    if not graspable(shape, gripper):
        text = (
            f"{name} is wider than the gripper opens: {1000 * min(shape.size[:2]):.0f} mm at its narrowest,"
            f" and the fingers take {1000 * gripper.widest_grasp:.0f} mm"
        )
        way_out = (
            "Make it narrower, or give the domain an action that moves it without holding it: hwm pushes it."
        )
        return Reason("no-grasp", text, way_out)
    return None


def _beyond_reach(scene: Scene, state: Belief, move: Move) -> Reason | None:
    names = [move.target] if move.held_before else [move.subject, move.target]
    for name in (name for name in names if name and name != TABLE and name in state.poses):
        lacks = [_lack(scene, point) for point in _visited(scene, state, name)]
        lack = (
            max(lacks, key=abs)
            if state.shape(scene, name).has_handle and name == move.subject
            else min(lacks, key=abs)
        )
        if lack:
            what = f"the handle of {name}" if name == move.subject and name in scene.jointed else name
            how = (
                ""
                if math.isinf(lack)
                else f", about {100 * abs(lack):.0f} cm too {'far' if lack > 0 else 'near'}"
            )
            way = "away from" if lack < 0 else "towards"
            return Reason("unreachable", f"{what} is out of reach{how}", f"Move {name} {way} the robot.")
    return None


def _visited(scene: Scene, state: Belief, name: str) -> list[Array]:
    """A handle's ends, or else the middle of a body's top and its point that is nearest the robot."""
    if (shape := state.shape(scene, name)).has_handle and shape.joint is not None:
        return [handle_frame(scene, name, share).position for share in (0.0, shape.joint.open_at)]
    low, high = bounds(scene, state, name)
    return [
        np.array([*place[:2], high[2] + 0.01])
        for place in ((low + high) / 2, np.clip(scene.robot.base, low[:2], high[:2]))
    ]


def _lack(scene: Scene, point: Array) -> float:
    """How far a point would have to come towards the base, in [m]; negative for away from it."""
    offset = np.append(point[:2] - scene.robot.base, 0.0)
    outwards = offset / max(math.hypot(*offset), 1e-6)
    steps = sorted(
        [*np.arange(0, 0.3, 0.01), *np.arange(0.3, 2, 0.05), *-np.arange(0.01, 0.3, 0.02)], key=abs
    )
    inside = (step for step in steps if step < offset @ outwards)
    return next((float(step) for step in inside if scene.robot.reaches(point - step * outwards)), math.inf)
