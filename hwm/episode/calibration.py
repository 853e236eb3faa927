"""Setting up the model of a plan's probability of success for one run's scene and settings."""

from __future__ import annotations

from hwm.agent.confidence import Assessor, Calibration, Conditions
from hwm.episode.settings import USUAL_PERCEPTION, Settings
from hwm.robot.robot_file import USUAL_ROBOT
from hwm.world.scene import Scene

MOST_ACTION_NOISE, MOST_DEPTH_NOISE = 0.06, 0.05  # [rad], [m]: the strongest in the fitted episodes.


def conditions_of(settings: Settings) -> Conditions:
    depth_noise = 0.0 if settings.perception == "state" else settings.depth_noise
    return Conditions(settings.action_noise, depth_noise, settings.rate, settings.open_loop)


def assessor_for(scene: Scene, settings: Settings) -> Assessor:
    return Assessor(scene, conditions_of(settings), Calibration.shipped(), _caveats(scene, settings))


def _caveats(scene: Scene, settings: Settings) -> list[str]:
    """Return what this run has that the calibration was not fitted on, in words."""
    usual = Settings()
    unusual = {
        "this environment": settings.environment is not None,
        "these skills": bool(settings.skills),
        "unknown objects": not all(body.known for body in scene.bodies.values()),
        "disturbances": bool(settings.disturb),
        "noise this strong": settings.action_noise > MOST_ACTION_NOISE
        or settings.depth_noise > MOST_DEPTH_NOISE,
        "plans that geometry has not checked": not settings.geometric_feedback,
        "this predictor": settings.predictor not in ("auto", "learned") or settings.model is not None,
        "this robot": settings.robot not in (None, USUAL_ROBOT),
        "this controller": settings.controller != usual.controller,
        "this sensor": settings.sensor != usual.sensor,
        "this perception": settings.perception not in (None, USUAL_PERCEPTION),
    }
    return [text for text, present in unusual.items() if present]
