"""A run's folder: claiming one that no other run has."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from hwm.errors import InputError
from hwm.files.locks import locked_folder
from hwm.files.storage import check_writable, file_name, unwritable

INPUTS = "inputs"
_FILES = (
    *("result.json", "trajectory.npz", "plan.pddl", "layout.json"),
    *("storyboard.png", "report.html", "video.mp4", "keyframes.json", "llm.json"),
    *("thoughts.json", "view.html", "refused.png"),
)


@contextlib.contextmanager
def claimed_folder(out: str | os.PathLike[str] | None, name: str, seed: int) -> Iterator[Path]:
    """Lock and yield a folder for one run: `out`, or a new one under `runs/`. One that holds a run is refused.

    Of any number of processes only one gets the lock, and one that is killed loses it. A folder that was made
    here is removed again if the block writes nothing.
    """
    folder = _new_folder(name, seed) if out is None else Path(out)
    with locked_folder(folder), contextlib.ExitStack() as stack:
        stack.callback(_tidy, folder, out is None)
        check_writable(folder)
        try:
            (folder / INPUTS).mkdir(exist_ok=True)
            if any(os.path.lexists(folder / file) for file in _FILES) or any((folder / INPUTS).iterdir()):
                raise FileExistsError
        except FileExistsError:
            hint = "Give a new folder with --out; hwm never overwrites."
            raise InputError(
                "this folder already holds a run, or files of one", file=folder, hint=hint
            ) from None
        except OSError as error:
            raise unwritable(folder, error) from None
        yield folder


def _tidy(folder: Path, ours: bool) -> None:
    with contextlib.suppress(OSError):  # Only what is empty goes.
        (folder / INPUTS).rmdir()
        if ours:
            folder.rmdir()


def _new_folder(name: str, seed: int) -> Path:
    runs, stem = Path("runs"), f"{time.strftime('%Y%m%d-%H%M%S')}-{file_name(name)}-seed{seed}"
    check_writable(runs)
    for number in itertools.count(1):
        folder = runs / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise unwritable(runs, error) from None
    return folder
