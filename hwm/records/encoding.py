"""hwm's values as JSON, field by field under their class's name. A field may be added if it has a default."""

from __future__ import annotations

import base64
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.arm import Robot
from hwm.robot.robot_file import load_robot
from hwm.world.relations import Fact
from hwm.world.subgoal import Placement


def encode(value: Any) -> Any:
    match value:
        case Pose():
            return {"Pose": value.matrix[:3].tolist()}  # A quaternion would not come back bit for bit.
        case Robot():
            return {"Robot": value.name}
        case Fact():
            return {"Fact": list(value)}
        case np.ndarray():
            return {"array": value.tolist()}
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
        case np.generic():
            return value.item()
        case frozenset():
            return {"set": encode(sorted(value))}
        case Mapping():
            return {"map": {key: encode(item) for key, item in value.items()}}
        case list() | tuple():
            return [encode(item) for item in value]
    if is_dataclass(value):
        return {type(value).__name__: {f.name: encode(getattr(value, f.name)) for f in fields(value)}}
    return value


def decode(value: Any, classes: Mapping[str, type], robot: Callable[[str], Robot] = load_robot) -> Any:
    """`classes` are those that it may hold, by their names."""
    if isinstance(value, list):
        return tuple(decode(item, classes, robot) for item in value)
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    match kind:
        case "Pose":
            return Pose(np.array([*content, [0.0, 0.0, 0.0, 1.0]]))
        case "Robot":
            return robot(content)
        case "Fact":
            return Fact(*decode(content, classes, robot))
        case "array":
            return np.array(content)
        case "bytes":
            return base64.b64decode(content)
        case "set":
            return frozenset(decode(content, classes, robot))
    items = {key: decode(item, classes, robot) for key, item in content.items()}
    if classes.get(kind) is Placement:  # Earlier releases reserved a rectangle for it, which no replay needs.
        items.pop("size", None)
    return items if kind == "map" else classes[kind](**items)
