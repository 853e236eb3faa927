"""Runs one of robomimic's own scripts, with hwm's environment for its rollouts.

    python -m hwm.robomimic train --config bc.json --dataset towers.hdf5

robomimic has a fixed list of environments, and its wrapper for Gym's takes only flat observations of the old API.
"""

from __future__ import annotations

import importlib.util
import runpy
import sys
from typing import Any

import numpy as np

import hwm.gym
from hwm.bridges.rollout import object_state
from hwm.geometry.pose import Array

_GYM = 2  # The kind of environment that an export's `env_args` name.
_ROBOMIMICS_OWN = (
    "render",
    "render_offscreen",
    "use_image_obs",
    "use_depth_obs",
    "lang",
    "postprocess_visual_obs",
)


class RobomimicEnv:
    """`Manipulation-v0` with the methods that robomimic calls. As in robosuite, `object` is the true state."""

    type, version, rollout_exceptions = _GYM, None, ()

    def __init__(self, env_name: str, **keywords: Any) -> None:
        self.name = env_name
        self._keywords = {key: value for key, value in keywords.items() if key not in _ROBOMIMICS_OWN}
        self.base_env = hwm.gym.manipulation_env(render_mode="rgb_array", **self._keywords)
        self.action_dimension = int(np.prod(self.base_env.action_space.shape or ()))
        self._seen: dict[str, Array] = {}
        self._succeeded = False

    def reset(self) -> dict[str, Array]:
        """Begin an episode. Its seed comes from numpy's global generator, which robomimic seeds."""
        self._seen, _ = self.base_env.reset(seed=int(np.random.randint(2**31)))
        self._succeeded = False
        return self.get_observation()

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, dict[str, Any]]:
        self._seen, reward, self._succeeded, truncated, info = self.base_env.step(action)
        return self.get_observation(), reward, self._succeeded or truncated, info

    def get_observation(self) -> dict[str, Array]:
        return {**self._seen, "object": object_state(self.base_env.trace)}

    def is_success(self) -> dict[str, bool]:
        return {"task": self._succeeded}

    def render(self, mode: str = "rgb_array", height: int = 360, width: int = 480, **_: Any) -> Array:
        from PIL import Image, ImageOps

        return np.asarray(ImageOps.pad(Image.fromarray(self.base_env.render()), (width, height)))

    def get_state(self) -> dict[str, Any]:
        """An episode cannot be set to a state, so this is only a record."""
        return {"states": object_state(self.base_env.trace)}

    def reset_to(self, state: dict[str, Any]) -> dict[str, Array]:
        """robomimic calls this with the state that it has just got."""
        if not np.array_equal(state["states"], object_state(self.base_env.trace)):
            raise hwm.InputError(
                "hwm's world cannot be set to a state.", hint="Reset it, and play the actions."
            )
        return self.get_observation()

    def serialize(self) -> dict[str, Any]:
        return {"env_name": self.name, "type": self.type, "env_kwargs": dict(self._keywords)}

    def __repr__(self) -> str:
        return f"{self.name} {self._keywords}"


def main(arguments: list[str]) -> None:
    if importlib.util.find_spec("robomimic") is None:
        sys.exit(
            "error: robomimic is not installed. Install it and hwm, with the extra `gym`, into one environment."
        )
    script = f"robomimic.scripts.{arguments[0].removesuffix('.py')}" if arguments else None
    if script is None or importlib.util.find_spec(script) is None:
        sys.exit(
            "usage: python -m hwm.robomimic SCRIPT [ITS OPTIONS], where SCRIPT is train or run_trained_agent"
        )
    kinds: Any = importlib.import_module("robomimic.utils.env_utils")
    usual = kinds.get_env_class
    importlib.import_module("robomimic.envs.env_base").EnvBase.register(RobomimicEnv)
    kinds.get_env_class = lambda **which: (
        RobomimicEnv if kinds.get_env_type(**which) == _GYM else usual(**which)
    )
    sys.argv = arguments
    runpy.run_module(script, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(sys.argv[1:])
