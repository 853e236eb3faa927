"""Shutting a drawer or a door."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill


class Close(HandleSkill):
    name, stage = "close", 3
    relation, opposite = "closed", "open"

    def aim(self, joint: Joint) -> float:
        """What counts as closed only at its very end is pressed against the stop."""
        return min(0.0, joint.closed_at - 0.03)
