"""How well the world model forecasts, on unknown objects that it was not trained on.

Each candidate is checked, and then tried once in physics. On even seeds most are rough guesses. On odd ones most are
the shipped model's own, as they are or jolted, which are harder to tell apart.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from hwm.bench.tables import Record, markdown_table
from hwm.data.exploration.explorer import Explorer
from hwm.errors import InputError
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.contact.model import ContactModel
from hwm.keyframes.contact.training import scores_of
from hwm.keyframes.weights import load_model, shipped_weights
from hwm.lab.procedural.picking import SUBJECT, held_out_scene
from hwm.lab.studies.harness import Study
from hwm.robot.robot_file import load_robot
from hwm.skills.decomposition import moves_to
from hwm.world.relations import Fact

_MOVED = 0.005  # [m]


def scene(meshes: tuple[Path, ...], others: tuple[Path, ...], seed: int) -> Record:
    """Run trials in one seed's scene, and return their outcomes beside the forecasts of each set of weights."""
    rng, own = np.random.default_rng(seed), load_model().predictors()[1]
    _, world, start = held_out_scene(load_robot(), meshes, rng)
    with Explorer(world, start, True, rng, own if seed % 2 else None) as explorer:
        if SUBJECT not in explorer.belief.points:
            return {}
        explorer.pick_and_place(SUBJECT)
        trials = {file.stem: list(_trials(explorer, _contact(file))) for file in (shipped_weights(), *others)}
    return {"trials": trials, "own": bool(seed % 2)}


def timing(meshes: tuple[Path, ...], seed: int) -> Record:
    """CPU seconds for a grasp: as the agent first asks for it, and then a full search on the prepared points."""
    rng, (first, searching, _) = np.random.default_rng(seed), load_model().predictors()
    _, world, start = held_out_scene(load_robot(), meshes, rng)
    with Explorer(world, start, True, rng) as explorer:
        (move,) = moves_to(explorer.scene, explorer.skills, Fact("holding", (SUBJECT,)))
        seconds = {}
        for name, predictor in (("first", first), ("searching", searching)) * (
            SUBJECT in explorer.belief.points
        ):
            started = time.thread_time()
            predictor.predict(explorer.scene, replace(explorer.belief), move)
            seconds[name] = time.thread_time() - started
    return seconds


def _contact(file: Path) -> ContactModel:
    if (contact := load_model(file).contact) is None:
        raise InputError("These weights forecast nothing.", file=file, hint="Train them on trials.")
    return contact


def _trials(explorer: Explorer, contact: ContactModel) -> Iterator[Record]:
    tool = explorer.scene.robot.tool
    for belief, motion_plan, result in explorer.tried:
        move = motion_plan.move
        if not (
            outcomes := contact.outcomes(explorer.scene, belief, move, [motion_plan.candidate.keyframes])
        ):
            continue
        (outcome,) = outcomes
        record: Record = {"skill": move.kind, "chance": outcome.chance, "works": result.works}
        if result.slip is not None:
            hand = motion_plan.segments[outcome.contact].keyframe.gripper
            rigid = (
                hand @ tool(belief.joints).inverse() @ belief.poses[SUBJECT]
                if belief.held
                else belief.poses[SUBJECT]
            )
            true, corners = result.belief.poses[SUBJECT], belief.shape(explorer.scene, SUBJECT).corners
            if move.takes:
                true = hand @ tool(result.belief.joints).inverse() @ true
                forecast = outcome.slipped(motion_plan.candidate.keyframes[outcome.contact].gripper, rigid)
            else:
                forecast = motion_plan.end.poses[SUBJECT]
            record |= {"rigid": _error(corners, rigid, true), "forecast": _error(corners, forecast, true)}
        yield record


def _error(corners: Array, pose: Pose, true: Pose) -> float:
    return float(np.linalg.norm(pose.apply(corners) - true.apply(corners), axis=1).mean())


def run(study: Study, meshes: Sequence[Path] = (), model: Path | None = None) -> str:
    found = study.each(partial(scene, tuple(meshes), (model,) if model else ()), study.seeds(150))
    records, rows = [record for record in found if "trials" in record], []
    for weights in records[0]["trials"]:
        trials = [trial | {"own": r["own"]} for r in records for trial in r["trials"][weights]]
        groups = {
            "grasps, rough": [t for t in trials if t["skill"] == "grasp" and not t["own"]],
            "grasps, the model's": [t for t in trials if t["skill"] == "grasp" and t["own"]],
            "places": [t for t in trials if t["skill"] == "place"],
            "all": trials,
        }
        rows += [{"Weights": weights, **_row(name, own)} for name, own in groups.items() if own]
    times = [
        each for each in study.each(partial(timing, tuple(meshes)), study.seeds(150)[:30]) if "first" in each
    ]
    first, searching = (1000 * median(each[key] for each in times) for key in ("first", "searching"))
    note = (
        f"Proposing, forecasting and optimising a grasp: {first:.0f} ms; a second search, {searching:.0f} ms."
    )
    return f"{markdown_table(rows)}\n\n{note}"


def _row(name: str, trials: Sequence[Record]) -> Record:
    scores = scores_of(*(np.array([trial[key] for trial in trials]) for key in ("chance", "works")))
    moved = [trial for trial in trials if trial.get("rigid", 0.0) > _MOVED]
    errors = [1000 * np.mean([trial[key] for trial in moved] or [0.0]) for key in ("rigid", "forecast")]
    return {
        "Moves": name,
        "Trials": len(trials),
        "Failed": sum(not trial["works"] for trial in trials),
        "AUROC": "" if scores.auroc is None else f"{scores.auroc:.2f}",
        "Calibration error": f"{scores.calibration_error:.3f}",
        "Moved by over 5 mm": len(moved),
        "Rigid attachment's error, mm": f"{errors[0]:.1f}",
        "The forecast's": f"{errors[1]:.1f}",
    }
