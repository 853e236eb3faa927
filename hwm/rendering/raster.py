"""Triangles into pixels. PyBullet's CPU renderer takes nine times as long, and a run draws sixty pictures.

The test for a pixel is Olano and Greer's, in homogeneous coordinates, so nothing needs to be clipped.
"""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array


@kernel(error_model="numpy")
def draw(
    picture: Array,
    nearness: Array,
    labels: Array,
    label: int,
    lens: tuple[float, float, float, float],
    camera_from_mesh: Array,
    light: Array,
    shading: tuple[float, float, float, float],
    vertices: Array,
    faces: Array,
    normals: Array,
    uv: Array,
    texture: Array,
    two_sided: bool,
) -> None:
    """Draw a mesh over `picture`, wherever it is nearer than `nearness`, which holds 1 / depth.

    Those pixels of `labels` become `label`. `lens` is the focal length, the principal point and the least depth.
    `light` is in the mesh's frame, and `shading` is the ambient share and the lamp's in red, green and blue.
    `normals`, (F, 3, 3), and `uv`, (F, 3, 2), are for each corner; a texture of one pixel needs no `uv`.
    """
    (height, width), (focal, centre_u, centre_v, near), m = nearness.shape, lens, camera_from_mesh
    if _is_out_of_view(vertices, m, lens, width, height):
        return
    rows, columns = texture.shape[:2]
    seen = np.empty((len(vertices), 5))  # u z, v z and z, and then u and v.
    for k in range(len(vertices)):
        a, b, c = vertices[k, 0], vertices[k, 1], vertices[k, 2]
        z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
        x = focal * (m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]) + centre_u * z
        y = focal * (m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]) + centre_v * z
        seen[k, 0], seen[k, 1], seen[k, 2], seen[k, 3], seen[k, 4] = x, y, z, x / z, y / z

    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        z0, z1, z2 = seen[i, 2], seen[j, 2], seen[k, 2]
        if max(z0, z1, z2) < near:
            continue
        left, right, top, bottom = 0, width - 1, 0, height - 1
        if min(z0, z1, z2) > 1e-3:
            left = max(left, math.ceil(min(seen[i, 3], seen[j, 3], seen[k, 3])))
            right = min(right, math.floor(max(seen[i, 3], seen[j, 3], seen[k, 3])))
            top = max(top, math.ceil(min(seen[i, 4], seen[j, 4], seen[k, 4])))
            bottom = min(bottom, math.floor(max(seen[i, 4], seen[j, 4], seen[k, 4])))
            if left > right or top > bottom:
                continue
        x0, x1, x2, y0, y1, y2 = seen[i, 0], seen[j, 0], seen[k, 0], seen[i, 1], seen[j, 1], seen[k, 1]
        # Each corner's weight at pixel (u, v) is a u + b v + c, up to a common factor.
        a0, b0, c0 = y1 * z2 - y2 * z1, z1 * x2 - z2 * x1, x1 * y2 - x2 * y1
        volume = a0 * x0 + b0 * y0 + c0 * z0
        if volume == 0 or (volume > 0 and not two_sided):
            continue
        a1, b1, c1 = y2 * z0 - y0 * z2, z2 * x0 - z0 * x2, x2 * y0 - x0 * y2
        a2, b2, c2 = y0 * z1 - y1 * z0, z0 * x1 - z1 * x0, x0 * y1 - x1 * y0
        scale, front = 1 / volume, -1.0 if volume > 0 else 1.0
        n = normals[face]
        lit0 = front * (n[0, 0] * light[0] + n[0, 1] * light[1] + n[0, 2] * light[2])
        lit1 = front * (n[1, 0] * light[0] + n[1, 1] * light[1] + n[1, 2] * light[2])
        lit2 = front * (n[2, 0] * light[0] + n[2, 1] * light[1] + n[2, 2] * light[2])
        plain = rows * columns == 1 and lit0 == lit1 == lit2
        red, green, blue = _shaded(texture, 0, 0, lit0, shading)
        for v in range(top, bottom + 1):
            d0, d1, d2, entered = b0 * v + c0, b1 * v + c1, b2 * v + c2, False
            for u in range(left, right + 1):
                w0, w1, w2 = (a0 * u + d0) * scale, (a1 * u + d1) * scale, (a2 * u + d2) * scale
                if w0 < 0 or w1 < 0 or w2 < 0:
                    if entered:
                        break
                    continue
                entered, total = True, w0 + w1 + w2
                if total <= nearness[v, u] or total * near > 1:
                    continue
                nearness[v, u], labels[v, u] = total, label
                if not plain:
                    row, column, depth = 0, 0, 1 / total
                    if rows * columns > 1:
                        s = (w0 * uv[face, 0, 0] + w1 * uv[face, 1, 0] + w2 * uv[face, 2, 0]) * depth
                        t = (w0 * uv[face, 0, 1] + w1 * uv[face, 1, 1] + w2 * uv[face, 2, 1]) * depth
                        column = max(0, min(columns - 1, int((s - np.floor(s)) * columns)))
                        row = max(0, min(rows - 1, int((np.ceil(t) - t) * rows)))
                    red, green, blue = _shaded(
                        texture, row, column, (w0 * lit0 + w1 * lit1 + w2 * lit2) * depth, shading
                    )
                picture[v, u, 0], picture[v, u, 1], picture[v, u, 2] = red, green, blue


@kernel()
def _is_out_of_view(
    vertices: Array, m: Array, lens: tuple[float, float, float, float], width: int, height: int
) -> bool:
    """Whether the box round a mesh lies more than a pixel beyond one side of the picture.

    A close view of the hand leaves out most of an arm, which has most of a scene's triangles.
    """
    focal, centre_u, centre_v, _ = lens
    a0 = b0 = c0 = math.inf
    a1 = b1 = c1 = -math.inf
    for k in range(len(vertices)):
        a, b, c = vertices[k, 0], vertices[k, 1], vertices[k, 2]
        a0, b0, c0, a1, b1, c1 = min(a0, a), min(b0, b), min(c0, c), max(a1, a), max(b1, b), max(c1, c)
    left = right = above = below = True
    for corner in range(8):
        a, b, c = a1 if corner & 1 else a0, b1 if corner & 2 else b0, c1 if corner & 4 else c0
        z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
        x = focal * (m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]) + centre_u * z
        y = focal * (m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]) + centre_v * z
        left, right = left and x < -z, right and x > width * z
        above, below = above and y < -z, below and y > height * z
    return left or right or above or below


@kernel(inline="always")
def _shaded(
    texture: Array, row: int, column: int, lit: float, shading: tuple[float, float, float, float]
) -> tuple[int, int, int]:
    (ambient, red, green, blue), lit = shading, max(0.0, lit)
    return (
        min(255, int((ambient + red * lit) * texture[row, column, 0])),
        min(255, int((ambient + green * lit) * texture[row, column, 1])),
        min(255, int((ambient + blue * lit) * texture[row, column, 2])),
    )
