"""Importing this registers hwm's environments: `gymnasium.make("hwm.gym:hwm/Manipulation-v0", task=task)`."""

from __future__ import annotations

import os
from typing import Any

import gymnasium

from hwm.api.keywords import settings_from
from hwm.api.loading import Task, as_task, load
from hwm.bridges.manipulation_env import ManipulationEnv
from hwm.bridges.task_env import TaskEnv
from hwm.episode.settings import Settings
from hwm.errors import InputError

_FILES = ("problem", "binding", "scene")


def task_env(task: Task | str, render_mode: str | None = None, **keywords: Any) -> TaskEnv:
    """Make the environment `hwm/Task-v0`.

    The keywords are `hwm.load`'s `problem`, `binding` and `scene`, and `hwm.run`'s settings.
    """
    return TaskEnv(_task(task, keywords), _settings(keywords), render_mode)


def manipulation_env(
    task: Task | str,
    render_mode: str | None = None,
    guide: bool = False,
    image_size: int | None = None,
    **keywords: Any,
) -> ManipulationEnv:
    """Make the environment `hwm/Manipulation-v0`. The keywords are those of `task_env`."""
    return ManipulationEnv(_task(task, keywords), _settings(keywords), render_mode, guide, image_size)


def _task(task: Task | str, keywords: dict[str, Any]) -> Task:
    files = {key: keywords[key] for key in _FILES if keywords.get(key) is not None}
    if not files:
        return as_task(task)
    if not isinstance(task, str | os.PathLike):
        hint = "Give it to hwm.load, or make `task` the domain's file."
        raise InputError(f"'{next(iter(files))}' goes only with a task that is given by name.", hint=hint)
    return load(task, **files)


def _settings(keywords: dict[str, Any]) -> Settings:
    for key in keywords.keys() & {"seed", "controller"}:
        hint = "Give the seed to reset(); the policy is the controller."
        raise InputError(f"An environment takes no '{key}'.", hint=hint)
    return settings_from({key: value for key, value in keywords.items() if key not in _FILES})


# They check their use themselves, and Gymnasium's two default wrappers would hide their attributes.
gymnasium.register("hwm/Task-v0", "hwm.gym:task_env", order_enforce=False, disable_env_checker=True)
gymnasium.register(
    "hwm/Manipulation-v0", "hwm.gym:manipulation_env", order_enforce=False, disable_env_checker=True
)
