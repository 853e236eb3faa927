"""Rollouts: what a hand without an arm is told to do in an imagined world, and what comes of it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import GRAVITY
from hwm.world.scene import Belief

PERIOD = 0.05
"""The time from one pose of a motion to the next, in [s]. The MPC solves as often."""
STILL = 0.0002
"""The way of a thing at rest in one period, at most, in [m]. It is under the speed that the judge takes for rest."""
HEADROOM = 0.85
"""The share of each limit that a timed motion uses. The rest is for correcting errors."""
# A thing whose velocity changes by more than this in one period has met something. Gravity does half as much.
_JOLT = 2 * GRAVITY * PERIOD  # [m/s]
# A compliant hand gives way by this for each newton too many.
# It is a pad's own give. With more, it would chatter.
_GIVE = 3e-5  # [m/N]
_MOST_GIVE = 0.003  # [m] in one period, so that a knock does not throw the hand back.
_RETURN = 0.0004  # [m] in one period, which adds no more force than a pad's give takes up.
_HELD_UP = 18.0  # [N] too many, from which the way waits. Less is taken up as it goes on.
_MOST_WAITS = 3  # Periods in a row. What has not eased by then is a load, and no jam.


@dataclass(frozen=True, eq=False)
class HandMotion:
    """A timed motion of the hand alone."""

    poses: Array
    """The tool's matrix at the start and after each period, (T + 1, 4, 4)."""
    openings: Array
    """What the fingers are told in each period, (T,)."""
    marks: tuple[int, ...]
    """The numbers of the poses at which the state is wanted."""
    presses: Array
    """For each period, the force beyond which the hand gives way, in [N]. It may be infinite."""


@dataclass(frozen=True, eq=False)
class Rollout:
    """What a motion does, with every loose body free. A body that has not moved keeps its very pose."""

    marked: tuple[Belief, ...]
    """The state at each of the motion's marks."""
    end: Belief
    """The state once all has come to rest, or has been waited for long enough."""
    is_at_rest: bool
    force: float
    """The greatest net force on the hand, in [N]."""
    impact: float
    """The greatest speed at which a thing landed or was struck, in [m/s]."""
    touched: frozenset[str]
    """What the hand has pressed on."""
    tracks: Mapping[str, Array]
    """For each loose body, the place of its centre of mass and its quaternion in each period, (T, 7)."""
    periods: tuple[int, ...]
    """The rows of those at which the marks were reached. A hand that presses too hard is late."""

    @property
    def moving(self) -> set[str]:
        """The loose bodies that still move at the end."""
        return {name for name, track in self.tracks.items() if np.ptp(track[-2:, :3], axis=0).max() >= STILL}


def impact_speeds(positions: Array) -> Array:
    """From the places of N things in each period, (T, N, 3): how fast each lands or is struck, or 0, (T - 2, N)."""
    velocities = (positions[1:] - positions[:-1]) / PERIOD
    speeds = np.linalg.norm(velocities, axis=2)
    is_jolt = np.linalg.norm(velocities[1:] - velocities[:-1], axis=2) > _JOLT
    return np.maximum(speeds[:-1], speeds[1:]) * is_jolt


def release_period(share: float | None, periods: int) -> float:
    """The first period of a way in which the fingers are told to open, given the share of its time."""
    return math.inf if share is None else round(share * periods)


class Compliance:
    """A hand on a timed way that presses too hard moves aside, and its way waits a moment for that."""

    def __init__(self) -> None:
        self.offset = np.zeros(3)
        """How far it has moved aside, in [m]."""
        self._waited, self._felt = 0, np.zeros(3)

    def goes_on(self, force: Array, most: float) -> bool:
        """Give way to the `force` that is felt after a period, beyond `most`. False if the way is to wait."""
        # Pads damp, so a force falls as soon as the hand yields. Alone, each reading would make it chatter.
        force, self._felt = (force + self._felt) / 2, force
        size = float(np.linalg.norm(force))
        if size > most:
            self.offset = self.offset + force / size * min(_GIVE * (size - most), _MOST_GIVE)
        # It comes back, as on a spring, wherever that does not press it harder into what it feels.
        back = -self.offset if size <= most else force * (self.offset @ force) / size**2 - self.offset
        self.offset = self.offset + back * _RETURN / max(float(np.linalg.norm(back)), _RETURN)
        self._waited = (self._waited + 1) % (_MOST_WAITS + 1) if size > most + _HELD_UP else 0
        return not self._waited
