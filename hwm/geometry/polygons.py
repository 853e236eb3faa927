"""Cutting flat polygons into triangles, where a fan from one corner would go outside them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import mapbox_earcut
import numpy as np

from hwm.geometry.pose import Array

_FLAT = 0.9999  # The cosine between two triangles of one plane, whichever way they face.


def triangles_of(rings: Sequence[Array], normal: Array) -> Array:
    """Indices into the corners of an outline and then of its holes, (N, 3). The triangles face along `normal`."""
    corners, ends = np.concatenate(rings), np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    flat = np.ascontiguousarray(np.delete(corners, np.argmax(np.abs(normal)), axis=1))
    triangles = mapbox_earcut.triangulate_float64(flat, ends).reshape(-1, 3)
    a, b, c = corners[triangles].transpose(1, 0, 2)
    return np.where((np.cross(b - a, c - a) @ normal < 0)[:, None], triangles[:, ::-1], triangles)


def unfold(mesh: Any) -> None:
    """Mend a `trimesh.Trimesh` whose reader has cut concave polygons into fans, which fold back on themselves."""
    faces, vertices, normals = np.array(mesh.faces), np.asarray(mesh.vertices), mesh.face_normals
    places = np.unique(vertices, axis=0, return_inverse=True)[1].ravel()
    sources, mended, is_kept = [], [], np.ones(len(faces), bool)
    for patch in _folded_patches(places[faces], normals):
        normal = mesh.area_faces[patch] @ normals[patch]
        own = dict(zip(places[faces[patch]].ravel().tolist(), faces[patch].ravel().tolist(), strict=True))
        rings = [np.array([own[place] for place in ring]) for ring in _outlines(places[faces[patch]])]
        areas = [np.cross(vertices[ring], vertices[np.roll(ring, -1)]).sum(axis=0) @ normal for ring in rings]
        if sum(area > 0 for area in areas) == 1:  # A sheet with two sides has no outline at all.
            rings = [rings[k] for k in np.argsort(areas)[::-1]]
            mended.append(np.concatenate(rings)[triangles_of([vertices[ring] for ring in rings], normal)])
            sources.append(np.resize(patch, len(mended[-1])))
            is_kept[patch] = False
    if mended:
        mesh.update_faces(np.concatenate([np.flatnonzero(is_kept), *sources]))  # Their colours go along.
        mesh.faces = np.concatenate([faces[is_kept], *mended])


def _folded_patches(faces: Array, normals: Array) -> Iterator[Array]:
    """The faces of each flat, connected patch in which some face the opposite way."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from trimesh.graph import face_adjacency

    first, second = face_adjacency(faces).T
    cosines = np.einsum("nd,nd->n", normals[first], normals[second])
    # A triangle with no area has no normal, and joins the rest of its fan.
    is_flat = (np.abs(cosines) > _FLAT) | ((cosines == 0) & _is_a_diagonal(normals, first, second))
    graph = coo_array((is_flat[is_flat], (first[is_flat], second[is_flat])), shape=(len(faces),) * 2)
    labels = connected_components(graph, directed=False)[1]
    sums = np.column_stack([np.bincount(labels, column) for column in normals.T])
    is_folded = np.linalg.norm(sums, axis=1) < np.bincount(labels, normals.any(axis=1)) - 1
    yield from (
        np.flatnonzero(labels == label)
        for label in np.flatnonzero(is_folded & _is_one_plane(normals, labels))
    )


def _is_one_plane(normals: Array, labels: Array) -> Array:
    """For each patch. A fine mesh of a curved surface turns a little from face to face, and so all the way round."""
    own, has_area = np.zeros((labels.max() + 1, 3)), normals.any(axis=1)
    own[labels[has_area]] = normals[has_area]
    is_askew = has_area & (np.abs(np.einsum("nd,nd->n", normals, own[labels])) < _FLAT)
    return np.bincount(labels, is_askew) == 0


def _is_a_diagonal(normals: Array, first: Array, second: Array) -> Array:
    """Whether two neighbours come one after the other, as in a fan, and one of them has no area."""
    return (np.abs(first - second) == 1) & ~(normals[first].any(axis=1) & normals[second].any(axis=1))


def _outlines(faces: Array) -> list[list[int]]:
    """The loops of the edges that no other of the faces runs back along. There are none if two loops touch."""
    edges = Counter((a, b) for face in faces.tolist() for a, b in zip(face, face[1:] + face[:1], strict=True))
    outer = [edge for edge, count in edges.items() for _ in range(count - edges[edge[::-1]])]
    following, loops = dict(outer), list[list[int]]()
    while following and len(following) + sum(map(len, loops)) == len(outer):
        loops.append([next(iter(following))])
        while (corner := following.pop(loops[-1][-1])) != loops[-1][0]:
            loops[-1].append(corner)
    return loops
