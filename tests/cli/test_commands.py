import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

Command = Callable[..., Any]
RUN = "run domain.pddl pair.pddl --predictor sampled"
KEYS = {"format", "success", "q_score", "seed", "plan", "steps", "replans", "violations", "disturbances"}
KEYS |= {"failure", "objects", "timing", "versions", "settings", "model_hash"}
TIMINGS = {"wall_s", "cpu_s", "simulated_s", "first_motion_s", "execute_s", "physics_s", "render_s"}
TIMINGS |= {"mpc_ms_p50", "mpc_ms_p99"}


def test_run_prints_its_result_file_and_can_be_replayed(hwm: Command) -> None:
    ending = hwm(f"{RUN} --json")
    (folder,) = Path("runs").iterdir()
    document = ending.json
    assert ending.code == 0 and document == json.loads((folder / "result.json").read_text())
    assert document.keys() >= KEYS and document["timing"].keys() >= TIMINGS
    assert (document["format"], document["success"], document["q_score"]) == (1, True, 1.0)
    assert document["steps"][0].items() >= {"action": "(pick-up b)", "ok": True, "source": "sampled"}.items()
    assert document["objects"]["b"].keys() == {"shape", "size", "position", "orientation"}
    assert re.search(r"2/2 +\(stack b a\) +ok", ending.err) and str(folder / "report.html") in ending.err

    again = hwm(f"replay {folder} --json")
    assert (again.code, again.json["position_error"]) == (0, 0)
    arrays = dict(np.load(folder / "trajectory.npz"))
    arrays["commands"][:, -1] = 0.08
    np.savez(folder / "trajectory.npz", **arrays)
    again = hwm(f"replay {folder}")
    assert again.code == 1 and "Not reproduced" in again.out

    refused = hwm(f"{RUN} --out {folder}")
    assert refused.code == 2 and "never overwrites" in refused.err and "Plan" not in refused.err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run domain.pddl missing.pddl", "missing.pddl"),
        ("run blocks/towr-3", "blocks/tower-3"),
        (f"{RUN} --disturb quake", "Choose from"),
        (f"{RUN} --depth-noise nan", "depth_noise"),
        (f"{RUN} --seed many", "--seed"),
        (f"{RUN} --robot nobody", "panda"),
        (f"{RUN} --plan missing.txt", "missing.txt"),
        (f"{RUN} --out pair.pddl/below", "cannot write"),
        (f"{RUN} --no-such-option", "--no-such-option"),
        ("plan domain.pddl", "problem file"),
        ("replay .", "result.json"),
        ("bench nothing --out b", "hwm list"),
    ],
)
def test_bad_input_is_exit_2_and_leaves_nothing_behind(hwm: Command, line: str, words: str) -> None:
    ending = hwm(f"{line} --json")
    assert ending.code == 2 and words in ending.err and words in ending.json["failure"]["message"]
    assert not list(Path().glob("runs/*")) and not Path("b").exists()


@pytest.mark.parametrize("command", ["run", "plan", "check", "imagine"])
def test_broken_pddl_is_placed_by_file_and_line(hwm: Command, edit: Command, command: str) -> None:
    edit("(clear a)", "(claer a)")
    ending = hwm(f"{command} domain.pddl pair.pddl")
    assert (ending.code, ending.out) == (2, "")
    assert "pair.pddl:2" in ending.err and "'clear'" in ending.err


@pytest.mark.parametrize("command", [RUN, "check domain.pddl pair.pddl"])
def test_a_cycle_in_init_is_exit_2(hwm: Command, edit: Command, command: str) -> None:
    edit("(on-table a) (on-table b) (clear a) (clear b)", "(on a b) (on b a)")
    ending = hwm(command)
    assert ending.code == 2 and "pair.pddl" in ending.err and "cycle" in ending.err


def test_an_unsolvable_goal_is_exit_3_with_a_result(hwm: Command, edit: Command) -> None:
    edit("(:goal (on b a))", "(:goal (and (on b a) (on a b)))")
    ran, planned = hwm(f"{RUN} --json"), hwm("plan domain.pddl pair.pddl --json")
    assert (ran.code, planned.code, planned.json["plan"]) == (3, 3, None)
    assert ran.json.keys() >= KEYS and not ran.json["success"] and ran.json["steps"] == []
    assert set(ran.json["failure"]["objects"]) == {"a", "b"} and "cycle" in ran.err


def test_no_feasible_plan_is_explained_with_a_picture(hwm: Command) -> None:
    Path("pair.toml").write_text(
        "[objects.b]\nposition = [0.5, 0.2]\n[objects.a]\nposition = [0.5, -0.2]\n[objects.roof]\n"
        "shape = 'box'\nsize = [0.12, 0.12, 0.02]\nposition = [0.5, 0.2, 0.07]\nfixed = true\n"
    )
    ending = hwm(f"{RUN} --out run --json")
    assert ending.code == 3 and ending.json["blockages"] and "roof" in ending.json["failure"]["objects"]
    assert "with the culprits outlined in red" in Path("run/report.html").read_text()


def test_an_invalid_plan_is_exit_1_and_moves_nothing(hwm: Command) -> None:
    Path("plan.txt").write_text("(stack b a)\n")
    ending = hwm(f"{RUN} --plan plan.txt --json")
    assert ending.code == 1 and "step 1" in ending.err and "(holding b)" in ending.err
    assert ending.json["failure"]["kind"] == "invalid-plan" and ending.json["steps"] == []


def test_a_timeout_is_exit_1_with_a_result(hwm: Command) -> None:
    ending = hwm(f"{RUN} --timeout 0.001 --json")
    assert ending.code == 1 and "timeout" in ending.json["failure"]["kind"]


def test_names_stay_text(hwm: Command) -> None:
    name = "<img src=x>[red]&\x1b[2J"
    Path("pair.toml").write_text(
        f"[objects.{json.dumps(name[:-4])}]\nshape = 'box'\nposition = [0.75, 0.5]\nfixed = true\n"
    )
    problem = Path("pair.pddl").rename(f"{name.replace(' ', '_')}.pddl")
    Path("pair.toml").rename(problem.with_suffix(".toml"))
    checked, ran = hwm(f"check domain.pddl {problem}"), hwm(f"run domain.pddl {problem} --predictor sampled")
    assert "[red]" in checked.out and "\x1b" not in checked.out + ran.out + ran.err
    (folder,) = Path("runs").iterdir()
    page = (folder / "report.html").read_text()
    assert ran.code == 0 and re.fullmatch(r"[\w-]+", folder.name)
    assert "src=x>" not in page and "&lt;img_src=x&gt;" in page


def test_plan_needs_no_binding(hwm: Command) -> None:
    Path("binding.toml").write_text("not toml")
    assert hwm("plan domain.pddl pair.pddl").out == "(pick-up b)\n(stack b a)\n"
    assert hwm("plan domain.pddl pair.pddl --json").json == {"plan": ["(pick-up b)", "(stack b a)"]}


def test_imagine_draws_every_step(hwm: Command) -> None:
    ending = hwm("imagine domain.pddl pair.pddl --predictor sampled --out seen --json")
    assert ending.code == 0 and {keyframe["step"] for keyframe in ending.json["keyframes"]} == {1, 2}
    assert {file.name for file in Path("seen").iterdir()} == {"keyframes.json", "plan.pddl", "storyboard.png"}


def test_init_writes_files_that_check_and_never_overwrites(hwm: Command) -> None:
    binding = Path("binding.toml").read_text()
    assert hwm("init domain.pddl pair.pddl --json").json == {"written": ["pair.toml"]}
    assert hwm("init domain.pddl pair.pddl --json").json == {"written": []}
    assert Path("binding.toml").read_text() == binding
    assert hwm("check domain.pddl pair.pddl --json").json["valid"]


def test_list_and_help(hwm: Command) -> None:
    assert "blocks/tower-6" in hwm("list").out and "blocks/tower-6" in hwm("list --json").json["problems"]
    for command in re.findall(r"^  (\w+)  ", hwm("--help").out, re.MULTILINE):
        assert hwm(f"{command} --help").code == 0
