"""Knowing a data set's task by its content, so that episodes of two tasks never end up in one.

A fingerprint has a digest for each part of the input. Names of files, comments, spacing, line ends and encodings
play no part in it. Data sets keep theirs, so what goes into a digest must stay the same from release to release.
"""

from __future__ import annotations

import copy
import hashlib
import json
import re
import xml.etree.ElementTree as xml
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from hwm.bridges.libero.bddl import Bddl
from hwm.errors import InputError
from hwm.files.toml_file import read_toml
from hwm.geometry.meshes import companions
from hwm.robot.robot_file import bundled_robots, load_robot
from hwm.robot.robot_keys import RobotFile
from hwm.robot.urdf import Urdf, is_urdf, read_urdf
from hwm.symbolic.sections import read_definition
from hwm.tasks.binding_file import format_rule
from hwm.tasks.model_file import texture_file
from hwm.tasks.problem import Problem
from hwm.tasks.tables import BindingFile, SceneFile

Fingerprint: TypeAlias = Mapping[str, Any]
"""By the word that a message uses for each part."""

ANOTHER_OUT = "Choose another --out."
_HASH_COMMENT, _XML_COMMENT = re.compile(rb"(?<!\S)#[^\r\n]*"), re.compile(rb"<!--.*?-->", re.DOTALL)
_COMMENTS = {".obj": _HASH_COMMENT, ".mtl": _HASH_COMMENT, ".dae": _XML_COMMENT}


def of_problem(problem: Problem) -> dict[str, str]:
    """Return the digests of a PDDL task's domain, problem, binding and scene. Its models count with the scene."""
    files = problem.files
    binding = read_toml(files["binding"], "binding", BindingFile)[0] if "binding" in files else BindingFile()
    scene = read_toml(files["scene"], "scene", SceneFile)[0] if "scene" in files else SceneFile()
    rules = sorted(map(format_rule, (*problem.binding.predicates, *problem.binding.actions)))
    models = {name: _model(entry.file) for name, entry in problem.spec.entries.items() if entry.file}
    for name, looks in problem.spec.looks.items():
        models[f"looks of {name}"] = _digest([_content(file) for file in looks.files.values()])
    types = binding.model_dump(include={"types"}, exclude_unset=True)
    return {
        "domain": _digest(_sections(files["domain"], "domain")),
        "problem": _digest(_sections(files["problem"], "problem")),
        "binding": _digest([rules, _without_paths(types)]),
        "scene": _digest([_without_paths(scene.model_dump(exclude_unset=True)), models]),
    }


def of_bddl(bddl: Bddl) -> dict[str, str]:
    """Return the fingerprint of a BDDL task, which is one digest."""
    return {"problem": _digest([bddl.text, bddl.language])}


def of_robot(robot: str | Path) -> dict[str, str]:
    """Return the fingerprint of a robot: a bundled one's name, or else a digest of its files."""
    if str(robot) in bundled_robots():
        return {"robot": str(robot)}
    urdf = _urdf(load_robot(robot).urdf)  # It has the gripper in it, and the xacro arguments.
    spec = RobotFile(urdf=str(robot)) if is_urdf(robot) else read_toml(robot, "robot", RobotFile)[0]
    return {"robot": _digest([urdf, spec.model_dump(exclude={"urdf", "gripper"}, exclude_unset=True)])}


def check_same(stored: Fingerprint, ours: Fingerprint, title: str, file: Path) -> None:
    """Refuse a data set of something else. `title` is what it says that it is of."""
    if changed := [part for part in {**ours, **stored} if stored.get(part) != ours.get(part)]:
        *first, last = changed
        parts = f"{', '.join(first)} and {last}" if first else last
        message = f"This data set is of {title}, and differs from what is asked for in its {parts}."
        raise InputError(message, file=file, hint=ANOTHER_OUT)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _sections(file: Path, kind: str) -> list[str]:
    """Return the sections of a domain or a problem as text, without its name, and with `:init` sorted."""
    definition = read_definition(file, kind, [])
    left_out = (":domain", ":requirements", ":init")
    sections = [node.text for node in definition.node.tail[1:] if node.head not in left_out]
    start = definition.items(":init") if kind == "problem" else []
    return sections + sorted({atom.text for atom in start})


def _without_paths(tables: Any) -> Any:
    """TOML tables without the models' paths, which say nothing of their content."""
    if not isinstance(tables, dict):
        return tables
    return {
        key: _without_paths(value)
        for key, value in tables.items()
        if not (key in ("file", "picture", "texture") and isinstance(value, str | list))
    }


def _model(file: Path) -> str:
    if is_urdf(file):
        return _urdf(read_urdf(file))
    return _digest([_content(each) for each in (file, *companions(file))])


def _urdf(urdf: Urdf) -> str:
    root = copy.deepcopy(urdf.root)
    root.attrib.pop("name", None)
    for mesh in root.iter("mesh"):
        mesh.set("filename", _model(Path(mesh.attrib["filename"])))
    for texture in root.iter("texture"):
        file = texture_file(urdf, texture.get("filename", ""))
        texture.set("filename", _content(file) if file else "")
    return _digest(xml.canonicalize(xml.tostring(root, encoding="unicode"), strip_text=True))


def _content(file: Path) -> str:
    """Return the digest of a mesh or a texture. Of a text file, comments and spacing are ignored."""
    content = file.read_bytes()
    if b"\0" not in content:
        content = content.removeprefix(b"\xef\xbb\xbf")
        if comment := _COMMENTS.get(file.suffix.lower()):
            content = comment.sub(b"", content)
        content = b" ".join(content.split())
    return hashlib.sha256(content).hexdigest()
