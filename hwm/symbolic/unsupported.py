"""The dialects and features of PDDL that hwm refuses, each by its name."""

from __future__ import annotations

from hwm.errors import InputError
from hwm.symbolic.syntax import Node

_NUMERIC = (
    "numeric fluents",
    "Only action costs are: (increase (total-cost) N). Model a small count with objects and predicates.",
)
_DURATIVE = (
    "durative actions and timed facts",
    "Write an instantaneous :action; hwm times the motion itself.",
)
_CONSTRAINTS = ("PDDL3 constraints and preferences", "State them as preconditions or in the goal.")
_STREAMS = (
    "PDDLStream streams",
    "hwm chooses grasps and placements itself: give it the domain without them.",
)
_BDDL = (
    "BDDL files in the place of PDDL",
    "Give a LIBERO task alone: hwm run TASK.bddl. Write any other as a PDDL domain and problem.",
)
_UNCERTAIN = (
    "probabilistic and non-deterministic effects",
    "Keep the intended outcome; hwm replans on others.",
)

_FEATURES = {
    **dict.fromkeys(
        ["<", ">", "<=", ">=", "assign", "increase", "decrease", "scale-up", "scale-down"], _NUMERIC
    ),
    **dict.fromkeys([":durative-action", ":duration"], _DURATIVE),
    **dict.fromkeys([":constraints", "preference", "always", "sometime", "at-most-once"], _CONSTRAINTS),
    **dict.fromkeys(["stream", ":stream"], _STREAMS),
    **dict.fromkeys([":regions", ":fixtures", ":language", ":obj_of_interest"], _BDDL),
    **dict.fromkeys(["probabilistic", "oneof", "unknown", ":observe"], _UNCERTAIN),
    **dict.fromkeys([":process", ":event"], ("PDDL+ processes and events", "Write them as actions.")),
    **dict.fromkeys([":task", ":method", ":htn"], ("hierarchical tasks (HDDL)", "Give a :goal instead.")),
    ":axiom": ("PDDL 1 axioms", "Write it as (:derived ...)."),
}


def refuse_if_unsupported(word: str, node: Node) -> None:
    if word in _FEATURES:
        raise _refusal(_FEATURES[word], node)


def refuse_dialect(definition: Node) -> None:
    """Refuse a file of another language as a whole, before some detail of it is found wrong."""
    if definition.file.lower().endswith(".bddl"):
        raise _refusal(_BDDL, definition)
    for section in definition.tail:
        refuse_if_unsupported(section.head, section)


def numeric_fluent(node: Node) -> InputError:
    return _refusal(_NUMERIC, node)


def timed(node: Node) -> InputError:
    return _refusal(_DURATIVE, node)


def _refusal(feature: tuple[str, str], node: Node) -> InputError:
    name, hint = feature
    return node.error(f"{name} are not supported: {node}", hint)
