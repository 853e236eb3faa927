import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from hwm.cli.app import main
from hwm.files.bundled import bundled_folder


@dataclass(frozen=True)
class Ending:
    code: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def workspace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The current folder holds a blocks domain, its binding, and `pair.pddl`, which takes two steps."""
    for name in ("domain.pddl", "binding.toml"):
        shutil.copy(bundled_folder("domains") / "blocks" / name, tmp_path)
    (tmp_path / "pair.pddl").write_text(
        "(define (problem pair) (:domain blocks) (:objects a b - block)\n"
        "  (:init (hand-empty) (on-table a) (on-table b) (clear a) (clear b))\n"
        "  (:goal (on b a)))\n"
    )
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def edit() -> Callable[..., None]:
    """Replace text in `pair.pddl`."""

    def replace(old: str, new: str) -> None:
        text = Path("pair.pddl").read_text(encoding="utf-8")
        assert old in text
        Path("pair.pddl").write_text(text.replace(old, new), encoding="utf-8")

    return replace


@pytest.fixture
def hwm(capfd: pytest.CaptureFixture[str]) -> Callable[[str], Ending]:
    """Run a command line in this process. What C libraries and children print is caught too."""

    def call(line: str) -> Ending:
        return Ending(main(line.split()), *capfd.readouterr())

    return call
