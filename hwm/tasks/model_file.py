"""A user's mesh or URDF file, read: links of convex parts, with their looks, masses and joints."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hwm.errors import InputError
from hwm.geometry.convex import THINNEST, convex_hull, extents, hull_part, moved_part, stretched_part
from hwm.geometry.decomposition import convex_parts, enclosed
from hwm.geometry.meshes import Patch, read_image, read_mesh_file
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Joint, corners_of
from hwm.robot.packages import locate
from hwm.robot.urdf import Urdf, UrdfGeometry, UrdfJoint, read_urdf
from hwm.tasks.joint_ends import Ends, JointUse, displacement, find_ends, free_ends, limits, moves, usual_ends
from hwm.tasks.tables import MAX_SIZE, MIN_SIZE


@dataclass(eq=False)
class Link:
    """All in the model's frame."""

    parent: str | None = None
    joint: Joint | None = None
    """How it moves on its parent, with no handle yet."""
    axes: Array = field(default_factory=lambda: np.eye(3))
    parts: list[Part] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    mass: float = 0.0
    """0 if the file gives none."""
    center_of_mass: Array = field(default_factory=lambda: np.zeros(3))
    bulks: list[tuple[float, Array]] = field(default_factory=list)
    """The volume and the centre of each solid."""


@dataclass(frozen=True, eq=False)
class ModelFile:
    """Its frame has the file's axes, and lies at the centre of its extents."""

    kind: str
    size: Array
    links: dict[str, Link]
    warnings: list[str]

    def lineage(self, link: str) -> list[str]:
        """A link and those that carry it."""
        chain = [link]
        while (parent := self.links[chain[-1]].parent) is not None:
            chain.append(parent)
        return chain


def read_model(
    file: Path, kind: str, size: Array | None = None, working: Mapping[str, JointUse] | None = None
) -> ModelFile:
    """`kind` is "mesh" or "urdf". The joints that move the `working` links are closed, and the rest at zero."""
    reader = _Reader(file)
    if kind == "urdf":
        reader.read_urdf(read_urdf(file), working or {})
    else:
        reader.read_mesh()
    return reader.finish(kind, size)


def moving_joint(urdf: Urdf, link: str) -> UrdfJoint | None:
    """The nearest joint above a link that can move."""
    return next((joint for joint in _joints_above(urdf, link) if moves(joint)), None)


def texture_file(urdf: Urdf, name: str) -> Path | None:
    try:
        return locate(name, urdf.file)
    except InputError:
        return None


class _Reader:
    """Reads one model file, and gathers its links and the warnings about it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._links: dict[str, Link] = {}
        self._solids: dict[str, list[Mesh]] = {}
        """Each link's triangles, which become parts once the size is known to be sound."""
        self._warnings: list[str] = []

    def read_mesh(self) -> None:
        found = read_mesh_file(self._file)
        self._lacks(self._file, found.missing)
        patches = [replace(patch, mesh=patch.mesh.moved(found.upright)) for patch in found.patches]
        self._links[""], self._solids[""] = Link(patches=patches), [patch.mesh for patch in patches]

    def read_urdf(self, urdf: Urdf, working: Mapping[str, JointUse]) -> None:
        self._warnings += urdf.warnings
        for name in urdf.links:
            self._read_link(urdf, name)
        ends: dict[str, Ends] = {}
        for name, use in working.items():
            if (joint := moving_joint(urdf, name)) is not None and use.free:
                ends[joint.name] = free_ends(joint, use.closed_at)
            elif joint is not None:
                # A box's inner flap closes nothing once the outer ones are shut, so they are then left as drawn.
                among = (ends, {}) if ends else ({},)
                found = (self._ends(urdf, joint, use, closed) for closed in among)
                ends[joint.name] = next(filter(None, found), usual_ends(joint))
        for name, link in self._links.items():
            pose = _link_pose(urdf, name, ends)
            for above in _joints_above(urdf, name)[:1]:
                link.parent = above.parent
                link.joint = _joint(above, pose, ends.get(above.name) or usual_ends(above))
            link.center_of_mass, link.axes = pose.apply(link.center_of_mass), pose.rotation
            link.parts = [moved_part(part, pose) for part in link.parts]
            link.patches = [replace(patch, mesh=patch.mesh.moved(pose)) for patch in link.patches]
            self._solids[name] = [mesh.moved(pose) for mesh in self._solids[name]]

    def _read_link(self, urdf: Urdf, name: str) -> None:
        """It is left in its own frame."""
        link = Link()
        link.mass, link.center_of_mass = urdf.inertial(name)
        self._links[name], self._solids[name] = link, []
        seen, solid = urdf.geometry(name, "visual"), urdf.geometry(name)
        for geometry in solid or seen:
            if geometry.file is None:
                link.parts += _primitives(geometry)
            else:
                self._solids[name] += [patch.mesh for patch in _mesh_patches(geometry)[0]]
        try:
            patches = [patch for geometry in seen for patch in self._looks(urdf, geometry)]
        except InputError as error:
            self._warnings.append(f"{error.file}: {error.message} Its <collision> is drawn instead.")
            patches = []
        link.patches = patches or [patch for geometry in solid for patch in self._looks(urdf, geometry)]

    def _ends(self, urdf: Urdf, joint: UrdfJoint, use: JointUse, closed: Mapping[str, Ends]) -> Ends | None:
        """What the geometry tells of a joint, with some others `closed`. The links are still in their own frames."""
        at_zero = {**closed, joint.name: Ends(0.0, 0.0)}
        into, bearer = _link_pose(urdf, joint.child, at_zero).inverse(), moving_joint(urdf, joint.parent)
        part, carrier, rest = list[Mesh](), list[Mesh](), list[Mesh]()
        for name, link in self._links.items():
            hulls = [convex_hull(corners_of([solid])) for solid in link.parts]
            pose = into @ _link_pose(urdf, name, at_zero)
            meshes = [mesh.moved(pose) for mesh in (*hulls, *self._solids[name])]
            if any(above is joint for above in _joints_above(urdf, name)):
                part += meshes
                continue
            rest += meshes
            if moving_joint(urdf, name) is bearer:
                carrier += meshes
        if not part or not rest:  # Such a part is refused later on.
            return None
        return find_ends(joint, use, Mesh.joined(part), Mesh.joined(carrier or rest), Mesh.joined(rest))

    def finish(self, kind: str, wanted: Array | None) -> ModelFile:
        points = [mesh.vertices[mesh.faces.ravel()] for meshes in self._solids.values() for mesh in meshes]
        points += [corners_of(link.parts) for link in self._links.values() if link.parts]
        if not points:
            raise InputError("The URDF has no geometry.", file=self._file, hint="Give a link a <collision>.")
        low, high = np.concatenate(points).min(axis=0), np.concatenate(points).max(axis=0)
        size = high - low if wanted is None else wanted
        self._check_size(high - low, size)
        shift, scale = Pose.at(-(low + high) / 2), size / (high - low)
        for name, link in self._links.items():
            meshes = [mesh.moved(shift).stretched(scale) for mesh in self._solids[name]]
            exact = [stretched_part(moved_part(part, shift), scale) for part in link.parts]
            label = f"{self._file.name} ({name})" if len(self._links) > 1 else self._file.name
            hulls = [_within(part, size) for part in convex_parts(meshes, label)] if meshes else []
            link.parts = exact + hulls
            link.bulks = [part.bulk() for part in exact] + (
                enclosed(meshes) or [part.bulk() for part in hulls]
            )
            link.patches = [replace(p, mesh=p.mesh.moved(shift).stretched(scale)) for p in link.patches]
            link.center_of_mass = shift.apply(link.center_of_mass) * scale
            link.joint = link.joint and _stretched_joint(link.joint, shift, scale)
        return ModelFile(kind, size, self._links, list(dict.fromkeys(self._warnings)))

    def _check_size(self, own: Array, size: Array) -> None:
        if not np.isfinite(own).all() or own.min() <= 1e-6 * own.max():
            hint = "Export a closed, triangulated solid."
            raise InputError("The model encloses no volume.", file=self._file, hint=hint)
        if size.max() > MAX_SIZE or size.min() < MIN_SIZE:
            shown = " x ".join(f"{value:.4g}" for value in size)
            reason = ", which looks like millimetres" if size.max() > MAX_SIZE else ""
            hint = "Add size = [x, y, z] in metres to scale it."
            raise InputError(f"It measures {shown} m{reason}.", file=self._file, hint=hint)

    def _looks(self, urdf: Urdf, geometry: UrdfGeometry) -> Iterator[Patch]:
        """A mesh's own texture comes first, then the URDF's material, then the mesh's own colour."""
        if geometry.file is not None:
            patches, missing = _mesh_patches(geometry)
            self._lacks(geometry.file, missing)
        else:
            patches = [_unwrapped(geometry)] if geometry.size.min() > 0 else []
        image = None
        if geometry.texture is not None:
            try:
                image = read_image(locate(geometry.texture, urdf.file))
            except (InputError, OSError):
                self._lacks(urdf.file, [geometry.texture])
        for patch in patches:
            if patch.image is not None and patch.uv is not None:
                yield patch
            else:
                yield replace(patch, color=geometry.color or patch.color, image=image)

    def _lacks(self, file: Path, names: list[str]) -> None:
        self._warnings += [f"{file}: cannot read {name!r}, so it is drawn without that" for name in names]


def _mesh_patches(geometry: UrdfGeometry) -> tuple[list[Patch], list[str]]:
    assert geometry.file is not None
    found = read_mesh_file(geometry.file)
    meshes = (
        p.mesh.moved(geometry.turn).stretched(geometry.size).moved(geometry.pose) for p in found.patches
    )
    return [replace(p, mesh=mesh) for p, mesh in zip(found.patches, meshes, strict=True)], found.missing


def _unwrapped(geometry: UrdfGeometry) -> Patch:
    """A box, cylinder or ball, on which a texture would be laid once from each side."""
    mesh = geometry.triangles()
    corners = geometry.pose.local(mesh.vertices[mesh.faces]) / geometry.size + 0.5
    facing = np.abs(mesh.normals()[0] @ geometry.pose.rotation).argmax(axis=1)
    uv = np.take_along_axis(corners, np.array([[1, 2], [0, 2], [0, 1]])[facing][:, None], axis=2)
    loose = Mesh(mesh.vertices[mesh.faces].reshape(-1, 3), np.arange(mesh.faces.size).reshape(-1, 3))
    return Patch(loose, uv=uv.reshape(-1, 2))


def _primitives(geometry: UrdfGeometry) -> list[Part]:
    size, pose = np.maximum(geometry.size, THINNEST * (geometry.size == 0)), geometry.pose
    if geometry.kind in ("box", "cylinder", "sphere"):
        # A size of nothing is a common stand-in for a link without geometry.
        return [Part(geometry.kind, size, pose)] if np.count_nonzero(geometry.size) > 1 else []
    length = max(size[2] - size[0], THINNEST)
    ends = [Part("sphere", np.full(3, size[0]), pose @ Pose.at((0, 0, z))) for z in (-length / 2, length / 2)]
    return [Part("cylinder", np.array([*size[:2], length]), pose), *ends]


def _within(part: Part, size: Array) -> Part:
    """A flat piece that was thickened must not stick out of the model."""
    low, high = extents([part])
    if (np.maximum(-low, high) <= size / 2 + 1e-9).all():
        return part
    return hull_part(corners_of([part]).clip(-size / 2, size / 2))


def _joints_above(urdf: Urdf, link: str) -> list[UrdfJoint]:
    parents, joints = {joint.child: joint for joint in urdf.joints.values()}, []
    while link in parents:
        joints.append(parents[link])
        link = joints[-1].parent
        if len(joints) > len(parents):
            raise urdf.error(
                urdf.links[link], f"The link {link!r} hangs from itself.", "Joints must form a tree."
            )
    return joints


def _link_pose(urdf: Urdf, link: str, ends: Mapping[str, Ends]) -> Pose:
    """With the joints that `ends` names closed, and the rest at 0 or at the limit nearest to it."""
    pose = Pose()
    for joint in reversed(_joints_above(urdf, link)):
        low, high = limits(joint)
        position = ends[joint.name].closed if joint.name in ends else min(max(0.0, low), high)
        pose = pose @ joint.origin @ displacement(joint, position)
    return pose


def _joint(joint: UrdfJoint, frame: Pose, ends: Ends) -> Joint | None:
    if not moves(joint):
        return None
    travel = ends.opened - ends.closed
    axis = frame.rotation @ joint.axis * math.copysign(1, travel)
    found = Joint(
        "slide" if joint.kind == "prismatic" else "hinge", frame.position, axis, abs(travel), Pose()
    )
    if ends.behind is None:
        return found
    return replace(found, free=True, damping=joint.damping, least=(ends.behind - ends.closed) / travel)


def _stretched_joint(joint: Joint, shift: Pose, scale: Array) -> Joint:
    length = float(np.linalg.norm(joint.axis * scale)) or 1.0
    travel = joint.travel * (length if joint.kind == "slide" else 1.0)
    return replace(
        joint, origin=shift.apply(joint.origin) * scale, axis=joint.axis * scale / length, travel=travel
    )
