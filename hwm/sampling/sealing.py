"""Every place on a shape that is flat enough for a suction cup."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hwm.collision.tolerances import MARGIN, TO_SPARE
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.suction import GIVE, SEALED, UNEVEN, SuctionCup
from hwm.sampling.counts import PLENTY
from hwm.sampling.grasps import Grasps

HOVER = GIVE / 2
"""From the surface to the lip, in [m]. A look may then be wrong by as much either way."""
_PLACES = PLENTY  # Spread over the surface. On a thing that a cup can lift, they are about a lip apart.
_WIDER = TO_SPARE  # Times the lip's size must be flat, since it does not land just where it is meant to.
_RAY_POINTS = 2 * PLENTY  # Along a ray from outside to the centre of mass, enough to find a thin wall.


def seals(shape: Shape, cup: SuctionCup) -> Grasps:
    """The poses, in the shape's frame, at which the whole lip lies on the surface and the cup is outside it."""
    spread = shape.surface[spread_out(shape.surface, _PLACES)]
    inset = spread + MARGIN * np.sign(shape.center_of_mass - spread)  # Off the edges, where normals mislead.
    points = np.array([*_over_the_centre(shape), *inset])
    hands = []
    for point, gap, normal in zip(points, *shape.distance(points), strict=True):
        across = perpendicular(normal)
        rotation = np.column_stack([across, np.cross(across, normal), -normal])
        hand = Pose.of(point + (HOVER - gap) * normal, rotation)
        is_flat = np.ptp(shape.distance(hand.apply(cup.lip * _WIDER))[0]) < UNEVEN / 2
        if is_flat and shape.distance(hand.apply(cup.surface(0.0)))[0].min() > 0:
            hands.append(hand.matrix)
    return Grasps.flawless(np.reshape(hands, (-1, 4, 4)), SEALED)


def perpendicular(direction: Array) -> Array:
    """A unit vector at right angles to `direction`, and to the axis that is most nearly so already."""
    across = np.cross(direction, np.eye(3)[np.argmin(np.abs(direction).round(3))])
    return across / np.linalg.norm(across)


def _over_the_centre(shape: Shape) -> Iterator[Array]:
    """Where each of the shape's axes through its centre of mass comes out of it."""
    for direction in (*np.eye(3), *-np.eye(3)):
        ray = shape.center_of_mass + np.linspace(1, 0, _RAY_POINTS)[:, None] * direction * shape.size.max()
        inside = shape.distance(ray)[0] < 0
        if inside.any():
            yield ray[np.argmax(inside) - 1]
