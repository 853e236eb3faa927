"""A world that a user brings, for an episode to be run in."""

from __future__ import annotations

from abc import ABC, abstractmethod

from hwm.world.protocols import Command, Observation, Senses
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Subgoal


class World(ABC):
    """What `hwm.run(task, environment=...)` takes. It needs `sense`, `step` and `truth`; the rest have defaults.

    The agent is handed only its senses, its pictures and its motors. It is never closed by hwm.
    """

    tick: float = 0.05
    """Seconds that one `step` lasts: 0.05, or a whole fraction of it."""
    scene: Scene | None = None
    """The robot and the bodies, if the world has its own and is at its start. Otherwise hwm calls `reset`."""
    over: bool = False
    """Set it to end the episode at once, as when a goal or a limit of steps is reached."""

    def reset(self, scene: Scene, start: WorldState) -> None:  # noqa: B027
        """Build the scene that hwm has laid out from the task and the seed."""

    @abstractmethod
    def sense(self) -> Senses:
        """What the robot feels now."""

    @abstractmethod
    def step(self, command: Command) -> Senses:
        """Let one tick pass, and return what the robot then feels."""

    @abstractmethod
    def truth(self) -> WorldState:
        """The true state, for the judge and the recorder."""

    def observe(self) -> Observation | None:
        """What its cameras see. With None, hwm draws the true state from its own two."""
        return None

    def verdict(self) -> bool | None:
        """Whether the goal is reached. With None, hwm's judge decides from the true state."""
        return None

    def begin(self, subgoal: Subgoal) -> None:  # noqa: B027
        """The agent announces an attempt."""

    def end(self, subgoal: Subgoal) -> None:  # noqa: B027
        """The agent announces that the attempt is over."""
