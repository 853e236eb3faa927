"""One of KinDER's tasks as a problem that comes with its own simulator."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hwm.bridges.kinder.goal import aims_of
from hwm.bridges.kinder.scene import Stocktaking
from hwm.bridges.kinder.suite import HINT, REWEIGHED, SUITE, interpreter, scored, step_limit, task_of
from hwm.bridges.kinder.translation import problem_text
from hwm.bridges.kinder.world import KinderWorld
from hwm.bridges.sessions import SessionClient, Spare
from hwm.errors import InputError, did_you_mean
from hwm.files.bundled import bundled_folder
from hwm.files.storage import temporary_folder
from hwm.tasks.problem import Problem, load_problem

_MASS_FACTOR = 3.0  # By which a mass that is drawn anew may be less or more than KinDER's.
_SPARE = Spare(
    lambda python: SessionClient("KinDER", python, Path(__file__).with_name("kinder_server"), HINT)
)


def variants() -> list[str]:
    """The names of all tasks in 3-D that KinDER has registered."""
    with _SPARE.borrowed(interpreter()) as client:
        return [name for name in client.call("names") if task_of(name).endswith("3D")]


def names_in(suite: str) -> list[str]:
    """`kinder` is all variants of the scored tasks, and `kinder/TASK` those of one. A variant is a suite too."""
    given, known = suite.partition("/")[2].lower().removesuffix("-v0"), variants()
    ours, given = REWEIGHED * given.endswith(REWEIGHED), given.removesuffix(REWEIGHED)
    chosen = [
        x for x in known if (given in (x.lower(), task_of(x).lower()) if given else task_of(x) in scored())
    ]
    if not chosen:
        raise InputError(
            f"KinDER has no task '{Path(suite).name}'", hint=did_you_mean(Path(suite).name, known)
        )
    return [f"{SUITE}/{x}{ours}" for x in sorted(chosen, key=lambda x: (task_of(x), step_limit(x), x))]


def load_kinder(name: str) -> Problem:
    first, *others = names_in(name)
    if others:
        raise InputError(f"{name} has several variants", hint=f"Name one: {', '.join([first, *others])}.")
    variant = Path(first).name
    with _started(variant, 0) as (world, stock, has_physics):
        start = replace(world.truth(), poses={**stock.scene.fixtures, **world.truth().poses})
        text = problem_text(stock.scene, start, stock.places, has_physics)
    with temporary_folder() as folder:
        (folder / "problem.pddl").write_text(text, encoding="utf-8")
        problem = load_problem(bundled_folder("assets") / SUITE / "domain.pddl", folder / "problem.pddl")
    files = {kind: path for kind, path in problem.files.items() if kind != "problem"}
    return replace(problem, name=f"{SUITE}/{variant}", files=files, native=Kinder(variant, text))


@dataclass(frozen=True)
class Kinder:
    """The native simulator of one of KinDER's tasks. hwm draws its pictures."""

    variant: str
    problem_text: str
    name = "KinDER"
    perception = "state"
    painter = None

    @contextlib.contextmanager
    def world(self, seed: int) -> Iterator[KinderWorld]:
        with _started(self.variant, seed) as (world, _, _):
            yield world

    def copies(self) -> dict[str, bytes]:
        return {"problem.pddl": self.problem_text.encode()}


@contextlib.contextmanager
def _started(variant: str, seed: int) -> Iterator[tuple[KinderWorld, Stocktaking, bool]]:
    with _SPARE.borrowed(interpreter()) as client:
        original = variant.removesuffix(REWEIGHED)
        if (refusal := client.call("refusal", original)) and task_of(variant) not in scored():
            raise InputError(
                f"KinDER's {variant} {refusal}.",
                hint="hwm runs the tasks of its mobile robot in MuJoCo, and the scored kinematic ones.",
            )
        if refusal and variant != original:
            raise InputError(f"KinDER's {original} has no masses to draw anew.", hint="Leave out the suffix.")
        described = client.call("reset", original, seed)
        if variant != original:
            client.call("reweigh", seed, _MASS_FACTOR)
        pads = scored().get(task_of(variant), {}).get("pads", ())
        stock = Stocktaking(described, aims_of(variant, described), pads)
        yield KinderWorld(client, described, stock, step_limit(variant)), stock, "motors" in described
