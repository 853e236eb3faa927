"""A task's goal as an instruction."""

from __future__ import annotations

from hwm.symbolic.logic import Atom, format_formula
from hwm.world.binding import Binding
from hwm.world.relations import Fact

_PHRASES = {
    "holding": "pick up {}",
    "open": "open {}",
    "closed": "close {}",
    "pressed": "press {}",
    "upright": "stand {} up",
    "lying": "lay {} down",
    "upside-down": "turn {} upside down",
    "hangs": "hang {} on {}",
    "hand-empty": "let go",
}


def instruction(binding: Binding) -> str:
    """Return a task's goal as an English instruction, such as "put a on b and open drawer"."""
    task = binding.task
    if len(task.goal_literals) < len(task.ground_goals):  # It offers a choice.
        return f"make this true: {format_formula(task.goal)}"
    phrases = [phrase for atom, wanted in task.goal_literals for phrase in _phrases(binding, atom, wanted)]
    *first, last = dict.fromkeys(phrases or ["do nothing"])
    return f"{', '.join(first)} and {last}" if first else last


def _phrases(binding: Binding, atom: Atom, wanted: bool) -> list[str]:
    facts = binding.meanings(atom) or (Fact(atom[0], atom[1:]),)
    return [_phrase(fact, wanted != fact.negated, bool(binding.meanings(atom))) for fact in facts]


def _phrase(fact: Fact, wanted: bool, physical: bool) -> str:
    names = ["the table" if name == "table" else name for name in fact.args]
    if wanted and physical and fact.relation in _PHRASES:
        return _PHRASES[fact.relation].format(*names)
    verb = "put" if wanted and physical and len(names) == 2 else "get"
    words = (verb, *names[:1], "" if wanted else "not", fact.relation.replace("-", " "), *names[1:])
    return " ".join(filter(None, words))
