"""Adding to an export keeps what the user put there, and leaves one convention throughout."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hwm.files.video import read_video

pandas = pytest.importorskip("pandas")
pyarrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
CAMERAS = ["observation.images.agentview", "observation.images.robot0_eye_in_hand"]


def document(file):
    return json.loads(file.read_text())


def edit(file, **keys):
    file.write_text(json.dumps(document(file) | keys))


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def masks(file):
    return {name: mask.asstr()[()].tolist() for name, mask in file["mask"].items()}


def cameras(folder):
    return [
        name
        for name, each in document(folder / "meta/info.json")["features"].items()
        if each["dtype"] == "video"
    ]


def largest_step(rows):
    return np.abs(np.diff(np.stack(rows), axis=0)).max()


@pytest.mark.parametrize("version", [1, 2])
def test_a_robomimic_file_keeps_what_the_user_added(add, sample, version):
    out = sample(version) / "demos.hdf5"
    with h5py.File(out, "r+") as file:
        del file["mask"]
        file["mask/train"], file["mask/valid"] = np.array([b"demo_4"]), np.array([b"demo_0"])
        file["mask/best"] = np.array([b"demo_0", b"demo_7"])  # The second has been deleted.
        file["data/demo_4/actions"], file["notes/text"] = np.zeros((5, 7)), "mine"
        file["data/demo_4"].attrs["num_samples"], file["data/demo_0/obs/depth"] = 5, np.ones(3)
        for place in ("/", "data", "data/demo_0", "mask/train"):
            file[place].attrs["mine"] = place
        arguments = json.loads(file["data"].attrs["env_args"])
        arguments["env_kwargs"]["max_episode_steps"] = 500
        file["data"].attrs["env_args"] = json.dumps(arguments)
    out.chmod(0o640)
    (link := out.with_name("link.hdf5")).symlink_to(out)

    assert add(link, 3) == 0
    assert link.is_symlink() and out.stat().st_mode & 0o777 == 0o640
    with h5py.File(out) as file:
        assert masks(file) == {
            "train": ["demo_4", "demo_8"],
            "valid": ["demo_0", "demo_9"],
            "best": ["demo_0", "demo_7"],
        }
        assert all(file[place].attrs["mine"] == place for place in ("/", "data", "data/demo_0", "mask/train"))
        assert file["notes/text"][()] == b"mine" and "depth" in file["data/demo_0/obs"]
        assert json.loads(file["data"].attrs["env_args"]) == arguments
        assert file["data"].attrs["total"] == sum(len(demo["actions"]) for demo in file["data"].values())


@pytest.mark.parametrize("version", [1, 2])
def test_a_lerobot_folder_keeps_what_the_user_added(add, sample, version):
    out = sample(version) / "lerobot"
    info, splits = document(out / "meta/info.json"), {"train": "0:0", "test": "0:1"}
    features = info["features"] | {"reward": {"dtype": "float64", "shape": [1], "names": None}}
    edit(out / "meta/info.json", splits=splits, robot_type="mine", licence="MIT", features=features)
    edit(out / "meta/stats.json", reward={"mean": [0.5]})
    pandas.DataFrame({"task_index": [0, 1]}, ["stack them", "other"]).to_parquet(out / "meta/tasks.parquet")
    for folder, name in (("data", "reward"), ("meta/episodes", "grade")):
        table = parquet.read_table(file := out / folder / "chunk-000/file-000.parquet")
        parquet.write_table(table.append_column(name, pyarrow.array([0.5] * len(table))), file)
    (out / "data/file-001.txt").write_text("mine")

    assert add(out, 2) == 0
    after = document(out / "meta/info.json")
    assert (after["splits"], after["robot_type"], after["licence"]) == (splits, "mine", "MIT")
    assert "reward" in after["features"] and document(out / "meta/stats.json")["reward"] == {"mean": [0.5]}
    assert list(pandas.read_parquet(out / "meta/tasks.parquet").index) == ["stack them", "other"]
    rows = pandas.read_parquet(out / "meta/episodes")
    assert rows["grade"][0] == 0.5 and list(rows["tasks"][1]) == ["stack them"]
    first, second = map(parquet.read_table, sorted(out.glob("data/*/*.parquet")))
    assert first.schema == second.schema and set(first["reward"].to_pylist()) == {0.5}
    assert (out / "data/file-001.txt").read_text() == "mine"


def test_a_robomimic_file_of_format_1_gets_the_conventions_of_new_episodes(add, sample):
    out = sample(1) / "demos.hdf5"
    with h5py.File(out) as file:
        before = {key: file["data/demo_0"][key][()] for key in ("actions", "obs/robot0_eef_quat")}
    assert largest_step(before["obs/robot0_eef_quat"]) > 1
    assert add(out, 2) == 0
    with h5py.File(out) as file:
        old, new = (demo["obs"] for demo in file["data"].values())
        assert old.keys() == new.keys() and (file["data/demo_0/actions"][()] == before["actions"]).all()
        assert (np.abs(old["robot0_eef_quat"]) == np.abs(before["obs/robot0_eef_quat"])).all()
        assert old["agent_pos"][0] == pytest.approx(new["agent_pos"][0], abs=1e-3)
        for seen in (old, new):
            assert largest_step(seen["robot0_eef_quat"]) < 0.2 and largest_step(seen["agent_pos"]) < 0.4
            assert (np.sum(seen["keyframe"][:, 3:7] * seen["robot0_eef_quat"], axis=1) > 0).all()


@pytest.mark.parametrize("option", ["", "--keyframe-images"])
def test_so_does_a_lerobot_folder(add, sample, option):
    old = sample(1)
    out, wanted = old / "lerobot", CAMERAS + ["observation.images.keyframe"] * bool(option)
    assert add(out, 2, option) == add(old / "demos.hdf5", 2) == 0
    frames = pandas.read_parquet(out / "data")
    with h5py.File(old / "demos.hdf5") as file:
        for column, key in (
            ("observation.state", "obs/agent_pos"),
            ("keyframe", "obs/keyframe"),
            ("action", "actions"),
        ):
            expected = np.concatenate([demo[key] for demo in file["data"].values()])
            assert np.stack(frames[column]) == pytest.approx(expected, abs=1e-5)
    assert cameras(out) == wanted and {folder.name for folder in (out / "videos").iterdir()} == set(wanted)
    assert len(list(out.rglob("*keyframe/chunk-000/file-000.mp4"))) == 1
    assert document(out / "meta/info.json")["splits"] == {"train": "0:2"}
    first, second = map(parquet.read_schema, sorted(out.glob("meta/episodes/*/*")))
    assert first == second


def test_a_state_that_jumped_in_format_1_is_mended(add, sample):
    out = sample(1) / "lerobot"
    table = pandas.read_parquet(file := out / "data/chunk-000/file-000.parquet")
    turns = Rotation.from_euler("z", np.linspace(0, 4, len(table))[:, None]) * Rotation.from_rotvec(
        [np.pi, 0, 0]
    )
    states, vectors = np.stack(table["observation.state"]), turns.as_rotvec()
    states[:, 3:6] = vectors * np.sign(vectors[:, :1])
    table.assign(**{"observation.state": list(states)}).to_parquet(file)
    assert largest_step(states) > 6 and add(out, 1) == 0
    mended = np.stack(pandas.read_parquet(file)["observation.state"])[:, 3:6]
    assert (
        largest_step(mended) < 0.1 and (Rotation.from_rotvec(mended) * turns.inv()).magnitude().max() < 1e-5
    )


def test_an_upgrade_that_is_killed_at_any_step_ends_as_one_that_is_not(add, sample, monkeypatch, tmp_path):
    old = sample(1) / "lerobot"
    out, before, killed, replace_file = (
        shutil.copytree(old, tmp_path / "whole"),
        contents(old),
        [],
        os.replace,
    )

    def watched(source, target):
        """A copy of the folder is what a kill at this moment would leave."""
        killed.append(shutil.copytree(out, tmp_path / f"killed-{len(killed)}"))
        replace_file(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", watched)
        assert add(out, 1) == 0
    assert len(killed) > 10
    for folder in killed:
        if (folder / "meta/info.json").exists():  # Otherwise LeRobot cannot open it.
            assert before.items() <= contents(folder).items()
        assert add(folder, 1) == 0 and contents(folder) == contents(out)


def test_what_a_killed_export_of_format_1_left_is_taken_up(add, sample):
    old = sample(1)
    (old / "new.hdf5.parts").mkdir()
    (old / "demos.hdf5").rename(old / "new.hdf5.parts/1000000.h5")
    (old / "new.hdf5.parts/notes.txt").write_text("mine")
    for name in ("info.json", "stats.json", "tasks.parquet"):
        (old / "lerobot/meta" / name).unlink()
    assert add(old / "new.hdf5", 2) == add(old / "lerobot", 2) == 0
    with h5py.File(old / "new.hdf5") as file:
        assert max(largest_step(demo["obs/robot0_eef_quat"]) for demo in file["data"].values()) < 0.2
    assert os.listdir(old / "new.hdf5.parts") == ["notes.txt"]
    assert document(old / "lerobot/meta/info.json")["splits"] == {"train": "0:2"}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["demos.hdf5", "lerobot"])
def test_an_export_of_something_else_is_refused_and_untouched(add, sample, version, name):
    folder = sample(version)
    before = contents(folder)
    assert add(folder / name, 2, task="blocks/tower-4") == 2
    assert add(folder / name, 2, "--image-size 18") == add(folder / name, 2, "--robot iiwa") == 2
    assert contents(folder) == before


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "name", ["meta/info.json", "meta/episodes/chunk-000/file-000.parquet", "meta/hwm.json"]
)
@pytest.mark.parametrize("text", ["{", '{"format": 1}'])
def test_a_damaged_folder_is_refused_and_untouched(add, sample, version, name, text):
    out = sample(version) / "lerobot"
    (out / name).write_text(text)
    before = contents(out)
    assert add(out, 2) == 2 and contents(out) == before


def test_quantiles_are_over_all_frames(add, tower, tmp_path):
    out, dark = tmp_path / "set", tower.observations["agentview_image"] // 4
    other = replace(
        tower, actions=tower.actions / 4 + 0.5, observations={**tower.observations, "agentview_image": dark}
    )
    assert add(out, 1) == add(out, 2, demo=other) == 0
    stats, actions = document(out / "meta/stats.json"), np.vstack([tower.actions, other.actions])
    pixels = np.vstack([tower.observations["agentview_image"], dark]).reshape(-1, 3) / 255
    for share in (1, 10, 50, 90, 99):
        assert stats["action"][f"q{share:02d}"] == pytest.approx(
            np.percentile(actions, share, axis=0), abs=1e-6
        )
        expected = np.percentile(pixels, share, axis=0, method="inverted_cdf")
        assert np.ravel(stats[CAMERAS[0]][f"q{share:02d}"]) == pytest.approx(expected, abs=1 / 255)
    assert np.ravel(stats[CAMERAS[0]]["std"]) == pytest.approx(pixels.std(axis=0))


def test_the_imagined_keyframe_is_a_camera_only_if_asked_for(add, tmp_path):
    assert add(tmp_path / "plain", 1) == 0 and cameras(tmp_path / "plain") == CAMERAS
    assert add(tmp_path / "plain", 2, "--keyframe-images") == 2
    assert add(tmp_path / "asked", 1, "--keyframe-images") == add(tmp_path / "asked", 2) == 0
    assert len(list(Path(tmp_path, "asked/videos/observation.images.keyframe").rglob("*.mp4"))) == 2


def test_videos_with_odd_sides_have_the_size_that_is_stated(add, tower, tmp_path):
    odd = {
        key: values[:, :15, :13] if values.ndim == 4 else values for key, values in tower.observations.items()
    }
    assert add(tmp_path / "set", 1, demo=replace(tower, observations=odd)) == 0
    frames = read_video(tmp_path / f"set/videos/{CAMERAS[0]}/chunk-000/file-000.mp4")
    assert document(tmp_path / "set/meta/info.json")["features"][CAMERAS[0]]["shape"] == [*frames.shape[1:]]
    assert np.abs(frames - odd["agentview_image"].astype(float)).mean() < 4
