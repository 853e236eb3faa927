"""An episode in which a policy does everything: it sees pictures, and works the arm and the gripper."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hwm.agent.parts import Parts
from hwm.agent.watching import Aim, Watcher
from hwm.bridges.hand_state import STATE, hand_state, nearest_sign, pose_near
from hwm.bridges.turns import Turns
from hwm.episode.arena import Over, Port
from hwm.episode.episode import LiveEpisode, open_arena
from hwm.episode.settings import Settings
from hwm.geometry.pose import Array
from hwm.motion.hand_control import command_of
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.problem import Problem
from hwm.world.cameras import Camera, policy_cameras
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Scene
from hwm.world.subgoal import Move


class Rollout:
    """One episode that a policy drives, an action at a time. `size` overrides the side of the cameras' pictures.

    With a `guide`, hwm's agent plans, looks and imagines, but never moves. Symbolic goals come true only by
    actions that are announced to the judge, so for those an agent always watches.
    """

    def __init__(self, problem: Problem, settings: Settings, guide: bool, size: int | None = None) -> None:
        self._skills, self._guided = Skills(settings.skills).names, guide
        self._turns, self._live, self._watching = Turns[bool, None](), None, False
        self._imagined: tuple[Aim, Array] | None = None
        self._quaternion: Array | None = None
        self._render_s = 0.0
        with contextlib.ExitStack() as stack:
            if guide or problem.binding.symbolic_goals:
                self._live = live = LiveEpisode(problem, settings, ablate=_watching, rig=self._passive)
                stack.callback(live.close)
                layout, self.arena = live.episode.layout, live.arena
            else:
                layout, self.arena, _ = stack.enter_context(open_arena(problem, settings))
            self.scene, start = layout.scene, layout.start
            self._opening = SQUEEZE if start.held else start.opening
            self._before = self.arena.world.sense()
            self.cameras = policy_cameras(self.scene.cameras, self.scene.robot, size)
            self._twin = stack.enter_context(BulletTwin(self.scene))
            if self._live is not None:
                self._mind = stack.enter_context(BulletTwin(self._live.told))
                self._live.prepare()
                stack.callback(self._turns.close)
                self._watching = self._turns.start(self._watch)
            self.close = stack.pop_all().close

    @property
    def simulator_s(self) -> float:
        """The seconds spent on physics and rendering."""
        return self.arena.world.physics_s + self.arena.world.render_s + self._render_s

    def step(self, action: Array) -> None:
        """Apply the policy's action, (7,), for one control period."""
        self._before = before = self.arena.world.sense()
        command = command_of(self.scene.robot, action, before.joints, self._opening)
        self._opening, ticks = command.opening, round(PERIOD / self.arena.world.tick)
        with contextlib.suppress(Over):
            for tick in range(1, ticks + 1):
                joints = before.joints + (command.joints - before.joints) * tick / ticks
                self.arena.step(Command(joints, command.opening))
        for _ in range(ticks):
            if self._watching:
                self._watching = False  # It stays so if the agent raises.
                self._watching = self._turns.answer(None)

    def observe(self) -> dict[str, Array]:
        """Return the observation under robosuite's names, with LeRobot's state.

        Call it at each step, since the quaternion's sign follows the last one.
        """
        senses, truth = self.arena.world.sense(), self.arena.world.truth()
        hand = self.scene.robot.tool(senses.joints)
        self._quaternion = nearest_sign(hand.quaternion, self._quaternion)
        numbers = {
            "robot0_eef_pos": hand.position,
            "robot0_eef_quat": self._quaternion,
            "robot0_gripper_qpos": (senses.opening / 2, -senses.opening / 2),
            "robot0_joint_pos": senses.joints,
            "robot0_joint_vel": (senses.joints - self._before.joints) / PERIOD,
        }
        seen = {key: np.array(value, np.float32) for key, value in numbers.items()}
        seen[STATE] = hand_state(seen["robot0_eef_pos"], seen["robot0_eef_quat"], seen["robot0_gripper_qpos"])
        started = time.perf_counter()
        seen |= {f"{c.name}_image": self._twin.picture(truth, c.size, c) for c in self.cameras}
        self._render_s += time.perf_counter() - started
        return seen | (self._guidance(self.cameras[0], senses) if self._guided else {})

    def guide_says(self) -> dict[str, str]:
        """The step and the move that the guide waits for, and why it gave up, if it did."""
        if self._live is None or not self._guided:
            return {}
        aim, failure, attempts = self._aim(), self._live.episode.failure, self._live.episode.journal.attempts
        move = aim.move if aim and self._watching else None
        said = {"action": str(attempts[-1].subgoal) if move else "", "move": str(move or "")}
        return said | ({"guide_failure": str(failure)} if failure else {})

    def _guidance(self, camera: Camera, senses: Senses) -> dict[str, Array]:
        assert self._live is not None
        still = Keyframe(self.scene.robot.tool(senses.joints), senses.opening)
        aim = self._aim() or Aim(None, still, self._live.agent.belief)
        if self._imagined is None or self._imagined[0] is not aim:
            self._imagined = aim, self._mind.picture(aim.state, camera.size, camera)
        marks = marks_of(self.scene, self._skills, aim.move if self._watching else None, aim.keyframe)
        keyframe = pose_near(marks["keyframe"], self._quaternion)
        return {**marks, "keyframe": keyframe, "keyframe_image": self._imagined[1].copy()}

    def _aim(self) -> Aim | None:
        assert self._live is not None and isinstance(self._live.agent.fast, Watcher)
        return self._live.agent.fast.aim

    def _watch(self) -> bool:
        assert self._live is not None
        self._live.execute()
        return False

    def _passive(self, port: Port, scene: Scene) -> Port:
        def step(command: Command) -> Senses:
            self._turns.ask(True)
            return port.sense()

        return replace(port, step=step)


def _watching(parts: Parts) -> Parts:
    """Return the parts of an agent that only guides: it never gives up on a slow policy, and has no slow loop."""
    return replace(parts, fast=Watcher, visits=math.inf, foresight=replace(parts.foresight, lookahead=0))


def object_names(scene: Scene) -> tuple[str, ...]:
    return tuple(name for name in scene.bodies if name not in scene.grounds)


def subgoal_numbers(names: Sequence[str], skills: Sequence[str], move: Move | None) -> Array:
    """A move's skill, subject and target, each counted from 1; 0 is none, or the table."""
    if move is None:
        return np.zeros(3, np.int64)
    numbers: dict[str | None, int] = {name: k for k, name in enumerate(names, 1)}
    return np.array([skills.index(move.kind) + 1, numbers[move.subject], numbers.get(move.target, 0)])


def marks_of(
    scene: Scene, skills: Sequence[str], move: Move | None, keyframe: Keyframe
) -> Mapping[str, Array]:
    """Return the `subgoal` and `keyframe` entries of a guided observation."""
    return {
        "subgoal": subgoal_numbers(object_names(scene), skills, move),
        "keyframe": np.append(keyframe.gripper.as_array(), keyframe.opening).astype(np.float32),
    }
