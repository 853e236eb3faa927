"""`--timeout` bounds every phase of a command, and a long phase is never silent."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
import trimesh

import hwm as api
from hwm.cli import heartbeat
from hwm.episode import deadline, episode
from hwm.geometry import decomposition
from hwm.symbolic import reader
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout.floor import Floor

RUN = "run domain.pddl pair.pddl --predictor sampled"
PHASES = {
    "reading the task": (reader, "read_definition"),
    "laying out the scene": (Floor, "arrange"),
    "loading the agent's parts": (episode, "build_parts"),
    "planning": (episode, "check_goal"),
}
NEVER = 120  # [s]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(heartbeat, "SILENCE", 0.2)
    monkeypatch.setattr(deadline, "_GRACE", 0.2)


@pytest.fixture(scope="module")
def warm():
    """With the libraries and the kernels loaded, a short limit falls in the phase that hangs."""
    api.imagine("blocks/tower-3", predictor="sampled")


@pytest.mark.parametrize("activity", PHASES)
def test_a_phase_that_hangs_is_named_and_stopped(hwm, warm, monkeypatch, activity):
    monkeypatch.setattr(*PHASES[activity], lambda *_: time.sleep(NEVER))
    began = time.monotonic()
    ending = hwm(f"{RUN} --timeout 3 --json")
    assert time.monotonic() - began < NEVER / 4 and f"still {activity} (" in ending.err
    assert ending.code == 1 and ending.json["failure"]["kind"] == "timeout"
    assert f"3 s, while {activity}" in ending.json["failure"]["message"]


@pytest.mark.parametrize("command", ["imagine", "check"])
def test_the_other_commands_have_the_same_limit(hwm, warm, monkeypatch, command):
    monkeypatch.setattr(reader, "read_definition", lambda *_: time.sleep(NEVER))
    ending = hwm(f"{command} domain.pddl pair.pddl --timeout 0.1 --json")
    assert ending.code == 1 and ending.json["failure"]["kind"] == "timeout"


def test_splitting_a_model_is_named_and_stopped(hwm, warm, monkeypatch):
    monkeypatch.setattr(decomposition, "cache_folder", lambda: Path("cache"))
    monkeypatch.setitem(decomposition._VHACD, "resolution", 20_000_000)  # It would take minutes.
    trimesh.creation.torus(0.03, 0.01).export("ring.stl")
    Path("pair.toml").write_text("objects.a.file = 'ring.stl'")
    ending = hwm(f"{RUN} --timeout 1.5 --json")
    assert ending.json["failure"]["kind"] == "timeout" and "still splitting ring.stl" in ending.err


def test_python_stops_a_layout_at_the_limit_with_no_signal(warm, monkeypatch):
    def endless(*_):
        while check_time():
            time.sleep(0.01)

    monkeypatch.setattr(Floor, "arrange", endless)
    with pytest.raises(api.HwmError, match="while laying out the scene") as caught:
        api.run("blocks/tower-3", timeout=0.1)
    assert caught.value.kind == "timeout"


def test_a_run_that_is_stopped_once_it_is_set_up_has_a_result(warm, monkeypatch):
    monkeypatch.setattr(deadline, "_GRACE", NEVER)
    assert api.run("blocks/tower-3", predictor="sampled", timeout=0.001).failure["kind"] == "timeout"


def test_the_heartbeat_is_heard_while_pybullet_is_silenced():
    script = (
        "import time; from hwm.cli import heartbeat; from hwm.sim.engine import silenced\n"
        "heartbeat.SILENCE = 0.1\n"
        "with heartbeat.heartbeat(), silenced(): time.sleep(1)"
    )
    assert b"still working" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr


def test_a_quick_command_has_no_heartbeat(hwm, monkeypatch):
    monkeypatch.setattr(heartbeat, "SILENCE", NEVER)
    assert "still" not in hwm("plan domain.pddl pair.pddl --timeout inf").err
