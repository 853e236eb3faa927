"""The near end of the pipe to KinDER, which needs another numpy and another pybullet than hwm does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hwm.bridges.process import ServerProcess

_HINT = "`make exam` installs KinDER in a virtual environment of its own."


@dataclass(frozen=True)
class Answer:
    objects: Mapping[str, Mapping[str, float]]
    """KinDER's observation: each object's features, the robot's among them."""
    terminated: bool
    table: Sequence[float] = ()
    """Its centre and half extents, after a reset."""


class Examiner(Protocol):
    def reset(self, task: str, seed: int) -> Answer: ...

    def step(self, action: Sequence[float]) -> Answer:
        """An action is three deltas of the base, seven of the arm, and -1 to close or 1 to open."""


class KinderClient(ServerProcess):
    """`python` is the interpreter that has KinDER."""

    def __init__(self, python: Path) -> None:
        super().__init__("KinDER", python, ["-I", str(Path(__file__).with_name("server.py"))], _HINT)

    def reset(self, task: str, seed: int) -> Answer:
        return Answer(**self.ask({"reset": task, "seed": seed}))

    def step(self, action: Sequence[float]) -> Answer:
        return Answer(**self.ask({"step": list(action)}))
