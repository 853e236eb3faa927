"""Random piles: things let fall on each other, on posts and into containers, to lie however they come to."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from hwm.geometry import catalog
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import Robot
from hwm.world.scene import TABLE, Body, Scene, WorldState

_MIDDLE = np.array([0.6, 0.3])  # Clear of the robot at its home.
_AIR = 0.002  # [m] between a thing and the highest point of what is under it, when it is let go.
_DENSITY = 600.0  # [kg/m^3], of a thing's extents.


def pile(robot: Robot, rng: np.random.Generator) -> tuple[Scene, WorldState]:
    """Draw a base of posts or a container, with up to four things above it that have yet to fall."""
    bodies = {TABLE: Body(TABLE, catalog.box(np.array([1.6, 1.6, 0.04])), fixed=True)}
    poses = {TABLE: Pose.at((0.5, 0.1, -0.02))}
    top, spread = 0.0, rng.choice([0.005, 0.02, 0.04])
    for number, (shape, offset) in enumerate(_base(rng)):
        name = f"base{number}"
        bodies[name] = _body(name, shape, fixed=bool(rng.random() < 0.5))
        poses[name] = Pose.at((_MIDDLE[0] + offset, _MIDDLE[1], shape.size[2] / 2))
        top = max(top, shape.size[2])
    for number in range(rng.integers(1, 5)):
        name, shape = f"thing{number}", _thing(rng)
        roll, pitch = rng.uniform(-math.pi, math.pi, 2) * (rng.random() < 0.3)
        yaw = rng.uniform(-math.pi, math.pi) * (rng.random() < 0.5)
        turned = Pose.from_angles((*(_MIDDLE + rng.normal(0, spread, 2)), 0.0), roll, pitch, yaw)
        heights = turned.apply(shape.corners)[:, 2]
        bodies[name], poses[name] = _body(name, shape), turned.shifted((0, 0, top + _AIR - heights.min()))
        top += _AIR + np.ptp(heights)
    scene = Scene(robot, bodies, {name: poses[name] for name, body in bodies.items() if body.fixed})
    return scene, WorldState(robot.swung(-1.2), robot.max_opening, poses)


def _base(rng: np.random.Generator) -> Iterator[tuple[Shape, float]]:
    """Shapes, each with its distance along x from the middle."""
    kind, height = rng.choice(["post", "piers", "cup", "bin"]), rng.uniform(0.015, 0.08)
    if kind == "post":
        yield catalog.box(np.array([*rng.uniform(0.025, 0.09, 2), height])), 0.0
    elif kind == "piers":
        width, gap = rng.uniform(0.025, 0.05), rng.uniform(0.002, 0.08)
        for side, scale in ((-1, 1.0), (1, rng.choice([1.0, 1.0, rng.uniform(0.3, 1.0)]))):
            yield catalog.box(np.array([width, 0.06, height * scale])), side * (width + gap) / 2
    elif kind == "cup":
        width = rng.uniform(0.05, 0.15)
        yield catalog.bowl(np.array([width, width, height + 0.02])), 0.0
    else:
        yield catalog.open_bin(np.array([*rng.uniform(0.06, 0.18, 2), height + 0.01])), 0.0


def _thing(rng: np.random.Generator) -> Shape:
    kind, width = (
        rng.choice(["block", "block", "beam", "beam", "can", "ball", "bowl"]),
        rng.uniform(0.03, 0.09),
    )
    if kind == "block":
        return catalog.box(rng.uniform(0.02, 0.07, 3))
    if kind == "beam":
        size = rng.uniform((0.1, 0.02, 0.008), (0.22, 0.05, 0.03))
        weight = np.array([rng.uniform(-0.3, 0.3) * size[0] * rng.integers(2), 0.0, 0.0])
        return Shape("box", size, catalog.box(size).parts, center_of_mass=weight)
    if kind == "can":
        return catalog.cylinder(np.array([width, width, rng.uniform(0.015, 0.1)]))
    if kind == "ball":
        return catalog.sphere(np.full(3, width))
    return catalog.bowl(np.array([width + 0.03, width + 0.03, rng.uniform(0.03, 0.06)]))


def _body(name: str, shape: Shape, fixed: bool = False) -> Body:
    return Body(name, shape, mass=float(np.clip(_DENSITY * shape.size.prod(), 0.03, 0.2)), fixed=fixed)
