import subprocess
import sys

import numpy as np
import pytest
from ompl import util

from hwm.collision.spheres import SurroundingsBuilder
from hwm.geometry.pose import Pose
from hwm.motion.control import Reach
from hwm.motion.mpc import QpController
from hwm.motion.paths import PathSearch
from hwm.motion.timing import pace
from hwm.robot.arm import hand_rotation
from hwm.sim.twin import BulletTwin
from hwm.world.rollouts import PERIOD
from hwm.world.scene import WorldState


def at(robot, position):
    return next(robot.solutions(Pose.at(position) @ hand_rotation(0), robot.home))


def exact_gap(scene, state, path, name):
    with BulletTwin(scene) as twin:
        return min(
            twin.gaps(WorldState(joints, 0.04, state.poses), [name], 0.1).get(name, 0.1) for joints in path
        )


def drive(scene, state, start, goal, speed=1.0, margin=0.02):
    """The MPC alone, with no guide but the goal, on a plant that does as it is told."""
    near = SurroundingsBuilder(scene).build(state, 0.04)
    least = np.full((len(near.spheres), len(near.names)), margin)
    reach = Reach(goal[None], scene.robot.tools(goal[None]), near, least, speed)
    controller, path, velocity = QpController(), [start], np.zeros(len(start))
    for tick in range(70):
        velocity = controller.velocity(reach, tick, path[-1], velocity)
        path.append(path[-1] + PERIOD * velocity)
    return np.array(path)


def test_the_mpc_arrives_within_its_limits(tabletop):
    scene, state = tabletop()
    robot = scene.robot
    goal = at(robot, (0.5, 0.35, 0.08))
    path = drive(scene, state, at(robot, (0.45, -0.35, 0.2)), goal, speed=0.5)
    velocities = np.diff(path, axis=0) / PERIOD
    assert robot.tool(path[-1]).distance(robot.tool(goal)) < 1e-4
    assert (np.abs(velocities) <= robot.velocity + 1e-6).all()
    assert (np.abs(np.diff(velocities, axis=0)) / PERIOD <= robot.acceleration + 1e-6).all()
    assert np.linalg.norm(np.diff(robot.tools(path)[:, :3, 3], axis=0), axis=1).max() / PERIOD < 0.55


def test_the_mpc_goes_round_what_the_straight_way_hits(tabletop):
    scene, state = tabletop(wall=("sphere", (0.16, 0.16, 0.16), (0.55, 0, 0.08)))
    start, goal = at(scene.robot, (0.5, -0.3, 0.13)), at(scene.robot, (0.5, 0.3, 0.13))
    assert exact_gap(scene, state, np.linspace(start, goal, 30), "wall") < 0
    path = drive(scene, state, start, goal)
    assert exact_gap(scene, state, path, "wall") > 0.015
    assert scene.robot.tool(path[-1]).distance(scene.robot.tool(goal)) < 1e-3


def test_the_mpc_stops_short_of_a_goal_in_the_table(tabletop):
    scene, state = tabletop()
    path = drive(scene, state, scene.robot.home, at(scene.robot, (0.5, 0, -0.05)))
    assert exact_gap(scene, state, path, "table") > 0.015


def test_ompl_finds_a_clear_path_and_the_same_one_again(tabletop):
    scene, state = tabletop(wall=("box", (0.4, 0.02, 0.45), (0.6, 0, 0.225)))
    near = SurroundingsBuilder(scene).build(state, 0.04)
    search = PathSearch(near, np.full((len(near.spheres), len(near.names)), 0.01), lambda path: np.True_)
    ends = at(scene.robot, (0.5, -0.3, 0.1)), at(scene.robot, (0.5, 0.3, 0.1))
    path = search.sampled(*ends)
    assert np.allclose(path[[0, -1]], ends) and np.array_equal(path, search.sampled(*ends))
    assert exact_gap(scene, state, path, "wall") > 0.005


def test_a_level_search_rights_a_hand_that_leans(tabletop):
    scene, state = tabletop()
    near, robot = SurroundingsBuilder(scene).build(state, 0.04), scene.robot
    search = PathSearch(near, np.full((len(near.spheres), len(near.names)), 0.005), lambda path: np.True_)
    leaning = Pose.from_angles((0.5, -0.2, 0.2), 0.6, 0, 0) @ hand_rotation(0)
    # Leaning as it does, the palm would be in the table at the goal.
    ends = next(robot.solutions(leaning, robot.home)), at(robot, (0.5, 0.2, 0.035))
    path = search.sampled(*ends, level=True)
    assert np.allclose(path[[0, -1]], ends) and exact_gap(scene, state, path, "table") > 0.004


@pytest.mark.parametrize("reseeded", [False, True])
def test_ompl_is_left_as_it_was_found(tabletop, reseeded):
    scene, state = tabletop(wall=("box", (0.4, 0.02, 0.45), (0.6, 0, 0.225)))
    near = SurroundingsBuilder(scene).build(state, 0.04)
    search = PathSearch(near, np.full((len(near.spheres), len(near.names)), 0.01), lambda path: np.True_)
    ends = at(scene.robot, (0.5, -0.3, 0.1)), at(scene.robot, (0.5, 0.3, 0.1))
    path, seed, level = search.sampled(*ends), util.RNG.getSeed(), util.getLogLevel()

    def draws(searching):
        util.RNG.setSeed(42 if reseeded else seed)  # OMPL reports only the first seed that it had.
        before = [util.RNG().uniform01() for _ in range(3)]
        assert not searching or np.array_equal(search.sampled(*ends), path)
        return before + [util.RNG().uniform01() for _ in range(3)]

    try:
        util.setLogLevel(util.LOG_ERROR)
        around = draws(searching=True)
        assert around == draws(searching=reseeded) and len(set(around)) == 6
        assert (util.RNG.getSeed(), util.getLogLevel()) == (seed, util.LOG_ERROR)
    finally:
        util.setLogLevel(level)


def test_a_seed_that_was_set_before_ompls_first_use_is_kept():
    script = """from ompl import util
from hwm.motion.ompl_state import borrowed_ompl
util.RNG.setSeed(42)
with borrowed_ompl():
    util.RNG()
print(util.RNG.getSeed())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")


def test_a_paced_path_starts_and_ends_at_rest_within_the_limits(tabletop):
    robot = tabletop()[0].robot
    guide = pace(robot, np.array([robot.home, at(robot, (0.3, 0.5, 0.05))]), 0.6, 5.0)
    velocities = np.diff(guide[[0, *range(len(guide)), -1]], axis=0) / PERIOD
    assert (np.abs(np.diff(velocities, axis=0)) / PERIOD <= robot.acceleration).all()
    speeds = np.linalg.norm(np.diff(robot.tools(guide)[:, :3, 3], axis=0), axis=1) / PERIOD
    assert speeds.max() == pytest.approx(0.5, abs=0.05)


def test_a_former_path_is_bent_onto_ends_close_by_if_it_is_still_free(tabletop):
    def search(height):
        scene, state = tabletop(wall=("box", (0.4, 0.02, height), (0.6, 0, height / 2)))
        near = SurroundingsBuilder(scene).build(state, 0.04)
        return scene.robot, PathSearch(
            near, np.full((len(near.spheres), len(near.names)), 0.01), lambda _: True
        )

    robot, low = search(0.15)
    start, goal = at(robot, (0.5, -0.3, 0.1)), at(robot, (0.5, 0.3, 0.1))
    former = low.simple(start, goal)
    path = low.as_before(former, start + 0.002, goal - 0.002)
    assert np.allclose(path[[0, -1]], (start + 0.002, goal - 0.002))
    assert low.as_before(former, goal, start) is None
    assert search(0.6)[1].as_before(former, start, goal) is None


def test_an_arm_at_full_stretch_arches_over_what_is_in_its_way(tabletop):
    robot = tabletop()[0].robot
    start = np.array([-0.5, 1.55, 0, -0.1, 0, 1.55, 0.24])
    goal = at(robot, (0.55, 0.3, 0.1))
    x, y, z = robot.tool((start + goal) / 2).position
    scene, state = tabletop(post=("box", (0.06, 0.03, z + 0.1), (x, y, z / 2 + 0.05)))
    near = SurroundingsBuilder(scene).build(state, 0.04)
    search = PathSearch(near, np.full((len(near.spheres), len(near.names)), 0.01), lambda path: np.True_)
    path = search.simple(start, goal)
    assert "post" in search.blockers and np.allclose(path[[0, -1]], (start, goal))
    assert exact_gap(scene, state, path, "post") > 0.005
