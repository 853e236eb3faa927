"""The keys of a robot's TOML file."""

from __future__ import annotations

import math
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hwm.errors import InputError
from hwm.files.toml_file import Number, Source, Table
from hwm.robot.urdf import is_urdf

_Angle = Annotated[Number, Field(ge=-math.tau, le=math.tau)]


class BaseTable(Table):
    """A robot file's `base`. The diameter and the height are those of a chassis that hwm builds."""

    drive: Literal["holonomic", "differential"] = "holonomic"
    diameter: Annotated[Number, Field(ge=0.2, le=1.5)] = 0.56
    height: Annotated[Number, Field(ge=0.05, le=1.2)] = 0.38
    speed: Annotated[Number, Field(ge=0.05, le=2)] = 0.9


def _as_a_table(value: object) -> object:
    return {"drive": value} if isinstance(value, str) else value


class ArmTable(Table):
    """What a robot file says of one arm. Whatever is left out, hwm works out from the URDF."""

    urdf: str | None = None
    xacro_args: dict[str, str | bool | int | Number] = {}
    gltf_up: Literal["y", "z"] = "y"
    position: (
        Annotated[list[Annotated[Number, Field(ge=-5, le=5)]], Field(min_length=3, max_length=3)] | None
    ) = None
    roll: _Angle = 0.0
    pitch: _Angle = 0.0
    yaw: _Angle = 0.0
    flange: str | None = None
    gripper: str | None = None
    arm_joints: list[str] | None = None
    finger_joints: list[str] | None = None
    suction_cup: str | None = None
    tool_frame: str | None = None
    home: list[Number] | None = None
    acceleration: Annotated[Number, Field(gt=0)] | None = None
    grip_force: Annotated[Number, Field(gt=0)] | None = None
    heading: _Angle | None = None

    @property
    def is_placed(self) -> bool:
        return bool(self.position or self.roll or self.pitch or self.yaw)

    @property
    def is_a_body(self) -> bool:
        """Whether one of `[arms]` stands by itself, and is no part of the file's own URDF."""
        return self.is_placed or self.urdf is not None


class RobotFile(ArmTable):
    """A whole robot. With `arms`, its other keys hold for each arm that has none of its own."""

    base: Annotated[BaseTable, BeforeValidator(_as_a_table)] | None = None
    arms: dict[str, ArmTable] = {}

    @property
    def changes_urdf(self) -> bool:
        return self.is_placed or self.gripper is not None or bool(self.arms)


class KeyNeeded(InputError):
    """The URDF leaves something open that one key settles."""

    key: str
    choices: list[str]


def key_needed(source: Source, key: str, choices: list[str], message: str, or_else: str = "") -> KeyNeeded:
    """Return the error that asks for `key`, to be one of `choices`. `or_else` ends its hint."""
    where = (
        f"Run `hwm init {source.file}`, and in the file that it writes set" if is_urdf(source.file) else "Set"
    )
    hint = f"{where} {key} to one of: " + ", ".join(f'"{choice}"' for choice in choices) + f".{or_else}"
    error = KeyNeeded(f"{key}: {message}", file=source.file, hint=hint)
    error.key, error.choices = key, choices
    return error
