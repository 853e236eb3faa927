"""Restoring moves: putting things back when an accident leaves a state that the domain cannot express."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from hwm.geometry.shapes import Shape
from hwm.skills.decomposition import moves_for
from hwm.skills.library import Skills
from hwm.skills.skill import Change
from hwm.symbolic.logic import State
from hwm.world.binding import Binding
from hwm.world.frames import stands_on_edge
from hwm.world.relations import (
    LOCATING,
    NOT_OF_A_POSE,
    OF_THE_BASE,
    PLACES,
    Fact,
    is_closed,
    is_open,
    support,
)
from hwm.world.scene import Belief, Scene, shaped
from hwm.world.spatial import TILTS, tilted
from hwm.world.subgoal import Subgoal
from hwm.world.supports import resting_on

_ASKEW = 0.2  # [rad] from lying flat on any face.
_LOWER, _BESIDE = 0.004, 0.12  # [m]


class Restorer:
    """Remembers where things last were in the domain's terms, and proposes moves that put them back."""

    def __init__(self, binding: Binding, scene: Scene, skills: Skills) -> None:
        self._binding, self._scene, self._skills = binding, scene, skills
        self._sayable = {f for f in binding.observable_facts if f.relation in LOCATING and not f.negated}
        self._homes: dict[str, Fact] = {}
        self._heights: dict[str, float] = {}
        self._shut: dict[str, bool] = {}
        self._standing: set[str] = set()
        self._set_aside: set[str] = set()
        self._stances: list[Fact] = []
        self._first_lying: dict[str, bool] = {}
        self.note(binding.task.init)
        # A domain that gives a thing no place at the start takes "no place" to mean the table.
        placed = {
            fact.args[0]
            for fact in binding.facts(binding.task.init)
            if fact.relation in (*LOCATING, "holding")
        }
        self._sayable |= {self._on_the_ground(name) for name in scene.movable if name not in placed}

    def note(self, facts: State, belief: Belief | None = None) -> None:
        """Remember each thing's last place that the domain could express, and how it stood there."""
        scene = self._scene
        self._set_aside.clear()
        for name in belief.poses if belief else ():
            assert belief is not None
            if is_open(scene, belief, name) or (name in scene.jointed and is_closed(scene, belief, name)):
                self._shut[name] = is_closed(scene, belief, name)
            elif name in scene.movable and not belief.is_in_a_hand(name):
                self._heights[name] = belief.poses[name].position[2]
                lies = tilted(TILTS["lying"], scene, belief, name)
                self._first_lying.setdefault(name, lies)
                stands = _is_meant_to_stand(belief.shape(scene, name)) and not lies
                (self._standing.add if stands else self._standing.discard)(name)
        self._stated = self._binding.facts(facts) | self._binding.facts(
            frozenset(a for a, true in self._binding.task.goal_literals if true)
        )
        stances = sorted(f for f in self._binding.facts(facts) if f.relation in OF_THE_BASE and not f.negated)
        self._stances = stances or self._stances
        self._homes |= {f.args[0]: f for f in sorted(self._binding.facts(facts)) if f in self._sayable}

    def subgoals(
        self, belief: Belief, spared: Collection[str] = (), under_way: Collection[str] = ()
    ) -> list[Subgoal]:
        """Restoring moves, the most promising first. Empty if the domain can say how all but the `spared` are.

        `under_way` is what a step that has failed was meant to move.
        """
        scene = self._scene
        things = [
            n
            for n in scene.movable
            if n in belief.poses and not belief.is_in_a_hand(n) and not scene.bodies[n].obstacle
        ]
        places = {name: support(scene, belief, name) for name in things}
        astray = [name for name in things if name not in spared and self._is_astray(belief, name, places)]
        if not astray:
            joints = self._for_joints(belief, under_way)
            others = joints, self._for_toppled(belief, places), self._for_turned(belief)
            return [*self._for_the_base(belief), *(subgoal for own in others for subgoal in own)]
        if not belief.holders(None):
            return [self.put_away(belief, belief.in_hands[0], astray)]
        ready = [
            name for name in astray if not resting_on(scene, belief, name) or belief.shape(scene, name).cavity
        ]
        ready.sort(
            key=lambda name: (not self._home_is_ready(belief, name, astray), -belief.poses[name].position[2])
        )
        covers = [top for name in astray for top in self._tops(belief, name) if top not in ready]
        blocking = [
            t
            for n in ready
            if n in self._homes and self._homes[n].args[1] not in scene.grounds
            if not self._home_is_ready(belief, n, astray)
            for t in self._tops(belief, self._homes[n].args[1])
            if t != n
        ]
        useful = [
            n
            for n in ready
            if self._home_is_ready(belief, n, astray)
            or places[n] != self._on_the_ground(n)
            or self._is_askew(belief, n)
        ]
        # Beside its peg, it may be shut in by what goes back there before it.
        beside = [
            n
            for n in ready
            if self._waits(n, astray) and n not in self._set_aside and self._is_beside_home(belief, n)
        ]
        self._set_aside.update(beside[:1])  # One try.
        homes = {self._homes[n].args[1] for n in astray if n in self._homes}
        return [
            *self._for_toppled(belief, {n: place for n, place in places.items() if n in homes}),
            *(self.aside(belief, name) for name in beside[:1]),
            *(self.put_away(belief, name, astray) for name in useful),
            *(self.aside(belief, name) for name in (*covers, *blocking)),
        ]

    def back_to(self, facts: State, belief: Belief) -> Iterator[Subgoal]:
        """Moves that each put one thing back as `facts` have it, the uppermost first, and then as it first stood."""
        scene, stated = self._scene, sorted(self._binding.facts(facts) & self._sayable)
        due = {
            name: [f for f in stated if f.args[0] == name] for name in scene.movable if name in belief.poses
        }
        off = [n for n, own in due.items() if not all(self._binding.holds(scene, belief, f) for f in own)]
        for name in sorted(off, key=lambda name: -belief.poses[name].position[2]):
            if (tops := self._tops(belief, name)) and belief.shape(scene, name).cavity is None:
                yield from (self.aside(belief, top) for top in tops if top not in off)
                continue
            if all(f.args[1] in belief.poses and f.args[1] not in off for f in due[name]):
                yield self._subgoal(belief, *due[name])
            if support(scene, belief, name) != self._on_the_ground(name):
                yield self.aside(belief, name)
        for fact in sorted(f for f in self._binding.facts(facts) if f.relation == "clear" and not f.negated):
            yield from (self.aside(belief, top) for top in self._tops(belief, fact.args[0]) if top not in off)
        # On another face, a thing has another height, which may be what spoils the plan.
        for name, lay in self._first_lying.items():
            place = support(scene, belief, name) if name in belief.poses else None
            if place and place.relation == "on" and not lay and tilted(TILTS["lying"], scene, belief, name):
                yield self._stood_up(belief, name, place)

    def opening(self, belief: Belief, name: str) -> Subgoal:
        return self._subgoal(belief, Fact("open", (name,)))

    def opening_wide(self, belief: Belief, name: str) -> Subgoal:
        """For what is open already, and still hides some of what is in it."""
        subgoal = self.opening(belief, name)
        *first, last = subgoal.moves
        return replace(subgoal, moves=(*first, replace(last, purpose="see into")))

    def _for_the_base(self, belief: Belief) -> Iterator[Subgoal]:
        """If it has ended up at none of the domain's places, it drives back to where it was last."""
        scene, binding = self._scene, self._binding
        places = [
            fact for fact in binding.observable_facts if fact.relation in OF_THE_BASE and not fact.negated
        ]
        if not any(binding.holds(scene, belief, fact) for fact in places):
            for fact in self._stances:
                moves = moves_for(scene, self._skills, Change(frozenset([fact]), held=belief.held))
                yield Subgoal(None, frozenset([fact]), moves)

    def _for_joints(self, belief: Belief, under_way: Collection[str]) -> Iterator[Subgoal]:
        """What stands ajar goes on if it was under way, and back if it was only knocked; or else to the other end."""
        scene = self._scene
        for name, was_shut in self._shut.items():
            ajar = not is_open(scene, belief, name) and not is_closed(scene, belief, name)
            if (
                ajar
                and belief.shape(scene, name).has_handle
                and not belief.shape(scene, name).moves_freely
                and not scene.bodies[name].obstacle
            ):
                ends = ("open", "closed") if was_shut == (name in under_way) else ("closed", "open")
                yield from (self._subgoal(belief, Fact(end, (name,))) for end in ends)

    def _for_toppled(self, belief: Belief, places: dict[str, Fact | None]) -> Iterator[Subgoal]:
        """What stood is stood up again, unless it lies in a container or the task says how it is to be."""
        told = {fact.args[0] for fact in self._binding.observable_facts if fact.relation in TILTS}
        for name in sorted(self._standing - told) if belief.held is None else ():
            place = places.get(name)
            if place and place.relation == "on" and tilted(TILTS["lying"], self._scene, belief, name):
                self._standing.remove(name)  # One try.
                yield self._stood_up(belief, name, place)

    def _for_turned(self, belief: Belief) -> Iterator[Subgoal]:
        """What is in its place but the wrong way up, where one predicate says both, is put there again."""
        for facts in self._binding.observable.values() if belief.held is None else ():
            if any(fact.relation in LOCATING for fact in facts) and self._stated.issuperset(facts):
                false = [fact for fact in facts if not self._binding.holds(self._scene, belief, fact)]
                if false and all(fact.relation in TILTS for fact in false):
                    yield self._subgoal(belief, *facts)

    def _stood_up(self, belief: Belief, name: str, place: Fact) -> Subgoal:
        # The task does not care which way up it is, so it has no mark to tell a plain thing's ends apart.
        plain = belief.shape(self._scene, name).kind in ("box", "cylinder")
        return self._subgoal(belief, place, Fact("lying" if plain else "upright", (name,), plain))

    def put_away(self, belief: Belief, name: str, astray: list[str]) -> Subgoal:
        """To the table if the domain knows that place or it must be tipped over there, and otherwise back home."""
        if stands_on_edge(belief.shape(self._scene, name), belief.poses[name]):
            return self._subgoal(belief, self._on_the_ground(name), Fact("lying", (name,), negated=True))
        if self._on_the_ground(name) in self._sayable or not self._home_is_ready(belief, name, astray):
            return self.aside(belief, name)
        return self._subgoal(belief, self._homes[name])

    def aside(self, belief: Belief, name: str) -> Subgoal:
        return self._subgoal(belief, self._on_the_ground(name))

    def _on_the_ground(self, name: str) -> Fact:
        return Fact("on", (name, self._scene.grounds[0]))

    def _subgoal(self, belief: Belief, *facts: Fact) -> Subgoal:
        own = (fact.args[0] for fact in facts if fact.args and belief.is_in_a_hand(fact.args[0]))
        change = Change(frozenset(facts), held=next(own, None if belief.holders(None) else belief.held))
        moves = moves_for(shaped(self._scene, belief), self._skills, change)
        if belief.held is not None and not belief.holders(moves[0].held_before):  # It needs the hand.
            moves = (*self.aside(belief, belief.held).moves, *moves)
        return Subgoal(None, change.facts, moves)

    def _home_is_ready(self, belief: Belief, name: str, astray: list[str]) -> bool:
        if self._on_the_ground(name) in self._sayable:
            return True
        if name not in self._homes:
            return False
        under = self._homes[name].args[1]
        if under in astray or under not in belief.poses or belief.is_in_a_hand(under):
            return False
        if self._homes[name].relation not in PLACES:  # A peg or a hook has room for more.
            return not self._waits(name, astray)
        shape, own = belief.shape(self._scene, under), belief.shape(self._scene, name)
        roomy = shape.cavity is not None or np.prod(shape.size[:2]) > 10 * np.prod(own.size[:2])
        return bool(roomy) or not [other for other in resting_on(self._scene, belief, under) if other != name]

    def _waits(self, name: str, astray: list[str]) -> bool:
        """Whether something that was below it on its peg has yet to go back there."""
        home, heights = self._homes.get(name), self._heights
        if home is None or home.relation in PLACES or name not in heights:
            return False
        mates = (
            x for x in astray if x in heights and self._homes.get(x) == Fact(home.relation, (x, home.args[1]))
        )
        return any(heights[x] < heights[name] - _LOWER for x in mates)

    def _is_beside_home(self, belief: Belief, name: str) -> bool:
        home = belief.poses.get(self._homes[name].args[1])
        return home is not None and home.distance(belief.poses[name]) < _BESIDE

    def _tops(self, belief: Belief, name: str, below: tuple[str, ...] = ()) -> list[str]:
        """The uppermost of what rests on a body."""
        if name not in belief.poses:
            return []
        above = [x for x in resting_on(self._scene, belief, name) if not self._scene.bodies[x].obstacle]
        return [top for x in above if x not in below for top in self._tops(belief, x, (*below, name)) or [x]]

    def _is_astray(self, belief: Belief, name: str, places: dict[str, Fact | None]) -> bool:
        place = places[name]
        # A thing may be meant to hang, to span two others, or to stand on its edge.
        meant = [
            f
            for f in self._stated
            if f.args[:1] == (name,) and f.relation not in NOT_OF_A_POSE and not f.negated
            if not self._binding.relations[f.relation].static
        ]
        true = [fact for fact in meant if self._binding.holds(self._scene, belief, fact)]
        in_region = any(belief.shape(self._scene, fact.args[-1]).is_region for fact in true)
        if in_region or len(true) > 1 or any(fact.relation not in PLACES for fact in true):
            return place is None and not any(fact.relation in LOCATING for fact in true)
        if place is not None and place.relation == "in":
            return (
                place not in self._sayable
                and place._replace(relation="on") not in self._sayable
                and name in self._homes
            )
        if place is None or self._is_askew(belief, name):
            return True
        if place not in self._sayable and name in self._homes:
            return not any(
                self._binding.holds(self._scene, belief, f) for f in self._sayable if f.args[0] == name
            )
        # Lying across two things, or beside another on one, leaves a `clear` false that no action makes true.
        level = belief.poses[name].position[2]
        reach = max(belief.shape(self._scene, name).size) * 1.5
        below = [
            y
            for y in places
            if y != place.args[1]
            and Fact("clear", (y,)) in self._binding.observable_facts
            and belief.poses[y].position[2] < level - 0.005
            and belief.poses[y].distance(belief.poses[name]) < reach
        ]
        pads = (y for y in self._scene.fixtures if y != place.args[1] and belief.shape(self._scene, y).flat)
        below += [y for y in pads if Fact("clear", (y,)) in self._binding.observable_facts]
        return any(name in resting_on(self._scene, belief, y) for y in below)

    def _is_askew(self, belief: Belief, name: str) -> bool:
        shape = belief.shape(self._scene, name)
        if stands_on_edge(shape, belief.poses[name]):
            return True
        return shape.kind == "box" and bool(np.abs(belief.poses[name].rotation[2]).max() < np.cos(_ASKEW))


def _is_meant_to_stand(shape: Shape) -> bool:
    return shape.cavity is not None or bool(shape.size[2] > 1.3 * max(shape.size[:2]))
