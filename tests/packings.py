"""Generated packings: polyominoes that were cut from a rectangle, and are to go back into a frame of that size."""

from __future__ import annotations

from numpy.random import Generator

from hwm.data.procedural import models
from hwm.data.procedural.workshop import Workshop

CELL = 0.03  # [m]: the side, and the height, of each of a piece's cubes.
PLAY = 0.012  # [m] by which the frame is longer and wider than the pieces together.
_WIDTH = (
    4  # Cells. The frame is as many cells long as there are pieces, so that they have four cells on average.
)
_SIZES = (3, 4, 4, 4, 5)  # Cells of a piece, to draw from.
_WALL, _RIM = 0.006, 0.024  # [m]: the thickness of a bin's walls, and its height.
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))

Cell = tuple[int, int]


def packing(rng: Generator) -> Workshop:
    """Three to six pieces that fill their frame. That is a marked area or a walled tray, with equal chances."""
    shop, count, is_walled = Workshop(), int(rng.integers(3, 7)), bool(rng.random() < 0.5)
    inner = [count * CELL + PLAY, _WIDTH * CELL + PLAY]
    place = {"position": [0.5, float(rng.choice([-0.25, 0.25]))], "jitter": 0.03, "yaw_jitter": 0.4}
    if is_walled:
        shop.add(
            "frame", "container", shape="bin", size=[*(side + 2 * _WALL for side in inner), _RIM], **place
        )
    else:
        shop.add("frame", "surface", shape="pad", size=[*inner, 0.002], **place)
    for number, cells in enumerate(_cut(count, rng)):
        cubes = [models.box((CELL,) * 3, (x * CELL, y * CELL, 0)) for x, y in sorted(cells)]
        shop.add(
            f"piece{number}", "small down", **shop.model("piece.urdf", models.urdf(cubes)), roll=0, pitch=0
        )
        shop.goal.append(f"({'in' if is_walled else 'on'} piece{number} frame)")
    return shop


def _cut(count: int, rng: Generator) -> list[set[Cell]]:
    """A rectangle, cut into so many pieces, in no order. Each is grown from the first cell that is left."""
    while True:
        left, pieces = {(x, y) for x in range(count) for y in range(_WIDTH)}, []
        while left:
            piece, size = {min(left)}, rng.choice(_SIZES)
            while len(piece) < size and (
                edge := {(x + a, y + b) for x, y in piece for a, b in _STEPS} & left - piece
            ):
                piece.add(sorted(edge)[rng.integers(len(edge))])
            pieces.append(piece)
            left -= piece
        if len(pieces) == count and min(map(len, pieces)) >= min(_SIZES):
            return [pieces[index] for index in rng.permutation(count)]
