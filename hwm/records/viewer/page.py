"""A show as one HTML page: the 3-D scene, and beside it the steps and the cause of a failure."""

from __future__ import annotations

import importlib.util
import os
import sys
import tempfile
import webbrowser
from functools import cached_property
from pathlib import Path

from hwm.errors import InputError
from hwm.files.progress import phase
from hwm.files.storage import write_file
from hwm.geometry.pose import Array
from hwm.records.pictures.drawing import encode, portrait
from hwm.records.pictures.storyboard import draw_notice
from hwm.records.pictures.templates import fill, fragment
from hwm.records.thoughts import IMAGINED, TRIED, WEIGHED
from hwm.records.viewer.recording import record
from hwm.records.viewer.show import Show

FILE = "view.html"
"""Its name in a run's folder."""


def is_available() -> bool:
    return importlib.util.find_spec("viser") is not None


def require_viser() -> None:
    if not is_available():
        hint = 'Install hwm\'s extra `view`: in its folder, pip install -c constraints.txt ".[view]"'
        raise InputError("The 3-D view needs the package viser.", hint=hint)


def page_of(show: Show, version: str = "") -> str:
    """With a `version`, the page loads itself anew when its server has another."""
    require_viser()
    with phase("drawing the 3-D page"):
        scene = None if show.layout is None else record(show)
    captions = [(x.time, x.kind, x.caption) for x in show.thoughts if x.kind in (IMAGINED, WEIGHED, TRIED)]
    script = {
        "captions": captions,
        "opening": show.exhibits[0].time if show.exhibits else 0,
        "version": version,
    }
    return fill("view.html", show=show, scene=scene, script=script)


def still_of(show: Show) -> Array:
    """One picture of a show that has a layout, with the cause of a failure under it. It needs no viser."""
    assert show.layout is not None
    first = next(iter(show.exhibits), None)
    state = (first and first.state) or show.state_at(show.duration)
    picture = portrait(
        show.layout.scene,
        state,
        culprits=first.culprits if first else (),
        points=first.points if first else None,
    )
    return (
        picture
        if show.failure is None
        else draw_notice(f"{show.title}: {show.verdict}", show.failure, picture)
    )


class Page:
    """What `show()` returns. `html` is the whole page, which needs no server and no network."""

    def __init__(self, show: Show) -> None:
        self._show, self.html = show, page_of(show)

    def save(self, file: str | os.PathLike[str]) -> Path:
        write_file(Path(file), self.html)
        return Path(file)

    def display(self) -> Page:
        """In a notebook, below the cell. Elsewhere, in the browser."""
        shell = sys.modules.get("IPython") and sys.modules["IPython"].get_ipython()
        if shell is not None and hasattr(shell, "kernel"):
            shell.display_pub.publish(self._bundle)
        else:
            file = self.save(Path(tempfile.mkdtemp(prefix="hwm-view-")) / FILE)
            print(f"3-D page: {file}", file=sys.stderr)
            webbrowser.open(file.as_uri())
        return self

    def _repr_html_(self) -> str:
        return fragment("page", html=self.html, title=self._show.title)

    def _ipython_display_(self) -> None:
        """`show()` has displayed it already."""

    def __repr__(self) -> str:
        return f"<Page {self._show.title}: {self._show.verdict}, {len(self.html) / 1e6:.1f} MB>"

    @cached_property
    def _bundle(self) -> dict[str, str | bytes]:
        """A viewer that runs no scripts shows the still picture."""
        bundle: dict[str, str | bytes] = {"text/html": self._repr_html_(), "text/plain": repr(self)}
        return bundle | (
            {} if self._show.layout is None else {"image/jpeg": encode(still_of(self._show), "jpeg")}
        )
