"""What an export is of: its task, its robot and its pictures."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hwm.bench.episode_spec import EpisodeSpec
from hwm.bridges.libero.bddl import Bddl, read_bddl
from hwm.data import fingerprint
from hwm.data.export.demonstrating import PIXELS
from hwm.data.fingerprint import Fingerprint
from hwm.errors import InputError
from hwm.robot.robot_file import USUAL_ROBOT, bundled_robots

FORMAT = 2
"""Of both layouts. `upgrade.py` says how format 1 differs."""
NO_EXPORT = "This exists already, and is no export of hwm's that can be added to."
_ROBOSUITE, _GYM = 1, 2  # robomimic's kinds of environment.
_TITLE_1 = re.compile(r".* \((?P<digest>[0-9a-f]{8})\) with (?P<robot>.*?)(?: at (?P<size>\d+) pixels)?")


@dataclass(frozen=True, eq=False)
class Subject:
    """An export's description, apart from its episodes: its task, its robot and the size of its pictures."""

    title: str
    """For people to read."""
    fingerprint: Fingerprint
    environment: Mapping[str, Any]
    """robomimic's `env_args`, which make the environment in which the actions repeat their episodes."""
    robot: str
    files: Sequence[Path]
    bddl: Bddl | None
    """None unless the task runs in LIBERO."""
    usual_size: int | None
    """The side of a picture without `--image-size`. None if the scene has its own cameras."""

    @staticmethod
    def of(spec: EpisodeSpec, size: int | None) -> Subject:
        """Describe the export of `spec` at a picture `size`. Raises `InputError` for a file that is wrong."""
        files = list(spec.checked_files([0]))
        if spec.case.is_native:
            bddl = read_bddl(files[0])
            task, has_cameras = fingerprint.of_bddl(bddl), False
            name = spec.settings.robot or USUAL_ROBOT
        else:
            bddl, problem = None, spec.load()
            task, has_cameras = fingerprint.of_problem(problem), bool(problem.spec.cameras)
            name = spec.settings.robot or problem.spec.robot
        usual_size, robot_name = None if has_cameras else PIXELS, Path(name).stem
        pixels = f" at {size} pixels" if size else ""
        return Subject(
            title=f"{Path(spec.case.name).name} with {robot_name}{pixels}",
            fingerprint=task | fingerprint.of_robot(name) | {"image size": size or usual_size},
            environment=_environment(spec, size),
            robot=robot_name,
            files=files,
            bddl=bddl,
            usual_size=usual_size,
        )

    def check(self, title: str, stored: Fingerprint | None, file: Path) -> None:
        """Refuse an export of something else. Format 1 has no fingerprint, but a digest of bytes in its title."""
        if stored is not None:
            fingerprint.check_same(stored, self.fingerprint, title, file)
            return
        if (found := _TITLE_1.fullmatch(title)) is None:
            raise InputError(NO_EXPORT, file=file, hint=fingerprint.ANOTHER_OUT)
        size = int(found["size"]) if found["size"] else self.usual_size
        ours = {"robot": self.robot, "image size": self.fingerprint["image size"]}
        fingerprint.check_same({"robot": found["robot"], "image size": size}, ours, title, file)
        if found["digest"] not in _byte_digests(self.files):
            hint = (
                "If they have only been saved anew, run this once with the files as they were: "
                "the data set then knows them by content. Otherwise choose another --out."
            )
            raise InputError(
                f"This data set is of {title}, whose files differ from these.", file=file, hint=hint
            )


def _byte_digests(files: Collection[Path]) -> Iterator[str]:
    """Format 1's digest of the files as they are, and as they would be with either kind of line end."""
    contents = [file.read_bytes() for file in files]
    yield hashlib.sha256(b"".join(contents)).hexdigest()[:8]
    for end in (b"\n", b"\r\n"):
        saved = (each if b"\0" in each else re.sub(rb"\r?\n", end, each) for each in contents)
        yield hashlib.sha256(b"".join(saved)).hexdigest()[:8]


def _environment(spec: EpisodeSpec, size: int | None) -> dict[str, Any]:
    source, robot = spec.case.source, spec.settings.robot
    keys: dict[str, Any]
    if spec.case.is_native:
        keys = {
            "bddl_file_name": source[0],
            "camera_heights": size or PIXELS,
            "camera_widths": size or PIXELS,
        }
        return {"env_name": "OffScreenRenderEnv", "type": _ROBOSUITE, "env_kwargs": keys}
    keys = {**dict(zip(("task", "problem"), source, strict=False)), "image_size": size}
    for key, file in (("binding", spec.binding), ("scene", spec.scene)):
        if file is not None:
            keys[key] = str(Path(file).absolute())
    if robot is not None:
        keys["robot"] = robot if str(robot) in bundled_robots() else str(Path(robot).absolute())
    return {"env_name": "hwm.gym:hwm/Manipulation-v0", "type": _GYM, "env_kwargs": keys}
