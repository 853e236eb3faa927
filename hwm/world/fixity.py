"""Which facts can never be brought about, because the thing that they are about is fixed."""

from __future__ import annotations

from collections.abc import Mapping

from hwm.world.relations import RELATIONS, Fact, Relation
from hwm.world.scene import Scene


def is_ruled_out_by_fixing(scene: Scene, relations: Mapping[str, Relation], fact: Fact) -> bool:
    """Whether a fact that does not hold now provably never will, since its first body is fixed.

    That a thing is fixed is not always enough: a drawer is held by its handle, a cup can be put over a post,
    and a peg can be put through a ring. Of a user's relation, nothing is known.
    """
    if fact.negated or not fact.args or relations[fact.relation] is not RELATIONS.get(fact.relation):
        return False
    thing, other = scene.bodies[fact.args[0]], scene.bodies[fact.args[-1]]
    if not thing.fixed:
        return False
    if fact.relation == "holding":
        return not thing.shape.has_handle
    if fact.relation in ("on", "above", "hangs"):  # Its fixing bears it, and nothing else ever will.
        return True
    return fact.relation in ("in", "around") and other.fixed and other.shape.joint is None
