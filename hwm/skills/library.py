"""The list of skills."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from hwm.errors import InputError, did_you_mean
from hwm.skills.close import Close
from hwm.skills.drag import Drag
from hwm.skills.drive import Drive
from hwm.skills.grasp import Grasp
from hwm.skills.handfuls import Handfuls
from hwm.skills.handover import HoldOut, LetGo, Offer, TakeOver
from hwm.skills.lip_pinch import LipPinch
from hwm.skills.open import Open
from hwm.skills.place import Place
from hwm.skills.pour import Pour
from hwm.skills.press import Press
from hwm.skills.push import Push
from hwm.skills.skill import Change, Skill
from hwm.skills.sweep import Sweep
from hwm.world.keyframe import Candidate
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import INVENTED, Move

BUNDLED: tuple[Skill, ...] = (Grasp(), Place(), Push(), Open(), Close(), Press(), Drag(), Pour())
"""Gymnasium's observations number them in this order, so a new one goes last.

Later ones are asked first: a skill for a special case then comes before the general one.
"""


class _NoSkill(Skill):
    """Stands in for an invented move, whose keyframes come from the optimiser and say themselves what they mean."""

    name = INVENTED

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        return None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        return ()


_DRIVE, _LIP_PINCH = Drive(), LipPinch()
_ADDED = {
    skill.name: skill
    for skill in (_NoSkill(), _DRIVE, Offer(), TakeOver(), LetGo(), HoldOut(), Sweep(), Handfuls())
}
"""Those of the moves that hwm adds by itself."""


class Skills:
    """A user's skills, and behind them the bundled ones. One with a bundled name takes that one's place."""

    def __init__(self, own: Sequence[Skill] = ()) -> None:
        self._by_name = {skill.name: skill for skill in (*BUNDLED, *own)}
        self._asked = [*own, *(skill for skill in BUNDLED[::-1] if self._by_name[skill.name] is skill)]
        if len(self._asked) > len(self._by_name):
            names = ", ".join(skill.name for skill in own)
            raise InputError(f"Two of the skills have one name: {names}.", hint="Give each its own `name`.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    def of(self, move: Move) -> Skill:
        if move.is_in_strokes or move.is_passage or move.is_between_hands:
            return _ADDED.get(move.kind, _ADDED[INVENTED])
        if move.purpose == "dangle":
            return _LIP_PINCH
        if move.kind not in self._by_name:
            hint = f"A move's kind is the `name` of its skill. {did_you_mean(move.kind, self.names)}"
            raise InputError(f"There is no skill '{move.kind}', for the move '{move}'.", hint=hint)
        return self._by_name[move.kind]

    def __iter__(self) -> Iterator[Skill]:
        """In the order in which they are asked."""
        return iter((*self._asked, _DRIVE))
