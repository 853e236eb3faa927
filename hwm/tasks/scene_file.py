"""What the binding and scene files say about each object, merged and checked against the task."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import InputError, did_you_mean
from hwm.files.toml_file import Source, choose
from hwm.geometry.catalog import ShapeBuilder
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.symbolic.grounding import alternatives
from hwm.symbolic.task import Task
from hwm.tasks.models import mesh_shape, urdf_shape
from hwm.tasks.tables import MAX_SIZE, MIN_SIZE, BodyTable, SceneFile, TableTop
from hwm.world.scene import TABLE, Guardrails, Zone

MAX_BODIES, MAX_ZONES = 200, 50

_FROM_FILE = {"mesh": mesh_shape, "urdf": urdf_shape}

Layer = tuple[BodyTable, Source]


@dataclass(frozen=True, eq=False)
class Entry:
    """All that the files say about one object: its own table over those of its types."""

    keys: BodyTable = field(default_factory=BodyTable)
    sources: Mapping[str, Source] = field(default_factory=dict)
    """Where each key was given; under "" is the object's own table."""
    model: Shape | None = None
    """The mesh or URDF, read."""
    file: Path | None = None

    def source(self, key: str) -> Source | None:
        return self.sources.get(key) or self.sources.get("")


@dataclass(frozen=True, eq=False)
class SceneSpec:
    entries: Mapping[str, Entry]
    """Every object of the task but the table, then those that only the scene names."""
    shapes: Mapping[str, ShapeBuilder]
    table: TableTop
    guardrails: Guardrails


def merge_scene(
    task: Task,
    shared_types: Mapping[str, Layer],
    content: SceneFile,
    source: Source,
    shapes: Mapping[str, ShapeBuilder],
) -> SceneSpec:
    """`shared_types` are the binding's `[types.*]`, which the scene's own override key by key."""
    own_types = {name: (table, source.at("types", name)) for name, table in content.types.items()}
    objects = {name: (table, source.at("objects", name)) for name, table in content.objects.items()}
    for name, (_, place) in (*shared_types.items(), *own_types.items()):
        if name not in task.supertypes:
            raise place.error(f"the domain has no type '{name}'", choose(name, task.types))
    for table, place in (*shared_types.values(), *own_types.values(), *objects.values()):
        if table.shape is not None and table.shape not in (*shapes, *_FROM_FILE):
            hint = choose(table.shape, (*shapes, *_FROM_FILE))
            raise place.at("shape").error(f"there is no shape '{table.shape}'", hint)
    if TABLE in objects:
        raise objects[TABLE][1].error("the table is always there", "Set its size and colour under [table].")
    if len(objects) > MAX_BODIES:
        raise source.at("objects").error(f"{len(objects)} objects are over the limit of {MAX_BODIES}")

    entries: dict[str, Entry] = {}
    models: dict[tuple[Any, ...], Shape] = {}
    for name in dict.fromkeys([*task.objects, *objects]):
        if name != TABLE:
            layers = [
                by[kind] for kind in _lineage(task, name) for by in (shared_types, own_types) if kind in by
            ]
            entries[name] = _entry(layers, objects.get(name), models)
    for name, entry in entries.items():
        _check_entry(task, name, entry, entries)
    return SceneSpec(entries, shapes, content.table, _guardrails(task, content, source, entries))


def _lineage(task: Task, name: str) -> list[str]:
    """An object's types, from the most general to its own."""
    if name not in task.objects:
        return []
    kinds = {kind for own in alternatives(task.objects[name]) for kind in task.supertypes[own]}
    return sorted(kinds, key=lambda kind: (len(task.supertypes[kind]), kind))


def _entry(layers: list[Layer], own: Layer | None, models: dict[tuple[Any, ...], Shape]) -> Entry:
    values: dict[str, Any] = {}
    sources = {"": own[1]} if own else {}
    for table, place in (*layers, own) if own else layers:
        given = table.model_dump(exclude_none=True)
        if table.file is not None and table.shape is None:
            given["shape"] = "urdf" if table.file.lower().endswith(".urdf") else "mesh"
        if given.get("shape", "mesh") not in _FROM_FILE:
            if table.file is not None:
                raise place.at("file").error(
                    f"a {table.shape} takes no file", 'Write shape = "mesh" or "urdf".'
                )
            values.pop("file", None)
        values |= given
        sources |= {key: place.at(key) for key in given}
    keys = BodyTable.model_construct(**values)
    if keys.shape not in _FROM_FILE:
        return Entry(keys, sources)
    if keys.file is None:
        raise sources["shape"].error(f"a {keys.shape} needs a file", 'Add a line such as file = "mug.obj".')
    file = sources["file"].file.parent / keys.file.replace("\\", "/")
    same = (keys.shape, file, tuple(keys.size or ()))
    if same not in models:
        models[same] = _model(keys, file, sources["file"])
    return Entry(keys, sources, models[same], file)


def _model(keys: BodyTable, file: Path, place: Source) -> Shape:
    try:
        if not file.is_file():
            near = did_you_mean(file.name, (entry.name for entry in file.parent.glob(f"*{file.suffix}")))
            raise place.error(f"there is no file {file}", f"Paths are relative to this file. {near}".strip())
    except (OSError, ValueError) as error:
        raise place.error(f"this is not a usable path: {error}") from None
    try:
        shape = _FROM_FILE[str(keys.shape)](file, None if keys.size is None else np.array(keys.size))
    except InputError as error:
        where = error.file if error.line is None else f"{error.file}:{error.line}"
        raise place.error(f"{where}: {error.message}", error.hint) from None
    except (RuntimeError, ValueError):  # Qhull finds no hull for flat geometry.
        raise place.error(f"{file} encloses no volume", "Export a closed, triangulated solid.") from None
    if shape.size.max() > MAX_SIZE or shape.size.min() < MIN_SIZE:
        extents = " x ".join(f"{value:.4g}" for value in shape.size)
        reason = ", which looks like millimetres" if shape.size.max() > MAX_SIZE else ""
        raise place.error(
            f"{file.name} measures {extents} m{reason}", "Add size = [x, y, z] in metres to scale it."
        )
    return shape


def _check_entry(task: Task, name: str, entry: Entry, entries: Mapping[str, Entry]) -> None:
    keys, sources = entry.keys, entry.sources
    if name not in task.objects and keys.shape is None and keys.size is None:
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


def _guardrails(task: Task, content: SceneFile, source: Source, names: Iterable[str]) -> Guardrails:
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
