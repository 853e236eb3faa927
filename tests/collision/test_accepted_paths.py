"""What the checker accepts is free, as a check finds that shares nothing with it but the robot's model."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.keyframes.sampler import samplers
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import Rejection
from hwm.robot.arm import hand_rotation
from hwm.sim.twin import BulletTwin
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Guardrails

STEP = 0.001  # [m] of the hand between the states that are rechecked.


def densely(robot, path):
    """The path, with the hand moving by at most `STEP` from one state to the next."""
    for start, end in zip(path[:-1], path[1:], strict=True):
        first, last = robot.tool(start), robot.tool(end)
        yield from np.linspace(start, end, 2 + int((first.distance(last) + 0.1 * first.angle(last)) / STEP))


def least_gap(scene, state, path, names, load=None):
    """From the robot and its load to the bodies, by the physics engine's own distances, in a world of its own."""
    least, grip = 0.2, load and scene.robot.tool(state.joints).inverse() @ state.poses[load]
    with BulletTwin(scene) as judge:
        for joints in densely(scene.robot, path):
            there = replace(state, joints=joints)
            if load:
                there = replace(there, poses={**state.poses, load: scene.robot.tool(joints) @ grip})
                least = min([least, *judge.load_gaps(there, load, names, least).values()])
            least = min([least, *judge.gaps(there, names, least).values()])
    return least


def believed(state):
    return Belief(state.joints, state.opening, state.poses, state.travel)


def posture(robot, position, yaw=0.0):
    return next(robot.solutions(hand_rotation(0, yaw).shifted(position), robot.home))


@pytest.mark.parametrize("seed", range(3))
def test_grasps_among_posts_touch_none_of_them(tabletop, seed):
    rng = np.random.default_rng(seed)
    posts = {}
    for k, angle in enumerate(rng.uniform(0, 1) + np.arange(4) * np.pi / 2):
        size, distance = (*rng.uniform(0.005, 0.03, 2), rng.uniform(0.04, 0.2)), rng.uniform(0.06, 0.13)
        place = Pose.at((0.5, 0, size[2] / 2), angle) @ Pose.at((distance, 0, 0), rng.uniform(0, 3))
        posts[f"post{k}"] = ("box", size, place)
    scene, state = tabletop(cube=("box", (0.04, 0.04, 0.04), (0.5, 0, 0.02)), **posts)
    belief, skills = believed(state), Skills()
    (move,) = moves_to(scene, skills, Fact("holding", ("cube",)))
    candidates = [each for sampler in samplers(skills) for each in sampler.predict(scene, belief, move)]
    with BulletTwin(scene) as twin:
        checker = FeasibilityChecker(scene, skills, CollisionChecker(scene, twin))
        results = [checker.check(belief, move, candidate) for candidate in candidates[:12]]
    accepted = [result for result in results if not isinstance(result, Rejection)]
    assert accepted
    for motion_plan in sorted(accepted, key=lambda each: each.clearance)[:2]:
        way, approach, lift = motion_plan.segments
        for segment in (way, approach):
            assert least_gap(scene, way.state, segment.guide, [*posts, "table"]) > 0
        assert least_gap(scene, approach.state, lift.guide, posts, "cube") > 0


@pytest.mark.parametrize("seed", [0, 3, 20, 25, 35, 36])
def test_a_bar_that_starts_close_to_a_wall_is_carried_past_it_without_a_touch(tabletop, seed):
    """The bar's spheres overlap the wall from the start, so they cannot tell a touch from a near miss."""
    rng = np.random.default_rng(seed)
    height, gap, yaw = rng.uniform(0.1, 0.2), rng.uniform(0.001, 0.004), rng.uniform(-0.3, 0.3)
    scene, state = tabletop(
        bar=("box", (0.3, 0.03, 0.03), (0.5, 0, 0.1)),
        wall=("box", (0.02, 0.3, height), (0.66 + gap, 0, height / 2)),
    )
    start = posture(scene.robot, (0.5, 0, 0.105))
    goal = posture(
        scene.robot, (rng.uniform(0.47, 0.55), rng.choice([-0.3, 0.3]), rng.uniform(0.08, 0.3)), yaw
    )
    belief = replace(believed(state), joints=start, opening=0.03, held="bar")
    with BulletTwin(scene) as twin:
        checker = CollisionChecker(scene, twin)
        path = checker.transit(belief, checker.world.surroundings(belief, 0.03, "bar"), goal)
    assert least_gap(scene, belief, path, ["wall", "table"], "bar") > 0


@pytest.mark.parametrize("clearance", [0.03, 0.1])
def test_a_path_keeps_the_clearance_that_a_guardrail_asks_for(tabletop, clearance):
    scene, state = tabletop(
        Guardrails(clearance=clearance),
        obstacles=["vase"],
        vase=("box", (0.05, 0.05, 0.1), (0.55, 0, 0.05)),
    )
    start, goal = (posture(scene.robot, (0.45, y, 0.1)) for y in (-0.35, 0.35))
    belief = replace(believed(state), joints=start)
    with BulletTwin(scene) as twin:
        checker = CollisionChecker(scene, twin)
        path = checker.transit(belief, checker.world.surroundings(belief, belief.opening), goal)
    assert least_gap(scene, belief, path, ["vase"]) >= clearance
