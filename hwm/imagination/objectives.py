"""Objectives: what the optimiser is to bring about, as a distance that it can make smaller."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.frames import outwards
from hwm.world.relations import Fact, Relation, distance
from hwm.world.scene import Belief, Scene

UNMET = 0.01
"""What it adds to a distance that it is not zero, in [m], so that finishing one thing beats nearing two."""
_ANOTHER = (
    0.05  # [m] that each further unmet fact costs: however near it is, it may take a stroke of its own.
)
_LATER = 0.5  # The weight of a fact that only a later step needs.
_LOOSER = 0.7  # The share of its crowding that a heap may keep. One good stroke does as much.
_STATIONS = 21  # Shares of a joint's travel that are tried.
_PROBE = 0.005  # [m] by which a thing is moved to see which way a distance falls.


class Objective(ABC):
    """Something to be brought about by moving `things`."""

    things: tuple[str, ...]
    """What the hand may push, and what is meant to move."""

    @abstractmethod
    def distance(self, state: Belief) -> float:
        """How far a state is from meeting it, in [m]. It is 0 if it is met."""

    @abstractmethod
    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        """A shift of one of `things` that may help, or zeros if none is known. None if it needs no moving.

        For a body with a joint, the first number is instead a change in the share of its travel.
        """

    @property
    def is_conceivable(self) -> bool:
        """False if it is plain that pushing `things` about will not meet it."""
        return True

    def cost(self, state: Belief) -> float:
        """What is made smaller: the distance, and perhaps that of what would be good to have as well."""
        return self.distance(state)


class Facts(Objective):
    """That some facts hold, of any relation. It is better still if those of `later` do too."""

    def __init__(
        self,
        scene: Scene,
        relations: Mapping[str, Relation],
        facts: Sequence[Fact],
        later: Sequence[Fact] = (),
    ) -> None:
        self._scene, self._relations, self._facts, self._later = scene, relations, facts, later
        self._slopes: dict[str, tuple[Belief, Array]] = {}
        can_move = (*scene.movable, *scene.jointed)
        firsts = (next((x for x in fact.args if x in can_move), None) for fact in (*facts, *later))
        self.things = tuple(dict.fromkeys(filter(None, firsts)))

    def distance(self, state: Belief) -> float:
        return self._sum(state, self._facts)

    def cost(self, state: Belief) -> float:
        now, later = (self._lengths(state, facts) for facts in (self._facts, self._later))
        return sum(now) + _LATER * sum(later) + _ANOTHER * max(0, len(now) + len(later) - 1)

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        unmet = [f for f in (*self._facts, *self._later) if name in f.args and self._sum(state, [f]) > 0]
        if not unmet:
            return None
        if name in self._scene.jointed:
            return self._along_the_joint(state, name, unmet)
        for fact in unmet:
            propose = self._relations[fact.relation].propose
            if propose is not None and not fact.negated and fact.args[0] == name:
                pose = next(iter(propose(self._scene, state, rng, *fact.args)), None)
                if pose is not None:
                    return pose.position - state.poses[name].position
        # A distance that has to be probed is dear, and the answer is always the same.
        if self._slopes.get(name, (None,))[0] is not state:
            self._slopes[name] = state, self._downhill(state, name, unmet)
        return self._slopes[name][1]

    def _sum(self, state: Belief, facts: Sequence[Fact]) -> float:
        return sum(self._lengths(state, facts))

    def _lengths(self, state: Belief, facts: Sequence[Fact]) -> list[float]:
        """Of those that do not hold."""
        lengths = (distance(self._relations, self._scene, state, fact) for fact in facts)
        return [length + UNMET for length in lengths if length > 0]

    def _downhill(self, state: Belief, name: str, facts: Sequence[Fact]) -> Array:
        """The level shift that would use up the distance, if that fell as it does here."""

        def at(shift: Array) -> float:
            return self._sum(
                replace(state, poses={**state.poses, name: state.poses[name].shifted(shift)}), facts
            )

        slope = np.array([(at(_PROBE * axis) - at(-_PROBE * axis)) / (2 * _PROBE) for axis in np.eye(3)[:2]])
        steepness = float(np.linalg.norm(slope))
        return np.append(-slope / steepness * at(np.zeros(3)), 0.0) if steepness > _PROBE else np.zeros(3)

    def _along_the_joint(self, state: Belief, name: str, facts: Sequence[Fact]) -> Array:
        """To the nearest share of its travel at which the facts are as near as they get."""
        shape, now = state.shape(self._scene, name), state.travel[name]
        assert shape.joint is not None

        def left(share: float) -> float:
            return self._sum(replace(state, travel={**state.travel, name: share}), facts)

        # A button that is latched comes up only if it is pressed.
        shares = [1.0] if shape.is_button else np.linspace(shape.joint.least, 1, _STATIONS).tolist()
        return np.array(
            [min(shares, key=lambda share: (round(left(share), 4), abs(share - now))) - now, 0, 0]
        )


class InReach(Objective):
    """That a thing lies where the arm works with ease."""

    def __init__(self, scene: Scene, name: str) -> None:
        self._scene, self.things = scene, (name,)

    def distance(self, state: Belief) -> float:
        length = float(np.linalg.norm(into_reach(self._scene, state, state.poses[self.things[0]].position)))
        return length + UNMET if length else 0.0

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        return into_reach(self._scene, state, state.poses[name].position)


class Aside(Objective):
    """That a thing is at least `length` from where it is in `start`."""

    def __init__(self, start: Belief, name: str, length: float) -> None:
        self._from, self._length, self.things = start.poses[name], length, (name,)

    def distance(self, state: Belief) -> float:
        left = self._length - state.poses[self.things[0]].distance(self._from)
        return left + UNMET if left > 0 else 0.0

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        heading = rng.uniform(0, 2 * np.pi)
        return self.distance(state) * np.array([np.cos(heading), np.sin(heading), 0])


class Looser(Objective):
    """That the things of a heap lie well further apart than in `start`."""

    def __init__(self, scene: Scene, start: Belief, names: Sequence[str]) -> None:
        self.things = tuple(name for name in names if name in start.poses)
        self._room = 2 * float(np.mean([start.shape(scene, name).size.max() for name in self.things]))
        self._wanted = _LOOSER * self._crowding(start)

    def distance(self, state: Belief) -> float:
        left = self._crowding(state) - self._wanted
        return left + UNMET if left > 0 else 0.0

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        """Right through the middle."""
        middle = np.mean([state.poses[each].position for each in self.things], axis=0)
        return (middle - state.poses[name].position) * (2, 2, 0)

    def _crowding(self, state: Belief) -> float:
        """How much room each lacks from the others, in [m]."""
        from scipy.spatial.distance import pdist

        places = np.array([state.poses[name].position[:2] for name in self.things])
        return float(np.maximum(0, self._room - pdist(places)).sum() / len(places))


def into_reach(scene: Scene, state: Belief, point: Array) -> Array:
    """The least shift that brings a point to where the arm works with ease."""
    offset = outwards(scene, state, point)
    radius = max(float(np.linalg.norm(offset)), 1e-6)
    return offset * (float(np.clip(radius, *scene.robot.easy_reach)) / radius - 1)
