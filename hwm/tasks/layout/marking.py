"""Giving a marked top to each body whose orientation matters to the task, and cannot be seen from its shape."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.symmetry import SIDES_UP, hidden_turns
from hwm.tasks.layout.palette import top_colors
from hwm.world import proposals
from hwm.world.binding import Binding
from hwm.world.relations import NOT_OF_A_POSE, RELATIONS, Fact
from hwm.world.scene import Scene, WorldState

_TURNS = 5  # Enough to put each other side up. A ball has a thousand, and the rest would tell nothing new.
_PLACES = 3  # Proposals at which a relation between bodies is tried, since most places make it false.
_LET_DOWN = 0.004  # [m] of air that a proposal leaves under a thing.


def with_marked_tops(binding: Binding, scene: Scene, start: WorldState, all_unknown: bool) -> Scene:
    """The scene with a `top_color` for each body that needs one. `all_unknown` is as for the agent's briefing."""
    names = [
        name
        for name in scene.movable
        if _needs_mark(binding, scene, start, name, known=scene.bodies[name].known and not all_unknown)
    ]
    if not names:
        return scene
    taken = [color for body in scene.bodies.values() for color in body.colors]
    tops = top_colors([scene.bodies[name].color for name in names], taken)
    marked = {name: replace(scene.bodies[name], top_color=tops[scene.bodies[name].color]) for name in names}
    return replace(scene, bodies={**scene.bodies, **marked})


def _needs_mark(binding: Binding, scene: Scene, start: WorldState, name: str, known: bool) -> bool:
    guarded = name in scene.guardrails.upright
    facts = [fact for fact in binding.observable_facts if name in fact.args and _may_tell(binding, fact)]
    if not guarded and not facts:
        return False
    # To an agent that is not told the shape, any side could be the top.
    turns = hidden_turns(scene.bodies[name].shape)[:_TURNS] if known else SIDES_UP[1:]
    if not turns:
        return False
    facts = [fact for fact in facts if all(other in start.poses for other in fact.args)]
    return guarded or any(_tells_apart(binding, scene, start, name, fact, turns) for fact in facts)


def _may_tell(binding: Binding, fact: Fact) -> bool:
    """Most of hwm's own relations between bodies go by the space that those fill. A user's may go by anything."""
    relation = binding.relations[fact.relation]
    if relation is not RELATIONS.get(fact.relation):
        return True
    return relation.exact or (relation.arity == 1 and fact.relation not in NOT_OF_A_POSE)


def _tells_apart(
    binding: Binding, scene: Scene, start: WorldState, name: str, fact: Fact, turns: Sequence[Pose]
) -> bool:
    """Whether one of the turns changes the fact's truth, in any of the poses that are tried."""
    for pose in _trial_poses(binding, scene, start, name, fact):
        truths = {binding.holds(scene, _at(start, name, pose @ turn), fact) for turn in (Pose(), *turns)}
        if len(truths) > 1:
            return True
    return False


def _trial_poses(binding: Binding, scene: Scene, start: WorldState, name: str, fact: Fact) -> Iterator[Pose]:
    """Each side up: where the body starts, and where the fact may well hold."""
    rng, drawn = np.random.default_rng(0), start.poses[name]
    relation = binding.relations[fact.relation]
    propose, air = relation.propose, 0.0 if relation.exact else _LET_DOWN
    for side in SIDES_UP:
        state = _at(start, name, Pose.at(drawn.position, drawn.yaw) @ side)
        yield state.poses[name]
        if fact.args[0] != name:
            continue
        guesses = (proposals.on_top, proposals.within, proposals.beside)
        sources = [guess(scene, state, rng, name, other) for other in fact.args[1:] for guess in guesses]
        for source in [propose(scene, state, rng, *fact.args)] if propose else sources:
            yield from (pose.shifted((0, 0, -air)) for pose in islice(source, _PLACES))


def _at(state: WorldState, name: str, pose: Pose) -> WorldState:
    return replace(state, poses={**state.poses, name: pose})
