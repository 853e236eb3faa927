"""Loading the meshes and URDFs that a scene's objects name. A fault in one is reported at the scene's line."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from hwm.errors import InputError, did_you_mean
from hwm.files.toml_file import choose
from hwm.geometry.shapes import centroid
from hwm.robot.urdf import Urdf, UrdfJoint, read_urdf
from hwm.tasks.joint_ends import JointUse, limits
from hwm.tasks.model_file import moving_joint, read_model
from hwm.tasks.models import ClosedAtError, PartError, Piece, pieces_of
from hwm.tasks.object_entry import ObjectEntry
from hwm.tasks.tables import MAX_MASS, MIN_MASS, BodyTable

# The share of its travel by which a written limit may be off, as 1.571 is for a quarter turn.
_ROUNDING = 0.002


def with_models(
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
