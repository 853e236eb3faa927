"""How often a language model's goals are right, and its plans valid: alone, with feedback, and with repair."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field

from hwm.api.advised import AdvisedEpisode, run_advised, with_goal
from hwm.api.consulting import consulting
from hwm.api.loading import Task, load
from hwm.bench.tables import Record, markdown_table
from hwm.bridges.language.model import LanguageModel
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.lab.studies.harness import Study, rate
from hwm.symbolic.goal_text import GoalText
from hwm.symbolic.logic import conjuncts
from hwm.symbolic.planner import LLM
from hwm.symbolic.validation import validate

_TOKENS = 120  # Enough for every right answer. A small model that has lost its way goes on for ever.


@dataclass(frozen=True)
class _Request:
    """One goal in words to put to the language model, with the goal formula that counts as right."""

    number: int
    problem: str
    words: str
    goal: str
    seed: int
    llm: LanguageModel = field(repr=False)

    def __str__(self) -> str:
        return f"{self.number} {self.problem} seed {self.seed}"

    def labelled(self) -> Task:
        task = load(self.problem)
        return with_goal(task, GoalText(task.task).read(self.goal))


def run(study: Study, llm: str | None = None) -> str:
    if llm is None:
        raise InputError("This study needs a language model.", hint="Name its endpoint with --llm URL.")
    model = LanguageModel(llm, timeout=600, max_tokens=_TOKENS)
    tables = tomllib.loads((bundled_folder("assets") / "worded-goals.toml").read_text(encoding="utf-8"))
    listed = [(problem, *pair) for problem, table in tables.items() for pair in table.items()]
    requests = [
        _Request(number, problem, words, goal, study.first_seed, model)
        for number, (problem, words, goal) in enumerate(listed[: study.count], 1)
    ]
    goals, plans = study.each(_goals, requests), study.each(_plans, [r for r in requests if r.number % 4])
    rows = {
        "Goals right at the first answer": [each["right"] and each["goal_tries"] == 1 for each in goals],
        "Goals right, with feedback": [each["right"] for each in goals],
        "Goals that passed every check, but are not what was meant": [
            each["passed"] and not each["right"] for each in goals
        ],
        "Goals refused, so that nothing would move": [not each["passed"] for each in goals],
        "Plans valid from the model alone": [_by_model(each) and each["plan_tries"] == 1 for each in plans],
        "Plans valid with feedback": [_by_model(each) for each in plans],
        "Plans valid with repair": [each["passed"] for each in plans],
        "Steps of the final plans that the model wrote": [
            a == "model" for p in plans for a in p["plan_authors"]
        ],
    }
    table = markdown_table([{"Measure": name, "Share": rate(outcomes)} for name, outcomes in rows.items()])
    return f"{table}\n\nThe model: {goals[0]['model']}"


def _by_model(record: Record) -> bool:
    return record["passed"] and not record["repaired"]


def _goals(request: _Request) -> Record:
    """Ask for a request's goal. It is right if it has all of the label, and adds only what holds at the start."""
    labelled = request.labelled()
    outcome = _imagined(labelled, request, request.words, Settings(seed=request.seed))
    record, wanted, stated = (
        _record(outcome),
        conjuncts(labelled.task.goal),
        conjuncts(outcome.task.task.goal),
    )
    return record | {
        "right": record["passed"] and set(wanted) <= set(stated) <= {*wanted, *labelled.task.init}
    }


def _plans(request: _Request) -> Record:
    return _record(_imagined(request.labelled(), request, None, Settings(seed=request.seed, planner=LLM)))


def _imagined(task: Task, request: _Request, words: str | None, settings: Settings) -> AdvisedEpisode:
    with consulting(request.llm, words, settings.planner, None, lambda _: None) as advice:
        outcome = run_advised(task, settings, advice, lambda _: None, execute=False)
    if (failure := outcome.episode.failure) is not None and failure.kind.startswith("llm-"):
        raise failure  # A fault of the endpoint is no answer of the model's.
    return outcome


def _record(outcome: AdvisedEpisode) -> Record:
    episode, consulted = outcome.episode, outcome.consulted
    assert consulted is not None
    passed = episode.failure is None and not validate(outcome.task.task, episode.journal.plan)
    answers = [{key: each[key] for key in ("reply", "error", "seconds")} for each in consulted.exchanges]
    return {**consulted.summary, "passed": passed, "answers": answers}
