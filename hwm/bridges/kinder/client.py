"""The client of the KinDER server. KinDER needs another numpy and another pybullet than hwm does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hwm.bridges.process import ServerProcess

_HINT = "`make exam` installs KinDER in a virtual environment of its own."


@dataclass(frozen=True)
class ServerReply:
    """KinDER's reply to a reset or a step."""

    objects: Mapping[str, Mapping[str, float]]
    """KinDER's observation: each object's features, the robot's among them."""
    terminated: bool
    table: Sequence[float] = ()
    """The table's centre and half extents. Only the reply to a reset has them."""


class Examiner(Protocol):
    """What hwm needs of KinDER: the real one's client, or a stand-in in tests."""

    def reset(self, task: str, seed: int) -> ServerReply: ...

    def step(self, action: Sequence[float]) -> ServerReply:
        """An action is three deltas of the base, seven of the arm, and -1 to close or 1 to open."""


class KinderClient(ServerProcess):
    """Starts the KinDER server with the interpreter `python`, and sends it resets and steps."""

    def __init__(self, python: Path) -> None:
        super().__init__("KinDER", python, ["-I", str(Path(__file__).with_name("server.py"))], _HINT)

    def reset(self, task: str, seed: int) -> ServerReply:
        return ServerReply(**self.ask({"reset": task, "seed": seed}))

    def step(self, action: Sequence[float]) -> ServerReply:
        return ServerReply(**self.ask({"step": list(action)}))
