"""An export of a BDDL task has the conventions of LIBERO's demonstrations, and of LeRobot's evaluation."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from hwm.bench.episode_spec import EpisodeSpec
from hwm.bench.suites import case_of
from hwm.bridges.libero.bddl import read_bddl
from hwm.bridges.libero.osc import PoseControl, sustained_signs
from hwm.bridges.libero.sentences import sentence_of
from hwm.bridges.libero.suites import STEP_LIMITS, suite_files
from hwm.data.export.lerobot import LeRobotFolder
from hwm.data.export.robomimic import RobomimicFile
from hwm.data.export.subject import Subject
from hwm.episode.settings import Settings
from hwm.files.video import read_video
from hwm.robot.robot_file import load_robot
from hwm.world.protocols import SQUEEZE, Command

pandas = pytest.importorskip("pandas")
BENCHMARK = """
import sys, json, pathlib
sys.path.append(sys.argv[1])
from libero_server.start import _configure
_configure(pathlib.Path.cwd())
sys.modules["torch"] = type(sys)("torch")  # It is not installed, and only stored states need it.
from libero.libero.benchmark import task_maps
sentences = {f"{suite}/{name}": task.language for suite in task_maps for name, task in task_maps[suite].items()}
pathlib.Path("sentences.json").write_text(json.dumps(sentences))
"""


def grip(load, sustained):
    """The signs and the gaps as the hand waits, narrows, carries a thing `load` wide, and lets go."""
    robot, set_point, signs, gaps = load_robot(), 0.08, [], []
    control = PoseControl(robot, sustained)
    for wanted in np.repeat([0.08, 0.06, SQUEEZE, 0.08], 20):
        gaps.append(max(set_point, load))
        signs.append(control.action(Command(robot.home, wanted), robot.home, np.zeros(7), gaps[-1])[-1])
        set_point = np.clip(set_point - 0.01 * signs[-1], 0, 0.08)
    return np.array(signs), np.array(gaps)


@pytest.mark.parametrize("load", [0.004, 0.025, 0.05])
def test_the_gripper_is_1_while_it_carries(load):
    signs, _ = grip(load, sustained=True)
    assert signs.tolist() == [-1] * 20 + [1] * 2 + [0] * 18 + [1] * 20 + [-1] * 20
    assert (sustained_signs(*grip(load, sustained=False)) == signs).all()


def test_each_stock_task_has_the_benchmarks_sentence(libero, bddl, tmp_path):
    far = Path(__file__).parents[2] / "hwm/bridges/libero"
    environment = {"MUJOCO_GL": "osmesa", **os.environ}
    subprocess.run([libero, "-I", "-c", BENCHMARK, far], check=True, env=environment, cwd=tmp_path)
    files = {f"{suite}/{file.stem}": file for suite in STEP_LIMITS for file in suite_files(suite)}
    sentences = json.loads((tmp_path / "sentences.json").read_text())
    assert {name: sentence_of(read_bddl(file)) for name, file in files.items()} == sentences
    name = next(name for name in files if name.startswith("libero_spatial"))
    assert sentence_of(read_bddl(shutil.copyfile(files[name], tmp_path / "copy.bddl"))) == sentences[name]
    assert sentence_of(read_bddl(bddl())) == "put the butter in the drawer"


def test_an_export_of_format_1_is_turned_renamed_and_reworded(libero, tmp_path):
    """The stored sample stands in for one of LIBERO's, whose pictures may not be passed on."""
    task, words = suite_files("libero_spatial")[0], "put b on a and put c on b"
    subject = Subject.of(EpisodeSpec(case_of(str(task), None), Settings()), 16)
    title = f"{task.name} ({hashlib.sha256(task.read_bytes()).hexdigest()[:8]}) with panda at 16 pixels"
    old = Path(shutil.copytree(Path(__file__).parents[1] / "learning/format1", tmp_path / "old"))
    about = json.loads((old / "lerobot/meta/hwm.json").read_text())
    (old / "lerobot/meta/hwm.json").write_text(
        json.dumps(about | {"source": title, "words": subject.bddl.language})
    )
    tasks = pandas.read_parquet(old / "lerobot/meta/tasks.parquet")
    tasks.rename(index={words: subject.bddl.language}).to_parquet(old / "lerobot/meta/tasks.parquet")
    with h5py.File(old / "demos.hdf5", "r+") as file:
        file.attrs["hwm_source"] = title
        file["data/demo_0"].attrs["ep_meta"] = json.dumps({"lang": subject.bddl.language})
        played = file["data/demo_0/actions"][:, -1]
    video = "lerobot/videos/observation.images.{}/chunk-000/file-000.mp4"
    before = read_video(old / video.format("robot0_eye_in_hand")).astype(float)

    LeRobotFolder(old / "lerobot", subject).close()
    RobomimicFile(old / "demos.hdf5", subject).close()
    sentence = task.stem.replace("_", " ")
    assert sorted(os.listdir(old / "lerobot/videos")) == [
        "observation.images.image",
        "observation.images.image2",
    ]
    assert np.abs(read_video(old / video.format("image2")) - before[:, ::-1, ::-1]).mean() < 4
    assert list(pandas.read_parquet(old / "lerobot/meta/tasks.parquet").index) == [sentence]
    with h5py.File(old / "demos.hdf5") as file:
        assert json.loads(file["data/demo_0"].attrs["ep_meta"])["lang"] == sentence
        assert (file["data/demo_0/played_gripper"][()] == played).all()
