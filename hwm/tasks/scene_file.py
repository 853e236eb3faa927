"""What the binding and scene files say about a scene, merged and checked against the task."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from hwm.files.toml_file import Source, choose
from hwm.geometry.catalog import ShapeBuilder
from hwm.geometry.pose import Pose
from hwm.robot.arm import Robot
from hwm.robot.robot_file import USUAL_ROBOT, bundled_robots
from hwm.symbolic.grounding import alternatives
from hwm.symbolic.task import PddlTask
from hwm.tasks.looks import Looks, read_cameras, read_looks
from hwm.tasks.object_entry import FROM_FILE, Layer, ObjectEntry, check_entry, merged_entry
from hwm.tasks.object_models import with_models
from hwm.tasks.room import floor_of, walls_of
from hwm.tasks.tables import CameraTable, LightTable, SceneFile, TableTop, ends
from hwm.world.cameras import Camera
from hwm.world.scene import Guardrails, Zone

MAX_BODIES, MAX_ZONES = 200, 50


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
        if table.shape is not None and table.shape not in (*shapes, *FROM_FILE):
            hint = choose(table.shape, (*shapes, *FROM_FILE))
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
            entries[name] = merged_entry(layers, objects.get(name))
    for name, entry in entries.items():
        check_entry(task, name, entry, entries)
    guardrails = _guardrails(task, content, source, entries)
    warnings: list[str] = []
    entries = with_models(entries, pressed, warnings)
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
