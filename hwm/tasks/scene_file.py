"""What the binding and scene files say about each object, merged and checked against the task."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import InputError, did_you_mean
from hwm.files.toml_file import Source, choose
from hwm.geometry.catalog import ShapeBuilder
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import centroid
from hwm.robot.arm import Robot
from hwm.robot.robot_file import USUAL_ROBOT, bundled_robots
from hwm.robot.urdf import Urdf, UrdfJoint, is_urdf, read_urdf
from hwm.symbolic.grounding import alternatives
from hwm.symbolic.task import PddlTask
from hwm.tasks.joint_ends import JointUse, limits
from hwm.tasks.looks import Looks, read_cameras, read_looks
from hwm.tasks.model_file import moving_joint, read_model
from hwm.tasks.models import ClosedAtError, PartError, Piece, pieces_of
from hwm.tasks.room import floor_of, walls_of
from hwm.tasks.tables import MAX_MASS, MIN_MASS, BodyTable, CameraTable, LightTable, SceneFile, TableTop, ends
from hwm.world.cameras import Camera
from hwm.world.scene import Guardrails, Zone

MAX_BODIES, MAX_ZONES = 200, 50

_FROM_FILE = ("mesh", "urdf")
_OF_A_PART = (
    "part_of",
    "link",
    "color",
    "texture",
    "mass",
    "friction",
    "fixed",
    "closed_at",
    "free",
    "tolerance",
    "angle_tolerance",
)
_NOT_OF_A_POSE = ("size", "mass", "center_of_mass", "friction", "known", "located", "texture", "picture")
_ROUNDING = (
    0.002  # The share of its travel by which a written limit may be off, as 1.571 is for a quarter turn.
)

Layer = tuple[BodyTable, Source]


@dataclass(frozen=True, eq=False)
class ObjectEntry:
    """All that the files say about one object: its own table over those of its types."""

    keys: BodyTable = field(default_factory=BodyTable)
    sources: Mapping[str, Source] = field(default_factory=dict)
    """Where each key was given; under "" is the object's own table."""
    model: Piece | None = None
    """What its mesh or URDF says of it, or that of which it is a part."""
    file: Path | None = None

    def source(self, key: str) -> Source | None:
        return self.sources.get(key) or self.sources.get("")


@dataclass(frozen=True, eq=False)
class SceneSpec:
    """A scene as its files describe it, before a seed has filled in what they leave open."""

    entries: Mapping[str, ObjectEntry]
    """Every object of the task but the ground, then those that only the scene names."""
    shapes: Mapping[str, ShapeBuilder]
    table: TableTop
    """The ground: in a room, its floor."""
    guardrails: Guardrails
    warnings: tuple[str, ...] = ()
    cameras: tuple[tuple[Camera, CameraTable, Source], ...] = ()
    robot: str = USUAL_ROBOT
    """The bundled one that is taken unless another is asked for."""
    light: LightTable = field(default_factory=LightTable)
    looks: Mapping[str, Looks] = field(default_factory=dict)
    """For each body that has a texture or a picture, the ground included."""

    def cameras_on(self, robot: Robot) -> tuple[Camera, ...]:
        for camera, _, place in self.cameras:
            if camera.link is not None and camera.link not in robot.urdf.links:
                message = f"the robot {robot.name} has no link '{camera.link}'"
                raise place.at("link").error(message, choose(camera.link, robot.urdf.links))
        return tuple(camera for camera, _, _ in self.cameras)

    @property
    def places(self) -> dict[str, tuple[float, ...]]:
        """The x and y that the files give an object in the world, and how far its jitter may take it."""
        keys = {name: entry.keys for name, entry in self.entries.items() if not entry.keys.relative_to}
        return {
            name: (*each.position[:2], math.hypot(*(each.jitter or ())))
            for name, each in keys.items()
            if each.position
        }


def merge_scene(
    task: PddlTask,
    shared_types: Mapping[str, Layer],
    content: SceneFile,
    source: Source,
    shapes: Mapping[str, ShapeBuilder],
    pressed: Collection[str] = (),
) -> SceneSpec:
    """`shared_types` are the binding's `[types.*]`, which the scene's own override key by key.

    `pressed` names the objects that the task uses as buttons.
    """
    own_types = {name: (table, source.at("types", name)) for name, table in content.types.items()}
    objects = {name: (table, source.at("objects", name)) for name, table in content.objects.items()}
    for name, (_, place) in (*shared_types.items(), *own_types.items()):
        if name not in task.supertypes:
            raise place.error(f"the domain has no type '{name}'", choose(name, task.types))
    for table, place in (*shared_types.values(), *own_types.values(), *objects.values()):
        if table.shape is not None and table.shape not in (*shapes, *_FROM_FILE):
            hint = choose(table.shape, (*shapes, *_FROM_FILE))
            raise place.at("shape").error(f"there is no shape '{table.shape}'", hint)
    ground, room = content.ground, content.room
    if ground in objects:
        hint = f"Set its size and colour under [{'table' if room is None else 'room'}]."
        raise objects[ground][1].error(f"the {ground} is always there", hint)
    if content.robot not in (None, *bundled_robots()):
        hint = f"{choose(str(content.robot), bundled_robots())} Give a robot of your own with --robot."
        raise source.at("robot").error(f"there is no bundled robot '{content.robot}'", hint)
    if room is not None:
        if "table" in content.model_fields_set:
            hint = 'In a room, a table is an object with shape = "table".'
            raise source.at("table").error("a scene has a [room] in place of the [table]", hint)
        objects = {name: (wall, source.at("room")) for name, wall in walls_of(room).items()} | objects
    if len(objects) > MAX_BODIES:
        raise source.at("objects").error(f"{len(objects)} objects are over the limit of {MAX_BODIES}")

    entries: dict[str, ObjectEntry] = {}
    for name in dict.fromkeys([*task.objects, *objects]):
        if name != ground:
            layers = [
                by[kind] for kind in _lineage(task, name) for by in (shared_types, own_types) if kind in by
            ]
            entries[name] = _entry(layers, objects.get(name))
    for name, entry in entries.items():
        _check_entry(task, name, entry, entries)
    guardrails = _guardrails(task, content, source, entries)
    warnings: list[str] = []
    entries = _with_models(entries, pressed, warnings)
    top = content.table if room is None else floor_of(room)
    looks = {
        name: read_looks(
            keys.texture or (), entry.sources.get("texture"), keys.picture, entry.sources.get("picture")
        )
        for name, entry in entries.items()
        if (keys := entry.keys).texture or keys.picture
    }
    if top.texture:
        looks[ground] = read_looks(top.texture, source.at("table" if room is None else "room", "texture"))
    if not np.any(np.mean(ends(content.light.direction), axis=0)):
        raise source.at("light", "direction").error(
            "this is no direction", "Write where the light comes from, as [0, 0, 1]."
        )
    return SceneSpec(
        entries,
        shapes,
        top,
        guardrails,
        tuple(dict.fromkeys(warnings)),
        tuple(read_cameras(content.camera, source)),
        content.robot or (USUAL_ROBOT if room is None else f"mobile-{USUAL_ROBOT}"),
        content.light,
        looks,
    )


def _lineage(task: PddlTask, name: str) -> list[str]:
    """An object's types, from the most general to its own."""
    if name not in task.objects:
        return []
    kinds = {kind for own in alternatives(task.objects[name]) for kind in task.supertypes[own]}
    return sorted(kinds, key=lambda kind: (len(task.supertypes[kind]), kind))


def _entry(layers: list[Layer], own: Layer | None) -> ObjectEntry:
    values: dict[str, Any] = {}
    sources = {"": own[1]} if own else {}
    for table, place in (*layers, own) if own else layers:
        given = table.given
        if table.file is not None and table.shape is None:
            given["shape"] = "urdf" if is_urdf(table.file) else "mesh"
        if given.get("shape", "mesh") not in _FROM_FILE:
            if table.file is not None:
                raise place.at("file").error(
                    f"a {table.shape} takes no file", 'Write shape = "mesh" or "urdf".'
                )
            values.pop("file", None)
        values |= given
        sources |= {key: place.at(key) for key in given}
    if "part_of" in values or "link" in values:
        return _part_entry(values, sources, own)
    if values.get("shape") == "pose":
        return _pose_entry(values, sources, own)
    keys = BodyTable.model_construct(**values)
    if keys.shape not in _FROM_FILE:
        return ObjectEntry(keys, sources)
    if keys.file is None:
        raise sources["shape"].error(f"a {keys.shape} needs a file", 'Add a line such as file = "mug.obj".')
    return ObjectEntry(keys, sources, file=sources["file"].file.parent / keys.file.replace("\\", "/"))


def _pose_entry(values: dict[str, Any], sources: dict[str, Source], own: Layer | None) -> ObjectEntry:
    """A pose has no body, whatever its types say of their other objects."""
    for key in own[0].given if own else ():
        if key in _NOT_OF_A_POSE:
            hint = "Remove this key. How near to it a thing must be is set by tolerance and angle_tolerance."
            raise sources[key].error(f"a pose has no body, and so no {key}", hint)
    if own is None or own[0].fixed is None:
        values.pop("fixed", None)
    kept = {key: value for key, value in values.items() if key not in _NOT_OF_A_POSE}
    return ObjectEntry(BodyTable.model_construct(**kept), sources)


def _part_entry(values: dict[str, Any], sources: dict[str, Source], own: Layer | None) -> ObjectEntry:
    """A part takes its geometry and its place from the whole, whatever its type says."""
    for given, lacking, example in (("part_of", "link", "drawer_top"), ("link", "part_of", "cabinet")):
        if lacking not in values:
            raise sources[given].error(
                f"{given} needs {lacking}", f'Add a line such as {lacking} = "{example}".'
            )
    for key in own[0].given if own else ():
        if key not in _OF_A_PART:
            hint = f"Remove it, or give it to '{values['part_of']}'."
            raise sources[key].error(f"a part has no {key} of its own", hint)
    return ObjectEntry(
        BodyTable.model_construct(**{key: values[key] for key in _OF_A_PART if key in values}), sources
    )


def _with_models(
    entries: Mapping[str, ObjectEntry], pressed: Collection[str], warnings: list[str]
) -> dict[str, ObjectEntry]:
    """Read each model once, and share it out among the objects that it stands for."""
    done, known = dict(entries), {}
    for name, entry in entries.items():
        if entry.file is None:
            continue
        parts = {other: part for other, part in entries.items() if part.keys.part_of == name}
        keys = entry.keys
        same = (keys.shape, entry.file, tuple(keys.size or ()), keys.roll, keys.pitch, keys.fixed, *parts)
        if same not in known:
            known[same] = _pieces(entry, entry.file, parts, pressed, warnings)
        pieces = {**known[same], "": _plausible(name, keys, known[same][""], warnings)}
        done |= {
            other or name: replace(entries[other or name], model=piece) for other, piece in pieces.items()
        }
    return done


def _plausible(name: str, keys: BodyTable, piece: Piece, warnings: list[str]) -> Piece:
    """Many a URDF's `<inertial>` is a placeholder, with which a loose thing would not behave."""
    shape = piece.shape
    if keys.fixed or shape.fixed:
        return piece
    if keys.mass is None and piece.mass is not None and not MIN_MASS <= piece.mass <= MAX_MASS:
        warnings.append(
            f"{keys.file} gives '{name}' a mass of {piece.mass:g} kg, outside {MIN_MASS:g}..{MAX_MASS:g},"
            " so it weighs what wood would. Set mass in the scene."
        )
        piece = replace(piece, mass=None)
    if keys.center_of_mass is None and (np.abs(shape.center_of_mass) > shape.size / 2 + 0.001).any():
        warnings.append(
            f"{keys.file} puts the centre of mass of '{name}' outside it, so its density is taken as even."
            " Set center_of_mass in the scene."
        )
        piece = replace(piece, shape=replace(shape, center_of_mass=centroid(shape.parts)))
    return piece


def _pieces(
    entry: ObjectEntry,
    file: Path,
    parts: Mapping[str, ObjectEntry],
    pressed: Collection[str],
    warnings: list[str],
) -> dict[str, Piece]:
    keys, place = entry.keys, entry.sources["file"]
    try:
        if not file.is_file():
            near = did_you_mean(file.name, (entry.name for entry in file.parent.glob(f"*{file.suffix}")))
            raise place.error(f"there is no file {file}", f"Paths are relative to this file. {near}".strip())
    except (OSError, ValueError) as error:
        raise place.error(f"this is not a usable path: {error}") from None
    links = {name: str(part.keys.link) for name, part in parts.items()}
    try:
        uses = _uses(read_urdf(file), parts, pressed) if parts else {}
        model = read_model(file, str(keys.shape), None if keys.size is None else np.array(keys.size), uses)
        warnings += model.warnings
        return pieces_of(model, links, keys.tilt.rotation, bool(keys.fixed))
    except PartError as error:
        raise parts[error.objects[0]].sources[error.key].error(error.message, error.hint) from None
    except InputError as error:
        where = error.file if error.line is None else f"{error.file}:{error.line}"
        raise place.error(f"{where}: {error.message}", error.hint) from None
    except (RuntimeError, ValueError):  # Qhull finds no hull for flat geometry.
        raise place.error(f"{file} encloses no volume", "Export a closed, triangulated solid.") from None


def _uses(urdf: Urdf, parts: Mapping[str, ObjectEntry], pressed: Collection[str]) -> dict[str, JointUse]:
    """What is said of each link that is a part, checked against the file."""
    uses = {}
    for name, part in parts.items():
        link = str(part.keys.link)
        if link not in urdf.links:
            message = f"{urdf.file.name} has no link '{link}'"
            raise PartError(message, hint=choose(link, urdf.links), objects=[name])
        closed_at = part.keys.closed_at
        if closed_at is not None:
            closed_at = _within_limits(name, link, moving_joint(urdf, link), closed_at)
        if part.keys.free and moving_joint(urdf, link) is None:
            message = f"'{name}' is free, but no joint moves the link '{link}'"
            raise PartError(
                message, hint="Name a link with a prismatic, revolute or continuous joint.", objects=[name]
            )
        uses[link] = JointUse(closed_at, name in pressed, bool(part.keys.free))
    return uses


def _within_limits(name: str, link: str, joint: UrdfJoint | None, closed_at: float) -> float:
    if joint is None:
        message = f"'{name}' has closed_at, but no joint moves the link '{link}'"
        hint = "Remove this key, or name a link with a prismatic, revolute or continuous joint."
        raise ClosedAtError(message, hint=hint, objects=[name])
    low, high = (-math.tau, math.tau) if joint.kind == "continuous" else limits(joint)
    slack = _ROUNDING * (high - low)
    if not low - slack <= closed_at <= high + slack:
        message = (
            f"{closed_at:g} is outside {low + 0:g}..{high + 0:g}, the limits of the joint '{joint.name}'"
        )
        unit = "metres" if joint.kind == "prismatic" else "radians"
        hint = (
            f"Give the joint's position when shut, in {unit} as the URDF has it, or leave it to the geometry."
        )
        raise ClosedAtError(message, hint=hint, objects=[name])
    return min(max(closed_at, low), high)


def _check_entry(task: PddlTask, name: str, entry: ObjectEntry, entries: Mapping[str, ObjectEntry]) -> None:
    keys, sources = entry.keys, entry.sources
    if name not in task.objects and keys.shape is None and keys.size is None and keys.part_of is None:
        # Without this, a misspelt name would quietly add a box to the scene.
        hint = f"{choose(name, task.objects)} For an obstacle, give a shape or a size.".strip()
        raise sources[""].error(f"the task has no object '{name}'", hint)
    for key in ("jitter", "relative_to"):
        if getattr(keys, key) is not None and keys.position is None:
            raise sources[key].error(f"'{name}' has {key} but no position", "Add position = [x, y].")
    if keys.relative_to is not None and keys.relative_to not in entries:
        raise sources["relative_to"].error(
            f"there is no object '{keys.relative_to}' to go by", choose(keys.relative_to, entries)
        )
    if keys.part_of is None:
        if keys.free is not None:
            hint = "It belongs to a part: an object with part_of and link. For a loose thing, write fixed = false."
            raise sources["free"].error(f"'{name}' has free, but no joint of a URDF", hint)
        if keys.closed_at is not None:
            hint = "It belongs to a part: an object with part_of and link. A drawer or a door of hwm's needs none."
            raise sources["closed_at"].error(f"'{name}' has closed_at, but no joint of a URDF", hint)
        return
    wholes = [other for other, whole in entries.items() if whole.keys.shape == "urdf"]
    if keys.part_of not in wholes:
        hint = choose(keys.part_of, wholes) or 'Give the whole a line such as file = "cabinet.urdf".'
        raise sources["part_of"].error(f"there is no URDF object '{keys.part_of}' to be a part of", hint)
    for which in (entry, entries[keys.part_of]):
        if which.keys.fixed is False:
            raise which.sources["fixed"].error(
                "what has parts is always fixed, and so are they", "Remove this key."
            )


def _guardrails(task: PddlTask, content: SceneFile, source: Source, names: Iterable[str]) -> Guardrails:
    if len(content.keep_out) > MAX_ZONES:
        raise source.at("keep_out").error(f"{len(content.keep_out)} zones are over the limit of {MAX_ZONES}")
    zones = []
    for number, zone in enumerate(content.keep_out, 1):
        centre = [*zone.position, zone.size[2] / 2][:3]
        zones.append(Zone(zone.name or f"keep-out-{number}", Pose.at(centre, zone.yaw), np.array(zone.size)))
    upright: set[str] = set()
    for word in content.guardrails.upright:
        if word in names:
            upright.add(word)
        elif word in task.supertypes:
            upright.update(name for name in names if task.is_a(name, word))
        else:
            message = f"there is no object or type '{word}'"
            raise source.at("guardrails", "upright").error(message, choose(word, (*names, *task.types)))
    limits = content.guardrails.model_dump(exclude_none=True, exclude={"upright"})
    return Guardrails(keep_out=tuple(zones), upright=frozenset(upright), **limits)
