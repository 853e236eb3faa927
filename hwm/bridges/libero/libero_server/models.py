"""What LIBERO's files say of a task's things, its robot and its table, as MuJoCo has compiled them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

_SHAPES = {2: "sphere", 3: "capsule", 4: "ellipsoid", 5: "cylinder", 6: "box", 7: "mesh"}
_VISUAL = 1  # The group of geoms that robosuite draws.
_TABLE_SLACK = 0.06  # [m] between an arena's nominal height and its true top.
_SHARES = np.linspace(0, 1, 1001)


def matrix(position: Any, rotation: Any) -> Any:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(rotation, (3, 3)), position
    return pose


def frame_of(element: Any) -> Any:
    return matrix(element.xpos, element.xmat)


def upright_axes(env: Any) -> dict[str, Any]:
    """Return for each model the axis that points up when LIBERO places it, from a start that no episode uses."""
    env.sim.forward()
    up_axes = {name: env.sim.data._data.body(body).xmat[6:] for name, body in env.obj_body_id.items()}
    return {name: np.sign(up) * (np.arange(3) == np.abs(up).argmax()) for name, up in up_axes.items()}


def site_poses(env: Any) -> dict[str, Any]:
    """Return the world pose of each region on the table or on a fixture's fixed part."""
    model, data = env.sim.model._model, env.sim.data._data
    still = (name for name in env.object_sites_dict if not model.body_weldid[model.site(name).bodyid[0]])
    return {name: frame_of(data.site(name)) for name in still}


def describe(env: Any, up_axes: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """Return the task's things, regions, table and robot as plain data, with the models that are not yet `known`."""
    model = env.sim.model._model
    data = mujoco.MjData(model)  # At the files' own zero, with every fixture shut.
    for name in (joint for fixture in env.fixtures_dict.values() for joint in fixture.joints):
        data.joint(name).qpos[0] = _ends(model.joint(name))[0]
    mujoco.mj_kinematics(model, data)
    problem = env.parsed_problem
    kinds = {
        name: kind for key in ("objects", "fixtures") for kind, all_ in problem[key].items() for name in all_
    }
    things, new = {}, {}
    for name, root in env.obj_body_id.items():
        fixed, bodies = name in env.fixtures_dict, np.flatnonzero(model.body_rootid == root).tolist()
        kind = f"{kinds[name]} {'fixed' if fixed else 'loose'}"
        things[name] = {
            "kind": kind,
            "fixed": fixed,
            "bodies": {_own(model.body(b), name): b for b in bodies},
        }
        if kind not in known and kind not in new:
            links = {_own(model.body(b), name): _link(model, data, b, root, name) for b in bodies}
            for joint in (link["joint"] for link in links.values() if link["joint"] and fixed):
                joint |= _thresholds(env.get_object(name), joint)
            new[kind] = {"up": up_axes[name], "links": links}
    return {
        "things": things,
        "models": new,
        "sites": {name: _site(model, data, name, site) for name, site in env.object_sites_dict.items()},
        "table": _table(env, model, data),
        "robot": _robot(env, model, data),
        "bodies": model.nbody,
    }


def _own(element: Any, owner: str) -> str:
    """A name without the prefix that its instance gave it."""
    return str(element.name).removeprefix(f"{owner}_") or f"#{element.id}"


def _ends(joint: Any) -> list[float]:
    """Return a joint's closed position, which is the limit nearest 0, and its open one."""
    return sorted(joint.range.tolist(), key=abs)


def _exact(values: Any) -> Any:
    """Round off the errors that come from where a model stands in this task, since it is kept for later ones."""
    return values.round(10) + 0.0


def _link(model: Any, data: Any, number: int, root: int, owner: str) -> dict[str, Any]:
    """Describe the body `number`: its joint, mass and geometry, all in the frame of the body `root`."""
    back, body, joint = np.linalg.inv(frame_of(data.body(root))), model.body(number), None
    if body.jntnum[0] and (first := model.joint(body.jntadr[0])).type[0] > 1:
        joint = {
            "name": _own(first, owner),
            "kind": "slide" if first.type[0] == mujoco.mjtJoint.mjJNT_SLIDE else "hinge",
            "origin": _exact(back @ [*data.xanchor[first.id], 1])[:3],
            "axis": _exact(back[:3, :3] @ data.xaxis[first.id]),
            "ends": _ends(first),
        }
    geoms = [g for g in np.flatnonzero(model.geom_bodyid == number).tolist() if model.geom_type[g] in _SHAPES]
    solid, seen = (model.geom_contype | model.geom_conaffinity) != 0, model.geom_group == _VISUAL
    return {
        "parent": None if number == root else _own(model.body(body.parentid[0]), owner),
        "pose": _exact(back @ frame_of(data.body(number))),
        "joint": joint,
        "mass": float(body.mass[0]),
        "center_of_mass": _exact(back @ [*data.xipos[number], 1])[:3],
        "solids": [_geom(model, data, g, back) for g in geoms if solid[g]],
        "looks": [_geom(model, data, g, back) for g in geoms if seen[g] and model.geom_rgba[g, 3] > 0],
    }


def _geom(model: Any, data: Any, number: int, back: Any) -> dict[str, Any]:
    kind, material = _SHAPES[model.geom_type[number]], model.geom_matid[number]
    color = model.mat_rgba[material] if material >= 0 else model.geom_rgba[number]
    geom = {
        "kind": kind,
        "half": model.geom_aabb[number, 3:].copy(),
        "pose": _exact(back @ frame_of(data.geom(number))),
        "color": tuple(color[:3].tolist()),
    }
    if kind == "mesh":
        mesh = model.mesh(model.geom_dataid[number])
        geom["vertices"] = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float)
        geom["faces"] = model.mesh_face[mesh.faceadr[0] :][: model.mesh_facenum[mesh.id]].astype(int)
    return geom


def _thresholds(thing: Any, joint: Mapping[str, Any]) -> dict[str, float]:
    """The shares of the travel at which LIBERO's own tests change their answer."""
    closed, opened = joint["ends"]
    names = ("turn_on", "turn_off") if hasattr(thing, "turn_on") else ("is_open", "is_close")
    try:
        is_open, is_closed = (
            _SHARES[[getattr(thing, name)(closed + share * (opened - closed)) for share in _SHARES]]
            for name in names
        )
    except (AttributeError, NotImplementedError):  # LIBERO has no test for it, so no goal can name it.
        return {}
    if not len(is_open) or not len(is_closed):
        return {}
    return {"open_at": float(is_open.min()), "closed_at": float(is_closed.max())}


def _site(model: Any, data: Any, name: str, site: Any) -> dict[str, Any]:
    body = model.site(name).bodyid[0]
    return {
        "body": int(body),
        "half": np.array(site.size, dtype=float),
        "pose": np.linalg.inv(frame_of(data.body(model.body_rootid[body]))) @ frame_of(data.site(name)),
    }


def _table(env: Any, model: Any, data: Any) -> dict[str, Any]:
    """The corners of the surface that things stand on. With no table, that is the floor."""
    taken = {*env.obj_body_id.values(), model.body(env.robots[0].robot_model.root_body).id}
    bodies = [b for b in range(model.nbody) if model.body_rootid[b] not in taken]
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    boxes = np.isin(model.geom_bodyid, bodies) & solid & (model.geom_type == mujoco.mjtGeom.mjGEOM_BOX)
    halves = np.einsum("nij,nj->ni", np.abs(data.geom_xmat[boxes].reshape(-1, 3, 3)), model.geom_size[boxes])
    low, high = data.geom_xpos[boxes] - halves, data.geom_xpos[boxes] + halves
    level = np.abs(high[:, 2] - env.workspace_offset[2]) < _TABLE_SLACK
    if not level.any():
        return {"bodies": bodies, "low": np.array([-1.0, -1.0]), "high": np.array([1.0, 1.0, 0.0])}
    top = level & (high[:, 2] > high[level, 2].max() - 0.002)
    return {"bodies": bodies, "low": low[top, :2].min(axis=0), "high": high[top].max(axis=0)}


def _robot(env: Any, model: Any, data: Any) -> dict[str, Any]:
    robot = env.robots[0]
    root = model.body(robot.robot_model.root_body).id
    links = {
        _own(model.body(b), ""): _link(model, data, b, root, "")
        for b in range(model.nbody)
        if model.body_rootid[b] == root
    }
    base, site = frame_of(data.body(root)), robot.gripper.important_sites["grip_site"]
    return {
        "base": base[:3, 3],
        "links": {name: link | {"looks": []} for name, link in links.items()},
        "limits": {
            name: model.joint(name).range.copy() for name in (*robot.robot_joints, *robot.gripper.joints)
        },
        "arm": list(robot.robot_joints),
        "fingers": list(robot.gripper.joints),
        "home": np.array(robot.init_qpos),
        "tool_link": model.body(model.site(site).bodyid[0]).name,
        "tool": np.linalg.inv(base) @ frame_of(data.site(site)),
    }
