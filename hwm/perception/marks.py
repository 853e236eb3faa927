"""Reading which way up a body is from the mark on its top.

Each way up that depth leaves open says which of the points should have the mark's colour. Points that lack it
count too, so a thing is known to be on its head even when none of its mark shows.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.symmetry import hidden_turns
from hwm.geometry.top_mark import cap_edge
from hwm.world.protocols import View
from hwm.world.scene import Body

_READ = 600  # Points. A ball has a thousand ways up to try on each.
# Another way up must explain this many more points, and this share of all: noise moves some across the edge.
_FEWEST, _SHARE = 3, 0.02
_SHADES = (0.3, 1.3)  # A surface looks this much darker or brighter than its colour, at the extremes.
_FOREIGN = 0.1  # A pixel further than this from a colour, in RGB, is not of that colour.


def turn_to_mark(body: Body, shape: Shape, pose: Pose, cloud: Array, views: Sequence[View]) -> Pose | None:
    """Return the symmetry of the shape that turns a fitted pose's z towards the mark on its top.

    Returns None if the body has no mark, or the colours agree with `pose`. `cloud` has rows of x, y, z in the
    world and r, g, b.
    """
    if body.top_color is None:
        return None
    turns = (Pose(), *hidden_turns(shape))
    best = likeliest_turn(body, shape, pose, cloud, views, turns)
    return turns[best] if best else None


def likeliest_turn(
    body: Body, shape: Shape, pose: Pose, cloud: Array, views: Sequence[View], turns: Sequence[Pose]
) -> int:
    """The index of the turn whose z best points at the mark. The first stands unless another is clearly better."""
    cloud = cloud[:: 1 + len(cloud) // _READ]
    local = pose.local(cloud[:, :3])
    distances, normals = shape.visible_distance(local)
    # Noise puts some points of a thin thing's upper face nearer to the lower one, which no camera faces.
    eyes = pose.local(np.array([view.world_from_camera.position for view in views]))
    faced = (np.einsum("nd,nkd->nk", normals, eyes - local[:, None]) > 0).any(axis=1)
    points = (local - distances[:, None] * normals)[faced]
    marked = shows_mark(body, cloud[faced, 3:])
    tops = np.array([turn.rotation[:, 2] for turn in turns]).T  # (3, K)
    heights = shape.corners @ tops
    predicted = points @ tops > cap_edge(heights.min(axis=0), heights.max(axis=0))  # (N, K)
    errors = (predicted != marked[:, None]).sum(axis=0)
    best = int(np.argmin(errors))
    return best if errors[0] - errors[best] >= max(_FEWEST, _SHARE * len(points)) else 0


def shows_mark(body: Body, pixels: Array) -> Array:
    """For pixels of a marked body, (N, 3) in 0..1, whether each has the colour of its top."""
    colors = np.array([body.top_color, *body.drawn.colors(body.color)])
    shades = (pixels @ colors.T / (np.square(colors).sum(axis=1) + 1e-9)).clip(*_SHADES)
    misses = np.linalg.norm(pixels[:, None] - (shades[..., None] * colors).clip(0, 1), axis=2)
    return np.asarray(misses[:, 0] < np.minimum(misses[:, 1:].min(axis=1), _FOREIGN))
