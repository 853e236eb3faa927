"""Shutting a drawer or a door by its handle."""

from hwm.skills.handle import HandleSkill


class Close(HandleSkill):
    name, stage = "close", 3
    relation, opposite = "closed", "open"
    travel = 0.0
