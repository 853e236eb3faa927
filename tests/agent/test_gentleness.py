"""The hand presses on nothing past the guardrail: not on a thing's unseen part, nor as it backs off."""

from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from hwm.agent.fast import FastLoop
from hwm.agent.tracking import Tracker
from hwm.geometry.catalog import SHAPES
from hwm.motion.mpc import QpController
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.robot.arm import hand_rotation
from hwm.sim.simulator import Simulator
from hwm.sim.twin import BulletTwin
from hwm.skills.decomposition import moves_to
from hwm.skills.grasp import Grasp
from hwm.skills.library import Skills
from hwm.world.keyframe import Candidate
from hwm.world.relations import Fact
from hwm.world.scene import Belief


@contextmanager
def rig(scene, state, **shapes):
    """A fast loop whose belief has `shapes` for the true ones, and each force that it has felt."""
    belief, forces = Belief(state.joints, state.opening, state.poses, state.travel, shapes=shapes), []
    with Simulator(scene, state, np.random.default_rng(0)) as world, BulletTwin(scene) as twin:
        port = SimpleNamespace(
            tick=world.tick, sense=world.sense, step=lambda x: forces.append(world.step(x).contact_force)
        )
        tracker = Tracker(scene, port, QpController(), CollisionChecker(scene, twin))
        yield FastLoop(scene, tracker, lambda expected: expected, np.random.default_rng(0)), belief, forces


def grasped_as_narrow(tabletop, width, **others):
    """Grasps a block that seems 3 cm wide. Returns the trouble, the most force, and the fingers' gap before."""
    scene, state = tabletop(it=("box", (0.04, width, 0.05), (0.5, 0, 0.025)), **others)
    with rig(scene, state, it=SHAPES["box"](np.array([0.04, 0.03, 0.05]))) as (loop, belief, forces):
        (move,) = moves_to(scene, Skills(), Fact("holding", ("it",)))
        way = Grasp().keyframes(scene, belief, move, hand_rotation(0, 0).shifted((0.5, 0, 0.035)), 0.03)
        plan = FeasibilityChecker(scene, Skills(), loop.tracker.collisions).check(
            belief, move, Candidate(way)
        )
        return loop.track(plan, belief)[1], max(forces), plan.segments[1].opening


def test_the_fingers_open_wide_for_a_thing_that_may_be_larger_than_it_seems(tabletop):
    trouble, force, _ = grasped_as_narrow(tabletop, 0.065)
    assert trouble is None and force < 10


def test_they_open_no_wider_than_a_neighbour_allows(tabletop):
    trouble, _, opening = grasped_as_narrow(
        tabletop, 0.03, other=("box", (0.04, 0.04, 0.05), (0.5, 0.075, 0.025))
    )
    assert trouble is None and opening < 0.07


def test_fingers_that_land_on_its_unseen_part_press_lightly(tabletop):
    trouble, force, _ = grasped_as_narrow(tabletop, 0.12)
    assert trouble == "contact" and force < 100


@pytest.mark.parametrize(("room", "least"), [(0.02, 0.01), (0.2, 0.04)])
def test_the_hand_backs_off_only_as_far_as_the_arm_has_room(tabletop, room, least):
    scene, state = tabletop(wall=("box", (0.1, 0.1, 0.02), (0.55, 0, 1.0)))
    joints = next(scene.robot.solutions(hand_rotation(0, 0).shifted((0.5, 0, 0.1)), scene.robot.home))
    state = replace(state, joints=joints)
    with BulletTwin(scene) as twin:
        for _ in range(5):  # Let the wall down until it is `room` from the wrist.
            wall = state.poses["wall"].shifted((0, 0, room - twin.gaps(state, ["wall"], 1.0)["wall"]))
            state = replace(state, poses={**state.poses, "wall": wall})
    with rig(replace(scene, fixtures=state.poses), state) as (loop, belief, forces):
        risen = loop.let_go(belief).tool(scene).position[2] - 0.1
    assert risen > least and max(forces) < 60
