import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hwm.geometry import catalog
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Pose, rotation_about, rotation_vector, screw
from hwm.robot.arm import hand_rotation
from hwm.robot.robot_file import bundled_robots, load_robot
from hwm.sim.stage import Stage
from hwm.world.scene import Scene, WorldState


def test_rotations_agree_with_scipy():
    turns = Rotation.concatenate(
        [Rotation.random(50, random_state=0), Rotation.from_rotvec(np.pi * np.eye(3))]
    )
    for turn in turns:
        pose = Pose.from_quaternion((1, 2, 3), turn.as_quat())
        assert np.allclose(pose.rotation, turn.as_matrix())
        assert abs(pose.quaternion @ turn.as_quat()) == pytest.approx(1)
        assert np.allclose(rotation_about(rotation_vector(pose.rotation)), pose.rotation)
        assert np.allclose((pose @ pose.inverse()).matrix, np.eye(4))


def test_a_screw_motion_follows_a_hinge():
    joint = catalog.door(np.array([0.02, 0.2, 0.2])).joint
    arc = [joint.motion(share) @ joint.handle for share in np.linspace(0, 1, 6)]
    for along, real in zip(screw(arc[0], arc[-1], 5), arc[1:], strict=True):
        assert np.allclose(along.matrix, real.matrix)


@pytest.mark.parametrize("kind", [kind for kind in catalog.SHAPES if kind not in ("region", "pose")])
def test_distances_are_to_the_surface_and_normals_are_their_gradient(kind):
    shape = catalog.SHAPES[kind](np.array([0.1, 0.1, 0.1]))
    points = np.random.default_rng(0).uniform(-0.15, 0.15, (200, 3))
    distances, normals = shape.distance(points)
    outside = distances > 0.005
    nearest = np.linalg.norm(points[:, None] - shape.surface, axis=2).min(axis=1)
    assert np.abs(distances - nearest)[outside].max() < 0.004
    slopes = (shape.distance(points + 1e-7 * normals)[0] - distances) / 1e-7
    assert np.allclose(slopes[outside], 1, atol=1e-3)


@pytest.mark.parametrize("name", [name for name in bundled_robots() if "dual" not in name])
def test_kinematics_agree_with_the_simulator_and_invert(name):
    robot, rng = load_robot(name), np.random.default_rng(0)
    stage = Stage(Scene(robot, {}, {}))
    tool = stage.engine.getNumJoints(stage.robot) - 1
    for _ in range(20):
        target = Pose.at(rng.uniform((0.48, -0.3, 0.03), (0.6, 0.3, 0.25))) @ hand_rotation(
            0, rng.uniform(-1.5, 1.5)
        )
        joints = next(robot.solutions(target, robot.home))
        assert (robot.lower <= joints).all() and (joints <= robot.upper).all()
        stage.pose(WorldState(joints, 0.0, {}))
        real = Pose.from_quaternion(*stage.engine.getLinkState(stage.robot, tool)[4:6])
        assert real.distance(target) < 1e-4 and real.angle(target) < 1e-3
    assert not robot.reaches(np.array([1.4, 0, 0.02]))
    stage.engine.close()


@pytest.mark.parametrize("count", [1, 20, 500])
def test_each_point_that_is_spread_out_is_the_first_of_the_farthest(count):
    points = np.random.default_rng(0).integers(0, 9, (200, 3)).astype(float)  # With ties.
    chosen = spread_out(points, count)
    assert len(chosen) == min(count, 200) and chosen[0] == 0
    for k in range(1, len(chosen)):
        assert chosen[k] == ((points[:, None] - points[chosen[:k]]) ** 2).sum(axis=2).min(axis=1).argmax()
