"""Writing bodies and robots as the URDF files that PyBullet loads."""

from __future__ import annotations

import copy
import hashlib
import math
import xml.etree.ElementTree as xml
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from hwm.geometry.convex import convex_hull
from hwm.geometry.meshes import as_stl, is_binary_stl, read_mesh, text_of
from hwm.geometry.parts import Color, Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Joint, Skin
from hwm.geometry.textures import drum
from hwm.geometry.top_mark import marked_surfaces
from hwm.geometry.wavefront import plain_obj
from hwm.robot.arm import Robot
from hwm.robot.tree import Tree
from hwm.robot.urdf import mesh_turn
from hwm.robot.weights import estimated_inertial
from hwm.world.scene import Body

_MOVING_MASS = {"slide": 0.4, "hinge": 0.3, "button": 0.05}  # [kg]
_MOUNT_MASS = (
    0.05  # [kg], of the link by which one part rides on another. The solver lets a lighter one wobble.
)
_UNDER = 0.0005  # [m]
_WHITE = (1.0, 1.0, 1.0)
# For a link that is never drawn. With no visual at all, PyBullet would load its solids once more to make one.
_NO_LOOKS = '<visual><geometry><box size="0.001 0.001 0.001"/></geometry></visual>'


def write_robot(
    robot: Robot, folder: Path, detailed: bool, physics: int, armless: bool = False, drawn: bool = True
) -> Path:
    """Without detail, the collision meshes are what is drawn: a picture then costs a third."""
    root = copy.deepcopy(robot.urdf.root)
    if armless:
        _cut_off_the_arm(robot, root)
    for joint in root.findall("joint") if physics >= 2 else ():
        for friction in joint.findall("dynamics"):  # An arm's own controller makes up for it.
            joint.remove(friction)
        for arm in (arm for arm in robot.every_arm if joint.get("name") in arm.gripper.joints):
            _let_follow(arm, joint)
    solids = {name: pieces for arm in robot.every_arm for name, pieces in arm.gripper.solids.items()}
    for link in root.findall("link"):
        if physics >= 2 and link.attrib["name"] in robot.urdf.links:
            _give_mass(robot, link)
        if link.find("inertial") is None:  # PyBullet would give it a kilogram.
            link.append(xml.fromstring(_inertial(0.0)))
        if pieces := solids.get(link.attrib["name"]):
            link[:] = [child for child in link if child.tag != "collision"]
            hulls = (_hull(convex_hull(piece), folder) for piece in pieces)
            link.extend(
                xml.fromstring(f"<collision><geometry>{hull}</geometry></collision>") for hull in hulls
            )
        if not detailed:
            for visual in link.findall("visual"):
                link.remove(visual)
            link.extend(_solids_as_looks(link) if drawn else [xml.fromstring(_NO_LOOKS)])
    for mesh in root.iter("mesh"):
        if Path(mesh.attrib["filename"]).is_absolute():  # The others have just been written.
            mesh.attrib |= xml.fromstring(_for_pybullet(mesh, folder, physics)).attrib
    return _write(folder, ".urdf", xml.tostring(root, encoding="unicode"))


def _solids_as_looks(link: xml.Element) -> list[xml.Element]:
    visuals = []
    for collision in link.findall("collision"):
        visual = xml.Element("visual")
        visual.extend(child for child in collision if child.tag in ("origin", "geometry"))
        visual.append(xml.fromstring(_material((0.93, 0.93, 0.93))))
        visuals.append(visual)
    return visuals


def _for_pybullet(mesh: xml.Element, folder: Path, physics: int) -> str:
    """A robot's mesh, in a file that PyBullet reads. For any other it makes no shape, and does not say so."""
    file = Path(mesh.attrib["filename"])
    kind, content = file.suffix.lower(), file.read_bytes()
    is_read = {
        ".stl": lambda: is_binary_stl(content),
        ".obj": lambda: content.isascii() and b"\0" not in content and b"\n" in content,
        ".dae": lambda: b"<triangles" in content,
    }.get(kind)
    if is_read is not None and (physics < 3 or is_read()):
        return "<mesh/>"
    if kind == ".obj":  # It stays in its pieces, each of which becomes a hull.
        return f'<mesh filename="{_write(folder, kind, plain_obj(text_of(content))).name}"/>'
    found = read_mesh(file)
    triangles = Mesh(found.vertices, found.faces).moved(mesh_turn(mesh))
    return _hull(triangles, folder) if kind == ".stl" else _mesh(triangles, folder)


def _cut_off_the_arm(robot: Robot, root: xml.Element) -> None:
    """Leave what the last joint carries, bolted to a new root link at the tool's frame."""
    wrist = robot.urdf.joints[robot.arm_joints[-1]].child
    joints = Tree(robot.urdf).below(wrist)
    kept = {("link", wrist), *(("link", j.child) for j in joints), *(("joint", j.name) for j in joints)}
    root[:] = [each for each in root if each.tag == "material" or (each.tag, each.get("name")) in kept]
    name, mount = f"{wrist}_carrier", _origin(Pose(robot.origins[-1]).inverse())
    root.append(xml.fromstring(f"<link name={quoteattr(name)}>{_inertial(1.0)}</link>"))
    ends = f"<parent link={quoteattr(name)}/><child link={quoteattr(wrist)}/>"
    root.append(xml.fromstring(f'<joint name={quoteattr(name)} type="fixed">{ends}{mount}</joint>'))


def _let_follow(robot: Robot, joint: xml.Element) -> None:
    """Many a file gives a mimic joint limits that it cannot keep, since ROS overlooks them."""
    linkage, limit = robot.gripper.linkage, joint.find("limit")
    if limit is not None and joint.find("mimic") is not None:
        positions = linkage.positions[:, linkage.joints.index(joint.attrib["name"])]
        limit.attrib |= {"lower": str(positions.min()), "upper": str(positions.max())}


def _give_mass(robot: Robot, link: xml.Element) -> None:
    """PyBullet takes a link with no mass to be fixed in the world."""
    if (inertial := estimated_inertial(robot.urdf, link.attrib["name"])) is not None:
        link[:] = [*(child for child in link if child.tag != "inertial"), inertial]


def write_body(body: Body, folder: Path, physics: int, drawn: bool = True) -> Path:
    """`physics` is the scene's. A scanned model's looks take far longer to load than its solids."""
    joint = body.shape.joint
    weight = _inertial(
        _MOUNT_MASS if body.parent else 0.0 if body.fixed else body.mass, mass_offset(body, physics)
    )
    text = f'<link name="base">{weight}{_surfaces(body, False, Pose(), folder, physics, drawn)}</link>'
    if joint is not None:
        pivot = Pose.at(joint.origin)
        # A door is taken to be counterbalanced. What moves freely has its weight where it is.
        weight = _inertial(
            moving_mass(joint), body.shape.center_of_mass - joint.origin if joint.free else None
        )
        text += (
            f'<link name="moving">{weight}{_surfaces(body, True, pivot, folder, physics, drawn)}</link>'
            f'<joint name="joint" type="{"revolute" if joint.kind == "hinge" else "prismatic"}">'
            f'<parent link="base"/><child link="moving"/>{_origin(pivot)}<axis xyz="{_words(joint.axis)}"/>'
            f'<limit lower="{joint.least * joint.travel:g}" upper="{joint.travel}"'
            ' effort="100" velocity="5"/></joint>'
        )
    return _write(folder, ".urdf", f'<robot name="body">{text}</robot>')


def mass_offset(body: Body, physics: int) -> Array | None:
    """Where PyBullet's frame of a body, which is its centre of mass, lies in hwm's. None if they are one."""
    centre = body.shape.center_of_mass
    return centre if physics >= 2 and not body.fixed and np.abs(centre).max() > 1e-6 else None


def moving_mass(joint: Joint) -> float:
    return joint.mass or _MOVING_MASS[joint.kind]


def _surfaces(body: Body, moving: bool, frame: Pose, folder: Path, physics: int, drawn: bool) -> str:
    """What one link shows and what it collides with."""
    shape, collisions, visuals = body.shape, "", "" if drawn else _NO_LOOKS
    for part in (part for part in shape.parts if part.moving == moving):
        pose = frame.inverse() @ part.pose
        solid = (
            _hull(part.mesh, folder) if part.mesh is not None and physics >= 2 else _geometry(part, folder)
        )
        # Paint has no edge for a pushed thing to catch on: it carries things at the level of its underside.
        sunk = shape.size[2] + _UNDER if body.paint and physics >= 2 else 0.0
        collisions += (
            f"<collision>{_origin(pose.shifted((0, 0, -sunk)))}<geometry>{solid}</geometry></collision>"
        )
        if drawn and body.drawn.mesh is None and body.top_color is None:
            look = (
                _mesh(drum(part.size[0] / 2, part.size[2]), folder)
                if part.kind == "cylinder"
                else _geometry(part, folder)
            )
            visuals += _visual(look, pose, part.color or body.color)
    for mesh, skin in _skinned(body) if drawn else ():
        if skin.moving == moving:
            color = _WHITE if skin.texture else skin.color or body.color
            visuals += _visual(_mesh(mesh, folder, skin), frame.inverse(), color)
    return visuals + collisions


def _skinned(body: Body) -> list[tuple[Mesh, Skin]]:
    """The meshes that are drawn in place of a body's parts. A plain shape with no mark has none."""
    if body.top_color is not None:
        return marked_surfaces(body.drawn, body.top_color)
    return body.drawn.skinned_meshes()


def _geometry(part: Part, folder: Path) -> str:
    if part.mesh is not None:
        return _mesh(part.mesh, folder)
    if part.kind == "box":
        return f'<box size="{_words(part.size)}"/>'
    if part.kind == "sphere":
        return f'<sphere radius="{part.size[0] / 2}"/>'
    return f'<cylinder radius="{part.size[0] / 2}" length="{part.size[2]}"/>'


def _mesh(mesh: Mesh, folder: Path, skin: Skin | None = None) -> str:
    uv = None if skin is None else skin.uv
    if skin is not None and skin.two_sided:  # The renderer leaves out a triangle's back.
        mesh = Mesh(mesh.vertices, np.concatenate([mesh.faces, mesh.faces[:, ::-1]]))
        uv = None if uv is None else np.concatenate([uv, uv[:, ::-1]])
    lines = [f"v {_words(vertex)}" for vertex in mesh.vertices] + [
        f"vn {_words(n)}" for n in mesh.normals()[0]
    ]
    spots: Array = np.full(mesh.faces.shape, "")
    if skin is not None and skin.texture is not None and uv is not None:
        image = _write(folder, ".png", skin.texture)
        material = _write(folder, ".mtl", f"newmtl skin\nKd 1 1 1\nmap_Kd {image.name}\n")
        lines = [f"mtllib {material.name}", *lines, *(f"vt {_words(spot)}" for spot in uv.reshape(-1, 2))]
        lines.append("usemtl skin")
        spots = np.arange(1, spots.size + 1).reshape(-1, 3)
    for n, ((a, b, c), (u, v, w)) in enumerate(
        zip((mesh.faces + 1).tolist(), spots.tolist(), strict=True), 1
    ):
        lines.append(f"f {a}/{u}/{n} {b}/{v}/{n} {c}/{w}/{n}")
    file = _write(folder, ".obj", "\n".join(lines))
    return f'<mesh filename="{file.name}"/>'


def _hull(mesh: Mesh, folder: Path) -> str:
    """As an STL. PyBullet gives an OBJ's hull a skin of 1 mm that cannot be thinned, and things hover on it."""
    return f'<mesh filename="{_write(folder, ".stl", as_stl(mesh)).name}"/>'


def _visual(geometry: str, pose: Pose, color: Color) -> str:
    return f"<visual>{_origin(pose)}<geometry>{geometry}</geometry>{_material(color)}</visual>"


def _material(color: Color) -> str:
    return f'<material name="{_words(color)}"><color rgba="{_words(color)} 1"/></material>'


def _inertial(mass: float, centre: Array | None = None) -> str:
    # PyBullet works the inertia out from the collision shapes.
    origin = "" if centre is None else _origin(Pose.at(centre))
    inertia = '<inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>'
    return f'<inertial>{origin}<mass value="{mass}"/>{inertia}</inertial>'


def _origin(pose: Pose) -> str:
    r = pose.rotation
    level = math.hypot(r[0, 0], r[1, 0])
    if level > 1e-9:
        roll, yaw = math.atan2(r[2, 1], r[2, 2]), math.atan2(r[1, 0], r[0, 0])
    else:
        roll, yaw = math.atan2(-r[1, 2], r[1, 1]), 0.0
    return f'<origin xyz="{_words(pose.position)}" rpy="{_words((roll, math.atan2(-r[2, 0], level), yaw))}"/>'


def _words(values: Iterable[float]) -> str:
    return " ".join(f"{value:.7g}" for value in values)


def _write(folder: Path, suffix: str, content: str | bytes) -> Path:
    if isinstance(content, str):
        content = content.replace("><", ">\n<").encode()  # PyBullet garbles long lines.
    # PyBullet caches meshes by file name, so the name follows from the content.
    file = folder / (hashlib.sha1(content).hexdigest()[:16] + suffix)
    file.write_bytes(content)
    return file
