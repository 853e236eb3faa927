"""Splits `mesh.npz` in the current folder into convex hulls, and writes their corners to `hulls.npz`.

This is a script, started as `vhacd_worker.py OPTIONS`, with V-HACD's options in JSON. It imports nothing of hwm.
"""

import json
import sys

import numpy as np


def main(options: str) -> None:
    from vhacdx import compute_vhacd

    with np.load("mesh.npz") as mesh:
        vertices, faces = mesh["vertices"], np.insert(mesh["faces"], 0, 3, axis=1).ravel()
    hulls = [corners for corners, _ in compute_vhacd(vertices, faces, asyncACD=False, **json.loads(options))]
    np.savez("hulls.npz", corners=np.concatenate(hulls), ends=np.cumsum([len(hull) for hull in hulls]))


if __name__ == "__main__":
    main(sys.argv[1])
