import numpy as np
import pytest

from hwm.agent.confidence import Calibration, Conditions, Geometry
from hwm.bench.runner import Bench
from hwm.bench.suites import find_cases
from hwm.bench.tables import _MEDIANS
from hwm.episode.settings import Settings
from hwm.errors import HwmWarning
from hwm.files.bundled import bundled_folder
from hwm.lab.forecasts import reliability
from hwm.lab.procedural.households import household
from hwm.lab.studies import libero
from hwm.lab.studies.__main__ import main
from hwm.lab.studies.calibration import fit
from hwm.lab.studies.harness import Study


def test_the_fit_recovers_the_model_that_made_the_outcomes():
    truth, rng, records = Calibration(-4.0, {"action noise": 1.2, "place": 0.8}), np.random.default_rng(0), []
    moves = [Geometry(), Geometry(releases=True)]
    for noise in rng.uniform(0, 0.06, 3000).tolist():
        won = rng.random() < truth.steps([moves], Conditions(noise))[0]
        records.append(
            {"success": won, "conditions": {"action_noise": noise}, "moves": list(map(vars, moves))}
        )
    fitted = fit(records)
    for conditions in (Conditions(0.005), Conditions(0.05)):
        assert fitted.steps([moves], conditions) == pytest.approx(truth.steps([moves], conditions), abs=0.04)


def test_reliability_bins_by_tenths():
    bins = reliability(np.array([0.02, 0.08, 0.95, 1.0]), np.array([0.0, 1.0, 1.0, 1.0]))
    assert np.array(bins) == pytest.approx(np.array([(0.05, 0.5, 2), (0.975, 1.0, 2)]))


def test_a_study_keeps_its_work_and_its_table(tmp_path, capsys):
    command = ["picking", "--count", "1", "--first-seed", "100", "--out", str(tmp_path)]
    assert main(command) == 0
    first = capsys.readouterr()
    assert "2/2" in first.err and first.out == (tmp_path / "picking.md").read_text()
    assert main(command) == 0 and capsys.readouterr() == (first.out, "")


def test_a_generated_task_that_is_refused_counts_as_a_failure(tmp_path):
    blocks, tasks = bundled_folder("domains") / "blocks", tmp_path / "tasks"
    tasks.mkdir()
    (tasks / "domain.pddl").write_bytes((blocks / "domain.pddl").read_bytes())
    (tasks / "clash.pddl").write_bytes(next(blocks.rglob("tower-3.pddl")).read_bytes())
    (tasks / "clash.toml").write_text("[objects.a]\nposition = [0.5, 0]\n[objects.b]\nposition = [0.5, 0]\n")
    with pytest.warns(HwmWarning, match="not run or scored"):
        (records,) = Study(tmp_path / "out").bench(str(tasks), range(1), {"auto": Settings()}).values()
    assert [(r["success"], r["failure"]["kind"]) for r in records] == [(False, "input")]


def test_liberos_table_has_a_line_for_each_suite_and_counts_a_retry_as_no_first_try():
    def record(task, success=True, troubles=(), at_rest=True):
        timing = dict.fromkeys(_MEDIANS, 1.0) | {"physics_s": 0.0, "cpu_s": 2.0}
        return {
            "task": task, "seed": 0, "success": success, "failure": None, "q_score": 1.0, "replans": 0,
            "violations": 0, "bystander_shift": 0.0, "peak_rss_mb": 1, "timing": timing,
            "steps": [{"source": "sampled" if troubles else "learned", "troubles": troubles}],
            "native": {"steps": 9, "released_at_rest": at_rest, "cpu_s": 4.0},
        }  # fmt: skip

    records = [record("a/x"), record("a/y", troubles=["slip"]), record("b/x", False, at_rest=False)]
    lines = libero.table("suite", records).splitlines()[2:]
    a, b, both = ([cell.strip().split(" ")[0] for cell in line.split("|")[1:-1]] for line in lines)
    assert a == ["a", "2/2", "1", "2", "1.50"]
    assert b[:4] == ["b", "0/1", "0", "0"] and both[:4] == ["all", "2/3", "1", "2"]


def test_each_generated_task_is_laid_out_from_its_own_seed(tmp_path):
    (tasks := tmp_path / "tasks").mkdir()
    for seed in (4, 6):
        household(np.random.default_rng(seed)).write(tasks, f"household-{seed}")
    cases = find_cases([str(tasks)])
    specs = Bench(cases, [4, 6], Settings(), tmp_path / "out", one_each=True).specs
    assert [(spec.case.name[-2:], spec.settings.seed) for spec in specs] == [("-4", 4), ("-6", 6)]
