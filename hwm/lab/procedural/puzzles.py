"""Generated tasks of ten kinds that picking and placing do not solve. Their PDDL knows no answer to any."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from hwm.data.procedural.puzzle_shop import WIDE_TABLE, facing, puzzle_shop, unsure
from hwm.data.procedural.workshop import Workshop
from hwm.geometry.pose import Pose
from hwm.lab.procedural.models import urdf_of


def edge(rng: Generator) -> Workshop:
    """A flat thing, too wide to grasp as it lies, on a block or on a small table."""
    shop, size = puzzle_shop(), rng.uniform((0.1, 0.085, 0.006), (0.15, 0.12, 0.018)).tolist()
    keys = {"size": size, "yaw": rng.uniform(-math.pi, math.pi), **unsure(0.03, 0.12, 0.4, 0.9)}
    if rng.random() < 0.5:
        block = rng.uniform((0.22, 0.24, 0.14), (0.3, 0.34, 0.22)).tolist()
        shop.add("block", "", shape="box", fixed=True, size=block, **facing(rng, 0.55, 0.62))
        shop.add("thing", "item", relative_to="block", position=[0, 0], jitter=0.02, **keys)
        shop.init.append("(on thing block)")
    else:
        width, side = rng.uniform(0.5, 0.7), rng.choice([-1, 1])
        shop.tables["table"] = {"size": [1.15, width]}
        position = [rng.uniform(0.42, 0.55), side * (width / 2 - rng.uniform(0.11, 0.2))]
        shop.add("thing", "item down", position=position, **keys)
    shop.goal = ["(held thing)"]
    return shop


def pivot(rng: Generator) -> Workshop:
    """A box that only its height would let be grasped, near a low wall, with no edge to take it over."""
    shop, size = puzzle_shop(table=WIDE_TABLE), rng.uniform((0.085, 0.09, 0.03), (0.13, 0.14, 0.055)).tolist()
    wall = [0.04, 0.4, rng.uniform(0.04, 0.08)]
    shop.obstacles["wall"] = {"shape": "box", "fixed": True, "size": wall, **facing(rng, 0.6, 0.7)}
    position = [-(wall[0] + size[0]) / 2 - rng.uniform(0.01, 0.06), rng.uniform(-0.05, 0.05)]
    where = {"relative_to": "wall", "position": position, "yaw": rng.uniform(-0.1, 0.1)}
    shop.add("thing", "item down", size=size, **where, **unsure(0.08, 0.25, 0.5, 0.9))
    shop.goal = ["(held thing)"]
    return shop


def topple(rng: Generator) -> Workshop:
    """A tall box or cylinder, too wide to grasp, is to lie down. A glass stands near it."""
    shop, size = puzzle_shop(), rng.uniform((0.08, 0.085, 0.17), (0.11, 0.13, 0.26)).tolist()
    keys = {"size": size, **facing(rng, 0.45, 0.6), "yaw": rng.uniform(-math.pi, math.pi)}
    shop.add("thing", "tall down", **keys, **unsure(0.2, 0.6, 0.6, 1.0))
    beside = Pose.at((0, 0, 0), rng.uniform(0, math.tau)).apply(np.array([rng.uniform(0.16, 0.2), 0, 0]))
    glass = {"shape": "cylinder", "size": [0.05, 0.05, 0.1]}
    shop.obstacles["glass"] = {**glass, "relative_to": "thing", "position": beside[:2].tolist()}
    shop.goal = ["(lying thing)"]
    return shop


def sweep(rng: Generator, count: int | None = None) -> Workshop:
    """Nine to twenty bits unless a `count` is given, a broom, and a marked area."""
    shop, side = puzzle_shop(), float(rng.choice([-1, 1]))
    handle, blade = rng.uniform(0.16, 0.24), rng.uniform(0.13, 0.17)
    boxes = [((handle, 0.02, 0.02), Pose()), ((0.015, blade, 0.03), Pose.at((handle / 2, 0, 0.005)))]
    where = {"position": [0.42, -0.38 * side], "yaw": rng.uniform(-0.6, 0.6)}
    shop.add("broom", "item broom down", **shop.model("broom.urdf", urdf_of(boxes)), **where)
    pile = np.array([rng.uniform(0.5, 0.6), rng.uniform(-0.05, 0.1) * side])
    way = Pose.at((0, 0, 0), side * rng.uniform(1.4, math.pi)).rotation[:2, 0]
    zone = rng.uniform(0.16, 0.2)
    position = (pile + way * (zone / 2 + rng.uniform(0.1, 0.14))).tolist()
    shop.add("zone", "surface", shape="pad", size=[zone, zone, 0.002], position=position)
    where = {"position": pile.tolist(), "jitter": 0.06 * math.sqrt(max(count or 0, 30) / 30)}
    for number in range(count or rng.integers(9, 21)):
        size = rng.uniform(0.011, 0.017, 3).tolist()
        shop.add(f"bit{number}", "bit down", size=size, **where, yaw_jitter=3.14)
        shop.goal.append(f"(on bit{number} zone)")
    return shop


def throw(rng: Generator) -> Workshop:
    """A small thing, and a bin whose nearest wall the hand does not get over."""
    shop = puzzle_shop(table=WIDE_TABLE, guardrails={"impact_speed": 4.0})
    size = rng.uniform(0.03, 0.05, 3).tolist()
    shop.add("thing", "item down", size=size, **facing(rng, 0.4, 0.6), **unsure(0.03, 0.15, 0.6, 0.9))
    width = rng.uniform(0.2, 0.28)
    where = facing(rng, 0.98 + width / 2, 1.08 + width / 2)
    shop.add("bin", "container", shape="bin", size=[width, width, rng.uniform(0.07, 0.12)], **where)
    shop.goal = ["(in thing bin)"]
    return shop


def beam(rng: Generator) -> Workshop:
    """A bar whose weight may lie far from its middle, and a narrow post."""
    shop, side = puzzle_shop(), float(rng.choice([-1, 1]))
    size, post = rng.uniform((0.24, 0.025, 0.02), (0.36, 0.04, 0.035)).tolist(), rng.uniform(0.025, 0.04)
    weight = {"center_of_mass.min": [-0.3 * size[0], 0, 0], "center_of_mass.max": [0.3 * size[0], 0, 0]}
    where = {"position": [rng.uniform(0.42, 0.55), -0.22 * side], "yaw": rng.uniform(-math.pi, math.pi)}
    shop.add("thing", "item down", size=size, **where, **weight, **unsure(0.1, 0.4, 0.6, 0.9))
    position = [rng.uniform(0.42, 0.58), 0.2 * side]
    size = [post, post, rng.uniform(0.05, 0.12)]
    shop.add("post", "surface", shape="box", fixed=True, size=size, position=position)
    shop.goal = ["(on thing post)"]
    return shop


def cups(rng: Generator) -> Workshop:
    """A small thing under one of two to four upturned cups. The agent is not told which."""
    shop, count = puzzle_shop(), int(rng.integers(2, 5))
    width, height = rng.uniform(0.06, 0.07), rng.uniform(0.06, 0.09)
    row = Pose.at((rng.uniform(0.46, 0.56), -0.08, 0), rng.uniform(-0.4, 0.4))
    offsets = (np.arange(count) - (count - 1) / 2) * rng.uniform(0.11, 0.14)
    places = [row.apply(np.array([0, offset, 0]))[:2].tolist() for offset in offsets]
    size = rng.uniform(0.02, 0.027, 3).tolist()
    shop.add("thing", "item down", size=size, position=places[rng.integers(count)], located=False)
    cup = {"shape": "bowl", "size": [width, width, height], "roll": math.pi}
    for number, place in enumerate(places):
        shop.add(f"cup{number}", "item down", **cup, position=[*place, height / 2])
    shop.add("mat", "surface", shape="pad", position=[rng.uniform(0.35, 0.5), 0.36])
    shop.goal = ["(on thing mat)"]
    return shop


def rake(rng: Generator) -> Workshop:
    """A thing beyond the arm's reach, and an L or a T that the PDDL does not name."""
    shop, side = puzzle_shop(table=WIDE_TABLE), float(rng.choice([-1, 1]))
    handle, head = rng.uniform(0.36, 0.46), rng.uniform(0.11, 0.16)
    aside = rng.choice([-1, 0, 1]) * (head / 2 - 0.01)
    boxes = [((handle, 0.02, 0.02), Pose()), ((0.02, head, 0.02), Pose.at((handle / 2, aside, 0)))]
    where = {"position": [0.5, -0.33 * side], "yaw": rng.uniform(-0.5, 0.5)}
    shop.obstacles["tool"] = {**shop.model("tool.urdf", urdf_of(boxes)), **where}
    width, shape = rng.uniform(0.03, 0.05), str(rng.choice(["box", "cylinder"]))
    keys = {
        "shape": shape,
        "size": [width, width, rng.uniform(0.03, 0.045)],
        **facing(rng, 0.92, 1.02, 0.25),
    }
    shop.add("thing", "item down", **keys, **unsure(0.03, 0.2, 0.4, 0.9))
    shop.add("mat", "surface", shape="pad", position=[rng.uniform(0.35, 0.45), 0.4 * side])
    shop.goal = ["(on thing mat)"]
    return shop


def strike(rng: Generator) -> Workshop:
    """A puck that is too wide to grasp is to get to a mark that the hand does not."""
    shop, width = puzzle_shop(table=WIDE_TABLE), rng.uniform(0.085, 0.11)
    where, friction = facing(rng, 0.52, 0.62, 0.3), rng.uniform(0.07, 0.12)
    keys = {"shape": "cylinder", "size": [width, width, rng.uniform(0.085, 0.1)], "friction": friction}
    shop.add("thing", "item down", **keys, **where, mass=rng.uniform(0.1, 0.3))
    mark = np.array(where["position"]) * rng.uniform(1.0, 1.06) / math.hypot(*where["position"])
    shop.add("mark", "surface", shape="pad", size=[0.22, 0.22, 0.002], position=mark.tolist())
    shop.goal = ["(on thing mark)"]
    return shop


def ledge(rng: Generator) -> Workshop:
    """A box that is too wide to grasp stands on a block, and is to end in a bin beside that."""
    shop, side = puzzle_shop(), float(rng.choice([-1, 1]))
    block, width = rng.uniform((0.2, 0.2, 0.07), (0.26, 0.24, 0.11)).tolist(), rng.uniform(0.2, 0.25)
    where = {"position": [rng.uniform(0.48, 0.56), -0.12 * side], "yaw": rng.uniform(-0.3, 0.3)}
    shop.add("block", "", shape="box", fixed=True, size=block, **where)
    where = {
        "relative_to": "block",
        "position": [rng.uniform(-0.03, 0.03), side * (block[1] + width + 0.01) / 2],
    }
    shop.add("bin", "container", shape="bin", fixed=True, size=[width, width, 0.06], **where)
    keys = {"size": rng.uniform(0.082, 0.1, 3).tolist(), "yaw": rng.uniform(-math.pi, math.pi)}
    where = {"relative_to": "block", "position": [0, 0], "jitter": 0.02}
    shop.add("thing", "item", **keys, **where, **unsure(0.1, 0.3, 0.5, 0.9))
    shop.init.append("(on thing block)")
    shop.goal = ["(in thing bin)"]
    return shop


UNPRACTISED: dict[str, Callable[[Generator], Workshop]] = {kind.__name__: kind for kind in (strike, ledge)}
"""Two more kinds, the like of which the shipped weights have never been trained on."""
KINDS: dict[str, Callable[[Generator], Workshop]] = {
    kind.__name__: kind for kind in (edge, pivot, topple, sweep, throw, beam, cups, rake)
}
