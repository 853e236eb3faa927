"""Which of a URDF's joints are the arm."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hwm.robot.hand import Hand
from hwm.robot.jaw import is_a_jaw
from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint

FULL = 6
"""So many joints hold a hand in any pose."""
FEWEST_JOINTS = 4
_LONGEST_FINGER = 0.25  # [m]. A dexterous hand's finger may have as many joints as an arm.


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
    if not following or (len(chain) >= fewest - 1 and _is_a_hand(tree, chain, following, fewest)):
        yield chain
        return
    for joint in following:
        yield from _chains(tree, joint.child, [*chain, joint], fewest)


def _is_a_hand(tree: Tree, chain: list[UrdfJoint], following: list[UrdfJoint], fewest: int) -> bool:
    """Whether the joints that follow a chain are a gripper's: several short branches, or one last jaw."""
    if len(following) > 1:
        return not any(_starts_an_arm(tree, joint, fewest) for joint in following)
    (joint,) = following
    is_last = not next_moving(tree, joint.child)
    return bool(joint.mimic) or (is_last and is_a_jaw(Hand(tree, chain[-1].child), joint))


def _starts_an_arm(tree: Tree, joint: UrdfJoint, fewest: int) -> bool:
    """Whether a whole arm follows, which tells a torso's branches from fingers."""
    for end in tree.below(joint.child):
        after = tree.above(end.child)[len(tree.above(joint.child)) :]
        length = sum(np.linalg.norm(each.origin.position) for each in after)
        if 1 + sum(each.kind != "fixed" for each in after) >= fewest and length > _LONGEST_FINGER:
            return True
    return False
