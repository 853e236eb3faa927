"""One episode of the exam: the ordinary agent, with KinDER as its world and its judge."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from hwm.bridges.kinder.client import Examiner
from hwm.bridges.kinder.environment import KinderEnvironment
from hwm.bridges.kinder.translation import task_of
from hwm.episode.episode import run_episode
from hwm.episode.record import Interrupted
from hwm.episode.settings import Settings

_KINDS = {"o": "Obstruction3D", "p": "Packing3D"}


@dataclass(frozen=True)
class ExamEpisode:
    """The record of one episode in KinDER."""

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


def run_exam_episode(examiner: Examiner, variant: str, settings: Settings) -> ExamEpisode:
    """Run the agent once on a KinDER task.

    `variant` is KinDER's name: o2 has two obstructions, p3 three parts.
    """
    started = time.process_time()
    world = KinderEnvironment(examiner, f"kinder/{_KINDS[variant[0]]}-{variant}-v0", settings.seed)
    episode = run_episode(task_of(world.scene, world.state), replace(settings, environment=world))
    if isinstance(episode.failure, Interrupted):
        raise KeyboardInterrupt
    journal = episode.journal
    return ExamEpisode(
        success=episode.success,
        failure=None if episode.failure is None else episode.failure.message,
        steps=world.steps,
        undone=world.undone,
        actions=[str(attempt.subgoal) for attempt in journal.attempts],
        sources=[attempt.source for attempt in journal.attempts if attempt.efforts],
        troubles=[effort.trouble for a in journal.attempts for effort in a.efforts if effort.trouble],
        cpu_s=time.process_time() - started,
        model_hash=episode.model_hash,
    )
