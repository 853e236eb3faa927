"""How likely a refined plan is to work, and what would make it likelier.

The world model forecasts each move's chance without noise. Noise and tight fits add a hazard: the chance that the
run ends there, whatever the agent does to recover. That is a logistic function, fitted on executed episodes.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwm.errors import HwmError
from hwm.files.bundled import bundled_folder
from hwm.geometry.pose import Array
from hwm.planning.agenda import Agenda
from hwm.planning.motion_plan import MotionPlan
from hwm.world.scene import Scene, bounds, cavity_frame
from hwm.world.subgoal import Move
from hwm.world.supports import PAD_SLACK

CALIBRATION_FORMAT = 1
_AMPLE = 0.04  # [m] of room, beyond which more makes no difference.
_WORTH_NAMING = 0.9  # Below this probability, the weakest step is named.
_WORTHWHILE = 0.05  # The share of the risk that a remedy must remove to be named.


@dataclass(frozen=True)
class Conditions:
    """The settings that bear on success."""

    action_noise: float = 0.0
    depth_noise: float = 0.0
    control_hz: int = 20
    open_loop: bool = False


@dataclass(frozen=True)
class Geometry:
    """The geometric features of one move that bear on its success.

    The defaults stand for a move that could not be refined.
    """

    releases: bool = False
    shifts: bool = False
    """Whether the hand moves something that it does not hold: a drawer, a door, or what it pushes."""
    clearance: float = _AMPLE / 2
    """Between the robot and anything but the subject, in [m]."""
    leeway: float = _AMPLE / 2
    """How far off the subject may be set down and still count, or stay, in [m]."""
    slenderness: float = 1.0
    """The subject's height over its least width."""
    width: float = 0.04
    """The subject's least width, in [m]."""


@dataclass(frozen=True)
class Confidence:
    """A plan's probability of success, step by step, with advice on how to raise it."""

    actions: tuple[str, ...]
    steps: tuple[float, ...]
    """For each step, the probability that it gets done if those before it did."""
    advice: tuple[str, ...] = ()
    """What would help, the most helpful first."""
    caveats: tuple[str, ...] = ()
    """What there is in this run that the model was not fitted on."""

    @property
    def probability(self) -> float:
        return math.prod(self.steps)

    @property
    def weakest(self) -> int:
        """The index of the least likely step."""
        return self.steps.index(min(self.steps))

    def __str__(self) -> str:
        text = f"Probability of success: {min(self.probability, 0.999):.3f}"
        if self.probability < _WORTH_NAMING:
            weak = self.weakest
            text += f"; the weakest is step {weak + 1}, {self.actions[weak]}, at {self.steps[weak]:.3f}"
        return text + (f" (not calibrated for {', '.join(self.caveats)})." if self.caveats else ".")


class LowConfidence(HwmError):
    """The run was not started, because its plan is less likely to succeed than `min_confidence` asks."""

    kind = "low-confidence"

    def __init__(self, confidence: Confidence, least: float, objects: Sequence[str]) -> None:
        weak = confidence.weakest
        lines = [
            f"Not started: the plan's probability of success is {confidence.probability:.3f}, "
            f"and {least:g} was asked for.",
            f"The weakest is step {weak + 1}, {confidence.actions[weak]}, at {confidence.steps[weak]:.3f}.",
            *(f"It would help to {advice}." for advice in confidence.advice),
        ]
        if not confidence.advice:
            lines.append("No one change would help much. Shorten the task, or lower --min-confidence.")
        super().__init__("\n  ".join(lines), objects=objects)


def features(geometry: Geometry, conditions: Conditions) -> dict[str, float]:
    """Return the inputs of the hazard model for one move, by name.

    Each grows with the risk, so that weights can be held positive and no advice points the wrong way.
    """
    place, blind = float(geometry.releases), float(conditions.open_loop)
    # The servo cancels a drift at each new joint target, so what is left of it falls with the rate.
    shake = conditions.action_noise * math.sqrt(20 / conditions.control_hz)
    action, depth = math.log1p(shake / 0.004), math.log1p(conditions.depth_noise / 0.008)
    cramped = 1 - min(max(geometry.clearance, 0.0), _AMPLE) / _AMPLE
    leeway = min(max(geometry.leeway, 0.0), _AMPLE) + 0.002
    return {
        "place": place,
        "handle or push": float(geometry.shifts),
        "open loop": blind,
        "open loop, place": blind * place,
        "slow rate": float(conditions.action_noise > 0) * math.log(120 / conditions.control_hz),
        "strong depth noise": math.log1p(max(0.0, conditions.depth_noise - 0.005) / 0.002),
        "strong action noise": math.log1p(max(0.0, shake - 0.006) / 0.002),
        # Steep at first, so that what noisy episodes teach is not charged to a run without noise.
        "any noise": math.log1p((shake + conditions.depth_noise / 4) / 0.001),
        "action noise": action,
        "action noise, squared": action**2 / 3,
        "action noise, slow rate": math.log1p(conditions.action_noise * 20 / conditions.control_hz / 0.004),
        "action noise, open loop": action * blind,
        "action noise, cramped": action * cramped,
        "action noise over leeway": place * math.log1p(shake / leeway),
        "depth noise": depth,
        "depth noise, squared": depth**2,
        "depth noise, open loop": depth * blind,
        "depth noise, closed loop": depth * (1 - blind),  # Each look is a chance to be misled.
        "depth noise over leeway": place * math.log1p(conditions.depth_noise / leeway),
        "cramped": cramped,
        "little leeway": place * math.log((_AMPLE + 0.002) / leeway),
        "slender": math.log(min(max(geometry.slenderness, 1.0), 5.0)),
        "narrow": math.log(0.07 / min(max(geometry.width, 0.02), 0.07)),
    }


def geometry_of(scene: Scene, motion_plan: MotionPlan) -> Geometry:
    """Measure the features of a refined move."""
    move, end = motion_plan.move, motion_plan.end
    if move.subject not in scene.movable:
        return Geometry(*_manner(move), motion_plan.clearance, _AMPLE, width=0.07)
    low, high = bounds(scene, end, move.subject)
    width = float(min(end.shape(scene, move.subject).size[:2]))
    return Geometry(
        *_manner(move),
        motion_plan.clearance,
        _leeway(scene, motion_plan),
        float(high[2] - low[2]) / width,
        width,
    )


def _manner(move: Move) -> tuple[bool, bool]:
    """Return `Geometry`'s `releases` and `shifts` for a move."""
    return move.releases, bool(move.effects) and not move.takes and not move.releases


def _leeway(scene: Scene, motion_plan: MotionPlan) -> float:
    """Return how far off a move's subject may be set down and still count, or stay, in [m]."""
    move, end = motion_plan.move, motion_plan.end
    if move.target is None or move.target in scene.grounds:
        return _AMPLE
    target, frame = end.shape(scene, move.target), end.poses[move.target]
    if move.relation == "in" and target.cavity is not None:
        low, high = bounds(scene, end, move.subject, cavity_frame(scene, end, move.target))
        # A wall guides in what comes down a little beside it.
        return float((target.cavity.size / 2 - np.maximum(-low, high))[:2].min()) + 2 * PAD_SLACK
    if target.flat:
        low, high = bounds(scene, end, move.subject, frame)
        larger = ((high - low) > target.size)[:2].any()
        room = float((target.size / 2 - np.maximum(-low, high))[:2].min())
        return 2 * PAD_SLACK if larger else room + PAD_SLACK
    low, high = bounds(scene, end, move.target, frame)
    flat = np.argsort(np.abs(frame.rotation[2]))[:2]
    return float(((high - low) / 2 - np.abs(frame.local(end.poses[move.subject].position)))[flat].min())


@dataclass(frozen=True, eq=False)
class Calibration:
    """The fitted logistic model that gives a move's hazard from its `features`."""

    bias: float
    weights: Mapping[str, float]

    @staticmethod
    def shipped() -> Calibration:
        document = json.loads((bundled_folder("assets") / "calibration.json").read_text())
        assert document["format"] == CALIBRATION_FORMAT
        return Calibration(document["bias"], document["weights"])

    def hazard(self, geometry: Geometry, conditions: Conditions) -> float:
        """Return the probability that the run ends at this move."""
        values = features(geometry, conditions)
        logit = self.bias + sum(weight * values[name] for name, weight in self.weights.items())
        return 0.5 + 0.5 * math.tanh(logit / 2)

    def steps(self, steps: Sequence[Sequence[Geometry]], conditions: Conditions) -> Array:
        """Return for each step the probability that none of its moves ends the run."""
        return np.array([math.prod(1 - self.hazard(move, conditions) for move in step) for step in steps])


class Assessor:
    """Estimates how likely a move or a whole plan is to succeed, in one scene and under one run's conditions."""

    def __init__(
        self, scene: Scene, conditions: Conditions, calibration: Calibration, caveats: Sequence[str] = ()
    ) -> None:
        self._scene, self._conditions, self._calibration = scene, conditions, calibration
        self._caveats = caveats

    def risk(self, motion_plan: MotionPlan) -> float:
        """Return the probability that a move fails, from its hazard and its forecast.

        The slow loop scores by it.
        """
        hazard = self._calibration.hazard(geometry_of(self._scene, motion_plan), self._conditions)
        return 1 - (1 - hazard) * self._survival(motion_plan)

    def _survival(self, motion_plan: MotionPlan) -> float:
        """Return the world model's chance that a move succeeds. A closed loop gets two independent tries."""
        # After an invented move that has failed, things seldom lie as they did.
        tries = 1 if self._conditions.open_loop or motion_plan.move.is_in_strokes else 2
        return 1 - (1 - (1.0 if motion_plan.chance is None else motion_plan.chance)) ** tries

    def assess(self, agenda: Agenda) -> Confidence:
        """Return the agenda's probability of success, and the changes that would raise it most."""
        steps = geometries_of(self._scene, agenda)
        forecast = np.array([math.prod(map(self._survival, entry.motion_plans)) for entry in agenda])
        chances = self._calibration.steps(steps, self._conditions) * forecast
        caveats = [*self._caveats] + [
            f"the steps from {number} on, which need something that is not yet in view"
            for number, entry in enumerate(agenda, 1)
            if len(entry.motion_plans) < len(entry.subgoal.moves)
        ][:1]
        helped = [
            (float((self._calibration.steps(changed, conditions) * forecast).prod()), text)
            for text, changed, conditions in self._remedies(agenda, steps, chances)
        ]
        enough = chances.prod() + max(0.005, _WORTHWHILE * (1 - chances.prod()))
        advice = [
            f"{text}, for a probability of {min(chance, 0.99):.2f}"
            for chance, text in sorted(helped, reverse=True)
            if chance > enough
        ]
        actions = tuple(str(entry.subgoal) for entry in agenda)
        return Confidence(actions, tuple(map(float, chances)), tuple(advice[:3]), tuple(caveats))

    def _remedies(
        self, agenda: Agenda, steps: list[list[Geometry]], chances: Array
    ) -> Iterator[tuple[str, list[list[Geometry]], Conditions]]:
        """Yield each single change that might help: its wording, and the steps and conditions after it."""
        now = self._conditions
        yield "drop --open-loop", steps, replace(now, open_loop=False)
        yield "raise --control-hz to 120", steps, replace(now, control_hz=120)
        yield "halve the action noise", steps, replace(now, action_noise=now.action_noise / 2)
        yield "halve the depth noise", steps, replace(now, depth_noise=now.depth_noise / 2)
        weak = int(chances.argmin()) if len(chances) else None
        if weak is None or not steps[weak]:
            return
        move = agenda[weak].subgoal.moves[-1]
        roomy = [replace(geometry, clearance=_AMPLE) for geometry in steps[weak]]
        yield (
            f"clear the room about {move.target or move.subject}",
            [*steps[:weak], roomy, *steps[weak + 1 :]],
            now,
        )
        lenient = [replace(geometry, leeway=_AMPLE) for geometry in steps[weak]]
        yield f"make {move.target} larger", [*steps[:weak], lenient, *steps[weak + 1 :]], now


def geometries_of(scene: Scene, agenda: Agenda) -> list[list[Geometry]]:
    """Return the features of each move of each step. A move that is not yet refined gets the defaults."""
    return [
        [geometry_of(scene, motion_plan) for motion_plan in entry.motion_plans]
        + [Geometry(*_manner(move)) for move in entry.subgoal.moves[len(entry.motion_plans) :]]
        for entry in agenda
    ]
