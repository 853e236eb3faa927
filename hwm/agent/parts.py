"""What an agent is made of, and putting its options and its fast loop together for each arm."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hwm.agent.eyes import Eyes
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Journal
from hwm.agent.scouting import Scout
from hwm.agent.several_arms import SeveralArms
from hwm.agent.slow import Foresight
from hwm.agent.state import Perception
from hwm.agent.switchboard import Switchboard
from hwm.agent.tracking import Tracker
from hwm.motion.control import Controller
from hwm.planning.candidates import Ranking, likely_and_near
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.hand_choice import HandChoice
from hwm.planning.invention import BLIND, Invention
from hwm.planning.options import Options
from hwm.skills.library import Skills
from hwm.symbolic.planner import SymbolicPlanner
from hwm.world.binding import Binding
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import OutcomeModel, Predictor
from hwm.world.protocols import Environment, Twin
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene


@dataclass(frozen=True, eq=False)
class Parts:
    """What an agent is made of. Swapping one is how to extend hwm, or to run an ablation."""

    planner: SymbolicPlanner
    predictors: Sequence[Predictor]
    controller: Controller
    perception: Perception
    foresight: Foresight
    skills: Skills
    ranking: Ranking = likely_and_near
    open_loop: bool = False
    geometric_feedback: bool = True
    outcomes: OutcomeModel | None = None
    fast: type[FastLoop] = FastLoop
    visits: float = 5
    """Tries of one step from one state, before the agent admits that it is going round in circles."""
    breadth: Breadth = USUAL_BREADTH
    invents: bool = True
    invention: Invention = BLIND
    learns: bool = True
    """Whether it corrects its belief about physics."""
    works_at_once: bool = True
    """Whether several arms take steps at the same time, where those do not depend on each other."""


def options_of(
    binding: Binding, scene: Scene, twin: Twin, parts: Parts, check_in: Callable[[], None]
) -> Options:
    regions = [fact.args[0] for fact in binding.observable_facts if fact.relation == "base-in"]

    def of_one_arm(own: Scene, lead: Options | None) -> Options:
        collisions = CollisionChecker(own, twin, parts.geometric_feedback, parts.breadth)
        checker = FeasibilityChecker(
            own, parts.skills, collisions, binding.relations, outcomes=parts.outcomes
        )
        searching = parts.predictors, parts.ranking, check_in, parts.breadth, parts.invention
        return Options(own, parts.skills, checker, *searching, regions, lead)

    return HandChoice(scene, parts.skills, of_one_arm) if scene.robot.arms else of_one_arm(scene, None)


def fast_loop_of(
    scene: Scene,
    environment: Environment,
    parts: Parts,
    options: Options,
    rng: np.random.Generator,
    told: Callable[[str], Fact | None],
    journal: Journal,
) -> FastLoop:
    """`told` gives the fact that the task has about where a thing is."""
    eyes = Eyes(scene, parts.perception, journal)

    def of_one_arm(own: Scene, line: Environment, first: FastLoop | None) -> FastLoop:
        def look(expected: Belief) -> Belief:
            return eyes.look(own, line.observe(), expected)

        arm = options.for_hand(own.robot.hand)
        # A controller remembers its last plan, so each arm has one of its own.
        controller = parts.controller if first is None else copy.copy(parts.controller)
        tracker = Tracker(
            own,
            line,
            controller,
            arm.checker.collisions,
            not parts.open_loop,
            first.tracker if first else None,
        )
        loop = parts.fast(own, tracker, look, rng)
        loop.scout = None if arm.stances is None else Scout(own, arm.stances, told)
        return loop

    if not scene.robot.arms:
        return of_one_arm(scene, environment, None)
    switchboard, loops = Switchboard(scene, environment), dict[str, FastLoop]()
    for hand in scene.robot.arms:
        loops[hand] = of_one_arm(
            scene.for_hand(hand), switchboard.line(hand), next(iter(loops.values()), None)
        )
    return SeveralArms(scene, switchboard, loops)
