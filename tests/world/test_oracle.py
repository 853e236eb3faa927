"""The judge shares its relations with the agent, so they are held against an oracle that goes by contact forces."""

import pytest

from hwm.lab.studies import judge
from hwm.world import supports
from hwm.world.bearing import is_over, touching


def disagreements(seeds):
    """Those beyond the oracle's margin."""
    facts = ((seed, fact) for seed in seeds for fact in judge.compare(seed)["facts"])
    return ((seed, *f["fact"]) for seed, f in facts if f["judge"] != f["oracle"] and not f["marginal"])


def test_the_judge_agrees_with_the_oracle_on_random_piles():
    assert list(disagreements(range(80))) == []


@pytest.mark.parametrize(
    ("name", "fault", "relation"),
    [
        (
            "bears",
            lambda scene, state, y, x: touching(scene, state, x, y) and is_over(scene, state, x, y),
            "on",
        ),
        ("_perches", lambda *_: False, "in"),
    ],
)
def test_the_oracle_catches_a_judge_that_goes_by_outlines_alone(monkeypatch, name, fault, relation):
    monkeypatch.setattr(supports, name, fault)
    assert any(found[1] == relation for found in disagreements(range(80)))
