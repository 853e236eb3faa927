"""Generated tasks on which the optimiser practises, so that the stroke network can learn from it.

None has a thing strike another from afar, or fall from a height: those are kept for testing.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from hwm.data.procedural import models
from hwm.data.procedural.puzzle_shop import WIDE_TABLE, facing, puzzle_shop, unsure
from hwm.data.procedural.workshop import Workshop


def exercise(rng: Generator) -> Workshop:
    makers, shares = zip(*_SHARES.items(), strict=True)
    return makers[rng.choice(len(makers), p=np.array(shares) / sum(shares))](rng)


def _by_a_wall(rng: Generator) -> Workshop:
    """A thing that is too wide to grasp as it lies, near something fixed."""
    shop, size = puzzle_shop(table=WIDE_TABLE), rng.uniform((0.082, 0.085, 0.026), (0.145, 0.16, 0.06))
    wall = rng.uniform((0.02, 0.25, 0.035), (0.08, 0.5, 0.1))
    where = facing(rng, 0.56, 0.74, 0.6)
    where["yaw"] += rng.normal(0, 0.2)
    shop.obstacles["wall"] = {"shape": "box", "fixed": True, "size": wall.tolist(), **where}
    yaw = rng.normal(0, rng.choice([0.05, 0.05, 0.25]))
    depth = size[0] * abs(math.cos(yaw)) + size[1] * abs(math.sin(yaw))
    position = [-(wall[0] + depth) / 2 - rng.uniform(0.003, 0.08), rng.uniform(-0.05, 0.05)]
    where = {"relative_to": "wall", "position": position, "yaw": yaw}
    shop.add("thing", "item down", size=size.tolist(), **where, **_physics(rng, 0.06, 0.35))
    shop.goal = ["(held thing)"]
    return shop


def _tall(rng: Generator) -> Workshop:
    """A thing that is too wide to grasp is to lie down, among bystanders."""
    shop, size = puzzle_shop(), rng.uniform((0.08, 0.082, 0.14), (0.125, 0.15, 0.3))
    keys = {**_shaped(rng, size, 0.2), **facing(rng, 0.4, 0.65, 0.7), "yaw": rng.uniform(-math.pi, math.pi)}
    shop.add("thing", "tall down", **keys, **_physics(rng, 0.15, 0.8))
    _add_bystanders(shop, rng, int(rng.integers(3)))
    shop.goal = ["(lying thing)"]
    return shop


def _bulky(rng: Generator) -> Workshop:
    """A thing no side of which can be grasped, and that the domain would carry to a mark."""
    shop, size = puzzle_shop(), rng.uniform((0.085, 0.085, 0.082), (0.16, 0.16, 0.13))
    where = {**facing(rng, 0.42, 0.62, 0.6), "yaw": rng.uniform(-math.pi, math.pi)}
    shop.add("thing", "item down", **_shaped(rng, size, 0.4), **where, **_physics(rng, 0.2, 1.2))
    side = float(np.linalg.norm(size[:2]) + rng.uniform(0, 0.05))
    position = where["position"] + _level(rng.uniform(0, math.tau)) * (side + rng.uniform(0.01, 0.12))
    position *= np.clip(np.linalg.norm(position), 0.35, 0.72) / np.linalg.norm(position)
    shop.add("mark", "surface", shape="pad", size=[side, side, 0.002], position=position.tolist())
    shop.goal = ["(on thing mark)"]
    return shop


def _heap(rng: Generator) -> Workshop:
    """Bits, something to gather them with, and a marked area."""
    shop, side = puzzle_shop(), float(rng.choice([-1, 1]))
    handle, blade, height = rng.uniform((0.14, 0.11, 0.024), (0.26, 0.2, 0.04))
    parts = [
        models.box((handle, 0.02, 0.02), (0, 0, 0.01)),
        models.box((rng.uniform(0.01, 0.02), blade, height), (handle / 2, 0, height / 2)),
    ]
    where = {"position": [0.42, -0.39 * side], "yaw": rng.uniform(-0.7, 0.7)}
    shop.add("broom", "item broom down", **shop.model("broom.urdf", models.urdf(parts)), **where)
    count, zone = int(4 + 52 * rng.random() ** 2.5), rng.uniform(0.14, 0.22)
    pile = np.array([rng.uniform(0.48, 0.62), rng.uniform(-0.06, 0.12) * side])
    position = pile + _level(side * rng.uniform(1.2, 3.3)) * (zone / 2 + rng.uniform(0.1, 0.16))
    shop.add("zone", "surface", shape="pad", size=[zone, zone, 0.002], position=position.tolist())
    jitter = max(rng.uniform(0.045, 0.08), 0.0115 * math.sqrt(count))  # They lie side by side.
    where = {"position": pile.tolist(), "jitter": jitter, "yaw_jitter": 3.14}
    for number in range(count):
        shop.add(f"bit{number}", "bit down", size=rng.uniform(0.01, 0.02, 3).tolist(), **where)
        shop.goal.append(f"(on bit{number} zone)")
    return shop


def _far_bin(rng: Generator) -> Workshop:
    """A small thing, and a bin beyond the arm's reach."""
    shop = puzzle_shop(table=WIDE_TABLE, guardrails={"impact_speed": rng.uniform(3.6, 5)})
    keys = _shaped(rng, rng.uniform(0.025, 0.058, 3), 0.2)
    shop.add("thing", "item down", **keys, **facing(rng, 0.4, 0.6), **_physics(rng, 0.03, 0.25))
    size = rng.uniform((0.17, 0.17, 0.05), (0.3, 0.3, 0.14))
    where = facing(rng, 0.95 + size[0] / 2, 1.12 + size[0] / 2, 0.5)
    shop.add("bin", "container", shape="bin", size=size.tolist(), **where)
    shop.goal = ["(in thing bin)"]
    return shop


def _far_thing(rng: Generator) -> Workshop:
    """A thing beyond the arm's reach, and a long thing with a head."""
    shop, side = puzzle_shop(table=WIDE_TABLE), float(rng.choice([-1, 1]))
    handle, head, thickness = rng.uniform((0.34, 0.09, 0.016), (0.5, 0.18, 0.026))
    aside = rng.choice([-1, 0, 1, rng.uniform(-1, 1)]) * (head - thickness) / 2
    parts = [
        models.box((handle, thickness, thickness), (0, 0, 0)),
        models.box((thickness, head, thickness), (handle / 2, aside, 0)),
    ]
    where = {"position": [0.5, -0.33 * side], "yaw": rng.uniform(-0.6, 0.6)}
    shop.obstacles["tool"] = {**shop.model("tool.urdf", models.urdf(parts)), **where}
    keys = _shaped(rng, rng.uniform((0.025, 0.025, 0.025), (0.06, 0.06, 0.055)), 0.5)
    shop.add("thing", "item down", **keys, **facing(rng, 0.9, 1.04, 0.3), **_physics(rng, 0.03, 0.3))
    shop.goal = ["(held thing)"]
    return shop


_SHARES: dict[Callable[[Generator], Workshop], float] = {
    _by_a_wall: 4,
    _tall: 1,
    _bulky: 0.7,
    _heap: 2.5,
    _far_bin: 3.5,
    _far_thing: 1.3,
}


def _shaped(rng: Generator, size: Any, round_share: float) -> dict[str, Any]:
    if rng.random() < round_share:
        return {"shape": "cylinder", "size": [float(size[0]), float(size[0]), float(size[2])]}
    return {"size": size.tolist()}


def _physics(rng: Generator, lightest: float, heaviest: float) -> dict[str, float]:
    """Known, or somewhere in a range."""
    masses, friction = sorted(rng.uniform(lightest, heaviest, 2).tolist()), rng.uniform(0.6, 0.85)
    if rng.random() < 0.3:
        return {"mass": masses[0], "friction": friction}
    return unsure(masses[0], masses[1] + 0.01, friction - rng.uniform(0.05, 0.25), friction + 0.2)


def _add_bystanders(shop: Workshop, rng: Generator, count: int) -> None:
    bearing = rng.uniform(0, math.tau)
    for number in range(count):
        position = _level(bearing + number * rng.uniform(1.2, 3)) * rng.uniform(0.155, 0.23)
        keys = _shaped(rng, rng.uniform((0.035, 0.035, 0.04), (0.06, 0.06, 0.13)), 0.6)
        shop.obstacles[f"other{number}"] = {**keys, "relative_to": "thing", "position": position.tolist()}


def _level(heading: float) -> Any:
    return np.array([math.cos(heading), math.sin(heading)])
