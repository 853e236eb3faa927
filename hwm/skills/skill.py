"""What a skill is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from hwm.geometry.pose import Pose
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState
from hwm.world.subgoal import Move, Placement


@dataclass(frozen=True)
class Change:
    """What one action is to do, and in what circumstances."""

    facts: frozenset[Fact]
    """What it makes true. What it ends is there too, negated."""
    before: frozenset[Fact] = frozenset()
    """What holds when it begins, as far as the domain says."""
    after: frozenset[Fact] = frozenset()
    held: str | None = None
    """What is in the hand when it begins."""
    named: Fact | None = None
    """The skill that the binding's `[actions]` names for it, as a relation, with its arguments."""
    goals: Mapping[str, tuple[Fact, ...]] = field(default_factory=dict)
    """For each thing that is to go somewhere, the facts that its new pose must meet, the chief one first."""

    def relocation(self, skill: str, fact: Fact) -> Move | None:
        """A move of `skill` that takes a thing to its new pose, if `fact` is the chief one about such a pose."""
        for name, facts in self.goals.items():
            if (effects := tuple(each for each in facts if each in self.facts))[:1] == (fact,):
                target = None if fact.negated else next((other for other in fact.args if other != name), None)
                return Move(skill, name, target, fact.relation, effects=effects)
        return None

    @property
    def kept(self) -> str | None:
        """What stays in the hand throughout."""
        return self.held if self.held and Fact("holding", (self.held,)) in self.after else None


class Skill(ABC):
    """One way to use the hand. It needs a `name`, `claim` and `sample`; the rest have defaults.

    A skill keeps no state, and asks `belief.shape(scene, name)` for geometry. Whatever it proposes is checked
    for reach, collisions and its effects before the arm moves.
    """

    name: str
    """The `kind` of its moves, and what a binding's `[actions]` and a weights file call it."""
    stage: int = 2
    """Where its moves go among those of one action: open is 1, place 2, close 3, press 4 and grasp 5."""
    miss: str = "no-effect"
    """The cause that is given for keyframes that would not bring the move's effects about."""

    @abstractmethod
    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        """The move that brings about `fact`, which is one of `change.facts` or `change.named`, or else None.

        The move's `effects` claim further facts. What it needs in the hand is picked up for it, and put back.
        """

    @abstractmethod
    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe] | Candidate]:
        """Ways to make the move, from geometry, each as its keyframes in time order or as a scored candidate."""

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe] | Candidate]:
        """More ways, which take longer to find. They are asked for only if none of `sample` passes its check."""
        return ()

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        """Where the subject may end, best first; each becomes `move.spot`. `goal_poses` is hwm's own search."""
        return (None,)

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        """The frames that a network gives keyframes in: of what the hand is on, and of where that is to go."""

        def frame(name: str) -> Pose:
            return upright_frame_of(scene, state, name)

        if move.spot is not None:
            return frame(move.handled), move.spot.pose
        return frame(move.handled), frame(move.target) if move.target else None

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """Say what keyframes from any predictor mean, where that differs from `meaning.with_defaults`."""
        return keyframes

    def settle(self, scene: Scene, state: Belief, move: Move) -> Belief:
        """What the state at the last keyframe becomes by itself, as when something falls or latches."""
        return state

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        """The cause, if an imagined end will not do although the move's effects may hold in it."""
        return None

    def shortfall(self, scene: Scene, before: Belief, after: Belief, move: Move) -> str | None:
        """The trouble, if two looks show that the move failed in a way that its effects do not tell."""
        return None

    def witnessed(self, scene: Scene, history: Sequence[WorldState], move: Move) -> bool:
        """For the judge: whether the true states during an action show that the move was made.

        Effects are checked anyway. A move that leaves none behind counts only if this says so.
        """
        return bool(move.effects)
