"""Each arm of a robot as PyBullet numbers it, and which of its links can meet those of another."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from hwm.robot.arm import Robot
from hwm.sim.engine import Engine


@dataclass(frozen=True, eq=False)
class Limb:
    """One arm with its gripper, by the engine's indices."""

    robot: Robot
    joints: list[int]
    fingers: list[int]
    sides: list[list[int]]
    """The links of each finger, or of the suction cup."""
    links: frozenset[int]
    """All that it moves."""


def limbs_of(
    engine: Engine, body: int, robot: Robot, armless: bool
) -> tuple[dict[str, Limb], dict[str, int]]:
    """By their hands' names, and each link's index by its name. A hand without an arm has no others beside it."""
    infos = [engine.getJointInfo(body, index) for index in range(engine.getNumJoints(body))]
    joints, links = ({info[field].decode(): info[0] for info in infos} for field in (1, 12))
    limbs = {
        arm.hand: Limb(
            arm,
            [] if armless else [joints[name] for name in arm.arm_joints],
            [joints[name] for name in arm.gripper.joints],
            [sorted(links[name] for name in side) for side in arm.gripper.linkage.sides],
            frozenset(
                k for name, k in links.items() if name not in (*arm.grounded, *arm.arm_joints[: arm.shared])
            ),
        )
        for arm in ([robot] if armless else robot.every_arm)
    }
    return limbs, links


def let_only_arms_meet(engine: Engine, body: int, limbs: Mapping[str, Limb]) -> None:
    """For a robot that is loaded to collide with itself. The links of one arm overlap by design."""
    owners = {link: hand for hand, limb in limbs.items() for link in limb.links}
    for first, second in combinations(range(-1, engine.getNumJoints(body)), 2):
        if first not in owners or second not in owners or owners[first] == owners[second]:
            engine.setCollisionFilterPair(body, body, first, second, False)
