"""Pressing a button with the shut fingers. Each press toggles it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from hwm.geometry.pose import Pose
from hwm.sampling.counts import FEW
from hwm.sampling.modes import TOP_MODES
from hwm.sampling.ways import LEAVING, RELAXED
from hwm.skills.meaning import GENTLY
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.frames import outwards
from hwm.world.keyframe import Keyframe, displaced
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import LATCH, LATCHED, TOGGLED, Fact
from hwm.world.scene import Belief, Scene, WorldState, handle_frame
from hwm.world.subgoal import Move

_DEPTH = 0.82  # The share of its travel to which a button is pressed: past its latch, short of its stop.
_HOVER = 2 * LEAVING / FEW  # [m] over the cap, from which the fingers come straight down.


class Press(Skill):
    """Presses a button from above."""

    name, stage = "press", 4

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        return Move(self.name, fact.args[0]) if fact.relation in ("pressed", self.name) else None

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        x, y, _ = outwards(scene, state, state.poses[move.subject].position)
        return Pose.at(handle_frame(scene, state, move.subject, 0.0).position, math.atan2(y, x)), None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        (cap, _), joint = self.anchors(scene, belief, move), belief.shape(scene, move.subject).joint
        assert joint is not None
        depth = scene.robot.gripper.tip - _DEPTH * joint.travel
        for hand in (cap @ mode.rotation for mode in TOP_MODES[:2]):
            sketch = Sketch(scene, belief, move, cap).add(hand.shifted((0, 0, _HOVER)), SQUEEZE)
            yield sketch.add(hand.shifted((0, 0, depth)), SQUEEZE).leave(RELAXED).keyframes

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        return keyframes[0], *(
            replace(
                keyframe,
                touches={move.subject: math.inf} if before.squeezes else {},
                speed=GENTLY,
                label=None if keyframe is keyframes[-1] else f"press {move.subject}",
            )
            for before, keyframe in pairwise(keyframes)
        )

    def settle(self, scene: Scene, state: Belief, move: Move) -> Belief:
        return displaced(scene, state, {}, {move.subject: 0.0 if _latched(state, move) else LATCH})

    def shortfall(self, scene: Scene, before: Belief, after: Belief, move: Move) -> str | None:
        return "not-pressed" if _latched(before, move) == _latched(after, move) else None

    def witnessed(self, scene: Scene, history: Sequence[WorldState], move: Move) -> bool:
        return any(a.travel[move.subject] <= TOGGLED < b.travel[move.subject] for a, b in pairwise(history))


def _latched(state: WorldState, move: Move) -> bool:
    return state.travel[move.subject] > LATCHED
