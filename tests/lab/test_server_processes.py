"""The interpreters of LIBERO and KinDER: which are run, and that none is waited for without end."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hwm.bridges import process
from hwm.bridges.kinder import simulator
from hwm.bridges.libero import install
from hwm.bridges.libero.suites import interpreter
from hwm.bridges.sessions import Spare
from hwm.errors import InputError

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture
def download(tmp_path, monkeypatch):
    """The current folder is someone else's, and has virtual environments in it."""
    for name in ("libero", "kinder"):
        python = tmp_path / f".venv-{name}" / "bin" / "python"
        python.parent.mkdir(parents=True)
        python.touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HWM_LIBERO", raising=False)
    return tmp_path


def test_libero_is_not_taken_from_the_current_folder(download):
    with contextlib.suppress(InputError):  # Where `make libero` has not been run.
        assert interpreter() == CHECKOUT / ".venv-libero/bin/python"


def test_libero_is_taken_from_where_the_user_says(download, monkeypatch):
    monkeypatch.setenv("HWM_LIBERO", ".venv-libero")
    assert interpreter() == download / ".venv-libero/bin/python"


def test_no_other_interpreter_is_taken_from_the_current_folder(download, monkeypatch):
    from hwm.cli.app import main

    started = []

    def note(self, library, python, *_):
        started.append(python.absolute())
        raise InputError("not started")

    monkeypatch.setattr(process.ServerProcess, "__init__", note)
    monkeypatch.delenv("HWM_KINDER", raising=False)
    monkeypatch.setattr(simulator, "_SPARE", Spare(simulator._SPARE._start))
    code = main(["check", "kinder/Shelf3D-o1"])
    own = CHECKOUT / ".venv-kinder/bin/python"
    assert (code, started) == (2, [own] * own.exists())


def test_pip_is_not_taken_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pip.py").write_text("open('ran', 'w')")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    with pytest.raises(InputError):
        install._from_wheels(Path("bare"))
    assert not Path("ran").exists()


@pytest.mark.parametrize("fault", ["os.close(1)", "print('a banner', flush=True)"])
def test_a_program_that_lives_on_without_answering_is_ended(monkeypatch, fault):
    monkeypatch.setattr(process, "_LAST_WORDS", 0.2)
    script = f"import os, time; print(os.getpid(), flush=True); {fault}; time.sleep(600)"
    with process.ServerProcess("It", Path(sys.executable), ["-c", script], "") as server:
        pid = server.answer()
        with pytest.raises(InputError, match="no answer that can be read"):
            server.answer()
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
