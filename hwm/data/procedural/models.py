"""Household things of any size, as parts, and as the text of a URDF."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose, Vector

_FLAT = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class MovingLink:
    """A drawer, a door or a dial of a generated URDF: its parts, and its joint to the model's body."""

    name: str
    pieces: Sequence[Part]
    kind: str
    origin: Vector
    axis: Vector
    travel: float


def box(size: Vector, position: Vector, rpy: Vector = _FLAT) -> Part:
    return Part("box", size, Pose.from_angles(position, *rpy))


def cylinder(radius: float, length: float, position: Vector, rpy: Vector = _FLAT) -> Part:
    return Part("cylinder", (2 * radius, 2 * radius, length), Pose.from_angles(position, *rpy))


def urdf(pieces: Sequence[Part], links: Sequence[MovingLink] = ()) -> str:
    """Return the text of a URDF whose body is `pieces`, with `links` jointed to it."""
    lines = ['<robot name="model">', *_link("body", pieces)]
    for link in links:
        lines += [
            *_link(link.name, link.pieces),
            f'  <joint name="{link.name}_joint" type="{link.kind}">',
            f'    <parent link="body"/><child link="{link.name}"/>',
            f'    <origin xyz="{_words(link.origin)}"/><axis xyz="{_words(link.axis)}"/>',
            f'    <limit lower="0" upper="{link.travel:.4f}" effort="10" velocity="1"/>',
            "  </joint>",
        ]
    return "\n".join([*lines, "</robot>\n"])


def wall(radius: float, thickness: float, height: float, staves: int = 12) -> list[Part]:
    """A ring of staves that stands on z = 0. `radius` is the outer one, across the flats."""
    middle, width = radius - thickness / 2, 2 * radius * math.tan(math.pi / staves)
    return [
        box((thickness, width, height), (middle * math.cos(a), middle * math.sin(a), height / 2), (0, 0, a))
        for a in (math.tau * k / staves for k in range(staves))
    ]


def cup(radius: float, height: float) -> list[Part]:
    return [cylinder(radius, 0.005, (0, 0, 0.0025)), *wall(radius, 0.005, height)]


def mug(radius: float, height: float, reach: float) -> list[Part]:
    """A cup with a handle that stands out by `reach`."""
    low, high = 0.2 * height, 0.85 * height
    arms = [box((reach, 0.01, 0.007), (radius + reach / 2 - 0.002, 0, z)) for z in (low, high)]
    grip = box((0.007, 0.01, high - low), (radius + reach - 0.005, 0, (low + high) / 2))
    return [*cup(radius, height), *arms, grip]


def lid(width: float, knob: float, is_round: bool) -> list[Part]:
    plate = (
        cylinder(width / 2, 0.008, (0, 0, 0.004)) if is_round else box((width, width, 0.008), (0, 0, 0.004))
    )
    return [plate, cylinder(0.012, knob, (0, 0, 0.008 + knob / 2))]


def saucepan(radius: float, height: float, handle: float) -> list[Part]:
    grip = box((handle, 0.015, 0.008), (radius + handle / 2 - 0.005, 0, height - 0.005))
    return [cylinder(radius, height, (0, 0, height / 2)), grip]


def peg(radius: float, height: float, foot: float) -> list[Part]:
    return [box((foot, foot, 0.01), (0, 0, 0.005)), cylinder(radius, height, (0, 0, 0.01 + height / 2))]


def hook(height: float, reach: float, rise: float) -> list[Part]:
    """A post with an arm towards -x, which slopes up by the angle `rise`."""
    middle = (-reach / 2 * math.cos(rise), 0, height + reach / 2 * math.sin(rise))
    post = box((0.02, 0.02, height + 0.05), (0, 0, height / 2 + 0.025))
    return [post, box((reach, 0.008, 0.008), middle, (0, rise, 0))]


def rake(length: float, head: float, thickness: float) -> list[Part]:
    """A stick along x with a head to its left, or to its right if `head` is negative."""
    side = math.copysign(thickness / 2, head) + head / 2
    tip = box((thickness, abs(head), thickness), ((length - thickness) / 2, side, 0))
    return [box((length, thickness, thickness), (0, 0, 0)), tip]


def carcass(depth: float, width: float, height: float, boards: Sequence[float]) -> list[Part]:
    """Two sides and a back, open towards -x, with a board at each height of `boards`. The sizes are inner ones."""
    return [
        *(box((depth, 0.01, height), (0, side * (width + 0.01) / 2, height / 2)) for side in (1, -1)),
        box((0.01, width + 0.02, height), ((depth + 0.01) / 2, 0, height / 2)),
        *(box((depth, width, 0.01), (0, 0, z)) for z in boards),
    ]


def drawer(name: str, depth: float, width: float, height: float, level: float) -> MovingLink:
    """A drawer that fits a carcass of that depth and width, with its underside at `level`."""
    depth, width, side = depth - 0.01, width - 0.012, 0.55 * height
    pieces = [
        box((depth, width, 0.006), (0, 0, 0.003)),
        box((0.008, width, height), (-depth / 2 - 0.004, 0, height / 2)),
        box((0.006, width, side), (depth / 2 - 0.003, 0, side / 2)),
        *(box((depth, 0.006, side), (0, sign * (width / 2 - 0.003), side / 2)) for sign in (1, -1)),
        box((0.05, 0.014, 0.03), (-depth / 2 - 0.033, 0, height - 0.03)),
    ]
    return MovingLink(name, pieces, "prismatic", (-0.005, 0, level), (-1, 0, 0), depth - 0.01)


def door(name: str, depth: float, width: float, height: float, side: float) -> MovingLink:
    """A door for a carcass of those sizes, hinged on its +y edge if `side` is 1 and on the other if it is -1."""
    free = -side * (width - 0.025)
    pieces = [
        box((0.01, width + 0.01, height - 0.01), (-0.005, -side * (width + 0.01) / 2, height / 2 + 0.005)),
        box((0.05, 0.014, 0.03), (-0.035, free, height - 0.04)),
    ]
    return MovingLink(
        name, pieces, "revolute", (-depth / 2 - 0.002, side * (width / 2 + 0.005), 0), (0, 0, -side), 1.7
    )


def dial(name: str, length: float, level: float, travel: float) -> MovingLink:
    pieces = [cylinder(0.02, 0.008, (0, 0, 0.004)), box((length, 0.012, 0.03), (0, 0, 0.023))]
    return MovingLink(name, pieces, "revolute", (0, 0, level), (0, 0, 1), travel)


def lathed(profile: Sequence[tuple[float, float]], sides: int = 24) -> str:
    """The OBJ of a profile of radii and heights, turned about z. It begins and ends on the axis."""
    angles = [math.tau * k / sides for k in range(sides)]
    lines = [f"v {_words((r * math.cos(a), r * math.sin(a), z))}" for r, z in profile for a in angles]
    for row in range(len(profile) - 1):
        for k in range(sides):
            a, b = (1 + row * sides + each % sides for each in (k, k + 1))
            lines += [f"f {a} {b} {b + sides}"] * (profile[row][0] > 0)
            lines += [f"f {a} {b + sides} {a + sides}"] * (profile[row + 1][0] > 0)
    return "\n".join(lines) + "\n"


def _link(name: str, pieces: Sequence[Part]) -> Iterator[str]:
    yield f'  <link name="{name}">'
    for piece in pieces:
        origin = f'<origin xyz="{_words(piece.pose.position)}" rpy="{_words(piece.pose.angles)}"/>'
        drum = f'<cylinder radius="{piece.size[0] / 2:.4f}" length="{piece.size[2]:.4f}"/>'
        geometry = f'<box size="{_words(piece.size)}"/>' if piece.kind == "box" else drum
        yield f"    <collision>{origin}<geometry>{geometry}</geometry></collision>"
    yield "  </link>"


def _words(values: Vector) -> str:
    return " ".join(f"{round(float(value), 4) + 0.0:g}" for value in values)
