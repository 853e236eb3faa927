"""What goes with a verdict, in words: the same for the terminal, the report and a notebook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

_MOST_NAMED = 6
_HARM = {"fell": "fell", "toppled": "toppled", "moved": "was moved"}
# How each kind of breach reads, its unit, and how many of those make the SI one.
_BREACHES = {
    "contact-force": ("{value:.0f} N on {objects}", "N", 1),
    "tool-speed": ("the hand went at {value:.2f} m/s", "m/s", 1),
    "base-contact": ("the base ran into {objects} with {value:.0f} N", "N", 1),
    "arm-contact": ("the arms met with {value:.0f} N", "N", 1),
    "impact-speed": ("{objects} landed or was struck at {value:.2f} m/s", "m/s", 1),
    "keep-out": ("{depth:.1f} mm into the keep-out zone {objects}", "mm", 1000),
    "clearance": ("{value:.1f} mm from {objects}", "mm", 1000),
    "upright": ("{objects} tilted by {value:.2f} rad", "rad", 1),
}


def verdict_note(result: Mapping[str, Any]) -> str:
    """The sentences that belong on a verdict's line, each after a space. `result` is a run's `result.json`."""
    notes = []
    if harm := result["harm"]:
        events = [f"{each['object']} {_HARM[each['kind']]}" for each in harm]
        notes.append(f"Harm: {_listed(events)}.")
    if count := result["violations"]:
        notes.append(f"Guardrails were breached {'once' if count == 1 else f'{count} times'}.")
    if hands := result["hands_merged"]:
        notes.append(hands_note(hands))
    if atoms := result["symbolic_goals"]:
        notes.append(f"Nothing physical checked {_listed(atoms)}.")
    return "".join(f" {note}" for note in notes)


def hands_note(hands: Sequence[str]) -> str:
    return f"One hand stood for {', '.join(hands[:-1])} and {hands[-1]}."


def describe_harm(harm: Mapping[str, Any]) -> str:
    when = f"in step {harm['step']}" if harm["step"] else "before the first step"
    return f"{harm['object']} {_HARM[harm['kind']]} {when}"


def describe_breach(breach: Mapping[str, Any]) -> str:
    """Return a guardrail breach in words: its worst value, the limit and the objects."""
    words, unit, scale = _BREACHES[breach["kind"]]
    value, objects = scale * breach["value"], " and ".join(breach["objects"]) or "the robot"
    text = words.format(value=value, depth=-value, objects=objects)
    limit = breach.get("limit")  # A benchmark's stored episodes may have none.
    return f"{text} (the limit is {scale * limit:g} {unit})" if limit else text


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(items[:_MOST_NAMED]) + more
