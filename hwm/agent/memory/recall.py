"""One episode's use of memory: recalling a plan and its constraints, checking them, and recording the outcome."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hwm.agent.agent import Agent
from hwm.agent.memory.examples import similar_episodes
from hwm.agent.memory.matching import Setting, match, same_arrangement
from hwm.agent.memory.patterns import motion_of
from hwm.agent.memory.store import Memory, Record
from hwm.errors import NoPlan
from hwm.planning.agenda import Agenda
from hwm.symbolic.actions import Action
from hwm.symbolic.editing import fewest_edits
from hwm.symbolic.obstructions import ObstructedTask, Obstruction
from hwm.symbolic.planner import SymbolicPlanner, pupil_of
from hwm.symbolic.shortening import eliminate
from hwm.symbolic.space import Space
from hwm.symbolic.task import PddlTask, Plan
from hwm.world.scene import Scene, shaped

_CONSIDERED = 6  # Episodes of a task among which the most alike is sought.
_EXPANSIONS = 2000  # For mending a recalled plan; with more, the planner would be the quicker.
_ACTION_SETS = ("blocked", "cleared_by", "restored_by")


@dataclass(frozen=True)
class Recollection:
    """What an earlier episode of the task has to offer, under the present names."""

    episode: int
    plan: Plan | None
    """None unless it succeeded."""
    constraints: Mapping[Obstruction, tuple[str, ...]]
    """Those that passed their check, each with the objects that it is about."""


@dataclass(frozen=True)
class _Adapter:
    """A planner that starts from a recalled plan, and drops the detours that nothing calls for any more."""

    plan: Plan
    planner: SymbolicPlanner

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        space = Space(ObstructedTask(task, obstructions))
        path = [space.operators[action] for action in self.plan if action in space.operators]
        space.index_by(space.states(path))
        edited = fewest_edits(space, space.start, path, space.goal.passes, _EXPANSIONS + len(path))
        if edited is None:
            return self.planner.solve(task, obstructions)
        return tuple(operator.action for operator in eliminate(space, edited))


class Experience:
    """Connects one episode's agent to the memory: it recalls before planning, and records afterwards."""

    def __init__(self, memory: Memory, task: PddlTask, scene: Scene, agent: Agent) -> None:
        self._memory, self._scene, self._agent = memory, scene, agent
        self._setting = Setting.of(task, scene, agent.survey())
        self._constraints: dict[Obstruction, tuple[str, ...]] = {}
        self.recalled: Recollection | None = None

    def prepare(self, planner: SymbolicPlanner) -> Agenda:
        """Call `Agent.prepare` with a recalled plan and obstructions, if any.

        Such a plan is refined like any other.
        """
        recalled = recall(self._memory, self._setting)
        if (pupil := pupil_of(planner)) is not None:  # It is shown earlier plans, and then writes its own.
            pupil.study(similar_episodes(self._memory, self._setting))
            recalled = replace(recalled, plan=None) if recalled and recalled.constraints else None
        self.recalled = recalled
        known = {} if recalled is None else recalled.constraints
        adapter = None if recalled is None or recalled.plan is None else _Adapter(recalled.plan, planner)
        try:
            agenda = self._agent.prepare(obstructions=list(known), planner=adapter)
        except NoPlan:
            if not known and adapter is None:
                raise
            self.recalled, known = None, {}  # Memory must never be why a task has no plan.
            agenda = self._agent.prepare()
        blockages = self._agent.deliberator.blockages
        for obstruction in self._agent.obstructions:
            about = {n for b in blockages if b.subgoal.action in obstruction.blocked for n in b.objects}
            about &= self._setting.things.keys()
            self._constraints[obstruction] = known.get(obstruction) or tuple(sorted(about))
        return agenda

    def record(self, name: str, seed: int, success: bool, failure: str | None) -> None:
        """Add the finished episode to the memory, with its plan, its obstructions and each motion's outcome."""
        journal = self._agent.journal
        episode = {
            "task": name,
            "signature": self._setting.signature,
            "seed": seed,
            "success": success,
            "failure": failure,
            "setting": self._setting.to_record(),
            "plan": _listed(journal.plan),
            "constraints": [
                {key: _listed(sorted(getattr(o, key))) for key in _ACTION_SETS}
                | {"active": bool(o.active), "about": about}
                for o, about in self._constraints.items()
            ],
        }
        motions, scene = [], shaped(self._scene, self._agent.belief)
        for attempt in journal.attempts:
            for effort in attempt.efforts:
                motion, thing = motion_of(scene, effort.motion_plan.move, effort.motion_plan.candidate)
                keyframes = [
                    [
                        round(float(v), 4)
                        for v in (*segment.keyframe.gripper.as_array(), segment.keyframe.opening)
                    ]
                    for segment in effort.motion_plan.segments
                ]
                # That the subject was moved by something else says nothing about the motion.
                trouble = None if effort.trouble == "moved" else effort.trouble
                motions.append(
                    {"action": str(attempt.subgoal), "motion": motion, "thing": thing}
                    | {"trouble": trouble, "keyframes": keyframes}
                )
        self._memory.add(episode, motions)


def recall(memory: Memory, setting: Setting) -> Recollection | None:
    """Return what the most similar stored episode of this task offers, or None. Successes are preferred."""
    found = []
    for record in memory.like(setting.signature, _CONSIDERED):
        try:
            old = Setting.from_record(record["setting"])
            if (matched := match(old, setting)) is not None:
                rank = not record["success"], round(matched.mismatch, 3)
                found.append((rank, _recollection(record, old, setting, matched.names)))
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            continue  # A row that was edited by hand is passed over.
    return min(found, key=lambda each: each[0])[1] if found else None


def _recollection(record: Record, old: Setting, new: Setting, names: Mapping[str, str]) -> Recollection:
    def renamed(steps: Iterable[Sequence[str]]) -> Plan:
        return tuple(Action(str(step[0]), tuple(names[arg] for arg in step[1:])) for step in steps)

    constraints = {}
    for stored in record["constraints"]:
        blocked, cleared_by, restored_by = (frozenset(renamed(stored[key])) for key in _ACTION_SETS)
        about = stored["about"]
        # What no neighbour explains, or nothing can clear, may be a matter of the robot's reach.
        if about and same_arrangement(old, new, names, about, anchored=len(about) < 2 or not cleared_by):
            obstruction = Obstruction(blocked, cleared_by, restored_by, stored["active"])
            constraints[obstruction] = tuple(names[name] for name in about)
    plan = renamed(record["plan"]) if record["success"] else None
    return Recollection(record["id"], plan, constraints)


def _listed(actions: Iterable[Action]) -> list[Any]:
    return [[action.name, *action.args] for action in actions]
