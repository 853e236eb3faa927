"""Every place on a shape that is flat enough for a suction cup."""

from __future__ import annotations

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.suction import SEALED, UNEVEN, SuctionCup

HOVER = 0.0015
"""From the surface to the lip, in [m]."""
# The lip is taken a little wider, since it does not land just where it is meant to.
_PLACES, _MARGIN = 80, 1.2


def seals(shape: Shape, cup: SuctionCup) -> tuple[Array, Array, Array]:
    """Hands, openings and costs, in the shape's frame. The cheapest pull straight through the centre of mass."""
    points, centre = shape.surface[spread_out(shape.surface, _PLACES)], shape.center_of_mass
    rays = [
        centre + np.linspace(1, 0, 200)[:, None] * way * shape.size.max() for way in (*np.eye(3), *-np.eye(3))
    ]
    hits = [ray[np.argmax(gaps < 0) - 1] for ray in rays if ((gaps := shape.distance(ray)[0]) < 0).any()]
    points = np.array([*hits, *(points + 0.002 * np.sign(centre - points))])
    hands, costs = [], []
    for point, gap, normal in zip(points, *shape.distance(points), strict=True):
        across = np.cross(normal, np.eye(3)[np.argmin(np.abs(normal).round(3))])
        across /= np.linalg.norm(across)
        hand = Pose.of(
            point + (HOVER - gap) * normal, np.column_stack([across, np.cross(across, normal), -normal])
        )
        gaps = shape.distance(hand.apply(cup.lip * _MARGIN))[0]
        if np.ptp(gaps) < UNEVEN / 2 and shape.distance(hand.apply(cup.surface(0.0)))[0].min() > 0:
            hands.append(hand.matrix)
            costs.append(40 * np.hypot(*hand.local(centre)[:2]))
    return np.reshape(hands, (-1, 4, 4)), np.full(len(hands), SEALED), np.array(costs)
