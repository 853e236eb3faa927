"""Where a URDF's joint is closed and where it is open.

A file says neither: its zero is only how the model was drawn, which may be shut, ajar or wide open. Closed is
where the part best seals the thing. One that seals nothing, such as a knob, is closed at the limit nearest 0.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from hwm.geometry.exposure import Exposure, Occluders
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Joint
from hwm.robot.urdf import UrdfJoint

_FREE_TURN = math.pi / 2  # What counts as the travel of a joint with no limits.
_STATIONS, _HALVINGS = 9, 5  # Positions tried along the travel, and how often the best is then narrowed down.
_PATH = 60  # Steps of a way that is checked for walls, fine enough not to jump one.
# These are in the units of `Exposure`, in which a plain cupboard's door lets in about 0.5 more when it is open.
_SEALS = 0.12  # By how much what is let in must vary, for the part to close anything.
_FOLDS = 0.25  # The same for the outline: a laptop's lid closes by lying flat, and a drawer by going in.
_AS_GOOD = 0.06  # Positions that differ by less are equally shut, to these coarse pictures.
_FAR_BETTER = 0.15  # A door that is hung a little badly seems more shut, by less than this, when just ajar.
_LID = 0.3  # A part that is smaller than this, beside its carrier, is a lever or a switch and no lid.
_STOWED = 0.5  # Unless this share of it goes into the carrier, as a drawer does.
_THROUGH = 0.25  # The share of a part that must run into walls, for that way to be the wrong one.


@dataclass(frozen=True)
class JointUse:
    """What the task and the scene file say of a link that is a part."""

    closed_at: float | None = None
    """The joint's position when shut, if it is given."""
    pressed: bool = False
    """It is a button, whose "closed" end is the one at which it rests."""
    free: bool = False
    """Nothing holds it, so it has no closed end. It starts as the file draws it."""


class Ends(NamedTuple):
    """Positions of a joint, as its file counts them."""

    closed: float
    opened: float
    behind: float | None = None
    """For a free joint, its other limit, beyond `closed`."""


def moves(joint: UrdfJoint) -> bool:
    limited = joint.kind in ("prismatic", "revolute") and 0 < abs(joint.upper - joint.lower) < math.inf
    return limited or joint.kind == "continuous"


def limits(joint: UrdfJoint) -> tuple[float, float]:
    if joint.kind == "continuous":
        return -math.inf, math.inf
    return min(joint.lower, joint.upper), max(joint.lower, joint.upper)


def displacement(joint: UrdfJoint, position: float) -> Pose:
    """Where a joint holds its child, in the joint's frame."""
    if joint.kind == "prismatic":
        return Joint("slide", np.zeros(3), joint.axis, position, Pose()).motion(1.0)
    angle = position if joint.kind in ("revolute", "continuous") else 0.0
    return Joint("hinge", np.zeros(3), joint.axis, angle, Pose()).motion(1.0)


def free_ends(joint: UrdfJoint, start: float | None) -> Ends:
    """Those of a free joint that starts at `start`, or else as near to 0 as it can."""
    start = min(max(start or 0.0, min(joint.lower, joint.upper)), max(joint.lower, joint.upper))
    behind, opened = sorted((joint.lower, joint.upper), key=lambda limit: abs(limit - start))
    return Ends(start, opened, behind)


def usual_ends(joint: UrdfJoint) -> Ends:
    """Those of a joint of which nothing more is known."""
    if joint.kind == "continuous":
        return Ends(0.0, _FREE_TURN)
    return Ends(*sorted((joint.lower, joint.upper), key=abs))


def find_ends(joint: UrdfJoint, use: JointUse, part: Mesh, carrier: Mesh, rest: Mesh) -> Ends | None:
    """None if the geometry does not tell.

    The meshes are in the joint's frame, with the joint at 0, and are as `Occluders` takes them.
    """
    low, high = (-math.pi, math.pi) if joint.kind == "continuous" else limits(joint)
    stations = np.linspace(low, high, _STATIONS).tolist()
    around = Occluders(part, carrier, rest, [displacement(joint, position) for position in stations])
    usual = usual_ends(joint)

    @cache
    def seen(position: float) -> Exposure:
        return around.exposure(displacement(joint, position))

    if use.closed_at is not None:
        return Ends(use.closed_at, _open_end(joint, use.closed_at, around))
    if not around.is_visible:
        return None
    if use.pressed:  # It rests where it stands out.
        stands_out = seen(usual.opened).outline > seen(usual.closed).outline + _AS_GOOD
        return Ends(usual.opened, usual.closed) if stands_out else None
    let_in, outline = np.ptp([seen(position) for position in stations], axis=0)
    stowed = any(around.stowed(displacement(joint, position)) > _STOWED for position in stations)
    if let_in < _SEALS and (outline < _FOLDS or not (stowed or around.relative_size > _LID)):
        return None
    # A limit, or the pose that was drawn, is exact where a search is not.
    exact = [usual.closed, usual.opened, *([0.0] if low < 0 < high else [])]
    closed = _most_shut(lambda position: sum(seen(position)), exact, stations)
    return None if closed is None else Ends(closed, _open_end(joint, closed, around))


def _most_shut(openness: Callable[[float], float], exact: list[float], stations: list[float]) -> float | None:
    """The first of the `exact` positions that is as shut as the others, unless a search finds a far better one.

    None if the first two, which are the ends of the travel, are equally the best.
    """
    best, step = min([*exact, *stations], key=openness), stations[1] - stations[0]
    for _ in range(_HALVINGS):
        step /= 2
        nearby = (max(best - step, stations[0]), min(best + step, stations[-1]))
        best = min((best, *nearby), key=openness)
    least = min(map(openness, exact))
    if openness(best) < least - _FAR_BETTER:
        return best
    shut = [position for position in exact if openness(position) < least + _AS_GOOD]
    return None if shut[:2] == exact[:2] else shut[0]


def _open_end(joint: UrdfJoint, closed: float, around: Occluders) -> float:
    """The limit farther from `closed`. Where the part goes far either way, the one that takes it outwards."""
    if joint.kind == "continuous":
        far, near = closed + _FREE_TURN, closed - _FREE_TURN
    else:
        near, far = sorted(limits(joint), key=lambda end: abs(end - closed))
    if abs(near - closed) < abs(far - closed) / 2 or not around.is_visible:
        return far
    far_way, near_way = (
        [displacement(joint, at) for at in np.linspace(closed, end, _PATH)] for end in (far, near)
    )
    more_blocked = around.blocked(far_way) - around.blocked(near_way)
    if abs(more_blocked) > _THROUGH:
        return near if more_blocked > 0 else far
    further_out = around.exposure(near_way[-1]).outline - around.exposure(far_way[-1]).outline
    return near if further_out > _FOLDS else far
