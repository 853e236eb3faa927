"""The words by which a model shows whether what it writes is its answer, or something that it only speaks of.

These are cues in English, the language of the prompts. All patterns are for text in lower case.
"""

from __future__ import annotations

import re

_CLAUSE_END = re.compile(r"[.!?;,](?=\s|$)|\n|\s-\s|\b(?:because|since|which|but)\b")
_DECORATION = re.compile(r"[*`\"#{}\[\]>$]|(?<!\w)['_]+|['_]+(?!\w)")
_CONCLUSION = re.compile(r"(?:.*\s)?(?:so|thus|hence|therefore)\s*:?")
_DISMISSAL = re.compile(
    r"n't\b|\b(?:not|never|cannot|avoid\w*|instead of|rather than|wrong|incorrect|invalid|rejected|fails?"
    r"|impossible|already|current(?:ly)?|initial(?:ly)?|(?:right|true) now|(?:at|from) the start|previous|earlier"
    r"|(?:leave|leaving|left) out|omit\w*|exclud\w*|ignor\w*|skip\w*|unwanted|unnecessary"
    r"|draft|example|alternative(?:ly)?|explanation|reasoning|thinking|thoughts?|analysis)\b"
    r"|^(?:start|init|now|notes?)\s*:?$"
)
_RETRACTION = re.compile(
    r"\b(?:wait(?=[,.!:…])|actually|oops|correction|on second thoughts?|scratch that|i meant?|instead(?! of)"
    r"|(?:that|this)(?: is|'s| was) (?:wrong|incorrect))\b"
)


def undecorated(text: str) -> str:
    """Return the text without the marks of Markdown and JSON."""
    return _DECORATION.sub("", text)


def last_clause(text: str) -> str:
    """The words that lead up to what follows `text`. Empty if it ends with a full stop or a comma."""
    return _CLAUSE_END.split(undecorated(text).rstrip())[-1].strip()


def first_clause(text: str) -> str:
    return _CLAUSE_END.split(undecorated(text))[0].strip()


def is_label(clause: str, purpose: str) -> bool:
    """Whether it announces the answer, as "final answer:" and "so the goal is" do. `purpose` is "goal" or "plan"."""
    opening = (
        r"(?:(?:so|thus|hence|therefore|then|now|here is|here's|the|my|your|final|correct(?:ed)?|pddl)\s+)*"
    )
    verb = r"(?:\s+(?:is|would be|should be|will be|becomes))?"
    return bool(re.fullmatch(rf"{opening}(?:{purpose}|answer|formula|solution){verb}\s*[:=]?", clause))


def concludes(clause: str) -> bool:
    """Whether it ends in a word such as "so", after which comes the result."""
    return bool(_CONCLUSION.fullmatch(clause))


def dismisses(clause: str) -> bool:
    """Whether it speaks of something as unwanted, as the start, or as a step on the way to the answer."""
    return bool(_DISMISSAL.search(clause))


def retracts(text: str) -> bool:
    """Whether it takes back what was said before."""
    return bool(_RETRACTION.search(text))
