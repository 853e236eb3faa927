"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill
from hwm.world.subgoal import Move

WIDE_OPEN = 0.99
"""The share of its travel that it is opened to for a better look inside. At 1 the hand would strain at the stop."""


class Open(HandleSkill):
    """Pulls a drawer out, or swings a door open."""

    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aim(self, joint: Joint, move: Move) -> float:
        return WIDE_OPEN if move.purpose == "see" else joint.opened
