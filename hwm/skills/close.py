"""Shutting a drawer or a door."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill
from hwm.world.subgoal import Move

_PAST_CLOSED = 0.03  # Of the travel, so that it still counts as closed if the hand falls a little short.


class Close(HandleSkill):
    """Pushes a drawer in, or swings a door shut."""

    name, stage = "close", 3
    relation, opposite = "closed", "open"

    def aim(self, joint: Joint, move: Move) -> float:
        """What counts as closed only at its very end is pressed against the stop."""
        return min(0.0, joint.closed_at - _PAST_CLOSED)
