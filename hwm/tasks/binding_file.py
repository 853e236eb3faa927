"""The rules of a binding file, checked against the domain."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from hwm.files.toml_file import Source, choose, fold
from hwm.skills.library import Skills
from hwm.symbolic.task import PddlTask
from hwm.tasks.tables import BindingFile
from hwm.world.binding import Binding, Rule
from hwm.world.relations import OF_A_HAND, Fact, Relation
from hwm.world.scene import TABLE

_EXAMPLE = 'Write it as "(sits ?x ?y)" = "on ?x ?y".'


def read_rules(
    task: PddlTask,
    content: BindingFile,
    source: Source,
    relations: Mapping[str, Relation],
    scene_objects: Collection[str],
    warnings: list[str],
    ground: str = TABLE,
) -> Binding:
    """A rule may name the task's objects, the ground, and `scene_objects`."""
    bodies = list(dict.fromkeys([ground, *task.objects, *scene_objects]))
    predicates = {name: len(types) for name, types in task.predicates.items()}
    actions = {name: len(schema.parameters) for name, schema in task.schemas.items()}
    arities = {name: relation.arity for name, relation in relations.items()}
    found: dict[str, dict[tuple[object, ...], Rule]] = {"predicate": {}, "action": {}}
    for kind, lines, heads, meanings in (
        ("predicate", content.predicates or {}, predicates, arities),
        ("action", {key: [text] for key, text in content.actions.items()}, actions, {}),
    ):
        for key, texts in lines.items():
            place = source.at(f"{kind}s", key)
            name, *words = _words(key, place)
            if kind == "predicate" and name in task.derived_predicates:
                warnings.append(
                    str(place.error("a derived predicate follows from the others, so this is unused"))
                )
                continue
            if name not in heads:
                raise place.error(f"the domain has no {kind} '{name}'", choose(name, heads))
            parameters, types = _parameters(task, words, place)
            if len(parameters) != heads[name]:
                usual = " ".join((name, *(f"?x{n + 1}" for n in range(heads[name]))))
                message = f"the {kind} '{name}' takes {_count(heads[name])}, not {len(parameters)}"
                raise place.error(message, f'Write "({usual})". The meaning may leave some out.')
            if kind == "action":
                meanings = _skill_arity(texts[0], arities, place)
            facts = tuple(_meaning(text, parameters, meanings, bodies, place) for text in texts)
            if kind == "action" and facts[0].negated:
                raise place.error(f"an action cannot mean 'not {facts[0].relation}'", "Name the skill alone.")
            pattern = (name, types, *("?" if word[0] == "?" else word for word in parameters))
            if pattern in found[kind]:
                hint = "Remove one, or tell them apart by type: (at ?x ?l - shelf)."
                raise place.error(f"the {kind} '{name}' is already bound for these arguments", hint)
            found[kind][pattern] = Rule(name, parameters, types, facts, place)
    # The first match wins, so a general rule must not hide a narrower one that follows it.
    rules = {kind: sorted(found[kind].values(), key=lambda rule: -_narrowness(task, rule)) for kind in found}
    return Binding(task, tuple(rules["predicate"]), tuple(rules["action"]), relations, ground)


def check_skills(binding: Binding, skills: Skills) -> None:
    """A user's skills come with a run, so only then can a name in `[actions]` be found wanting."""
    for rule in binding.actions:
        if (name := rule.meanings[0].relation) not in skills.names and rule.source is not None:
            hint = f"{choose(name, skills.names)} In Python, a skill of your own goes in `skills=`."
            raise rule.source.error(f"there is no skill '{name}'", hint)


def _skill_arity(text: str, relations: Collection[str], place: Source) -> dict[str, int]:
    """A bundled skill is named with its subject. Any other takes what it is given."""
    name, *args = [word for word in _words(text, place) if word != "not"] or ["not"]
    bundled = Skills().names
    if name in relations and name not in bundled:
        raise place.error(f"'{name}' is a relation, and an action names a skill", choose(name, bundled))
    return {name: 1 if name in bundled else len(args)}


def format_rule(rule: Rule) -> str:
    """The rule as a line of a binding file."""
    terms = (f"{p} - {kind}" if kind else p for p, kind in zip(rule.parameters, rule.types, strict=True))
    texts = ", ".join(f'"{fact}"' for fact in rule.meanings)
    return f'"({" ".join((rule.name, *terms))})" = {f"[{texts}]" if rule.meanings[1:] else texts}'


def _words(text: str, place: Source) -> list[str]:
    words = re.sub(r"[(),]", " ", fold(text)).split()
    if not words:
        raise place.error("this rule is empty", f"{_EXAMPLE} Leave a purely symbolic predicate out.")
    return words


def _parameters(
    task: PddlTask, words: list[str], place: Source
) -> tuple[tuple[str, ...], tuple[str | None, ...]]:
    """Unlike in PDDL, a type belongs only to the one variable before it."""
    parameters: list[str] = []
    types: list[str | None] = []
    rest = iter(words)
    for word in rest:
        if word.startswith("-"):
            kind = word[1:] or next(rest, "")
            if not parameters or types[-1] or not kind:
                raise place.error("a '-' stands between a variable and its type", "Write (at ?x ?l - shelf).")
            if kind not in task.supertypes:
                raise place.error(f"the domain has no type '{kind}'", choose(kind, task.types))
            types[-1] = kind
        elif word[0] == "?" and word in parameters:
            raise place.error(f"the variable {word} appears twice", "Give each argument its own name.")
        elif word[0] != "?" and word not in task.objects:
            hint = f"A variable is written ?{word}. {choose(word, task.objects)}"
            raise place.error(f"the task has no object '{word}'", hint)
        else:
            parameters.append(word)
            types.append(None)
    return tuple(parameters), tuple(types)


def _meaning(
    text: str, parameters: tuple[str, ...], arities: Mapping[str, int], bodies: list[str], place: Source
) -> Fact:
    words = _words(text, place)
    negated = words[0] == "not" and len(words) > 1
    relation, *args = words[negated:]
    if relation not in arities:
        raise place.error(f"there is no relation '{relation}'", choose(relation, arities))
    hand = args.pop() if relation in OF_A_HAND and len(args) == arities[relation] + 1 else ""
    if len(args) != arities[relation]:
        usual = " ".join((relation, *("?x", "?y", "?z")[: arities[relation]]))
        message = f"the relation '{relation}' takes {_count(arities[relation])}, not {len(args)}"
        raise place.error(message, f'Write "{usual}".')
    variables = [word for word in parameters if word[0] == "?"]
    for arg in (*args, *[hand] * hand.startswith("?")):
        if arg[0] == "?" and arg not in variables:
            raise place.error(
                f"the variable {arg} is not on the left side", choose(arg, variables) or _EXAMPLE
            )
        if arg[0] != "?" and arg not in bodies:
            message = f"neither the task nor the scene has an object '{arg}'"
            raise place.error(message, choose(arg, [*variables, *bodies]))
    return Fact(relation, tuple(args), negated, hand)


def _narrowness(task: PddlTask, rule: Rule) -> int:
    named = sum(word[0] != "?" for word in rule.parameters)
    return named * len(task.supertypes) + sum(len(task.supertypes[kind]) - 1 for kind in rule.types if kind)


def _count(arity: int) -> str:
    return f"{arity} argument{'s' * (arity != 1)}"
