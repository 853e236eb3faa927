"""What the network is shown of a belief and a move: a few tokens, each a frame with points and a role."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.skills.library import Skills
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

HAND, SUBJECT, TARGET, PLACEMENT, OTHER = range(5)
"""Roles. Each of the first four also is its token's index; the nearest other bodies follow."""
TOKENS, POINTS = 7, 64
_NEAR = 0.2  # [m]


@dataclass(frozen=True, eq=False)
class NetworkInput:
    """One move in one belief, as the keyframe network sees it."""

    skill: str
    holding: bool
    """Whether the move begins with something in the hand, which then is the subject's token."""
    loose: bool
    """Whether the subject is a body of its own, and not a handle or a button."""
    opening: float
    frames: Array  # (TOKENS, 4, 4), in the world
    points: Array  # (TOKENS, POINTS, 6): x, y, z in the token's frame and r, g, b; zeros where none were seen
    present: Array  # (TOKENS,)
    base: tuple[float, float] = (0.0, 0.0)
    """The x and y at which the robot stands."""

    @property
    def destination(self) -> int | None:
        """The token of the place that the subject goes to."""
        if self.present[PLACEMENT]:
            return PLACEMENT
        return TARGET if self.holding else None

    @property
    def slides(self) -> bool:
        """Whether the subject goes somewhere without being held, and so does not turn with the hand."""
        return self.loose and not self.holding and bool(self.present[PLACEMENT])


def network_input_of(scene: Scene, skills: Skills, belief: Belief, move: Move) -> NetworkInput:
    """No shape, size or mesh goes in: what a thing is like must be read from its points."""
    frames, points = (
        np.tile(belief.base(scene).matrix, (TOKENS, 1, 1)),
        np.zeros((TOKENS, POINTS, 6), np.float32),
    )
    present = np.zeros(TOKENS, bool)

    def fill(token: int, frame: Pose, name: str | None = None) -> None:
        frames[token], present[token] = frame.matrix, True
        if name is not None and name in belief.points:
            seen = belief.points[name]
            points[token] = seen[np.arange(POINTS) % len(seen)]
            points[token, :, :3] = (frame.inverse() @ belief.poses[name]).apply(points[token, :, :3])

    def fill_body(token: int, name: str) -> None:
        fill(token, upright_frame_of(scene, belief, name), name)

    subject, destination = skills.of(move).anchors(scene, belief, move)
    fill(HAND, scene.robot.tool(belief.joints))
    fill(SUBJECT, subject, move.handled)
    if move.target is not None and move.target not in scene.grounds:
        fill_body(TARGET, move.target)
    if move.spot is not None and destination is not None:
        fill(PLACEMENT, destination)
    focus = destination if move.held_before and destination else subject
    others = [
        (focus.distance(belief.poses[n]), n)
        for n in belief.points
        if n in belief.poses and n not in (move.handled, move.target)
    ]
    for token, (distance, name) in enumerate(sorted(others)[: TOKENS - OTHER], start=OTHER):
        if distance < _NEAR:
            fill_body(token, name)
    x, y, _ = belief.base(scene).position
    holding, loose = move.held_before is not None, move.handled in scene.movable
    return NetworkInput(move.kind, holding, loose, belief.opening, frames, points, present, (x, y))
