"""The HTML templates in `assets/templates`. They escape every value, so users' names stay text."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from hwm.files.bundled import bundled_folder

if TYPE_CHECKING:
    import jinja2


def fill(name: str, **values: Any) -> str:
    return _environment().get_template(name).render(values)


def fragment(macro: str, **values: Any) -> str:
    """Return the HTML from one macro of `notebook.html`, with which a value displays itself in a notebook."""
    return str(getattr(_environment().get_template("notebook.html").module, macro)(**values))


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled_folder("assets") / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
