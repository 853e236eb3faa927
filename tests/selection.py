"""A pytest plug-in for `make quick`, which leaves out the tests that `slow.txt` lists. A new test counts as quick."""

from collections import Counter
from pathlib import Path

SLOW = Path(__file__).with_name("slow.txt")
QUICK_BUDGET = 130  # [s] of tests on two cores, which leaves time to start the workers within two minutes.
_durations = Counter()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests in tests/slow.txt.")
    parser.addoption(
        "--list-slow", action="store_true", help="Write tests/slow.txt anew from this run's times."
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = set(SLOW.read_text().split())
        config.hook.pytest_deselected(items=[item for item in items if function_of(item.nodeid) in slow])
        items[:] = [item for item in items if function_of(item.nodeid) not in slow]


def pytest_runtest_logreport(report):
    _durations[function_of(report.nodeid)] += report.duration


def pytest_sessionfinish(session):
    if session.config.getoption("--list-slow") and not hasattr(session.config, "workerinput"):
        SLOW.write_text("".join(f"{name}\n" for name in slowest(_durations)))


def function_of(nodeid):
    """A test's file and name, without its parameters."""
    return nodeid.partition("[")[0]


def slowest(durations):
    """Those that are left when the quickest have used up the budget."""
    spent, slow = 0.0, []
    for name in sorted(durations, key=durations.get):
        spent += durations[name]
        if spent > QUICK_BUDGET:
            slow.append(name)
    return sorted(slow)
