"""Calling unified-planning's engines. Importing this module takes over a second, so it is done on demand."""

from __future__ import annotations

import pickle
import sys
import tempfile
from pathlib import Path

from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.environment import Environment, get_environment
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLWriter
from up_fast_downward import FastDownwardPDDLPlanner

from hwm.errors import HwmError, InputError, PlannerFailed
from hwm.symbolic.sandbox import out_of_time, run_confined
from hwm.symbolic.task import Plan, Task
from hwm.symbolic.translation import Translation

# From Fast Downward's driver. The default search is complete, so 12, "search ended", is a proof too.
_UNSOLVABLE_CODES = (10, 11, 12)
_OUT_OF_MEMORY_CODES = (20, 22, 24)

_WORKER = (
    "import pickle, sys; sys.path[:] = pickle.load(open('path.pickle', 'rb')); "
    "from hwm.symbolic.engines import answer_query; answer_query()"
)


def installed_engines() -> list[str]:
    factory = Environment().factory
    return [name for name in factory.engines if "[" not in name and factory.engine(name).is_oneshot_planner()]


def search(task: Task, engine: str, timeout: float, memory: int) -> Plan | None:
    """Return the engine's plan as it is, or None if the engine shows that there is none."""
    try:
        with tempfile.TemporaryDirectory(prefix="hwm-planner-", ignore_cleanup_errors=True) as name:
            if engine == "fast-downward":
                return _fast_downward(task, Path(name), timeout, memory)
            return _any_engine(task, engine, Path(name), timeout, memory)
    except OSError as error:
        raise PlannerFailed(
            f"the planner could not be run: {error}. It needs room in a writable temporary folder (TMPDIR)"
        ) from None
    except UPException as error:
        raise PlannerFailed(f"unified-planning rejected the task: {error}") from error


def _fast_downward(task: Task, folder: Path, timeout: float, memory: int) -> Plan | None:
    """Run the engine's own command line. Its `solve` would work in our folder and call a crash unsolvable."""
    translation = Translation(task, Environment(), quick=True)
    writer = PDDLWriter(translation.problem)
    writer.write_domain(str(folder / "domain.pddl"))
    writer.write_problem(str(folder / "problem.pddl"))
    command = FastDownwardPDDLPlanner()._get_cmd("domain.pddl", "problem.pddl", "plan.txt")
    code, output = run_confined([str(part) for part in command], folder, timeout, memory)
    if code in _UNSOLVABLE_CODES:
        return None
    if code != 0 or not (folder / "plan.txt").exists():
        raise _failure("fast-downward", code, output, memory)
    lines = (folder / "plan.txt").read_text().splitlines()
    steps = [line.strip("() ").split() for line in lines if line.startswith("(")]
    return tuple(translation.action(name, args) for name, *args in steps)


def _any_engine(task: Task, engine: str, folder: Path, timeout: float, memory: int) -> Plan | None:
    """Solve in a second interpreter, because some engines run in-process and ignore their time limit."""
    (folder / "path.pickle").write_bytes(pickle.dumps([str(Path(entry).absolute()) for entry in sys.path]))
    (folder / "query.pickle").write_bytes(pickle.dumps((task, engine, timeout, memory)))
    code, output = run_confined([sys.executable, "-c", _WORKER], folder, timeout, memory)
    if code != 0:
        raise _failure(engine, code, output, memory)
    answer: Plan | HwmError | None = pickle.loads((folder / "answer.pickle").read_bytes())
    if isinstance(answer, HwmError):
        raise answer
    return answer


def answer_query() -> None:
    """The second interpreter's side of `_any_engine`."""
    answer: Plan | HwmError | None
    try:
        answer = _solve(*pickle.loads(Path("query.pickle").read_bytes()))
    except HwmError as error:
        answer = error
    Path("answer.pickle").write_bytes(pickle.dumps(answer))


def _solve(task: Task, engine: str, timeout: float, memory: int) -> Plan | None:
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
        raise PlannerFailed(f"the planner '{engine}' gave up without a plan or a proof that there is none")
    raise _failure(engine, 22 if result.status == Status.MEMOUT else 1, log, memory)


def _failure(engine: str, code: int, output: str, memory: int) -> PlannerFailed:
    if code in _OUT_OF_MEMORY_CODES or "MemoryError" in output or "bad_alloc" in output:
        message = f"the planner '{engine}' was stopped at its memory limit of {memory / 2**20:,.0f} MB"
        return PlannerFailed(message, kind="planner-memory")
    last = "".join(
        f"\n  {line[:200]}" for line in [line for line in output.splitlines() if line.strip()][-6:]
    )
    return PlannerFailed(f"the planner '{engine}' crashed with exit code {code}{last}")
