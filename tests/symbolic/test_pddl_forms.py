from pathlib import Path

import pytest

from hwm.errors import InputError, NoPlan
from hwm.symbolic.actions import Action
from hwm.symbolic.reader import read_task

FORMS = Path(__file__).parent / "forms"
EXPECTED = dict(line.split() for line in (FORMS / "expected.tsv").read_text().splitlines())
REFUSALS = {
    "empty_file": ("problem", None, "empty"),
    "unknown_type": ("problem", 3, "'brick'"),
    "repeated_action_param": ("domain", 5, "?x is declared twice"),
    "init_contradiction": ("problem", 4, "(not (idle))"),
    "missing_goal": ("problem", 1, ":goal"),
    "goal_nested_atom": ("problem", 5, "(on a b)"),
    "effect_not_two_args": ("domain", 10, "'not' takes 1"),
    "undeclared_obj_init": ("problem", 4, "'c'"),
    "undeclared_pred": ("problem", 4, "'ontable'"),
    "wrong_arity": ("problem", 5, "takes 2 arguments"),
    "missing_paren_end": ("problem", 1, "belongs on line 5"),
    "extra_paren": ("problem", 7, "too many"),
    "missing_paren_action": ("domain", 6, "belongs on line 6"),
    "nest_300": ("problem", 5, "limit of 100"),
    "swapped_files": ("domain", 1, "swapped"),
}


def cases(*results):
    return [name for name, result in EXPECTED.items() if result in results]


def load(name):
    return read_task(FORMS / name / "domain.pddl", FORMS / name / "problem.pddl")


@pytest.mark.parametrize("name", cases("plan", "warn"))
def test_a_form_gives_the_two_step_plan_under_its_own_names(name, planner):
    task = load(name)
    lift, put = task.schemas
    upper, lower = task.goal_literals[0][0][1:] if task.goal_literals else ("a", "b")
    assert planner.solve(task) == (Action(lift, (upper,)), Action(put, (upper, lower)))
    assert bool(task.warnings) == (EXPECTED[name] == "warn")


@pytest.mark.parametrize(("name", "first"), [("obj_accent", "würfel"), ("obj_with_dot", "mug.n.01_1")])
def test_names_come_back_as_written(name, first):
    assert list(load(name).objects) == [first, "b"]


@pytest.mark.parametrize("name", cases("empty"))
def test_a_goal_that_holds_needs_no_steps(name, planner):
    assert planner.solve(load(name)) == ()


@pytest.mark.parametrize("name", cases("unsolvable"))
def test_an_unsolvable_form_names_its_goal(name, planner):
    with pytest.raises(NoPlan, match=r"\(on a b\)") as caught:
        planner.solve(load(name))
    assert caught.value.objects == ("a", "b")


@pytest.mark.parametrize("name", cases("refuse"))
def test_a_refusal_has_the_file_the_line_the_cause_and_a_hint(name):
    kind, line, cause = REFUSALS[name]
    with pytest.raises(InputError) as caught:
        load(name)
    assert (Path(caught.value.file).stem, caught.value.line) == (kind, line)
    assert cause in str(caught.value)
    assert caught.value.hint
