"""A training's curves, as a table and a picture beside its weights."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from hwm.files.storage import replacing, write_file
from hwm.keyframes.training import Point


def draw_curves(curve: Sequence[Point], weights: Path) -> Path:
    write_file(
        weights.with_suffix(".curves.csv"),
        "".join(",".join(map(str, row)) + "\n" for row in (Point._fields, *curve)),
    )
    steps, losses, medians, tails = zip(*curve, strict=True)
    figure = Figure(figsize=(8, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(steps, losses)
    left.set(xlabel="step", ylabel="training loss", yscale="log")
    right.plot(steps, medians, label="median")
    right.plot(steps, tails, label="95th percentile")
    right.set(xlabel="step", ylabel="validation error [mm]", yscale="log")
    right.legend()
    picture = weights.with_suffix(".curves.png")
    with replacing(picture) as partial:
        figure.savefig(partial, dpi=110)
    return picture
