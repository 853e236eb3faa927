"""The clock is a mock, which runs out as one phase of planning begins."""

import json
import time

import pytest

import hwm
from hwm.cli.app import main
from hwm.symbolic import deadline, exhaustive, fast_downward, planner, reader, shortening
from hwm.symbolic.grounding import Grounder

PHASES = {
    "parsing": (reader, "read_definition"),
    "reading": (reader, "_domain"),
    "grounding": (Grounder, "reachable"),
    "compiling": (planner, "Space"),
    "blind search": (exhaustive, "settle"),
    "engine": (fast_downward, "search"),
    "elimination": (shortening, "eliminate"),
    "neighbourhood": (shortening, "_search_neighbourhood"),
    "rewriting": (shortening._Rewriter, "improve"),
}


@pytest.fixture
def slow(monkeypatch):
    """Lets so many seconds pass as a phase begins. The list that it gives gets each phase that then ends."""
    late, ended = [0.0], []
    monkeypatch.setattr(deadline, "monotonic", lambda: time.monotonic() + sum(late))

    def slow(phase, seconds):
        usual = getattr(*PHASES[phase])

        def delayed(*arguments):
            late.append(seconds)
            result = usual(*arguments)
            ended.append(phase)
            return result

        monkeypatch.setattr(*PHASES[phase], delayed)
        return ended

    return slow


@pytest.mark.parametrize("phase", PHASES)
def test_each_phase_stops_at_the_limit(slow, phase):
    ended = slow(phase, 1000)
    with pytest.raises(hwm.PlannerFailed, match="time limit of 500 s") as failure:
        hwm.plan("blocks/shuffle-9", timeout=500)
    assert failure.value.kind == "planner-timeout" and not ended


def test_the_phases_share_one_limit(slow, capsys):
    slow("reading", 300)
    ended = slow("grounding", 300)
    assert main(["plan", "blocks/tower-3", "--timeout", "500", "--json"]) == 1 and ended == ["reading"]
    assert json.loads(capsys.readouterr().out)["failure"]["kind"] == "planner-timeout"
    assert len(hwm.plan("blocks/tower-3", timeout=700)) == 4


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_limit_must_be_positive(timeout):
    with pytest.raises(hwm.InputError, match="positive"):
        hwm.plan("blocks/tower-3", timeout=timeout)


def test_a_planner_of_ones_own_keeps_its_plan_however_long_it_took(monkeypatch):
    usual, late = hwm.plan("blocks/tower-3"), []
    monkeypatch.setattr(deadline, "monotonic", lambda: time.monotonic() + sum(late))

    class Slow:
        def solve(self, task, obstructions=()):
            late.append(100)
            return usual

    assert hwm.plan("blocks/tower-3", planner=Slow(), timeout=30) == usual
