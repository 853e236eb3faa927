"""What `:init` says of the bodies' poses, and what a drawn start should not meet by accident."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from hwm.tasks.layout.roles import goal_facts
from hwm.tasks.layout.specs import PoseSpec
from hwm.tasks.problem import Problem
from hwm.world.relations import NOT_OF_A_POSE, PLACES, Fact
from hwm.world.scene import Scene, WorldState


class Stated:
    """The facts that a start is drawn to meet, by the body that they are about."""

    def __init__(self, problem: Problem, specs: Mapping[str, PoseSpec]) -> None:
        self._binding, self._specs = problem.binding, specs
        observable = problem.binding.observable
        true = [f for atom in sorted(problem.task.init) for f in observable.get(atom, ()) if not f.negated]
        contained = {fact.args[0] for fact in true if fact.relation == "in"}
        self.clear = [fact for fact in true if fact.relation == "clear" and fact.args[0] in contained]
        """The facts that nothing rests on a thing in a container. A heap must respect them."""
        # A direction or an orientation that the goal wants, and `:init` does not list, should not hold already.
        unwanted = [
            fact._replace(negated=True)
            for fact in goal_facts(problem)
            if problem.binding.relations[fact.relation].accidental and not fact.negated and fact not in true
        ]
        self._unwanted = [
            fact for fact in unwanted if len(fact.args) > 1 and any(map(self._is_drawn, fact.args))
        ]
        self._about: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in true:
            if fact.args and fact.relation not in NOT_OF_A_POSE:
                self._about[fact.args[0]].append(fact)
        for fact in unwanted:
            # The goal has no say in how a thing is turned, unless the files leave all of that to the seed.
            if len(fact.args) == 1 and fact.args[0] in specs and specs[fact.args[0]].is_orientation_free:
                self._about[fact.args[0]].append(fact)

    def about(self, name: str) -> list[Fact]:
        """The facts that a body's own pose is to bring about."""
        return self._about[name]

    def others(self, name: str) -> list[str]:
        """The bodies that those facts relate it to, the table aside."""
        named = (other for fact in self._about[name] for other in fact.args[1:])
        return [other for other in dict.fromkeys(named) if other != name and other in self._specs]

    def is_pinned(self, name: str) -> bool:
        """Whether `:init` says more of where it is than what one body carries it, as it does of a lintel."""
        related = [fact for fact in self._about[name] if len(fact.args) > 1]
        supports = {fact.args[1] for fact in related if fact.relation == "on"} - {self._binding.ground}
        return len(supports) > 1 or any(fact.relation not in (*PLACES, "above") for fact in related)

    def accidents(self, scene: Scene, start: WorldState) -> int:
        """How many of the goal's relations between bodies hold by chance, where another draw might avoid that."""
        return sum(not self._binding.holds(scene, start, fact) for fact in self._unwanted)

    def _is_drawn(self, name: str) -> bool:
        spec = self._specs.get(name)
        return spec is not None and (spec.place is None or spec.anchor is not None or bool(spec.jitter.any()))
