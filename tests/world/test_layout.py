"""Scenes that are generated from `:init` alone, and the starts and goals that are refused."""

import colorsys
import itertools
import math

import numpy as np
import pytest
from properties import given, settings, st

from hwm.errors import InputError, NoPlan
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import load_problem

ROLES = """
(define (domain roles) (:types item bin pad drawer knob)
  (:predicates (in ?i - item ?c - (either bin drawer)) (on ?i - item ?p - pad)
               (open ?d - drawer) (lit ?k - knob))
  (:action stow :parameters (?i - item ?c - (either bin drawer)) :effect (in ?i ?c))
  (:action set :parameters (?i - item ?p - pad) :effect (on ?i ?p))
  (:action pull :parameters (?d - drawer) :effect (open ?d))
  (:action flip :parameters (?k - knob) :effect (lit ?k)))
"""


def stacks(towers):
    return " ".join(f"(on {upper} {lower})" for tower in towers for lower, upper in itertools.pairwise(tower))


def standing(towers):
    return stacks(towers) + "".join(f" (on-table {tower[0]}) (clear {tower[-1]})" for tower in towers)


def blocks(folder, names, init, goal=""):
    file = folder / "problem.pddl"
    head = f"(define (problem p) (:domain blocks) (:objects {' '.join(names)} - block)"
    file.write_text(f"{head}\n(:init {init})\n(:goal (and {goal})))")
    return load_problem("blocks", file)


def loose(folder, count, goal=None):
    names = [f"b{n}" for n in range(count)]
    init = standing([[name] for name in names]) + " (hand-empty)"
    return blocks(folder, names, init, stacks([names]) if goal is None else goal)


def lay(problem, seed=0, robot="panda"):
    return lay_out(problem, load_robot(robot), np.random.default_rng(seed))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    heights=st.lists(st.integers(1, 4), min_size=1, max_size=6),
    held=st.booleans(),
    robot=st.sampled_from(["panda", "iiwa"]),
    seed=st.integers(0, 10**6),
)
def test_a_generated_scene_satisfies_its_init(tmp_path_factory, heights, held, robot, seed):
    towers = [[f"t{n}b{level}" for level in range(height)] for n, height in enumerate(heights)]
    names = [name for tower in towers for name in tower] + ["extra"] * held
    init = standing(towers) + (" (holding extra)" if held else " (hand-empty)")
    problem = blocks(tmp_path_factory.getbasetemp(), names, init)
    layout = lay(problem, seed, robot)
    assert problem.binding.reconcile(layout.scene, problem.task.init, layout.start) == problem.task.init
    assert not layout.warnings and layout.start.held == ("extra" if held else None)

    at = {name: pose.position for name, pose in layout.start.poses.items()}
    height = layout.scene.bodies[names[0]].shape.size[2]
    for tower in towers:
        assert [at[name][2] for name in tower] == pytest.approx((np.arange(len(tower)) + 0.5) * height)
        assert all(math.dist(at[a][:2], at[b][:2]) <= 0.0015 for a, b in itertools.pairwise(tower))
        x, y, _ = at[tower[0]]
        assert (0.44 if robot == "iiwa" else 0.36) <= math.hypot(x, y) <= 0.68 and x >= 0.2 and abs(y) <= 0.5
    assert all(math.dist(at[a[0]], at[b[0]]) >= 0.11 for a, b in itertools.combinations(towers, 2))


def test_the_same_seed_gives_the_same_scene():
    first, again, other = (lay(load_problem("sorting/mixed-3"), seed).start.poses for seed in (1, 1, 2))
    assert all(np.array_equal(first[name].matrix, again[name].matrix) for name in first)
    assert first["cube"].distance(other["cube"]) > 0


def test_a_held_block_is_between_the_fingers(tmp_path):
    layout = lay(blocks(tmp_path, "ab", "(holding a) (on-table b) (clear b)"))
    tool, pose = layout.scene.robot.tool(layout.start.joints), layout.start.poses["a"]
    assert layout.start.opening == 0.04 and pose.tilt == 0
    assert tool.position - pose.position == pytest.approx([0, 0, 0.005])
    assert np.abs(pose.rotation.T @ tool.rotation[:, 1]).max() == pytest.approx(1)


@pytest.mark.parametrize(
    ("count", "height", "rate"),
    [(7, 0.04, 240), (8, 0.04, 480), (9, 0.04, 480), (12, 0.022, 480), (13, 0.022, 960)],
)
def test_blocks_and_physics_suit_the_tallest_tower(tmp_path, count, height, rate):
    scene = lay(loose(tmp_path, count)).scene
    assert (scene.bodies["b0"].shape.size[2], scene.physics_hz) == (height, rate)


@pytest.mark.parametrize("seed", range(5))
def test_the_base_of_a_goal_tower_has_room_and_nothing_behind_it(tmp_path, seed):
    poses = lay(loose(tmp_path, 6), seed).start.poses
    base = poses["b0"].position[:2]
    assert 0.52 <= np.linalg.norm(base) <= 0.62
    outwards = base / np.linalg.norm(base)
    for n in range(1, 6):
        away = poses[f"b{n}"].position[:2] - base
        assert np.linalg.norm(away) > 0.16
        assert away @ outwards < 0 or abs(away @ (outwards[1], -outwards[0])) > 0.08


def test_colours_differ_in_hue_and_follow_names(tmp_path):
    names = ["a", "big-red", "blueblock", *"defgh", "bored"]
    bodies = lay(blocks(tmp_path, names, standing([names]) + " (hand-empty)")).scene.bodies
    hsv = {name: colorsys.rgb_to_hsv(*bodies[name].color) for name in names}
    assert hsv["big-red"][0] == 0 and hsv["blueblock"][0] == pytest.approx(0.62, abs=0.02)
    assert min(saturation for _, saturation, _ in hsv.values()) > 0.6
    assert all(abs(math.remainder(a[0] - b[0], 1)) > 0.05 for a, b in itertools.combinations(hsv.values(), 2))


def test_hanoi_has_discs_on_pads():
    layout = lay(load_problem("hanoi/discs-6"))
    bodies, poses = layout.scene.bodies, layout.start.poses
    sizes = np.array([bodies[f"d{n}"].shape.size for n in range(1, 7)])
    assert sizes[:, 0] == pytest.approx(np.linspace(0.03, 0.07, 6)) and set(sizes[:, 2]) == {0.018}
    for a, b in itertools.permutations(("left", "middle", "right"), 2):
        assert bodies[a].shape.flat and bodies[a].shape.size[0] == 0.09
        assert poses[a].distance(poses[b]) >= 0.2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("chest", ["drawer", "door"])
def test_shapes_and_joints_follow_from_use(tmp_path, chest, seed):
    (tmp_path / "domain.pddl").write_text(ROLES)
    (tmp_path / "problem.pddl").write_text("""
        (define (problem p) (:domain roles)
          (:objects a b c d e f - item tub - bin mat - pad chest - drawer k - knob)
          (:init (in a tub) (in b tub) (in c tub) (on d mat) (on e mat) (in f chest) (open chest) (lit k))
          (:goal (and (on a mat) (on b mat) (on c mat) (on d mat))))""")
    rules = '"in ?x ?y" = "in ?x ?y"\n"on ?x ?y" = "on ?x ?y"\n"open ?x" = "open ?x"\n"lit ?x" = "pressed ?x"'
    shape = "[types.drawer]\nshape = 'door'" if chest == "door" else ""
    (tmp_path / "binding.toml").write_text(f"[predicates]\n{rules}\n{shape}")
    layout = lay(load_problem(tmp_path / "domain.pddl", tmp_path / "problem.pddl"), seed)
    kinds = [layout.scene.bodies[name].shape.kind for name in ("a", "tub", "mat", "chest", "k")]
    assert kinds == ["box", "bin", "pad", chest, "button"]
    assert layout.scene.bodies["mat"].shape.size[:2].min() > 0.12
    assert layout.start.travel == {"chest": 0.95, "k": 0.4} and not layout.warnings


def test_a_peg_may_be_said_to_stand_on_the_table(tmp_path):
    (tmp_path / "domain.pddl").write_text("""
        (define (domain d) (:types disc peg) (:predicates (on ?d - disc ?p - peg) (down ?p - peg))
          (:action move :parameters (?d - disc ?p - peg) :effect (on ?d ?p)))""")
    (tmp_path / "problem.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a - disc p - peg) (:init (down p)) (:goal (on a p)))"
    )
    (tmp_path / "binding.toml").write_text('[predicates]\n"on ?x ?y" = "on ?x ?y"\n"down ?x" = "on ?x table"')
    assert lay(load_problem(tmp_path / "domain.pddl", tmp_path / "problem.pddl")).scene.bodies["p"].shape.flat


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("(on a b) (on b a) (hand-empty)", r"cycle.*\(on a b\)"),
        ("(on a a) (on-table b) (clear b) (hand-empty)", "cycle"),
        ("(holding a) (holding b)", "at most one thing held"),
        ("(on a b) (on-table a) (on-table b) (clear a) (hand-empty)", r"\(on-table a\), but 'a' is on 'b'"),
        ("(on a b) (on-table b) (clear a) (clear b) (hand-empty)", r"\(clear b\), but 'a' rests on 'b'"),
        ("(holding a) (on-table b) (clear b) (hand-empty)", "the hand holds 'a'"),
        ("(clear a) (on-table b) (clear b) (on a b) (holding a)", "'a' is held"),
    ],
)
def test_a_start_that_cannot_exist_is_refused(tmp_path, init, message):
    with pytest.raises(InputError, match=message) as caught:
        lay(blocks(tmp_path, "ab", init))
    assert caught.value.file.endswith("problem.pddl") and caught.value.line == 2


@pytest.mark.parametrize(
    ("goal", "objects"),
    [
        ("(on b0 b1) (on b1 b2) (on b2 b0)", "b0 b1 b2"),
        ("(on b0 b1) (on-table b0)", "b0 b1"),
        ("(on b0 b1) (clear b1)", "b0 b1"),
        ("(holding b0) (holding b1)", "b0 b1"),
        ("(holding b0) (hand-empty)", "b0"),
    ],
)
def test_an_impossible_goal_names_its_objects(tmp_path, goal, objects):
    problem = loose(tmp_path, 3, goal)
    with pytest.raises(NoPlan) as caught:
        check_goal(problem, lay(problem))
    assert (caught.value.kind, sorted(caught.value.objects)) == ("impossible-goal", objects.split())


def test_fifty_blocks_can_be_laid_out_but_not_stacked(tmp_path):
    problem = loose(tmp_path, 50)
    with pytest.raises(NoPlan, match="1.10 m tall") as caught:
        check_goal(problem, lay(problem))
    assert caught.value.kind == "out-of-reach"


def test_twenty_blocks_are_all_within_reach(tmp_path):
    problem = loose(tmp_path, 20)
    layout = lay(problem)
    check_goal(problem, layout)
    assert not layout.warnings


@pytest.mark.parametrize("seed", range(4))
def test_what_starts_in_a_bowl_stands_on_its_floor(own_problem, seed):
    scene = (
        '[objects.dish]\nshape = "bowl"\nsize = [0.17, 0.17, 0.04]\n[types.carton]\nsize = [0.04, 0.03, 0.1]'
    )
    init = "(hand-empty) (in a dish) (in b dish)"
    problem = own_problem("household", "a b - carton dish - tray", init, "(on-table a)", scene)
    poses = lay_out(problem, load_robot(), np.random.default_rng(seed)).start.poses
    assert max(poses[name].tilt for name in "ab") < 0.01
