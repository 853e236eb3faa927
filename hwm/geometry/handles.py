"""Finding where two fingers can take hold of the moving parts of a jointed thing.

The thing is looked at from each side, as a depth picture. A handle is what stands out of that picture with
room for a finger on either side of it, and for the palm in front.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hwm.geometry.convex import crossings, extents, moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Joint, centroid, corners_of

_PIXEL = 0.002  # [m], as are all of these.
_DEPTHS = (0.024, 0.016, 0.011, 0.007)  # How far the fingers get past a handle's front, best first.
_WIDEST, _FINGER, _PAD, _TIP = 0.06, 0.016, 0.01, 0.008
_PALM_GAP, _PALM = 0.03, (0.09, 0.025)  # How far in front of a handle the palm stays, and its half extents.


@dataclass(frozen=True, eq=False)
class _Grip:
    """One place at which the fingers could take hold, with the size of what they close on."""

    pose: Pose
    size: tuple[float, float, float]
    rank: tuple[float, ...]
    """Less is better."""


def find_handle(
    moving: Sequence[Part], still: Sequence[Part], joint: Joint, axes: Array, up: Array
) -> tuple[Pose, tuple[float, float, float]]:
    """The handle's frame and size, as `Joint` has them. With nothing to hold, the front and a size of 0.

    `axes` are those of the moving link, and `up` is the way up, both in the parts' frame.
    """
    knob = _is_knob(moving, joint)
    ways = [sign * way for way in (*([joint.axis] * knob), *axes.T) for sign in (1, -1)]
    views = [_View(moving, still, _looking(way, axes, up), up) for way in ways]
    # A knob is turned from its end. Otherwise the front is the side that shows most of what moves.
    views.sort(key=lambda v: (not (knob and v.area and abs(v.way @ joint.axis) > 0.99), -round(v.area, 4)))
    while views and views[0].area:
        # A free-standing door has two fronts, and the better handle decides.
        rivals = [
            view for view in views if view is views[0] or (not knob and view.area > 0.9 * views[0].area)
        ]
        views = views[len(rivals) :]
        turns = np.arange(0, math.pi, math.pi / (12 if knob else 2))
        turned = [view.turned(turn) for view in rivals for turn in turns]
        grips = [grip for view in turned for grip in view.grips(joint, knob)]
        if grips:
            best = min(grips, key=lambda grip: grip.rank)
            return best.pose, best.size
    return _looking(-joint.axis, axes, up).shifted(centroid(moving)), (0.0, 0.0, 0.0)


def cap_frame(parts: Sequence[Part], axis: Array) -> Pose:
    """Where a button that goes in along `axis` is pressed."""
    x, y, z = _looking(axis, np.eye(3), np.array([1.0, 0, 0])).rotation.T
    frame = Pose.of((0, 0, 0), np.column_stack([z, y, -x]))
    corners = frame.local(corners_of(parts))
    top = corners[corners[:, 2] > corners[:, 2].max() - 0.001]
    return frame @ Pose.at((*(top.min(axis=0) + top.max(axis=0))[:2] / 2, top[:, 2].max()))


def _is_knob(moving: Sequence[Part], joint: Joint) -> bool:
    """Whether it turns about an axis through its own middle."""
    middle = _levers(centroid(moving), joint)
    return joint.kind == "hinge" and bool(middle < 0.25 * _levers(corners_of(moving), joint).max())


def _levers(points: Array, joint: Joint) -> Array:
    return np.linalg.norm(np.cross(points - joint.origin, joint.axis), axis=-1)


def _looking(way: Array, axes: Array, up: Array) -> Pose:
    """A frame with x along `way`, and z along that one of `axes` which is most nearly up."""
    across = [np.cross(np.cross(way, axis), way) for axis in axes.T if abs(axis @ way) < 0.8]
    z = max((sign * axis / np.linalg.norm(axis) for axis in across for sign in (1, -1)), key=up.dot)
    return Pose.of((0, 0, 0), np.column_stack([way, np.cross(z, way), z]))


class _View:
    """A depth picture along a frame's x, indexed by y and z."""

    def __init__(self, moving: Sequence[Part], still: Sequence[Part], frame: Pose, up: Array) -> None:
        self._moving, self._still, self._frame, self._up = moving, still, frame, up
        self.way = frame.rotation[:, 0]
        own, others = ([moved_part(part, frame.inverse()) for part in parts] for parts in (moving, still))
        self._parts, (low, high) = own, extents(own)
        halves = np.ceil(((high - low) / 2 + _PALM[0]) / _PIXEL)
        self._ticks = [
            (low + high)[k] / 2 + _PIXEL * (np.arange(-halves[k], halves[k]) + 0.5) for k in (1, 2)
        ]
        self._enter, self._leave = crossings(own, 0, self._ticks)
        self._own = self._enter.min(axis=0)
        self._depth = self._own
        for part in others:
            self._depth = np.minimum(self._depth, crossings([part], 0, self._ticks)[0][0])
        self._shown = np.isfinite(self._own) & (self._own <= self._depth)
        # Nothing is reached from below.
        self.area = float(self._shown.sum()) * _PIXEL**2 * bool(self.way @ up < 0.7)

    def turned(self, angle: float) -> _View:
        frame = self._frame @ Pose.of((0, 0, 0), rotation_about((angle, 0, 0)))
        return _View(self._moving, self._still, frame, self._up) if angle else self

    def grips(self, joint: Joint, knob: bool) -> list[_Grip]:
        """One for each thing that can be pinched along y, at the greatest depth at which any can."""
        from scipy.ndimage import label, minimum_filter, minimum_filter1d

        strip = minimum_filter1d(self._depth, 2 * round(_PAD / _PIXEL) + 1, axis=1)
        palm = minimum_filter(self._depth, [2 * round(half / _PIXEL) + 1 for half in _PALM])
        # A handle's front is its nearest point under the pads.
        y, z = np.nonzero(self._shown & (self._depth <= strip + _PIXEL))
        front = self._depth[y, z]
        y, z, front = (values[palm[y, z] > front - _PALM_GAP] for values in (y, z, front))
        steps = np.arange(1, round((_WIDEST + _FINGER) / _PIXEL))
        sides = [strip[(y[:, None] + sign * steps).clip(0, len(strip) - 1), z[:, None]] for sign in (-1, 1)]
        for depth in _DEPTHS:
            (left, fits_left), (right, fits_right) = (_slot(side > front[:, None] + depth) for side in sides)
            widths = (left + right + 1) * _PIXEL
            held = fits_left & fits_right & (widths <= _WIDEST) & (np.abs(left - right) <= 2)
            if held.any():
                picture = np.zeros(strip.shape, bool)
                picture[y[held], z[held]] = True
                ridges = label(picture, np.ones((3, 3)))[0][y, z] * held
                middles = self._ticks[0][y] + (right - left) / 2 * _PIXEL
                return [
                    self._grip(y[on], z[on], middles[on], widths[on], depth, joint, knob)
                    for on in (ridges == ridge for ridge in np.unique(ridges[held]))
                ]
        return []

    def _grip(
        self, y: Array, z: Array, middles: Array, widths: Array, depth: float, joint: Joint, knob: bool
    ) -> _Grip:
        """The middle of a ridge."""
        heights = self._ticks[1][z]
        height = (heights.min() + heights.max()) / 2
        k = int(np.argmin(np.abs(heights - height)))
        first = int(np.argmin(self._enter[:, y[k], z[k]]))
        front = float(self._enter[first, y[k], z[k]])
        thickness = min(float(self._leave[first, y[k], z[k]]) - front, depth + 0.006)
        x, middle, width = front + min(thickness / 2, depth - _TIP), float(middles[k]), float(widths[k])
        # Pixels leave the sides in doubt, and a line across the handle settles them.
        enter, leave = crossings(self._parts, 1, [np.array([front + thickness / 2]), heights[k : k + 1]])
        within = np.isfinite(enter) & (np.maximum(middle - enter, leave - middle) < width / 2 + _PIXEL)
        if within.any() and (span := float(leave[within].max() - enter[within].min())) > width - 2 * _PIXEL:
            middle, width = float(enter[within].min()) + span / 2, span
        pose, length = self._frame @ Pose.at((x, middle, height)), float(np.ptp(heights)) + _PIXEL
        lever = float(_levers(pose.position, joint)) if joint.kind == "hinge" else 0.0
        # A door's edge can be pinched too, but the handle stands out in front of it.
        rank = (
            round((front - self._own.min()) / 0.005),
            -depth,
            round(lever / 0.01) * (1 if knob else -1),
            round(width / 0.003),
            round(abs(float(pose.rotation[:, 1] @ self._up)), 2),
            -length,
        )
        return _Grip(pose, (thickness, width, length), rank)


def _slot(free: Array) -> tuple[Array, Array]:
    """For rows of pixels that lead away from a point: how many are taken, and whether a finger fits next."""
    taken, needed = np.argmax(free, axis=1), round(_FINGER / _PIXEL)
    beyond = (taken[:, None] + np.arange(needed)).clip(0, free.shape[1] - 1)
    return taken, np.asarray(np.take_along_axis(free, beyond, axis=1).all(axis=1))
