import importlib.util
import itertools
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from hwm.errors import InputError
from hwm.workers import private_ray
from hwm.workers.jobs import run_jobs
from hwm.workers.pool import WorkerDied, WorkerHung, WorkerUnfit


def work(job: int | str) -> object:
    if job == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if job == "hang":
        time.sleep(600)
    if job == "raise":
        raise InputError("bad", file="a.pddl", line=3)
    if job == "print":
        print("noise", flush=True)
        return os.write(1, b"more noise")
    if job == "surroundings":
        return sys.modules["ray"].util.get_node_ip_address(), os.getenv("HOME"), os.getenv("http_proxy")
    if job == "disk":
        raise OSError(28, "No space left on device")
    if job == "exit":
        os._exit(7)
    if job == "sys.exit":
        sys.exit(3)
    if job == "half an answer":
        os.write(int(sys.argv[1]), (1000).to_bytes(4) + b"cut short")
        os._exit(9)
    if job == "child":
        return subprocess.Popen(["sleep", "600"], start_new_session=True).pid
    if job == "folder":
        return os.getcwd(), importlib.util.find_spec("planted")
    if job == "threads":
        return os.environ["OMP_NUM_THREADS"]
    return os.getpid() if job == "pid" else job * job  # type: ignore[operator]


def is_running(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.fixture(params=[None, "local"], ids=["processes", "ray"])
def address(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> str | None:
    if request.param:
        pytest.importorskip("ray")
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    return request.param


def test_every_job_is_answered_though_workers_die_and_hang(address: str | None) -> None:
    jobs = [1, 2, "die", 3, "raise", "hang", "threads", 4]
    outcomes = dict(run_jobs(work, jobs, processes=2, ray_address=address, time_limit=2))
    assert [outcomes[n] for n in (1, 2, 3, 4, "threads")] == [1, 4, 9, 16, "1"]
    assert isinstance(outcomes["die"], WorkerDied)
    assert isinstance(outcomes["hang"], WorkerHung)
    assert isinstance(outcomes["raise"], InputError) and str(outcomes["raise"]) == "a.pddl:3: bad"


class Unloadable:
    """A function that a worker fails to load, by an exception or by its death."""

    def __init__(self, *call: object) -> None:
        self._call = call

    def __reduce__(self) -> tuple:
        return self._call[0], self._call[1:]


@pytest.mark.parametrize(
    ("function", "cause", "address"),
    [
        (Unloadable(importlib.import_module, "not_on_this_node"), "not_on_this_node", None),
        (Unloadable(os._exit, 5), "exit code 5", None),
        (work, "No space left", None),
        (Unloadable(importlib.import_module, "not_on_this_node"), "not_on_this_node", "local"),
    ],
)
def test_a_worker_that_is_not_set_up_is_no_jobs_outcome(function, cause: str, address: str | None) -> None:
    if address:
        pytest.importorskip("ray")
    with pytest.raises(WorkerUnfit, match=cause):
        next(run_jobs(function, ["disk"], processes=1, ray_address=address))


def test_workers_are_reused_and_end_with_the_iterator() -> None:
    outcomes: Iterator = run_jobs(work, itertools.repeat("pid"), processes=1)
    with closing(outcomes):  # type: ignore[type-var]
        (pid,) = {pid for _, pid in itertools.islice(outcomes, 5)}
        assert is_running(pid)
    assert not is_running(pid)


def test_a_busy_worker_ends_when_its_parent_is_killed() -> None:
    script = (
        "from test_workers import *\n"
        "for _, pid in run_jobs(work, ['pid', 'hang'], processes=1): print(pid, flush=True)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, stdout=subprocess.PIPE
    ) as parent:
        assert parent.stdout is not None
        pid = int(parent.stdout.readline())
        time.sleep(0.2)
        parent.kill()
    deadline = time.monotonic() + 10
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_running(pid)


def test_a_death_says_how() -> None:
    outcomes = dict(run_jobs(work, ["die", "exit", "sys.exit", "half an answer"], processes=1))
    assert all(isinstance(outcome, WorkerDied) for outcome in outcomes.values())
    assert "(signal 9)" in str(outcomes["die"]) and "(exit code 7)" in str(outcomes["exit"])


def test_a_worker_that_dies_while_idle_costs_no_job() -> None:
    outcomes: Iterator = run_jobs(work, ["pid", 3], processes=1)
    os.kill(next(outcomes)[1], signal.SIGKILL)
    time.sleep(0.5)
    assert list(outcomes) == [(3, 9)]


def start_script(folder: Path, text: str) -> subprocess.Popen[str]:
    """As from a terminal: in a process group of its own, and with Ctrl-C in force."""
    (folder / "script.py").write_text(
        f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
        f"from test_workers import *\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n{text}"
    )
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, folder / "script.py"], stdout=pipe, stderr=pipe, text=True, process_group=0
    )


def test_a_script_needs_no_guard_and_has_standard_output_to_itself(tmp_path: Path) -> None:
    text = "print('begin', flush=True)\nprint(list(run_jobs(work, ['print'], processes=1)))"
    out, err = start_script(tmp_path, text).communicate(timeout=60)
    assert (out, err) == ("begin\n[('print', 10)]\n", "noise\nmore noise")


@pytest.mark.parametrize("delay", [0.02, 1.0], ids=["starting", "working"])
def test_ctrl_c_ends_the_workers_quietly(tmp_path: Path, delay: float) -> None:
    text = (
        "def jobs():\n    yield 'hang'\n    print('begun', flush=True)\n"
        "try: list(run_jobs(work, jobs(), processes=2))\n"
        "except KeyboardInterrupt: print('interrupted')"
    )
    with start_script(tmp_path, text) as parent:
        assert parent.stdout is not None and parent.stdout.readline() == "begun\n"
        time.sleep(delay)
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=30) == ("interrupted\n", "")  # A worker would hold the pipes open.


def test_an_interrupt_at_any_point_ends_the_pool() -> None:
    script = Path(__file__).with_name("interrupting.py")
    done = subprocess.run([sys.executable, script, "0", "1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert int(done.stdout) > 30


def test_closing_ends_all_that_was_started(address: str | None) -> None:
    before = set(psutil.Process().children(recursive=True))
    outcomes: Iterator = run_jobs(work, ["child", "hang"], processes=1, ray_address=address)
    with closing(outcomes):  # type: ignore[type-var]
        _, child = next(outcomes)
        started = {process.pid for process in set(psutil.Process().children(recursive=True)) - before}
    assert child in started
    deadline = time.monotonic() + 30
    while any(map(is_running, started)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_no_process_imports_from_the_current_folder(address: str | None, tmp_path: Path) -> None:
    (folder := tmp_path / "download").mkdir()
    for name in ("planted", "hwm", "multiprocessing", "psutil", "signal", "sitecustomize"):
        (folder / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'a').write({name!r})")
    text = (
        f"os.chdir({str(folder)!r})\n"
        f"print(dict(run_jobs(work, ['folder'], processes=1, ray_address={address!r}))['folder'])"
    )
    out, _ = start_script(tmp_path, text).communicate()
    assert not (tmp_path / "ran").exists()
    assert out == f"{(str(folder), None)}\n"


def test_a_wrong_ray_address_is_refused_at_once() -> None:
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot use Ray"):
            next(run_jobs(work, [1], processes=1, ray_address=f"127.0.0.1:{deaf.getsockname()[1]}"))


def test_a_private_ray_asks_nothing_of_the_network(monkeypatch: pytest.MonkeyPatch) -> None:
    pytest.importorskip("ray")
    proxy = socket.create_server(("127.0.0.1", 0))
    monkeypatch.setattr(private_ray, "_dead_end", lambda: proxy)
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is too long for Ray's sockets.
        monkeypatch.setenv("RAY_TMPDIR", folder)
        before = dict(os.environ)
        outcomes: Iterator = run_jobs(work, ["surroundings"], processes=1, ray_address="local")
        with closing(outcomes):  # type: ignore[type-var]
            assert next(outcomes)[1] == ("127.0.0.1", before.get("HOME"), before.get("http_proxy"))
            # Ray logs this once it is past the point where it would ask.
            log, deadline = Path(folder, "ray/session_latest/logs/dashboard.log"), time.monotonic() + 30
            while "Usage reporting is disabled" not in log.read_text():
                assert time.monotonic() < deadline
                time.sleep(0.1)
            assert not select.select([proxy], [], [], 0.5)[0]
    assert dict(os.environ) == before
