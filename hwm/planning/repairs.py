"""Repairing a plan by moves that hwm adds by itself, and that the domain has no action for.

A repair is a function that looks at an `Impasse` and proposes `Insertion`s. It is kept only if the refinement then
gets through it. To add one, write such a function and list it in `PRECAUTIONS`, `REMEDIES` or `IMPROVISATIONS`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from hwm.planning import clearing, improvising, in_bulk, passing, platforms, tipping_out
from hwm.planning.agenda import Agenda, Entry, hints_of, moves_of, step_of, with_motion_plans
from hwm.planning.impasse import Impasse, Insertion, Repair
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.reasons import measured_reason
from hwm.planning.refinement import Refinement, Refiner
from hwm.sampling.destination import Destination
from hwm.sampling.footprint import extents
from hwm.sampling.placements import PlacementSampler
from hwm.skills.decomposition import moves_for, moves_to
from hwm.skills.library import Skills
from hwm.skills.skill import Change
from hwm.world.relations import Fact, is_open, support
from hwm.world.scene import Belief, Scene
from hwm.world.surfaces import ground_under

_MOST_REGRASPS = 2  # For one placement. Two turn a thing right over.
_SHORT = 0.92  # The share of its travel under which a drawer is worth opening further.
_OF_THE_PLACE = ("no-grasp", "no-keyframes", "unreachable", "no-path")
_OF_THE_GRASP = ("collision", "unreachable", "no-path")


def open_further(impasse: Impasse) -> Iterator[Insertion]:
    """A drawer may count as open, and yet leave the hand too little room to bring something in."""
    scene, belief, moves = impasse.scene, impasse.belief, moves_of(impasse.agenda)
    for index, move in enumerate(moves[1:]):
        drawer = move.container
        if drawer is None or not (moves[index].takes and move.releases) or move.subject not in belief.poses:
            continue
        if belief.travel.get(drawer, 1.0) >= _SHORT or not is_open(scene, belief, drawer):
            continue
        if any(earlier.subject == drawer for earlier in moves[: index + 1]):
            continue
        # With a wide thing held by its rim, the hand is always at a wall.
        is_wide = min(extents(scene, belief, move.subject)[:2]) > scene.robot.gripper.widest_grasp
        sampler = PlacementSampler(Destination(scene, belief, move), impasse.refiner.breadth)
        if is_wide or not sampler.has_room_for_the_hand():
            yield Insertion(index, moves_to(scene, impasse.skills, Fact("open", (drawer,))))
            return


def slide(impasse: Impasse) -> Iterator[Insertion]:
    """Where no grasp of a thing is free, it may be slid to where one is."""
    scene, dead_end = impasse.scene, impasse.dead_end
    move, state = dead_end.move, dead_end.state
    if not move.takes or any(rejection.cause not in _OF_THE_PLACE for rejection in dead_end.rejections):
        return
    place = support(scene, state, move.subject)
    if place is not None and place.args[1:] and not measured_reason(scene, state, move):
        pushing = Change(frozenset([place]), named=Fact("push", (move.subject,)))
        pushes = moves_for(scene, impasse.skills, pushing)
        yield Insertion(dead_end.index, tuple(replace(push, interim=True) for push in pushes))


def regrasp(impasse: Impasse) -> Iterator[Insertion]:
    """Where no one grasp serves, the thing is set down on another side and taken anew.

    That does not help if the fault lies with the place, or with something that could be moved out of the way.
    """
    scene, skills, dead_end = impasse.scene, impasse.skills, impasse.dead_end
    move, state, goal_poses = (
        dead_end.move,
        dead_end.state,
        impasse.refiner.options.for_hand(dead_end.state.hand).goal_poses,
    )
    if not move.releases or state.holders(move.subject) != [state.hand] or move.interim or move.partner:
        return
    own, loose = {name for fact in move.effects for name in fact.args}, set(scene.movable)
    if not any(each.cause in _OF_THE_GRASP and own >= each.blockers & loose for each in dead_end.rejections):
        return
    if not goal_poses.is_in_reach(state, move):
        return
    step = step_of(impasse.agenda, dead_end.index)
    later = moves_of(impasse.agenda[: step + 1])[dead_end.index :]
    *_, down = moves_to(
        scene, skills, Fact("on", (move.subject, ground_under(scene, state, move.subject))), move.subject
    )
    once = replace(down, interim=True), *moves_to(scene, skills, Fact("holding", (move.subject,)))
    for count in range(1, _MOST_REGRASPS + 1):
        if goal_poses.can_regrasp(state, (*once * count, *later)):
            yield Insertion(dead_end.index, once * count)


PRECAUTIONS: tuple[Repair, ...] = (open_further,)
"""Repairs that are asked before the refinement, since what they mend would be feasible, and risky."""
REMEDIES: tuple[Repair, ...] = (passing.hold_out, passing.hand_over, slide, regrasp)
"""Repairs that are asked at a dead end."""
IMPROVISATIONS: tuple[Repair, ...] = (
    clearing.weigh_it_down,
    clearing.set_aside,
    platforms.build_a_platform,
    tipping_out.tip_out,
    improvising.dangle,
    improvising.invent,
    improvising.move_its_carrier,
    improvising.leave_a_weight,
    improvising.bring_the_target,
    improvising.use_a_tool,
    improvising.pass_the_push_on,
    clearing.shove_through,
)
"""Repairs that are asked at a dead end once the domain's own actions have turned out not to help."""


class Repairer:
    """Refines an agenda, with the repairs that get it further."""

    def __init__(
        self, scene: Scene, skills: Skills, refiner: Refiner, invents: bool = True, looks: bool = True
    ) -> None:
        """Without `looks` between its strokes, nothing can be done in bulk."""
        self._precautions = (
            *PRECAUTIONS,
            *[improvising.all_at_once] * invents,
            *[in_bulk.in_bulk] * (invents and looks),
        )
        self._scene, self._skills, self._refiner = scene, skills, refiner
        self.invents, self.improvises = invents, False
        """Whether it ever may use `IMPROVISATIONS`, and whether it is to now."""

    def refine(
        self,
        belief: Belief,
        agenda: Agenda,
        hints: Sequence[MotionPlan | None],
        movable_blockers: Collection[str] = (),
    ) -> tuple[Agenda, Refinement]:
        impasse = Impasse(self._scene, self._skills, self._refiner, belief, agenda, Refinement(()))
        for insertion in (each for repair in self._precautions for each in repair(impasse)):
            found = self._remedied(replace(impasse, agenda=_with(agenda, insertion)), (), movable_blockers)
            stop = found.refinement.dead_end
            if stop is None or not 0 <= stop.index - insertion.before < len(insertion.moves):
                return found.agenda, found.refinement
        found = self._remedied(impasse, hints, movable_blockers)
        return found.agenda, found.refinement

    def with_moves_for(
        self, belief: Belief, agenda: Agenda, step: int, fact: Fact, then: Belief
    ) -> Agenda | None:
        """The agenda with moves at the end of a step, from the state `then`, for a fact that no skill has claimed."""
        subgoal = agenda[step].subgoal
        for moves in (
            clearing.for_an_unclaimed(self._scene, self._skills, then, fact) if self.improvises else ()
        ):
            longer = (
                *agenda[:step],
                Entry(replace(subgoal, moves=(*subgoal.moves, *moves))),
                *agenda[step + 1 :],
            )
            found, refinement = self.refine(belief, longer, hints_of(agenda[: step + 1]))
            if refinement.dead_end is None:
                return with_motion_plans(found, refinement.motion_plans, 0)
        return None

    def _remedied(
        self, impasse: Impasse, hints: Sequence[MotionPlan | None], movable_blockers: Collection[str]
    ) -> Impasse:
        moves = moves_of(impasse.agenda)
        refinement = self._refiner.refine(
            impasse.belief, moves, hints=hints, movable_blockers=movable_blockers
        )
        impasse = replace(impasse, refinement=refinement)
        while (dead_end := impasse.refinement.dead_end) and not dead_end.is_left_to_the_planner(
            movable_blockers
        ):
            if (further := self._by_a_remedy(impasse) or self._by_improvising(impasse)) is None:
                break
            impasse = further
        return impasse

    def _by_a_remedy(self, impasse: Impasse, *more: Repair) -> Impasse | None:
        remedies = (*[improvising.loosen] * self.invents, *REMEDIES, *more)
        found = (self._past_the_dead_end(impasse, each) for each in self._proposed(impasse, remedies))
        return next(filter(None, found), None)

    def _by_improvising(self, impasse: Impasse) -> Impasse | None:
        """Each has a turn before any is tried with one grasp after another, which may take all the rollouts."""
        inventors = [self._refiner.options.for_hand(hand).inventor for hand in impasse.belief.hands]
        unfinished = []
        for insertion in self._proposed(impasse, IMPROVISATIONS if self.improvises else ()):
            put_off = sum(inventor.put_off for inventor in inventors)
            with ExitStack() as turns:
                for inventor in inventors:
                    turns.enter_context(inventor.for_a_turn())
                if (found := self._past_the_dead_end(impasse, insertion, may_remedy=True)) is not None:
                    return found
            if sum(inventor.put_off for inventor in inventors) > put_off:
                unfinished.append(insertion)
        at_length = (self._past_the_dead_end(impasse, each, may_remedy=True) for each in unfinished)
        return next(filter(None, at_length), None)

    def _proposed(self, impasse: Impasse, repairs: Sequence[Repair]) -> Iterator[Insertion]:
        if self._refiner.options.checker.collisions.enabled:
            yield from (insertion for repair in repairs for insertion in repair(impasse))

    def _past_the_dead_end(
        self, impasse: Impasse, insertion: Insertion, may_remedy: bool = False
    ) -> Impasse | None:
        """None if it gets no further. With `may_remedy`, a move that it adds may get a remedy, or its way cleared."""
        dead_end = impasse.dead_end
        sound = min(insertion.before, dead_end.index - (dead_end.move.held_before is not None))
        kept = impasse.refinement.motion_plans[: max(0, sound)]
        agenda = impasse.agenda
        if insertion.then is not None:
            agenda = _with(agenda, Insertion(dead_end.index, (insertion.then,), 1))
        longer = _with(agenda, insertion)
        refinement = self._refiner.refine(impasse.belief, moves_of(longer), hints=kept)
        found, stop = replace(impasse, agenda=longer, refinement=refinement), refinement.dead_end
        if may_remedy and stop and 0 <= stop.index - insertion.before < len(insertion.moves):
            found = self._by_a_remedy(found, clearing.set_aside) or found
        stop, added = found.refinement.dead_end, len(moves_of(found.agenda)) - len(moves_of(impasse.agenda))
        last = max(dead_end.index + added, insertion.before + len(insertion.moves) - 1)
        return found if stop is None or stop.index > last else None


def _with(agenda: Agenda, insertion: Insertion) -> Agenda:
    step = step_of(agenda, insertion.before)
    subgoal, at = agenda[step].subgoal, insertion.before - len(moves_of(agenda[:step]))
    moves = (*subgoal.moves[:at], *insertion.moves, *subgoal.moves[at + insertion.replaces :])
    rest, beyond = list(agenda[step + 1 :]), at + insertion.replaces - len(subgoal.moves)
    for number, entry in enumerate(rest):  # What it replaces may go on into the next steps.
        if beyond > 0:
            left = entry.subgoal.moves[beyond:]
            is_forestalled = not any(move.relocates for move in left)
            rest[number] = Entry(replace(entry.subgoal, moves=left), is_forestalled=is_forestalled)
        beyond -= len(entry.subgoal.moves)
    return (*agenda[:step], Entry(replace(subgoal, moves=moves)), *rest)
