"""All the poses in which a move's subject could end, whatever the hand, in batches from the best on."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, takewhile, tee
from typing import TypeVar

import numpy as np

from hwm.collision.tolerances import GRAZE
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.planning.placement_feasibility import SPARE
from hwm.sampling.counts import MANY, SEVERAL
from hwm.sampling.destination import Destination
from hwm.sampling.directions import EIGHTH_TURN
from hwm.sampling.footprint import extents
from hwm.sampling.placement_costs import is_under_a_roof
from hwm.sampling.placements import EndPose, PlacementSampler, co_placed
from hwm.sampling.rests import GoalSearch
from hwm.world.breadth import Breadth
from hwm.world.frames import stands_on_edge
from hwm.world.keyframe import RESTING, carried_objects, displaced
from hwm.world.protocols import Twin
from hwm.world.relations import RELATIONS, Fact, Relation, holds
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import inside
from hwm.world.surfaces import ground_under, mouth_of

Item = TypeVar("Item")

_SETTLED = 2 * MANY  # Poses at rest that are sought from the relations' own proposals.
_TABLE_PLACES = SEVERAL  # Good places on the table that those proposals start from.
# [rad]: from this slant a flat thing falls on its face, and the hand still clears the table.
_TIPPING = EIGHTH_TURN
_ON_A_SURFACE = ("on", "in", "above")


@dataclass(frozen=True, eq=False)
class RestSearch:
    """The height map proposes poses quickly, for what is set down from above. The relations propose all others."""

    scene: Scene
    relations: Mapping[str, Relation]
    twin: Twin
    breadth: Breadth
    state: Belief
    move: Move
    later: Sequence[Move]
    interim_ups: Callable[[], list[Array]]
    """For a move that sets a thing down only to take it anew, the sides that may then be up."""
    tried: list[Pose] = field(default_factory=list)
    """The proposals that have been let down and tested in physics."""

    def batches(self) -> Iterator[Iterator[EndPose]]:
        """None is empty. Each pose is found only when it is first asked for, however often this is called."""
        return map(copy, copy(self._batches))

    def rests(self) -> Iterator[EndPose]:
        return (rest for batch in self.batches() for rest in batch)

    @cached_property
    def is_stacking(self) -> bool:
        """Whether it only has to go squarely on top of a loose thing that is to carry nothing else."""
        move, destination = self.move, self._destination
        if destination is None or move.relation != "on" or move.target not in self.scene.movable:
            return False
        if self.state.shape(self.scene, move.target).cavity is not None or self._others_wanted:
            return False
        return not co_placed(move, self.later) and not destination.occupants()

    def occupants(self) -> list[str]:
        """What takes up room at the destination."""
        is_bounded = self.move.target in self.state.poses and self.move.relation in _ON_A_SURFACE
        return Destination(self.scene, self.state, self.move).occupants() if is_bounded else []

    @cached_property
    def _batches(self) -> Iterator[Iterator[EndPose]]:
        batches = map(_shared, self._found())
        return _shared(batch for batch in batches if next(copy(batch), None) is not None)

    def _found(self) -> Iterator[Iterator[EndPose]]:
        if any(name not in self.state.poses for fact in self.move.effects for name in fact.args):
            return
        if self._destination is not None and not self.is_stacking:
            sampler = PlacementSampler(self._destination, self.breadth)
            if self._must_tip_over:
                yield self._tipping(next(sampler.batches()))
            if self._holds(self.state.poses[self.move.subject], self._about_itself):
                yield from (filter(self._will_do, batch) for batch in sampler.batches())
                # Physics will find no room either, and it takes long to.
                if not self.breadth.is_wide and self._is_full(sampler):
                    return
        yield map(EndPose, self._settled())

    def _is_full(self, sampler: PlacementSampler) -> bool:
        """The map knows only hwm's own meanings. Another may well let a thing jut out, and so find room."""
        if self.relations[str(self.move.relation)] is not RELATIONS[str(self.move.relation)]:
            return False
        has_roof = is_under_a_roof(self.scene, self.state, self.move)
        return self.move.target not in self.scene.grounds and not has_roof and sampler.is_only_crowded()

    @cached_property
    def _destination(self) -> Destination | None:
        """If the move is to put a thing on or in one body, and wants nothing of any other."""
        move = self.move
        if move.interim or move.target not in self.state.poses or move.relation not in _ON_A_SURFACE:
            return None
        if any(fact.args[1:] for fact in self._others_wanted) or move.subject not in self.state.poses:
            return None
        return Destination(self.scene, self.state, move, self.later)

    @property
    def _others_wanted(self) -> list[Fact]:
        return [fact for fact in self.move.effects[1:] if not fact.negated]

    @property
    def _about_itself(self) -> list[Fact]:
        """The facts about which way up it is."""
        own = (fact for fact in self.move.effects if fact.args == (self.move.subject,))
        return [fact for fact in own if self.relations[fact.relation].accidental]

    @property
    def _must_tip_over(self) -> bool:
        """No grasp of a disc that stands on its edge can lay it flat on the table."""
        name = self.move.subject
        on_edge = stands_on_edge(self.state.shape(self.scene, name), self.state.poses[name])
        is_at_large = self.move.target in self.scene.grounds
        return on_edge and is_at_large and self.move.releases and not self._others_wanted

    def _tipping(self, rests: Iterable[EndPose]) -> Iterator[EndPose]:
        """The same places with the thing at a slant to either side, from which it falls on its face."""
        corners = self.state.shape(self.scene, self.move.subject).corners
        for pose in (rest.pose for rest in rests):
            edge = np.cross(pose.rotation[:, 2], (0, 0, 1.0))
            for side in (1, -1):
                slanted = Pose.of(pose.position, rotation_about(side * _TIPPING * edge) @ pose.rotation)
                sunk = pose.apply(corners)[:, 2].min() - slanted.apply(corners)[:, 2].min()
                yield EndPose(slanted.shifted((0, 0, sunk)), least_drop=RESTING)

    def _will_do(self, rest: EndPose) -> bool:
        return self._holds(rest.pose, self.move.effects) and self._lets_shut(rest.pose)

    def _holds(self, pose: Pose, facts: Iterable[Fact]) -> bool:
        state = self._with(pose)
        return all(holds(self.relations, self.scene, state, fact) for fact in facts)

    def _with(self, pose: Pose) -> Belief:
        """The state with the thing, and what it carries, let go at a pose."""
        name = self.move.subject
        in_hand = replace(self.state, held=name, contacts=None)
        return replace(displaced(self.scene, in_hand, {name: pose}, {}), held=None)

    def _settled(self) -> Iterator[Pose]:
        """The relations' own proposals, each let down and left to settle."""
        state, move, most = self.state, self.move, self.breadth.widened(_SETTLED)
        places = self._open_places() if move.target in (None, *self.scene.grounds) else []
        rng = np.random.default_rng(0)
        search = GoalSearch(
            self.scene,
            self.relations,
            self.twin,
            state,
            move.subject,
            move.effects,
            rng,
            places,
            self.breadth,
            self.tried,
            frozenset(move.subject for move in _while_it_stays(move, self.later)),
        )
        if move.interim:
            yield from islice(search.poses(self.interim_ups()), 2 * most)
        elif move.subject not in (state.held, move.held_before):  # It is slid there.
            yield from islice(search.poses([state.poses[move.subject].rotation[2]]), most)
        else:
            search = replace(search, accepts=self._lets_shut, bearers=self._shelved, may_lean=True)
            poses = islice(search.poses(), most)
            yield from self._leaving_room(poses) if co_placed(move, self.later) else poses

    @property
    def _shelved(self) -> frozenset[str]:
        """What is already under the roof that the thing is to go under."""
        scene, state = self.scene, self.state
        there = (x for x in scene.movable if x in state.poses and not scene.bodies[x].obstacle)
        there = (x for x in there if inside(scene, state, x, str(self.move.container)))
        return frozenset(there if is_under_a_roof(scene, state, self.move) else ())

    def _open_places(self) -> list[Array]:
        ground = self.move.target or ground_under(self.scene, self.state, self.move.subject)
        aside = replace(self.move, target=ground, relation="on")
        sampler = PlacementSampler(Destination(self.scene, self.state, aside, self.later), self.breadth)
        places: list[Array] = []
        apart = max(extents(self.scene, self.state, self.move.subject))
        for place in (rest.pose.position for rest in next(sampler.batches())):
            if all(math.dist(place, other) > apart for other in places):
                places.append(place)
        return places[:_TABLE_PLACES]

    def _leaving_room(self, poses: Iterable[Pose]) -> Iterable[Pose]:
        """For what is to follow into a place, those first that are far from its mouth, or else from its middle."""
        container = self.move.container
        if container is None:
            return poses
        kept_free = mouth_of(self.scene, self.state, container) or self.state.poses[container]
        return sorted(poses, key=lambda pose: -round(math.dist(pose.position[:2], kept_free.position[:2]), 2))

    def _lets_shut(self, pose: Pose) -> bool:
        """Whether the doors and drawers that are to be shut later still can be, with the thing at a pose."""
        scene, name = self.scene, self.move.subject
        moves = _while_it_stays(self.move, self.later)
        for part in (move.subject for move in moves if move.outcome == Fact("closed", (move.subject,))):
            there = replace(self.state, poses={**self.state.poses, name: pose}, held=None)
            shut = displaced(scene, there, {}, {part: 0.0})
            if name in carried_objects(scene, there, part):
                met = self.twin.load_gaps(shut, name, scene.fixtures.keys() - scene.grounds, -RESTING)
            else:  # Raised, since a built-in door is one body with the floor that it stands on.
                raised = replace(shut, poses={**shut.poses, name: pose.shifted((0, 0, SPARE + GRAZE))})
                met = self.twin.load_gaps(raised, name, [part], SPARE)
            if met:
                return False
        return True


def _while_it_stays(move: Move, later: Sequence[Move]) -> Iterator[Move]:
    """The moves that are made while the subject stays where this one leaves it."""
    return takewhile(lambda other: other.subject != move.subject, later)


def _shared(items: Iterator[Item]) -> Iterator[Item]:
    """An iterator of which a `copy` starts where it stands, and shares what either finds."""
    return tee(items, 1)[0]
