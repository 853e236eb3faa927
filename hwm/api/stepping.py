"""`hwm.start`: the loop of `hwm.run`, one call at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Self

from hwm.api.advised import AdvisedEpisode
from hwm.api.kernels import announced_compilation
from hwm.api.keywords import settings_from
from hwm.api.loading import Task, as_task
from hwm.api.running import pass_on_warnings
from hwm.episode.episode import LiveEpisode
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError
from hwm.planning.agenda import actions_of
from hwm.records.displays import CameraPictures, Way, Ways, scene_html
from hwm.records.plan import Plan
from hwm.records.result import Result
from hwm.records.summary import describe_step
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import format_atom
from hwm.symbolic.plan_file import parse_plan
from hwm.symbolic.validation import validate


def start(task: Task | str, seed: int = 0, **settings: Any) -> OpenEpisode:
    """Lay out the scene of `run(task, seed)`, and take a first look. Takes the settings of `run`.

    Use it in a `with` block, or call `close`.
    """
    chosen = settings_from({"seed": seed, **settings})
    if chosen.open_loop:
        raise InputError("An open loop cannot be stepped through.", hint="Leave it out, or use hwm.run.")
    with announced_compilation():
        return OpenEpisode(as_task(task), chosen)


class OpenEpisode:
    """An episode that you drive one action at a time, as `hwm.start` returns it.

    An action may be one of its plan or any other of the task, as an `Action` or as text.
    """

    def __init__(self, task: Task, settings: Settings) -> None:
        with contextlib.ExitStack() as stack:
            self._task, self._live = task, LiveEpisode(task, settings, pass_on_warnings)
            stack.callback(self._live.close)
            self._live.agent.survey()
            self._close = stack.pop_all().close
        self._result: Result | None = None
        self._is_open, self._has_planned = True, False

    def plan(self) -> Plan:
        """The steps that remain. Nothing moves. Raises `NoPlan`."""
        with self._using() as live:
            if not self._has_planned and not live.episode.journal.attempts:
                try:
                    live.prepare()
                except HwmError as error:
                    live.episode.failure = error
                    raise
                self._has_planned = True
            if live.episode.failure is not None:
                raise live.episode.failure
            return Plan(actions_of(live.agent.agenda))

    def imagine(self, action: Action | str, most: int = 3) -> Ways:
        """Up to `most` checked ways to do an action now, each with its forecast. Nothing moves."""
        with self._using() as live:
            chosen = self._applicable(action)
            ways = live.agent.ways(chosen, most)
            return Ways(Way.of(live.told, str(chosen), motion_plans) for motion_plans in ways)

    def execute(self, action: Action | str) -> dict[str, Any]:
        """Try an action, and look again. Returns the step as `result.steps` has it; after a failed one, `plan` anew.

        An action whose preconditions are not believed to hold raises `HwmError`, and nothing moves.
        """
        with self._using() as live:
            chosen, attempts = self._applicable(action), live.episode.journal.attempts
            count, live.episode.failure = len(attempts), None
            live.execute(chosen)
            own = [attempt for attempt in attempts[count:] if attempt.subgoal.action == chosen]
            if not own:
                raise live.episode.failure or HwmError("The environment ended the episode.", kind="ended")
            return describe_step(own[-1])

    def observe(self) -> CameraPictures:
        """What the robot feels and its cameras see."""
        with self._using() as live:
            seen = live.arena.observe()
            return CameraPictures(seen.senses, seen.views, seen.names)

    def facts(self) -> frozenset[str]:
        """The atoms that the agent believes to hold, as "(on a b)"."""
        return frozenset(map(format_atom, self._live.agent.facts))

    def result(self) -> Result:
        """End the episode, and have it judged."""
        if self._result is None:
            with self._using() as live, contextlib.closing(self):
                live.judge()
                self._result = AdvisedEpisode(self._task, live.finish()).result()
        return self._result

    def close(self) -> None:
        self._is_open = False
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.closing(self):
            if kind is None and self._is_open:  # So that the result can be asked for after the block.
                self.result()

    def __repr__(self) -> str:
        steps = len(self._live.episode.journal.attempts)
        return f"<OpenEpisode {self._task.name}: {steps} steps done{', ended' * (not self._is_open)}>"

    def _repr_html_(self) -> str:
        live = self._live
        rows = [("Believed", sorted(self.facts())), ("To do", list(map(str, actions_of(live.agent.agenda))))]
        state = live.arena.world.truth() if self._is_open else live.episode.final
        return scene_html(live.episode, state, rows)

    @contextlib.contextmanager
    def _using(self) -> Iterator[LiveEpisode]:
        if not self._is_open:
            raise InputError("This episode has ended.", hint="Begin another with hwm.start.")
        with announced_compilation():
            yield self._live

    def _applicable(self, action: Action | str) -> Action:
        steps = parse_plan(str(action))
        if len(steps) != 1:
            raise InputError(f"{action!r:.80} is not one action.", hint='Give one, as "(stack a b)".')
        error = next(iter(validate(self._task.task.with_init(self._live.agent.facts), steps)), None)
        if error is not None and error.kind == "precondition":
            raise HwmError(f"{error.message}, so nothing was moved.", kind=error.kind, objects=error.objects)
        if error is not None and error.step == 1:
            raise InputError(error.message)
        return steps[0]
