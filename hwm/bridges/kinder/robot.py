"""KinDER's robot, from its model, as a URDF and a robot file."""

from __future__ import annotations

import json
import math
import pickle
import xml.etree.ElementTree as xml
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from hwm.mjcf.as_urdf import cached, urdf_document
from hwm.robot.arm import Robot
from hwm.robot.mobile import PLANAR
from hwm.robot.robot_file import load_robot

_SPARE = 0.75  # Of the torques, which leaves some for gravity and for errors.
_ACCELERATION = 8.0  # [rad/s^2] that ten commands a second still follow.
_KINEMATIC_SPEED = 3.0  # [rad/s]: within what an action of any kinematic task may have.
_BASE_SPEED = 0.48  # [m/s], at which both driving and turning keep to the declared actions.


def robot_of(described: Mapping[str, Any]) -> Robot:
    """Its home is the posture that KinDER starts it in."""
    home = tuple(
        math.radians(round(math.degrees(angle))) for angle in described["reading"]["joints"][PLANAR:]
    )
    return _robot(pickle.dumps((described["robot"], described.get("motors"))), home)


@lru_cache(maxsize=4)
def _robot(pickled: bytes, home: tuple[float, ...]) -> Robot:
    robot, motors = pickle.loads(pickled)
    joints = [joint for link in robot["links"].values() for joint in link["joints"]]
    speeds = (
        [_KINEMATIC_SPEED] * len(home) if motors is None else _SPARE * motors["torques"] / motors["damping"]
    )
    for joint, speed in zip(joints[PLANAR:], speeds, strict=False):
        joint["velocity"] = speed
    urdf = cached(xml.tostring(urdf_document(robot["links"], robot["couplings"])), ".urdf")
    keys = {
        "urdf": urdf.name,
        "position": [0, 0, round(robot.get("raised", 0.0), 4)],
        "home": home,
        "acceleration": _ACCELERATION,
    }
    if motors is not None:  # The motor's work goes into the gap.
        linkage = _loaded(keys).gripper.linkage
        keys["grip_force"] = round(motors["squeeze"] * np.ptp(linkage.positions[:, 0]) / np.ptp(linkage.gaps))
    return _loaded(keys)


def _loaded(keys: Mapping[str, Any]) -> Robot:
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return load_robot(cached(f"{text}base.speed = {_BASE_SPEED}\n".encode(), ".toml"))
