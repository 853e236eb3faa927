"""Reading a URDF's links, joints, geometry and masses.

yourdfpy does not serve: it refuses capsules, drops links of a malformed file instead of failing, and
knows no line numbers.
"""

from __future__ import annotations

import math
import xml.etree.ElementTree as xml
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.parsers import expat

import numpy as np

from hwm.errors import InputError
from hwm.files.text import read_text
from hwm.geometry.meshes import GLTF, read_mesh, upright_turn
from hwm.geometry.parts import Color, Mesh
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.mjcf.as_urdf import read_mjcf
from hwm.robot.macros import expanded
from hwm.robot.mesh_cache import remembered
from hwm.robot.packages import SCHEME, locate

_XACRO = "If it is a xacro file, it needs the xacro namespace and its properties."


@dataclass(frozen=True, eq=False)
class UrdfJoint:
    """One `<joint>` of a URDF, with its limits."""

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
    mimic: tuple[str, float, float] | None = None
    """The joint that it follows, a factor and an offset."""
    damping: float = 0.0
    states_effort: bool = True
    """Whether `effort` is the file's own, and no default."""

    def motion(self, value: float) -> Pose:
        """Return the child link's frame in the parent's, with the joint at `value`."""
        if self.kind == "fixed" or not value:
            return self.origin
        step = self.axis * value
        return self.origin @ (
            Pose.at(step) if self.kind == "prismatic" else Pose.of((0, 0, 0), rotation_about(step))
        )


@dataclass(frozen=True, eq=False)
class UrdfGeometry:
    """One `<collision>` or `<visual>`."""

    kind: Literal["box", "cylinder", "sphere", "capsule", "mesh"]
    size: Array
    """The full extents, or a mesh's scale."""
    pose: Pose
    file: Path | None = None
    color: Color | None = None
    texture: str | None = None
    """A file name, as the URDF has it."""
    turn: Pose = field(default_factory=Pose)
    """Of a mesh's axes, before it is scaled."""

    def triangles(self) -> Mesh:
        """Return it as a triangle mesh in the link's frame."""
        if (file := self.file) is not None:

            def read() -> list[Array]:
                scaled = read_mesh(file).apply_transform(self.turn.matrix).apply_scale(self.size)
                return [np.asarray(scaled.vertices), np.asarray(scaled.faces)]

            return Mesh(*remembered(file, f"triangles {self.size.tolist()}", read)).moved(self.pose)
        import trimesh

        radius = self.size[0] / 2
        if self.kind == "box":
            mesh = trimesh.creation.box(self.size)
        elif self.kind == "sphere":
            mesh = trimesh.creation.icosphere(2, radius)
        elif self.kind == "capsule":
            mesh = trimesh.creation.capsule(self.size[2] - 2 * radius, radius, (16, 32))
        else:
            mesh = trimesh.creation.cylinder(radius, self.size[2])
        return Mesh(self.pose.apply(np.asarray(mesh.vertices)), np.asarray(mesh.faces))


@dataclass(frozen=True, eq=False)
class Urdf:
    """A parsed URDF: its links and joints, and each element's line for error messages."""

    file: Path
    root: xml.Element
    """The document, with every mesh's file name made absolute."""
    joints: dict[str, UrdfJoint]
    links: dict[str, xml.Element]
    lines: dict[xml.Element, int]
    warnings: list[str] = field(default_factory=list)
    """Of the meshes that were left out, since their files are missing."""
    missing: dict[str, InputError] = field(default_factory=dict)
    """For each link that lost a mesh so, the error to raise if that turns out to be needed."""

    def meshes(self, link: str) -> list[Mesh]:
        """A link's collision geometry as triangles in the link's frame."""
        return [geometry.triangles() for geometry in self.geometry(link)]

    def geometry(self, link: str, role: str = "collision") -> list[UrdfGeometry]:
        return [self._geometry(element) for element in self.links[link].findall(role)]

    def inertial(self, link: str) -> tuple[float, Array]:
        """A link's mass, 0 if it has none, and its centre of mass."""
        mass = self.links[link].find("inertial/mass")
        centre = self._origin(self.links[link].find("inertial")).position
        return max(0.0, self._number(mass, "value", "0")), centre

    def error(self, element: xml.Element | None, message: str, hint: str | None = None) -> InputError:
        line = None if element is None else self.lines.get(element)
        return InputError(message, file=self.file, line=line, hint=hint)

    def _geometry(self, element: xml.Element) -> UrdfGeometry:
        shape, file = element.find("geometry/*"), None
        if shape is None or shape.tag not in ("box", "cylinder", "sphere", "capsule", "mesh"):
            found = "no geometry" if shape is None else f"a <{shape.tag}>, which hwm cannot use"
            hint = "Give its <geometry> a box, cylinder, sphere, capsule or mesh."
            raise self.error(element, f"This <{element.tag}> has {found}.", hint)
        if shape.tag == "mesh":
            file, size = (
                Path(shape.attrib["filename"]),
                self._numbers(shape, "scale", (1, 3), "1") * np.ones(3),
            )
        elif shape.tag == "box":
            size = self._numbers(shape, "size")
        else:
            size = np.full(3, 2 * self._number(shape, "radius"))
            if shape.tag != "sphere":
                size[2] = self._number(shape, "length") + size[0] * (shape.tag == "capsule")
        if not np.isfinite(size).all() or (file is None and size.min() < 0):
            raise self.error(
                shape, f"This <{shape.tag}> has a negative or endless size.", "Give lengths in metres."
            )
        look = self._material(element.find("material"))
        turn = Pose() if file is None else mesh_turn(shape)
        return UrdfGeometry(shape.tag, size, self._origin(element), file, *look, turn)  # type: ignore[arg-type]

    def _material(self, material: xml.Element | None) -> tuple[Color | None, str | None]:
        if material is None:
            return None, None
        if not len(material):  # It refers to one that is defined elsewhere.
            named = (
                m for m in self.root.iter("material") if len(m) and m.get("name") == material.get("name")
            )
            material = next(named, material)
        color, texture = material.find("color"), material.find("texture")
        red, green, blue = self._numbers(color, "rgba", (3, 4), "1 1 1")[:3].clip(0, 1).tolist()
        return None if color is None else (red, green, blue), None if texture is None else texture.get(
            "filename"
        )

    def _joint(self, element: xml.Element) -> UrdfJoint:
        name, kind, limit = self._text(element, "name"), self._text(element, "type"), element.find("limit")
        ends = []
        for tag in ("parent", "child"):
            if (end := element.find(tag)) is None or end.get("link") not in self.links:
                hint = f'Give it a <{tag} link="..."/> that names one of the links.'
                raise self.error(element, f"The joint {name!r} has no {tag} in this file.", hint)
            ends.append(end.attrib["link"])
        axis, free = self._numbers(element.find("axis"), "xyz", default="1 0 0"), kind == "continuous"
        return UrdfJoint(
            name,
            kind,
            ends[0],
            ends[1],
            self._origin(element),
            axis / (np.linalg.norm(axis) or 1.0),
            -2 * math.pi if free else self._number(limit, "lower", "0"),
            2 * math.pi if free else self._number(limit, "upper", "0"),
            self._number(limit, "velocity", "0") or 2.0,
            self._number(limit, "effort", "0") or 100.0,
            None
            if (mimic := element.find("mimic")) is None
            else (
                self._text(mimic, "joint"),
                self._number(mimic, "multiplier", "1"),
                self._number(mimic, "offset", "0"),
            ),
            self._number(element.find("dynamics"), "damping", "0"),
            bool(self._number(limit, "effort", "0")),
        )

    def _origin(self, element: xml.Element | None) -> Pose:
        origin = None if element is None else element.find("origin")
        position, angles = (self._numbers(origin, key, default="0 0 0") for key in ("xyz", "rpy"))
        return Pose.from_angles(position, *angles)

    def _text(self, element: xml.Element | None, key: str, default: str | None = None) -> str:
        text = default if element is None else element.get(key, default)
        if text is None:
            assert element is not None
            raise self.error(element, f"This <{element.tag}> has no {key}.", f'Add {key}="...".')
        return text

    def _number(self, element: xml.Element | None, key: str, default: str | None = None) -> float:
        return float(self._numbers(element, key, (1,), default)[0])

    def _numbers(
        self,
        element: xml.Element | None,
        key: str,
        counts: tuple[int, ...] = (3,),
        default: str | None = None,
    ) -> Array:
        text = self._text(element, key, default)
        try:
            values = np.array([float(word) for word in text.replace(",", " ").split()])
        except ValueError:
            values = np.empty(0)
        if len(values) not in counts or np.isnan(values).any():
            wanted = "a number" if counts == (1,) else f"{' or '.join(map(str, counts))} numbers"
            hint = _XACRO if "$" in text else "Write plain numbers, with spaces between them."
            raise self.error(element, f'Expected {wanted}, but found {key}="{text[:60]}".', hint)
        return values


def mesh_turn(mesh: xml.Element) -> Pose:
    """As in RViz, glTF is turned so that its y is the link's z, unless it has `up="z"`. No other format is."""
    file = Path(mesh.attrib["filename"])
    return upright_turn(file) if file.suffix.lower() in GLTF and mesh.get("up") != "z" else Pose()


def is_urdf(file: str | Path) -> bool:
    """Whether `read_urdf` reads it, by its name: a URDF, a xacro file or MuJoCo's MJCF."""
    return Path(file).suffix.lower() in (".urdf", ".xacro", ".xml")


def read_urdf(file: Path, xacro_args: Mapping[str, str] | None = None, needed: Collection[str] = ()) -> Urdf:
    """Read a URDF, a xacro file or an MJCF file, and locate the meshes that it names. Raises `InputError`.

    A mesh whose file is missing is left out, unless all are, or its role, such as "collision", is `needed`.
    """
    text = read_text(file, "URDF")
    root, lines = _parse(text, file)
    if root.tag == "mujoco":
        return urdf_of(read_mjcf(file), file, {})
    has_macros = any(element.tag.startswith("xacro:") for element in root.iter())
    if has_macros or (file.suffix.lower() == ".xacro" and "$" in text):
        root, lines = _parse(expanded(file, xacro_args or {}), file)[0], {}
    urdf = urdf_of(root, file, lines)
    _locate_meshes(urdf, needed)
    for extra in [each for each in root if each.tag not in ("link", "joint", "material")]:
        root.remove(extra)  # Such as Gazebo's, whose files need not be there.
    return urdf


def _locate_meshes(urdf: Urdf, needed: Collection[str]) -> None:
    meshes = [
        (link, role, mesh) for link in urdf.links.values() for role in link for mesh in role.iter("mesh")
    ]
    names = [urdf._text(mesh, "filename") for _, _, mesh in meshes]
    packages = {name.removeprefix(SCHEME).partition("/")[0] for name in names if name.startswith(SCHEME)}
    missing = list[InputError]()
    for (link, role, mesh), name in zip(meshes, names, strict=True):
        try:
            mesh.set("filename", str(locate(name, urdf.file, packages)))
        except InputError as error:
            missing.append(urdf.error(mesh, error.message, error.hint))
            if role.tag in needed:
                raise missing[-1] from None
            link[:] = [other for other in link if other is not role]
            urdf.missing[link.attrib["name"]] = missing[-1]
            urdf.warnings.append(f"{urdf.file}: cannot find {name!r}, so that <{role.tag}> is left out")
    if missing and len(missing) == len(meshes):
        raise missing[0]


def urdf_of(root: xml.Element, file: Path, lines: dict[xml.Element, int]) -> Urdf:
    """Return the `Urdf` of an XML document. `file` and `lines` are for error messages."""
    urdf = Urdf(file, root, {}, {}, lines)
    urdf.links.update((urdf._text(element, "name"), element) for element in root.findall("link"))
    if not urdf.links:
        raise InputError(
            "The URDF has no links.", file=file, hint="If it only defines macros, give one that uses them."
        )
    urdf.joints.update((joint.name, joint) for joint in map(urdf._joint, root.findall("joint")))
    return urdf


def _parse(text: str, file: Path) -> tuple[xml.Element, dict[xml.Element, int]]:
    """The document, and the line of each element, which ElementTree's own parser does not keep."""
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    builder, parser, lines = xml.TreeBuilder(), expat.ParserCreate(), {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + skipped

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        message = f"This is not valid XML: {expat.ErrorString(error.code)}."
        raise InputError(message, file=file, line=error.lineno + skipped) from None
    return builder.close(), lines
