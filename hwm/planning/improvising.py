"""Repairs that leave a move to the optimiser, where neither the skills nor the domain have an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from hwm.imagination.objectives import into_reach
from hwm.planning.agenda import moves_of, step_of
from hwm.planning.heaps import heap_of
from hwm.planning.helpers import between, carriers, neighbours_in_reach, tools, weights
from hwm.planning.impasse import Impasse, Insertion
from hwm.sampling.counts import FEW
from hwm.skills.decomposition import moves_to
from hwm.skills.grasp import graspable
from hwm.world.relations import INCIDENTAL, RELATIONS, Fact, holds, support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import INVENTED, Move
from hwm.world.surfaces import ground_under


def all_at_once(impasse: Impasse) -> Iterator[Insertion]:
    """Several things that one tool is to bring to one place, one after another, are in each other's way."""
    moves = moves_of(impasse.agenda)
    for index, move in enumerate(moves):
        run = [
            each for each in moves[index : index + FEW] if each.is_like(move) and each.target == move.target
        ]
        if move.relocates and move.held_after is not None and len(run) == FEW:
            yield from filter(None, [_in_place_of(impasse, index, move.held_after)])
            return


def loosen(impasse: Impasse) -> Iterator[Insertion]:
    """Where a heap leaves even its first thing no grasp, a stroke spreads it."""
    dead_end = impasse.dead_end
    heap = heap_of(impasse.scene, dead_end.state, moves_of(impasse.agenda)[dead_end.index :])
    if any(not each.blockers.isdisjoint(heap[1:]) for each in dead_end.rejections):
        yield Insertion(dead_end.index, (Move(INVENTED, heap[0], along=heap[1:], purpose="loosen"),))


def dangle(impasse: Impasse) -> Iterator[Insertion]:
    """A shallow dish that has no firm grasp is carried by its lip, and a way is invented to let it down."""
    scene, (_, state), name = impasse.scene, impasse.last_free_hand(), impasse.dead_end.move.subject
    if name not in scene.movable or name not in state.poses or not scene.robot.gripper.pinches:
        return
    shape = state.shape(scene, name)
    if shape.cavity is None or graspable(shape, scene.robot.gripper):
        return
    for insertion in _bare_handed(impasse):
        (move,) = insertion.moves
        if move.effects:
            (taking,) = moves_to(scene, impasse.skills, Fact("holding", (name,)))
            moves = replace(taking, purpose="dangle"), replace(move, held_before=name)
            yield insertion._replace(moves=moves)


def invent(impasse: Impasse) -> Iterator[Insertion]:
    """What no skill can do is left to the optimiser: with what is in the hand, and else with the bare hand."""
    dead_end = impasse.dead_end
    move, held = dead_end.move, dead_end.state.held
    if _is_nowhere(impasse):
        return
    if held is not None and move.releases:
        yield Insertion(
            dead_end.index,
            (Move(INVENTED, move.subject, effects=move.effects, held_before=held, along=move.along),),
            1,
        )
    elif held is not None:
        yield from filter(None, [_in_place_of(impasse, dead_end.index, held)])
    yield from _bare_handed(impasse)


def move_its_carrier(impasse: Impasse) -> Iterator[Insertion]:
    """An invented move with the hand on what the thing lies on or in."""
    return _by_way_of(impasse, carriers)


def pass_the_push_on(impasse: Impasse) -> Iterator[Insertion]:
    """An invented move with the hand on a neighbour of the thing."""
    return _by_way_of(impasse, neighbours_in_reach)


def _by_way_of(impasse: Impasse, helpers: Callable[[Scene, Belief, Move], list[str]]) -> Iterator[Insertion]:
    state = impasse.last_free_hand()[1]
    for insertion in _bare_handed(impasse):
        (move,) = insertion.moves
        for helper in helpers(impasse.scene, state, move):
            along = (*move.along, helper, *between(impasse.scene, state, helper, move.subject))
            yield insertion._replace(moves=(replace(move, through=helper, along=along),))


def use_a_tool(impasse: Impasse) -> Iterator[Insertion]:
    """An invented move with a loose thing that is taken up for it and then put back."""
    scene, skills, state = impasse.scene, impasse.skills, impasse.last_free_hand()[1]
    for insertion in _bare_handed(impasse):
        (move,) = insertion.moves
        for tool in tools(scene, state, move):
            place = support(scene, state, tool) or Fact("on", (tool, ground_under(scene, state, tool)))
            taking, using = (
                moves_to(scene, skills, Fact("holding", (tool,))),
                replace(move, held_before=tool, held_after=tool),
            )
            yield insertion._replace(moves=(*taking, using, *moves_to(scene, skills, place, tool)))


def leave_a_weight(impasse: Impasse) -> Iterator[Insertion]:
    """An invented move with a loose thing that is let go on the subject, or at it."""
    scene, skills, state = impasse.scene, impasse.skills, impasse.last_free_hand()[1]
    for insertion in _bare_handed(impasse):
        (move,) = insertion.moves
        # A weight does lasting work only on a joint, or by being where it is.
        is_borne = not {move.subject, *carriers(scene, state, move)}.isdisjoint(scene.jointed)
        is_of_use = is_borne or any(fact.relation in INCIDENTAL for fact in move.effects)
        for weight in weights(scene, state, move) if is_of_use else ():
            using = replace(move, held_before=weight, along=(*move.along, weight))
            yield insertion._replace(moves=(*moves_to(scene, skills, Fact("holding", (weight,))), using))


def bring_the_target(impasse: Impasse) -> Iterator[Insertion]:
    """What cannot be carried to a loose thing has that brought near it, before a move is invented."""
    scene, state = impasse.scene, impasse.last_free_hand()[1]
    for insertion in _bare_handed(impasse):
        (move,) = insertion.moves
        place = support(scene, state, move.subject)
        beside = move.subject if place is None or place.args[-1] in scene.grounds else place.args[-1]
        for target in {x for fact in move.effects if not fact.negated for x in fact.args[1:]} - {beside}:
            if target in scene.movable:
                bringing = moves_to(scene, impasse.skills, Fact("near", (target, beside)))
                yield insertion._replace(moves=(*bringing, move))


def _bare_handed(impasse: Impasse) -> list[Insertion]:
    """A move in place of the skill's, and one that lets the skill's be made.

    If the plan has a step of its own for taking the thing up, it is kept to wherever that can be done. The same holds
    where fixtures are in the way of the grasp, since a short push may then free it.
    """
    (index, state), agenda = impasse.last_free_hand(), impasse.agenda
    if state.held is not None or _is_nowhere(impasse):
        return []
    if (move := impasse.dead_end.move).is_invented:
        return [Insertion(impasse.dead_end.index, (move,), 1)]
    enabling, instead = _enabling(impasse), _in_place_of(impasse, impasse.dead_end.index, None)
    ways = [instead, None if enabling is None else Insertion(index, (enabling,))]
    steps = {step_of(agenda, instead.before + k) for k in range(instead.replaces)} if instead else set()
    if len(steps) > 1 or _do_fixtures_block_the_grasp(impasse):
        ways.reverse()
    return list(filter(None, ways))


def _do_fixtures_block_the_grasp(impasse: Impasse) -> bool:
    scene, dead_end = impasse.scene, impasse.dead_end
    met = {name for each in dead_end.rejections for name in each.blockers}
    fixtures = scene.bodies.keys() - {*scene.movable, *scene.grounds}
    return dead_end.move.takes and not met.isdisjoint(fixtures)


def _is_nowhere(impasse: Impasse) -> bool:
    """Whether no pose at rest was found for the thing, however it might get there. Only a joint could change that."""
    scene, dead_end = impasse.scene, impasse.dead_end
    swings = any(dead_end.state.shape(scene, name).moves_freely for name in scene.jointed)
    return (
        dead_end.move.releases
        and not swings
        and all(rejection.cause == "no-pose" for rejection in dead_end.rejections)
    )


def _enabling(impasse: Impasse) -> Move | None:
    scene, dead_end = impasse.scene, impasse.dead_end
    move, state = dead_end.move, dead_end.state
    if any(rejection.cause in ("too-heavy", "failed") for rejection in dead_end.rejections):
        return None
    if move.takes and move.subject in scene.movable:
        met = {name for each in dead_end.rejections for name in each.blockers} - {move.subject}
        place = support(scene, state, move.subject)
        neighbours = sorted(met.intersection(scene.movable).difference(place.args if place else ()))
        return Move(INVENTED, move.subject, along=tuple(neighbours), purpose="grasp")
    target = move.target
    if (
        target is not None
        and target in scene.movable
        and into_reach(scene, state, state.poses[target].position).any()
    ):
        return Move(INVENTED, target, purpose="reach")
    return None


def _in_place_of(impasse: Impasse, index: int, tool: str | None) -> Insertion | None:
    """One invented move for that of an index, and for those like it in its step, with `tool` held throughout."""
    moves, step = moves_of(impasse.agenda), step_of(impasse.agenda, index)
    begins, ends = len(moves_of(impasse.agenda[:step])), len(moves_of(impasse.agenda[: step + 1]))
    if moves[index].is_drive:  # No stroke of a hand takes a base anywhere.
        return None
    first = last = index
    if moves[index].takes or moves[index].releases:  # The grasp and the placement are both left out.
        first, last = (first, first + 1) if moves[index].takes else (first - 1, first)
        if first < 0 or last >= len(moves) or not (moves[first].takes and moves[last].releases):
            return None
    else:
        while first > begins and moves[first - 1].is_like(moves[index]):
            first -= 1
        while last + 1 < ends and moves[last + 1].is_like(moves[index]):
            last += 1
    state = impasse.state_before(min(first, len(impasse.refinement.motion_plans)))
    replaced = moves[first : last + 1]
    facts = [fact for move in replaced if not move.takes for fact in _effects(impasse, state, move)]
    is_own = any(move.interim or move.purpose or move.is_in_strokes for move in replaced)
    # A skill may want an empty hand where the domain keeps a tool in it.
    if moves[first].held_before not in (tool, None) or not facts or is_own:
        return None
    if any(fact.relation == "holding" or not set(fact.args) <= state.poses.keys() for fact in facts):
        return None
    # Later moves of the same kind may be served by the same strokes.
    following = takewhile(lambda move: move.is_like(replaced[-1]) and move.relocates, moves[last + 1 :])
    subjects = [move.subject for move in (*replaced, *following)]
    along = tuple(dict.fromkeys([*subjects[1:], *(x for move in replaced for x in move.along)]))
    invented = Move(
        INVENTED, subjects[0], effects=tuple(facts), held_before=tool, held_after=tool, along=along
    )
    return Insertion(first, (invented,), len(replaced))


def _effects(impasse: Impasse, state: Belief, move: Move) -> Sequence[Fact]:
    """A press has none, since it toggles. Its effect is that the button is the other way."""
    if move.effects or not state.shape(impasse.scene, move.subject).is_button:
        return move.effects
    pressed = Fact("pressed", (move.subject,))
    return [pressed._replace(negated=bool(holds(RELATIONS, impasse.scene, state, pressed)))]
