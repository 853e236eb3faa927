"""A start while it is being put together, one body at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.stability import turned_up
from hwm.sampling.rests import GoalSearch
from hwm.tasks.layout.roles import Roles
from hwm.tasks.layout.specs import PoseSpec
from hwm.tasks.layout.stated import Stated
from hwm.tasks.layout.tilting import level_frame
from hwm.tasks.problem import Problem
from hwm.world.protocols import Scratch
from hwm.world.relations import Fact
from hwm.world.scene import Scene, WorldState, bounds

# Poses that differ by less than this distance and this angle are the same but for the skin of a hull.
_SAME_PLACE = 0.0005  # [m]
_SAME_TURN = 0.005  # [rad]
# A body that has rocked is let down again from this much higher, which clears what it stands on.
_LIFT = 0.004  # [m]


@dataclass(eq=False)
class Draft:
    """The bodies that have a pose so far, and the means to try where another would rest among them."""

    problem: Problem
    roles: Roles
    specs: Mapping[str, PoseSpec]
    stated: Stated
    level_shapes: Mapping[str, Shape]
    """Each body's shape after its roll and pitch."""
    scratch: Scratch
    failures: Counter[tuple[str, str]]
    """How often things did not fit in earlier drafts, by the relation and the support."""
    hopeless: set[str]
    """The things for which the whole search found nothing, in any draft. It takes seconds, so it is not run again."""
    rng: np.random.Generator
    scene: Scene
    state: WorldState
    asked: dict[str, Pose] = field(default_factory=dict)
    """For each loose body whose orientation the files give, a pose with that orientation."""
    fallen: set[str] = field(default_factory=set)
    """The bodies that were dropped or heaped. Physics alone decides where they end."""
    needs_trial: bool = False
    """Whether only a run of the physics with all bodies free can tell that it is at rest."""

    def add(self, name: str, pose: Pose) -> None:
        self.state = self.state_with(name, pose)
        if self.scene.bodies[name].fixed:
            self.scene = replace(self.scene, fixtures={**self.scene.fixtures, name: pose})

    def state_with(self, name: str, pose: Pose) -> WorldState:
        return replace(self.state, poses={**self.state.poses, name: pose})

    def frame(self, name: str) -> Pose:
        """The level frame of a body that has a pose."""
        pose = self.state.poses[name]
        return pose if name == self.roles.ground else level_frame(pose, self.specs[name].tilt)

    def bottom(self, name: str, pose: Pose) -> float:
        """The height of a body's lowest point at a pose."""
        return float(bounds(self.scene, self.state_with(name, pose), name)[0][2])

    def top(self) -> float:
        """The height of the highest point so far."""
        return max(bounds(self.scene, self.state, name)[1][2] for name in self.state.poses)

    def meets(self, name: str, pose: Pose, facts: Iterable[Fact]) -> bool:
        """Whether no fact is false with a body at a pose. One about a body that has no pose yet is left open."""
        state = self.state_with(name, pose)
        return all(self.problem.binding.holds(self.scene, state, fact) is not False for fact in facts)

    def search(self, name: str, pose: Pose, facts: Sequence[Fact]) -> GoalSearch:
        """The search for where a body rests so that the facts hold. It starts from the body at `pose`."""
        state = self.state_with(name, pose)
        known = tuple(fact for fact in facts if all(other in state.poses for other in fact.args))
        relations = self.problem.binding.relations
        return GoalSearch(self.scene, relations, self.scratch, state, name, known, self.rng, [pose.position])

    def lowered(self, name: str, pose: Pose) -> Pose | None:
        """The body let straight down until it touches. None if it starts inside something, or finds nothing."""
        lowered = self.scratch.lowered(self.state_with(name, pose), name)
        return pose if lowered is not None and is_same(lowered, pose) else lowered

    def settled(self, name: str, pose: Pose) -> Pose | None:
        """Where the body comes to rest if it is let go while the others stand still, if it does."""
        rest = self.scratch.settled(self.state_with(name, pose), name)
        if rest is None:
            return None
        return pose if is_same(rest.pose, pose) else rest.pose

    def at_rest_in_place(self, name: str, touching: Pose) -> Pose | None:
        """A pose at rest with the x and y of `touching`, if there is one.

        A body that is off balance there is turned as it would tip, and put back where it was.
        """
        rest = self.settled(name, touching)
        if rest is None or rest is touching:
            return rest
        tipped = self.tipped(name, touching, rest.rotation[2])
        lowered = self.lowered(name, tipped.shifted((0, 0, _LIFT)))
        return lowered if lowered is not None and self.settled(name, lowered) is lowered else None

    def tipped(self, name: str, pose: Pose, up: Array) -> Pose:
        """The body turned so that its own direction `up` points up, with the same x, y and lowest point."""
        turned = turned_up(pose, up)
        return turned.shifted((0, 0, self.bottom(name, pose) - self.bottom(name, turned)))


def is_same(first: Pose, second: Pose) -> bool:
    """Whether two poses differ by no more than the physics' own error."""
    return first.distance(second) < _SAME_PLACE and first.angle(second) < _SAME_TURN
