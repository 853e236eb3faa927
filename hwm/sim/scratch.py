"""A scratch world, without a robot, in which one thing at a time is let down and left to settle."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import product

import numpy as np

from hwm.files.storage import temporary_folder
from hwm.geometry.pose import Pose
from hwm.robot.arm import GRAVITY
from hwm.sim.engine import Engine, silenced
from hwm.sim.models import mass_offset, write_body
from hwm.world.protocols import Rest
from hwm.world.scene import Scene, WorldState

_RATE, _STRIDE, _PATIENCE = 240, 6, 60  # Steps a second, steps between looks, and looks.
_DAMPED_FROM = 12  # Looks. Whatever still swings by then is slowed, since only where it ends is of interest.
_STILL, _STILL_TURN = 0.003, 0.04  # [m/s], [rad/s]
_SAME, _SAME_TURN = 0.0015, 0.03  # [m], [rad]: a smaller change is the solver's own.
_TOUCH, _OVERLAP, _LOOK = 1e-4, 0.0015, 0.03  # [m]
_GONE = -0.1  # [m]: the height of what has fallen off the table.


class BulletScratch:
    """Everything but the one thing stands still. It shares nothing with the executed world."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self._engine = scene, Engine()
        self._engine.setGravity(0, 0, -GRAVITY)
        self._engine.setPhysicsEngineParameter(
            fixedTimeStep=1 / _RATE, enableFileCaching=0, deterministicOverlappingPairs=1
        )
        self._still = self._load(list(scene.bodies), fixed=True)
        # A drawer's link is no fixed body to the solver, so what lies still in it would otherwise throw it out.
        for name, other in product(scene.jointed, self._still.values()):
            for link in range(-1, self._engine.getNumJoints(other)):
                self._engine.setCollisionFilterPair(self._still[name], other, 0, link, False)
        self._names = {number: name for name, number in self._still.items()}
        self._posed: dict[str, Pose | None] = {}
        self._loose: dict[str, int] = {}
        self._active: str | None = None

    def lowered(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Pose | None:
        self._pose(state, name, ignore)
        return self._lower(state, name, ignore, math.inf)

    def settled(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Rest | None:
        engine, number = self._engine, self._pose(state, name, ignore)
        start = self._lower(state, name, ignore, _OVERLAP * 2) or state.poses[name]
        start = state.poses[name] if start.distance(state.poses[name]) < 2 * _TOUCH else start
        self._put(number, name, start)
        calm = 0
        for look in range(_PATIENCE):
            for _ in range(_STRIDE):
                engine.stepSimulation()
            linear, angular = map(np.array, engine.getBaseVelocity(number))
            calm = (
                calm + 1 if np.linalg.norm(linear) < _STILL and np.linalg.norm(angular) < _STILL_TURN else 0
            )
            end = self._where(number, name)
            if end.position[2] < _GONE:
                return None
            if calm == (2 if look < _DAMPED_FROM else 4):
                same = end.distance(start) < _SAME and end.angle(start) < _SAME_TURN
                return Rest(start if same else end, self._supports(number))
            if look >= _DAMPED_FROM:
                engine.resetBaseVelocity(number, linear * 0.6, angular * 0.6)
        return None

    def close(self) -> None:
        self._engine.close()

    def _lower(self, state: WorldState, name: str, ignore: Collection[str], most: float) -> Pose | None:
        engine, number, pose = self._engine, self._loose[name], state.poses[name]
        radius = float(np.linalg.norm(state.shape(self.scene, name).size)) / 2 + _LOOK
        near = [
            self._still[other]
            for other, there in state.poses.items()
            if other != name
            and other not in ignore
            and math.dist(there.position[:2], pose.position[:2])
            < radius + 2 * max(self.scene.bodies[other].shape.size)
        ]
        lowest = max(_GONE, pose.position[2] - most)
        while pose.position[2] >= lowest:
            self._put(number, name, pose)
            points = [point for other in near for point in engine.getClosestPoints(number, other, _LOOK)]
            if min((point[8] for point in points), default=0.0) < -_OVERLAP:
                return None
            # Between convex parts the gap cannot close faster than it does now.
            step = min((point[8] / point[7][2] for point in points if point[7][2] > 0.1), default=_LOOK)
            if step < _TOUCH:
                return pose.shifted((0, 0, -step)) if step > -_OVERLAP else pose
            pose = pose.shifted((0, 0, -min(step, _LOOK)))
        return None

    def _supports(self, number: int) -> frozenset[str]:
        points = self._engine.getContactPoints(number)
        return frozenset(
            self._names[p[2]] for p in points if p[9] > 0 and p[7][2] > 0.3 and p[2] in self._names
        )

    def _pose(self, state: WorldState, name: str, ignore: Collection[str]) -> int:
        """Pose the world, with a loose copy of one body in place of its still one, and return that."""
        engine = self._engine
        for other, number in self._still.items():
            pose = None if other == name or other in ignore else state.poses.get(other)
            if other not in self._posed or self._posed[other] is not pose:
                self._put(number, other, pose or Pose.at((0, 0, 10)))
                self._posed[other] = pose
            if (joint := self.scene.bodies[other].shape.joint) is not None:
                position = state.travel.get(other, 0.0) * joint.travel
                engine.resetJointState(number, 0, position)
                engine.setJointMotorControl2(number, 0, engine.VELOCITY_CONTROL, targetVelocity=0, force=100)
        if name != self._active:
            if self._active is not None:
                engine.removeBody(self._loose.pop(self._active))
            self._loose |= self._load([name], fixed=False)
            self._active = name
        return self._loose[name]

    def _load(self, names: list[str], fixed: bool) -> dict[str, int]:
        engine, numbers = self._engine, {}
        with temporary_folder() as folder, silenced():
            for body in (self.scene.bodies[name] for name in names):
                file = str(write_body(body, folder, self.scene.physics, drawn=False))
                numbers[body.name] = number = engine.loadURDF(
                    file, (0, 0, 10), useFixedBase=fixed, flags=engine.URDF_USE_IMPLICIT_CYLINDER
                )
                for link in range(-1, engine.getNumJoints(number)):
                    engine.changeDynamics(number, link, lateralFriction=body.friction)
                    if body.shape.mesh is not None:
                        engine.changeDynamics(number, link, collisionMargin=0.0002)
                if not fixed and any(part.kind != "box" for part in body.shape.parts):
                    engine.changeDynamics(number, -1, rollingFriction=0.001, spinningFriction=0.001)
        return numbers

    def _put(self, number: int, name: str, pose: Pose) -> None:
        offset = mass_offset(self.scene.bodies[name], self.scene.physics)
        position = pose.position if offset is None else pose.apply(offset)
        self._engine.resetBasePositionAndOrientation(number, position, pose.quaternion)

    def _where(self, number: int, name: str) -> Pose:
        pose = Pose.from_quaternion(*self._engine.getBasePositionAndOrientation(number))
        offset = mass_offset(self.scene.bodies[name], self.scene.physics)
        return pose if offset is None else pose @ Pose.at(-offset)
