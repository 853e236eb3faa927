"""Procedural scenes to demonstrate in: random shapes, sizes and layouts, none of them a bundled problem."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from hwm.geometry import catalog
from hwm.geometry.convex import convex_hull, shape_of
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import Robot
from hwm.skills.decomposition import moves_to
from hwm.skills.grasp import graspable
from hwm.skills.library import Skills
from hwm.tasks.layout.generate import Layout
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Body, Scene, WorldState
from hwm.world.subgoal import Move
from hwm.world.supports import resting_on

Rng = np.random.Generator


def _box(rng: Rng) -> Shape:
    width = rng.uniform(0.022, 0.068)
    depth = width if rng.random() < 0.5 else rng.uniform(0.022, 0.13)
    height = rng.choice([width, rng.uniform(0.014, 0.06), rng.uniform(0.06, 0.16)], p=[0.3, 0.45, 0.25])
    return catalog.box(np.array([*rng.permutation([width, depth]), min(height, 4 * min(width, depth))]))


def _cylinder(rng: Rng) -> Shape:
    width = rng.uniform(0.024, 0.073)
    height = rng.uniform(0.013, 0.06) if rng.random() < 0.5 else rng.uniform(0.06, min(0.16, 3.5 * width))
    return catalog.cylinder(np.array([width, width, height]))


def _round(
    build: Callable[[Array], Shape], widths: tuple[float, float], heights: tuple[float, float] | None
) -> Callable[[Rng], Shape]:
    def draw(rng: Rng) -> Shape:
        width = rng.uniform(*widths)
        return build(np.array([width, width, rng.uniform(*heights) if heights else width]))

    return draw


def _piece(rng: Rng, size: Array, centre: Array) -> Mesh:
    """A prism, a frustum or a lump, with a flat base at z = 0."""
    sides = int(rng.choice([4, 4, 5, 6, 8, 12]))
    angles = (np.arange(sides) + 0.5) * 2 * math.pi / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(
        1 - 0.25 * rng.integers(2), 1, (sides, 1)
    )
    ring /= np.abs(ring).max(axis=0)
    lump = rng.random() < 0.4
    scales = (
        (0.7, 1, 1, rng.uniform(0.3, 0.8)) if lump else (1, 1, 1, rng.choice([1, rng.uniform(0.1, 1)], 2))
    )
    levels = (0, rng.uniform(0.15, 0.4), rng.uniform(0.55, 0.85), 1)
    rings = [
        np.column_stack([ring * scale / 2, np.full(sides, z)])
        for scale, z in zip(scales, levels, strict=True)
    ]
    return convex_hull(np.vstack(rings) * size + centre)


def random_mesh(rng: Rng) -> Shape:
    """Draw a mesh: one convex piece, or a body with a smaller piece on it or beside it."""
    size = np.array([rng.uniform(0.03, 0.12), rng.uniform(0.025, 0.062), rng.uniform(0.022, 0.085)])
    pieces, extra = [_piece(rng, size, np.zeros(3))], rng.integers(4)
    if extra == 0:
        small = np.array([*rng.uniform(0.4, 0.7, 2) * size[:2], rng.uniform(0.015, 0.03)])
        pieces.append(_piece(rng, small, np.array([rng.uniform(-0.2, 0.2) * size[0], 0, 0.85 * size[2]])))
    elif extra == 1:
        arm = np.array([rng.uniform(0.018, 0.03), rng.uniform(0.03, 0.09), rng.uniform(0.5, 1) * size[2]])
        pieces.append(_piece(rng, arm, np.array([0.45 * size[0], rng.uniform(-0.015, 0.015), 0])))
    turn = Pose.at((0, 0, 0), rng.integers(4) * math.pi / 2 + rng.normal(0, 0.15) * rng.integers(2))
    return shape_of("mesh", [piece.moved(turn) for piece in pieces])


def _wide(rng: Rng) -> Shape:
    size = rng.uniform((0.08, 0.08, 0.025), (0.16, 0.16, 0.1))
    return catalog.box(size) if rng.random() < 0.7 else catalog.cylinder(size[[0, 0, 2]])


def _sized(
    build: Callable[[Array], Shape], low: tuple[float, ...], high: tuple[float, ...]
) -> Callable[[Rng], Shape]:
    return lambda rng: build(rng.uniform(low, high))


_BOWL = _round(catalog.bowl, (0.085, 0.17), (0.035, 0.075))
_THINGS = (
    _box,
    _cylinder,
    _round(catalog.bottle, (0.035, 0.07), (0.09, 0.2)),
    _round(catalog.sphere, (0.03, 0.066), None),
    _BOWL,
    random_mesh,
)
_THING_SHARES = (0.33, 0.17, 0.08, 0.05, 0.11, 0.26)
_PAD = _sized(catalog.pad, (0.07, 0.07, 0.002), (0.22, 0.22, 0.002))
_PLINTH = _sized(catalog.box, (0.09, 0.09, 0.03), (0.2, 0.2, 0.3))
_BIN = _sized(catalog.open_bin, (0.12, 0.12, 0.015), (0.26, 0.3, 0.09))
_DRAWER = _sized(catalog.drawer, (0.13, 0.16, 0.07), (0.24, 0.3, 0.24))
_CUPBOARD = _sized(catalog.door, (0.1, 0.14, 0.12), (0.18, 0.3, 0.28))
_PANEL = _sized(catalog.door, (0.012, 0.12, 0.1), (0.04, 0.28, 0.3))
_BUTTON = _sized(catalog.button, (0.03, 0.03, 0.02), (0.07, 0.07, 0.06))
# Each kind of scene: its share, its fixtures, and what stands about.
_SCENES: tuple[
    tuple[float, tuple[Callable[[Rng], Shape], ...], tuple[Callable[[Rng], Shape] | None, ...]], ...
] = (
    (0.2, (), (_box, _box, _box, _box, _cylinder)),
    (0.08, (_PAD,), (_cylinder, _cylinder, _cylinder, _box)),
    (0.12, (_PLINTH,), (_box, None, None, None)),
    (0.24, (_BIN, _PAD), (None, None, None, None)),
    (0.14, (_PAD,), (random_mesh, random_mesh, random_mesh, _BOWL)),
    (0.07, (_DRAWER, _BUTTON), (_box, None)),
    (0.05, (_CUPBOARD, _BUTTON), (_cylinder,)),
    (0.03, (_PANEL, _BUTTON), ()),
    (0.07, (_sized(catalog.pad, (0.18, 0.18, 0.002), (0.24, 0.24, 0.002)),) * 2, (_wide,)),
)


def practice_scene(robot: Robot, rng: Rng) -> Layout:
    """Draw a random scene of a few fixtures and loose objects, with its start."""
    _, fixtures, things = _SCENES[rng.choice(len(_SCENES), p=[share for share, _, _ in _SCENES])]
    bodies = {TABLE: Body(TABLE, catalog.box(np.array([1.15, 1.4, 0.04])), (0.8, 0.7, 0.55), fixed=True)}
    poses, taken = {TABLE: Pose.at((0.375, 0, -0.02))}, list[tuple[Array, float]]()
    for index, draw in enumerate((*fixtures, *things)):
        shape = (draw or _THINGS[rng.choice(len(_THINGS), p=_THING_SHARES)])(rng)
        swings = shape.joint is not None and shape.joint.kind != "button"
        radius = math.hypot(*shape.size[:2]) / 2
        for _ in range(60):
            distance, bearing = (
                rng.uniform(*((0.6, 0.74) if swings else (0.38, 0.68))),
                rng.uniform(-0.85, 0.85),
            )
            yaw = bearing + rng.uniform(-0.8, 0.8) if swings else rng.uniform(-math.pi, math.pi)
            pose = Pose.at(
                (distance * math.cos(bearing), distance * math.sin(bearing), shape.size[2] / 2), yaw
            )
            if all(
                math.dist(pose.position[:2], centre[:2]) > radius + other + 0.04 for centre, other in taken
            ):
                name, color = f"{shape.kind}{index}", tuple(rng.uniform(0.05, 0.95, 3).tolist())
                bodies[name], poses[name] = (
                    Body(name, shape, color, rng.uniform(0.03, 0.15), index < len(fixtures)),
                    pose,
                )
                taken.append((pose.position, radius))
                taken += [(pose.apply(np.array([-shape.size[0] / 2 - 0.12, 0, 0])), 0.15)] * swings
                break
    travel = {
        n: 0.0 if rng.random() < 0.5 else 0.4 if b.shape.is_button else 0.94
        for n, b in bodies.items()
        if b.shape.joint
    }
    scene = Scene(robot, bodies, {name: poses[name] for name, body in bodies.items() if body.fixed})
    return Layout(scene, WorldState(robot.home.copy(), robot.max_opening, poses, travel))


def practice_moves(scene: Scene, skills: Skills, state: WorldState, rng: Rng) -> tuple[Move, ...]:
    """Draw the moves for one random thing to do next. They may well turn out to be infeasible."""
    fact = _practice_fact(scene, state, rng)
    return () if fact is None else moves_to(scene, skills, fact)


def _practice_fact(scene: Scene, state: WorldState, rng: Rng) -> Fact | None:
    loose = [n for n in scene.movable if n in state.poses and not resting_on(scene, state, n)]
    if scene.jointed and (not loose or rng.random() < 0.65):
        name = scene.jointed[0 if rng.random() < 0.75 else -1]
        if scene.bodies[name].shape.is_button:
            return Fact("pressed", (name,))
        return Fact("closed" if state.travel[name] > 0.5 else "open", (name,))
    if not loose:
        return None
    name = loose[rng.integers(len(loose))]
    size, places = (
        scene.bodies[name].shape.size,
        [(TABLE, "on")] * graspable(scene.bodies[name].shape, scene.robot.gripper),
    )
    for other, body in scene.bodies.items():
        if (
            other in (name, TABLE)
            or other not in state.poses
            or state.poses[other].distance(state.poses[name]) < 0.07
        ):
            continue
        if body.shape.cavity is not None and state.travel.get(other, 1.0) > 0.5:
            places += [(other, "in")] * 2
        elif body.fixed and not body.shape.is_button:
            places.append((other, "on"))
        elif (
            other in loose
            and body.shape.kind in ("box", "cylinder")
            and min(body.shape.size[:2]) > 0.55 * min(size[:2])
        ):
            places += [(other, "on")] * 2 * (scene.bodies[name].shape.kind != "sphere")
    if not places:
        return None
    target, relation = places[rng.integers(len(places))]
    within_a_push = state.poses[target].distance(state.poses[name]) < 0.42
    return (
        Fact(relation, (name, target))
        if graspable(scene.bodies[name].shape, scene.robot.gripper) or within_a_push
        else None
    )
