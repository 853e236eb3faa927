"""A language model's part in a run: the goal, the plan, or both. It imports no geometry."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from hwm.bridges.language.chat import Chat
from hwm.bridges.language.goals import ask_for_goal
from hwm.bridges.language.model import LanguageModel
from hwm.bridges.language.proposer import HWM, Answer, Proposer
from hwm.errors import InputError
from hwm.files.printing import printable
from hwm.records.consultation import Consulted
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import Formula, format_formula
from hwm.symbolic.planner import DEFAULT_ENGINE, LLM, SymbolicPlanner, planner_of
from hwm.symbolic.task import PddlTask, Plan


class Consultation:
    """Asks a language model for one run's goal or plans, and keeps track of who wrote each step."""

    def __init__(self, chat: Chat, words: str | None, planner: str | SymbolicPlanner, timeout: float) -> None:
        self._chat, self.words, self.tell = chat, words, chat.tell
        self.engine = DEFAULT_ENGINE if planner == LLM else planner
        """The planner that checks a goal, and completes a repair."""
        self._planner = planner_of(self.engine, timeout)
        self.proposer = Proposer(chat, self._planner) if planner == LLM else None
        self._goal: Formula | None = None
        self._following: Answer | None = None
        self._left: list[tuple[Action, str]] = []
        self.step_authors: list[str] = []

    def goal(
        self,
        task: PddlTask,
        check: Callable[[Formula], object],
        looks: Mapping[str, str] | None = None,
        meanings: Mapping[str, str] | None = None,
    ) -> Formula:
        """Ask for the goal that the user's words mean. The arguments are those of `ask_for_goal`."""
        assert self.words is not None
        self._goal = goal = ask_for_goal(self._chat, task, self.words, check, looks or {}, meanings or {})
        holds = task.with_goal(goal).satisfied(task.init)
        self.tell(f"Goal: {format_formula(goal)}{', which holds already' * holds}")
        return goal

    def plan(self, task: PddlTask) -> Plan:
        """Return a plan for the task, or for the goal in words.

        There is no scene, so only the logic is checked.
        """
        if self.words is not None:
            task = task.with_goal(self.goal(task, lambda goal: self._planner.solve(task.with_goal(goal))))
        return (self.proposer or self._planner).solve(task)

    def note_step(self, action: Action | None, ok: bool) -> None:
        """Add the author of an attempted step to `step_authors`, from the plan that is being followed."""
        if self.proposer is None:
            return
        if self.proposer.answers and (latest := self.proposer.answers[-1]) is not self._following:
            self._following, self._left = latest, list(zip(latest.plan, latest.authors, strict=True))
        # Steps may be done out of order, and one that was undone is done again.
        at = next((k for k, (step, _) in enumerate(self._left) if step == action), None)
        self.step_authors.append(HWM if at is None else self._left[at][1])
        if at is not None and ok:
            self._left.append(self._left.pop(at))

    def record(self, plan: Plan) -> Consulted:
        """Return the record for the run's files. `plan` is the run's first plan."""
        chat, proposer = self._chat, self.proposer
        answer = proposer and next((each for each in proposer.answers if each.plan == plan), None)
        summary = {
            "url": chat.llm.url,
            "model": chat.model,
            "words": self.words,
            "goal": None if self._goal is None else format_formula(self._goal),
            "goal_tries": sum(exchange["purpose"] == "goal" for exchange in chat.exchanges),
            "plan_tries": sum(exchange["purpose"] == "plan" for exchange in chat.exchanges),
            "plan_authors": list(answer.authors) if answer else [HWM] * len(plan) if proposer else None,
            "repaired": bool(answer and answer.repaired),
            "examples": [example.episode for example in proposer.examples] if proposer else [],
        }
        return Consulted(summary, self.step_authors if proposer else None, chat.exchanges)


def to_stderr(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def consults(llm: str | LanguageModel | None, words: str | None, planner: str | SymbolicPlanner) -> bool:
    return llm is not None or words is not None or planner == LLM


@contextlib.contextmanager
def consulting(
    llm: str | LanguageModel | None,
    words: str | None,
    planner: str | SymbolicPlanner,
    timeout: float | None,
    tell: Callable[[str], None] = to_stderr,
    planning: float = 60,
) -> Iterator[Consultation | None]:
    """Check the language-model options, and yield a `Consultation`, or None if no model is asked for.

    `timeout` bounds each request and each call of the planner, and `planning` the latter too, in [s].
    """
    if not consults(llm, words, planner):
        yield None
        return
    if llm is None:
        hint = "Name its endpoint, as in --llm http://127.0.0.1:8080/v1. hwm contacts none by itself."
        raise InputError(
            f"{'--planner llm' if words is None else '--goal'} needs a language model.", hint=hint
        )
    if words is None and planner != LLM:
        raise InputError(
            "The language model has nothing to do.", hint='Add --goal "words", or --planner llm.'
        )
    if words is not None and not (isinstance(words, str) and words.strip()):
        raise InputError(f"The goal cannot be {words!r:.80}.", hint="Say in words what the robot is to do.")
    model = llm if isinstance(llm, LanguageModel) else LanguageModel(llm)
    with contextlib.closing(
        Chat(replace(model, timeout=min(model.timeout, timeout or math.inf)), tell)
    ) as chat:
        words = words and words.encode(errors="replace").decode()
        yield Consultation(chat, words, planner, min(planning, timeout or math.inf))
