"""The tree of a PDDL file. Every node knows its file and line, so that any fault can be placed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from hwm.errors import InputError

_QUOTE_LENGTH = 70


@dataclass(slots=True)
class Node:
    """A word, or a list in parentheses."""

    file: str
    line: int
    word: str = ""
    """In lower case; empty for a list."""
    items: list[Node] = field(default_factory=list)
    end_line: int = 0
    """The line of a list's closing parenthesis; 0 while it is open."""

    @property
    def head(self) -> str:
        """The first word of a list, or an empty string."""
        return self.items[0].word if self.items else ""

    @property
    def tail(self) -> list[Node]:
        return self.items[1:]

    @property
    def last_line(self) -> int:
        return self.end_line or (self.items[-1].last_line if self.items else self.line)

    def __str__(self) -> str:
        """Return the node's text, cut to a length that suits a message."""
        text = ""
        for piece in self._pieces():
            text += piece
            if len(text) > _QUOTE_LENGTH:
                return text[:_QUOTE_LENGTH] + "..."
        return text

    @property
    def text(self) -> str:
        """The whole of it, on one line."""
        return "".join(self._pieces())

    def _pieces(self) -> Iterator[str]:
        yield self.word or "("
        for index, item in enumerate(self.items):
            yield " " if index else ""
            yield from item._pieces()
        yield ")" if self.end_line else ""

    def error(self, message: str, hint: str | None = None) -> InputError:
        return InputError(message, file=self.file, line=self.line, hint=hint)

    def warning(self, message: str) -> str:
        return f"{self.file}:{self.line}: {message}"

    def operands(self, count: int, form: str) -> list[Node]:
        """Return the items after the head, of which there must be `count`; `form` shows the right use."""
        if len(self.tail) != count:
            raise self.error(
                f"'{self.head}' takes {counted(count, 'part')}, but has {len(self.tail)} in {self}",
                f"Write it as {form}.",
            )
        return self.tail


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
