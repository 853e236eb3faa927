"""From text to the tree of a `(define ...)`, placing a missing or extra parenthesis where it belongs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hwm.errors import InputError
from hwm.symbolic.deadline import check_time
from hwm.symbolic.pasted import canonical, fenced_blocks, without_margin
from hwm.symbolic.syntax import Node

MAX_NESTING = 100

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|#\|.*?(?:\|#|\Z)|(?:;|//|(?<![^\s()])[#%])[^\n]*", re.DOTALL)
_DEFINE = re.compile(r"\(\s*define(?![\w-])")
# A listing in a PDF puts a space after "?" and ":". A "?" always starts a new word, as in "(on?x?y)".
_TOKEN = re.compile(r"[()\n]|[?:][ \t]*[^\s(),?:`]+|[^\s(),?`]+|\?")
_SECTIONS = frozenset(
    {":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":durative-action"}
    | {":derived", ":domain", ":objects", ":init", ":goal", ":metric"}
)
_ACTION_FIELDS = frozenset({":parameters", ":precondition", ":effect"})
_OPERAND_COUNTS = {
    "not": 1,
    "imply": 2,
    "when": 2,
    "forall": 2,
    "exists": 2,
    "=": 2,
    "increase": 2,
    ":goal": 1,
}
_TAKE_LISTS = frozenset({"and", "or", "define", "at", "over", "<", ">", "<=", ">=", "+", "-", "*", "/"})


def parse_definitions(text: str, file: str, warnings: list[str]) -> list[Node]:
    """Return every `(define ...)` in the text, which may have prose around them."""
    text = without_margin(canonical(text))
    blocks = [block for block in fenced_blocks(text) if _DEFINE.search(block)] or [text]
    definitions = []
    for block in blocks:
        code = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), block)
        starts = [match.start() for match in _DEFINE.finditer(code)]
        if not starts:
            raise _no_definition(code, file)
        line = 1 + code.count("\n", 0, starts[0])
        _check_outside(list(_tokens(code[: starts[0]], file, 1)), warnings)
        for start, end in zip(starts, [*starts[1:], len(code)], strict=True):
            tokens = _tokens(code[start:end], file, line)
            definitions.append(_tree(tokens))
            _check_after(definitions[-1], list(tokens), warnings)
            line += code.count("\n", start, end)
    return definitions


def parse_lists(text: str, file: str) -> list[Node]:
    """Return the words and lists of a text that is no definition, such as a goal or a trace."""
    code = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), canonical(text))
    stack = [Node(file, 1)]
    for token in _tokens(code, file, 1):
        if token.word == ")":
            if len(stack) == 1:
                raise token.error("there is one ')' too many", "Remove it, or add its '('.")
            stack.pop().end_line = token.line
            continue
        stack[-1].items.append(token)
        if token.word == "(":
            if len(stack) > MAX_NESTING:
                raise token.error(f"parentheses are nested deeper than the limit of {MAX_NESTING}")
            token.word = ""
            stack.append(token)
    if len(stack) > 1:
        raise stack[-1].error(f"a parenthesis is never closed: {stack[-1]}", "Add the ')'.")
    return stack[0].items


def _tokens(code: str, file: str, line: int) -> Iterator[Node]:
    for word in _TOKEN.findall(code):
        check_time()
        if word == "\n":
            line += 1
        else:
            yield Node(file, line, "".join(word.split()))


def _tree(tokens: Iterator[Node]) -> Node:
    """Consume one list. Sections and an action's fields have fixed depths, which shows a fault early."""
    stack: list[Node] = []
    for token in tokens:
        if token.word == "(":
            if len(stack) >= MAX_NESTING:
                raise token.error(
                    f"parentheses are nested deeper than the limit of {MAX_NESTING}",
                    "One (and ...) takes any number of parts.",
                )
            token.word = ""
            if stack:
                stack[-1].items.append(token)
            stack.append(token)
        elif token.word == ")":
            closed = stack.pop()
            closed.end_line = token.line
            if not stack:
                return closed
        else:
            if token.word in _SECTIONS and len(stack) > 2 and not stack[-1].items:
                stack[-2].items.pop()
                raise _unclosed(stack[1], stack[-2])
            if token.word in _ACTION_FIELDS and len(stack) > 2 and stack[-1].items:
                raise _unclosed(stack[2], stack[-1])
            stack[-1].items.append(token)
    # The last section may have taken the parenthesis that was meant for `define`.
    raise _unclosed(stack[0].items[-1] if stack[0].items else stack[0], stack[-1])


def _unclosed(region: Node, innermost: Node) -> InputError:
    culprit, last = _overfull(region) or (innermost, innermost)
    return culprit.error(
        f"a parenthesis is never closed: {culprit}",
        f"A ')' most likely belongs on line {last.last_line}"
        + (", at the end." if last is culprit else f", after {last}."),
    )


def _overfull(node: Node) -> tuple[Node, Node] | None:
    """Find a list that swallowed what follows it, and the last item that is rightly its own."""
    for item in node.items:
        if found := _overfull(item):
            return found
    if node.head in _OPERAND_COUNTS:
        count = _OPERAND_COUNTS[node.head]
        return (node, node.items[count]) if len(node.tail) > count else None
    if node.head and node.head not in _TAKE_LISTS and not node.head.startswith(":"):
        for before, item in zip(node.items, node.tail, strict=False):
            if not item.word and item.head != "either":
                return node, before
    return None


def _check_after(definition: Node, rest: list[Node], warnings: list[str]) -> None:
    words = [token.word for token in rest]
    if ")" in words[:1] or words.count(")") > words.count("(") and "(" in words[:1] or _has_keyword(rest):
        raise extra_parenthesis(definition, rest[0])
    _check_outside(rest, warnings)


def extra_parenthesis(definition: Node, stray: Node) -> InputError:
    """Return the error for `stray`, which fell out of its list because that was closed too early."""
    line = stray.line if stray.word == ")" else definition.end_line
    for before, item in zip(definition.tail, definition.tail[1:], strict=False):
        if not item.head.startswith(":"):
            line, stray = before.last_line, item
            break
    else:
        for section in definition.tail:
            fields = section.items[2:] if section.head == ":action" else []
            for before, item in zip(fields, fields[1:], strict=False):
                if not before.word and not item.word:
                    line, stray = before.last_line, item
    cause = "" if stray.word in ("(", ")") else f", which leaves {stray} outside its list"
    return InputError(
        f"there is one ')' too many{cause}", file=stray.file, line=line, hint="Remove it, or add its '('."
    )


def _has_keyword(tokens: list[Node]) -> bool:
    return any(token.word in _SECTIONS or token.word in _ACTION_FIELDS for token in tokens)


def _check_outside(tokens: list[Node], warnings: list[str]) -> None:
    if tokens:
        start = " ".join(token.word for token in tokens[:6])[:60]
        warnings.append(tokens[0].warning(f"ignored the text outside (define ...) that begins '{start}'"))


def _no_definition(code: str, file: str) -> InputError:
    hint = "A PDDL file begins with (define (domain NAME) or (define (problem NAME)."
    first = next(_tokens(code, file, 1), None)
    if first is None:
        return InputError("the file is empty, or holds only comments", file=file, hint=hint)
    start = code.strip().split("\n")[0][:60]
    return first.error(f"there is no (define ...) in this file, which begins '{start}'", hint)
