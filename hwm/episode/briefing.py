"""What the agent is told of a scene."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.geometry.shapes import Part, Shape, Skin
from hwm.world.scene import Body, Scene

_SIZE = 0.04  # [m]: it only stands in for a thing in plans, until that has been seen.
_MASS = 0.15  # [kg]


def briefing(scene: Scene, all_unknown: bool = False) -> Scene:
    """Return the scene as the agent is told it, with a placeholder for each body of unknown shape.

    With `all_unknown`, every movable body is treated as unknown.
    """
    unknown = [
        name for name, body in scene.bodies.items() if not body.known or (all_unknown and not body.fixed)
    ]
    if not unknown:
        return scene
    return replace(
        scene,
        bodies={**scene.bodies, **{name: _placeholder(scene.bodies[name]) for name in unknown}},
        # A pose is the centre of the extents, and the rate follows from the towers' heights: both tell sizes.
        fixtures={name: pose for name, pose in scene.fixtures.items() if name not in unknown},
        physics_hz=Scene.physics_hz,
    )


def _placeholder(body: Body) -> Body:
    """Return a small box with only a body's name, its colours, and whether it is fixed or an obstacle."""
    size, colors = np.full(3, _SIZE), Skin(0, 0, tones=tuple(body.shape.colors(body.color)))
    shape = Shape("unknown", size, (Part("box", size),), skins=(colors,))
    return Body(
        body.name, shape, body.color, _MASS, body.fixed, body.obstacle, known=False, top_color=body.top_color
    )
