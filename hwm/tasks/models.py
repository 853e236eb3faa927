"""A model as shapes: one for each link that the scene names, and one for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.errors import InputError
from hwm.geometry.cavities import find_cavities
from hwm.geometry.convex import extents, moved_part
from hwm.geometry.decomposition import faces_outwards
from hwm.geometry.handles import find_handle
from hwm.geometry.meshes import Patch, as_texture
from hwm.geometry.parts import Color, Mesh
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity, Joint, Shape, Skin
from hwm.geometry.symmetry import is_round
from hwm.tasks.model_file import Link, ModelFile


@dataclass(frozen=True, eq=False)
class Piece:
    """What a model's file says of one body."""

    shape: Shape
    mass: float | None = None
    color: Color | None = None
    """The colour that most of it has."""
    offset: Array = field(default_factory=lambda: np.zeros(3))
    """Its centre in the model's frame. Its axes are the model's."""
    parent: str | None = None
    """The nearest part above it that moves."""


class PartError(InputError):
    """A link cannot be a body of its own. `objects` names the part."""

    key = "link"
    """The key of the part's table that is at fault."""


class ClosedAtError(PartError):
    """A part's `closed_at` does not suit its joint."""

    key = "closed_at"


def pieces_of(model: ModelFile, parts: Mapping[str, str], tilt: Array, fixed: bool) -> dict[str, Piece]:
    """A piece for each of `parts`, which names their links, and under "" the rest.

    `tilt` is the rotation in which the model starts, which says where its floors are.
    """
    roots = _roots(model, parts)
    members: dict[str, list[Link]] = {name: [] for name in ("", *parts)}
    for name, link in model.links.items():
        members[next((roots[above] for above in model.lineage(name) if above in roots), "")].append(link)
    for name, links in members.items():
        if not any(link.parts for link in links):
            message = (
                f"the link '{parts[name]}' has no geometry" if name else "no geometry is left to the whole"
            )
            hint = "Name a link that has a <collision>, and leave at least one such link unnamed."
            raise PartError(message, hint=hint, objects=[name or next(iter(parts))])
    pieces = {name: _part(model, root, members[name], tilt) for root, name in roots.items()}
    for root, name in roots.items():
        carriers = (
            roots[above] for above in model.lineage(root)[1:] if above in roots and model.links[above].joint
        )
        pieces[name] = replace(pieces[name], parent=next(carriers, None))
    rest = _piece(model.kind, members[""], model.size, np.zeros(3), None)
    rooms = _cavities(rest.shape, tilt, fixed or bool(parts))
    # The space that a drawer runs in is no room.
    drawers = [piece.offset for piece in pieces.values() if piece.shape.cavity and piece.shape.joint]
    rooms = [r for r in rooms if not any((np.abs(r.pose.local(at)) < r.size / 2).all() for at in drawers)]
    return {"": replace(rest, shape=with_cavities(replace(rest.shape, fixed=bool(parts)), rooms)), **pieces}


def with_cavities(shape: Shape, rooms: Sequence[Cavity]) -> Shape:
    return replace(shape, cavity=rooms[0] if rooms else None, other_cavities=tuple(rooms[1:]))


def rooms_behind(door: Piece, rooms: Sequence[Cavity]) -> list[Cavity]:
    """Those rooms of the whole that a part shuts, in the part's frame."""
    found = []
    for room in rooms:
        corners = room.pose.local(door.shape.corners + door.offset)
        overlap = np.minimum(corners.max(axis=0), room.size / 2) - np.maximum(
            corners.min(axis=0), -room.size / 2
        )
        if overlap.min() > -0.03 and np.count_nonzero(overlap > 0.3 * room.size) >= 2:
            found.append(replace(room, centre=room.centre - door.offset))
    return found


def _roots(model: ModelFile, parts: Mapping[str, str]) -> dict[str, str]:
    """The part that begins at each link. A link that is bolted to a moving one stands for that."""
    roots: dict[str, str] = {}
    for name, link in parts.items():
        root = next((above for above in model.lineage(link) if model.links[above].joint), link)
        if root in roots:
            message = f"'{name}' and '{roots[root]}' are the same part, which begins at the link '{root}'"
            raise PartError(message, hint="Give each a link of its own.", objects=[name])
        roots[root] = name
    return roots


def _swings_away(model: ModelFile, link: str, part: str) -> bool:
    """Whether a joint moves a link, and not the part."""
    return any(model.links[x].joint for x in set(model.lineage(link)) - set(model.lineage(part)))


def _part(model: ModelFile, name: str, links: list[Link], tilt: Array) -> Piece:
    """`name` is that of the link at which it begins."""
    root = model.links[name]
    own = [part for link in links for part in link.parts]
    low, high = extents(own)
    centre, joint = (low + high) / 2, root.joint
    if joint is not None:
        others = [link for link in model.links.values() if link not in links]
        handle, size = find_handle(own, [part for x in others for part in x.parts], joint, root.axes, tilt[2])
        staying = [x for key, x in model.links.items() if x in others and not _swings_away(model, key, name)]
        if not any(size) and staying != others:  # It may be behind a door.
            handle, size = find_handle(
                own, [part for x in staying for part in x.parts], joint, root.axes, tilt[2]
            )
        joint = replace(joint, origin=joint.origin - centre, handle=handle.shifted(-centre), handle_size=size)
    piece = _piece(model.kind, links, high - low, centre, joint)
    rooms = find_cavities(piece.shape.parts, tilt.T)
    if joint is not None:
        rooms = [_facing(room, joint) for room in rooms]
    return replace(piece, shape=with_cavities(replace(piece.shape, fixed=True), rooms))


def _facing(room: Cavity, joint: Joint) -> Cavity:
    """A drawer's room, with the end that comes out first towards -x."""
    way = room.rotation.T @ (joint.motion(0.01).apply(room.centre) - room.centre)
    quarters = round(np.arctan2(-way[1], -way[0]) / (np.pi / 2))
    turn = Pose.at((0, 0, 0), quarters * np.pi / 2).rotation.round()
    return replace(room, moving=True, rotation=room.rotation @ turn, size=np.abs(turn) @ room.size)


def _cavities(shape: Shape, tilt: Array, fixed: bool) -> list[Cavity]:
    """Those of the shape as it stands, unless it is loose and holds things only the way up that its file has."""
    rooms = find_cavities(shape.parts, tilt.T)
    if fixed or tilt[2, 2] > 0.999 or (rooms and not rooms[0].covered):
        return rooms
    return find_cavities(shape.parts)


def _piece(kind: str, links: list[Link], size: Array, centre: Array, joint: Joint | None) -> Piece:
    shift, moving = Pose.at(-centre), joint is not None
    parts = tuple(replace(moved_part(part, shift), moving=moving) for link in links for part in link.parts)
    patches = [patch for link in links for patch in link.patches]
    ends = np.cumsum([len(patch.mesh.faces) for patch in patches]).tolist()
    shell = bool(patches) and not faces_outwards([patch.mesh for patch in patches])
    skins = tuple(_skin(patch, end, moving, shell) for patch, end in zip(patches, ends, strict=True))
    mesh = Mesh.joined([patch.mesh for patch in patches]).moved(shift) if patches else None
    shape = Shape(kind, size, parts, joint=joint, mesh=mesh, skins=skins)
    if mesh is not None and joint is None and is_round(mesh):
        shape = replace(shape, round=True)
    mass = sum(link.mass for link in links)
    weights = (
        [(link.mass, link.center_of_mass) for link in links] if mass else [b for k in links for b in k.bulks]
    )
    if (total := sum(weight for weight, _ in weights)) > 1e-12:
        middle = np.sum([weight * place for weight, place in weights], axis=0) / total - centre
        shape = replace(shape, center_of_mass=middle.round(9) + 0.0)
    areas: dict[Color, float] = {}
    for skin, patch in zip(skins, patches, strict=True):
        if skin.color is not None:
            areas[skin.color] = areas.get(skin.color, 0.0) + float(patch.mesh.normals()[1].sum())
    return Piece(shape, mass or None, max(areas, key=areas.__getitem__, default=None), centre)


def _skin(patch: Patch, end: int, moving: bool, two_sided: bool) -> Skin:
    plain = Skin(end - len(patch.mesh.faces), end, patch.color, moving=moving, two_sided=two_sided)
    if patch.image is None or patch.uv is None:
        return plain
    uv = np.asarray(patch.uv, dtype=float)[patch.mesh.faces, :2].round(5)
    texture, mean, tones = as_texture(patch.image, uv)
    return replace(plain, color=mean, texture=texture, uv=uv, tones=tones)
