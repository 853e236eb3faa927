"""Hierarchical task-and-motion planning: PDDL on top, learned keyframes between, and an MPC below.

    result = hwm.run(hwm.load("blocks/tower-6"), seed=0)

Only the names in `__all__` are public. Each is imported on first use, so `import hwm` costs nothing.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from hwm.errors import HwmError, HwmWarning, InputError, NoPlan, PlannerFailed
from hwm.version import __version__ as __version__

if TYPE_CHECKING:
    from hwm.agent.slow import Future as Future
    from hwm.agent.state import Perception as Perception
    from hwm.api.checking import PlanCheck as PlanCheck
    from hwm.api.inducing import induce as induce
    from hwm.api.loading import Task as Task
    from hwm.api.loading import load as load
    from hwm.api.planning import plan as plan
    from hwm.api.running import check as check
    from hwm.api.running import imagine as imagine
    from hwm.api.running import make_env as make_env
    from hwm.api.running import run as run
    from hwm.api.stepping import OpenEpisode as OpenEpisode
    from hwm.api.stepping import start as start
    from hwm.bridges.language.model import LanguageModel as LanguageModel
    from hwm.geometry.parts import Part as Part
    from hwm.geometry.pose import Pose as Pose
    from hwm.geometry.shapes import Shape as Shape
    from hwm.motion.control import Controller as Controller
    from hwm.motion.control import Reach as Reach
    from hwm.records.imagination import Imagination as Imagination
    from hwm.records.induced import InducedDomain as InducedDomain
    from hwm.records.plan import Plan as Plan
    from hwm.records.result import Result as Result
    from hwm.rendering.sight import render as render
    from hwm.robot.robot_file import load_robot as load_robot
    from hwm.skills.skill import Change as Change
    from hwm.skills.skill import Skill as Skill
    from hwm.symbolic.planner import SymbolicPlanner as SymbolicPlanner
    from hwm.symbolic.task import Action as Action
    from hwm.world.environment import World as World
    from hwm.world.keyframe import Candidate as Candidate
    from hwm.world.keyframe import Keyframe as Keyframe
    from hwm.world.keyframe import Predictor as Predictor
    from hwm.world.protocols import Command as Command
    from hwm.world.protocols import Environment as Environment
    from hwm.world.protocols import Observation as Observation
    from hwm.world.protocols import Senses as Senses
    from hwm.world.protocols import View as View
    from hwm.world.relations import Fact as Fact
    from hwm.world.relations import Relation as Relation
    from hwm.world.scene import Belief as Belief
    from hwm.world.scene import Body as Body
    from hwm.world.scene import Scene as Scene
    from hwm.world.scene import WorldState as WorldState
    from hwm.world.subgoal import Move as Move
    from hwm.world.subgoal import Placement as Placement

_EXPORTS = {
    "agent.state": ("Perception",),
    "symbolic.planner": ("SymbolicPlanner",),
    "agent.slow": ("Future",),
    "records.imagination": ("Imagination",),
    "api.loading": ("Task", "load"),
    "api.planning": ("plan",),
    "api.inducing": ("induce",),
    "records.induced": ("InducedDomain",),
    "bridges.language.model": ("LanguageModel",),
    "records.plan": ("Plan",),
    "records.result": ("Result",),
    "rendering.sight": ("render",),
    "api.running": ("check", "imagine", "make_env", "run"),
    "api.stepping": ("OpenEpisode", "start"),
    "api.checking": ("PlanCheck",),
    "motion.control": ("Controller", "Reach"),
    "skills.skill": ("Change", "Skill"),
    "world.environment": ("World",),
    "robot.robot_file": ("load_robot",),
    "symbolic.task": ("Action",),
    "world.keyframe": ("Candidate", "Keyframe", "Predictor"),
    "geometry.pose": ("Pose",),
    "world.protocols": ("Command", "Environment", "Observation", "Senses", "View"),
    "world.relations": ("Fact", "Relation"),
    "world.scene": ("Belief", "Body", "Scene", "WorldState"),
    "geometry.parts": ("Part",),
    "geometry.shapes": ("Shape",),
    "world.subgoal": ("Move", "Placement"),
}
_WITHOUT_KERNELS = (
    "api.planning",
    "records.plan",
    "symbolic.task",
    "geometry.pose",
    "bridges.language.model",
)
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["HwmError", "HwmWarning", "InputError", "NoPlan", "PlannerFailed"]
__all__ += sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hwm' has no attribute '{name}'")
    if _HOMES[name] in _WITHOUT_KERNELS:
        module = importlib.import_module(f"hwm.{_HOMES[name]}")
    else:
        with importlib.import_module("hwm.api.kernels").announced_compilation():
            module = importlib.import_module(f"hwm.{_HOMES[name]}")
    globals()[name] = value = getattr(module, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
