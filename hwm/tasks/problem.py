"""A task with its binding and what is known of its scene: all of a run's input but the robot and the seed."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from hwm.errors import InputError
from hwm.files.toml_file import Source, choose, fold, read_toml
from hwm.geometry.catalog import SHAPES, ShapeBuilder
from hwm.robot.arm import Robot
from hwm.symbolic.reader import read_task
from hwm.symbolic.task import PddlTask
from hwm.tasks.binding_file import format_rule, read_rules
from hwm.tasks.catalogue import locate_problem
from hwm.tasks.guess import guess_rules
from hwm.tasks.native import NativeSimulator
from hwm.tasks.scene_file import SceneSpec, merge_scene
from hwm.tasks.tables import BindingFile, SceneFile
from hwm.world.binding import Binding
from hwm.world.hands import with_hands
from hwm.world.relations import RELATIONS, Relation

BINDING_FILE = "binding.toml"


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A loaded task: its PDDL, what its predicates mean, and its scene as the files have it."""

    name: str
    task: PddlTask
    binding: Binding
    spec: SceneSpec
    files: Mapping[str, Path]
    """The inputs that exist: "domain", "problem", "binding", "scene", and "mesh:OBJECT" for each model."""
    notes: tuple[str, ...] = ()
    """What hwm assumed, for the caller to print."""
    warnings: tuple[str, ...] = ()
    native: NativeSimulator | None = field(default=None, kw_only=True)
    """The simulator that it comes with, if it is not run in hwm's."""

    def for_robot(self, robot: Robot) -> Problem:
        """With its hands as this robot's. Raises an `InputError` if the binding names one that it lacks."""
        binding = with_hands(self.binding, list(robot.arms))
        for rule in binding.predicates if robot.arms else ():
            for hand in (f.hand for f in rule.meanings if f.hand[:1] not in ("", "?")):
                if hand not in binding.hands and rule.source is not None:
                    raise rule.source.error(f"the robot has no hand '{hand}'", choose(hand, robot.arms))
        return self if binding is self.binding else replace(self, binding=binding)

    def __repr__(self) -> str:
        return f"<Problem {self.name}: {len(self.task.objects)} objects>"


class Unbound(InputError):
    """The PDDL is sound, but no binding is given and none can be guessed."""

    task: PddlTask


def load_problem(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    binding: str | os.PathLike[str] | None = None,
    scene: str | os.PathLike[str] | None = None,
    shapes: Mapping[str, ShapeBuilder] | None = None,
    relations: Mapping[str, Relation] | None = None,
    needs_goal: bool = True,
) -> Problem:
    """Read a problem, by its two PDDL files or by a bundled name.

    The binding defaults to `binding.toml` beside the domain, else to a guess; the scene to `NAME.toml`
    beside the problem `NAME.pddl`. `shapes` and `relations` add to what those files may name.
    """
    domain_file, problem_file = locate_problem(domain, problem)
    task = read_task(domain_file, problem_file, needs_goal)
    files = {"domain": domain_file, "problem": problem_file}
    for kind, given, usual in (
        ("binding", binding, domain_file.with_name(BINDING_FILE)),
        ("scene", scene, problem_file.with_suffix(".toml")),
    ):
        if given is not None or usual.exists():
            files[kind] = usual if given is None else Path(given)

    nowhere = Source(problem_file, {})
    rules, rules_at = (
        read_toml(files["binding"], "binding", BindingFile)
        if "binding" in files
        else (BindingFile(), nowhere)
    )
    layout, layout_at = (
        read_toml(files["scene"], "scene", SceneFile) if "scene" in files else (SceneFile(), nowhere)
    )

    notes: list[str] = []
    warnings = list(task.warnings)
    for key, relation in (relations or {}).items():
        if not isinstance(relation, Relation):
            raise InputError(f"relations['{key}'] is no Relation.", hint="Give hwm.Relation(arity, test).")
    all_relations = {**RELATIONS, **{fold(name): value for name, value in (relations or {}).items()}}
    bound = read_rules(task, rules, rules_at, all_relations, layout.objects, warnings, layout.ground)
    if rules.predicates is None and not bound.actions:
        bound = replace(bound, predicates=guess_rules(task, layout.ground))
        notes.append(_announce(bound))
        if not _is_convincing(bound):
            raise _unrecognised(task, files)
    _check_held(bound)
    if not bound.predicates and not bound.actions:
        warnings.append(f"{files['binding']}: no predicate is bound, so the robot has nothing to do")
    elif notes and (symbolic := _unbound(bound)):
        warnings.append(f"with no binding, these are taken as purely symbolic: {', '.join(symbolic)}")

    all_shapes = {**SHAPES, **{fold(name): value for name, value in (shapes or {}).items()}}
    types = {name: (table, rules_at.at("types", name)) for name, table in rules.types.items()}
    spec = merge_scene(task, types, layout, layout_at, all_shapes, pressed_names(bound))
    warnings += spec.warnings
    files |= {f"mesh:{name}": entry.file for name, entry in spec.entries.items() if entry.file}
    bundled = problem is None or problem_file != Path(problem)
    name = task.name if problem_file.stem.lower() == "problem" else problem_file.stem
    name = f"{domain_file.parent.name}/{name}" if bundled else name
    return Problem(name, task, bound, spec, files, tuple(notes), tuple(warnings))


def pressed_names(binding: Binding) -> frozenset[str]:
    """The objects that the task uses as buttons."""
    events = [binding.event(action) for action in binding.task.ground_actions()] if binding.actions else []
    facts = (*binding.observable_facts, *events)
    return frozenset(fact.args[0] for fact in facts if fact and fact.relation in ("press", "pressed"))


def _announce(binding: Binding) -> str:
    lines = "".join(f"\n  {format_rule(rule)}" for rule in binding.predicates)
    return f"No predicates are bound by a {BINDING_FILE}, so hwm guessed:{lines}"


def _unbound(binding: Binding) -> list[str]:
    settled = binding.task.static_predicates | {rule.name for rule in binding.predicates}
    return [name for name in binding.task.predicates if name not in settled]


def _is_convincing(guess: Binding) -> bool:
    """It must know where things are: on each other, or on the table if nothing else is left open."""
    supports = {fact.args[1] for rule in guess.predicates for fact in rule.meanings if fact.relation == "on"}
    return bool(supports - {guess.ground} or (supports and not _unbound(guess)))


def _check_held(binding: Binding) -> None:
    task, atoms = binding.task, binding.task.init & binding.holdings.keys()
    if len(things := sorted({binding.holdings[atom] for atom in atoms})) > 1:
        raise InputError(
            f":init has {' and '.join(things)} in the hand at once, and a start has at most one thing held",
            file=task.problem_file,
            line=max(task.init_lines.get(atom, 0) for atom in atoms) or None,
            hint="Put all but one of them down.",
            objects=things,
        )


def _unrecognised(task: PddlTask, files: Mapping[str, Path]) -> InputError:
    message = "hwm cannot tell what this domain's predicates mean physically"
    if "binding" in files:
        hint = 'Add [predicates], with lines such as "(sits ?x ?y)" = "on ?x ?y".'
        return InputError(message, file=files["binding"], hint=hint)
    hint = (
        f"Run `hwm init {files['domain']} {files['problem']}` and fill in the {BINDING_FILE} that it writes."
    )
    unbound = Unbound(message, file=files["domain"], hint=hint)
    unbound.task = task
    return unbound
