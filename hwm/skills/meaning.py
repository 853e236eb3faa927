"""What keyframes mean where neither their predictor nor their skill says otherwise."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from hwm.skills.grip import is_precarious
from hwm.world.keyframe import RESTING, Keyframe, Motion, riders
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import floors

KNOCK, SHOVE = 35.0, 100.0  # [N]: against something in the way, and against what is meant to give.
GENTLY = 0.3  # [m/s]
_WEIGHT = 20.0  # [N/kg] that a load may add while it is sped up.


def with_defaults(
    scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
) -> Iterator[Keyframe]:
    name, squeezing = move.handled, belief.held is not None
    # What the hand is at work on is no obstacle to it.
    along = riders(scene, replace(belief, held=move.held_after or belief.held), name)
    at_work = dict.fromkeys([name, *(x for x in along if not scene.bodies[x].obstacle)], math.inf)
    balanced = bool(along) and belief.shape(scene, name).cavity is None  # What stands on it could slide off.
    careful = balanced or is_precarious(scene, belief)
    beneath = dict.fromkeys([*floors(scene, belief), *filter(None, (move.subject, move.target))], RESTING)
    for index, keyframe in enumerate(keyframes):
        gripping, led = squeezing and keyframe.carries, index > 0 and keyframe.carries and keyframe.travel
        motion: Motion = "joint" if led else "contact" if index else "free"
        force = SHOVE if keyframe.travel else KNOCK + _WEIGHT * scene.bodies[name].mass * gripping
        if keyframe.squeezes != squeezing:
            label = f"{'grip' if keyframe.squeezes else 'release'} {name}"
        elif keyframe.carries:
            label = keyframe.label or f"{move.kind} {move.subject}"
        else:
            label = keyframe.label or ("withdraw" if keyframe is keyframes[-1] else f"approach {name}")
        yield replace(
            keyframe,
            attached=keyframe.attached or (name if keyframe.carries and name in scene.movable else None),
            touches={move.subject: RESTING, **keyframe.touches, **(at_work if gripping else {})},
            load_touches={**beneath, **keyframe.load_touches},
            motion=keyframe.motion or motion,
            force=keyframe.force or force,
            speed=keyframe.speed or (GENTLY if led or (careful and gripping) else None),
            label=label,
        )
        squeezing = keyframe.squeezes
