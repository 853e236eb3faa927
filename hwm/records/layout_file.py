"""`layout.json`: the scene as it was laid out, its start, and when each subgoal began and ended.

A replay starts from this and not from the seed, so it outlives changes to how scenes are generated.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hwm.errors import InputError
from hwm.files.storage import read_json, write_json
from hwm.geometry.catalog import SHAPES
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.shapes import Cavity, Joint, Shape, Skin
from hwm.records.encoding import decode, encode
from hwm.records.inputs import ROBOT
from hwm.robot.arm import Robot
from hwm.robot.robot_file import stored_robot
from hwm.symbolic.actions import Action
from hwm.tasks.layout.generate import Layout
from hwm.tasks.problem import Problem
from hwm.world.cameras import Camera
from hwm.world.light import Light
from hwm.world.relations import RELATIONS
from hwm.world.scene import Body, Guardrails, HandState, Physical, Scene, WorldState, Zone
from hwm.world.subgoal import Move, Placement, Subgoal, with_format_1_meaning

FORMAT = 3
_CLASSES = {
    kind.__name__: kind
    for kind in (
        *(Scene, Body, Guardrails, Zone, Camera, WorldState, Shape, Part, Mesh, Skin, Cavity, Joint),
        *(HandState, Light, Physical, Subgoal, Action, Move, Placement),
    )
} | {"Spot": Placement}  # Its name in format 1.


@dataclass(frozen=True, eq=False)
class Staging:
    """What a run's `layout.json` holds."""

    layout: Layout
    announcements: Sequence[tuple[int, str, Subgoal]]
    own_shapes: Sequence[str]
    """Names that the input files use and that were given in Python."""
    own_relations: Mapping[str, int]
    """The same, with their arity."""


def write_layout(
    file: Path, problem: Problem, layout: Layout, announcements: Sequence[tuple[int, str, Subgoal]]
) -> None:
    shapes = {entry.keys.shape for entry in problem.spec.entries.values() if entry.file is None}
    relations = problem.binding.relations
    document = {
        "format": FORMAT,
        "scene": encode(
            _without_looks(layout.scene) if problem.native and problem.native.painter else layout.scene
        ),
        "start": encode(replace(layout.start, contacts=None)),
        "announcements": encode(announcements),
        "own_shapes": sorted(shape for shape in shapes if shape and shape not in SHAPES),
        "own_relations": {name: relations[name].arity for name in relations if name not in RELATIONS},
    }
    write_json(file, document, indent=None)


def read_layout(file: Path, inputs: Path) -> Staging:
    """`inputs` is where a robot of the user's own was copied to."""
    document = read_json(file, FORMAT)

    def robot(name: str) -> Robot:
        return stored_robot(inputs / ROBOT if (inputs / ROBOT).exists() else name, document["format"])

    try:
        scene, start, said = (
            decode(document[key], _CLASSES, robot) for key in ("scene", "start", "announcements")
        )
        if document["format"] == 1:
            scene, said = (
                replace(scene, physics=1),
                [(row, when, _upgraded(what)) for row, when, what in said],
            )
        start = replace(start, contacts=None)  # Physics finds them anew.
        return Staging(Layout(scene, start), said, document["own_shapes"], document["own_relations"])
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("this file is damaged, or from a later hwm", file=file) from None


def _without_looks(scene: Scene) -> Scene:
    """A task's own simulator draws it, and its meshes are not hwm's to copy."""
    bodies = {
        x: replace(b, shape=replace(b.shape, mesh=None, skins=()), swatch=None)
        for x, b in scene.bodies.items()
    }
    return replace(scene, bodies=bodies)


def _upgraded(subgoal: Subgoal) -> Subgoal:
    return replace(subgoal, moves=tuple(map(with_format_1_meaning, subgoal.moves)))
