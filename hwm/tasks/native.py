"""A simulator that a task comes with, as those of LIBERO and KinDER do. It stands in for hwm's own."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from types import MappingProxyType
from typing import Any, Protocol

from hwm.geometry.pose import Array
from hwm.sim.rendering import Painter
from hwm.world.environment import World


class NativeWorld(World):
    """An episode in a task's own simulator."""

    places: Mapping[str, Sequence[float]] = MappingProxyType({})
    """Where the task's file says that things start: an x, a y, and how far from there each may be."""

    @abstractmethod
    def arrays(self) -> Mapping[str, Array]:
        """What `trajectory.npz` needs for the run to be repeated in that simulator."""

    @abstractmethod
    def report(self) -> Mapping[str, Any]:
        """What `result.json` has under `native`."""


class NativeSimulator(Protocol):
    """Makes episodes in a task's own simulator."""

    @property
    def name(self) -> str: ...

    def world(self, seed: int) -> AbstractContextManager[NativeWorld]:
        """At the start that the seed stands for, with its scene."""

    def copies(self) -> Mapping[str, bytes]:
        """The task's own files, by their names among a run's inputs."""

    @property
    def perception(self) -> str:
        """The one that its protocol gives an agent."""

    @property
    def painter(self) -> Callable[[int], AbstractContextManager[Painter]] | None:
        """Opens one that draws states of a seed's scene. With None, hwm's own does."""
