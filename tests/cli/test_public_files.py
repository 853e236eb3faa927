"""What public PDDL has in it, and files and folders that once did harm."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from hwm.symbolic.actions import Action
from hwm.symbolic.logic import literals
from hwm.symbolic.obstructions import ObstructedTask, Obstruction
from hwm.symbolic.planner import Planner
from hwm.symbolic.reader import read_task

DOMAIN = """(define (domain d) (:types slot lid) (:predicates (full ?s - slot) (shut ?s - slot ?l - lid))
  (:action fill :parameters (?s - slot) :effect (full ?s))
  (:action cover :parameters (?s) :vars (?l - lid) :precondition (full ?s) :effect (shut ?s ?l)))"""


def files(objects, goal, more="", domain=DOMAIN):
    Path("d.pddl").write_text(domain)
    Path("p.pddl").write_text(f"(define (problem p) (:domain d) (:objects {objects}) (:goal {goal}) {more})")
    return "d.pddl p.pddl"


@pytest.mark.parametrize("nothing", ["(and)", "()", "(AND (and) (and ()))"])
def test_hyphens_vars_and_empty_constraints_are_read(hwm, nothing):
    task = files("row-1- row-2- other - slot cap- lid", "(shut row-2- cap)", f"(:constraints {nothing})")
    assert hwm(f"plan {task} --json").json["plan"] == ["(fill row-2-)", "(cover row-2- cap)"]


@pytest.mark.parametrize("choice", ["(or (shut ?s x) (shut ?s y))", "(exists (?l - lid) (shut ?s ?l))"])
def test_a_choice_for_each_of_many_things_is_not_multiplied_out(hwm, choice):
    task = files(" ".join(f"s{k}" for k in range(25)) + " - slot x y - lid", f"(forall (?s - slot) {choice})")
    assert len(hwm(f"plan {task} --timeout 20 --json").json["plan"]) == 50


def test_costs_are_shown_and_the_plan_can_still_be_read(hwm):
    priced = DOMAIN.replace(":effect (full ?s)", ":effect (and (full ?s) (increase (total-cost) 0.25))")
    task = files("a b - slot", "(and (full a) (full b))", domain=priced)
    shown = hwm(f"plan {task}").out
    assert "(fill a)  ; cost 0.25" in shown and shown.endswith("; total cost 0.5\n")
    Path("plan.txt").write_text(shown)
    Path("binding.toml").unlink()
    assert hwm(f"check {task} plan.txt").code == 0 and hwm(f"plan {task} --json").json["cost"] == 0.5


def test_obstructions_keep_a_strips_domain_strips():
    task, fill = read_task(*files("a b - slot", "(full a)").split()), Action("fill", ("a",))
    obstructed = ObstructedTask(task, [Obstruction(frozenset([fill]), frozenset())], strips=True)
    copy = obstructed.task
    assert all(positive for schema in copy.schemas.values() for _, positive in literals(schema.condition))
    assert {obstructed.public(a) for a in copy.ground_actions() if a.name.startswith("fill")} == {
        Action("fill", ("b",))
    }


def test_another_engine_gets_the_obstructions_without_negations(monkeypatch):
    task, given = read_task(*files("a b - slot", "(full a)").split()), []

    def search(copy, *rest):
        given.extend(sign for schema in copy.schemas.values() for _, sign in literals(schema.condition))
        return tuple(a for a in copy.ground_actions() if a.name.startswith("fill") and a.args[0] == "a")

    monkeypatch.setattr("hwm.symbolic.engines.search", search)
    blocked = Obstruction(frozenset([Action("fill", ("b",))]), frozenset())
    assert Planner("fast-downward-opt").solve(task, [blocked]) == (Action("fill", ("a",)),)
    assert given and all(given)


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}", "\u200b{} = 1"])
def test_a_long_dotted_key_is_refused_in_little_memory(hwm, form):
    Path("pair.toml").write_text("\n" + form.format(".".join("a" * 15_000)), encoding="utf-8")
    hwm("check blocks/tower-3")
    tracemalloc.start()
    try:
        ending, peak = hwm("check domain.pddl pair.pddl"), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ending.code == 2 and "pair.toml:2" in ending.err and peak < 50e6


@pytest.mark.parametrize(
    "row",
    ["a" + "=" * 30_000, "a" * 30_000 + " = 1", "format = 0x" + "f" * 30_000, "objects = 0x" + "f" * 30_000],
    ids=["signs", "key", "format", "value"],
)
def test_a_long_line_gets_a_short_message(hwm, row):
    Path("pair.toml").write_text(f"\n{row}")
    ending = hwm("check domain.pddl pair.pddl")
    assert ending.code == 2 and "pair.toml:2" in ending.err and len(ending.err) < 600


def test_a_run_holds_its_folder_only_while_it_lives(hwm):
    script = (
        "from hwm.records.run_folder import *\nwith claimed_folder('out', '', 0): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        assert hwm("imagine domain.pddl pair.pddl --predictor sampled --out out").code == 2
        other.kill()
    assert hwm("imagine domain.pddl pair.pddl --predictor sampled --out out").code == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only there does a window need DISPLAY.")
@pytest.mark.parametrize("display", ["", "no-colon"])  # The second names no server, so none is asked.
def test_a_window_without_a_screen_gets_a_message(hwm, monkeypatch, display):
    monkeypatch.setenv("DISPLAY", display)
    ended = hwm("run blocks/tower-3 --gui")
    assert ended.code == 2 and "--gui needs a screen" in ended.err
