"""What moves in a rollout whatever the hand does, as a thing does that rocks, or whose support is hidden."""

from __future__ import annotations

import numpy as np

from hwm.collision.tolerances import SAME_TURN, STEP
from hwm.geometry.pose import Array
from hwm.sampling.counts import SEVERAL
from hwm.world.protocols import Twin
from hwm.world.rollouts import HandMotion
from hwm.world.scene import Belief


def standing_still(hand: Array, opening: float) -> HandMotion:
    """For long enough that what is going to fall has begun to."""
    return HandMotion(
        np.array([hand] * (SEVERAL + 1)), np.full(SEVERAL, opening), (), np.full(SEVERAL, np.inf)
    )


def restless(twin: Twin, start: Belief, motion: HandMotion) -> set[str]:
    """The things that move while the hand stays where a motion begins."""
    rollout = twin.rolled_out(start, standing_still(motion.poses[0], motion.openings[0]))
    # A short fall is over while a grip builds up, which is before the tracks begin.
    return {
        name
        for name, track in rollout.tracks.items()
        if np.linalg.norm(np.ptp(track[:, :3], axis=0)) > STEP
        or rollout.end.poses[name].distance(start.poses[name]) > STEP
        or rollout.end.poses[name].lean(start.poses[name]) > SAME_TURN
    }
