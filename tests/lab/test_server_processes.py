"""The interpreters of LIBERO and KinDER: which are run, and that none is waited for without end."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hwm.bridges import process, sessions
from hwm.bridges.kinder import simulator
from hwm.bridges.libero import install
from hwm.bridges.libero.suites import interpreter
from hwm.bridges.sessions import SessionClient, Spare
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


HOARDER = """
import os, signal
class start:
    def __init__(self, folder):
        self.kept = []
    def keep(self, size):
        self.kept.append(b"x" * size)
        return os.getpid()
    def interrupt(self):
        os.kill(os.getppid(), signal.SIGINT)
        signal.pause()
"""


@pytest.fixture
def spare(tmp_path):
    (tmp_path / "hoarder").mkdir()
    (tmp_path / "hoarder" / "start.py").write_text(HOARDER)
    spare = Spare(lambda python: SessionClient("It", python, tmp_path / "hoarder", ""))
    yield spare
    spare._swap()


def test_after_an_interrupt_in_a_call_the_next_episode_gets_a_new_server(spare):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
    with pytest.raises(KeyboardInterrupt), spare.borrowed(Path(sys.executable)) as client:
        first = client.call("keep", 0)
        client.call("interrupt")
    signal.signal(signal.SIGINT, usual)
    with spare.borrowed(Path(sys.executable)) as client:
        assert client.call("keep", 0) != first


def test_a_server_is_used_again_until_it_has_grown_too_large(spare, monkeypatch):
    monkeypatch.setattr(sessions, "_MOST_MEMORY", 100_000_000)
    pids = []
    for _ in range(3):
        with spare.borrowed(Path(sys.executable)) as client:
            pids.append(client.call("keep", 60_000_000))
    assert pids[0] == pids[1] != pids[2]
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)
