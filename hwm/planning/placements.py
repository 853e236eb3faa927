"""The first proposals for a thing that only has to be on or in something, with the later moves in mind."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import ROUND_FLOOR, Shape
from hwm.planning.nesting import is_boxy, nested_places
from hwm.planning.packing import Gaps, Rectangle, first_places, in_a_row
from hwm.planning.table_places import TablePlaces, extents
from hwm.sampling.grasp_modes import SIDE_HEIGHT
from hwm.skills.place import LOWERING
from hwm.world.keyframe import riders, upright_frame
from hwm.world.scene import TABLE, Belief, Scene, bounds, cavity_frame
from hwm.world.subgoal import Move, Placement
from hwm.world.supports import inside

_GRASP_DEPTH = 0.015  # [m] from a grasped thing's top down to the tool.
_OVER_DRAWER = 0.012  # [m] that a low thing is let fall, if the palm would otherwise meet a drawer's side.
_OVER_PILE, _OVER_RIM = 0.004, 0.007  # [m]
_HAND, _HAND_HEIGHTS = 0.03, np.arange(0.05, 0.3, 0.01)  # [m]: half its thickness, and where it passes.
# [m] more for a thing to fall, and its most height, as a share of its width.
_HIGHER, _FLAT = (0.02, 0.04), 0.7
_INWARDS = (0.004, 0.012)  # [m]
_NESTING, _AFLOAT = (0.008, 0.005, 0.003), 0.001  # [m] about an outline, and under it when it is let go.
_COLUMN = 20  # Points over the middle of a place that are tested for being within a body: one every few mm.
# From roomy to tight: to the wall, to a neighbour, and to a neighbour where the fingers go.
_GAPS = (
    (0.03, 0.03, 0.05),
    (0.015, 0.012, 0.036),
    (0.006, 0.006, 0.03),
    (0.003, 0.004, 0.027),
    (0.001, 0.002, 0.024),
)


class Placements:
    """Places found by packing. Each method is for a move that has a `destination`."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self.table = scene, TablePlaces(scene)

    def target_shape(self, belief: Belief, move: Move) -> Shape:
        return belief.shape(self._scene, _destination(move))

    def options(self, belief: Belief, move: Move, later: Sequence[Move]) -> Iterator[Placement | None]:
        """Placements for a move, best first. None stands for a move that needs no placement."""
        assert move.target is not None
        if move.target == TABLE:
            yield from self.table.places(belief, move, later)
        else:
            shape, company = belief.shape(self._scene, move.target), company_of(move, later)
            stacking = move.target in self._scene.movable and shape.cavity is None and not shape.flat
            if stacking and not company and not self.occupants(belief, move):
                yield None
            else:
                yield from self._in_region(belief, move, company)

    def eased(self, belief: Belief, move: Move, places: Iterable[Placement]) -> Iterator[Placement]:
        """The first of them with more room for the hand, for a thing that is let fall into something.

        They lie further from the walls and a little higher; much higher for a flat thing, which lands as it falls.
        """
        if move.relation != "in":
            return
        floor, _, walls = self._region(belief, move)
        is_flat = self._is_flat(belief, move.subject)
        ordered = sorted((p for p in places if p.goal is None), key=lambda place: place.drop)
        highest = {tuple(place.pose.position[:2].round(3)): place for place in ordered}
        for place in islice((p for p in highest.values() if walls and p.drop > walls / 4), 2):
            inwards = (floor.position - place.pose.position) * (1, 1, 0)
            for step in _INWARDS:
                shift = inwards * min(1.0, step / max(math.hypot(*inwards), 1e-9)) + (0, 0, step)
                yield Placement(place.pose.shifted(shift), None, place.drop + step)
        for more, place in product(_HIGHER * is_flat, islice(highest.values(), 3)):
            yield replace(place, pose=place.pose.shifted((0, 0, more)), drop=place.drop + more)

    def occupants(self, belief: Belief, move: Move) -> dict[str, Rectangle]:
        """What takes up room where the subject is to go. What holds that place, as a bin holds a tray, does not."""
        floor, half, _ = self._region(belief, move)
        height, found = extents(self._scene, belief, move.subject)[2], {}
        own = {move.subject, move.target, TABLE, *riders(self._scene, belief, move.subject)}
        for name, pose in belief.poses.items():
            shape = belief.shape(self._scene, name)
            if (
                name in own
                or self._scene.bodies[name].whole == self._scene.bodies[_destination(move)].whole
                or shape.flat
                or shape.is_region
                or pose.distance(floor) > (max(shape.size) + max(half) + height) * 1.5
                or (move.target != TABLE and inside(self._scene, belief, _destination(move), name))
            ):
                continue
            low, high = bounds(self._scene, belief, name, floor)
            if high[2] < 0.004 or low[2] > height or (low[:2] > half).any() or (high[:2] < -half).any():
                continue
            # The box about a turned body may overlap where the body does not.
            points = (floor.inverse() @ pose).apply(shape.surface)
            reaches_in = ((np.abs(points[:, :2]) < half).all(axis=1) & (points[:, 2] > 0.004)).any()
            # A large body may cover a small place between the points of its surface. A fence around it does not.
            column = floor.apply(np.linspace((0, 0, 0.004), (0, 0, height), _COLUMN))
            if reaches_in or shape.distance(pose.local(column), belief.travel.get(name, 0.0))[0].min() <= 0:
                found[name] = Rectangle(*((low + high) / 2)[:2].tolist(), *((high - low) / 2)[:2].tolist())
        return found

    def _is_flat(self, belief: Belief, name: str) -> bool:
        size = extents(self._scene, belief, name)
        return bool(size[2] < _FLAT * size[:2].min())

    def _region(self, belief: Belief, move: Move) -> tuple[Pose, Array, float]:
        """The middle of the floor, its half extents, and the height of its walls."""
        assert move.target is not None
        shape, pose = belief.shape(self._scene, move.target), belief.poses[move.target]
        cavity = shape.cavity
        if cavity is None or (move.relation == "on" and (shape.joint is not None or cavity.covered)):
            frame = pose if self._scene.bodies[move.target].fixed else upright_frame(shape, pose)
            low, high = bounds(self._scene, belief, move.target, frame)
            return frame @ Pose.at((0, 0, high[2])), (high - low)[:2] / 2 * (0.75 if shape.round else 1), 0.0
        floor = cavity_frame(self._scene, belief, move.target) @ Pose.at((0, 0, -cavity.size[2] / 2))
        half = cavity.size[:2] / 2 * (ROUND_FLOOR if cavity.round else 1)
        if cavity.round:  # It has no sides, so its x goes through what is in it.
            there = (x for x in self._scene.movable if x != move.subject and x in belief.poses)
            first = next((x for x in there if inside(self._scene, belief, x, move.target)), None)
            x, y, _ = (1, 0, 0) if first is None else floor.local(belief.poses[first].position)
            floor = floor @ Pose.at((0, 0, 0), math.atan2(y, x))
        if shape.joint is None:
            return floor, half, float(cavity.size[2])
        # The hand gets only at the part of a drawer that is out, and at the front of a cupboard.
        depth = shape.joint.travel * belief.travel[move.target] - 0.012 if cavity.moving else 0.075
        depth = max(0.0, min(depth, 2 * half[0]))
        return floor @ Pose.at((depth / 2 - half[0], 0, 0)), np.array([depth / 2, half[1]]), 0.0

    def _in_region(self, belief: Belief, move: Move, company: list[str]) -> Iterator[Placement]:
        floor, half, walls = self._region(belief, move)
        taken, size = self.occupants(belief, move), extents(self._scene, belief, move.subject)
        gripper, room = self._scene.robot.gripper, self.target_shape(belief, move).cavity
        rise = max(0.0, walls + 0.005 - size[2] - (gripper.palm - _GRASP_DEPTH))
        hand, hanging = float(np.ptp(gripper.surface(0.0)[:, 1])), self._hanging(belief, move.subject)
        if rise < 0.02 or hand <= 2 * math.hypot(*half):
            drops = [0.0] if rise == 0 else [rise, 0.0] if rise < 0.02 else [0.0, rise]
            if move.relation == "in" and self.target_shape(belief, move).joint is not None:
                drops = [0.0, _OVER_DRAWER]
                if room and room.moving:  # The palm may have to stay over its sides.
                    over = float(room.size[2]) + _OVER_RIM - hanging
                    drops += [over] * (over > _OVER_DRAWER)
            yield from self._packed(belief, move, [company, []], taken, drops)
            return
        # It is too deep and narrow for the hand. All is let fall, and so may as well come to lie on what is there.
        tops = {name: float(bounds(self._scene, belief, name, floor)[1][2]) for name in taken}
        rise = max(rise, walls + _OVER_RIM - hanging)
        crowds = [
            company,
            [name for name in company if extents(self._scene, belief, name)[2] > walls / 3],
            [],
        ]
        for height in (0.0, walls / 3, math.inf):
            under = {name: top for name, top in tops.items() if top < height}
            drop = max([rise, *(top + _OVER_PILE for top in under.values())])
            beside = {name: place for name, place in taken.items() if name not in under}
            if under or not height:
                yield from islice(self._packed(belief, move, crowds, beside, [drop]), 5 if taken else None)
            if taken and not height and self._is_flat(belief, move.subject):  # From over the rim, into a gap.
                yield from islice(self._packed(belief, move, [[]], taken, [walls + _OVER_RIM], False), 3)

    def _packed(
        self,
        belief: Belief,
        move: Move,
        crowds: list[list[str]],
        taken: dict[str, Rectangle],
        drops: list[float],
        fingers: bool = True,
    ) -> Iterator[Placement]:
        """Places that leave room for the first of `crowds` that fits at all, and for `fingers` if they go in."""
        floor, half, walls = self._region(belief, move)
        target = self.target_shape(belief, move)
        palm = self._scene.robot.gripper.palm - _GRASP_DEPTH
        crosswise = target.joint is not None and move.relation == "in"
        is_bowl = target.cavity is not None and target.cavity.round
        walled = not target.flat and walls > extents(self._scene, belief, move.subject)[2] - palm
        items = {
            name: (float(x / 2), float(y / 2))
            for name in (move.subject, *crowds[0])
            for x, y, _ in [extents(self._scene, belief, name)]
        }
        levels = [
            ((float(half[0]), float(half[1])), (wall, side, finger if fingers else side))
            for wall, side, finger in _GAPS
        ]
        if crosswise:  # One row down the middle keeps the hand off both the front and the cabinet.
            row = max(map(max, items.values())) + 1e-4
            levels = [((min(row + gaps[0], x), y), gaps) for (x, y), gaps in levels[:3]] + levels[1:]
        for crowd in dict.fromkeys(map(tuple, crowds)):
            sizes, found = [items[name] for name in (move.subject, *crowd)], list[Rectangle]()
            if is_bowl and (taken or crowds[0]):
                for place in in_a_row(float(half[0]), list(taken.values()), sizes):
                    found.append(place)
                    tight = np.array(place[2:]) * 2
                    yield from (Placement(floor @ Pose.at((*place[:2], drop)), tight, drop) for drop in drops)
            for room, (wall, side, finger) in levels:
                gaps = Gaps(wall, side, finger, max(wall, finger) if walled else wall, crosswise)
                places = first_places(room, list(taken.values()), sizes, gaps)
                if is_bowl and crowd:
                    places = (p for p in places if math.hypot(p.x, p.y) + max(p[2:]) <= half[0])
                for place in islice((p for p in places if all(math.dist(p, f) > 0.002 for f in found)), 3):
                    found.append(place)
                    tight = np.array(place[2:]) * 2 if wall < 0.02 and (taken or crowds[0]) else None
                    yield from (Placement(floor @ Pose.at((*place[:2], drop)), tight, drop) for drop in drops)
            nested = (
                []
                if found or crosswise or not fingers
                else list(islice(self._nested(belief, move, crowd, taken), 12))
            )
            yield from nested
            if found or nested:
                return

    def _nested(
        self, belief: Belief, move: Move, crowd: Sequence[str], taken: Iterable[str]
    ) -> Iterator[Placement]:
        """Places by the things' outlines, if some are far from filling their boxes."""
        (floor, half, walls), scene = self._region(belief, move), self._scene

        def own(name: str) -> tuple[Pose, Array]:
            shape, pose = belief.shape(scene, name), belief.poses.get(name, Pose())
            level = upright_frame(shape, pose).inverse() @ pose
            return level, level.apply(shape.corners)

        (level, points), items = own(move.subject), [own(name)[1] for name in (move.subject, *crowd)]
        there = [(floor.inverse() @ belief.poses[x]).apply(belief.shape(scene, x).corners) for x in taken]
        if all(is_boxy(own(name)[1]) for name in (move.subject, *crowd, *taken)):
            return
        for gap in _NESTING:
            for x, y, yaw in islice(nested_places(half, there, items, gap), 8):
                place = floor @ Pose.at((x, y, 0), yaw)
                goal = place @ Pose.at((0, 0, _AFLOAT - points[:, 2].min())) @ level
                yield Placement(place, goal=goal, way_in=(goal.shifted((0, 0, max(LOWERING, walls + 0.01))),))

    def _hanging(self, belief: Belief, name: str) -> float:
        """How far a held thing reaches below the palm, which may be aslant."""
        if belief.held != name:
            return math.inf
        gripper = self._scene.robot.gripper
        palm = self._scene.robot.tool(belief.joints).apply(np.concatenate(gripper.hand))
        return float(palm[:, 2].min() - bounds(self._scene, belief, name)[0][2])

    def would_fit(self, belief: Belief, move: Move) -> bool:
        """Whether the subject, as it stands, would have room there if nothing else were."""
        half, size = self._region(belief, move)[1], extents(self._scene, belief, move.subject)
        return bool((np.sort(size[:2]) + 0.002 <= 2 * np.sort(half)).all())

    def is_cramped(self, belief: Belief, move: Move) -> bool:
        """Whether the hand can neither just come down over a drawer's middle, nor go level into a cupboard.

        That is so if it holds a wide thing by the rim, or if a fixture juts out, as the handle above may.
        """
        if move.container is None:
            return False
        shape = belief.shape(self._scene, move.container)
        if (room := shape.cavity) is None or shape.joint is None:
            return False
        if not room.moving:
            return bool(extents(self._scene, belief, move.subject)[2] < SIDE_HEIGHT)
        if min(extents(self._scene, belief, move.subject)[:2]) > self._scene.robot.gripper.widest_grasp:
            return True
        floor, half, _ = self._region(belief, move)
        columns = np.array([(x, 0, z) for x in (0.0, min(half[0], _HAND)) for z in _HAND_HEIGHTS])
        others = Solids(self._scene, belief, [*self._scene.movable, move.container])
        return half[0] > _HAND and others.gap(floor.apply(columns)) < 0


def _destination(move: Move) -> str:
    assert move.destination is not None, f"'{move}' has no place to be packed in"
    return move.destination


def company_of(move: Move, later: Sequence[Move]) -> list[str]:
    """What will join the subject there while it stays."""
    company: list[str] = []
    for other in later:
        if other.subject == move.subject:
            break
        if other.subject in company:
            company.remove(other.subject)
        if (other.target, other.relation) == (move.target, move.relation):
            company.append(other.subject)
    return company
