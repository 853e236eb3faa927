"""Hierarchical task-and-motion planning: PDDL on top, learned keyframes between, and an MPC below.

    result = hwm.run(hwm.load("blocks/tower-6"), seed=0)

Only the names in `__all__` are public. Each is imported on first use, so `import hwm` costs nothing.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from hwm.errors import HwmError, HwmWarning, InputError, NoPlan, PlannerFailed

if TYPE_CHECKING:
    from hwm.agent.mind import Perception as Perception
    from hwm.agent.slow import Future as Future
    from hwm.lab.checking import PlanCheck as PlanCheck
    from hwm.lab.imagination import Imagination as Imagination
    from hwm.lab.loading import Task as Task
    from hwm.lab.loading import load as load
    from hwm.lab.planning import Plan as Plan
    from hwm.lab.planning import plan as plan
    from hwm.lab.result import Result as Result
    from hwm.lab.running import check as check
    from hwm.lab.running import imagine as imagine
    from hwm.lab.running import make_env as make_env
    from hwm.lab.running import run as run
    from hwm.motion.control import Controller as Controller
    from hwm.motion.control import Reach as Reach
    from hwm.symbolic.planner import SymbolicPlanner as SymbolicPlanner
    from hwm.symbolic.task import Action as Action
    from hwm.world.keyframe import Candidate as Candidate
    from hwm.world.keyframe import Keyframe as Keyframe
    from hwm.world.keyframe import Predictor as Predictor
    from hwm.world.pose import Pose as Pose
    from hwm.world.protocols import Command as Command
    from hwm.world.protocols import Environment as Environment
    from hwm.world.protocols import Observation as Observation
    from hwm.world.relations import Relation as Relation
    from hwm.world.scene import Belief as Belief
    from hwm.world.scene import Scene as Scene
    from hwm.world.shapes import Part as Part
    from hwm.world.shapes import Shape as Shape
    from hwm.world.subgoal import Move as Move

__version__ = "0.1.0"

_EXPORTS = {
    "agent.mind": ("Perception",),
    "symbolic.planner": ("SymbolicPlanner",),
    "agent.slow": ("Future",),
    "lab.imagination": ("Imagination",),
    "lab.loading": ("Task", "load"),
    "lab.planning": ("Plan", "plan"),
    "lab.result": ("Result",),
    "lab.running": ("check", "imagine", "make_env", "run"),
    "lab.checking": ("PlanCheck",),
    "motion.control": ("Controller", "Reach"),
    "symbolic.task": ("Action",),
    "world.keyframe": ("Candidate", "Keyframe", "Predictor"),
    "world.pose": ("Pose",),
    "world.protocols": ("Command", "Environment", "Observation"),
    "world.relations": ("Relation",),
    "world.scene": ("Belief", "Scene"),
    "world.shapes": ("Part", "Shape"),
    "world.subgoal": ("Move",),
}
_WITHOUT_KERNELS = ("lab.planning", "symbolic.task", "world.pose")
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["HwmError", "HwmWarning", "InputError", "NoPlan", "PlannerFailed"]
__all__ += sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hwm' has no attribute '{name}'")
    if _HOMES[name] in _WITHOUT_KERNELS:
        module = importlib.import_module(f"hwm.{_HOMES[name]}")
    else:
        with importlib.import_module("hwm.lab.kernels").announced_compilation():
            module = importlib.import_module(f"hwm.{_HOMES[name]}")
    globals()[name] = value = getattr(module, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
