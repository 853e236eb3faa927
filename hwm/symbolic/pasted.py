"""Undoing what chats, word processors and PDFs do to code. Every line keeps its number."""

from __future__ import annotations

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff", None),
        **dict.fromkeys("\u2018\u2019", "'"),
        **dict.fromkeys("\u201c\u201d", '"'),
        **{
            chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
        },  # Ligatures.
        **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # Full-width ASCII.
    }
)
_FENCE = re.compile(r"\s*(```|~~~)[^()]*$")
_LINE_NUMBER = re.compile(r"\s*(\d{1,9})[.:|]?(?=\s|\(|$)")
_QUOTE_MARKS = re.compile(r"^[ \t]*(?:> ?)+", re.MULTILINE)


def plain_characters(text: str) -> str:
    """Replace typographic dashes, quotes and ligatures; drop invisible characters and Markdown escapes."""
    text = unicodedata.normalize("NFC", text.translate(_LOOKALIKES))
    return re.sub(r"\\([_-])", r"\1", text)


def canonical(name: str) -> str:
    """Return the spelling under which hwm knows a name from any of a user's files."""
    return plain_characters(name).lower()


def fenced_blocks(text: str) -> list[str]:
    """Return the Markdown code blocks, each after enough blank lines to keep its line numbers."""
    lines = text.split("\n")
    fences = [index for index, line in enumerate(lines) if _FENCE.match(line)][:200]
    spans = zip(fences[::2], [*fences[1::2], len(lines)], strict=False)
    return ["\n" * (start + 1) + "\n".join(lines[start + 1 : end]) for start, end in spans]


def without_margin(text: str) -> str:
    """Drop the ">" of a quoted mail or the line numbers of a listing, if nearly every line has one."""
    lines = text.split("\n")
    filled = sum(bool(line.strip()) for line in lines)
    if len(_QUOTE_MARKS.findall(text)) > 0.8 * filled:
        return _QUOTE_MARKS.sub("", text)
    matches = [_LINE_NUMBER.match(line) for line in lines]
    numbers = [int(match[1]) for match in matches if match]
    has_bare_code = any(line.lstrip().startswith("(") for line in lines)
    if len(numbers) > 0.8 * filled and not has_bare_code and numbers == sorted(set(numbers)):
        return "\n".join(line[m.end() :] if m else line for line, m in zip(lines, matches, strict=True))
    return text
