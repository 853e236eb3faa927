"""The executed world: motors, friction and cameras. Nothing in it is welded or teleported."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from typing import Self

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import GRAVITY
from hwm.robot.suction import SuctionCup
from hwm.sim.buttons import Buttons
from hwm.sim.cup import Cup
from hwm.sim.dynamics import Friction, set_up_bodies
from hwm.sim.fingers import SimulatedFingers
from hwm.sim.stage import Stage
from hwm.sim.twin import take_views
from hwm.sim.wrist import Wrist
from hwm.world.protocols import SQUEEZE, Command, Observation, Senses
from hwm.world.scene import Scene, WorldState

NOISE_PERIOD = 0.05  # [s]: action noise is drawn anew this often, whatever the control rate.


class Simulator:
    """hwm's own executed world: PyBullet physics with the robot's motors, its sensors and their noise."""

    def __init__(
        self,
        scene: Scene,
        start: WorldState,
        rng: np.random.Generator,
        *,
        control_hz: int = 20,
        depth_noise: float = 0.0,
        action_noise: float = 0.0,
        gui: bool = False,
    ) -> None:
        assert scene.physics_hz % control_hz == 0 and control_hz % 20 == 0
        self.scene, self.stage = scene, Stage(scene, detailed=gui, gui=gui)
        self.tick, self.ticks = 1 / control_hz, 0
        self.physics_s = self.render_s = 0.0
        self.fingers_forced_open = False
        """Set by the `drop` disturbance."""
        self._depth_noise, self._action_noise, self._gui = depth_noise, action_noise, gui
        self._depth_rng, self._action_rng = rng.spawn(2)
        self._drift = np.zeros(len(start.joints))
        stated = [scene.robot.urdf.joints[name].effort for name in scene.robot.arm_joints]
        self._efforts = scene.robot.efforts.tolist() if scene.physics >= 2 else stated
        self.stage.pose(start)
        self._set_up_physics()
        self._buttons = Buttons(self.stage, start.travel)
        self.presses = self._buttons.presses
        self._wrist = Wrist(self.stage)
        self._friction = Friction(self.stage)
        gripper = scene.robot.gripper
        self._hand = (
            Cup(self.stage, gripper) if isinstance(gripper, SuctionCup) else SimulatedFingers(self.stage)
        )
        self._hand.drive(SQUEEZE if start.held else start.opening)
        self._senses = self._read_senses()

    @property
    def time(self) -> float:
        return self.ticks * self.tick

    def sense(self) -> Senses:
        return self._senses

    def step(self, command: Command) -> Senses:
        """Apply a command for one control tick, and return what the robot then feels."""
        engine, stage, robot = self.stage.engine, self.stage, self.scene.robot
        if self._action_noise and self.ticks % round(NOISE_PERIOD / self.tick) == 0:
            self._drift = self._action_rng.normal(0, self._action_noise, len(self._drift)) / NOISE_PERIOD
        velocity = np.clip(
            (command.joints - self._senses.joints) / self.tick, -robot.velocity, robot.velocity
        )
        engine.setJointMotorControlArray(
            stage.robot,
            stage.arm,
            engine.VELOCITY_CONTROL,
            targetVelocities=(velocity + self._drift).tolist(),
            forces=self._efforts,
        )
        self._hand.drive(robot.gripper.max_opening if self.fingers_forced_open else command.opening)
        started = time.perf_counter()
        for _ in range(round(self.scene.physics_hz * self.tick)):
            self._hand.substep()
            engine.stepSimulation()
        self.physics_s += time.perf_counter() - started
        if self._gui:
            time.sleep(max(0.0, self.tick - (time.perf_counter() - started)))
        self.ticks += 1
        self._friction.update()
        self._buttons.update()
        self._senses = self._read_senses()
        return self._senses

    def observe(self) -> Observation:
        """Render every camera, with depth noise if that was asked for."""
        started = time.perf_counter()
        observation = take_views(self.stage, self._senses)
        if self._depth_noise:
            views = tuple(
                replace(
                    v,
                    depth=v.depth
                    + self._depth_noise * self._depth_rng.standard_normal(v.depth.shape, np.float32),
                )
                for v in observation.views
            )
            observation = replace(observation, views=views)
        self.render_s += time.perf_counter() - started
        return observation

    def restore(self, state: WorldState) -> None:
        """Reset the world to a state, at rest. It is for trials, and never for an episode."""
        stage = self.stage
        stage.pose(replace(state, poses={name: Pose(pose.matrix) for name, pose in state.poses.items()}))
        for name in self.scene.movable:
            stage.engine.resetBaseVelocity(stage.ids[name], (0, 0, 0), (0, 0, 0))
        self._hand.drive(state.opening or 0.001)
        self._hand.drive(SQUEEZE if state.held else state.opening)
        self._senses = self._read_senses()
        for _ in range(2 * bool(state.held)):  # Until the grip has built up.
            self.step(Command(state.joints, SQUEEZE))

    def true_poses(self) -> Array:
        """Position and quaternion of each movable body, (N, 7)."""
        return np.array([self.stage.where(name) for name in self.scene.movable]).reshape(-1, 7)

    def true_travel(self, name: str) -> float:
        return self.stage.travel(name)

    def truly_held(self) -> str | None:
        """The movable body that both fingers press on."""
        both = self._hand.holding()
        return next((name for name in self.scene.movable if self.stage.ids[name] in both), None)

    def leans_on_aids(self) -> bool:
        return self._friction.brakes_rolling

    def truth(self) -> WorldState:
        """The true state: for the judge, the recorder and the demonstrator, never for the agent."""
        poses = dict(zip(self.scene.movable, map(Pose.from_array, self.true_poses()), strict=True))
        travel = {name: self.true_travel(name) for name in self.scene.jointed}
        return WorldState(
            self._senses.joints,
            self._senses.opening,
            {**self.scene.fixtures_at(travel), **poses},
            travel,
            self.truly_held(),
            self.stage.contacts() if self.ticks else None,
        )

    def close(self) -> None:
        self.stage.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _set_up_physics(self) -> None:
        engine, stage = self.stage.engine, self.stage
        engine.setGravity(0, 0, -GRAVITY)
        engine.setPhysicsEngineParameter(fixedTimeStep=1 / self.scene.physics_hz)
        stage.add_floor()
        set_up_bodies(stage)
        if self._gui:
            engine.configureDebugVisualizer(engine.COV_ENABLE_GUI, 0)
            engine.resetDebugVisualizerCamera(1.3, 55, -30, (0.42, 0, 0.14))

    def _read_senses(self) -> Senses:
        engine, stage = self.stage.engine, self.stage
        joints = np.array([state[0] for state in engine.getJointStates(stage.robot, stage.arm)])
        contacts = stage.pressing()
        wrench = self._wrist.wrench(contacts, joints)
        squeeze = self._hand.feel(contacts)
        return Senses(self.time, joints, self._hand.opening(), squeeze, math.hypot(*wrench[:3]), wrench)
