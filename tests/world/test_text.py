from pathlib import Path

import pytest

from hwm.errors import InputError
from hwm.files.text import read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Texts this short are what detection by statistics gets wrong.
WESTERN = [
    "",
    "(pick-up a)\n",
    "; é\n(a)",
    "# Größe\n[objects.a]\nmass = 1\n",
    "(stack café thé)\n",
    "(pick-up MAÇÃ)\n(stack MAÇÃ ÄPFEL)\n",
    "; ÀÉÎÕÜ àéîõü\na = 1\n",
    "; coding: koi8-r é\n(pick-up a)\n",
]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in WESTERN for encoding in [*UNICODE, "cp1252"]),
        *(("(pick-up 积木)\n(stack 积木 кубик)\n", encoding) for encoding in UNICODE),
        ("; “a” – 5 €\n(pick-up a)\n", "cp1252"),
        ("; \x81 é\n(pick-up a)\n", "latin-1"),
    ],
)
def test_a_short_file_gives_its_text(tmp_path: Path, text: str, encoding: str) -> None:
    (tmp_path / "plan.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "plan.txt", "plan") == text


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\0\0\0\x08\0", bytes(range(256)), b"\xff\xfea\0b"])
def test_other_bytes_are_refused(tmp_path: Path, data: bytes) -> None:
    (tmp_path / "plan.txt").write_bytes(data)
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "plan.txt", "plan")
