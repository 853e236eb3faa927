"""Generated kits: a few parts of varied shapes, each to go to an exact pose in a pocket, in a row or on a stack."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from hwm.data.procedural.workshop import Workshop
from hwm.geometry.pose import Pose
from hwm.lab.procedural.models import Box, urdf_of

TOLERANCE = 0.003  # [m]
ANGLE_TOLERANCE = 0.1  # [rad]
_PLAY = (0.002, 0.004)  # [m] between a part's extents and each wall of its pocket: the least and the most.
_POCKET_DEPTH = (0.008, 0.014)  # [m]
_WALL = 0.005  # [m]: the thickness of a pocket's walls, and of the tray's floor.
_POCKET_PITCH = 0.1  # [m] between pockets, so that the largest two stay apart at any yaw.
_ROW_GAP = (0.004, 0.012)  # [m] between neighbours in a row, which is too little for a finger.
_KINDS = ("box", "square", "cylinder", "hexagon", "triangle", "ell", "tee")
_SOLID = (
    "box",
    "square",
    "cylinder",
    "hexagon",
)  # Those that are full at their centre, and so carry another.

_DOMAIN = """(define (domain workshop)
  (:predicates (down ?x) (held ?x) (idle) (at ?x ?p) (for ?x ?p) (ground ?p) (over ?p ?q) (bare ?x))
  (:action lift :parameters (?x) :precondition (and (down ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action drop :parameters (?x) :precondition (held ?x) :effect (and (down ?x) (idle) (not (held ?x))))
  (:action fit :parameters (?x ?p) :precondition (and (held ?x) (for ?x ?p) (ground ?p))
    :effect (and (at ?x ?p) (idle) (not (held ?x))))
  (:action mount :parameters (?x ?p ?y ?q) :precondition (and (held ?x) (for ?x ?p) (over ?p ?q) (at ?y ?q))
    :effect (and (at ?x ?p) (idle) (not (held ?x)) (not (bare ?y))))
  (:action remove :parameters (?x ?p) :precondition (and (at ?x ?p) (ground ?p) (bare ?x) (idle))
    :effect (and (held ?x) (not (at ?x ?p)) (not (idle)))))
"""
_BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(held ?x)" = "holding ?x"
"(idle)" = "hand-empty"
"(at ?x ?p)" = "at ?x ?p"
"""


@dataclass(frozen=True)
class _Piece:
    """A part that has been added to the task."""

    name: str
    size: tuple[float, float, float]


def kit(rng: np.random.Generator) -> Workshop:
    """Two to five parts on one side of the table. Their poses are on the other, in a tray or in a row beside it."""
    shop, side = Workshop(_DOMAIN, _BINDING), float(rng.choice([-1, 1]))
    count = int(rng.integers(2, 6))
    stacked = int(rng.binomial(count // 2, 0.4))
    pocketed = min(int(rng.binomial(count - stacked, 0.55)), 4)
    carriers = set(rng.choice(count - stacked, stacked, replace=False).tolist())
    pieces = [_add_part(shop, rng, _SOLID if k in carriers else _KINDS) for k in range(count - stacked)]
    if pocketed:
        _add_tray(shop, rng, pieces[:pocketed], side)
    _add_row(shop, rng, pieces[pocketed:], -side * 0.02 if pocketed else side * rng.uniform(0.1, 0.25))
    for index in sorted(carriers):
        _add_upper(shop, rng, _add_part(shop, rng, _KINDS), pieces[index])
    return shop


def _add_part(shop: Workshop, rng: np.random.Generator, kinds: tuple[str, ...]) -> _Piece:
    """Its start is left to the seed."""
    kind = str(rng.choice(kinds))
    width, height = round(rng.uniform(0.028, 0.045), 4), round(rng.uniform(0.025, 0.045), 4)
    length = round(width * rng.uniform(1.2, 1.45), 4)
    keys: dict[str, Any]
    if kind in ("box", "square", "cylinder"):
        size = (length if kind == "box" else width, width, height)
        keys = {"shape": "cylinder" if kind == "cylinder" else "box", "size": size}
    elif kind in ("hexagon", "triangle"):
        size, text = _prism(6 if kind == "hexagon" else 3, width, height)
        keys = shop.model(f"{kind}.obj", text)
    else:
        size = (length, width, height)
        keys = shop.model(f"{kind}.urdf", urdf_of(_two_bars(size, centred=kind == "tee")))
    name = f"{kind}{sum(fact.startswith('(bare') for fact in shop.init)}"
    shop.add(name, "down bare", **keys)
    return _Piece(name, size)


def _add_pose(shop: Workshop, piece: _Piece, predicates: str, **keys: Any) -> None:
    name = f"{piece.name}-pose"
    shop.add(name, predicates, shape="pose", tolerance=TOLERANCE, angle_tolerance=ANGLE_TOLERANCE, **keys)
    shop.init.append(f"(for {piece.name} {name})")
    shop.goal.append(f"(at {piece.name} {name})")


def _add_tray(shop: Workshop, rng: np.random.Generator, pieces: list[_Piece], side: float) -> None:
    """A fixed plate with a walled pocket for each part, each at a yaw of its own."""
    depth, columns = rng.uniform(*_POCKET_DEPTH), min(len(pieces), 2)
    grid = np.array([columns, math.ceil(len(pieces) / columns)])
    length, width = grid * _POCKET_PITCH + 2 * _WALL
    boxes: list[Box] = [((length, width, _WALL), Pose.at((0, 0, _WALL / 2)))]
    for index, piece in enumerate(pieces):
        x, y = (np.array(divmod(index, columns)[::-1]) - (grid - 1) / 2) * _POCKET_PITCH
        pocket = Pose.at((x, y, _WALL + depth / 2), rng.uniform(-math.pi, math.pi))
        inner = np.array(piece.size[:2]) + 2 * rng.uniform(*_PLAY)
        for sign in (-1, 1):
            a, b = sign * (inner + _WALL) / 2
            boxes.append(((_WALL, inner[1] + 2 * _WALL, depth), pocket @ Pose.at((a, 0, 0))))
            boxes.append(((inner[0], _WALL, depth), pocket @ Pose.at((0, b, 0))))
        height = _WALL + piece.size[2] / 2 - (_WALL + depth) / 2  # From the centre of the tray's extents.
        _add_pose(shop, piece, "ground", relative_to="tray", position=[x, y, height], yaw=pocket.yaw)
    position = [rng.uniform(0.47, 0.55), side * rng.uniform(0.24, 0.3)]
    model = shop.model("tray.urdf", urdf_of(boxes))
    shop.obstacles["tray"] = {**model, "fixed": True, "position": position, "yaw": rng.uniform(-0.4, 0.4)}


def _add_row(shop: Workshop, rng: np.random.Generator, pieces: list[_Piece], y: float) -> None:
    """Side by side on the table, along their lengths. Half of the rows leave the height open."""
    gap, has_heights = rng.uniform(*_ROW_GAP), rng.random() < 0.5
    row = Pose.at((rng.uniform(0.48, 0.54), y, 0), rng.uniform(-0.3, 0.3))
    edge = -sum(piece.size[0] + gap for piece in pieces) / 2
    for piece in pieces:
        position = row.apply(np.array([edge + piece.size[0] / 2, 0, piece.size[2] / 2])).tolist()
        yaw = math.remainder(row.yaw + math.pi * rng.integers(2), math.tau)
        _add_pose(shop, piece, "ground", position=position if has_heights else position[:2], yaw=yaw)
        edge += piece.size[0] + gap


def _add_upper(shop: Workshop, rng: np.random.Generator, piece: _Piece, carrier: _Piece) -> None:
    """Squarely on the carrier, along it or end for end."""
    below = f"{carrier.name}-pose"
    position = [0.0, 0.0, (carrier.size[2] + piece.size[2]) / 2]
    has_height = len(shop.objects[below]["position"]) == 3
    keys = {"position": position if has_height else position[:2], "yaw": math.pi * int(rng.integers(2))}
    _add_pose(shop, piece, "", relative_to=below, **keys)
    shop.init.append(f"(over {piece.name}-pose {below})")


def _two_bars(size: tuple[float, float, float], centred: bool) -> list[Box]:
    """An L, or if the cross bar meets the long one at its middle, a T."""
    x, y, z = size
    thickness = 0.55 * y  # Over half, so that the centre of mass of either lies well within it.
    across = 0.0 if centred else (x - thickness) / 2
    return [
        ((x, thickness, z), Pose.at((0, (thickness - y) / 2, 0))),
        ((thickness, y - thickness, z), Pose.at((across, thickness / 2, 0))),
    ]


def _prism(sides: int, width: float, height: float) -> tuple[tuple[float, float, float], str]:
    """The extents and the OBJ of a regular prism that is `width` across in y."""
    angles = np.arange(sides) * math.tau / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    ring *= width / np.ptp(ring[:, 1])
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for z in (0.0, height) for x, y in ring]
    for k in range(1, sides + 1):
        after = k % sides + 1
        lines += [f"f {k} {after} {after + sides}", f"f {k} {after + sides} {k + sides}"]
    for k in range(2, sides):
        lines += [f"f 1 {k + 1} {k}", f"f {sides + 1} {sides + k} {sides + k + 1}"]
    return (float(np.ptp(ring[:, 0])), width, height), "\n".join(lines) + "\n"
