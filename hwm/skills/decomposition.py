"""From a planned action to the moves that bring it about, in an order that one hand can follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from hwm.skills.library import Skills
from hwm.skills.named_hands import by_named_hands
from hwm.skills.skill import Change
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.world.binding import Binding
from hwm.world.relations import INCIDENTAL, LOCATING, NOT_OF_A_POSE, PLACES, Fact
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Move, Subgoal


def subgoal_of(binding: Binding, scene: Scene, skills: Skills, state: State, action: Action) -> Subgoal:
    """The subgoal of taking `action` in `state`."""
    after = binding.task.apply(state, action)
    effects = binding.task.ground_actions().get(action)
    # A move from table to table deletes and adds the same atom.
    renewed = effects.adds & effects.deletes & after if effects else frozenset()
    facts, before = changes(binding, (after - state) | renewed, state - after), binding.facts(state)
    holdings = [fact for fact in sorted(before) if fact.relation == "holding" and not fact.negated]
    if scene.robot.arms:  # What another hand holds is no part of this action.
        own = [fact for fact in holdings if fact.args[0] in action.args]
        own.sort(key=lambda fact: fact._replace(negated=True) not in facts)
        holdings = own or [fact for fact in holdings[:1] if not (fact.hand or holdings[1:])]
    held = next((fact.args[0] for fact in holdings[:1] if fact.args[0] in scene.movable), None)
    change = Change(facts, before, binding.facts(after), held, binding.event(action))
    moves = tuple(_with_cargo(move, change.after) for move in moves_for(scene, skills, change))
    is_all_physical = change.named is None and all(map(binding.meanings, after ^ state))
    return Subgoal(action, facts, moves, tuple(_unclaimed(scene, change, moves)), is_all_physical)


def _with_cargo(move: Move, facts: frozenset[Fact]) -> Move:
    """What the task still has on or in a thing after a step is meant to go along with it."""
    places = sorted(fact.args for fact in facts if fact.relation in LOCATING and not fact.negated)
    carriers = [move.handled, move.subject]
    for carrier in carriers:  # It grows as it is gone through.
        carriers += [thing for thing, place in places if place == carrier and thing not in carriers]
    # For a drive, `along` would be what the base pushes aside.
    return replace(move, along=tuple(carriers[2:])) if carriers[2:] and not move.is_drive else move


def _unclaimed(scene: Scene, change: Change, moves: tuple[Move, ...]) -> Iterator[Fact]:
    if change.named is not None and not any(fulfils(move, change.named) for move in moves):
        yield change.named
    # A fact about something that is moved may well follow from that, and the next look will tell.
    moved = {name for move in moves for name in (move.subject, move.handled)}
    claimed = {fact for move in moves for fact in move.effects}
    for fact in sorted(change.facts - claimed):
        # Domains also use "not clear" and "not hand-empty" as locks, and have a base near one thing at a time.
        is_a_lock = fact.negated and fact.relation in ("clear", "hand-empty", "base-near")
        if not (is_a_lock or (fact.relation in INCIDENTAL and moves)) and moved.isdisjoint(fact.args):
            yield from [fact] * all(name in scene.bodies for name in fact.args)


def unmet(binding: Binding, scene: Scene, subgoal: Subgoal, state: WorldState) -> Fact | None:
    """The first of a subgoal's unclaimed facts that is not known to hold."""
    named = subgoal.action and binding.event(subgoal.action)
    return next(
        (
            fact
            for fact in subgoal.unclaimed
            if fact == named or (not _is_clear_ground(scene, fact) and not binding.holds(scene, state, fact))
        ),
        None,
    )


def _is_clear_ground(scene: Scene, fact: Fact) -> bool:
    """A domain's "clear" of the table only says that there is always room on it."""
    return fact.relation == "clear" and not fact.negated and fact.args[0] in scene.grounds


def changes(binding: Binding, added: State, deleted: State) -> frozenset[Fact]:
    gained = binding.facts(added)
    # That a list no longer holds does not say which of its facts is to end, but for the places that are left.
    lists = {fact for atom in deleted if binding.meanings(atom)[1:] for fact in binding.meanings(atom)}
    ended = binding.facts(deleted) - {
        fact for fact in lists if fact.relation not in (*LOCATING, *NOT_OF_A_POSE)
    }
    lost = {fact._replace(negated=not fact.negated) for fact in ended - gained}
    return frozenset(fact for fact in gained | lost if not binding.relations[fact.relation].static)


def moves_to(scene: Scene, skills: Skills, fact: Fact, held: str | None = None) -> tuple[Move, ...]:
    """The moves for one fact that no action asks for."""
    return moves_for(scene, skills, Change(frozenset([fact]), held=held))


def moves_for(scene: Scene, skills: Skills, change: Change) -> tuple[Move, ...]:
    """A grasp of what is already in the hand is left in; the agent skips it when it gets there."""
    if any(fact.hand for fact in change.facts):
        return by_named_hands(change, partial(moves_for, scene, skills))
    change, wanted = _completed(scene, change)
    places = {name: facts[0] for name, facts in change.goals.items() if facts[0].args[1:]}

    def turn(move: Move) -> tuple[bool, bool, int, int]:
        in_hand = change.held is not None and move.held_before == change.held
        depth = _depth(places, move.subject) if move.relocates else 0
        return not in_hand, in_hand and move.releases, skills.of(move).stage, depth

    claimed = sorted(dict.fromkeys(_claimed(scene, skills, change, wanted)), key=turn)
    return tuple(_with_handling(scene, skills, change, claimed))


def _completed(scene: Scene, change: Change) -> tuple[Change, list[Fact]]:
    """The change with its `goals` and what it only implies, and the facts to ask the skills for."""
    facts = sorted(fact for fact in change.facts if all(name in scene.bodies for name in fact.args))
    goals = {name: [place, *_also_on(scene, facts, place)] for name, place in _places(scene, facts).items()}
    taken = [fact.args[0] for fact in facts if fact.relation == "holding" and not fact.negated]
    for fact in facts:  # What leaves its place, and is given no other, needs one all the same.
        released = fact.relation in (*LOCATING, "holding") and fact.negated
        if released and (name := fact.args[0]) in scene.movable and name not in goals and name not in taken:
            if fact.relation in LOCATING and Fact("hand-empty", (), True) in change.facts and not taken:
                taken.append(name)
            else:
                goals[name] = []
    others = [fact for fact in facts if fact.relation not in (*PLACES, "holding")]
    _add_pose_facts(scene, change, others, goals, busy=bool(taken))
    for name, own in goals.items():
        if not any(fact.relation in LOCATING and not fact.negated for fact in own):
            kept = _places(scene, sorted(change.after)).get(name)
            ground = [] if any(not fact.negated for fact in own) else [Fact("on", (name, scene.grounds[0]))]
            own[:0] = [kept] if kept else ground
        own.sort(key=lambda fact: (fact.negated, fact.relation not in LOCATING))
    wanted = [own[0] for own in goals.values()]
    wanted += [
        *(fact for fact in others if fact not in wanted),
        *(Fact("holding", (name,)) for name in taken),
    ]
    settled = {name: tuple(own) for name, own in goals.items()}
    return replace(change, facts=change.facts.union(wanted), goals=settled), wanted


def _also_on(scene: Scene, facts: list[Fact], place: Fact) -> list[Fact]:
    """The other bodies that carry a thing together with the one of `place`, and the regions that it is to be in."""
    own = [
        f for f in facts if f.relation == "in" and not f.negated and f.args[0] == place.args[0] and f != place
    ]
    regions = [fact for fact in own if scene.bodies[fact.args[1]].shape.is_region]
    bearing = [f for f in facts if f.relation == "on" and not f.negated and f.args[0] == place.args[0]]
    bearing = [f for f in bearing if f.args[1] not in scene.grounds and not scene.bodies[f.args[1]].paint]
    return [fact for fact in bearing if fact != place and place in bearing] + regions


def _add_pose_facts(
    scene: Scene, change: Change, facts: list[Fact], goals: dict[str, list[Fact]], busy: bool
) -> None:
    """Each steers the placement of what it is about. In an action that moves nothing else, it calls for one."""
    posing = [fact for fact in facts if fact.relation not in NOT_OF_A_POSE and fact.args]
    busy = busy or bool(goals) or any(fact.relation in ("open", "closed", "pressed") for fact in facts)
    for fact in sorted(posing, key=lambda fact: fact.negated):
        placed = [name for name in fact.args if name in goals]
        loose = [name for name in fact.args if name in scene.movable and name != change.kept]
        if placed:
            goals[placed[0]].append(fact)
        elif busy and len(goals) == 1 and not fact.negated:
            next(iter(goals.values())).append(fact)
        elif not busy and loose and (change.named is None or change.named.args[:1] == (loose[0],)):
            goals[loose[0]] = [fact]


def _claimed(scene: Scene, skills: Skills, change: Change, wanted: list[Fact]) -> list[Move]:
    named, moves = change.named, list[Move]()
    own = [skill for skill in skills if named and skill.name == named.relation]
    left = list(wanted)
    forced = [(skill, f) for skill in own for f in wanted if named and f.args[:1] == named.args[:1]]
    for skill, fact in (*forced, *((skill, fact) for skill in skills for fact in wanted)):
        taken = {fact for move in moves for fact in move.effects}
        open_facts = replace(change, facts=change.facts - taken)
        if fact in left and fact not in taken and (move := skill.claim(scene, fact, open_facts)):
            moves.append(move)
            left.remove(fact)
    moves.sort(key=lambda move: next((k for k, f in enumerate(wanted) if f in move.effects), len(wanted)))
    if named and own and not any(fulfils(move, named) for move in moves):
        moves += filter(None, [own[0].claim(scene, named, change)])
    return moves


def fulfils(move: Move, named: Fact) -> bool:
    """Whether a move is the one that a line of `[actions]` names."""
    return move.kind == named.relation and (not named.args or named.args[0] in (move.subject, move.handled))


def _with_handling(scene: Scene, skills: Skills, change: Change, moves: list[Move]) -> Iterator[Move]:
    """Pick up what a move needs in the hand, and put back a tool that was only borrowed."""
    held, borrowed = change.held, False
    for move in (*moves, None):
        if borrowed and held is not None and (move is None or held != move.held_before):
            if move is not None and move.takes and move.subject == held:
                borrowed = False
                continue
            yield from moves_to(scene, skills, _home(scene, change, held), held)
            held = None
        if move is None:
            return
        if move.held_before not in (None, held):
            yield from moves_to(scene, skills, Fact("holding", (str(move.held_before),)))
            borrowed = True
        yield move
        held = move.held_after
        borrowed = borrowed and held is not None


def _home(scene: Scene, change: Change, name: str) -> Fact:
    return _places(scene, sorted(change.after)).get(name) or Fact("on", (name, scene.grounds[0]))


def _places(scene: Scene, facts: Iterable[Fact]) -> dict[str, Fact]:
    """The new place of each object. On a thing that can move says more than in or on a fixture."""
    found = [f for f in facts if f.relation in PLACES and not f.negated and f.args[1] in scene.bodies]

    def rank(fact: Fact) -> tuple[bool, bool, bool]:
        body = scene.bodies[fact.args[1]]
        return body.name not in scene.grounds, not body.fixed, not body.shape.is_region

    found.sort(key=rank)
    return {fact.args[0]: fact for fact in found}


def _depth(places: dict[str, Fact], name: str) -> int:
    depth = 0
    while name in places and depth <= len(places):
        name, depth = places[name].args[-1], depth + 1
    return depth
