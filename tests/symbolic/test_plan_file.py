import contextlib

import pytest
from properties import given, settings, st

from hwm.errors import InputError
from hwm.symbolic.actions import Action
from hwm.symbolic.plan_file import format_plan, parse_plan, read_plan

PLAN = (Action("pick-up", ("a",)), Action("stack", ("a", "b")))


@pytest.mark.parametrize(
    "text",
    [
        format_plan(PLAN),
        "(PICK-UP A)\r\n(Stack A B)\r\n; cost = 2 (unit cost)\r\n",
        "(pick-up a) (stack a b)",
        "(pick-up a) ; (stack a c) would be wrong\n; (lift b)\n(stack a b)",
        "0.000: (pick-up a) [1.000]\n1.000: (stack a b) [1.000]",
        "step 0: PICK-UP A\n     1: STACK A B",
        "pick-up a (1)\nstack a b (1)",
        "pick-up a\nstack a b",
        "Here is the plan\n1. pick-up a\n2. stack a b.\nThat is all",
        "1) pick-up(a)\n2) stack(a, b)  # done",
        "pick-up(a); stack(a, b);",
        "pick-up (a)\nstack (a, b)",
        "Plan: pick-up('a') -> stack('a', 'b')",
        "1. (pick-up a) 2. (stack a b)",
        "- **Step 1:** `(pick-up a)` - lifts a (the red one)\n- **Step 2:** `(stack a b)`",
        "1. Lift the block: (pick\u2011up a)\n2. Set it down: (stack a b)",
        "1. (pick-up a)\n   - now the hand holds a\n2. (stack a b)\n\nNotes:\n- b stays put",
        "The goal is (on a b), so:\n\n(pick-up a)\n(stack a b)\n\n(This assumes an empty hand.)",
        "(on a b) is the goal.\n```pddl\n(pick-up a)\n(stack a b)\n```\n1. Lift it\n2. Done!",
        "```\n(pick-up a)\n```\nthen\n```\n(stack a b)\n```",
        "(pick-up a)\nstack a b",
        "(pick-up\n  a)\n(stack a\n  b)",
        '{"plan": ["(pick-up a)", "(stack a b)"]}',
        "['pick-up(a)', 'stack(a, b)']",
    ],
)
def test_plans_are_read_as_they_come(text):
    assert parse_plan(text) == PLAN


@pytest.mark.parametrize("text", ["", "; cost = 0\n", '{"plan": []}'])
def test_a_plan_may_be_empty(text):
    assert parse_plan(text) == ()


def test_names_are_kept_whole():
    plan = (Action("wait"), Action("heat", ("mug.n.01_1", "würfel", "2nd")), Action("go", ("1",)))
    assert parse_plan(format_plan(plan)) == plan


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("(pick-up a)\n(stack a b\n(pick-up c)", 2),
        ("(pick-up a)\nstack a b)", 2),
        ("(pick-up a)\n(stack (a) b)", 2),
        ("1. (pick-up a)\n2. Now it's time to stack!", 2),
        ("I could not find a plan.", 1),
        ("(define (problem p))", None),
        ("```\n(a)\n(b)\n```\n```\n(b)\n(a)\n```", None),
    ],
)
def test_a_step_is_never_dropped_in_silence(text, line):
    with pytest.raises(InputError) as caught:
        parse_plan(text, "my.plan")
    assert (caught.value.file, caught.value.line) == ("my.plan", line)


def test_a_file_from_windows_is_read(tmp_path):
    (tmp_path / "plan.txt").write_text(format_plan(PLAN), encoding="utf-16", newline="\r\n")
    assert read_plan(tmp_path / "plan.txt") == PLAN


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from([*"()[]{},;:.-*`'\"\n 1a", "```", "step", "stack"])).map("".join))
def test_any_text_gives_a_plan_or_an_input_error(text):
    with contextlib.suppress(InputError):
        parse_plan(text)
