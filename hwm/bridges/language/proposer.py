"""A planner that lets a language model propose, tells it the first error, and at last repairs."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field

from hwm.bridges.language.chat import BrokenOff, Chat, Message
from hwm.bridges.language.prompts import plan_feedback, plan_prompt, said
from hwm.bridges.language.stated_plan import stated_plan
from hwm.errors import InputError
from hwm.symbolic.obstructions import ObstructedTask, Obstruction, advance
from hwm.symbolic.planner import Example, SymbolicPlanner
from hwm.symbolic.repair import repair
from hwm.symbolic.shortening import eliminate
from hwm.symbolic.space import Space
from hwm.symbolic.syntax import counted
from hwm.symbolic.task import PddlTask, Plan
from hwm.symbolic.validation import PlanError, validate

MODEL, HWM = "model", "hwm"


@dataclass(frozen=True)
class Answer:
    """A plan that the `Proposer` returned, with who wrote each step and how many tries it took."""

    plan: Plan
    authors: tuple[str, ...]
    """Of each step: `MODEL` or `HWM`."""
    tries: int
    repaired: bool


@dataclass(eq=False)
class _Dialogue:
    """The conversation about one start and goal.

    It goes on when geometry rules out a plan whose logic was sound.
    """

    task: PddlTask
    messages: list[Message]
    proposals: list[Plan] = field(default_factory=list)
    is_open: bool = False
    """Whether the last proposal still stands."""


class Proposer:
    """A `SymbolicPlanner` that asks a language model, and repairs its best plan once the tries are used up.

    `planner` is asked only for what a repair cannot do by small edits.
    """

    def __init__(self, chat: Chat, planner: SymbolicPlanner) -> None:
        self._chat, self._planner = chat, planner
        self._dialogue: _Dialogue | None = None
        self.examples: Sequence[Example] = ()
        self.answers: list[Answer] = []

    def study(self, examples: Sequence[Example]) -> None:
        self.examples = examples

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        if task.satisfied(task.init):
            return ()
        if self._dialogue is None or self._dialogue.task != task:
            self._dialogue = _Dialogue(task, plan_prompt(task, self.examples))
        dialogue = self._dialogue
        while dialogue.is_open or len(dialogue.proposals) < self._chat.llm.tries:
            if not dialogue.is_open:
                self._ask(dialogue)
            elif error := _first_error(task, plan := dialogue.proposals[-1], obstructions):
                self._reject(dialogue, f"step {error.step}, {error.kind}: {error.message}")
            else:
                self.answers.append(Answer(plan, (MODEL,) * len(plan), len(dialogue.proposals), False))
                return plan
        self.answers.append(self._repaired(task, dialogue.proposals, obstructions))
        return self.answers[-1].plan

    def _ask(self, dialogue: _Dialogue) -> None:
        try:
            reply = self._chat.ask("plan", dialogue.messages, len(dialogue.proposals) + 1)
        except BrokenOff as error:
            dialogue.messages.append(said("assistant", ""))
            dialogue.proposals.append(())
            self._reject(dialogue, f"{error.message}. Give the steps and no other text.")
            return
        dialogue.messages.append(said("assistant", reply))
        try:
            dialogue.proposals.append(stated_plan(reply))
            dialogue.is_open = True
        except InputError as error:
            dialogue.proposals.append(())
            self._reject(dialogue, f"{error.message}. Write each step as (action object object).")

    def _reject(self, dialogue: _Dialogue, fault: str) -> None:
        self._chat.reject(fault)
        dialogue.messages.append(plan_feedback(fault))
        dialogue.is_open = False

    def _repaired(
        self, task: PddlTask, proposals: Sequence[Plan], obstructions: Sequence[Obstruction]
    ) -> Answer:
        """Repair the proposal that got farthest before its first error, and of several such the latest."""

        def progress(plan: Plan) -> tuple[int, bool]:
            error = _first_error(task, plan, obstructions)
            return error.step if error else len(plan) + 1, bool(plan)

        best = max(reversed(proposals), key=progress)
        mended = repair(task, best, self._planner, obstructions)
        if mended is None:
            mended = self._planner.solve(task, obstructions)  # It says why there is no plan.
        # A repair keeps all that it can, even the steps of a model that went round in circles.
        space = Space(ObstructedTask(task, obstructions))
        plan = tuple(step.action for step in eliminate(space, [space.operators[action] for action in mended]))
        authors = [HWM] * len(plan)
        for _, start, size in difflib.SequenceMatcher(None, best, plan, autojunk=False).get_matching_blocks():
            authors[start : start + size] = [MODEL] * size
        self._chat.tell(
            f"hwm repaired the plan: {authors.count(MODEL)} of its {counted(len(plan), 'step')} by the model."
        )
        return Answer(plan, tuple(authors), len(proposals), True)


def _first_error(task: PddlTask, plan: Plan, obstructions: Sequence[Obstruction]) -> PlanError | None:
    errors = validate(task, plan)
    for step, action in enumerate(plan[: errors[0].step - 1] if errors else plan, 1):
        for each in (each for each in obstructions if each.active and action in each.blocked):
            return PlanError(step, "geometry", f"{action} is ruled out: {each.reason or 'it failed before'}")
        obstructions = advance(obstructions, action)
    return errors[0] if errors else None
