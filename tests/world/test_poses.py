"""`at`, `level` and pose objects, from the files to the judge."""

import math
from dataclasses import replace

import numpy as np
import pytest
from kits import kit

import hwm
from hwm.errors import InputError, NoPlan
from hwm.geometry import catalog
from hwm.geometry.convex import convex_hull
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.symmetry import symmetry_of
from hwm.records.layout_file import read_layout, write_layout
from hwm.records.pictures.painter import ScenePainter
from hwm.robot.robot_file import load_robot
from hwm.sim.rendering import render
from hwm.sim.stage import Stage
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.world.relations import RELATIONS

DOMAIN = """(define (domain fitting) (:requirements :typing) (:types part spot)
  (:predicates (loose ?x - part) (held ?x - part) (idle) (placed ?x - part ?p - spot))
  (:action pick :parameters (?x - part) :precondition (and (loose ?x) (idle))
    :effect (and (held ?x) (not (loose ?x)) (not (idle))))
  (:action drop :parameters (?x - part) :precondition (held ?x) :effect (and (loose ?x) (idle) (not (held ?x))))
  (:action take :parameters (?x - part ?p - spot) :precondition (and (placed ?x ?p) (idle))
    :effect (and (held ?x) (not (placed ?x ?p)) (not (idle))))
  (:action put :parameters (?x - part ?p - spot) :precondition (held ?x)
    :effect (and (placed ?x ?p) (idle) (not (held ?x)))))"""
BINDING = """[predicates]
"(loose ?x)" = "on ?x table"
"(held ?x)" = "holding ?x"
"(idle)" = "hand-empty"
"(placed ?x ?p)" = "{} ?x ?p"
"""
BRICK = (0.06, 0.04, 0.03)


@pytest.fixture
def task(tmp_path):
    """Loads a problem with the parts a and b, and the spots p and q."""

    def load(scene, goal="(placed a p)", init="(loose a) (loose b)", relation="at"):
        problem = (
            f"(define (problem own) (:domain fitting) (:objects a b - part p q - spot) (:init (idle) {init})"
        )
        (tmp_path / "domain.pddl").write_text(DOMAIN)
        (tmp_path / "binding.toml").write_text(BINDING.format(relation))
        (tmp_path / "own.pddl").write_text(f"{problem} (:goal (and {goal})))")
        (tmp_path / "own.toml").write_text(scene)
        return hwm.load(tmp_path / "domain.pddl", tmp_path / "own.pddl")

    return load


def poses(**keys):
    return "".join(f'[objects.{name}]\nshape = "pose"\nposition = {text}\n' for name, text in keys.items())


def laid_out(problem, seed=0):
    return lay_out(problem, load_robot(), np.random.default_rng(seed))


def prism(sides):
    angles = np.arange(sides) * math.tau / sides
    points = np.array([(0.02 * math.cos(a), 0.02 * math.sin(a), z) for a in angles for z in (-0.025, 0.025)])
    hull = convex_hull(points - (points.min(axis=0) + points.max(axis=0)) / 2)
    size = np.ptp(points, axis=0)
    return Shape("mesh", size, (Part("hull", size, mesh=hull),), mesh=hull)


def of_boxes(size, *boxes):
    return Shape("own", np.array(size), tuple(Part("box", each, Pose.at(place)) for each, place in boxes))


@pytest.mark.parametrize(
    ("shape", "turns", "axes"),
    [
        (catalog.box(np.full(3, 0.04)), 24, 0),
        (catalog.box(np.array([0.04, 0.04, 0.06])), 8, 0),
        (catalog.box(np.array([0.04, 0.042, 0.06])), 4, 0),
        (catalog.box(np.array([0.004, 0.004, 0.06])), 8, 0),
        (catalog.tray(np.array([0.1, 0.1, 0.03])), 4, 0),
        (catalog.cylinder(np.full(3, 0.04)), 2, 1),
        (catalog.bottle(np.array([0.04, 0.04, 0.12])), 1, 1),
        (catalog.bowl(np.array([0.1, 0.1, 0.05])), 1, 1),
        (catalog.sphere(np.full(3, 0.04)), 1, 3),
        *((prism(sides), 2 * sides, 0) for sides in (3, 5, 6)),
        (prism(48), 2, 1),
        (
            of_boxes(
                (0.06, 0.06, 0.02), ((0.06, 0.02, 0.02), (0, -0.02, 0)), ((0.02, 0.04, 0.02), (0.02, 0.01, 0))
            ),
            2,
            0,
        ),
        (
            of_boxes(
                (0.06, 0.04, 0.02), ((0.06, 0.02, 0.02), (0, -0.01, 0)), ((0.02, 0.02, 0.02), (0.02, 0.01, 0))
            ),
            1,
            0,
        ),
    ],
)
def test_the_turns_that_leave_a_shape_the_same(shape, turns, axes):
    symmetry = symmetry_of(shape)
    assert (len(symmetry.turns), len(symmetry.axes)) == (turns, axes)
    there = Pose.from_angles((0.3, 0.1, 0.2), 0.3, 1.0, 2.0)
    for pose in symmetry.alike(there, Pose.from_angles((0, 0, 0), 1.0, 0.2, 0.7)):
        assert shape.distance(there.local(pose.apply(shape.surface)))[0].max() < 0.003 * shape.round + 0.0005


@pytest.mark.parametrize(
    ("kind", "size", "shift", "angles", "holds"),
    [
        ("box", BRICK, (0.0049, 0, 0), (0, 0, 0.099), True),
        ("box", BRICK, (0.004, 0, 0.004), (0, 0, 0), False),
        ("box", BRICK, (0, 0, 0), (0, 0, 0.101), False),
        ("box", BRICK, (0, 0, 0), (math.pi, 0, math.pi), True),
        ("box", BRICK, (0, 0, 0), (0, 0, math.pi / 2), False),
        ("cylinder", (0.04, 0.04, 0.06), (0, 0, 0), (math.pi - 0.09, 0, 1.3), True),
        ("cylinder", (0.04, 0.04, 0.06), (0, 0, 0), (0.11, 0, 1.3), False),
        ("bottle", (0.04, 0.04, 0.12), (0, 0, 0), (math.pi, 0, 0), False),
        ("sphere", (0.04, 0.04, 0.04), (0, 0.004, 0), (1, 2, 3), True),
    ],
)
@pytest.mark.parametrize("target", ["pose", "region"])
def test_at_goes_by_the_tolerances_up_to_symmetry(tabletop, target, kind, size, shift, angles, holds):
    mark = Pose.from_angles((0.5, 0.1, 0.1), 0.4, 0.2, 1.2)
    scene, state = tabletop(x=(kind, size, mark @ Pose.from_angles(shift, *angles)), y=(target, size, mark))
    assert RELATIONS["at"].holds(scene, state, "x", "y") == holds
    assert not RELATIONS["at"].holds(scene, replace(state, held="x"), "x", "y")
    assert target != "pose" or RELATIONS["clear"].holds(scene, state, "y") != holds


def test_at_proposes_each_exact_pose_and_the_least_turn_first(tabletop):
    scene, state = tabletop(
        x=("box", BRICK, Pose.at((0.4, 0, 0.015), 3)), y=("pose", BRICK, (0.5, 0.1, 0.015))
    )
    at = RELATIONS["at"]
    found = list(at.propose(scene, state, np.random.default_rng(0), "x", "y"))
    assert all(at.holds(scene, replace(state, poses={**state.poses, "x": p}), "x", "y") for p in found)
    exact = {(p.rotation.round(6) + 0.0).tobytes() for p in found if p.distance(state.poses["y"]) < 1e-6}
    assert len(exact) == 4 and found[0].angle(state.poses["x"]) == pytest.approx(math.pi - 3)


@pytest.mark.parametrize(("degrees", "holds"), [(2.9, True), (3.1, False), (180, False)])
def test_level_allows_three_degrees(tabletop, degrees, holds):
    world = tabletop(x=("box", BRICK, Pose.from_angles((0.5, 0, 0.1), 0, math.radians(degrees), 1)))
    assert RELATIONS["level"].holds(*world, "x") == holds


def test_a_pose_keeps_its_keys_and_is_stored(task, tmp_path):
    problem = task(
        "[types.object]\nmass = 0.1\n"
        + poses(p="[0.5, 0.1]\nyaw = 1.2\ntolerance = 0.002", q="[0.5, 0, 0.3]")
    )
    write_layout(tmp_path / "layout.json", problem, laid_out(problem), [])
    scene = read_layout(tmp_path / "layout.json", tmp_path).layout.scene
    kept = [
        (b.shape.is_pose, b.tolerance, b.angle_tolerance, b.any_height) for b in map(scene.bodies.get, "pq")
    ]
    assert kept == [(True, 0.002, 0.1, True), (True, 0.005, 0.1, False)]
    assert scene.fixtures["p"].yaw == pytest.approx(1.2) and scene.fixtures["q"].position[2] == 0.3


@pytest.mark.parametrize("scene", ["", poses(p="[0.5, 0.1, 0.02]\nyaw = 0.4")])
def test_a_start_has_a_thing_at_its_pose_if_init_says_so(task, scene):
    layout = laid_out(task(scene, "(placed a q)", "(placed a p) (loose b)"))
    assert layout.scene.bodies["p"].shape.is_pose
    assert RELATIONS["at"].holds(layout.scene, layout.start, "a", "p")


@pytest.mark.parametrize(
    ("keys", "relation", "message"),
    [
        ("tolerance = 3", "at", r"own.toml:4: .*looks like millimetres"),
        ("tolerance = 0", "at", r"own.toml:4: .*below 0.0005"),
        ("angle_tolerance = 15", "at", r"own.toml:4: (?s:.*)15 degrees is 0.262"),
        ("size = [0.1, 0.1, 0.1]", "at", r"own.toml:4: .*a pose has no body, and so no size"),
        ("fixed = false", "at", r"own.toml:4: .*a pose is always fixed"),
        ("", "on", r'own.toml:2: (?s:.*)"at \?x \?y"'),
    ],
)
def test_a_faulty_pose_is_refused_at_its_line(task, keys, relation, message):
    with pytest.raises(InputError, match=message):
        laid_out(task(poses(p=f"[0.5, 0.1]\n{keys}"), relation=relation))


@pytest.mark.parametrize(
    ("scene", "goal", "message"),
    [
        (poses(p="[0.5, 0.1, 0]"), "(placed a p)", "20 mm or more deep in the table"),
        ("[objects.p]\nsize = [0.05, 0.05, 0.05]", "(placed a p)", "deep in 'p'"),
        (poses(p="[0.5, 0.1]", q="[0.5, 0.2]"), "(placed a p) (placed a q)", "needs both"),
        (poses(p="[0.5, 0.1, 0.02]"), "(placed a p) (placed b p)", "needs both"),
    ],
)
def test_a_pose_that_cannot_be_taken_is_refused_before_planning(task, scene, goal, message):
    problem = task(scene, goal)
    with pytest.raises(NoPlan, match=message):
        check_goal(problem, laid_out(problem))


def test_people_see_a_pose_and_cameras_do_not(tabletop):
    worlds = tabletop(), tabletop(mark=("pose", BRICK, (0.5, 0, 0.015)))
    drawn = [ScenePainter(scene).picture(state, (640, 480)) for scene, state in worlds]
    assert (drawn[0] != drawn[1]).any()
    seen = []
    for scene, state in worlds:
        stage = Stage(scene)
        stage.pose(state)
        seen.append(render(stage.engine, scene.sensors[0])[0])
        stage.engine.close()
    assert (seen[0] == seen[1]).all()


def test_a_peg_goes_into_a_socket_that_the_pddl_does_not_name(task):
    walls = "".join(
        f"[objects.wall{k}]\nsize = [0.02, 0.024, 0.04]\nfixed = true\nyaw = {k * math.pi / 2}\n"
        f"position = {Pose.at((0.5, 0.15, 0), k * math.pi / 2).apply(np.array([0.022, 0, 0]))[:2].tolist()}\n"
        for k in range(4)
    )
    peg = '[objects.a]\nshape = "cylinder"\nsize = [0.02, 0.02, 0.08]\n'
    problem = task(peg + walls + poses(p="[0.5, 0.15, 0.04]\ntolerance = 0.003"))
    assert not any(body.obstacle for body in laid_out(problem).scene.bodies.values())
    assert hwm.run(problem, predictor="sampled").success


@pytest.mark.parametrize(
    ("scene", "init"),
    [
        (poses(p="[0.5, 0, 0.06]", q="[0.5, 0, 0.02]"), "(loose a) (loose b)"),
        (poses(p="[0.5, 0, 0.02]", q="[0.5, 0, 0.06]"), "(loose a) (loose b)"),
        (poses(p="[0.5, 0.1, 0.02]", q="[0.5, -0.1, 0.02]"), "(placed a p) (placed b q)"),
        (poses(p="[0.5, 0.1]", q="[0.5, -0.1]"), "(placed a p) (placed b q)"),
    ],
    ids=["stack", "stack-reversed", "swap", "swap-at-any-height"],
)
def test_geometry_orders_what_the_domain_leaves_open(task, scene, init):
    result = hwm.run(task(scene, "(placed b p) (placed a q)", init), predictor="sampled")
    assert result.success and not result.replans


def test_a_generated_kit_is_assembled(tmp_path):
    assert hwm.run(hwm.load(*kit(np.random.default_rng(12)).write(tmp_path)), seed=12).success


def test_a_part_is_level_by_its_joint(tabletop):
    scene, state = tabletop(lid=("door", (0.02, 0.2, 0.2), (0.5, 0, 0.1)))
    shape = scene.bodies["lid"].shape
    shape = replace(shape, joint=replace(shape.joint, axis=np.array([0, 1.0, 0])))
    scene = replace(
        scene, bodies={**scene.bodies, "lid": replace(scene.bodies["lid"], shape=shape, part_of="box")}
    )
    level = RELATIONS["level"].holds
    assert level(scene, state, "lid") and not level(scene, replace(state, travel={"lid": 0.1}), "lid")
