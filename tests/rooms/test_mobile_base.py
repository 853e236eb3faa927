"""A base that drives through rooms: by forces, round furniture, and along with the arm where a move needs it."""

from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.robot.robot_file import load_robot

UNSEEN = Path(__file__).parents[1] / "cases" / "unseen" / "4"
BARE = "package://pybullet_data/kuka_iiwa/model.urdf"
ROOM = """
[room]
size = [6, 4]
[objects.desk]
position = [-1.3, 0]
[objects.counter]
shape = "counter"
position = [2.6, 0]
[objects.can]
shape = "cylinder"
size = [0.05, 0.05, 0.09]
"""
ROOMS = """
robot = "mobile-dual-panda"
[room]
size = [5, 3]
[objects.west]
shape = "region"
size = [2.9, 3, 2]
position = [-1, 0]
[objects.east]
shape = "region"
size = [1.9, 3, 2]
position = [1.5, 0]
"""


def wall(doorway):
    length = 2 - doorway / 2
    return "".join(
        f"[objects.wall{side + 1}]\nsize = [0.1, {length}, 2]\n"
        f"position = [1.2, {side * (2 - length / 2)}]\nfixed = true\n"
        for side in (-1, 1)
    )


@pytest.fixture
def fetching(own_problem):
    objects, init = "can - thing desk counter - surface", "(hand-empty) (on can desk)"
    return lambda more="": own_problem("errands", objects, init, "(on can counter)", ROOM + more)


def task_of(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)
    return hwm.load(folder / "domain.pddl", folder / "problem.pddl")


def moves_of(result):
    return [move for step in result.steps for move in step["moves"]]


def test_it_drives_through_a_doorway_within_its_limits_and_the_run_replays(fetching, tmp_path):
    result = hwm.run(fetching(wall(0.9)), invention=False)
    assert result.success and not result.breaches and not result.harm, result.failure
    assert any(move.startswith("drive") for move in moves_of(result))
    base, time = result.trajectory["base_pose"], result.trajectory["time"]
    assert base.shape == (len(time), 3) and base[0] == pytest.approx(0, abs=1e-3)
    assert np.abs(base[np.abs(base[:, 0] - 1.2) < 0.05, 1]).max() < 0.45 - 0.28
    speeds = np.abs(np.diff(base, axis=0) / np.diff(time)[:, None])
    assert (speeds <= 1.05 * load_robot("mobile-panda").velocity[:3]).all()
    result.save(tmp_path / "run")
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_what_lies_in_the_only_doorway_is_cleared(fetching):
    carton = "[objects.carton]\nsize = [0.06, 0.2, 0.12]\nposition = [1.2, 0]\nmass = 0.2\n"
    result = hwm.run(fetching(wall(0.9) + carton))
    assert result.success and not result.breaches, result.failure
    assert "place carton out of the way" in moves_of(result)


def test_the_arm_and_its_load_are_folded_for_a_narrow_doorway(fetching):
    result = hwm.run(fetching(wall(0.72)), invention=False)
    assert result.success and not result.breaches and not result.harm, result.failure


def test_a_doorway_that_is_too_narrow_is_no_way(fetching):
    result = hwm.run(fetching(wall(0.4)), invention=False)
    assert not result.success and not result.breaches
    assert result.failure["kind"] == "no-route"


def test_any_arm_gets_a_base_and_a_differential_one_never_goes_sideways(fetching, tmp_path):
    (tmp_path / "arm.toml").write_text(f'urdf = "{BARE}"\ngripper = "parallel"\nbase = "differential"')
    result = hwm.run(fetching(), robot=tmp_path / "arm.toml", invention=False)
    assert result.success and not result.breaches, result.failure
    base = result.trajectory["base_pose"]
    steps, heading = np.diff(base[:, :2], axis=0), (base[1:, 2] + base[:-1, 2]) / 2
    sideways = np.abs(steps[:, 1] * np.cos(heading) - steps[:, 0] * np.sin(heading))
    assert sideways.sum() < 0.02 * np.linalg.norm(steps, axis=1).sum()


def test_a_vessel_is_taken_so_that_it_can_be_poured_across_the_room(tmp_path):
    texts = {x.name.replace(".", "_"): x.read_text() for x in (UNSEEN / "empty_the_wastebasket").iterdir()}
    on_a_bench = 'size = [0.3, 0.3, 0.06]\nrelative_to = "bench"\nposition = [0, 0]'
    scene = texts["problem_toml"].replace("size = [0.4, 0.5, 0.25]\nposition = [-1.7, -1]", on_a_bench)
    scene += '[objects.bench]\nshape = "table"\nsize = [0.4, 0.4, 0.55]\nposition = [-1.7, -1]\n'
    result = hwm.run(task_of(tmp_path, **texts | {"problem_toml": scene}), seed=1)
    assert result.success and not result.harm, result.failure


def test_what_is_glimpsed_in_another_drawer_is_fetched_from_there():
    folder = UNSEEN / "which_drawer_has_the_wallet"
    result = hwm.run(hwm.load(folder / "domain.pddl", folder / "problem.pddl"), seed=10000, invention=False)
    assert result.success and "open side-drawer" in moves_of(result), result.failure


def test_the_base_goes_along_with_a_wide_door():
    result = hwm.run("cupboards/wide-door", invention=False)
    assert result.success and not result.breaches, result.failure
    trajectory = result.trajectory
    swings = np.abs(np.diff(trajectory["travel"][:, 0])) > 1e-3
    assert np.linalg.norm(np.diff(trajectory["base_pose"][:, :2], axis=0)[swings], axis=1).sum() > 0.3


def test_a_domain_that_speaks_of_rooms_and_grippers_gets_both(tmp_path):
    task = task_of(
        tmp_path,
        domain_pddl="""(define (domain porter) (:requirements :typing) (:types room parcel claw)
          (:predicates (here ?r - room) (lies ?p - parcel ?r - room)
            (has ?c - claw ?p - parcel) (idle ?c - claw))
          (:action go :parameters (?a ?b - room) :precondition (here ?a) :effect (and (here ?b) (not (here ?a))))
          (:action lift :parameters (?c - claw ?p - parcel ?r - room)
            :precondition (and (here ?r) (lies ?p ?r) (idle ?c))
            :effect (and (has ?c ?p) (not (lies ?p ?r)) (not (idle ?c)))))""",
        problem_pddl="""(define (problem both) (:domain porter)
          (:objects west east - room a b c - parcel one two - claw)
          (:init (here west) (lies a west) (lies b west) (lies c east) (idle one) (idle two))
          (:goal (and (here east) (has one a) (has two b))))""",
        binding_toml="""[predicates]
          "(here ?r)" = "base-in ?r"
          "(lies ?p ?r)" = "in ?p ?r"
          "(has ?c ?p)" = "holding ?p ?c"
          "(idle ?c)" = "hand-empty ?c" """,
        problem_toml=ROOMS,
    )
    result = hwm.run(task, invention=False)
    assert result.success and not result.hands_merged, result.failure
    assert not any("pushing" in move for move in moves_of(result))
    trajectory = result.trajectory
    assert trajectory["base_pose"][-1, 0] > 0.55
    parcels = trajectory["object_poses"][-1, [list(trajectory["object_names"]).index(x) for x in "ab"], :3]
    apart = np.linalg.norm(parcels[:, None] - trajectory["hand_poses"][-1, :, :3], axis=2)
    assert (apart.min(axis=0) < 0.03).all() and (apart.min(axis=1) < 0.03).all()


def test_the_nearer_thing_is_fetched_first(own_problem):
    scene = "[room]\nsize = [6, 3]\n[objects.desk]\nposition = [-1.2, 0]\n[objects.counter]\nposition = [1.2, 0]\n"
    scene += '[objects.a]\nrelative_to = "counter"\nposition = [0, 0]\n'
    init, goal = "(hand-empty) (on a counter) (on b desk)", "(on a desk) (on b counter)"
    for x, first in ((-0.2, "grasp b"), (0.2, "grasp a")):
        robot = f'robot = "mobile-panda"\n{scene}'.replace("[-1.2,", f"[{-1.2 - x},").replace(
            "[1.2,", f"[{1.2 - x},"
        )
        task = own_problem("errands", "a b - thing desk counter - surface", init, goal, robot)
        result = hwm.run(task, perception="state", invention=False, lookahead=0)
        assert result.success and next(m for m in moves_of(result) if m.startswith("grasp")) == first


def test_a_base_that_is_not_known_is_refused_by_its_key(tmp_path):
    (tmp_path / "arm.toml").write_text(f'urdf = "{BARE}"\ngripper = "parallel"\nbase = "legs"')
    with pytest.raises(InputError, match="holonomic"):
        load_robot(tmp_path / "arm.toml")


def test_a_base_pushes_past_what_no_hand_can_clear_and_says_so(tmp_path):
    task = task_of(
        tmp_path,
        domain_pddl="(define (domain d) (:predicates (here ?r)) (:action go :parameters (?r) :effect (here ?r)))",
        problem_pddl="(define (problem p) (:domain d) (:objects spot) (:init) (:goal (here spot)))",
        binding_toml='[predicates]\n"(here ?r)" = "base-in ?r"',
        problem_toml='[room]\n[objects.spot]\nshape = "region"\nsize = [0.06, 0.06, 1]\nposition = [1.22, 0.03]\n'
        "[objects.trunk]\nsize = [0.4, 0.4, 0.3]\nposition = [1.2, 0]\nmass = 18\nfriction = 0.7\n"
        "[guardrails]\ncontact_force = 1000",
    )
    result = hwm.run(task)
    assert result.success and moves_of(result)[0] == "drive to spot, pushing trunk aside", result.failure
    assert not result.harm and not result.breaches


def test_a_thing_that_is_gone_just_before_its_cupboard_is_shut_is_fetched_again():
    result = hwm.run("cupboards/one-cup", seed=10000, disturb="undo")
    assert result.success and [step["action"].split()[0] for step in result.steps].count("(stow") == 2
