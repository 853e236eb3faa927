import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hwm.files.bundled import bundled_folder

BENCH = "bench . --predictor sampled --first-seed 7 --out b --json"


def test_a_bench_resumes_and_refuses_to_mix(hwm: Callable[..., Any], edit: Callable[..., None]) -> None:
    assert hwm(f"{BENCH} --seeds 1").json["total"]["successes"] == 1
    (file,) = Path("b").glob("episodes/*/seed-7.json")
    written, record = file.stat().st_mtime_ns, json.loads(file.read_text())
    (placement,) = record["placements"]
    assert (placement["step"], placement["support"]) == (2, "a") and placement["offset"] < 0.005
    assert record["forecasts"] and all(forecast["error"] < 0.01 for forecast in record["forecasts"])

    more = hwm(f"{BENCH} --seeds 2")
    assert more.code == 0 and "1 are done already" in more.err and file.stat().st_mtime_ns == written
    assert more.json == json.loads(Path("b/summary.json").read_text())
    total = more.json["total"]
    assert (total["episodes"], total["sources"]) == (2, {"sampled": 1.0}) and total["real_time_factor"] > 0
    assert total["first_tries"] == 2
    assert "2/2" in Path("b/summary.md").read_text() and Path("b/summary.csv").exists()

    alone = hwm("run domain.pddl pair.pddl --predictor sampled --seed 7 --json").json
    assert alone["steps"] == record["steps"]

    mixed = hwm(f"{BENCH} --depth-noise 0.002")
    assert mixed.code == 2 and "depth_noise was 0.0, not 0.002" in mixed.err
    edit("(on b a)", "(on a b)")
    changed = hwm(BENCH)
    assert changed.code == 2 and "have changed" in changed.err


def test_a_failure_is_listed_with_its_kind_and_seed(
    hwm: Callable[..., Any], edit: Callable[..., None]
) -> None:
    edit("(on b a)", "(and (on b a) (on a b))")
    (failure,) = hwm(f"{BENCH} --seeds 1").json["failures"]
    assert (failure["kind"], failure["seed"]) == ("impossible-goal", 7)


def test_a_folder_of_format_1_is_tabulated_but_not_mixed_with_new_weights(hwm):
    shutil.copytree(Path(__file__).with_name("format1") / "bench", "b")
    before = json.loads(Path("b/summary.json").read_text())["total"]
    opened = hwm("bench blocks/tower-3 --seeds 2 --out b --json")
    assert opened.code == 0 and "weights of another release" in opened.err
    assert before["successes"] == 2 and before.items() <= opened.json["total"].items()
    more = hwm("bench blocks/tower-3 --seeds 3 --out b")
    assert more.code == 2 and "another --out" in more.err and len(list(Path("b").rglob("seed-*"))) == 2


def test_a_changed_robot_is_not_mixed_in(hwm):
    robot = Path(shutil.copy(bundled_folder("assets") / "robots" / "panda.toml", "arm.toml"))
    assert [hwm(f"{BENCH} --seeds 1 --robot arm.toml").code for _ in range(2)] == [0, 0]
    robot.write_text("acceleration = 3.0\n" + re.sub(r"(?m)^acceleration.*", "", robot.read_text()))
    changed = hwm(f"{BENCH} --seeds 2 --robot arm.toml")
    assert changed.code == 2 and "robot's files have changed" in changed.err
