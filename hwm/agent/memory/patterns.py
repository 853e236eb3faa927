"""Which motions fail on what: naming a motion so that its like is recognised, and ranking by its record."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hwm.agent.memory.store import Pattern
from hwm.geometry.pose import Pose
from hwm.planning.candidates import Ranking
from hwm.world.keyframe import Candidate
from hwm.world.scene import Scene
from hwm.world.subgoal import Move

# In a ranking's radians of turn: a motion that always fails loses to any turn of the wrist.
_PENALTY = 4.0
_BENEFIT_OF_DOUBT = 0.5  # Tries of no outcome that every motion is credited with.


def motion_of(scene: Scene, move: Move, candidate: Candidate) -> tuple[str, str]:
    """Return the keys under which a candidate's record is kept: words for the motion, and for the objects.

    They describe shape and size, and never a name.
    """
    first = candidate.keyframes[0]
    motion = f"{move.kind} from {'above' if first.gripper.rotation[2, 2] < -0.6 else 'the side'}"
    if move.takes:
        motion += f", fingers {100 * first.opening:.0f} cm apart"
    thing = _described(scene, move.subject)
    return motion, f"{thing} {move.relation} {_described(scene, move.target)}" if move.target else thing


def wary_ranking(scene: Callable[[], Scene], ranking: Ranking, patterns: Iterable[Pattern]) -> Ranking:
    """Return `ranking` with a bonus for motions that have worked before, and a penalty for those that failed.

    Nothing is ruled out. `scene` gives the shapes as they are believed to be at the time of ranking.
    """
    records = {
        (p.motion, p.thing): (2 * p.failures - p.tries) / (p.tries + _BENEFIT_OF_DOUBT) for p in patterns
    }

    def wary(hand: Pose, move: Move, candidate: Candidate) -> float:
        return ranking(hand, move, candidate) + _PENALTY * records.get(
            motion_of(scene(), move, candidate), 0.0
        )

    return wary if records else ranking


def _described(scene: Scene, name: str) -> str:
    shape = scene.bodies[name].shape
    size = "x".join(f"{100 * extent:.0f}" for extent in shape.size[: 2 if shape.flat else 3])
    return name if name in scene.grounds else f"{shape.kind} {size} cm"
