"""Rewriting OBJ and MTL files, as programs and people save them, in the plain form that trimesh reads right."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hwm.geometry.polygons import triangles_of
from hwm.geometry.pose import Array

TEXTURE_SCALE, TEXTURE_OFFSET = "texture_scale", "texture_offset"
"""The keys under which a material keeps its picture's options `-s` and `-o`."""
_OPTION = re.compile(r"-(\w+)((?: (?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz])(?= ))+) ", re.IGNORECASE)
_STRAIGHT = 1e-9  # Of a polygon's area: a corner that turns back by less is rounding.


def plain_obj(text: str) -> str:
    """With single blanks, indices that count from the start, and each concave face cut into triangles."""
    lines, counts = list(_lines(text)), {"v": 0, "vt": 0, "vn": 0}
    polygons: defaultdict[int, list[int]] = defaultdict(list)
    for number, words in enumerate(lines):
        if words[0] in counts:
            counts[words[0]] += 1
        elif words[0] == "f":
            words[1:] = [_from_the_start(word, counts) if "-" in word else word for word in words[1:]]
            polygons[len(words) - 1].append(number)
    vertices = np.array([words[1:4] for words in lines if words[0] == "v"], dtype=float)
    written = [" ".join(words) for words in lines]
    for numbers in (numbers for sides, numbers in polygons.items() if sides > 3):
        corners = vertices[[[int(word.partition("/")[0]) - 1 for word in lines[k][1:]] for k in numbers]]
        for index, triangles in _concave(corners):
            face = np.array(lines[numbers[index]][1:])
            written[numbers[index]] = "\n".join(" ".join(["f", *triangle]) for triangle in face[triangles])
    return "\n".join(written) + "\n"


def plain_mtl(text: str) -> str:
    """With a picture's options on lines of their own, since trimesh takes them for a part of its name."""
    written = []
    for key, *words in _lines(text):
        rest = " ".join(words)
        while key.lower() == "map_kd" and (option := _OPTION.match(rest)):
            if name := {"s": TEXTURE_SCALE, "o": TEXTURE_OFFSET}.get(option[1]):
                written.append(name + option[2])
            rest = rest[option.end() :]
        written.append(f"{key} {rest}")
    return "\n".join(written) + "\n"


def _lines(text: str) -> Iterator[list[str]]:
    for line in text.replace("\\\n", " ").split("\n"):
        words = line.split()
        if words and words[0] in ("v", "vt", "vn", "f"):  # A name may have a # in it.
            words = line.partition("#")[0].split()
        if words and not words[0].startswith("#"):
            yield words


def _from_the_start(corner: str, counts: dict[str, int]) -> str:
    pairs = zip(corner.split("/"), counts.values(), strict=False)
    return "/".join(str(count + 1 + int(index)) if "-" in index else index for index, count in pairs)


def _concave(polygons: Array) -> Iterator[tuple[int, Array]]:
    """For each concave one of some polygons, (N, sides, 3): its number, and triangles of its corners."""
    polygons = polygons - polygons[:, :1]
    normals = np.cross(polygons, np.roll(polygons, -1, axis=1)).sum(axis=1)
    edges = np.roll(polygons, -1, axis=1) - polygons
    turns = np.einsum("nkd,nd->nk", np.cross(edges, np.roll(edges, -1, axis=1)), normals)
    for index in np.flatnonzero(turns.min(axis=1) < -_STRAIGHT * (normals**2).sum(axis=1)):
        yield int(index), triangles_of([polygons[index]], normals[index])
