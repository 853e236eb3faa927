"""An interrupt at any point of a write or of the slow loop's hand-over hangs nothing, and damages nothing."""

import itertools
import signal
import sys
from types import SimpleNamespace

import h5py
import pytest
from lab.interrupting import terminate_at

from hwm.agent.slow import Foresight, SlowLoop
from hwm.cli.signals import terminate_as_interrupt
from hwm.files.hdf5 import write_hdf5
from hwm.files.interrupts import handled

pytestmark = pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning"
)


def interrupted(point, work):
    try:
        with terminate_as_interrupt():
            terminate_at(point)
            work()
            sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    return False


def fill(file):
    for name in "ab":
        file[name] = [1, 2, 3]
        yield


def test_an_hdf5_file_is_whole_or_missing_wherever_the_interrupt_comes(tmp_path):
    write_hdf5(tmp_path / "warm.h5", fill)
    ends = []
    for point in range(0, 1200, 3):
        file = tmp_path / f"{point}.h5"
        ends.append(interrupted(point, lambda file=file: write_hdf5(file, fill)))
        if file.exists():
            with h5py.File(file) as written:
                assert sorted(written) == ["a", "b"]
    assert sum(ends) > 100 and not ends[-1]


def test_a_handler_that_lets_an_interrupt_pass_gets_no_half_of_a_file(tmp_path):
    def signalled(file):
        signal.raise_signal(signal.SIGTERM)
        yield from fill(file)

    with handled(lambda *_: None, signal.SIGTERM), pytest.raises(KeyboardInterrupt):
        write_hdf5(tmp_path / "data.h5", signalled)
    assert not list(tmp_path.glob("*data*"))


def test_the_slow_loop_ends_wherever_the_interrupt_comes():
    task, rules = SimpleNamespace(apply=lambda *_: frozenset()), SimpleNamespace(at=lambda _: ())
    state = SimpleNamespace(task=task, facts=frozenset(), agenda=("next",), obstructions=(), done=0)
    for point in itertools.count():
        slow = SlowLoop(None, None, None, None, rules, Foresight(risk=None, utility=len))
        slow.revise = lambda *_: ("revised",)
        end = SimpleNamespace(in_hands=[])
        was_cut = interrupted(point, lambda slow=slow, end=end: slow.finish(slow.start(state, "action", end)))
        slow.close()
        if not was_cut:
            break
    assert point > 50
