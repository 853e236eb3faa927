"""The record of what truly happened."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import Robot
from hwm.world.arms import command_row, idle_hands
from hwm.world.protocols import Command, Senses
from hwm.world.scene import HandState, Scene, WorldState
from hwm.world.subgoal import Subgoal


@dataclass
class Trace:
    """The true state at every control tick. Row t's command is the one that led to it."""

    time: list[float] = field(default_factory=list)
    joints: list[Array] = field(default_factory=list)  # Of the first arm, as `opening` and `held` are.
    opening: list[float] = field(default_factory=list)
    commands: list[Array] = field(default_factory=list)  # All joint targets, then each opening.
    poses: list[Array] = field(default_factory=list)  # Of `Scene.movable`.
    travel: list[list[float]] = field(default_factory=list)  # Of `Scene.jointed`.
    held: list[str | None] = field(default_factory=list)
    idle_hands: list[Mapping[str, HandState]] = field(default_factory=list)  # The other arms'.
    announcements: list[tuple[int, str, Subgoal]] = field(default_factory=list)
    """The row, `begin` or `end`, and the subgoal: disturbances are timed by them, so a replay needs them."""
    native: Mapping[str, Array] = field(default_factory=dict)
    """What repeats the run in the task's own simulator."""

    def add(
        self,
        robot: Robot,
        senses: Senses,
        command: Command,
        poses: Array,
        travel: list[float],
        held: Mapping[str, str | None],
    ) -> None:
        self.joints.append(senses.joints)
        self.opening.append(senses.opening)
        self.commands.append(command_row(robot, command))
        self.poses.append(poses)
        self.travel.append(travel)
        self.held.append(held[robot.hand])
        self.idle_hands.append(idle_hands(robot, senses, held))
        self.time.append(senses.time)  # Last, so that an interrupted row is not counted.

    def state(self, scene: Scene, row: int) -> WorldState:
        poses = dict(zip(scene.movable, map(Pose.from_array, self.poses[row]), strict=True))
        travel = dict(zip(scene.jointed, self.travel[row], strict=True))
        return WorldState(
            self.joints[row],
            self.opening[row],
            {**scene.fixtures_at(travel), **poses},
            travel,
            self.held[row],
            hand=scene.robot.every_arm[0].hand,
            idle_hands=self.idle_hands[row],
        )

    def is_in_a_hand(self, name: str, row: int) -> bool:
        return name == self.held[row] or any(name == own.held for own in self.idle_hands[row].values())

    def states(self, scene: Scene, first: int) -> list[WorldState]:
        """Return the true state at each row from `first` to the last."""
        return [self.state(scene, row) for row in range(first, len(self.time))]
