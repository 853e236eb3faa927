import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import hwm
from hwm.cli.app import main
from hwm.data.export import export
from hwm.data.export.demonstrating import demonstrate
from hwm.episode.settings import Settings


@pytest.fixture(scope="session")
def tower():
    """One demonstration of the task that the stored samples are of."""
    return demonstrate(hwm.load("blocks/tower-3"), Settings(seed=1_000_001, lookahead=0), 16)


@pytest.fixture
def add(tower, monkeypatch):
    """Runs `hwm collect --format` and gives its exit code. Every new episode is `demo`, under its own seed."""

    def call(out, episodes, more="", task="blocks/tower-3", demo=tower):
        monkeypatch.setattr(
            export, "run_jobs", lambda _, seeds, **__: ((seed, replace(demo, seed=seed)) for seed in seeds)
        )
        layout = "robomimic" if Path(out).suffix else "lerobot"
        return main(
            f"collect {task} --format {layout} --out {out} --episodes {episodes} --image-size 16 {more}".split()
        )

    return call


@pytest.fixture
def sample(tmp_path):
    """Copies the stored exports of a format."""
    return lambda number: Path(
        shutil.copytree(Path(__file__).with_name(f"format{number}"), tmp_path / str(number))
    )
