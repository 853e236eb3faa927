"""Keyframes, the frames that they are predicted in, and the states that they stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_vector
from hwm.geometry.shapes import Shape
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import inside, resting_on
from hwm.world.scene import TABLE, Belief, Scene, WorldState, cavity_frame, handle_frame
from hwm.world.subgoal import Move


@dataclass(frozen=True, eq=False)
class Keyframe:
    gripper: Pose
    opening: float
    """The gap between the fingers once the hand is there, in [m]; 0 squeezes."""
    objects: Mapping[str, Pose] = field(default_factory=dict)
    """The poses of the objects that have moved since the move began."""
    travel: Mapping[str, float] = field(default_factory=dict)
    """The same for drawers and doors, as a share of their travel."""
    carries: bool = False
    """Whether the move's subject goes with the hand on the way here."""
    via: tuple[Pose, ...] = ()
    """Hand poses to pass through on the way, without stopping. Only a dense predictor gives any."""

    @property
    def squeezes(self) -> bool:
        return self.opening == SQUEEZE


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to make a move."""

    keyframes: tuple[Keyframe, ...]
    score: float = 1.0
    """How likely the predictor finds it, 0..1."""
    source: str = "custom"


class Predictor(Protocol):
    def predict(self, scene: Scene, belief: Belief, move: Move) -> Sequence[Candidate]:
        """Ways to make the move, with keyframes in time order. The agent checks them before use."""


def upright_frame(shape: Shape, pose: Pose, heading: Array | None = None) -> Pose:
    """A body's own axes, renamed so that z is nearest up, and x nearest `heading` (away from the robot)."""
    axes, (x, y, _) = pose.rotation.T, pose.position if heading is None else heading
    outwards, up = np.array([x, y, 0.0]) + 1e-9, int(np.argmax(np.abs(pose.rotation[2])))
    top = axes[up] * math.copysign(1, axes[up, 2])
    if shape.parts[0].kind == "sphere" and shape.round:
        return Pose.at(pose.position, math.atan2(y, x))
    if (
        shape.mesh is not None and top[2] < 0.98
    ):  # A lump may rest any way up, and none of its axes mean much.
        top, front = np.array([0, 0, 1.0]), outwards * (1, 1, 0)
    elif shape.round and up == 2:
        front = outwards - top * (outwards @ top)
    elif shape.round:  # It lies on its side, and has no one top.
        front = axes[2] * math.copysign(1, axes[2] @ outwards)
        top = np.array([0, 0, 1.0]) - front * front[2]
    else:
        front = max((axes[k] * sign for k in range(3) if k != up for sign in (1, -1)), key=outwards.dot)
    (a, b, c), (d, e, f) = top / np.linalg.norm(top), front / np.linalg.norm(front)
    return Pose.of(
        pose.position, np.array([[d, b * f - c * e, a], [e, c * d - a * f, b], [f, a * e - b * d, c]])
    )


def stands_on_edge(shape: Shape, pose: Pose) -> bool:
    """Whether a disc or a flat block rests on its narrow side, and so is no base to build on."""
    flat = shape.kind in ("box", "cylinder") and shape.size[2] < 0.75 * min(shape.size[:2])
    return bool(flat and abs(pose.rotation[2, 2]) < 0.5)


def subject_frame(scene: Scene, state: WorldState, move: Move) -> Pose:
    """The frame of what the hand acts on: an object, a handle, or a button's cap."""
    shape, pose = scene.bodies[move.subject].shape, state.poses[move.subject]
    if move.kind == "press":
        return Pose.at(handle_frame(scene, move.subject, 0.0).position, math.atan2(*pose.position[1::-1]))
    if move.kind in ("open", "close"):
        return handle_frame(scene, move.subject, state.travel[move.subject])
    if move.kind == "push" and move.spot is not None:
        return Pose.at(pose.position, math.atan2(*(move.spot.pose.position - pose.position)[1::-1]))
    if shape.round and move.kind == "grasp":
        # It has no sides of its own, so it borrows those of the shelf or bin that the hand must get into.
        for name, place in scene.fixtures.items():
            around = scene.bodies[name].shape
            centre = cavity_frame(scene, state, name) if around.cavity else place
            within = (np.abs(centre.local(pose.position)[:2]) < around.size[:2] / 2).all()
            if within and name != TABLE and not around.flat and not around.round:
                return upright_frame(shape, pose, upright_frame(around, place).rotation[:, 0])
    return upright_frame(shape, pose)


def destination_frame(scene: Scene, state: WorldState, move: Move) -> Pose | None:
    """The frame of where the subject is to go: the move's placement, or else its target."""
    if move.spot is not None:
        if move.kind == "push":
            return Pose.at(move.spot.pose.position, subject_frame(scene, state, move).yaw)
        return move.spot.pose
    if move.target is None:
        return None
    return upright_frame(scene.bodies[move.target].shape, state.poses[move.target])


class Sketch:
    """Builds keyframes one by one. While the subject is carried, its pose is given and the hand's follows."""

    def __init__(self, scene: Scene, state: WorldState, move: Move, frame: Pose | None = None) -> None:
        self._scene, self._state, self._name = scene, state, move.subject
        self.hand = scene.robot.tool(state.joints)
        self._start = self._frame = frame or subject_frame(scene, state, move)
        self.keyframes: tuple[Keyframe, ...] = ()

    def add(self, pose: Pose, opening: float, carries: bool = False, via: tuple[Pose, ...] = ()) -> Sketch:
        if carries:
            self.hand, self._frame = pose @ self._frame.inverse() @ self.hand, pose
        else:
            self.hand = pose
        objects, travel = {}, {}
        if self._frame is not self._start:
            if self._scene.bodies[self._name].shape.joint is not None:
                travel[self._name] = self._travel()
            else:
                objects[self._name] = self._frame @ self._start.inverse() @ self._state.poses[self._name]
        self.keyframes += (Keyframe(self.hand, opening, objects, travel, carries, via),)
        return self

    def _travel(self) -> float:
        joint = self._scene.bodies[self._name].shape.joint
        assert joint is not None
        handle = self._scene.fixtures[self._name].inverse() @ self._frame
        moved = (
            rotation_vector(handle.rotation)
            if joint.kind == "hinge"
            else handle.position - joint.handle.position
        )
        return float(np.clip(moved @ joint.axis / joint.travel, 0, 1))


def riders(scene: Scene, state: WorldState, name: str) -> list[str]:
    """What lies in a bowl or a drawer, or on what is held, and so goes wherever it goes."""
    shape = scene.bodies[name].shape
    if state.held == name and shape.cavity is None:
        return resting_on(scene, state, name)
    if shape.cavity is None or (shape.joint is not None and not shape.cavity.moving):
        return []
    return [x for x in scene.movable if x in state.poses and inside(scene, state, x, name)]


def displaced(
    scene: Scene, belief: Belief, objects: Mapping[str, Pose], travel: Mapping[str, float]
) -> Belief:
    """The belief with objects and joints moved, and their contents with them."""
    shifts = {name: pose @ belief.poses[name].inverse() for name, pose in objects.items()}
    for name, share in travel.items():
        shifts[name] = (
            handle_frame(scene, name, share) @ handle_frame(scene, name, belief.travel[name]).inverse()
        )
    carried = {
        x: shift @ belief.poses[x] for name, shift in shifts.items() for x in riders(scene, belief, name)
    }
    return replace(belief, poses={**belief.poses, **carried, **objects}, travel={**belief.travel, **travel})


def between_fingers(surface: Array) -> Array:
    """The y of those points, given in the tool's frame, that the finger pads would close on."""
    return surface[(np.abs(surface[:, 0]) < 0.0105) & (surface[:, 2] < 0.006) & (surface[:, 2] > -0.022), 1]
