"""Pick-and-place tasks with objects that no weights were trained on, of uneven mass, among neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from hwm.data.procedural.things import HELD_OUT, TRAINED, huddle, unevenly_heavy
from hwm.data.procedural.workshop import Workshop
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import Robot
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor
from hwm.sim.simulator import Simulator
from hwm.tasks.model_file import read_model
from hwm.tasks.models import pieces_of
from hwm.tasks.problem import Problem
from hwm.world.protocols import Command
from hwm.world.scene import TABLE, Body, Scene, WorldState

SUBJECT = "thing"
_NEIGHBOURS = ("block", "cylinder", "bottle")
_LONGEST = 0.26  # [m]
_GAPS = (0.025, 0.07)  # [m] between neighbours.


def held_out_scene(robot: Robot, meshes: Sequence[Path], rng: Generator) -> tuple[str, Scene, WorldState]:
    """Draw a scene at rest around a subject that can be grasped. Return its family, the scene and the start.

    With `meshes`, half of the subjects are drawn from those files.
    """
    from_file = bool(meshes) and rng.random() < 0.5
    while True:
        if from_file:
            file = meshes[int(rng.integers(len(meshes)))]
            family, shape = "meshes", _mesh(file)
        else:
            family = str(rng.choice(list(HELD_OUT)))
            shape = HELD_OUT[family](rng)
        if max(shape.size) > _LONGEST:
            continue
        subject = unevenly_heavy(SUBJECT, shape, rng)
        others = [unevenly_heavy(name, TRAINED[name](rng), rng) for name in _NEIGHBOURS]
        scene, start = huddle(robot, [subject, *others], rng, _GAPS)
        if (rested := _at_rest(scene, start)) is None:
            continue
        pose = rested.poses[SUBJECT]
        grasps = antipodal_grasps(shape, robot.gripper)
        if clear_of_floor(robot.gripper, grasps, pose.rotation[2], pose.position[2]).any():
            return family, scene, rested


def _at_rest(scene: Scene, start: WorldState) -> WorldState | None:
    """Let a drawn start settle, and return it; None if something rolls on, or comes to lean on another."""
    with Simulator(scene, start, np.random.default_rng(0)) as world:
        states = []
        for _ in range(2):
            for _ in range(15):
                world.step(Command(start.joints, start.opening))
            states.append(world.truth())
    still = all(states[0].poses[name].distance(states[1].poses[name]) < 0.0005 for name in scene.movable)
    apart = all(TABLE in pair for pair in states[1].contacts or ())
    return replace(start, poses=states[1].poses) if still and apart else None


def picking_task(scene: Scene, start: WorldState) -> Problem:
    """Return the task of putting a scene's subject onto a mat on the other side of the table."""
    shop, (x, y, _) = Workshop(), start.poses[SUBJECT].position
    shop.add(SUBJECT, "small down", **_keys(scene.bodies[SUBJECT], start.poses[SUBJECT]))
    shop.obstacles = {name: _keys(scene.bodies[name], start.poses[name]) for name in _NEIGHBOURS}
    side = float(np.linalg.norm(np.sort(scene.bodies[SUBJECT].shape.size)[1:])) + 0.04
    place = [min(x, 0.45), y - math.copysign(0.42, y)]
    shop.add("mat", "surface", shape="pad", size=[side, side, 0.002], position=place)
    shop.goal = [f"(on {SUBJECT} mat)"]
    return shop.load({f"own-{name}": (lambda _, b=scene.bodies[name]: b.shape) for name in scene.movable})  # type: ignore[misc]


def _keys(body: Body, pose: Pose) -> dict[str, Any]:
    return {
        "shape": f"own-{body.name}",
        "size": body.shape.size.tolist(),
        "position": pose.position[:2].tolist(),
        **dict(zip(("roll", "pitch", "yaw"), pose.angles, strict=True)),
        "mass": body.mass,
        "friction": body.friction,
    }


@lru_cache(maxsize=128)
def _mesh(file: Path) -> Shape:
    return pieces_of(read_model(file, "mesh"), {}, np.eye(3), False)[""].shape
