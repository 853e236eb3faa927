"""What makes one place better than another.

A cost takes a batch of `Sites` and gives a number for each, in metres of carrying that it would be worth to avoid it.
To add one, write such a function here and mark it with `@cost`. Points are in the world; the robot's left is +y.
Costs only order the places that a height map offers. They forbid none, and have no say in stacking one thing
squarely on another, in an arrangement of several, or in a relation's own proposals.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwm.collision.tolerances import FOREARM, STEP
from hwm.geometry.distance import BOX, solid_row, union_distance
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import SEVERAL
from hwm.sampling.destination import Destination
from hwm.sampling.footprint import Footprint, extents
from hwm.sampling.heightmap import distances_to
from hwm.world.bearing import TOUCH
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Scene, WorldState, handle_frame
from hwm.world.subgoal import Move
from hwm.world.surfaces import mouth_of

_LACKING = 20.0  # For each metre by which a place lacks room that a later move cannot do without.
_ELBOW_ROOM = 2 * STEP  # [m] that is kept beyond the least, wherever there is a choice.
_EDGE_COST = 0.4  # Of touching an edge or a neighbour. It falls to a third with each `_ELBOW_ROOM`.
_TURN_COST = 0.03  # For a radian of the wrist, which turns while the arm moves anyway.
_TOWER = 0.12  # [m]: the hand cannot reach over what is higher to take something low.
_CROWDED = 5.0  # For each metre by which it lacks room that would only make a later move easier.
_SHADOW_COST = 0.5  # For standing behind a tower: as much as the longest way that a thing is carried.


@dataclass(frozen=True, eq=False)
class Sites:
    """Places on one level of a destination at which a thing fits, each with a yaw."""

    destination: Destination
    footprint: Footprint
    height: float
    """Of the level."""
    places: Array
    """In the frame of the destination's map, (N, 2)."""
    yaws: Array
    clearances: Array
    """From the thing's outline to the nearest edge or neighbour, in [m]."""

    @property
    def scene(self) -> Scene:
        return self.destination.scene

    @property
    def state(self) -> WorldState:
        return self.destination.state

    @cached_property
    def points(self) -> Array:
        """The places in the world, (N, 3)."""
        heights = np.full(len(self.places), self.height)
        return self.destination.map.frame.apply(np.column_stack([self.places, heights]))

    @cached_property
    def present(self) -> Pose:
        """Where the thing is now."""
        return upright_frame_of(self.scene, self.state, self.destination.move.subject)

    @cached_property
    def distances(self) -> Array:
        """From the robot's base."""
        return np.linalg.norm(self.points[:, :2] - self.scene.robot.base, axis=1)

    @cached_property
    def towers(self) -> dict[str, float]:
        """How high the later moves stack things on each body, the thing itself among them."""
        scene, state, subject = self.scene, self.state, self.destination.move.subject
        tops = {x: pose.position[2] + state.shape(scene, x).size[2] / 2 for x, pose in state.poses.items()}
        tops[subject] = self.height + self.footprint.size[2]
        towers, bases = {subject: tops[subject]}, {name: name for name in tops}
        for move in (move for move in self.destination.later if move.releases):
            bases.pop(move.subject, None)
            if move.target in bases and move.target not in scene.grounds:
                base = bases[move.subject] = bases[move.target]
                tops[move.subject] = tops[move.target] + state.shape(scene, move.subject).size[2]
                towers[base] = max(towers.get(base, 0.0), tops[move.subject])
        return towers

    @cached_property
    def tops(self) -> Array:
        """The heights of the destination's surroundings, with the towers that are to be built there."""
        around = self.destination.surroundings
        tops = around.heights.copy()
        for name, top in self.towers.items():
            if name != self.destination.target:
                own = around.owners == self.destination.owner_of(name)
                tops[own] = np.maximum(tops[own], top)
        return tops

    def gaps_to(self, mask: Array, shift: Array | float = 0.0) -> Array:
        """From each place, moved by `shift` in the map's frame, to a mask of the surroundings, in [m]."""
        around = self.destination.surroundings
        return distances_to(mask)[around.cells(self.places + shift)] * around.cell


Cost = Callable[[Sites], Array | float]
COSTS: list[Cost] = []


def cost(function: Cost) -> Cost:
    COSTS.append(function)
    return function


def total_cost(sites: Sites) -> Array:
    total = np.zeros(len(sites.places))
    for each in COSTS:
        costs = each(sites)
        if np.shape(costs) not in ((), total.shape) or not np.isfinite(costs).all():
            raise ValueError(f"The cost `{each.__name__}` must give one finite number, or one for each site.")
        total += costs
    return total


@cost
def carrying(sites: Sites) -> Array:
    """On the open table, near is quick. In a place of its own, the middle leaves the most to errors."""
    start = sites.present if sites.destination.is_open else sites.destination.map.frame
    return np.linalg.norm(sites.points[:, :2] - start.position[:2], axis=1)


@cost
def still_in_the_way(sites: Sites) -> Array | float:
    """What is set aside has to go further than the hand needs round its old place."""
    if sites.destination.move.purpose != "aside":
        return 0.0
    wanted = sites.destination.hand_radius + 2 * sites.footprint.radius + _ELBOW_ROOM
    return _CROWDED * np.maximum(
        0, wanted - np.linalg.norm((sites.points - sites.present.position)[:, :2], axis=1)
    )


@cost
def turning(sites: Sites) -> Array:
    """The waist turns the thing as it swings round, and the wrist has to do the rest."""
    base = sites.scene.robot.base
    swing = _bearing(sites.points[:, :2] - base) - _bearing(sites.present.position[:2] - base)
    turn = sites.destination.map.frame.yaw + sites.yaws - sites.present.yaw - swing
    return _TURN_COST * np.abs((turn + math.pi) % math.tau - math.pi)


@cost
def near_an_edge(sites: Sites) -> Array:
    return _EDGE_COST * np.exp(-sites.clearances / _ELBOW_ROOM)


@cost
def out_of_reach(sites: Sites) -> Array:
    """Near the ends of its reach, the arm has few postures to choose from."""
    near, far = sites.scene.robot.easy_reach
    return _LACKING * np.maximum(0, np.maximum(near - sites.distances, sites.distances - far))


@cost
def no_room_for_the_hand(sites: Sites) -> Array:
    """Where the hand cannot get down, the thing has to be let fall."""
    rises = np.full(len(sites.places), np.inf)
    for yaw in np.unique(sites.yaws):
        own = sites.yaws == yaw
        for hand in sites.footprint.hands:
            points = Pose.at((0, 0, sites.height), yaw).apply(hand)
            rises[own] = np.minimum(
                rises[own], sites.destination.surroundings.least_rises(points, sites.places[own])
            )
    return _LACKING * rises


@cost
def crowding(sites: Sites) -> Array:
    """Things may be taken again: that needs room for the fingers, and beside higher ones for the hand."""
    destination, gripper = sites.destination, sites.scene.robot.gripper
    own_top, tower = sites.height + sites.footprint.size[2], sites.towers[destination.move.subject]
    is_there = sites.tops > sites.height + TOUCH
    step = np.maximum(sites.tops - own_top, tower - sites.tops)
    wanted = (
        (is_there, gripper.max_opening / 2),
        (is_there & (step > gripper.palm / 2), destination.hand_radius),
        (is_there & (step > _TOWER), destination.hand_radius + _ELBOW_ROOM),
    )
    lacks = (np.maximum(0, room + sites.footprint.radius - sites.gaps_to(mask)) for mask, room in wanted)
    return _CROWDED * sum(lacks, np.zeros(len(sites.places)))


@cost
def in_a_lane(sites: Sites) -> Array:
    """A later move needs the way of a push, a region, and the room in front of a low handle."""
    total, points = np.zeros(len(sites.places)), sites.points[:, :2]
    for start, end, width in _lanes(sites):
        along = end - start
        shares = np.clip((points - start) @ along / max(along @ along, 1e-9), 0, 1)
        gaps = (
            np.linalg.norm(points - start - shares[:, None] * along, axis=1) - width - sites.footprint.radius
        )
        total += _LACKING * np.maximum(0, 2 * _ELBOW_ROOM - gaps)
    return total


@cost
def near_a_keep_out_zone(sites: Sites) -> Array:
    total, wanted = np.zeros(len(sites.places)), sites.destination.hand_radius + _ELBOW_ROOM
    for zone in sites.scene.guardrails.keep_out:
        level = sites.points * (1, 1, 0) + (0, 0, zone.pose.position[2])
        total += _LACKING * np.maximum(
            0, wanted - union_distance(solid_row(BOX, zone.size, zone.pose)[None], level)[0]
        )
    return total


@cost
def tower_in_front(sites: Sites) -> Array | float:
    """A tower shuts off whatever is behind it, so it goes to the back."""
    if not sites.destination.is_open or sites.towers[sites.destination.move.subject] <= _TOWER:
        return 0.0
    return _CROWDED * np.abs(
        sites.distances - (sites.scene.robot.easy_reach[1] - sites.destination.hand_radius)
    )


@cost
def behind_a_tower(sites: Sites) -> Array | float:
    is_tall = sites.tops > sites.height + _TOWER
    return _SHADOW_COST * (_room_towards_the_robot(sites, is_tall) < sites.footprint.radius + _ELBOW_ROOM)


@cost
def no_room_for_the_forearm(sites: Sites) -> Array | float:
    """What is next to go in under a roof will be taken from the side, by a forearm that lies level."""
    subject = sites.destination.move.subject
    then = next(
        (move for move in sites.destination.later if move.subject == subject and move.relocates), None
    )
    if then is None or not is_under_a_roof(sites.scene, sites.state, then):
        return 0.0
    room = _room_towards_the_robot(sites, sites.tops > sites.height + TOUCH)
    too_near = np.maximum(0, sites.scene.robot.easy_reach[1] - FOREARM / 3 - sites.distances)
    return _LACKING * np.maximum(0, sites.destination.hand_radius + _ELBOW_ROOM - room) + _CROWDED * too_near


def is_under_a_roof(scene: Scene, state: WorldState, move: Move) -> bool:
    """Whether a move ends in a cupboard or a shelf, which the hand enters from the side."""
    return move.container in state.poses and mouth_of(scene, state, str(move.container)) is not None


def _room_towards_the_robot(sites: Sites, mask: Array) -> Array:
    """The least gap to a mask of the surroundings, along a forearm's length from each place."""
    inwards = sites.destination.map.frame.local(np.append(sites.scene.robot.base, 0))[:2] - sites.places
    inwards /= np.maximum(sites.distances, TOUCH)[:, None]
    return sites.gaps_to(mask, np.linspace(0, FOREARM, SEVERAL)[1:-1][:, None, None] * inwards).min(axis=0)


def _lanes(sites: Sites) -> Iterator[tuple[Array, Array, float]]:
    """The two ends and the half width of each stretch that a later move needs."""
    scene, state, destination = sites.scene, sites.state, sites.destination
    top = sites.height + sites.footprint.size[2]
    for move in destination.later:
        if move.subject in scene.jointed and state.shape(scene, move.subject).has_handle:
            for handle in (handle_frame(scene, state, move.subject, share) for share in (0.0, 1 / 2, 1.0)):
                if (
                    move.subject != destination.target
                    and handle.position[2] < top + destination.hand_radius / 2
                ):
                    back = handle.apply(np.array([-FOREARM, 0, 0]))
                    yield handle.position[:2], back[:2], destination.hand_radius + _ELBOW_ROOM
        elif (
            move.relocates and move.subject != destination.move.subject and move.target != destination.target
        ):
            if move.target in (None, *scene.grounds) or not {move.subject, move.target} <= state.poses.keys():
                continue
            start, end = (state.poses[str(name)].position[:2] for name in (move.subject, move.target))
            width = float(extents(scene, state, move.subject)[:2].max()) / 2
            if move.held_before != move.subject:
                yield start, end, width
            elif move.target in scene.fixtures:
                yield end, end, width


def _bearing(offsets: Array) -> Array:
    return np.arctan2(offsets[..., 1], offsets[..., 0])
