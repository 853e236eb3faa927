"""Deciding when the wrist camera has to go closer: for a thing that is small, far, half hidden or not seen."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.planning.collisions import CollisionChecker
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.viewpoints import closer_look, wrist_camera
from hwm.world.relations import is_closed
from hwm.world.scene import Belief, Scene, cavity_frame

_ENOUGH = 100  # Points, which a 4 cm cube gives one of the default cameras. With fewer, a fit may be millimetres off.
_AIMS = 12  # Points that stand for what is to be seen.
_CLEAR = 0.003  # [m] from a surface at which they lie, so that it does not hide them itself.


class Inspector:
    """Goes to look at each thing once while it stays where it is."""

    def __init__(self, scene: Scene, collisions: CollisionChecker) -> None:
        self._scene, self._collisions = scene, collisions
        self._inspected: dict[str, Pose] = {}

    def way_for(self, belief: Belief, name: str) -> MotionPlan | None:
        """To a better view of a loose thing, if the last look showed too little of it and the hand is free."""
        scene = self._scene
        if name not in scene.movable or name not in belief.poses or not self._can_go(belief):
            return None
        pose, shape = belief.poses[name], belief.shape(scene, name)
        is_done = name in self._inspected and pose.distance(self._inspected[name]) < shape.size.max() / 2
        if is_done or belief.is_in_a_hand(name) or belief.shown.get(name, 0) >= _ENOUGH:
            return None
        self._inspected[name] = pose
        points = shape.surface[spread_out(shape.surface, _AIMS)]
        return closer_look(
            scene, self._collisions, belief, name, pose.apply(points + _CLEAR * shape.distance(points)[1])
        )

    def search(
        self, belief: Belief, is_found: Callable[[Belief], bool], go: Callable[[MotionPlan, Belief], Belief]
    ) -> Belief:
        """Look into one open container after another. `go` makes a motion, and looks."""
        scene = self._scene
        for name in [
            x for x in belief.poses if belief.shape(scene, x).cavity and not belief.shape(scene, x).is_region
        ]:
            if is_found(belief) or not self._can_go(belief):
                break
            if name in belief.poses and not (name in scene.jointed and is_closed(scene, belief, name)):
                way = closer_look(scene, self._collisions, belief, name, _on_its_floor(scene, belief, name))
                belief = belief if way is None else go(way, belief)
        return belief

    def _can_go(self, belief: Belief) -> bool:
        return belief.held is None and wrist_camera(self._scene) is not None


def _on_its_floor(scene: Scene, belief: Belief, name: str) -> Array:
    cavity = belief.shape(scene, name).cavity
    assert cavity is not None
    shares = [(x, y, -0.3) for x in (-0.3, 0, 0.3) for y in (-0.3, 0, 0.3)]
    return cavity_frame(scene, belief, name).apply(np.array(shares) * cavity.size)
