"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill


class Open(HandleSkill):
    """Pulls a drawer out, or swings a door open."""

    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aim(self, joint: Joint) -> float:
        return joint.opened
