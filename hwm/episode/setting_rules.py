"""What each field of `Settings` accepts, as a pydantic type and in words."""

from __future__ import annotations

import functools
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    StrictBool,
    TypeAdapter,
    ValidationError,
)

from hwm.episode.choices import CHOICES, MAX_LOOPS
from hwm.errors import InputError, did_you_mean


def _object_with(method: str) -> Any:
    """Return a pydantic type that accepts any instance with this method, and passes it on as it is."""

    def check(value: Any) -> Any:
        if isinstance(value, type):
            raise ValueError(f"{value.__name__} is a class.")
        if not callable(getattr(value, method, None)):
            raise ValueError(f"This {type(value).__name__} has no method `{method}`.")
        return value

    return Annotated[Any, AfterValidator(check)]


def _instance_of(base: str, named: bool = False) -> Any:
    """Return a pydantic type that accepts instances of hwm's class `base`, with a string `name` if `named`.

    The class is given by its name, because it is slow to import.
    """

    def check(value: Any) -> Any:
        if isinstance(value, type):
            raise ValueError(f"{value.__name__} is a class.")
        if not any(
            each.__name__ == base and each.__module__.startswith("hwm.") for each in type(value).__mro__
        ):
            raise ValueError(f"{type(value).__name__} does not derive from hwm.{base}.")
        if named and not isinstance(getattr(value, "name", None), str):
            raise ValueError(f"This {type(value).__name__} has no string `name`.")
        return value

    return Annotated[Any, AfterValidator(check)]


def _name(key: str) -> Any:
    return Literal[CHOICES[key]] if key in CHOICES else InstanceOf[str]


def _part(key: str, method: str) -> tuple[Any, str]:
    return _object_with(method) | _name(key), f"a name, or an object (not a class) with a method `{method}`"


def _one_or_more(value: Any) -> Any:
    single = isinstance(value, str) or hasattr(value, "claim") or not isinstance(value, Iterable)
    return (value,) if single else tuple(value)


def _tuple_of(item: Any) -> Any:
    return Annotated[tuple[item, ...], BeforeValidator(_one_or_more)]


# pydantic's own int and float would take "3" when lax, and refuse numpy's integers when strict.
_Whole = Annotated[InstanceOf[numbers.Integral], AfterValidator(int)]
_Real = Annotated[InstanceOf[numbers.Real], AfterValidator(float)]
_PATH = Annotated[InstanceOf[str] | InstanceOf[os.PathLike], AfterValidator(os.fspath)], "a name or a path"
_SWITCH = StrictBool, "True or False"
_COUNT = Annotated[_Whole, Field(ge=0)], "a whole number, 0 or more"

_RULES: dict[str, tuple[Any, str]] = {
    "seed": _COUNT,
    "robot": _PATH,
    "planner": _part("planner", "solve"),
    "predictor": _part("predictor", "predict"),
    "controller": _part("controller", "velocity"),
    "perception": _part("perception", "update"),
    "shapes": (_name("shapes"), '"known" or "unknown". Shapes of your own go to hwm.load'),
    "sensor": (Callable | _name("sensor"), "a name, or a function from an `Observation` to an `Observation`"),
    "model": _PATH,
    "vision_model": _PATH,
    "loops": (Annotated[_Whole, Field(ge=1, le=MAX_LOOPS)], f"a whole number from 1 to {MAX_LOOPS}"),
    "plan": (InstanceOf[Sequence], "a file, a plan's text, or a list of steps"),
    "min_confidence": (Annotated[_Real, Field(ge=0, le=1)], "a number from 0 to 1"),
    "memory": _PATH,
    "lookahead": _COUNT,
    "plan_every": (Annotated[_Whole, Field(ge=1)], "a whole number, 1 or more"),
    "utility": (Callable, "a function from a `Future` to a number"),
    "open_loop": _SWITCH,
    "geometric_feedback": _SWITCH,
    "invention": _SWITCH,
    "depth_noise": (Annotated[_Real, Field(ge=0, le=0.1)], "a number from 0 to 0.1"),
    "action_noise": (Annotated[_Real, Field(ge=0, le=0.5)], "a number from 0 to 0.5"),
    "control_hz": (
        Annotated[_Whole, AfterValidator(TypeAdapter(Literal[20, 40, 60, 120]).validate_python)],
        "20, 40, 60 or 120",
    ),
    "disturb": (_tuple_of(_name("disturb")), "a name, or a list of names"),
    "timeout": (Annotated[_Real, Field(gt=0)], "a number above 0"),
    "gui": _SWITCH,
    "skills": (
        _tuple_of(_instance_of("Skill", named=True)),
        "a list of hwm.Skill objects, each with a `name`",
    ),
    "environment": (_instance_of("World"), "a hwm.World"),
}


def checked(key: str, value: Any) -> Any:
    """Validate a setting, and return it as `Settings` keeps it: plain numbers and paths, and tuples for lists."""
    try:
        return _adapter(key).validate_python(value)
    except ValidationError as failure:
        error = failure.errors()[0]
    wrong = error["input"]
    if isinstance(wrong, str) and key in CHOICES:
        nearest = did_you_mean(wrong, CHOICES[key])
        hint = f"{nearest if nearest.startswith('Did') else ''} Choose from: {', '.join(CHOICES[key])}."
    else:
        cause = error.get("ctx", {}).get("error", "")
        hint = f"{cause} It must be {_RULES[key][1]}."
    raise InputError(f"{key} cannot be {wrong!r:.80}.", hint=hint.strip())


@functools.cache
def _adapter(key: str) -> TypeAdapter[Any]:
    return TypeAdapter(_RULES[key][0])
