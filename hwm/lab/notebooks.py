"""Runs notebooks, and stores each with outputs that are small and say nothing of the machine."""

from __future__ import annotations

import base64
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import cv2
import nbclient
import nbformat
import numpy as np

from hwm.files.storage import temporary_folder, write_file

_WIDEST, _QUALITY = 1000, 65  # Of a stored picture.
_EMBEDDED = re.compile(r"(?<=data:image/jpeg;base64,)[\w+/=]+")
# Colours, lines that were overwritten, and lines that only say that work goes on.
_NOISE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r|^ *(still|Compiling) .*\n", re.MULTILINE)
_CELL_LIMIT = 600  # [s]


def renewed(file: Path) -> Any:
    """The notebook with new outputs. It runs in a folder of its own."""
    notebook = nbformat.read(file, as_version=4)
    with temporary_folder() as folder:
        place = {"metadata": {"path": folder}}
        nbclient.NotebookClient(
            notebook, timeout=_CELL_LIMIT, resources=place, record_timing=False, coalesce_streams=True
        ).execute()
    notebook.metadata.language_info = {"name": "python"}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if "text" in output:
            output.text = _without_paths(_NOISE.sub("", output.text.replace("\r\n", "\n")))
        _shrink(output.get("data", {}))
    return notebook


def _shrink(data: dict[str, Any]) -> None:
    if "<iframe" in data.get("text/html", ""):  # A 3-D page has megabytes, and comes with a still picture.
        del data["text/html"]
    if "text/html" in data:
        data["text/html"] = _without_paths(_EMBEDDED.sub(lambda found: _smaller(found[0]), data["text/html"]))
    for kind in data.keys() & {"image/png", "image/jpeg"}:
        data["image/jpeg"] = _smaller(data.pop(kind))


def _smaller(encoded: str) -> str:
    picture = cv2.imdecode(np.frombuffer(base64.b64decode(encoded), np.uint8), cv2.IMREAD_COLOR)
    assert picture is not None
    scale = min(1.0, _WIDEST / picture.shape[1])
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return base64.b64encode(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
    ).decode()


def _without_paths(text: str) -> str:
    return re.sub(rf"{re.escape(tempfile.gettempdir())}/[\w-]+/", "", text)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, file=sys.stderr)
        write_file(Path(name), nbformat.writes(renewed(Path(name))) + "\n")
