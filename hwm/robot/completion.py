"""Making a robot's URDF fit for physics. Many are written only to be drawn, or for a planner's collision checks."""

from __future__ import annotations

import copy
import xml.etree.ElementTree as xml
from collections import defaultdict

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.mesh_cache import hull_of
from hwm.robot.tree import Tree
from hwm.robot.urdf import Urdf, urdf_of
from hwm.robot.weights import estimated_inertial, is_weightless, weight_on

# Of a mesh's corners, which an envelope holds. Some hold only a quarter, and leave the rest to their neighbours.
_ENCLOSED = 0.2
_MARK = "assumed"  # The attribute by which a link or a joint says what was done to it.
_SPARE = 3.0  # Times what holds the arm out, for a motor of unstated effort. The rest is to accelerate with.


def completed(urdf: Urdf) -> Urdf:
    """Return the URDF with true solids, with masses, and with motors that bear them. A sound one stays as it is."""
    for mend in (_solidify_looks, _drop_envelopes, _weigh_links, _size_motors):
        mend(Tree(urdf))
        urdf = urdf_of(urdf.root, urdf.file, urdf.lines)
    return urdf


def assumptions(urdf: Urdf) -> dict[str, list[str]]:
    """Each thing that `completed` has assumed, in words, with the links or joints that it holds for."""
    found = defaultdict(list)
    for element in urdf.root:
        for what in filter(None, element.get(_MARK, "").split(",")):
            found[what].append(element.attrib["name"])
    return found


def _mark(element: xml.Element, what: str) -> None:
    element.set(_MARK, ",".join(filter(None, (element.get(_MARK), what))))


def _drop_envelopes(tree: Tree) -> None:
    """An unseen, weightless link of plain shapes around another's mesh is a controller's margin, and no solid."""
    urdf = tree.urdf
    for joint in (joint for joint in urdf.joints.values() if joint.kind == "fixed"):
        link, shapes = urdf.links[joint.child], urdf.geometry(joint.child)
        is_plain = bool(shapes) and not any(shape.file for shape in shapes) and link.find("visual") is None
        if (
            is_plain
            and is_weightless(urdf, joint.child)
            and any(shape.file for shape in urdf.geometry(joint.parent))
        ):
            corners = joint.origin.local(np.concatenate(tree.pieces(joint.parent)))
            inside = np.any([_within(piece, corners) for piece in tree.pieces(joint.child)], axis=0)
            if inside.mean() > _ENCLOSED:
                link[:] = [each for each in link if each.tag != "collision"]
                _mark(link, "only an envelope")


def _within(piece: Array, points: Array) -> Array:
    """Which of the points lie in a piece's convex hull."""
    hull = hull_of(piece)
    normals = hull.normals()[0]
    return (points @ normals.T <= (normals * hull.vertices[hull.faces[:, 0]]).sum(axis=1)).all(axis=1)


def _solidify_looks(tree: Tree) -> None:
    """A rigid part with no <collision> on any of its links collides as it looks. A label on a solid one does not."""
    parts = defaultdict(list)
    for name, link in tree.urdf.links.items():
        parts[tuple(tree.chain(name))].append(link)
    for links in parts.values():
        if all(link.find("collision") is None for link in links):
            for link in links:
                if (error := tree.urdf.missing.get(link.attrib["name"])) is not None:
                    raise error
                if visuals := link.findall("visual"):
                    link.extend([_as_collision(visual) for visual in visuals])
                    _mark(link, "solid as it looks")


def _as_collision(visual: xml.Element) -> xml.Element:
    collision = xml.Element("collision")
    collision.extend(copy.deepcopy(each) for each in visual if each.tag in ("origin", "geometry"))
    return collision


def _weigh_links(tree: Tree) -> None:
    for name, link in tree.urdf.links.items():
        if (inertial := estimated_inertial(tree.urdf, name)) is not None:
            link[:] = [*(each for each in link if each.tag != "inertial"), inertial]
            _mark(link, "a mass by its bulk")


def _size_motors(tree: Tree) -> None:
    """Industrial arms' files give an effort of 0, for unknown. The default is too weak for a heavy arm."""
    for element in tree.urdf.root.findall("joint"):
        joint, limit = tree.urdf.joints[element.attrib["name"]], element.find("limit")
        if joint.kind == "fixed" or joint.states_effort:
            continue
        if (needed := _SPARE * weight_on(tree, joint)) > joint.effort:
            (xml.SubElement(element, "limit") if limit is None else limit).set("effort", f"{needed:.0f}")
            _mark(element, "an effort that bears the arm")
