"""The choices that make one run differ from another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hwm.episode.choices import CHOICES as CHOICES
from hwm.episode.choices import MAX_LOOPS as MAX_LOOPS
from hwm.errors import InputError
from hwm.world.breadth import USUAL_LOOPS, Breadth

if TYPE_CHECKING:
    from hwm.agent.slow import Utility
    from hwm.agent.state import Perception
    from hwm.motion.control import Controller
    from hwm.skills.skill import Skill
    from hwm.symbolic.planner import SymbolicPlanner
    from hwm.symbolic.task import Plan
    from hwm.tasks.problem import Problem
    from hwm.world.environment import World
    from hwm.world.keyframe import Predictor
    from hwm.world.protocols import Observation

USUAL_PERCEPTION = "masks"
_OF_THE_SIMULATOR = ("disturb", "depth_noise", "action_noise", "control_hz", "gui")


@dataclass(frozen=True)
class Settings:
    """The options of one run, checked on construction.

    `planner`, `predictor`, `controller` and `perception` each take a name, or an object of the user's own.
    """

    seed: int = 0
    robot: str | Path | None = None
    """None is the task's own: the Panda, unless its scene names another or is a room."""
    planner: str | SymbolicPlanner = "fast-downward"
    predictor: str | Predictor = "auto"
    controller: str | Controller = "qp"
    perception: str | Perception | None = None
    """None is "masks", but for a task whose own simulator gives states."""
    model: str | Path | None = None
    loops: int | None = None
    """How long to think; None is 3. Over that, it widens the searches for poses, grasps, paths and plans.

    It is also one more than the rounds in which a candidate is optimised or, without a contact network, the depth.
    """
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
    skills: tuple[Skill, ...] = ()
    """Skills of the user's own."""
    environment: World | None = None
    """A world to act in, in place of hwm's simulator."""
    shapes: str = "known"
    """With "unknown", it is as if the scene said `known = false` for every movable object."""
    invention: bool = True
    """Whether it may clear the way by itself and invent moves, where the skills and the domain have no answer."""
    sensor: str | Callable[[Observation], Observation] = "perfect"
    """What becomes of the cameras' pictures before the agent gets them."""
    vision_model: str | Path | None = None
    """An image-text model, by its name on the Hugging Face hub or its folder, that finds unknown things by name."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                # `hwm --help` makes a `Settings` of defaults, and pydantic would double its time.
                from hwm.episode.setting_rules import checked

                object.__setattr__(self, field.name, checked(field.name, value))
        if self.environment is not None and (given := [k for k in _OF_THE_SIMULATOR if getattr(self, k)]):
            raise InputError(
                f"{', '.join(given)} cannot be given with an environment.",
                hint="Only hwm's own simulator has such a setting. Leave it out, or build it into your environment.",
            )
        if self.vision_model is not None and self.perception != "rgbd":
            raise InputError(
                "vision_model is only for pictures without masks.", hint="Add --perception rgbd."
            )

    def check_for_native(self, simulator: str) -> None:
        """Refuse the settings that a task's own simulator cannot honour: it brings its robot, cameras and physics."""
        keys = (*_OF_THE_SIMULATOR, "robot", "environment")
        given = [key for key in keys if getattr(self, key) not in (getattr(Settings, key), "panda")]
        if given:
            message = f"{', '.join(given)} cannot be given for a task that runs in {simulator}."
            raise InputError(message, hint=f"Leave it out: {simulator} is run as it comes.")

    def for_task(self, problem: Problem) -> Settings:
        """With the robot and the perception settled. A task that comes with a simulator has that one's robot."""
        if problem.native is not None:
            return replace(self, perception=self.perception or problem.native.perception)
        return replace(
            self, robot=self.robot or problem.spec.robot, perception=self.perception or USUAL_PERCEPTION
        )

    @property
    def breadth(self) -> Breadth:
        return Breadth(self.loops or USUAL_LOOPS, is_greatest=self.loops == MAX_LOOPS)

    @property
    def rate(self) -> int:
        """How often joint targets are sent, in [Hz]."""
        return self.control_hz or (120 if self.action_noise else 20)
