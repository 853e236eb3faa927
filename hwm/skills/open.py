"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill


class Open(HandleSkill):
    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aim(self, joint: Joint) -> float:
        """Well past "open", and short of the stop."""
        return joint.open_at + min(0.14, 0.7 * (1 - joint.open_at))
