"""Refusing a domain that counts on more hands than the robot has."""

from __future__ import annotations

from collections import deque

from hwm.errors import InputError
from hwm.symbolic.task import Action, State, Task
from hwm.world.binding import Binding
from hwm.world.relations import Fact

# A second hand shows within a few steps, so the search stops long before it could be felt.
_TESTS = 30_000


def check_one_hand(binding: Binding) -> None:
    """Raise an `InputError` if a short search from `:init` finds two things held at once."""
    task = binding.task
    if not any(fact.relation == "holding" for rule in binding.predicates for fact in rule.meanings):
        return
    holding = {
        a: f.args[0]
        for a, facts in binding.observable.items()
        for f in facts
        if f.relation == "holding" and not f.negated
    }

    def held(state: State) -> list[str]:
        return sorted({holding[atom] for atom in state if atom in holding})

    if len(things := held(task.init)) > 1:
        line = max(task.init_lines.get(atom, 0) for atom in task.init if atom in holding)
        raise InputError(
            f":init has {' and '.join(things)} in the hand at once, and the robot has one hand",
            file=task.problem_file,
            line=line or None,
            hint="Put all but one of them down.",
            objects=things,
        )
    if things and Fact("hand-empty") in binding.facts(task.init):
        return  # The fault lies with :init, and laying it out will say so.
    actions = task.ground_actions()
    queue: deque[tuple[State, tuple[Action, ...]]] = deque([(task.init, ())])
    seen = {task.init}
    for _ in range(min(60, 3 + _TESTS // (1 + len(actions)))):
        if not queue:
            return
        state, path = queue.popleft()
        busy = bool(held(state))
        for action, effects in actions.items():
            if not effects.applicable(state) or (after := effects.apply(state)) in seen:
                continue
            seen.add(after)
            things = held(after)
            if len(things) > 1:
                raise _two_hands(task, (*path, action), things)
            # A state just after a grasp is the likeliest to allow another.
            (queue.appendleft if things and not busy else queue.append)((after, (*path, action)))


def _two_hands(task: Task, path: tuple[Action, ...], things: list[str]) -> InputError:
    steps, both = " ".join(map(str, path)), " and ".join(things)
    return InputError(
        f"one hand cannot execute this domain: after {steps} it holds {both} at once",
        file=task.domain_file,
        hint="The robot has one gripper. Declare only one, and let picking up need it to be empty.",
        objects=things,
    )
