"""The `induce` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hwm.cli.options import JsonOption
from hwm.cli.output import print_json, say, tell
from hwm.symbolic.syntax import counted


def induce(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA.h5...", help="From `hwm collect`; or recordings with relations, or text traces."
        ),
    ],
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where to write domain.pddl and binding.toml.")],
    signature: Annotated[
        Path | None, Option("--signature", metavar="F", help="A domain that gives text traces their types.")
    ] = None,
    names: Annotated[
        bool,
        Option("--names/--no-names", help="Keep the data's actions and predicates, or invent operators."),
    ] = True,
    as_json: JsonOption = False,
) -> None:
    """Learn a domain and its binding from demonstrations."""
    from hwm.api import inducing

    tell(f"Learning from {counted(len(data), 'file')}...")
    induced = inducing.induce(data, out, signature=signature, names=names)
    domain, binding = out / "domain.pddl", out / "binding.toml"
    if as_json:
        print_json({"domain": str(domain), "binding": str(binding), **induced.to_dict()})
    else:
        say(f"{induced}\nWrote {domain} and {binding}. Try `hwm run {domain} PROBLEM.pddl`.")
