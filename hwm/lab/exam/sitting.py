"""One episode of the exam: the ordinary agent, with KinDER as its world and its judge."""

from __future__ import annotations

import time
from dataclasses import dataclass

import numpy as np

from hwm.agent.agent import Agent
from hwm.agent.journal import Journal
from hwm.bridges.kinder.environment import KinderEnvironment, Terminated
from hwm.bridges.kinder.link import Examiner
from hwm.bridges.kinder.translation import task_of
from hwm.episode.parts import build_parts
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError
from hwm.sim.twin import BulletTwin


@dataclass(frozen=True)
class Sitting:
    success: bool
    """KinDER's `terminated`, and nothing else."""
    failure: str | None
    steps: int
    """KinDER's steps; its reward is minus this."""
    undone: int
    actions: list[str]
    sources: list[str]
    """Where each finished action's keyframes came from. KinDER's verdict cuts the last one short."""
    troubles: list[str]
    cpu_s: float
    """Without KinDER's and the symbolic planner's processes."""
    model_hash: str | None


def sit(examiner: Examiner, obstructions: int, settings: Settings) -> Sitting:
    started, rng, journal = time.process_time(), np.random.default_rng(settings.seed), Journal()
    task = f"kinder/Obstruction3D-o{obstructions}-v0"
    with KinderEnvironment(examiner, task, settings.seed) as world, BulletTwin(world.scene) as twin:
        parts, model_hash = build_parts(settings, world.scene, lambda: world.state, rng)
        agent = Agent(task_of(world.scene, world.state), world.scene, world, twin, parts, rng, journal)
        failure: str | None = "The agent took the goal to be reached, and KinDER did not."
        try:
            agent.prepare()
            agent.run()
        except Terminated:
            failure = None
        except InputError:
            raise
        except HwmError as error:
            failure = error.message
    return Sitting(
        success=failure is None,
        failure=failure,
        steps=world.steps,
        undone=world.undone,
        actions=[str(attempt.subgoal) for attempt in journal.attempts],
        sources=[attempt.source for attempt in journal.attempts if attempt.efforts],
        troubles=[effort.trouble for a in journal.attempts for effort in a.efforts if effort.trouble],
        cpu_s=time.process_time() - started,
        model_hash=model_hash,
    )
