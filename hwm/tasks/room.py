"""A scene file's `[room]`, as the floor and the walls that it stands for."""

from __future__ import annotations

from hwm.tasks.tables import BodyTable, RoomTable, TableTop

WALL = 0.1
"""The thickness of a room's walls, in [m]. They stand outside its `size`."""
_HEIGHT = 0.9  # [m]: they stop a base and what rolls, and a picture can be taken over them.
_COLOR = "#e6e3dc"
_SIDES = {"east wall": (0, 1), "west wall": (0, -1), "north wall": (1, 1), "south wall": (1, -1)}
WALLS = tuple(_SIDES)
"""No PDDL name has a space, so these are nobody else's."""


def floor_of(room: RoomTable) -> TableTop:
    size = [side + 2 * WALL for side in room.size]
    return TableTop.model_construct(size=size, position=[0.0, 0.0], color=room.color, texture=room.texture)


def walls_of(room: RoomTable) -> dict[str, BodyTable]:
    walls = {}
    for name, (axis, sign) in _SIDES.items():
        size, position = [*floor_of(room).size, _HEIGHT], [0.0, 0.0]
        size[axis], position[axis] = WALL, sign * (room.size[axis] + WALL) / 2
        walls[name] = BodyTable.model_construct(
            shape="box", size=size, position=position, fixed=True, color=_COLOR
        )
    return walls
