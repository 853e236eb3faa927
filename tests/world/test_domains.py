"""One contract over every bundled problem, and what makes each domain a test of its own."""

import itertools
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from hwm.errors import InputError
from hwm.robot.robot_file import load_robot
from hwm.tasks.catalogue import bundled_problems, locate_problem
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import load_problem
from hwm.world.scene import bounds, handle_frame

NAMES = [f"{domain}/{name}" for domain, names in bundled_problems().items() for name in names]


def of(domain):
    return [name for name in NAMES if name.startswith(domain)]


@cache
def laid_out(name):
    problem = load_problem(name)
    robot = load_robot(problem.spec.robot)
    return problem, [lay_out(problem, robot, np.random.default_rng(seed)) for seed in range(12)]


def shortest_plan(task):
    states, seen, length = {task.init}, set(), 0
    actions = task.ground_actions().values()
    while not any(map(task.satisfied, states)):
        assert states, "the goal cannot be reached"
        seen |= states
        states = {a.apply(state) for state in states for a in actions if a.applicable(state)} - seen
        length += 1
    return length


@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_problem_starts_as_init_says_and_varies_with_the_seed(name):
    problem, layouts = laid_out(name)
    problem = problem.for_robot(layouts[0].scene.robot)
    init, first = problem.task.init, layouts[0]
    assert problem.name == name and not problem.notes and not problem.warnings
    assert (problem.files["domain"].parent / "README.md").is_file()
    check_goal(problem, first)
    assert all(
        len(layout.warnings) == name.startswith(("tools/fetch", "puzzles/rake", "puzzles/toss"))
        for layout in layouts
    )
    for layout in layouts[:3]:
        assert problem.binding.reconcile(layout.scene, init, layout.start) == init
    is_furnished = problem.spec.robot != "panda"  # Furniture stands where its file says.
    for body in (x for x in list(first.scene.bodies.values())[1:] if not (is_furnished and x.fixed)):
        poses = [layout.start.poses[body.name] for layout in layouts]
        shift = max(a.distance(b) for a, b in itertools.combinations(poses, 2))
        turn = max(a.angle(b) for a, b in itertools.combinations(poses, 2))
        placed = body.fixed or name.startswith(
            ("rings", "tools/fetch", "pantry/swap", "puzzles", "trays", "relay")
        )  # Little room to vary.
        assert shift >= (0.03 if placed else 0.1), body.name
        assert turn >= np.radians((5 if is_furnished else 10) if placed else 120), body.name
    colors = [first.scene.bodies[name].color for name in first.scene.movable]
    assert len(set(colors)) == len(colors)


@pytest.mark.parametrize(
    ("name", "steps"), [("drawer", 5), ("basket", 6), ("tray", 6), ("bowl-tray", 6), ("drawer-bowl", 7)]
)
def test_household_has_the_published_step_counts_and_bystanders(name, steps):
    problem, (layout, *_) = laid_out(f"household/{name}")
    assert shortest_plan(problem.task) == steps
    assert sum(body.obstacle and not body.fixed for body in layout.scene.bodies.values()) >= 2


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("kitchen/one-dish", 10),
        ("kitchen/two-dishes", 18),
        ("hanoi/discs-4", 15),
        ("sorting/mixed-3", 7),
        ("clutter/ring-6", 2),
        ("packing/items-3", 6),
        ("nonmonotonic/targets-1", 2),
    ],
)
def test_the_shortest_symbolic_plan(name, steps):
    assert shortest_plan(laid_out(name)[0].task) == steps


@pytest.mark.parametrize("name", [*of("kitchen"), *of("household/drawer")])
def test_handles_stay_where_the_hand_works_well(name):
    for layout in laid_out(name)[1]:
        for body, share in itertools.product({"cupboard", "cabinet"} & set(layout.scene.bodies), (0, 0.5, 1)):
            assert (
                0.33 <= np.hypot(*handle_frame(layout.scene, layout.start, body, share).position[:2]) <= 0.72
            )


def test_blocks_lie_on_both_sides_of_the_wall():
    for layout in laid_out("blocks/wall-4")[1]:
        sides = [bounds(layout.scene, layout.start, name, layout.start.poses["wall"]) for name in "abcd"]
        assert sum(low[1] > 0.14 for low, _ in sides) == sum(high[1] < -0.14 for _, high in sides) == 2


@pytest.mark.parametrize("name", of("sorting"))
def test_the_crate_has_a_short_clear_lane(name):
    for layout in laid_out(name)[1]:
        poses = layout.start.poses
        lane = np.linspace(poses["crate"].position[:2], poses["dock"].position[:2])
        assert 0.15 <= np.linalg.norm(lane[0] - lane[-1]) <= 0.25
        for other in set(layout.scene.movable) - {"crate"}:
            assert np.linalg.norm(lane - poses[other].position[:2], axis=1).min() > 0.13


@pytest.mark.parametrize("name", of("packing"))
def test_the_tray_is_tight_but_two_columns_fit(name):
    scene = laid_out(name)[1][0].scene
    floor = scene.bodies["tray"].shape.cavity.size[:2]
    sizes = np.array([scene.bodies[item].shape.size[:2] for item in scene.movable])
    assert 0.56 <= sizes.prod(axis=1).sum() / floor.prod() <= 0.58

    def fits(left):
        columns = sizes[left], sizes[~left]
        width = sum(column[:, 0].max(initial=0) for column in columns) + 0.028
        length = max((column[:, 1] + 0.004).sum() - 0.004 for column in columns)
        return width + 0.006 <= floor[0] and length + 0.006 <= floor[1]

    assert any(fits(np.array(left)) for left in itertools.product((True, False), repeat=len(sizes)))


def test_problems_are_found_by_name():
    assert bundled_problems()["blocks"].index("tower-6") < bundled_problems()["blocks"].index("tower-12")
    assert locate_problem("blocks", "tower-6") == locate_problem("Blocks/Tower-6")
    for name, hint in (
        ("blocks/towr-6", "'blocks/tower-6'"),
        ("hanoi", "hanoi/discs-3"),
        ("x.pddl", "PROBLEM"),
    ):
        with pytest.raises(InputError, match=hint):
            locate_problem(name)


def test_finding_a_problem_imports_nothing_heavy():
    code = "import sys, hwm.tasks.catalogue; sys.exit(bool({'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
