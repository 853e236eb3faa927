"""What a language model had to do with a run, as the run's files keep it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hwm.files.storage import write_json

FILE = "llm.json"
_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Consulted:
    """The record of a language model's part in one run: a summary, who wrote each step, and every exchange."""

    summary: Mapping[str, Any]
    """The key `language` of `result.json`."""
    step_authors: Sequence[str] | None
    """Who wrote each attempted step, "model" or "hwm"; None unless the model planned."""
    exchanges: Sequence[Mapping[str, Any]]

    def added_to(self, document: dict[str, Any]) -> dict[str, Any]:
        """Return a run's `result.json` document with the summary, and with each step's author."""
        document = document | {"language": dict(self.summary)}
        if self.step_authors is not None:
            steps = zip(document["steps"], self.step_authors, strict=True)
            document["steps"] = [step | {"author": author} for step, author in steps]
            document["settings"] = document["settings"] | {"planner": "llm"}
        return document

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": _FORMAT, **self.summary, "exchanges": list(self.exchanges)})
