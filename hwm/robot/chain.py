"""Which of a URDF's joints are the arm."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint

FEWEST_JOINTS = 6
_OF_A_HAND = re.compile(r"finger|gripper|jaw|knuckle|claw", re.IGNORECASE)


def arms_of(tree: Tree) -> list[list[UrdfJoint]]:
    """Return the candidate arms, longest first: each chain of joints from the root to the fingers or a tip."""
    chains = list(_chains(tree, tree.root, []))
    return sorted(chains, key=lambda chain: -len(chain))


def next_moving(tree: Tree, link: str) -> list[UrdfJoint]:
    """The joints under a link that move, with none but fixed ones in between."""
    depth = len(tree.chain(link))
    return [j for j in tree.below(link) if j.kind != "fixed" and len(tree.chain(j.child)) == depth + 1]


def _chains(tree: Tree, link: str, chain: list[UrdfJoint]) -> Iterator[list[UrdfJoint]]:
    following = next_moving(tree, link)
    branches = len(following) > 1 or any(j.mimic or _OF_A_HAND.search(j.name + j.child) for j in following)
    if not following or (
        branches and len(chain) >= FEWEST_JOINTS - 1 and not _leads_to_an_arm(tree, following)
    ):
        yield chain
        return
    for joint in following:
        yield from _chains(tree, joint.child, [*chain, joint])


def _leads_to_an_arm(tree: Tree, joints: list[UrdfJoint]) -> bool:
    """Return whether a whole arm follows one of these joints, which tells a torso's branches from fingers."""
    return any(
        len(tree.chain(each.child)) - len(tree.chain(joint.parent)) >= FEWEST_JOINTS
        for joint in joints
        for each in tree.below(joint.child)
    )
