"""How an arm holds itself, and its load, while the base drives."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import FARTHEST, SAME_TURN, TRANSIT_MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import LEANING_STEPS
from hwm.robot.mobile import PLANAR, MobileRobot
from hwm.sampling.counts import MANY, MULTITUDE
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, turns

_STEPS = np.array([-1, 0, 1])
_OUT = 1 + _STEPS / 2  # Shares of how far from the arm's axis the hand is at home.
_UP = _STEPS * FARTHEST / 2  # [m] from its height there.
_BEARINGS = (0.0, EIGHTH_TURN, -EIGHTH_TURN)  # [rad] from straight ahead.
_EFFORT = 0.02  # [m] of width that a radian less of a joint's motion is worth.
_FREE_WIDTH = TRANSIT_MARGIN  # Beyond the chassis's radius, that costs nothing: the spheres stand so proud.


def profile_of(near: Surroundings, joints: Array) -> Array:
    """What the chassis, the arm and its load sweep as the base turns: rows of a bottom, a top and a radius."""
    robot = near.robot
    assert isinstance(robot, MobileRobot)
    x, y, z, radii = near.swept(np.append(np.zeros(PLANAR), joints[PLANAR:])[None])[0].T
    return np.vstack([robot.chassis.profile, np.column_stack([z - radii, z + radii, np.hypot(x, y) + radii])])


def tucks(near: Surroundings, joints: Array) -> list[Array]:
    """Postures to drive in, the narrowest and nearest first. A load stays the way up that it is."""
    robot = near.robot
    assert isinstance(robot, MobileRobot)
    narrow = robot.chassis.profile[:, 2].max() + _FREE_WIDTH

    def cost(posture: Array) -> float:
        width = max(narrow, profile_of(near, posture)[:, 2].max())
        return float(width + _EFFORT * np.abs(posture - joints).max())

    postures = [joints, *([robot.home] if near.load is None else ()), *_drawn_in(robot, joints, near.load)]
    return [posture for posture in sorted(postures, key=cost) if not near.folds(posture)]


def folded(near: Surroundings, joints: Array) -> Array:
    """A posture that stands out less over the chassis, found by ever smaller random steps from `joints`.

    It may take the hand anywhere, as only a narrow way calls for. A load stays the way up that it is.
    """
    robot, rng = near.robot, np.random.default_rng(0)
    assert isinstance(robot, MobileRobot)
    narrow, start = robot.chassis.profile[:, 2].max(), robot.tool(joints)

    def overhang(posture: Array) -> float:
        return float(np.linalg.norm(np.maximum(profile_of(near, posture)[:, 2] - narrow, 0), ord=3))

    least, play = overhang(joints), np.minimum(SAME_TURN, (robot.upper - robot.lower) / MANY) * robot.planned
    for size in np.geomspace(EIGHTH_TURN, SAME_TURN, MULTITUDE):
        step = size * rng.normal(size=len(joints)) * rng.integers(2, size=len(joints)) * robot.planned
        stepped = np.clip(joints + step, robot.lower + play, robot.upper - play)
        tried: Array | None = stepped
        if near.load is not None:
            hand = robot.tool(stepped)
            level = Pose.at(hand.position, (hand @ start.inverse()).yaw) @ Pose.of((0, 0, 0), start.rotation)
            tried = robot.follow(level, stepped)
        if tried is not None and (own := overhang(tried)) < least and _is_clear(near, tried):
            joints, least = tried, own
    return joints


def _is_clear(near: Surroundings, joints: Array) -> bool:
    return not near.folds(joints) and bool(near.gaps(joints[None])[0].min() > TRANSIT_MARGIN)


def _drawn_in(robot: MobileRobot, joints: Array, load: str | None) -> Iterator[Array]:
    home = robot.stance.inverse() @ robot.tool(robot.home)
    now = robot.stance.inverse() @ robot.tool(joints)
    out, _, height = home.position
    rotation = (home if load is None else now).rotation
    for share, up, bearing, turn in product(_OUT, _UP, _BEARINGS, turns(QUARTER_TURN)):
        place = Pose.at((0, 0, 0), bearing).apply(np.array([share * out, 0, height + up]))
        hand = robot.stance @ Pose.at(place, bearing + turn) @ Pose.of((0, 0, 0), rotation)
        if (posture := robot.follow(hand, robot.swung(bearing), LEANING_STEPS)) is not None:
            yield posture
