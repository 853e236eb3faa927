"""Verdicts that a person would agree with, and what is said beside them."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.agent.fast import FastLoop
from hwm.bench.episode_spec import record_of
from hwm.bench.tables import as_markdown, at_first_try, tabulate
from hwm.cli.app import main
from hwm.episode.episode import LiveEpisode, open_arena, run_episode
from hwm.episode.goal import Goal
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.motion import mpc
from hwm.planning.collisions import CollisionChecker
from hwm.records.summary import summarise
from hwm.symbolic.actions import Action
from hwm.tasks.layout.generate import Layout
from hwm.world.hands import hands_used

CASES = Path(__file__).parents[1] / "cases" / "verdicts"


def files(case):
    return [str(CASES / case / name) for name in ("domain.pddl", "problem.pddl")]


def told(case, tmp_path, capsys, *options):
    """The exit code, all that the terminal shows, and the report."""
    code, shown = main(["run", *files(case), "--out", str(tmp_path), *options]), capsys.readouterr()
    return code, " ".join((shown.err + shown.out).split()), (tmp_path / "report.html").read_text()


def judged(task, **poses):
    """The verdict on a task's scene with some things put otherwise, once all is at rest."""
    with open_arena(task, Settings()) as (layout, _, _):
        start = replace(layout.start, poses={**layout.start.poses, **poses})
    with open_arena(task, Settings(), Layout(layout.scene, start)) as (_, arena, _):
        return arena.verdict()


@pytest.mark.parametrize(("along", "reached"), [(-0.06, True), (0.0, False)])
def test_a_beam_is_on_its_post_only_while_the_post_bears_it(along, reached):
    verdict = judged(hwm.load(*files("toppled-beam")), beam=Pose.at((0.5 + along, 0.2, 0.076)))
    assert verdict.success == reached and (reached or verdict.objections == ("(on beam post) does not hold",))


@pytest.mark.parametrize(("width", "reached"), [("0.07", False), ("0.052", False), ("0.04", True)])
def test_a_ball_on_a_rim_is_not_in_the_cup(tmp_path, width, reached):
    scene = tmp_path / "scene.toml"
    scene.write_text((CASES / "ball-on-rim" / "problem.toml").read_text().replace("0.07", width))
    verdict = judged(hwm.load(*files("ball-on-rim"), scene=scene), a=Pose.at((0.5, 0.25, 0.126)))
    assert verdict.success == reached


@pytest.mark.parametrize(("ball", "reached"), [("", False), ("fixed = true\n", True)])
def test_a_block_on_a_ball_counts_only_if_physics_holds_it_there(tmp_path, ball, reached):
    scene = tmp_path / "scene.toml"
    text = (CASES / "block-on-ball" / "problem.toml").read_text()
    scene.write_text(text.replace('shape = "sphere"\n', f'shape = "sphere"\n{ball}') + _A_LOOSE_BALL)
    verdict = judged(hwm.load(*files("block-on-ball"), scene=scene), a=Pose.at((0.5, 0.2, 0.0801)))
    assert verdict.success == reached and (reached or "rolling friction holds up a" in verdict.objections[0])


_A_LOOSE_BALL = '\n[objects.marble]\nshape = "sphere"\nsize = [0.03, 0.03, 0.03]\nposition = [0.6, 0]\n'


def test_a_negative_goal_is_not_met_by_falling():
    result = hwm.run(hwm.load(*files("negative-goal-by-falling")))
    assert not result.success and result.q_score == 0.5
    assert result.harm == [{"object": "plank", "kind": "fell", "step": 1}]


@pytest.mark.parametrize(
    ("goal", "share"),
    [
        ("(not (on-table a))", 0),
        ("(or (not (on-table a)) (on b a))", 0),
        ("(not (exists (?x - block) (on ?x b)))", 0),
        ("(or (not (on-table a)) (on-table b))", 1),
        ("(on-table b) (not (on a b))", 0.5),
    ],
)
def test_no_fact_about_a_fallen_thing_counts(own_problem, goal, share):
    init = "(on-table a) (on-table b) (clear a) (clear b) (hand-empty)"
    problem = own_problem("blocks", "a b - block", init, goal)
    with open_arena(problem, Settings()) as (layout, _, _):
        fallen = replace(layout.start, poses={**layout.start.poses, "a": Pose.at((1.2, 0, -0.73))})
    found = Goal(problem.binding, layout.scene, problem.task.init, fallen)
    assert found.share() == share and found.holds() == (share == 1)
    assert ("a has left the table" in found.objections()) == (share < 1)


def test_the_relation_that_fails_is_named():
    task = hwm.load(*files("start-turned-over"))
    verdict = judged(task, book=Pose.from_angles((0.5, 0.2, 0.086), np.pi, 0, 0))
    assert verdict.objections == ("(on book mat) lacks 'upright book'",)


def test_harm_is_named_in_the_terminal_and_the_report(tmp_path, capsys):
    code, said, report = told("bystander-off-table", tmp_path, capsys, "--no-geometric-feedback")
    assert code == 0 and "harm: glass fell in step 1" in said and "Harm: glass fell, plank fell." in said
    assert "glass fell in step 1" in report and "goal reached, with harm" in report


@pytest.mark.parametrize(
    ("case", "thing", "kind"),
    [("bystander-toppled", "picture", "toppled"), ("bystander-carried", "n5", "fell")],
)
def test_harm_is_no_first_try_and_stands_in_the_tables(case, thing, kind):
    record = record_of(
        run_episode(hwm.load(*files(case)), Settings(geometric_feedback=False, predictor="sampled"))
    )
    assert (thing, kind) in [(harm["object"], harm["kind"]) for harm in record["harm"]]
    assert record["success"] and not at_first_try(record)
    summary = tabulate([record], ()) | {"planned": 1}
    assert summary["total"]["harm"] == len(record["harm"]) and f"{thing} {kind}" in as_markdown(summary)


@pytest.mark.parametrize(
    ("task", "disturb"),
    [
        ("tools/pour", ()),
        ("household/bowl-tray", ()),
        ("household/drawer", ()),
        *(("blocks/tower-3", (kind,)) for kind in ("drop", "shove", "undo", "topple")),
    ],
)
def test_what_a_move_means_or_a_disturbance_does_is_no_harm(task, disturb):
    result = hwm.run(task, disturb=disturb, predictor="sampled")
    assert result.success and len(result.disturbances) == len(disturb) and result.harm == []


def test_every_breach_is_named_with_its_force_and_object(tmp_path, capsys):
    scene = tmp_path / "scene.toml"
    scene.write_text("[guardrails]\ncontact_force = 1\n[objects.a]\nmass = 0.5\n[objects.b]\nmass = 0.5\n")
    assert (
        main(["run", "blocks/tower-3", "--scene", str(scene), "--json", "--out", str(tmp_path / "run")]) == 0
    )
    assert "N on b (the limit is 1 N)" in " ".join(capsys.readouterr().err.split())
    assert "N on b (the limit is 1 N)" in (tmp_path / "run" / "report.html").read_text()


def test_a_breach_is_no_first_try():
    clean = {"success": True, "replans": 0, "violations": 0, "harm": [], "steps": []}
    assert at_first_try(clean) and not at_first_try(clean | {"violations": 1})


def test_a_verdict_says_when_one_hand_stood_for_two(tmp_path, capsys):
    code, said, report = told("handover-with-one-arm", tmp_path, capsys)
    assert code == 0 and said.split("Goal reached")[1].count("One hand stood for left and right.") == 1
    assert "One hand stood for left and right." in report


def test_two_grasps_of_one_hand_are_not_two_hands(tmp_path):
    domain = (CASES / "handover-with-one-arm" / "domain.pddl").read_text()
    problem = (CASES / "handover-with-one-arm" / "problem.pddl").read_text()
    (tmp_path / "domain.pddl").write_text(
        domain.replace("(free ?a - arm)", "(free)")
        .replace("(free ?a)", "(free)")
        .replace("(free ?b)", "(free)")
    )
    (tmp_path / "problem.pddl").write_text(problem.replace("(free left) (free right)", "(free)"))
    task = hwm.load(
        tmp_path / "domain.pddl",
        tmp_path / "problem.pddl",
        binding=CASES / "handover-with-one-arm" / "binding.toml",
    )
    actions = [Action("take", (hand, "baton", "a")) for hand in ("left", "right")]
    assert hands_used(task.binding, actions) == []
    assert hands_used(hwm.load(*files("handover-with-one-arm")).binding, actions) == ["left", "right"]


def test_an_interrupted_run_scores_what_holds():
    steps = []

    def interrupt(event):
        steps.extend([event] * hasattr(event, "efforts"))
        if len(steps) == 2:
            raise KeyboardInterrupt

    task = hwm.load("blocks/tower-3")
    result = summarise(run_episode(task, Settings(predictor="sampled"), interrupt))
    assert result["failure"]["kind"] == "interrupted" and not result["success"]
    assert result["q_score"] == pytest.approx(
        task.task.goal_share(task.task.init) + 1 / len(task.task.ground_goals)
    )


def test_a_failed_qp_is_recorded(monkeypatch):
    solve, calls = mpc.daqp.solve, []

    def failing(*problem):
        calls.append(1)
        solution, cost, status, info = solve(*problem)
        return solution, cost, -1 if len(calls) in (5, 6) else status, info

    monkeypatch.setattr(mpc.daqp, "solve", failing)
    (incident,) = hwm.run("blocks/tower-3", predictor="sampled").incidents
    assert incident["kind"] == "qp-failed" and incident["time"] == pytest.approx(0.2)


def test_a_skipped_return_home_is_recorded(monkeypatch):
    go_home = FastLoop.go_home

    def with_no_way(self, belief, swing=0.0):
        with monkeypatch.context() as patch:
            patch.setattr(CollisionChecker, "transit", lambda *_: None)
            return go_home(self, belief, swing)

    monkeypatch.setattr(FastLoop, "go_home", with_no_way)
    assert [each["kind"] for each in hwm.run("blocks/tower-3", predictor="sampled").incidents] == [
        "home-skipped"
    ]


def test_a_book_that_is_found_on_its_head_in_its_place_is_righted():
    task = hwm.load(*files("start-turned-over"))
    with closing(LiveEpisode(task, Settings(predictor="sampled"))) as live:
        end = live.arena.end

        def turn_it_over_once(subgoal):
            if subgoal.action and subgoal.action.name == "place" and not live.episode.journal.replans:
                live.agent.fast.go_home(live.agent.belief)
                live.arena.world.stage.put("book", Pose.from_angles((0.5, 0.2, 0.086), np.pi, 0, 0))
            end(subgoal)

        live.agent._environment = replace(live.arena.port(), end=turn_it_over_once)
        live.prepare()
        live.execute()
        assert live.judge().success and "lacks 'upright book'" in live.episode.journal.replans[0].reason


def test_with_unknown_shapes_a_bottle_that_is_to_stand_gets_a_marked_top():
    folder = CASES.parents[1] / "goals" / "cases" / "stand-bottle"
    task = hwm.load(folder / "domain.pddl", folder / "problem.pddl")
    for shapes, marked in (("known", False), ("unknown", True)):
        with open_arena(task, Settings(shapes=shapes)) as (layout, _, _):
            assert any(body.top_color for body in layout.scene.bodies.values()) == marked
