"""A precaution for a long row of chores that bring small things to one place: they are done several at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from hwm.collision.tolerances import BASE_WIDTH, STEP
from hwm.planning.agenda import moves_of
from hwm.planning.helpers import free_things
from hwm.planning.impasse import Impasse, Insertion
from hwm.sampling.blades import blades_of
from hwm.sampling.counts import FEW, SEVERAL, SOME
from hwm.sampling.handfuls import is_small_enough
from hwm.skills.decomposition import moves_to
from hwm.skills.place import Place
from hwm.world.relations import PLACES, Fact, support
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import HANDFULS, SWEEP, Move
from hwm.world.surfaces import top_of

_WORTH_A_TOOL = SEVERAL * BASE_WIDTH  # [m] that the things would be carried in all, one by one.
_WORTH_HANDFULS = SOME  # Things. Fewer are soon done, and more surely, one by one.
_ABREAST = SEVERAL  # Things that a blade is as wide as, at least.


def in_bulk(impasse: Impasse) -> Iterator[Insertion]:
    """For the row that the plan begins with. What lies further ahead has its turn when it is planned for again."""
    belief, exhausted = impasse.belief, impasse.refiner.options.exhausted
    _, row = next(groupby(_chores(impasse), lambda fact: (fact.relation, fact.args[1])), (None, ()))
    facts = tuple(row)
    if len(facts) <= FEW or belief.in_hands or len({fact.args[0] for fact in facts}) < len(facts):
        return
    for moves in (*_by_sweeping(impasse, facts), *_by_the_handful(impasse.scene, belief, facts)):
        move = next(each for each in moves if each.is_in_bulk)
        if not any(move.is_like(other) and other.target == move.target for other in exhausted):
            yield Insertion(0, moves, 2 * len(facts))


def _chores(impasse: Impasse) -> Iterator[Fact]:
    """Where each thing is to be, for as long as the plan only takes things up and sets them down in places."""
    scene, belief, moves = impasse.scene, impasse.belief, moves_of(impasse.agenda)
    is_free = [entry.subgoal.is_all_physical for entry in impasse.agenda for _ in entry.subgoal.moves]
    for first in range(0, len(moves) - 1, 2):
        taking, placing = moves[first : first + 2]
        wanted = [fact for fact in placing.effects if not fact.negated and fact.args[-1] not in scene.grounds]
        is_plain = (
            taking.takes
            and isinstance(impasse.skills.of(placing), Place)
            and all(is_free[first : first + 2])
            and not (taking.hands or taking.along or scene.bodies[taking.subject].obstacle)
            and taking.subject not in scene.guardrails.upright
        )
        is_a_place = len(wanted) == 1 and wanted[0].relation in PLACES and wanted[0].args[1] in belief.poses
        if not (is_plain and is_a_place and taking.subject in belief.poses):
            return
        yield wanted[0]


def _by_sweeping(impasse: Impasse, facts: Sequence[Fact]) -> Iterator[tuple[Move, ...]]:
    """With the widest blade there is, if the things and their place are all on the ground."""
    scene, belief, skills = impasse.scene, impasse.belief, impasse.skills
    names, target, ground = tuple(fact.args[0] for fact in facts), facts[0].args[1], scene.grounds[0]
    size = max(belief.shape(scene, name).size.max() for name in names)
    level, (low, high) = top_of(scene, belief, ground), bounds(scene, belief, target)
    is_open = scene.bodies[target].paint or belief.shape(scene, target).is_region
    is_level = all(abs(bounds(scene, belief, name)[0][2] - level) < size + STEP for name in names)
    way = sum(belief.poses[name].distance(belief.poses[target]) for name in names)
    if not (is_open and is_level and low[2] - STEP < level < high[2] + STEP and way > _WORTH_A_TOOL):
        return
    sweep = Move(SWEEP, names[0], target, effects=tuple(facts), along=names)
    widths = {tool: _width_of_its_blade(scene, belief, tool) for tool in free_things(scene, belief, sweep)}
    if widths and widths[tool := max(widths, key=widths.__getitem__)] > _ABREAST * size:
        yield (
            *(replace(move, purpose="sweep") for move in moves_to(scene, skills, Fact("holding", (tool,)))),
            replace(sweep, subject=tool, held_before=tool, held_after=tool),
            *moves_to(scene, skills, support(scene, belief, tool) or Fact("on", (tool, ground)), tool),
        )


def _width_of_its_blade(scene: Scene, belief: Belief, name: str) -> float:
    blades = () if scene.bodies[name].obstacle else blades_of(belief.shape(scene, name), belief.poses[name])
    return max((blade.width for blade in blades), default=0.0)


def _by_the_handful(scene: Scene, belief: Belief, facts: Sequence[Fact]) -> Iterator[tuple[Move, ...]]:
    """If the things are tiny, and most lie so close to another that the fingers would span both."""
    names, gripper = [fact.args[0] for fact in facts], scene.robot.gripper
    if len(names) < _WORTH_HANDFULS or not all(
        is_small_enough(gripper, belief.shape(scene, x).size) for x in names
    ):
        return
    places = np.array([belief.poses[name].position for name in names])
    apart = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(len(names), math.inf))
    if np.median(apart.min(axis=1)) < gripper.max_opening / 2:
        yield (Move(HANDFULS, names[0], facts[0].args[1], effects=tuple(facts), along=tuple(names[1:])),)
