"""What the fingers would feel. KinDER's observations have neither their gap nor any force."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.geometry import catalog
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Scene, WorldState, handle_frame

# [m/s] of the gap. That is a little under the real one's, so the agent never moves off too early.
_SPEED = 0.16
_GIVE = 0.01  # [m] by which a held thing may seem wider than the gap.


class Fingers:
    """They go where they are told, and stop at a thing or a handle that the observations have between the pads."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self.opening = scene, scene.robot.max_opening
        joints = {name: scene.bodies[name].shape.joint for name in scene.jointed}
        handles = {name: joint.handle_size for name, joint in joints.items() if joint is not None}
        self._handles = {name: catalog.box(np.array(size)) for name, size in handles.items() if any(size)}
        self.squeezed: str | None = None

    def follow(self, told: float, state: WorldState, seconds: float) -> None:
        scene, gripper, hand = self._scene, self._scene.robot.gripper, state.tool(self._scene)
        goal = min(told, gripper.max_opening)
        room, back = self.opening + _GIVE, hand.inverse()
        self.opening += max(-_SPEED * seconds, min(_SPEED * seconds, goal - self.opening))
        state = replace(state, poses={**scene.fixtures, **state.poses})
        solids = {name: (scene.bodies[name].shape, state.poses[name]) for name in scene.movable}
        solids |= {name: (bar, handle_frame(scene, state, name)) for name, bar in self._handles.items()}
        closings = (
            (name, gripper.closed_on(shape, back @ pose, room))
            for name, (shape, pose) in solids.items()
            if told == SQUEEZE and pose.distance(hand) < np.linalg.norm(shape.size) / 2 + gripper.max_opening
        )
        widths = {name: closed[0] for name, closed in closings if closed and closed[0] >= self.opening}
        self.squeezed = max(widths, key=widths.__getitem__, default=None)
        self.opening = widths.get(self.squeezed or "", self.opening)

    @property
    def held(self) -> str | None:
        return None if self.squeezed in self._handles else self.squeezed
