"""Writes a measured table into its place in a page: `python -m hwm.lab.page PAGE NAME TABLE COMMAND COMMIT`."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from hwm.errors import HwmError, InputError
from hwm.files.storage import write_file


def write_table(page: Path, name: str, table: Path, command: str, commit: str) -> None:
    """Replace what stands between `<!-- NAME -->` and `<!-- /NAME -->`, and the plots of it that the page shows."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    _, is_marked, after = rest.partition(closing)
    if not is_marked:
        raise InputError(f"It has no place for '{name}'.", file=page, hint=f"Add {opening} and {closing}.")
    measured = table.read_text(encoding="utf-8").strip()
    write_file(page, f"{before}{opening}\n{measured}\n\n`{command}`, at {commit}.\n{closing}{after}")
    for plot in table.parent.glob("*.png"):
        if f"(images/{plot.name})" in before + after:
            shutil.copyfile(plot, page.parent / "images" / plot.name)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m hwm.lab.page", description=__doc__)
    for key, kind in {"page": Path, "name": str, "table": Path, "command": str, "commit": str}.items():
        parser.add_argument(key, type=kind)
    try:
        write_table(**vars(parser.parse_args(arguments)))
    except HwmError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
