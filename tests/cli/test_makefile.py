"""What `make demo` asks of pip, which is a mock here."""

import configparser
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYTHON = """#!/bin/sh
echo "$*" >> calls
case "$*" in *"pip show"*) exit $LACKS_TORCH ;; *--index-url*) exit $INDEX_FAILS ;; esac
"""


def make(*arguments, system="Linux", lacks_torch=1, index_fails=0):
    """The ending, and each `pip install`."""
    for name in ("Makefile", "constraints.txt", "setup.cfg"):
        shutil.copy(ROOT / name, name)
    (folder := Path(".venv/bin").absolute()).mkdir(parents=True)
    for name, text in {
        "python": PYTHON,
        "hwm": "#!/bin/sh\necho ran",
        "uname": f"#!/bin/sh\necho {system}",
    }.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    variables = {"LACKS_TORCH": str(lacks_torch), "INDEX_FAILS": str(index_fails)}
    variables["PATH"] = f"{folder}:{os.environ['PATH']}"
    done = subprocess.run(["make", "-s", "demo", *arguments], env=variables, capture_output=True, text=True)
    return done, [line for line in Path("calls").read_text().splitlines() if "pip install" in line]


@pytest.mark.parametrize("index_fails", [0, 1])
def test_linux_tries_the_cpu_build_once_and_says_if_it_cannot(index_fails):
    done, (torch, rest) = make(index_fails=index_fails)
    assert (
        "--retries 0" in torch and "download.pytorch.org/whl/cpu torch==" in torch and torch.endswith("+cpu")
    )
    assert rest.endswith("-c constraints.txt -e .") and "index" not in rest
    assert done.stdout.endswith("ran\n") and ("Could not get the small" in done.stdout) == bool(index_fails)


@pytest.mark.parametrize("case", [{"system": "Darwin"}, {"lacks_torch": 0}])
def test_no_index_is_asked_where_there_is_no_need(case):
    done, (only,) = make(**case)
    assert only.endswith("-e .") and done.stdout.endswith("ran\n")


def test_an_index_that_was_named_is_not_passed_over():
    done, (only,) = make("TORCH_INDEX=file:///mirror", index_fails=1)
    assert done.returncode and "--index-url file:///mirror torch==" in only


@pytest.mark.parametrize("minor", [10, 14])
def test_a_python_that_the_libraries_lack_is_refused_before_anything_is_installed(minor):
    for name in ("Makefile", "constraints.txt", "setup.cfg"):
        shutil.copy(ROOT / name, name)
    Path("sitecustomize.py").write_text(f"import sys; sys.version_info = (3, {minor}, 0)")
    command = ["make", "-s", "demo", f"PYTHON={sys.executable} -B"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True)
    assert done.returncode and "3.11, 3.12 or 3.13" in done.stderr and not Path(".venv").exists()


@pytest.mark.parametrize(
    ("name", "broken"), [("h5py", "3.10.0"), ("opencv-python-headless", "4.10.0.82"), ("matplotlib", "3.8.3")]
)
def test_no_version_is_allowed_that_fails_with_numpy_2(name, broken):
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    (own,) = (
        each for each in map(Requirement, config["options"]["install_requires"].split()) if each.name == name
    )
    assert broken not in own.specifier
