import json
from pathlib import Path

import pytest
from seeded_faults import KINDS, verdicts

import hwm as library

PAIR = "domain.pddl pair.pddl"


def test_a_plan_from_a_chat_is_checked_and_then_followed(hwm):
    Path("plan.md").write_text(
        "Here you go:\n```\n1. Pick-Up(A)\n2. put-down(a)\n3. pick-up(b)\n4. STACK(b, a)\n```\n"
    )
    ending = hwm(f"check {PAIR} plan.md --json")
    assert ending.code == 0 and ending.json["valid"] and ending.json["probability"] > 0.9
    assert (ending.json["errors"], ending.json["repair"], len(ending.json["step_probabilities"])) == (
        [],
        None,
        4,
    )
    run = hwm(f"run {PAIR} --plan plan.md --json").json
    assert run["success"] and [step["action"] for step in run["steps"]] == ending.json["plan"]
    assert run["probability"] == pytest.approx(ending.json["probability"], abs=1e-5)


def test_a_faulty_plan_gets_its_step_and_a_repair_that_keeps_the_rest(hwm):
    Path("plan").write_text("(pick-up a)\n(put-down a)\n(stack b a)\n")
    ending = hwm(f"check {PAIR} plan --json")
    (error,) = ending.json["errors"]
    assert (ending.code, ending.json["probability"]) == (1, 0.0)
    assert (error["step"], error["kind"], error["objects"]) == (3, "precondition", ["b"])
    assert ending.json["repair"] == ["(pick-up a)", "(put-down a)", "(pick-up b)", "(stack b a)"]
    assert "step 3, precondition" in hwm(f"check {PAIR} plan").out


def test_prose_is_an_invalid_plan_and_a_malformed_step_is_bad_input(hwm):
    Path("plan").write_text("I am sorry, but I cannot solve this task.\n")
    ending = hwm(f"check {PAIR} plan --json")
    assert ending.code == 1 and [error["kind"] for error in ending.json["errors"]] == ["unreadable"]
    assert ending.json == library.check(tuple(PAIR.split()[:2]), Path("plan"), predictor="sampled").to_dict()
    Path("plan").write_text("(pick-up b)\n(stack b a\n")
    assert hwm(f"check {PAIR} plan").code == 2


def test_a_plan_that_is_right_only_in_logic_is_repaired_and_never_started(hwm):
    Path("plan").write_text("(pick prize)\n(place prize pad)\n")
    found = hwm("check clutter/ring-4 plan --json").json
    assert (found["errors"][0]["step"], found["errors"][0]["kind"]) == (1, "collision")
    assert found["repair"][-2:] == found["plan"] and library.check("clutter/ring-4", found["repair"]).valid
    run = hwm("run clutter/ring-4 --plan plan --json")
    assert (run.code, run.json["failure"]["kind"], run.json["steps"]) == (1, "invalid-plan", [])


def test_without_a_binding_the_logic_alone_is_checked(hwm):
    Path("binding.toml").unlink()
    Path("d.pddl").write_text("(define (domain d) (:predicates (lit)) (:action strike :effect (lit)))")
    Path("p.pddl").write_text("(define (problem p) (:domain d) (:init) (:goal (lit)))")
    Path("plan").write_text("(strike)")
    ending = hwm("check d.pddl p.pddl plan --json")
    assert (ending.code, ending.json["probability"], ending.json["geometry_checked"]) == (0, None, False)
    assert "Only the logic" in ending.err
    found = library.check(("d.pddl", "p.pddl"), "(strik)")
    assert (found.errors[0].kind, str(found.repair)) == ("unknown-action", "(strike)")


@pytest.mark.parametrize("seed", range(1000, 1000 + len(KINDS)))
def test_verdicts_agree_with_unified_planning(seed):
    record = verdicts(seed)
    assert record["found"] and record["agrees"] and record["repaired"], record


def test_an_unlikely_run_does_not_start(hwm):
    ending = hwm(f"run {PAIR} --min-confidence 0.9 --open-loop --action-noise 0.05 --control-hz 20 --json")
    assert (ending.code, ending.json["failure"]["kind"], ending.json["steps"]) == (1, "low-confidence", [])
    assert "The weakest is step" in ending.err and "It would help to" in ending.err
    assert hwm(f"run {PAIR} --min-confidence 0.9").code == 0


def test_memory_is_shown_exported_and_cleared(hwm):
    assert hwm("memory show m.db").code == 2 and not Path("m.db").exists()
    hwm(f"run {PAIR} --memory m.db")
    assert "Recalled from episode 1" in hwm(f"run {PAIR} --memory m.db --seed 1").err
    assert "0/2  grasp from above" in hwm("memory show m.db").out
    assert hwm("memory export m.db --out m.json").code == 0
    assert [len(episode["motions"]) for episode in json.loads(Path("m.json").read_text())["episodes"]] == [
        2,
        2,
    ]
    assert hwm("memory clear m.db --json").json == {"cleared": 2}
    assert hwm("memory show m.db --json").json == {"tasks": [], "patterns": []}
