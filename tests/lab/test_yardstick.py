"""The yardstick's starts stay as they were frozen, and a run is held against its baseline."""

import json
import shutil
from pathlib import Path

import pytest

from hwm.errors import InputError
from hwm.lab.yardstick.__main__ import main
from hwm.lab.yardstick.comparison import compare
from hwm.lab.yardstick.starts import find_starts
from hwm.tasks.layout.roles import find_roles
from hwm.tasks.layout.soundness import check_start

FOLDER = Path(__file__).parents[1] / "yardstick"
GOOD = {
    "success": True,
    "first_try": True,
    "harm": 0,
    "breaches": 0,
    "cpu_s": 2,
    "pace_s": 0.1,
    "remarks": "",
}


@pytest.fixture
def small(tmp_path):
    (tmp_path / "starts" / "blind").mkdir(parents=True)
    shutil.copy(FOLDER / "starts" / "blind" / "blocks-tower-3.json", tmp_path / "starts" / "blind")
    return tmp_path


def test_every_start_loads_and_is_as_its_init_says():
    starts = [start for start in find_starts(FOLDER) if not start.is_native]
    assert len(starts) == 212 and sum(start.name.startswith("blind/") for start in starts) == 100
    for start in starts:
        problem, _, layout = start.load()
        problem = problem.for_robot(layout.scene.robot)
        check_start(problem, find_roles(problem), layout.scene, layout.start)


def test_a_task_cannot_be_eased_unnoticed(small):
    (start,) = find_starts(small)
    frozen = json.loads(start.file.read_text())
    frozen["bodies"]["b"]["size"][0] = 0.07
    start.file.write_text(json.dumps(frozen))
    with pytest.raises(InputError, match="not as they were when the start was frozen: b"):
        start.load()


def test_a_run_is_stored_goes_on_and_is_compared(small, capsys):
    options = ["--folder", str(small), "--out", str(small / "out"), "--jobs", "1"]
    assert main([*options, "--store", "abc1234"]) == 0
    assert "1/1  blind/blocks-tower-3: ok" in capsys.readouterr().err
    assert main(options) == 0
    shown = capsys.readouterr()
    assert not shown.err and "The baseline is of abc1234." in shown.out and "No episode changed." in shown.out
    assert main([*options, "--match", "nothing"]) == 2
    shutil.copy(small / "starts" / "blind" / "blocks-tower-3.json", small / "starts" / "blind" / "new.json")
    assert main([*options, "--match", "*tower*", "--store", "def5678"]) == 2
    assert main([*options, "--match", "*new", "--store", "def5678"]) == 0
    stored = json.loads((small / "baseline.json").read_text())
    assert stored["commit"] == "abc1234"
    assert [each.get("commit") for each in stored["episodes"].values()] == [None, "def5678"]


def test_the_episodes_that_changed_are_listed_and_cpu_is_corrected_for_the_machine():
    harmful = GOOD | {"first_try": False, "harm": 1, "remarks": "cup fell in step 2"}
    slow = {"cpu_s": 6, "pace_s": 0.2}
    text = compare(
        {"x/a": harmful | slow, "x/b": GOOD | slow, "x/c": GOOD | slow},
        {"x/a": GOOD, "x/b": harmful, "x/c": GOOD, "x/d": GOOD},
    )
    assert (
        "Worse:\n\n- x/a: reached, cup fell in step 2 (was a first try)\n\nBetter:\n\n- x/b: a first" in text
    )
    assert "| all 3 3 (3) 2 (2) 1 (1) 0 (0) 18 (6) 1.50 |" in " ".join(text.replace(" | ", " ").split())
