"""Episodes in the real LIBERO. They are skipped unless `make libero` has been run."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import h5py
import numpy as np
import pytest

import hwm
from hwm.bench.episode_spec import EpisodeSpec
from hwm.bench.suites import case_of
from hwm.bridges.libero.client import LiberoClient
from hwm.cli.app import main
from hwm.data.export.demonstrating import demonstrate
from hwm.data.export.lerobot import LeRobotFolder
from hwm.data.export.subject import Subject
from hwm.episode.settings import Settings
from hwm.files.video import read_video

STOCK = """
import sys, pathlib, numpy as np
sys.path.append(sys.argv[1])
from libero_server.start import _configure
_configure(pathlib.Path.cwd())
from libero.libero.envs import OffScreenRenderEnv
run = np.load("run/trajectory.npz")
env = OffScreenRenderEnv(bddl_file_name="task.bddl", hard_reset=False, use_camera_obs=False)
env.seed(3)
env.reset()
env.set_init_state(run["native_state"])
done = [env.step(action)[2] for action in [[0] * 6 + [-1]] * 10 + list(run["native_actions"])]
np.savez("stock.npz", first=done.index(True) - 9, joints=env.sim.data.qpos[:7])
"""


def servers():
    found = subprocess.run(
        ["ps", "-eo", "pid=,args=", "-ww"], capture_output=True, text=True
    ).stdout.splitlines()
    return {line.split()[0] for line in found if "hwm-libero-" in line}


def test_a_task_of_ones_own_is_done_recorded_and_repeated(libero, bddl, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HWM_LIBERO", str(libero.parents[1]))
    monkeypatch.chdir(tmp_path)
    assert main(["run", str(bddl()), "--seed", "3", "--out", "run", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [step["action"].split()[0] for step in result["steps"]] == ["(open", "(put-in"]
    assert result["native"]["released_at_rest"] and Path("run/storyboard.png").exists()
    run = np.load("run/trajectory.npz")
    assert run["native_actions"].shape == (len(run["time"]) - 1, 7)

    far = str(Path(hwm.__file__).parent / "bridges" / "libero")
    subprocess.run([libero, "-I", "-c", STOCK, far], check=True, env={"MUJOCO_GL": "osmesa", **os.environ})
    stock = np.load("stock.npz")
    assert stock["first"] == result["native"]["success_step"]
    assert np.abs(stock["joints"] - run["joints"][-1]).max() < 1e-9
    assert main(["replay", "run"]) == 0


def test_an_export_repeats_in_stock_libero(libero, bddl, tmp_path, monkeypatch):
    monkeypatch.setenv("HWM_LIBERO", str(libero.parents[1]))
    monkeypatch.chdir(tmp_path)
    line = f"collect {bddl()} --format robomimic --episodes 1 --first-seed 3 --image-size 32 --out demos.hdf5"
    assert main(line.split()) == 0
    Path("run").mkdir()
    with h5py.File("demos.hdf5") as file:
        demo = file["data/demo_0"]
        assert demo.attrs["seed"] == 3 and demo["obs/agentview_image"][()].std() > 10
        np.savez(
            "run/trajectory.npz", native_state=demo.attrs["init_state"], native_actions=demo["actions"][:-1]
        )
        joints = demo["obs/robot0_joint_pos"][-1]
        grip, opening = demo["actions"][:, -1], demo["obs/keyframe"][:, 7]
        lifting = (opening == 0) & (np.abs(demo["obs/robot0_gripper_qpos"]).sum(axis=1) < 0.06)
        assert np.mean(grip == 1) > 0.3 and grip[np.flatnonzero(lifting)[-1]] == 1
    far = str(Path(hwm.__file__).parent / "bridges" / "libero")
    subprocess.run([libero, "-I", "-c", STOCK, far], check=True, env={"MUJOCO_GL": "osmesa", **os.environ})
    assert np.abs(np.load("stock.npz")["joints"] - joints).max() < 1e-6


def test_lerobot_gets_the_pictures_as_its_evaluation_has_them(libero, bddl, tmp_path):
    file = bddl("(In butter_1 wooden_cabinet_1_top_region)", "(Open wooden_cabinet_1_top_region)")
    demo = demonstrate(hwm.load(file), Settings(seed=3, lookahead=0), 17)
    with closing(
        LeRobotFolder(tmp_path / "set", Subject.of(EpisodeSpec(case_of(str(file), None), Settings()), 17))
    ) as data:
        data.add(demo)
    for name, camera in (("image", "agentview"), ("image2", "robot0_eye_in_hand")):
        frames = read_video(tmp_path / f"set/videos/observation.images.{name}/chunk-000/file-000.mp4")
        assert np.abs(frames[:, ::-1, ::-1] - demo.observations[f"{camera}_image"].astype(float)).mean() < 4


def test_the_agent_is_given_no_pose_of_what_can_move(libero, bddl):
    task = hwm.load(bddl())
    with task.native.world(0) as world:
        assert world.scene.movable == ("butter_1",) and "butter_1" not in world.scene.fixtures
    with pytest.raises(hwm.InputError, match="robot cannot be given"):
        hwm.run(task, robot="iiwa")


def test_a_model_that_libero_lacks_is_named(libero, bddl):
    with pytest.raises(hwm.InputError, match="Did you mean 'butter'") as caught:
        hwm.load(bddl("- butter", "- buter"))
    assert caught.value.line == 9


def test_libero_ends_and_leaves_no_folder_when_hwm_is_killed(libero, bddl, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = servers()
    script = "import hwm, sys; hwm.load(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script, bddl()], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        started = servers() - before
        assert list(tmp_path.glob("hwm-libero-*"))
        child.kill()
    assert started
    for _ in range(100):
        if not started <= servers():
            assert not list(tmp_path.glob("hwm-libero-*"))
            return
        time.sleep(0.1)
    pytest.fail("LIBERO is still running")


def test_a_drawn_start_has_a_thing_on_the_fixture_that_init_names(libero, bddl, tmp_path, monkeypatch):
    monkeypatch.setenv("HWM_LIBERO", str(libero.parents[1]))
    file = bddl("(On butter_1 kitchen_table_middle)", "(On butter_1 wooden_cabinet_1_top_side)")
    text = file.read_text().replace("(top_region (:target", "(top_side (:target")
    file.write_text(
        text.replace("(In butter_1 wooden_cabinet_1_top_region)", "(On butter_1 kitchen_table_middle)")
    )
    result = hwm.run(hwm.load(file), seed=3)
    assert result.success, result.failure
    result.save(tmp_path / "run")
    run = np.load(tmp_path / "run" / "trajectory.npz")
    start = dict(zip(run["object_names"], run["object_poses"][0, :, :3], strict=True))
    offset = start["butter_1"] - start["wooden_cabinet_1"]
    assert np.abs(offset[:2]).max() < 0.13 and 0.09 < offset[2] < 0.15


def test_an_unstable_simulation_leaves_no_log_in_the_users_folder(libero, bddl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(LiberoClient(libero)) as link:
        link.call("open", bddl().read_text(), [])
        state = link.call("start", 0, None)["state"]
        state[-1] = 1e12  # A speed.
        link.call("start", 0, state)
    assert os.listdir() == ["task.bddl"]


@pytest.mark.parametrize(
    ("task", "seed"),
    [
        ("libero_spatial/pick_up_the_black_bowl_on_the_cookie_box_and_place_it_on_the_plate", 0),
        ("libero_goal/put_the_bowl_on_the_plate", 12),
        ("libero_spatial/pick_up_the_black_bowl_next_to_the_plate_and_place_it_on_the_plate", 13),
        ("libero_spatial/pick_up_the_black_bowl_on_the_ramekin_and_place_it_on_the_plate", 18),  # It leans.
        ("libero_object/pick_up_the_bbq_sauce_and_place_it_in_the_basket", 16),  # It is seen from close by.
    ],
)
def test_without_masks_things_are_told_from_the_hand_and_from_each_other(libero, task, seed):
    result = hwm.run(task, seed=seed, perception="rgbd", timeout=100)
    assert result.success and all(step["ok"] for step in result.steps), result.failure


def test_a_bowl_is_led_out_from_under_an_open_drawer(libero):
    result = hwm.run("libero_goal/open_the_top_drawer_and_put_the_bowl_inside", seed=15, perception="rgbd")
    assert result.success, result.failure


def test_a_drawer_that_only_starts_at_zero_is_shut_by_hand(libero, bddl):
    result = hwm.run(
        str(bddl("(In butter_1 wooden_cabinet_1_top_region)", "(Close wooden_cabinet_1_top_region)"))
    )
    assert result.success and [step["action"].split()[0] for step in result.steps] == ["(open", "(close"]


def test_an_episode_ends_as_soon_as_mujoco_resets_itself(libero):
    task = "libero_10/STUDY_SCENE1_pick_up_the_book_and_place_it_in_the_back_compartment_of_the_caddy"
    with pytest.warns(hwm.HwmWarning, match="unstable at step 1"):
        assert not hwm.run(task, seed=18).success
    assert hwm.run(task, seed=0).success
