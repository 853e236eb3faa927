"""Importing KinDER, and the session that hwm calls."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any


def start(folder: Path) -> Session:
    os.environ["DISABLE_AUTO_DYNAMIC3D_SCENES_DOWNLOAD"] = "1"  # Or it fetches 2 GB of scenery.
    os.chdir(folder)  # MuJoCo writes its warnings into a file where it is.
    import kinder

    kinder.register_all_environments()
    return Session()


class Session:
    """One of KinDER's stock environments at a time."""

    def __init__(self) -> None:
        self._name = ""
        self._environment: Any = None
        self._family: Any = None

    def names(self) -> list[str]:
        import gymnasium

        return [
            name[len("kinder/") : -len("-v0")] for name in gymnasium.registry if name.startswith("kinder/")
        ]

    def refusal(self, name: str) -> str:
        """What keeps hwm from reading a task by itself, if anything."""
        inner = self._made(name)
        if not hasattr(inner, "task_config"):
            return "has its goal in code"
        return "" if inner.robot_type == "tidybot" else f"has another robot, the {inner.robot_type}"

    def reset(self, name: str, seed: int) -> dict[str, Any]:
        """The scene's models, the robot, the goal and the first reading."""
        from .dynamic import Dynamic
        from .kinematic import Kinematic

        inner = self._made(name)
        vector, _ = self._environment.reset(seed=seed)
        self._family = Dynamic(inner) if hasattr(inner, "task_config") else Kinematic(inner)
        seen = self._features(vector)
        return self._family.describe(seen) | {"reading": self._family.read(seen) | {"terminated": False}}

    def reweigh(self, seed: int, factor: float) -> dict[str, float]:
        return dict(self._family.reweigh(seed, factor))

    def step(self, action: list[float]) -> dict[str, Any]:
        import numpy as np

        vector, _, terminated, _, _ = self._environment.step(np.array(action, dtype=np.float32))
        return self._family.read(self._features(vector)) | {"terminated": bool(terminated)}

    def _made(self, name: str) -> Any:
        import kinder

        if name != self._name:
            if self._name:
                self._environment.close()
            self._name = ""
            self._environment, self._name = kinder.make(f"kinder/{name}-v0"), name
        return self._environment.unwrapped._object_centric_env

    def _features(self, vector: Any) -> dict[str, dict[str, float]]:
        state = self._environment.observation_space.devectorize(vector)
        return {
            x.name: dict(zip(state.type_features[x.type], map(float, state[x]), strict=True)) for x in state
        }
