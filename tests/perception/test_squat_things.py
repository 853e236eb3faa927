"""A thing that is about as tall as it is wide fits a few noisy points about as well on its side."""

import math

import numpy as np

from hwm.geometry import catalog
from hwm.geometry.pose import Pose, rotation_about
from hwm.geometry.stability import TOPPLED
from hwm.perception.fitting import estimate_pose

NOISE = 0.005


def tilts_after_looks(height, truth, count, noise):
    """Of a can that is expected to stand upright, in each of some looks at its upper part."""
    can, upright = catalog.cylinder(np.array([0.044, 0.044, height])), Pose.at((0.5, 0, height / 2))
    rng, surface = np.random.default_rng(0), (truth or upright).apply(can.surface)
    shown = surface[surface[:, 2] > 0.02]
    clouds = (rng.choice(shown, count) + rng.normal(0, noise, (count, 3)) for _ in range(40))
    return np.array([estimate_pose(can, cloud, upright, NOISE).pose.tilt for cloud in clouds])


def test_it_does_not_turn_over_on_the_spot():
    assert tilts_after_looks(0.05, None, 30, 1.5 * NOISE).max() < TOPPLED


def test_a_can_that_has_fallen_is_still_seen_to_lie():
    fallen = Pose.of((0.57, 0, 0.022), rotation_about((0, math.pi / 2, 0)))
    assert tilts_after_looks(0.1, fallen, 150, NOISE).min() > math.pi / 4
