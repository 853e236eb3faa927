"""Plans as text: from planners, language models and people."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from hwm.errors import InputError
from hwm.files.text import normalise_line_ends, read_text
from hwm.symbolic.actions import Action
from hwm.symbolic.pasted import canonical, fenced_blocks
from hwm.symbolic.task import Plan
from hwm.symbolic.validation import PlanError

MAX_STEPS = 10_000

_HINT = "Write one step a line, as (stack a b) or stack(a, b). A comment begins with ';'."
# A semicolon begins a comment, except in "lift(a); stack(a, b)".
_COMMENT = re.compile(r"(?:(?<!\));|;(?!\s*[\w-]+\()|//|(?<!\S)[#%]).*")
_WRAPPED = re.compile(r"^[ \t]*\([^();\n]*(?:\n[^();\n]*){1,10}\)", re.MULTILINE)
_DECORATION = re.compile(r"\*\*|[`\"]|(?<!\w)'([^']*)'")
_MARKER = re.compile(
    r"[\s>\[|]*(?:(?:(?:the )?(?:final )?plan|solution)\s*[:=]\s*\[?\s*)?"
    r"(?P<marker>(?:[-*+•]\s+)?(?:(?:step|action)\s*)?\(?\d+(?:\.\d+)?(?:\s*[.:)\]|-]|\s)|[-*+•]\s)?\s*"
)
_WORD = r"[^\s(),]+(?<!:)"
_LISP = re.compile(rf"\(\s*({_WORD})((?:[\s,]+{_WORD})*)[\s,]*\)")
_CALL = re.compile(r"([\w.-]+)\(([^():]*)\)|([\w.-]+) \(((?:[\w.-]+(?:, ?[\w.-]+)*)?)\)(?=[\s,.]*$)")
_BARE = re.compile(r"(\w[\w.-]*)((?:[\s,]+[\w.-]+)*)(?:\s+\(\d+\))?\s*,?")
_BETWEEN = re.compile(r"(?:[\s,;→]|->|\[[\d.]+\]|\d+[.:)](?=\s)|then\b|and\b)*")
_PLAN_KEYS, _NAME_KEYS = (
    ("plan", "actions", "steps"),
    ("action", "name", "action_name", "operator", "function"),
)
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "params", "objects")


@dataclass(frozen=True)
class _Line:
    """One line of a plan's text, without its comment, its markup and its list marker."""

    number: int
    text: str
    marker: str
    """How it began: "number", "bullet" or neither."""
    steps: Plan
    """The steps that are written with parentheses."""


class OnlyProse(InputError):
    """The text has words, and none of them is a step or is laid out as one."""


def format_plan(plan: Iterable[Action]) -> str:
    """Return the plan in the IPC format: one step a line."""
    return "".join(f"{action}\n" for action in plan)


def read_plan(path: str | os.PathLike[str]) -> Plan:
    return parse_plan(read_text(path, "plan"), os.fspath(path))


def parse_plan(text: str, file: str | None = None) -> Plan:
    """Return the steps in the text. Whether they are actions of a task is for `validate` to say."""
    text = canonical(normalise_line_ends(text))
    blocks = [block for block in fenced_blocks(text) if block.strip() and "(define" not in block]
    plans = [_parse(block, file) for block in blocks or [text]]
    if all(len(plan) <= 1 for plan in plans):
        plans = [tuple(action for plan in plans for action in plan)]
    plans = list(dict.fromkeys(plan for plan in plans if plan)) or [()]
    if len(plans) > 1:
        raise InputError("several code blocks hold different plans", file=file, hint="Keep only one of them.")
    if len(plans[0]) > MAX_STEPS:
        raise InputError(f"the plan has more steps than the limit of {MAX_STEPS:,}", file=file)
    return plans[0]


def parse_answer(text: str) -> tuple[Plan, PlanError | None]:
    """Parse a plan that is to be judged. Return it and None, or an empty plan and why the text is unreadable."""
    try:
        return parse_plan(text), None
    except InputError as error:
        return (), fault_of(error)


def fault_of(error: InputError) -> PlanError:
    """Return an error in reading a plan as a fault of that plan's first step."""
    return PlanError(1, "unreadable", error.message)


def _parse(text: str, file: str | None) -> Plan:
    if re.search(r"\(\s*define\b", text):
        raise InputError(
            "this is a PDDL domain or problem, not a plan",
            file=file,
            hint="The order is domain, problem, plan.",
        )
    text = _from_json(text, file) or text
    rows = _WRAPPED.sub(lambda step: " ".join(step[0].split()) + "\n" * step[0].count("\n"), text).split("\n")
    lines = [line for number, row in enumerate(rows, 1) if (line := _line(number, row, file))]
    certain = [line for line in lines if line.steps]
    names = {action.name for line in certain for action in line.steps}
    objects = {arg for line in certain for action in line.steps for arg in action.args}
    # Words without parentheses are prose, unless they are laid out or named like the steps around them.
    markers = {line.marker for line in certain or lines} - {""}
    if "number" in markers:
        markers.discard("bullet")
    plan: list[Action] = []
    for line in lines:
        bare = _BARE.fullmatch(line.text.removesuffix(".") if line.marker else line.text)
        action = _action(bare[1], bare[2]) if bare and not bare[0].endswith(".") else None
        is_item = line.marker in markers
        is_familiar = action and (action.name in names or plan and objects.intersection(action.args[:1]))
        if line.steps:
            plan += line.steps
        elif action and (is_item or is_familiar and not line.marker or not (certain or markers)):
            plan.append(action)
        elif is_item and not line.text.endswith(":"):
            raise _unreadable(line.text, file, line.number)
    if lines and not plan:
        error = _unreadable(lines[0].text, file, lines[0].number)
        raise OnlyProse(error.message, file=file, line=error.line, hint=error.hint)
    return tuple(plan)


def _line(number: int, row: str, file: str | None) -> _Line | None:
    row = _DECORATION.sub(r"\1", _COMMENT.sub("", row)).strip()
    lead = _MARKER.match(row)
    assert lead is not None
    text = row[lead.end() :].rstrip(" |")
    marker = "" if not lead["marker"] else "number" if re.search(r"\d", lead["marker"]) else "bullet"
    if not any(character.isalnum() for character in text):
        return None
    steps = _steps(text)
    if not steps and marker == "number":  # As in "1. Pick up the red block: (pick-up red)".
        steps = _steps(re.split(r":|\s-\s|->|→", text)[-1].strip())
    looks_like_step = steps or re.match(r"[\w.-]*\(|[\w\s,.-]+\)$", text)
    is_nested = not steps and re.match(r"[\w.-]*\([^)]*\(", text)
    if looks_like_step and (text.count("(") != text.count(")") or is_nested):
        raise _unreadable(text, file, number)
    return _Line(number, text, marker, steps)


def _steps(text: str) -> Plan:
    """Return the steps at the start of a line. What follows them is commentary."""
    steps, position = [], 0
    while match := _LISP.match(text, position) or _CALL.match(text, position):
        name, args = (group for group in match.groups() if group is not None)
        is_sentence = args.rstrip().endswith((".", "!", "?"))
        if is_sentence or re.fullmatch(r"\S+ \(\d+\)", match[0]):  # Fast Downward prints "reset (1)".
            break
        steps.append(_action(name, args))
        gap = _BETWEEN.match(text, match.end())
        position = gap.end() if gap else match.end()
    return tuple(steps)


def _action(name: str, args: str) -> Action:
    return Action(name, tuple(args.replace(",", " ").split()))


def _from_json(text: str, file: str | None) -> str | None:
    """Return the steps of a JSON list, or of the list in a JSON object, one a line."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    items = _first(document, _PLAN_KEYS) if isinstance(document, dict) else document
    items = [document] if items is None and _json_step(document) else items
    steps = list(map(_json_step, items)) if isinstance(items, list) else [None]
    if None in steps:
        raise InputError(
            "this JSON holds no plan", file=file, hint='Write it as {"plan": ["(stack a b)", ...]}.'
        )
    return canonical("\n".join(f"- {step}" for step in steps)) + "\n"


def _json_step(item: object) -> str | None:
    """Return a step as text, from "(stack a b)", ["stack", "a", "b"] or {"action": "stack", "args": [...]}."""
    if isinstance(item, dict):
        name, args = _first(item, _NAME_KEYS), _first(item, _ARGUMENT_KEYS)
        if not args:
            return _json_step(name) if isinstance(name, str | dict) else None
        item = [
            name,
            *(args.values() if isinstance(args, dict) else args if isinstance(args, list) else [args]),
        ]
    if isinstance(item, list) and item and all(isinstance(word, str) for word in item):
        return f"({' '.join(item)})"
    return item if isinstance(item, str) else None


def _first(document: dict[str, object], keys: Iterable[str]) -> object:
    """The value of the first of `keys` that it has."""
    return next((document[key] for key in keys if key in document), None)


def _unreadable(text: str, file: str | None, line: int) -> InputError:
    return InputError(f"cannot read a step from '{text[:70]}'", file=file, line=line, hint=_HINT)
