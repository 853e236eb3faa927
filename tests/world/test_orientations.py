"""Which way up a thing starts, and whether it gets a mark that shows it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from hwm.agent.journal import Attempt
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.symmetry import SIDES_UP
from hwm.perception.estimator import DepthPerception
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.relations import RELATIONS, Relation

CASE = Path(__file__).parents[1] / "cases" / "verdicts" / "start-turned-over"
DOMAIN = """(define (domain d) (:constants it mat) (:predicates (down ?x) (was ?x) (done ?x))
 (:action do :parameters () :precondition (down it) :effect (done it)))"""
BOOK, CUBE, CAN = "size = [0.06, 0.03, 0.1]", "size = [0.04, 0.04, 0.04]", "shape = 'cylinder'"
PLACE = "position = [0.45, -0.2]"


@pytest.fixture
def start(tmp_path):
    """Lays out a thing with these keys, of which the goal wants `goal` and `:init` says `init`."""

    def lay(keys, goal="upright ?x", init=None, more="", seed=0, relations=None, **options):
        rules = {"down": "on ?x table", "done": goal, **({"was": init} if init else {})}
        files = {
            "domain.pddl": DOMAIN,
            "binding.toml": "[predicates]\n" + "".join(f'"({k} ?x)" = "{v}"\n' for k, v in rules.items()),
            "p.pddl": "(define (problem p) (:domain d) (:init (down it) (was it)) (:goal (done it)))",
            "p.toml": f"[objects.it]\n{keys}\n[objects.mat]\nshape = 'pad'\nsize = [0.2, 0.2, 0.002]\n{more}",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        problem = load_problem(tmp_path / "domain.pddl", tmp_path / "p.pddl", relations=relations)
        return lay_out(problem, load_robot(), np.random.default_rng(seed), **options)

    return lay


@pytest.mark.parametrize("keys", [PLACE, f"{PLACE}\njitter = 0.02", "yaw = 0.3"])
def test_the_goal_does_not_turn_a_thing_whose_pose_is_written(start, keys):
    assert start(f"{BOOK}\n{keys}").start.poses["it"].tilt < 0.01


def test_a_thing_that_is_wholly_drawn_does_not_start_as_the_goal_wants_it(start):
    assert start(BOOK).start.poses["it"].tilt > 1


@pytest.mark.parametrize(("init", "tilt"), [("lying ?x", math.pi / 2), ("upside-down ?x", math.pi)])
@pytest.mark.parametrize("seed", [0, 1])
def test_init_tips_a_thing_over_where_it_stands(start, init, tilt, seed):
    pose = start(f"{BOOK}\n{PLACE}", init=init, seed=seed).start.poses["it"]
    assert pose.tilt == pytest.approx(tilt, abs=0.01)
    assert pose.position[:2] == pytest.approx([0.45, -0.2], abs=0.001)


@pytest.mark.parametrize("place", [PLACE, ""])
def test_a_roll_that_contradicts_init_is_refused_at_its_line(start, place):
    with pytest.raises(InputError, match="'lying it' is the other way") as caught:
        start(f"{BOOK}\nroll = 0\n{place}", init="lying ?x")
    assert caught.value.line == 3


@pytest.mark.parametrize(
    ("keys", "goal", "marked"),
    [
        (BOOK, "upright ?x", True),
        (BOOK, "upside-down ?x", True),
        (BOOK, "not upright ?x", True),
        (BOOK, "lying ?x", False),
        (BOOK, "on ?x mat", False),
        (CUBE, "lying ?x", True),
        ("size = [0.04, 0.06, 0.042]", "lying ?x", True),
        (CAN, "upright ?x", True),
        (CAN, "lying ?x", False),
        ("shape = 'sphere'", "lying ?x", True),
        ("shape = 'bottle'", "upright ?x", False),
        ("shape = 'bowl'", "upside-down ?x", False),
        ("shape = 'bottle'\nknown = false", "upright ?x", True),
        ("shape = 'bottle'\nknown = false", "on ?x mat", False),
        ("file = 'tube.stl'", "upright ?x", True),
        ("file = 'cone.stl'", "upright ?x", False),
    ],
)
def test_a_top_is_marked_if_the_task_tells_apart_what_the_shape_does_not(start, tmp_path, keys, goal, marked):
    trimesh.creation.cylinder(0.02, 0.08, 6).export(tmp_path / "tube.stl")
    trimesh.creation.cone(0.03, 0.06).export(tmp_path / "cone.stl")
    bodies = start(f"{keys}\n{PLACE}", goal).scene.bodies
    assert [name for name, body in bodies.items() if body.top_color] == ["it"] * marked


def test_the_upright_guardrail_marks_a_top(start):
    assert start(CAN, "on ?x mat", more="[guardrails]\nupright = ['it']").scene.bodies["it"].top_color


def test_any_shape_is_marked_for_an_agent_that_is_told_none(start):
    assert start("shape = 'bottle'", all_unknown=True).scene.bodies["it"].top_color


@pytest.mark.parametrize("limit", [0.3, math.inf])
def test_a_relation_of_the_users_marks_a_top_if_it_goes_by_it(start, limit):
    def served(scene, state, x, y):
        return RELATIONS["on"].holds(scene, state, x, y) and state.poses[x].tilt < limit

    layout = start(CAN, "served ?x mat", relations={"served": Relation(2, served)})
    assert (layout.scene.bodies["it"].top_color is not None) == (limit < math.inf)


def test_a_book_that_is_written_upright_starts_and_ends_so():
    episode = run_episode(
        load_problem(CASE / "domain.pddl", CASE / "problem.pddl"), Settings(predictor="sampled")
    )
    assert episode.success and episode.layout.start.poses["book"].tilt < 0.01


class Misled:
    """Eyes to which the book seems to be on its head whenever it stands on the mat."""

    def update(self, scene, observation, expected):
        belief = DepthPerception().update(scene, observation, expected)
        if not RELATIONS["on"].holds(scene, belief, "book", "mat") or belief.held:
            return belief
        return replace(belief, poses={**belief.poses, "book": belief.poses["book"] @ SIDES_UP[1]})


def test_a_step_names_the_relation_that_did_not_come_true():
    def stop_at_a_failure(event):
        if isinstance(event, Attempt) and not event.ok:
            raise InterruptedError(event.efforts[-1].trouble)

    settings = Settings(perception=Misled(), predictor="sampled")
    with pytest.raises(InterruptedError, match=r"^missed: upright book$"):
        run_episode(load_problem(CASE / "domain.pddl", CASE / "problem.pddl"), settings, stop_at_a_failure)
