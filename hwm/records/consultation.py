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
    summary: Mapping[str, Any]
    """The key `language` of `result.json`."""
    step_authors: Sequence[str] | None
    """Of the steps that were attempted, if the model planned."""
    exchanges: Sequence[Mapping[str, Any]]

    def added_to(self, document: dict[str, Any]) -> dict[str, Any]:
        """A run's document, with who wrote what."""
        document = document | {"language": dict(self.summary)}
        if self.step_authors is not None:
            steps = zip(document["steps"], self.step_authors, strict=True)
            document["steps"] = [step | {"author": author} for step, author in steps]
            document["settings"] = document["settings"] | {"planner": "llm"}
        return document

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": _FORMAT, **self.summary, "exchanges": list(self.exchanges)})
