import itertools

import numpy as np
import pytest
from misreading import misread

import hwm
from hwm.symbolic.induction.learning import learn
from hwm.symbolic.induction.signature import read_signature, signature_of
from hwm.symbolic.induction.traces import SymbolicTrace
from hwm.symbolic.induction.writing import format_domain
from hwm.symbolic.logic import Not, format_atom
from hwm.symbolic.reader import read_task
from hwm.tasks.catalogue import locate_problem

DOORS = """(define (domain doors) (:types door key) (:constants master - key)
  (:predicates (locked ?d - door) (ajar ?d - door) (has ?k - key) (lit ?d - door) (dark ?d - door) (safe))
  (:derived (safe) (forall (?d - door) (not (ajar ?d))))
  (:action take :parameters (?k - key) :precondition (safe) :effect (has ?k))
  (:action drop :parameters (?k - key) :precondition (has ?k) :effect (not (has ?k)))
  (:action unlock :parameters (?d - door) :precondition (and (locked ?d) (has master)) :effect (not (locked ?d)))
  (:action lock :parameters (?d - door) :precondition (not (locked ?d)) :effect (locked ?d))
  (:action open :parameters (?d - door) :precondition (not (locked ?d)) :effect (ajar ?d))
  (:action shut :parameters (?d - door) :precondition (ajar ?d) :effect (not (ajar ?d))))"""
HOUSE = """(define (problem house) (:domain doors) (:objects front back - door spare - key)
  (:init (locked front) (locked back) (lit back)) (:goal (and (ajar front) (not (safe)))))"""


def format_trace(trace):
    """Return a trace as the text that `read_traces` takes. It must have no pauses."""
    lines = ["(:trajectory"]
    for state, action in zip(trace.states, (*trace.actions, None), strict=True):
        lines.append(f"(:state {' '.join(map(format_atom, sorted(state)))})")
        lines += [f"(:action {action})"] * (action is not None)
    return "\n\n".join([*lines, ")\n"])


def walk(task, rng, length=30, failing=0.0):
    """At random, with a step now and then that changes nothing."""
    states, actions = [task.init], []
    for _ in range(length):
        options = [a for a in task.ground_actions() if task.applicable(states[-1], a)]
        actions.append(options[rng.integers(len(options))])
        states.append(states[-1] if rng.random() < failing else task.apply(states[-1], actions[-1]))
    return SymbolicTrace(task.objects, tuple(states), tuple(actions))


def walks(files, count, failing=0.0, seed=0):
    task, rng = read_task(*files), np.random.default_rng(seed)
    return [walk(task, rng, failing=failing) for _ in range(count)]


def successors(task, state):
    return {task.apply(state, a) for a in task.ground_actions() if task.applicable(state, a)} - {state}


def assert_same_behaviour(model, files, tmp_path):
    """In states that it has not learned from, it allows just what the written domain does."""
    (tmp_path / "learned.pddl").write_text(format_domain(model))
    written, learned = read_task(*files), read_task(tmp_path / "learned.pddl", files[1])
    for state in {state for trace in walks(files, 4, seed=1) for state in trace.states}:
        assert successors(learned, state) == successors(written, state)


@pytest.fixture
def doors(tmp_path):
    (tmp_path / "doors.pddl").write_text(DOORS)
    (tmp_path / "house.pddl").write_text(HOUSE)
    return tmp_path / "doors.pddl", tmp_path / "house.pddl"


@pytest.mark.parametrize(
    ("shown", "tested"),
    [
        ("blocks/tower-4", "blocks/shuffle-9"),
        ("hanoi/discs-4", "hanoi/discs-6"),
        ("sorting/mixed-3", "sorting/mixed-7"),
    ],
)
@pytest.mark.parametrize(("noise", "failing"), [(0.0, 0.0), (0.02, 0.05)])
def test_small_problems_teach_large_ones(shown, tested, noise, failing, tmp_path):
    files, rng = locate_problem(shown), np.random.default_rng(2)
    signature = read_signature(files[0])
    model = learn(signature, [misread(signature, t, noise, rng) for t in walks(files, 20, failing)])
    assert_same_behaviour(model, locate_problem(tested), tmp_path)
    assert bool(model.misread) == bool(noise) and any(each.failed for each in model.operators) == bool(
        failing
    )


def test_negative_and_derived_preconditions_and_constants_are_learned(doors, tmp_path):
    assert_same_behaviour(learn(read_signature(doors[0]), walks(doors, 20)), doors, tmp_path)


@pytest.mark.parametrize("noise", [0.0, 0.02])
def test_operators_are_invented_for_steps_without_names(noise, tmp_path):
    files, rng = locate_problem("blocks/tower-4"), np.random.default_rng(3)
    signature, traces = read_signature(files[0]).with_actions({}), []
    for trace in walks(files, 20, failing=0.03):
        twice = SymbolicTrace.of_steps(
            trace.objects, ((a, None, b) for a, b in itertools.pairwise(trace.states))
        )
        traces.append(misread(signature, twice, noise, rng))
    model = learn(signature, traces)
    assert {each.name for each in model.operators} == {"pick-on", "pick-on-table", "put-on", "put-on-table"}
    assert_same_behaviour(model, locate_problem("blocks/shuffle-9"), tmp_path)


def test_what_cannot_be_told_is_said(doors):
    dimming = "(and (ajar ?d) (when (lit ?d) (dark ?d)))"
    doors[0].write_text(DOORS.replace(":effect (ajar ?d)", f":effect {dimming}"))
    signature = read_signature(doors[0])
    model = learn(signature.with_actions({**signature.actions, "knock": ()}), walks(doors, 20))
    assert "Never demonstrated by name, and so left out: knock." in model.doubts
    assert any("of open, (dark ?d) did not go as the operator says" in doubt for doubt in model.doubts)


def test_an_action_that_wipes_is_kept_from_what_it_never_met():
    def wiping(*present):
        before = frozenset([("gem", "b"), *((name, "a") for name in present)])
        return SymbolicTrace(
            {}, (before, frozenset([("gem", "b"), ("bare", "a")])), (hwm.Action("blast", ("a",)),)
        )

    traces = [wiping("rock"), wiping("sand")]
    (blast,) = learn(signature_of({"made up": traces}), traces).operators
    assert Not(("gem", "?x")) in blast.preconditions


def test_text_traces_need_no_signature(tmp_path):
    files = locate_problem("blocks/tower-4")
    (tmp_path / "all.traj").write_text("\n".join(map(format_trace, walks(files, 5))).upper())
    induced = hwm.induce(tmp_path / "all.traj", tmp_path / "out")
    assert sum(each.steps for each in induced.operators) == 150
    with pytest.warns(hwm.HwmWarning):
        task = hwm.load(tmp_path / "out/domain.pddl", locate_problem("blocks/reverse-6")[1])
    assert hwm.plan(task) == hwm.plan("blocks/reverse-6")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "it is empty"),
        ("(define (domain d))", 1, "neither a data set"),
        (
            "(:trajectory (:state)\n(:action (open front))\n(:action (shut front)) (:state))",
            3,
            "no state before",
        ),
        ("(:trajectory (:state)\n(:action (open front)))", 2, "must end with a state"),
        ("(:trajectory (:state)\n(:action (opn front)) (:state))", 2, "Did you mean 'open'"),
        ("(:trajectory\n(:state (ajar front back)))", 2, "takes 1 argument"),
        ("(:trajectory (:state (ajar x))\n(:state (has x)))", 2, "was used as a door"),
        ("(:trajectory\n(:state (ajar front)", 2, "never closed"),
    ],
)
def test_a_faulty_trace_is_refused_at_its_line(doors, tmp_path, text, line, words):
    (tmp_path / "bad.traj").write_text(text)
    with pytest.raises(hwm.InputError, match=words) as caught:
        hwm.induce(tmp_path / "bad.traj", signature=doors[0])
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "bad.traj"), line)
