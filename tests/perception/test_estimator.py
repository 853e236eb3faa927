from dataclasses import replace

import numpy as np
import pytest

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose, rotation_about
from hwm.perception.clouds import clouds, unproject
from hwm.perception.estimator import DepthPerception, first_belief
from hwm.perception.outline import by_outline
from hwm.sim.simulator import Simulator
from hwm.tasks.problem import load_problem

CUBE = (0.04, 0.04, 0.04)


def look(scene, state, expected=None, noise=0.0):
    with Simulator(scene, state, np.random.default_rng(0), depth_noise=noise) as simulator:
        return DepthPerception().update(
            scene, simulator.observe(), expected or first_belief(scene, simulator.sense())
        )


def surface_error(scene, state, belief, name):
    """Symmetries aside: how far the true corners are from the believed surface."""
    shape = scene.bodies[name].shape
    return np.abs(shape.distance(belief.poses[name].local(state.poses[name].apply(shape.corners)))[0]).max()


@pytest.mark.parametrize(("noise", "within"), [(0.0, 0.0006), (0.003, 0.002)])
def test_poses_come_from_depth(tabletop, noise, within):
    scene, state = tabletop(
        cube=("box", CUBE, Pose.at((0.5, 0.2, 0.02), 0.5)),
        slab=("box", (0.09, 0.03, 0.05), Pose.at((0.4, -0.3, 0.025), 2.0)),
        disc=("cylinder", (0.05, 0.05, 0.018), (0.6, -0.1, 0.009)),
        ball=("sphere", CUBE, (0.65, 0.1, 0.02)),
        bottle=("bottle", (0.045, 0.045, 0.13), (0.4, 0.4, 0.065)),
    )
    belief = look(scene, state, noise=noise)
    for name in scene.movable:
        assert belief.poses[name].distance(state.poses[name]) < within + 0.001 * (name == "ball"), (
            name
        )  # It is drawn faceted.
    assert surface_error(scene, state, belief, "slab") < 2 * within


@pytest.mark.parametrize("turn", [(0.5, 0, 0), (0.3, 0.6, 1.0), (np.pi / 2, 0, 0)])
def test_a_tilted_block_is_seen_as_tilted(tabletop, turn):
    scene, state = tabletop(a=("box", (0.048, 0.048, 0.022), Pose.of((0.5, 0.1, 0.04), rotation_about(turn))))
    assert surface_error(scene, state, look(scene, state), "a") < 0.0015


@pytest.mark.parametrize("kind", ["drawer", "door", "button"])
@pytest.mark.parametrize("share", [0.0, 0.4, 0.9])
def test_joints_are_estimated(tabletop, kind, share):
    size = (0.045, 0.045, 0.03) if kind == "button" else (0.16, 0.24, 0.16)
    scene, state = tabletop(travel={"it": share}, it=(kind, size, Pose.at((0.6, 0.3, size[2] / 2), 1.0)))
    assert look(scene, state).travel["it"] == pytest.approx(share, abs=0.06 if kind == "button" else 0.01)


def test_what_is_hidden_is_kept_and_only_what_is_seen_to_fall_is_lost(tabletop):
    scene, state = tabletop(
        chest=("door", (0.14, 0.22, 0.2), (0.65, 0.3, 0.1)), a=("box", CUBE, (0.5, -0.2, 0.02))
    )
    seen = look(scene, state)
    hidden = replace(state, poses={**state.poses, "a": Pose.at((0.65, 0.3, 0.05))})
    assert "a" not in look(scene, hidden).poses
    kept = look(scene, hidden, replace(seen, poses=hidden.poses))
    assert kept.poses["a"] is hidden.poses["a"] and not kept.lost
    gone = look(scene, hidden, seen)
    assert "a" not in gone.poses and not gone.lost
    falling = replace(state, poses={**state.poses, "a": Pose.at((0.98, 0.6, -0.05))})
    assert look(scene, falling, seen).lost == {"a"}


def test_a_thing_of_which_only_an_end_shows_does_not_stand_in_the_table():
    problem = load_problem("nonmonotonic/targets-3")
    with open_arena(problem, Settings(seed=4000)) as (layout, _, _):
        belief = look(layout.scene, layout.start)
    assert all(
        surface_error(layout.scene, layout.start, belief, name) < 0.003 for name in layout.scene.movable
    )


@pytest.mark.parametrize("yaw", [0.3, 0.9, 2.2])
def test_a_flat_thing_whose_sides_and_one_end_are_hidden_is_found_by_its_outline(tabletop, yaw):
    scene, state = tabletop(tile=("box", (0.07, 0.05, 0.01), Pose.at((0.5, 0, 0.005), yaw)))
    with Simulator(scene, state, np.random.default_rng(0)) as simulator:
        observation = simulator.observe()
    shape, true, tile = scene.bodies["tile"].shape, state.poses["tile"], observation.names.index("tile")
    points = np.concatenate([clouds(view, view.masks, -1)[tile][:, :3] for view in observation.views])
    points = points[(points[:, 2] > 0.0098) & (true.local(points)[:, 0] > -0.005)]
    wrong = true @ Pose.at((0.02, 0, 0))
    assert np.abs(shape.distance(wrong.local(points))[0]).max() < 0.001
    assert by_outline(shape, wrong, points, observation.views, 0.0).distance(true) < 0.004
    assert by_outline(shape, true, points, observation.views, 0.0) is true


@pytest.mark.parametrize("roll", [0.0, np.pi / 2])
def test_a_box_with_one_end_hidden_does_not_slide_along_the_faces_that_show(tabletop, roll):
    true = Pose.from_angles((0.5, 0, 0.02), roll, 0, 0.4)
    scene, state = tabletop(tin=("box", (0.07, 0.04, 0.04), true))
    with Simulator(scene, state, np.random.default_rng(0)) as simulator:
        observation = simulator.observe()
    shape, tin = scene.bodies["tin"].shape, observation.names.index("tin")
    points = np.concatenate([clouds(view, view.masks, -1)[tin][:, :3] for view in observation.views])
    points = points[(true.local(points)[:, 0] > -0.01) & (true.local(points)[:, 0] < 0.0345)]
    wrong = true @ Pose.at((0.018, 0, 0))
    assert np.abs(shape.distance(wrong.local(points))[0]).max() < 0.001 and np.ptp(points[:, 2]) > 0.02
    assert by_outline(shape, wrong, points, observation.views, 0.0).distance(true) < 0.004


def test_a_wall_that_alone_shows_is_not_fitted_on_the_wrong_side_of_its_points(tabletop):
    scene, state = tabletop(it=("bin", (0.2, 0.3, 0.2), (0.55, 0.1, 0.1)))
    bodies = {**scene.bodies, "it": replace(scene.bodies["it"], fixed=False)}
    scene = replace(scene, bodies=bodies, fixtures={"table": scene.fixtures["table"]})
    with Simulator(scene, state, np.random.default_rng(0)) as simulator:
        seen = simulator.observe()
    view, wall = seen.views[0], (bodies["it"].shape.size - bodies["it"].shape.cavity.size)[0] / 2
    x, y, z = unproject(view, *np.indices(view.depth.shape).reshape(2, -1)).T
    is_the_front = (x > 0.649) & (np.abs(y - 0.1) < 0.1) & (np.abs(z - 0.1) < 0.07)
    masks = np.where(is_the_front.reshape(view.depth.shape), view.masks, -1)
    assert (masks == seen.names.index("it")).sum() > 100
    astray = {**state.poses, "it": state.poses["it"].shifted((wall, 0, 0))}
    expected = replace(first_belief(scene, seen.senses), poses=astray)
    belief = DepthPerception().update(scene, replace(seen, views=(replace(view, masks=masks),)), expected)
    assert belief.poses["it"].distance(state.poses["it"]) < 0.001
