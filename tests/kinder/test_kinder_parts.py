"""The parts of KinDER's bridge that need no KinDER."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.bridges.kinder.fingers import Fingers
from hwm.bridges.kinder.goal import Aim, aims_of
from hwm.bridges.kinder.motors import DECLARED, Motors
from hwm.bridges.kinder.suite import scored, step_limit
from hwm.cli.app import main
from hwm.geometry.pose import Pose
from hwm.robot.arm import hand_rotation
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import handle_frame

MOTORS = {"period": 0.1, "bound": 0.1, "base_lags": np.full(3, 0.05)}
MOTORS |= {
    "kp": np.full(7, 200.0),
    "kd": np.full(7, 30.0),
    "damping": np.full(7, 50.0),
    "torques": np.full(7, 200.0),
}
READING = {"joints": np.zeros(10), "velocities": np.full(7, 0.05), "inertia": np.eye(7) + 0.1}


def test_without_kinder_it_says_how_to_get_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("HWM_KINDER", str(tmp_path))
    assert main(["run", "kinder/Tossing3D-o1"]) == 2 and "make kinder" in capsys.readouterr().err


def test_the_step_limit_grows_with_a_variants_objects():
    assert len(scored()) == 15
    assert [step_limit(x) for x in ("BaseMotion3D", "Packing3D-p2", "SweepSimple3D-o50-sweep")] == [
        1000,
        600,
        1600,
    ]


def test_a_kinematic_goal_names_each_thing_that_fits():
    things = dict.fromkeys(["part0", "part1", "rack", "table"])
    assert aims_of("Packing3D-p2", {"things": things}) == [
        Aim("in", "part0", "rack"),
        Aim("in", "part1", "rack"),
    ]


@pytest.mark.parametrize(("way", "is_declared"), [(0.01, True), (0.1, False)])
def test_an_action_takes_damped_joints_where_they_are_to_be(way, is_declared):
    action = Motors(MOTORS).action(READING, np.full(10, way), 0.0)
    assert np.abs(action[:10]).max() <= np.float32(0.1) and action[DECLARED:].any() != is_declared
    joints, speeds = np.zeros(7), READING["velocities"]
    torques = MOTORS["kp"] * action[3:10] + MOTORS["kd"] * (action[DECLARED:] - speeds)
    for _ in range(1000):
        speeds = speeds + 1e-4 * np.linalg.solve(READING["inertia"], torques - MOTORS["damping"] * speeds)
        joints = joints + 1e-4 * speeds
    assert joints == pytest.approx(way, rel=0.01)


def test_a_load_that_the_servos_know_nothing_of_is_soon_borne():
    motors, joints, speeds, sags = Motors(MOTORS), np.zeros(10), np.zeros(7), []
    for _ in range(8):
        action = motors.action(READING | {"joints": joints.copy(), "velocities": speeds}, np.zeros(10), 0.0)
        torques = MOTORS["kp"] * action[3:10] + MOTORS["kd"] * (action[DECLARED:] - speeds) - 5.0
        for _ in range(1000):
            speeds = speeds + 1e-4 * np.linalg.solve(READING["inertia"], torques - MOTORS["damping"] * speeds)
            joints[3:] += 1e-4 * speeds
        sags.append(np.abs(joints).max())
    assert sags[0] > 0.005 and sags[-1] < sags[0] / 20


def test_the_fingers_stop_at_a_thing_and_close_once_it_is_gone(tabletop):
    scene, state = tabletop(cube=("box", (0.04, 0.04, 0.04), (0.5, 0, 0.02)))
    fingers, state = (
        Fingers(scene),
        with_the_hand_at(scene, state, Pose.at((0.5, 0, 0.025)) @ hand_rotation(0)),
    )
    for place, held, opening in (((0.5, 0, 0.02), "cube", 0.04), ((0.5, 0.2, 0.02), None, 0.0)):
        for _ in range(10):
            fingers.follow(SQUEEZE, replace(state, poses={"cube": Pose.at(place)}), 0.05)
        assert (fingers.held, fingers.opening) == (held, pytest.approx(opening, abs=1e-3))


def test_they_stop_at_a_handle_too_and_hold_nothing_then(tabletop):
    scene, state = tabletop(chest=("drawer", (0.18, 0.24, 0.13), (0.65, 0, 0.065)))
    hand, fingers = handle_frame(scene, state, "chest") @ hand_rotation(0), Fingers(scene)
    for _ in range(15):
        fingers.follow(SQUEEZE, with_the_hand_at(scene, state, hand), 0.05)
    width = scene.bodies["chest"].shape.joint.handle_size[1]
    assert (fingers.squeezed, fingers.held, fingers.opening) == (
        "chest",
        None,
        pytest.approx(width, abs=1e-3),
    )


def with_the_hand_at(scene, state, hand):
    return replace(state, joints=next(scene.robot.solutions(hand, state.joints)))
