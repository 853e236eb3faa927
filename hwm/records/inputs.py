"""Copies of a run's input files, renamed and relinked so that they work from one folder."""

from __future__ import annotations

import copy
import hashlib
import json
import os
import re
import xml.etree.ElementTree as xml
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hwm.files.storage import file_name
from hwm.files.text import read_text
from hwm.files.toml_file import fold, read_toml
from hwm.geometry.meshes import companions
from hwm.robot.description import robot_text
from hwm.robot.mobile import MobileRobot
from hwm.robot.robot_file import bundled_robots, load_robot
from hwm.robot.robot_keys import RobotFile
from hwm.robot.urdf import Urdf, is_urdf, read_urdf
from hwm.tasks.model_file import texture_file
from hwm.tasks.problem import BINDING_FILE, Problem

NAMES = {"domain": "domain.pddl", "problem": "problem.pddl", "binding": BINDING_FILE, "scene": "problem.toml"}
ROBOT = "robot.toml"
_MESHES = "meshes/"
_UNSHOWN = {"tool_frame", "acceleration"}


def problem_copies(problem: Problem) -> dict[str, bytes]:
    """Return copies of a problem's files and models, as contents by their paths within one folder."""
    copies = {name: problem.files[kind].read_bytes() for kind, name in NAMES.items() if kind in problem.files}
    for kind in problem.files.keys() & {"binding", "scene"}:
        links = {
            str(entry.keys.file): _add_model(entry.file, copies)
            for entry in problem.spec.entries.values()
            if entry.file is not None and entry.sources["file"].file == problem.files[kind]
        }
        links |= {
            name: _add(image, image.read_bytes(), copies)
            for looks in problem.spec.looks.values()
            for (source, name), image in looks.files.items()
            if source == problem.files[kind]
        }
        if links:
            copies[NAMES[kind]] = _relinked(problem.files[kind], "file|texture|picture", links)
    return copies | dict(problem.native.copies() if problem.native else {})


def robot_copies(robot: str | Path | None) -> dict[str, bytes]:
    """Return copies of a robot's files, as contents by their paths within one folder; none for a bundled robot."""
    if robot is None or str(robot) in bundled_robots():
        return {}
    copies: dict[str, bytes] = {}
    loaded = load_robot(robot)
    spec = RobotFile(urdf=str(robot)) if is_urdf(robot) else read_toml(robot, "robot", RobotFile)[0]
    urdf = _add_urdf(loaded.chassis.source if isinstance(loaded, MobileRobot) else loaded.urdf, copies)
    if is_urdf(robot) or spec.changes_urdf:  # That URDF has the gripper and the mount in it already.
        kept = spec.model_dump(include={"base"}, exclude_none=True) | _of_the_arms(spec)
        copies[ROBOT] = robot_text(loaded, {"urdf": urdf, **kept}).encode()
    else:
        copies[ROBOT] = _relinked(Path(robot), "urdf", {None: urdf})
    return copies


def _of_the_arms(spec: RobotFile) -> dict[str, Any]:
    """The keys that a robot does not show once it is built, with the names that its one URDF has."""
    common = spec.model_dump(include=_UNSHOWN, exclude_none=True)
    arms = {
        fold(x): common | keys.model_dump(include=_UNSHOWN, exclude_none=True)
        for x, keys in spec.arms.items()
    }
    for hand, keys in arms.items():
        if "tool_frame" in keys and any(each.is_a_body for each in spec.arms.values()):
            keys["tool_frame"] = f"{hand}_{keys['tool_frame']}"
    return {"arms": arms} if arms else common


def _add_model(file: Path, copies: dict[str, bytes]) -> str:
    if is_urdf(file):
        return _add_urdf(read_urdf(file), copies)
    return _add_mesh(file, copies)


def _add_urdf(urdf: Urdf, copies: dict[str, bytes]) -> str:
    root = copy.deepcopy(urdf.root)
    for mesh in root.iter("mesh"):
        mesh.set("filename", _add_mesh(Path(mesh.attrib["filename"]), copies).removeprefix(_MESHES))
    for texture in root.iter("texture"):
        if (file := texture_file(urdf, texture.get("filename", ""))) is not None:
            texture.set("filename", _add(file, file.read_bytes(), copies).removeprefix(_MESHES))
    return _add(urdf.file.with_suffix(".urdf"), xml.tostring(root), copies)


def _add_mesh(file: Path, copies: dict[str, bytes]) -> str:
    """Add a mesh to `copies`, and return its path there. With materials or textures, it gets a folder."""
    files = [Path(os.path.abspath(each)) for each in (file, *companions(file))]
    if len(files) == 1:
        return _add(file, file.read_bytes(), copies)
    top = Path(os.path.commonpath([each.parent for each in files]))
    contents = {each.relative_to(top).as_posix(): each.read_bytes() for each in files}
    folder = _name(file, b"".join(contents.values()))
    copies |= {f"{folder}/{name}": content for name, content in contents.items()}
    return f"{folder}/{next(iter(contents))}"


def _add(file: Path, content: bytes, copies: dict[str, bytes]) -> str:
    name = _name(file, content) + file.suffix
    copies[name] = content
    return name


def _name(file: Path, content: bytes) -> str:
    # Two folders may each hold a `mug.obj`.
    return f"{_MESHES}{file_name(file.stem)}-{hashlib.sha256(content).hexdigest()[:6]}"


def _relinked(file: Path, key: str, links: Mapping[str, str] | Mapping[None, str]) -> bytes:
    """Return a TOML file's content with new values for the keys that match `key`, and with its comments kept.

    `links` maps each old value to its new one. The entry None stands for any old value.
    """
    targets: dict[str | None, str] = {old and _slashed(old): new for old, new in links.items()}

    def relink(found: re.Match[str]) -> str:
        target = targets.get(_slashed(found[2])) or targets.get(None)
        return json.dumps(target) if target else found[0]

    def relink_all(found: re.Match[str]) -> str:
        return found[1] + re.sub(r"""(["'])(.*?)\1""", relink, found[2])

    pattern = rf"""(\b(?:{key})["']?\s*=\s*)(".*?"|'.*?'|\[[^]]*\])"""
    return re.sub(pattern, relink_all, read_text(file, "TOML"), flags=re.IGNORECASE).encode()


def _slashed(path: str) -> str:
    return re.sub(r"\\+", "/", path)
