"""What the moves that bring many small things to one place have in common."""

from __future__ import annotations

from hwm.collision.tolerances import STEP
from hwm.skills.skill import Change, Skill
from hwm.world.relations import RELATIONS, Fact, distance, holds
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class InBulk(Skill):
    """Its keyframes are of one stroke, which brings some of the things there. No action of a domain asks for it."""

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        return None


def things_of(belief: Belief, move: Move) -> list[str]:
    """Those that the move is to bring, as far as they are seen."""
    return [fact.args[0] for fact in move.effects if fact.args[0] in belief.poses]


def left_over(scene: Scene, belief: Belief, move: Move) -> list[str]:
    """Those of them that are not there yet."""
    return [fact.args[0] for fact in move.effects if holds(RELATIONS, scene, belief, fact) is False]


def has_gained(scene: Scene, before: Belief, after: Belief, move: Move) -> bool:
    """Whether more of them are there afterwards, or all in all they are nearer."""
    seen = [fact for fact in move.effects if all(fact.args[0] in each.poses for each in (before, after))]
    then, now = ([distance(RELATIONS, scene, each, fact) for fact in seen] for each in (before, after))
    return now.count(0) > then.count(0) or sum(now) < sum(then) - STEP
