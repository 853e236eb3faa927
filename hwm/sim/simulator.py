"""The executed world: motors, friction and cameras. Nothing in it is welded or teleported."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace
from typing import Self

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import GRAVITY
from hwm.sim.buttons import Buttons
from hwm.sim.driven_arm import DrivenArm
from hwm.sim.dynamics import ITERATIONS, Friction, iterations_for, set_up_bodies
from hwm.sim.stage import Stage
from hwm.sim.twin import take_views
from hwm.world.arms import all_joints, by_hand, idle_hands, joints_by_hand, led_by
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
        self.forced_open: Collection[str] = ()
        """The hands that the `drop` disturbance opens."""
        self._depth_noise, self._action_noise, self._gui = depth_noise, action_noise, gui
        self._depth_rng, self._action_rng = rng.spawn(2)
        self._drift = np.zeros(len(all_joints(scene.robot, [arm.home for arm in scene.robot.every_arm])))
        self.stage.pose(start)
        self._set_up_physics()
        self._buttons = Buttons(self.stage, start.travel)
        self.presses = self._buttons.presses
        self._friction = Friction(self.stage)
        self._arms = {hand: DrivenArm(self.stage, limb) for hand, limb in self.stage.limbs.items()}
        for own in start.for_each_hand(scene):
            self._arm(own).hand.drive(SQUEEZE if own.held else own.opening)
        self._senses = self._read_senses()

    @property
    def time(self) -> float:
        return self.ticks * self.tick

    def sense(self) -> Senses:
        return self._senses

    def step(self, command: Command) -> Senses:
        """Apply a command for one control tick, and return what the robot then feels."""
        engine, robot = self.stage.engine, self.scene.robot
        if self._action_noise and self.ticks % round(NOISE_PERIOD / self.tick) == 0:
            self._drift = self._action_rng.normal(0, self._action_noise, len(self._drift)) / NOISE_PERIOD
        commands, senses, drifts = (
            by_hand(robot, command),
            by_hand(robot, self._senses),
            joints_by_hand(robot, self._drift),
        )
        for hand, arm in self._arms.items():
            arm.drive(senses[hand].joints, commands[hand].joints, self.tick, drifts[hand])
            arm.hand.drive(arm.robot.max_opening if hand in self.forced_open else commands[hand].opening)
        hands = [arm.hand for arm in self._arms.values()]
        squeezing = (self.stage.limbs[hand] for hand in self._arms if commands[hand].opening == SQUEEZE)
        iterations = max((iterations_for(self.stage, limb) for limb in squeezing), default=ITERATIONS)
        engine.setPhysicsEngineParameter(numSolverIterations=iterations)
        started = time.perf_counter()
        for _ in range(round(self.scene.physics_hz * self.tick)):
            for fingers in hands:
                fingers.substep()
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
        commands = {}
        for own in state.for_each_hand(self.scene):
            self._arm(own).hand.drive(own.opening or 0.001)
            self._arm(own).hand.drive(SQUEEZE if own.held else own.opening)
            commands[self._arm(own).robot.hand] = Command(own.joints, SQUEEZE if own.held else own.opening)
        self._senses = self._read_senses()
        for _ in range(2 * bool(state.in_hands)):  # Until the grip has built up.
            self.step(led_by(self.scene.robot.hand, commands))

    def true_poses(self) -> Array:
        """Position and quaternion of each movable body, (N, 7)."""
        return np.array([self.stage.where(name) for name in self.scene.movable]).reshape(-1, 7)

    def true_travel(self, name: str) -> float:
        return self.stage.travel(name)

    def truly_held(self) -> dict[str, str | None]:
        return {hand: arm.held() for hand, arm in self._arms.items()}

    def leans_on_aids(self) -> bool:
        return self._friction.brakes_rolling

    def truth(self) -> WorldState:
        """The true state: for the judge, the recorder and the demonstrator, never for the agent."""
        poses = dict(zip(self.scene.movable, map(Pose.from_array, self.true_poses()), strict=True))
        travel = {name: self.true_travel(name) for name in self.scene.jointed}
        robot, held = self.scene.robot, self.truly_held()
        return WorldState(
            self._senses.joints,
            self._senses.opening,
            {**self.scene.fixtures_at(travel), **poses},
            travel,
            held[robot.hand],
            self.stage.contacts() if self.ticks else None,
            hand=robot.hand,
            idle_hands=idle_hands(robot, self._senses, held),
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

    def _arm(self, state: WorldState) -> DrivenArm:
        return self._arms[self.scene.robot.arm_of(state.hand).hand]

    def _read_senses(self) -> Senses:
        return led_by(self.scene.robot.hand, {hand: arm.sense(self.time) for hand, arm in self._arms.items()})
