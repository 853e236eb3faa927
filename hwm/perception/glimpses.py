"""What cameras on a base catch sight of from afar, or at the edge of a picture: too little to fit a pose to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.world.cameras import SIGHT
from hwm.world.protocols import Observation, View
from hwm.world.scene import Belief, Scene

_ENOUGH = 150  # Points, from which a fit is good to a millimetre or two.
_CLOSE = 1.3  # [m] along the floor from a camera. Of a small thing, going nearer would show hardly more.


def within_sight(view: View) -> View:
    """What is too far to be made out shows as nothing, and nothing can be seen through it."""
    masks = None if view.masks is None else np.where(view.depth < SIGHT, view.masks, -1)
    return replace(view, depth=np.minimum(view.depth, SIGHT), masks=masks)


def glimpses_in(
    scene: Scene,
    observation: Observation,
    masks: Sequence[Array],
    clouds: Mapping[str, Array],
    expected: Belief,
) -> dict[str, Pose]:
    """The loose things of which these `clouds` are only a glimpse, each with about where it is."""
    whole: set[str] = set()
    for mask in masks:
        edges = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
        whole.update(observation.names[label] for label in np.setdiff1d(mask[mask >= 0], edges))
    eye, found = observation.views[0].world_from_camera.position, {}
    for name in (
        x for x in scene.movable if x in clouds and not expected.is_in_a_hand(x) and len(clouds[x]) < _ENOUGH
    ):
        middle = clouds[name][:, :3].mean(axis=0)
        if name not in whole or np.linalg.norm((middle - eye)[:2]) > _CLOSE:
            found[name] = Pose.at(middle)
    return found


def with_glimpses(scene: Scene, belief: Belief, glimpses: Mapping[str, Pose]) -> Belief:
    """A thing keeps its pose if it is glimpsed there. Otherwise it has none, until it is seen properly."""
    moved = {
        name
        for name in glimpses.keys() & belief.poses.keys()
        if glimpses[name].distance(belief.poses[name]) > belief.shape(scene, name).size.max()
    }
    poses = {name: pose for name, pose in belief.poses.items() if name not in moved}
    rough = {name: pose for name, pose in {**belief.glimpses, **glimpses}.items() if name not in poses}
    return replace(belief, poses=poses, glimpses=rough)
