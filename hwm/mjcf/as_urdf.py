"""MuJoCo's bodies as a URDF, whose meshes are kept in the user's cache folder."""

from __future__ import annotations

import hashlib
import xml.etree.ElementTree as xml
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from hwm.errors import InputError
from hwm.files.storage import write_file
from hwm.geometry.convex import convex_hull
from hwm.geometry.meshes import as_stl
from hwm.geometry.pose import Pose
from hwm.mjcf.solids import surface_of

_ENDLESS = 50.0  # [m] either way, for a slide that has no range.

Links = Mapping[str, Mapping[str, Any]]
Couplings = Mapping[str, tuple[str, float, float]]


def read_mjcf(file: Path) -> xml.Element:
    """The URDF of all that an MJCF file has in its world, but for planes and mocap bodies. Raises `InputError`."""
    try:
        import mujoco

        from hwm.mjcf import mujoco_links
    except ImportError:
        hint = 'Install it with `pip install "hwm-tamp[mjcf]"`.'
        raise InputError("Reading MJCF takes MuJoCo.", file=file, hint=hint) from None
    try:
        model = mujoco.MjModel.from_xml_path(str(file))
    except ValueError as error:
        message = " ".join(str(error).removeprefix("Error: ").split())
        raise InputError(f"MuJoCo cannot read this: {message}", file=file) from None
    bodies = [number for number in range(model.nbody) if model.body_mocapid[model.body_rootid[number]] < 0]
    links = mujoco_links.links_of(model, mujoco_links.at_zero(model), bodies)
    return urdf_document(links, mujoco_links.couplings(model))


def urdf_document(links: Links, couplings: Couplings) -> xml.Element:
    """Each link has its body's axes, and lies at its last joint. A body with several gets a link for each."""
    root, frames = xml.Element("robot", name="mjcf"), dict[str, Pose]()
    for name, link in links.items():
        parent, pose = link["parent"], Pose(link["pose"])
        for joint in link["joints"] or [None]:
            child = name if joint is None or joint is link["joints"][-1] else f"{name}_{joint['name']}"
            frames[child] = pose if joint is None else Pose.of(joint["origin"], pose.rotation)
            element = xml.SubElement(root, "link", name=child)
            if parent is not None:
                root.append(_joint(joint, parent, child, frames, couplings))
            parent = child
        _fill(element, link, frames[name].inverse())
    return root


def cached(content: bytes, suffix: str) -> Path:
    """A file with this content, named by it."""
    folder = user_cache_path("hwm", appauthor=False) / "mjcf"
    file = folder / f"{hashlib.sha256(content).hexdigest()[:20]}{suffix}"
    if not file.is_file() or file.stat().st_size != len(content):
        write_file(file, content)
    return file


def _joint(
    joint: Mapping[str, Any] | None, parent: str, child: str, frames: Mapping[str, Pose], couplings: Couplings
) -> xml.Element:
    element = xml.Element("joint", name=f"{child}_mount" if joint is None else joint["name"], type="fixed")
    element.extend([xml.Element("parent", link=parent), xml.Element("child", link=child)])
    element.append(_origin(frames[parent].inverse() @ frames[child]))
    if joint is None:
        return element
    turning = "revolute" if joint["range"] else "continuous"
    element.set("type", "prismatic" if joint["kind"] == "slide" else turning)
    lower, upper = joint["range"] or (-_ENDLESS, _ENDLESS)
    xml.SubElement(element, "axis", xyz=_words(frames[child].rotation.T @ joint["axis"]))
    # Of an effort or a velocity, 0 says that it is not known.
    limits = {"lower": lower, "upper": upper, "effort": joint["effort"], "velocity": joint.get("velocity", 0)}
    xml.SubElement(element, "limit", {key: _words([value]) for key, value in limits.items()})
    xml.SubElement(element, "dynamics", damping=_words([joint["damping"]]))
    if joint["name"] in couplings:
        leader, factor, offset = couplings[joint["name"]]
        xml.SubElement(element, "mimic", joint=leader, multiplier=_words([factor]), offset=_words([offset]))
    return element


def _fill(element: xml.Element, link: Mapping[str, Any], into: Pose) -> None:
    if link["mass"]:
        inertial = xml.SubElement(element, "inertial")
        inertial.append(_origin(into @ Pose.of(link["center_of_mass"], link["inertia_axes"])))
        moments = {f"i{axis * 2}": _words([x]) for axis, x in zip("xyz", link["inertia"], strict=True)}
        xml.SubElement(inertial, "inertia", moments, ixy="0", ixz="0", iyz="0")
        xml.SubElement(inertial, "mass", value=_words([link["mass"]]))
    for tag, geoms in (("collision", link["solids"]), ("visual", link["looks"])):
        for geom in geoms:
            part = xml.SubElement(element, tag)
            part.append(_origin(into @ Pose(geom["pose"])))
            xml.SubElement(part, "geometry").append(_shape(geom, is_hull=tag == "collision"))
            if tag == "visual":
                rgba = _words([*geom["color"], 1])
                xml.SubElement(xml.SubElement(part, "material", name=rgba), "color", rgba=rgba)


def _shape(geom: Mapping[str, Any], is_hull: bool) -> xml.Element:
    kind, half = geom["kind"], geom["half"]
    if kind == "box":
        return xml.Element(kind, size=_words(2 * half))
    if kind == "sphere":
        return xml.Element(kind, radius=_words(half[:1]))
    if kind in ("cylinder", "capsule"):
        length = 2 * (half[2] - half[0] * (kind == "capsule"))
        return xml.Element(kind, radius=_words(half[:1]), length=_words([length]))
    mesh = surface_of({**geom, "pose": Pose().matrix})
    file = cached(as_stl(convex_hull(mesh.vertices) if is_hull else mesh), ".stl")
    return xml.Element("mesh", filename=str(file))


def _origin(pose: Pose) -> xml.Element:
    return xml.Element("origin", xyz=_words(pose.position), rpy=_words(pose.angles))


def _words(values: Iterable[float]) -> str:
    return " ".join(f"{round(float(value), 8) + 0.0:.8g}" for value in values)
