"""Finding where a thing can rest so that some facts hold: propose a pose, let it down, let it settle, and test.

Planning finds a move's goal poses this way, and laying out a start finds its poses the same way.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, product, zip_longest

import numpy as np

from hwm.collision.tolerances import SAME_PLACE, SAME_TURN
from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups, turned_up
from hwm.geometry.turning import is_same_at_any_yaw
from hwm.sampling.counts import MANY, SOME
from hwm.sampling.directions import EIGHTH_TURN, STEEP, turns
from hwm.symbolic.deadline import check_time
from hwm.world import proposals
from hwm.world.bearing import TOUCH
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.frames import outwards
from hwm.world.keyframe import carried_objects
from hwm.world.protocols import Rest, Scratch
from hwm.world.relations import PLACES, Fact, Relation, holds
from hwm.world.scene import Scene, WorldState, bounds
from hwm.world.surfaces import ground_under, top_of

_ROUNDS = MANY  # Proposals for each orientation.
_TRIES = SOME * _ROUNDS  # The same in all, for one choice of sides up.
_SLACK = TOUCH  # [m] that a blind hit must be off by, and still be one.
_ASIDE = SAME_PLACE  # By which what spans two supports is tried to each side of their middle.
_BLIND = (proposals.on_top, proposals.within, proposals.beside, proposals.threaded, proposals.hooked)


@dataclass(frozen=True, eq=False)
class GoalSearch:
    """The search for poses of one thing, among others that stand still, in which it rests and some facts hold."""

    scene: Scene
    relations: Mapping[str, Relation]
    scratch: Scratch
    state: WorldState
    name: str
    facts: tuple[Fact, ...]
    rng: np.random.Generator
    places: Sequence[Array] = ()
    """Good places on the table, for facts that leave the place open."""
    breadth: Breadth = USUAL_BREADTH
    tried: list[Pose] = field(default_factory=list)
    """Each proposal that `poses` has tested is added to it."""
    leaving: frozenset[str] = frozenset()
    """What is going to be moved, and so may carry the thing only if the facts name it."""

    bearers: frozenset[str] = frozenset()
    """The loose things on which it may lie although the facts do not name them."""
    may_lean: bool = False
    """Whether it is leant against what the facts name, if it rests on none of its sides so that they hold."""
    accepts: Callable[[Pose], bool] = lambda pose: True
    """What else a pose has to pass."""

    def poses(self, ups: Sequence[Array] | None = None) -> Iterator[Pose]:
        """Poses at rest in which the facts hold. Another side goes up only if none is found as it is.

        `ups` are the directions in the thing's own frame that may point up, if the caller wants to say.
        """
        # Off the middle, what spans two things may end up borne by one alone.
        sources = (
            (self._astride, self._places)
            if len(self._supports()) > 1 and not self._exact
            else (self._places,)
        )
        choices = self._ups() if ups is None else [ups]
        rounds = (self._proposals(choice, source) for choice, source in product(choices, sources))
        for proposed in chain(rounds, [self._leaning()] if ups is None and self.may_lean else []):
            found: list[Pose] = []
            for proposal in islice(proposed, self.breadth.widened(_TRIES)):
                check_time()
                self.tried.append(proposal)
                pose = self.tested(proposal)
                if pose is not None and all(
                    pose.distance(p) > TOUCH or pose.angle(p) > SAME_TURN for p in found
                ):
                    found.append(pose)
                    yield pose
            if found:
                return

    def tested(self, proposal: Pose) -> Pose | None:
        """Where a proposal comes to rest, if the facts hold there."""
        lowered = self.scratch.lowered(self._at(proposal), self.name, self._carried)
        if lowered is None or not self._hold(lowered) or not self.accepts(lowered):
            return None
        rest = self.scratch.settled(self._at(lowered), self.name, self._carried)
        if (
            rest is None
            or not self._is_welcome(rest)
            or (rest.pose is not lowered and not self._hold(rest.pose))
        ):
            return None
        # A test that has no proposals is met as often at its very edge as well within it.
        blind = [
            fact for fact in self.facts if fact.args[1:] and self.relations[fact.relation].propose is None
        ]
        shifts = (rest.pose.shifted((dx, dy, 0)) for dx in (-_SLACK, _SLACK) for dy in (-_SLACK, _SLACK))
        return rest.pose if all(self._hold(pose, blind) for pose in shifts) else None

    @cached_property
    def _carried(self) -> list[str]:
        return carried_objects(self.scene, replace(self.state, held=self.name), self.name)

    @cached_property
    def _ground_level(self) -> float:
        """The height of the ground that the facts name, or else of that which the thing is over."""
        named = (name for fact in self.facts for name in fact.args if name in self.scene.grounds)
        return top_of(self.scene, self.state, next(named, ground_under(self.scene, self.state, self.name)))

    @cached_property
    def _others(self) -> list[str]:
        """What the facts want it to be with."""
        named = (name for fact in self.facts if not fact.negated for name in fact.args)
        return [name for name in dict.fromkeys(named) if name not in (self.name, *self.scene.grounds)]

    @cached_property
    def _exact(self) -> list[Fact]:
        """The facts that fix its pose, so that only their proposals are worth trying."""
        own = (fact for fact in self.facts if fact.args[:1] == (self.name,) and not fact.negated)
        return [fact for fact in own if self.relations[fact.relation].exact]

    def _at(self, pose: Pose) -> WorldState:
        shift = pose @ self.state.poses[self.name].inverse()
        carried = {rider: shift @ self.state.poses[rider] for rider in self._carried}
        return replace(
            self.state, poses={**self.state.poses, **carried, self.name: pose}, held=None, contacts=None
        )

    def _hold(self, pose: Pose, facts: Iterable[Fact] | None = None) -> bool:
        state = self._at(pose)
        return all(
            holds(self.relations, self.scene, state, f) for f in (self.facts if facts is None else facts)
        )

    def _is_welcome(self, rest: Rest) -> bool:
        """It may not come to lie on a loose thing that the facts do not name, unless they are about a pile.

        An exact relation has chosen the place, and so what lies under it.
        """
        piled = any(fact.relation in ("above", "around") and not fact.negated for fact in self.facts)
        if self._exact:
            return rest.supports.isdisjoint(self.leaving.difference(self._others))
        loose = rest.supports.intersection(self.scene.movable)
        return piled or loose <= self.bearers.difference(self.leaving).union(self._others)

    def _ups(self) -> list[list[Array]]:
        """The side that is up now, and then the others, as far as the facts about the thing alone allow."""
        pose, stable = self.state.poses[self.name], stable_ups(self.state.shape(self.scene, self.name))
        now = pose.rotation[2]
        nearest, *others = sorted(stable, key=lambda up: -up @ now) or [now]
        same = [nearest] if nearest @ now > math.cos(SAME_TURN) else [now, nearest]
        if self._carried or self.name in self.scene.guardrails.upright:
            is_vessel = self.state.shape(self.scene, self.name).cavity is not None
            others = [
                up for up in others if is_vessel and up[2] > math.cos(SAME_TURN)
            ]  # Righted, it spills nothing.
        own = [f for f in self.facts if f.args == (self.name,) and self.relations[f.relation].accidental]
        return [[up for up in ups if self._hold(turned_up(pose, up), own)] for ups in (same, others)]

    def _proposals(
        self, ups: Sequence[Array], places: Callable[[WorldState], Iterator[Pose]]
    ) -> Iterator[Pose]:
        """Each orientation's best, then each one's next best, and so on."""
        pose, seen = self.state.poses[self.name], set()
        turned = _in_turn(self._yawed(turned_up(pose, up)) for up in ups)
        rounds = self.breadth.widened(_ROUNDS)
        for proposal in _in_turn(islice(places(self._at(each)), rounds) for each in turned):
            if (key := (proposal.matrix.round(4) + 0.0).tobytes()) not in seen:
                seen.add(key)
                yield proposal

    def _leaning(self) -> Iterator[Pose]:
        scene, state, name = self.scene, self.state, self.name
        if not (self._carried or self._exact or name in scene.guardrails.upright):
            for other in (other for other in self._others if state.shape(scene, other).parts):
                yield from proposals.leaning(scene, state, name, other)

    def _yawed(self, pose: Pose) -> list[Pose]:
        """With its long side in line with what it is to be with, or across that; then halfway between.

        A wider search goes on to the turns between those.
        """
        scene, state = self.scene, self.state
        level = np.abs(pose.rotation[2]) < STEEP
        own = _heading(pose.rotation[:, np.argmax(state.shape(scene, self.name).size * level)])
        spans = len(supports := self._supports()) > 1
        if spans:
            line = _heading(state.poses[supports[1]].position - state.poses[supports[0]].position)
        elif self._others:
            frame = state.poses[self._others[0]]
            has_sides = supports and not is_same_at_any_yaw(
                state.shape(scene, supports[0]), state.poses[supports[0]]
            )
            line = _heading(_level_axis(frame)) if has_sides else state.base(scene).yaw
        else:
            line = _heading(outwards(scene, state, pose.position))
        wanted = [math.remainder(line - own + turn, math.tau) for turn in turns(EIGHTH_TURN)]

        def rank(eighths: int) -> tuple[bool, bool, float]:
            is_oblique, is_across = eighths % 2 == 1, eighths // 2 % 2 == 1
            return is_oblique, spans and is_across, round(abs(wanted[eighths]), 6)

        order = sorted(range(len(wanted)), key=rank)
        finer = np.linspace(0.0, EIGHTH_TURN, self.breadth.widened(1), endpoint=False)
        yaws = (wanted[k] + more for more in finer for k in order)
        return [Pose.of(pose.position, Pose.at((0, 0, 0), yaw).rotation @ pose.rotation) for yaw in yaws]

    def _supports(self) -> list[str]:
        about = (f for f in self.facts if f.relation in PLACES and not f.negated and f.args[0] == self.name)
        return [fact.args[1] for fact in about if fact.args[1] not in self.scene.grounds]

    def _astride(self, state: WorldState) -> Iterator[Pose]:
        """Over the middle of its supports, and a little to each side of that."""
        supports = self._supports()
        middle = np.mean([state.poses[each].position for each in supports], axis=0)
        top = max(bounds(self.scene, state, each)[1][2] for each in supports)
        pose = proposals.balanced(self.scene, state, self.name, middle, top)
        yield pose
        yield from (
            pose.shifted(side * _ASIDE * axis)
            for axis in state.base(self.scene).rotation.T[:2]
            for side in (1, -1)
        )

    def _places(self, state: WorldState) -> Iterator[Pose]:
        scene, name, rng, sources = self.scene, self.name, self.rng, list[Iterable[Pose]]()
        supports = self._supports()
        for fact in self._exact or (fact for fact in self.facts if not fact.negated):
            if (propose := self.relations[fact.relation].propose) and fact.args[0] == name:
                sources.append(propose(scene, state, rng, *fact.args))
            elif others := [other for other in fact.args if other in self._others]:
                sources += [guess(scene, state, rng, name, other) for other in others for guess in _BLIND]
        if not supports and not self._exact:
            sources.append(
                chain(
                    (proposals.standing(scene, state, name, p, self._ground_level) for p in self.places),
                    self._anywhere(state),
                )
            )
        open_place = not self._others
        yield from _in_turn(sources) if open_place or supports or self._exact else self._mostly(sources)

    def _mostly(self, sources: list[Iterable[Pose]]) -> Iterator[Pose]:
        """The table at large comes only after what the facts propose."""
        return chain(islice(_in_turn(sources[:-1]), _ROUNDS // 2), _in_turn(sources))

    def _anywhere(self, state: WorldState) -> Iterator[Pose]:
        near, far = self.scene.robot.easy_reach
        while True:
            distance, bearing = self.rng.uniform((near, -1.0), (far, 1.0))  # A radian to either side.
            place = state.base(self.scene).apply(
                distance * np.array([math.cos(bearing), math.sin(bearing), 0])
            )
            yield proposals.standing(self.scene, state, self.name, place, self._ground_level)


def _level_axis(frame: Pose) -> Array:
    return frame.rotation[:, np.argmin(np.abs(frame.rotation[2]).round(3))]


def _heading(vector: Array) -> float:
    return math.atan2(vector[1], vector[0])


def _in_turn(sources: Iterable[Iterable[Pose]]) -> Iterator[Pose]:
    return (pose for row in zip_longest(*sources) for pose in row if pose is not None)
