"""Rewriting a glTF or GLB file with the parts of its specification that trimesh lacks worked out."""

from __future__ import annotations

import base64
import json
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
_INTEGERS = {5120: np.int8, 5121: np.uint8, 5122: np.int16, 5123: np.uint16}
_FLOAT = 5126
_COORDINATES = ("POSITION", "NORMAL", "TEXCOORD_0")
_GLB_HEADER, _CHUNK_HEADER = 12, 8  # [bytes]


class Compressed(Exception):
    """The file's geometry is compressed. The message names the method."""


def unpacked_glb(content: bytes) -> dict[str, Any]:
    """The document of a GLB file, with its binary chunk as a buffer within it."""
    (length,) = struct.unpack_from("<I", content, _GLB_HEADER)
    start = _GLB_HEADER + _CHUNK_HEADER
    document: dict[str, Any] = json.loads(content[start : start + length].rstrip(b"\0"))
    for buffer in document.get("buffers", [])[:1]:
        buffer.setdefault("uri", _uri(content[start + length + _CHUNK_HEADER :][: buffer["byteLength"]]))
    return document


def plain_gltf(document: dict[str, Any], read: Callable[[str], bytes]) -> str:
    """The document with floats for its quantised coordinates. `read` gives a file that it names."""
    for extension in _COMPRESSIONS.keys() & set(document.get("extensionsRequired", ())):
        raise Compressed(_COMPRESSIONS[extension])
    attributes = (each["attributes"] for mesh in document.get("meshes", ()) for each in mesh["primitives"])
    for index in {named[key] for named in attributes for key in _COORDINATES if key in named}:
        accessor = document["accessors"][index]
        if accessor["componentType"] in _INTEGERS and "bufferView" in accessor:
            floats = _values(document, accessor, read).astype("<f4").tobytes()
            document["buffers"].append({"uri": _uri(floats), "byteLength": len(floats)})
            document["bufferViews"].append(
                {"buffer": len(document["buffers"]) - 1, "byteLength": len(floats)}
            )
            view = len(document["bufferViews"]) - 1
            accessor.update(bufferView=view, byteOffset=0, componentType=_FLOAT, normalized=False)
    return json.dumps(document)


def srgb(linear: Any) -> Any:
    """A colour factor of glTF, which is in linear light, as a picture would store it. Both are in 0..1."""
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _values(document: dict[str, Any], accessor: dict[str, Any], read: Callable[[str], bytes]) -> Any:
    view = document["bufferViews"][accessor["bufferView"]]
    uri = document["buffers"][view["buffer"]]["uri"]
    content = base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else read(uri)
    kind: np.dtype[Any] = np.dtype(_INTEGERS[accessor["componentType"]])
    width = int(accessor["type"].removeprefix("VEC"))
    start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
    values: Any = np.ndarray((accessor["count"], width), kind, content, start, strides)
    return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values


def _uri(content: bytes) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()
