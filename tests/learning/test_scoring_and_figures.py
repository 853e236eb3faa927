"""Other people's plans, planners and demonstrations; and pictures for a paper."""

import json
import sys

import cv2
import h5py
import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.keyframes.robomimic import find_keyframes

STEPS = [("pick-up", "b"), ("stack", "b", "a"), ("pick-up", "c"), ("stack", "c", "b")]
TEXT = "\n".join(f"({' '.join(step)})" for step in STEPS)
OBJECTS = [{"action": name, "args": args} for name, *args in STEPS]


@pytest.mark.parametrize(
    "answer",
    [
        OBJECTS,
        f"Here it is:\n```json\n{json.dumps({'steps': OBJECTS}, indent=1)}\n```",
        json.dumps([{"name": name, "parameters": dict(enumerate(args))} for name, *args in STEPS]),
    ],
)
def test_json_actions_are_read(answer):
    assert hwm.check("blocks/tower-3", answer, predictor="sampled").valid


@pytest.mark.parametrize("answer", ["Sorry, I cannot help with that.", '{"answer": 4}', "Hm (let me think."])
def test_an_answer_with_no_plan_is_not_valid(answer):
    found = hwm.check("blocks/tower-3", answer, predictor="sampled")
    assert [error.kind for error in found.errors] == ["unreadable"] and len(found.repair) == 4


def test_a_missing_file_is_still_an_error():
    with pytest.raises(hwm.InputError):
        hwm.check("blocks/tower-3", "plans/absent.txt")


def scores(capsys, line):
    assert main(f"bench {line} --seeds 1 --predictor sampled --json".split()) == 0
    rows = json.loads(capsys.readouterr().out)["tasks"]
    return {row["task"]: (row["valid"], row["feasible"], row["successes"]) for row in rows}


def test_plans_are_scored_for_logic_geometry_and_execution_apart(tmp_path, capsys):
    (tmp_path / "tower-3.txt").write_text(TEXT)
    (tmp_path / "tower-4.plan").write_text("I would rather not.")
    (tmp_path / "ring-5.plan").write_text(str(hwm.plan("clutter/ring-5")))
    (tmp_path / "wall-4.plan").write_bytes(b"Sorry \x08 I cannot")
    tasks = "blocks/tower-3 blocks/tower-4 blocks/tower-6 clutter/ring-5 blocks/wall-4"
    found = scores(capsys, f"{tasks} --plans {tmp_path} --out {tmp_path / 'out'}")
    assert [*found.values()] == [(1, 1, 1), (0, 0, 0), (0, 0, 0), (1, 0, 0), (0, 0, 0)]


def test_a_planner_of_ones_own_is_scored(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "stubborn.py").write_text(f"def solve(task, obstructions):\n    return {TEXT!r}")
    found = scores(capsys, "blocks/tower-3 blocks/tower-4 --planner stubborn:solve --out out")
    assert [*found.values()] == [(1, 1, 1), (0, 0, 0)]
    assert main(["bench", "blocks/tower-3", "--planner", "stubborn:absent", "--out", "other"]) == 2


def demonstration(file, width, column, fingers=True, values=(-1, 1), other=None):
    rows = np.arange(90)
    closed, actions = (rows >= 30) & (rows < 60), np.random.default_rng(0).uniform(-1, 1, (90, width))
    actions[:, -1] = -1
    actions[:, column] = np.where(closed, values[1], values[0])
    if other is not None:
        actions[:, other] = np.where(rows >= 75, 1, -1)
    with h5py.File(file, "w") as data:
        data["data/demo_0/actions"] = actions
        data["data/demo_0/obs/robot0_eef_pos"] = np.outer(rows, [0.005, 0, 0])
        if fingers:
            data["data/demo_0/obs/robot0_gripper_qpos"] = np.outer(0.04 - 0.02 * np.roll(closed, 3), [1, -1])
    return file


@pytest.mark.parametrize(
    "keys",
    [
        {"width": 12, "column": 6},
        {"width": 12, "column": 6, "fingers": False},
        {"width": 14, "column": 6, "other": 13},
        {"width": 7, "column": 6, "values": (1, 0)},
    ],
)
def test_label_finds_the_gripper_by_the_files_evidence(tmp_path, keys):
    usual = find_keyframes(demonstration(tmp_path / "usual.h5", 7, 6))
    assert {30, 60} <= set(usual["demo_0"])
    assert find_keyframes(demonstration(tmp_path / "own.h5", **keys)) == usual


def test_label_asks_where_it_cannot_tell(tmp_path):
    file = demonstration(tmp_path / "two.h5", 14, 6, fingers=False, other=13)
    with pytest.raises(hwm.InputError, match=r"--gripper-column.*\[6, 13\]"):
        find_keyframes(file)
    assert 75 in find_keyframes(file, column=13)["demo_0"]


def test_a_figure_has_the_chosen_steps_camera_and_size(tmp_path):
    result = hwm.run("blocks/tower-3", predictor="sampled", out=tmp_path / "run")
    keys = {"steps": [0, 4], "camera": "side", "size": (100, 80)}
    drawn = result.figure(tmp_path / "figure.pdf", **keys)
    assert drawn.shape == (80, 202, 3) and (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert result.figure(shadows=False, **keys).mean() > drawn.mean()
    assert (result.figure(imagined=True, **keys)[82:] == drawn).all()
    line = (
        f"figure {tmp_path / 'run'} --steps 0,4 --camera side --size 100x80 --out {tmp_path / 'figure.png'}"
    )
    assert main(line.split()) == 0 and (cv2.imread(str(tmp_path / "figure.png"))[:, :, ::-1] == drawn).all()
    assert main(line.split()) == 2
    for wrong in ({"steps": [9]}, {"camera": "top"}, {"size": (0, 10)}):
        with pytest.raises(hwm.InputError):
            result.figure(**wrong)
