"""The bodies of a model that MuJoCo has compiled, as plain data. Poses are matrices.

LIBERO's and KinDER's interpreters import this file by itself, so it imports nothing of hwm.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import mujoco
import numpy as np

_SHAPES = {2: "sphere", 3: "capsule", 4: "ellipsoid", 5: "cylinder", 6: "box", 7: "mesh"}
_JOINTS = {2: "slide", 3: "hinge"}
_CONNECT, _WELD, _EQUAL_JOINTS = 0, 1, 2
SHOWN = (0, 1, 2)
"""The groups of geoms that MuJoCo draws by default."""
_RAMP = 400  # Steps in which a linkage is taken to one end, and as many again to settle there.


def matrix(position: Any, rotation: Any) -> Any:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(rotation, (3, 3)), position
    return pose


def frame_of(element: Any) -> Any:
    return matrix(element.xpos, element.xmat)


def name_of(element: Any) -> str:
    return str(element.name) or f"#{element.id}"


def at_zero(model: Any) -> Any:
    """Data with every joint that slides or turns at 0."""
    data = mujoco.MjData(model)
    data.qpos[model.jnt_qposadr[np.isin(model.jnt_type, list(_JOINTS))]] = 0
    mujoco.mj_kinematics(model, data)
    return data


def links_of(
    model: Any,
    data: Any,
    bodies: Sequence[int],
    named: Callable[[Any], str] = name_of,
    shown: Collection[int] = SHOWN,
) -> dict[str, dict[str, Any]]:
    """The joints, mass and geometry of each body, by its name. All is in the first body's frame."""
    back, links = np.linalg.inv(frame_of(data.body(bodies[0]))), {}
    is_solid = (model.geom_contype | model.geom_conaffinity) != 0
    is_seen = np.isin(model.geom_group, list(shown)) & (model.geom_rgba[:, 3] > 0)
    for number in bodies:
        body = model.body(number)
        geoms = [
            g for g in np.flatnonzero(model.geom_bodyid == number).tolist() if model.geom_type[g] in _SHAPES
        ]
        joints = [
            j for j in np.flatnonzero(model.jnt_bodyid == number).tolist() if model.jnt_type[j] in _JOINTS
        ]
        links[named(body)] = {
            "parent": named(model.body(body.parentid[0])) if number != bodies[0] else None,
            "pose": _exact(back @ frame_of(data.body(number))),
            "joints": [{"name": named(model.joint(j)), **_joint(model, data, j, back)} for j in joints],
            "mass": float(body.mass[0]),
            "center_of_mass": _exact(back @ [*data.xipos[number], 1])[:3],
            "inertia": body.inertia.tolist(),
            "inertia_axes": _exact(back[:3, :3] @ data.ximat[number].reshape(3, 3)),
            "solids": [_geom(model, data, g, back) for g in geoms if is_solid[g]],
            "looks": [_geom(model, data, g, back) for g in geoms if is_seen[g]],
        }
    return links


def couplings(model: Any) -> dict[str, tuple[str, float, float]]:
    """For each joint that an equality ties to a driven one: that one's name, a factor and an offset.

    A linkage's loops are closed by soft constraints, so this is measured: each is taken from end to end.
    """
    driven, found = set(_driven_joints(model)), {}
    for group in _tied_joints(model):
        leader = min(group & driven or group)
        ends = model.jnt_range[leader] if model.jnt_limited[leader] else (0.0, 0.5)
        low, high = (_settled(model, group, leader, end) for end in ends)
        for joint in group - {leader}:
            at = model.jnt_qposadr[joint]
            factor = (high[at] - low[at]) / (ends[1] - ends[0])
            offset = low[at] - factor * ends[0]
            found[name_of(model.joint(joint))] = (
                name_of(model.joint(leader)),
                round(factor, 2),
                round(offset, 3),
            )
    return found


def _exact(values: Any) -> Any:
    """Round off the errors that come from where a model stands, so that it is the same wherever it does."""
    return values.round(10) + 0.0


def _joint(model: Any, data: Any, number: int, back: Any) -> dict[str, Any]:
    direct = (model.actuator_trntype == 0) & (model.actuator_trnid[:, 0] == number)
    forces = np.abs(model.actuator_forcerange[direct & (model.actuator_forcelimited != 0)]).max(initial=0)
    return {
        "kind": _JOINTS[model.jnt_type[number]],
        "origin": _exact(back @ [*data.xanchor[number], 1])[:3],
        "axis": _exact(back[:3, :3] @ data.xaxis[number]),
        "range": model.jnt_range[number].tolist() if model.jnt_limited[number] else None,
        "effort": float(forces * np.abs(model.actuator_gear[direct, 0]).max(initial=0)),
        "damping": float(model.dof_damping[model.jnt_dofadr[number]]),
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


def _driven_joints(model: Any) -> Iterator[int]:
    for kind, (target, _) in zip(model.actuator_trntype, model.actuator_trnid.tolist(), strict=True):
        if kind == mujoco.mjtTrn.mjTRN_TENDON:
            yield from model.wrap_objid[model.tendon_adr[target] :][: model.tendon_num[target]].tolist()
        elif kind == mujoco.mjtTrn.mjTRN_JOINT:
            yield target


def _tied_joints(model: Any) -> list[set[int]]:
    """The groups of joints that equalities tie together."""

    def above(body: int) -> set[int]:
        own = np.flatnonzero((model.jnt_bodyid == body) & np.isin(model.jnt_type, list(_JOINTS)))
        return {*own.tolist(), *above(model.body_parentid[body])} if body else set()

    groups: list[set[int]] = []
    for number in np.flatnonzero(model.eq_active0):
        kind, ends = model.eq_type[number], [int(model.eq_obj1id[number]), int(model.eq_obj2id[number])]
        group = set(ends) - {-1} if kind == _EQUAL_JOINTS else set()
        if kind in (_CONNECT, _WELD):
            is_of_sites = model.eq_objtype[number] == mujoco.mjtObj.mjOBJ_SITE
            first, second = model.site_bodyid[ends] if is_of_sites else ends
            # What is tied to a mocap body is steered by it, and is no linkage.
            group = (
                above(first) ^ above(second)
                if model.body_rootid[first] == model.body_rootid[second]
                else group
            )
        groups = [x for x in groups if not x & group] + [group.union(*(x for x in groups if x & group))]
    return [group for group in groups if len(group) > 1]


def _settled(model: Any, group: set[int], leader: int, end: float) -> Any:
    """All joints' positions once the leader has been moved to `end`, with nothing but its group free."""
    model = copy.copy(model)
    off = mujoco.mjtDisableBit
    model.opt.disableflags |= int(off.mjDSBL_CONTACT) | int(off.mjDSBL_GRAVITY) | int(off.mjDSBL_ACTUATION)
    free = sorted(group - {leader})
    is_held = ~np.isin(model.dof_jntid, free)
    model.dof_armature[is_held] = 1e6  # So heavy that the linkage does not move them.
    data, at = mujoco.MjData(model), model.jnt_qposadr[leader]
    start = data.qpos[at]
    for step in range(2 * _RAMP):
        data.qpos[at], data.qvel[is_held] = start + (end - start) * min(1, step / _RAMP), 0
        mujoco.mj_step(model, data)
    return data.qpos
