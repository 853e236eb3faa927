"""Opening a drawer or a door by its handle."""

from hwm.skills.handle import HandleSkill


class Open(HandleSkill):
    name, stage = "open", 1
    relation, opposite = "open", "closed"
    travel = 0.94  # Well past "open", and short of the stop.
