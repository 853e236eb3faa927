"""Covering a convex solid with a few spheres, for fast clearance queries."""

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array


def cover(points: Array, slack: float) -> Array:
    """Spheres, rows of x, y, z, r, that hold the hull of `points` and stick out of it by at most `slack`."""
    from scipy.spatial import ConvexHull
    from scipy.spatial.distance import cdist

    hull = ConvexHull(points, qhull_options="QJ")
    corners = points[hull.vertices]
    skin = np.concatenate([corners[spread_out(corners, 80)], Mesh(points, hull.simplices).sample(320)[0]])
    # Centres lie on lines from the skin to the inside, so that thin and thick places both have some.
    rng = np.random.default_rng(0)
    inner = np.einsum(
        "nk,nkd->nd", rng.dirichlet(np.ones(4), 400), skin[rng.integers(len(skin), size=(400, 4))]
    )
    centres = skin + rng.uniform(0.05, 1, (len(skin), 1)) ** 2 * (inner[: len(skin)] - skin)
    centres = np.concatenate([centres, inner, skin])
    radii = slack - (centres @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
    covers = (cdist(centres, skin) <= radii[:, None]).astype(np.float32)
    bare, chosen = np.ones(len(skin), np.float32), []
    while bare.any():
        chosen.append(int(np.argmax(covers @ bare)))
        bare *= 1 - covers[chosen[-1]]
    return np.column_stack([centres[chosen], radii[chosen]])
