"""Reaching a pose that no one grasp serves, by setting the thing down on the way and taking it anew."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from hwm.planning.agenda import Agenda, Entry, moves_of, step_of
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.refinement import DeadEnd, Refinement, Refiner
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Belief, Scene

_MOST = 2  # Regrasps for one placement.
_OF_THE_GRASP = ("collision", "unreachable", "no-path")


class Regrasper:
    def __init__(self, scene: Scene, skills: Skills, refiner: Refiner) -> None:
        self._scene, self._skills, self._refiner = scene, skills, refiner

    def refine(
        self,
        belief: Belief,
        agenda: Agenda,
        hints: Sequence[MotionPlan | None],
        yielding: Collection[str] = (),
    ) -> tuple[Agenda, Refinement]:
        """The agenda with the regrasps that get it further, and its refinement."""
        refinement = self._refiner.refine(belief, moves_of(agenda), hints=hints, yielding=yielding)
        while (dead_end := refinement.dead_end) is not None and self._may_help(dead_end):
            if dead_end.is_blocked_by(yielding) or not (
                further := self._past(belief, agenda, refinement, dead_end)
            ):
                break
            agenda, refinement = further
        return agenda, refinement

    def _may_help(self, dead_end: DeadEnd) -> bool:
        """Not if the fault lies with the place, or with something that could be moved out of the way."""
        move, scene = dead_end.move, self._scene
        own = {name for fact in move.effects for name in fact.args}
        return (
            move.releases
            and dead_end.state.held == move.subject
            and not move.interim
            and self._refiner.options.checker.collisions.enabled
            and any(
                r.cause in _OF_THE_GRASP and own >= r.blockers & set(scene.movable)
                for r in dead_end.rejections
            )
            and self._refiner.options.goal_poses.is_in_reach(dead_end.state, move)
        )

    def _past(
        self, belief: Belief, agenda: Agenda, refinement: Refinement, dead_end: DeadEnd
    ) -> tuple[Agenda, Refinement] | None:
        name, index, step = dead_end.move.subject, dead_end.index, step_of(agenda, dead_end.index)
        *_, down = moves_to(self._scene, self._skills, Fact("on", (name, TABLE)), name)
        regrasp = replace(down, interim=True), *moves_to(self._scene, self._skills, Fact("holding", (name,)))
        subgoal, at = agenda[step].subgoal, index - len(moves_of(agenda[:step]))
        for count in range(1, _MOST + 1):
            moves = (*subgoal.moves[:at], *regrasp * count, *subgoal.moves[at:])
            if not self._refiner.options.goal_poses.can_regrasp(dead_end.state, moves[at:]):
                continue
            longer = (*agenda[:step], Entry(replace(subgoal, moves=moves)), *agenda[step + 1 :])
            found = self._refiner.refine(
                belief, moves_of(longer), hints=refinement.motion_plans[: max(0, index - 1)]
            )
            if found.dead_end is None or found.dead_end.index > index + len(regrasp) * count:
                return longer, found
        return None
