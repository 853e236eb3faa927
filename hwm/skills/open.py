"""Opening a drawer or a door by its handle."""

from hwm.geometry.shapes import Joint
from hwm.skills.handle import HandleSkill

_JUST = 0.05


class Open(HandleSkill):
    name, stage = "open", 1
    relation, opposite = "open", "closed"

    def aims(self, joint: Joint) -> tuple[float, ...]:
        """Well past "open", and short of the stop; or only just past it, where the arm can follow no further."""
        past = min(0.14, 0.7 * (1 - joint.open_at))
        return tuple(joint.open_at + each for each in ([past, _JUST] if past > 2 * _JUST else [past]))
