"""Why a thing cannot rest at the pose that an exact relation gives it: that is taken, or nothing is under it yet."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from hwm.world.bearing import footholds
from hwm.world.keyframe import RESTING
from hwm.world.margins import gap_to, surface_gap
from hwm.world.relations import Fact, Relation, holds
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Move


def occupants(scene: Scene, relations: Mapping[str, Relation], state: WorldState, move: Move) -> list[str]:
    """The loose things that the move's subject would overlap at its exact pose. Empty if it has no such pose."""
    there = _as_moved(scene, relations, state, move)
    if there is None:
        return []
    others = (name for name in scene.movable if name != move.subject and name in state.poses)
    return [name for name in others if _overlap(scene, there, move.subject, name)]


def missing_supports(
    scene: Scene, relations: Mapping[str, Relation], state: WorldState, move: Move, wanted: Iterable[Fact]
) -> list[Fact]:
    """Those of the `wanted` facts that do not hold yet, and would put something right under the subject's pose."""
    there = _as_moved(scene, relations, state, move)
    if there is None:
        return []
    missing = []
    for fact in wanted:
        if fact.args[:1] == (move.subject,) or holds(relations, scene, state, fact):
            continue
        both = _as_proposed(scene, relations, there, fact)
        if both is None or _overlap(scene, both, move.subject, fact.args[0]):
            continue
        if len(footholds(scene, both, move.subject, fact.args[0])):
            missing.append(fact)
    return missing


def _as_moved(
    scene: Scene, relations: Mapping[str, Relation], state: WorldState, move: Move
) -> WorldState | None:
    states = (_as_proposed(scene, relations, state, f) for f in move.effects if f.args[:1] == (move.subject,))
    return next(filter(None, states), None)


def _as_proposed(
    scene: Scene, relations: Mapping[str, Relation], state: WorldState, fact: Fact
) -> WorldState | None:
    """The state with a fact's first body at the pose that its relation fixes, if it does fix one."""
    relation = relations[fact.relation]
    if fact.negated or not relation.exact or relation.propose is None:
        return None
    if any(name not in state.poses for name in fact.args):
        return None
    pose = next(iter(relation.propose(scene, state, np.random.default_rng(0), *fact.args)), None)
    if pose is None:
        return None
    return replace(state, poses={**state.poses, fact.args[0]: pose}, held=None, contacts=None)


def _overlap(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Equal bodies in one place have no surface inside each other, so a point within each is tried too."""
    inner = state.poses[x].apply(np.array([part.bulk()[1] for part in state.shape(scene, x).parts]))
    gaps = surface_gap(scene, state, x, y), surface_gap(scene, state, y, x), gap_to(scene, state, inner, y)
    return min(gaps) < -RESTING
