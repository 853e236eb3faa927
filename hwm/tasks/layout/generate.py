"""A problem, a robot and a seed give a scene and its start.

A start comes from the scene file, `:init` and physics: all is at rest, on its supports, and within reach if there
is room. Nothing here asks the agent whether it would cope, so a change to the agent never changes its test.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot
from hwm.sim.resting import come_to_rest
from hwm.sim.scratch import BulletScratch
from hwm.tasks.layout import written
from hwm.tasks.layout.bodies import entry_error, make_bodies, physics_rate, with_drawn_physics
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.in_hand import held_width
from hwm.tasks.layout.joints import starting_travel
from hwm.tasks.layout.looks import with_drawn_looks
from hwm.tasks.layout.marking import with_marked_tops
from hwm.tasks.layout.parking import parked
from hwm.tasks.layout.posing import Poser
from hwm.tasks.layout.roles import Roles, find_roles
from hwm.tasks.layout.soundness import check_overlaps, check_start, reach_warnings
from hwm.tasks.layout.specs import PoseSpec, pose_specs
from hwm.tasks.layout.stated import Stated
from hwm.tasks.layout.targets import with_holders_in_use
from hwm.tasks.layout.tilting import tilted
from hwm.tasks.problem import Problem
from hwm.tasks.room import floor_of
from hwm.tasks.tables import RoomTable
from hwm.world.arms import idle_at_home
from hwm.world.relations import RELATIONS
from hwm.world.scene import TABLE, Scene, WorldState

# Unsound draws after which the files are taken to be at fault. A jitter or a fall may go wrong by chance.
_UNSOUND_DRAWS = 8
# The same with a relation of the user's, which may be met only by drawing again.
_UNSOUND_DRAWS_WITH_OWN_RELATIONS = 300
# Sound draws made in search of one with no flaw. That a direction holds by chance is common.
_SOUND_DRAWS = 60
# Of those, how many may have something out of reach. If so many do, it is for a reason that no draw mends.
_DRAWS_OUT_OF_REACH = 15
# Large scenes get fewer draws, with this many poses in all, so that their time stays in step with their size.
_POSES = 360
# A shelf carries a region if it lies at most this far beneath it.
_UNDER = 0.02  # [m]
# It is looked for at points this far apart, down from the region's middle.
_PROBE_STEP = 0.005  # [m]


@dataclass(frozen=True, eq=False)
class Layout:
    """A scene, the state in which it starts, and what the user should know of that."""

    scene: Scene
    start: WorldState
    warnings: tuple[str, ...] = ()


class RefusedStart(InputError):
    """A start cannot be as the files have it."""

    sketch: Layout | None = None
    """How it would be, with the bodies that had a pose by then."""

    def __reduce__(self) -> tuple[Any, ...]:
        function, arguments, state = super().__reduce__()
        return function, arguments, state | {"sketch": None}  # A worker's caller wants only the message.


def lay_out(problem: Problem, robot: Robot, rng: np.random.Generator, all_unknown: bool = False) -> Layout:
    """Complete the problem's scene. Raises an `InputError` if its start cannot exist.

    `all_unknown` says that the agent will be told no movable body's shape, so more may need a marked top.
    """
    if (
        isinstance(robot, MobileRobot) and problem.binding.ground == TABLE
    ):  # It drives on what is called the table.
        problem = replace(problem, spec=replace(problem.spec, table=floor_of(RoomTable())))
    roles = find_roles(problem := problem.for_robot(robot))
    bodies = {name: with_drawn_physics(body, rng) for name, body in make_bodies(problem, roles).items()}
    rate, cameras = physics_rate(roles, bodies), problem.spec.cameras_on(robot)
    scene = Scene(robot, bodies, {}, problem.spec.guardrails, rate, cameras=cameras, grounds=(roles.ground,))
    best = _best_draw(problem, roles, scene, rng)
    scene = with_holders_in_use(roles, _with_shelves_in_use(best.scene), best.start)
    scene = with_drawn_looks(problem.spec, scene, rng)  # Last, so that looks change no seed's start.
    scene = with_marked_tops(problem.binding, scene, best.start, all_unknown)
    return Layout(scene, best.start, (*best.warnings, *reach_warnings(roles.names, scene, best.start)))


def _best_draw(problem: Problem, roles: Roles, scene: Scene, rng: np.random.Generator) -> Layout:
    """The first sound start with no flaw, or else the one with the fewest. `scene` has no poses yet.

    It is a flaw if a drawn thing is out of reach, and a lesser one if a part of the goal holds by accident.
    """
    specs = pose_specs(problem, roles, scene.bodies)
    stated, empty = Stated(problem, specs), _empty_state(problem, roles, scene, specs)
    drawn = [name for name in roles.names if specs[scene.bodies[name].whole].place is None]
    most_unsound = _UNSOUND_DRAWS_WITH_OWN_RELATIONS if _has_own_relations(problem) else _UNSOUND_DRAWS
    most_sound = min(_SOUND_DRAWS, _POSES // max(1, len(specs)))
    errors: list[InputError] = []
    sound: list[tuple[tuple[int, int], Layout]] = []
    with closing(BulletScratch(scene)) as scratch:
        poser = Poser(problem, roles, specs, stated, scene, scratch)
        while len(errors) < most_unsound and len(sound) < most_sound:
            frames = poser.draw_frames(rng)
            try:
                layout = _checked(poser.draft(empty, frames, rng))
            except InputError as error:
                errors.append(error if errors else _refusal(error, poser.sketch(frames)))
                continue
            out_of_reach = len(list(reach_warnings(drawn, layout.scene, layout.start)))
            flaws = out_of_reach, stated.accidents(layout.scene, layout.start)
            sound.append((flaws, layout))
            if not any(flaws) or sum(far > 0 for (far, _), _ in sound) == _DRAWS_OUT_OF_REACH:
                break
    if not sound:
        raise errors[0]
    return min(sound, key=lambda each: each[0])[1]


def _refusal(error: InputError, draft: Draft | None) -> InputError:
    if draft is None:
        return error
    refusal = RefusedStart(
        error.message, file=error.file, line=error.line, hint=error.hint, objects=error.objects
    )
    refusal.sketch = Layout(draft.scene, draft.state)
    return refusal


def _empty_state(problem: Problem, roles: Roles, scene: Scene, specs: Mapping[str, PoseSpec]) -> WorldState:
    """The robot and the joints as they start, before any body has a pose."""
    hands = (fact.hand for fact in problem.binding.facts(problem.task.init) if fact.relation == "holding")
    robot, held = scene.robot.arm_of(min(hands, default="")), roles.held
    idle = idle_at_home(robot)
    opening = held_width(tilted(scene.bodies[held].shape, specs[held].tilt)) if held else robot.max_opening
    travel = starting_travel(problem, roles, scene.bodies)
    return WorldState(robot.home.copy(), opening, {}, travel, held, hand=robot.hand, idle_hands=idle)


def _has_own_relations(problem: Problem) -> bool:
    names = {fact.relation for fact in problem.binding.observable_facts}
    return any(problem.binding.relations[name] is not RELATIONS.get(name) for name in names)


def _checked(draft: Draft) -> Layout:
    """A draft as a start that is at rest. Raises an `InputError` if it is not as the files and `:init` say."""
    contacts, draft.state = None, parked(draft)
    if draft.needs_trial or any(body.shape.moves_freely for body in draft.scene.bodies.values()):
        check_overlaps(draft.problem, draft.roles, draft.scene, draft.state)
        written.set_down_exactly(draft)
        contacts = _run_trial(draft)
    warnings = tuple(written.turn_warnings(draft))
    # Both go in the order of the scene's bodies, so that the order of posing leaves no trace.
    poses = {name: draft.state.poses[name] for name in draft.scene.bodies}
    fixtures = {name: poses[name] for name, body in draft.scene.bodies.items() if body.fixed}
    scene = replace(draft.scene, fixtures=fixtures)
    start = replace(draft.state, poses={**poses, **scene.fixtures_at(draft.state.travel)})
    check_start(draft.problem, draft.roles, scene, start)
    # At the top of a heap, only the very contacts tell `in` from perching, as they will for the judge.
    if draft.fallen:
        check_start(draft.problem, draft.roles, scene, replace(start, contacts=contacts))
    return Layout(scene, start, warnings)


def _run_trial(draft: Draft) -> dict[tuple[str, str], Array]:
    """Let all loose things go at once in the simulator's physics, and update the draft. Returns what touches."""
    outcome = come_to_rest(draft.scene, draft.state, draft.fallen)
    # A free joint starts where its load leaves it, and what lies on it goes along.
    draft.state = replace(draft.state, travel={**draft.state.travel, **outcome.travel})
    draft.fallen.update(x for x, y in outcome.contacts if y in outcome.travel and x in outcome.poses)
    poses = {name: written.after_trial(draft, name, end) for name, end in outcome.poses.items()}
    for name in outcome.restless:
        hint = "Give it a place where it cannot roll or slide away."
        raise entry_error(draft.problem, name, "position", f"'{name}' does not come to rest", hint)
    for name, pose in poses.items():
        draft.add(name, pose)
    return outcome.contacts


def _with_shelves_in_use(scene: Scene) -> Scene:
    """A shelf that carries a region of the task is there to put things on, and so is no obstacle."""
    bodies = dict(scene.bodies)
    regions = [body for body in bodies.values() if body.shape.is_region and not body.obstacle]
    shelves = [body for body in bodies.values() if body.obstacle and body.fixed and not body.shape.is_region]
    for region, shelf in product(regions, shelves):
        depth = region.shape.size[2] / 2 + _UNDER
        column = np.linspace((0, 0, -depth), (0, 0, 0), math.ceil(depth / _PROBE_STEP) + 1)
        points = scene.fixtures[shelf.name].local(scene.fixtures[region.name].apply(column))
        if shelf.shape.distance(points)[0].min() < _PROBE_STEP:
            bodies[shelf.name] = replace(shelf, obstacle=False)
    return replace(scene, bodies=bodies)
