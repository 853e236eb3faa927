"""KinDER's kinematic tasks in PyBullet, described as those in MuJoCo are. They have the same robot."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import kinder
import mujoco
import numpy as np
import pybullet

from .dynamic import BASE, Features, pose_of, robot_of

_POSE = tuple(f"pose_{key}" for key in ("x", "y", "z", "qx", "qy", "qz", "qw"))


@cache
def _robot() -> tuple[dict[str, Any], float]:
    """With the height of its arm's foot."""
    file = Path(kinder.__file__).parent / "envs/dynamic3d/models/stanford_tidybot/tidybot.xml"
    model = mujoco.MjModel.from_xml_path(str(file))
    return robot_of(model, 1), float(model.body_pos[2, 2])


def _prism(features: Any) -> Any:
    """The corners of a triangular part. It is the only mesh, and PyBullet does not give those back."""
    a, b, half = features["side_a"], features["side_b"], features["depth"] / 2
    equilateral = a * np.array([(-1, -1), (1, -1), (0, 2)]) / (2, 2 * np.sqrt(3))
    corners = [(0, 0), (a, 0), (0, b)] if features["triangle_type"] else equilateral
    return np.array([(*corner, z) for corner in corners for z in (-half, half)])


class Kinematic:
    """Describes and reads one episode."""

    def __init__(self, environment: Any) -> None:
        self._environment, self._client = environment, {"physicsClientId": environment.physics_client_id}
        self._loose = sorted(environment._get_movable_object_names())
        self._roots: dict[str, Any] = {}

    def describe(self, seen: Features) -> dict[str, Any]:
        environment, things, regions = self._environment, {}, {}
        names = {*seen, *environment._get_surface_object_names()} - {"robot", "floor"}
        for name in sorted(names):
            number = environment._object_name_to_pybullet_id(name)
            root = self._roots[name] = self._pose(
                *pybullet.getBasePositionAndOrientation(number, **self._client)
            )
            looks = pybullet.getVisualShapeData(number, **self._client)
            if solids := self._solids(number, np.linalg.inv(root), looks[0][7][:3], seen.get(name)):
                link: dict[str, Any] = {
                    "parent": None,
                    "pose": np.eye(4),
                    "joints": [],
                    "mass": 0.0,
                    "center_of_mass": np.zeros(3),
                }
                links = {name: link | {"solids": solids, "looks": solids}}
                things[name] = {"fixed": name not in self._loose, "links": links}
            else:  # A mark, which is drawn as a ball.
                half = looks[0][3][0] * np.array([np.sqrt(1 / 2), np.sqrt(1 / 2), 1])
                regions[name] = [
                    {"low": root[:3, 3] - half, "high": root[:3, 3] + half, "owner": "", "link": ""}
                ]
        robot, foot = _robot()
        standing = environment.robot.arm.get_base_pose().position[2] - foot
        level = environment.config.floor_z if environment.config.floor_included_as_object else standing
        return {
            "things": things,
            "regions": regions,
            "robot": robot | {"raised": standing - level},
            "floor": level,
        }

    def read(self, seen: Features) -> dict[str, Any]:
        robot = seen["robot"]
        return {
            "joints": np.array(
                [*(robot[f"pos_{key}"] for key in BASE), *(robot[f"joint_{k}"] for k in range(1, 8))]
            ),
            "roots": self._roots
            | {name: pose_of([seen[name][key] for key in _POSE]) for name in self._loose},
            "positions": {},
            "grasped": next((name for name in self._loose if seen[name]["grasp_active"]), None),
        }

    def _pose(self, position: Any, quaternion: Any) -> Any:
        return pose_of([*position, *quaternion])

    def _solids(self, number: int, back: Any, color: Any, features: Any) -> list[dict[str, Any]]:
        solids = []
        for link in range(-1, pybullet.getNumJoints(number, **self._client)):
            state = None if link < 0 else pybullet.getLinkState(number, link, **self._client)
            frame = np.eye(4) if state is None else back @ self._pose(*state[:2])
            for _, _, kind, size, _, *origin in pybullet.getCollisionShapeData(number, link, **self._client):
                solid = {
                    "kind": "box",
                    "half": np.array(size) / 2,
                    "pose": frame @ self._pose(*origin),
                    "color": color,
                }
                if kind == pybullet.GEOM_CYLINDER:
                    solid |= {"kind": "cylinder", "half": np.array([size[1], size[1], size[0] / 2])}
                elif kind != pybullet.GEOM_BOX:
                    solid |= {"kind": "mesh", "vertices": _prism(features)}
                solids.append(solid)
        return solids
