"""What a forecast costs beside a rollout, and how many strokes clear a pile, by the network and by geometry.

The strokes are made in the agent's own physics, from the state that it has imagined with the tool in its hand.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from hwm.bench.tables import Record, markdown_table
from hwm.episode.episode import LiveEpisode
from hwm.episode.settings import Settings
from hwm.geometry.pose import Array, Pose
from hwm.imagination import legs
from hwm.imagination.optimiser import Optimiser, Search
from hwm.imagination.strokes import LONGEST, STAND_OFF, Stroke, unit
from hwm.keyframes.stroke.sifting import LearnedStrokes
from hwm.keyframes.weights import load_model
from hwm.lab.procedural.puzzles import KINDS, sweep
from hwm.lab.studies.guidance import SEARCHED
from hwm.lab.studies.harness import Study, grouped
from hwm.planning.invention import BLIND, Invention
from hwm.tasks.problem import Problem
from hwm.world.scene import Belief

_BITS = 50
_STROKES = 10  # After which a pile counts as not cleared.
_TIMED = 6  # Rollouts, whose mean is taken.
_HEADINGS = 48  # For the batch of forecasts that is timed: about a thousand.
_SPEED = 0.12  # [m/s] of a straight sweep.
_INSIDE = 0.03  # [m] past the area's edge, at which its blade stops.


class Job(NamedTuple):
    """One scene."""

    kind: str
    seed: int

    def __str__(self) -> str:
        return f"{self.kind}-{self.seed}"

    def load(self) -> Problem:
        rng = np.random.default_rng(self.seed)
        return (KINDS[self.kind](rng) if self.kind in KINDS else sweep(rng, _BITS)).load()


class _Found(Exception):
    """Planning has come to the search that was waited for."""


def run(study: Study, model: Path | None = None) -> str:
    piles = [Job(f"{_BITS} bits", seed) for seed in study.seeds(10)]
    jobs = [*(Job(kind, seed) for kind in SEARCHED for seed in study.seeds(10)[:3]), *piles[:3]]
    costs = [
        {
            "Kind": kind,
            "Rollout ms": f"{1000 * median(each['rollout_s'] for each in group):.0f}",
            "Forecast ms": f"{1000 * median(each['forecast_s'] for each in group):.3f}",
            "Share": f"{median(each['forecast_s'] / each['rollout_s'] for each in group):.2%}",
        }
        for kind, group in grouped(study.each(partial(cost, model), jobs), lambda r: r["kind"]).items()
    ]
    cleared = study.each(partial(clearing, model), piles)
    counts = [
        {
            "Strokes by": way,
            "Cleared": f"{sum(each[way][-1] == 0 for each in cleared)}/{len(cleared)}",
            "Strokes, mean": f"{np.mean([_needed(each[way]) for each in cleared]):.1f}",
            "Bits left after one": f"{np.mean([each[way][1:2] or [_BITS] for each in cleared]):.1f}",
            "Scenes with fewer": sum(_needed(each[way]) < _needed(each[other]) for each in cleared),
        }
        for way, other in (("network", "geometry"), ("geometry", "network"))
    ]
    return f"{markdown_table(costs)}\n\n{markdown_table(counts)}"


def cost(model: Path | None, job: Job) -> Record:
    with first_search(job.load(), job.seed) as search:
        rng, strokes = np.random.default_rng(0), _strokes(model)
        optimiser = Optimiser(search, rng)
        sifter = strokes.guide(optimiser.room, search.objective, optimiser.draws, rng)
        rows, started = sifter.proposed(_HEADINGS)[0], time.process_time()
        sifter.forecast(rows)
        forecast_s, seconds = (time.process_time() - started) / len(rows), []
        for _, timed in zip(range(_TIMED + 1), optimiser.candidates.after(()), strict=False):
            started = time.process_time()
            optimiser.attempt(timed.stroke, timed.motion)
            seconds.append(time.process_time() - started)
    return {"kind": job.kind, "forecast_s": forecast_s, "rollout_s": float(np.mean(seconds[1:]))}


def clearing(model: Path | None, job: Job) -> Record:
    """For each way, how many bits are left at the start and after each stroke."""
    with first_search(job.load(), job.seed) as search:
        rng, strokes = np.random.default_rng(0), _strokes(model)

        def searched(now: Search) -> Belief | None:
            found = Optimiser(now, rng, strokes).best(BLIND.rollouts)
            return None if found is None else found.rollout.end

        return {"network": _left(search, searched), "geometry": _left(search, _swept_straight)}


@contextmanager
def first_search(problem: Problem, seed: int) -> Iterator[Search]:
    """The first search of a task's planning for which there is any stroke."""
    searches = []

    def note(optimiser: Optimiser) -> None:
        if next(optimiser.candidates.after(()), None) is not None:
            searches.append(optimiser.search)
            raise _Found

    settings, invention = Settings(seed=seed, predictor="sampled"), Invention(on_search=note)
    with closing(
        LiveEpisode(problem, settings, ablate=lambda parts: replace(parts, invention=invention))
    ) as live:
        try:
            live.prepare()
        except _Found:
            yield searches[0]
        else:
            raise ValueError("The task needs no search.")


def _strokes(model: Path | None) -> LearnedStrokes:
    strokes = load_model(model).strokes()
    if strokes is None:
        raise ValueError("These weights have no stroke network.")
    return strokes


def _needed(left: list[int]) -> int:
    return len(left) - 1 if left[-1] == 0 else _STROKES + 1


def _left(search: Search, stroke: Callable[[Search], Belief | None]) -> list[int]:
    held, counts = str(search.state.held), [len(_astray(search))]
    while counts[-1] and len(counts) <= _STROKES and (end := stroke(search)) is not None:
        poses = {**end.poses, held: search.state.poses[held]}
        search = replace(search, state=replace(search.state, poses=poses))
        counts.append(len(_astray(search)))
    return counts


def _astray(search: Search) -> list[str]:
    rng, objective = np.random.default_rng(0), search.objective
    return [name for name in objective.things if objective.lean(search.state, name, rng) is not None]


def _swept_straight(search: Search) -> Belief | None:
    """The blade goes square towards the area's middle, along the line on which it takes the most stray bits."""
    optimiser = Optimiser(search, np.random.default_rng(0))
    for stroke in filter(None, map(optimiser.room.freed, _straight_sweeps(search))):
        if (motion := search.arm.checked(optimiser.room, stroke)) is not None:
            return optimiser.attempt(stroke, motion).rollout.end
    return None


def _straight_sweeps(search: Search) -> Iterator[Stroke]:
    scene, state, held = search.scene, search.state, str(search.state.held)
    area = next(name for name, body in scene.bodies.items() if body.paint)
    middle, half = state.poses[area].position, state.shape(scene, area).size[0] / 2
    blade = max(state.shape(scene, held).parts, key=lambda part: part.size[1])
    pose, hand = state.poses[held] @ blade.pose, scene.robot.tool(state.joints)
    bits = (np.array([state.poses[name].position for name in _astray(search)]) - middle) * (1, 1, 0)

    def taken(way: Array) -> Array:
        return bits[(bits @ way < 0) & (np.abs(np.cross(way, bits)[:, 2]) < blade.size[1] / 2)]

    ways = [-unit(bit) for bit in (bits.mean(axis=0), *bits)]
    for way in sorted(ways, key=lambda way: -len(taken(way))):
        start = way * ((taken(way) @ way).min(initial=0) - 3 * STAND_OFF)
        length = min(float(np.linalg.norm(start)) - half / np.abs(way).max() + _INSIDE, 2 * LONGEST)
        for side in (1, -1):
            turn = Pose.at((0, 0, 0), math.atan2(way[1], way[0]) - pose.yaw + math.pi * (side < 0)).rotation
            point = hand.local(pose.apply(np.array([side, 0, -1]) * blade.size / 2))
            yield Stroke(
                area, start, turn @ hand.rotation, point, legs.straight(way * length), _SPEED, state.opening
            )
