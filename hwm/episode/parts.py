"""From the names in `Settings` to the parts of an agent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hwm.agent.parts import Parts
from hwm.agent.slow import Foresight, default_utility
from hwm.agent.state import Perception
from hwm.episode.calibration import assessor_for
from hwm.episode.settings import Settings
from hwm.keyframes.sampler import samplers
from hwm.motion.control import Controller
from hwm.motion.mpc import QpController
from hwm.motion.mppi import MppiController
from hwm.perception.estimator import DepthPerception, StatePerception
from hwm.perception.segmentation import segment
from hwm.perception.vision_model import load_vision_model
from hwm.planning.invention import Invention
from hwm.skills.library import Skills
from hwm.skills.skill import Skill
from hwm.symbolic.planner import SymbolicPlanner, planner_of
from hwm.world.keyframe import Candidate, Keyframe, Outcome, OutcomeModel, Predictor
from hwm.world.scene import Belief, Scene, WorldState
from hwm.world.subgoal import Move

if TYPE_CHECKING:
    from hwm.keyframes.weights import Model


def build_parts(
    settings: Settings, scene: Scene, truth: Callable[[], WorldState], rng: np.random.Generator
) -> tuple[Parts, str | None]:
    """Return the agent's parts for these settings, and the hash of the weights if any are used.

    Only `perception="state"` is given `truth`.
    """
    skills = Skills(settings.skills)
    model = _model(settings)
    predictors, outcomes = _predictors(settings, skills, model)
    risk = assessor_for(scene, settings).risk
    parts = Parts(
        planner_for(settings),
        predictors,
        _controller(settings.controller, rng),
        _perception(settings, truth),
        Foresight(risk, settings.lookahead, settings.plan_every, settings.utility or default_utility),
        skills,
        open_loop=settings.open_loop,
        geometric_feedback=settings.geometric_feedback,
        invents=settings.invention,
        invention=Invention(model.strokes(settings.loops) if model else None),
        outcomes=outcomes,
        breadth=settings.breadth,
    )
    return parts, model.hash if model else None


def planner_for(settings: Settings) -> SymbolicPlanner:
    return planner_of(settings.planner, min(60.0, settings.timeout or 60.0))


@dataclass(frozen=True)
class _NotFor:
    """Wraps a shipped predictor or outcome model, so that it gives nothing for moves of the user's `own` skills.

    The weights know hwm's skills, and not a user's of the same name.
    """

    model: Any
    own: Sequence[Skill]

    @property
    def source(self) -> str:
        return getattr(self.model, "source", "")

    @property
    def searches(self) -> bool:
        return getattr(self.model, "searches", False)

    def predict(self, scene: Scene, belief: Belief, move: Move) -> Sequence[Candidate]:
        return self.model.predict(scene, belief, move) if self._knows(move) else []

    def outcomes(
        self, scene: Scene, belief: Belief, move: Move, ways: Sequence[Sequence[Keyframe]]
    ) -> Sequence[Outcome] | None:
        return self.model.outcomes(scene, belief, move, ways) if self._knows(move) else None

    def _knows(self, move: Move) -> bool:
        return Skills(self.own).of(move) not in self.own


def _model(settings: Settings) -> Model | None:
    """The sampler and a user's predictor have none, unless `settings.model` is given."""
    choice = settings.predictor
    is_own = not isinstance(choice, str) or choice == "sampled"
    if is_own and settings.model is None:
        return None
    # Importing torch takes longer than many a run.
    from hwm.keyframes.weights import load_model

    return load_model(settings.model, None if is_own else "learned" if choice == "auto" else str(choice))


def _predictors(
    settings: Settings, skills: Skills, model: Model | None
) -> tuple[list[Predictor], OutcomeModel | None]:
    """Return the predictors in the order in which they are asked, and the outcome model."""
    choice = settings.predictor
    if not isinstance(choice, str):
        return [choice], model.contact if model else None
    if model is None or choice == "sampled":
        return [*samplers(skills)], model.contact if model else None
    # Geometry is a better last resort than what the network doubts.
    predictors = model.predictors(settings.loops, skills, doubted=choice != "auto")
    outcomes: OutcomeModel | None = model.contact
    if settings.model is None and settings.skills:
        predictors = [_NotFor(each, settings.skills) for each in predictors]
        outcomes = None if outcomes is None else _NotFor(outcomes, settings.skills)
    return [*predictors, *(samplers(skills) if choice == "auto" else ())], outcomes


def _controller(choice: str | Controller, rng: np.random.Generator) -> Controller:
    if not isinstance(choice, str):
        return choice
    return QpController() if choice == "qp" else MppiController(rng)


def _perception(settings: Settings, truth: Callable[[], WorldState]) -> Perception:
    if not isinstance(choice := settings.perception, str | None):
        return choice
    if choice == "rgbd":
        namer = None if settings.vision_model is None else load_vision_model(str(settings.vision_model))
        return DepthPerception(partial(segment, namer=namer))
    return StatePerception(truth) if choice == "state" else DepthPerception()
