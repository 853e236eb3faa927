"""Calling unified-planning's engines. Importing this module takes over a second, so it is done on demand."""

from __future__ import annotations

import pickle
import sys
from pathlib import Path

from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.environment import Environment, get_environment
from unified_planning.exceptions import UPException

from hwm.errors import HwmError, InputError, PlannerFailed
from hwm.symbolic.deadline import out_of_time
from hwm.symbolic.sandbox import failure, gave_up, run_confined
from hwm.symbolic.task import PddlTask, Plan
from hwm.symbolic.translation import Translation

_WORKER = (
    "import pickle, sys; sys.path[:] = pickle.load(open('path.pickle', 'rb')); "
    "from hwm.symbolic.engines import answer_query; answer_query()"
)
# Fast Downward merges facts that exclude each other into one variable. Deleting such a fact then takes a conditional
# effect, on which the optimal engine's heuristic fails. So its search is run with the facts left apart.
_CONFIGURED = {
    "fast-downward-opt": (
        "fast-downward",
        {
            "fast_downward_search_config": "astar(lmcut())",
            "fast_downward_translate_options": ["--invariant-generation-max-candidates", "0"],
        },
    )
}


def installed_engines() -> list[str]:
    factory = Environment().factory
    return [name for name in factory.engines if "[" not in name and factory.engine(name).is_oneshot_planner()]


def search(task: PddlTask, engine: str, folder: Path, timeout: float, memory: int) -> Plan | None:
    """Run a unified-planning engine in `folder`. Return its plan, or None if it proves that there is none.

    It runs in a second interpreter, because some engines run in-process and ignore their time limit.
    """
    (folder / "path.pickle").write_bytes(pickle.dumps([str(Path(entry).absolute()) for entry in sys.path]))
    (folder / "query.pickle").write_bytes(pickle.dumps((task, engine, timeout, memory)))
    code, output = run_confined([sys.executable, "-c", _WORKER], folder, timeout, memory)
    if code != 0:
        raise failure(engine, code, output, memory)
    answer: Plan | HwmError | None = pickle.loads((folder / "answer.pickle").read_bytes())
    if isinstance(answer, HwmError):
        raise answer
    return answer


def answer_query() -> None:
    """Solve the query that `search` left in the current folder. This runs in the second interpreter."""
    answer: Plan | HwmError | None
    try:
        answer = _solve(*pickle.loads(Path("query.pickle").read_bytes()))
    except HwmError as error:
        answer = error
    except UPException as error:
        answer = PlannerFailed(f"unified-planning rejected the task: {error}")
    Path("answer.pickle").write_bytes(pickle.dumps(answer))


def _solve(task: PddlTask, engine: str, timeout: float, memory: int) -> Plan | None:
    # Some engines work only in the global environment, which this process has to itself.
    environment = get_environment()
    environment.credits_stream = None
    translation = Translation(task, environment)
    with environment.factory.OneshotPlanner(name=engine) as planner:
        kind = translation.problem.kind
        if not planner.supports(kind):
            missing = sorted(kind.features - planner.supported_kind().features)
            raise InputError(
                f"the planner '{engine}' does not support {', '.join(missing).lower().replace('_', ' ')}",
                file=task.domain_file,
                hint="Use the default planner, fast-downward.",
            )
    name, options = _CONFIGURED.get(engine, (engine, {}))
    with environment.factory.OneshotPlanner(name=name, params=options) as planner:
        result = planner.solve(translation.problem)
    if result.plan is not None:
        steps = result.plan.actions
        return tuple(
            translation.action(s.action.name, [str(arg) for arg in s.actual_parameters]) for s in steps
        )
    log = "\n".join(message.message for message in result.log_messages or ())
    # An engine that wraps a program also reports "unsolvable" when that program dies of a Python error.
    if result.status == Status.UNSOLVABLE_PROVEN and "Traceback" not in log:
        return None
    if result.status == Status.TIMEOUT:
        raise out_of_time(timeout)
    if result.status == Status.UNSOLVABLE_INCOMPLETELY:
        raise gave_up(engine)
    raise failure(engine, 22 if result.status == Status.MEMOUT else 1, log, memory)
