"""Only what a reply states is its answer: not what it mentions, thinks, or was still writing."""

import pytest
from language_stand_in import Raw, StandIn, completion

PAIR = "domain.pddl pair.pddl"
PLAN = "(pick-up b)\n(stack b a)"
BY_MODEL = "(pick-up b)  ; by model\n(stack b a)  ; by model\n"
DETOUR = "(pick-up a)\n(put-down a)"  # Valid, so no later check would take it out.


@pytest.fixture(scope="module")
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def ask(server, hwm, edit):
    """Runs `hwm plan` with one try, for a goal or a plan, against a model that gives this reply."""
    edit("a b - block", "a b c - block")
    edit("(clear b)", "(clear b) (on-table c) (clear c)")

    def ask(purpose, *replies):
        server.replies = list(replies)
        job = "--goal stack" if purpose == "goal" else "--planner llm"
        return hwm(f"plan {PAIR} {job} --llm {server.url} --llm-tries {len(replies)}")

    return ask


@pytest.mark.parametrize(
    "reply",
    [
        "you did not ask for (on b c), so: (on a b)",
        "You did not ask for (on b c), so (on a b).",
        "You didn't ask for (on b c) or (on c a), so the goal is (on a b).",
        "You did not ask for (on b c)\n(on a b)",
        "(on b c) was not asked for.\n(on a b)",
        "I thought of (and (on a b) (on b c)), but that is too much. Answer: (on a b)",
        "(on a b)\nI left out (on b c), which you did not ask for.",
        "(on a b)\n\nNote that this makes (clear b) false.",
        "(on a b) ; and not (on b c)",
        "True now:\n- (on-table b)\n- (clear c)\n\nGoal:\n- (on a b)",
        "Currently:\n```\n(on-table c)\n```\nWhat you want:\n```pddl\n(on a b)\n```",
        "```pddl\n(on a b)\n```\nI did not include: (on b c)",
        "Let me see.\n(on b c)\nHm.\n**Final answer:** `(on a b)`",
        "The goal is (on a b) because b is not to move.",
        "(on a b) is the goal; (on b c) is not.",
        '{"reasoning": "(on b c) is not wanted", "goal": "(on a b)"}',
        "You did not ask for (on b c): (on a b)",
        "The goal that matches your request is (on a b).",
        "Goal: (ON A B)",
        "Sure! (on a b) (as you asked)",
        "### Goal\n1) (on a b)",
        "(:goal\n  (on a b)\n)",
        "(and (on a b))\nHere (on a b) says (as you asked) that a is on top.",
        "<plan>(on b c)</plan><goal>(on a b)</goal>",
        "(on b c)\n<answer>(on a b)</answer>",
        "<answer><think>(on b c)</think>(on a b)</answer>",
        "(on a b)</s>",
        "(on a b)<|im_end|>",
    ],
)
def test_only_the_stated_formula_is_the_goal(ask, reply):
    assert "Goal: (on a b)\n" in ask("goal", reply).err


@pytest.mark.parametrize(
    ("reply", "goal"),
    [
        ('{"goal": "(and (on a b) (not (clear c)))"}', "(and (on a b) (not (clear c)))"),
        ("- (on a b)\n- (on b c)", "(and (on a b) (on b c))"),
        ("(on a b)<br>(on b c)", "(and (on a b) (on b c))"),
        ("Not (on c a). The goal is (on a b) and\n(on b c).", "(and (on a b) (on b c))"),
        ("(and (on a b) ; first (of two)\n  (on b c))\nThat is:\n(on a b)", "(and (on a b) (on b c))"),
        ("(forall (?x - block) (on-table ?x))", "(forall (?x - block) (on-table ?x))"),
    ],
)
def test_a_goal_of_several_parts_is_read_whole(ask, reply, goal):
    assert f"Goal: {goal}" in ask("goal", reply).err


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would put a on b.", "no goal"),
        ("(and)", "no goal"),
        ("You did not ask for (on b c).", "no goal"),
        ("I will leave out:\n(on b c)", "no goal"),
        ("The goal is (on a b) with (on b c).", "unclear whether (on b c)"),
        ("Do you mean (on b c)?", "no goal"),
        ("This would be wrong:\n(on b c)", "no goal"),
        ("<thinking>(on b c)", "no goal"),
        ("The nearest is:\n(on b c)\nAnswer: CANNOT", "has no goal for the words"),
        ("(on a b) (claer a)", "not declared"),
        ("(on a b) and not (clear a)", "outside the parentheses"),
        ("(and (on a b)) or maybe (and (on b a))", "several goals"),
        ("One way: (on a b)\nAnother: (on b c)", "several goals"),
        ("Goal: (on b a). Actually it should be (on a b).", "taken back"),
        ("(on b a). Actually, (on a b).", "taken back"),
        ("(on a b)\nWe also need (on b c) for that.", "unclear whether (on b c)"),
        ("- (on a b) for the top\n- (on b c)", "unclear whether (on a b)"),
        ("(and (on a b)", "never closed"),
        ("(on a b))", "too many"),
        ("(on a)", "takes 2 arguments"),
    ],
)
def test_an_unclear_goal_is_never_guessed_at(ask, reply, cause):
    ending = ask("goal", reply)
    assert ending.code == 1 and cause in ending.err and not ending.out


@pytest.mark.parametrize(
    "form",
    [
        "<think>{thought}</think>{answer}",
        "<thinking>\n{thought}\n</thinking>\n{answer}",
        "<Reasoning effort='low'>\n{thought}\n</REASONING>\n{answer}",
        "<made-up:tag>\n<b>Answer:</b>\n{thought}\n</made-up:tag>\n{answer}",
        "{thought}\n</scratchpad>\n{answer}",
        "{answer}\n<reflection>\n{thought}\n</reflection>",
        "{answer}\n<thought>\n{thought}",
        "<think>\n<answer>{thought}</answer>\n</think>\n{answer}",
        "[THINK]\n{thought}\n[/THINK]\n{answer}",
        "[MUSING]\n{thought}\n[/MUSING]\n{answer}",
        "◁think▷\n{thought}\n◁/think▷\n{answer}",
        "<!--\n{thought}\n-->\n{answer}",
        "<|begin_of_thought|>\n{thought}\n<|end_of_thought|><|begin_of_solution|>\n{answer}\n<|end_of_solution|>",
        "<|channel>thought\n{thought}\n<channel|>{answer}",
        "<|channel|>analysis<|message|>\n{thought}\n<|end|><|start|>assistant<|channel|>final<|message|>{answer}",
    ],
)
def test_thinking_in_any_tag_is_no_answer(ask, form):
    assert "Goal: (on a b)\n" in ask("goal", form.format(thought="(on b c)", answer="(on a b)")).err
    assert ask("plan", form.format(thought=DETOUR, answer=PLAN)).out == BY_MODEL


@pytest.mark.parametrize(
    "reply",
    [
        f"A first idea:\n{DETOUR}\n\n**Final plan:**\n{PLAN}",
        f"{DETOUR}\nWait, a need not move.\n{PLAN}",
        f"This would be wrong:\n```\n{DETOUR}\n```\nDo this:\n```\n{PLAN}\n```",
        f"(pick-up a) would be useless.\n(put-down a) is not needed either.\n{PLAN}",
        f"{PLAN}\n\nYou did not ask for:\n(pick-up c)\n(stack c b)",
        "1. (pick-up b)\n2. (stack b a)\n3. Do not do this: (pick-up c)",
        "You did not ask for (pick-up c), so: (pick-up b) (stack b a)",
        "Since b is not held, take it:\n(pick-up b) - b is not covered\nThen:\n(stack b a)",
        "Plan: pick-up('b') -> stack('b', 'a')",
        '```json\n{\n  "plan": [\n    "(pick-up b)",\n    "(stack b a)"\n  ]\n}\n```',
    ],
)
def test_only_the_stated_steps_are_the_plan(ask, reply):
    assert ask("plan", reply).out == BY_MODEL


def with_error(text):
    return Raw(200, completion(text).body | {"error": {"message": "The provider went away"}})


@pytest.mark.parametrize("reason", ["length", "abort", "error", "model_length", "MAX_TOKENS", with_error])
def test_a_reply_that_is_broken_off_is_no_answer(ask, reason):
    def broken(text):
        return reason(text) if callable(reason) else completion(text, reason)

    refused = ask("goal", broken("(on b c)"))
    assert refused.code == 1 and " off " in refused.err and not refused.out
    assert "Goal: (on a b)\n" in ask("goal", broken("CANNOT"), broken(None), "(on a b)").err
    assert ask("plan", broken(f"{DETOUR}\n{PLAN}\n(pick"), PLAN).out == BY_MODEL
    assert "by model" not in ask("plan", broken(f"{PLAN}\n")).out


@pytest.mark.parametrize("reason", [None, "eos_token", "STOP"])
def test_servers_have_several_words_for_a_finished_reply(ask, reason):
    assert ask("plan", completion(PLAN, reason)).out == BY_MODEL
