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
from hwm.episode.trace import Trace
from hwm.geometry.pose import Array
from hwm.motion.hand_control import command_of
from hwm.robot.arm import Robot
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.problem import Problem
from hwm.world.arms import by_hand, led_by
from hwm.world.cameras import Camera, policy_cameras
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Scene
from hwm.world.subgoal import DRIVE, HOLD_OUT, LET_GO, OFFER, TAKE_OVER, WITHDRAW, Move


def object_state(trace: Trace) -> Array:
    """The latest true pose of each movable body, and then each part's travel."""
    return np.r_[trace.poses[-1].ravel(), trace.travel[-1]].astype(np.float32)


class Rollout:
    """One episode that a policy drives, an action at a time. `size` overrides the side of the cameras' pictures.

    With a `guide`, hwm's agent plans, looks and imagines, but never moves. Symbolic goals come true only by
    actions that are announced to the judge, so for those an agent always watches.
    """

    def __init__(self, problem: Problem, settings: Settings, guide: bool, size: int | None = None) -> None:
        self._skills, self._guided = Skills(settings.skills), guide
        self._turns, self._live, self._watching = Turns[bool, None](), None, False
        self._imagined: tuple[Aim, Array] | None = None
        self._quaternions: dict[str, Array] = {}
        self._render_s = 0.0
        with contextlib.ExitStack() as stack:
            if guide or problem.binding.symbolic_goals:
                self._live = live = LiveEpisode(problem, settings, ablate=_watching, rig=self._passive)
                stack.callback(live.close)
                layout, self.arena = live.episode.layout, live.arena
            else:
                layout, self.arena, _ = stack.enter_context(open_arena(problem, settings))
            self.scene, start = layout.scene, layout.start
            hands = {
                x.hand: Command(x.joints, SQUEEZE if x.held else x.opening)
                for x in start.for_each_hand(self.scene)
            }
            self._last = led_by(self.scene.robot.hand, hands)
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
        """Apply the policy's action for one control period."""
        self._before = before = self.arena.world.sense()
        robot, ticks = self.scene.robot, round(PERIOD / self.arena.world.tick)
        self._last = command = command_of(robot, action, before, self._last)
        ways = list(zip(by_hand(robot, before).values(), by_hand(robot, command).items(), strict=True))
        with contextlib.suppress(Over):
            for tick in range(1, ticks + 1):
                parts = {
                    hand: replace(told, joints=felt.joints + (told.joints - felt.joints) * tick / ticks)
                    for felt, (hand, told) in ways
                }
                self.arena.step(led_by(robot.hand, parts))
        for _ in range(ticks):
            if self._watching:
                self._watching = False  # It stays so if the agent raises.
                self._watching = self._turns.answer(None)

    def observe(self) -> dict[str, Array]:
        """Return the observation under robosuite's names, with LeRobot's state.

        Call it at each step, since the quaternion's sign follows the last one.
        """
        senses, truth = self.arena.world.sense(), self.arena.world.truth()
        robot, seen, states = self.scene.robot, dict[str, Array](), []
        before = by_hand(robot, self._before)
        for number, (name, own) in enumerate(by_hand(robot, senses).items()):
            hand = robot.arm_of(name).tool(own.joints)
            self._quaternions[name] = nearest_sign(hand.quaternion, self._quaternions.get(name))
            numbers = {
                "eef_pos": hand.position,
                "eef_quat": self._quaternions[name],
                "gripper_qpos": (own.opening / 2, -own.opening / 2),
                "joint_pos": own.joints,
                "joint_vel": (own.joints - before[name].joints) / PERIOD,
            }
            arrays = {key: np.array(value, np.float32) for key, value in numbers.items()}
            seen |= {f"robot{number}_{key}": value for key, value in arrays.items()}
            states.append(hand_state(arrays["eef_pos"], arrays["eef_quat"], arrays["gripper_qpos"]))
        seen[STATE] = np.concatenate([*states, senses.joints[: robot.shared].astype(np.float32)])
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
        marks = marks_of(self.scene, self._skills, aim if self._watching else replace(aim, move=None))
        keyframe = pose_near(
            marks["keyframe"], self._quaternions[self.scene.robot.arm_of(aim.state.hand).hand]
        )
        return {**marks, "keyframe": keyframe, "keyframe_image": self._imagined[1].copy()}

    def _aim(self) -> Aim | None:
        """Of several arms, that of the one which has been given one last."""
        assert self._live is not None
        loops = (self._live.agent.fast.for_hand(arm.hand) for arm in self.scene.robot.every_arm)
        return max((each for each in loops if isinstance(each, Watcher)), key=lambda each: each.since).aim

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
    foresight = replace(parts.foresight, lookahead=0)
    return replace(parts, fast=Watcher, visits=math.inf, foresight=foresight, works_at_once=False)


def object_names(scene: Scene) -> tuple[str, ...]:
    return tuple(name for name in scene.bodies if name not in scene.grounds)


def skill_names(skills: Skills, robot: Robot) -> tuple[str, ...]:
    """The kinds of move, in the order of their numbers. Those that only a base or a second arm makes come last."""
    of_arms = (WITHDRAW, OFFER, TAKE_OVER, LET_GO, HOLD_OUT) if robot.arms else ()
    return *skills.names, *[DRIVE] * bool(robot.shared), *of_arms


def subgoal_numbers(names: Sequence[str], skills: Sequence[str], move: Move | None) -> Array:
    """A move's skill, subject and target, each counted from 1; 0 is none, as for an invented move, or the ground."""
    if move is None:
        return np.zeros(3, np.int64)
    numbers: dict[str | None, int] = {name: k for k, name in enumerate(names, 1)}
    skill = 0 if move.is_in_strokes else skills.index(move.kind) + 1
    return np.array([skill, numbers.get(move.subject, 0), numbers.get(move.target, 0)])


def marks_of(scene: Scene, skills: Skills, aim: Aim) -> Mapping[str, Array]:
    """Return the `subgoal` and `keyframe` entries of a guided observation, and with several arms its `hand`."""
    hands, keyframe = list(scene.robot.arms), aim.keyframe
    return {
        "subgoal": subgoal_numbers(object_names(scene), skill_names(skills, scene.robot), aim.move),
        "keyframe": np.append(keyframe.gripper.as_array(), keyframe.opening).astype(np.float32),
        **({"hand": np.array([hands.index(aim.state.hand)])} if hands else {}),
    }
