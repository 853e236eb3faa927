"""Demonstrations on disk as traces to learn a domain from: in the user's own atoms, or in physical relations."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import h5py

from hwm.errors import InputError
from hwm.files.hdf5 import numbered
from hwm.keyframes.annotation import Lexicon
from hwm.keyframes.dataset import open_dataset
from hwm.keyframes.robomimic import find_keyframes
from hwm.symbolic.actions import Action
from hwm.symbolic.induction.traces import SymbolicTrace
from hwm.symbolic.logic import Atom, State
from hwm.symbolic.pasted import canonical

_WORD = re.compile(r"[^\s(),;?]+")
_RELATIONS = (
    "Add data/demo_N/relations: for each frame, one text with a relation on each line, such as `on a b`."
)


def is_recording(path: Path) -> bool:
    """Whether it has robomimic's layout, in which an episode is one uncut motion."""
    try:
        with h5py.File(path, "r") as file:
            return "data" in file and "episodes" not in file
    except OSError:
        return False  # Whoever opens it next says what is wrong with it.


def read_lexicon(path: Path) -> Lexicon | None:
    """None unless every episode has the atoms of its domain."""
    with open_dataset(path) as file:
        annotated = all("objects" in episode.attrs for episode in numbered(file["episodes"]).values())
        return Lexicon.read(file) if annotated else None


def read_episodes(path: Path, atoms: bool, names: bool) -> list[SymbolicTrace]:
    """With `atoms` the states are those of the PDDL, and otherwise relations. `names` keeps the actions'."""
    with open_dataset(path) as file:
        episodes = numbered(file["episodes"]).values()
        return [_episode(episode, atoms, names) for episode in episodes if numbered(episode)]


def read_recordings(path: Path) -> list[SymbolicTrace]:
    """Each episode is cut at its keyframes, and has a step wherever the relations differ between two."""
    keyframes, traces = find_keyframes(path), []
    with h5py.File(path, "r") as file:
        for name, frames in keyframes.items():
            found = file["data"][name].get("relations")
            if not isinstance(found, h5py.Dataset) or not h5py.check_string_dtype(found.dtype):
                raise InputError(f"data/{name} has motion, but no relations.", file=path, hint=_RELATIONS)
            if found.shape != (length := max(frames, default=-1) + 1,):
                message = f"{found.name} has shape {found.shape}, and the motion has {length} frames."
                raise InputError(message, file=path, hint=_RELATIONS)
            # The frame after a keyframe is a second reading of its state.
            read = [[_state(found[t]) for t in (k, min(k + 1, length - 1))] for k in (0, *frames) if frames]
            steps = [(a[1], None, b[0]) for a, b in itertools.pairwise(read) if a[1] != b[0]]
            traces += [SymbolicTrace.of_steps({}, steps)] * bool(steps)
    return traces


def _episode(episode: h5py.Group, atoms: bool, names: bool) -> SymbolicTrace:
    moves: list[Mapping[str, Any]] = [move.attrs for move in numbered(episode).values()]
    key = "atoms" if atoms else "facts"
    if atoms:  # A step that was cut short has no atoms.
        still = json.loads(episode.attrs["still_steps"])
        moves = sorted([*(m for m in moves if "atoms_after" in m), *still], key=lambda move: move["step"])

    def step_of(counted: tuple[int, Mapping[str, Any]]) -> object:
        """The moves of one action are one step. Where neither it nor its atoms are known, each move is one."""
        number, move = counted
        return (move.get("step"), move.get("action")) if atoms or (names and move.get("action")) else number

    steps = []
    for _, group in itertools.groupby(enumerate(moves), step_of):
        own = [move for _, move in group]
        words = _words(own[0].get("action", "")) if names else ()
        action = Action(words[0], words[1:]) if words else None
        steps.append((_state(own[0][f"{key}_before"]), action, _state(own[-1][f"{key}_after"])))
    return SymbolicTrace.of_steps(json.loads(episode.attrs["objects"]) if atoms else {}, steps)


def _state(text: str | bytes) -> State:
    lines: Iterable[str | bytes] = text.splitlines()
    return frozenset(filter(None, map(_words, lines)))


def _words(text: str | bytes) -> Atom:
    return tuple(_WORD.findall(canonical(text.decode(errors="replace") if isinstance(text, bytes) else text)))
