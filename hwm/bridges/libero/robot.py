"""LIBERO's robot, written as a URDF and a robot file. Its fingers are shorter than those of hwm's own Panda."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from hwm.bridges.libero.osc import TOP_SPEED, TOP_TURN
from hwm.files.storage import write_file
from hwm.geometry.convex import convex_hull
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import corners_of
from hwm.mjcf.solids import solid_of
from hwm.robot.arm import Robot
from hwm.robot.robot_file import load_robot

_VELOCITY, _ACCELERATION = 2.4, 12.0  # [rad/s], [rad/s^2]: what the pose controller keeps up with.
# Only the hand's pose is commanded, and a spring draws the joints home. So the elbow hardly swings out, and a
# wrist that is wound any further than this, in [rad], gives way into a posture that was never planned.
_SWAY = np.array([2.0, 2.0, 0.5, 2.0, 2.0, 2.0, 2.2])
# An elbow or a wrist that is straighter than this is nearly singular, and the hand lags by centimetres.
# From -1 on, a quick move can take the elbow right through the straight, and the controller never bends it back.
_EASY_UP_TO = np.array([np.inf, np.inf, np.inf, -1.25, np.inf, 2.95, np.inf])
_GRIP = 3.0  # [N]. The fingers are springs, and press no harder on a thin rim.


def robot_of(described: Mapping[str, Any], height: float) -> Robot:
    """Build hwm's `Robot` from the server's description. `height` is that of its base over the table, in [m]."""
    files: dict[str, bytes] = {}
    files["robot.urdf"] = (
        f'<robot name="libero">{"".join(_elements(described, height, files))}</robot>'.encode()
    )
    keys = {
        "format": 1,
        "urdf": "robot.urdf",
        "arm_joints": described["arm"],
        "finger_joints": described["fingers"],
        "tool_frame": "tool",
        "home": described["home"].tolist(),
        "acceleration": _ACCELERATION,
        "grip_force": _GRIP,
    }
    files["libero-panda.toml"] = "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in keys.items()
    ).encode()
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    folder = user_cache_path("hwm", appauthor=False) / "libero" / digest
    for name, content in files.items():
        if not (folder / name).exists():
            write_file(folder / name, content)
    return replace(
        load_robot(folder / "libero-panda.toml"),
        tool_speed=TOP_SPEED,
        turn_speed=TOP_TURN,
        sway=_SWAY,
        easy_up_to=_EASY_UP_TO,
    )


def _elements(described: Mapping[str, Any], height: float, files: dict[str, bytes]) -> Iterator[str]:
    import trimesh

    links = described["links"]
    frames = {name: Pose(link["pose"]) for name, link in links.items()}
    moving = set[str]()
    yield '<link name="ground"/>'
    for name, link in links.items():
        frame, joint, solids = frames[name], link["joint"], ""
        if joint or link["parent"] in moving:  # The pedestal is below the table, and of no concern.
            moving.add(name)
            for number, geom in enumerate(link["solids"]):
                hull = convex_hull(frame.local(corners_of([solid_of(geom)])).round(6))
                file = f"{name}-{number}.stl"
                files[file] = trimesh.exchange.stl.export_stl(trimesh.Trimesh(hull.vertices, hull.faces))
                solids += f'<collision><geometry><mesh filename="{file}"/></geometry></collision>'
        yield f'<link name="{name}">{solids}</link>'
        mount = frames[link["parent"]].inverse() @ frame if link["parent"] else Pose.at((0, 0, height))
        if joint is None:
            yield _joint(f"{name}_mount", "fixed", link["parent"] or "ground", name, mount)
            continue
        (lower, upper), axis = described["limits"][joint["name"]], frame.rotation.T @ joint["axis"]
        if joint["name"] in described["fingers"] and upper <= 0:
            lower, upper, axis = 0.0, -lower, -axis
        limits = f'<limit lower="{lower}" upper="{upper}" effort="80" velocity="{_VELOCITY}"/>'
        kind = "prismatic" if joint["kind"] == "slide" else "revolute"
        yield _joint(
            joint["name"], kind, link["parent"], name, mount, f'<axis xyz="{_words(axis)}"/>{limits}'
        )
    across = next(
        k["joint"]["axis"]
        for k in links.values()
        if k["joint"] and k["joint"]["name"] in described["fingers"]
    )
    site, hand = Pose(described["tool"]), described["tool_link"]
    tool = Pose.of(
        site.position, np.column_stack([np.cross(across, site.rotation[:, 2]), across, site.rotation[:, 2]])
    )
    yield '<link name="tool"/>' + _joint("tool_mount", "fixed", hand, "tool", frames[hand].inverse() @ tool)


def _joint(name: str, kind: str, parent: str, child: str, mount: Pose, more: str = "") -> str:
    origin = f'<origin xyz="{_words(mount.position)}" rpy="{_words(mount.angles)}"/>'
    links = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{links}{origin}{more}</joint>'


def _words(values: Any) -> str:
    return " ".join(f"{round(value, 8) + 0.0:.8f}" for value in values)
