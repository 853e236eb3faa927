"""A scene loaded into PyBullet. The simulator steps one; the twin only poses one."""

from __future__ import annotations

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import InputError
from hwm.files.storage import temporary_folder
from hwm.geometry.parts import Color
from hwm.geometry.pose import Array, Pose
from hwm.robot.mobile import MobileRobot
from hwm.sim.contacts import from_the_other_side, pressing_on
from hwm.sim.engine import Engine, silenced
from hwm.sim.limbs import Limb, let_only_arms_meet, limbs_of
from hwm.sim.models import mass_offset, write_body, write_robot
from hwm.world.arms import arm_name
from hwm.world.scene import Body, Scene, WorldState, Zone, contacts_of

FLOOR_HEIGHT = -0.75
_CONTACT = 0.001  # [m]: the engine also lists points that are only about to touch.


class Stage:
    """Callers outside `hwm.sim` use names, never the engine's ids."""

    def __init__(
        self,
        scene: Scene,
        *,
        detailed: bool = False,
        gui: bool = False,
        drawn: bool = True,
        armless: bool = False,
    ) -> None:
        """If it is `armless`, the robot is only its hand, which floats, and has the tool's frame as its own."""
        self.scene, self.engine, self.drawn = scene, Engine(gui), drawn
        engine = self.engine
        engine.setPhysicsEngineParameter(enableFileCaching=0, deterministicOverlappingPairs=1)
        with temporary_folder() as folder, silenced():
            try:
                file = write_robot(scene.robot, folder, detailed, scene.physics, armless, drawn)
                flags = engine.URDF_USE_SELF_COLLISION if scene.robot.arms and not armless else 0
                self.robot: int = engine.loadURDF(str(file), useFixedBase=not armless, flags=flags)
            except engine.error:
                engine.close()
                raise InputError("PyBullet cannot load this robot.", file=scene.robot.urdf.file) from None
            self.ids = {body.name: self._load(body, folder) for body in scene.bodies.values()}
        self.names = {number: name for name, number in self.ids.items()}
        self.limbs, links = limbs_of(engine, self.robot, scene.robot, armless)
        self.limb = self.limbs[scene.robot.hand]
        """That of the scene's `robot`."""
        self._idle = {arm_name(hand): limb for hand, limb in self.limbs.items()}
        if flags:
            let_only_arms_meet(engine, self.robot, self.limbs)
        self.grounded = {-1, *links.values()}.difference(*(limb.links for limb in self.limbs.values()))
        self.chassis = self.grounded - {-1} if isinstance(scene.robot, MobileRobot) and not armless else set()
        """The links of a base that drives. Its wheels are not simulated, so they never meet the ground."""
        for link, name in itertools.product(self.chassis, scene.bodies):
            if name in scene.grounds or scene.bodies[name].paint:
                engine.setCollisionFilterPair(self.robot, self.ids[name], link, -1, False)
        self._zones = {
            zone.name: (engine.createCollisionShape(engine.GEOM_BOX, halfExtents=zone.size / 2), zone.pose)
            for zone in scene.guardrails.keep_out
        }
        self._offsets = {name: mass_offset(body, scene.physics) for name, body in scene.bodies.items()}
        self._posed: dict[str, Pose | None] = {}
        for zone in scene.guardrails.keep_out if detailed else ():
            self._outline(zone, (0.9, 0.1, 0.1))
        for name, body in scene.bodies.items() if detailed else ():
            if body.shape.is_region and not body.shape.is_pose:  # The cameras would see it in the window too.
                self._outline(Zone(name, scene.fixtures[name], body.shape.size), body.color)

    def exchange(self, body: Body) -> None:
        """Load a body in place of the one of its name."""
        self.engine.removeBody(self.ids[body.name])
        with temporary_folder() as folder, silenced():
            self.ids[body.name] = self._load(body, folder)
        self.scene = replace(self.scene, bodies={**self.scene.bodies, body.name: body})
        self.names = {number: name for name, number in self.ids.items()}
        self._offsets[body.name] = mass_offset(body, self.scene.physics)
        self._posed.pop(body.name, None)

    def reweigh(self, body: Body) -> None:
        """Give a loose body another mass, spread as before."""
        number = self.ids[body.name]
        mass, _, inertia, *_ = self.engine.getDynamicsInfo(number, -1)
        scaled = [each * body.mass / mass for each in inertia]
        self.engine.changeDynamics(number, -1, mass=body.mass, localInertiaDiagonal=scaled)
        self.scene = replace(self.scene, bodies={**self.scene.bodies, body.name: body})

    def pose(self, state: WorldState) -> None:
        """Put everything where `state` has it, and what it lacks out of sight."""
        engine = self.engine
        positions: dict[int, float] = {}
        for hand, limb in self.limbs.items():
            own = state.with_hand(self.scene, hand)
            positions.update(zip(limb.joints, own.joints, strict=bool(limb.joints)))
            positions.update(zip(limb.fingers, limb.robot.gripper.linkage.at(own.opening), strict=True))
        # All in one call, since the engine works out the pose of every link after each.
        engine.resetJointStatesMultiDof(
            self.robot, list(positions), [[value] for value in positions.values()], [[0.0]] * len(positions)
        )
        for name in self.ids:
            pose = state.poses.get(name)
            if name not in self._posed or self._posed[name] is not pose:
                self.put(name, pose or Pose.at((0, 0, -10)))
                self._posed[name] = pose
        for name in self.scene.jointed:
            engine.resetJointState(self.ids[name], 0, state.travel.get(name, 0.0) * self.full_travel(name))

    def put(self, name: str, pose: Pose) -> None:
        offset = self._offsets[name]
        position = pose.position if offset is None else pose.apply(offset)
        self.engine.resetBasePositionAndOrientation(self.ids[name], position, pose.quaternion)

    def where(self, name: str) -> tuple[float, ...]:
        """A body's position and quaternion."""
        position, quaternion = self.engine.getBasePositionAndOrientation(self.ids[name])
        if (offset := self._offsets[name]) is not None:
            position = Pose.from_quaternion(position, quaternion).apply(-offset)
        return (*position, *quaternion)

    def joints(self, limb: Limb) -> Array:
        return np.array([state[0] for state in self.engine.getJointStates(self.robot, limb.joints)])

    def tool(self, limb: Limb) -> Pose:
        if not limb.joints:
            return Pose.from_quaternion(*self.engine.getBasePositionAndOrientation(self.robot))
        return limb.robot.tool(self.joints(limb))

    def pressing(self, limb: Limb) -> list[Any]:
        """The engine's points of contact at which something presses on an arm, or on a base that drives."""
        points = pressing_on(self.engine, self.robot)
        points += [from_the_other_side(point) for point in points if point[2] == self.robot]
        return [point for point in points if point[3] in limb.links or point[3] in self.chassis]

    def between_the_arms(self) -> float:
        """The greatest force with which one arm presses on another, in [N]."""
        return max((point[9] for point in self.engine.getContactPoints(self.robot, self.robot)), default=0.0)

    def met_by_the_chassis(self) -> dict[str, float]:
        """What presses on a base that drives, with the greatest force of each, in [N]."""
        points = sorted(
            (p for p in self.pressing(self.limb) if p[3] in self.chassis), key=lambda point: point[9]
        )
        return {self.names[point[2]]: point[9] for point in points if point[2] in self.names}

    def add_floor(self) -> None:
        """For what falls off the table. No camera sees it."""
        engine = self.engine
        floor = engine.createCollisionShape(engine.GEOM_BOX, halfExtents=(20, 20, 0.5))
        unseen = engine.createVisualShape(engine.GEOM_BOX, halfExtents=(1e-4, 1e-4, 1e-4))
        engine.createMultiBody(0, floor, unseen, (0, 0, FLOOR_HEIGHT - 0.5))

    def travel(self, name: str) -> float:
        """The share of its travel at which a joint is."""
        return self.engine.getJointState(self.ids[name], 0)[0] / self.full_travel(name)

    def full_travel(self, name: str) -> float:
        joint = self.scene.bodies[name].shape.joint
        assert joint is not None
        return joint.travel

    def gap(self, mover: int, name: str, within: float, limb: Limb | None = None) -> float | None:
        """The distance from the robot (but for its base) or a body to a body, zone or arm, if under `within`.

        With a `limb`, the robot is only that arm.
        """
        if name in self._idle:
            points = [
                point
                for link in self._idle[name].links
                for own in (limb.links if limb and mover == self.robot else [-1])
                for point in self.engine.getClosestPoints(mover, self.robot, within, own, link)
            ]
        elif name in self._zones:
            shape, pose = self._zones[name]
            points = self.engine.getClosestPoints(
                mover,
                -1,
                within,
                collisionShapeB=shape,
                collisionShapePositionB=pose.position,
                collisionShapeOrientationB=pose.quaternion,
            )
        elif (
            mover in self.names
            and self.scene.bodies[self.names[mover]].whole == self.scene.bodies[name].whole
        ):
            return None
        else:
            points = self.engine.getClosestPoints(mover, self.ids[name], within)
        if mover == self.robot:
            points = [p for p in points if (p[3] in limb.links if limb else p[3] not in self.grounded)]
        gaps = [point[8] for point in points]
        return min(gaps) if gaps and min(gaps) < within else None

    def contacts(self) -> dict[tuple[str, str], Array]:
        """Where bodies touched in the last step of the physics, as `WorldState.contacts` has it."""
        return contacts_of(
            ((self.names[a], self.names[b]), (*point, *normal))
            for _, a, b, _, _, point, _, normal, gap, *_ in self.engine.getContactPoints()
            if gap < _CONTACT and a in self.names and b in self.names
        )

    def _load(self, body: Body, folder: Path) -> int:
        engine, file = self.engine, str(write_body(body, folder, self.scene.physics, self.drawn))
        is_bolted = body.fixed and body.parent is None
        number: int = engine.loadURDF(file, useFixedBase=is_bolted, flags=engine.URDF_USE_IMPLICIT_CYLINDER)
        if body.shape.mesh is not None:  # Hulls come with a skin of 1 mm, on which they would hover.
            for link in range(-1, engine.getNumJoints(number)):
                engine.changeDynamics(number, link, collisionMargin=0.0002)
        return number

    def _outline(self, zone: Zone, color: Color) -> None:
        """Draw a zone's edges; the renderer has no transparency."""
        for axis, a, b in itertools.product(range(3), (-1, 1), (-1, 1)):
            half = np.where(np.arange(3) == axis, zone.size / 2, 0.0015)
            centre = zone.pose.apply(np.insert([a, b], axis, 0) * zone.size / 2)
            edge = self.engine.createVisualShape(
                self.engine.GEOM_BOX, halfExtents=half, rgbaColor=(*color, 1)
            )
            self.engine.createMultiBody(0, -1, edge, centre, zone.pose.quaternion)
