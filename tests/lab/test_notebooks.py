from pathlib import Path

import pytest

nbformat = pytest.importorskip("nbformat")
for extra in ("nbclient", "viser", "gymnasium"):
    pytest.importorskip(extra)
from hwm.lab.notebooks import renewed  # noqa: E402

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def pictures(notebook):
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    return sum("image/jpeg" in data or "<img" in data.get("text/html", "") for data in shown)


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_a_notebook_runs_and_is_stored_with_its_pictures(file):
    stored = nbformat.read(file, as_version=4)
    assert pictures(renewed(file)) == pictures(stored) > 0, "run `make notebooks`"
    assert file.stat().st_size < 500_000 and stored.cells[-1].source.startswith("## Try it")
