"""No verdict can be fooled."""

from dataclasses import replace
from pathlib import Path

import pytest

import hwm
from hwm.cli.app import main
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.sim.fingers import SimulatedFingers
from hwm.world.protocols import SQUEEZE
from hwm.world.subgoal import Subgoal

CASES = Path(__file__).with_name("verdicts")


def load(case, problem="problem", **more):
    return hwm.load(CASES / case / "domain.pddl", CASES / case / f"{problem}.pddl", **more)


class Answers:
    def __init__(self, *steps):
        self.plan = tuple(hwm.Action(step[0], step[1:]) for step in steps)

    def solve(self, task, obstructions=()):
        return self.plan


@pytest.mark.parametrize(
    ("problem", "steps", "fault"),
    [
        ("problem", [("stack", "a", "b")], "precondition"),
        ("unsolvable", [("pick", "a"), ("stack", "a", "b")], "precondition"),
        ("problem", [("teleport", "a", "b")], "unknown-action"),
        ("problem", [("pick", "a", "b")], "arguments"),
        ("problem", [], "goal-unmet"),
    ],
)
def test_a_planners_invalid_plan_fails_as_a_given_one_does(problem, steps, fault):
    task, planner = load("invalid-planner", problem), Answers(*steps)
    for settings in ({"planner": planner}, {"plan": planner.plan}):
        result = hwm.run(task, predictor="sampled", **settings)
        assert not result.success and not result.steps and result.plan == list(map(str, planner.plan))
        assert result.failure["kind"] == "invalid-plan" and fault in result.failure["message"]
    with pytest.raises(hwm.HwmError, match=fault):
        hwm.plan(task, planner=planner)


def test_a_planners_valid_plan_is_followed_and_no_plan_at_all_is_bad_input():
    task, planner = load("invalid-planner"), Answers(("pick", "a"), ("stack", "a", "b"))
    assert hwm.run(task, planner=planner, predictor="sampled").success
    planner.plan = None
    with pytest.raises(hwm.InputError, match="returned None"):
        hwm.run(task, planner=planner, predictor="sampled")


def test_an_action_that_is_only_announced_is_not_granted():
    task = load("announced-only")
    with open_arena(task, Settings()) as (_, arena, _):
        for action in (hwm.Action("wash", ("a", "s")), hwm.Action("bless", ("a",))):
            arena.begin(Subgoal(action, frozenset(), ()))
            arena.end(Subgoal(action, frozenset(), ()))
        assert arena.verdict().objections == ("(washed a) does not hold",)
    assert hwm.run(task, predictor="sampled").success


def test_an_action_cannot_be_swapped_for_another_once_it_is_begun(tmp_path):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:predicates (won) (allowed) (idle)) (:action wait :parameters () :effect (idle))"
        " (:action win :parameters () :precondition (allowed) :effect (won)))"
    )
    (tmp_path / "p.pddl").write_text("(define (problem p) (:domain d) (:objects a) (:init) (:goal (won)))")
    (tmp_path / "binding.toml").write_text("[predicates]")
    with pytest.warns(hwm.HwmWarning):
        task = hwm.load(tmp_path / "d.pddl", tmp_path / "p.pddl")
    with open_arena(task, Settings()) as (_, arena, _):
        waiting = Subgoal(hwm.Action("wait", ()), frozenset(), ())
        arena.begin(waiting)
        arena.end(replace(waiting, action=hwm.Action("win", ())))
        assert not arena.judge.facts()
        arena.end(waiting)
        assert arena.judge.facts() == {("idle",)}


def test_a_fact_of_ones_own_is_brought_about():
    def close_by(scene, state, x, y):
        return state.poses[x].distance(state.poses[y]) < 0.12

    result = hwm.run(load("no-skill", relations={"close-by": hwm.Relation(2, close_by)}), predictor="sampled")
    assert result.success and result.steps[0]["moves"] == ["grasp a", "place a on table, close-by a b"]


@pytest.mark.parametrize(("fixed", "cause"), [("false", "no-pose"), ("true", "no-skill")])
def test_a_fact_that_cannot_be_brought_about_is_refused(tmp_path, fixed, cause):
    scene = tmp_path / "scene.toml"
    scene.write_text((CASES / "no-skill" / "problem.toml").read_text().replace("false", fixed))
    task = load(
        "no-skill", scene=scene, relations={"close-by": hwm.Relation(2, lambda scene, state, x, y: x == y)}
    )
    found, result = hwm.check(task, ["(bring a b)"], predictor="sampled"), hwm.run(task, predictor="sampled")
    assert not found.valid and found.probability == 0
    assert result.failure["kind"] == cause and "close-by a b" in result.failure["message"]
    assert not result.steps


def test_goal_atoms_that_nothing_checks_are_named(tmp_path, capsys):
    files = [str(CASES / "unbound-goal" / name) for name in ("domain.pddl", "problem.pddl")]
    assert main(["run", *files, "--out", str(tmp_path)]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "Nothing physical checked (behind cup plate), (left-of fork plate)." in said
    assert (
        '"symbolic_goals": [\n  "(behind cup plate)",\n  "(left-of fork plate)"\n ]'
        in (tmp_path / "result.json").read_text()
    )
    assert (
        "Nothing physical checked <code>(behind cup plate)</code>" in (tmp_path / "report.html").read_text()
    )
    assert hwm.run("blocks/tower-3", predictor="sampled").symbolic_goals == []


@pytest.mark.parametrize(("stuck_at", "trouble"), [(SQUEEZE, "not-released"), (0.07, "not-grasped")])
def test_fingers_that_do_not_do_as_they_are_told_are_felt(monkeypatch, stuck_at, trouble):
    drive = SimulatedFingers.drive

    def jammed(self, opening):
        stuck = self._told == SQUEEZE if stuck_at == SQUEEZE else opening == SQUEEZE
        drive(self, stuck_at if stuck else opening)

    monkeypatch.setattr(SimulatedFingers, "drive", jammed)
    result = hwm.run(load("invalid-planner"), predictor="sampled")
    first = next(step for step in result.steps if step["troubles"])
    assert not result.success and not first["ok"] and first["troubles"][0] == trouble


@pytest.mark.parametrize("seed", [0, 7, 18])
def test_the_fingers_open_on_a_tall_tower(seed):
    result = hwm.run("blocks/tower-6", seed=seed)
    assert result.success and not any(step["troubles"] for step in result.steps)


@pytest.mark.parametrize("effect", ["(not (down ?x))", "(not (free))", "(not (bare ?x))"])
def test_what_a_domain_ends_only_in_words_does_not_void_its_action(tmp_path, effect):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:predicates (done ?x) (down ?x) (free) (bare ?x))"
        f" (:action use :parameters (?x) :precondition (down ?x) :effect (and (done ?x) {effect})))"
    )
    (tmp_path / "p.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a) (:init (down a) (free) (bare a)) (:goal (done a)))"
    )
    (tmp_path / "binding.toml").write_text(
        '[predicates]\n"(down ?x)" = "on ?x table"\n"(free)" = "hand-empty"\n"(bare ?x)" = "clear ?x"'
    )
    task = hwm.load(tmp_path / "d.pddl", tmp_path / "p.pddl")
    assert hwm.run(task, predictor="sampled").success


def test_an_invalid_plan_is_no_success_even_if_the_goal_holds_at_the_start(own_problem):
    problem = own_problem("blocks", "a - block", "(on-table a) (clear a) (hand-empty)", "(on-table a)")
    episode = run_episode(problem, Settings(predictor="sampled", planner=Answers(("fly", "a"))))
    assert not episode.success and episode.failure.kind == "invalid-plan"
