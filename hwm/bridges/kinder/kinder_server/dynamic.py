"""KinDER's tasks in MuJoCo. Models and regions come from its files, and all that moves from its observations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from mujoco_links import at_zero, couplings, links_of, matrix, name_of
from scipy.spatial.transform import Rotation

Features = Mapping[str, Mapping[str, float]]
BASE = ("base_x", "base_y", "base_rot")
_TENDON = mujoco.mjtTrn.mjTRN_TENDON  # Only the fingers are driven by one.
_ARM = tuple(f"arm_joint{number}" for number in range(1, 8))


def pose_of(values: list[float]) -> Any:
    """From a position and an xyzw quaternion."""
    return matrix(values[:3], Rotation.from_quat(values[3:]).as_matrix())


def robot_of(model: Any, root: int) -> dict[str, Any]:
    bodies = np.flatnonzero(model.body_rootid == root).tolist()
    links = links_of(model, at_zero(model), [0, *bodies])
    links["world"] |= {"solids": [], "looks": []}
    return {"links": links, "couplings": couplings(model)}


class Dynamic:
    """Describes and reads one episode."""

    def __init__(self, environment: Any) -> None:
        self._environment, self._robot = environment, environment._robot_env
        self._model, self._data = self._robot.sim.model.mj_model, self._robot.sim.data.mj_data
        self._arm = slice(self._robot._arm_qvel_start, self._robot._arm_qvel_end)

    def describe(self, seen: Features) -> dict[str, Any]:
        environment, model, zero = self._environment, self._model, at_zero(self._model)
        owners = {**environment._fixtures_dict, **environment._objects_dict}
        things = {}
        for name in owners:
            links = links_of(model, zero, np.flatnonzero(model.body_rootid == model.body(name).id).tolist())
            things[name] = {
                "fixed": name in environment._fixtures_dict,
                "links": {key: link | {"mass": 0.0} for key, link in links.items()},  # The agent is not told.
            }
        goal = environment.task_config["goal_state"]
        owners["ground"] = environment._ground_fixture
        regions = {
            name: [self._region(region) for region in own]
            for owner in owners.values()
            for name, own in owner.region_objects.items()
            if any(name in atom[1:] for atom in goal if isinstance(atom, list))
        }
        base = [model.actuator(f"{self._robot.name}_joint_{axis}") for axis in ("x", "y", "th")]
        return {
            "things": things,
            "regions": regions,
            "goal": goal,
            "robot": robot_of(model, model.body_rootid[model.dof_bodyid[self._arm.start]]),
            "floor": 0.0,
            "motors": {
                "period": 1 / self._robot.control_frequency,
                "bound": float(environment.action_space.high[0]),
                "kp": self._robot.arm_kp,
                "kd": self._robot.arm_kd,
                "torques": self._robot.ARM_TORQUE_LIMITS,
                "damping": model.dof_damping[self._arm].copy(),
                "squeeze": float(model.actuator_forcerange[model.actuator_trntype == _TENDON].max()),
                "base_lags": np.array([each.biasprm[2] / each.biasprm[1] for each in base]),
            },
        }

    def reweigh(self, seed: int, factor: float) -> dict[str, float]:
        """Multiply the mass of each loose thing of one piece by up to `factor` or its inverse. Returns the masses."""
        model, rng, masses = self._model, np.random.default_rng(seed), {}
        for name in self._environment._objects_dict:
            if (model.body_rootid == (body := model.body(name)).id).sum() == 1:
                share = factor ** rng.uniform(-1, 1)
                body.mass, body.inertia = share * body.mass, share * body.inertia
                masses[name] = float(body.mass[0])
        mujoco.mj_setConst(model, mujoco.MjData(model))
        return masses

    def read(self, seen: Features) -> dict[str, Any]:
        robot, inertia = seen[self._environment.robot_name], np.empty((self._model.nv,) * 2)
        mujoco.mj_fullM(self._model, inertia, self._data.qM)
        keys = ("x", "y", "z", "qx", "qy", "qz", "qw")
        return {
            "joints": np.array([robot[f"pos_{key}"] for key in (*BASE, *_ARM)]),
            "velocities": np.array([robot[f"vel_{key}"] for key in _ARM]),
            "inertia": inertia[self._arm, self._arm].copy(),  # The arm's own, without any load.
            "roots": {name: pose_of([own[k] for k in keys]) for name, own in seen.items() if "x" in own},
            "positions": {name: own["pos"] for name, own in seen.items() if "pos" in own},
        }

    def _region(self, region: Any) -> dict[str, Any]:
        body = self._model.site(region.site_element.get("name")).bodyid[0]
        low, high = np.reshape(region.bbox, (2, 3))
        owner = name_of(self._model.body(self._model.body_rootid[body]))
        return {"low": low, "high": high, "owner": owner, "link": name_of(self._model.body(body))}
