"""The world that rollouts run in: the believed bodies, all free, and a hand without an arm."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_vector
from hwm.robot.arm import GRAVITY
from hwm.sim.buttons import Buttons
from hwm.sim.cup import simulated_hand
from hwm.sim.dynamics import Friction, iterations_for, set_up_bodies, set_up_body
from hwm.sim.stage import Stage
from hwm.sim.wrist import net_force
from hwm.world.protocols import SQUEEZE
from hwm.world.rollouts import PERIOD, STILL, Compliance, HandMotion, Rollout, impact_speeds
from hwm.world.scene import Belief, Scene

# The hand is given its velocity in each period. With this inertia it keeps that about as stiffly as an arm does.
_MASS = 200.0  # [kg]
_INERTIA = 30.0  # [kg m^2]
_ITERATIONS = 25  # Of the solver: half of the executed world's, which is enough while nothing is squeezed.
_GRIPPING = 2  # Periods in which a grip builds up, before the motion begins.
_PATIENCE = (
    60  # Periods after the motion in which things may come to rest: a long slide or roll takes so many.
)
_CALM = 2  # Periods in a row in which nothing may move, so that the top of a swing is not taken for rest.
_SAME = (
    0.0007  # [m]. A smaller change is the solver's own, or that of a pose that was seen a little too high.
)
_SAME_TURN = 0.015  # [rad]
_PARKED = 100.0  # [m] up, and as far apart, at which the bodies wait that a state lacks.


class Sandbox:
    """Rolls motions of the hand out from beliefs. It shares nothing with the executed world but its laws."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._stage = stage = Stage(scene, drawn=False, armless=True)
        engine = stage.engine
        engine.setGravity(0, 0, -GRAVITY)
        engine.setPhysicsEngineParameter(fixedTimeStep=1 / scene.physics_hz)
        engine.changeDynamics(
            stage.robot,
            -1,
            mass=_MASS,
            localInertiaDiagonal=[_INERTIA] * 3,
            linearDamping=0,
            angularDamping=0,
        )
        links = range(-1, engine.getNumJoints(stage.robot))
        self._lift = (0.0, 0.0, GRAVITY * sum(engine.getDynamicsInfo(stage.robot, link)[0] for link in links))
        stage.add_floor()
        set_up_bodies(stage)
        self._friction = Friction(stage)
        self._frictions = {name: body.friction for name, body in scene.bodies.items()}
        self._hand = simulated_hand(stage, stage.limb)

    def rolled_out(self, state: Belief, motion: HandMotion, most_force: float = math.inf) -> Rollout:
        """What another hand holds stays put until this one has taken it too. What both carry goes with this one."""
        self._set_up(state, Pose(motion.poses[0]))
        shared = state.held if motion.openings[0] == SQUEEZE else None
        held = (
            own.held for own in state.idle_hands.values() if own.held is not None and own.held in state.poses
        )
        pins = {name: self._pinned(name, to_the_hand=name == shared) for name in held}
        try:
            return self._rolled_out(state, motion, most_force, pins)
        finally:
            for pin in pins.values():
                self._stage.engine.removeConstraint(pin)

    def _pinned(self, name: str, to_the_hand: bool) -> int:
        stage, engine = self._stage, self._stage.engine
        pose = Pose.from_quaternion(*engine.getBasePositionAndOrientation(stage.ids[name]))
        carrier, pose = (stage.robot, stage.tool(stage.limb).inverse() @ pose) if to_the_hand else (-1, pose)
        places = (0, 0, 0), (0, 0, 0), pose.position, (0, 0, 0, 1), pose.quaternion
        return int(engine.createConstraint(stage.ids[name], -1, carrier, -1, engine.JOINT_FIXED, *places))

    def _rolled_out(
        self, state: Belief, motion: HandMotion, most_force: float, pins: dict[str, int]
    ) -> Rollout:
        buttons, loose = (
            Buttons(self._stage, state.travel),
            [x for x in self._scene.movable if x in state.poses],
        )
        for _ in range(_GRIPPING if state.held else 0):
            self._advance(motion.poses[0], SQUEEZE, buttons)
        marked, periods = [state] * motion.marks.count(0), [0] * motion.marks.count(0)
        track, touched, peak, compliance = [self._places(loose)], set[int](), 0.0, Compliance()
        target, opening, period = motion.poses[0], SQUEEZE if state.held else state.opening, 0
        while period < len(motion.openings) and peak <= most_force:
            target = Pose(motion.poses[period + 1]).shifted(compliance.offset).matrix
            if state.held in pins and motion.openings[0] == SQUEEZE != motion.openings[period]:
                self._stage.engine.removeConstraint(pins.pop(state.held))
            self._advance(target, opening := float(motion.openings[period]), buttons)
            force = net_force(contacts := self._stage.pressing(self._stage.limb))
            peak = max(peak, math.hypot(*force))
            touched.update(point[2] for point in contacts)
            track.append(self._places(loose))
            if compliance.goes_on(force, motion.presses[period]):
                period += 1
                marked += [self._state(state, loose) for _ in range(motion.marks.count(period))]
                periods += [len(track) - 1] * motion.marks.count(period)
        if pins and state.held is None and (taken := self._state(state, loose).held) in pins:
            self._stage.engine.removeConstraint(pins.pop(taken))
        calm = 0
        for _ in range(_PATIENCE if peak <= most_force else 0):
            is_still = len(track) > 1 and np.abs(track[-1] - track[-2])[:, :3].max(initial=0) < STILL
            calm = calm + 1 if is_still else 0
            if calm == _CALM:
                break
            self._advance(target, opening, buttons)
            track.append(self._places(loose))
        end = self._state(state, loose)
        poses = np.array(track)[:, : len(loose)]
        impact = float(impact_speeds(poses[..., :3]).max(initial=0))
        names = frozenset(self._stage.names[number] for number in touched if number in self._stage.names)
        marked += [end] * (len(motion.marks) - len(marked))
        periods += [len(track) - 1] * (len(motion.marks) - len(periods))
        tracks = dict(zip(loose, poses.swapaxes(0, 1), strict=True))
        return Rollout(tuple(marked), end, calm == _CALM, peak, impact, names, tracks, tuple(periods))

    def close(self) -> None:
        self._stage.engine.close()

    def _set_up(self, state: Belief, hand: Pose) -> None:
        stage, engine = self._stage, self._stage.engine
        self._hand.drive(state.opening or _SAME)  # Whatever the last rollout has left in it is let go.
        self._match_bodies(state)
        poses = {
            name: Pose(state.poses[name].matrix)
            if name in state.poses
            else Pose.at((_PARKED * number, 0, _PARKED))
            for number, name in enumerate(stage.ids, 1)
        }
        stage.pose(replace(state, poses=poses))
        engine.resetBasePositionAndOrientation(stage.robot, hand.position, hand.quaternion)
        self._hand.drive(SQUEEZE if state.held else state.opening)

    def _match_bodies(self, state: Belief) -> None:
        """Give each body the shape and the physics that the state has. For another shape, it is loaded anew."""
        stage = self._stage
        for name in state.poses:
            loaded, physical = stage.scene.bodies[name], state.physical(self._scene, name)
            wanted = state.body(self._scene, name)
            if wanted.shape is loaded.shape and wanted.mass != loaded.mass and not wanted.fixed:
                stage.reweigh(loaded := wanted)
            if wanted.shape is not loaded.shape or wanted.mass != loaded.mass:
                stage.exchange(wanted)
                set_up_body(stage, wanted)
                self._friction.renew(name)
            elif physical.friction != self._frictions[name]:
                stage.engine.changeDynamics(stage.ids[name], -1, lateralFriction=physical.friction)
            self._frictions[name] = physical.friction

    def _advance(self, target: Array, opening: float, buttons: Buttons) -> None:
        """One period, at the end of which the hand is to be at `target`."""
        stage, engine, hand = self._stage, self._stage.engine, self._stage.tool(self._stage.limb)
        turn = rotation_vector(target[:3, :3] @ hand.rotation.T)
        engine.resetBaseVelocity(stage.robot, (target[:3, 3] - hand.position) / PERIOD, turn / PERIOD)
        self._hand.drive(opening)
        iterations = iterations_for(stage, stage.limb) if opening == SQUEEZE else _ITERATIONS
        engine.setPhysicsEngineParameter(numSolverIterations=iterations)
        steps = round(self._scene.physics_hz * PERIOD)
        for place in np.linspace(hand.position, target[:3, 3], steps, endpoint=False).tolist():
            engine.applyExternalForce(stage.robot, -1, self._lift, place, engine.WORLD_FRAME)
            self._hand.substep()
            engine.stepSimulation()
        self._friction.update()
        buttons.update()

    def _places(self, loose: list[str]) -> Array:
        """All that shows a motion: the poses of the loose bodies, and each joint's position as if it were one."""
        stage = self._stage
        places = [sum(stage.engine.getBasePositionAndOrientation(stage.ids[name]), ()) for name in loose]
        places += [
            (stage.travel(name) * stage.full_travel(name), 0, 0, 0, 0, 0, 1) for name in self._scene.jointed
        ]
        return np.array(places).reshape(-1, 7)

    def _state(self, start: Belief, loose: list[str]) -> Belief:
        """The arm's joints are left as they were."""
        stage, poses, travel = self._stage, dict(start.poses), dict(start.travel)
        for name in loose:
            pose = Pose.from_array(stage.where(name))
            if pose.distance(poses[name]) > _SAME or pose.angle(poses[name]) > _SAME_TURN:
                poses[name] = pose
        for name in self._scene.jointed:
            if abs((share := stage.travel(name)) - travel[name]) * stage.full_travel(name) > _SAME:
                travel[name] = share
        if self._scene.mounted:
            poses |= {name: self._scene.fixtures_at(travel)[name] for name in self._scene.mounted}
        self._hand.feel(stage.pressing(stage.limb))
        held = next((name for name in loose if stage.ids[name] in self._hand.holding()), None)
        return replace(
            start, poses=poses, travel=travel, held=held, opening=self._hand.opening(), contacts=None
        )
