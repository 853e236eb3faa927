"""Telling the symbolic planner, and the user, why no way to do a step was found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from hwm.collision.tolerances import STEP
from hwm.geometry.pose import Pose
from hwm.planning.exact_poses import missing_supports
from hwm.planning.motion_plan import Rejection
from hwm.planning.reasons import Reason, kept_level, measured_reason, unfit_target
from hwm.planning.refinement import DeadEnd, closed_drawers
from hwm.sampling.counts import SEVERAL
from hwm.skills.decomposition import changes, moves_for, unmet
from hwm.skills.library import Skills
from hwm.skills.skill import Change
from hwm.symbolic.actions import Action
from hwm.symbolic.obstructions import Obstruction
from hwm.world.binding import Binding
from hwm.world.relations import Fact, is_open, support
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move, Subgoal
from hwm.world.supports import inside

CAUSES = {
    "unreachable": "the poses that were tried are out of reach",
    "no-grasp": "no grasp that was tried is free",
    "collision": "the hand or its load would collide",
    "no-room": "no place that was tried has room",
    "unstable": "it would not stay where it was tried",
    "no-pose": "that holds in no pose at rest that was tried",
    "no-path": "the search for a path gave up",
    "no-route": "the base has no way there",
    "no-base": "the robot has no base to drive",
    "guardrail": "what was tried would breach a guardrail",
    "hand-busy": "the hand is not free for it",
    "other-hand": "only another hand gets there",
    "both-hands": "both hands hold it, and they can only set it down or let go",
    "no-effect": "the keyframes that were tried would not bring it about",
    "too-heavy": "it is too heavy for the grip",
    "no-keyframes": "the predictor proposes nothing for it",
    "harm": "what was tried would do harm",
    "failed": "it has failed too often",
    "not-invented": "no stroke that was imagined brings it about",
}
_ROOMY = 16  # Times a thing's area: on so large a support it can lie well away from where it was.
_CERTAIN = ("hand-busy", "too-heavy", "no-base")  # Causes that are known before anything is tried.


@dataclass(frozen=True, eq=False)
class Blockage:
    """A step for which the refinement found no way."""

    step: int
    """Its place in the plan, from 1."""
    subgoal: Subgoal
    move: Move | None
    """None if no skill has a move for it."""
    cause: str
    blockers: tuple[str, ...]
    tried: Mapping[str, int]
    """How many candidates failed for each cause."""
    state: Belief
    """An imagined state that shows it."""
    sources: tuple[str, ...] = ()
    """Where the candidates came from."""
    unclaimed: Fact | None = None
    reason: Reason | None = None
    """What measuring shows, where that explains it."""
    poses_tried: tuple[Pose, ...] = ()
    """The poses that were let down and tested, in search of one in which the move could end."""
    grounds: tuple[str, ...] = ()
    """The scene's. They are under everything, so they are not named as involved."""
    nearest: tuple[Rejection, ...] = ()
    """The candidates that came nearest to working, the one that is blamed first."""

    @property
    def objects(self) -> tuple[str, ...]:
        names = (
            (self.move.target, self.move.subject)
            if self.move
            else self.unclaimed.args
            if self.unclaimed
            else ()
        )
        return tuple(
            dict.fromkeys(name for name in (*self.blockers, *names) if name and name not in self.grounds)
        )

    @property
    def is_proved(self) -> bool:
        """Whether the step cannot be made as things stand. If not, a longer search might find a way."""
        if self.reason is not None:
            return self.reason.is_proof
        return self.move is None or self.cause in _CERTAIN

    def __str__(self) -> str:
        step = f"step {self.step}, {self.subgoal}"
        if self.unclaimed is not None:
            return f"{step}: no skill can bring about '{self.unclaimed}'"
        because = f" because of {', '.join(self.blockers)}" if self.blockers else ""
        why = self.reason.text if self.reason else CAUSES.get(self.cause, self.cause) + because
        if self.is_proved:
            return f"{step}: cannot {self.move}: {why}"
        return f"{step}: a way to {self.move} was not found: {why} ({self._tries()})"

    def _tries(self) -> str:
        kinds = f"{' and '.join(self.sources)} keyframes " if self.sources else ""
        counts = ", ".join(f"{count} {cause}" for cause, count in self.tried.items())
        poses = f"; poses tried for it to rest in: {len(self.poses_tried)}" if self.poses_tried else ""
        return f"{kinds}tried: {counts}{poses}"


class Feedback:
    """Turns a dead end into a blockage for the user, and that into obstructions for the planner."""

    def __init__(self, binding: Binding, scene: Scene, skills: Skills) -> None:
        self._binding, self._scene, self._skills = binding, scene, skills

    def explain(self, step: int, subgoal: Subgoal, dead_end: DeadEnd) -> Blockage:
        """Blame the fewest things, preferring those that the domain can move."""
        move, place = dead_end.move, support(self._scene, dead_end.state, dead_end.move.subject)
        at_work = {move.target, *(place.args if place else ())}

        held_open = self._open_at_work(dead_end.state, move)

        def culpable(rejection: Rejection) -> frozenset[str]:
            # The drawer that a thing is to go into, or to leave, is to blame only if nothing else is.
            others = rejection.blockers - {move.subject, *self._scene.grounds}
            return others - at_work or others - ({move.target} & set(self._scene.movable))

        def top(name: str) -> float:
            known = name in dead_end.state.poses  # A keep-out zone has no pose.
            return float(bounds(self._scene, dead_end.state, name)[1][2]) if known else 0.0

        def hopeless(rejection: Rejection) -> tuple[int, ...]:
            names = culpable(rejection) or rejection.blockers
            stuck = any(not self._moving(name) or name in dead_end.closed for name in names)
            return (
                not rejection.blockers or stuck,
                not culpable(rejection),
                culpable(rejection) <= held_open,
                not held_open.isdisjoint(rejection.blockers),
                rejection.cause in ("unreachable", "no-keyframes"),
                # Neighbours may each block a grasp of the other. Taking the taller first breaks the circle.
                move.takes and any(top(name) < top(move.subject) for name in culpable(rejection)),
                len(rejection.blockers),
            )

        # A way that only does harm has come nearest to working.
        best = min(
            [each for each in dead_end.rejections if each.cause == "harm"] or dead_end.rejections,
            key=hopeless,
        )
        tried = Counter(str(rejection.cause) for rejection in dead_end.rejections)
        sources = tuple(
            dict.fromkeys(rejection.source for rejection in dead_end.rejections if rejection.source)
        )
        blockers, state = tuple(sorted(culpable(best))), best.state or dead_end.state
        poses = dead_end.poses_tried
        found = Blockage(
            step,
            subgoal,
            move,
            best.cause,
            blockers,
            tried,
            state,
            sources,
            poses_tried=poses,
            grounds=self._scene.grounds,
            nearest=tuple(dict.fromkeys([best, *sorted(dead_end.rejections, key=hopeless)]))[:SEVERAL],
        )
        if best.cause == "harm":
            way_out = "Move that out of the way, or give the domain an action that does."
            return replace(found, reason=Reason("harm", best.detail, way_out))
        reasons = [
            measured_reason(self._scene.at(own), own, move)
            for own in dead_end.state.for_each_hand(self._scene)
        ]
        # With several arms, a measure speaks against a move only if it does for each that may make it.
        reasons = [
            r
            for r, arm in zip(reasons, self._scene.robot.every_arm, strict=True)
            if arm.hand in (move.hands or [arm.hand])
        ]
        reason = reasons[0] if all(reasons) and best.cause not in ("other-hand", "both-hands") else None
        if reason is None and best.cause == "no-pose" and not poses:
            reason = kept_level(self._scene, dead_end.state, move)
        if reason and (reason.cause != "unreachable" or best.cause in ("unreachable", "no-keyframes")):
            return replace(found, cause=reason.cause, blockers=(), reason=reason)
        return replace(found, reason=unfit_target(self._scene, dead_end.state, move, best.cause))

    def unclaimed(self, step: int, subgoal: Subgoal, state: Belief) -> Blockage | None:
        """What a step stands for that neither one of its moves brings about, nor holds in `state` anyway."""
        fact = unmet(self._binding, self._scene, subgoal, state)
        if fact is None or (
            fact.relation == "visible" and fact.args[0] not in state.poses
        ):  # It is searched for.
            return None
        return Blockage(
            step, subgoal, None, "no-skill", (), {}, state, unclaimed=fact, grounds=self._scene.grounds
        )

    def obstructions(self, blockage: Blockage, then: Belief, now: Belief) -> list[Obstruction]:
        """Constraints that rule the step out for as long as what blocks it stays as it is in `then`."""
        if (move := blockage.move) is None:
            return [Obstruction(frozenset(filter(None, [blockage.subgoal.action])), frozenset())]
        blocked = self._alike(move, blockage.subgoal.action, then)
        if blockage.cause == "no-pose" and (waits := self._until_supported(move, blocked, then, now)):
            return waits
        if move.releases and blockage.cause == "collision" and blockage.blockers == (move.target,):
            # Where it lies, it may allow only a grasp that does not fit there. Set down elsewhere, it allows others.
            aside = [Fact("on", (move.subject, ground)) for ground in self._scene.grounds]
            elsewhere = self._where(lambda other: other.outcome in aside)
            if elsewhere - blocked:
                return [Obstruction(blocked, elsewhere - blocked)]
        if move.takes and not blockage.blockers and (shifting := self._shifting(move.subject) - blocked):
            return [Obstruction(blocked, shifting)]  # Out of reach, say, until a hook has drawn it nearer.
        latches, closed = [], (*closed_drawers(self._scene, then, move), *self._open_at_work(then, move))
        # Without what an earlier step has put there, the hand may well clear the rest too.
        put_there = [x for x in blockage.blockers if self._moving(x) and _has_been_moved(x, then, now)]
        for name in put_there or blockage.blockers:
            if not self._moving(name) or name in closed:
                return [self._ban(move, blocked, then)]
            latches.append(self._latch(name, blocked, then, now))
        return latches or [self._ban(move, blocked, then)]

    @property
    def movable_blockers(self) -> frozenset[str]:
        """What the domain has an action to move, open or close."""
        return frozenset(self._movers)

    def involving(self, names: frozenset[str]) -> Obstruction:
        return Obstruction(frozenset(a for a in self._moves if not names.isdisjoint(a.args)), frozenset())

    def filling(self, holder: str, name: str) -> Obstruction:
        """Nothing goes into `holder` until the thing `name` has been moved."""
        blocked = self._where(
            lambda move: move.relation == "in" and move.target == holder and move.subject != name
        )
        return Obstruction(blocked, self._moving(name), reason=f"{name} is to leave {holder} first")

    def moves_of(self, action: Action) -> tuple[Move, ...]:
        return self._moves.get(action, ())

    def _open_at_work(self, state: Belief, move: Move) -> frozenset[str]:
        """The open drawers and cupboards that a move reaches into. Shutting them would not help."""
        scene = self._scene
        if move.subject not in scene.movable or move.subject not in state.poses:
            return frozenset()
        used = (y for y in scene.jointed if y == move.target or inside(scene, state, move.subject, y))
        return frozenset(y for y in used if is_open(scene, state, y))

    def _until_supported(
        self, move: Move, blocked: frozenset[Action], then: Belief, now: Belief
    ) -> list[Obstruction]:
        """A move to an exact pose waits for each thing that the goal puts under it."""
        binding, waits = self._binding, []
        goal = binding.facts(frozenset(atom for atom, wanted in binding.task.goal_literals if wanted))
        for fact in missing_supports(self._scene, binding.relations, then, move, sorted(goal)):
            putting = frozenset(
                a for a, moves in self._moves.items() if any(fact in m.effects for m in moves)
            )
            taking = self._moving(fact.args[0]) - putting
            waits.append(Obstruction(blocked, putting, taking, not binding.holds(self._scene, now, fact)))
        return waits

    def _ban(self, move: Move, blocked: frozenset[Action], then: Belief) -> Obstruction:
        """With nothing movable in the way, only moving the target, or a part that carries it, could help."""
        if move.target in self._scene.movable and move.target in then.poses:
            base = move.target
            while (
                (fact := support(self._scene, then, base))
                and fact.args[-1] in self._scene.movable
                and fact.args[-1] != base
            ):
                base = fact.args[-1]
            return Obstruction(blocked, self._moving(base))
        carriers = (x for name in (move.subject, move.target) if name for x in self._scene.lineage(name)[1:])
        return Obstruction(blocked, frozenset[Action]().union(*map(self._moving, carriers)))

    def _latch(self, name: str, blocked: frozenset[Action], then: Belief, now: Belief) -> Obstruction:
        moving = self._moving(name)
        if name not in self._scene.movable:  # A drawer or a door.
            stays = Fact("open" if then.travel[name] > 1 / 2 else "closed", (name,))
            back = self._where(lambda move: move.outcome == stays)
            return Obstruction(blocked, moving, back, abs(then.travel[name] - now.travel[name]) < 1 / 2)
        place = support(self._scene, then, name)
        if place is not None and place.relation == "holding":
            back = frozenset(
                a
                for a, moves in self._moves.items()
                if moves and moves[-1].takes and moves[-1].held_after == name
            )
            return Obstruction(blocked, moving, back, now.is_in_a_hand(name))
        there = name in now.poses and support(self._scene, now, name) == place
        roomy = there and place is not None and self._is_roomy(now, place)
        back = frozenset() if roomy or place is None else self._where(lambda move: move.outcome == place)
        return Obstruction(blocked, moving, back | self._putting_just_there(name, then), there)

    def _putting_just_there(self, name: str, then: Belief) -> frozenset[Action]:
        """The actions that give a thing an exact pose which it has in a state."""
        binding = self._binding

        def does(move: Move) -> bool:
            exact = (f for f in move.effects if f.args[:1] == (name,) and binding.relations[f.relation].exact)
            return any(not fact.negated and binding.holds(self._scene, then, fact) for fact in exact)

        return self._where(does)

    def _is_roomy(self, belief: Belief, place: Fact) -> bool:
        """Whether a thing set down there again could go somewhere else."""
        thing, under = (belief.shape(self._scene, name).size for name in place.args)
        return bool(under[0] * under[1] > _ROOMY * thing[0] * thing[1])

    def _alike(self, move: Move, action: Action | None, then: Belief) -> frozenset[Action]:
        """The actions that would fail the same way."""
        alike = self._where(lambda other: other == move)
        if move.takes and action is not None:
            # Only those that take it from where it is.
            place = support(self._scene, then, move.subject)
            effects = self._binding.task.ground_actions()
            sources = {
                a: {
                    f
                    for f in self._binding.facts(effects[a].deletes)
                    if f.args[:1] == (move.subject,) and len(f.args) == 2
                }
                for a in alike
            }
            alike = frozenset(a for a in alike if not sources[a] or place in sources[a])
        return alike | ({action} if action else frozenset())

    def _shifting(self, name: str) -> frozenset[Action]:
        """The actions that move a thing without its being in the hand."""
        return self._where(lambda move: move.subject == name and move.relocates and move.held_before != name)

    def _moving(self, name: str) -> frozenset[Action]:
        return self._movers.get(name, frozenset())

    def _where(self, test: Callable[[Move], bool]) -> frozenset[Action]:
        return frozenset(action for action, moves in self._moves.items() if any(map(test, moves)))

    @cached_property
    def _movers(self) -> dict[str, frozenset[Action]]:
        movers: dict[str, set[Action]] = {}
        for action, moves in self._moves.items():
            for move in moves:
                # An untyped domain has actions for fixtures too.
                if move.effects and move.subject in (*self._scene.movable, *self._scene.jointed):
                    movers.setdefault(move.subject, set()).add(action)
        return {name: frozenset(actions) for name, actions in movers.items()}

    @cached_property
    def _moves(self) -> dict[Action, tuple[Move, ...]]:
        """The moves of every ground action, as far as its effects alone tell."""
        binding, moves = self._binding, {}
        for action, effects in binding.task.ground_actions().items():
            facts = changes(binding, effects.adds, effects.deletes)
            held = next((f.args[0] for f in sorted(facts) if f.relation == "holding" and f.negated), None)
            held = held if held in self._scene.movable else None
            moves[action] = moves_for(
                self._scene, self._skills, Change(facts, held=held, named=binding.event(action))
            )
        return moves


def _has_been_moved(name: str, then: Belief, now: Belief) -> bool:
    return name in then.poses and name in now.poses and then.poses[name].distance(now.poses[name]) > STEP
