"""Whether the predictor sees: lifting meshes that it never trained on, with their own points or another's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pybullet_data

from hwm.errors import InputError
from hwm.keyframes.weights import load_model
from hwm.lab.bench.tables import Record, markdown_table
from hwm.lab.episode import run_episode
from hwm.lab.settings import MAX_LOOPS, Settings
from hwm.lab.studies.harness import Study, rate
from hwm.lab.studies.workshop import Workshop
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class _Reader:
    """The shipped network. If `swapped`, each of two objects is shown with the other's points."""

    def __init__(self, swapped: bool) -> None:
        self._predictors = [load_model().predictor(MAX_LOOPS, unlikely) for unlikely in (False, True)]
        self._swapped = swapped

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        if self._swapped:
            swap = zip(scene.movable, reversed(scene.movable), strict=True)
            belief = replace(belief, points={**belief.points, **{a: belief.points[b] for a, b in swap}})
        return [each for predictor in self._predictors for each in predictor.predict(scene, belief, move)]


def lifts(seed: int) -> Record:
    """Two of PyBullet's thousand random meshes, of which the first is to be lifted."""
    rng, shop = np.random.default_rng(seed), Workshop()
    for name, number in zip(("thing", "other"), rng.choice(1000, 2, replace=False), strict=True):
        file = Path(pybullet_data.getDataPath(), "random_urdfs", f"{number:03d}", f"{number:03d}.urdf")
        size = rng.uniform((0.03, 0.03, 0.025), (0.12, 0.068, 0.1))
        shop.add(name, "small down", file=str(file), size=[*rng.permutation(size[:2]).tolist(), size[2]])
    shop.goal = ["(held thing)"]

    def lifted(settings: Settings) -> bool:
        return run_episode(shop.load(), replace(settings, seed=seed)).success

    try:
        if not lifted(Settings(predictor="sampled", perception="state")):
            return {"graspable": False}
    except InputError:  # It cannot stand on the table.
        return {"graspable": False}
    own, swapped = (lifted(Settings(predictor=_Reader(swap))) for swap in (False, True))
    return {"graspable": True, "own": own, "swapped": swapped}


def run(study: Study) -> str:
    records = study.each(lifts, study.seeds(100))
    graspable = [record for record in records if record["graspable"]]
    rows = [
        {"Points": title, "Lifted": rate([record[key] for record in graspable])}
        for key, title in (("own", "its own"), ("swapped", "another object's"))
    ]
    note = f"Graspable means that the sampler lifts it, given the true state: {len(graspable)} of {len(records)}."
    return f"{markdown_table(rows)}\n\n{note}"
