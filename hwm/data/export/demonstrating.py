"""One episode of the ordinary agent as a demonstration: its actions, and what a policy would have seen.

The agent acts through the policy's own actions. They are then played again, with pictures, and kept only if the
judge finds the goal reached once more.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any

import numpy as np

from hwm.agent.watching import Aim
from hwm.bridges.hand_state import STATE, hand_state, pose_near
from hwm.bridges.libero.sentences import sentence_of
from hwm.bridges.libero.simulator import Libero
from hwm.bridges.rollout import Rollout, marks_of
from hwm.data.export.words import instruction
from hwm.episode.arena import Port
from hwm.episode.episode import LiveEpisode
from hwm.episode.record import Episode
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.geometry.pose import Array
from hwm.motion.hand_control import OF_A_HAND, action_names, action_of, command_of, holding_still
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.problem import Problem
from hwm.world.cameras import Camera
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import Command, Senses
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Scene

PIXELS = 128
"""The side of a picture, unless the user or the scene's own cameras give another."""
_SETTLING = 100  # Periods that the last action may be held for, until all is at rest.


@dataclass(frozen=True, eq=False)
class DemonstratedEpisode:
    """One successful episode for a policy to learn from. Row t of each array is what was seen before action t."""

    seed: int
    words: str
    actions: Array
    observations: Mapping[str, Array]
    states: Array
    """The true state, which no policy is given."""
    steps: Sequence[str]
    step: Array
    """For each row, which of `steps` is being done; -1 for none."""
    keyframes: Array
    """The rows at which a keyframe is reached."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    simulator_s: float = 0.0
    """The seconds spent on physics and rendering."""
    action_names: Sequence[str] = OF_A_HAND


def demonstrate(problem: Problem, settings: Settings, size: int | None) -> DemonstratedEpisode:
    """Run the agent once, and return its demonstration, with pictures of `size` pixels a side.

    Raises the episode's failure, if it has one.
    """
    if isinstance(problem.native, Libero):
        return _in_libero(problem, problem.native, settings, size or PIXELS)
    actions: list[Array] = []

    def rig(port: Port, scene: Scene) -> Port:
        def step(command: Command) -> Senses:
            actions.append(action_of(scene.robot, command, port.sense()))
            return port.step(command_of(scene.robot, actions[-1].astype(float), port.sense(), command))

        return replace(port, step=step)

    episode = _succeeded(LiveEpisode(problem, settings, rig=rig))
    still = holding_still(episode.layout.scene.robot, actions[-1] if actions else None)
    last_step = max((attempt.start for attempt in episode.journal.attempts), default=0.0)
    played, rows, states = list[Array](), list[dict[str, Array]](), list[Array]()
    with closing(Rollout(problem, replace(settings, timeout=None), guide=False, size=size)) as rollout:
        for action in chain(actions, repeat(still, _SETTLING)):
            played.append(action)
            rows.append(rollout.observe())
            trace = rollout.arena.trace
            others = [np.append(own.joints, own.opening) for own in trace.idle_hands[-1].values()]
            states.append(
                np.r_[trace.joints[-1], trace.opening[-1], *others, trace.poses[-1].ravel(), trace.travel[-1]]
            )
            rollout.step(action.astype(float))
            if len(played) * PERIOD >= last_step and rollout.arena.verdict_now().success:
                seen = {key: np.array([row[key] for row in rows]) for key in rows[0]}
                made = _marked(
                    episode,
                    instruction(problem.binding),
                    np.array(played),
                    seen,
                    np.array(states),
                    rollout.cameras[0],
                )
                return replace(made, simulator_s=made.simulator_s + rollout.simulator_s)
    raise HwmError("Its actions did not reach the goal when they were played again.", kind="demonstration")


def _in_libero(problem: Problem, libero: Libero, settings: Settings, size: int) -> DemonstratedEpisode:
    if libero.states is not None and settings.seed >= len(libero.states):
        libero = replace(libero, states=None)  # The seed then draws a start.
    libero = replace(libero, sustained_grip=True)
    episode = _succeeded(LiveEpisode(replace(problem, native=libero), settings))
    start, actions = episode.trace.native["native_state"], episode.trace.native["native_actions"]
    seen, states, spent = libero.film(settings.seed, start, actions, size)
    seen[STATE] = hand_state(seen["robot0_eef_pos"], seen["robot0_eef_quat"], seen["robot0_gripper_qpos"])
    made = _marked(episode, sentence_of(libero.bddl) or instruction(problem.binding), actions, seen, states)
    return replace(made, attributes={"init_state": start}, simulator_s=made.simulator_s + spent)


def _succeeded(live: LiveEpisode) -> Episode:
    with closing(live):
        live.prepare()
        live.execute()
        live.judge()
        episode = live.finish()
    if episode.failure is not None:
        raise episode.failure
    return episode


def _marked(
    episode: Episode,
    words: str,
    actions: Array,
    seen: Mapping[str, Array],
    states: Array,
    camera: Camera | None = None,
) -> DemonstratedEpisode:
    """Return the demonstration, with each row marked by the step, the subgoal and the keyframe that it leads to.

    With a `camera`, the marks include its picture of each imagined keyframe.
    """
    scene, skills, count = episode.layout.scene, Skills(episode.settings.skills), len(actions)
    marks, step, reached = dict[str, Array](), np.full(count, -1), list[int]()
    spent = episode.timing["physics_s"] + episode.timing["render_s"]
    with BulletTwin(scene) as twin:
        for number, first, last, aim in _aims(episode):
            own = dict(marks_of(scene, skills, aim))
            if camera is not None:
                started = time.perf_counter()
                own["keyframe_image"] = twin.picture(aim.state, camera.size, camera)
                spent += time.perf_counter() - started
            for key, value in own.items():
                marks.setdefault(key, np.repeat(value[None], count, axis=0))[first:last] = value
            step[first:last] = number
            reached += [last] * (aim.move is not None)
    hands = np.array([seen[f"robot{number}_eef_quat"] for number in range(len(scene.robot.every_arm))])
    at_work = marks["hand"][:, 0] if "hand" in marks else np.zeros(count, int)
    marks["keyframe"] = pose_near(marks["keyframe"], hands[at_work, np.arange(count)])
    steps = [str(attempt.subgoal) for attempt in episode.journal.attempts]
    keyframes = np.unique(np.minimum(np.array(reached, np.int64), count - 1))
    names = action_names(scene.robot)
    return DemonstratedEpisode(
        episode.settings.seed,
        words,
        actions,
        {**seen, **marks},
        states,
        steps,
        step,
        keyframes,
        {},
        spent,
        names,
    )


def _aims(episode: Episode) -> Iterator[tuple[int, int, int, Aim]]:
    """Yield each reached keyframe as its step, the first and last row on the way to it, and its aim.

    The home posture comes first, as the default for the rows that no keyframe covers.
    """
    robot = episode.layout.scene.robot
    home = Keyframe(robot.tool(robot.home), robot.max_opening)
    yield -1, 0, 0, Aim(None, home, replace(episode.final, joints=robot.home))
    for number, attempt in enumerate(episode.journal.attempts):
        first = round(attempt.start / PERIOD)
        for effort in attempt.efforts:
            for segment, arrival in zip(effort.motion_plan.segments, effort.arrivals, strict=False):
                aim = Aim(effort.motion_plan.move, segment.keyframe, segment.state)
                yield number, first, (first := round(arrival / PERIOD)), aim
