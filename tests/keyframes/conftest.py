from pathlib import Path

import pytest

from hwm.data.demonstrations.collection import Collection, EpisodeSource


@pytest.fixture(scope="session")
def frozen():
    """A data set and weights of format 1: later releases must still read them."""
    return Path(__file__).with_name("format1")


@pytest.fixture(scope="session")
def held_out(tmp_path_factory):
    """Two towers of three, with pictures."""
    out = tmp_path_factory.mktemp("data") / "towers.h5"
    assert sorted(Collection(EpisodeSource("blocks/tower-3"), out, range(2)).run()) == [(0, 4), (1, 4)]
    return out
