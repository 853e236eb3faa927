"""`Observation` to `Belief`: poses from depth, and memory for what is hidden."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from hwm.errors import InputError
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.calibration import Calibration
from hwm.perception.clouds import clouds, depth_noise, lines_of_sight, seen_through
from hwm.perception.depth_faults import filled, trusted, without_fringes
from hwm.perception.fitting import NOISY, estimate_pose
from hwm.perception.glimpses import glimpses_in, with_glimpses, within_sight
from hwm.perception.hiding import hidden_pose
from hwm.perception.loose_masks import tightened, without_strays
from hwm.perception.marks import turn_to_mark
from hwm.perception.outline import by_outline
from hwm.perception.steadying import steadied
from hwm.perception.travel import estimate_travel
from hwm.perception.unknown.following import with_unknown
from hwm.perception.walls import fit_with_walls
from hwm.robot.mobile import MobileRobot
from hwm.world.arms import idle_hands
from hwm.world.protocols import Observation, Senses, View
from hwm.world.scene import Belief, Body, Scene, WorldState

Segmenter: TypeAlias = Callable[[Scene, Observation, Belief], Sequence[Array]]
"""Gives each view's instance masks, as indices into `Observation.names`, from the expected state."""

KEPT_POINTS = 64
_FITTED_POINTS, _FEWEST_POINTS = 200, 8


def given_masks(scene: Scene, observation: Observation, expected: Belief) -> list[Array]:
    """The `Segmenter` that uses the masks that come with the observation, drawn in if they are too wide."""
    masks = [view.masks for view in observation.views if view.masks is not None]
    if len(masks) < len(observation.views):
        raise InputError("The environment gives pictures without masks.", hint='Use perception="rgbd".')
    grounds = [observation.names.index(name) for name in scene.grounds]
    return [tightened(view, own, grounds) for view, own in zip(observation.views, masks, strict=True)]


def first_belief(scene: Scene, senses: Senses) -> Belief:
    """Return the belief before any look: the robot's senses, the fixtures' poses, and every travel at 0."""
    travel, idle = dict.fromkeys(scene.jointed, 0.0), idle_hands(scene.robot, senses, {})
    return Belief(
        senses.joints, senses.opening, scene.fixtures, travel, hand=scene.robot.hand, idle_hands=idle
    )


class DepthPerception:
    """Estimates poses by fitting each body's shape to its depth points, starting from where it is expected.

    For a body of unknown shape, it first builds one from the points.
    """

    def __init__(self, segmenter: Segmenter = given_masks) -> None:
        self._segmenter, self._calibration = segmenter, Calibration()

    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        senses, drives = observation.senses, isinstance(scene.robot, MobileRobot)
        now = _as_felt(scene, expected, senses)
        views = self._calibration.corrected(scene, now, [trusted(view) for view in observation.views])
        is_sound = all(a is b for a, b in zip(views, observation.views, strict=True))
        observation = replace(observation, views=tuple(map(within_sight, views)) if drives else views)
        masks = self._segmenter(scene, observation, now)
        noise = max(depth_noise(view) for view in observation.views)
        seen = _clouds(scene, observation, masks, None if is_sound and noise <= NOISY else noise)
        is_sound &= all(mask is view.masks for mask, view in zip(masks, observation.views, strict=True))
        glimpses = glimpses_in(scene, observation, masks, seen, expected) if drives else {}
        observation = replace(observation, views=tuple(map(filled, observation.views)))
        poses, travel, points = dict(expected.poses), dict(expected.travel), dict(expected.points)
        lost = set(expected.lost)
        unknown, fitted = {}, {}
        for name in sorted(
            (x for x in scene.bodies if x not in glimpses), key=lambda x: len(scene.lineage(x))
        ):
            body = scene.bodies[name]
            if body.parent is not None:  # The joints above it have been estimated by now.
                poses[name] = scene.fixtures_at(travel)[name]
            cloud, shape = seen.get(name, np.empty((0, 6))), expected.shape(scene, name)
            if len(cloud) < (_FEWEST_POINTS if name in poses or not body.known else _FEWEST_POINTS // 2):
                if not body.fixed and name in poses and self._is_gone(observation, shape, poses[name], noise):
                    if len(cloud):  # Too little of it shows for a fit, but it is there.
                        poses[name] = poses[name].shifted(_glimpsed(shape, cloud) - poses[name].position)
                    elif pose := hidden_pose(scene, expected, name, observation.views, 0.004 + 4 * noise):
                        poses[name] = pose
                    else:
                        del poses[name]
                continue
            if not body.known:
                unknown[name] = cloud
                continue
            if body.fixed and not shape.joint and name in points:
                continue
            most = _FITTED_POINTS * (3 if shape.joint else 1)
            cloud = cloud[:: -(-len(cloud) // most)]
            if shape.joint is not None:
                travel[name] = _travel(shape, poses[name], cloud, travel[name], observation.views, noise)
            elif not body.fixed:
                held, views = expected.is_in_a_hand(name), observation.views
                if name in poses and not is_sound:
                    cloud = without_strays(scene, now, name, cloud, noise)
                poses[name] = _located(shape, cloud, poses.get(name), held, views, noise)
                if (turn := turn_to_mark(body, shape, poses[name], seen[name], views)) is not None:
                    # The sides may differ a little, so it is fitted again. Its kept points are of the old frame.
                    poses[name] = _located(shape, cloud, poses[name] @ turn, held, views, noise)
                    points.pop(name, None)
                lost.discard(name)
                if poses[name].position[2] < -0.02:
                    del poses[name]
                    lost.add(name)
                    continue
                fitted[name] = cloud[:, :3]
            kept = None if shape.joint else points.get(name)
            points[name] = _remember(shape, poses[name], travel.get(name, 0.0), cloud, kept, noise)
        belief = Belief(
            senses.joints,
            senses.opening,
            poses,
            travel,
            points=points,
            lost=frozenset(lost),
            shapes=expected.shapes,
            physics=expected.physics,
            particles=expected.particles,
            glimpses=expected.glimpses,
            shown={name: len(cloud) for name, cloud in seen.items()},
            hand=expected.hand,
            idle_hands=expected.idle_hands,
        )
        if noise > NOISY or not is_sound:
            belief = steadied(scene, belief, expected, fitted, noise)
        belief = with_glimpses(scene, belief, glimpses) if drives else belief
        if unknown:
            belief = with_unknown(
                scene, replace(belief, held=expected.held), unknown, observation.views, noise
            )
        return _with_what_is_held(scene, belief, senses, expected)

    def _is_gone(self, observation: Observation, shape: Shape, pose: Pose, noise: float) -> bool:
        """Return whether a camera sees through the place where a body is expected."""
        inner = pose.apply(shape.parts[0].bulk()[1])
        return any(seen_through(view, inner, 0.01 + 4 * noise) for view in observation.views)


class StatePerception:
    """Perception that reads poses from the true state, for `--perception state` and the demonstrator.

    Points and unknown shapes still come from the cameras.
    """

    def __init__(self, truth: Callable[[], WorldState]) -> None:
        self._truth, self._depth = truth, DepthPerception()
        self._offsets: dict[str, Pose] = {}
        """Where each built shape lies in its body's true frame."""

    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        truth = self._truth()
        lost = frozenset(name for name in scene.movable if truth.poses[name].position[2] < -0.02)
        there = {name: pose for name, pose in truth.poses.items() if name not in lost}
        held = truth.with_hand(scene, expected.hand).held or expected.held
        known = replace(expected, poses=self._poses(scene, there), travel=truth.travel, held=held)
        seen = self._depth.update(scene, observation, known)
        for name, shape in seen.shapes.items():
            if shape is not expected.shapes.get(name) and name in seen.poses:
                self._offsets[name] = truth.poses[name].inverse() @ seen.poses[name]
        belief = replace(seen, poses=self._poses(scene, there), travel=truth.travel, lost=lost)
        if scene.robot.shared:  # It need not drive about to look for what it is told.
            unseen = (
                x for x in (*scene.movable, *scene.jointed) if x in belief.poses and x not in seen.points
            )
            belief = replace(
                belief, points={**seen.points, **{x: of_the_model(scene.bodies[x]) for x in unseen}}
            )
        return _with_what_is_held(scene, belief, observation.senses, known)

    def _poses(self, scene: Scene, true: dict[str, Pose]) -> dict[str, Pose]:
        """Return the true poses in the belief's frames. An unknown body has none until it has been seen."""
        known = {name: pose for name, pose in true.items() if scene.bodies[name].known}
        return known | {name: true[name] @ offset for name, offset in self._offsets.items() if name in true}


def _as_felt(scene: Scene, expected: Belief, senses: Senses) -> Belief:
    """What is expected, with the arms where they feel that they are."""
    idle = idle_hands(scene.robot, senses, {hand: own.held for hand, own in expected.hands.items()})
    own = expected.with_hand(scene, scene.robot.hand)
    return replace(own, joints=senses.joints, opening=senses.opening, idle_hands=idle)


def of_the_model(body: Body) -> Array:
    """Points all over a body, in place of those that cameras would have seen."""
    points = body.shape.surface[:: 1 + len(body.shape.surface) // KEPT_POINTS]
    return np.hstack([points, np.tile(body.color, (len(points), 1))])


def _with_what_is_held(scene: Scene, belief: Belief, senses: Senses, expected: Belief) -> Belief:
    others = {
        hand: held_object(scene.for_hand(hand), belief, own, expected.idle_hands[hand].held)
        for hand, own in senses.others.items()
    }
    held = held_object(scene, belief, senses, expected.held)
    return replace(belief, held=held, idle_hands=idle_hands(scene.robot, senses, others))


def held_object(scene: Scene, belief: Belief, senses: Senses, expected: str | None) -> str | None:
    """The movable body between the fingers, if they are squeezing something."""
    if not scene.robot.gripper.holds(senses.finger_force) and senses.time > 0:
        return None
    # The pads touch a wide, hollow thing that has nothing near the tool's own point.
    pads = [(0, side * senses.opening / 2, depth) for side in (-1, 0, 1) for depth in (0.0, -0.012)]
    tool = scene.robot.tool(senses.joints).apply(np.array(pads))
    distances = {
        name: float(belief.shape(scene, name).distance(belief.poses[name].local(tool))[0].min())
        - 0.005 * (name == expected)
        for name in scene.movable
        if name in belief.poses
    }
    nearest = min(distances, key=distances.__getitem__, default=None)
    return nearest if nearest is not None and distances[nearest] < 0.008 else None


def _clouds(
    scene: Scene, observation: Observation, masks: Sequence[Array], noise: float | None
) -> dict[str, Array]:
    """`noise` is None if the depth has no fault at all."""
    grounds = [observation.names.index(name) for name in scene.grounds]
    found = [
        clouds(view, mask if noise is None else without_fringes(view, mask, grounds, noise), grounds)
        for view, mask in zip(observation.views, masks, strict=True)
    ]
    labels = sorted(set().union(*found))
    return {observation.names[k]: np.concatenate([f[k] for f in found if k in f]) for k in labels}


def _located(
    shape: Shape, cloud: Array, expected: Pose | None, held: bool, views: Sequence[View], noise: float
) -> Pose:
    """Return the pose of a known shape from its points and, unless it is held, from its silhouette."""
    points = cloud[:, :3]
    if len(shape.parts) > 1:
        fit = fit_with_walls(shape, points, views, expected, noise, held)
    else:
        fit = estimate_pose(shape, points, expected, noise, held)
    return fit.pose if held else by_outline(shape, fit.pose, points, views, noise)


def _travel(
    shape: Shape, pose: Pose, cloud: Array, expected: float, views: Sequence[View], noise: float
) -> float:
    """Return a joint's share of its travel from its points and, if they are noisy, from their lines of sight."""
    points = cloud[:, :3]
    sights = lines_of_sight(views, points) @ pose.rotation if noise > NOISY else None
    return estimate_travel(shape, pose.local(points), expected, noise, sights)


def _glimpsed(shape: Shape, cloud: Array) -> Array:
    """Estimate the centre of a body from a few points of it, which are taken to be on its top."""
    return cloud[:, :3].mean(axis=0) - (0, 0, shape.size.min() / 3)


def _remember(
    shape: Shape, pose: Pose, travel: float, cloud: Array, kept: Array | None, noise: float
) -> Array:
    """Add new points to those kept, in the body's frame, with their noise taken off along the normal."""
    local = pose.local(cloud[:, :3])
    distances, normals = shape.visible_distance(local, travel)
    fresh = np.column_stack([local - distances[:, None] * normals, cloud[:, 3:]])
    near = np.abs(distances) < 3 * noise + 0.003
    fresh = fresh[near] if near.any() else fresh
    both = fresh if kept is None else np.concatenate([fresh, kept])
    return both[spread_out(both, KEPT_POINTS)]
