"""How well the world model forecasts and proposes, on unknown objects that it was not trained on.

Nothing is retried, and nothing is looked at again: each candidate is checked, and then tried once in physics.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.keyframes.contact.model import ContactModel
from hwm.keyframes.contact.training import scores_of
from hwm.keyframes.sampler import Sampler
from hwm.keyframes.weights import load_model
from hwm.lab.bench.tables import Record, markdown_table
from hwm.lab.exploration.explorer import Explorer
from hwm.lab.procedural.picking import SUBJECT, held_out_scene
from hwm.lab.studies.harness import Study, rate
from hwm.planning.candidates import likely_and_near
from hwm.robot.robot_file import load_robot
from hwm.skills.decomposition import moves_to
from hwm.world.keyframe import Candidate
from hwm.world.relations import Fact
from hwm.world.subgoal import Move

_MOVED = 0.005  # [m]
_CANDIDATES, _SEEDS, _ROUNDS = 18, 36, 2


def scene(meshes: tuple[Path, ...], weights: Path | None, seed: int) -> Record:
    rng, model = np.random.default_rng(seed), load_model(weights)
    assert model.contact is not None
    _, world, start = held_out_scene(load_robot(), meshes, rng)
    with Explorer(world, start, True, rng) as explorer:
        if SUBJECT not in explorer.belief.points:
            return {"trials": [], "firsts": {}}
        explorer.pick_and_place(SUBJECT)
        trials = list(_trials(explorer, model.contact))
        (move,) = moves_to(explorer.scene, explorer.skills, Fact("holding", (SUBJECT,)))
        started = time.thread_time()
        full = list(model.predictors()[1].predict(explorer.scene, replace(explorer.belief), move))
        seconds = time.thread_time() - started
        rows = {"learned": full, **_other_rows(explorer, model.contact, move)}
        firsts = {row: _first_works(explorer, move, candidates) for row, candidates in rows.items()}
    return {"trials": trials, "firsts": firsts, "seconds": seconds}


def _other_rows(explorer: Explorer, contact: ContactModel, move: Move) -> dict[str, Sequence[Candidate]]:
    given = explorer.scene, explorer.belief, move
    searched = sorted(Sampler(explorer.skills, search=True).predict(*given), key=lambda each: -each.score)
    raw = contact.grasps(*given, _SEEDS, 0)
    return {
        "contact network alone": contact.grasps(*given, _SEEDS, _ROUNDS),
        "no optimisation": raw,
        "no forecast": [replace(each, outcome=None, score=1.0) for each in raw],
        "no neighbours' points": replace(contact, sees_neighbours=False).grasps(*given, _SEEDS, _ROUNDS),
        "one loop": replace(contact, loops=1).grasps(*given, _SEEDS, _ROUNDS),
        "sampler, usual grasps first": [
            *Sampler(explorer.skills).predict(*given),
            *(replace(c, score=c.score * 1e-4) for c in searched),
        ],
        "sampler, search alone": searched,
    }


def _first_works(explorer: Explorer, move: Move, candidates: Sequence[Candidate]) -> bool:
    """Whether the first of the best few that passes its check works."""
    hand = explorer.scene.robot.tool(explorer.belief.joints)
    for candidate in sorted(candidates, key=partial(likely_and_near, hand, move))[:_CANDIDATES]:
        if results := explorer.explore(explorer.truth, explorer.belief, move, [candidate], 1):
            return results[0].works
    return False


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
    records = study.each(partial(scene, tuple(meshes), model), study.seeds(150))
    records = [record for record in records if record["firsts"]]
    trials = [trial for record in records for trial in record["trials"]]
    groups = {skill: [t for t in trials if t["skill"] == skill] for skill in ("grasp", "place")} | {
        "all": trials
    }
    firsts = [
        {"Candidates": row, "The first grasp works": rate([record["firsts"][row] for record in records])}
        for row in records[0]["firsts"]
    ]
    timing = f"Proposing, forecasting and optimising a grasp: {1000 * median(r['seconds'] for r in records):.0f} ms."
    tables = (
        markdown_table([_row(skill, own) for skill, own in groups.items() if own]),
        markdown_table(firsts),
    )
    return "\n\n".join([*tables, timing])


def _row(skill: str, trials: Sequence[Record]) -> Record:
    scores = scores_of(*(np.array([trial[key] for trial in trials]) for key in ("chance", "works")))
    moved = [trial for trial in trials if trial.get("rigid", 0.0) > _MOVED]
    errors = [1000 * np.mean([trial[key] for trial in moved] or [0.0]) for key in ("rigid", "forecast")]
    return {
        "Skill": skill,
        "Trials": len(trials),
        "Failed": sum(not trial["works"] for trial in trials),
        "AUROC": "" if scores.auroc is None else f"{scores.auroc:.2f}",
        "Calibration error": f"{scores.calibration_error:.3f}",
        "Moved by over 5 mm": len(moved),
        "Rigid attachment's error, mm": f"{errors[0]:.1f}",
        "The forecast's": f"{errors[1]:.1f}",
    }
