"""Keeping track of where a thing that is out of sight may be."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from hwm.world.relations import is_open
from hwm.world.scene import Belief, Scene
from hwm.world.supports import inside


class Whereabouts:
    """Remembers which drawers and cupboards each object was seen in, and which have been searched for it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._former = defaultdict[str, set[str]](set)
        self._searched = defaultdict[str, set[str]](set)

    def note(self, belief: Belief) -> None:
        """Update from a belief.

        An unseen object is in nothing that stands open; a seen one's search starts afresh.
        """
        scene = self._scene
        for name in scene.movable if scene.jointed else ():
            if name in belief.poses:
                self._searched.pop(name, None)
                self._former[name].update(y for y in scene.jointed if inside(scene, belief, name, y))
            else:
                self._searched[name].update(y for y in scene.jointed if is_open(scene, belief, y))

    def hiding_places(self, belief: Belief, name: str) -> list[str]:
        """Return the unsearched drawers and cupboards that could hold an object, first those where it once was."""
        scene, least = self._scene, np.sort(belief.shape(self._scene, name).size)
        cavities = {y: belief.shape(scene, y).cavities for y in scene.jointed if not scene.bodies[y].obstacle}
        roomy = (
            y for y, own in cavities.items() if any((np.sort(cavity.size) > least).all() for cavity in own)
        )
        return sorted(set(roomy) - self._searched[name], key=lambda y: (y not in self._former[name], y))

    def give_up_on(self, name: str, place: str) -> None:
        self._searched[name].add(place)
