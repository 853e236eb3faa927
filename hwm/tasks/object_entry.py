"""What the files say about one object: the tables of its types and its own, laid over each other and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hwm.files.toml_file import Source, choose
from hwm.robot.urdf import is_urdf
from hwm.symbolic.task import PddlTask
from hwm.tasks.models import Piece
from hwm.tasks.tables import BodyTable

FROM_FILE = ("mesh", "urdf")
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

Layer = tuple[BodyTable, Source]
"""A table of keys, and where it is written."""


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


def merged_entry(layers: list[Layer], own: Layer | None) -> ObjectEntry:
    """`layers` are the tables of its types, the most general first. Each overrides those before it, key by key."""
    values: dict[str, Any] = {}
    sources = {"": own[1]} if own else {}
    for table, place in (*layers, own) if own else layers:
        given = table.given
        if table.file is not None and table.shape is None:
            given["shape"] = "urdf" if is_urdf(table.file) else "mesh"
        if given.get("shape", "mesh") not in FROM_FILE:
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
    if keys.shape not in FROM_FILE:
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


def check_entry(task: PddlTask, name: str, entry: ObjectEntry, entries: Mapping[str, ObjectEntry]) -> None:
    """Refuse keys that do not go together, and names that are neither in the task nor among `entries`."""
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
