"""Moves that hwm adds by itself: a regrasp where no one grasp serves, and a slide where no grasp is free."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from hwm.planning.agenda import Agenda, Entry, moves_of, step_of
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.reasons import measured_reason
from hwm.planning.refinement import DeadEnd, Refinement, Refiner
from hwm.skills.decomposition import moves_for, moves_to
from hwm.skills.library import Skills
from hwm.skills.skill import Change
from hwm.world.relations import Fact, support
from hwm.world.scene import TABLE, Belief, Scene
from hwm.world.subgoal import Move

_MOST = 2  # Regrasps for one placement.
_OF_THE_PLACE = ("no-grasp", "no-keyframes", "unreachable", "no-path")
_OF_THE_GRASP = ("collision", "unreachable", "no-path")


class Detours:
    def __init__(self, scene: Scene, skills: Skills, refiner: Refiner) -> None:
        self._scene, self._skills, self._refiner = scene, skills, refiner

    def refine(
        self,
        belief: Belief,
        agenda: Agenda,
        hints: Sequence[MotionPlan | None],
        movable_blockers: Collection[str] = (),
    ) -> tuple[Agenda, Refinement]:
        """The agenda with the detours that get it further, and its refinement."""
        refinement = self._refiner.refine(
            belief, moves_of(agenda), hints=hints, movable_blockers=movable_blockers
        )
        while (dead_end := refinement.dead_end) is not None and not dead_end.is_left_to_the_planner(
            movable_blockers
        ):
            if not (further := self._past(belief, agenda, refinement, dead_end)):
                break
            agenda, refinement = further
        return agenda, refinement

    def _needs_regrasp(self, dead_end: DeadEnd) -> bool:
        """Not if the fault lies with the place, or with something that could be moved out of the way."""
        move, scene = dead_end.move, self._scene
        own = {name for fact in move.effects for name in fact.args}
        return (
            move.releases
            and dead_end.state.held == move.subject
            and not move.interim
            and any(
                r.cause in _OF_THE_GRASP and own >= r.blockers & set(scene.movable)
                for r in dead_end.rejections
            )
            and self._refiner.options.goal_poses.is_in_reach(dead_end.state, move)
        )

    def _past(
        self, belief: Belief, agenda: Agenda, refinement: Refinement, dead_end: DeadEnd
    ) -> tuple[Agenda, Refinement] | None:
        index, step = dead_end.index, step_of(agenda, dead_end.index)
        subgoal, at = agenda[step].subgoal, index - len(moves_of(agenda[:step]))
        for detour in self._detours(dead_end, subgoal.moves[at:]):
            moves = (*subgoal.moves[:at], *detour, *subgoal.moves[at:])
            longer = (*agenda[:step], Entry(replace(subgoal, moves=moves)), *agenda[step + 1 :])
            kept = refinement.motion_plans[: max(0, index - dead_end.move.releases)]
            found = self._refiner.refine(belief, moves_of(longer), hints=kept)
            if found.dead_end is None or found.dead_end.index > index + len(detour):
                return longer, found
        return None

    def _detours(self, dead_end: DeadEnd, later: Sequence[Move]) -> Iterator[tuple[Move, ...]]:
        scene, state, name = self._scene, dead_end.state, dead_end.move.subject
        if not self._refiner.options.checker.collisions.enabled:
            return
        if dead_end.move.takes and all(r.cause in _OF_THE_PLACE for r in dead_end.rejections):
            place = support(scene, state, name)
            if place is not None and place.args[1:] and not measured_reason(scene, state, dead_end.move):
                pushes = Change(frozenset([place]), named=Fact("push", (name,)))
                yield tuple(replace(move, interim=True) for move in moves_for(scene, self._skills, pushes))
        elif self._needs_regrasp(dead_end):
            *_, down = moves_to(scene, self._skills, Fact("on", (name, TABLE)), name)
            regrasp = replace(down, interim=True), *moves_to(scene, self._skills, Fact("holding", (name,)))
            for count in range(1, _MOST + 1):
                if self._refiner.options.goal_poses.can_regrasp(state, (*regrasp * count, *later)):
                    yield regrasp * count
