"""From words to a goal that has passed its checks."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from hwm.bridges.language.chat import BrokenOff, Chat
from hwm.bridges.language.prompts import CANNOT, goal_feedback, goal_prompt, said
from hwm.bridges.language.stated_goal import stated_goal
from hwm.errors import HwmError, InputError, NoPlan, PlannerFailed
from hwm.symbolic.goal_text import GoalText
from hwm.symbolic.logic import Formula, format_formula
from hwm.symbolic.syntax import counted
from hwm.symbolic.task import PddlTask

# The reply begins with the word, or has it alone on a line or after a colon.
_DECLINES = re.compile(
    rf"\A[\s`*\"']*{CANNOT}\b|(?:^|:)[ `*\"']*{CANNOT}[ `*\"'.]*$", re.IGNORECASE | re.MULTILINE
)
_HOLDS = "it is true already, so the robot would do nothing. If that is what was asked for, give it again"


def ask_for_goal(
    chat: Chat,
    task: PddlTask,
    words: str,
    check: Callable[[Formula], object],
    looks: Mapping[str, str],
    meanings: Mapping[str, str],
) -> Formula:
    """Ask the model for the goal that `words` mean, and tell it each fault, until a goal passes or tries run out.

    `check` raises what is wrong with a well-formed goal. `looks` describe objects, and `meanings` predicates.
    """
    text, doubted = GoalText(task), set[Formula]()
    predicates = [
        f"{form} ; {meanings[name]}" if name in meanings else form for name, form in text.predicates.items()
    ]
    messages = goal_prompt(task, predicates, looks, words)
    for attempt in range(1, chat.llm.tries + 1):
        try:
            reply = chat.ask("goal", messages, attempt)
        except BrokenOff as error:
            fault, is_impossible = f"{error.message}. Give one formula and no other text.", False
            chat.reject(fault)
            messages += [said("assistant", ""), goal_feedback(fault, words)]
            continue
        if _DECLINES.search(reply):
            chat.reject("the model declined")
            message = f"The language model says that this task has no goal for the words: {reply[:200]}"
            raise HwmError(f"{message}\n  Ask in terms of: {', '.join(text.predicates)}.", kind="no-goal")
        try:
            goal = text.read(stated_goal(reply, {*text.predicates, *task.objects}))
            # A weak model copies the start, which would pass every check and be reported as a success.
            if task.with_goal(goal).satisfied(task.init) and goal not in doubted and attempt < chat.llm.tries:
                doubted.add(goal)
                raise InputError(f"{format_formula(goal)}: {_HOLDS}")
            check(goal)
            return goal
        except InputError as error:
            fault, is_impossible = f"{error.message.rstrip('.')}. {error.hint or ''}".strip(), False
        except (NoPlan, PlannerFailed) as error:
            fault, is_impossible = str(error), isinstance(error, NoPlan)
        chat.reject(fault)
        messages += [said("assistant", reply), goal_feedback(fault, words)]
    message = (
        f"No goal passed the checks in {counted(chat.llm.tries, 'answer')}, so nothing was moved. The last: {fault}"
        "\n  Reword it with the task's own names, allow more with --llm-tries, or write the :goal yourself."
    )
    raise (NoPlan if is_impossible else HwmError)(message, kind="no-goal")
