"""A job's input files, sent with it. A Ray worker has another current folder, and may have other disks."""

from __future__ import annotations

import hashlib
import io
import pickle
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from hwm.bridges.kinder.suite import names_kinder_task
from hwm.bridges.libero.states import stored_states
from hwm.bridges.libero.suites import names_libero_task
from hwm.files.storage import OutputError, write_file
from hwm.records.inputs import NAMES, ROBOT, problem_copies, robot_copies
from hwm.tasks.problem import load_problem
from hwm.workers.pool import WorkerUnfit

_Name = TypeVar("_Name", bound=str | Path | None)


@dataclass(frozen=True)
class UnpackedInputs:
    """An input bundle as it lies on a worker's disk, which maps the user's file names to paths there."""

    folder: Path
    places: Mapping[str, str]

    def path(self, name: _Name) -> _Name | str:
        """Where a file that the user named is on this machine. What was not sent keeps its name."""
        return str(self.folder / self.places[str(name)]) if str(name) in self.places else name


@dataclass(frozen=True, eq=False)
class InputBundle:
    """The contents of a job's input files, to send to a worker that cannot read the caller's.

    An empty one is for a worker that shares the caller's folder.
    """

    files: Mapping[str, bytes] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    """For each name that the user gave, its key in `files`."""

    def unpack(self) -> UnpackedInputs:
        """Write the files into this machine's cache, and return where they are.

        The folder is named for the content, so that what a worker has loaded from there serves its next job.
        """
        digest = hashlib.sha256()
        for name, content in sorted(self.files.items()):
            digest.update(f"{name!a} {len(content)} ".encode() + content)
        folder = user_cache_path("hwm", appauthor=False) / "inputs" / digest.hexdigest()[:16]
        try:
            for name, content in self.files.items():
                if not (folder / name).exists():
                    write_file(folder / name, content)
        except OutputError:
            hint = "Free some space there, or set XDG_CACHE_HOME on that machine."
            raise WorkerUnfit(f"A worker cannot write its input files to {folder}. {hint}") from None
        return UnpackedInputs(folder, self.places)


def pack(
    task: Sequence[str],
    binding: str | None,
    scene: str | None,
    robot: str | Path | None,
    *plain: str | Path | None,
) -> InputBundle:
    """Bundle a task's files, a robot's, and the models that they refer to.

    `task` is a bundled name, a domain and a problem file, a BDDL file, or empty. `plain` are files that name
    no others, such as weights. Each file keeps its name, which a task or a robot may go by.
    """
    files, places = dict[str, bytes](), dict[str, str]()

    def add(name: str | Path, folder: str, content: bytes, suffix: str | None = None) -> None:
        file = Path(name).name if suffix is None else Path(name).name.partition(".")[0] + suffix
        places[str(name)] = f"{folder}/{file}"
        files[places[str(name)]] = content

    if task and names_libero_task(task[0]):
        bddl = Path(task[0]).absolute()
        add(task[0], suite := f"task/{bddl.parent.name}", bddl.read_bytes())  # The suite sets the step limit.
        files |= {f"{suite}/{name}": content for name, content in _states_beside(bddl).items()}
    elif task and not names_kinder_task(task[0]):
        problem = load_problem(*task, binding=binding, scene=scene)
        copies, own = problem_copies(problem), [Path(name) for name in task if Path(name).is_file()]
        beside = {"binding": NAMES["binding"], "scene": f"{problem.files['problem'].stem}.toml"}
        for kind, given in (("binding", binding), ("scene", scene)):
            if (content := copies.pop(NAMES[kind], None)) is not None and (given or own):
                files |= {f"{kind}/{name}": each for name, each in copies.items() if "/" in name}
                files[f"{kind}/{beside[kind]}"] = content
                places |= {given: f"{kind}/{beside[kind]}"} if given else {}
        for name, kind, folder in zip(task, ("domain", "problem"), ("binding", "scene"), strict=False):
            if Path(name) in own:
                add(name, folder, copies[NAMES[kind]])
    if robot is not None and (copies := robot_copies(robot)):
        add(robot, "robot", copies.pop(ROBOT), ".toml")
        files |= {f"robot/{name}": content for name, content in copies.items()}
    for number, each in enumerate(filter(None, plain)):
        add(each, str(number), Path(each).read_bytes())
    return InputBundle(files, places)


def _states_beside(bddl: Path) -> dict[str, bytes]:
    if (states := stored_states(bddl)) is None:
        return {}
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("data.pkl"), pickle.dumps(states.tolist()))
    return {f"{bddl.stem}.pruned_init": stream.getvalue()}
