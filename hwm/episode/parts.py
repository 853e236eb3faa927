"""From the names in `Settings` to the parts of an agent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hwm.agent.agent import Parts
from hwm.agent.slow import Foresight, default_utility
from hwm.agent.state import Perception
from hwm.episode.calibration import assessor_for
from hwm.episode.settings import MAX_LOOPS, Settings
from hwm.keyframes.sampler import samplers
from hwm.motion.control import Controller
from hwm.motion.mpc import QpController
from hwm.motion.mppi import MppiController
from hwm.perception.estimator import DepthPerception, StatePerception
from hwm.skills.library import Skills
from hwm.skills.skill import Skill
from hwm.symbolic.planner import SymbolicPlanner, planner_of
from hwm.world.keyframe import Candidate, Predictor
from hwm.world.scene import Belief, Scene, WorldState
from hwm.world.subgoal import Move

_USUAL_LOOPS = 3


def build_parts(
    settings: Settings, scene: Scene, truth: Callable[[], WorldState], rng: np.random.Generator
) -> tuple[Parts, str | None]:
    """The parts, and the hash of the model if one is used. Only `perception="state"` is given `truth`."""
    skills = Skills(settings.skills)
    predictors, model_hash = _predictors(settings, skills)
    risk = assessor_for(scene, settings).risk
    parts = Parts(
        planner_for(settings),
        predictors,
        _controller(settings.controller, rng),
        _perception(settings.perception, truth),
        Foresight(risk, settings.lookahead, settings.plan_every, settings.utility or default_utility),
        skills,
        open_loop=settings.open_loop,
        geometric_feedback=settings.geometric_feedback,
    )
    return parts, model_hash


def planner_for(settings: Settings) -> SymbolicPlanner:
    return planner_of(settings.planner, min(60.0, settings.timeout or 60.0))


@dataclass(frozen=True)
class _NotFor:
    """The shipped weights know hwm's skills, and not a user's that goes by the same name."""

    predictor: Predictor
    own: Sequence[Skill]
    skills: Skills
    source = "learned"

    def predict(self, scene: Scene, belief: Belief, move: Move) -> Sequence[Candidate]:
        return [] if self.skills.of(move) in self.own else self.predictor.predict(scene, belief, move)


def _predictors(settings: Settings, skills: Skills) -> tuple[list[Predictor], str | None]:
    if not isinstance(settings.predictor, str):
        return [settings.predictor], None
    if settings.predictor == "sampled":
        return [*samplers(skills)], None
    # Importing torch takes longer than many a run.
    from hwm.keyframes.weights import load_model

    model = load_model(settings.model, "learned" if settings.predictor == "auto" else settings.predictor)
    depths = [settings.loops] if settings.loops else [_USUAL_LOOPS, MAX_LOOPS]
    predictors: list[Predictor] = [model.predictor(loops, skills=skills) for loops in depths]
    if settings.predictor != "auto":  # Geometry is a better last resort than what the network doubts.
        predictors.append(model.predictor(depths[-1], unlikely=True, skills=skills))
    if settings.model is None and settings.skills:
        predictors = [_NotFor(each, settings.skills, skills) for each in predictors]
    return [*predictors, *(samplers(skills) if settings.predictor == "auto" else ())], model.hash


def _controller(choice: str | Controller, rng: np.random.Generator) -> Controller:
    if not isinstance(choice, str):
        return choice
    return QpController() if choice == "qp" else MppiController(rng)


def _perception(choice: str | Perception, truth: Callable[[], WorldState]) -> Perception:
    if not isinstance(choice, str):
        return choice
    if choice == "rgbd":
        from hwm.perception.segmentation import segment

        return DepthPerception(segment)
    return StatePerception(truth) if choice == "state" else DepthPerception()
