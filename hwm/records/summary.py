"""An episode as the document that is saved as `result.json`."""

from __future__ import annotations

import math
import platform
from dataclasses import asdict, fields, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.symbolic.logic import format_atom
from hwm.version import __version__

if TYPE_CHECKING:
    from hwm.agent.journal import Attempt
    from hwm.episode.record import Episode
    from hwm.planning.feedback import Blockage

FORMAT = 1
_LIBRARIES = ("numpy", "numba", "pybullet", "torch", "unified-planning", "up-fast-downward", "daqp", "ompl")
_TIMINGS = (
    *("wall_s", "cpu_s", "simulated_s", "first_motion_s", "planning_s", "execute_s", "physics_s", "render_s"),
    *("planning_cpu_s", "rollouts", "rollouts_s", "mpc_ms_p50", "mpc_ms_p99"),
)


def summarise(episode: Episode) -> dict[str, Any]:
    """Return the content of an episode's `result.json`."""
    journal, scene = episode.journal, episode.layout.scene
    return {
        "format": FORMAT,
        "task": episode.problem.name,
        "success": episode.success,
        "q_score": episode.q_score,
        "symbolic_goals": sorted(map(format_atom, episode.problem.binding.symbolic_goals)),
        "hands_merged": episode.hands if len(episode.hands) > 1 else [],
        "seed": episode.settings.seed,
        "plan": [str(action) for action in journal.plan],
        "steps": [describe_step(attempt) for attempt in journal.attempts],
        "replans": len(journal.replans),
        "violations": len(episode.breaches),
        "harm": [asdict(harm) for harm in episode.harm],
        "disturbances": [_plain(asdict(strike)) for strike in episode.strikes],
        "failure": episode.failure and describe_failure(episode.failure),
        "objects": {
            name: {
                "shape": scene.bodies[name].shape.kind,
                "size": scene.bodies[name].shape.size.tolist(),
                "position": episode.final.poses[name].position.tolist(),
                "orientation": episode.final.poses[name].quaternion.tolist(),
                **({"travel": episode.final.travel[name]} if name in scene.jointed else {}),
            }
            for name in scene.bodies
            if name not in scene.grounds
        },
        "timing": _plain(dict.fromkeys(_TIMINGS, 0.0) | episode.timing),
        "probability": episode.confidence and _plain(episode.confidence.probability),
        "step_probabilities": _plain(episode.confidence.steps) if episode.confidence else [],
        "recalled_episode": episode.recalled and episode.recalled.episode,
        "language": None,
        **({"native": _plain(dict(episode.native))} if episode.native else {}),
        "replan_reasons": [_plain(asdict(replan)) for replan in journal.replans],
        "rewrites": journal.rewrites,
        "blockages": [_describe_blockage(blockage) for blockage in episode.blockages],
        "breaches": [_plain(asdict(breach)) for breach in episode.breaches],
        "incidents": [_plain(asdict(incident)) for incident in episode.incidents],
        "bystander_shift": _plain(episode.bystander_shift),
        "settings": describe_settings(episode.settings),
        "model_hash": episode.model_hash,
        "versions": dict(_versions()),
    }


def describe_step(attempt: Attempt) -> dict[str, Any]:
    last_efforts = {str(effort.motion_plan.move): effort for effort in attempt.efforts}
    return {
        "action": str(attempt.subgoal),
        "ok": attempt.ok,
        "keyframes": sum(len(effort.motion_plan.segments) for effort in last_efforts.values()),
        "source": attempt.source,
        "moves": _moves(attempt),
        "start": _plain(attempt.start),
        "end": _plain(max(attempt.start, attempt.end)),
        "troubles": [effort.trouble for effort in attempt.efforts if effort.trouble],
    }


def _moves(attempt: Attempt) -> list[str]:
    """The step's own, each with the hands that made it if there are several, and after what hwm has added for it."""
    own, texts, preludes = attempt.subgoal.moves, dict[int, list[str]](), list[str]()
    for motion_plan in (effort.motion_plan for effort in attempt.efforts):
        if (move := replace(motion_plan.move, spot=None)) in own:
            index = own.index(move)
            texts[index] = [*dict.fromkeys([*texts.get(index, [])[:-1], *preludes]), motion_plan.words]
            preludes = []
        elif move.is_passage:
            preludes.append(str(move))
    return [text for index, move in enumerate(own) for text in texts.get(index, [str(move)])]


def describe_failure(error: HwmError) -> dict[str, Any]:
    return {"kind": error.kind, "message": str(error), "objects": list(error.objects)}


def describe_settings(settings: Settings) -> dict[str, Any]:
    """Return the settings as JSON values. A user's own part goes by the name of its class or function."""
    described = {field.name: _plain(getattr(settings, field.name), 12) for field in fields(settings)}
    return described | {"plan": None if settings.plan is None else [str(step) for step in settings.plan]}


def _describe_blockage(blockage: Blockage) -> dict[str, Any]:
    return {
        "step": blockage.step,
        "action": str(blockage.subgoal),
        "cause": blockage.cause,
        "blockers": list(blockage.blockers),
        "tried": dict(blockage.tried),
        "message": str(blockage),
    }


def _plain(value: Any, digits: int = 6) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, digits) for item in value]
    if isinstance(value, float):
        return round(float(value), digits) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Path):
        return str(value)
    if type(value).__module__ == "numpy":
        return _plain(value.tolist(), digits)
    return f"custom:{getattr(value, '__name__', type(value).__name__)}"


@cache
def _versions() -> tuple[tuple[str, str | None], ...]:
    def version(name: str) -> str | None:
        try:
            return metadata.version(name)
        except metadata.PackageNotFoundError:
            return None

    libraries = ((name, version(name)) for name in _LIBRARIES)
    return ("hwm", __version__), ("python", platform.python_version()), *libraries
