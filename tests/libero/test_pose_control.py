"""hwm's commands as OSC_POSE actions, on the spring that robosuite's controller is."""

import numpy as np

from hwm.bridges.libero.osc import TICK, PoseControl
from hwm.robot.robot_file import load_robot
from hwm.world.protocols import SQUEEZE, Command


def test_the_hand_follows_a_line_to_within_three_millimetres():
    robot = load_robot()
    control, joints, velocities, start = PoseControl(robot), robot.home, np.zeros(7), robot.tool(robot.home)
    place, speed, errors = np.zeros(3), np.zeros(3), []
    for time in np.arange(1, 31) * TICK:
        wanted = np.array([0.1, 0.12, -0.08]) * (1 - np.cos(np.pi * time / 1.5)) / 2
        action = control.action(
            Command(robot.follow(start.shifted(wanted), joints), 0.08), joints, velocities, 0.08
        )
        assert np.abs(action).max() <= 1
        goal = place + 0.05 * action[:3]
        for _ in range(25):
            speed = speed + 0.002 * (150 * (goal - place) - 2 * 150**0.5 * speed)
            place = place + 0.002 * speed
        joints = robot.follow(start.shifted(place), joints)
        velocities = (robot.follow(start.shifted(place + 0.01 * speed), joints) - joints) / 0.01
        errors.append(np.linalg.norm(place - wanted))
    assert max(errors) < 0.003


def test_the_fingers_go_by_notches_and_then_hold():
    robot = load_robot()
    control = PoseControl(robot)

    def signs(wanted, opening):
        command = Command(robot.home, wanted)
        return [control.action(command, robot.home, np.zeros(7), opening)[-1] for _ in range(5)]

    assert signs(0.05, 0.08) == [1, 1, 1, 0, 0]
    assert signs(SQUEEZE, 0.04) == [1, 1, 1, 1, 0]
    assert signs(0.047, 0.04) == [-1, -1, -1, -1, 0]
