"""Text from users' files and from language models, made safe for a terminal."""

from __future__ import annotations

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return the text with its control characters escaped, other than tabs and line feeds."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
