"""Finding the formula that a reply gives as its answer, among those that it only mentions.

A wrong goal moves the robot, and an unclear one costs only another question. So doubt is always an error.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from hwm.bridges.language import wording
from hwm.errors import InputError
from hwm.symbolic.pasted import canonical

_FORM = (
    "Write one formula and no other text, such as (and (predicate object object) (not (predicate object)))."
)
_CONNECTIVES = ("and", "or", "not", "forall", "exists", "imply", ":goal")
_ASIDE_WORDS = 3  # From this length on, parentheses without any of the task's names hold prose.

_COMMENT = re.compile(r"(?<!\S)(?:;|//).*|(?<=\)) +#.*")
_FENCE = re.compile(r"(?:```|~~~)(?:[a-z]+(?=\s))?")
_ASIDE = re.compile(r" ?\([^()]*\)")
_BULLET = re.compile(r"(?<=\n)[ \t]*(?:[-+•]|\d+[.)])(?=\s)")
# What may stand between the parts of one answer, besides spaces.
_JOINT = re.compile(r"(?:[\s,;&∧]|\b(?:and|also|then|but|not|or|maybe|perhaps)\b:?)*+")
_LOOSE_CONNECTIVE = re.compile(r"\b(?:not|or)\b")
_SENTENCE_START = re.compile(r"(?:\A|[\n.!?:=]|->|→)[ \t]*\Z")
_SENTENCE_END = re.compile(r"[ \t,;]*(?:\Z|\n|[.!](?:\s|\Z))")
_CALLED_THE_GOAL = re.compile(r"is (?:the|my|your) (?:final )?(?:goal|answer)")
_ABOUT_THE_GOAL = re.compile(r"\b(?:goal|answer|formula|pddl)\b.*(?:\bis|\bbe|'s)$")
_EXPLANATION = re.compile(r"[\n;]|[.!?]\s|\b(?:because|since|as|which|so)\b")
_ADDITION = re.compile(r"\b(?:also|too|as well|in addition|additionally|plus)\b")


@dataclass(frozen=True)
class _Passage:
    """One or more formulas in a row, with the undecorated prose up to the formulas on either side."""

    formulas: tuple[str, ...]
    before: str
    after: str
    joints: str = ""
    """The words between its formulas."""

    @property
    def text(self) -> str:
        return " ".join(self.formulas)

    @property
    def clauses(self) -> tuple[str, str]:
        """The words that lead up to it, and those that go on from it."""
        return wording.last_clause(self.before), wording.first_clause(self.after)

    @property
    def is_labelled(self) -> bool:
        """Whether the reply calls it the goal or the answer."""
        return (
            self.text.startswith("(:goal")
            or wording.is_label(wording.last_clause(self.before), "goal")
            or bool(_CALLED_THE_GOAL.match(self.after.lstrip(" ")))
        )

    @property
    def is_dismissed(self) -> bool:
        """Whether the words next to it speak of it as unwanted, or as part of the start."""
        return any(map(wording.dismisses, self.clauses))

    @property
    def is_introduced(self) -> bool:
        """Whether it begins a line or a sentence, or follows a colon, a "so" or a sentence about the goal."""
        lead = wording.last_clause(self.before)
        return bool(_SENTENCE_START.search(self.before) or _ABOUT_THE_GOAL.search(lead)) or wording.concludes(
            lead
        )

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.match(self.after))

    @property
    def is_stated(self) -> bool:
        return not self.is_dismissed and (self.is_labelled or (self.is_introduced and self.ends_sentence))


def stated_goal(reply: str, names: Collection[str]) -> str:
    """The formulas that are the reply's answer, with no prose. `names` are the task's predicates and objects.

    A formula is stated if it is called the goal, or stands by itself and is not spoken of as unwanted. Raises an
    `InputError` if there is no such formula, or if the reply leaves in doubt which is meant.
    """
    passages = _passages(reply, {*names, *_CONNECTIVES})
    stated = [passage for passage in passages if passage.is_stated]
    if not stated:
        raise InputError(
            "there is no goal in the answer" + ", only formulas in prose" * bool(passages), hint=_FORM
        )
    answer = stated[-1]
    labelled = [passage for passage in stated if passage.is_labelled]
    # What is worked out before a labelled answer does not compete with it.
    rivals = labelled if answer.is_labelled else stated
    answer = max(rivals, key=lambda passage: len(passage.text))
    for rival in rivals:
        if not _quotes(rival, answer):
            raise InputError(f"there are several goals, such as {rival.text} and {answer.text}", hint=_FORM)
    if loose := _LOOSE_CONNECTIVE.search(answer.joints):
        several = "there are several goals: " * (loose[0] == "or")
        raise InputError(f"{several}'{loose[0]}' stands outside the parentheses of {answer.text}", hint=_FORM)
    _check_unamended(answer, passages)
    return answer.text


def _check_unamended(answer: _Passage, passages: Sequence[_Passage]) -> None:
    """Refuse an answer that the prose takes back, or of which it holds a further part."""
    at = passages.index(answer)
    if any(wording.retracts(passage.after) for passage in passages[at:]):
        raise InputError(f"the goal {answer.text} is taken back after it is given", hint=_FORM)
    for k, other in enumerate(passages):
        if other.is_dismissed or _quotes(other, answer) or (k < at and answer.is_labelled):
            continue
        is_added = _ADDITION.search(" ".join([*other.clauses, wording.last_clause(answer.before)]))
        between = answer.before if k < at else answer.after
        # As in a list, of which only some lines have a remark.
        is_next_line = abs(k - at) == 1 and between.count("\n") == 1
        is_listed = is_next_line and _opens_line(other) and _opens_line(answer)
        is_same_sentence = k == at + 1 and not _EXPLANATION.search(answer.after)
        if is_added or is_listed or is_same_sentence:
            raise InputError(f"it is unclear whether {other.text} belongs to the goal", hint=_FORM)


def _quotes(passage: _Passage, answer: _Passage) -> bool:
    """Whether it only repeats the answer, or some of the facts that the answer asks for."""
    whole = answer.text
    is_plain = not re.search(r"\((?:not|or|imply)\b", whole)
    return passage.text == whole or (is_plain and all(formula in whole for formula in passage.formulas))


def _opens_line(passage: _Passage) -> bool:
    return passage.before.rstrip(" \t").endswith("\n")


def _passages(reply: str, names: Collection[str]) -> list[_Passage]:
    """Split a reply into passages: formulas that only words such as "and" part, or that are the lines of a list."""
    single = _single_formulas(reply, names)
    return _merged(_merged(single, _continues_sentence), _continues_list)


def _single_formulas(reply: str, names: Collection[str]) -> list[_Passage]:
    text = "\n".join(["", *canonical(reply).splitlines()])
    text = _FENCE.sub("\n", _COMMENT.sub("", text))
    formulas, prose, position = [], [], 0
    for start, end in _parentheses(text):
        if not _is_aside(text[start:end], names):
            prose.append(_plain(text[position:start]))
            formulas.append(" ".join(text[start:end].split()).replace("( ", "(").replace(" )", ")"))
            position = end
    prose.append(_plain(text[position:]))
    return [_Passage((formula,), prose[k], prose[k + 1]) for k, formula in enumerate(formulas)]


def _plain(prose: str) -> str:
    return _BULLET.sub("", wording.undecorated(_ASIDE.sub("", prose)))


def _merged(passages: Sequence[_Passage], continues: Callable[[_Passage, _Passage], bool]) -> list[_Passage]:
    merged: list[_Passage] = []
    for passage in passages:
        if merged and continues(merged[-1], passage):
            merged[-1] = _joined(merged[-1], passage)
        else:
            merged.append(passage)
    return merged


def _continues_sentence(first: _Passage, second: _Passage) -> bool:
    is_bare_line_break = first.after.isspace() and "\n" in first.after
    return bool(_JOINT.fullmatch(first.after)) and not is_bare_line_break


def _continues_list(first: _Passage, second: _Passage) -> bool:
    is_next_line = first.after.strip(" \t") == "\n"
    return is_next_line and second.ends_sentence and (first.is_introduced or first.is_labelled)


def _joined(first: _Passage, second: _Passage) -> _Passage:
    joints = " ".join([first.joints, second.before, second.joints])
    return _Passage(first.formulas + second.formulas, first.before, second.after, joints)


def _parentheses(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the outermost pairs. One that is never closed, or closed too often, is kept for the parser."""
    depth = start = 0
    for mark in re.finditer(r"\(|\)(?:\s*\))*", text):
        if mark[0] == "(":
            start = start if depth else mark.start()
            depth += 1
        elif depth:
            depth = max(0, depth - mark[0].count(")"))
            if not depth:
                yield start, mark.end()
    if depth:
        yield start, len(text)


def _is_aside(text: str, names: Collection[str]) -> bool:
    """Return whether text in parentheses is prose, such as "(as you asked)". A misspelt formula is not."""
    words = re.findall(r"[^\s(),]+", text)
    if not words or words[0] in names or "(" in text[1:]:
        return False
    is_sentence = words[-1].endswith((".", "!", "?"))
    return is_sentence or (len(words) >= _ASIDE_WORDS and not any(word in names for word in words))
