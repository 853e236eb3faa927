"""From what a user names, PDDL or BDDL, to a problem."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from hwm.bridges.kinder.suite import names_kinder_task
from hwm.bridges.libero.suites import STEP_LIMITS, names_libero_task
from hwm.errors import InputError
from hwm.symbolic.reader import read_task
from hwm.symbolic.task import PddlTask
from hwm.tasks.catalogue import locate_problem

if TYPE_CHECKING:
    from hwm.tasks.problem import Problem

_Name = str | os.PathLike[str]


def problem_from(
    domain: _Name, problem: _Name | None = None, needs_goal: bool = True, **extras: Any
) -> Problem:
    """Load a problem from PDDL files, a bundled name, or LIBERO or KinDER. `extras` go to `load_problem`."""
    if problem is None and os.fspath(domain) in STEP_LIMITS:
        hint = f"`hwm bench {domain}` runs it. One of its tasks is {domain}/NAME, for the file NAME.bddl."
        raise InputError(f"'{domain}' is a suite, not a task", hint=hint)
    if not (names_libero_task(domain) or names_kinder_task(domain)):
        from hwm.tasks.problem import load_problem

        return load_problem(domain, problem, needs_goal=needs_goal, **extras)
    given = [key for key, value in {"problem file": problem, **extras}.items() if value]
    if given := given + ["goal in words"] * (not needs_goal):
        if names_kinder_task(domain):
            raise InputError(f"{domain} takes no {' and no '.join(given)}", hint="KinDER is run as it comes.")
        message = f"a BDDL task takes no {' and no '.join(given)}"
        raise InputError(message, file=domain, hint="The file is the whole task: edit a copy of it.")
    if names_kinder_task(domain):
        from hwm.bridges.kinder.simulator import load_kinder

        return load_kinder(os.fspath(domain))
    from hwm.bridges.libero.simulator import load_bddl

    return load_bddl(domain)


def symbolic_task_from(domain: _Name, problem: _Name | None = None, needs_goal: bool = True) -> PddlTask:
    """Load only the symbolic task, for which PDDL files need no binding."""
    if names_libero_task(domain) or names_kinder_task(domain):
        return problem_from(domain, problem, needs_goal).task
    return read_task(*locate_problem(domain, problem), needs_goal=needs_goal)
