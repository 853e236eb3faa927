"""Success with the faults of real sensors and without masks, and what a look then costs."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.briefing import briefing
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.lab.procedural.households import textured_household
from hwm.lab.studies.generated import generated_tasks, outcomes
from hwm.lab.studies.harness import Study, rate
from hwm.perception.estimator import DepthPerception, first_belief, given_masks
from hwm.perception.segmentation import segment
from hwm.records.summary import summarise
from hwm.sim.sensor import loosened
from hwm.tasks.problem import load_problem
from hwm.world.protocols import Observation, View

_TIMEOUT = 300.0  # [s] for an episode.
_LOOKS = 5


def _with_holes(view: View, rng: np.random.Generator, _: int) -> View:
    return replace(view, depth=np.where(rng.random(view.depth.shape) < 0.1, 0, view.depth))


def _with_wide_masks(view: View, *_: object) -> View:
    assert view.masks is not None
    return replace(view, masks=loosened(view.masks, 2))


def _displaced(view: View, _: object, camera_seed: int) -> View:
    way = np.random.default_rng(camera_seed).normal(size=3)
    return replace(view, world_from_camera=view.world_from_camera @ Pose.at(0.01 * way / np.linalg.norm(way)))


FAULTS: dict[str, Callable[[View, np.random.Generator, int], View]] = {
    "10% of depth missing": _with_holes,
    "Masks two pixels too wide": _with_wide_masks,
    "Cameras 1 cm off": _displaced,
}


def faulty_sensor(fault: str, seed: int) -> Callable[[Observation], Observation]:
    rng = np.random.default_rng(seed)

    def sensor(seen: Observation) -> Observation:
        return replace(
            seen, views=tuple(FAULTS[fault](x, rng, 10 * seed + k) for k, x in enumerate(seen.views))
        )

    return sensor


def run(study: Study) -> str:
    towers = {fault: study.each(tower, [(fault, seed) for seed in study.seeds(20)]) for fault in FAULTS}
    rows = [
        {
            "Towers of six": x,
            "Success": rate([r["success"] for r in own]),
            "First try": sum(r["first_try"] for r in own),
        }
        for x, own in towers.items()
    ]
    looks = study.each(look_costs, list(study.seeds(20)))
    costs = [
        {"A look": key, "CPU ms, median": f"{1000 * median(x[key] for x in looks):.0f}"}
        for key in ("masks", "rgbd", "rendering")
    ]
    settings = Settings(perception="rgbd", sensor="realistic", timeout=_TIMEOUT)
    households = {
        f"Textured households, shapes {shapes}": generated_tasks(
            study.part(shapes), textured_household, 100, replace(settings, shapes=shapes)
        )
        for shapes in ("known", "unknown")
    }
    return "\n\n".join([markdown_table(rows), markdown_table(costs), outcomes(households)])


def tower(job: tuple[str, int]) -> Record:
    settings = Settings(seed=job[1], sensor=faulty_sensor(*job), timeout=_TIMEOUT)
    result = summarise(run_episode(load_problem("blocks/tower-6"), settings))
    return {"success": result["success"], "first_try": at_first_try(result)}


def look_costs(seed: int) -> Record:
    """Of each perception after a first look, and of the rendering that both need."""
    costs = {}
    with open_arena(textured_household(np.random.default_rng(seed)).load(), Settings(seed=seed)) as (
        layout,
        arena,
        _,
    ):
        scene, seen = briefing(layout.scene), arena.observe()
        for key, perception in (("masks", DepthPerception(given_masks)), ("rgbd", DepthPerception(segment))):
            belief, started = (
                perception.update(scene, seen, first_belief(scene, seen.senses)),
                time.process_time(),
            )
            for _ in range(_LOOKS):
                belief = perception.update(scene, seen, belief)
            costs[key] = (time.process_time() - started) / _LOOKS
        started = time.process_time()
        arena.observe()
        return {**costs, "rendering": time.process_time() - started}
