"""Looking: from the cameras' pictures to a belief, and from any belief back to pictures."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.agent.journal import Journal
from hwm.agent.state import Perception
from hwm.rendering.sight import Lens, views_of
from hwm.world.protocols import Observation, View
from hwm.world.scene import Belief, Scene


class Eyes:
    """Keeps the pictures of the last look alone, since a run keeps many beliefs and a picture is a megabyte."""

    def __init__(self, scene: Scene, perception: Perception, journal: Journal) -> None:
        self._scene, self._perception, self._journal = scene, perception, journal
        self._last: tuple[Belief, tuple[View, ...]] | None = None

    def look(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        """`scene` has the arm that is at work as its robot."""
        belief = replace(self._perception.update(scene, observation, expected), eyes=self.views)
        self._last = belief, observation.views
        self._journal.looks.append((observation.senses.time, replace(belief, points={}, particles={})))
        return belief

    def views(self, belief: Belief) -> tuple[View, ...]:
        assert self._last is not None
        (then, seen), scene = self._last, self._scene
        if _is_the_same(then, belief.with_hand(scene, then.hand)):
            return seen
        if len(seen) != len(scene.sensors):  # A world of the user's has cameras of its own.
            return views_of(scene, belief, map(Lens.of, seen))
        lenses = (
            Lens.of(view) if camera.link is None else Lens.of(belief.placed(scene, camera))
            for camera, view in zip(scene.sensors, seen, strict=True)
        )
        return views_of(scene, belief, lenses)


def _is_the_same(first: Belief, second: Belief) -> bool:
    idle = zip(first.idle_hands.values(), second.idle_hands.values(), strict=True)
    return (
        np.array_equal(first.joints, second.joints)
        and all(np.array_equal(a.joints, b.joints) for a, b in idle)
        and (first.opening, first.travel) == (second.opening, second.travel)
        and first.poses.keys() == second.poses.keys()
        and all(np.array_equal(pose.matrix, second.poses[x].matrix) for x, pose in first.poses.items())
    )
