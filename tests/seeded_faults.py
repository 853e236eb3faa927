"""`hwm check` on plans with one seeded fault each, held against unified-planning's own reader and validator."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.environment import get_environment
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader

from hwm.api.checking import PlanCheck, check_plan
from hwm.bench.tables import Record
from hwm.data.procedural.workshop import Workshop
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.symbolic.actions import Action
from hwm.symbolic.task import Plan
from hwm.tasks.problem import Problem, load_problem

KINDS = ("dropped", "swapped", "misnamed", "arguments", "geometric")
_PROBLEMS = ("blocks/tower-4", "blocks/reverse-6", "hanoi/discs-3", "household/drawer", "kitchen/one-dish")
_LOGICAL = ("unknown-action", "arguments", "precondition", "goal-unmet")


def first_logical_fault(problem: Problem, plan: Sequence[Action]) -> int | None:
    """Return a plan's first faulty step, from 1, as unified-planning alone finds it; None if the plan is valid."""
    reader, readable = PDDLReader(), list[str]()
    # An object may be named as its type is. The validator works only in the global environment.
    get_environment().error_used_name = False
    with warnings.catch_warnings(action="ignore"):
        task = reader.parse_problem(str(problem.files["domain"]), str(problem.files["problem"]))
    for action in plan:
        try:
            reader.parse_plan_string(task, str(action))
        except (UPException, AssertionError):
            break
        readable.append(str(action))
    steps = reader.parse_plan_string(task, "\n".join(readable))
    verdict = SequentialPlanValidator().validate(task, steps)
    if verdict.inapplicable_action is not None:
        return 1 + next(k for k, step in enumerate(steps.actions) if step is verdict.inapplicable_action)
    whole = verdict.status == ValidationResultStatus.VALID and len(readable) == len(plan)
    return None if whole else len(readable) + 1


def _spoiled(plan: Plan, kind: str, objects: Sequence[str], rng: np.random.Generator) -> Plan:
    steps, at = list(plan), int(rng.integers(len(plan)))
    name, args = plan[at].name, list(plan[at].args)
    if kind == "dropped":
        del steps[at]
    elif kind == "swapped":
        other = int(rng.integers(len(plan)))
        steps[at], steps[other] = steps[other], steps[at]
    elif kind == "misnamed":
        steps[at] = Action(str(rng.choice([name[:-1], f"{name}_it", "teleport"])), tuple(args))
    else:
        wrong = [[str(rng.choice(objects))], ["ghost"], []][rng.choice(3, p=(0.6, 0.2, 0.2))]
        place = int(rng.integers(len(args)))
        steps[at] = Action(name, (*args[:place], *wrong, *args[place + 1 :]))
    return tuple(steps)


def _obstructed(rng: np.random.Generator) -> tuple[Workshop, int]:
    """Generate a task whose plan uses a pad that geometry rules out. Return it, and the number of that step."""
    shop, bad = Workshop(), int(rng.integers(2))
    shop.add("bin", "container", shape="bin", size=[0.2, 0.16, 0.03], position=[0.5, 0.0], jitter=0.01)
    for k, y in enumerate((0.3, -0.3)):
        shop.add(f"thing{k}", "small down", position=[0.35, y], jitter=0.02, yaw_jitter=3.14)
        shop.add(f"pad{k}", "surface", shape="pad", size=[0.07, 0.07, 0.002], position=[0.6, y])
        shop.goal.append(f"(in thing{k} bin)")
        shop.steps += [
            f"(lift thing{k})",
            f"(put thing{k} pad{k})",
            f"(take thing{k} pad{k})",
            f"(stow thing{k} bin)",
        ]
    place, fault = shop.objects[f"pad{bad}"]["position"], rng.integers(4)
    if fault == 0:
        place[:] = 0.9, 2.1 * place[1]
    elif fault == 1:
        shop.obstacles["roof"] = {"size": [0.16, 0.16, 0.02], "position": [*place, 0.07], "fixed": True}
    elif fault == 2:
        shop.obstacles["lump"] = {"size": [0.06, 0.06, 0.05], "position": [*place, 0.027], "fixed": True}
    else:
        shop.keep_out.append({"size": [0.12, 0.12, 0.1], "position": place})
    return shop, 4 * bad + 2


def verdicts(seed: int) -> Record:
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]

    def check(plan: Plan) -> PlanCheck:
        return check_plan(problem, Settings(seed=seed, plan=plan), lambda event: None)

    with TemporaryDirectory(prefix="hwm-faults-") as folder:
        if kind == "geometric":
            shop, step = _obstructed(rng)
            problem, plan = load_problem(*shop.write(Path(folder))), shop.plan
            logical = first_logical_fault(problem, plan)
        else:
            problem = load_problem(str(rng.choice(_PROBLEMS)))
            sound, logical = run_episode(problem, Settings(seed=seed), execute=False).journal.plan, None
            while logical is None:  # Not every change is a fault.
                plan = _spoiled(sound, kind, list(problem.task.objects), rng)
                logical = first_logical_fault(problem, plan)
            step = logical
        found = check(plan)
        mended = found.repair is not None and first_logical_fault(problem, found.repair) is None
    return {
        "kind": kind,
        "found": bool(found.errors) and found.errors[0].step == step,
        "agrees": next((error.step for error in found.errors if error.kind in _LOGICAL), None) == logical,
        "repaired": mended and check(found.repair or ()).valid,
        "problem": problem.name,
        "check": found.to_dict(),
    }
