"""Finding the steps that a reply gives as its answer, among drafts and steps that it only mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hwm.bridges.language import wording
from hwm.symbolic.pasted import canonical
from hwm.symbolic.plan_file import parse_plan
from hwm.symbolic.task import Plan

_FENCE = re.compile(r"\s*(?:```|~~~)[^()]*")
# A line that begins as a step, an item of a list, a comment or JSON does.
_NO_PROSE = re.compile(
    r"""\s*(?:[-*+•]\s|(?:step\s*)?\d|[;"'{\[]|[`*]*[\w-]*\([^()]*\)[`*]*(?![`*]*,? [a-z]))"""
)
_STEPS_AFTER_COLON = re.compile(r"(.*?:)[\s*]*(`?[\w-]*\(.*)")
# The step is the subject of a sentence, as in "(stack a b) would be wrong".
_SPOKEN_OF = re.compile(
    r"[^()]*\([^()]*\)[`*]* +(?:is|was|would|could|might|may|can|cannot|should|does|needs|requires|fails)(?:n't)?\b"
)


def stated_plan(reply: str) -> Plan:
    """The plan, without what comes before a label such as "Final plan:", is taken back, or is only spoken of.

    Raises an `InputError` if what remains cannot be read as a plan.
    """
    lines = list(_with_headings_apart(canonical(reply).splitlines()))
    start = max((k for k, line in enumerate(lines) if _starts_afresh(line)), default=0)
    dismissed = set(_under_dismissive_headings(lines))
    kept = []
    for k, line in enumerate(lines):
        is_stated = k >= start and k not in dismissed and not _is_mention(line)
        if is_stated or _FENCE.fullmatch(line):  # With one fence less, the prose would be taken for the code.
            kept.append(line)
    return parse_plan("\n".join(kept))


def _with_headings_apart(lines: Sequence[str]) -> Iterator[str]:
    """Break a line such as "..., so: (pick-up a)" at its colon."""
    for line in lines:
        parts = _STEPS_AFTER_COLON.fullmatch(line) if _is_prose(line) else None
        clause = wording.last_clause(parts[1]) if parts else ""
        if parts and (wording.is_label(clause, "plan") or wording.concludes(clause)):
            yield from parts.groups()
        else:
            yield line


def _starts_afresh(line: str) -> bool:
    is_label = _is_heading(line) and wording.is_label(wording.last_clause(line), "plan")
    return is_label or (_is_prose(line) and wording.retracts(line))


def _under_dismissive_headings(lines: Sequence[str]) -> Iterator[int]:
    """The lines of the paragraph or the code block after a heading such as "This would be wrong:"."""
    is_dismissed = has_begun = False
    for k, line in enumerate(lines):
        if _is_heading(line):
            is_dismissed = wording.dismisses(wording.last_clause(line))
            has_begun = False
        elif not line.strip() or _FENCE.fullmatch(line):
            is_dismissed = is_dismissed and not has_begun
        elif is_dismissed:
            has_begun = True
            yield k


def _is_mention(line: str) -> bool:
    lead, parenthesis, _ = line.partition("(")
    is_unwanted = lead.rstrip().endswith(":") and wording.dismisses(wording.last_clause(lead))
    return bool(parenthesis) and (is_unwanted or bool(_SPOKEN_OF.match(line)))


def _is_heading(line: str) -> bool:
    is_marked = line.startswith("##") or wording.undecorated(line).rstrip().endswith(":")
    return is_marked and _is_prose(line)


def _is_prose(line: str) -> bool:
    return not _NO_PROSE.match(line)
