"""Drawing a scene's light, cameras, colours and textures from their ranges."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hwm.geometry.parts import Color
from hwm.geometry.textures import SWATCH, random_pattern
from hwm.tasks.colors import parse_color
from hwm.tasks.looks import Looks
from hwm.tasks.scene_file import SceneSpec
from hwm.tasks.tables import CameraTable, Range, ends
from hwm.world.cameras import Camera, Point
from hwm.world.light import Light
from hwm.world.scene import Body, Scene


def with_drawn_looks(spec: SceneSpec, scene: Scene, rng: np.random.Generator) -> Scene:
    """What is drawn gets a swatch, or a nominal camera, which the agent is told in its place."""
    keys = spec.light
    light = Light(
        _point(keys.direction, rng),
        _color(keys.color, rng),
        float(rng.uniform(*ends(keys.ambient))),
        float(rng.uniform(*ends(keys.diffuse))),
    )
    cameras = tuple(_camera(camera, table, rng) for camera, table, _ in spec.cameras)
    colors = {name: entry.keys.color for name, entry in spec.entries.items()} | {
        scene.grounds[0]: spec.table.color
    }
    bodies = {x: _body(body, colors[x], spec.looks.get(x, Looks()), rng) for x, body in scene.bodies.items()}
    return replace(scene, bodies=bodies, cameras=cameras, light=light)


def _body(body: Body, color: Any, looks: Looks, rng: np.random.Generator) -> Body:
    if looks.textures and not body.shape.is_region:
        choices = [replace(body, texture=png) for png in looks.textures if png is not None]
        body = replace(body, texture=looks.textures[rng.integers(len(looks.textures))] or random_pattern(rng))
        if len(choices) < len(looks.textures):
            body = replace(body, swatch=np.empty((0, 3)))
        elif choices[1:]:
            body = replace(body, swatch=np.concatenate([each.looks for each in choices]).round(3))
    elif isinstance(color, Range):
        least, most = (np.array(parse_color(end)) for end in color)
        swatch = least + (most - least) * np.random.default_rng(0).random((SWATCH, 3))
        body = replace(body, color=_color(color, rng), swatch=swatch.round(3))
    return body if looks.picture is None else replace(body, swatch=looks.picture.round(3), has_picture=True)


def _camera(middle: Camera, keys: CameraTable, rng: np.random.Generator) -> Camera:
    if not any(isinstance(value, Range) for value in (keys.position, keys.target, keys.fov)):
        return middle
    eye, target, fov = _point(keys.position, rng), _point(keys.target, rng), rng.uniform(*ends(keys.fov))
    return replace(middle, eye=eye, target=target, field_of_view=math.degrees(fov), nominal=middle)


def _point(value: Any, rng: np.random.Generator) -> Point:
    x, y, z = rng.uniform(*ends(value)).tolist()
    return x, y, z


def _color(value: Any, rng: np.random.Generator) -> Color:
    channels = np.array([parse_color(end) for end in ends(value)])
    return _point(Range(channels.min(axis=0), channels.max(axis=0)), rng)
