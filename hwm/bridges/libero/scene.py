"""hwm's scene for one start of a LIBERO task, and its states in both directions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from hwm.bridges.libero.bddl import Bddl
from hwm.bridges.libero.inventory import Inventory
from hwm.bridges.libero.relations import room_of
from hwm.bridges.libero.robot import robot_of
from hwm.geometry import catalog
from hwm.geometry.pose import Array, Pose
from hwm.world.scene import TABLE, Body, Scene, WorldState, contacts_of

_THICKNESS = 0.04  # [m] of the table.
_SPILL = 0.03  # [m] beyond its region that LIBERO may put the centre of a wide thing.


def scene_of(inventory: Inventory, regions: Mapping[str, str], start: Mapping[str, Any]) -> Scene:
    """Build the scene for one start. Of `start` it reads only the poses of what is fixed."""
    origin, table, robot = inventory.origin, inventory.described["table"], inventory.described["robot"]
    size = np.array([*(table["high"][:2] - table["low"]), _THICKNESS])
    bodies = {TABLE: Body(TABLE, catalog.box(size), (0.78, 0.68, 0.55), fixed=True)}
    fixtures = {TABLE: Pose.at(table["high"] - size / 2 - origin)}
    for name, member in inventory.members.items():
        piece, whole = member.kind.pieces[member.piece], member.thing if member.piece else None
        color, mass = piece.color or Body.color, piece.mass or Body.mass
        bodies[name] = Body(
            name,
            piece.shape,
            color,
            mass,
            member.fixed,
            part_of=whole,
            swatch=member.kind.swatches.get(member.piece),
        )
        if member.fixed:
            fixtures[name] = _pose(inventory, start["roots"][member.thing]) @ member.frame
    for name, word in regions.items():
        fixtures[name], half = room_of(
            word, _pose(inventory, start["sites"][name]), inventory.sites[name].half
        )
        bodies[name] = Body(name, catalog.region(2 * half), fixed=True)
    arm = robot_of(robot, robot["base"][2] - origin[2])
    return Scene(arm, bodies, fixtures)


def starting_places(
    bddl: Bddl, inventory: Inventory, start: Mapping[str, Any]
) -> dict[str, tuple[float, ...]]:
    """The middle and the reach of the region of the table that `:init` puts each thing in."""
    pairs = ((atom.tail[0].word, atom.tail[-1].word) for atom in bddl.init)
    return {
        name: (*_pose(inventory, start["sites"][place]).position[:2], np.hypot(*site.half[:2]) + _SPILL)
        for name, place in pairs
        if name in bddl.objects and (site := inventory.sites.get(place)) and site.carrier == TABLE
    }


def true_state(inventory: Inventory, reading: Mapping[str, Any]) -> WorldState:
    """Convert one of the server's readings to hwm's state."""
    poses, travel, owners = {}, {}, inventory.owners
    for name, member in inventory.members.items():
        if not member.fixed:
            poses[name] = _pose(inventory, reading["roots"][name]) @ member.frame
        elif member.mover is not None:
            closed, opened = member.mover.ends
            travel[name] = (reading["positions"][f"{member.thing}_{member.mover.joint}"] - closed) / (
                opened - closed
            )
    held = next((owners[body] for body in reading["pinched"] if owners[body] in poses), None)
    rows = (reading["contacts"] - (*inventory.origin, 0, 0, 0)).tolist()
    pairs = ((str(owners[a]), str(owners[b])) for a, b in reading["touching"])
    contacts = contacts_of(zip(pairs, rows, strict=True))
    return WorldState(reading["joints"], reading["opening"], poses, travel, held, contacts)


def posture(inventory: Inventory, state: WorldState) -> dict[str, Any]:
    """Convert hwm's state to the joint positions and root poses that the server draws."""
    roots, positions = {}, {}
    for name, member in inventory.members.items():
        if not member.fixed and name in state.poses:
            roots[name] = (state.poses[name] @ member.frame.inverse()).shifted(inventory.origin).matrix
        elif member.mover is not None:
            closed, opened = member.mover.ends
            positions[f"{member.thing}_{member.mover.joint}"] = closed + state.travel[name] * (
                opened - closed
            )
    return {"joints": state.joints, "opening": float(state.opening), "roots": roots, "positions": positions}


def _pose(inventory: Inventory, matrix: Array) -> Pose:
    return Pose(matrix).shifted(-inventory.origin)
