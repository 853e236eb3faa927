"""Driving to where the domain wants the base. Drives that other moves need are added without a word from it."""

from __future__ import annotations

from collections.abc import Iterable

from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import Candidate
from hwm.world.relations import OF_THE_BASE, Fact
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import DRIVE, Move


class Drive(Skill):
    """Its way is a route over the floor, and no keyframes of the hand."""

    name, stage = DRIVE, 0

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation not in OF_THE_BASE or fact.negated:
            return None
        left = sorted(each for each in change.facts if each.relation == "base-in" and each.negated)
        held = change.held
        return Move(self.name, fact.args[0], effects=(fact, *left), held_before=held, held_after=held)

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        return ()
