"""Measures that say why a move failed: too wide, too heavy, or out of reach by how much."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwm.collision.access import can_get_to
from hwm.collision.tolerances import FARTHEST, SAME_TURN, STEP
from hwm.geometry.calipers import least_width
from hwm.geometry.pose import Array
from hwm.robot.mobile import MobileRobot
from hwm.sampling.counts import SEVERAL
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.stances import worksite_of
from hwm.skills.grasp import graspable
from hwm.skills.grip import capacity, is_too_heavy, load_mass
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import carried_objects
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, bounds, handle_frame
from hwm.world.spatial import TILTS, tilted
from hwm.world.subgoal import Move

_FARTHEST = 2  # [m] that a point is brought nearer, in search of the arm's reach. No table is longer.
_NEARBY = FARTHEST  # [m] within which that is done to the centimetre, and also outwards.
_COARSE_STEP = SEVERAL * STEP  # [m] beyond that, where a rough figure will do.


class Reason(NamedTuple):
    """What measuring the thing and the robot says of a move, whatever else stands around."""

    cause: str
    text: str
    way_out: str
    is_proof: bool = False
    """Whether it rules the move out. If not, it is only the likely cause of a search's failure."""


def measured_reason(scene: Scene, state: Belief, move: Move) -> Reason | None:
    """None if no measure speaks against the move."""
    name, gripper = move.subject, scene.robot.gripper
    if not gripper.pinches and move.outcome == Fact("open", (name,)):
        text = "a suction cup cannot pull a handle"
        return Reason("no-grasp", text, "Use a gripper with fingers.", is_proof=True)
    if (reason := _beyond_reach(scene, state, move)) or not move.takes or name not in scene.movable:
        return reason
    if is_too_heavy(scene, state, name):
        text = (
            f"{name} is too heavy for the grip: it weighs {load_mass(scene, state, name):.3g} kg, and"
            f" {gripper.force:g} N hold {capacity(scene, state, name):.2g} kg with its friction"
        )
        text += " in each hand" * bool(state.idle_hands)
        way_out = "Lower its mass, raise its friction, or raise the robot's grip_force."
        is_proof = load_mass(scene, state, name) > len(state.hands) * capacity(scene, state, name)
        return Reason("too-heavy", text, way_out, is_proof)
    shape = state.shape(scene, name)
    if not gripper.pinches and not graspable(shape, gripper):
        text = f"{name} shows no flat face of {_mm(2 * gripper.pad)} for the suction cup to seal on"
        return Reason("no-grasp", text, "Use a smaller cup, or a gripper with fingers.")
    if gripper.pinches and max(shape.size) < gripper.narrowest_grasp:
        text = f"{name} is narrower than the {_mm(gripper.narrowest_grasp)} that the fingers close to"
        return Reason("no-grasp", text, "Make it larger, or use another gripper.", is_proof=True)
    return _too_wide(scene, state, name)


def unfit_target(scene: Scene, state: Belief, move: Move, cause: str) -> Reason | None:
    """What the measures of a thing and of its target say of a search that has failed for `cause`."""
    name, target = move.subject, move.target
    if target is None or not move.relocates or not {name, target} <= state.poses.keys():
        return None
    shape, rooms = state.shape(scene, target), state.shape(scene, target).cavities
    narrowest = least_width(state.shape(scene, name)) or 0.0
    if move.relation == "in" and rooms and all(narrowest > room.size[:2].min() for room in rooms):
        room = " by ".join(map(_mm, rooms[0].size[:2]))
        text = f"{name} is wider than the room in {target}: {_mm(narrowest)} at its narrowest, against {room}"
        return Reason(cause, text, f"Make {target} larger, or {name} smaller.")
    if move.relation != "on":
        return None
    step = bounds(scene, state, target)[1][2] - bounds(scene, state, name)[0][2]
    if move.held_before is None and step > STEP and (too_wide := _too_wide(scene, state, name)):
        text = f"{too_wide.text}. So it can only be pushed, and the top of {target} is {_mm(step)} higher"
        return Reason(cause, text, f"Make {name} narrower, or {target} flat.")
    slope = math.acos(min(1.0, np.abs(state.poses[target].rotation[2]).max()))
    if cause in ("no-pose", "unstable") and shape.is_convex and slope > SAME_TURN:
        text = (
            f"the top of {target} slopes by {math.degrees(slope):.0f} degrees, and {name} does not stay on it"
        )
        return Reason(cause, text, f"Make {target} level, or give it a rim.")
    return None


def kept_level(scene: Scene, state: Belief, move: Move) -> Reason | None:
    """Why no pose was even tried for a thing that is to be turned over: hwm never tips what has to stay level."""
    name = move.subject
    tilts = [fact for fact in move.effects if fact.relation in TILTS and fact.args == (name,)]
    if all(tilted(TILTS[fact.relation], scene, state, name) != fact.negated for fact in tilts):
        return None
    if name in scene.guardrails.upright:
        text = f"hwm keeps {name} level, as the guardrail `upright` asks"
        return Reason("no-pose", text, "Change that guardrail, or the goal.", is_proof=True)
    if load := carried_objects(scene, replace(state, held=name), name):
        text = f"hwm keeps {name} level while it carries {', '.join(load)}"
        return Reason("no-pose", text, f"Let the domain turn {name} while it is empty.", is_proof=True)
    return None


def _too_wide(scene: Scene, state: Belief, name: str) -> Reason | None:
    """If the thing offers no grasp as it lies. That is a proof only for a plain solid that is too wide every way."""
    shape, gripper = state.shape(scene, name), scene.robot.gripper
    if name not in state.poses:
        return None
    frame = upright_frame_of(scene, state, name)
    low, high = bounds(scene, state, name, frame)
    across = float((high - low)[:2].min())
    if across <= gripper.widest_grasp or any(GraspSampler(scene, state, name, frame).ranked()):
        return None
    narrowest = least_width(shape) or 0.0
    is_proof = narrowest > gripper.widest_grasp
    measure = f"{_mm(narrowest)} at its narrowest" if is_proof else f"{_mm(across)} across as it lies"
    text = (
        f"{name} is wider than the gripper opens: {measure}, and the fingers take {_mm(gripper.widest_grasp)}"
    )
    way_out = (
        "Make it narrower, or give the domain an action that moves it without holding it: hwm pushes it."
    )
    return Reason("no-grasp", text, way_out, is_proof)


def _beyond_reach(scene: Scene, state: Belief, move: Move) -> Reason | None:
    """Never a proof: a few points of each body are tried, with the hand from above and from the side."""
    names = [move.target] if move.held_before else [move.subject, move.target]
    for name in (name for name in names if name and name not in scene.grounds and name in state.poses):
        if isinstance(scene.robot, MobileRobot):
            site = worksite_of(scene, state, move)
            if site is None or can_get_to(scene, state, site.spots):
                return None
            text = f"{name} seems out of reach from wherever the base can stand"
            return Reason(
                "unreachable", text, f"Move {name} nearer an edge or lower, or leave more room round it."
            )
        lacks = [_lack(scene, point) for point in _visited(scene, state, name)]
        needs_all = state.shape(scene, name).has_handle and name == move.subject
        lack = max(lacks, key=abs) if needs_all else min(lacks, key=abs)
        if not lack:
            continue
        what = f"the handle of {name}" if name == move.subject and name in scene.jointed else name
        text = f"{what} seems out of reach"
        if math.isfinite(lack):
            text += f", about {100 * abs(lack):.0f} cm too {'far' if lack > 0 else 'near'}"
        return Reason("unreachable", text, f"Move {name} {'towards' if lack > 0 else 'away from'} the robot.")
    return None


def _visited(scene: Scene, state: Belief, name: str) -> list[Array]:
    """A handle's ends, or else the middle of a body's top and its point that is nearest the robot."""
    if (shape := state.shape(scene, name)).joint is not None and any(shape.joint.handle_size):
        return [handle_frame(scene, state, name, share).position for share in (0.0, shape.joint.open_at)]
    low, high = bounds(scene, state, name)
    return [
        np.array([*place[:2], high[2] + STEP])
        for place in ((low + high) / 2, np.clip(scene.robot.base, low[:2], high[:2]))
    ]


def _lack(scene: Scene, point: Array) -> float:
    """How far a point would have to come towards the base, in [m]; negative for away from it."""
    offset = np.append(point[:2] - scene.robot.base, 0.0)
    outwards = offset / max(math.hypot(*offset), 1e-6)
    inwards = [*np.arange(0, _NEARBY, STEP), *np.arange(_NEARBY, _FARTHEST, _COARSE_STEP)]
    steps = sorted([*inwards, *-np.arange(STEP, _NEARBY, 2 * STEP)], key=abs)
    inside = (step for step in steps if step < offset @ outwards)
    return next((float(step) for step in inside if scene.robot.reaches(point - step * outwards)), math.inf)


def _mm(metres: float) -> str:
    return f"{1000 * metres:.0f} mm"
