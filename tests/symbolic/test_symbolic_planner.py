import contextlib
import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hwm.errors import InputError, NoPlan, PlannerFailed
from hwm.symbolic import exhaustive, fast_downward
from hwm.symbolic.logic import And
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.plan_file import parse_plan as steps
from hwm.symbolic.planner import Planner
from hwm.symbolic.validation import validate

ROOT = Path(__file__).parents[2]
HANOI = """(define (domain hanoi) (:predicates (clear ?x) (on ?x ?y) (fits ?x ?y))
  (:action move :parameters (?d ?from ?to)
    :precondition (and (fits ?d ?to) (on ?d ?from) (clear ?d) (clear ?to))
    :effect (and (clear ?from) (on ?d ?to) (not (on ?d ?from)) (not (clear ?to)))))"""
TOLLS = """(define (domain tolls) (:predicates (at ?x)) (:functions (total-cost) (toll ?x ?y))
  (:action go :parameters (?x ?y) :precondition (at ?x)
    :effect (and (at ?y) (not (at ?x)) (increase (total-cost) (toll ?x ?y)))))"""
TRIP = """(define (problem trip) (:domain tolls) (:objects a b c)
  (:init (at a) (= (toll a c) 9) (= (toll a b) 1.5) (= (toll b c) 2))
  (:goal (at c)) (:metric minimize (total-cost)))"""


@pytest.fixture
def endless(shuffled):
    """A cyclic goal among so many blocks that search cannot disprove it."""
    cycle = (("on", "b0", "b1"), ("on", "b1", "b2"), ("on", "b2", "b0"))
    return shuffled(14).with_goal(And(cycle))


def test_six_disc_hanoi_takes_63_moves(read, planner):
    discs = [f"d{size}" for size in range(6)]
    fits = " ".join(f"(fits {d} {e})" for i, d in enumerate(discs) for e in [*discs[i + 1 :], "p", "q", "r"])
    tower = " ".join(f"(on {d} {e})" for d, e in zip(discs, discs[1:], strict=False))
    problem = f"""(define (problem six) (:domain hanoi) (:objects {" ".join(discs)} p q r)
      (:init {fits} {tower} (on d5 p) (clear d0) (clear q) (clear r)) (:goal (and {tower} (on d5 r))))"""
    assert len(planner.solve(read(HANOI, problem))) == 63


def test_no_block_is_moved_more_than_twice(shuffled, planner):
    task = shuffled(14)
    plan = planner.solve(task)
    assert not validate(task, plan)
    assert all(sum(action.args[0] == name for action in plan) <= 4 for name in task.objects)


@pytest.mark.parametrize("engine", ["fast-downward", "fast-downward-opt"])
def test_a_cheaper_plan_beats_a_shorter_one(engine, read):
    assert Planner(engine).solve(read(TOLLS, TRIP)) == steps("(go a b) (go b c)")


def test_quantifiers_and_conditional_effects_are_planned_with(read, courier, planner):
    assert len(planner.solve(read(*courier))) == 8


def test_only_the_goals_in_conflict_are_named(blocks, planner):
    with pytest.raises(NoPlan) as caught:
        planner.solve(blocks(["a", "b", "c", "d", "e"], ["de", "abca"]))
    assert set(caught.value.objects) == {"a", "b", "c"}


def test_an_unknown_engine_is_refused_with_the_installed_ones():
    with pytest.raises(InputError, match="fast-downward-opt"):
        Planner("fast-upward")


def test_a_blocker_is_moved_though_no_fact_changes(blocks, planner):
    moved = Obstruction(frozenset(steps("(lift a)")), frozenset(steps("(lift c)")))
    plan = planner.solve(blocks(["a", "b", "c"], ["ba"]), [moved])
    assert plan == steps("(lift c) (drop c) (lift a) (put a b)")


def test_a_blocker_that_is_put_back_blocks_again(blocks, planner):
    back = frozenset(steps("(put c d)"))
    latches = (Obstruction(frozenset(steps("(lift a)")), frozenset(steps("(take c d)")) | back, back),)
    plan = planner.solve(blocks(["a", "b", "dc"], ["ba", "dc"]), latches)
    assert len(plan) == 6
    for action in plan:
        assert not (latches[0].active and action in latches[0].blocked)
        latches = advance(latches, action)
    assert latches[0].active


def test_a_ban_holds_only_while_it_is_active(blocks, planner):
    task, banned = blocks(["a", "b"], ["ba"]), frozenset(steps("(put a b) (fly a)"))
    assert len(planner.solve(task, [Obstruction(banned, frozenset(), active=False)])) == 2
    with pytest.raises(NoPlan, match=r"\(on a b\).*obstructed"):
        planner.solve(task, [Obstruction(banned, frozenset())])


@pytest.fixture
def by_engine(monkeypatch):
    monkeypatch.setattr(exhaustive, "MAX_OPERATORS", 0)


def test_a_small_task_needs_no_second_process(read, blocks, monkeypatch):
    tasks = [blocks([["a", "b", "c"], ["d", "e", "f"]], [["f", "e", "d", "c", "b", "a"]]), read(TOLLS, TRIP)]
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        plans = [Planner().solve(task) for task in tasks]
        with pytest.raises(NoPlan, match="cannot all hold at once"):
            Planner().solve(blocks([["a"], ["b"], ["c"]], [["a", "b", "c", "a"]]))
    monkeypatch.setattr(exhaustive, "MAX_OPERATORS", 0)
    assert plans == [Planner().solve(task) for task in tasks]


@pytest.mark.parametrize("goal", ["(at c)", "(or (at b) (at c))"], ids=["two ways", "two ends"])
def test_the_choice_among_equal_plans_is_the_engines(read, monkeypatch, goal):
    tolls = (
        "(= (toll a b) 2) (= (toll a c) 2)"
        if "or" in goal
        else "(= (toll a b) 1) (= (toll a d) 1) (= (toll a c) 9)"
    )
    trip = f"""(define (problem trip) (:domain tolls) (:objects a b c d) (:goal {goal})
      (:metric minimize (total-cost)) (:init (at a) {tolls} {"(= (toll a d) 9)" * ("or" in goal)}))"""
    monkeypatch.setattr(fast_downward, "command", lambda: [sys.executable, "-c", "exit('was asked')"])
    with pytest.raises(PlannerFailed, match="was asked"):
        Planner().solve(read(TOLLS, trip))


@pytest.mark.usefixtures("by_engine")
def test_the_callers_folder_and_settings_do_not_matter(read, base, tmp_path, monkeypatch):
    (tmp_path / "output.sas").write_text("mine")
    (tmp_path / "random.py").write_text("raise SystemExit(7)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    assert len(Planner().solve(read(*base))) == 2
    assert sorted(os.listdir()) == ["output.sas", "random.py"]
    assert (tmp_path / "output.sas").read_text() == "mine"


@pytest.mark.usefixtures("by_engine")
def test_a_crash_is_not_called_unsolvable(read, base, monkeypatch):
    crash = [sys.executable, "-c", "raise RuntimeError('broken driver')"]
    monkeypatch.setattr(fast_downward, "command", lambda: crash)
    with pytest.raises(PlannerFailed, match="broken driver"):
        Planner().solve(read(*base))


def test_the_time_limit_is_not_called_unsolvable(endless):
    with pytest.raises(PlannerFailed, match="time limit"):
        Planner(timeout=0.5).solve(endless)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.usefixtures("by_engine")
def test_the_memory_limit_is_not_called_unsolvable(read, base, monkeypatch):
    greedy = [sys.executable, "-c", "bytearray(2**29)"]
    monkeypatch.setattr(fast_downward, "command", lambda: greedy)
    with pytest.raises(PlannerFailed, match="memory limit"):
        Planner(memory=2**28).solve(read(*base))


def solve_elsewhere(task, folder, engine="fast-downward", **environment):
    (folder / "task.pickle").write_bytes(pickle.dumps(task))
    (folder / "tmp").mkdir(exist_ok=True)
    script = (
        "import pickle, signal, sys; from hwm.symbolic.planner import Planner;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "print(Planner(sys.argv[2]).solve(pickle.load(open(sys.argv[1], 'rb'))))"
    )
    return subprocess.Popen(
        [sys.executable, "-c", script, str(folder / "task.pickle"), engine],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(folder / "tmp")} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def test_the_plan_does_not_depend_on_the_hash_seed(shuffled, planner, tmp_path):
    task = shuffled(14)
    output, _ = solve_elsewhere(task, tmp_path, PYTHONHASHSEED="7").communicate()
    assert output.strip() == str(planner.solve(task))


def programs_in(folder):
    """The names of the processes that work in the folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append((process / "comm").read_text().strip())
    return found


def eventually(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("number", "engine"), [(signal.SIGINT, "fast-downward"), (signal.SIGKILL, "fast-downward-opt")]
)
def test_a_killed_parent_leaves_no_child_and_no_folder(number, engine, endless, tmp_path):
    with solve_elsewhere(endless, tmp_path, engine) as parent:
        searching = eventually(lambda: "downward" in programs_in(tmp_path), 60)
        parent.send_signal(number)
    assert searching
    assert eventually(lambda: not programs_in(tmp_path) and not os.listdir(tmp_path / "tmp"), 10)


def test_idle_actions_and_a_task_without_objects_are_planned_with(read, planner):
    domain = """(define (domain d) (:predicates (p))
      (:action wait) (:action never :effect (when (or) (p))) (:action finish :effect (p)))"""
    assert planner.solve(read(domain, "(define (problem p) (:goal (p)))")) == steps("(finish)")
