"""Finding a demonstration's keyframes from the hand's motion alone, after StructVLA (arXiv 2603.12553).

Beside that paper's gripper transitions and slow turning points, a sharp change of direction counts too,
since motion under MPC may never pause.
"""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.kinematics import ROTATION_WEIGHT

_GAP = 3  # Frames between two keyframes, at least.
_DIP = 0.6  # A turning point is this much slower than the motion on both sides of it.
_SHARP = 0.5  # The cosine of a change of direction that counts.
_FEWEST = 3


def extract_keyframes(positions: Array, quaternions: Array, closed: Array) -> list[int]:
    """The indices of the keyframes, in order. `closed[t]` says whether the gripper was told to squeeze."""
    if len(positions) < 2:
        return list(range(len(positions)))
    steps = np.diff(positions, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    turns = 2 * np.arccos(np.abs((quaternions[1:] * quaternions[:-1]).sum(axis=1)).clip(0, 1))
    speeds, last = np.hypot(lengths, ROTATION_WEIGHT * turns), len(positions) - 1
    still = 0.04 * np.percentile(speeds, 75)

    picks, busy = {last}, [(0, 0), (last, last)]
    for flip in np.flatnonzero(closed[1:] != closed[:-1]):
        settled = int(flip)
        while settled < last and (settled == flip or speeds[settled] < still):
            settled += 1
        picks.add(settled)
        busy.append((int(flip), settled))

    around = np.concatenate([[np.inf], (speeds[1:] + speeds[:-1]) / 2, [np.inf]])
    for t in np.argsort(around, kind="stable")[:-2].tolist():
        if any(start - _GAP < t < end + _GAP for start, end in busy):
            continue
        sides = min(speeds[max(0, t - 6) : t].max(), speeds[t : t + 6].max())
        slow = around[t] <= min(around[t - 1], around[t + 1]) and around[t] < _DIP * sides
        sharp = (
            min(lengths[t - 1 : t + 1]) > still
            and steps[t - 1] @ steps[t] < _SHARP * lengths[t - 1] * lengths[t]
        )
        if (slow or sharp) and sides > 2 * still:
            picks.add(t)
            busy.append((t, t))

    while len(picks) < min(_FEWEST, last):
        edges = np.array([0, *sorted(picks)])
        widest = int(np.argmax(np.diff(edges)))
        picks.add(int(edges[widest] + edges[widest + 1]) // 2)
    return sorted(picks)
