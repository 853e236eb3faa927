"""A goal is called impossible only on a proof. What a search has failed to find is said to be not found."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import NoPlan
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import load_problem
from hwm.world.breadth import Breadth

CASES = Path(__file__).parents[1] / "cases" / "verdicts"
QUICK = Settings(predictor="sampled", perception="state", invention=False)
ON_TABLE = "(on-table a) (on-table b) (on-table c)"
FENCE = "".join(
    f'<collision><origin xyz="{x} {y} 0.01"/><geometry><box size="{dx} {dy} 0.02"/></geometry></collision>'
    for x, y, dx, dy in [
        (0.12, 0, 0.01, 0.25),
        (-0.12, 0, 0.01, 0.25),
        (0, 0.12, 0.23, 0.01),
        (0, -0.12, 0.23, 0.01),
    ]
)


def case(name):
    return load_problem(CASES / name / "domain.pddl", CASES / name / "problem.pddl")


def entry(name, shape, size, position, more=""):
    return f'[objects.{name}]\nshape = "{shape}"\nsize = {size}\nposition = {position}\n{more}\n'


def cube(name, y=-0.2):
    return entry(name, "box", [0.04, 0.04, 0.04], [0.5, y])


def three(size, more=""):
    return "".join(
        entry(name, "box", size, [0.5, y], more) for name, y in zip("abc", (-0.3, 0, 0.3), strict=True)
    )


@pytest.fixture
def wild(tmp_path):
    """Loads a problem of a domain that picks, stacks, and puts things on pads and in bins."""

    def load(objects, init, goal, scene, edit=("", ""), **more):
        shutil.copy(CASES / "in-and-on" / "binding.toml", tmp_path)
        (tmp_path / "domain.pddl").write_text(
            (CASES / "in-and-on" / "domain.pddl").read_text().replace(*edit)
        )
        (tmp_path / "problem.pddl").write_text(
            f"(define (problem p) (:domain wild) (:objects {objects})"
            f" (:init (hand-empty) {init}) (:goal (and {goal})))"
        )
        (tmp_path / "problem.toml").write_text(scene)
        return load_problem(tmp_path / "domain.pddl", tmp_path / "problem.pddl", **more)

    return load


def refusal(problem, *breadth):
    """What is raised before any search, if anything."""
    try:
        check_goal(problem, lay_out(problem, hwm.load_robot(), np.random.default_rng(0)), *breadth)
    except NoPlan as error:
        return error
    return None


@pytest.mark.parametrize("name", ["pitched-tower", "in-and-on"])
def test_what_only_looks_impossible_is_reached(name):
    episode = run_episode(case(name), QUICK)
    assert episode.success, episode.failure


def test_a_tower_of_things_that_can_be_laid_down_is_not_refused(wild):
    assert refusal(wild("a b c - item", ON_TABLE, "(on a b) (on b c)", three([0.05, 0.05, 0.6]))) is None


def test_a_tower_that_is_reached_from_the_side_is_not_refused(wild):
    scene = three([0.28, 0.28, 0.3])
    assert refusal(wild("a b c - item", ON_TABLE, "(on a b) (on b c)", scene)) is None


def tall_tower(wild, **more):
    names = [f"k{index}" for index in range(14)]
    init = " ".join(f"(on-table {name})" for name in names)
    goal = " ".join(f"(on {above} {below})" for above, below in zip(names, names[1:], strict=False))
    places = ([0.35 + 0.13 * (index % 3), 0.13 * (index // 3 - 2)] for index in range(len(names)))
    scene = "".join(entry(name, "box", [0.1] * 3, place) for name, place in zip(names, places, strict=True))
    return wild(f"{' '.join(names)} - item", init, goal, scene, **more)


def test_too_tall_a_tower_is_not_found_and_a_longer_search_goes_on(wild):
    problem = tall_tower(wild)
    error = refusal(problem)
    assert error.kind == "out-of-reach" and "at least 1.40 m tall" in error.message
    assert "was not found" in error.message and "--loops 4" in error.message
    assert refusal(problem, Breadth(4)) is None


def test_a_tower_that_the_domain_can_build_from_below_is_not_refused(wild):
    assert refusal(tall_tower(wild, edit=("(forall (?z - item) (not (on ?z ?x)))", ""))) is None


def pads(y):
    return entry("p", "pad", [0.1, 0.1, 0.002], [0.5, 0.1]) + entry("q", "pad", [0.1, 0.1, 0.002], [0.5, y])


def bins(y):
    return entry("p", "bin", [0.15, 0.15, 0.05], [0.5, 0.1]) + entry("q", "bin", [0.15, 0.15, 0.05], [0.5, y])


def posts(y):
    both = (("b", 0.1), ("c", y))
    return "".join(entry(name, "box", [0.04, 0.04, 0.04], [0.5, at], "fixed = true") for name, at in both)


BEAM = entry("a", "box", [0.03, 0.2, 0.02], [0.5, -0.2])


@pytest.mark.parametrize(
    ("objects", "init", "goal", "scene", "is_refused"),
    [
        ("a - item p q - pad", "(on-table a)", "(at a p) (at a q)", cube("a") + pads(0.3), True),
        ("a - item p q - bin", "(on-table a)", "(in a p) (in a q)", cube("a") + bins(0.3), True),
        ("a b c - item", ON_TABLE, "(on a b) (on a c)", BEAM + posts(0.24), False),
        ("a b c - item", ON_TABLE, "(on a b) (on a c)", BEAM + posts(0.45), True),
        ("a b c - item", ON_TABLE, "(on b a)", BEAM + posts(0.24), True),
    ],
    ids=["two pads", "two bins", "a beam spans", "a beam is too short", "a fixed thing"],
)
def test_two_places_are_refused_only_if_the_thing_cannot_be_at_both(
    wild, objects, init, goal, scene, is_refused
):
    error = refusal(wild(objects, init, goal, scene))
    assert (error is not None and error.kind == "impossible-goal") == is_refused


def test_a_relation_of_ones_own_takes_no_part_in_a_proof(wild):
    def beside(scene, state, x, y):
        return x != y and (y == "table" or x != "table" and state.poses[x].distance(state.poses[y]) < 0.1)

    arguments = "a b c - item", ON_TABLE, "(on a b) (on b a) (on-table a)", three([0.04] * 3)
    assert refusal(wild(*arguments)).kind == "impossible-goal"
    assert refusal(wild(*arguments, relations={"on": hwm.Relation(2, beside)})) is None


def test_a_fixed_thing_that_a_loose_one_could_be_put_over_is_not_called_impossible(wild):
    scene = entry("a", "box", [0.02] * 3, [0.5, -0.2], "fixed = true")
    scene += entry("p", "bin", [0.1, 0.1, 0.05], [0.5, 0.2], "fixed = false")
    at_once = (
        "(:action put-in :parameters (?x - item ?b - bin)\n    :precondition (holding ?x)",
        "(:action put-in :parameters (?x - item ?b - bin)",
    )
    failure = run_episode(wild("a - item p - bin", "(on-table a)", "(in a p)", scene, at_once), QUICK).failure
    assert failure.kind == "no-skill" and "hwm has no way" in failure.message


def test_a_drawer_can_be_held_by_its_handle(tmp_path):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:predicates (has ?x)) (:action take :parameters (?x) :effect (has ?x)))"
    )
    (tmp_path / "p.pddl").write_text("(define (problem p) (:domain d) (:objects box) (:goal (has box)))")
    (tmp_path / "binding.toml").write_text('[predicates]\n"(has ?x)" = "holding ?x"')
    (tmp_path / "p.toml").write_text('[objects.box]\nshape = "drawer"')
    assert refusal(load_problem(tmp_path / "d.pddl", tmp_path / "p.pddl")) is None


@pytest.mark.parametrize(
    ("holder", "stand"),
    [
        (
            entry("p", "bin", [0.3, 0.2, 0.04], [0.45, 0.3]),
            entry("b", "cylinder", [0.09, 0.09, 0.02], [0.45, 0.3, 0.016], "fixed = true"),
        ),
        (
            entry("p", "bin", [0.26, 0.26, 0.08], [0.55, 0.15]),
            entry("b", "box", [0.05, 0.05, 0.03], [0.55, 0.15, 0.021]),
        ),
    ],
    ids=["a fixed disc", "a loose block"],
)
def test_a_container_takes_no_room_from_a_place_inside_it(wild, holder, stand):
    problem = wild(
        "a b - item p - bin", "(on-table a) (in b p)", "(in a p) (on a b)", cube("a") + holder + stand
    )
    episode = run_episode(problem, QUICK, execute=False)
    assert episode.failure is None


def test_a_fence_takes_no_room_from_the_pad_inside_it(wild, tmp_path):
    (tmp_path / "fence.urdf").write_text(f'<robot name="f"><link name="l">{FENCE}</link></robot>')
    scene = cube("a") + entry("p", "pad", [0.08, 0.08, 0.002], [0.5, 0.2])
    scene += '[objects.fence]\nfile = "fence.urdf"\nfixed = true\nposition = [0.5, 0.2]\n'
    assert (
        run_episode(wild("a - item p - pad", "(on-table a)", "(at a p)", scene), QUICK, execute=False).failure
        is None
    )


def test_a_full_vessel_that_is_to_be_turned_over_ends_with_the_reason():
    episode = run_episode(case("insert-then-flip"), QUICK)
    assert episode.exit_code == 3 and "keeps top level while it carries leg" in episode.failure.message


@pytest.mark.parametrize(
    ("size", "says", "is_proved"),
    [
        (
            [0.1, 0.12, 0.09],
            "cannot grasp a: a is wider than the gripper opens: 90 mm at its narrowest",
            True,
        ),
        (
            [0.1, 0.12, 0.008],
            "a way to grasp a was not found: a is wider than the gripper opens: 100 mm across",
            False,
        ),
    ],
)
def test_a_thing_is_too_wide_for_certain_only_if_it_is_so_every_way(wild, size, says, is_proved):
    scene = entry("a", "box", size, [0.5, -0.2]) + entry("p", "bin", [0.2, 0.2, 0.04], [0.5, 0.2])
    message = run_episode(wild("a - item p - bin", "(on-table a)", "(in a p)", scene), QUICK).failure.message
    assert says in message
    assert ("--loops 4" in message) != is_proved


def test_a_full_place_is_not_found_with_what_was_tried_and_how_to_search_longer(wild):
    scene = cube("a") + entry("p", "pad", [0.06, 0.06, 0.002], [0.5, 0.2])
    scene += entry("rock", "box", [0.05, 0.05, 0.05], [0.5, 0.2], "fixed = true")
    problem = wild("a - item p - pad", "(on-table a)", "(at a p)", scene)
    failure = run_episode(problem, QUICK).failure
    assert failure.kind == "no-room" and "a way to place a on p was not found" in failure.message
    assert "tried: 1 no-room" in failure.message and "`--loops 4` or more searches longer" in failure.message
    longer = run_episode(problem, Settings(predictor="sampled", loops=4, invention=False)).failure
    assert "poses tried for it to rest in" in longer.message and "`--loops 5`" in longer.message
    plan = (hwm.Action("pick", ("a",)), hwm.Action("put-on", ("a", "p")))
    checked = run_episode(problem, Settings(predictor="sampled", invention=False, plan=plan))
    (error,) = checked.verification.errors
    assert "was not found" in error.message and "--loops 4" in error.message
