"""Writing bodies and robots as the URDF files that PyBullet loads."""

from __future__ import annotations

import copy
import hashlib
import math
import xml.etree.ElementTree as xml
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Color, Mesh, Part
from hwm.robot.arm import Robot
from hwm.world.scene import Body

_MOVING_MASS = {"slide": 0.4, "hinge": 0.3, "button": 0.05}  # [kg]


def write_robot(robot: Robot, folder: Path, detailed: bool) -> Path:
    """Without detail, the collision meshes are what is drawn: a picture then costs a third."""
    root = copy.deepcopy(robot.urdf.root)
    for link in root.findall("link"):
        if link.find("inertial") is None:  # PyBullet would give it a kilogram.
            link.append(xml.fromstring(_inertial(0.0)))
        if not detailed:
            for visual in link.findall("visual"):
                link.remove(visual)
            for collision in link.findall("collision"):
                visual = xml.SubElement(link, "visual")
                visual.extend(child for child in collision if child.tag in ("origin", "geometry"))
                visual.append(xml.fromstring(_material((0.93, 0.93, 0.93))))
    return _write(folder, ".urdf", xml.tostring(root, encoding="unicode"))


def write_body(body: Body, folder: Path) -> Path:
    shape, joint = body.shape, body.shape.joint
    still = [part for part in shape.parts if not part.moving]
    skin = _visual(_mesh(shape.mesh, folder), Pose(), body.color) if shape.mesh else None
    text = _link("base", body, still, Pose(), 0.0 if body.fixed else body.mass, folder, skin)
    if joint is not None:
        moving, pivot = [part for part in shape.parts if part.moving], Pose.at(joint.origin)
        text += _link("moving", body, moving, pivot, _MOVING_MASS[joint.kind], folder, None)
        text += (
            f'<joint name="joint" type="{"revolute" if joint.kind == "hinge" else "prismatic"}">'
            f'<parent link="base"/><child link="moving"/>{_origin(pivot)}<axis xyz="{_words(joint.axis)}"/>'
            f'<limit lower="0" upper="{joint.travel}" effort="100" velocity="5"/></joint>'
        )
    return _write(folder, ".urdf", f'<robot name="body">{text}</robot>')


def _link(
    name: str, body: Body, parts: list[Part], frame: Pose, mass: float, folder: Path, skin: str | None
) -> str:
    collisions, visuals = "", ""
    for part in parts:
        geometry, pose = _geometry(part, folder), frame.inverse() @ part.pose
        collisions += f"<collision>{_origin(pose)}<geometry>{geometry}</geometry></collision>"
        drawn = _mesh(_drum(part.size[0] / 2, part.size[2]), folder) if part.kind == "cylinder" else geometry
        visuals += _visual(drawn, pose, part.color or body.color)
    return f'<link name="{name}">{_inertial(mass)}{skin or visuals}{collisions}</link>'


def _geometry(part: Part, folder: Path) -> str:
    if part.mesh is not None:
        return _mesh(part.mesh, folder)
    if part.kind == "box":
        return f'<box size="{_words(part.size)}"/>'
    if part.kind == "sphere":
        return f'<sphere radius="{part.size[0] / 2}"/>'
    return f'<cylinder radius="{part.size[0] / 2}" length="{part.size[2]}"/>'


def _drum(radius: float, height: float, sides: int = 32) -> Mesh:
    """PyBullet shades its own cylinders as if they were balls."""
    angles, here = np.linspace(0, 2 * math.pi, sides, endpoint=False), np.arange(sides)
    ring, after = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * radius, (here + 1) % sides
    vertices = np.vstack([ring - (0, 0, height / 2), ring + (0, 0, height / 2)])
    walls = [(here, after, after + sides), (here, after + sides, here + sides)]
    caps = [(0 * here, after, here), (0 * here + sides, here + sides, after + sides)]
    return Mesh(
        vertices, np.vstack([*map(np.column_stack, walls), *(np.column_stack(c)[1:-1] for c in caps)])
    )


def _mesh(mesh: Mesh, folder: Path) -> str:
    corners = mesh.vertices[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-15
    lines = [f"v {_words(vertex)}" for vertex in mesh.vertices] + [f"vn {_words(n)}" for n in normals]
    lines += [f"f {a}//{n} {b}//{n} {c}//{n}" for n, (a, b, c) in enumerate(mesh.faces + 1, start=1)]
    file = _write(folder, ".obj", "\n".join(lines))
    return f'<mesh filename="{file.name}"/>'


def _visual(geometry: str, pose: Pose, color: Color) -> str:
    return f"<visual>{_origin(pose)}<geometry>{geometry}</geometry>{_material(color)}</visual>"


def _material(color: Color) -> str:
    return f'<material name="{_words(color)}"><color rgba="{_words(color)} 1"/></material>'


def _inertial(mass: float) -> str:
    # PyBullet works the inertia out from the collision shapes.
    return f'<inertial><mass value="{mass}"/><inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/></inertial>'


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


def _write(folder: Path, suffix: str, text: str) -> Path:
    # PyBullet caches meshes by file name, so the name follows from the content.
    file = folder / (hashlib.sha1(text.encode()).hexdigest()[:16] + suffix)
    file.write_text(text.replace("><", ">\n<"), encoding="utf-8")  # PyBullet garbles long lines.
    return file
