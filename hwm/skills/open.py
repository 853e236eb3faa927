"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import WIDE_OPEN, Joint
from hwm.skills.handle import HandleSkill
from hwm.world.subgoal import Move


class Open(HandleSkill):
    """Pulls a drawer out, or swings a door open."""

    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aim(self, joint: Joint, move: Move) -> float:
        return WIDE_OPEN if move.purpose == "see into" else joint.opened
