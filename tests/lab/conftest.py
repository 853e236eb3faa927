from pathlib import Path

import pytest

import hwm


@pytest.fixture(scope="session")
def sample() -> Path:
    """A run's folder of format 1, frozen: later releases must still open and replay it."""
    return Path(__file__).with_name("format1")


@pytest.fixture(scope="session")
def pair(sample: Path) -> hwm.Task:
    """Two blocks and two steps."""
    return hwm.load(sample / "inputs/domain.pddl", sample / "inputs/problem.pddl")


@pytest.fixture(scope="session")
def result(pair: hwm.Task) -> hwm.Result:
    return hwm.run(pair, seed=1, predictor="sampled")
