"""What passes between the agent and the world, and the two services that it is handed."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from hwm.geometry.pose import Array, Pose
from hwm.world.rollouts import HandMotion, Rollout
from hwm.world.scene import Belief, WorldState
from hwm.world.subgoal import Subgoal

SQUEEZE = 0.0
"""The opening that closes the fingers with their full force."""


@dataclass(frozen=True, eq=False)
class Command:
    """Joint targets, to be reached by the end of one control tick, and the gripper's opening."""

    joints: Array
    opening: float
    others: Mapping[str, Command] = field(default_factory=dict)
    """With several arms, the fields above are for the first, and these for the rest, by their hands' names."""


@dataclass(frozen=True, eq=False)
class Senses:
    """What the robot feels."""

    time: float
    joints: Array
    opening: float
    finger_force: float
    """The squeeze on the finger that feels less, in [N]."""
    contact_force: float
    """The net force of everything that touches the robot, in [N]."""
    wrench: Array | None = None
    """That force, and its torque about the tool, along the world's axes, (6,). None without such a sensor."""
    others: Mapping[str, Senses] = field(default_factory=dict)
    """With several arms, the fields above are of the first, and these of the rest, by their hands' names."""


@dataclass(frozen=True, eq=False)
class View:
    """One camera's picture. The camera looks along its z, with x to the right and y down."""

    color: Array  # (H, W, 3), uint8
    depth: Array  # (H, W), [m] along z
    masks: Array | None  # (H, W), indices into `Observation.names`; -1 for the robot and the rest
    world_from_camera: Pose
    focal: float  # [px]
    principal: tuple[float, float]  # (u, v)


@dataclass(frozen=True, eq=False)
class Observation:
    """One look: a view from each camera, the senses at that moment, and the names that masks refer to."""

    senses: Senses
    views: tuple[View, ...]
    names: tuple[str, ...]


class Environment(Protocol):
    """The agent's only access to the world."""

    @property
    def tick(self) -> float:
        """Seconds that one `step` lasts: 0.05, or a whole fraction of it."""

    def sense(self) -> Senses: ...

    def observe(self) -> Observation: ...

    def step(self, command: Command) -> Senses: ...

    def begin(self, subgoal: Subgoal) -> None:
        """Announce an attempt, so that a judge can note whether its preconditions truly hold."""

    def end(self, subgoal: Subgoal) -> None:
        """Announce that the attempt is over. Nothing comes back."""


@dataclass(frozen=True, eq=False)
class Rest:
    """Where a body has come to rest in a scratch world."""

    pose: Pose
    supports: frozenset[str]
    """The bodies that carry it there."""


class Scratch(Protocol):
    """A world built from a state, in which one body moves while the others, but for `ignore`, stand still."""

    def lowered(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Pose | None:
        """The body let straight down until it touches. None if it starts inside something, or finds nothing."""

    def settled(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Rest | None:
        """Where the body comes to rest if it is let go. None if it does not, or leaves the table."""


class Twin(Scratch, Protocol):
    """A second world, built from beliefs."""

    def gaps(self, state: WorldState, names: Collection[str], within: float) -> Mapping[str, float]:
        """Distances under `within` from the robot to the named bodies or keep-out zones."""

    def load_gaps(
        self, state: WorldState, load: str, names: Collection[str], within: float
    ) -> Mapping[str, float]:
        """The same from the body `load`."""

    def rolled_out(self, state: Belief, motion: HandMotion, most_force: float = math.inf) -> Rollout:
        """What a motion of the hand does to the bodies of `state`. It is broken off at a force over `most_force`."""

    def picture(self, state: WorldState, size: tuple[int, int] = (320, 240)) -> Array:
        """An RGB picture of a state, (height, width, 3)."""
