"""Finding a posture for an arm to start from: over the table, pointing down, and able to get to all of it."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import Robot, hand_rotation
from hwm.robot.basing import has_wheels
from hwm.robot.tree import Tree

_SEEDS, _LEAST = 40, 0.02
_SUNK = 0.01  # [m] that a link may lie under the table's top, since collision shapes are rough.
_ABOVE = (
    (0.4, 0.45),
    (0.4, 0.35),
    (0.3, 0.3),
    (0.55, 0.45),
    (0.22, 0.22),
    (0.7, 0.5),
    (0.15, 0.15),
)  # [m] out and up.
# Of its span, for an arm too small or too large for those.
_SHARES = ((0.6, 0.6), (0.6, 0.4))
_OVERLAP = 0.05  # [m] by which two links' spheres, which stand out, may overlap before the links meet.
# [rad] from straight down, outwards. A wrist that bends little points straight down only just over the table,
# where the hand would hide things and be in their way.
_PITCHES = (0.0, math.radians(30), math.radians(60))


def find_home(robot: Robot) -> Array | None:
    """Search for a good home configuration. Return None if the hand cannot point down anywhere over the table.

    The hand is high over the table, and leans outwards only if it has to. The robot's own `home` is not used.
    """
    fitted = robot.span * np.array(_SHARES)
    for attempt, (spots, pitch) in enumerate(product((np.array(_ABOVE), fitted), _PITCHES)):
        home = _best_posture(robot, spots, hand_rotation(pitch) @ hand_rotation(0).inverse())
        # A home that leans, or is very close by, does not show that the arm can work on the table.
        if home is not None and (not attempt or any(replace(robot, home=home).reach)):
            return home
    return None


def _best_posture(robot: Robot, spots: Array, slant: Pose) -> Array | None:
    """The best posture with the hand at one of `spots`, and turned by `slant` from straight down, if there is any."""
    low, high = np.maximum(robot.lower, -math.pi), np.minimum(robot.upper, math.pi)
    low, high = np.where(low < high, low, robot.lower), np.where(low < high, high, robot.upper)
    seeds = np.random.default_rng(0).uniform(low, high, (_SEEDS, len(low)))
    best: tuple[float, Array | None] = (-math.inf, None)
    centred = replace(robot, home=(low + high) / 2)
    neighbours = set.intersection(
        *(_meeting(robot, seed) for seed in seeds)
    )  # Bulky ones always seem to meet.
    for (out, up), yaw in product(spots, (0.0, math.pi)):
        hand, found = robot.stance @ Pose.at((out, 0, up)) @ slant @ hand_rotation(0, yaw), list[Array]()
        for joints in (centred.follow(hand, seed, lean=25) for seed in seeds):
            if joints is not None and all(np.abs(joints - other).max() > 0.4 for other in found):
                found.append(joints)
                if _meeting(robot, joints) <= neighbours:
                    merit = _merit(replace(robot, home=joints), out, slant)
                    best = max(best, (merit, joints), key=lambda pair: pair[0])
        if yaw and best[0] > 1:
            break
    return None if best[1] is None else best[1].round(3) + 0.0


def misplacement(robot: Robot) -> str | None:
    """What is wrong with where a bolted robot stands, if that keeps it from any work on the table."""
    tree = Tree(robot.urdf)
    if has_wheels(tree):
        return "the robot stands on the table with its wheels"
    for link in (link for link in robot.urdf.links if link not in robot.grounded and tree.pieces(link)):
        lowest = robot.link_pose(link, robot.home).apply(np.concatenate(tree.pieces(link)))[:, 2].min()
        if lowest < -_SUNK:
            return f"its link {link!r} is {-1000 * lowest:.0f} mm deep in the table"
    return None


def _meeting(robot: Robot, joints: Array) -> set[tuple[int, int]]:
    """The pairs of links, three or more joints apart, whose spheres overlap deeply."""
    centres, radii, links = robot.centres(joints), robot.spheres[:, 3], robot.sphere_links
    overlap = radii[:, None] + radii - np.linalg.norm(centres[:, None] - centres, axis=2)
    first, second = np.nonzero((overlap > _OVERLAP) & (links[:, None] + 3 <= links))
    return set(zip(links[first].tolist(), links[second].tolist(), strict=True))


def _merit(robot: Robot, out: float, slant: Pose) -> float:
    """Score `robot.home`, mostly by how much of the table the hand reaches from it without changing posture."""
    reached, down = [], (robot.stance @ slant).inverse() @ robot.tool(robot.home)
    for share, bearing, yaw in product((0.9, 1.25, 1.6), (-0.9, 0.0, 0.9), (-0.8, 0.8)):
        turn = robot.stance @ Pose.at((0, 0, 0), bearing)
        hand = (turn @ Pose.at((share * out, 0, 0.03), yaw)).matrix.copy()
        hand[:3, :3] = hand[:3, :3] @ down.rotation
        joints = robot.follow(Pose(hand), robot.swung(bearing))
        wrist = (robot.sphere_links > 1) & (robot.sphere_links < len(robot.home))
        height = -1.0 if joints is None else robot.centres(joints)[wrist, 2].min(initial=1.0)
        reached.append(
            (height > _LEAST) * (1 + min(height, 0.3))
        )  # A wrist that stays high passes over more.
    spans = np.minimum(robot.upper - robot.lower, 2 * math.pi)
    room = (np.minimum(robot.home - robot.lower, robot.upper - robot.home) / spans).clip(max=0.4)
    centres = robot.centres(robot.home)
    upright = centres[:, 2].mean() - np.abs(robot.stance.local(centres)[:, 1]).mean()
    return float(
        np.mean(reached)
        + 0.1 * room.min()
        + 0.1 * room.mean()
        + 0.2 * upright
        - 0.004 * np.abs(robot.home).sum()
    )
