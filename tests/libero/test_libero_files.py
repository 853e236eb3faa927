"""What is read before LIBERO is started, and so needs none."""

import math
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

from hwm.bench.suites import find_cases
from hwm.bridges.libero.bddl import read_bddl
from hwm.bridges.libero.states import check_seed, stored_states
from hwm.bridges.libero.suites import step_limit
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder


def test_a_task_is_read(bddl):
    task = read_bddl(bddl())
    assert task.regions["wooden_cabinet_1_top_region"] == "wooden_cabinet_1"
    assert [atom.text for atom in task.goal] == ["(in butter_1 wooden_cabinet_1_top_region)"]
    assert task.language == "put the butter in the drawer"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_libero_gets_the_same_text_however_the_file_was_saved(bddl, encoding):
    file = bddl()
    clean, text = read_bddl(file).text, "; café\n" + file.read_text().upper()
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_bddl(file).text == clean


def test_angles_may_be_multiples_of_pi(bddl):
    assert f"(({-math.pi / 2} {math.tau}))" in read_bddl(bddl("3.14159 3.14159", "-np.pi/2 2*pi")).text


def test_two_lines_of_one_kind_both_reach_libero(bddl):
    file = bddl("butter_1 - butter", "butter_1 - butter butter_2 - butter")
    file.write_text(file.read_text().replace("(:init", "(:init (On butter_2 kitchen_table_middle)"))
    assert "(:objects butter_1 butter_2 - butter)" in read_bddl(file).text


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("3.14159 3.14159", "__import__ 0", 5, "not a number"),
        ("-0.1 0.1 -0.06 0.14", "0.1 0.1 -0.06 0.14", 6, "inside out"),
        ("-0.1 0.1 -0.06 0.14", "0.1 0.1", 6, "4 numbers"),
        ("(In butter_1", "(In buter_1", 14, "Did you mean 'butter_1'"),
        ("(And (In", "(Or (In", 14, "hwm takes And of"),
        ("Kitchen_Tabletop", "Kitchen_Table", 1, "libero_kitchen_tabletop_manipulation"),
        ("butter_1 - butter", "butter_1", 9, "has no kind"),
        ("(:regions", "(:region", 4, "Did you mean ':regions'"),
        ("(On butter_1 kitchen_table_middle)", "", 11, "no place at the start"),
    ],
)
def test_a_fault_is_placed(bddl, old, new, line, words):
    with pytest.raises(InputError) as caught:
        read_bddl(bddl(old, new))
    assert caught.value.line == line and words in str(caught.value)


def test_stored_states_are_read_from_beside_a_task(bddl):
    file, states = bddl(), np.arange(12.0).reshape(3, 4)
    assert stored_states(file) is None
    torch.save(states, file.with_suffix(".pruned_init"))
    assert np.array_equal(stored_states(file), states)
    with pytest.raises(InputError, match="only 3 stored states"):
        check_seed(file, states, 3)


def test_stored_states_are_read_as_libero_pro_keeps_them(bddl):
    file, states = bddl(), np.arange(12.0).reshape(3, 4)
    np.savez(file.with_suffix(".pruned_init.npz"), states=states)
    assert np.array_equal(stored_states(file), states)
    np.savez(file.with_suffix(".pruned_init.npz"), states=np.array([{}]))
    with pytest.raises(InputError, match="cannot be read"):
        stored_states(file)


def test_stored_states_run_no_code(bddl, tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with zipfile.ZipFile(bddl().with_suffix(".pruned_init"), "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(Maker()))
    with pytest.raises(InputError, match="mkdir"):
        stored_states(bddl())
    assert not (tmp_path / "made").exists()


def test_step_limits_follow_the_folder():
    folders = ("libero_spatial", "libero_10", "libero_10_swap", "libero_100", "mine")
    assert [step_limit(Path(folder, "a.bddl")) for folder in folders] == [220, 520, 520, 990, 990]


def test_the_long_tasks_are_a_suite():
    cases = find_cases([str(bundled_folder("assets") / "libero" / "long")])
    assert sorted(len(read_bddl(Path(case.source[0])).goal) for case in cases) == [3, 3, 3, 3, 4]


@pytest.mark.parametrize(
    "command", ["run TASK", "plan TASK", "bench libero_goal", "bench TASK", "run libero_10/a"]
)
def test_a_missing_set_up_says_what_to_do(bddl, command, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HWM_LIBERO", str(tmp_path / "nowhere"))
    words = [str(bddl()) if word == "TASK" else word for word in command.split()]
    assert main(words + ["--out", str(tmp_path / "out")] * (words[0] != "plan")) == 2
    assert "make libero" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
