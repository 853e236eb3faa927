"""A training's curves, as a table and a picture beside its weights."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from hwm.files.storage import replacing, write_file
from hwm.keyframes.training import Point


def draw_curves(curve: Sequence[Point], weights: Path) -> Path:
    """Write a training's curves beside its weights, as CSV and as a picture. Return the picture's path."""
    write_file(
        weights.with_suffix(".curves.csv"),
        "".join(
            ",".join("" if cell is None else str(cell) for cell in row) + "\n"
            for row in (Point._fields, *curve)
        ),
    )
    steps, losses, medians, tails, aurocs, errors, stroke_aurocs, poses = zip(*curve, strict=True)
    panels = {
        "training loss": {"": losses},
        "validation error [mm]": {"median": medians, "95th percentile": tails},
        "forecast on validation": {"AUROC": aurocs, "calibration error": errors},
        "strokes on validation": {"AUROC": stroke_aurocs},
        "their poses' error [mm]": {"median": poses},
    }
    panels = {
        title: lines
        for title, lines in panels.items()
        if any(each[-1] is not None for each in lines.values())
    }
    figure = Figure(figsize=(4 * len(panels), 3), layout="constrained")
    for axes, (title, lines) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        for label, values in lines.items():
            axes.plot(steps, values, label=label)
        axes.set(xlabel="step", ylabel=title, yscale="linear" if "AUROC" in lines else "log")
        if len(lines) > 1:
            axes.legend()
    picture = weights.with_suffix(".curves.png")
    with replacing(picture) as partial:
        figure.savefig(partial, dpi=110)
    return picture
