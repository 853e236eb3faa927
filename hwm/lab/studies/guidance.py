"""What the stroke network saves: the same tasks with a blind search and with a guided one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from hwm.agent.parts import Parts
from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.imagination.optimiser import Optimiser
from hwm.keyframes.stroke.network import DEEPEST
from hwm.keyframes.weights import load_model
from hwm.lab.procedural.puzzles import KINDS, UNPRACTISED
from hwm.lab.studies.harness import Study, grouped
from hwm.lab.yardstick.running import remarks_on
from hwm.planning.invention import Invention
from hwm.records.summary import summarise
from hwm.world.breadth import USUAL_LOOPS

SEARCHED = ("pivot", "topple", "sweep", "throw", "rake")
"""The generated kinds that the skills do not solve alone."""
_TIMEOUT = 120.0  # [s] for an episode.
_FEW = 20  # Rollouts for a move, that both searches are held to.


class Way(NamedTuple):
    """One way to search."""

    guide: str = "sparse"
    """Or "dense", or "blind" for none."""
    depth: int = USUAL_LOOPS - 1
    is_held: bool = False
    """To a few rollouts for a move."""

    def __str__(self) -> str:
        return (
            self.guide
            + f", depth {self.depth}" * (self.guide == "sparse")
            + f", {_FEW} rollouts" * self.is_held
        )


class Job(NamedTuple):
    """One episode."""

    kind: str
    seed: int
    way: Way
    model: Path | None = None

    def __str__(self) -> str:
        return f"{self.kind}-{self.seed}-{self.way}" + (f"-{self.model.stem}" if self.model else "")


def run(study: Study, model: Path | None = None, kinds: Sequence[str] = ()) -> str:
    """With `kinds`, only those are run, with the usual blind and guided search. `model` is the guide's weights."""
    usual = [Way("blind"), Way()]
    if kinds:
        return markdown_table(_rows("Kind", _episodes(study, kinds, usual, model)))
    found = _episodes(study, SEARCHED, usual, model)
    held = _episodes(study, SEARCHED, [way._replace(is_held=True) for way in usual], model)
    unpractised = _episodes(study, list(UNPRACTISED), usual, model)
    others = [*(Way(depth=depth) for depth in range(1, DEEPEST + 1)), Way("dense")]
    curves = grouped(_episodes(study, SEARCHED, [usual[0], *others], model), lambda record: record["way"])
    _plot(study, curves)
    tables = [
        _rows("Practised", found),
        _rows(f"Held to {_FEW} rollouts", held),
        _rows("Unpractised", unpractised),
        [{"Search": way} | _row(records) for way, records in curves.items()],
    ]
    return "\n\n".join(map(markdown_table, tables))


def episode(job: Job) -> Record:
    way, searches = job.way, list[Optimiser]()
    is_blind, weights = way.guide == "blind", None if job.model is None else str(job.model)
    settings = Settings(seed=job.seed, timeout=_TIMEOUT)
    settings = replace(settings, predictor="sampled") if is_blind else replace(settings, model=weights)
    source = None if is_blind else load_model(None, "dense") if way.guide == "dense" else load_model(weights)
    guide = None if source is None else source.strokes()
    if guide is None and not is_blind:
        raise InputError("These weights have no stroke network.", file=weights)
    invention = Invention(guide and replace(guide, depth=way.depth), on_search=searches.append)
    if way.is_held:
        invention = replace(invention, rollouts=_FEW, allowance=1)

    def ablate(parts: Parts) -> Parts:
        return replace(parts, invention=invention)

    problem = (KINDS | UNPRACTISED)[job.kind](np.random.default_rng(job.seed)).load()
    result = summarise(run_episode(problem, settings, ablate=ablate))
    return {
        "kind": job.kind,
        "way": str(way),
        "success": result["success"],
        "first_try": at_first_try(result),
        "harm": len(result["harm"]) + result["violations"],
        "planning_cpu_s": result["timing"]["planning_cpu_s"],
        "rollouts": sum(search.rollouts for search in searches),
        "searches": [search.rollouts for search in searches],
        "remarks": remarks_on(result),
    }


def _episodes(study: Study, kinds: Sequence[str], ways: Sequence[Way], model: Path | None) -> list[Record]:
    """The ways take turns, so that a machine whose pace changes favours none."""
    jobs = [
        Job(kind, seed, way, model if way.guide == "sparse" else None)
        for seed in study.seeds(20)
        for kind in kinds
        for way in ways
    ]
    return study.each(episode, jobs)


def _rows(title: str, records: Sequence[Record]) -> list[Record]:
    """A line for each kind, each of whose cells has the ways side by side."""
    kinds = {**grouped(records, lambda record: record["kind"]), "All": list(records)}
    rows = []
    for kind, group in kinds.items():
        ways = [_row(own) for own in grouped(group, lambda record: record["way"]).values()]
        cells = {column: " / ".join(str(way[column]) for way in ways) for column in ways[0]}
        rows.append({title: kind, "Tasks": len(group) // len(ways)} | cells)
    return rows


def _row(records: Sequence[Record]) -> Record:
    return {
        "Succeeded": sum(record["success"] for record in records),
        "First try": sum(record["first_try"] for record in records),
        "With harm or a breach": sum(record["harm"] > 0 for record in records),
        "Rollouts, median": median(record["rollouts"] for record in records),
        "Planning CPU s, median": f"{median(record['planning_cpu_s'] for record in records):.1f}",
        "Its mean": f"{np.mean([record['planning_cpu_s'] for record in records]):.1f}",
    }


def _plot(study: Study, curves: dict[str, list[Record]]) -> None:
    with study.plot("guidance") as axes:
        for way, records in curves.items():
            seconds = sorted(record["planning_cpu_s"] for record in records if record["success"])
            shares = 100 * np.arange(len(seconds) + 1) / len(records)
            axes.step([*seconds[:1], *seconds, _TIMEOUT], [*shares, shares[-1]], where="post", label=way)
        axes.set(xscale="log", xlabel="planning CPU [s]", ylabel="tasks done within that [%]", ylim=(0, 100))
        axes.legend(fontsize="small")
