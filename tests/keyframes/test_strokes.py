"""The stroke network: what it is shown, what it learns from, and what it saves the optimiser."""

import copy
import json
import shutil
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

import hwm
from hwm.cli.app import main
from hwm.episode.episode import LiveEpisode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import rotation_about
from hwm.imagination.optimiser import Optimiser
from hwm.keyframes.stroke import rows as row
from hwm.keyframes.stroke.framing import axes_of, framed, rows_of, situations_of
from hwm.keyframes.stroke.lessons import DONE, lesson_of, read_lessons
from hwm.keyframes.stroke.network import schedule_of
from hwm.keyframes.stroke.sifting import LearnedStrokes
from hwm.keyframes.weights import load_model
from hwm.lab.procedural.puzzles import KINDS
from hwm.planning.invention import Invention

FROZEN = Path(__file__).with_name("format4")


class _Found(Exception):
    """Planning has come to the search that was waited for."""


@contextmanager
def first_search(problem, seed):
    """The first search of a task's planning for which there is any stroke."""
    searches = []

    def note(optimiser):
        if next(optimiser.candidates.after(()), None) is not None:
            searches.append(optimiser.search)
            raise _Found

    settings, invention = Settings(seed=seed, predictor="sampled"), Invention(on_search=note)
    with closing(
        LiveEpisode(problem, settings, ablate=lambda parts: replace(parts, invention=invention))
    ) as live:
        try:
            live.prepare()
        except _Found:
            yield searches[0]
        else:
            raise ValueError("The task needs no search.")


def searching(kind, seed=30000):
    return first_search(KINDS[kind](np.random.default_rng(seed)).load(), seed)


@pytest.fixture(scope="module")
def toppling():
    with searching("topple") as search:
        yield search


@pytest.fixture(scope="module")
def explored(toppling):
    optimiser = Optimiser(toppling, np.random.default_rng(0))
    optimiser.explore(16)
    return optimiser


@pytest.fixture(scope="module")
def with_a_tool():
    """A stored search in which something is held."""
    lessons = [lesson for episode in read_lessons(FROZEN / "searches.h5") for lesson in episode]
    return next(each for each in lessons if each.situation.measures[3] and len(each.made))


def seen_from(situation, rows, mirrored=False):
    situations, rows = situations_of([situation]), torch.from_numpy(np.asarray(rows, np.float32))
    axes = axes_of(rows, situations.base, torch.full((len(rows),), mirrored))
    return framed(situations, rows, axes, torch.zeros(len(rows), dtype=torch.bool)), axes


def transformed(lesson, matrix, shift):
    """The whole world turned, or mirrored together with the hand."""
    s, rows, sign = lesson.situation, lesson.made.copy(), np.sign(np.linalg.det(matrix))
    flip, hand, seen = np.diag([1, sign, 1]), s.hand.copy(), s.seen.copy()
    hand[:3, :3], hand[:3, 3] = matrix @ hand[:3, :3] @ flip, matrix @ hand[:3, 3] + shift
    seen[..., :3] = seen[..., :3] @ matrix.T + shift
    places = {name: getattr(s, name) @ matrix.T + shift for name in ("outline", "centre", "base")}
    ways = {"facing": s.facing @ matrix.T, "leans": s.leans @ matrix.T, "turns": sign * s.turns @ matrix.T}
    way = rows[:, row.WAY].reshape(-1, row.LEGS, 2, 3) @ matrix.T * np.array([[1], [sign]])
    rows[:, row.ORIGIN], rows[:, row.START] = (
        rows[:, row.ORIGIN] @ matrix.T + shift,
        rows[:, row.START] @ matrix.T,
    )
    rows[:, row.ROTATION] = (matrix @ rows[:, row.ROTATION].reshape(-1, 3, 3) @ flip).reshape(-1, 9)
    rows[:, row.POINT], rows[:, row.WAY] = rows[:, row.POINT] @ flip, way.reshape(len(rows), -1)
    changed = {name: array.astype(np.float32) for name, array in (places | ways).items()}
    return s._replace(hand=hand, seen=seen, **changed), rows


@pytest.mark.parametrize("mirrored", [False, True])
def test_turning_moving_or_mirroring_the_world_changes_nothing_that_it_is_shown(with_a_tool, mirrored):
    matrix = rotation_about((0, 0, 2.1)) @ np.diag([1, -1 if mirrored else 1, 1])
    before, _ = seen_from(with_a_tool.situation, with_a_tool.made)
    after, _ = seen_from(*transformed(with_a_tool, matrix, np.array([1.5, -0.7, 0.4])), mirrored)
    for ours, theirs in zip(before, after, strict=True):
        assert torch.allclose(ours.float(), theirs.float(), atol=5e-3)


def test_a_stroke_comes_back_from_its_code(explored):
    room, lesson = explored.room, lesson_of(explored)
    seen, axes = seen_from(lesson.situation, lesson.made)
    rows = rows_of(seen.code, torch.from_numpy(lesson.made[:, row.ORIGIN]), axes).numpy()
    for attempted, decoded in zip(explored.tried, rows, strict=True):
        stroke, again = attempted.stroke, row.stroke_of(room, decoded, attempted.stroke.anchor, False)
        ends = [each.hands(room.state)[k] for k in (0, -1) for each in (stroke, again)]
        assert all(a.distance(b) < 1e-5 and a.angle(b) < 2e-3 for a, b in (ends[:2], ends[2:]))
        assert (again.speed, again.length) == pytest.approx((stroke.speed, stroke.length), rel=1e-4)


def test_a_lesson_has_the_failures_too_and_says_where_each_body_went(explored):
    lesson = lesson_of(explored)
    done, tilts = (
        lesson.outcomes[:, DONE] > 0,
        np.linalg.norm(lesson.motions[:, 0, -1, 3:5].astype(float), axis=1),
    )
    assert 0 < done.sum() < len(done) and (tilts[done] > 1.2).all()
    start = explored.search.state.poses["thing"].position
    ends = np.array([each.rollout.end.poses["thing"].position for each in explored.tried])
    assert np.abs(start + lesson.motions[:, 0, -1, :3] - ends).max() < 0.002


def test_the_shipped_network_forecasts_poses_far_better_than_that_nothing_moves(explored):
    lesson, rng = lesson_of(explored), np.random.default_rng(0)
    sifter = load_model().strokes().guide(explored.room, explored.search.objective, explored.draws, rng)
    axes = seen_from(lesson.situation, lesson.made)[1]
    shifts = (sifter.forecast(lesson.made).motions[:, 0, -1:, :3] @ axes.mT)[:, 0].numpy()
    truth = lesson.motions[:, 0, -1, :3].astype(float)
    assert np.linalg.norm(shifts - truth, axis=1).mean() < 0.6 * np.linalg.norm(truth, axis=1).mean()


def test_a_guided_search_needs_few_rollouts_and_a_seed_repeats_it(toppling):
    runs = [Optimiser(toppling, np.random.default_rng(0), load_model().strokes()) for _ in range(2)]
    first, second = (each.best(480) for each in runs)
    assert first.is_done and runs[0].rollouts <= 8
    assert np.array_equal(first.stroke.legs, second.stroke.legs)


@pytest.mark.parametrize("factor", [-1.0, 0.0, 1e30])
def test_a_network_that_is_wrong_only_delays_the_search(toppling, factor):
    network = copy.deepcopy(load_model().strokes().network)
    for parameter in (*network.chances[-1].parameters(), *network.clean.parameters()):
        parameter *= factor
    assert Optimiser(toppling, np.random.default_rng(0), LearnedStrokes(network, 3, 2)).best(480).is_done


def test_more_loops_are_deeper_and_then_only_wider():
    assert [len(schedule_of(loops)) for loops in (1, 2, 3, 4, 8)] == [1, 2, 3, 4, 4]
    assert all(sum(schedule_of(loops)) == 1 for loops in range(1, 9))


def test_the_default_agent_is_guided_and_one_with_older_weights_searches_blindly():
    assert load_model(FROZEN.with_name("format3") / "tiny.safetensors").strokes() is None
    guided, blind = (hwm.run("puzzles/wall", seed=1, predictor=each) for each in ("auto", "sampled"))
    assert guided.success and not guided.harm and guided.timing["rollouts"] < blind.timing["rollouts"]


@pytest.mark.parametrize("version", ["format4", "format5"])
def test_stored_weights_forecast_what_they_did(with_a_tool, version):
    folder = FROZEN.with_name(version)
    network = load_model(folder / "tiny.safetensors").strokes().network
    seen, _ = seen_from(with_a_tool.situation, with_a_tool.made[:3])
    forecast = network.forecast(seen, network.encode(seen, torch.zeros(3, dtype=torch.bool)), schedule_of(3))
    proposal = network.denoised(forecast.state, seen.code, torch.ones(3, 1))
    then = json.loads((folder / "tiny.json").read_text())
    assert forecast.done.tolist() == pytest.approx(then["done"], abs=1e-3)
    assert forecast.motions[0, 0, -1].tolist() == pytest.approx(then["motion"], abs=1e-3)
    assert proposal[0].tolist() == pytest.approx(then["proposal"], abs=1e-3)


def test_a_task_of_ones_own_is_explored_and_learned(tmp_path, capsys):
    data, out = tmp_path / "tried.h5", tmp_path / "mine.safetensors"
    files = KINDS["topple"](np.random.default_rng(30001)).write(tmp_path)
    assert main(["collect", *map(str, files), "--explore", "--episodes", "1", "--out", str(data)]) == 0
    assert sum(len(lesson.made) for lesson in read_lessons(data)[0]) >= 24
    capsys.readouterr()
    start = FROZEN / "tiny.safetensors"
    assert main(["train", str(data), "--from", str(start), "--steps", "20", "--out", str(out), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["stroke_pose_mm"] > 0
    before, after = load_model(start), load_model(out)
    assert not torch.equal(before.strokes().network.clean.weight, after.strokes().network.clean.weight)
    assert all(map(torch.equal, before.network.parameters(), after.network.parameters()))


def test_the_dense_baseline_learns_from_the_same_searches(tmp_path):
    out, data = tmp_path / "dense.safetensors", FROZEN / "searches.h5"
    assert (
        main(
            [
                "train",
                str(data),
                "--predictor",
                "dense",
                "--from",
                "shipped",
                "--steps",
                "2",
                "--out",
                str(out),
            ]
        )
        == 0
    )
    assert load_model(out).strokes().network.is_dense


@pytest.mark.parametrize("name", ["made", "outline", "motions"])
def test_a_damaged_search_is_refused(tmp_path, name):
    data = Path(shutil.copy(FROZEN / "searches.h5", tmp_path))
    with h5py.File(data, "r+") as file:
        group = next(g for g in next(iter(file["episodes"].values()))["searches"].values() if len(g["made"]))
        array = group.pop(name)[()]
        group[name] = array[..., :-1] if name == "made" else array * np.nan
    with pytest.raises(InputError, match=f"{name} has the wrong shape, or is not finite"):
        read_lessons(data)
