"""Which of a URDF's joints are the arm."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint

FULL = 6
"""So many joints hold a hand in any pose."""
FEWEST_JOINTS = 4
_OF_A_HAND = re.compile(r"finger|gripper|jaw|knuckle|claw", re.IGNORECASE)


def arms_of(tree: Tree) -> list[list[UrdfJoint]]:
    """Return the candidate arms, longest first: each chain of joints from the root to the fingers or a tip."""
    chains = list(_chains(tree, tree.root, [], FULL))
    if all(len(chain) < FULL for chain in chains):  # Only then is a shorter one more than a neck or a finger.
        chains = list(_chains(tree, tree.root, [], FEWEST_JOINTS))
    return sorted(chains, key=lambda chain: -len(chain))


def next_moving(tree: Tree, link: str) -> list[UrdfJoint]:
    """The joints under a link that move, with none but fixed ones in between."""
    depth = len(tree.chain(link))
    return [j for j in tree.below(link) if j.kind != "fixed" and len(tree.chain(j.child)) == depth + 1]


def _chains(tree: Tree, link: str, chain: list[UrdfJoint], fewest: int) -> Iterator[list[UrdfJoint]]:
    following = next_moving(tree, link)
    branches = len(following) > 1 or any(_is_of_a_hand(tree, joint) for joint in following)
    if not following or (
        branches and len(chain) >= fewest - 1 and not _leads_to_an_arm(tree, following, fewest)
    ):
        yield chain
        return
    for joint in following:
        yield from _chains(tree, joint.child, [*chain, joint], fewest)


def _is_of_a_hand(tree: Tree, joint: UrdfJoint) -> bool:
    """The link that a wrist turns may be called a gripper too, but then it has a joint of its own."""
    is_last = not next_moving(tree, joint.child)
    return bool(joint.mimic or _OF_A_HAND.search(joint.name + joint.child * is_last))


def _leads_to_an_arm(tree: Tree, joints: list[UrdfJoint], fewest: int) -> bool:
    """Return whether a whole arm follows one of these joints, which tells a torso's branches from fingers."""
    return any(
        len(tree.chain(each.child)) - len(tree.chain(joint.parent)) >= fewest
        for joint in joints
        for each in tree.below(joint.child)
    )
