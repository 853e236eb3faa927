"""Checking that a start can exist: nothing overlaps, and it is what `:init` says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hwm.collision.access import can_get_to
from hwm.collision.floor_map import FloorMap
from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.robot.mobile import MobileRobot
from hwm.symbolic.deadline import check_time
from hwm.symbolic.logic import Atom, format_atom
from hwm.tasks.layout.bodies import entry_error
from hwm.tasks.layout.roles import Roles, init_error
from hwm.tasks.problem import Problem
from hwm.world.relations import Fact, support
from hwm.world.scene import Body, Scene, WorldState, handle_frame
from hwm.world.spatial import TILTS
from hwm.world.supports import resting_on

# Bodies may overlap by this much, as those of a scene with rounded numbers do.
_OVERLAP = 0.0012  # [m]
# A point that is this near to a body's surface lies on it.
_ON_SURFACE = 1e-4  # [m]
# The robot's collision spheres are larger than the robot by up to this much.
_SPHERE_PADDING = 0.025  # [m]
# Those spheres leave out its base, which never moves. One more stands for that.
_BASE_HEIGHT = 0.05  # [m]
_BASE_RADIUS = 0.08  # [m]
# A thing is within reach if the tool gets this near to its top, or to just over its centre if it is thin.
_BELOW_TOP = 0.005  # [m]
_OVER_CENTRE = 0.01  # [m]
# Points of a piece of furniture, of which a robot that drives has to reach one.
_SPOTS = 60
# The shares of its travel at which a handle must be within reach.
_HANDLE_SHARES = np.linspace(0, 0.95, 5)


def check_start(problem: Problem, roles: Roles, scene: Scene, start: WorldState) -> None:
    """Raise an `InputError` if bodies overlap, or if the start is not what `:init` says."""
    check_overlaps(problem, roles, scene, start)
    for wide, narrow in roles.wider:
        sized = [name for name in (wide, narrow) if problem.spec.entries[name].keys.size]
        if sized and not problem.binding.holds(scene, start, Fact("wider", (wide, narrow))):
            message = f":init says that '{wide}' is wider than '{narrow}', but it is not"
            raise entry_error(problem, sized[0], "size", message, "Change the size, or leave it out.")
    init = problem.task.init
    seen = problem.binding.reconcile(scene, init, start)

    def telling_first(atom: Atom) -> tuple[object, ...]:
        """What `:init` claims falsely explains more than what it leaves out, and a place more than its effects."""
        return atom in seen, -len(problem.binding.observable[atom][0].args), atom

    if wrong := seen ^ init:
        raise _contradiction(problem, scene, start, min(wrong, key=telling_first))


def check_overlaps(problem: Problem, roles: Roles, scene: Scene, start: WorldState) -> None:
    """Raise an `InputError` if a body is in the table, in another body, or in the robot."""
    names = [name for name in roles.names if not scene.bodies[name].shape.is_region]
    points = {name: _points(scene, start, name) for name in names}
    low = np.reshape([points[name].min(axis=0) for name in names], (-1, 3))
    high = np.reshape([points[name].max(axis=0) for name in names], (-1, 3))
    for name, bottom, top in zip(names, low[:, 2], high[:, 2], strict=True):
        _check_above_table(problem, scene.bodies[name], start, bottom, top)
    boxes_meet = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low) > _OVERLAP / 2).all(axis=2)
    for first, second in np.argwhere(np.triu(boxes_meet, 1)):
        check_time()
        a, b = names[first], names[second]
        if _may_overlap(scene.bodies[a], scene.bodies[b]):
            continue
        depth = max(_depth(scene, start, points[a], a, b), _depth(scene, start, points[b], b, a))
        if depth > _OVERLAP:
            raise _overlap(problem, roles, a, b, depth)
    for own in start.for_each_hand(scene):
        _check_robot(problem, scene.at(own), own)


def no_room(problem: Problem, relation: str, below: str, names: Sequence[str]) -> InputError:
    """The error for things that do not fit on or in `below`."""
    message = f"no room was found {relation} '{below}' for {', '.join(names)}, as :init has it"
    hint = f"Make '{below}' larger, or give their positions."
    return entry_error(problem, below, "size", message, hint, *names)


def reach_warnings(names: Iterable[str], scene: Scene, start: WorldState) -> Iterator[str]:
    """A warning for each of these bodies that the task uses and the arm cannot get to."""
    for name in names:
        check_time()
        body, pose = scene.bodies[name], start.poses[name]
        if body.obstacle or body.shape.is_region or name == start.held:
            continue
        if body.shape.joint is not None:
            handles = (handle_frame(scene, start, name, share).position for share in _HANDLE_SHARES)
            is_held = body.shape.is_button or any(body.shape.joint.handle_size)
            if is_held and not all(can_get_to(scene, start, handle[None]) for handle in handles):
                yield f"the robot cannot reach the handle of '{name}' over all of its travel"
            continue
        rise = max(_OVER_CENTRE, body.shape.size[2] / 2 - _BELOW_TOP)
        # A loose thing may be taken by its middle too.
        points = pose.position + np.outer([rise] if body.fixed else [rise, _OVER_CENTRE], (0, 0, 1))
        if body.fixed and isinstance(scene.robot, MobileRobot):  # It is enough to get to some of a table.
            points = pose.apply(body.shape.surface[:: 1 + len(body.shape.surface) // _SPOTS]) + (
                0,
                0,
                _OVER_CENTRE,
            )
        if not can_get_to(scene, start, points):
            yield f"'{name}' at {shown(pose.position)} is out of the robot's reach"


def _points(scene: Scene, state: WorldState, name: str) -> Array:
    """Points on a body, in the world, with its drawer or door where it is."""
    shape = scene.bodies[name].shape
    points = shape.surface
    if shape.joint is not None and (travel := state.travel[name]):
        both = np.concatenate([points, shape.joint.motion(travel).apply(points)])
        points = both[shape.distance(both, travel)[0] < _ON_SURFACE]
    return state.poses[name].apply(points)


def _distances(scene: Scene, state: WorldState, points: Array, name: str) -> Array:
    """The signed distance from each point to a body."""
    local = state.poses[name].local(points)
    return scene.bodies[name].shape.distance(local, state.travel.get(name, 0.0))[0]


def _depth(scene: Scene, state: WorldState, points: Array, name: str, other: str) -> float:
    """How deep a body, with these points on it, is in another."""
    # Of two equal boxes in one place, only the centres lie inside each other.
    centres = [part.bulk()[1] for part in scene.bodies[name].shape.parts if not part.moving]
    probes = np.concatenate([points, state.poses[name].apply(np.reshape(centres, (-1, 3)))])
    return -float(_distances(scene, state, probes, other).min())


def _check_above_table(problem: Problem, body: Body, start: WorldState, bottom: float, top: float) -> None:
    may_sink = body.fixed and (body.obstacle or (body.shape.flat and top > 0))
    if bottom < -_OVERLAP and not may_sink:
        ground = problem.binding.ground
        resting = round(start.poses[body.name].position[2] - bottom, 4)
        message = f"'{body.name}' is {millimetres(-bottom)} deep in the {ground}"
        hint = f"A position is the centre: z = {resting:g} rests on the {ground}. Or give only [x, y]."
        raise entry_error(problem, body.name, "position", message, hint)


def _may_overlap(first: Body, second: Body) -> bool:
    """The parts of one model may, and so may paint. Walls may meet, and a pad may run under a fixture."""
    if first.whole == second.whole or first.paint or second.paint:
        return True
    are_walls = first.obstacle and second.obstacle
    return first.fixed and second.fixed and (are_walls or first.shape.flat or second.shape.flat)


def _overlap(problem: Problem, roles: Roles, first: str, second: str, depth: float) -> InputError:
    placed = [name for name in (first, second) if problem.spec.entries[name].keys.position]
    place, other = roles.start.get(first), roles.start.get(second)
    if not placed and place and other and place.args[1] == other.args[1] != roles.ground:
        return no_room(problem, place.relation, place.args[1], [first, second])
    if second in placed:
        first, second = second, first
    message = f"'{first}' overlaps '{second}' by {millimetres(depth)} or more"
    hint = "Move one of them. A position is the centre, and a size the full extents."
    return entry_error(problem, first, "position", message, hint, second)


def _check_robot(problem: Problem, scene: Scene, start: WorldState) -> None:
    robot = scene.robot
    centres = np.vstack([robot.centres(start.joints), (*robot.base, _BASE_HEIGHT)])
    radii = np.append(np.maximum(robot.spheres[:, 3] - _SPHERE_PADDING, 0.0), _BASE_RADIUS)
    if isinstance(robot, MobileRobot):
        floor = FloorMap(scene)
        for name in floor.names(start, start.in_hands):
            gaps = floor.gaps(start, robot.chassis.profile, [name])
            if name in problem.spec.entries and floor.at(gaps, start.joints[None])[0] < 0:
                width = 2 * robot.chassis.profile[:, 2].max()
                hint = f"Its base is {width:.2f} m wide, and starts at {shown(start.joints[:2])}."
                raise entry_error(problem, name, "position", f"'{name}' overlaps the robot", hint)
    for name, body in scene.bodies.items():
        if (
            name in (*scene.grounds, *start.in_hands)
            or body.shape.flat
            or problem.spec.entries[name].keys.position is None
        ):
            continue
        if (_distances(scene, start, centres, name) < radii).any():
            tool = shown(robot.tool(start.joints).position)
            hint = f"The robot stands at {shown(robot.base)}, with its tool at {tool}."
            raise entry_error(problem, name, "position", f"'{name}' overlaps the robot", hint)


def _contradiction(problem: Problem, scene: Scene, start: WorldState, atom: Atom) -> InputError:
    """The error for an atom on which `:init` and the start disagree, at the line that is most likely to blame."""
    facts, claimed = problem.binding.observable[atom], atom in problem.task.init
    fact = next((fact for fact in facts if not problem.binding.holds(scene, start, fact)), facts[0])
    if claimed:
        message = f":init says {format_atom(atom)}, but {_instead(scene, start, fact)}"
    else:
        message = (
            f":init leaves out {format_atom(atom)}, which makes it false, but {_instead(scene, start, fact)}"
        )
    involved = [name for name in fact.args if name not in scene.grounds]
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
    """What the start has in place of a fact."""
    if fact.relation in ("on", "in", "holding"):
        place = support(scene, start, fact.args[0])
        if place is None:
            return f"'{fact.args[0]}' is not squarely on anything"
        where = "held" if place.relation == "holding" else f"{place.relation} '{place.args[1]}'"
        return f"'{fact.args[0]}' is {where}"
    if fact.relation == "clear":
        load = ", ".join(f"'{name}'" for name in resting_on(scene, start, fact.args[0]))
        return f"{load or 'nothing'} rests on '{fact.args[0]}'"
    if fact.relation == "hand-empty":
        return f"the hand holds '{start.held}'" if start.held else "nothing is held"
    if fact.relation in TILTS:
        lean = np.degrees(start.poses[fact.args[0]].tilt)
        return f"'{fact}' is the other way: its own z is {lean:.0f} degrees from up"
    return f"in the scene '{fact}' is the other way"


def millimetres(length: float) -> str:
    return f"{1000 * length:.0f} mm"


def shown(position: Array) -> str:
    return f"({', '.join(f'{value:.2f}' for value in position)})"
