import json
from pathlib import Path

import numpy as np
import pytest
from language_stand_in import Raw, StandIn, completion

import hwm as api
from hwm.cli.app import main

PAIR = "domain.pddl pair.pddl"
QUICK = {"predictor": "sampled", "perception": "state"}
FLAGS = "--predictor sampled --perception state"
KEY = "sk-made-up-for-this-test"


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("HWM_LLM_KEY", KEY)
    with StandIn() as server:
        yield server


def test_a_goal_is_corrected_printed_and_then_reached(model, edit, capfd):
    edit("(:goal (on b a))", "")
    model.replies = [
        "(on a c)",
        "(and (on a b) (on b a))",
        f"<think>(on b a)?</think>Here it is, {KEY}:\n```pddl\n(:goal (on a b))\n```",
    ]
    words = "put a on b\n) (:goal <script>"
    assert main(["run", *f"{PAIR} {FLAGS} --out run --llm {model.url} --goal".split(), words]) == 0
    err = capfd.readouterr().err
    assert err.index("Goal: (on a b)") < err.index("(pick-up a)")
    assert "the object 'c' is not declared" in model.heard(1) and "cycle" in model.heard(2)
    result, record = (json.loads(Path("run", name).read_text()) for name in ("result.json", "llm.json"))
    assert result["objects"]["a"]["position"][2] > result["objects"]["b"]["position"][2] + 0.03
    assert result["language"].items() >= {"words": words, "goal": "(on a b)", "goal_tries": 3}.items()
    assert [bool(each["error"]) for each in record["exchanges"]] == [True, True, False]
    assert record["model"] == "tiny" and record["exchanges"][0]["reply"] == "(on a c)"
    assert api.plan("run/inputs/domain.pddl", "run/inputs/problem.pddl")[-1] == api.Action(
        "stack", ("a", "b")
    )
    assert set(model.keys) == {f"Bearer {KEY}"} and KEY not in err
    assert not any(KEY.encode() in file.read_bytes() for file in Path("run").rglob("*.*"))


def test_the_problems_own_goal_is_not_given_away(model, edit):
    model.replies = ["(on a b)"]
    api.imagine(api.load("domain.pddl", "pair.pddl"), goal="a onto b", llm=model.url, **QUICK)
    edit("(:goal (on b a))", "(:goal (holding a))")
    api.imagine(api.load("domain.pddl", "pair.pddl"), goal="a onto b", llm=model.url, **QUICK)
    first, second = model.requests
    assert first == second


def test_with_no_feasible_goal_nothing_moves(model):
    Path("pair.toml").write_text("[objects.a]\nposition = [0.9, 0.6]\n")
    model.replies = ["(on a b)"]
    task = api.load("domain.pddl", "pair.pddl")
    result = api.run(task, goal="a onto b", llm=api.LanguageModel(model.url, tries=2), out="run", **QUICK)
    assert not result.success and result.failure["kind"] == "no-goal" and result.q_score == 0
    assert len(model.requests) == 2 and "No feasible plan" in model.heard(1)
    assert result.steps == [] and not np.ptp(result.trajectory["joints"], axis=0).any()
    assert len(json.loads(Path("run/llm.json").read_text())["exchanges"]) == 2


def test_a_goal_that_holds_already_must_be_said_twice(model, hwm):
    model.replies = ["(on-table a)"]
    ending = hwm(f"plan {PAIR} --goal rest --llm {model.url}")
    assert ending.code == 0 and len(model.requests) == 2 and "which holds already" in ending.err


def test_the_model_is_told_its_first_error(model, hwm):
    model.replies = ["(stack b a)\n(fly b)", "Sure!\n1. pick-up(b)\n2. stack(b, a)"]
    ending = hwm(f"plan {PAIR} --planner llm --llm {model.url}")
    assert ending.out == "(pick-up b)  ; by model\n(stack b a)  ; by model\n"
    assert (
        "step 1, precondition: (stack b a) needs (holding b)" in model.heard() and "fly" not in model.heard()
    )


def test_a_repair_says_who_wrote_which_step_and_memory_gives_examples(model, hwm):
    model.replies = ["(pick-up a)\n(put-down a)\n(stack b a)"]
    ending = hwm(f"run {PAIR} {FLAGS} --planner llm --llm {model.url} --llm-tries 2 --memory m.db --json")
    result = ending.json
    assert result["success"] and result["plan"] == ["(pick-up b)", "(stack b a)"]
    assert result["language"].items() >= {"plan_authors": ["hwm", "model"], "repaired": True}.items()
    assert [step["author"] for step in result["steps"]] == ["hwm", "model"] and "by hwm" in ending.err
    assert len(model.requests) == 2 and result["settings"]["planner"] == "llm"

    api.imagine(
        "blocks/tower-3", planner="llm", llm=api.LanguageModel(model.url, tries=1), memory="m.db", **QUICK
    )
    assert model.heard(message=-3).endswith("Goal: (on b a)")
    assert model.heard(message=-2) == "(pick-up b)\n(stack b a)"


def test_the_model_is_told_what_geometry_rules_out(model):
    naive = api.plan("clutter/ring-4")
    model.replies = ["\n".join(map(str, naive))]
    imagined = api.imagine("clutter/ring-4", planner="llm", llm=model.url, **QUICK)
    assert f"step 1, geometry: {naive[0]} is ruled out: " in model.heard(1) and "grasp" in model.heard(1)
    assert imagined.failure is None and len(imagined.plan) > len(naive) and len(model.requests) == 3


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (Raw(None), "timeout", "--llm-timeout"),
        (Raw(429, {"error": {"message": "Slow down"}}), "rate-limit", "Slow down"),
        (Raw(401, {"error": {"message": f"Wrong key {KEY}"}}), "key", "Wrong key [key]"),
        (Raw(404, "<html>Nothing here</html>"), "endpoint", "/v1"),
        (Raw(500, {"error": "out of memory"}), "endpoint", "out of memory"),
        (Raw(307, headers={"Location": "/elsewhere"}), "endpoint", "redirects"),
        (completion(None, refusal="Not this"), "refused", "Not this"),
        (completion("", "content_filter"), "refused", "Reword"),
        (completion(None), "malformed", "malformed"),
        (Raw(200, "{not json"), "malformed", "malformed"),
        (Raw(200, {"choices": []}), "malformed", "choices"),
        (Raw(200, "\x1b[2Jhello", {"Content-Type": "text/html"}), "malformed", "hello"),
    ],
)
def test_each_failure_of_the_endpoint_has_its_message(model, hwm, reply, kind, words):
    model.replies = [reply]
    ending = hwm(
        f"plan {PAIR} --planner llm --llm {model.url} --llm-timeout {20 if reply.status else 0.1} --json"
    )
    assert ending.code == 1 and ending.json["failure"]["kind"] == f"llm-{kind}"
    assert words in ending.err and KEY not in ending.err + ending.out and "\x1b" not in ending.err


def test_an_option_that_the_model_refuses_is_dropped_openly(model, hwm):
    model.replies = [
        Raw(400, {"error": {"message": "No", "param": "temperature"}}),
        "(pick-up b) (stack b a)",
    ]
    ending = hwm(f"plan {PAIR} --planner llm --llm {model.url}")
    assert ending.code == 0 and "temperature" in ending.err and "temperature" not in model.requests[-1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--goal stack", "--llm"),
        ("--planner llm", "--llm"),
        ("--llm URL", "nothing to do"),
        ("--goal stack --llm localhost:8080", "no URL"),
        ("--goal stack --llm URL?key=hunter2", "HWM_LLM_KEY"),
        ("--goal stack --llm URL --llm-tries 0", "above 0"),
        ("--goal stack --llm URL", "--llm-model: large, tiny"),
    ],
)
def test_wrong_options_are_refused_before_any_question(model, hwm, monkeypatch, options, words):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    model.models.append("large")
    ending = hwm(f"plan {PAIR} {options.replace('URL', model.url)}")
    assert ending.code == 2 and words in ending.err and "hunter2" not in ending.err and not model.requests
