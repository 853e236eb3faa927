"""The judge's `on` and `in`, held against the oracle's on random piles that have come to rest."""

from __future__ import annotations

from itertools import product

import numpy as np

from hwm.bench.tables import Record, markdown_table
from hwm.lab.oracle import Oracle
from hwm.lab.procedural.piles import pile
from hwm.lab.studies.harness import Study
from hwm.robot.robot_file import load_robot
from hwm.sim.simulator import Simulator
from hwm.world.protocols import Command
from hwm.world.relations import RELATIONS

_STILL, _QUIET_TICKS = 1e-4, 6  # What no pose may change by in a tick, for so many ticks in a row.
_PATIENCE = 80  # Ticks, after which a pile that still moves is given up for another.


def run(study: Study) -> str:
    facts = [fact for record in study.each(compare, study.seeds(2000)) for fact in record["facts"]]
    rows = [_row(relation, [f for f in facts if f["fact"][0] == relation]) for relation in ("on", "in")]
    return markdown_table(rows)


def compare(seed: int) -> Record:
    """Draw one pile, and return the judge's and the oracle's answer for each fact of it.

    A fact that both deny of two things that do not touch is left out.
    """
    rng = np.random.default_rng(seed)
    while True:
        scene, start = pile(load_robot(), rng)
        hold = Command(start.joints, start.opening)
        with Simulator(scene, start, rng) as world:
            if _comes_to_rest(world, hold):
                return {"seed": seed, "facts": _opinions(world, Oracle(world, hold))}


def _comes_to_rest(world: Simulator, hold: Command) -> bool:
    quiet = 0
    for _ in range(_PATIENCE):
        before = world.true_poses()
        world.step(hold)
        quiet = quiet + 1 if np.abs(world.true_poses() - before).max() < _STILL else 0
        if quiet == _QUIET_TICKS:
            return True
    return False


def _opinions(world: Simulator, oracle: Oracle) -> list[Record]:
    scene, truth, found = world.scene, world.truth(), []
    questions = {"on": oracle.on, "in": oracle.inside}
    for relation, x, y in product(questions, scene.movable, scene.bodies):
        if x == y or (relation == "in" and scene.bodies[y].shape.cavity is None):
            continue
        judged, opinion = bool(RELATIONS[relation].holds(scene, truth, x, y)), questions[relation](x, y)
        if judged or opinion.holds or (x, y) in (truth.contacts or ()):
            answers = {"judge": judged, "oracle": bool(opinion.holds), "marginal": bool(opinion.marginal)}
            found.append({"fact": [relation, x, y], **answers})
    return found


def _row(relation: str, facts: list[Record]) -> Record:
    differing = [fact for fact in facts if fact["judge"] != fact["oracle"]]
    return {
        "Relation": relation,
        "Facts": len(facts),
        "True, by the oracle": sum(fact["oracle"] for fact in facts),
        "Within the margin": sum(fact["marginal"] for fact in facts),
        "Disagreements within it": sum(fact["marginal"] for fact in differing),
        "Disagreements beyond it": sum(not fact["marginal"] for fact in differing),
    }
