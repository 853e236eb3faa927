"""What cannot be done is refused before the arm moves, with the true reason."""

import pytest

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import NoPlan
from hwm.symbolic.planner import DEFAULT_ENGINE, planner_of
from hwm.tasks.problem import load_problem

INIT = "(hand-empty) (on-table a) (on-table b) (clear a) (clear b)"
JUGGLING = """(define (domain juggle) (:predicates (lies ?b) (spare ?h) (carry ?b ?h) (sits ?b ?c) (allowed ?b ?c))
  (:action take :parameters (?b ?h) :precondition (and (lies ?b) (spare ?h))
    :effect (and (carry ?b ?h) (not (lies ?b)) (not (spare ?h))))
  (:action put :parameters (?b ?c ?h) :precondition (and (carry ?b ?h) (lies ?c) (allowed ?b ?c))
    :effect (and (sits ?b ?c) (spare ?h) (not (carry ?b ?h)))))"""


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("mass = 5", "a is too heavy for the grip: it weighs 5 kg"),
        ("size = [0.1, 0.12, 0.04]", "a is wider than the gripper opens: 100 mm"),
        ("position = [0.92, 0.55]", "cm too far"),
    ],
)
def test_a_measure_says_why(own_problem, keys, reason):
    problem = own_problem("blocks", "a b - block", INIT, "(on a b)", f"[objects.a]\n{keys}")
    episode = run_episode(problem, Settings(invention=False))
    assert reason in str(episode.failure) and "--predictor" not in str(episode.failure)
    assert not episode.journal.attempts


def juggling(folder, goal):
    (folder / "domain.pddl").write_text(JUGGLING)
    (folder / "problem.pddl").write_text(f"""(define (problem p) (:domain juggle) (:objects a b c d l r)
      (:init (lies a) (lies b) (lies c) (lies d) (spare l) (spare r) (allowed a b) (allowed c d))
      (:goal (and {goal})))""")
    (folder / "binding.toml").write_text(
        '[predicates]\n"(carry ?b ?h)" = "holding ?b"\n"(lies ?b)" = "on ?b table"\n"(sits ?b ?c)" = "on ?b ?c"'
    )
    return load_problem(folder / "domain.pddl", folder / "problem.pddl")


def test_a_domain_for_two_hands_is_done_with_one(tmp_path):
    episode = run_episode(juggling(tmp_path, "(sits a b) (sits c d)"), Settings())
    assert episode.success, episode.failure
    assert [action.name for action in episode.journal.plan] == ["take", "put", "take", "put"]


def test_a_goal_that_needs_two_hands_is_refused(tmp_path):
    episode = run_episode(juggling(tmp_path, "(carry a l) (carry b r)"), Settings())
    assert episode.failure.kind == "impossible-goal" and "both 'holding a' and 'holding b'" in str(
        episode.failure
    )


def test_the_static_fact_that_is_missing_is_named(tmp_path):
    with pytest.raises(NoPlan, match=r"\(allowed b a\)"):
        planner_of(DEFAULT_ENGINE, 20).solve(juggling(tmp_path, "(sits b a)").task)


def test_the_reason_is_the_first_plans_if_nothing_was_in_its_way(tmp_path):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:predicates (up ?x ?y)) (:action hang :parameters (?x ?y) :effect (up ?x ?y)))"
    )
    (tmp_path / "p.pddl").write_text("(define (problem p) (:domain d) (:objects a b) (:goal (up a b)))")
    (tmp_path / "binding.toml").write_text('[predicates]\n"(up ?x ?y)" = "hangs ?x ?y"')
    failure = run_episode(load_problem(tmp_path / "d.pddl", tmp_path / "p.pddl"), Settings()).failure
    first, second, *_ = failure.message.splitlines()
    assert "(hang a b)" in first and second.strip().startswith("After that")
