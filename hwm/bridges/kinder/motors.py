"""From where the joints are to be after a step, to the action that takes them there in KinDER's physics."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.linalg import expm

from hwm.geometry.pose import Array
from hwm.robot.mobile import PLANAR

DECLARED = 11
"""The numbers of an action in the declared space. KinDER's robot also takes seven more: the arm's velocities."""


def action_for(motors: Mapping[str, Any], reading: Mapping[str, Any], joints: Array, grip: float) -> Array:
    """18 numbers, of which the last seven are 0 wherever the declared ones suffice.

    The arm's torques stay as they are for a whole step, against joints that are heavily damped.
    """
    period, bound, speeds = motors["period"], motors["bound"], reading["velocities"]
    way = joints - reading["joints"]
    base = np.clip(way[:PLANAR] / -np.expm1(-period / motors["base_lags"]), -bound, bound)
    rates, same = np.linalg.solve(reading["inertia"], np.diag(motors["damping"])), np.eye(len(speeds))
    coasting = np.linalg.solve(rates, same - expm(-rates * period))
    torques = motors["damping"] * np.linalg.solve(period * same - coasting, way[PLANAR:] - coasting @ speeds)
    wanted = (torques + motors["kd"] * speeds) / motors["kp"]
    arm = np.clip(wanted, -bound, bound)
    return np.concatenate([base, arm, [grip], (wanted - arm) * motors["kp"] / motors["kd"]]).astype(
        np.float32
    )
