"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill

_PAST_OPEN = 0.14  # Of the travel, so that it still counts as open after an error of the look or a slip.
_TOWARDS_THE_STOP = 0.7  # The most of what is left of the travel, so that the stop is not rammed.


class Open(HandleSkill):
    """Pulls a drawer out, or swings a door open."""

    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aim(self, joint: Joint) -> float:
        """Well past "open", and short of the stop."""
        return joint.open_at + min(_PAST_OPEN, _TOWARDS_THE_STOP * (1 - joint.open_at))
