"""Trials, the network that learns from them, and what the agent makes of its forecasts."""

import json
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

import hwm
from hwm.cli.app import main
from hwm.data.procedural.arrangements import KINDS
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.keyframes.contact.network import Scenes, rigid, steps_of
from hwm.keyframes.contact.training import TrialExamples, scores_of
from hwm.keyframes.contact.trials import joined, of_skills, read_trials
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.robomimic import find_keyframes
from hwm.keyframes.sampler import Sampler
from hwm.keyframes.training import Training
from hwm.keyframes.weights import load_model, shipped_weights
from hwm.skills.grasp import Grasp
from hwm.skills.library import Skills
from hwm.tasks.problem import load_problem
from hwm.world.scene import Belief
from hwm.world.subgoal import Move

FROZEN = Path(__file__).with_name("format3")
TAKE = Move("grasp", "bar", held_after="bar")


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    out = tmp_path_factory.mktemp("data") / "trials.h5"
    assert (
        main(["collect", "--explore", "--episodes", "4", "--first-seed", "2000001", "--out", str(out)]) == 0
    )
    return out


@pytest.fixture
def bar(tabletop):
    """A heavy bar, as the agent would have it after a look."""
    scene, state = tabletop(bar=("box", (0.2, 0.03, 0.03), (0.5, 0, 0.015)))
    scene = replace(scene, bodies={**scene.bodies, "bar": replace(scene.bodies["bar"], mass=0.7)})
    top = (surface := scene.bodies["bar"].shape.surface)[surface[:, 2] > 0][::5]
    return scene, Belief(state.joints, state.opening, state.poses, points={"bar": np.hstack([top, top])})


def from_above(scene, belief, along):
    hand = Pose.of((0.5 + along, 0, 0.015), np.diag([1.0, -1.0, -1.0]))
    return Grasp().keyframes(scene, belief, TAKE, hand, 0.03)


def test_exploring_keeps_failures_and_goes_on_where_it_was(trials, capsys):
    found = joined(read_trials(trials))
    assert found.works.any() and (found.free & ~found.works).any() and (~found.free).any()
    assert not (found.works & ~found.free).any() and {"grasp", "place"} <= set(found.skill)
    assert (
        main(["collect", "--explore", "--episodes", "4", "--first-seed", "2000001", "--out", str(trials)])
        == 0
    )
    assert "0 moves are new" in capsys.readouterr().out


def test_a_problem_of_ones_own_is_explored_along_its_plan(tmp_path):
    out = tmp_path / "own.h5"
    assert (
        main(["collect", "blocks/tower-3", "--model", "shipped", "--episodes", "1", "--out", str(out)]) == 0
    )
    (found,) = read_trials(out)
    assert min((found.works & (found.skill == skill)).sum() for skill in ("grasp", "place")) >= 2


def test_a_heavy_bar_is_forecast_to_swing_if_it_is_taken_at_its_end(bar):
    ways = [from_above(*bar, along) for along in (0.0, 0.085, -0.085)]
    middle, *ends = load_model().contact.outcomes(*bar, TAKE, ways)
    assert middle.chance > 0.9 and all(end.chance < 0.6 for end in ends)
    hand, pose = ways[0][1].gripper, bar[1].poses["bar"]
    dips = [outcome.slipped(hand, pose).rotation[2, 0] for outcome in (middle, *ends)]
    assert abs(dips[0]) < 0.03 and dips[1] > 0.05 and dips[2] < -0.05  # The far end goes down.


def test_the_best_proposal_is_across_the_bar_near_its_weight(bar):
    first, again = (load_model().contact.grasps(*bar, TAKE, 36, 2) for _ in range(2))
    hand = first[0].keyframes[1].gripper
    assert (
        abs(hand.rotation[1, 1]) > 0.97
        and abs(hand.position[0] - 0.5) < 0.04
        and abs(hand.position[1]) < 0.005
    )
    assert np.array_equal(hand.matrix, again[0].keyframes[1].gripper.matrix)


def test_the_probability_shown_falls_with_a_poor_grasp_from_any_source():
    class AtTheCorner:
        def predict(self, scene, belief, move):
            pose = belief.poses[move.subject]
            hand = pose @ Pose.of((0.026, 0, 0.02), np.diag([1.0, -1.0, -1.0]))
            ways = [Grasp().keyframes(scene, belief, move, hand, 0.04)] if move.takes else []
            return [hwm.Candidate(way) for way in ways] or Sampler(Skills()).predict(scene, belief, move)

    plan = hwm.plan(task := hwm.load("blocks/tower-3"))
    assert hwm.check(task, plan).probability > 0.95
    assert hwm.check(task, plan, predictor=AtTheCorner(), model=shipped_weights()).probability < 0.8


def test_training_on_trials_lowers_their_loss_and_leaves_the_keyframes_alone(trials, tmp_path, monkeypatch):
    monkeypatch.setattr("hwm.keyframes.training._FEWEST_TRIALS", 40)
    out, start = tmp_path / "tuned.safetensors", FROZEN.with_name("format2") / "tiny.safetensors"
    curve = list(Training([trials], out, 100, str(start), "cpu").run())
    before, after = load_model(start), load_model(out)
    assert before.contact is None and after.contact.network.kind.names == ("grasp",)
    assert curve[-1].loss < 0.8 * curve[0].loss and torch.equal(before.network.mode, after.network.mode)


def test_interrupted_training_on_trials_ends_in_the_same_weights(trials, tmp_path):
    whole, parted = tmp_path / "whole.safetensors", tmp_path / "parted.safetensors"
    list(Training([trials], whole, 20, "shipped", "cpu").run())
    next(Training([trials], parted, 20, "shipped", "cpu").run())
    list(Training([trials], parted, 20, "shipped", "cpu").run())
    ours, theirs = (load_model(file).contact.network.state_dict() for file in (whole, parted))
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_bad_trials_are_refused_with_the_cause(trials, tmp_path):
    with pytest.raises(InputError, match="--from shipped"):
        Training([trials], tmp_path / "out.safetensors", 10)
    few, start = tmp_path / "few.h5", FROZEN.with_name("format2") / "tiny.safetensors"
    few.write_bytes(trials.read_bytes())
    with h5py.File(few, "r+") as file:
        for episode in file["episodes"].values():
            episode.pop("uses", None)
    with pytest.raises(InputError, match="500 trials"):
        Training([few], tmp_path / "out.safetensors", 10, str(start))
    for read in (read_demonstrations, find_keyframes):
        with pytest.raises(InputError, match="holds trials"):
            read(trials)
    bad = tmp_path / "bad.h5"
    bad.write_bytes(trials.read_bytes()[:20000])
    with pytest.raises(InputError, match="cut short"):
        Training([bad], tmp_path / "out.safetensors", 10, "shipped")
    bad.write_bytes(trials.read_bytes())
    with h5py.File(bad, "r+") as file:
        next(iter(file["episodes"].values()))["situation"][0] = 999
    with pytest.raises(InputError, match="names a row"):
        read_trials(bad)


def test_the_weights_of_format_3_forecast_what_they_did():
    network = load_model(FROZEN / "tiny.safetensors").contact.network
    found = of_skills(joined(read_trials(FROZEN / "trials.h5")), network.kind.names)
    scores = TrialExamples(found, network.kind.names, torch.device("cpu")).scores(network)
    assert list(scores) == pytest.approx(json.loads((FROZEN / "tiny.json").read_text()), abs=1e-4)


def test_the_network_does_not_mind_where_on_the_table_a_scene_is(trials):
    found, network = read_trials(trials)[0], load_model().contact.network
    row, move = found.situation[0], torch.tensor(Pose.at((0.1, -0.3, 0), 2.0).matrix, dtype=torch.float32)
    own, around, measures = (torch.tensor(column[row], dtype=torch.float32)[None] for column in found[:3])
    hand, body = (torch.tensor(column[:1]) for column in (found.hand, found.body))
    here = network.encode(Scenes(own, around, measures), hand, body)
    moved = torch.where(around > 5, around, around @ move[:3, :3].T + move[:3, 3])
    assert torch.allclose(
        here, network.encode(Scenes(own, moved, measures), move @ hand, move @ body), atol=0.02
    )


def test_steps_and_matrices_are_each_others_inverse():
    steps = torch.randn(50, 6, generator=torch.Generator().manual_seed(0)).clamp(-1.5, 1.5)
    assert torch.allclose(steps_of(rigid(steps)), steps, atol=1e-4)
    assert np.allclose(
        rigid(torch.tensor([[1.0, 2, 3, 0, 0, 0.5]]))[0], Pose.at((1, 2, 3), 0.5).matrix, atol=1e-6
    )


def test_scores_of_a_small_example():
    scores = scores_of(np.array([0.95, 0.95, 0.55, 0.15]), np.array([True, False, True, False]))
    assert scores == pytest.approx((2.5 / 4, (0.9 + 0.45 + 0.15) / 4))


def test_generated_tasks_are_explored_by_kind(tmp_path, capsys):
    seed, out = 2200000 + sorted(KINDS.keys() - {"mesh"}).index("drag"), tmp_path / "drag.h5"
    command = ["collect", "--arrangements", "--episodes", "1", "--first-seed", str(seed), "--out", str(out)]
    assert main(command) == 0
    (trials,) = read_trials(out)
    assert {"grasp", "drag"} <= set(trials.skill)
    assert main([*command, "blocks/tower-3"]) == 2 and "its own tasks" in capsys.readouterr().err


@pytest.mark.parametrize("seed", [0, 1])
def test_a_plan_that_works_a_drawer_is_not_thought_unlikely(seed):
    task = hwm.load("household/drawer")
    assert hwm.check(task, hwm.plan(task), seed=seed).probability > 0.9


def test_demonstrations_of_pouring_are_not_dropped_in_silence(tmp_path):
    out = tmp_path / "pour.h5"
    assert main(["collect", "tools/pour", "--episodes", "1", "--no-images", "--out", str(out)]) == 0
    with pytest.warns(hwm.HwmWarning, match="1 pour"):
        Training([out], tmp_path / "out.safetensors", 10, "shipped")


def test_the_shipped_forecast_is_not_taken_for_a_users_skill_of_the_same_name():
    class Own(Grasp):
        pass

    problem = load_problem("blocks/tower-3")
    agenda = run_episode(problem, Settings(skills=(Own(),)), execute=False).agenda
    assert {(m.move.takes, m.chance is None) for entry in agenda for m in entry.motion_plans} == {
        (True, True),
        (False, False),
    }
