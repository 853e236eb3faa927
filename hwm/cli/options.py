"""The arguments and options that several commands share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from typer import Argument, Option

from hwm.cli.output import tell, warn
from hwm.episode.choices import CHOICES
from hwm.episode.settings import Settings

if TYPE_CHECKING:
    from hwm.tasks.problem import Problem

DomainArgument = Annotated[
    str,
    Argument(
        metavar="DOMAIN", help="A PDDL domain, a BDDL task, or a bundled problem such as blocks/tower-6."
    ),
]
ProblemArgument = Annotated[str | None, Argument(metavar="[PROBLEM]", help="A PDDL problem file.")]
BindingOption = Annotated[
    str | None, Option("--binding", metavar="F", help="What the predicates mean. [default: binding.toml]")
]
SceneOption = Annotated[
    str | None, Option("--scene", metavar="F", help="The scene. [default: NAME.toml beside NAME.pddl]")
]
OutOption = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where to write. [default: a new folder under runs/]")
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[kind, Option(flag, metavar=metavar, help=text, show_default=kind is not bool)]


def _choice(key: str, text: str, kind: Any = str) -> Any:
    return _option(kind, f"--{key}", "|".join(CHOICES[key]), text)


# One for each field of `Settings`, which holds the defaults and checks the values.
_SETTINGS = {
    "seed": _option(int, "--seed", "N", "The same seed gives the same run."),
    "plan": _option(str | None, "--plan", "F", "Check this plan and follow it, instead of planning."),
    "planner": _option(
        str, "--planner", "NAME", "A unified-planning engine, module:object, or in `hwm run --llm`, llm."
    ),
    "robot": _option(
        str | None,
        "--robot",
        "NAME|FILE",
        "A bundled robot, a URDF, an MJCF file, or a robot's TOML file. [default: the task's]",
    ),
    "predictor": _choice("predictor", "Where keyframes come from; auto falls back on the sampler."),
    "model": _option(str | None, "--model", "F", "Weights to use instead of the shipped ones."),
    "loops": _option(int | None, "--loops", "N", "How long to think. Over 3, every search goes on longer."),
    "perception": _choice(
        "perception", "How the state is estimated. [default: masks; in KinDER, state]", str | None
    ),
    "sensor": _choice(
        "sensor", "With realistic, depth has holes and noise, and masks and cameras are a little off."
    ),
    "vision_model": _option(
        str | None,
        "--vision-model",
        "NAME|DIR",
        "With rgbd: an image-text model that finds unknown things by name.",
    ),
    "shapes": _choice(
        "shapes", "With unknown, the agent builds the shapes of movable objects from its looks."
    ),
    "controller": _choice("controller", "The MPC's optimiser."),
    "open_loop": _option(bool, "--open-loop", None, "Look once, and never look or replan again."),
    "geometric_feedback": _option(
        bool, "--geometric-feedback/--no-geometric-feedback", None, "Check plans against geometry (default)."
    ),
    "invention": _option(
        bool, "--invention/--no-invention", None, "Invent moves where no skill serves (default)."
    ),
    "lookahead": _option(int, "--lookahead", "N", "Steps that the slow loop looks ahead; 0 turns it off."),
    "plan_every": _option(int, "--plan-every", "N", "Steps between two turns of the slow loop."),
    "depth_noise": _option(float, "--depth-noise", "M", "Standard deviation on each depth pixel."),
    "action_noise": _option(float, "--action-noise", "RAD", "The same on each joint's motion in 50 ms."),
    "control_hz": _option(
        int | None, "--control-hz", "N", "Rate of joint targets. [default: 20; 120 under action noise]"
    ),
    "disturb": _choice("disturb", "An accident to recover from. May be repeated.", list[str] | None),
    "memory": _option(
        str | None, "--memory", "DB", "Recall from this SQLite file, and add the episode to it."
    ),
    "min_confidence": _option(
        float | None, "--min-confidence", "P", "Do not start unless success is at least this likely."
    ),
    "timeout": _option(float | None, "--timeout", "S", "Stop an episode after this much wall-clock time."),
    "gui": _option(bool, "--gui", None, "Watch in PyBullet's window."),
}


def with_settings(
    only: Collection[str] = _SETTINGS, without: Collection[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command an option for each setting, and hand it them as its `settings` argument."""
    keys, defaults = [key for key in _SETTINGS if key in only and key not in without], Settings()

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            command(settings=_settings({key: arguments.pop(key) for key in keys}), **arguments)

        hints = get_type_hints(command, include_extras=True)
        given = inspect.signature(command).parameters.values()
        parameters = [p.replace(annotation=hints[p.name]) for p in given if p.name != "settings"]
        for key in keys:
            default = None if key == "disturb" else getattr(defaults, key)
            parameters.append(
                inspect.Parameter(
                    key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=_SETTINGS[key]
                )
            )
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _settings(values: dict[str, Any]) -> Settings:
    values["disturb"] = tuple(values.get("disturb") or ())
    if values.get("plan") is not None:
        from hwm.symbolic.plan_file import read_plan

        values["plan"] = read_plan(values["plan"])
    if values.get("robot", Settings.robot) != Settings.robot:
        from hwm.robot.description import summary
        from hwm.robot.robot_file import load_robot
        from hwm.robot.urdf import is_urdf

        if is_urdf(values["robot"]):
            tell(summary(load_robot(values["robot"])))
    return Settings(**values)


def load(
    domain: str, problem: str | None, binding: str | None, scene: str | None, needs_goal: bool = True
) -> Problem:
    """Read a problem, and pass on what hwm assumed or found odd."""
    from hwm.api.sources import problem_from

    loaded = problem_from(domain, problem, binding=binding, scene=scene, needs_goal=needs_goal)
    for note in loaded.notes:
        tell(note)
    for warning in loaded.warnings:
        warn(warning)
    return loaded
