"""Making a drawn start one that can be worked on: each thing in sight, and with a free grasp in its turn."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Pose
from hwm.sim.twin import BulletTwin
from hwm.skills.grasp import Grasp, graspable, is_free
from hwm.skills.grip import is_sliver
from hwm.skills.open import Open
from hwm.world.keyframe import Keyframe, displaced
from hwm.world.protocols import Scratch, Twin
from hwm.world.relations import support
from hwm.world.scene import TABLE, Belief, Scene, WorldState, bounds, cavity_frame
from hwm.world.subgoal import Move
from hwm.world.supports import floors, inside, resting_on

_ROOM = 0.004  # [m] about the hand.
# The share of its upper side that some camera must see; twice that under this size.
_SEEN, _SMALL = 0.4, 0.025
_DRAWS, _PLACES = 15, 8  # Arrangements that are tested, and places drawn for each thing in one.
_SURE = 3  # Free grasps sought in a container, since a look is never exact. Failing that, one will do.
MARGINAL = 0.1
"""How badly a thing is stuck that has only that one."""
_Test = Callable[[WorldState, str, Collection[str]], bool]


def made_workable(
    scene: Scene,
    start: WorldState,
    drawn: Collection[str],
    free: Collection[str],
    scratch: Scratch,
    rng: np.random.Generator,
) -> tuple[WorldState, dict[str, float]]:
    """The start with those of `free` moved within their containers that need it, and what is still stuck, how badly.

    Only `drawn` bodies count, since only for them could another draw do better.
    """
    left = sorted((x for x in scene.movable if x in drawn and x != start.held), key=lambda x: x in free)
    if jammed := next((x for x in scene.jointed if x in drawn and not _can_be_worked(scene, start, x)), None):
        return start, {jammed: math.inf}
    doubtful: list[str] = []
    with ExitStack() as stack:
        twin = cache(lambda: stack.enter_context(BulletTwin(scene)))
        for sure in (_SURE, 1) if any(_holders(scene, start, x) for x in left) else (1,):
            workable = partial(_is_workable, scene, twin, sure)
            while left:  # What can be taken is then out of the way of the rest.
                gone = [x for x in scene.movable if x in drawn and x not in left]
                if easy := [name for name in left if workable(start, name, gone)]:
                    left = [name for name in left if name not in easy]
                    continue
                others = (
                    each
                    for name in left
                    if name in free
                    for each in _elsewhere(scene, start, name, gone, free, workable, scratch, rng)
                )
                if (better := next(others, None)) is None:
                    break
                start = better
            doubtful = left if sure == _SURE else doubtful
    # A grasp may yet be found for what is seen, so a hidden thing counts twice.
    stuck = {x: 1 + (not _is_seen(scene, *_laid_bare(scene, start, x), x)) for x in left}
    return start, dict.fromkeys(doubtful, MARGINAL) | stuck


def _can_be_worked(scene: Scene, start: WorldState, name: str) -> bool:
    """Whether the hand can lead a drawer or a door over its whole travel, past all that stands around."""
    if not start.shape(scene, name).has_handle:
        return True
    state, skill = displaced(scene, _belief(start), {}, {name: 0.0}), Open()
    move = Move(skill.name, name)
    (spot,) = skill.placements(scene, state, move, tuple)
    return any(way.score > 0.05 for way in skill.search(scene, state, replace(move, spot=spot)))


def _laid_bare(scene: Scene, start: WorldState, name: str) -> tuple[Belief, list[str]]:
    """The state with its drawer or door open, and the thing with all that lies on it."""
    joints = {y: scene.bodies[y].shape.joint for y in scene.jointed if inside(scene, start, name, y)}
    state = displaced(
        scene, _belief(start), {}, {y: Open().aim(joint) for y, joint in joints.items() if joint}
    )
    gone = [name]
    for below in gone:
        gone += [x for x in resting_on(scene, state, below) if x not in gone]
    return state, gone


def _is_workable(
    scene: Scene, twin: Callable[[], Twin], sure: int, start: WorldState, name: str, taken: Collection[str]
) -> bool:
    """Once it is laid bare. To be grasped, `taken` are gone too. In a container it needs `sure` grasps."""
    (state, gone), shape = _laid_bare(scene, start, name), start.shape(scene, name)
    if not _is_seen(scene, state, gone, name):
        return False
    if shape.cavity is not None or not graspable(shape, scene.robot.gripper):
        return True
    holders = _holders(scene, start, name)  # A bowl that could be carried off is still round what is in it.
    away = {*gone, *taken} - {name, *holders}
    state = replace(state, poses={x: pose for x, pose in state.poses.items() if x not in away})
    skill, move, solids = Grasp(), Move(Grasp.name, name), Solids(scene, state, [name])
    searched = (grasp.keyframes for grasp in islice(skill.search(scene, state, move, ease=False), 12))
    grasps = chain(skill.sample(scene, state, move), searched)
    sound = (
        g
        for g in grasps
        if is_free(scene, solids, g, _ROOM) and not is_sliver(scene, state, name, g[1].gripper)
    )
    if not holders:
        return next(sound, None) is not None
    walls = {*scene.fixtures, *holders} - {TABLE}
    fitting = (g for g in sound if _arm_fits(scene, twin(), state, g, walls))
    return len(list(islice(fitting, sure))) == sure


def _holders(scene: Scene, start: WorldState, name: str) -> list[str]:
    return [y for y in start.poses if not start.shape(scene, y).is_region and inside(scene, start, name, y)]


def _arm_fits(
    scene: Scene, twin: Twin, state: Belief, grasp: Sequence[Keyframe], walls: Collection[str]
) -> bool:
    """A wrist is thicker than its hand, and may strike a roof, a door or a rim that the hand clears."""
    robot, (above, at, *_) = scene.robot, grasp
    hand = at.gripper @ Pose.at((0, 0, -_ROOM))
    return any(
        (before := robot.follow(above.gripper @ turn, joints)) is not None
        and not any(
            twin.gaps(replace(state, joints=q, opening=above.opening), walls, _ROOM) for q in (joints, before)
        )
        for turn in (Pose(), *robot.gripper.symmetries)
        for joints in islice(robot.solutions(hand @ turn, robot.home), 1)
    )


def _is_seen(scene: Scene, state: Belief, gone: Collection[str], name: str) -> bool:
    shape, solids = state.shape(scene, name), Solids(scene, state, gone)
    points = state.poses[name].apply(shape.surface)
    upper = points[points[:, 2] > points[:, 2].mean()]
    upper, shares = upper[spread_out(upper, 12)], np.linspace(0.002, 0.4, 120)[:, None]
    if any(camera.link for camera in scene.sensors):  # The arm can go and look.
        return True
    seen = [
        any(c.shows(p) and solids.gap(p + shares * (c.eye - p)) > 0.001 for c in scene.sensors) for p in upper
    ]
    return bool(np.mean(seen) >= _SEEN * (2 if max(shape.size) < _SMALL else 1))


def _elsewhere(
    scene: Scene,
    start: WorldState,
    name: str,
    taken: Collection[str],
    free: Collection[str],
    workable: _Test,
    scratch: Scratch,
    rng: np.random.Generator,
) -> Iterator[WorldState]:
    """Workable starts with a thing somewhere else in its container, and in the end its neighbours too."""
    place = support(scene, start, name)
    if place is None or place.relation != "in" or resting_on(scene, start, name):
        return
    holder = place.args[1]
    mates = [x for x in scene.movable if x != name and inside(scene, start, x, holder)]
    loose = [x for x in mates if x in free and not resting_on(scene, start, x)]
    for movers in [[name]] * _DRAWS + [[name, *loose]] * _DRAWS * bool(loose):
        moved = _redrawn(scene, start, movers, holder, rng)
        waiting = [x for x in mates if x in taken or x in movers]
        if moved is not None and _can_be_cleared(workable, moved, [name, *waiting], taken):
            rests = {x: scratch.settled(moved, x) for x in movers}
            if all(
                rest and rest.pose.distance(moved.poses[x]) < 0.002 and inside(scene, moved, x, holder)
                for x, rest in rests.items()
            ):
                yield moved


def _can_be_cleared(workable: _Test, start: WorldState, names: list[str], taken: Collection[str]) -> bool:
    """Whether there is an order in which each is workable, after the rest of `taken`."""
    gone = [x for x in taken if x not in names]
    first = next((x for x in names if workable(start, x, gone)), None)
    rest = [x for x in names if x != first]
    return first is not None and (not rest or _can_be_cleared(workable, start, rest, [*gone, first]))


def _redrawn(
    scene: Scene, start: WorldState, names: list[str], holder: str, rng: np.random.Generator
) -> WorldState | None:
    """With each at a new place on its floor, if a few draws find one that is clear of all else."""
    room, frame = start.shape(scene, holder).cavity, cavity_frame(scene, start, holder)
    assert room is not None
    fronted = start.shape(scene, holder).joint is not None or room.covered
    for index, name in enumerate(names):
        pose, shape = start.poses[name], start.shape(scene, name)
        walls, points = (
            Solids(scene, start, [*names[index:], *floors(scene, start)]),
            pose.apply(shape.surface),
        )
        sides = shape.surface[points[:, 2] > bounds(scene, start, name)[0][2] + 0.006]
        play = np.maximum(room.size - max(shape.size[:2]), 0) / 2 - 0.005
        for _ in range(_PLACES if len(sides) else 0):
            # The hand has the most room in the middle, and at the front of what has a front.
            x, y = rng.uniform(-1, 1, 2) * (1, rng.random() ** 2)
            if fronted:
                x = (2 if index else 1.2) * rng.random() ** (1 if room.moving or index else 3) - 1
            turn = frame.yaw + rng.integers(4) * math.pi / 2 + 0.8 * rng.uniform(-1, 1) ** 3 - pose.yaw
            spot = (*frame.apply(np.array([x, y, 0]) * play)[:2], pose.position[2])
            there = Pose.of(spot, Pose.at((0, 0, 0), turn).rotation @ pose.rotation)
            if walls.gap(there.apply(sides)) > 0.003:
                start = replace(start, poses={**start.poses, name: there})
                break
        else:
            return None
    return start


def _belief(state: WorldState) -> Belief:
    return Belief(state.joints, state.opening, state.poses, state.travel)
