"""What public PDDL has in it, and files and folders that once did harm."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from hwm.symbolic.logic import literals
from hwm.symbolic.obstructions import ObstructedTask, Obstruction
from hwm.symbolic.reader import read_task
from hwm.symbolic.task import Action

DOMAIN = """(define (domain d) (:types slot lid) (:predicates (full ?s - slot) (shut ?s - slot ?l - lid))
  (:action fill :parameters (?s - slot) :effect (full ?s))
  (:action cover :parameters (?s) :vars (?l - lid) :precondition (full ?s) :effect (shut ?s ?l)))"""


def files(objects, goal, more="", domain=DOMAIN):
    Path("d.pddl").write_text(domain)
    Path("p.pddl").write_text(f"(define (problem p) (:domain d) (:objects {objects}) (:goal {goal}) {more})")
    return "d.pddl p.pddl"


def test_hyphens_vars_and_empty_constraints_are_read(hwm):
    task = files("row-1- row-2- other - slot cap- lid", "(shut row-2- cap)", "(:constraints (and))")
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


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_long_dotted_key_is_refused_in_little_memory(hwm, form):
    Path("pair.toml").write_text("\n" + form.format(".".join("a" * 15_000)))
    hwm("check blocks/tower-3")
    tracemalloc.start()
    try:
        ending, peak = hwm("check domain.pddl pair.pddl"), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ending.code == 2 and "pair.toml:2" in ending.err and peak < 50e6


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
def test_a_window_without_a_screen_gets_a_message(hwm, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    ended = hwm("run blocks/tower-3 --gui")
    assert ended.code == 2 and "--gui needs a screen" in ended.err
