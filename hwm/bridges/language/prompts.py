"""What a language model is told. It gets only what the agent knows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from hwm.bridges.language.chat import Message
from hwm.bridges.language.samples import sample_goals, sample_plans
from hwm.symbolic.actions import AtomEffect, Schema
from hwm.symbolic.logic import TRUE, Atom, Parameter, conjuncts, format_atom, format_formula
from hwm.symbolic.plan_file import format_plan
from hwm.symbolic.planner import Example
from hwm.symbolic.task import PddlTask

CANNOT = "cannot"

_GOAL_RULES = f"""\
You translate a request to a robot into a PDDL goal: what must be true when the work is done.
Use only the given predicates and objects. Say all that is asked for, and nothing more.
Answer with one formula and no other text. If the request cannot be said with these names, answer {CANNOT.upper()}."""
_PLAN_RULES = """\
You plan for a robot. Answer with the steps that lead from the start to the goal, and no other text.
Write one step on each line: in parentheses, an action's name and then its objects. These are the actions:"""


def goal_prompt(
    task: PddlTask, predicates: Sequence[str], looks: Mapping[str, str], words: str
) -> list[Message]:
    seen = [f"{name} is {look}" for name, look in looks.items()]
    world = [f"True now: {_atoms(task.init)}", *[f"Looks: {'; '.join(seen)}"] * bool(seen)]
    messages = [
        said("system", "\n".join([_GOAL_RULES, *world, _objects(task.objects), "Predicates:", *predicates]))
    ]
    for request, goal in sample_goals(task):
        messages += [said("user", request), said("assistant", format_formula(goal))]
    return [*messages, said("user", words)]


def goal_feedback(error: str, words: str) -> Message:
    return said("user", f"That goal was rejected: {error}\nCorrect it, but keep to the request:\n{words}")


def plan_prompt(task: PddlTask, examples: Sequence[Example]) -> list[Message]:
    """Return the messages that ask for a plan: the domain's actions, worked examples, and then the task.

    The first of `examples` is put nearest to the question. Generated ones stand in for those that are
    lacking.
    """
    rules = [_PLAN_RULES, *map(_action, task.schemas.values())]
    kinds = {kind: sorted(above - {kind, "object"}) for kind, above in task.supertypes.items()}
    rules += [f"Each {kind} is also a {' and a '.join(above)}." for kind, above in kinds.items() if above]
    messages = [said("system", "\n".join(rules))]
    shown = [*sample_plans(task)[len(examples) :], *reversed(examples)]
    problems: list[Example | PddlTask] = [*shown, task]
    for before, each in zip([None, *shown], problems, strict=True):
        is_new = before is None or (before.objects, before.init) != (each.objects, each.init)
        start = f"{_objects(each.objects)}\nStart: {_atoms(each.init)}" if is_new else "From the same start."
        messages.append(said("user", f"{start}\nGoal: {' '.join(map(format_formula, conjuncts(each.goal)))}"))
        messages += [said("assistant", format_plan(each.plan).strip())] if isinstance(each, Example) else []
    return messages


def plan_feedback(error: str) -> Message:
    return said(
        "user", f"That plan was rejected: {error}\nWrite the whole plan again, corrected, one step a line."
    )


def said(role: str, text: str) -> Message:
    return {"role": role, "content": text or "(nothing)"}  # Some endpoints refuse an empty message.


def _objects(objects: Mapping[str, str]) -> str:
    by_type = defaultdict(list)
    for name, kind in objects.items():
        by_type[kind].append(name)
    return "Objects: " + "; ".join(f"{' '.join(names)} - {kind}" for kind, names in by_type.items())


def _atoms(atoms: Iterable[Atom]) -> str:
    return " ".join(map(format_atom, sorted(atoms)))


def _action(schema: Schema) -> str:
    effects = " ".join(map(_effect, schema.changes))
    head = format_atom((schema.name, *(parameter.name for parameter in schema.parameters)))
    where = f", where {_typed(schema.parameters)}" if schema.parameters else ""
    return f"{head}{where}\n  needs {format_formula(schema.condition)}\n  causes {effects}"


def _effect(change: AtomEffect) -> str:
    text = format_atom(change.atom) if change.value else f"(not {format_atom(change.atom)})"
    text = text if change.condition == TRUE else f"(when {format_formula(change.condition)} {text})"
    return f"(forall ({_typed(change.variables)}) {text})" if change.variables else text


def _typed(parameters: Iterable[Parameter]) -> str:
    return " ".join(f"{parameter.name} - {parameter.type}" for parameter in parameters)
