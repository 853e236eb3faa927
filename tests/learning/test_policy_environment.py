"""`Manipulation-v0`, and the demonstrations that are exported for it."""

import json
import pickle

import h5py
import imageio_ffmpeg
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hwm
from hwm.cli.app import main
from hwm.data.export.demonstrating import demonstrate
from hwm.episode.settings import Settings
from hwm.keyframes.robomimic import find_keyframes

gymnasium = pytest.importorskip("gymnasium")
pandas = pytest.importorskip("pandas")
NAME, TASK = "hwm.gym:hwm/Manipulation-v0", "blocks/tower-3"


def collect(out, layout, episodes, more=""):
    return main(
        f"collect {TASK} --format {layout} --out {out} --episodes {episodes} --image-size 32 {more}".split()
    )


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    file = tmp_path_factory.mktemp("export") / "demos.hdf5"
    assert collect(file, "robomimic", 1) == collect(file, "robomimic", 2) == 0
    return file


def test_exported_actions_repeat_their_episode(exported):
    with h5py.File(exported) as file, gymnasium.make(NAME, task=TASK, image_size=32) as env:
        demo = file["data/demo_1"]
        assert demo.attrs["seed"] == 1_000_001 and len(file["data"]) == 2
        assert json.loads(demo.attrs["ep_meta"])["lang"] == "put b on a and put c on b"
        seen, info = env.reset(seed=int(demo.attrs["seed"]))
        for row, action in enumerate(demo["actions"]):
            assert not info["success"] and all((demo["obs"][key][row] == seen[key]).all() for key in seen)
            seen, reward, ended, _, info = env.step(action)
        assert info["success"] and reward == 1 and ended


def test_the_marks_say_where_the_hand_goes(exported):
    with h5py.File(exported) as file:
        demo = file["data/demo_0"]
        rows, seen = demo["keyframes"][()], demo["obs"]
        gaps = np.linalg.norm(seen["keyframe"][()][rows - 1, :3] - seen["robot0_eef_pos"][()][rows], axis=1)
        assert len(rows) == 12 and gaps.max() < 0.009
        assert json.loads(demo.attrs["steps"])[demo["step"][rows[3] - 1]] == "(stack b a)"
    assert len(find_keyframes(exported)["demo_0"]) > 4


def test_an_export_is_never_mixed_with_another_or_written_over_a_file(exported, tmp_path):
    assert collect(exported, "robomimic", 3, "--robot iiwa") == 2
    (tmp_path / "own").write_text("mine")
    assert collect(tmp_path / "own", "robomimic", 1) == collect(tmp_path, "lerobot", 1) == 2
    assert (tmp_path / "own").read_text() == "mine"


def test_lerobots_folder_has_the_same_episodes(exported, tmp_path):
    assert collect(tmp_path / "set", "lerobot", 1) == collect(tmp_path / "set", "lerobot", 2) == 0
    info, table = (
        json.loads((tmp_path / "set/meta/info.json").read_text()),
        pandas.read_parquet(tmp_path / "set/data"),
    )
    with h5py.File(exported) as file:
        actions = np.concatenate([demo["actions"] for demo in file["data"].values()])
        states = np.concatenate([demo["obs/agent_pos"] for demo in file["data"].values()])
    assert (np.stack(table["observation.state"]) == states).all()
    assert (np.stack(table["action"]) == actions).all() and table["index"].tolist() == [*range(len(actions))]
    assert (info["total_episodes"], info["total_frames"]) == (2, len(actions))
    film = info["video_path"].format(video_key="observation.images.agentview", chunk_index=0, file_index=1)
    assert (
        imageio_ffmpeg.count_frames_and_secs(tmp_path / "set" / film)[0]
        == (table["episode_index"] == 1).sum()
    )
    stats = json.loads((tmp_path / "set/meta/stats.json").read_text())["action"]
    assert stats["std"] == pytest.approx(actions.std(axis=0), abs=1e-5)


def test_a_goal_that_only_named_actions_reach_is_reached_by_their_motions():
    task = hwm.load("kitchen/one-dish")
    assert task.binding.symbolic_goals
    assert len(demonstrate(task, Settings(seed=100, lookahead=0), 16).actions) > 100


def test_a_policy_that_only_heads_for_the_guides_keyframe_builds_the_tower():
    with gymnasium.make(NAME, task=TASK, guide=True, image_size=32, max_episode_steps=600) as env:
        (seen, info), said, ended, late = env.reset(seed=100), [], False, False
        while not (ended or late):
            aim, turn = seen["keyframe"], Rotation.from_quat(seen["robot0_eef_quat"]).inv()
            way, turn = aim[:3] - seen["robot0_eef_pos"], (Rotation.from_quat(aim[3:7]) * turn).as_rotvec()
            if np.linalg.norm(way[:2]) > 0.03:  # Over whatever stands between.
                way[2] += 0.08
            grip = (1 if aim[7] == 0 else -1) * (np.linalg.norm(way) < 0.004 or not said)
            step = way * min(1, 0.02 / np.linalg.norm(way)) / 0.05
            seen, _, ended, late, info = env.step(np.r_[step, turn * 0.4, -1 if not said else grip])
            said.append(info["action"])
        assert seen in env.observation_space
    assert ended and [*dict.fromkeys(said)] == [
        "(pick-up b)",
        "(stack b a)",
        "(pick-up c)",
        "(stack c b)",
        "",
    ]


def test_an_action_moves_the_hand_by_its_scale_and_works_the_gripper():
    with gymnasium.make(NAME, task=TASK, image_size=16) as env:
        first, _ = env.reset(seed=0)
        for _ in range(10):
            seen, *_, info = env.step(np.array([0.1, -0.2, 0, 0, 0, 0.1, 1]))
    assert seen["robot0_eef_pos"] - first["robot0_eef_pos"] == pytest.approx([0.05, -0.1, 0], abs=0.005)
    turn = Rotation.from_quat(seen["robot0_eef_quat"]) * Rotation.from_quat(first["robot0_eef_quat"]).inv()
    assert turn.as_rotvec() == pytest.approx([0, 0, 0.5], abs=0.03)
    assert seen["robot0_gripper_qpos"][0] < 0.002 and not info["success"]


@pytest.mark.parametrize("name", [NAME, "hwm.gym:hwm/Task-v0"])
def test_both_are_pickled_and_run_side_by_side(name):
    env = gymnasium.make(name, task=hwm.load(TASK))
    first, _ = env.reset(seed=1)
    with env, pickle.loads(pickle.dumps(env)) as twin:
        again, _ = twin.reset(seed=1)
    several = gymnasium.make_vec(name, 2, "async", {"context": "spawn"}, task=hwm.load(TASK))
    try:
        both, _ = several.reset(seed=0)
        several.step(several.action_space.sample())
    finally:
        several.close()
    assert all((first[key] == again[key]).all() and (first[key] == both[key][1]).all() for key in first)


def test_the_hands_numbers_never_jump_as_it_turns():
    with gymnasium.make(NAME, task=TASK, image_size=16) as env:
        rows = [env.reset(seed=0)[0]]
        for step in range(150):  # One way and far back the other, with a wobble about the vertical.
            wobble, turn = 0.1 * np.cos(step), 0.15 if step < 50 else -0.15
            rows.append(env.step(np.array([0, 0, 0, wobble, wobble, turn, 0]))[0])
    quaternions, states = (np.array([row[key] for row in rows]) for key in ("robot0_eef_quat", "agent_pos"))
    assert np.abs(np.diff(quaternions, axis=0)).max() < 0.1 and np.abs(np.diff(states, axis=0)).max() < 0.3
    gaps = Rotation.from_rotvec(states[:, 3:6]) * Rotation.from_quat(quaternions).inv()
    assert gaps.magnitude().max() < 1e-5 and np.ptp(quaternions[:, 1]) > 1
