"""What a task does with each object, and where `:init` and the goal have it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from hwm.errors import InputError
from hwm.symbolic.logic import Atom, format_atom, literals
from hwm.tasks.problem import Problem, pressed_names
from hwm.tasks.scene_file import MAX_BODIES
from hwm.world.relations import NOT_OF_A_POSE, PLACES, RELATIONS, Fact
from hwm.world.scene import TABLE


@dataclass(frozen=True, eq=False)
class Roles:
    """How a task uses its objects, from which their default shapes, sizes and places follow."""

    names: tuple[str, ...]
    """Everything that gets a body, the table aside."""
    used: frozenset[str]
    """What the PDDL or the binding names; the rest are obstacles."""
    moved: frozenset[str]
    loads: Mapping[str, tuple[str, ...]]
    """For each support or container, all that may ever be on or in it."""
    containers: frozenset[str]
    opened: frozenset[str]
    pressed: frozenset[str]
    wider: tuple[tuple[str, str], ...]
    held: str | None
    start: Mapping[str, Fact]
    """The place of each object for which `:init` gives one."""
    goal: Mapping[str, Fact]
    spans: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each thing that lies on several others, at the start or in the goal, with those."""
    trays: frozenset[str] = frozenset()
    """What is moved, and may carry several things side by side."""
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each object that things may be `at`, those things: the ones of the start and the goal, if there are any."""
    ground: str = TABLE
    areas: frozenset[str] = frozenset()
    """What the base may be in."""
    stops: frozenset[str] = frozenset()
    """What the base may be near."""

    def beneath(self, places: Mapping[str, Fact], name: str) -> list[str]:
        """An object and what carries it, down to the one that stands on the ground."""
        chain = [name]
        while (fact := places.get(chain[-1])) and fact.args[1] not in (self.ground, *chain):
            chain.append(fact.args[1])
        return chain

    def on(self, places: Mapping[str, Fact], support: str) -> list[str]:
        return [name for name, fact in places.items() if fact.args[1] == support]


def find_roles(problem: Problem) -> Roles:
    task, binding = problem.task, problem.binding
    facts, ground = binding.observable_facts, binding.ground
    events = [binding.event(action) for action in task.ground_actions()] if binding.actions else []
    related = {name for fact in (*facts, *events) if fact for name in fact.args}
    keys = {name: entry.keys for name, entry in problem.spec.entries.items()}
    related.update([whole for name in related & keys.keys() if (whole := keys[name].part_of)])
    anchors = {each.relative_to or each.part_of for each in keys.values()}
    nowhere = _bodiless(problem)
    names = [
        name
        for name, entry in problem.spec.entries.items()
        if name in related - nowhere or name in anchors or "" in entry.sources or entry.keys.part_of
    ]
    facts = tuple(fact for fact in facts if all(name in (ground, *names) for name in fact.args))
    if len(names) > MAX_BODIES:
        message = f"the task has {len(names)} physical objects, over the limit of {MAX_BODIES}"
        raise InputError(message, file=task.problem_file, hint="Split it into smaller problems.")

    initial = _grounded(fact for atom in sorted(task.init) for fact in binding.meanings(atom))
    wanted = _grounded(goal_facts(problem))
    places = [fact for fact in facts if fact.relation in PLACES and fact.args[0] != ground]
    # A domain that lets everything be in everything says nothing of what is a container.
    given = {fact.args[1] for fact in (*initial, *wanted) if fact.relation == "in"}
    mutual = {f.args[1] for f in places if f.relation == "in" and f._replace(args=f.args[::-1]) in places}
    places = [fact for fact in places if fact.relation != "in" or fact.args[1] not in mutual - given]
    places += [f._replace(relation="on") for f in facts if f.relation == "above" and f.args[1] != ground]
    loads: dict[str, list[str]] = {}
    for fact in places:
        loads.setdefault(fact.args[1], []).append(fact.args[0])
    # Standing on the table from start to end is no reason to be movable.
    moved = {fact.args[0] for fact in places if fact.args[1] != ground or fact not in initial}
    moved.update(fact.args[0] for fact in facts if fact.relation == "holding")
    moved.update(
        fact.args[0] for fact in wanted if fact.args and fact.relation not in (*NOT_OF_A_POSE, *PLACES)
    )
    spans = (*_spans(initial, ground), *_spans(wanted, ground))
    held = next((fact.args[0] for fact in initial if fact.relation == "holding"), None)
    start = _places([fact for fact in initial if fact.args[:1] != (held,)], moved, ground)
    sizes = [fact.args for fact in initial if fact.relation == "wider"]
    targets = _targets(problem, facts) | _targets(problem, [*initial, *wanted])
    # What a pose is given relative to is what the thing there goes on or into.
    used = related.union(task.objects, filter(None, (keys[name].relative_to for name in targets)))
    roles = Roles(
        names=tuple(names),
        used=frozenset(used.union(name for name in names if keys[name].part_of in used)),
        moved=frozenset(moved),
        loads={name: tuple(things) for name, things in loads.items()},
        containers=frozenset(fact.args[1] for fact in places if fact.relation == "in"),
        opened=frozenset(
            f.args[0] for f in (*facts, *events) if f and f.relation in ("open", "closed", "close")
        ),
        pressed=pressed_names(binding),
        wider=tuple((a, b) for a, b in sizes if a != b and a in names and b in names),
        held=held,
        trays=frozenset(
            name
            for name, things in loads.items()
            if name in moved and len(things) > 1 and Fact("clear", (name,)) not in facts
            if name not in things and not any(thing in loads for thing in things)
        ),
        start=start,
        goal=_places(wanted, moved, ground),
        spans=spans,
        targets=targets,
        ground=ground,
        areas=frozenset(fact.args[0] for fact in facts if fact.relation == "base-in"),
        stops=frozenset(fact.args[0] for fact in facts if fact.relation == "base-near"),
    )
    _check_start(problem, roles)
    return roles


def goal_facts(problem: Problem) -> list[Fact]:
    """The physical facts that the goal needs in every case."""
    meanings = ((problem.binding.meanings(atom), value) for atom, value in problem.task.goal_literals)
    # That a list does not hold says nothing of any one fact in it.
    return [
        f._replace(negated=f.negated == value)
        for facts, value in meanings
        if value or not facts[1:]
        for f in facts
    ]


def cycle_in(edges: Iterable[tuple[str, ...]]) -> list[str]:
    """Names that lead round to the first again, which is repeated at the end; empty if there are none."""
    graph: TopologicalSorter[str] = TopologicalSorter()
    for first, second in edges:
        graph.add(second, first)
    try:
        graph.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def init_error(
    problem: Problem, atom: Atom | None, message: str, hint: str, objects: Iterable[str]
) -> InputError:
    """An error at an atom's line in the problem file, or at the start of `:init` if it is not there."""
    lines = problem.task.init_lines
    line = lines.get(atom or ()) or min(lines.values(), default=None)
    return InputError(message, file=problem.task.problem_file, line=line, hint=hint, objects=objects)


def atom_of(problem: Problem, fact: Fact) -> Atom | None:
    """The atom of `:init` that says so."""
    return next((atom for atom in sorted(problem.task.init) if fact in problem.binding.meanings(atom)), None)


def _bodiless(problem: Problem) -> set[str]:
    """Objects that an untyped domain could put on the table, and that no bound fact and no file places."""
    binding, task = problem.binding, problem.task
    stated = binding.facts(task.init).union(
        *(binding.meanings(a) for g in task.ground_goals for a, _ in literals(g))
    )
    placeable = {
        f.args[0] for f in binding.observable_facts if f.relation == "on" and f.args[1] == binding.ground
    }
    untyped = {
        x for x in placeable if task.objects.get(x) == "object" and not problem.spec.entries[x].sources
    }
    return untyped - {name for fact in stated for name in fact.args}


def _grounded(facts: Iterable[Fact]) -> list[Fact]:
    """The true ones. What is above something, and on nothing else, is taken to be on that."""
    true = [fact for fact in facts if not fact.negated]
    placed = {fact.args[0] for fact in true if fact.relation in PLACES}
    over = [fact for fact in true if fact.relation == "above" and fact.args[0] not in placed]
    return true + [f._replace(relation="on") for f in over if sum(o.args[1] == f.args[1] for o in over) == 1]


def _places(facts: Iterable[Fact], moved: set[str], ground: str) -> dict[str, Fact]:
    """One place for each object. In a bowl says more than in the tray that the bowl is in."""
    found = [fact for fact in facts if fact.relation in PLACES and fact.args[0] != ground]
    found.sort(key=lambda fact: (fact.args[1] != ground, fact.args[1] in moved))
    return {fact.args[0]: fact for fact in found}


def _targets(problem: Problem, facts: Iterable[Fact]) -> dict[str, tuple[str, ...]]:
    things: dict[str, list[str]] = {}
    for fact in facts:
        is_own = problem.binding.relations[fact.relation] is RELATIONS["at"]
        if is_own and problem.binding.ground not in fact.args and fact.args[0] != fact.args[1]:
            things.setdefault(fact.args[1], []).append(fact.args[0])
    return {name: tuple(own) for name, own in things.items()}


def _spans(facts: Iterable[Fact], ground: str) -> list[tuple[str, tuple[str, ...]]]:
    supports: dict[str, dict[str, None]] = {}
    for fact in facts:
        if fact.relation == "on" and fact.args[1] != ground:
            supports.setdefault(fact.args[0], {})[fact.args[1]] = None
    return [(name, tuple(under)) for name, under in supports.items() if len(under) > 1]


def _check_start(problem: Problem, roles: Roles) -> None:
    if ring := cycle_in(fact.args for fact in roles.start.values()):
        atoms = [atom_of(problem, roles.start[name]) or () for name in ring[:-1]]
        message = f":init stacks things in a cycle, which no scene can: {' '.join(map(format_atom, atoms))}"
        raise init_error(problem, atoms[0], message, "One of them must stand on something else.", ring[:-1])
    if ring := cycle_in(roles.wider):
        atom = atom_of(problem, Fact("wider", tuple(ring[:2])))
        message = f":init orders sizes in a cycle: {' is wider than '.join(ring)}"
        raise init_error(problem, atom, message, "Remove one of these facts.", ring[:-1])
