"""A scene's robot and bodies as nodes of viser's scene tree, which are then only moved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from hwm.files.storage import file_name
from hwm.geometry.convex import convex_hull
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array, Pose
from hwm.records.pictures.drawing import Rgb
from hwm.rendering.surfaces import Surface, body_surfaces, link_solids, link_surfaces
from hwm.robot.arm import Robot
from hwm.tasks.room import WALLS
from hwm.world.scene import Scene, WorldState

_UNMOVED = (
    1e-4  # Of a matrix's entries. A node that has moved by less is left alone, which keeps a page small.
)
_GHOSTLY, _WALL = 0.35, 0.25  # Opacities.
_SWELL = 1.02  # A ghost is this much larger than its body, or the two would flicker where they meet.
_FINE, _CELL = 1500, 0.004  # A surface of more triangles is drawn to within a cell of this size, in [m].
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGES = [(a, b) for a in range(8) for b in range(a) if np.abs(_CORNERS[a] - _CORNERS[b]).sum() == 1]


class Node:
    """One node, which sends a message only when something about it changes."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._matrix, self.path = handle, np.eye(4), str(handle.name)

    def move(self, pose: Pose | None) -> None:
        """With None, it is hidden."""
        if self._handle.visible != (pose is not None):
            self._handle.visible = pose is not None
        if pose is None:
            return
        first, second, third = np.abs(pose.matrix[:3] - self._matrix[:3]).tolist()
        if max(*first[:3], *second[:3], *third[:3]) > _UNMOVED:
            self._handle.wxyz, self._matrix[:3, :3] = pose.quaternion[[3, 0, 1, 2]].round(5), pose.rotation
        if max(first[3], second[3], third[3]) > _UNMOVED:
            self._handle.position, self._matrix[:3, 3] = pose.position.round(5), pose.position


def group(api: Any, path: str, is_shown: bool = True) -> Node:
    return Node(api.add_frame(path, show_axes=False, visible=is_shown))


def node_names(names: Iterable[str]) -> dict[str, str]:
    """For each, a word that may stand in a node's path."""
    return {name: f"{number} {file_name(name)}" for number, name in enumerate(names)}


def add_surfaces(api: Any, path: str, surfaces: Iterable[Surface], opacity: float | None = None) -> None:
    for number, (vertices, faces, _, uv, texture, two_sided) in enumerate(surfaces):
        if texture.size == 3:
            side = "double" if two_sided else "front"
            is_fine = len(faces) > _FINE
            if is_fine:
                vertices, faces = _coarser(vertices, faces)
            color = tuple(texture[0, 0].tolist())
            api.add_mesh_simple(
                f"{path}/{number}",
                vertices,
                faces,
                color=color,
                opacity=opacity,
                flat_shading=not is_fine,
                side=side,
            )
            continue
        import trimesh  # It takes a quarter of a second to load, and few scenes have a texture.
        from PIL import Image

        looks = trimesh.visual.material.PBRMaterial(
            baseColorTexture=Image.fromarray(texture), metallicFactor=0
        )
        visual = trimesh.visual.TextureVisuals(uv.reshape(-1, 2), looks)
        loose = vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
        api.add_mesh_trimesh(f"{path}/{number}", trimesh.Trimesh(*loose, visual=visual, process=False))


def _in_one_color(surface: Surface) -> Surface:
    """A robot's textures are little more than palettes, and would double the time that a page takes."""
    if surface.texture.size == 3:
        return surface
    height, width = surface.texture.shape[:2]
    columns, rows = ((surface.uv.mean(axis=1) * (1, -1)) % 1 * (width - 1, height - 1)).astype(int).T
    areas = Mesh(surface.vertices, surface.faces).normals()[1] + 1e-12
    return surface._replace(
        texture=np.average(surface.texture[rows, columns], 0, areas).astype(np.uint8)[None, None]
    )


def _coarser(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """With the vertices of each small cell merged."""
    cells = np.round(vertices / _CELL) @ (1e8, 1e4, 1)
    _, owners, counts = np.unique(cells, return_inverse=True, return_counts=True)
    merged = np.column_stack([np.bincount(owners, axis) for axis in vertices.T]) / counts[:, None]
    faces = owners[faces]
    return merged, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def add_ghost(api: Any, path: str, meshes: Sequence[Mesh], color: Rgb) -> None:
    mesh = Mesh.joined(meshes)
    api.add_mesh_simple(
        path, mesh.vertices, mesh.faces, color=color, opacity=_GHOSTLY, flat_shading=True, cast_shadow=False
    )


def add_outline(api: Any, path: str, corners: Array, color: Rgb, thickness: float) -> None:
    """The edges of the box round some points."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    box = (low + high) / 2 + _CORNERS * (high - low) * _SWELL
    api.add_line_segments(path, box[np.array(_EDGES)], color, thickness=thickness, thickness_units="screen")


def ghost_meshes(scene: Scene, name: str, size: Array | None) -> list[Mesh]:
    """What moves of a body, or a box of the `size` that the agent takes it to have."""
    if size is not None:
        return [convex_hull(_CORNERS * size)]
    body = scene.bodies[name]
    moving = (each for each, moves in body_surfaces(body, body.shape) if moves or not body.shape.joint)
    return [Mesh(each.vertices * _SWELL, each.faces) for each in moving]


def hand_meshes(robot: Robot, opening: float) -> list[Mesh]:
    """In the tool's frame."""
    back = robot.tool(robot.home).inverse()
    return [
        Mesh(own[0].vertices, own[0].faces).moved(back @ robot.link_pose(link, robot.home, opening))
        for link, own in link_solids(robot.urdf).items()
        if robot.rides_on_hand(link)
    ]


class Puppets:
    """The robot, as a tree of links so that a joint's turn is one message, and each body with its name."""

    def __init__(self, api: Any, scene: Scene) -> None:
        self._api, self._scene, self._values = api, scene, dict[str, float]()
        self._links: dict[str, Node] = {}
        urdf = scene.robot.urdf
        self._above = {joint.child: joint for joint in urdf.joints.values()}
        self._words = node_names(urdf.links) | node_names(scene.bodies)
        for link, surfaces in link_surfaces(urdf).items():
            add_surfaces(api, f"{self._link(link).path}/looks", map(_in_one_color, surfaces))
        self._bodies, self._moving, self._labels = dict[str, Node](), dict[str, Node](), dict[str, Node]()
        for name, body in scene.bodies.items():
            self._bodies[name] = node = group(api, f"/bodies/{self._words[name]}")
            pieces, opacity = body_surfaces(body, body.shape), _WALL if name in WALLS else None
            add_surfaces(api, f"{node.path}/still", (each for each, moves in pieces if not moves), opacity)
            if body.shape.joint is not None:
                self._moving[name] = group(api, f"{node.path}/moving")
                add_surfaces(api, f"{node.path}/moving", (each for each, moves in pieces if moves))
            if name not in (*scene.grounds, *WALLS):
                label = api.add_label(
                    f"/names/{self._words[name]}", name, anchor="bottom-center", font_screen_scale=0.9
                )
                self._labels[name] = Node(label)

    def pose(self, state: WorldState) -> None:
        scene = self._scene
        for joint, value in self._joint_values(state).items():
            if (
                abs(value - self._values.get(joint, np.inf)) > _UNMOVED
                and (own := scene.robot.urdf.joints[joint]).child in self._links
            ):
                self._values[joint] = value
                self._links[own.child].move(own.motion(value))
        for name, node in self._bodies.items():
            pose, shape = state.poses.get(name), scene.bodies[name].shape
            node.move(pose)
            if shape.joint is not None:
                self._moving[name].move(shape.joint.motion(state.travel.get(name, 0.0)))
            if name in self._labels:
                self._labels[name].move(
                    pose and Pose.at(pose.position + (0, 0, np.abs(pose.rotation[2]) @ shape.size / 2))
                )

    def _joint_values(self, state: WorldState) -> Mapping[str, float]:
        values: dict[str, float] = {}
        for own in state.for_each_hand(self._scene):
            arm = self._scene.robot.arm_of(own.hand)
            names, numbers = (
                (*arm.arm_joints, *arm.gripper.joints),
                (*own.joints, *arm.gripper.linkage.at(own.opening)),
            )
            values |= dict(zip(names, numbers, strict=True))
        return values

    def _link(self, link: str) -> Node:
        if link not in self._links:
            joint = self._above.get(link)
            parent = "/robot" if joint is None else self._link(joint.parent).path
            self._links[link] = group(self._api, f"{parent}/{self._words[link]}")
            self._links[link].move(Pose() if joint is None else joint.motion(0.0))
        return self._links[link]
