"""The server of the AMLGym study. AMLGym's own interpreter runs this file, so it imports nothing of hwm.

It prints the folder of the benchmark, and then answers each line of JSON with another. A request names a
folder to work in: AMLGym deletes `./tmp` and `./PDDL`. The model there is scored, or first learned from
`../traces`.
"""

import contextlib
import json
import os
import sys
import time
from pathlib import Path

_GROUNDING = "30s"


def score(domain: str, learner: str, noise: float, seconds: int) -> dict[str, object]:
    """Count the benchmark's problems that `model.pddl` solves.

    If there is no such file, `learner` first writes it.
    """
    from amlgym import benchmarks
    from amlgym.metrics import problem_solving

    reference, model, found = benchmarks.get_domain_path(domain), Path("model.pddl"), dict[str, object]()
    problems = benchmarks.get_problems_path(domain, "solving")
    try:
        if not model.exists():
            from amlgym.algorithms import get_algorithm
            from amlgym.util.util import empty_domain

            algorithm = get_algorithm(learner, **({"noise": noise} if learner == "NOLAM" else {}))
            traces, started = sorted(map(str, Path("../traces").iterdir())), time.process_time()
            model.write_text(algorithm.learn(empty_domain(reference), traces))
            found["learning_s"] = time.process_time() - started
        shares = problem_solving(str(model), reference, problems, seconds, show_progress=False)
    except Exception as error:  # A learner that crashes, or writes what cannot be read, has solved nothing.
        shares, found["error"] = {}, f"{type(error).__name__}: {error}"[:200]
    names = {"solved": "solving_ratio", "false": "false_plans_ratio", "timed_out": "timed_out"}
    counts = {name: round(shares.get(key, 0) * len(problems)) for name, key in names.items()}
    return {"problems": len(problems), **counts, **found}


def limit_cpu_time_alone() -> None:
    """Patch AMLGym's planner, so that only CPU time limits it, and not the clock, which depends on the load.

    Grounding gets a limit of CPU time too: a model learned from noise may take hours.
    """
    from unified_planning.engines import PDDLPlanner
    from up_fast_downward.fast_downward import FastDownwardMixin

    solve, command = PDDLPlanner.solve, FastDownwardMixin._base_cmd
    PDDLPlanner.solve = lambda planner, problem, timeout: solve(planner, problem)
    FastDownwardMixin._base_cmd = lambda *given: [*command(*given), "--translate-time-limit", _GROUNDING]


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The learners print a lot.
    from amlgym import benchmarks

    limit_cpu_time_alone()
    print(json.dumps(str(Path(benchmarks.__file__).parent)), file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        with contextlib.chdir(request.pop("folder")):
            print(json.dumps(score(**request)), file=answers, flush=True)


if __name__ == "__main__":
    serve()
