"""Checking that a start can exist: nothing overlaps or floats, and it is what `:init` says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.symbolic.task import Atom, format_atom
from hwm.tasks.layout.bodies import entry_error
from hwm.tasks.layout.roles import Roles, init_error
from hwm.tasks.problem import Problem
from hwm.world.relations import Fact, support
from hwm.world.scene import TABLE, Scene, WorldState, bounds, handle_frame
from hwm.world.spatial import TILTS
from hwm.world.supports import resting_on

_OVERLAP, AIR = 0.0012, 0.0015  # [m] of rounding that a written scene may have.


def check_start(problem: Problem, roles: Roles, scene: Scene, start: WorldState) -> None:
    points = {
        name: _points(scene, start, name) for name in roles.names if not scene.bodies[name].shape.is_region
    }
    _check_overlaps(problem, roles, scene, start, points)
    _check_robot(problem, scene, start)
    for wide, narrow in roles.wider:
        sized = [name for name in (wide, narrow) if problem.spec.entries[name].keys.size]
        if sized and not problem.binding.holds(scene, start, Fact("wider", (wide, narrow))):
            message = f":init says that '{wide}' is wider than '{narrow}', but it is not"
            raise entry_error(problem, sized[0], "size", message, "Change the size, or leave it out.")
    init = problem.task.init
    seen = problem.binding.reconcile(scene, init, start)
    # What :init claims falsely explains more than what it leaves out, and a place more than its effects.
    wrong = sorted(
        seen ^ init, key=lambda atom: (atom in seen, -len(problem.binding.observable[atom][0].args), atom)
    )
    if wrong:
        raise _contradiction(problem, scene, start, wrong[0])


def no_room(problem: Problem, relation: str, below: str, names: Sequence[str]) -> InputError:
    message = f"no room was found {relation} '{below}' for {', '.join(names)}, as :init has it"
    return entry_error(
        problem, below, "size", message, f"Make '{below}' larger, or give their positions.", *names
    )


def reach_warnings(names: Iterable[str], scene: Scene, start: WorldState) -> Iterator[str]:
    for name in names:
        body, pose = scene.bodies[name], start.poses[name]
        if body.obstacle or body.shape.is_region or name == start.held:
            continue
        if body.shape.joint is not None:
            shares = np.linspace(0, 0.95, 5)
            if not all(scene.robot.reaches(handle_frame(scene, name, share).position) for share in shares):
                yield f"the robot cannot reach the handle of '{name}' over all of its travel"
        elif not scene.robot.reaches(pose.position + (0, 0, max(0.0, body.shape.size[2] / 2 - 0.015) + 0.01)):
            yield f"'{name}' at {_shown(pose.position)} is out of the robot's reach"


def _points(scene: Scene, state: WorldState, name: str) -> Array:
    """Points on a body, in the world, with its drawer or door where it is."""
    shape = scene.bodies[name].shape
    points = shape.surface
    if shape.joint is not None and (travel := state.travel[name]):
        both = np.concatenate([points, shape.joint.motion(travel).apply(points)])
        points = both[shape.distance(both, travel)[0] < 1e-4]
    return state.poses[name].apply(points)


def _distances(scene: Scene, state: WorldState, points: Array, name: str) -> Array:
    local = state.poses[name].local(points)
    return scene.bodies[name].shape.distance(local, state.travel.get(name, 0.0))[0]


def _check_overlaps(
    problem: Problem, roles: Roles, scene: Scene, start: WorldState, points: dict[str, Array]
) -> None:
    names = list(points)
    if not names:
        return
    low, high = (np.array([end(points[name], axis=0) for name in names]) for end in (np.min, np.max))
    meet = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low) > _OVERLAP / 2).all(axis=2)
    for index, name in enumerate(names):
        body = scene.bodies[name]
        sunk = -low[index, 2]
        may_sink = body.fixed and (body.obstacle or (body.shape.flat and high[index, 2] > 0))
        if sunk > _OVERLAP and not may_sink:
            rest = round(start.poses[name].position[2] + sunk, 4)
            hint = f"A position is the centre: z = {rest:g} rests on the table. Or give only [x, y]."
            raise entry_error(problem, name, "position", f"'{name}' is {_mm(sunk)} deep in the table", hint)
    for first, second in np.argwhere(np.triu(meet, 1)):
        a, b = scene.bodies[names[first]], scene.bodies[names[second]]
        if a.whole == b.whole or a.paint or b.paint:
            continue
        # Walls may meet, and a pad may run under a fixture.
        if a.fixed and b.fixed and ((a.obstacle and b.obstacle) or a.shape.flat or b.shape.flat):
            continue
        depth = max(
            _depth(scene, start, points, a.name, b.name), _depth(scene, start, points, b.name, a.name)
        )
        if depth > _OVERLAP:
            place, other = (roles.start.get(each.name) for each in (a, b))
            drawn = not any(problem.spec.entries[each.name].keys.position for each in (a, b))
            if (
                drawn and place and other and place.args[1] == other.args[1] != TABLE
            ):  # One slid into the other.
                raise no_room(problem, place.relation, place.args[1], [a.name, b.name])
            a, b = (b, a) if problem.spec.entries[b.name].keys.position else (a, b)
            message = f"'{a.name}' overlaps '{b.name}' by {_mm(depth)} or more"
            hint = "Move one of them. A position is the centre, and a size the full extents."
            raise entry_error(problem, a.name, "position", message, hint, b.name)


def _check_robot(problem: Problem, scene: Scene, start: WorldState) -> None:
    robot, centres = scene.robot, scene.robot.centres(start.joints)
    # The spheres are larger than the robot, and leave out its base, which never moves.
    centres, radii = np.vstack([centres, (*robot.base, 0.05)]), np.append(robot.spheres[:, 3] - 0.025, 0.08)
    for name, body in scene.bodies.items():
        if name in (TABLE, start.held) or body.shape.flat or problem.spec.entries[name].keys.position is None:
            continue
        if (_distances(scene, start, centres, name) < np.maximum(radii, 0.0)).any():
            tool = _shown(robot.tool(start.joints).position)
            hint = f"The robot stands at {_shown(robot.base)}, with its tool at {tool}."
            raise entry_error(problem, name, "position", f"'{name}' overlaps the robot", hint)


def _depth(scene: Scene, state: WorldState, points: dict[str, Array], name: str, other: str) -> float:
    # Of two equal boxes in one place, only the centres lie inside each other.
    centres = [part.bulk()[1] for part in scene.bodies[name].shape.parts if not part.moving]
    probes = np.concatenate([points[name], state.poses[name].apply(np.reshape(centres, (-1, 3)))])
    return -float(_distances(scene, state, probes, other).min())


def floating(problem: Problem, scene: Scene, start: WorldState, name: str) -> InputError:
    position = start.poses[name].position
    height = bounds(scene, start, name)[0][2]
    where = f"floats {_mm(height)} above the table" if height > AIR else "is off the table"
    hint = "Give position = [x, y] to rest it on its support, or fixed = true to hold it there."
    if height <= AIR:
        centre, half = start.poses[TABLE].position, scene.bodies[TABLE].shape.size / 2
        hint = "The table covers x {:g}..{:g}, y {:g}..{:g}.".format(
            *np.column_stack([centre - half, centre + half]).flat
        )
    message = f"'{name}' at {_shown(position)} {where}, with nothing under it"
    return entry_error(problem, name, "position", message, hint)


def _contradiction(problem: Problem, scene: Scene, start: WorldState, atom: Atom) -> InputError:
    facts, claimed = problem.binding.observable[atom], atom in problem.task.init
    fact = next((fact for fact in facts if not problem.binding.holds(scene, start, fact)), facts[0])
    if claimed:
        message = f":init says {format_atom(atom)}, but {_instead(scene, start, fact)}"
    else:
        message = (
            f":init leaves out {format_atom(atom)}, which makes it false, but {_instead(scene, start, fact)}"
        )
    involved = [name for name in fact.args if name != TABLE]
    if fact.relation == "clear":
        involved += resting_on(scene, start, fact.args[0])
    if fact.relation in TILTS:
        keys = problem.spec.entries[involved[0]].keys
        if written := [key for key in ("roll", "pitch", "position") if getattr(keys, key) is not None]:
            hint = "Change its roll or pitch, leave both out, or change :init."
            return entry_error(problem, involved[0], written[0], message, hint)
    # Where :init is at odds with itself, the scene file is not to blame.
    placed = [name for name in involved if problem.spec.entries[name].keys.position]
    if placed and (claimed or fact.relation != "clear"):
        hint = "Change the position, leave it out, or change :init."
        return entry_error(
            problem, placed[0], "position", message, hint, *(x for x in involved if x != placed[0])
        )
    hint = "No scene can satisfy this :init. " + ("Remove one of the facts." if claimed else "Add the fact.")
    return init_error(problem, atom, message, hint, involved)


def _instead(scene: Scene, start: WorldState, fact: Fact) -> str:
    if fact.relation in ("on", "in", "holding"):
        place = support(scene, start, fact.args[0])
        if place is None:
            return f"'{fact.args[0]}' is not squarely on anything"
        return f"'{fact.args[0]}' is " + (
            "held" if len(place.args) == 1 else f"{place.relation} '{place.args[1]}'"
        )
    if fact.relation == "clear":
        load = ", ".join(f"'{name}'" for name in resting_on(scene, start, fact.args[0]))
        return f"{load or 'nothing'} rests on '{fact.args[0]}'"
    if fact.relation == "hand-empty":
        return f"the hand holds '{start.held}'" if start.held else "nothing is held"
    if fact.relation in TILTS:
        lean = np.degrees(start.poses[fact.args[0]].tilt)
        return f"'{fact}' is the other way: its own z is {lean:.0f} degrees from up"
    return f"in the scene '{fact}' is the other way"


def _mm(length: float) -> str:
    return f"{1000 * length:.0f} mm"


def _shown(position: Array) -> str:
    return f"({', '.join(f'{value:.2f}' for value in position)})"
