"""Bringing an export of format 1 to format 2: what both layouts share, and robomimic's file.

In format 1, quaternions had a positive w, and `env_args` named only the problem. For a BDDL task, the gripper's
column was 0 while the hand held on, and the sentence was always the file's `:language`.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import h5py

from hwm.bridges.hand_state import STATE, continuous, hand_state, pose_near
from hwm.bridges.libero.osc import sustained_signs
from hwm.bridges.libero.sentences import sentence_of
from hwm.data.export.subject import Subject
from hwm.data.fingerprint import ANOTHER_OUT
from hwm.errors import InputError
from hwm.geometry.pose import Array

PLAYED = "played_gripper"
"""Under this name an upgraded episode keeps its gripper's column as it was, which repeats it exactly."""


def reworded(words: str, subject: Subject) -> str:
    """Return a stored instruction as format 2 words it. One that the user has put in its place stays."""
    return sentence_of(subject.bddl) if subject.bddl and words == subject.bddl.language else words


def completed(stored: Mapping[str, Any], subject: Subject) -> dict[str, Any]:
    """Return the stored `env_args` with all of the task's files added. The user's own keys stay."""
    return {**stored, "env_kwargs": {**stored.get("env_kwargs", {}), **subject.environment["env_kwargs"]}}


def with_sustained_grip(actions: Array, fingers: Array) -> Array:
    """Return a LIBERO episode's actions with format 2's gripper signs, from the fingers' positions before each."""
    changed = actions.copy()
    changed[:, -1] = sustained_signs(actions[:, -1], abs(fingers).sum(axis=1))
    return changed


def check_upgradable(demos: Iterable[h5py.Group], file: Path) -> None:
    """Refuse a robomimic file from which something has been deleted that the upgrade reads."""
    for demo in demos:
        for name in ("actions", "obs/robot0_eef_pos", "obs/robot0_eef_quat", "obs/robot0_gripper_qpos"):
            if name not in demo:
                message = f"{demo.name} has no {name}, so this export cannot be brought up to date."
                raise InputError(message, file=file, hint=ANOTHER_OUT)


def upgrade_description(data: h5py.Group, subject: Subject) -> None:
    """Upgrade the attributes of a robomimic file's group `data`, in place."""
    data.attrs["env_args"] = json.dumps(completed(json.loads(data.attrs.get("env_args", "{}")), subject))
    _reword(data, "problem_info", "language_instruction", subject)


def upgrade_demo(demo: h5py.Group, subject: Subject) -> None:
    """Upgrade one demonstration of a robomimic file, in place."""
    seen = demo["obs"]
    quaternions, fingers = continuous(seen["robot0_eef_quat"][()]), seen["robot0_gripper_qpos"][()]
    seen["robot0_eef_quat"][...] = quaternions
    if "keyframe" in seen:
        seen["keyframe"][...] = pose_near(seen["keyframe"][()], quaternions)
    if STATE not in seen:
        seen[STATE] = hand_state(seen["robot0_eef_pos"][()], quaternions, fingers)
    if subject.bddl is not None:
        demo[PLAYED] = demo["actions"][:, -1]
        demo["actions"][...] = with_sustained_grip(demo["actions"][()], fingers)
    _reword(demo, "ep_meta", "lang", subject)


def _reword(group: h5py.Group, attribute: str, key: str, subject: Subject) -> None:
    document = json.loads(group.attrs.get(attribute, "{}"))
    if key in document and (words := reworded(document[key], subject)) != document[key]:
        group.attrs[attribute] = json.dumps(document | {key: words})
