"""The choices that make one run differ from another."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hwm.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from hwm.agent.slow import Utility
    from hwm.agent.state import Perception
    from hwm.motion.control import Controller
    from hwm.symbolic.planner import SymbolicPlanner
    from hwm.symbolic.task import Plan
    from hwm.world.keyframe import Predictor

CHOICES = {
    "predictor": ("auto", "learned", "sampled", "dense", "uniform"),
    "controller": ("qp", "mppi"),
    "perception": ("masks", "rgbd", "state"),
    "disturb": ("drop", "shove", "undo", "topple"),
}
MAX_LOOPS = 8


@dataclass(frozen=True)
class Settings:
    """Each part is a name from `CHOICES`, or an object of the user's own."""

    seed: int = 0
    robot: str | Path = "panda"
    planner: str | SymbolicPlanner = "fast-downward"
    predictor: str | Predictor = "auto"
    controller: str | Controller = "qp"
    perception: str | Perception = "masks"
    model: str | Path | None = None
    loops: int | None = None
    """None takes a few, and all of them where a candidate fails its check."""
    plan: Plan | None = None
    """Followed if it passes its check. If it does not, nothing moves."""
    min_confidence: float | None = None
    """Nothing moves unless the plan is at least this likely to succeed."""
    memory: str | Path | None = None
    """A database of earlier episodes, to recall from and add to. With one, the seed alone no longer fixes a run."""
    lookahead: int = 2
    plan_every: int = 1
    utility: Utility | None = None
    open_loop: bool = False
    geometric_feedback: bool = True
    depth_noise: float = 0.0
    action_noise: float = 0.0
    control_hz: int | None = None
    """How often joint targets are sent. None is 20, or 120 under action noise; the MPC solves at 20."""
    disturb: tuple[str, ...] = ()
    timeout: float | None = None
    gui: bool = False

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            for value in self.disturb if key == "disturb" else [getattr(self, key)]:
                if isinstance(value, str) and value not in choices:
                    hint = f"{did_you_mean(value, choices)} Choose from: {', '.join(choices)}.".strip()
                    raise InputError(f"{key} cannot be {value!r}.", hint=hint)
        ranges = {
            "seed": (0, math.inf),
            "loops": (1, MAX_LOOPS),
            "lookahead": (0, math.inf),
            "plan_every": (1, math.inf),
            "min_confidence": (0, 1),
            "depth_noise": (0, 0.1),
            "action_noise": (0, 0.5),
            "timeout": (1e-9, math.inf),
        }
        for key, (least, most) in ranges.items():
            value = getattr(self, key)
            if value is not None and not least <= value <= most:
                wanted = (
                    "above 0"
                    if key == "timeout"
                    else f"{least} or more"
                    if most == math.inf
                    else f"from {least} to {most}"
                )
                raise InputError(f"{key} cannot be {value}.", hint=f"It must be {wanted}.")
        if self.control_hz not in (None, 20, 40, 60, 120):
            raise InputError(f"control_hz cannot be {self.control_hz}.", hint="Choose from: 20, 40, 60, 120.")

    @property
    def rate(self) -> int:
        return self.control_hz or (120 if self.action_noise else 20)
