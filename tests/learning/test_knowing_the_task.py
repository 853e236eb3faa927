"""A data set knows its task by content, and only one command writes it at a time."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from hwm.cli.app import main
from hwm.data.demonstrations.collection import Collection, EpisodeSource
from hwm.data.exploration.collection import Exploration
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.traces import read_episodes

gymnasium = pytest.importorskip("gymnasium")
PROBLEM = """(define (problem pair) (:domain blocks) (:objects a b - block)
  (:init (hand-empty) (on-table a) (on-table b) (clear a) (clear b))
  (:goal (on b a)))
"""
SCENE = (
    '[objects.a]\nmass = 0.1\n[objects.stone]\nshape = "mesh"\nfile = "stone.obj"\nposition = [0.6, 0.3]\n'
)
STONE = "v 0 0 0\nv 0.04 0 0\nv 0 0.04 0\nv 0 0 0.04\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
KEYFRAMES = Path(__file__).parents[1] / "keyframes"


def write_task(folder):
    folder.mkdir()
    for name in ("domain.pddl", "binding.toml"):
        shutil.copy(bundled_folder("domains") / "blocks" / name, folder)
    for name, text in {"problem.pddl": PROBLEM, "problem.toml": SCENE, "stone.obj": STONE}.items():
        (folder / name).write_text(text)
    return folder


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def source(folder, problem="problem.pddl"):
    return EpisodeSource(str(folder / "domain.pddl"), str(folder / problem), images=False)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = write_task(tmp_path_factory.mktemp("recorded") / "one")
    assert list(Collection(source(folder), folder / "shown.h5", range(1)).run()) == [(0, 2)]
    return folder / "shown.h5"


@pytest.mark.parametrize(
    ("name", "old", "new", "part"),
    [
        ("problem.pddl", "(on b a)", "(on a b)", "problem"),
        ("problem.toml", "0.1", "0.2", "scene"),
        ("stone.obj", "v 0 0 0.04", "v 0 0 0.05", "scene"),
        ("domain.pddl", "put-down", "drop", "domain"),
        ("binding.toml", '"on ?x ?y"', '["on ?x ?y", "upright ?x"]', "binding"),
    ],
)
def test_another_task_of_the_same_name_is_refused(add, recorded, tmp_path, capsys, name, old, new, part):
    folder = write_task(tmp_path / "two")
    task, exports = f"{folder}/domain.pddl {folder}/problem.pddl", [tmp_path / "a.hdf5", tmp_path / "b"]
    assert [add(out, 1, task=task) for out in exports] == [0, 0]
    change(folder / name, old, new)
    assert [add(out, 2, task=task) for out in exports] == [2, 2]
    assert main(f"collect {task} --first-seed 0 --episodes 1 --out {recorded}".split()) == 2
    assert capsys.readouterr().err.count(f"in its {part}.") == 3


def test_the_same_task_saved_anew_is_taken(add, recorded, tmp_path):
    folder = write_task(tmp_path / "two")
    assert add(tmp_path / "a.hdf5", 1, task=f"{folder}/domain.pddl {folder}/problem.pddl") == 0
    change(folder / "problem.pddl", "(problem pair)", "(PROBLEM other)")
    change(folder / "problem.pddl", "(clear a) (clear b)", "(clear b)\n\t(clear a)")
    change(folder / "problem.toml", "stone.obj", "other.obj")
    for file in list(folder.iterdir()):
        comment = "; Mine.\n" if file.suffix == ".pddl" else "# Mine.\n"
        file.write_text(comment + file.read_text(), newline="\r\n")
        if file.stem in ("problem", "stone"):
            file.rename(file.with_stem("other"))
    assert Collection(source(folder, "other.pddl"), recorded, range(2)).todo == [1]
    assert add(tmp_path / "a.hdf5", 2, task=f"{folder}/domain.pddl {folder}/other.pddl") == 0


def test_an_export_of_format_1_takes_its_task_with_other_line_ends(add, sample, tmp_path):
    folder = shutil.copytree(bundled_folder("domains") / "blocks", tmp_path / "blocks")
    (folder / "domain.pddl").write_text((folder / "domain.pddl").read_text(), newline="\r\n")
    assert add(sample(1) / "demos.hdf5", 2, task=f"{folder}/domain.pddl {folder}/problems/tower-3.pddl") == 0


def test_trials_know_their_task_too(tmp_path):
    folder, out = write_task(tmp_path / "one"), tmp_path / "tried.h5"
    change(folder / "problem.pddl", "(on b a)", "(clear a)")  # Nothing is left to try.
    list(Exploration(source(folder), None, out, range(1)).run())
    change(folder / "problem.toml", "0.1", "0.2")
    with pytest.raises(InputError, match="in its scene"):
        Exploration(source(folder), None, out, range(1))


def test_a_data_set_without_a_fingerprint_is_known_by_its_episodes(recorded, tmp_path):
    folder = write_task(tmp_path / "two")
    with h5py.File(out := Path(shutil.copy(recorded, tmp_path)), "r+") as file:
        del file.attrs["fingerprint"]
    assert Collection(source(folder), out, range(2)).todo == [1]
    change(folder / "problem.pddl", "(on b a)", "(on a b)")
    with pytest.raises(InputError, match="other objects or another goal"):
        Collection(source(folder), out, range(2))


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_data_set_grows_and_keeps_what_the_user_added(tmp_path, version):
    folder, out = write_task(tmp_path / "one"), tmp_path / "pair.h5"
    with h5py.File(shutil.copyfile(KEYFRAMES / f"format{version}/pair.h5", out), "r+") as file:
        (episode,) = file["episodes"]
        places = ("splits/valid", "episodes/notes", f"episodes/{episode}/grade")
        file.update(dict.fromkeys(places, 7))
        file.attrs["licence"] = "MIT"
    assert list(Collection(source(folder), out, range(5, 6)).run()) == [(5, 2)]
    with h5py.File(out) as file:
        assert [file[place][()] for place in places] == [7, 7, 7] and file.attrs["licence"] == "MIT"
    assert len(read_demonstrations(out)) == len(read_episodes(out, atoms=False, names=True)) == 2
    change(folder / "problem.toml", "0.1", "0.2")
    with pytest.raises(InputError, match="in its scene"):
        Collection(source(folder), out, range(1))


def test_env_args_make_the_task_with_its_domain_binding_and_scene(add, tmp_path, monkeypatch):
    monkeypatch.chdir(write_task(tmp_path / "one"))
    os.rename("binding.toml", "meanings.toml")
    os.rename("problem.toml", "room.toml")
    files = "--binding meanings.toml --scene room.toml"
    assert add(tmp_path / "a.hdf5", 1, files, task="domain.pddl problem.pddl") == 0
    monkeypatch.chdir(tmp_path)
    with h5py.File("a.hdf5") as file:
        arguments = json.loads(file["data"].attrs["env_args"])
    assert Path(arguments["env_kwargs"]["binding"]).samefile("one/meanings.toml")
    with gymnasium.make(arguments["env_name"], **arguments["env_kwargs"]) as env:
        assert env.unwrapped.object_names == ("a", "b", "stone")


@pytest.mark.parametrize(
    ("kind", "commands"),
    [
        ("file", ["collect blocks/tower-3", "collect blocks/tower-3 --format robomimic", "train data.h5"]),
        ("file", ["bench blocks/tower-3", "collect blocks/tower-3 --format lerobot", "run blocks/tower-3"]),
        ("folder", ["bench blocks/tower-3", "collect blocks/tower-3 --format lerobot", "run blocks/tower-3"]),
    ],
)
def test_two_commands_cannot_write_one_out(add, tmp_path, monkeypatch, capsys, kind, commands):
    monkeypatch.chdir(tmp_path)
    name = "out.h5" if kind == "file" else "out"
    script = f"from hwm.files.locks import *\nwith locked_{kind}(Path('{name}')): print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        for command in commands:
            assert main([*command.split(), "--out", str(tmp_path / name)]) == 2
            assert "another hwm command is writing here" in capsys.readouterr().err
        other.kill()
    assert add(name, 1) == 0 and os.listdir() == [name]
