"""`make benchmarks` writes its tables into docs/benchmarks.md."""

import re
import subprocess
from pathlib import Path

from hwm.lab.page import main
from hwm.lab.studies.__main__ import NAMES

CHECKOUT = Path(__file__).resolve().parents[2]


def test_a_table_and_its_plot_replace_the_old_ones_and_nothing_else(tmp_path):
    (tmp_path / "images").mkdir()
    (out := tmp_path / "out").mkdir()
    for name, text in {"a.md": "| new \\1 |\n", "shown.png": "new", "unused.png": "new"}.items():
        (out / name).write_text(text)
    rest = "\n![](images/shown.png)\n<!-- b -->\nother\n<!-- /b -->\n"
    (page := tmp_path / "page.md").write_text(f"Intro\n<!-- a -->\n| old |\n<!-- /a -->{rest}")
    for _ in range(2):
        assert main([str(page), "a", str(out / "a.md"), "make a", "abc1234"]) == 0
    assert page.read_text() == f"Intro\n<!-- a -->\n| new \\1 |\n\n`make a`, at abc1234.\n<!-- /a -->{rest}"
    assert [file.name for file in (tmp_path / "images").iterdir()] == ["shown.png"]


def test_a_page_with_no_place_for_the_table_is_left_alone(tmp_path, capsys):
    (page := tmp_path / "page.md").write_text("<!-- a -->\nprose")
    assert main([str(page), "a", str(page), "make a", "abc1234"]) == 2
    assert "<!-- /a -->" in capsys.readouterr().err and page.read_text() == "<!-- a -->\nprose"


def test_every_study_has_a_table_and_every_table_its_place():
    command = ["make", "--dry-run", "--file", "benchmarks.mk", "all"]
    lines = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"hwm\.lab\.studies (\w+)", lines)) == set(NAMES)
    places = re.findall(r"<!-- /(\w+) -->", (CHECKOUT / "docs" / "benchmarks.md").read_text())
    assert sorted(re.findall(r"hwm\.lab\.page \S+ (\w+)", lines)) == sorted(places)
