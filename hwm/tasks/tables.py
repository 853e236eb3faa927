"""The keys of binding and scene files, and the values that each may take."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, WrapValidator

from hwm.files.toml_file import Number, Table, fold
from hwm.geometry.parts import Color
from hwm.geometry.pose import Pose
from hwm.tasks.colors import parse_color
from hwm.world.light import USUAL_LIGHT
from hwm.world.scene import FLOOR, TABLE

MIN_SIZE, MAX_SIZE, MAX_DISTANCE = 0.0005, 3.0, 5.0  # [m]
MAX_ROOM = 20.0  # [m]. In a room, that is the limit of sizes and positions too.
MIN_MASS, MAX_MASS = 0.001, 20.0  # [kg]
_MOST_TOLERANCE = 0.4  # [m]: more is half a table, and is likelier to be meant as millimetres.
_LEAST_ANGLE = 0.005  # [rad] of tolerance. No look tells a turn more finely.


def _lengths(counts: tuple[int, ...], form: str, least: float, limit: float) -> AfterValidator:
    def check(values: list[float], info: ValidationInfo) -> list[float]:
        most = MAX_ROOM if limit >= MAX_SIZE and "room" in (info.context or ()) else limit
        if len(values) not in counts:
            wanted = " or ".join(map(str, counts))
            raise ValueError(
                f"expected {wanted} numbers, but found {len(values)}", f"Write {form}, in metres."
            )
        if max(map(abs, values)) > most:
            metres = [round(value / 1000, 6) for value in values]
            raise ValueError(
                f"{_shown(values)} is over the limit of {most:g} m, and looks like millimetres",
                f"Lengths are in metres: from millimetres that is {metres}.",
            )
        if min(values) < least:
            raise ValueError(f"{_shown(values)} has a value below {least:g} m", f"Write {form}, in metres.")
        return values

    return AfterValidator(check)


def _shown(values: list[float]) -> str:
    return f"[{', '.join(f'{value:g}' for value in values)}]"


def _between(least: float, most: float, unit: str) -> AfterValidator:
    def check(value: float) -> float:
        if not least <= value <= most:
            hint = f"It is in {unit}." if unit else None
            if unit == "radians" and abs(value) > most:
                hint = f"Angles are in radians: {value:g} degrees is {math.radians(value):.3f}."
            raise ValueError(f"{value:g} is outside {least:.3g}..{most:.3g}", hint)
        return value

    return AfterValidator(check)


def _or_one(kind: type | tuple[type, ...], expand: Callable[[Any], list[Any]]) -> BeforeValidator:
    return BeforeValidator(lambda value: expand(value) if isinstance(value, kind) else value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _color(text: str) -> str:
    parse_color(text)
    return text


class Range(NamedTuple):
    """What the seed draws a number, or each of three, from."""

    least: Any
    most: Any


def _or_range(value: Any, check: Callable[[Any], Any]) -> Any:
    if not isinstance(value, dict):
        return check(value)
    if set(value) != {"min", "max"}:
        raise ValueError(
            f"a range has min and max, but this has {', '.join(value) or 'nothing'}",
            "Write { min = ..., max = ... }.",
        )
    least, most = check(value["min"]), check(value["max"])
    if np.any(np.greater(least, most)):
        raise ValueError(f"min, {value['min']}, is greater than max, {value['max']}", "Swap them.")
    return Range(least, most)


def _color_or_range(value: Any, check: Callable[[Any], Any]) -> Any:
    """Each channel of a colour lies between those of two others, whichever is the greater."""
    if isinstance(value, dict) and set(value) == {"min", "max"}:
        return Range(check(value["min"]), check(value["max"]))
    return _or_range(value, check)


def middle_color(value: Any) -> Color:
    red, green, blue = np.mean([parse_color(end) for end in ends(value)], axis=0).tolist()
    return red, green, blue


def ends(value: Any) -> Range:
    """A key's range. That of a plain value has no width."""
    return value if isinstance(value, Range) else Range(value, value)


def _tolerance(value: float) -> float:
    if value > _MOST_TOLERANCE:
        raise ValueError(
            f"{value:g} is over the limit of {_MOST_TOLERANCE:g} m, and looks like millimetres",
            f"Lengths are in metres: from millimetres that is {value / 1000:g}.",
        )
    if value < MIN_SIZE:
        raise ValueError(f"{value:g} is below {MIN_SIZE:g} m", "No look tells a place more finely than that.")
    return value


_TURN = 2 * math.pi + 0.02  # Lets 6.3 pass for a full turn.

Name = Annotated[str, AfterValidator(fold)]
ColorText = Annotated[str, AfterValidator(_color), WrapValidator(_color_or_range)]
Size = Annotated[list[Number], _lengths((3,), "the full extents [x, y, z]", MIN_SIZE, MAX_SIZE)]
Position = Annotated[list[Number], _lengths((2, 3), "[x, y] or [x, y, z]", -math.inf, MAX_DISTANCE)]
Jitter = Annotated[
    list[Number],
    _lengths((2,), "one number or [x, y]", 0.0, 1.0),
    _or_one((int, float), lambda value: [value, value]),
]
Texts = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed)]
Offset = Annotated[list[Number], _lengths((3,), "[x, y, z]", -MAX_SIZE, MAX_SIZE)]
Angle = Annotated[Number, _between(-_TURN, _TURN, "radians")]


class BodyTable(Table):
    """`[objects.NAME]` or `[types.NAME]`. None stands for a key that is left out."""

    shape: Name | None = None
    size: Size | None = None
    file: str | None = None
    color: ColorText | None = None
    texture: Texts | None = None
    picture: str | None = None
    mass: Annotated[Number, _between(MIN_MASS, MAX_MASS, "kilograms"), WrapValidator(_or_range)] | None = None
    center_of_mass: Annotated[Offset, WrapValidator(_or_range)] | None = None
    friction: Annotated[Number, _between(0.0, 5.0, ""), WrapValidator(_or_range)] | None = None
    """Each of these three may also be a `Range`."""
    located: bool | None = None
    free: bool | None = None
    fixed: bool | None = None
    known: bool | None = None
    dropped: bool | None = None
    position: Position | None = None
    yaw: Angle | None = None
    roll: Angle | None = None
    pitch: Angle | None = None
    relative_to: Name | None = None
    jitter: Jitter | None = None
    yaw_jitter: Annotated[Number, _between(0.0, _TURN, "radians")] | None = None
    part_of: Name | None = None
    link: str | None = None
    closed_at: Number | None = None
    tolerance: Annotated[Number, AfterValidator(_tolerance)] | None = None
    angle_tolerance: Annotated[Number, _between(_LEAST_ANGLE, _TURN, "radians")] | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self if value is not None}

    @property
    def tilt(self) -> Pose:
        """Its roll and pitch."""
        return Pose.from_angles((0, 0, 0), self.roll or 0.0, self.pitch or 0.0, 0.0)


class TableTop(Table):
    """A scene file's `[table]`."""

    size: Annotated[list[Number], _lengths((2,), "the extents [x, y]", 0.1, MAX_SIZE)] = [1.15, 1.4]
    position: Annotated[list[Number], _lengths((2,), "the centre [x, y]", -1.5, 1.5)] = [0.375, 0.0]
    color: ColorText = "#d1b88f"
    texture: Texts | None = None


class RoomTable(Table):
    """A scene file's `[room]`."""

    size: Annotated[list[Number], _lengths((2,), "the extents [x, y]", 1.0, MAX_ROOM)] = [6.0, 5.0]
    color: ColorText = "#c9c4b8"
    texture: Texts | None = None


class ZoneTable(Table):
    """One `[[keep_out]]` of a scene file."""

    position: Position
    size: Size
    yaw: Angle = 0.0
    name: str | None = None


class GuardrailTable(Table):
    """A scene file's `[guardrails]`."""

    clearance: Annotated[Number, _between(0.0, 0.2, "metres")] | None = None
    upright: Annotated[list[Name], _or_one(str, lambda name: [name])] = []
    max_tilt: Annotated[Number, _between(0.01, math.pi, "radians")] | None = None
    tool_speed: Annotated[Number, _between(0.01, 5.0, "metres a second")] | None = None
    contact_force: Annotated[Number, _between(1.0, 1000.0, "newtons")] | None = None
    impact_speed: Annotated[Number, _between(0.1, 20.0, "metres a second")] | None = None


class CameraTable(Table):
    """One `[[camera]]` of a scene file."""

    name: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")] | None = None
    link: str | None = None
    position: Annotated[Offset, WrapValidator(_or_range)]
    target: Annotated[Offset, WrapValidator(_or_range)]
    size: Annotated[list[Annotated[int, Field(ge=16, le=2048)]], Field(min_length=2, max_length=2)] = [
        320,
        240,
    ]
    fov: Annotated[Number, _between(0.05, 2.8, "radians"), WrapValidator(_or_range)] = 0.768


class LightTable(Table):
    """A scene file's `[light]`. Each key may also be a `Range`."""

    direction: Annotated[Offset, WrapValidator(_or_range)] = list(USUAL_LIGHT.direction)
    color: ColorText = "#fff"
    ambient: Annotated[Number, _between(0.0, 2.0, ""), WrapValidator(_or_range)] = USUAL_LIGHT.ambient
    diffuse: Annotated[Number, _between(0.0, 2.0, ""), WrapValidator(_or_range)] = USUAL_LIGHT.diffuse


class SceneFile(Table):
    """A whole scene file."""

    types: dict[str, BodyTable] = {}
    objects: dict[str, BodyTable] = {}
    table: TableTop = Field(default_factory=TableTop)
    room: RoomTable | None = None
    robot: Name | None = None
    keep_out: list[ZoneTable] = []
    camera: list[CameraTable] = []
    light: LightTable = Field(default_factory=LightTable)
    guardrails: GuardrailTable = Field(default_factory=GuardrailTable)

    @property
    def ground(self) -> str:
        return TABLE if self.room is None else FLOOR


class BindingFile(Table):
    """A whole binding file."""

    predicates: dict[str, Texts] | None = None
    actions: dict[str, str] = {}
    types: dict[str, BodyTable] = {}
