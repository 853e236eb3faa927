"""What the fingers would feel. KinDER's observations have neither their gap nor any force."""

from __future__ import annotations

from collections.abc import Mapping

from hwm.geometry.pose import Pose
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Scene

_SPEED = (
    0.16  # [m/s] of the gap. That is a little under the real one's, so the agent never moves off too early.
)
_NEAR = 0.4  # [m] from the hand, beyond which no thing's middle is while it is between the fingers.
_GIVE = 0.01  # [m] by which a held thing may seem wider than the gap.


class Fingers:
    """They go where they are told, and stop at a thing that the observations have between the pads."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self.opening = scene, scene.robot.max_opening
        self.held: str | None = None

    def follow(self, told: float, hand: Pose, poses: Mapping[str, Pose], seconds: float) -> None:
        scene, gripper = self._scene, self._scene.robot.gripper
        goal = min(told, gripper.max_opening)
        room, back = self.opening + _GIVE, hand.inverse()
        self.opening += max(-_SPEED * seconds, min(_SPEED * seconds, goal - self.opening))
        near = (name for name, pose in poses.items() if told == SQUEEZE and pose.distance(hand) < _NEAR)
        closings = (
            (name, gripper.closed_on(scene.bodies[name].shape, back @ poses[name], room)) for name in near
        )
        widths = {name: closed[0] for name, closed in closings if closed and closed[0] >= self.opening}
        self.held = max(widths, key=widths.__getitem__, default=None)
        self.opening = widths.get(self.held or "", self.opening)
