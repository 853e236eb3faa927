"""`hwm.load`: a problem's files as one value."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from hwm.api.sources import problem_from
from hwm.episode.settings import Settings
from hwm.errors import HwmError, HwmWarning, InputError
from hwm.geometry.catalog import ShapeBuilder
from hwm.records.inputs import problem_copies
from hwm.records.pictures.templates import fragment
from hwm.symbolic.logic import conjuncts, format_atom, format_formula
from hwm.tasks.binding_file import format_rule
from hwm.tasks.problem import Problem
from hwm.world.relations import Relation

if TYPE_CHECKING:
    from hwm.records.viewer.page import Page


@dataclass(frozen=True, eq=False, repr=False)
class Task(Problem):
    """A PDDL task with its binding and scene: all of a run's input but the robot and the seed."""

    copies: Mapping[str, bytes] = field(default_factory=dict)
    """Its files as they were when it was loaded, for a run's folder."""

    @staticmethod
    def of(problem: Problem) -> Task:
        values = {item.name: getattr(problem, item.name) for item in fields(Problem)}
        return Task(**values, copies=problem_copies(problem))

    def show(self, seed: int = 0, robot: str | os.PathLike[str] | None = None) -> Page:
        """Show a seed's start in 3-D, or why it is refused: below the cell in a notebook, or else in the browser."""
        from hwm.records.viewer.page import Page, require_viser
        from hwm.records.viewer.show import show_of_task

        require_viser()
        return Page(
            show_of_task(self, Settings(seed=seed, robot=None if robot is None else os.fspath(robot)))
        ).display()

    def __repr__(self) -> str:
        return f"<Task {self.name}: {len(self.task.objects)} objects>"

    def _repr_html_(self) -> str:
        from hwm.episode.episode import open_arena
        from hwm.records.pictures.drawing import data_url, portrait

        rows = [
            ("Objects", list(self.task.objects)),
            ("Start", [format_atom(atom) for atom in sorted(self.task.init)]),
            ("Goal", [format_formula(part) for part in conjuncts(self.task.goal)]),
            ("Binding", [format_rule(rule) for rule in (*self.binding.predicates, *self.binding.actions)]),
        ]
        try:
            with open_arena(self, Settings()) as (layout, _, _):
                source = data_url(portrait(layout.scene, layout.start, size=(560, 420)))
        except HwmError as error:
            source, rows = "", [*rows, ("No scene", [str(error)])]
        return fragment("task", name=self.name, rows=rows, source=source)


def load(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    binding: str | os.PathLike[str] | None = None,
    scene: str | os.PathLike[str] | None = None,
    shapes: Mapping[str, ShapeBuilder] | None = None,
    relations: Mapping[str, Relation] | None = None,
    needs_goal: bool = True,
) -> Task:
    """Read a task from its two PDDL files, from a BDDL file, or by a bundled name such as "blocks/tower-6".

    The binding defaults to `binding.toml` beside the domain, else to a guess; the scene to `NAME.toml` beside
    the problem `NAME.pddl`. `shapes` and `relations` add to what those files may name. What is wrong raises
    `InputError`; what was guessed or is odd is an `HwmWarning`. With `needs_goal=False` the problem may lack
    its `:goal`, for a run that is given one in words.
    """
    loaded = problem_from(
        domain,
        problem,
        binding=binding,
        scene=scene,
        shapes=shapes,
        relations=relations,
        needs_goal=needs_goal,
    )
    for text in (*loaded.notes, *loaded.warnings):
        warnings.warn(text, HwmWarning, stacklevel=2)
    return Task.of(loaded)


def as_task(task: Task | str) -> Task:
    if isinstance(task, str | os.PathLike):
        return load(task)
    if not isinstance(task, Task):
        raise InputError(
            f"{task!r:.80} is not a task.", hint="Give what hwm.load returns, or a bundled name."
        )
    return task
