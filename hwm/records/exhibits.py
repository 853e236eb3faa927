"""What shows the cause of a failure: where things overlap, the nearest poses that were tried, a harmful rollout."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.collision.solids import Solids
from hwm.episode.record import Episode
from hwm.geometry.pose import Array, Pose
from hwm.planning.feedback import CAUSES, Blockage
from hwm.planning.motion_plan import Rejection
from hwm.records.thoughts import TRIED, Thought, built_sizes
from hwm.rendering.surfaces import link_solids
from hwm.world.scene import Scene, WorldState, bounds, cavity_frame

SHOWN = 2.0
"""How long each is shown, in [s]. They follow the run on its timeline."""
_DEEP = 0.0007  # [m] that a point must be inside another body. What only rests on it is not.
_GRAZES = 0.004  # [m] from a body at which a hand is held to have hit it, since its margins are as wide.
_POSES, _MEASURED = 3, 60  # Poses to rest in that are shown, and that they are chosen from.
_MOST_POINTS = 400


def explains_failure(episode: Episode) -> bool:
    """Whether the episode ended on a step that geometry ruled out."""
    failure, blockages = episode.failure, episode.blockages
    return bool(failure and blockages and failure.kind == blockages[-1].cause)


def exhibits_of(episode: Episode) -> list[Thought]:
    """None for a run that has succeeded."""
    scene, failure = episode.layout.scene, episode.failure
    if failure is None:
        return []
    found = [Thought(TRIED, 0, "The true state at the end", culprits=failure.objects)]
    if explains_failure(episode):
        found = list(_of_a_blockage(scene, episode.blockages[-1]))
    end = episode.trace.time[-1]
    return [replace(each, time=end + SHOWN * number + 0.1 * (end > 0)) for number, each in enumerate(found)]


def overlaps(scene: Scene, state: WorldState, names: Collection[str]) -> Array:
    """Points of these bodies that are inside others."""
    found = [np.empty((0, 3))]
    for name in (x for x in names if x in state.poses and not state.shape(scene, x).is_region):
        points = state.poses[name].apply(state.shape(scene, name).surface)
        own = [x for x, body in scene.bodies.items() if body.whole == scene.bodies[name].whole or body.paint]
        # Drawn in a little, the points of one cube are inside another of the same height.
        inner = points + 2 * _DEEP * np.sign(state.poses[name].position - points)
        found.append(points[Solids(scene, state, own).gaps(inner) < -_DEEP])
    return _thinned(np.concatenate(found))


def _of_a_blockage(scene: Scene, blockage: Blockage) -> Iterator[Thought]:
    nearest = blockage.nearest
    if nearest and nearest[0].course:
        for number, state in enumerate(nearest[0].course, 1):
            caption = f"Keyframe {number} of the rollout in which {nearest[0].detail}"
            yield Thought(TRIED, 0, caption, state=_plain(state), culprits=sorted(nearest[0].blockers))
        return
    yield from _poses_to_rest_in(scene, blockage)
    seen = set[bytes]()
    for rejection in nearest:
        thought = _of_a_rejection(scene, blockage, rejection)
        key = thought.caption.encode() + (thought.hand[1].matrix.round(2).tobytes() if thought.hand else b"")
        if key not in seen:
            seen.add(key)
            yield thought
    if not nearest:
        yield Thought(TRIED, 0, str(blockage), state=_plain(blockage.state), culprits=blockage.objects)


def _of_a_rejection(scene: Scene, blockage: Blockage, rejection: Rejection) -> Thought:
    state, blockers, hand = rejection.state or blockage.state, sorted(rejection.blockers), None
    caption = CAUSES.get(rejection.cause, rejection.cause) + f", because of {', '.join(blockers)}" * bool(
        blockers
    )
    if rejection.candidate is not None:
        keyframes = rejection.candidate.keyframes
        changes = (
            now for last, now in zip(keyframes, keyframes[1:], strict=False) if now.squeezes != last.squeezes
        )
        aim = next(changes, keyframes[-1])
        hand = state.hand, aim.gripper, max(each.opening for each in keyframes)
    points = np.concatenate(
        [_hit_by_the_robot(scene, state, blockers), overlaps(scene, state, state.in_hands)]
    )
    return Thought(
        TRIED,
        0,
        f"An imagined try to {blockage.move}: {caption}",
        hand=hand,
        strokes=rejection.weighed,
        state=_plain(state),
        culprits=blockers or blockage.objects,
        points=points,
    )


def _poses_to_rest_in(scene: Scene, blockage: Blockage) -> Iterator[Thought]:
    """For a thing that has no place at all: the poses that overlap least, or else the middle of its target."""
    move, state = blockage.move, blockage.state
    if move is None or blockage.cause not in ("no-room", "no-pose") or move.subject not in state.poses:
        return
    name, poses = move.subject, blockage.poses_tried[:: 1 + len(blockage.poses_tried) // _MEASURED]
    tried = [
        (pose, overlaps(scene, replace(state, poses={**state.poses, name: pose}), [name])) for pose in poses
    ]
    if move.target in state.poses and not any(len(points) for _, points in tried):
        middle = _in_the_middle(scene, state, name, str(move.target))
        tried += [(middle, overlaps(scene, replace(state, poses={**state.poses, name: middle}), [name]))]
    # Those that run into something say more than those that are let go from above.
    for pose, points in sorted(tried, key=lambda each: (not len(each[1]), len(each[1])))[:_POSES]:
        hit = _bodies_at(scene, state, points, name)
        words = (
            f"A pose that was tried for {name}"
            if any(pose is x for x in poses)
            else f"In the middle of {move.target}, {name}"
        )
        caption = words + (f" runs into {', '.join(hit)}" if hit else ": it does not rest there as it should")
        sizes = built_sizes(state, {name: pose})
        yield Thought(
            TRIED,
            0,
            caption,
            {name: pose},
            sizes,
            state=_plain(state),
            culprits=hit or blockage.objects,
            points=points,
        )


def _in_the_middle(scene: Scene, state: WorldState, name: str, target: str) -> Pose:
    (low, high), cavity = bounds(scene, state, name), state.shape(scene, target).cavity
    floor = np.append(state.poses[target].position[:2], bounds(scene, state, target)[1][2])
    if cavity is not None:
        floor = cavity_frame(scene, state, target).apply(np.array([0, 0, -cavity.size[2] / 2]))
    return state.poses[name].shifted(floor - np.append((low + high)[:2] / 2, low[2]))


def _bodies_at(scene: Scene, state: WorldState, points: Array, but: str) -> list[str]:
    solid = (x for x in state.poses if x != but and len(points) and not state.shape(scene, x).is_region)
    gaps = {
        x: state.shape(scene, x).distance(state.poses[x].local(points), state.travel.get(x, 0.0))[0]
        for x in solid
    }
    return [x for x, own in gaps.items() if own.min() < -_DEEP / 2]


def _hit_by_the_robot(scene: Scene, state: WorldState, names: Sequence[str]) -> Array:
    if not (there := set(names).intersection(state.poses)):
        return np.empty((0, 3))
    links = link_solids(scene.robot.urdf).items()
    points = np.concatenate([state.link_pose(scene, link).apply(own[0].vertices) for link, own in links])
    solids = Solids(scene, replace(state, idle_hands={}), state.poses.keys() - there)
    return _thinned(points[solids.gaps(points) < _GRAZES])


def _thinned(points: Array) -> Array:
    return points[:: 1 + len(points) // _MOST_POINTS].round(4)


def _plain(state: WorldState) -> WorldState:
    """Only what a picture needs."""
    return WorldState(
        state.joints, state.opening, state.poses, state.travel, hand=state.hand, idle_hands=state.idle_hands
    )
