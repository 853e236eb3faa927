"""What a task's predicates mean physically, and how a symbolic state is held against a physical one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hwm.files.toml_file import Source
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import Atom, State, literals
from hwm.symbolic.task import PddlTask
from hwm.world.relations import LOCATING, OF_A_HAND, RELATIONS, Fact, Relation, holds
from hwm.world.scene import TABLE, Scene, WorldState


@dataclass(frozen=True)
class Rule:
    """One line of a binding, such as `"(at ?x ?l - shelf)" = "on ?x ?l"`."""

    name: str
    """The predicate, or the action."""
    parameters: tuple[str, ...]
    """Variables (`?x`), or object names that must match."""
    types: tuple[str | None, ...]
    meanings: tuple[Fact, ...]
    """All of them must hold. Their arguments are variables or the names of bodies."""
    source: Source | None = field(default=None, compare=False, repr=False)

    def match(self, task: PddlTask, name: str, args: tuple[str, ...]) -> tuple[Fact, ...]:
        """The facts that an atom or an action stands for; none if the rule is not for it."""
        if name != self.name or len(args) != len(self.parameters):
            return ()
        for parameter, kind, arg in zip(self.parameters, self.types, args, strict=True):
            if (kind and not task.is_a(arg, kind)) or (parameter[0] != "?" and parameter != arg):
                return ()
        values = dict(zip(self.parameters, args, strict=True))
        return tuple(
            fact._replace(
                args=tuple(values.get(x, x) for x in fact.args), hand=values.get(fact.hand, fact.hand)
            )
            for fact in self.meanings
        )


@dataclass(frozen=True, eq=False)
class Binding:
    """A task's rules. The first rule that matches an atom gives its meaning."""

    task: PddlTask
    predicates: tuple[Rule, ...]
    actions: tuple[Rule, ...] = ()
    relations: Mapping[str, Relation] = field(default_factory=lambda: RELATIONS)
    ground: str = TABLE
    """The name of what everything stands on."""
    hands: Mapping[str, str] = field(default_factory=dict)
    """For a robot with several hands: which of them each of the task's hands is."""

    def meanings(self, atom: Atom) -> tuple[Fact, ...]:
        """The atom holds if all of these do. A purely symbolic one has none."""
        if atom not in self._meanings:
            facts = self._first(self.predicates, atom[0], atom[1:])
            self._meanings[atom] = tuple(self._with_its_hand(fact, atom) for fact in facts)
        return self._meanings[atom]

    def event(self, action: Action) -> Fact | None:
        """The skill that `[actions]` names for an action, with its arguments."""
        return next(iter(self._first(self.actions, action.name, action.args)), None)

    def facts(self, state: State) -> frozenset[Fact]:
        return frozenset(fact for atom in state for fact in self.meanings(atom))

    @cached_property
    def observable(self) -> Mapping[Atom, tuple[Fact, ...]]:
        """The bound atoms that the domain can ever make true, or that the goal names."""
        atoms = set(self.task.init).union(atom for atom, _ in self.task.goal_literals)
        atoms = atoms.union(*(effects.adds for effects in self.task.ground_actions().values()))
        bound = ((atom, self._observed(atom)) for atom in sorted(atoms))
        return {atom: facts for atom, facts in bound if facts}

    @cached_property
    def observable_facts(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(fact for facts in self.observable.values() for fact in facts))

    @cached_property
    def holdings(self) -> Mapping[Atom, str]:
        """The atoms that say that something is in the hand, each with that thing."""
        facts = ((atom, fact) for atom, own in self.observable.items() for fact in own)
        return {atom: f.args[0] for atom, f in facts if f.relation == "holding" and not f.negated}

    @cached_property
    def about_any_hand(self) -> Mapping[Atom, bool]:
        """The atoms that say whether "the" hand is empty, each with its truth if it is."""
        facts = ((atom, own[0]) for atom, own in self.observable.items() if len(own) == 1)
        return {atom: not f.negated for atom, f in facts if f.relation == "hand-empty" and not f.hand}

    def with_a_free_hand(self, state: State) -> State:
        """As a domain that knows of one hand would have it for a second, which is empty."""
        return (state - self.about_any_hand.keys()).union(
            a for a, true in self.about_any_hand.items() if true
        )

    @cached_property
    def symbolic_goals(self) -> tuple[Atom, ...]:
        """The goal's atoms that no relation checks. A static one counts only if the goal needs it in every case."""
        task = self.task
        named = {atom for goal in task.ground_goals for atom, _ in literals(goal)}
        atoms = {
            atom for atom in named if atom[0] in task.predicates and atom[0] not in task.static_predicates
        }
        atoms |= {atom for atom, _ in task.goal_literals}
        return tuple(sorted(atom for atom in atoms if not self._is_checked(atom)))

    def holds(self, scene: Scene, world: WorldState, fact: Fact) -> bool | None:
        return holds(self.relations, scene, world, fact)

    def lacking(self, scene: Scene, world: WorldState, atom: Atom) -> str:
        """For a message about an atom that stands for several relations: " lacks" and those that are false."""
        facts = self.meanings(atom)
        false = [f"'{fact}'" for fact in facts if self.holds(scene, world, fact) is False]
        return f" lacks {' and '.join(false)}" if false and facts[1:] else ""

    def reconcile(self, scene: Scene, state: State, world: WorldState, accidents: bool = False) -> State:
        """Correct a symbolic state wherever the physical one contradicts it.

        What holds only by accident is left out, unless `accidents` asks for it or the goal forbids it.
        """
        truths = {atom: self._truth(scene, state, world, atom) for atom in self.observable}
        if world.in_hands and world.holders(None) and not accidents:  # It depends on which hand is meant.
            truths |= dict.fromkeys(self.about_any_hand)
        kept = frozenset(atom for atom in state if truths.get(atom) is not False)
        # A bowl that is nested on another is also in it, and what is in a bowl on a tray is also in the tray.
        placed = {fact.args[0] for fact in self.facts(kept) if fact.relation in LOCATING and not fact.negated}
        placed -= {fact.args[0] for fact in self.facts(state - kept) if fact.args}

        def is_accident(atom: Atom) -> bool:
            if atom in self.task.init and atom not in self._changing:  # No action could bring it back.
                return False
            return (atom, False) not in self.task.goal_literals and any(
                self.relations[fact.relation].accidental
                or (fact.relation in LOCATING and not fact.negated and fact.args[0] in placed)
                for fact in self.observable[atom]
            )

        new = [atom for atom, truth in truths.items() if truth and atom not in kept]
        # Of several hands that one stands for, only one holds it.
        grips = [atom for atom in (*kept, *new) if atom in self.holdings and truths.get(atom)]
        grips = [atom for atom in grips if not any(fact.hand for fact in self.observable[atom])]
        new = [a for a in new if (accidents or not is_accident(a)) and a not in grips[1:]]
        freed = (self._locks(atom) for atom in state - kept)
        return kept.union(new, *freed).difference(*(self._locks(a) for a in new if a in self.holdings))

    def _locks(self, bound: Atom) -> frozenset[Atom]:
        """The unbound atoms, such as `(free left)`, that making an atom true uses up, and ending it gives back."""
        actions = self.task.ground_actions().values()
        sets = [e.deletes & e.preconditions for e in actions if bound in e.adds] or [frozenset()]
        sets += [e.adds for e in actions if bound in e.deletes]
        return frozenset(atom for atom in frozenset.intersection(*sets) if not self.meanings(atom))

    def _truth(self, scene: Scene, state: State, world: WorldState, atom: Atom) -> bool | None:
        truths = []
        for fact in (fact for fact in self.observable[atom] if self._is_physical(atom, fact)):
            truth = self.holds(scene, world, fact)
            if truth and fact.relation in LOCATING and scene.bodies[fact.args[0]].fixed and atom not in state:
                truth = None  # A domain need not say where a fixture stands.
            if truth is not None and fact.args and world.is_in_a_hand(fact.args[0]):
                truth = self._while_held(atom, fact, state, truth)
            truths.append(truth)
        return False if False in truths else None if None in truths or not truths else True

    def _observed(self, atom: Atom) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.meanings(atom) if not self.relations[fact.relation].static)

    def _is_checked(self, atom: Atom) -> bool:
        return any(self._is_physical(atom, fact) for fact in self._observed(atom))

    def _is_physical(self, atom: Atom, fact: Fact) -> bool:
        # `(clear table)`, or a `clear` that no action changes, means only "may be used".
        return fact.relation != "clear" or (fact.args != (self.ground,) and atom in self._changing)

    def _while_held(self, atom: Atom, fact: Fact, state: State, truth: bool) -> bool:
        """Domains differ on whether a held block is `clear`, or still `at` its place: ask their effects."""
        grasps = self._grasps.get(fact.args[0], ())
        placing = fact.relation in LOCATING or (self.relations[fact.relation].accidental and fact.args[1:])
        if not (placing or fact.relation == "clear") or not grasps:
            return truth
        if any(atom in deletes for deletes in grasps):
            return False
        return truth if fact.relation == "clear" else atom in state

    def _with_its_hand(self, fact: Fact, atom: Atom) -> Fact:
        """The hand is the one that the rule names, or else the one among the atom's objects."""
        if fact.relation not in OF_A_HAND:
            return fact
        names = [fact.hand] if fact.hand else [name for name in atom[1:] if name not in fact.args]
        return fact._replace(hand=next((self.hands[name] for name in names if name in self.hands), ""))

    def _first(self, rules: tuple[Rule, ...], name: str, args: tuple[str, ...]) -> tuple[Fact, ...]:
        return next((facts for rule in rules if (facts := rule.match(self.task, name, args))), ())

    @cached_property
    def _meanings(self) -> dict[Atom, tuple[Fact, ...]]:
        return {}

    @cached_property
    def _changing(self) -> frozenset[Atom]:
        return frozenset().union(*(e.adds | e.deletes for e in self.task.ground_actions().values()))

    @cached_property
    def due_at_the_end(self) -> frozenset[Atom]:
        """Atoms of the goal, such as that a beam is level, that hold by the way: no action changes or needs them."""
        needed = {atom for effects in self.task.ground_actions().values() for atom in effects.preconditions}
        wanted = {atom for atom, true in self.task.goal_literals if true} - self._changing - needed
        return frozenset(
            atom
            for atom in wanted & self.observable.keys()
            if all(self.relations[fact.relation].accidental for fact in self.observable[atom])
        )

    @cached_property
    def _grasps(self) -> Mapping[str, list[frozenset[Atom]]]:
        """For each object, the delete effects of every action that takes it into the hand."""
        grasps: dict[str, list[frozenset[Atom]]] = {}
        for effects in self.task.ground_actions().values():
            for fact in self.facts(effects.adds):
                if fact.relation == "holding" and not fact.negated:
                    grasps.setdefault(fact.args[0], []).append(effects.deletes)
        return grasps
