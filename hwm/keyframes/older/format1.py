"""What weights and data sets of format 1 leave unsaid, since there were only these six skills."""

SKILLS = ("grasp", "place", "push", "open", "close", "press")


def flags_of(skill: str) -> dict[str, bool]:
    """The attributes that a demonstration of format 2 stores."""
    return {"holding": skill == "place", "loose": SKILLS.index(skill) < 3}
