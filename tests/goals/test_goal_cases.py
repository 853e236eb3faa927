"""Each kind of goal, from PDDL to the judge's verdict, and what cannot be done."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.data.procedural.arrangements import KINDS, arrangement
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.planning.feedback import Feedback
from hwm.skills.library import Skills
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem

CASES = Path(__file__).with_name("cases")


def load(folder, **more):
    return hwm.load(folder / "domain.pddl", folder / "problem.pddl", **more)


def changed(tmp_path, case, file, old, new):
    folder = shutil.copytree(CASES / case, tmp_path / case)
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    return folder


@pytest.mark.parametrize("case", sorted(folder.name for folder in CASES.iterdir()))
def test_a_case_reaches_its_goal(case):
    result = hwm.run(load(CASES / case), seed=100)
    assert result.success and not result.symbolic_goals, result.failure
    assert not result.violations


def test_a_regrasp_is_shown_in_the_steps(tmp_path):
    folder = shutil.copytree(CASES / "flip-box", tmp_path / "low-box")
    # A fence all round leaves only grasps from above.
    walls = {
        "0.42, 0": "0.01, 0.2",
        "0.58, 0": "0.01, 0.2",
        "0.5, 0.12": "0.15, 0.01",
        "0.5, -0.12": "0.15, 0.01",
    }
    fence = "".join(
        f"objects.wall{k} = {{ fixed = true, position = [{place}], size = [{size}, 0.07] }}\n"
        for k, (place, size) in enumerate(walls.items())
    )
    (folder / "problem.toml").write_text(
        f"objects.box = {{ size = [0.05, 0.05, 0.05], position = [0.5, 0] }}\n{fence}"
    )
    result = hwm.run(load(folder), seed=101)
    assert "place box on table to regrasp it" in result.steps[1]["moves"]


def test_a_relation_of_ones_own_steers_the_placement_and_may_propose():
    def level(scene, state, x, y):
        offset = state.poses[x].position - state.poses[y].position
        return state.held != x and abs(offset[0]) < 0.01 and 0.2 < offset[1] < 0.23

    def propose(scene, state, rng, x, y):
        there = state.poses[y].position + (0, 0.215, 0.03)
        yield hwm.Pose.of(there, state.poses[x].rotation)

    task = load(CASES / "set-table", relations={"left-of": hwm.Relation(2, level, propose=propose)})
    result = hwm.run(task, seed=100, predictor="sampled")
    offset = np.subtract(*(result.objects[name]["position"] for name in ("fork", "plate")))
    assert result.success and offset[:2] == pytest.approx((0, 0.215), abs=0.012)


@pytest.mark.parametrize(
    ("case", "file", "old", "new", "cause", "named"),
    [
        ("bridge", "problem.toml", "[0, -0.09]", "[0, -0.25]", "no-pose", "beam"),
        ("ring-on-peg", "peg.urdf", 'radius="0.008"', 'radius="0.03"', "no-pose", "peg"),
        ("in-a-mesh", "problem.toml", "[0.02, 0.02, 0.02]", "[0.2, 0.2, 0.02]", "no-grasp", "cube"),
    ],
)
def test_what_is_impossible_ends_with_a_reason_and_a_picture(tmp_path, case, file, old, new, cause, named):
    folder, out = changed(tmp_path, case, file, old, new), tmp_path / "run"
    files = [str(folder / name) for name in ("domain.pddl", "problem.pddl")]
    code = main(["run", *files, "--out", str(out), *["--no-invention"] * (cause != "no-pose")])
    failure = json.loads((out / "result.json").read_text())["failure"]
    assert (code, failure["kind"]) == (3, cause) and named in failure["objects"]
    assert "with the culprits outlined in red" in (out / "report.html").read_text()


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"mesh"}))
def test_a_generated_task_differs_by_seed_and_is_not_done_at_its_start(kind):
    shops = [arrangement(kind, np.random.default_rng(seed)) for seed in (0, 1)]
    assert (shops[0].objects, shops[0].obstacles) != (shops[1].objects, shops[1].obstacles)
    task = shops[0].load().task
    assert not task.satisfied(task.init)


def test_a_fixture_does_not_yield_although_an_untyped_domain_has_actions_for_it():
    problem = load_problem(CASES / "pour" / "domain.pddl", CASES / "pour" / "problem.pddl")
    scene = lay_out(problem, hwm.load_robot(), np.random.default_rng(0)).scene
    movable_blockers = Feedback(problem.binding, scene, Skills()).movable_blockers
    assert "cup" in movable_blockers and "bowl" not in movable_blockers


def test_a_move_that_no_network_makes_is_named_as_the_samplers():
    result = hwm.run(load(CASES / "pour"), seed=101, predictor="learned")
    assert result.success and [step["source"] for step in result.steps] == ["learned", "sampled", "learned"]


def test_a_tool_in_use_is_no_bystander():
    case = CASES / "stick-pull"
    episode = run_episode(load_problem(case / "domain.pddl", case / "problem.pddl"), Settings(seed=101))
    assert episode.success and episode.bystander_shift < 0.005
