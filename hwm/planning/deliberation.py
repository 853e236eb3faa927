"""Finding a plan that geometry agrees with: plan, refine, say what blocks, and plan again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hwm.errors import NoPlan, PlannerFailed
from hwm.planning.agenda import Agenda, agenda_for, moves_of, step_of, with_motion_plans
from hwm.planning.emptying import emptied_first
from hwm.planning.feedback import Blockage, Feedback
from hwm.planning.heaps import heap_of
from hwm.planning.invention import Inventor
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.ordering import begins_hemmed_in, in_a_handy_order
from hwm.planning.refinement import Refiner
from hwm.planning.repairs import Repairer
from hwm.planning.standing_rules import StandingRules
from hwm.sampling.counts import FEW, MANY, MULTITUDE
from hwm.skills.library import Skills
from hwm.symbolic.logic import State
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.order import order_check
from hwm.symbolic.planner import Planner, SymbolicPlanner
from hwm.symbolic.task import PddlTask, Plan
from hwm.world.binding import Binding
from hwm.world.breadth import Breadth
from hwm.world.relations import RELATIONS
from hwm.world.scene import Belief, Scene

_ROUNDS = 2 * MANY  # Plans that are tried in all.
_REPEATS = 1 + FEW  # Blockages of one move by the same things, after which other plans are taken not to help.
_PATIENCE = 2 * MULTITUDE  # Checks, after which the search goes on with moves of hwm's own allowed.
# Whether hwm may add moves that clear the way or are invented, and whether it may do harm that is not grave.
_STAGES = ((False, False), (True, False), (True, True))


@dataclass(frozen=True, eq=False)
class Decision:
    """An agenda that geometry agrees with, and what the planner was told to get it."""

    agenda: Agenda
    obstructions: tuple[Obstruction, ...]
    """Those that it was given, and those that it found."""


class Deliberator:
    """Asks the planner, refines its plan, and asks again with what blocked that."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        planner: SymbolicPlanner,
        refiner: Refiner,
        invents: bool = True,
        looks: bool = True,
    ) -> None:
        self._binding, self._scene, self._planner, self.refiner = binding, scene, planner, refiner
        self._skills, self.feedback = skills, Feedback(binding, scene, skills)
        self.repairer, self.rules = (
            Repairer(scene, skills, refiner, invents, looks),
            StandingRules(binding, scene),
        )
        self.blockages: list[Blockage] = []
        self.first_tried: Plan | None = None
        self._exited_early = False

    def decide(
        self,
        task: PddlTask,
        facts: State,
        belief: Belief,
        obstructions: Sequence[Obstruction] = (),
        plan: Plan | None = None,
        done: int = 0,
        planner: SymbolicPlanner | None = None,
        earlier: Sequence[MotionPlan | None] = (),
    ) -> Decision:
        """`plan` is tried before the planner is asked, and `earlier` motion plans first. Raises `NoPlan`."""
        attempt = partial(self._decide, task, facts, belief, obstructions, plan, done, planner, earlier)
        options, met = self.refiner.options, len(self.blockages)
        options.renew()
        errors: list[NoPlan] = []
        try:
            for improvises, bears_harm in _STAGES:
                found = self.blockages[met:]
                if errors and not (found and options.checker.collisions.enabled):
                    break
                if bears_harm and not any(blockage.cause == "harm" for blockage in found):
                    break
                if improvises and not (self.repairer.invents or bears_harm):
                    continue
                self.repairer.improvises, options.bears_harm = (
                    improvises and self.repairer.invents,
                    bears_harm,
                )
                try:
                    return self._with_and_without_moving_blockers(attempt)
                except NoPlan as error:
                    errors.append(error)
        finally:
            self.repairer.improvises, options.bears_harm = False, True
        raise _with_what_was_imagined(errors[0], [options.for_hand(hand).inventor for hand in belief.hands])

    def _with_and_without_moving_blockers(self, attempt: Callable[[Collection[str]], Decision]) -> Decision:
        self._exited_early = False
        try:
            return attempt(self.feedback.movable_blockers)
        except NoPlan:
            if not self._exited_early:
                raise
        # What was in the way cannot be moved after all, so look harder for a way round it.
        return attempt(())

    def _decide(
        self,
        task: PddlTask,
        facts: State,
        belief: Belief,
        obstructions: Sequence[Obstruction],
        plan: Plan | None,
        done: int,
        planner: SymbolicPlanner | None,
        earlier: Sequence[MotionPlan | None],
        movable_blockers: Collection[str],
    ) -> Decision:
        known, found, wishes = list(obstructions), list[Blockage](), list[Obstruction]()
        start = task if facts == task.init else task.with_init(facts)
        planner, rules, undecided = planner or self._planner, self.rules.at(facts), ""

        breadth, options = self.refiner.breadth, self.refiner.options
        impatient = options.checks + breadth.widened(_PATIENCE)

        def solve(more: Sequence[Obstruction] = ()) -> Plan:
            return planner.solve(start, [*rules, *known, *more])

        def solve_under(some_rules: Sequence[Obstruction]) -> Plan:
            return planner.solve(start, [*some_rules, *known])

        def reordered(plan: Plan) -> Plan:
            steps = agenda_for(self._binding, self._scene, self._skills, facts, belief, plan)
            return in_a_handy_order(
                self._scene, belief, steps, order_check(start, plan, [*rules, *known, *wishes])
            )

        # A user's planner or a language model is not asked twice for a matter of taste.
        has_a_say = isinstance(planner, Planner) and options.checker.collisions.enabled
        if (
            plan
            and done
            and has_a_say
            and begins_hemmed_in(self._scene, belief, self.feedback.moves_of(plan[0]))
        ):
            plan = reordered(plan)
        for _ in range(breadth.widened(_ROUNDS)):
            try:
                if plan is None:
                    plan = solve()
                    if has_a_say:
                        plan, wishes = emptied_first(
                            self._scene, self.feedback, self._binding.facts(facts), plan, solve
                        )
                        plan = reordered(plan)
            except NoPlan as error:
                if found:
                    break
                refusal = self.rules.refusal(facts, solve_under)
                raise refusal or error from None
            except PlannerFailed as error:
                if not found:
                    raise
                undecided = f"The search for a way round it was given up: {error.message.rstrip('.')}."
                break
            self.first_tried = plan if self.first_tried is None else self.first_tried
            agenda = agenda_for(self._binding, self._scene, self._skills, facts, belief, plan)
            moves = moves_of(agenda)
            hints = [
                r if r and r.move.subject == m.subject and r.move.target == m.target else None
                for r, m in zip(earlier, moves, strict=False)
            ]
            # A heap is in its best order already, so no other plan would get into it.
            heap = heap_of(self._scene, belief, moves) if has_a_say and self.repairer.invents else ()
            agenda, refinement = self.repairer.refine(
                belief, agenda, hints, set(movable_blockers) - set(heap)
            )
            refined = with_motion_plans(agenda, refinement.motion_plans, done)
            blockage, then = self._first_unclaimed(refined, belief, done), belief
            if blockage is not None and blockage.unclaimed is not None:
                step = blockage.step - done - 1
                if mended := self.repairer.with_moves_for(
                    belief, refined, step, blockage.unclaimed, blockage.state
                ):
                    return Decision(mended, (*known, *wishes))
            if blockage is None and (dead_end := refinement.dead_end) is not None:
                step, then = step_of(agenda, dead_end.index), dead_end.state
                self._exited_early |= dead_end.is_left_to_the_planner(movable_blockers)
                blockage = self.feedback.explain(done + step + 1, agenda[step].subgoal, dead_end)
            if blockage is None:
                return Decision(refined, (*known, *wishes))
            found.append(blockage)
            self.blockages.append(blockage)
            fresh = [o for o in self.feedback.obstructions(blockage, then, belief) if o not in known]
            same = [
                b
                for b in found
                if (b.move, b.blockers, b.unclaimed) == (blockage.move, blockage.blockers, blockage.unclaimed)
            ]
            if not options.checker.collisions.enabled or len(same) >= breadth.widened(_REPEATS):
                break
            if options.checks > impatient and not self.repairer.improvises:
                break
            # If the planner found a way round what it was told, and that failed too, the action itself goes.
            action = blockage.subgoal.action
            fresh = fresh or [Obstruction(frozenset([action] if action else []), frozenset())]
            known += [replace(each, reason=str(blockage).partition(": ")[2]) for each in fresh]
            plan, earlier = None, list(refinement.motion_plans)
        raise _no_plan(found, self.refiner.options.has_sampler, undecided, breadth)

    def _first_unclaimed(self, agenda: Agenda, state: Belief, done: int) -> Blockage | None:
        """Among the steps that could be imagined."""
        for step, entry in enumerate(agenda, done + 1):
            if len(entry.motion_plans) < len(entry.subgoal.moves):
                break
            state = entry.motion_plans[-1].end if entry.motion_plans else state
            if blockage := self.feedback.unclaimed(step, entry.subgoal, state):
                return blockage
        return None


def _with_what_was_imagined(error: NoPlan, inventors: Sequence[Inventor]) -> NoPlan:
    """The error, and that no move could be invented either, with the chief fault of those that would have done."""
    if not (rollouts := sum(inventor.rollouts for inventor in inventors)):
        return error
    note = f"No move was invented either, in {rollouts} rollouts."
    for fault, _ in sum((inventor.faults for inventor in inventors), Counter[str]()).most_common(1):
        note += f" A stroke would do, but {fault}."
    return NoPlan(f"{error.message}\n  {note}", kind=error.kind, objects=error.objects)


def _no_plan(found: Sequence[Blockage], has_sampler: bool, undecided: str, breadth: Breadth) -> NoPlan:
    """The error after every plan that was tried has met one of the blockages `found`."""
    # If nothing was in the way of the first plan, the others were only tries to get round its fault.
    chief = next((each for each in found[::-1] if each.reason), found[-1 if found[0].blockers else 0])
    others = list(dict.fromkeys(str(blockage) for blockage in found if blockage is not chief))[-3:]
    when = "After" if chief is found[0] else "Before"
    lines = [
        f"No feasible plan was found: {chief}.",
        *(f"{when} that: {text}." for text in others if text != str(chief)),
    ]
    way_out = "Move or resize what is named."
    if chief.reason is not None:
        way_out = chief.reason.way_out
    elif chief.move is None:
        way_out = (
            "Let the action also move the thing, give a skill that does it (`skills=`), or leave it unbound."
        )
    elif chief.cause == "no-pose" and (own := [f for f in chief.move.effects if f.relation not in RELATIONS]):
        way_out = (
            f"If few poses pass '{own[0].relation}', give it better ones with `hwm.Relation(..., propose=f)`."
        )
    elif chief.blockers and chief.blockers != (chief.move.target,):
        way_out = "Move what is in the way, or give the domain an action that does."
    elif chief.move.releases and chief.cause == "collision":
        way_out = f"No grasp of {chief.move.subject} that was tried fits there. Make more room for the hand."
    lines += [undecided] * bool(undecided) + [f"{way_out} Plans tried: {len(found)}."]
    if not all(blockage.is_proved for blockage in found):
        lines.append(breadth.advice)
    if chief.sources and not has_sampler and not chief.blockers and chief.reason is None:
        lines.append(
            "The predictor may be at fault: `--predictor auto` would fall back on the geometric sampler."
        )
    return NoPlan("\n  ".join(lines), kind=chief.cause, objects=chief.objects)
