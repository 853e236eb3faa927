"""The keyframe optimiser: it draws strokes, rolls them out, varies the best, and keeps what works under noise."""

from __future__ import annotations

import math
from bisect import insort
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Pose
from hwm.imagination.candidates import Arm, Candidates, Progress, Timed
from hwm.imagination.draws import Draws
from hwm.imagination.flight import best_release
from hwm.imagination.guidance import StrokeModel
from hwm.imagination.harm import foreseen_harm
from hwm.imagination.objectives import UNMET, Objective, into_reach
from hwm.imagination.particles import POSE_ERROR, perturbed
from hwm.imagination.restless import restless
from hwm.imagination.room import Room
from hwm.imagination.strokes import Stroke
from hwm.world.keyframe import displaced
from hwm.world.protocols import Twin
from hwm.world.rollouts import HandMotion, Rollout
from hwm.world.scene import Belief, Scene


class _Pace(NamedTuple):
    """How many rollouts a search spends in the hope of something better than it has."""

    patience: int
    """After so many, a stroke that does most of the work is taken. It takes more to take less."""
    polishing: int
    """In so many, a gentler stroke is sought after one that works but is hard or fast."""


_UNAIDED = _Pace(40, 16)
_GUIDED = _Pace(6, 0)  # The guide has looked at a thousand for each, and puts the gentler first.
_PARENTS = 5  # The best, of which the better are varied more often.
_REPEATS = 3  # Rollouts under noise that a stroke must pass as well.
SURE = (_REPEATS + 3 / 2) / (_REPEATS + 2)
"""The chance of a stroke that has passed them all."""
_SPEED_ERRORS = (-0.03, 0.03, -0.01)  # In each, as shares of the speed.
_CONTACT_SHARE = 0.2  # Of those, for a stroke that lets nothing fly: a millimetre in a usual one.
_BRISK = 0.3  # [m/s] from which things go on by themselves when the hand stops.
_STALLED = 0.4  # The share of its budget without a gain, after which a search is given up.
# States that meet the objective and will not do, after which the fault is taken to lie elsewhere.
_REFUSALS = 6
_WORTH = 0.003  # [m] that a stroke must gain at least.
_OVERSHOOT = 0.45  # Of the guardrail's force, by which a force may pass that at which the hand gives way.
_CAUTION = 0.8  # Of that force, which no rollout may pass. A look is not exact.
_IMPACT_SHARE = 0.95  # The same for the speed of an impact.
# What things cost beside the distance that is left, in [m].
_ON_THE_WAY = 0.4  # The share of the distance that is taken at the stroke's end, before things fall back.
_HARM = 0.3
_RESTLESS = 0.02
_EFFORT = 0.002  # For each m/s and each metre, so that of two strokes that work the gentler is taken.
_FIRM = 20.0  # [N] that count as much.


@dataclass(frozen=True, eq=False)
class Search:
    """What a stroke is sought for, and what it is tried with."""

    scene: Scene
    twin: Twin
    arm: Arm
    state: Belief
    objective: Objective
    lets_go: bool = False
    """Whether what is held is to be let go."""
    will_do: Callable[[Belief], bool] = lambda end: True
    """It has the last word on a state in which the objective is met."""
    proven: Stroke | None = None
    """One that has met it in every rollout under noise, from a state as good as this. One more rollout will do."""
    jostled: Collection[str] = ()
    """What may be moved besides the objective's things, as a heap may."""


@dataclass(eq=False)
class Attempted:
    """A stroke that has been rolled out."""

    stroke: Stroke
    rollout: Rollout
    cost: float
    """How promising it is, with what it does on the way and what speaks against it."""
    left: float
    """The objective's cost once all is at rest."""
    is_sound: bool
    """It does no harm, and keeps the guardrails."""
    is_done: bool
    """It meets the objective."""
    may_be_done: bool = False
    """It does so in some of its rollouts, as where that hangs on what is not known."""
    chance: float | None = None
    """The share of its rollouts under noise that did as well, once those have been made."""
    drawn: Stroke | None = None
    """The stroke as it was first thought of, before it was fitted in among the bodies."""


class Optimiser:
    """Searches for one stroke towards an objective, from one state."""

    def __init__(
        self,
        search: Search,
        rng: np.random.Generator,
        model: StrokeModel | None = None,
        check_in: Callable[[], None] = lambda: None,
    ) -> None:
        """Without a `model` the search is blind. `check_in` may raise to abort."""
        scene, state, objective = search.scene, search.state, search.objective
        self.search, self._rng = search, rng
        self._scene, self._state, self._objective = scene, state, objective
        self.room = Room(scene, state, objective.things)
        self.draws = Draws(self.room, objective, rng, search.lets_go)
        guide = None if model is None else partial(model.guide, self.room, objective, self.draws, rng)
        self.candidates = Candidates(self.room, search.arm, self.draws, rng, self._progress, guide, check_in)
        self._pace = _UNAIDED if model is None else _GUIDED
        limit = scene.guardrails.contact_force
        self._most_force = min(self.room.presses + _OVERSHOOT * limit, _CAUTION * limit)
        # An objective may seem to be met in a state that will not do. Another such state is then sought.
        self.before = max(objective.cost(state), UNMET)
        self._meant = {*objective.things, *search.jostled, *filter(None, [state.held])}
        self._restless: set[str] | None = None
        self.tried: list[Attempted] = []
        """The most promising first."""
        self.rollouts = self._refusals = 0
        self.faults: Counter[str] = Counter()
        """Why strokes that would have met the objective could not be taken."""

    def best(self, budget: int, seeds: Sequence[Stroke] = ()) -> Attempted | None:
        """A stroke that meets the objective, or else one that gains on it. `seeds` are tried first."""
        polished, least, gained = None, self.before, 0
        for attempted in map(self._try, self.candidates.after(seeds)):
            # A seed was found with more patience than there is now.
            patience = self._pace.patience if len(self.tried) > len(seeds) else 0
            if patience and self.draws.lead_out_of_reach:  # No second stroke could follow.
                patience = budget // 2
            if attempted.is_done and patience and polished is None and not self.is_gentle(attempted):
                polished = self.rollouts + self._pace.polishing
            if polished is not None and self.rollouts < min(polished, budget):
                continue
            if (found := self._confirmed(self._enough(patience, budget))) is not None:
                return found
            if attempted.cost < least - _WORTH:
                least, gained = attempted.cost, self.rollouts
            if self.rollouts >= min(budget, gained + budget * _STALLED) or self._refusals >= _REFUSALS:
                break
        return self._confirmed(self._enough(0, 0))

    def explore(self, count: int) -> None:
        """Roll strokes out until `count` have been tried, whatever comes of them, and vet those that work."""
        for timed in islice(self.candidates.after(()), max(0, count - len(self.tried))):
            self._try(timed)
        for attempted in self.tried:
            if attempted.is_done and attempted.chance is None:
                self._vetted(attempted)

    def is_gentle(self, attempted: Attempted) -> bool:
        presses = attempted.rollout.force > (self.room.presses + self._most_force) / 2
        return not presses and attempted.stroke.speed < _BRISK

    def _enough(self, patience: int, budget: int) -> float:
        """The cost at which a stroke that does not finish the work is taken. It rises as the search goes on."""
        if self.search.lets_go or self.rollouts < patience:
            return -math.inf
        spent = min(1.0, (self.rollouts - patience) / max(1, budget - patience))
        return min(self.before * (0.6 + 0.4 * math.sqrt(spent)), self.before - _WORTH)

    def _progress(self) -> Progress:
        parents = [each.stroke for each in self.tried[:_PARENTS] if each.cost < self.before - _WORTH / 10]
        return Progress(self.rollouts, [each.stroke for each in self.tried], parents)

    def _try(self, timed: Timed) -> Attempted:
        attempted = self.attempt(timed.stroke, timed.motion)
        attempted.drawn = timed.drawn
        insort(self.tried, attempted, key=lambda each: each.cost)
        return attempted

    def _confirmed(self, enough: float) -> Attempted | None:
        """The best so far if it is done or has a cost under `enough`, and stands up to every further test."""
        while True:
            self.tried.sort(key=lambda each: each.cost)
            usable = (each for each in self.tried if each.is_sound and (each.is_done or each.left < enough))
            if (best := min(usable, key=lambda each: (not each.is_done, each.cost), default=None)) is None:
                return None
            if best.chance is not None:
                return best
            if self._refusals >= _REFUSALS:
                return None
            self._examine(best)

    def _vetted(self, attempted: Attempted) -> HandMotion | None:
        """Its checked motion, unless the arm or the next move speaks against it. Its cost is then corrected."""
        motion = self.search.arm.checked(self.room, attempted.stroke)
        if motion is None:
            self.faults["the arm would collide"] += attempted.is_done
            attempted.cost, attempted.is_sound = math.inf, False
            return None
        if attempted.is_done and not self.search.will_do(attempted.rollout.end):
            attempted.cost = attempted.left = max(attempted.cost + UNMET, self.before - _WORTH / 2)
            attempted.is_done, self._refusals = False, self._refusals + 1
            return None
        return motion

    def _examine(self, attempted: Attempted) -> None:
        """Correct its cost by what the arm, noise and the next move make of it."""
        attempted.chance = 0.0
        if (motion := self._vetted(attempted)) is None:
            return
        if attempted.is_done and attempted.drawn is self.search.proven:
            attempted.chance, attempted.may_be_done = SURE, True
            return
        repeats = [attempted]
        for number in range(_REPEATS):
            state = perturbed(self._scene, self._state, self._objective.things, number, self._rng)
            repeats.append(self.attempt(attempted.stroke, _strayed(attempted.stroke, motion, number), state))
        attempted.cost = float(np.mean([each.cost for each in repeats]))
        attempted.left = float(np.mean([each.left for each in repeats]))
        attempted.is_sound = all(each.is_sound for each in repeats)
        as_good = [each.is_done if attempted.is_done else each.left < self.before for each in repeats]
        attempted.chance = (sum(as_good) + 1 / 2) / (len(repeats) + 1)
        attempted.may_be_done = any(each.is_done for each in repeats)
        attempted.is_done = all(each.is_done for each in repeats)

    def attempt(self, stroke: Stroke, motion: HandMotion, state: Belief | None = None) -> Attempted:
        """Roll a stroke out and score it, from the search's own state unless another is given."""
        scene, objective = self._scene, self._objective
        start = _at_the_start(scene, state or self._state, stroke, motion)
        rollout = self.search.twin.rolled_out(start, motion, self._most_force)
        self.rollouts += 1
        end = rollout.end
        cost = left = objective.cost(end)
        is_met = cost < self.before and objective.distance(end) == 0
        if not is_met and len(objective.things) == 1:
            cost += _ON_THE_WAY * min(0.0, min(map(objective.cost, rollout.marked)) - cost)
        if not is_met and stroke.aim is not None:  # A wall may stop a near miss and a far one alike.
            cost += best_release(stroke, motion)[0]
        faults = self._faults(start, stroke, motion, rollout)
        is_at_rest = rollout.is_at_rest or self._move_anyway(start, motion, rollout.moving)
        self.faults.update(faults if is_met else ())
        cost += (
            _HARM * len(faults)
            + _RESTLESS * (not is_at_rest)
            + _EFFORT * (stroke.speed + stroke.length + rollout.force / _FIRM)
        )
        if not is_met:  # What is pushed out of reach cannot be pushed again.
            lost = sum(max(0.0, self._beyond(end, x) - self._beyond(start, x)) for x in self._unfinished(end))
            # What is struck and does not arrive may end anywhere, so that counts as no gain.
            cost, left = cost + lost, max(left + lost, self.before * (stroke.speed > _BRISK))
        return Attempted(stroke, rollout, cost, left, not faults, is_met and not faults and is_at_rest)

    def _move_anyway(self, start: Belief, motion: HandMotion, names: Collection[str]) -> bool:
        """Whether all these would move without any stroke, which is then not to blame for it."""
        if not names:
            return False
        if self._restless is None:
            self._restless = restless(self.search.twin, start, motion)
            self.rollouts += 1
        return self._restless.issuperset(names)

    def _faults(self, start: Belief, stroke: Stroke, motion: HandMotion, rollout: Rollout) -> list[str]:
        scene, rails, end = self._scene, self._scene.guardrails, rollout.end
        faults = [
            str(harm)
            for harm in foreseen_harm(scene, start, end, self._meant)
            if harm.name in (*self._meant, *rollout.touched)
            or not self._move_anyway(start, motion, [harm.name])
        ]
        tilts = (
            state.poses[x].tilt for state in (*rollout.marked, end) for x in rails.upright if x in state.poses
        )
        struck = sorted(x for x in rollout.touched - self._meant if scene.bodies[x].obstacle)
        checks = {
            "it would breach the guardrail `contact_force`": rollout.force > self._most_force,
            "it would breach the guardrail `impact_speed`": rollout.impact
            > _IMPACT_SHARE * rails.impact_speed,
            "it would breach the guardrail `upright`": max(tilts, default=0.0) > rails.max_tilt,
            f"the hand would touch {', '.join(struck)}": bool(struck),
            f"{start.held} would slip": stroke.release is None and end.held != start.held,
        }
        return faults + [text for text, is_so in checks.items() if is_so]

    def _unfinished(self, end: Belief) -> list[str]:
        if self._state.held in self._objective.things:
            return []
        return [name for name in self._objective.things if name in self._scene.movable and name in end.poses]

    def _beyond(self, state: Belief, name: str) -> float:
        return float(np.linalg.norm(into_reach(self._scene, state, state.poses[name].position)))


def _strayed(stroke: Stroke, motion: HandMotion, number: int) -> HandMotion:
    """The motion a little higher or lower, and faster or slower, so that a lucky bounce does not come again."""
    poses = motion.poses.copy()
    gone = poses[:, :3, 3] - poses[0, :3, 3]
    poses[:, :3, 3] += _SPEED_ERRORS[number] * gone * (1 if stroke.aim is not None else _CONTACT_SHARE)
    poses[:, 2, 3] += math.copysign(POSE_ERROR, _SPEED_ERRORS[number - 1])
    return replace(motion, poses=poses)


def _at_the_start(scene: Scene, state: Belief, stroke: Stroke, motion: HandMotion) -> Belief:
    """The state once the hand, and what it holds, have come to the motion's first pose."""
    if state.held is None:
        return replace(state, opening=min(stroke.opening, scene.robot.gripper.max_opening))
    shift = Pose(motion.poses[0]) @ scene.robot.tool(state.joints).inverse()
    return displaced(scene, state, {state.held: shift @ state.poses[state.held]}, {})
