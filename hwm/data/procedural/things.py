"""Single objects of many families, with uneven mass, standing close together on a table."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from hwm.collision.solids import Solids
from hwm.data.demonstrations.curriculum import random_mesh
from hwm.data.procedural import models
from hwm.data.procedural.models import box, cylinder
from hwm.geometry import catalog
from hwm.geometry.convex import convex_hull, extents, moved_part, shape_of
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.stability import stable_ups, turned_up
from hwm.robot.arm import Robot
from hwm.world.scene import TABLE, Body, Scene, WorldState

Family: TypeAlias = Callable[[Generator], Shape]
_LYING = (0, math.pi / 2, 0)


def compound(parts: Sequence[Part]) -> Shape:
    low, high = extents(parts)
    return Shape("urdf", high - low, tuple(moved_part(part, Pose.at(-(low + high) / 2)) for part in parts))


def _round(build: Callable[..., Shape], widths: tuple[float, float], heights: tuple[float, float]) -> Family:
    return lambda rng: build(np.array([*[rng.uniform(*widths)] * 2, rng.uniform(*heights)]))


def _made(build: Callable[..., Sequence[Part]], low: Sequence[float], high: Sequence[float]) -> Family:
    return lambda rng: compound(build(*rng.uniform(low, high)))


def _lump(rng: Generator) -> Shape:
    """Something like a fruit or a stone."""
    points = rng.normal(size=(60, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    taper = 1 + rng.uniform(-0.35, 0.35) * points[:, :1] * (0, 1, 1)
    return shape_of(
        "mesh", [convex_hull(points * taper * rng.uniform((0.018, 0.016, 0.012), (0.06, 0.035, 0.035)))]
    )


def _assembly(rng: Generator) -> Shape:
    """Two or three boxes and cylinders, each joined to the one before."""
    parts, place = [], np.zeros(3)
    for _ in range(rng.integers(2, 4)):
        size, turn = rng.uniform((0.03, 0.012, 0.01), (0.12, 0.06, 0.06)), (0, 0, rng.uniform(-1.6, 1.6))
        is_box = rng.random() < 0.6
        parts.append(
            box(size, place, turn) if is_box else cylinder(size[1] / 2, size[0], place, np.add(turn, _LYING))
        )
        place = parts[-1].pose.position + Pose.at((0, 0, 0), turn[2]).apply(
            size * (0.5, *rng.uniform(-0.3, 0.3, 2))
        )
    return compound(parts)


def _hammer(handle: float, radius: float, head: float, thickness: float) -> list[Part]:
    return [
        cylinder(radius, handle, (0, 0, 0), _LYING),
        box((thickness, head, thickness), (handle / 2, 0, 0)),
    ]


def _dumbbell(bar: float, first: float, second: float) -> list[Part]:
    ends = [
        Part("sphere", (width,) * 3, Pose.at((x, 0, 0)))
        for width, x in ((first, bar / 2), (second, -bar / 2))
    ]
    return [cylinder(0.009, bar, (0, 0, 0), _LYING), *ends]


def _crescent(radius: float, thickness: float, arc: float) -> list[Part]:
    angles, length = np.linspace(-arc / 2, arc / 2, 5), radius * arc / 3.4
    places = ((radius * math.sin(a), -radius * math.cos(a), 0) for a in angles)
    girths = thickness / 2 * np.array([0.65, 0.9, 1, 0.9, 0.65])
    return [
        cylinder(g, length, p, (0, math.pi / 2, a)) for g, p, a in zip(girths, places, angles, strict=True)
    ]


def _wedge(rng: Generator) -> Shape:
    x, y, z = rng.uniform((0.06, 0.035, 0.03), (0.14, 0.068, 0.07))
    tip = y * rng.uniform(0.2, 0.8)
    corners = [(0, s * y / 2, h) for s in (1, -1) for h in (0, z)] + [
        (x, s * tip / 2, h) for s in (1, -1) for h in (0, 0.006)
    ]
    return shape_of("mesh", [convex_hull(np.array(corners))])


def _sprayer(width: float, height: float, nozzle: float) -> list[Part]:
    neck, head = (
        cylinder(0.012, 0.04, (0, 0, height / 2 + 0.02)),
        box((nozzle, 0.024, 0.024), (nozzle / 4, 0, height / 2 + 0.05)),
    )
    return [box((width * 1.4, width, height), (0, 0, 0)), neck, head]


TRAINED: Mapping[str, Family] = {
    "block": lambda rng: catalog.box(rng.uniform(0.015, (0.075, 0.07, 0.06))),
    "box": lambda rng: catalog.box(rng.uniform((0.03, 0.008, 0.02), (0.18, 0.072, 0.16))),
    "cylinder": _round(catalog.cylinder, (0.015, 0.074), (0.012, 0.15)),
    "ball": lambda rng: catalog.sphere(np.full(3, rng.uniform(0.02, 0.072))),
    "bottle": _round(catalog.bottle, (0.035, 0.085), (0.09, 0.2)),
    "bowl": _round(catalog.bowl, (0.055, 0.18), (0.025, 0.1)),
    "mesh": random_mesh,
    "frustum": random_mesh,
    "lump": _lump,
    "assembly": _assembly,
    "gadget": _assembly,
    "mug": _made(models.mug, (0.028, 0.06, 0.025), (0.048, 0.11, 0.045)),
    "pan": _made(models.saucepan, (0.025, 0.02, 0.07), (0.06, 0.07, 0.14)),
    "lid": _made(
        lambda width, knob, draw: models.lid(width, knob, draw < 0.5), (0.06, 0.015, 0), (0.17, 0.04, 1)
    ),
    "rake": _made(models.rake, (0.1, 0.03, 0.01), (0.3, 0.1, 0.03)),
    "ring": _made(lambda r, t, h: models.wall(r, t, h, 8), (0.02, 0.006, 0.012), (0.05, 0.014, 0.04)),
}
HELD_OUT: Mapping[str, Family] = {
    "hammer": _made(_hammer, (0.12, 0.008, 0.05, 0.022), (0.22, 0.014, 0.1, 0.036)),
    "dumbbell": _made(_dumbbell, (0.07, 0.03, 0.04), (0.14, 0.05, 0.066)),
    "crescent": _made(_crescent, (0.07, 0.026, 1.0), (0.11, 0.042, 1.8)),
    "wedge": _wedge,
    "sprayer": _made(_sprayer, (0.035, 0.06, 0.04), (0.06, 0.12, 0.08)),
}
"""No weights are trained on these."""


def unevenly_heavy(name: str, shape: Shape, rng: Generator) -> Body:
    """Return a body of this shape, with a random mass, colour and friction, and an offset centre of mass.

    That centre lies up to 40% of the way from that of even density to a point of the surface.
    """
    centre = shape.center_of_mass
    towards = shape.surface[rng.integers(len(shape.surface))] - centre
    uneven = replace(
        shape, center_of_mass=centre + towards * rng.uniform(0, 0.4) * (not shape.round or (0, 0, 1))
    )
    volume = sum(part.bulk()[0] for part in shape.parts)
    mass = float(np.clip(volume * math.exp(rng.uniform(math.log(400), math.log(5000))), 0.02, 0.8))
    color = colorsys.hsv_to_rgb(rng.random(), 0.7, 0.85)
    return Body(name, uneven, color, mass, friction=rng.uniform(0.5, 1.0))


def huddle(
    robot: Robot, bodies: Sequence[Body], rng: Generator, gaps: tuple[float, float]
) -> tuple[Scene, WorldState]:
    """Return a scene and its start, with the first body in reach and the others close around it.

    Each one's distance to the nearest before it is drawn from the range `gaps`, in [m].
    """
    table = Body(TABLE, catalog.box(np.array([1.15, 1.4, 0.04])), (0.8, 0.7, 0.55), fixed=True)
    poses: dict[str, Pose] = {}
    fixtures = {TABLE: Pose.at((0.375, 0, -0.02))}
    scene = Scene(robot, {body.name: body for body in (table, *bodies)}, fixtures)
    middle = np.array([rng.uniform(0.45, 0.55), rng.uniform(-0.2, 0.2), 0])
    for body in bodies:
        orientations = stable_ups(body.shape)[:4] or (np.array([0, 0, 1.0]),)
        up = (
            max(orientations, key=lambda up: up[2])
            if rng.random() < 0.7
            else orientations[rng.integers(len(orientations))]
        )
        pose = Pose.at(middle, rng.uniform(-math.pi, math.pi)) @ turned_up(Pose(), up)
        pose = pose.shifted((0, 0, 0.0005 - pose.apply(body.shape.corners)[:, 2].min()))
        solids, gap = Solids(scene, WorldState(robot.home, 0.0, poses)), rng.uniform(*gaps)
        way = Pose.at((0, 0, 0), rng.uniform(-math.pi, math.pi)).rotation[:, 0]
        pose = pose.shifted(0.35 * way * bool(poses))
        for _ in range(70 * bool(poses)):  # In from afar, so that it never ends inside a hollow one.
            if solids.gap(pose.apply(body.shape.surface[::3]) - 0.005 * way) < min(gap, 0.029):
                break
            pose = pose.shifted(-0.005 * way)
        poses[body.name] = pose.shifted(max(0.0, gap - 0.029) * way * bool(poses))
    return scene, WorldState(robot.home.copy(), robot.max_opening, fixtures | poses)
