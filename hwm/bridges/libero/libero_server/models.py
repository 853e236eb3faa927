"""What LIBERO's files say of a task's things, its robot and its table, as MuJoCo has compiled them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np
from mujoco_links import frame_of, links_of

from .swatches import swatch

_VISUAL = 1  # The group of geoms that robosuite draws.
_TABLE_SLACK = 0.06  # [m] between an arena's nominal height and its true top.
_COLORS = 600  # That stand for the looks of a link.
_SHARES = np.linspace(0, 1, 1001)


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
            links = _links(model, data, bodies, name)
            for joint in (link["joint"] for link in links.values() if link["joint"] and fixed):
                joint |= _thresholds(env.get_object(name), joint)
            for body in bodies:
                links[_own(model.body(body), name)]["swatch"] = swatch(model, [body], [_VISUAL], _COLORS)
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


def _links(model: Any, data: Any, bodies: Sequence[int], owner: str) -> dict[str, Any]:
    """Each has its first joint, if any, as `joint`."""
    links = links_of(model, data, bodies, named=lambda element: _own(element, owner), shown=[_VISUAL])
    for link in links.values():
        joints = (joint | {"ends": sorted(joint["range"] or (0.0, 0.0), key=abs)} for joint in link["joints"])
        link["joint"] = next(joints, None)
    return dict(links)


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
    links = _links(model, data, np.flatnonzero(model.body_rootid == root).tolist(), "")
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
