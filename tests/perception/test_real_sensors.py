from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.lab.procedural.households import textured_household
from hwm.lab.studies.seeing import FAULTS, faulty_sensor
from hwm.lab.yardstick.starts import Start
from hwm.perception.calibration import Calibration
from hwm.perception.depth_faults import trusted
from hwm.perception.estimator import DepthPerception, first_belief, given_masks
from hwm.sim.simulator import Simulator
from hwm.tasks.problem import load_problem


def errors_with(sensor, task="blocks/shuffle-6", seed=3):
    with open_arena(load_problem(task), Settings(seed=seed, sensor=sensor)) as (layout, arena, _):
        scene, perception = layout.scene, DepthPerception()
        belief = first_belief(scene, arena.world.sense())
        for _ in range(2):
            belief = perception.update(scene, arena.observe(), belief)
    return [belief.poses[name].distance(layout.start.poses[name]) for name in scene.movable]


def each_view(spoil):
    return lambda seen: replace(seen, views=tuple(map(spoil, seen.views)))


@pytest.mark.parametrize("fault", FAULTS)
def test_poses_stay_within_two_millimetres_of_a_gross_fault(fault):
    assert max(errors_with(faulty_sensor(fault, 0))) < 0.002


@pytest.mark.parametrize("seed", [5, 10112], ids=["flush faces", "a strip of one shows"])
def test_wide_masks_do_not_mix_up_the_blocks_of_a_tower(seed):
    result = hwm.run("blocks/tower-6", seed=seed, sensor=faulty_sensor("Masks two pixels too wide", seed))
    assert result.success and not result.replans


@pytest.mark.parametrize("hole", [np.nan, np.inf, -1.0])
def test_any_way_to_write_a_hole_will_do(hole):
    rng = np.random.default_rng(0)
    spoil = each_view(
        lambda view: replace(view, depth=np.where(rng.random(view.depth.shape) < 0.1, hole, view.depth))
    )
    assert max(errors_with(spoil)) < 0.002


def test_a_door_that_is_seen_edge_on_is_no_fault_of_the_sensor():
    problem, settings, layout = Start(Path(__file__).parents[1] / "yardstick", "usual/generated-20184").load()
    with open_arena(problem, settings, layout=layout) as (_, arena, _):
        assert all(trusted(view) is view for view in arena.observe().views)


def test_flying_pixels_alone_are_noticed():
    def smeared(view):
        depth = view.depth.copy()
        is_edge = np.abs(np.diff(depth, axis=1)) > 0.02
        depth[:, 1:][is_edge] = ((depth[:, 1:] + depth[:, :-1]) / 2)[is_edge]
        return replace(view, depth=depth)

    assert max(errors_with(each_view(smeared))) < 0.003


def test_the_realistic_sensor_has_its_stated_faults_and_perception_bears_them():
    with open_arena(load_problem("blocks/shuffle-6"), Settings(sensor="realistic")) as (_, arena, _):
        true, seen = arena.world.observe().views[0], arena.observe().views[0]
    table = (true.masks == 0) & (seen.masks == 0)
    assert 0.01 < (seen.depth[table] == 0).mean() < 0.1
    for near, sigma in ((1.0, 0.0025), (1.6, 0.0064)):
        errors = (seen.depth - true.depth)[table & (seen.depth > 0) & (np.abs(true.depth - near) < 0.05)]
        assert np.median(np.abs(errors)) / 0.6745 == pytest.approx(sigma, rel=0.25)
    assert (seen.masks > 0).sum() > 1.2 * (true.masks > 0).sum()
    assert 0.0005 < seen.world_from_camera.distance(true.world_from_camera) < 0.01
    assert max(errors_with("realistic")) < 0.005


@pytest.mark.parametrize("task", ["blocks/shuffle-6", "household/drawer-bowl", "clutter/ring-5"])
def test_a_faultless_picture_is_left_as_it_is(task):
    with open_arena(load_problem(task), Settings()) as (layout, arena, _):
        seen = arena.observe()
    corrected = Calibration().corrected(layout.scene, layout.start, [trusted(view) for view in seen.views])
    assert all(after is before for after, before in zip(corrected, seen.views, strict=True))
    assert all(
        a is view.masks for a, view in zip(given_masks(layout.scene, seen, None), seen.views, strict=True)
    )


def test_a_tower_is_built_through_the_realistic_sensor_without_masks():
    result = hwm.run("blocks/tower-3", seed=1, sensor="realistic", perception="rgbd")
    assert result.success and result.settings["sensor"] == "realistic"


def test_a_sensor_that_gives_no_observation_is_refused():
    with pytest.raises(hwm.InputError, match="The sensor gives None"):
        hwm.run("blocks/tower-3", sensor=lambda seen: None, predictor="sampled")


def test_noise_does_not_open_a_door_whose_handle_is_then_missed(tmp_path):
    textured_household(np.random.default_rng(10075)).write(tmp_path, "own")
    task = hwm.load(tmp_path / "domain.pddl", tmp_path / "own.pddl")
    episode = run_episode(task, Settings(seed=10075, perception="rgbd", sensor="realistic"))
    journal = episode.journal
    at_the_door = [x for x in journal.attempts if x.subgoal.moves[0].subject == "cupboard"]
    assert episode.success and not any(effort.trouble for x in at_the_door for effort in x.efforts)
    assert max(seen.travel["cupboard"] for time, seen in journal.looks if time <= at_the_door[0].start) < 0.01


@pytest.mark.parametrize("seed", [10400, 10404])
def test_a_few_pixels_of_the_hand_or_a_neighbour_do_not_draw_a_block_out_of_its_tower(seed):
    result = hwm.run("blocks/tower-6", seed=seed, sensor=faulty_sensor("Masks two pixels too wide", seed))
    assert result.success and not result.replans


@pytest.mark.parametrize(("true", "expected"), [(0.99, 0.94), (0.055, 0.0), (0.0, 0.0)])
def test_a_drawer_is_seen_to_within_less_than_the_noise(tabletop, true, expected):
    scene, state = tabletop(travel={"it": true}, it=("drawer", (0.2, 0.26, 0.16), (0.65, 0.2, 0.08)))
    with Simulator(scene, state, np.random.default_rng(0), depth_noise=0.005) as world:
        belief = replace(first_belief(scene, world.sense()), travel={"it": expected})
        for _ in range(2):
            belief = DepthPerception().update(scene, world.observe(), belief)
    assert abs(belief.travel["it"] - true) * scene.bodies["it"].shape.joint.travel < 0.002
