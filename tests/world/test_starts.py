"""A start is at rest and is what its files say: heaps, dropped things, shared supports, and written poses."""

import itertools
import math
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.sim.simulator import Simulator
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.protocols import Command
from hwm.world.scene import bounds

CASES = Path(__file__).parents[1] / "cases" / "placing"
DOMAIN = """(define (domain d) (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (near ?x ?y) (holding ?x) (done))
 (:action finish :parameters () :effect (done)))"""
BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(on ?x ?y)" = "on ?x ?y"
"(in ?x ?y)" = "in ?x ?y"
"(near ?x ?y)" = "near ?x ?y"
"(holding ?x)" = "holding ?x"
"""
BOXES = "types.object.shape = 'box'\n"  # In this domain nothing is moved, so a support would be a pad.


@pytest.fixture
def task(tmp_path):
    """Loads a problem from its `:init` and its scene file."""

    def load(init, scene=""):
        atoms = [atom.split()[1:] for atom in init.replace(")", "").split("(")]
        names = " ".join(dict.fromkeys(itertools.chain(*atoms)))
        problem = f"(define (problem p) (:domain d) (:objects {names}) (:init {init}) (:goal (done)))"
        for name, text in {
            "d.pddl": DOMAIN,
            "binding.toml": BINDING,
            "p.pddl": problem,
            "p.toml": scene,
        }.items():
            (tmp_path / name).write_text(text)
        return load_problem(tmp_path / "d.pddl", tmp_path / "p.pddl")

    return load


def case(name, **more):
    return load_problem(CASES / name / "domain.pddl", CASES / name / "problem.pddl", **more)


def lay(problem, seed=0):
    return lay_out(problem, load_robot(), np.random.default_rng(seed))


def all_in(relation, support, count):
    return " ".join(f"({relation} x{number} {support})" for number in range(count))


def assert_stays_as_init_says(problem, layout):
    """Two seconds in the executed world move nothing, and `:init` holds at their end."""
    start, init = layout.start, problem.task.init
    with Simulator(layout.scene, start, np.random.default_rng(0)) as world:
        for _ in range(40):
            world.step(Command(start.joints, start.opening))
        end = world.truth()
    for name in layout.scene.movable:
        assert start.poses[name].distance(end.poses[name]) < 0.002, name
    assert problem.binding.reconcile(layout.scene, init, end) == init


def is_heap(layout):
    """Whether some loose thing is well clear of the table, and of a container's floor."""
    tops = [bounds(layout.scene, layout.start, name)[1][2] for name in layout.scene.movable]
    return max(tops) > min(tops) + 0.015


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["heap-start", "heap-dropped"])
def test_a_heap_is_at_rest_and_agrees_with_init(name, seed):
    problem = case(name)
    layout = lay(problem, seed)
    assert is_heap(layout) and not layout.warnings
    assert_stays_as_init_says(problem, layout)


def test_a_heap_is_the_same_for_the_same_seed():
    first, again = (lay(case("heap-start"), 1).start.poses for _ in range(2))
    assert all(np.array_equal(first[name].matrix, again[name].matrix) for name in first)


def test_what_floats_is_refused_with_a_pointer_to_dropped(tmp_path):
    text = (CASES / "heap-dropped" / "problem.toml").read_text()
    (tmp_path / "scene.toml").write_text(text.replace("dropped = true\n", ""))
    with pytest.raises(InputError, match=r"(?s)'a' .* floats 25 mm .*dropped = true") as caught:
        lay(case("heap-dropped", scene=tmp_path / "scene.toml"))
    assert caught.value.line == 13


@pytest.mark.parametrize(
    ("holder", "thing", "count"),
    [
        ("shape = 'bowl', size = [0.14, 0.14, 0.08]", "size = [0.035, 0.035, 0.035]", 6),
        ("shape = 'bin', size = [0.1, 0.1, 0.1]", "shape = 'sphere'", 6),
        ("shape = 'drawer', size = [0.13, 0.13, 0.13]", "size = [0.06, 0.04, 0.015]", 6),
        ("shape = 'tray', size = [0.12, 0.12, 0.08]", "shape = 'cylinder', size = [0.05, 0.05, 0.02]", 6),
    ],
    ids=["bowl", "bin", "drawer", "tray"],
)
def test_any_container_takes_a_heap(task, holder, thing, count):
    scene = f"objects.box = {{{holder}}}\n" + "".join(f"objects.x{n} = {{{thing}}}\n" for n in range(count))
    problem = task(all_in("in", "box", count), scene)
    layout = lay(problem)
    assert is_heap(layout)
    assert_stays_as_init_says(problem, layout)


@pytest.mark.parametrize(
    ("relation", "holder", "count"),
    [
        ("on", "shape = 'pad', size = [0.09, 0.09, 0.002]", 4),
        ("on", "size = [0.1, 0.15, 0.05], fixed = true", 6),
        ("on", "size = [0.2, 0.2, 0.01]", 3),
        ("in", "shape = 'bin', size = [0.12, 0.12, 0.1]", 4),
        ("in", "shape = 'region'", 3),
    ],
)
def test_things_that_fit_side_by_side_are_not_heaped(task, relation, holder, count):
    problem = task(all_in(relation, "base", count), f"objects.base = {{{holder}}}")
    layout = lay(problem)
    assert np.ptp([layout.start.poses[f"x{n}"].position[2] for n in range(count)]) < 0.001
    assert_stays_as_init_says(problem, layout)


@pytest.mark.parametrize(("relation", "shape"), [("in", "bin"), ("on", "pad")])
def test_what_cannot_fit_is_refused_at_the_size_of_its_support(task, relation, shape):
    scene = f"[objects.base]\nshape = '{shape}'\nsize = [0.06, 0.06, {0.03 if shape == 'bin' else 0.002}]"
    with pytest.raises(InputError, match=f"no room was found {relation} 'base'") as caught:
        lay(task(all_in(relation, "base", 5), scene))
    assert caught.value.line == 3


def test_a_fixture_may_share_a_support(task):
    scene = "objects.shelf = {size = [0.3, 0.3, 0.05], fixed = true}\nobjects.box.size = [0.1, 0.1, 0.04]"
    problem = task("(on box shelf) (on a shelf) (in b box)", scene + "\nobjects.box.shape = 'bin'")
    assert_stays_as_init_says(problem, lay(problem))


@pytest.mark.parametrize("init", [all_in("in", "box", 4), "(down x0) (down x1) (down x2) (down x3)"])
def test_what_is_dropped_with_no_position_lands_on_any_side(task, init):
    problem = task(init, "types.object.dropped = true")
    layout = lay(problem)
    assert max(layout.start.poses[f"x{n}"].tilt for n in range(4)) > 1
    assert_stays_as_init_says(problem, layout)


def test_things_that_are_dropped_at_one_place_pile_up(task):
    keys = "{size = [0.1, 0.05, 0.02], position = [0.5, 0], jitter = 0.01, yaw_jitter = 3, dropped = true}"
    problem = task("(down a)", "".join(f"objects.{name} = {keys}\n" for name in "abc"))
    layout = lay(problem)
    assert is_heap(layout)
    assert_stays_as_init_says(problem, layout)


def test_a_heap_that_is_written_out_is_kept(task):
    problem = case("heap-start")
    poses = lay(problem).start.poses
    scene = "objects.src = {size = [0.16, 0.14, 0.08], position = [0.5, -0.2]}\n"
    for name in "abcdef":
        angles = "roll = {:.4f}, pitch = {:.4f}, yaw = {:.4f}".format(*poses[name].angles)
        position = poses[name].position.round(4).tolist()
        scene += f"objects.{name} = {{size = [0.07, 0.035, 0.03], position = {position}, {angles}}}\n"
    layout = lay(task(" ".join(f"(in {name} src)" for name in "abcdef"), scene))
    assert all(layout.start.poses[name].distance(poses[name]) < 0.0003 for name in "abcdef")
    assert not layout.warnings


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "init", ["(down a)", "(on a b)", "(in a b) (in c b)", "(near a b) (down a) (down b)", "(on l a) (on l b)"]
)
def test_a_written_yaw_and_roll_are_kept_wherever_the_thing_goes(task, init, seed):
    scene = "objects.a = {size = [0.04, 0.04, 0.05], yaw = 0.3, roll = 1.5708}"
    if "(on l a)" in init:
        scene += f"\n{BOXES}objects.l.size = [0.15, 0.04, 0.02]"
    layout = lay(task(init, scene), seed)
    assert layout.start.poses["a"].angle(Pose.from_angles((0, 0, 0), 1.5708, 0, 0.3)) < 0.005


@pytest.mark.parametrize("seed", range(3))
def test_things_stay_within_their_jitter_on_a_support_with_no_position(task, seed):
    scene = """objects.a = {position = [0.5, 0.05], jitter = 0.01}
               objects.b = {position = [0.5, -0.05], jitter = 0.01}
               objects.c = {position = [0.5, 0.4], jitter = 0.02}"""
    poses = lay(
        task("(in a box) (in b box) (on c d) (on d e)", scene + "\nobjects.d.shape = 'box'"), seed
    ).start.poses
    for name, y, jitter in (("a", 0.05, 0.01), ("b", -0.05, 0.01), ("c", 0.4, 0.02)):
        assert np.abs(poses[name].position[:2] - (0.5, y)).max() <= jitter


def test_a_relative_position_follows_an_anchor_that_init_moves(task):
    scene = BOXES + "objects.c = {relative_to = 'a', position = [0, 0], yaw = 0.2}"
    poses = lay(task("(near a b) (down a) (down b) (on c a)", scene)).start.poses
    offset = poses["a"].inverse() @ poses["c"]
    assert [*offset.position, offset.yaw] == pytest.approx([0, 0, 0.04, 0.2], abs=1e-4)


def test_a_thing_that_rocks_into_place_keeps_its_position_and_gets_a_warning(task):
    layout = lay(task("(down a)", "objects.a = {position = [0.5, 0.1], roll = 0.15, yaw = 0.4}"))
    pose, (warning,) = layout.start.poses["a"], layout.warnings
    assert [*pose.position[:2], pose.yaw] == pytest.approx([0.5, 0.1, 0.4], abs=1e-3) and pose.tilt < 0.01
    assert "'a'" in warning and "9 degrees" in warning


SLAB = "size = [0.1, 0.04, 0.02]"


@pytest.mark.parametrize(
    ("init", "scene", "key", "words"),
    [
        ("(down a)", "objects.a = {position = [0.5, 0], roll = 0.6}", "a.roll", "roll = 0 and pitch = 0"),
        ("(down a)", "objects.a = {pitch = 0.6}", "a.pitch", "dropped = true"),
        ("(down a)", "objects.a = {position = [0.5, 0, 0.0278], roll = 0.6}", "a.position", "not at rest"),
        (
            "(down b) (on a b)",
            f"{BOXES}objects.b.position = [0.5, 0]\nobjects.a.position = [0.53, 0]",
            "a.position",
            "not at rest",
        ),
        (
            "(down c) (on b c) (on a b)",  # Each rests on the one below, but the two tip over together.
            f"{BOXES}objects.c.position = [0.5, 0]\nobjects.b = {{{SLAB}, position = [0.515, 0]}}\n"
            "objects.a.position = [0.555, 0]",
            ".position",
            "not at rest",
        ),
        ("(holding a)", "objects.a.yaw = 0", "a.yaw", "in the hand"),
        ("(holding a)", "objects.a = {position = [0.5, 0], jitter = 0.1}", "a.position", "in the hand"),
        ("(in a b)", "objects.b.dropped = true", "b.dropped", "is fixed"),
        ("(down a)", "objects.a = {position = [1.2, 0, 0.1], dropped = true}", "a.position", "off the table"),
        (
            "(down a)",
            "objects.a = {position = [0.5, 0, 0], dropped = true}",
            "a.position",
            "deep in the table",
        ),
    ],
    ids=lambda value: value[-24:],
)
def test_a_written_pose_that_cannot_be_kept_is_refused_at_its_key(task, init, scene, key, words):
    with pytest.raises(InputError) as caught:
        lay(task(init, scene))
    assert f"{key}: " in str(caught.value) and words in str(caught.value)


def test_many_things_are_laid_out_within_reach_in_time_that_is_in_step_with_their_count(task):
    seconds = {}
    for count in (5, 50, 195):  # The first loads what the others need.
        began = time.process_time()
        layout = lay(task(" ".join(f"(down x{number})" for number in range(count))))
        seconds[count] = time.process_time() - began
        assert not layout.warnings
    places = [layout.start.poses[name].position for name in layout.scene.movable]
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.04
    assert seconds[195] / 195 < 4 * seconds[50] / 50


def test_a_thing_with_no_height_starts_under_the_lid_of_its_chest(tmp_path):
    shutil.copytree(
        Path(__file__).parents[1] / "cases/unseen/4/hold_the_lid_that_falls_shut", tmp_path / "task"
    )
    scene = tmp_path / "task" / "problem.toml"
    scene.write_text(scene.read_text().replace("-0.045, 0.0285]", "-0.045]"))
    problem = load_problem(tmp_path / "task" / "domain.pddl", scene.with_suffix(".pddl"))
    with open_arena(problem, Settings()) as (layout, _, _):
        assert layout.start.poses["spool"].position == pytest.approx((0.45, -0.045, 0.0285), abs=0.001)
