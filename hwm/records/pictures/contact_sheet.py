"""A sheet of imagined against real pictures. An imagined one is the observed pixels, moved as predicted."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hwm.errors import InputError
from hwm.files.hdf5 import numbered
from hwm.files.storage import write_file
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.dataset import open_dataset, read_demonstration, read_views
from hwm.keyframes.evaluation import KeyframeProposer, nearest, shown_steps
from hwm.keyframes.labels import Demonstration, Step
from hwm.keyframes.network_input import HAND, SUBJECT
from hwm.perception.clouds import unproject
from hwm.robot.gripper import FLIP
from hwm.world.protocols import View

_ROWS, _IMAGINED, _TILE, _CAPTION = 8, 3, 220, 20
_HAND, _HANDLE = 0.15, 0.06  # [m] around the tool and a handle, within which pixels go with them.
_SUFFIXES = (".png", ".jpg", ".jpeg")


def draw_sheet(predictor: KeyframeProposer, data: Path, out: Path) -> None:
    """Write a picture with a row for each of a few moves: as seen, as imagined, and as it really ended."""
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError("A sheet is a picture.", file=out, hint=f"End its name in {' or '.join(_SUFFIXES)}.")
    with open_dataset(data) as file:
        kinds: dict[str, list[Any]] = {}
        moves = (
            move for episode in numbered(file["episodes"]).values() for move in numbered(episode).values()
        )
        for group in (move for move in moves if "color" in move):
            kinds.setdefault(group.attrs["kind"], []).append(group)
        if not kinds:
            hint = "Record a few episodes with `hwm collect --images`."
            raise InputError("The data set has no pictures to draw a sheet from.", file=data, hint=hint)
        # The kinds take turns, each from the start of its list: no move is picked for how well it went.
        groups = chain.from_iterable(
            zip_longest(*(each[:: 1 + len(each) // _ROWS] for each in kinds.values()))
        )
        rows = list(islice((_row(predictor, group) for group in groups if group is not None), _ROWS))
    write_file(out, cv2.imencode(out.suffix, np.vstack(rows)[:, :, ::-1])[1].tobytes())


def _row(predictor: KeyframeProposer, group: Any) -> Array:
    shown, views = read_demonstration(group), read_views(group)
    best = nearest(predictor.propose(shown.network_input), shown_steps(shown))
    canvas = _Canvas(views, shown, group.attrs["body_names"].split("\n"), group.attrs["move"].split())
    shifts = list(_shifts(shown, list(best.steps) if best else []))[-_IMAGINED:]
    tiles = [canvas.tile(views[canvas.camera].color, f"seen: {group.attrs['move']}")]
    tiles += [np.full_like(tiles[0], 255)] * (_IMAGINED - len(shifts))
    for number, (hand, subject) in enumerate(shifts, start=1):
        tiles.append(canvas.tile(canvas.moved(hand, subject), "imagined" + " end" * (number == len(shifts))))
    caption = "real end"
    if shifts:
        miss = np.linalg.norm(shifts[-1][0].apply(shown.gripper[0, :3]) - shown.gripper[-1, :3])
        caption += f": hand {1000 * miss:.1f} mm away"
    return np.hstack([*tiles, canvas.tile(group["final_color"][canvas.camera], caption)])


def _shifts(shown: Demonstration, steps: list[Step]) -> Iterator[tuple[Pose, Pose]]:
    """Yield the rigid motions of the hand and of the subject from their starts, at each predicted step."""
    hand, subject = starts = Pose(shown.network_input.frames[HAND]), Pose(shown.network_input.frames[SUBJECT])
    real = Pose.from_array(shown.gripper[-1])
    for step in steps:
        if step.carries:
            hand, subject = step.pose @ subject.inverse() @ hand, step.pose
        else:  # Either way round is the same grasp.
            hand = min(step.pose, step.pose @ FLIP, key=real.angle)
        yield hand @ starts[0].inverse(), subject @ starts[1].inverse()


class _Canvas:
    """One move's pictures, taken apart into the hand, the subject and what stays."""

    def __init__(self, views: list[View], shown: Demonstration, bodies: list[str], move: list[str]) -> None:
        subject = next(bodies.index(word) for word in move[1:] if word in bodies)
        parts = [self._parts(view, shown, subject) for view in views]
        self._hand, self._subject = (
            np.concatenate([cloud[masks[k]] for cloud, *masks in parts]) for k in (0, 1)
        )
        self.camera = int(np.argmax([part[2].sum() for part in parts]))
        self._view, (_, _, of_subject, of_robot) = views[self.camera], parts[self.camera]
        holes = (of_subject | of_robot).astype(np.uint8)
        self._behind = cv2.inpaint(self._view.color, holes, 2, cv2.INPAINT_TELEA)
        self._depth = np.where(holes, np.inf, self._view.depth)
        corners = self._project(np.concatenate([shown.subject, shown.gripper[-1:, :3]]))[0]
        height, width = holes.shape
        self._side = side = int(min(max(np.ptp(corners, axis=0)) + 0.35 * height, height, width))
        centre = (corners.min(axis=0) + corners.max(axis=0)) // 2
        self._corner = np.clip(centre - side // 2, 0, (width - side, height - side))

    def moved(self, hand: Pose, subject: Pose) -> Array:
        points = np.concatenate([hand.apply(self._hand[:, :3]), subject.apply(self._subject[:, :3])])
        colors = np.concatenate([self._hand[:, 3:], self._subject[:, 3:]])
        (pixels, depths), picture = self._project(points), self._behind.copy()
        order = np.argsort(-depths)
        order = order[((pixels[order] >= 0) & (pixels[order] < picture.shape[1::-1])).all(axis=1)]
        order = order[depths[order] < self._depth[pixels[order, 1], pixels[order, 0]] + 0.005]
        painted, hit = np.zeros_like(picture), np.zeros(picture.shape[:2], np.uint8)
        columns, rows = pixels[order].T
        painted[rows, columns], hit[rows, columns] = colors[order], 1
        # Points that were neighbours come apart as they turn.
        square = np.ones((3, 3), np.uint8)
        cracks = cv2.morphologyEx(hit, cv2.MORPH_CLOSE, square) > hit
        picture[cracks], picture[hit > 0] = cv2.dilate(painted, square)[cracks], painted[hit > 0]
        return picture

    def tile(self, picture: Array, caption: str) -> Array:
        (left, top), side = self._corner, self._side
        crop = cv2.resize(picture[top : top + side, left : left + side], (_TILE, _TILE))
        tile = cv2.copyMakeBorder(crop, _CAPTION, 2, 2, 2, cv2.BORDER_CONSTANT, value=(255, 255, 255))
        text = caption.encode("ascii", "replace").decode()
        return cv2.putText(tile, text, (3, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (0, 0, 0), 1, cv2.LINE_AA)

    def _project(self, points: Array) -> tuple[Array, Array]:
        local = self._view.world_from_camera.local(points)
        pixels = local[:, :2] / np.maximum(local[:, 2:], 1e-3) * self._view.focal + self._view.principal
        return np.rint(pixels).astype(int), local[:, 2]

    @staticmethod
    def _parts(view: View, shown: Demonstration, subject: int) -> tuple[Array, Array, Array, Array]:
        """Each pixel's point and colour, and whether it is of the hand, the subject, and the robot."""
        points = unproject(view, *np.indices(view.depth.shape).reshape(2, -1)).reshape(view.color.shape)
        robot = np.asarray(view.masks == -1) & (points[..., 2] > -0.01)
        of_subject = np.asarray(view.masks == subject)
        if not shown.network_input.loose:
            # The pictures do not say which of a cabinet's pixels slide, so only its handle is moved.
            of_subject &= np.linalg.norm(points - shown.subject[0], axis=2) < _HANDLE
        hand = robot & (np.linalg.norm(points - shown.gripper[0, :3], axis=2) < _HAND)
        return np.dstack([points, view.color]), hand, of_subject, robot
