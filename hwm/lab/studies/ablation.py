"""One factor at a time, on paired seeds: heavy unknown objects of uneven mass, taken from among close neighbours."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from types import MappingProxyType
from typing import Any

import numpy as np

from hwm.agent.parts import Parts
from hwm.bench.tables import Record, markdown_table, wilson
from hwm.episode.settings import Settings
from hwm.files.storage import write_json
from hwm.keyframes.network import FULL_LOOPS
from hwm.keyframes.optimising import OptimisingPredictor
from hwm.keyframes.sampler import Sampler
from hwm.keyframes.weights import load_model
from hwm.lab.procedural.picking import HARD
from hwm.lab.studies.harness import Study
from hwm.lab.studies.picking import Picking, paired
from hwm.records.summary import FORMAT
from hwm.skills.library import Skills
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


def _without_forecast(predictor: OptimisingPredictor) -> OptimisingPredictor:
    """Return the predictor with the same chance and no slip for every candidate.

    It still predicts which candidates are likely to pass the check.
    """
    network = copy.deepcopy(predictor.contact.network)
    for parameter in network.forecaster[-1].parameters():
        parameter[1:] = 0
    return replace(predictor, contact=replace(predictor.contact, network=network))


def _with_loop(predictor: OptimisingPredictor) -> OptimisingPredictor:
    return replace(predictor, usual=load_model().predictor(FULL_LOOPS, unlikely=predictor.searches))


class _Antipodal:
    """A baseline predictor: the sampler's antipodal grasp search, and its usual candidates where that has none."""

    def predict(self, scene: Scene, belief: Belief, move: Move) -> Sequence[Candidate]:
        searched = Sampler(Skills(), search=True).predict(scene, belief, move)
        return searched or Sampler(Skills()).predict(scene, belief, move)


DEFAULT, _ALONE = "learned", "keyframes-alone"
CHANGED: Mapping[str, Callable[[OptimisingPredictor], OptimisingPredictor]] = MappingProxyType(
    {
        "no-forecast": _without_forecast,
        "no-optimisation": lambda each: replace(each, rounds=0),
        "no-neighbours": lambda each: replace(each, contact=replace(each.contact, sees_neighbours=False)),
        "looped": _with_loop,
        "one-correction": lambda each: replace(each, contact=replace(each.contact, loops=1)),
    }
)
ROWS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        **{name: {} for name in (DEFAULT, *CHANGED)},
        "loops-8": {"loops": 8},
        "open-loop": {"open_loop": True},
        "sampled": {"predictor": "sampled"},
        "antipodal": {"predictor": _Antipodal()},
        _ALONE: {},
        "dense": {"predictor": "dense"},
    }
)
_LEGEND = (
    "Down to open-loop, each row differs from the first in one thing. The last two are baselines for "
    "keyframes-alone, and like it have no contact network. A first try has no trouble in any move, and no new plan. "
    "Intervals are Wilson's, at 95%. Won / lost counts the first tries that went better and worse than with the "
    "first row's same scene. Keyframe error is the distance from where the last keyframe of a step "
    "had its object to where it truly ended, over the steps that were executed. CPU time is the mean of an "
    "episode, failures included and the symbolic planner's process not."
)


def _ablated(row: str, parts: Parts) -> Parts:
    if row == _ALONE:
        return replace(parts, predictors=replace(load_model(), extras={}).predictors(), outcomes=None)
    if row not in CHANGED:
        return parts
    predictors = [CHANGED[row](each) for each in parts.predictors if isinstance(each, OptimisingPredictor)]
    return replace(parts, predictors=predictors, outcomes=predictors[0].contact)


def episode(tasks: Picking, job: tuple[int, str]) -> Record:
    seed, row = job
    settings = replace(Settings(seed=seed, predictor="learned", timeout=120), **ROWS[row])
    return tasks.record(settings, partial(_ablated, row))


def tabulate(records: Mapping[str, Sequence[Record]]) -> list[Record]:
    return [_figures(row, own, records[DEFAULT]) for row, own in records.items()]


def _figures(row: str, records: Sequence[Record], against: Sequence[Record]) -> Record:
    successes, firsts = (sum(record[key] for record in records) for key in ("success", "first_try"))
    changes = [ours["first_try"] - theirs["first_try"] for ours, theirs in zip(records, against, strict=True)]
    errors = [1000 * error for record in records for error in _keyframe_errors(record)]
    times = [record["timing"]["cpu_s"] for record in records if "timing" in record]
    domains: dict[str, list[bool]] = {}
    for record in records:
        domains.setdefault(record["group"], []).append(record["success"])
    return {
        "row": row,
        "episodes": len(records),
        "successes": successes,
        "success_interval": wilson(successes, len(records)),
        "first_tries": firsts,
        "first_try_interval": wilson(firsts, len(records)),
        "domains": {name: {"successes": sum(own), "episodes": len(own)} for name, own in domains.items()},
        "won": changes.count(1),
        "lost": changes.count(-1),
        "keyframe_mm": np.percentile(errors, (50, 95)).tolist() if errors else None,
        "cpu_s": fmean(times) if times else None,
    }


def _keyframe_errors(record: Record) -> Iterator[float]:
    """Yield each step's keyframe error, in [m], from the last time that the step was imagined."""
    forecasts = sorted(record.get("forecasts", ()), key=lambda forecast: -forecast["ahead"])
    yield from {forecast["step"]: forecast["error"] for forecast in forecasts}.values()


def as_markdown(rows: Sequence[Record]) -> str:
    lines = [
        {
            "Row": row["row"],
            "First try": f"{row['first_tries']}/{row['episodes']}",
            "95% interval": "{:.0%}-{:.0%}".format(*row["first_try_interval"]),
            "Won / lost": f"{row['won']} / {row['lost']}",
            "In the end": f"{row['successes']}/{row['episodes']}",
            "Keyframe mm p50 / p95": "{:.1f} / {:.1f}".format(*mm) if (mm := row["keyframe_mm"]) else "-",
            "CPU s": "-" if row["cpu_s"] is None else f"{row['cpu_s']:.2f}",
        }
        for row in rows
    ]
    return f"{markdown_table(lines)}\n\n{_LEGEND}"


def run(study: Study, meshes: Sequence[Path] = ()) -> str:
    rows = tabulate(paired(study, partial(episode, Picking(tuple(meshes), HARD)), study.seeds(100), ROWS))
    write_json(study.out / "ablation.json", {"format": FORMAT, "rows": rows})
    return as_markdown(rows)
