"""Where a move's subject may end, chosen together with the grasp that is to bring it there."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from hwm.collision.tolerances import SAME_PLACE, STEP
from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups
from hwm.planning import exact_poses
from hwm.planning.best_first import BestFirst
from hwm.planning.motion_plan import Rejection
from hwm.planning.placement_feasibility import Grip, PlacementCheck, Release
from hwm.planning.rest_search import RestSearch
from hwm.planning.sliding import slid_placements
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor
from hwm.sampling.counts import FEW, MANY, SEVERAL, SOME
from hwm.sampling.directions import TURN_STEP
from hwm.sampling.placements import EndPose
from hwm.world.arms import let_go_by_the_others
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import Candidate, carried_objects
from hwm.world.protocols import Twin
from hwm.world.relations import Relation
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement

_FROM_A_BATCH = SOME  # Placements, before the next batch has its turn.
_ARM_CHECKS = 2 * MANY  # For one grasp and one batch. Each takes a few milliseconds.
_REMEMBERED = 2 * MANY  # Searches: a few moves' worth, with their other grasps.
_BLAMED = FEW  # Poses of each batch that the hand cannot serve, which are checked to see what is in the way.
_OVER = 2 * STEP  # [m] above a thing's middle at which the arm's reach is tested.
# Delays in the queue: how many other candidates are looked at before one with such a fault is taken.
_TIGHT = SEVERAL
_DROPPED = 8  # A fall is a little worse than a tight fit.
_PER_METRE_DROPPED = 1 / SAME_PLACE


class GoalPoses:
    """The placements of moves. It remembers its searches, since each grasp that is tried asks for the same poses."""

    def __init__(
        self, scene: Scene, relations: Mapping[str, Relation], twin: Twin, breadth: Breadth = USUAL_BREADTH
    ) -> None:
        self._scene, self._relations, self._twin, self._breadth = scene, relations, twin, breadth
        self._searches: dict[tuple[object, ...], RestSearch] = {}

    def placements(self, state: Belief, move: Move, later: Sequence[Move]) -> Iterator[Placement | None]:
        """Best first. None stands for squarely on top of the target."""
        if move.interim and move.held_before is None:
            yield from slid_placements(self._scene.at(state), state, move)
            return
        search, most = self._search(state, move, later), self._breadth.widened(_FROM_A_BATCH)
        if search.is_stacking:
            yield None
        check = PlacementCheck(self._scene.at(state), self._twin, state, move)
        if state.held != move.subject:
            yield from (check.described(rest) for batch in search.batches() for rest in islice(batch, most))
            return
        hold = Grip(state.poses[move.subject].inverse() @ self._scene.robot.tool(state.joints), state.opening)
        is_served = False
        for batch in search.batches():
            for placement, _ in islice(self._served(check, batch, hold), most):
                is_served = True
                yield placement
        for batch in () if is_served else search.batches():
            yield from map(check.described, islice(batch, _BLAMED))

    def is_stacking(self, state: Belief, move: Move, later: Sequence[Move]) -> bool:
        return self._search(state, move, later).is_stacking

    def why_none(self, state: Belief, move: Move, later: Sequence[Move]) -> Rejection:
        """For a move that has no placement at all."""
        has_terms = move.interim or any(not fact.negated for fact in move.effects[1:])
        is_at_large = move.target in self._scene.grounds and has_terms
        occupants = [] if is_at_large else self._search(state, move, later).occupants()
        occupants = exact_poses.occupants(self._scene, self._relations, state, move) or occupants
        return Rejection("no-room" if occupants or move.container else "no-pose", frozenset(occupants), state)

    def tried(self, state: Belief, move: Move, later: Sequence[Move]) -> tuple[Pose, ...]:
        """The poses that have been let down and tested for a move, beyond those that the height map proposed."""
        return tuple(self._search(state, move, later).tried) if move.relocates else ()

    def delay_of_grasps(self, state: Belief, later: Sequence[Move]) -> Callable[[Candidate], float | None]:
        """For a grasp, how poor the next move's best placement is with it; None if there is none."""
        move, gripper = later[0], self._scene.robot.gripper
        check, search = (
            PlacementCheck(self._scene.at(state), self._twin, state, move),
            self._search(state, move, later[1:]),
        )
        surface = state.shape(self._scene, move.subject).skin

        def delay(candidate: Candidate) -> float | None:
            hand = next((k.gripper for k in candidate.keyframes if k.squeezes), None)
            if hand is None or next(search.rests(), None) is None:  # The fault will then show where it lies.
                return 0.0
            grip, opened = state.poses[move.subject].inverse() @ hand, candidate.keyframes[0].opening
            across = gripper.between(grip.local(surface))[:, 1]
            width = 2 * np.abs(across[np.abs(across) < opened / 2]).max(initial=0.0)
            for number, batch in enumerate(search.batches()):
                for _, release in self._served(check, batch, Grip(grip, width, gripper.symmetries)):
                    return _delay(release) + _DROPPED * number
            return None

        return delay

    def is_in_reach(self, state: Belief, move: Move) -> bool:
        """Whether the arm gets to any of the first few poses in which the move could end."""
        rests = islice(self._search(state, move, ()).rests(), _FROM_A_BATCH)
        return any(self._scene.at(state).robot.reaches(rest.pose.position + (0, 0, _OVER)) for rest in rests)

    def can_regrasp(self, state: Belief, moves: Sequence[Move]) -> bool:
        """Whether some way to lie on the table leads on to what `moves`, which begin with an interim one, end in."""
        return bool(self._interim_ups(state, moves[0], moves[1:]))

    def _served(
        self, check: PlacementCheck, rests: Iterable[EndPose], hold: Grip
    ) -> Iterator[tuple[Placement, Release]]:
        """Those of the poses that the hand can bring the thing to. A tight one, or one with a drop, waits."""
        queue, served = BestFirst[tuple[EndPose, Release]](), set[EndPose]()
        in_turn = queue.sorting((way, _delay(way[1]), ()) for way in _releases(check, rests, hold))
        for rest, release in islice(in_turn, self._breadth.widened(_ARM_CHECKS)):
            if rest not in served and (placement := check.placement(rest, hold, release)) is not None:
                served.add(rest)
                yield placement, release

    def _search(self, state: Belief, move: Move, later: Sequence[Move]) -> RestSearch:
        key = self._key(state, move, later)
        if key not in self._searches:
            if len(self._searches) == _REMEMBERED:
                del self._searches[next(iter(self._searches))]
            state = let_go_by_the_others(state, move.subject)
            ups = partial(self._interim_ups, state, move, later)
            self._searches[key] = RestSearch(
                self._scene.at(state), self._relations, self._twin, self._breadth, state, move, later, ups
            )
        return self._searches[key]

    def _key(self, state: Belief, move: Move, later: Sequence[Move]) -> tuple[object, ...]:
        """All that a search for poses at rest depends on. How far the thing has been lifted hardly counts."""
        carried = [
            move.subject,
            *carried_objects(self._scene, replace(state, held=move.subject), move.subject),
        ]
        others = (pose for name, pose in state.poses.items() if name not in carried)
        turn = (state.poses[move.subject].rotation.round(3) + 0.0).tobytes()
        moves = tuple((each, each.effects) for each in (move, *later))
        stance = state.joints[~self._scene.robot.planned].tobytes()
        return (
            moves,
            turn,
            stance,
            state.reserved.get(move.subject),
            *others,
            *state.travel.values(),
            *state.particles.values(),
        )

    def _interim_ups(self, state: Belief, move: Move, later: Sequence[Move]) -> list[Array]:
        """The sides up that allow a grasp which serves the next placement, those that allow the most first."""
        scene, shape = self._scene, state.shape(self._scene, move.subject)
        following, rest = later[1], later[2:]  # The first of `later` takes it anew.
        grasps, now = antipodal_grasps(shape, scene.robot.gripper), state.poses[move.subject].rotation[2]

        def allowed(up: Array, height: float | None = None) -> Array:
            """Which grasps clear the floor with this side up, and its middle at a height or else lying there."""
            depth = -(shape.corners @ up).min() if height is None else height
            return clear_of_floor(scene.robot.gripper, grasps, up, depth)

        if following.interim:
            serving = [allowed(up) for up in self._interim_ups(state, following, rest)]
        else:
            poses = (each.pose for each in self._search(state, following, rest).rests())
            ends = {(*pose.rotation[2].round(2), round(pose.position[2], 2)): pose for pose in poses}
            serving = [allowed(pose.rotation[2], pose.position[2]) for pose in ends.values()]
        is_loaded = carried_objects(scene, replace(state, held=move.subject), move.subject)
        stays_level = is_loaded or move.subject in scene.guardrails.upright
        ups = [up for up in stable_ups(shape) if not stays_level or up @ now > math.cos(TURN_STEP)]
        counts = [int((allowed(up) & np.any(serving, axis=0)).sum()) if serving else 0 for up in ups]
        return [ups[k] for k in np.argsort(counts, kind="stable")[::-1] if counts[k]]


def _releases(
    check: PlacementCheck, rests: Iterable[EndPose], hold: Grip
) -> Iterator[tuple[EndPose, Release]]:
    """Each pose with how to let go there. Where the hand gets to none, the first few are tried leaning."""
    refused: list[EndPose] = []
    is_served = False
    for rest in rests:
        releases = list(check.releases(rest, hold))
        refused += [] if releases else [rest]
        is_served |= bool(releases)
        yield from ((rest, release) for release in releases)
    for rest in () if is_served else refused[:SOME]:
        for leaning in check.leaning(rest, hold):
            yield from ((leaning, release) for release in check.releases(leaning, hold))


def _delay(release: Release) -> float:
    dropped = _DROPPED + _PER_METRE_DROPPED * release.drop if release.drop else 0.0
    return dropped + _TIGHT * (not release.spare)
