"""A plan as a value that displays itself."""

from hwm.records.pictures.templates import fragment
from hwm.symbolic.actions import Action


class Plan(tuple[Action, ...]):
    """A tuple of actions. It prints in the IPC plan format."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def __repr__(self) -> str:
        return f"<Plan {' '.join(map(str, self))}>"

    def _repr_html_(self) -> str:
        return fragment("plan", steps=self)
