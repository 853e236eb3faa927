"""The way that a hand goes while it leads a drawer or a door."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.world.keyframe import displaced
from hwm.world.scene import Belief, Scene, handle_frame

_STATIONS = 7
_GAP = 0.002  # [m] that the hand keeps from things.
_BLOCKED = 1e-3
_DOOR = 0.1  # [m] from a hinge, beyond which a handle is no knob.


class Course:
    """Where a handle passes on its way to the share `end` of its travel, and what stands there."""

    def __init__(self, scene: Scene, belief: Belief, name: str, end: float) -> None:
        shares = np.linspace(belief.travel[name], end, _STATIONS).tolist()
        states = [displaced(scene, belief, {}, {name: max(0.0, share)}) for share in shares]
        frames = [handle_frame(scene, name, share) for share in shares]
        self._shifts = [frame @ frames[0].inverse() for frame in frames]
        self._fixed = [Solids(scene, state, scene.movable) for state in states]
        self._loose = [Solids(scene, state, scene.fixtures) for state in states]
        self._pressing = _STATIONS - 1 if end < 0 else None  # Past the stop, the hand is meant to touch.
        self._order = [0, *range(_STATIONS - 1, 0, -1)]  # The ends are the likeliest to be blocked.
        self._robot, self._points = (
            scene.robot,
            cache(lambda opening: scene.robot.gripper.surface(opening)[::2]),
        )
        turn = frames[0].angle(frames[-1])
        self.follows = (1.0, 0.3) if turn > 0.5 and frames[0].distance(frames[-1]) > _DOOR * turn else (1.0,)
        """Shares of a door's turn for the hand to make. Few arms can follow all of it, and fingers can pivot."""
        turns = [rotation_vector(shift.rotation) for shift in self._shifts]
        self._turns = {share: [rotation_about(share * each) for each in turns] for share in self.follows}

    def rated(self, start: Pose, pivot: Array, follow: float, opening: float) -> tuple[float, list[Pose]]:
        """How promising a way is, and the hand at each station, if that stays on the point `pivot` of the part.

        It gets 0 if a fixture is met. What is loose could be moved, so a way that only that blocks gets a little.
        """
        points, hands, ease = self._points(round(opening, 3)), [], 1.0
        for index in self._order:
            turn = self._turns[follow][index]
            hand = Pose.of(
                self._shifts[index].apply(pivot) + turn @ (start.position - pivot), turn @ start.rotation
            )
            if index != self._pressing and self._fixed[index].gap(cloud := hand.apply(points), _GAP) <= _GAP:
                return 0.0, [start]
            if index != self._pressing and ease == 1 and self._loose[index].gap(cloud, _GAP) <= _GAP:
                ease = _BLOCKED
            hands.append(hand)
        hands = [hands[k] for k in np.argsort(self._order)]
        return ease * (1.0 if self._is_in_reach(hands) else _BLOCKED**2), hands

    def _is_in_reach(self, hands: Sequence[Pose]) -> bool:
        robot = self._robot
        for turn in (Pose(), *robot.gripper.symmetries):
            joints: Array | None = robot.follow(hands[0] @ turn, robot.home, lean=10)
            for hand in hands[1:]:
                joints = None if joints is None else robot.follow(hand @ turn, joints)
            if joints is not None:
                return True
        return False
