"""The judge shares its relations with the agent, so they are held against an oracle that goes by contact forces."""

from itertools import product

import numpy as np
import pytest
from oracle import Oracle
from random_piles import pile

from hwm.robot.robot_file import load_robot
from hwm.sim.simulator import Simulator
from hwm.world import supports
from hwm.world.bearing import is_over, touching
from hwm.world.protocols import Command
from hwm.world.relations import RELATIONS

_STILL, _QUIET_TICKS = 1e-4, 6  # What no pose may change by in a tick, for so many ticks in a row.
_PATIENCE = 80  # Ticks, after which a pile that still moves is given up for another.


def compare(seed):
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


def _comes_to_rest(world, hold):
    quiet = 0
    for _ in range(_PATIENCE):
        before = world.true_poses()
        world.step(hold)
        quiet = quiet + 1 if np.abs(world.true_poses() - before).max() < _STILL else 0
        if quiet == _QUIET_TICKS:
            return True
    return False


def _opinions(world, oracle):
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


def disagreements(seeds):
    """Those beyond the oracle's margin."""
    facts = ((seed, fact) for seed in seeds for fact in compare(seed)["facts"])
    return ((seed, *f["fact"]) for seed, f in facts if f["judge"] != f["oracle"] and not f["marginal"])


def test_the_judge_agrees_with_the_oracle_on_random_piles():
    assert list(disagreements(range(80))) == []


@pytest.mark.parametrize(
    ("name", "fault", "relation"),
    [
        (
            "bears",
            lambda scene, state, y, x: touching(scene, state, x, y) and is_over(scene, state, x, y),
            "on",
        ),
        ("_perches", lambda *_: False, "in"),
    ],
)
def test_the_oracle_catches_a_judge_that_goes_by_outlines_alone(monkeypatch, name, fault, relation):
    monkeypatch.setattr(supports, name, fault)
    assert any(found[1] == relation for found in disagreements(range(80)))
