"""Compiled kernels are kept, and compiled anew when what is kept cannot be trusted."""

import os
import subprocess
import sys

import pytest

INNER = "from hwm.geometry.kernel import kernel\nSTEP = 1\n@kernel()\ndef inner(x):\n    return x + {}\n"
OUTER = """
from hwm.geometry.kernel import kernel
from inner import STEP, inner
@kernel("i8(i8)")
def outer(x):
    return inner(x) * STEP
print(outer(1), len(outer.stats.cache_hits))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "inner.py").write_text(INNER.format(1))
    (tmp_path / "outer.py").write_text(OUTER)

    def run(script="outer.py", **variables):
        environment = {
            key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"
        } | variables
        command = [sys.executable, "-B", tmp_path / script]
        done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
        return done.stdout.strip(), done.stderr

    return run


def test_a_damaged_or_stale_kernel_is_compiled_anew(run, tmp_path):
    assert [run()[0], run()[0]] == ["2 0", "2 1"]
    (file,) = tmp_path.glob("__pycache__/*outer*.kernel")
    content = file.read_bytes()
    file.write_bytes(content[:500] + bytes(500) + content[1000:])
    assert run() == ("2 0", "")
    (tmp_path / "inner.py").write_text(INNER.format(5))
    assert run()[0] == "6 0"


def test_with_nowhere_to_write_kernels_still_run(run, tmp_path):
    (tmp_path / "__pycache__").touch()  # No folder can be made in a file's place, not even by root.
    out, err = run(XDG_CACHE_HOME=str(tmp_path / "__pycache__"))
    assert out == "2 0" and err.count("cannot keep its compiled kernels") == 1
