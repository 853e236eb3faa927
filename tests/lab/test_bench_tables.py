import csv
import io
from pathlib import Path

import pytest
from scipy.stats import binomtest

from hwm.bench.suites import find_cases, named_suites
from hwm.bench.tables import as_csv, as_markdown, tabulate, wilson
from hwm.errors import InputError


@pytest.mark.parametrize(("successes", "trials"), [(0, 5), (19, 20), (20, 20), (37, 100)])
def test_wilson_intervals_agree_with_scipy(successes: int, trials: int) -> None:
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(successes, trials) == pytest.approx(tuple(expected), abs=1e-6)


def test_an_episode_that_lost_its_worker_counts_as_a_failure_and_names_stay_text() -> None:
    name, failure = "=1+1|<b>", {"kind": "worker-hung", "message": "killed", "objects": []}
    records = [{"task": name, "seed": 3, "success": False, "q_score": 0.0, "failure": failure}]
    summary = {"planned": 2, **tabulate(records, ["drop"])}
    assert (summary["total"]["episodes"], summary["total"]["success_rate"]) == (1, 0)
    assert next(csv.DictReader(io.StringIO(as_csv(summary))))["task"] == f"'{name}"
    assert r"=1+1\|\<b\>, seed 3, worker-hung" in as_markdown(summary)
    assert "1 of 2 episodes" in as_markdown(summary)


def test_every_entry_of_a_named_suite_finds_problems() -> None:
    for name, entries in named_suites().items():
        assert find_cases([name]) == find_cases(entries)


def test_a_folders_problems_come_in_natural_order(tmp_path: Path) -> None:
    for name in ("domain", "p10", "p2", "p1", "other"):
        (tmp_path / f"{name}.pddl").touch()
    cases = find_cases([str(tmp_path)], match="p*", limit=2)
    assert [Path(case.source[1]).stem for case in cases] == ["p1", "p2"]
    with pytest.raises(InputError, match="No problem matches"):
        find_cases([str(tmp_path)], match="q*")
