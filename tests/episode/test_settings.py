import enum
import math
import pickle
import subprocess
import sys
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

import hwm
from hwm.api.keywords import settings_from
from hwm.episode.settings import Settings
from hwm.errors import InputError


@dataclass
class Pour(hwm.Skill):
    name: Any = "pour"

    def claim(self) -> None: ...

    def sample(self) -> None: ...


class World(hwm.World):
    def sense(self) -> None: ...

    def step(self) -> None: ...

    def truth(self) -> None: ...

    def __len__(self) -> int:
        return 0  # An environment counts though it is falsy.


class Place:
    def __fspath__(self) -> str:
        return "a.db"


class Name(enum.StrEnum):
    MPPI = "mppi"


@pytest.mark.parametrize(
    ("key", "given", "kept"),
    [
        ("seed", np.int64(3), 3),
        ("seed", 2**70, 2**70),
        ("seed", None, 0),
        ("loops", np.uint8(8), 8),
        ("control_hz", np.int32(40), 40),
        ("depth_noise", 0, 0.0),
        ("action_noise", np.float32(0.5), 0.5),
        ("min_confidence", Fraction(1, 2), 0.5),
        ("timeout", np.int64(5), 5.0),
        ("timeout", math.inf, math.inf),
        ("robot", Path("arm.toml"), "arm.toml"),
        ("memory", Place(), "a.db"),
        ("planner", "pyperplan", "pyperplan"),
        ("predictor", np.str_("sampled"), "sampled"),
        ("controller", Name.MPPI, "mppi"),
        ("disturb", "drop", ("drop",)),
        ("disturb", np.array(["drop", "undo"]), ("drop", "undo")),
        ("disturb", iter(["shove"]), ("shove",)),
        ("plan", [], ()),
    ],
)
def test_a_value_is_kept_in_its_plain_form(key: str, given: Any, kept: Any) -> None:
    value = getattr(settings_from({key: given}), key)
    assert value == kept and type(value) is type(kept)


@pytest.mark.parametrize(
    ("key", "given", "words"),
    [
        ("seed", -1, "seed cannot be -1.\n  It must be a whole number, 0 or more."),
        ("seed", "3", "seed cannot be '3'."),
        ("seed", 1.0, "a whole number"),
        ("loops", 9, "from 1 to 8"),
        ("plan_every", 0, "1 or more"),
        ("depth_noise", math.nan, "from 0 to 0.1"),
        ("timeout", math.nan, "above 0"),
        ("timeout", 0, "above 0"),
        ("control_hz", 30, "control_hz cannot be 30.\n  It must be 20, 40, 60 or 120."),
        ("gui", "no", "True or False"),
        ("model", b"a", "a name or a path"),
        ("planner", b"a", "`solve`"),
        ("utility", 3, "a function"),
        ("plan", 3, "a list of steps"),
        ("controller", "mpi", "'mpi'.\n  Did you mean 'mppi'? Choose from: qp, mppi."),
        ("controller", "zzz", "'zzz'.\n  Choose from: qp, mppi."),
        ("predictor", World(), "This World has no method `predict`."),
        ("disturb", ["drop", "shuv"], "disturb cannot be 'shuv'.\n  Did you mean 'shove'?"),
        ("disturb", [1], "a list of names"),
        ("skills", Pour, "Pour is a class."),
        ("skills", [Pour(), Pour], "Pour is a class."),
        ("skills", [Pour(name=3)], "This Pour has no string `name`."),
        ("skills", "pour", "str does not derive from hwm.Skill"),
        ("environment", World, "World is a class."),
        (
            "environment",
            SimpleNamespace(step=print, truth=1),
            "SimpleNamespace does not derive from hwm.World.",
        ),
    ],
)
def test_a_wrong_value_is_explained(key: str, given: Any, words: str) -> None:
    with pytest.raises(InputError) as raised:
        settings_from({key: given})
    assert words in str(raised.value)


@pytest.mark.parametrize("key", [field.name for field in fields(Settings)])
def test_every_field_is_checked_by_replace_too(key: str) -> None:
    with pytest.raises(InputError, match=f"{key} cannot be"):
        replace(Settings(), **{key: object()})  # type: ignore[arg-type]


def test_objects_are_not_copied() -> None:
    skill, world, planner = Pour(), World(), SimpleNamespace(solve=print)
    for skills in (skill, [skill], (skill,)):
        settings = replace(
            settings_from({"skills": skills, "environment": world, "planner": planner}), seed=1
        )
        assert type(settings.skills) is tuple and len(settings.skills) == 1 and settings.skills[0] is skill
        assert settings.environment is world and settings.planner is planner


@pytest.mark.parametrize(
    ("key", "value"),
    [("disturb", "drop"), ("depth_noise", 0.01), ("action_noise", 0.01), ("control_hz", 20), ("gui", True)],
)
def test_an_environment_takes_no_setting_of_the_simulator(key: str, value: Any) -> None:
    with pytest.raises(InputError, match=f"{key} cannot be given with an environment"):
        settings_from({"environment": World(), key: value})


def test_settings_pickle_and_hash() -> None:
    settings = settings_from({"seed": 2, "disturb": ["drop"], "plan": "(pick-up a)"})
    assert {pickle.loads(pickle.dumps(settings))} == {replace(settings)} == {settings}


def test_help_does_not_wait_for_pydantic() -> None:
    script = "import sys; from hwm.cli.app import main; main(['--help']); sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
