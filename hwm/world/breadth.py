"""How long the searches for poses, grasps, paths and plans go on before they give up."""

from __future__ import annotations

from dataclasses import dataclass

USUAL_LOOPS = 3
"""The default of `--loops`. Every search's budget is tuned for it."""


@dataclass(frozen=True)
class Breadth:
    """What `--loops` does to the budgets of the searches: each loop over the usual ones adds a whole budget.

    Fewer loops than usual shorten only the optimiser, and leave these budgets as they are.
    """

    loops: int = USUAL_LOOPS
    is_greatest: bool = False
    """Whether `--loops` goes no higher, so that a longer search cannot be offered."""

    @property
    def is_wide(self) -> bool:
        """Whether to search on, too, where a rule of thumb says that it is not worth it."""
        return self.loops > USUAL_LOOPS

    def widened(self, budget: int) -> int:
        """How many tries a search gets whose usual number is `budget`."""
        return budget * (1 + max(0, self.loops - USUAL_LOOPS))

    @property
    def advice(self) -> str:
        """For the user, after a search that has found nothing."""
        if self.is_greatest:
            return f"There may still be a way, but `--loops {self.loops}` is the longest search."
        return (
            f"There may still be a way: `--loops {max(self.loops, USUAL_LOOPS) + 1}` or more searches longer."
        )


USUAL_BREADTH = Breadth()
