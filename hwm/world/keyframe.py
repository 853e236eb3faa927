"""Keyframes, the frames that they are given in, and the states that they stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, Protocol, TypeAlias

from hwm.geometry.pose import Array, Pose
from hwm.world.bearing import bears
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene, WorldState, handle_frame
from hwm.world.subgoal import Move
from hwm.world.supports import inside, resting_on

Motion: TypeAlias = Literal["free", "straight", "contact", "joint", "servo", "relative", "timed", "drive"]
"""How the hand gets to a keyframe.

- `free`: by any path that touches nothing. That is the way to a move's first keyframe.
- `straight`: along a line, or an arc if it turns. A knock is a fault.
- `contact`: the same, but it may stop on force a little short of the end.
- `joint`: as a drawer or a door leads it, up to the stop.
- `servo`: steered by looks, until the move's subject is where the keyframe has it.
- `relative`: by the step from the keyframe before, from wherever a `servo` has left it.
- `timed`: through `via` without a stop, at `speed`, and giving way where it presses too hard.
- `drive`: with the base, while the arm stands still.
"""
RESTING = 0.003
"""How deep one body may seem to sink into another that it rests on or presses, in [m]."""
SAMPLED = "sampled"
"""The source of keyframes that geometry gave, and no network."""
MIXED = "mixed"
"""The source of a move or a step whose keyframes do not all have the same one."""


@dataclass(frozen=True, eq=False)
class Keyframe:
    """One key state of a move: the hand's pose, the fingers' gap, and what has moved by then."""

    gripper: Pose
    opening: float
    """The gap between the fingers once the hand is there, in [m]; 0 squeezes."""
    objects: Mapping[str, Pose] = field(default_factory=dict)
    """The poses of the objects that have moved since the move began."""
    travel: Mapping[str, float] = field(default_factory=dict)
    """The same for drawers and doors, as a share of their travel."""
    carries: bool = False
    """Whether what the hand is on goes with it on the way here."""
    via: tuple[Pose, ...] = ()
    """Hand poses to pass through on the way, without stopping."""
    _: KW_ONLY
    # What the keyframe means. Whatever is left out here is filled in by the move's skill.
    attached: str | None = None
    """The loose body that goes with the hand on the way here."""
    touches: Mapping[str, float] = field(default_factory=dict)
    """The bodies that the robot may touch on the way, and how deep it may seem to sink in, in [m]."""
    load_touches: Mapping[str, float] = field(default_factory=dict)
    """The same for what is attached. At infinity, a body is no obstacle at all."""
    motion: Motion | None = None
    force: float | None = None
    """The contact force past which the hand stops, in [N]."""
    speed: float | None = None
    """The most that the tool may have on the way, in [m/s], where it must go gently."""
    label: str | None = None
    """A word or two for pictures."""
    release: float | None = None
    """The share of the way's time at which the fingers open, if they do not wait for its end."""
    presses: float = math.inf
    """The force beyond which the hand gives way on a timed way, in [N]."""
    source: str | None = None
    """Where it came from, if its candidate's keyframes did not all come from one place."""

    @property
    def squeezes(self) -> bool:
        return self.opening == SQUEEZE


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a candidate is forecast to lead to, if it passes its check."""

    chance: float
    """That it works at the first try."""
    contact: int
    """The index of the keyframe from which on the body slips."""
    shift: Array
    turn: Array
    """From where rigid attachment has the body to where it ends, in the hand's frame and about its origin."""

    def slipped(self, hand: Pose, body: Pose) -> Pose:
        """A pose of the body that rigid attachment gives, corrected."""
        turn = hand.rotation @ self.turn @ hand.rotation.T
        return Pose.of(body.position + hand.rotation @ self.shift, turn @ body.rotation)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to make a move."""

    keyframes: tuple[Keyframe, ...]
    score: float = 1.0
    """How likely the predictor finds it, 0..1."""
    source: str = "custom"
    """Where its keyframes came from: a predictor's name, or `MIXED`."""
    outcome: Outcome | None = field(default=None, kw_only=True)
    """Its forecast, if that has been made already. Candidates that have one are ranked by it."""


class Predictor(Protocol):
    """What proposes candidates for a move: the world model, the sampler, or a user's own."""

    def predict(self, scene: Scene, belief: Belief, move: Move) -> Sequence[Candidate]:
        """Ways to make the move, with keyframes in time order. The agent checks them before use."""


class OutcomeModel(Protocol):
    """What forecasts whether a candidate will work, and how its thing will slip."""

    def outcomes(
        self, scene: Scene, belief: Belief, move: Move, ways: Sequence[Sequence[Keyframe]]
    ) -> Sequence[Outcome] | None:
        """For each way to make the move, from any source. None if it cannot tell."""


def contact_index(belief: Belief, keyframes: Sequence[Keyframe]) -> int:
    """Where an empty hand arrives, or where a full one lets go or has gone furthest."""
    if belief.held is None:
        return min(1, len(keyframes) - 1)
    return next((k for k, keyframe in enumerate(keyframes) if not keyframe.squeezes), len(keyframes) // 2)


def carried_objects(scene: Scene, state: WorldState, name: str) -> list[str]:
    """What goes wherever a body goes: what lies in a bowl or a drawer or on what is held, and its own parts."""
    mounted = [x for x in scene.mounted if name in scene.lineage(x)[1:]]
    return [x for carrier in (name, *mounted) for x in _lying_in_or_on(scene, state, carrier)] + mounted


def _lying_in_or_on(scene: Scene, state: WorldState, name: str) -> list[str]:
    shape = state.shape(scene, name)
    if state.is_in_a_hand(name) and shape.cavity is None:
        # What only leans on it, or what it leans on, stays behind.
        return [x for x in resting_on(scene, state, name) if bears(scene, state, name, x)]
    if shape.cavity is None or (shape.joint is not None and not shape.cavity.moving):
        return []
    return [x for x in scene.movable if x in state.poses and inside(scene, state, x, name)]


def displaced(
    scene: Scene, belief: Belief, objects: Mapping[str, Pose], travel: Mapping[str, float]
) -> Belief:
    """The belief with objects and joints moved, and their contents with them."""
    shifts = {name: pose @ belief.poses[name].inverse() for name, pose in objects.items()}
    for name, share in travel.items():
        shifts[name] = handle_frame(scene, belief, name, share) @ handle_frame(scene, belief, name).inverse()
    carried = {
        x: shift @ belief.poses[x]
        for name, shift in shifts.items()
        for x in carried_objects(scene, belief, name)
    }
    return replace(belief, poses={**belief.poses, **carried, **objects}, travel={**belief.travel, **travel})
