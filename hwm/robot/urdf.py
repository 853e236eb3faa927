"""Reading a URDF's links, joints and collision geometry."""

from __future__ import annotations

import math
import xml.etree.ElementTree as xml
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from hwm.errors import InputError
from hwm.files.text import read_text
from hwm.geometry.meshes import read_mesh
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Mesh


@dataclass(frozen=True, eq=False)
class UrdfJoint:
    name: str
    kind: str
    parent: str
    child: str
    origin: Pose
    axis: Array
    lower: float
    upper: float
    velocity: float
    effort: float


@dataclass(frozen=True, eq=False)
class Urdf:
    file: Path
    root: xml.Element
    """The document, with every mesh's file name made absolute."""
    joints: dict[str, UrdfJoint]
    links: dict[str, xml.Element]

    def meshes(self, link: str, role: str = "collision") -> list[Mesh]:
        """A link's `collision` or `visual` geometry as triangles in the link's frame."""
        return [self._mesh(element) for element in self.links[link].findall(role)]

    def _mesh(self, element: xml.Element) -> Mesh:
        import trimesh

        shape = element.find("geometry/*")
        try:
            if shape is None:
                raise ValueError(f"a <{element.tag}> has no geometry")
            if shape.tag == "mesh":
                mesh = read_mesh(Path(shape.attrib["filename"]))
                mesh.apply_scale(_numbers(shape, "scale", "1 1 1"))
            elif shape.tag == "box":
                mesh = trimesh.creation.box(_numbers(shape, "size", ""))
            elif shape.tag == "sphere":
                mesh = trimesh.creation.icosphere(2, float(shape.attrib["radius"]))
            else:
                mesh = trimesh.creation.cylinder(float(shape.attrib["radius"]), float(shape.attrib["length"]))
            return Mesh(_origin(element).apply(np.asarray(mesh.vertices)), np.asarray(mesh.faces))
        except (KeyError, ValueError) as error:
            raise InputError(f"The URDF has broken geometry: {error}.", file=self.file) from None


def read_urdf(file: Path) -> Urdf:
    try:
        root = xml.fromstring(read_text(file, "URDF").lstrip())
        joints = {element.attrib["name"]: _joint(element) for element in root.findall("joint")}
        links = {element.attrib["name"]: element for element in root.findall("link")}
        for mesh in root.iter("mesh"):
            mesh.set("filename", str(locate(mesh.attrib["filename"], file)))
    except xml.ParseError as error:
        raise InputError(f"This is not valid XML: {error}.", file=file, line=error.position[0]) from None
    except (KeyError, ValueError) as error:
        message = f"A link, joint or mesh has a missing or wrong value: {error}."
        raise InputError(message, file=file, hint="Expand a xacro file to plain URDF first.") from None
    if not links:
        raise InputError("The URDF has no links.", file=file)
    return Urdf(file, root, joints, links)


def locate(name: str, beside: Path) -> Path:
    """Find a file named in `beside`. `package://` names a folder at or above it, or a Python package."""
    folder = beside.resolve().parent
    if not name.startswith("package://"):
        choices = [folder / name.removeprefix("file://")]
    else:
        relative = name.removeprefix("package://")
        package, _, rest = relative.partition("/")
        choices = [above / tail for above in (folder, *folder.parents) for tail in (relative, rest)]
        spec = find_spec(package) if package.isidentifier() else None
        choices += [Path(place) / rest for place in (spec and spec.submodule_search_locations) or ()]
    for choice in choices:
        if choice.is_file():
            return choice
    raise InputError(f"Cannot find {name!r}.", file=beside, hint="Give its path relative to this file.")


def _joint(element: xml.Element) -> UrdfJoint:
    ends = {child.tag: child.get("link") for child in element}
    limit = {key: float(value) for found in element.findall("limit") for key, value in found.items()}
    axis = _numbers(element.find("axis"), "xyz", "1 0 0")
    free = element.attrib["type"] == "continuous"
    return UrdfJoint(
        element.attrib["name"],
        element.attrib["type"],
        str(ends["parent"]),
        str(ends["child"]),
        _origin(element),
        axis / (np.linalg.norm(axis) or 1.0),
        -2 * math.pi if free else limit.get("lower", 0.0),
        2 * math.pi if free else limit.get("upper", 0.0),
        limit.get("velocity") or 2.0,
        limit.get("effort") or 100.0,
    )


def _origin(element: xml.Element) -> Pose:
    origin = element.find("origin")
    roll, pitch, yaw = _numbers(origin, "rpy", "0 0 0")
    rotation = rotation_about((0, 0, yaw)) @ rotation_about((0, pitch, 0)) @ rotation_about((roll, 0, 0))
    return Pose.of(_numbers(origin, "xyz", "0 0 0"), rotation)


def _numbers(element: xml.Element | None, key: str, default: str) -> Array:
    text = default if element is None else element.get(key, default)
    return np.array([float(word) for word in text.split()]).reshape(3)
