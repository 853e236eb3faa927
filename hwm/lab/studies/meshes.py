"""Whether the predictor sees: lifting meshes that it never trained on, with their own points or another's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pybullet_data

from hwm.bench.tables import Record, markdown_table
from hwm.data.procedural.workshop import Workshop
from hwm.episode.choices import MAX_LOOPS
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.keyframes.weights import load_model
from hwm.lab.studies.harness import Study, rate
from hwm.tasks.problem import Problem
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class _PointSwapPredictor:
    """The shipped network as a predictor. If `swapped`, each of two objects is shown with the other's points."""

    def __init__(self, swapped: bool) -> None:
        self._predictors = [load_model().predictor(MAX_LOOPS, unlikely) for unlikely in (False, True)]
        self._swapped = swapped

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        if self._swapped:
            swap = zip(scene.movable, reversed(scene.movable), strict=True)
            belief = replace(belief, points={**belief.points, **{a: belief.points[b] for a, b in swap}})
        return [each for predictor in self._predictors for each in predictor.predict(scene, belief, move)]


def _two_meshes(seed: int) -> Problem:
    """Two of PyBullet's thousand random meshes, of which the first is to be lifted."""
    rng, shop = np.random.default_rng(seed), Workshop()
    for name, number in zip(("thing", "other"), rng.choice(1000, 2, replace=False), strict=True):
        file = Path(pybullet_data.getDataPath(), "random_urdfs", f"{number:03d}", f"{number:03d}.urdf")
        size = rng.uniform((0.03, 0.03, 0.025), (0.12, 0.068, 0.1))
        shop.add(name, "small down", file=str(file), size=[*rng.permutation(size[:2]).tolist(), size[2]])
    shop.goal = ["(held thing)"]
    return shop.load()


def lifts(seed: int) -> Record:
    def lifted(settings: Settings) -> bool:
        return run_episode(_two_meshes(seed), replace(settings, seed=seed)).success

    try:
        if not lifted(Settings(predictor="sampled", perception="state")):
            return {"graspable": False}
    except InputError:  # It cannot stand on the table.
        return {"graspable": False}
    own, swapped = (lifted(Settings(predictor=_PointSwapPredictor(swap))) for swap in (False, True))
    return {"graspable": True, "own": own, "swapped": swapped}


def raw_lifts(seed: int) -> Record:
    """Return whether one try lifts a seed's mesh, with its own and with swapped points, and no geometric check."""
    raw = Settings(seed=seed, open_loop=True, geometric_feedback=False)
    return {
        key: run_episode(
            _two_meshes(seed), replace(raw, predictor=_PointSwapPredictor(key == "swapped"))
        ).success
        for key in ("own", "swapped")
    }


def run(study: Study) -> str:
    seeds = study.seeds(100)
    records = dict(zip(seeds, study.each(lifts, seeds), strict=True))
    graspable = [seed for seed in seeds if records[seed]["graspable"]]
    raw = study.each(raw_lifts, graspable)
    rows = [
        {
            "Points": title,
            "Lifted": rate([records[seed][key] for seed in graspable]),
            "At one unchecked try": rate([record[key] for record in raw]),
        }
        for key, title in (("own", "its own"), ("swapped", "another object's"))
    ]
    note = (
        f"Graspable means that the sampler lifts it, given the true state: {len(graspable)} of {len(seeds)}."
    )
    return f"{markdown_table(rows)}\n\n{note}"
