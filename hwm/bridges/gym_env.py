"""What hwm's Gymnasium environments share: seeding, filming, pickling and the checks on what they are given."""

from __future__ import annotations

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

import gymnasium
import numpy as np
from gymnasium import spaces

from hwm.bridges.rollout import object_names, skill_names
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.records.pictures.painter import ScenePainter
from hwm.robot.robot_file import load_robot
from hwm.skills.library import Skills
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import Problem
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Scene, WorldState

FAR = 10.0  # [m] and [rad]: a bound on observations that nothing comes near.


class _Closable(Protocol):
    """What `EpisodeEnv` needs of an episode: that it can be closed."""

    @property
    def close(self) -> Callable[[], object]: ...


_Episode = TypeVar("_Episode", bound=_Closable)


class EpisodeEnv(gymnasium.Env[dict[str, Array], Array], Generic[_Episode], ABC):
    """The base of hwm's Gymnasium environments, which opens one episode for each `reset`.

    `reset(seed=n)` gives the scene of `hwm.run(task, seed=n)`. A copy or a pickle has no episode until it is
    reset.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / PERIOD)}

    def __init__(self, task: Problem, settings: Settings, render_mode: str | None, **own: Any) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode cannot be {render_mode!r}.", hint="Choose 'rgb_array' or None.")
        self._task, self._settings, self.render_mode, self._own = task, settings, render_mode, own
        scene = settings.environment.scene if settings.environment is not None else None
        self._scene = (
            scene
            or lay_out(task, load_robot(settings.robot or task.spec.robot), np.random.default_rng(0)).scene
        )
        self.object_names = object_names(self._scene)
        """In `subgoal`, object k is k + 1, and 0 is none or the table."""
        self.skill_names = skill_names(Skills(settings.skills), self._scene.robot)
        """In `subgoal`, skill k is k + 1."""
        self._far = FAR if not self._scene.robot.shared else float(self._scene.robot.upper.max())
        self._episode: _Episode | None = None
        self._end_episode: Callable[[], object] = lambda: None
        self._painter: ScenePainter | None = None

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()], dict[str, Any]]:
        again = partial(type(self), self._task, self._settings, self.render_mode, **self._own)
        return again, (), {"spec": self.spec}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        self._episode = self._begin(int(self.np_random.integers(2**31)) if seed is None else seed)
        self._end_episode = weakref.finalize(self, self._episode.close)  # Also if nobody closes it.
        return self._turn(self._episode)

    def render(self) -> Any:
        if self.render_mode is None or self._episode is None:
            return None
        scene, state = self._truth(self._episode)
        self._painter = self._painter or ScenePainter(scene)
        return self._painter.picture(state, (480, 360))

    def close(self) -> None:
        self._end_episode()
        self._episode = self._painter = None

    @abstractmethod
    def _begin(self, seed: int) -> _Episode: ...

    @abstractmethod
    def _turn(self, episode: _Episode) -> tuple[dict[str, Array], dict[str, Any]]:
        """Return the episode's present observation and info."""

    @abstractmethod
    def _truth(self, episode: _Episode) -> tuple[Scene, WorldState]: ...

    def _checked(self, action: Array) -> Array:
        shares, (count,) = np.asarray(action, dtype=float), self.action_space.shape or (0,)
        if shares.shape != (count,) or not np.isfinite(shares).all():
            raise InputError(f"An action is {count} finite numbers, not {action!r:.120}.")
        return np.clip(shares, -1, 1)

    def _box(self, *shape: int) -> spaces.Box:
        return spaces.Box(-self._far, self._far, shape)

    def _subgoals(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete([len(self.skill_names) + 1, *[len(self.object_names) + 1] * 2])
