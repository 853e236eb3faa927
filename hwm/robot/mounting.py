"""Joining URDFs: a gripper onto an arm, and an arm onto its place by the table."""

from __future__ import annotations

import copy
import xml.etree.ElementTree as xml
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.chain import FULL, arms_of
from hwm.robot.hand import Hand
from hwm.robot.tree import Tree
from hwm.robot.urdf import Urdf, UrdfJoint, urdf_of


def hand_in(tree: Tree) -> Hand:
    """Return the hand of a URDF: all of it for a gripper alone, or what follows the arm for a whole robot."""
    arm = arms_of(tree)[0]
    return Hand(tree, tree.root) if len(arm) < FULL else _hand_on(tree, arm)


def _hand_on(tree: Tree, arm: list[UrdfJoint]) -> Hand:
    fixed = (joint.child for joint in tree.below(arm[-1].child) if joint.kind == "fixed")
    solid = [link for link in fixed if tree.pieces(link) and tree.chain(link) == arm]
    return Hand(tree, next(iter(solid), arm[-1].child))


def with_gripper(tree: Tree, arm: Sequence[UrdfJoint], hand: Hand, tool: Pose) -> Urdf:
    """Return the arm's URDF with `hand` mounted on its last link, in place of any fingers of its own."""
    root, last, own = copy.deepcopy(tree.urdf.root), arm[-1].child, Hand(tree, arm[-1].child)
    top = _hand_on(tree, list(arm)).top if own.joints and arms_of(tree)[0] == list(arm) else last
    gone = set(Hand(tree, top).links if top != last else (x for x in own.links if own.moved_by(x)))
    for element in list(root):
        if (element.tag == "link" and element.get("name") in gone) or _link(element, "child") in gone:
            root.remove(element)

    taken = {element.get("name") for element in root if element.tag != "material"}
    added = [copy.deepcopy(each) for each in hand.tree.urdf.root if _is_part_of(each, hand)]
    prefix = "gripper_" * any(each.get("name") in taken for each in added if each.tag != "material")
    _rename(added, prefix)
    root.extend(added)

    back = float(tool.local(hand.points(hand.links))[:, 2].min())
    mount = _flange(tree, arm, [link for link in own.links if link not in gone]) @ Pose.at((0, 0, -back))
    root.append(_fixed(f"{prefix}{hand.top}_mount", last, prefix + hand.top, mount @ tool.inverse()))
    return urdf_of(root, tree.urdf.file, {})


def placed(tree: Tree, pose: Pose) -> Urdf:
    """Return the URDF with a new root link, to which the old root is fixed at `pose`."""
    root, name = copy.deepcopy(tree.urdf.root), f"{tree.root}_place"
    root.extend([xml.Element("link", name=name), _fixed(f"{name}_joint", name, tree.root, pose)])
    return urdf_of(root, tree.urdf.file, {})


def side_by_side(trees: Mapping[str, Tree]) -> Urdf:
    """Return one URDF of several robots, each with its key before the names of its links and joints."""
    root, ground = xml.Element("robot", name="arms"), "ground"
    xml.SubElement(root, "link", name=ground)
    for prefix, tree in trees.items():
        parts = [copy.deepcopy(each) for each in tree.urdf.root if each.tag in ("link", "joint", "material")]
        _rename(parts, prefix)
        taken = {each.get("name") for each in root.findall("material")}
        root.extend(each for each in parts if each.tag != "material" or each.get("name") not in taken)
        root.append(_fixed(f"{prefix}ground", ground, prefix + tree.root, Pose()))
    return urdf_of(root, next(iter(trees.values())).urdf.file, {})


def held_still(tree: Tree, joints: Collection[UrdfJoint]) -> Urdf:
    """Return the URDF with these joints fixed, each as near to zero as it goes."""
    root, by_name = copy.deepcopy(tree.urdf.root), {joint.name: joint for joint in joints}
    for index, element in enumerate(root):
        if element.tag == "joint" and (joint := by_name.get(element.attrib["name"])):
            pose = joint.motion(min(max(0.0, joint.lower), joint.upper))
            root[index] = _fixed(joint.name, joint.parent, joint.child, pose)
    return urdf_of(root, tree.urdf.file, {})


def _rename(elements: Sequence[xml.Element], prefix: str) -> None:
    for element in (element for element in elements if element.tag != "material"):
        for each, key in ((element, "name"), *((x, key) for key in ("link", "joint") for x in element)):
            if key in each.attrib:
                each.set(key, prefix + each.attrib[key])


def _flange(tree: Tree, arm: Sequence[UrdfJoint], links: Sequence[str]) -> Pose:
    """Return the mounting frame in the last link's: on the last joint's axis, at the arm's end, with z outwards."""
    last, axis = Hand(tree, arm[-1].child), arm[-1].axis
    points = np.vstack([last.points(links), *(last.pose(link).position for link in links)])
    before = Hand(tree, arm[-3].child)
    inner = before.points([joint.child for joint in arm[-3:-1]])
    inner = before.pose(arm[-1].child).local(inner.mean(axis=0) if len(inner) else np.zeros(3))
    axis = axis * (np.sign((points.mean(axis=0) - inner) @ axis) or 1.0)
    across = np.eye(3)[np.argmin(np.abs(axis))]
    across = (across - axis * (across @ axis)) / np.sqrt(1 - (across @ axis) ** 2)
    return Pose.of(axis * (points @ axis).max(), np.column_stack([across, np.cross(axis, across), axis]))


def _is_part_of(element: xml.Element, hand: Hand) -> bool:
    if element.tag == "joint":
        return _link(element, "parent") in hand.links
    return element.tag == "material" or element.get("name") in hand.links


def _link(joint: xml.Element, end: str) -> str | None:
    return None if (found := joint.find(end)) is None else found.get("link")


def _fixed(name: str, parent: str, child: str, pose: Pose) -> xml.Element:
    joint = xml.Element("joint", name=name, type="fixed")
    xyz, rpy = (" ".join(f"{value:.9f}" for value in values) for values in (pose.position, pose.angles))
    joint.extend([xml.Element("parent", link=parent), xml.Element("child", link=child)])
    joint.append(xml.Element("origin", xyz=xyz, rpy=rpy))
    return joint
