import itertools
import pickle
import random

import pytest

from hwm.symbolic.actions import Action
from hwm.symbolic.plan_file import parse_plan
from hwm.symbolic.validation import validate


def every_action(task):
    return [
        Action(name, args)
        for name, schema in task.schemas.items()
        for args in itertools.product(task.objects, repeat=len(schema.parameters))
        if task.effects(Action(name, args))
    ]


def test_types_follow_the_hierarchy(read, courier):
    task = read(*courier)
    assert list(task.objects) == ["depot", "shop", "home", "book", "vase"]
    assert task.is_a("vase", "parcel") and task.is_a("vase", "object") and not task.is_a("book", "fragile")
    assert pickle.loads(pickle.dumps(task)) == task


def test_goals_can_be_counted_and_dropped(read, courier):
    task = read(*courier)
    assert task.goal_share(task.init) == 0.5
    assert task.without_goals_on(["vase"]).goal_literals == (
        (("here", "depot"), True),
        (("lies", "book", "home"), True),
    )
    assert task.without_goals_on(task.objects).goal_share(frozenset()) == 1.0


def test_ground_actions_include_all_that_ever_apply(read, courier, blocks):
    rng = random.Random(0)
    for task in (read(*courier), blocks(["ab", "c"], ["cba"])):
        state, actions = task.init, every_action(task)
        for _ in range(100):
            applicable = [action for action in actions if task.applicable(state, action)]
            assert set(applicable) <= set(task.ground_actions())
            state = task.apply(state, rng.choice(applicable))
    assert not task.with_init(task.init - {("idle",)}).ground_actions()


@pytest.mark.parametrize(
    ("text", "step", "kind", "said"),
    [
        ("(lfit a)", 1, "unknown-action", "Did you mean 'lift'?"),
        ("(lift a) (put a)", 2, "arguments", "(put ?x ?y)"),
        ("(lift z)", 1, "arguments", "no object 'z'"),
        ("(lift a) (lift b)", 2, "precondition", "(idle)"),
        ("(lift a)", 2, "goal-unmet", "(on a b)"),
    ],
)
def test_the_first_fault_is_named(text, step, kind, said, read, base):
    error = validate(read(*base), parse_plan(text))[0]
    assert (error.step, error.kind) == (step, kind)
    assert said in error.message


def test_verdicts_agree_with_unified_planning(read, courier, planner):
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.io import PDDLReader

    task, reader, rng = read(*courier), PDDLReader(), random.Random(0)
    problem = reader.parse_problem_string(*courier)
    verdicts = set()
    for _ in range(40):
        plan = list(planner.solve(task))
        at = rng.randrange(len(plan))
        plan[at : at + rng.randint(0, 1)] = rng.sample(every_action(task), rng.randint(0, 1))
        theirs = SequentialPlanValidator().validate(
            problem, reader.parse_plan_string(problem, "\n".join(map(str, plan)))
        )
        errors = validate(task, plan)
        assert (not errors) == (theirs.status == ValidationResultStatus.VALID)
        if theirs.inapplicable_action is not None:
            assert plan[errors[0].step - 1].name == theirs.inapplicable_action.action.name
        verdicts.add(not errors)
    assert verdicts == {True, False}
