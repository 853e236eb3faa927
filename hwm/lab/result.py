"""What a run gives back."""

from __future__ import annotations

import copy
from pathlib import Path
from typing import Any

from hwm.lab.episode import Episode
from hwm.lab.storage import write_json
from hwm.lab.summary import summarise


class Result:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._document = episode, summarise(episode)

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self._document)

    def write(self, folder: Path, video: bool = False) -> None:
        write_json(folder / "result.json", self._document)
