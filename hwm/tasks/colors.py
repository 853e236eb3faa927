"""Colours by name."""

from __future__ import annotations

import re
from types import MappingProxyType

from hwm.files.toml_file import choose
from hwm.geometry.parts import Color

NAMED = MappingProxyType(
    {
        "red": (0.86, 0.14, 0.14),
        "orange": (0.96, 0.5, 0.08),
        "yellow": (0.95, 0.84, 0.1),
        "lime": (0.58, 0.84, 0.12),
        "green": (0.13, 0.64, 0.22),
        "teal": (0.06, 0.6, 0.5),
        "cyan": (0.1, 0.74, 0.88),
        "blue": (0.14, 0.33, 0.88),
        "purple": (0.52, 0.2, 0.8),
        "magenta": (0.85, 0.15, 0.7),
        "pink": (0.97, 0.5, 0.66),
        "brown": (0.48, 0.26, 0.12),
        "black": (0.1, 0.1, 0.11),
        "gray": (0.55, 0.55, 0.57),
        "grey": (0.55, 0.55, 0.57),
        "white": (0.95, 0.95, 0.95),
    }
)


def parse_color(text: str) -> Color:
    """One of `NAMED`, any other CSS name, `#rrggbb` or `#rgb`."""
    word = re.sub(r"[\s_-]", "", text.lower())
    if word in NAMED:
        return NAMED[word]
    if word.isalpha():
        from matplotlib.colors import CSS4_COLORS

        word = str(CSS4_COLORS.get(word, word)).lower()
    if re.fullmatch(r"#[0-9a-f]{3}", word):
        word = "#" + "".join(2 * digit for digit in word[1:])
    if not re.fullmatch(r"#[0-9a-f]{6}", word):
        raise ValueError(f"there is no colour {text[:40]!r}", f'{choose(word, NAMED)} Or write "#rrggbb".')
    red, green, blue = (value / 255 for value in bytes.fromhex(word[1:]))
    return red, green, blue


def color_in_name(name: str) -> Color | None:
    """The colour that a name such as `red-mug`, `block_blue2` or `greenblock` announces."""
    for word in re.findall(r"[a-z]+", name):
        bare = re.sub(r"^(block|cube|box)|(block|cube|box|ball|bin|pad|cup|bowl|disc|disk)$", "", word)
        if bare in NAMED:
            return NAMED[bare]
    return None
