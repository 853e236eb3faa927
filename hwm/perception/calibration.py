"""Correcting the cameras by what the agent knows for sure: its own body, and the fixtures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.perception.clouds import depth_noise, unproject
from hwm.perception.depth_faults import NEIGHBOURS
from hwm.rendering.sight import NOTHING, ROBOT, Lens, Placed, drawn, labels_of, placed_bodies, placed_robot
from hwm.world.cameras import SIGHT
from hwm.world.protocols import View
from hwm.world.scene import Scene, WorldState

_LOOKS = 4  # That a camera is corrected over. By then the arm has shown itself in several places.
_PRIOR = np.diag(
    np.array([0.01] * 3 + [0.01] * 3) ** -2.0
)  # A camera is off by about 1 cm and 0.01 rad at most.
_REACHES = (
    0.03,
    0.02,
    0.012,
    0.008,
    0.005,
    0.003,
)  # [m] beyond the noise at which a point counts, step by step.
_POINTS = 1200  # Of the robot, and as many of the fixtures.
_LIKE = (
    0.002  # [m] by which a model may differ from its thing all over, which no number of points makes up for.
)
_BETTER = 0.8  # The share of its former misfit that a correction may leave, or else the camera was right.
_SIGNIFICANT = (
    30.0  # Squared standard deviations of a shift. Chance gives six, and more where noise is blotchy.
)
_EXACT = 0.0004  # [m] of misfit that facets and pixels explain.
_GROSS = 0.004  # [m] of misfit that is more than a robot's covers differ from its collision meshes by.
_TINT = (
    0.02,
    0.35,
)  # Of the robot's colour, from grey: under this it is noise, and over that the robot's own.
_FEW = 50  # Points, which tell nothing.


@dataclass(eq=False)
class _Correction:
    """What is known of one camera's faults."""

    offset: Pose = field(default_factory=Pose)
    """Its true pose, in the frame of the one that it reports."""
    information: Array = field(default_factory=_PRIOR.copy)
    gains: Array | None = None
    """For red, green and blue, which make the light white."""
    looks: int = 0
    is_off: bool = False


class Calibration:
    """Registers each camera's first pictures with a rendering of the robot and the fixtures."""

    def __init__(self) -> None:
        self._cameras: dict[int, _Correction] = {}

    def corrected(self, scene: Scene, state: WorldState, views: Sequence[View]) -> tuple[View, ...]:
        """`state` has the joints that the pictures were taken at."""
        cameras = [self._cameras.setdefault(number, _Correction()) for number in range(len(views))]
        if any(camera.looks < _LOOKS for camera in cameras):
            still = [x for x in scene.fixtures if x not in (*scene.jointed, *scene.mounted)]
            placed = [*placed_robot(scene, state), *placed_bodies(scene, state, still)]
            for camera, view in zip(cameras, views, strict=True):
                if camera.looks < _LOOKS:
                    _improve(camera, view, placed)
        return tuple(_applied(camera, view) for camera, view in zip(cameras, views, strict=True))


def _applied(camera: _Correction, view: View) -> View:
    if camera.is_off:
        view = replace(view, world_from_camera=view.world_from_camera @ camera.offset)
    return (
        view
        if camera.gains is None
        else replace(view, color=cv2.transform(view.color, np.diag(camera.gains)))
    )


def _improve(camera: _Correction, view: View, placed: Sequence[Placed]) -> None:
    camera.looks += 1
    noise = depth_noise(view)
    model = _Model(drawn(placed, Lens.of(view)._replace(pose=view.world_from_camera @ camera.offset)), view)
    before = model.misfits(Pose(), noise)
    shift, information = Pose(), camera.information
    if before.max() > _EXACT:
        shift, information = model.registered(camera.information, noise)
        camera.is_off |= _explains(before, model.misfits(shift, noise), _as_vector(shift), information, noise)
    if camera.is_off:
        camera.offset, camera.information = camera.offset @ shift, information
    elif noise < _EXACT:  # Nothing that a later look could bring out.
        camera.looks = _LOOKS
    if camera.gains is None and len(colors := model.robot_colors(shift, noise)) > _FEW:
        mean = np.median(colors / (colors.mean(axis=1, keepdims=True) + 1), axis=0)
        # A black robot shows no tint.
        is_tinted = mean.min() > 0 and _TINT[0] < np.abs(mean / mean.mean() - 1).max() < _TINT[1]
        camera.gains = mean.mean() / mean if is_tinted else None


def _explains(before: Array, after: Array, shift: Array, information: Array, noise: float) -> bool:
    """Whether a shift is the camera's fault. If the robot still does not fit after it, it may be the model's."""
    if after[0] > _EXACT + noise and not _GROSS < before[0] > 2 * after[0]:
        return False
    if noise > _EXACT and shift @ information @ shift > _SIGNIFICANT:  # Noise hides most of what it gains.
        return True
    return bool((after < _BETTER * before - _EXACT / 4).any())


def _as_vector(shift: Pose) -> Array:
    return np.concatenate([shift.position, rotation_vector(shift.rotation)])


class _Model:
    """The expected picture's surfaces, and seen points that may lie on them. All is in the camera's frame."""

    def __init__(self, expected: View, seen: View) -> None:
        self._expected, labels = replace(expected, world_from_camera=Pose()), labels_of(expected)
        # Normals are taken from the neighbouring pixels, which must be of the same smooth surface.
        bend = np.abs(cv2.Laplacian(expected.depth, cv2.CV_32F))
        self._is_smooth = (cv2.dilate(bend, NEIGHBOURS) < 3 * expected.depth / expected.focal) & (
            labels != NOTHING
        )
        self._is_smooth[[0, -1]] = self._is_smooth[:, [0, -1]] = False
        usable = self._is_smooth & (seen.depth > 0) & (seen.depth < SIGHT)
        if seen.masks is not None:
            usable &= (labels != ROBOT) | (seen.masks < 0)
        groups = [np.flatnonzero(usable & ((labels == ROBOT) == of_robot)) for of_robot in (True, False)]
        groups = [each[:: 1 + len(each) // _POINTS] for each in groups]
        pixels = np.unravel_index(np.concatenate(groups), labels.shape)
        self._points, self._colors = (
            unproject(replace(seen, world_from_camera=Pose()), *pixels),
            seen.color[pixels],
        )
        self._is_robot = np.arange(len(self._points)) < len(groups[0])

    def registered(self, prior: Array, noise: float) -> tuple[Pose, Array]:
        """The camera's likeliest shift by point-to-plane ICP, and how much is then known of it."""
        shift, information = Pose(), prior
        for reach in _REACHES:
            gaps, normals = self._gaps(shift)
            weights = np.maximum(1 - (gaps / (reach + 3 * noise)) ** 2, 0) ** 2 / (noise**2 + _LIKE**2)
            jacobian = np.hstack([normals, np.cross(shift.apply(self._points), normals)])
            information = prior + (jacobian.T * weights) @ jacobian
            step = -np.linalg.solve(information, (jacobian.T * weights) @ gaps + prior @ _as_vector(shift))
            shift = Pose.of(step[:3], rotation_about(step[3:])) @ shift
        return shift, information

    def misfits(self, shift: Pose, noise: float) -> Array:
        """The median distance of the robot's points from its surface, and that of the fixtures'."""
        gaps = np.abs(self._gaps(shift)[0])
        groups = (gaps[(self._is_robot == each) & (gaps < _REACHES[0] + 3 * noise)] for each in (True, False))
        return np.array([np.median(each) if len(each) > _FEW else 0.0 for each in groups])

    def robot_colors(self, shift: Pose, noise: float) -> Array:
        return self._colors[self._is_robot & (np.abs(self._gaps(shift)[0]) < _REACHES[-1] + 3 * noise)]

    def _gaps(self, shift: Pose) -> tuple[Array, Array]:
        """Each point's distance from the surface at its pixel, or 1 m if none is there, and that one's normal."""
        view, points = self._expected, shift.apply(self._points)
        pixels = np.rint(points[:, :2] / points[:, 2:] * view.focal + view.principal).astype(int)
        columns, rows = pixels.clip(1, np.array(view.depth.shape[::-1]) - 2).T
        across = unproject(view, rows, columns + 1) - unproject(view, rows, columns - 1)
        normals = np.cross(across, unproject(view, rows + 1, columns) - unproject(view, rows - 1, columns))
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        gaps = ((points - unproject(view, rows, columns)) * normals).sum(axis=1)
        return np.where(self._is_smooth[rows, columns], gaps, 1.0), normals
