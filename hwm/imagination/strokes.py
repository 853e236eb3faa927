"""Strokes: the few keyframes that the optimiser varies. A stroke has no kind, and no name for what it does."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.world.scene import WorldState

LEGS = 3
"""Of a way that is drawn, beside those that only bring the hand up to a thing."""
LONGEST = 0.4
"""Of a stroke, in [m]. Over a longer one, a pushed thing strays too far for it to be worth imagining."""
STAND_OFF = 0.006
"""From the hand to a thing at the start of a stroke, in [m]."""
ACCELERATION = 8.0
"""Of the tool on a stroke, in [m/s^2]. A grip bears that beside gravity. The joints may allow less."""
SLOWEST = 0.03
"""The least speed of a stroke, in [m/s]. At it, a stiff hand can still give way in time."""
SCALES = (0.25, 1.0, 2.0)
"""Of a variation: to finish, to improve, and to get over a ridge."""
# The sizes of a variation, at a scale of 1.
_SHIFT = 0.012  # [m] of the start.
_TURN = 0.15  # [rad]
_STRETCH = 0.25  # Of a leg's length, and of the speed.
_RELEASE = 0.06  # Of the stroke's time.
_CUT_SHORT = 0.15  # The chance that its last leg is shortened.
_VARIED = 0.4  # The chance of each number to be varied. A contact depends on many, so most are left alone.


@dataclass(frozen=True, eq=False)
class Stroke:
    """One point of the hand, or of what it holds, goes along a few straight legs while the hand turns about it."""

    anchor: str
    """The body that the start is measured from, so that a stroke still fits after the next look."""
    start: Array
    """Of that point, from the anchor's position."""
    rotation: Array
    """Of the hand at the start, (3, 3)."""
    point: Array
    """In the tool's frame."""
    legs: Array
    """Rows of a shift and a rotation vector, along the world's axes, (L, 6)."""
    speed: float
    """In [m/s]."""
    opening: float
    """Of an empty hand, in [m]."""
    release: float | None = None
    """The share of its time after which what is held is let go."""
    aim: Array | None = None
    """Where that is then to fly to, if its moment is to be chosen for that."""
    pinches: bool = False
    """Whether the empty hand closes at the start, and opens again at the end."""

    def hands(self, state: WorldState) -> list[Pose]:
        """The tool's pose at the start, and at the end of each leg."""
        place, rotation = state.poses[self.anchor].position + self.start, self.rotation
        hands = [Pose.of(place - rotation @ self.point, rotation)]
        for leg in self.legs:
            place, rotation = place + leg[:3], rotation_about(leg[3:]) @ rotation
            hands.append(Pose.of(place - rotation @ self.point, rotation))
        return hands

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.legs[:, :3], axis=1).sum())

    def varied(self, rng: np.random.Generator, scale: float) -> Stroke:
        """A stroke close by. Now and then all of it is turned or stretched, which keeps a straight one straight."""

        def noise(*shape: int) -> Array:
            return scale * rng.standard_normal(shape) * (rng.random(shape) < _VARIED)

        legs, about_z = self.legs.copy(), rotation_about((0, 0, _TURN * noise(1)[0]))
        legs[:, :3] = legs[:, :3] @ about_z.T * math.exp(_STRETCH * noise(1)[0])
        if rng.random() < 0.5:
            lengths = np.linalg.norm(legs[:, :3], axis=1, keepdims=True)
            legs[:, :3] += (
                _STRETCH * (lengths + _SHIFT) * noise(len(legs), 3) * (rng.random((len(legs), 1)) < 0.6)
            )
            legs[:, 3:] += _TURN / 2 * noise(len(legs), 3) * (rng.random() < 0.3)
        if self.aim is None and rng.random() < _CUT_SHORT:
            legs[-1] *= rng.random()
        tilt = rotation_about(_TURN * noise(3) * (rng.random() < 0.3))
        is_free = not self.pinches  # A grasp is left as it was found.
        return replace(
            self,
            start=self.start + _SHIFT * noise(3) * (1, 1, 0.5) * is_free,
            rotation=tilt @ about_z @ self.rotation if is_free else self.rotation,
            aim=None if self.aim is None else self.aim + 2 * _SHIFT * noise(3) * (1, 1, 0),
            legs=legs,
            speed=max(SLOWEST, self.speed * math.exp(_STRETCH * noise(1)[0])),
            release=self.release and float(np.clip(self.release + _RELEASE * noise(1)[0], _RELEASE, 1)),
        )


def unit(vector: Array) -> Array:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
