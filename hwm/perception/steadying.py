"""What is known of a pose besides one faulty look: things stay where they are, and they rest on something."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.perception.fitting import NOISY, refine
from hwm.world.scene import Belief, Scene

_UNMOVED = 2.0  # Times the noise that a fit may lie from the expected pose, by chance.
_TRUST = 0.4  # The weight of a new look against all before it. Its errors are alike over many pixels.
_RESTS = 2.5  # Times the noise that an underside may seem to be above or in what it stands on.
_RIM = 0.003  # [m] that stand for the noise where it is the outline of a thing that is in doubt.
_STEP = 0.0005  # [m] between the heights that are tried.
_UPRIGHT = 0.02  # [rad]
_SLIDING = np.array([0.004, 0.004, 1e-5, 1e-4, 1e-4, 0.1])  # As in `fitting`, with the height held too.
_FEET = 12


def steadied(
    scene: Scene, belief: Belief, expected: Belief, clouds: Mapping[str, Array], noise: float
) -> Belief:
    """Improve the poses that have just been fitted to `clouds`, from the lowest up."""
    for name in sorted(clouds, key=lambda name: belief.poses[name].position[2]):
        pose, before = belief.poses[name], expected.poses.get(name)
        if (
            not expected.is_in_a_hand(name)
            and (drop := _drop(scene, belief, name, _RESTS * max(noise, _RIM))) is not None
        ):
            pose = refine(
                belief.shape(scene, name), clouds[name], pose.shifted((0, 0, -drop)), _SLIDING, noise
            ).pose
            before = before and before.shifted((0, 0, pose.position[2] - before.position[2]))
        belief = replace(belief, poses={**belief.poses, name: blended(pose, before, noise)})
    return belief


def blended(fitted: Pose, expected: Pose | None, noise: float) -> Pose:
    """A fitted pose drawn towards the expected one, unless they differ by more than the noise explains."""
    if expected is None or noise <= NOISY or fitted.distance(expected) > _UNMOVED * noise:
        return fitted
    return fitted.shifted((1 - _TRUST) * (expected.position - fitted.position))


def _drop(scene: Scene, belief: Belief, name: str, most: float) -> float | None:
    """How far down an upright thing has to go to stand on something, if that is at `most` either way."""
    pose = belief.poses[name]
    if pose.tilt > _UPRIGHT:
        return None
    surface = pose.apply(belief.shape(scene, name).surface)
    feet = surface[surface[:, 2] < surface[:, 2].min() + _STEP]
    # Drawn in a little, they miss a wall that it stands against.
    feet = feet.mean(axis=0) + 0.7 * (feet[spread_out(feet, _FEET)] - feet.mean(axis=0))
    drops = np.arange(-most, most, _STEP)
    lines = (feet - drops[:, None, None] * np.array([0, 0, 1])).reshape(-1, 3)
    touches = (
        Solids(scene, belief, [name, *belief.in_hands]).gaps(lines).reshape(len(drops), -1).min(axis=1)
        < _STEP / 2
    )
    return float(drops[touches.argmax()]) if touches.any() and not touches[0] else None
