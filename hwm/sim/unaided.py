"""Whether a state stands by itself, without the aids that keep the executed world at rest (see `Friction`)."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.arm import GRAVITY
from hwm.sim.dynamics import set_up_bodies
from hwm.sim.stage import Stage
from hwm.world.scene import Scene, WorldState

_DURATION = 1.0  # [s]: a block on a loose ball is down in about half of this.
_NUDGE = 0.005  # [m/s]: the most that the judge takes for rest. It upsets what is only balanced on a point.
_FALL = 0.005  # [m] by which a centre of mass sinks. What only rolls on the level stays at its height.


def collapse(scene: Scene, state: WorldState) -> tuple[list[str], WorldState]:
    """Simulate a copy of the state for a second, after a nudge, with neither anchors nor rolling friction.

    Returns the bodies that fall, and the final state. The robot is left out, and what it holds stays where it
    is.
    """
    bodies = {
        name: replace(body, fixed=body.fixed or state.is_in_a_hand(name))
        for name, body in scene.bodies.items()
    }
    scene = replace(scene, bodies=bodies)
    stage, rng = Stage(scene, drawn=False), np.random.default_rng(0)
    with closing(stage.engine) as engine:
        stage.pose(state)
        engine.removeBody(stage.robot)
        engine.setGravity(0, 0, -GRAVITY)
        engine.setPhysicsEngineParameter(fixedTimeStep=1 / scene.physics_hz)
        set_up_bodies(stage)
        for name in scene.movable:
            heading = rng.uniform(0, 2 * np.pi)
            engine.resetBaseVelocity(
                stage.ids[name], _NUDGE * np.array([np.cos(heading), np.sin(heading), 0])
            )
        for _ in range(round(_DURATION * scene.physics_hz)):
            engine.stepSimulation()
        poses = {name: Pose.from_array(stage.where(name)) for name in scene.movable}
        end = replace(state, poses={**state.poses, **poses}, contacts=stage.contacts())

    def height(moment: WorldState, name: str) -> float:
        return float(moment.poses[name].apply(bodies[name].shape.center_of_mass)[2])

    return [name for name in poses if height(state, name) - height(end, name) > _FALL], end
