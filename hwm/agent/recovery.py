"""Bringing the agenda back in line with what is seen: by restoring, by skipping or redoing, or by a new plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from hwm.agent.deciding import decide
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Journal, Replan
from hwm.agent.restoring import Restorer
from hwm.agent.searching import Whereabouts
from hwm.agent.state import AgentState
from hwm.collision.access import can_get_to
from hwm.errors import HwmError, NoPlan
from hwm.perception.estimator import of_the_model
from hwm.planning.agenda import Entry, actions_of, moves_of
from hwm.planning.clearing import moves_aside, with_their_loads
from hwm.planning.deliberation import Deliberator
from hwm.planning.refinement import DeadEnd
from hwm.skills.library import Skills
from hwm.symbolic.logic import State, format_atom
from hwm.symbolic.order import resume
from hwm.symbolic.validation import validate
from hwm.world.binding import Binding
from hwm.world.deck import on_the_deck
from hwm.world.relations import Fact
from hwm.world.scene import Scene, shaped
from hwm.world.subgoal import INVENTED, Move, Subgoal

_MOST_RESTORING_TRIED = 12
_FAR_AHEAD = 16  # Steps. While so many are refined, what comes into view can wait to be planned for.
_MOST_FAILURES = 6  # Of one move: two attempts, with all their retries.


class Recovery:
    """Compares each look with what was expected, and changes the agenda where they differ."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        state: AgentState,
        deliberator: Deliberator,
        fast: FastLoop,
        journal: Journal,
    ) -> None:
        self._binding, self._scene, self._state = binding, scene, state
        self._fast, self._journal, self._deliberator = fast, journal, deliberator
        self._refiner, self._feedback = deliberator.refiner, deliberator.feedback
        self._skills, self._restorer = skills, Restorer(binding, scene, skills)
        self._whereabouts, self._sought = Whereabouts(scene), set[str]()
        self._seen: set[str] = set()
        self._inspected: set[str] = set()
        self._cleared_for: set[tuple[str, frozenset[Fact]]] = set()
        """What was set aside for a restoring move. If it is still blamed after that, the fault lies elsewhere."""
        self._failures: Counter[Move] = Counter()
        self._dead_ends: Counter[State] = Counter()
        self._sound: State = state.facts
        """The last state, with an empty hand, that a plan led on from. It may only have been expected."""
        self.given_up: dict[str, str] = {}
        """The objects whose goals were dropped, and what happened to each."""

    def begin(self) -> None:
        """Take note of how things are before anything is touched."""
        self._restorer.note(self._state.facts, self._state.belief)
        self._whereabouts.note(self._state.belief)
        self._seen.update(self._state.belief.points, self._scene.fixtures)
        self._look_behind_the_arm()

    def _look_behind_the_arm(self) -> None:
        """A thing that should lie in the open, and has not been seen, is in no rollout and may be run into."""
        scene, state = self._scene, self._state
        unseen = [x for x in scene.movable if x not in state.belief.poses and scene.bodies[x].located]
        if self._fast.scout is not None:  # It looks as it drives, and for each thing when its turn comes.
            return
        if not state.agenda or not (unseen := [x for x in unseen if self._told_to_be_in(x) is None]):
            return
        state.belief = self._fast.look_around(state.belief, unseen)
        if sighted := sorted(state.belief.points.keys() - self._seen):
            self._seen.update(sighted)
            self._restorer.note(state.facts, state.belief)
            self._replan(f"{', '.join(sighted)} came into view", if_changed=True)

    def review(self, attempt: Attempt | None) -> None:
        """Hold the expected facts against the last look, after an attempt or once all is thought done."""
        state, expected = self._state, self._state.facts
        restored = attempt is not None and attempt.subgoal.action is None
        failed = attempt is not None and not attempt.ok
        on_course = bool(state.agenda) or state.task.satisfied(expected)
        self._whereabouts.note(state.belief)
        if not restored:
            self._note_sound()
        if (
            on_course
            and not failed
            and not restored
            and self._observed(expected) == expected
            and not self._missing(attempt)
        ):
            self._restorer.note(expected, state.belief)
            self._cleared_for.clear()
            refined = sum(len(e.motion_plans) == len(e.subgoal.moves) for e in state.agenda[:_FAR_AHEAD])
            if refined < _FAR_AHEAD and (sighted := sorted(state.belief.points.keys() - self._seen)):
                self._seen.update(sighted)
                self._replan(f"{', '.join(sighted)} came into view", if_changed=True)
            elif attempt and state.agenda and any(move.is_invented for move in attempt.subgoal.moves):
                self._replan(f"{attempt.subgoal} took an invented move", if_changed=True)
            return
        if failed and attempt is not None:
            self._note_failures(attempt)
        if failed or not restored:  # Let things come to rest first.
            self._fast.for_hand(state.belief.hand).tracker.wait(state.belief, 0.4)
            state.belief = self._fast.look(state.belief)
        if (missing := self._missing(attempt)) and self._search(missing):
            return
        state.facts = self._observed(expected)
        reasons = [f"{attempt.subgoal} failed"] if attempt and failed else []
        if differing := sorted(state.facts ^ expected):
            named = (
                format_atom(a) + self._binding.lacking(self._scene, state.belief, a) for a in differing[:4]
            )
            reasons.append(f"not as expected: {', '.join(named)}")
        reason = "; ".join(reasons) or "after a restoring move"
        if not self._restore(reason):
            self._restorer.note(state.facts, state.belief)
            self._replan(reason)

    def seeks(self, entry: Entry) -> bool:
        """Look for what a step is to begin with, if that has not been seen. True if the agenda has changed."""
        state, subgoal = self._state, entry.subgoal
        for move in subgoal.moves[:1]:
            if move.subject in self._scene.jointed and move.subject not in state.belief.points:
                self._take_on_trust(move.subject)
                self._replan(f"{move.subject} had not been seen", if_changed=True)
                return True
        names = [name for move in subgoal.moves[:1] for name in (move.subject, move.target) if name]
        names += [
            fact.args[0] for fact in subgoal.unclaimed if fact.relation == "visible" and not fact.negated
        ]
        unseen = [
            x
            for x in names
            if x in self._scene.movable and x not in state.belief.poses and x not in self.given_up
        ]
        if subgoal.action is None or not unseen:
            return False
        state.belief = self._fast.look_around(state.belief, unseen)
        if all(name in state.belief.poses for name in unseen):
            if self._observed(state.facts) != state.facts:  # They are not where the plan has them.
                self.review(None)
                return True
            if self._fast.scout is None:
                return False
            # It has driven about, and no way for the step has been imagined yet.
            self._seen.update(state.belief.points)
            self._replan(f"{', '.join(unseen)} came into view", if_changed=True)
            return True
        self._sought.update(unseen)
        self.review(None)
        return True

    def _take_on_trust(self, part: str) -> None:
        """Look for a drawer or a door. If no camera sees it, it is where the task says."""
        self._step_back()
        belief = self._state.belief
        self._state.belief = replace(
            belief, points={part: of_the_model(self._scene.bodies[part]), **belief.points}
        )

    def _missing(self, attempt: Attempt | None) -> list[str]:
        """What the task needs, and has vanished or was not found where a step looked for it."""
        state, belief = self._state, self._state.belief
        if attempt is not None and not attempt.ok:
            self._sought.update(x for move in attempt.subgoal.moves for x in (move.subject, move.target) if x)
        gone = [
            name
            for name in self._scene.movable
            if name not in belief.poses
            and name not in self.given_up
            and not self._scene.bodies[name].obstacle
            if name in belief.points or name in belief.lost or name in self._sought
        ]
        needed = {*state.task.objects_in(state.task.ground_goals)} if gone else set()
        needed.update(name for action in actions_of(state.agenda) for name in action.args)
        return [name for name in gone if name in belief.lost or name in needed]

    def _search(self, missing: list[str]) -> bool:
        """Look for them, and give up those that can be nowhere. True if something is to be opened first."""
        state, fast = self._state, self._fast
        state.belief = fast.look_around(state.belief, missing)
        self._whereabouts.note(state.belief)
        if fallen := [name for name in missing if name in state.belief.lost]:
            self._give_up(fallen, "fell off the table")
        for name in (x for x in missing if x not in state.belief.poses and x not in fallen):
            for place in self._whereabouts.hiding_places(state.belief, name):
                if self._insert(self._restorer.opening(state.belief, place)) is None:
                    self._note("restore", f"{name} is out of sight, and may be in {place}")
                    return True
                self._whereabouts.give_up_on(name, place)
            container = self._told_to_be_in(name)
            for place in self._whereabouts.to_open_wide(state.belief, name, container):
                self._whereabouts.note_opened_wide(name, place)
                if self._insert(self._restorer.opening_wide(state.belief, place)) is None:
                    self._note("restore", f"{name} is out of sight, and {place} is not wide open")
                    return True
            covers = self._whereabouts.covers(state.belief, name, container)
            for cover in covers if state.belief.holders(None) else ():
                if self._uncover(cover):
                    self._note("restore", f"{name} is out of sight, and {cover} may hide it")
                    return True
            self._give_up(
                [name], "cannot be found: it has left the table, or something hides it from every camera"
            )
        return False

    def _told_to_be_in(self, name: str) -> str | None:
        """The container that `:init` gives a thing that has never been seen."""
        if name in self._state.belief.points or not self._scene.bodies[name].located:
            return None
        facts = sorted(self._binding.facts(self._binding.task.init))
        return next(
            (f.args[1] for f in facts if f.relation == "in" and f.args[0] == name and not f.negated), None
        )

    def _uncover(self, cover: str) -> bool:
        """Put a step at the head of the agenda that sets a thing aside, or else shifts it to show what it hides."""
        belief = self._state.belief
        scene = shaped(self._scene, belief)
        pile = with_their_loads(scene, belief, [cover])
        aside = tuple(move for name in pile for move in moves_aside(scene, self._skills, belief, name))
        ways = [aside, *[(Move(INVENTED, cover, purpose="see"),)] * self._deliberator.repairer.invents]
        self._refiner.options.renew()
        return any(self._insert(Subgoal(None, frozenset(moves[-1].effects), moves)) is None for moves in ways)

    def _note_failures(self, attempt: Attempt) -> None:
        """A move that a skill keeps missing is left to the optimiser. A placement has many other ways."""
        for move in (e.motion_plan.move for e in attempt.efforts if e.trouble not in (None, "moved")):
            if move.effects and not (move.is_passage or move.releases or move.is_in_strokes):
                self._failures[replace(move, spot=None)] += 1
        self._refiner.options.exhausted |= {
            move
            for move, count in self._failures.items()
            if count >= _MOST_FAILURES and self._deliberator.repairer.invents
        }

    def _step_back(self) -> None:
        """Get the arm out of the cameras' way, and look again."""
        self._state.belief = self._fast.look(self._fast.go_home(self._state.belief))

    def _observed(self, expected: State) -> State:
        facts, gone = self._binding.reconcile(self._scene, expected, self._state.belief), self.given_up.keys()
        if self._state.agenda:  # A seesaw may well be off balance until its last load is on.
            facts |= expected & self._binding.due_at_the_end
        return frozenset(
            atom for atom in facts if gone.isdisjoint(atom[1:]) or not self._binding.meanings(atom)
        )

    def _restore(self, reason: str) -> bool:
        """Put a restoring move at the head of the agenda, if one is needed and can be made."""
        state, scene = self._state, self._scene
        spared = {*self.given_up, *self._taken_anyway()}
        failed = (attempt for attempt in self._journal.attempts[-1:] if not attempt.ok)
        under_way = {move.subject for attempt in failed for move in attempt.subgoal.moves}
        proposed = self._restorer.subgoals(state.belief, spared, under_way)
        subgoals = [subgoal for subgoal in proposed if subgoal.moves[0].subject not in spared]
        clears: dict[Subgoal, list[tuple[str, frozenset[Fact]]]] = {}
        for _, subgoal in zip(range(_MOST_RESTORING_TRIED), subgoals, strict=False):
            if (dead_end := self._insert(subgoal)) is None:
                self._cleared_for.update(clears.get(subgoal, ()))
                self._note("restore", reason)
                return True
            for name in self._feedback.explain(0, subgoal, dead_end).blockers:
                is_loose = name in scene.movable and not scene.bodies[name].obstacle
                if is_loose and (name, subgoal.facts) not in self._cleared_for:
                    aside = self._restorer.aside(state.belief, name)
                    clears.setdefault(aside, []).append((name, subgoal.facts))
                    subgoals += [aside] * (aside not in subgoals)
        return False

    def _taken_anyway(self) -> set[str]:
        """What the rest of the plan takes up however it lies: if that plan still holds, or could begin with it."""
        state = self._state
        if in_bulk := {x.args[0] for move in moves_of(state.agenda) if move.is_in_bulk for x in move.effects}:
            return in_bulk  # A heap lies anyhow.
        if state.belief.in_hands:
            return set()
        holds = not validate(state.task.with_init(state.facts), actions_of(state.agenda))
        first = {m.subject: (m, e.subgoal.action) for e in state.agenda[::-1] for m in e.subgoal.moves[::-1]}
        taken = {
            name
            for name, (move, action) in first.items()
            if move.takes and (holds or (action is not None and state.task.applicable(state.facts, action)))
        }
        return taken - {move.target for move in moves_of(state.agenda)}

    def _insert(self, subgoal: Subgoal) -> DeadEnd | None:
        """Put a step that no action stands for at the head of the agenda, unless it cannot be made."""
        state = self._state
        (entry,), refinement = self._deliberator.repairer.refine(state.belief, (Entry(subgoal),), ())
        if refinement.dead_end is None:
            state.agenda = (Entry(entry.subgoal, refinement.motion_plans), *state.agenda)
        return refinement.dead_end

    def _replan(self, reason: str, if_changed: bool = False) -> None:
        """With `if_changed`, it is no news if the plan stands."""
        state, former = self._state, actions_of(self._state.agenda)
        # What blocked a step may have moved since, so only what is given up stays ruled out.
        if not if_changed:
            state.obstructions = (
                (self._feedback.involving(frozenset(self.given_up)),) if self.given_up else ()
            )
        whole = (*state.taken, *actions_of(state.agenda))
        rules = (*self._deliberator.rules.at(state.facts), *state.obstructions)
        plan = resume(state.task.with_init(state.origin), state.facts, whole, len(state.taken), rules)
        try:
            decide(self._deliberator, state, self._journal, plan, settled=if_changed)
        except NoPlan as error:
            self._get_unstuck(reason, error)
        else:
            self._note_sound()
            if not (if_changed and former == actions_of(state.agenda)):
                self._note("resume" if plan == actions_of(state.agenda) else "replan", reason)

    def _get_unstuck(self, reason: str, error: NoPlan) -> None:
        state = self._state
        if glimpsed := sorted((state.belief.glimpses.keys() & set(error.objects)) - self._inspected):
            self._inspected.update(glimpsed)  # It cannot be moved before it has been seen from near by.
            state.belief = self._fast.look_around(state.belief, glimpsed)
            state.facts = self._observed(state.facts)
            if not self._restore(reason):
                self._replan(reason, if_changed=True)
            return
        self._dead_ends[state.facts] += 1
        placed = [
            n
            for n in self._scene.movable
            if n in state.belief.poses and n not in self.given_up and n in state.task.objects
        ]
        if riding := [name for name in on_the_deck(self._scene, state.belief) if name in placed]:
            self._give_up(riding, "has fallen onto the robot's base, where the arm does not get at it")
        elif stray := [
            n
            for n in placed
            if not can_get_to(self._scene, state.belief, state.belief.poses[n].position[None] + (0, 0, 0.05))
            or (error.objects == (n,) and error.kind == "unreachable" and self._dead_ends[state.facts] > 1)
        ]:
            self._give_up(stray, "is out of the robot's reach")
        elif self._dead_ends[state.facts] > 1:
            if self._dead_ends[state.facts] == 2 and self._rewind(reason):
                return
            message = f"The run cannot go on: {reason}.\n  {error.message}"
            raise HwmError(message, kind=error.kind, objects=error.objects)
        elif held := state.belief.in_hands:  # Another grasp may do, or the domain has no word for holding.
            self._note("restore", reason)
            subgoal = self._restorer.put_away(state.belief, held[0], [])
            if self._refiner.refine(state.belief, subgoal.moves).dead_end is not None:
                subgoal = self._restorer.aside(state.belief, held[0])
            state.agenda = (Entry(subgoal), *state.agenda)
            return
        else:
            self._step_back()
        state.facts = self._observed(state.facts)
        if not self._restore(reason):
            self._replan(reason)

    def _note_sound(self) -> None:
        if all(fact.relation != "holding" or fact.negated for fact in self._binding.facts(self._state.facts)):
            self._sound = self._state.facts

    def _rewind(self, reason: str) -> bool:
        """The domain may have no action that undoes an accident. True if a restoring move is to do so."""
        belief = self._state.belief
        subgoals = self._restorer.back_to(self._sound, belief) if not belief.in_hands else ()
        for subgoal in islice(subgoals, _MOST_RESTORING_TRIED):
            if subgoal.moves[0].subject not in self.given_up and self._insert(subgoal) is None:
                self._note("restore", f"{reason}; no plan leads on from there")
                return True
        return False

    def _give_up(self, names: Collection[str], why: str) -> None:
        self.given_up |= dict.fromkeys(names, why)
        self._state.task = self._binding.task.without_goals_on(self.given_up)

    def _note(self, kind: str, reason: str) -> None:
        self._journal.note(Replan(self._fast.tracker.sense().time, kind, reason))
