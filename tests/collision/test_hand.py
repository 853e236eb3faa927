"""The screens that samplers use agree with the twin, which decides."""

from dataclasses import replace

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import CHECKED_MARGIN, PALM_ROOM
from hwm.robot.arm import hand_rotation
from hwm.sim.twin import BulletTwin


def test_the_hand_fits_where_the_twin_finds_room_and_nowhere_else(tabletop):
    scene, state = tabletop(box=("box", (0.05, 0.05, 0.08), (0.5, 0, 0.04)))
    robot, rng = scene.robot, np.random.default_rng(0)
    cloud, solids, verdicts = HandCloud.of(robot.gripper, 0.06), Solids(scene, state), []
    with BulletTwin(scene) as twin:
        for _ in range(60):
            hand = hand_rotation(0, rng.uniform(-1, 1)).shifted(
                rng.uniform((0.42, -0.1, 0), (0.58, 0.1, 0.1))
            )
            there = replace(state, joints=next(robot.solutions(hand, robot.home)), opening=0.06)
            exact = min(twin.gaps(there, state.poses, 0.05).values(), default=0.05)
            verdicts.append(cloud.fits(solids, [hand]))
            assert exact > -CHECKED_MARGIN if verdicts[-1] else exact < PALM_ROOM
    assert 10 < sum(verdicts) < 50


def test_points_are_contained_where_their_gap_is_negative(tabletop):
    scene, state = tabletop(bowl=("bowl", (0.12, 0.12, 0.05), (0.5, 0, 0.025)))
    solids = Solids(scene, state)
    points = np.random.default_rng(0).uniform((0.42, -0.08, -0.02), (0.58, 0.08, 0.06), (200, 3))
    assert solids.contain(points).tolist() == [solids.gap(point[None]) <= 0 for point in points]
