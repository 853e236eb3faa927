"""What a search teaches: each stroke that was thought of, and what came of it. It is kept in a file of trials."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from hwm.files.hdf5 import numbered
from hwm.geometry.pose import Array
from hwm.imagination.optimiser import Attempted, Optimiser
from hwm.keyframes.contact.trials import open_trials
from hwm.keyframes.stroke import situation as shapes
from hwm.keyframes.stroke.rows import FRAMES, WIDTH, row_of
from hwm.keyframes.stroke.situation import Situation, situation_of

SOUND, DONE, GENTLE, GAIN, OUTCOMES = range(5)
"""Columns of the outcomes. The gain is by how much the objective's cost has fallen, in [m]."""
_REFUSED = 24  # That are kept of a search. There may be thousands, and they teach little.


class Lesson(NamedTuple):
    """One search. N strokes were rolled out, among B loose bodies, and R were refused before that."""

    situation: Situation
    drawn: Array  # (N, WIDTH), as they were first thought of
    made: Array  # (N, WIDTH), as they were fitted in among the bodies
    outcomes: Array  # (N, OUTCOMES)
    motions: Array  # (N, B, FRAMES, 6): each body's shift and rotation vector since the start
    refused: Array  # (R, WIDTH)


def lesson_of(optimiser: Optimiser) -> Lesson:
    room, tried, refused = optimiser.room, optimiser.tried, optimiser.candidates.refused
    situation, names = situation_of(room, optimiser.search.objective, optimiser.draws)
    strokes = (
        [each.drawn or each.stroke for each in tried],
        [each.stroke for each in tried],
        refused[:: len(refused) // _REFUSED + 1],
    )
    drawn, made, unmade = (
        np.array([row_of(room, each) for each in group], np.float32).reshape(-1, WIDTH) for group in strokes
    )
    outcomes = [
        (
            each.is_sound,
            each.is_done and each.is_sound,
            optimiser.is_gentle(each),
            optimiser.before - min(each.left, 2 * optimiser.before + 1),
        )
        for each in tried
    ]
    return Lesson(
        situation,
        drawn,
        made,
        np.array(outcomes, np.float32).reshape(-1, OUTCOMES),
        np.array([_motions(each, names) for each in tried], np.float16).reshape(
            len(tried), len(names), FRAMES, 6
        ),
        unmade,
    )


def _motions(attempted: Attempted, names: Sequence[str]) -> Array:
    """A stroke's last mark is where the hand has withdrawn, and the one before is at its end."""
    if not names:
        return np.empty((0, FRAMES, 6))
    first, last = (0, *attempted.rollout.periods)[-3:-1]
    rows = [0, *np.linspace(first, last, FRAMES)[1:].round().astype(int), -1]
    poses = np.array([attempted.rollout.tracks[name][rows] for name in names])
    starts = Rotation.from_quat(np.repeat(poses[:, 0, 3:], FRAMES, axis=0))
    turns = (Rotation.from_quat(poses[:, 1:, 3:].reshape(-1, 4)) * starts.inv()).as_rotvec()
    return np.concatenate([poses[:, 1:, :3] - poses[:, :1, :3], turns.reshape(-1, FRAMES, 3)], axis=-1)


def write_lessons(episode: h5py.Group, lessons: Sequence[Lesson]) -> None:
    for number, lesson in enumerate(lessons):
        group = episode.create_group(f"searches/{number:03d}")
        for name, array in _arrays(lesson).items():
            options = {"fletcher32": True, "compression": "gzip", "shuffle": True} if array.size else {}
            group.create_dataset(name, data=array, **options)


def read_lessons(path: Path) -> list[list[Lesson]]:
    """Those of each episode that has any, in the order of the seeds."""
    with open_trials(path) as file:
        episodes = [each["searches"] for each in numbered(file["episodes"]).values() if "searches" in each]
        return [[_read(group) for group in numbered(each).values()] for each in episodes]


def _arrays(lesson: Lesson) -> dict[str, Array]:
    return lesson.situation._asdict() | dict(zip(Lesson._fields[1:], lesson[1:], strict=True))


def _read(group: h5py.Group) -> Lesson:
    situation = Situation(*(group[name][()] for name in Situation._fields))
    lesson = Lesson(situation, *(group[name][()] for name in Lesson._fields[1:]))
    tokens, tried = len(situation.traits), len(lesson.made)
    of_a_token = (shapes.OUTLINE, 3), (shapes.SEEN, 4), (3,), (3,), (shapes.LEANS, 3), (shapes.TURNS, 3)
    expected = [(tokens, *shape) for shape in (*of_a_token, (shapes.TRAITS,))]
    expected += [(4, 4), (3,), (shapes.MEASURES,), (tried, WIDTH), (tried, WIDTH), (tried, OUTCOMES)]
    loose = int(np.count_nonzero(situation.traits[..., shapes.IS_LOOSE : shapes.IS_LOOSE + 1]))
    expected += [(tried, loose, FRAMES, 6), (len(lesson.refused), WIDTH)]
    for (name, array), shape in zip(_arrays(lesson).items(), expected, strict=True):
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"{group.name}/{name} has the wrong shape, or is not finite")
    return lesson
