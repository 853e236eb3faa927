"""Changing several files of a folder together: all of them, or none.

The new files are written into a hidden folder. Renaming that folder decides the change, and its files are then moved
into place. If the process is killed while they are, the next one moves the rest.
"""

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from hwm.files.storage import OutputError, unwritable, write_json

_DRAFT, _DECIDED = ".hwm-draft", ".hwm-decided"
_REMOVALS = "removals.json"


class Transactions:
    """Makes atomic changes to several files of one folder, which the caller has locked.

    Creating it completes a change that was cut short. `index` is the file that tells readers what the folder
    holds, and is put in place last.
    """

    def __init__(self, folder: Path, index: str) -> None:
        self._folder, self._index = folder, index
        self._finish()

    @contextlib.contextmanager
    def change(self, removals: Iterable[str] = ()) -> Iterator[Path]:
        """Yield an empty draft folder. If the block succeeds, its files replace those of the same paths.

        `removals` are files to delete first. Like the index, they are given by their paths within the folder.
        """
        draft = self._folder / _DRAFT
        try:
            write_json(draft / _REMOVALS, list(removals))
            yield draft
            draft.rename(self._folder / _DECIDED)
        except OutputError as error:
            raise OutputError(str(error).replace(str(draft), str(self._folder))) from None
        finally:
            self._finish()

    def _finish(self) -> None:
        shutil.rmtree(self._folder / _DRAFT, ignore_errors=True)
        decided = self._folder / _DECIDED
        if not decided.is_dir():
            return
        try:
            self._remove(decided / _REMOVALS)
            names = [file.relative_to(decided).as_posix() for file in decided.rglob("*") if file.is_file()]
            for name in sorted(names, key=lambda name: name == self._index):
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                (decided / name).replace(self._folder / name)
            shutil.rmtree(decided)
        except OSError as error:
            raise unwritable(self._folder, error) from None

    def _remove(self, removals: Path) -> None:
        """Delete the files that `removals` lists, and then the list, so that a later retry deletes no new file."""
        if not removals.exists():
            return
        for name in json.loads(removals.read_bytes()):
            file = self._folder / name
            if ".." in Path(name).parts or not file.is_relative_to(self._folder):
                continue  # A folder from elsewhere may bring any list.
            file.unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # Only the folders that are now empty go.
                for parent in Path(name).parents[:-1]:
                    (self._folder / parent).rmdir()
        removals.unlink()
