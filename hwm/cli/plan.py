"""The commands that need no geometry, and so start at once: `plan` and `list`."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from hwm.bridges.language.model import LanguageModel
from hwm.bridges.libero.suites import STEP_LIMITS
from hwm.cli.language import GoalOption, with_language_model
from hwm.cli.options import DomainArgument, JsonOption, ProblemArgument
from hwm.cli.output import complain, print_json, say, tell, warn
from hwm.episode.settings import Settings
from hwm.errors import NoPlan, PlannerFailed

if TYPE_CHECKING:
    from hwm.symbolic.task import PddlTask


@with_language_model
def plan(
    llm: LanguageModel | None,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    planner: Annotated[
        str,
        typer.Option("--planner", metavar="NAME", help="A unified-planning engine, llm, or module:object."),
    ] = str(Settings.planner),
    timeout: Annotated[
        float, typer.Option("--timeout", metavar="S", help="For reading and planning together.")
    ] = 60,
    goal: GoalOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the symbolic plan alone. Needs no binding."""
    from hwm.api.planning import read_and_plan
    from hwm.api.sources import symbolic_task_from
    from hwm.records.summary import describe_failure

    def read() -> PddlTask:
        task = symbolic_task_from(domain, problem, needs_goal=goal is None)
        for warning in task.warnings:
            warn(warning)
        return task

    try:
        task, found, advice = read_and_plan(read, planner, timeout, goal, llm, tell)
    except (NoPlan, PlannerFailed) as error:
        complain(str(error))
        if as_json:
            print_json({"plan": None, "failure": describe_failure(error)})
        raise typer.Exit(error.exit_code) from None
    steps, language = list(map(str, found)), advice.record(found).summary if advice else {}
    costs = [effects.cost for effects in map(task.effects, found) if effects]
    priced = any(schema.costs for schema in task.schemas.values())
    if as_json:
        prices = {"costs": costs, "cost": sum(costs)} if priced else {}
        print_json({"plan": steps, **prices, **({"language": language} if language else {})})
    elif steps:
        for step, cost, author in zip_longest(steps, costs, language.get("plan_authors") or ()):
            notes = [f"cost {cost:.10g}"] * priced + [f"by {author}"] * bool(author)
            say(f"{step}  ; {', '.join(notes)}" if notes else step)
        if priced:
            say(f"; total cost {sum(costs):.10g}")
    else:
        tell("The goal holds at the start, so the plan is empty.")


def list_bundled(as_json: JsonOption = False) -> None:
    """List the bundled problems, suites and robots."""
    from hwm.bench.suites import named_suites
    from hwm.files.bundled import bundled_folder
    from hwm.tasks.catalogue import bundled_problems

    domains, suites = bundled_problems(), named_suites()
    robots = sorted(file.stem for file in bundled_folder("assets").glob("robots/*.toml"))
    if as_json:
        problems = [f"{domain}/{title}" for domain, titles in domains.items() for title in titles]
        print_json({"problems": problems, "domains": domains, "suites": suites, "robots": robots})
        return
    say("Problems, for `hwm run NAME`", "bold")
    for domain, titles in domains.items():
        for start in range(0, len(titles), 3):
            say(
                "  "
                + "".join(f"{domain}/{title}  ".ljust(26) for title in titles[start : start + 3]).rstrip()
            )
    say("\nSuites, for `hwm bench NAME`; a domain or a problem is one too", "bold")
    for name, members in suites.items():
        say(f"  {name:<12} {'  '.join(members)}")
    say(f"  {'  '.join(STEP_LIMITS)}  (after `make libero`)")
    say("  kinder  (after `make kinder`)")
    say("\nRobots, for --robot", "bold")
    say("  " + "  ".join(robots))
