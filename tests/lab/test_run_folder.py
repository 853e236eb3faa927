import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

import hwm
from hwm.files.bundled import bundled_folder
from hwm.records.pictures.panels import MOST_PANELS, _choose
from hwm.records.pictures.video import write_video
from hwm.records.replay import replay
from hwm.records.result import write_records
from hwm.records.run_folder import claimed_folder
from hwm.records.thoughts import read_thoughts
from hwm.records.trajectory import trajectory_of


@pytest.fixture(scope="module")
def saved(result: hwm.Result, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return result.save(tmp_path_factory.mktemp("run"))


def test_the_folder_has_the_documented_files_and_arrays(saved: Path) -> None:
    files = {"result.json", "trajectory.npz", "plan.pddl", "layout.json", "storyboard.png", "report.html"}
    assert {file.name for file in saved.iterdir()} - {"view.html"} == files | {"inputs", "thoughts.json"}
    document, arrays = json.loads((saved / "result.json").read_text()), np.load(saved / "trajectory.npz")
    rows = len(arrays["time"])
    assert arrays["time"][-1] == pytest.approx(document["timing"]["simulated_s"])
    assert (arrays["joints"].shape, arrays["commands"].shape) == ((rows, 7), (rows, 8))
    assert (arrays["gripper_pose"].shape, arrays["object_poses"].shape) == ((rows, 7), (rows, 2, 7))
    for name, pose in zip(arrays["object_names"], arrays["object_poses"][-1], strict=True):
        assert pose[:3] == pytest.approx(document["objects"][name]["position"])
    b = arrays["object_poses"][:, list(arrays["object_names"]).index("b"), :3]
    assert np.linalg.norm(b - arrays["gripper_pose"][:, :3], axis=1)[b[:, 2].argmax()] < 0.03


def test_nothing_that_format_1_had_has_gone(saved: Path, sample: Path) -> None:
    then, now = (json.loads((folder / "result.json").read_text()) for folder in (sample, saved))
    assert then.keys() <= now.keys() and then["timing"].keys() <= now["timing"].keys()
    assert then["steps"][0].keys() <= now["steps"][0].keys()
    assert set(np.load(sample / "trajectory.npz")) <= set(np.load(saved / "trajectory.npz"))


@pytest.mark.parametrize("version", ["format1", "format2", "format3"])
def test_the_frozen_sample_still_replays(sample: Path, version: str) -> None:
    assert replay(sample.with_name(version)).comparison()["position_error"] < 0.005


def test_the_frozen_thoughts_still_open(sample: Path) -> None:
    thoughts = read_thoughts(sample.with_name("format3"))
    assert any("grasp" in thought.caption for thought in thoughts)


def test_the_report_needs_no_other_file(saved: Path) -> None:
    page = (saved / "report.html").read_text()
    links = set(re.findall(r'(?:src|href)="([^"]*)"', page))
    assert all(link.startswith("data:") for link in links - {"view.html"})
    assert "://" not in page and "goal reached" in page


def test_an_earlier_run_is_never_overwritten(saved: Path, result: hwm.Result) -> None:
    before = (saved / "result.json").stat().st_mtime_ns
    with pytest.raises(hwm.InputError, match="already holds a run"):
        result.save(saved)
    assert (saved / "result.json").stat().st_mtime_ns == before


@pytest.mark.parametrize(("out", "winners"), [(None, 8), ("same", 1)])
def test_of_eight_claims_at_once_no_two_get_one_folder(
    out: str | None, winners: int, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def claim(_: int) -> Path | None:
        try:
            with claimed_folder(out, "../../a name", 0) as folder:
                (folder / "inputs/domain.pddl").touch()
                return folder.resolve()
        except hwm.InputError:
            return None

    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        folders = [folder for folder in pool.map(claim, range(8)) if folder]
    assert len(folders) == len(set(folders)) == winners
    assert all(folder.is_relative_to(tmp_path) for folder in folders)


def test_a_disturbed_and_noisy_run_replays_exactly(pair: hwm.Task, tmp_path: Path) -> None:
    result = hwm.run(pair, predictor="sampled", disturb=["drop", "undo"], action_noise=0.003)
    write_records(result, tmp_path)
    again = replay(tmp_path)
    assert result.disturbances and again.comparison()["reproduced"]
    assert np.array_equal(again.replayed["object_poses"], again.recorded["object_poses"])


def test_a_folder_replays_without_the_meshes_robot_and_shapes_that_it_came_from(
    sample: Path, tmp_path: Path
) -> None:
    source = Path(shutil.copytree(sample / "inputs", tmp_path / "source/task"))
    shutil.copytree(bundled_folder("assets") / "robots", source.parent / "robots")
    shutil.copy(next(bundled_folder("domains").glob("*/meshes/*.obj")), source.parent / "thing.obj")
    (source / "problem.toml").write_text(
        "[objects.a]\nshape = 'slab'\nsize = [0.05, 0.05, 0.02]\n"
        "[objects.rock]\nfile = '../thing.obj'\nsize = [0.03, 0.03, 0.03]\nposition = [0.7, 0.45]\nfixed = true\n"
    )
    shapes = {"slab": lambda size: hwm.Shape("slab", size, (hwm.Part("box", size),))}
    task = hwm.load(source / "domain.pddl", source / "problem.pddl", shapes=shapes)
    result = hwm.run(task, predictor="sampled", robot=source.parent / "robots/iiwa.toml")
    write_records(result, tmp_path / "run")
    shutil.rmtree(source.parent)
    assert result.steps and replay(tmp_path / "run").comparison()["position_error"] == 0
    assert set(result.trajectory["object_names"]) == set(result.objects) == {"a", "b", "rock"}


@pytest.mark.parametrize("name", ["result.json", "trajectory.npz", "layout.json"])
def test_a_damaged_file_is_named(name: str, sample: Path, tmp_path: Path) -> None:
    file = Path(shutil.copytree(sample, tmp_path / "run")) / name
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(hwm.InputError, match=name):
        replay(file.parent)


def test_a_row_that_was_cut_off_is_left_out(result: hwm.Result) -> None:
    scene, trace = result._episode.layout.scene, result._episode.trace
    arrays = trajectory_of(scene, replace(trace, time=trace.time[:-1], travel=trace.travel[:-1]))
    assert len(arrays["joints"]) == len(arrays["object_poses"]) == len(trace.time) - 1


def test_a_long_run_is_pictured_from_end_to_end_with_its_mishaps(result: hwm.Result) -> None:
    moments = []
    for lap in range(63):
        motion_plans = {
            moment.motion_plan: replace(moment.motion_plan) for moment in result._pictures.moments
        }
        moments += [
            replace(m, step=2 * lap + m.step, motion_plan=motion_plans[m.motion_plan])
            for m in result._pictures.moments
        ]
    moments[100] = replace(moments[100], trouble="slip")
    chosen = _choose(moments, MOST_PANELS)
    assert len(chosen) == MOST_PANELS and moments[100] in chosen
    assert (chosen[0].step, chosen[-1].step) == (1, 126)


def test_the_video_plays(result: hwm.Result, tmp_path: Path) -> None:
    opening = {**result.trajectory, "time": result.trajectory["time"][:7]}
    write_video(tmp_path / "a.mp4", result._episode.layout.scene, opening, result.to_dict())
    command = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        "-i",
        tmp_path / "a.mp4",
        *["-f", "rawvideo", "-pix_fmt", "gray", "-"],
    ]
    raw = subprocess.run(command, capture_output=True, check=True).stdout
    frames = np.frombuffer(raw, np.uint8).reshape(-1, 480, 640).astype(int)
    assert len(frames) > 20 and np.abs(frames[0] - frames[5])[:400].max() > 40
