"""From traces to operators, each with its evidence, and to a list of what the traces leave open."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from hwm.symbolic.actions import Action
from hwm.symbolic.induction.effects import Explanation, explain
from hwm.symbolic.induction.invention import name_steps
from hwm.symbolic.induction.preconditions import Preconditions
from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.induction.traces import Place, SymbolicTrace, steps_of, without_echoes
from hwm.symbolic.logic import Formula, Not, Parameter, State, format_formula
from hwm.symbolic.syntax import counted

_LONGEST = 128  # Steps of one piece of a trace. The time goes with the longest one.
_FEW = 0.2
_VARIED = 5  # With fewer different situations than this, what they have in common may well be an accident.


@dataclass(frozen=True)
class Operator:
    """A learned action schema, with the counts of the steps that it was learned from."""

    name: str
    parameters: tuple[Parameter, ...]
    preconditions: tuple[Formula, ...]
    effects: tuple[Formula, ...]
    invented: bool
    steps: int
    """The number of steps in which it worked."""
    situations: int
    """How many of those differ in their state or their objects."""
    failed: int
    """The steps that were set aside, because they did not go as the others did."""

    @property
    def evidence(self) -> str:
        failures = f"; {self.failed} more failed" if self.failed else ""
        return f"{counted(self.steps, 'step')} in {counted(self.situations, 'situation')}{failures}"


@dataclass(frozen=True, eq=False)
class ActionModel:
    """All that was learned from some traces: the operators, and what the traces leave in doubt."""

    signature: Signature
    operators: tuple[Operator, ...]
    doubts: tuple[str, ...]
    """What the traces could not tell."""
    episodes: int
    steps: int
    misread: int
    """The number of readings of an atom that were judged to be wrong."""


def learn(given: Signature, whole: Sequence[SymbolicTrace]) -> ActionModel:
    """Learn the preconditions and effects of the `given` actions from traces, and invent any that have no name."""
    signature, traces = name_steps(
        given, [piece for trace in without_echoes(whole) for piece in trace.pieces(_LONGEST)]
    )
    explanation = explain(signature, traces)
    conditions = Preconditions(signature, traces, explanation.timelines)
    steps, states = dict(steps_of(traces)), conditions.states
    by_name: defaultdict[str, dict[Place, Action]] = defaultdict(dict)
    for place, action in steps.items():
        if action is not None:
            by_name[action.name][place] = action

    surprising, operators = {place for place, _ in explanation.timelines.surprises()}, []
    for name, parameters in signature.actions.items():
        own = sorted((not value, atom) for (of, atom), value in explanation.effects.items() if of == name)
        effects = tuple(Not(atom) if deleted else atom for deleted, atom in own)
        worked = _worked(by_name[name], explanation.failed, surprising, states)
        if effects and worked:
            situations = len({(action, states[n][at]) for (n, at), action in worked.items()})
            counts = len(worked), situations, len(by_name[name]) - len(worked)
            needs = conditions.of(name, worked, effects, invented := name not in given.actions)
            operators.append(Operator(name, parameters, needs, effects, invented, *counts))
    doubts = (
        *_left_out(signature, operators, steps.values()),
        *_accidents(operators),
        *_unexplained(signature, explanation, steps),
    )
    return ActionModel(
        signature, tuple(operators), doubts, len(whole), len(steps), explanation.timelines.misread
    )


def _worked(
    steps: Mapping[Place, Action],
    failed: Set[Place],
    surprising: Set[Place],
    states: Sequence[Sequence[State]],
) -> dict[Place, Action]:
    """Return the steps of one action that surely worked. Its preconditions are learned from those alone."""
    doubtful = steps.keys() & failed
    if doubtful:  # A step that had nothing to change may then have failed too.
        doubtful |= {(number, at) for number, at in steps if states[number][at] == states[number][at + 1]}
    # A few odd steps may well be of another action. Many show an effect that an operator cannot express.
    if len(odd := steps.keys() & surprising) <= _FEW * len(steps):
        doubtful |= odd
    return {place: action for place, action in steps.items() if place not in doubtful}


def _left_out(
    signature: Signature, operators: Sequence[Operator], steps: Collection[Action | None]
) -> Iterator[str]:
    """Yield a sentence for each action or kind of effect that the traces do not show."""
    counts = Counter(action and action.name for action in steps)
    missing = [name for name in signature.actions if all(name != each.name for each in operators)]
    if unseen := [name for name in missing if not counts[name]]:
        yield f"Never demonstrated by name, and so left out: {', '.join(unseen)}."
    for name in (name for name in missing if counts[name]):
        yield f"{name} is left out: in {counted(counts[name], 'step')} it showed no effect on its arguments."
    if counts[None]:
        yield f"{counted(counts[None], 'unnamed step')} changed nothing, or fit no operator."
    added = {effect[0] for each in operators for effect in each.effects if isinstance(effect, tuple)}
    deleted = {_predicate(effect) for each in operators for effect in each.effects if isinstance(effect, Not)}
    for names, how in ((added - deleted, "false"), (deleted - added, "true")):
        if names:
            yield f"No step showed how to make these {how}: {', '.join(sorted(names))}."


def _predicate(effect: Not) -> str:
    assert isinstance(effect.body, tuple)
    return effect.body[0]


def _accidents(operators: Sequence[Operator]) -> Iterator[str]:
    """Yield a sentence for each operator whose preconditions may be a coincidence of too few examples."""
    for each in operators:
        # What an action ends, it most likely needs.
        ended = {e.body if isinstance(e, Not) else Not(e) for e in each.effects}
        if each.situations < _VARIED and (idle := [p for p in each.preconditions if p not in ended]):
            yield (
                f"{each.name} was seen in only {counted(each.situations, 'situation')}, "
                f"so it may not need {', '.join(map(format_formula, idle))}."
            )


def _unexplained(
    signature: Signature, explanation: Explanation, steps: Mapping[Place, Action | None]
) -> Iterator[str]:
    """Yield a sentence for each kind of change that the learned effects do not account for."""
    found: defaultdict[tuple[str, str], set[Place]] = defaultdict(set)
    between = set()
    for place, atom in explanation.timelines.surprises():
        if (action := steps.get(place)) is None:
            between.add(place)
        else:
            lifted = min(signature.lifted(action, frozenset([atom])), default=None)
            what = f"'{atom[0]}' of other objects" if lifted is None else format_formula(lifted)
            found[action.name, what].add(place)
    for (name, what), places in sorted(found.items()):
        yield (
            f"In {counted(len(places), 'step')} of {name}, {what} did not go as the operator says: "
            "an accident, or an effect with a condition, which is not learned."
        )
    if between:
        yield f"The state changed between two steps, {counted(len(between), 'time')}."
