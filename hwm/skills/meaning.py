"""What keyframes mean where neither their predictor nor their skill says otherwise."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from hwm.collision.tolerances import HORIZON
from hwm.geometry.pose import Pose
from hwm.robot.arm import GRAVITY
from hwm.skills.grip import is_precarious
from hwm.world.keyframe import RESTING, Keyframe, Motion, carried_objects
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.surfaces import floors

KNOCK = 35.0
"""The contact force at which the hand stops for something in its way, in [N]. Setting a thing down takes less."""
PUSH = 100.0
"""The same against what is meant to give, as a drawer is. It is just under the guardrail's default."""
GENTLY = 0.3
"""The tool's speed, in [m/s], with a load that could slide or slip, and at a handle."""
SLOWLY = 0.07
"""The same while gravity is to move a load, as when things roll out of a vessel, and where the hand feels its way."""
# [N/kg] that a load may add to the contact force: its weight, and as much to speed it up.
_WEIGHT = 2 * GRAVITY


def with_defaults(
    scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
) -> Iterator[Keyframe]:
    """The keyframes with what is attached, what may be touched, the motion, force, speed and label filled in."""
    name, squeezing = move.handled, belief.held is not None
    # What the hand is at work on is no obstacle to it.
    along = carried_objects(scene, replace(belief, held=move.held_after or belief.held), name)
    at_work = dict.fromkeys([name, *(x for x in along if not scene.bodies[x].obstacle)], math.inf)
    balanced = bool(along) and belief.shape(scene, name).cavity is None  # What stands on it could slide off.
    careful = balanced or is_precarious(scene, belief)
    beneath = dict.fromkeys([*floors(scene, belief), *filter(None, (move.subject, move.target))], RESTING)
    for index, keyframe in enumerate(keyframes):
        gripping = squeezing and keyframe.carries
        led = index > 0 and keyframe.carries and keyframe.travel
        motion: Motion = "joint" if led else "contact" if index else "free"
        force = PUSH if keyframe.travel else KNOCK + _WEIGHT * belief.physical(scene, name).mass * gripping
        if keyframe.squeezes != squeezing:
            label = f"{'grip' if keyframe.squeezes else 'release'} {name}"
        elif keyframe.carries:
            label = keyframe.label or f"{move.kind} {move.subject}"
        else:
            label = keyframe.label or ("withdraw" if keyframe is keyframes[-1] else f"approach {name}")
        if (
            index
            and not squeezing
            and _advances_on_the_unknown(belief, keyframes[index - 1].gripper, keyframe.gripper)
        ):
            speed: float | None = SLOWLY
        else:
            speed = GENTLY if led or (careful and gripping) else None
        yield replace(
            keyframe,
            attached=keyframe.attached or (name if keyframe.carries and name in scene.movable else None),
            touches={move.subject: RESTING, **keyframe.touches, **(at_work if gripping else {})},
            load_touches={**beneath, **keyframe.load_touches},
            motion=keyframe.motion or motion,
            force=keyframe.force or force,
            speed=keyframe.speed or speed,
            label=label,
        )
        squeezing = keyframe.squeezes


def _advances_on_the_unknown(belief: Belief, start: Pose, end: Pose) -> bool:
    """Whether the hand goes forward by a thing that has no model, and so may reach further than it was seen to.

    A force is felt only once a period. At full speed, the hand has by then pressed past the guardrail.
    """
    gaps = (
        shape.distance(belief.poses[name].local(end.position[None]))[0][0]
        for name, shape in belief.shapes.items()
        if name in belief.poses
    )
    return bool(start.local(end.position)[2] > 0) and any(gap < 2 * HORIZON for gap in gaps)
