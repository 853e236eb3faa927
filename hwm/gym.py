"""Importing this registers hwm's environments: `gymnasium.make("hwm.gym:hwm/Manipulation-v0", task=task)`."""

from __future__ import annotations

from typing import Any

import gymnasium

from hwm.api.keywords import settings_from
from hwm.api.loading import Task, as_task
from hwm.bridges.manipulation_env import ManipulationEnv
from hwm.bridges.task_env import TaskEnv
from hwm.episode.settings import Settings
from hwm.errors import InputError


def task_env(task: Task | str, render_mode: str | None = None, **settings: Any) -> TaskEnv:
    return TaskEnv(as_task(task), _settings(settings), render_mode)


def manipulation_env(
    task: Task | str,
    render_mode: str | None = None,
    guide: bool = False,
    image_size: int | None = None,
    **settings: Any,
) -> ManipulationEnv:
    return ManipulationEnv(as_task(task), _settings(settings), render_mode, guide, image_size)


def _settings(keywords: dict[str, Any]) -> Settings:
    for key in keywords.keys() & {"seed", "controller"}:
        hint = "Give the seed to reset(); the policy is the controller."
        raise InputError(f"An environment takes no '{key}'.", hint=hint)
    return settings_from(keywords)


gymnasium.register("hwm/Task-v0", "hwm.gym:task_env")
gymnasium.register("hwm/Manipulation-v0", "hwm.gym:manipulation_env")
