"""`make libero` says at once what it needs, before it installs anything."""

import subprocess
import sys
from pathlib import Path

import pytest

MAKEFILE = Path(__file__).parents[2] / "Makefile"


def needs(folder, monkeypatch, *settings):
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    command = ["make", "--file", str(MAKEFILE), "libero-needs", f"PYTHON={sys.executable}", *settings]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stdout


def test_without_a_python_that_its_simulator_runs_on(tmp_path, monkeypatch):
    assert "needs Python 3.10 or 3.11" in needs(tmp_path, monkeypatch, "LIBERO_PYTHON=")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs OSMesa.")
def test_without_osmesa(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util\nctypes.util.find_library = lambda name: None"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "apt install libosmesa6" in needs(tmp_path, monkeypatch, f"LIBERO_PYTHON={sys.executable}")
