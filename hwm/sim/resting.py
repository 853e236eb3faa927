"""Letting all the loose bodies of a state go at once, in the executed world's physics, until they are at rest."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, replace

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import GRAVITY
from hwm.sim.dynamics import Friction, set_up_bodies
from hwm.sim.stage import FLOOR_HEIGHT, Stage
from hwm.symbolic.deadline import check_time
from hwm.world.scene import Scene, WorldState

# How often the bodies are looked at, which is how often the executed world updates its friction.
_TICK = 0.05  # [s]
# All must be still for this long. What is off balance has begun to move by then.
_CALM = 0.4  # [s]
# A ball that is let go in a bowl rolls to and fro for a few seconds.
_PATIENCE = 8.0  # [s]
# A body is still if it moves less than this in a tick. It is under half of the speed that the judge takes for rest.
_STILL_SHIFT = 0.0001  # [m]
_STILL_TURN = 0.003  # [rad]


@dataclass(frozen=True, eq=False)
class Resting:
    """How the loose bodies ended."""

    poses: dict[str, Pose | None]
    """The last pose of each, or None if it fell off the table."""
    restless: list[str]
    """Those that were still moving."""
    contacts: dict[tuple[str, str], Array]
    travel: dict[str, float]
    """Of each joint that moves freely."""


def come_to_rest(scene: Scene, state: WorldState, heaped: Collection[str] = ()) -> Resting:
    """Run a copy of a state until nothing moves. The robot is left out, and what it holds stays where it is.

    A heap may creep for a while and then give way, so the `heaped` bodies are waited for until they stop altogether.
    """
    held = {name: replace(scene.bodies[name], fixed=True) for name in state.in_hands}
    scene = replace(scene, bodies={**scene.bodies, **held})
    stage = Stage(scene, drawn=False)
    with closing(stage.engine) as engine:
        stage.pose(replace(state, poses={**state.poses, **scene.fixtures_at(state.travel)}))
        engine.removeBody(stage.robot)
        engine.setGravity(0, 0, -GRAVITY)
        engine.setPhysicsEngineParameter(fixedTimeStep=1 / scene.physics_hz)
        set_up_bodies(stage)
        friction = Friction(stage)
        poses = {name: state.poses[name] for name in scene.movable}
        travel = {name: state.travel[name] for name in scene.jointed if scene.bodies[name].shape.moves_freely}
        calm_ticks, calm_poses = 0, poses
        for _ in range(round(_PATIENCE / _TICK)):
            check_time()
            for _ in range(round(_TICK * scene.physics_hz)):
                engine.stepSimulation()
            friction.update()
            before, poses = poses, {name: Pose.from_array(stage.where(name)) for name in poses}
            moving = [name for name in poses if not _is_still(before[name], poses[name])]
            former, travel = travel, {name: stage.travel(name) for name in travel}
            swings = any(abs(travel[x] - former[x]) * stage.full_travel(x) > _STILL_TURN / 10 for x in travel)
            calm_ticks += 1
            if moving or swings or not all(_is_still(calm_poses[name], poses[name]) for name in heaped):
                calm_ticks, calm_poses = 0, poses
            if calm_ticks == round(_CALM / _TICK) or any(map(_has_fallen, poses.values())):
                break
        contacts = stage.contacts()
    return Resting(
        {name: None if _has_fallen(pose) else pose for name, pose in poses.items()}, moving, contacts, travel
    )


def _is_still(before: Pose, after: Pose) -> bool:
    return before.distance(after) < _STILL_SHIFT and before.angle(after) < _STILL_TURN


def _has_fallen(pose: Pose) -> bool:
    return bool(pose.position[2] < FLOOR_HEIGHT)
