"""The physical change that a planned action stands for, and the moves that bring it about."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from hwm.geometry.pose import Pose
from hwm.symbolic.actions import Action
from hwm.world.relations import Fact
from hwm.world.scene import Reservations

INVENTED = "invented"
"""The kind of a move, and the source of its keyframes, that the optimiser finds and no skill describes."""
SWEEP, HANDFULS = "bulk-sweep", "bulk-handfuls"
"""The kinds of the moves that bring many small things to one place: ahead of a tool, or between the fingers."""
DRIVE = "base-drive"
"""The kind of a move of the base. Its subject is what it goes to."""
WITHDRAW = "arm-withdraw"
"""The kind of a move that takes an idle arm out of another's way. Its subject is that arm's name."""
LOOK = "look-closer"
"""The kind of a move that takes a camera on the arm to where it sees its subject well."""
OFFER, TAKE_OVER, LET_GO = "offer", "take-over", "let-go"
"""The kinds of the three moves of a handover in the air."""
HOLD_OUT = "hold-out"
"""The kind of a move that brings what one hand holds to where another can work on it."""
_WORDS = {
    SWEEP: "sweep {count} things to {target} with {subject}",
    HANDFULS: "take {count} things to {target} by the handful",
    DRIVE: "drive to {subject}",
    WITHDRAW: "withdraw {subject}",
    LOOK: "look closer at {subject}",
    OFFER: "offer {subject} to the {partner} hand",
    TAKE_OVER: "take {subject} over with the {hand} hand",
    LET_GO: "let go of {subject} with the {hand} hand",
    HOLD_OUT: "hold {subject} out for the {partner} hand",
}
Purpose: TypeAlias = Literal[
    "grasp", "reach", "aside", "route", "see", "see into", "weigh", "sweep", "loosen", "dangle"
]
_AIMS = {
    "grasp": "{} can be grasped",
    "reach": "{} is in reach",
    "aside": "{} is out of the way",
    "route": "{} is out of the base's way",
    "loosen": "the heap round {} is looser",
    "see": "what {} hides can be seen",
}


@dataclass(frozen=True, eq=False)
class Placement:
    """A place chosen for an object, at the height of the surface."""

    pose: Pose
    leeway: float | None = None
    """How far from `goal` the object may be and still leave its neighbours their room, in [m]."""
    drop: float = 0.0
    """How far the placement lies above the surface, where the hand cannot get any lower."""
    goal: Pose | None = None
    """The very pose in which to let the object go. With None, any quarter turn of it as it stands will do."""
    way_in: tuple[Pose, ...] = ()
    """The object's poses on the way to `goal`, unless it only has to come straight down."""
    reserves: Reservations = field(default_factory=dict)
    """The places of those that are to follow, if it has been arranged with them."""

    def moved(self, shift: Pose) -> Placement:
        goal, way_in = self.goal and shift @ self.goal, tuple(shift @ pose for pose in self.way_in)
        return replace(self, pose=shift @ self.pose, goal=goal, way_in=way_in, reserves={})


@dataclass(frozen=True)
class Move:
    """One use of the hand, which a predictor turns into keyframes."""

    kind: str
    """The name of its skill."""
    subject: str
    target: str | None = None
    relation: str | None = None
    """What the subject is to be to the target, as `on` or `in`. With no target, it may be one that is to end."""
    spot: Placement | None = None
    effects: tuple[Fact, ...] = field(default=(), kw_only=True, compare=False)
    """What holds afterwards. The checker and the agent hold the move to these."""
    held_before: str | None = field(default=None, kw_only=True, compare=False)
    """What must be in the hand when it begins."""
    held_after: str | None = field(default=None, kw_only=True, compare=False)
    interim: bool = field(default=False, kw_only=True)
    """It only sets the subject down, or slides it, so that it can be taken another way."""
    along: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """What else is meant to move: what the task says is on the thing in the hand, or all that is pushed about."""
    purpose: Purpose | None = field(default=None, kw_only=True)
    """What a move of hwm's own is for, which the task has no word for."""

    through: str | None = field(default=None, kw_only=True)
    """What an invented move acts on, if that is not its subject."""
    hands: tuple[str, ...] = field(default=(), kw_only=True)
    """Which of several hands make it, together. If it names none, hwm chooses."""
    partner: str | None = field(default=None, kw_only=True)
    """The hand that is to go on with the subject, and so has to reach it where this move leaves it."""

    @property
    def is_invented(self) -> bool:
        return self.kind == INVENTED

    @property
    def is_in_bulk(self) -> bool:
        """Whether it brings many things to one place, some with each stroke. It has an effect for each."""
        return self.kind in (SWEEP, HANDFULS)

    @property
    def is_sweep(self) -> bool:
        return self.kind == SWEEP

    @property
    def is_in_strokes(self) -> bool:
        """Whether it takes as many motions as it turns out to need, so that its end cannot be foreseen."""
        return self.is_invented or self.is_in_bulk

    @property
    def is_drive(self) -> bool:
        return self.kind == DRIVE

    @property
    def is_passage(self) -> bool:
        """Whether it only takes the robot somewhere, and handles nothing."""
        return self.kind in (DRIVE, WITHDRAW, LOOK)

    @property
    def is_between_hands(self) -> bool:
        return self.kind in (OFFER, TAKE_OVER, LET_GO, HOLD_OUT)

    @property
    def is_letting_go(self) -> bool:
        """Whether a hand leaves a thing to another, which has it already."""
        return self.kind == LET_GO

    @property
    def is_holding_out(self) -> bool:
        """Whether it brings a thing to where another hand is to take it, or to work on it."""
        return self.kind in (OFFER, HOLD_OUT)

    @property
    def outcome(self) -> Fact | None:
        """The chief effect. A press toggles, so it has none."""
        return next(iter(self.effects or with_format_1_meaning(self).effects), None)

    @property
    def takes(self) -> bool:
        return self.held_after is not None and self.held_before is None

    @property
    def releases(self) -> bool:
        return self.held_before is not None and self.held_after is None

    @property
    def relocates(self) -> bool:
        """Whether the subject ends somewhere else, free of the hand."""
        return self.relation is not None

    @property
    def container(self) -> str | None:
        """What the subject is to end in, if anything."""
        return self.target if self.relation == "in" else None

    @property
    def handled(self) -> str:
        """What the hand itself is on."""
        return self.held_before or self.subject

    def is_like(self, other: Move) -> bool:
        """Whether the same skill makes both, with the same thing in the hand afterwards."""
        return (self.kind, self.held_after) == (other.kind, other.held_after)

    def __str__(self) -> str:
        if self.is_invented:
            tool = f" with {self.held_before}" if self.held_before not in (None, self.subject) else ""
            tool += f" by way of {self.through}" * (self.through is not None)
            aims = (
                ", ".join(map(str, self.effects))
                if self.purpose is None
                else _AIMS[self.purpose].format(self.subject)
            )
            return f"invent a move{tool}: {aims}"
        if self.is_drive and self.along:
            return f"drive to {self.subject}, pushing {' and '.join(self.along)} aside"
        if self.kind in _WORDS:
            names = {"subject": self.subject, "target": self.target, "partner": self.partner}
            return _WORDS[self.kind].format(**names, hand="".join(self.hands), count=len(self.effects))
        if self.partner is not None:
            return f"{self.kind} {self.subject} for the {self.partner} hand"
        if self.purpose == "weigh":
            return f"{self.kind} {self.subject} back, to grasp it nearer its weight"
        if self.purpose == "sweep":
            return f"{self.kind} {self.subject} to sweep with"
        if self.purpose == "see into":
            return f"{self.kind} {self.subject} wide, to see into it"
        if self.purpose == "dangle":
            return f"{self.kind} {self.subject} by its lip"
        if self.purpose is not None:
            return f"{self.kind} {self.subject} out of the way"
        if self.relocates and self.effects:
            chief, *others = (fact for fact in self.effects if not fact.negated or fact == self.effects[0])
            lacks_target = chief.negated or (self.target is None and len(chief.args) > 1)
            start = f"{self.kind} {self.subject}, {chief}" if lacks_target else replace(self, effects=())
            return ", ".join(map(str, (start, *others)))
        words = " ".join(word for word in (self.kind, self.subject, self.relation, self.target) if word)
        return words + f" to {'re' * self.releases}grasp it" * self.interim


def with_format_1_meaning(move: Move) -> Move:
    """Read a move of format 1, stored or made by hand, whose kind alone said what it does."""
    relation = move.relation or {"grasp": "holding", "open": "open", "close": "closed"}.get(move.kind)
    effects = (Fact(relation, tuple(filter(None, (move.subject, move.target)))),) if relation else ()
    before, after = ({kind: move.subject}.get(move.kind) for kind in ("place", "grasp"))
    return replace(move, effects=effects, held_before=before, held_after=after)


@dataclass(frozen=True)
class Subgoal:
    """What one step is to make true, and its moves."""

    action: Action | None
    """None for a restoring move, which the domain has no word for."""
    facts: frozenset[Fact]
    """What is to become true."""
    moves: tuple[Move, ...]
    """Empty for a purely symbolic action."""
    unclaimed: tuple[Fact, ...] = ()
    """What it stands for that none of its moves can bring about. It can be done only if that holds already."""
    is_all_physical: bool = False
    """Whether `facts` are all that its action changes, so that it does not matter how they come about."""

    def __str__(self) -> str:
        if self.action is not None:
            return str(self.action)
        last = self.moves[-1]
        return f"(restore {last.outcome})" if last.outcome else f"({last})"
