"""Where a move's subject may end, chosen together with the grasp that is to bring it there."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice, takewhile, tee
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups
from hwm.planning.delivery import Delivery
from hwm.planning.motion_plan import Rejection
from hwm.planning.placements import Placements, company_of
from hwm.planning.sliding import slid_placements
from hwm.planning.table_places import is_under_a_roof
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor
from hwm.sampling.rests import GoalSearch
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import RESTING, Candidate, displaced, riders
from hwm.world.protocols import Twin
from hwm.world.relations import Fact, Relation
from hwm.world.scene import TABLE, Belief, Scene, cavity_frame
from hwm.world.subgoal import Move, Placement

_ARRANGED, _IMAGINED = 12, 10  # Placements of each kind that are tried.
_RESTS = 48  # Poses at rest that are sought.
SPARE = 0.003
"""Room for the hand beyond the least, in [m]. A thing never lies in the fingers quite as it was imagined."""
_REMEMBERED = 32
_BLAMED = 2  # Poses that the hand cannot serve are checked all the same, to find out what is in the way.


class _Found(NamedTuple):
    """One search for poses at rest, as far as it has gone."""

    rests: Iterator[Pose]
    tried: list[Pose]


class GoalPoses:
    def __init__(
        self, scene: Scene, relations: Mapping[str, Relation], twin: Twin, breadth: Breadth = USUAL_BREADTH
    ) -> None:
        self._scene, self._relations, self._twin, self._arranged = scene, relations, twin, Placements(scene)
        self._breadth = breadth
        self._found: dict[tuple[object, ...], _Found] = {}

    def placements(self, state: Belief, move: Move, later: Sequence[Move]) -> Iterator[Placement | None]:
        """Best first. None stands for squarely on top of the target."""
        if move.interim and move.held_before is None:
            yield from slid_placements(self._scene, state, move)
            return
        if self.is_plain(state, move):
            arranged: list[Placement | None] = []
            for placement in islice(
                self._arranged.options(state, move, later), self._breadth.widened(_ARRANGED)
            ):
                arranged.append(placement)
                yield placement
            yield from self._arranged.eased(state, move, filter(None, arranged))
            if not self._breadth.is_wide and self._packing_settles_it(state, move, later, arranged):
                return
        yield from islice(self._imagined(state, move, later), self._breadth.widened(_IMAGINED))

    def _packing_settles_it(
        self, state: Belief, move: Move, later: Sequence[Move], arranged: Sequence[Placement | None]
    ) -> bool:
        """A rule of thumb: whether the general search is not worth its time, once `arranged` have been offered."""
        if not arranged:
            # A place that is full stays so. But of a round one, packing knows only the square within it.
            return not self._arranged.target_shape(state, move).round and bool(self._occupants(state, move))
        is_nested = arranged[-1] is not None and arranged[-1].goal is not None
        # A pose that is not packed fills a shared place. Under a roof, though, the hand may get to no packed
        # place, but aslant to others.
        is_shared = (
            move.target != TABLE
            and bool(company_of(move, later))
            and not is_under_a_roof(self._scene, state, move)
        )
        return is_nested or is_shared or state.held != move.subject

    def is_plain(self, state: Belief, move: Move) -> bool:
        """Whether the thing only has to be on or in one body that is open to the top, and large enough."""
        if move.destination is None or move.interim or any(not fact.negated for fact in move.effects[1:]):
            return False
        shape = state.shape(self._scene, move.destination)
        roofed = (
            move.relation == "in"
            and shape.joint is None
            and shape.cavity is not None
            and shape.cavity.covered
        )
        stacked = move.target in self._scene.movable and shape.cavity is None and not shape.flat
        if shape.is_region or roofed or self._arranged.is_cramped(state, move):
            return False
        return stacked or self._arranged.would_fit(state, move)

    def why_none(self, state: Belief, move: Move) -> Rejection:
        at_large = move.target == TABLE and not self.is_plain(state, move)
        occupants = [] if at_large else self._occupants(state, move)
        return Rejection("no-room" if occupants or move.container else "no-pose", frozenset(occupants), state)

    def tried(self, state: Belief, move: Move, later: Sequence[Move]) -> int:
        """How many poses have been let down and tested for a move, beyond those that packing proposed."""
        found = self._found.get(self._key(state, move, later)) if move.relocates else None
        return 0 if found is None else len(found.tried)

    def served_by(
        self, state: Belief, later: Sequence[Move], spare: float = 0.0
    ) -> Callable[[Candidate], bool]:
        """A test of grasps: whether the next move, which sets the thing down, could be made with one."""
        move = later[0]
        delivery = Delivery(self._scene, self._twin, state, move, spare)
        rests = self._rests(state, move, later[1:])
        surface, drops = state.shape(self._scene, move.subject).surface, (0.0, *delivery.drops)

        def serves(candidate: Candidate) -> bool:
            hand = next((k.gripper for k in candidate.keyframes if k.squeezes), None)
            if hand is None or next(copy(rests), None) is None:  # The fault will then show where it lies.
                return True
            grip, opened = state.poses[move.subject].inverse() @ hand, candidate.keyframes[0].opening
            across = self._scene.robot.gripper.between(grip.local(surface))[:, 1]
            width = 2 * np.abs(across[np.abs(across) < opened / 2]).max(initial=0.0)
            turns = self._scene.robot.gripper.symmetries
            return any(delivery.placement(rest, grip, width, drops, turns) for rest in copy(rests))

        return serves

    def is_in_reach(self, state: Belief, move: Move) -> bool:
        """Whether the arm gets to any of the first few poses in which the move could end."""
        return any(
            self._scene.robot.reaches(pose.position + (0, 0, 0.02))
            for pose in islice(self._rests(state, move, ()), 8)
        )

    def can_regrasp(self, state: Belief, moves: Sequence[Move]) -> bool:
        """Whether some way to lie on the table leads on to what `moves`, which begin with an interim one, end in."""
        return bool(self._interim_ups(state, moves[0], moves[1:]))

    def _imagined(self, state: Belief, move: Move, later: Sequence[Move]) -> Iterator[Placement]:
        delivery, rests = Delivery(self._scene, self._twin, state, move), self._rests(state, move, later)
        if state.held != move.subject:
            yield from map(delivery.described, rests)
            return
        grip, served = state.poses[move.subject].inverse() @ self._scene.robot.tool(state.joints), set()
        roomy = Delivery(self._scene, self._twin, state, move, SPARE)
        for way, drops in (
            (roomy, (0.0,)),
            (delivery, (0.0,)),
            (roomy, delivery.drops),
            (delivery, delivery.drops),
        ):
            for rest in (rest for rest in copy(rests) if rest not in served):
                if (placement := way.placement(rest, grip, state.opening, drops)) is not None:
                    served.add(rest)
                    yield placement
        yield from map(delivery.described, islice(rests, 0 if served else _BLAMED))

    def _rests(self, state: Belief, move: Move, later: Sequence[Move]) -> Iterator[Pose]:
        """Poses in which the move's effects hold, whatever the hand. Each grasp that is tried shares them.

        They are found as they are asked for, and a `copy` of the iterator starts where it stands.
        """
        key = self._key(state, move, later)
        if key not in self._found:
            if len(self._found) == _REMEMBERED:
                del self._found[next(iter(self._found))]
            tried: list[Pose] = []
            (rests,) = tee(self._search(state, move, later, tried), 1)
            self._found[key] = _Found(rests, tried)
        return copy(self._found[key].rests)

    def _key(self, state: Belief, move: Move, later: Sequence[Move]) -> tuple[object, ...]:
        """All that a search for poses at rest depends on."""
        carried = [move.subject, *riders(self._scene, replace(state, held=move.subject), move.subject)]
        others = (pose for name, pose in state.poses.items() if name not in carried)
        turn = (state.poses[move.subject].rotation.round(3) + 0.0).tobytes()
        regrasps = tuple(takewhile(lambda each: each.subject == move.subject, later)) if move.interim else ()
        return (
            move,
            move.effects,
            turn,
            *(each.effects for each in regrasps),
            *_shut_later(move, later),
            bool(company_of(move, later)),
            *others,
            *state.travel.values(),
        )

    def _search(self, state: Belief, move: Move, later: Sequence[Move], tried: list[Pose]) -> Iterator[Pose]:
        if any(name not in state.poses for fact in move.effects for name in fact.args):
            return
        on_table = self._arranged.table.places(state, replace(move, target=TABLE), later)
        places = [each.pose.position for each in on_table] if move.target in (None, TABLE) else []
        search = GoalSearch(
            self._scene,
            self._relations,
            self._twin,
            state,
            move.subject,
            move.effects,
            np.random.default_rng(0),
            places,
            self._breadth,
            tried,
        )
        most = self._breadth.widened(_RESTS)
        if move.interim:
            yield from islice(search.poses(self._interim_ups(state, move, later)), 2 * most)
        elif state.held != move.subject and move.held_before != move.subject:  # It is slid there.
            yield from islice(search.poses([state.poses[move.subject].rotation[2]]), most)
        else:
            rests = islice(search.poses(), 2 * most if (shut := _shut_later(move, later)) else most)
            kept = islice((pose for pose in rests if self._lets_shut(state, move.subject, pose, shut)), most)
            yield from self._clear_of_the_mouth(state, move, kept) if company_of(move, later) else kept

    def _clear_of_the_mouth(self, state: Belief, move: Move, poses: Iterable[Pose]) -> Iterable[Pose]:
        """In a cupboard, those first that leave the most of its opening to what is to follow."""
        if move.container is None:
            return poses
        room = state.shape(self._scene, move.container).cavity
        if room is None or not is_under_a_roof(self._scene, state, move):
            return poses
        mouth = cavity_frame(self._scene, state, move.container).apply(np.array([-room.size[0] / 2, 0, 0]))
        return sorted(poses, key=lambda pose: -round(math.dist(pose.position[:2], mouth[:2]), 2))

    def _lets_shut(self, state: Belief, name: str, pose: Pose, parts: Sequence[str]) -> bool:
        """Whether doors and drawers can still be shut with a thing at `pose`."""
        there = replace(state, poses={**state.poses, name: pose}, held=None)
        for part in parts:
            shut = displaced(self._scene, there, {}, {part: 0.0})
            if name in riders(self._scene, there, part):
                met = self._twin.load_gaps(shut, name, self._scene.fixtures.keys() - {TABLE}, -RESTING)
            else:  # Raised, since a built-in door is one body with the floor that it stands on.
                raised = replace(shut, poses={**shut.poses, name: pose.shifted((0, 0, SPARE + 0.001))})
                met = self._twin.load_gaps(raised, name, [part], SPARE)
            if met:
                return False
        return True

    def _interim_ups(self, state: Belief, move: Move, later: Sequence[Move]) -> list[Array]:
        """The sides up that allow a grasp which serves the next placement, those that allow the most first."""
        scene, shape, (_, following, *rest) = self._scene, state.shape(self._scene, move.subject), later
        grasps, now = antipodal_grasps(shape, scene.robot.gripper), state.poses[move.subject].rotation[2]

        def allowed(up: Array, height: float | None = None) -> Array:
            return clear_of_floor(scene.robot.gripper, grasps, up, height or -(shape.corners @ up).min())

        if following.interim:
            serving = [allowed(up) for up in self._interim_ups(state, following, rest)]
        else:
            ends = {
                (*pose.rotation[2].round(2), round(pose.position[2], 2)): pose
                for pose in self._rests(state, following, rest)
            }
            serving = [allowed(pose.rotation[2], pose.position[2]) for pose in ends.values()]
        level = (
            riders(scene, replace(state, held=move.subject), move.subject)
            or move.subject in scene.guardrails.upright
        )
        ups = [up for up in stable_ups(shape) if not level or up @ now > 0.9]
        counts = [int((allowed(up) & np.any(serving, axis=0)).sum()) if serving else 0 for up in ups]
        return [ups[k] for k in np.argsort(counts, kind="stable")[::-1] if counts[k]]

    def _occupants(self, state: Belief, move: Move) -> list[str]:
        return list(self._arranged.occupants(state, move)) if move.destination else []


def _shut_later(move: Move, later: Sequence[Move]) -> list[str]:
    """What is to be shut while the subject stays where the move leaves it."""
    stays = takewhile(lambda other: other.subject != move.subject, later)
    return [other.subject for other in stays if other.outcome == Fact("closed", (other.subject,))]
