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
_TRUST = 0.6  # The share of a step's shortfall that is put down to a load. With all of it, a contact would chatter.
_BORNE = 0.2  # Of each torque, at most. What takes more is in the way, and is to stall the arm.


class Motors:
    """The arm's torques stay as they are for a whole step, against joints that are heavily damped.

    Its servos are soft, and know of no load. So what a step falls short by is taken for one, and borne from then on.
    """

    def __init__(self, described: Mapping[str, Any]) -> None:
        self._described = described
        self.period: float = described["period"]
        self._load = np.zeros(len(described["torques"]))
        self._foreseen: tuple[Array, Array] | None = None
        """Where the arm's joints are to be after the step under way, and how far a torque shifts them in it."""

    def action(self, reading: Mapping[str, Any], joints: Array, grip: float) -> Array:
        """18 numbers, of which the last seven are 0 wherever the declared ones suffice."""
        motors, period, speeds = self._described, self.period, reading["velocities"]
        bound, most, way = motors["bound"], motors["torques"], joints - reading["joints"]
        base = np.clip(way[:PLANAR] / -np.expm1(-period / motors["base_lags"]), -bound, bound)
        self._note_the_load(reading["joints"][PLANAR:])
        rates, same = np.linalg.solve(reading["inertia"], np.diag(motors["damping"])), np.eye(len(speeds))
        coasting = np.linalg.solve(rates, same - expm(-rates * period))
        give = (period * same - coasting) / motors["damping"]
        torques = np.clip(np.linalg.solve(give, way[PLANAR:] - coasting @ speeds) + self._load, -most, most)
        self._foreseen = reading["joints"][PLANAR:] + coasting @ speeds + give @ (torques - self._load), give
        wanted = (torques + motors["kd"] * speeds) / motors["kp"]
        arm = np.clip(wanted, -bound, bound)
        faster = (wanted - arm) * motors["kp"] / motors["kd"]
        return np.concatenate([base, arm, [grip], faster]).astype(np.float32)

    def _note_the_load(self, joints: Array) -> None:
        if self._foreseen is not None:
            foreseen, give = self._foreseen
            most = _BORNE * self._described["torques"]
            self._load = np.clip(self._load + _TRUST * np.linalg.solve(give, foreseen - joints), -most, most)
