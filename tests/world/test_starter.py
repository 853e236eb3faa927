"""The files that `hwm init` writes."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from hwm.errors import InputError
from hwm.robot.robot_file import load_robot
from hwm.tasks.catalogue import locate_problem
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.tasks.starter import write_starters

FORMAT1 = Path(__file__).with_name("format1")


def copied(tmp_path, files):
    return [
        Path(shutil.copy(file, tmp_path / name))
        for file, name in zip(files, ("d.pddl", "p.pddl"), strict=True)
    ]


def bodies(files):
    return set(lay_out(load_problem(*files), load_robot(), np.random.default_rng(0)).scene.bodies)


def test_starters_for_a_familiar_domain_are_ready_to_run(tmp_path):
    files = copied(tmp_path, locate_problem("blocks/tower-3"))
    assert write_starters(*files) == [tmp_path / "binding.toml", tmp_path / "p.toml"]
    assert bodies(files) == {"table", "a", "b", "c"}


def test_the_commented_scene_is_valid_too(tmp_path):
    files = copied(tmp_path, locate_problem("blocks/tower-3"))
    scene = write_starters(*files)[1]
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", scene.read_text())
    scene.write_text(text)
    assert bodies(files) == {"table", "a", "b", "c", "wall", "mark"}


def test_starters_for_an_unfamiliar_domain_load_with_a_warning(tmp_path):
    files = copied(tmp_path, (FORMAT1 / "domain.pddl", FORMAT1 / "problem.pddl"))
    binding, _ = write_starters(*files)
    assert '# "(at ?x ?y)" = "on ?x ?y"  # item, place' in binding.read_text()
    assert "no predicate is bound" in load_problem(*files).warnings[0]
    assert bodies(files) == {"table"}


def test_nothing_is_overwritten(tmp_path):
    domain, problem = copied(tmp_path, locate_problem("blocks/tower-3"))
    (binding,) = write_starters(domain)
    binding.write_text("# mine")
    assert write_starters(domain, problem) == [tmp_path / "p.toml"]
    assert write_starters(domain, problem) == [] and binding.read_text() == "# mine"


def test_the_bundled_folders_are_left_alone():
    with pytest.raises(InputError, match="copy the folder"):
        write_starters("blocks/tower-3")
