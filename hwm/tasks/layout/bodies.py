"""The bodies of a scene: what the files say of each, completed from its role in the task."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np

from hwm.errors import InputError
from hwm.geometry.catalog import box
from hwm.geometry.handles import cap_frame
from hwm.geometry.parts import Color
from hwm.geometry.pose import Pose, Vector
from hwm.geometry.shapes import Shape
from hwm.tasks.colors import color_in_name
from hwm.tasks.layout.palette import distinct_colors
from hwm.tasks.layout.roles import Roles
from hwm.tasks.models import rooms_behind, with_cavities
from hwm.tasks.problem import Problem
from hwm.tasks.tables import Range, ends, middle_color
from hwm.world.scene import FLOOR, Body, Physical

_TABLE_THICKNESS = 0.04
_DENSITY = 780.0  # [kg/m^3]: a wooden cube of 4 cm weighs 50 g.
_CUBE = (0.04, 0.04, 0.04)
# Many blocks make tall towers, which stand, and stay within reach, only if the blocks are flat.
_MOST_CUBES, _FLAT_BLOCK = 9, (0.048, 0.048, 0.022)
_NARROWEST, _WIDEST, _WIDTH_STEP, _DISC_HEIGHT = 0.03, 0.07, 0.012, 0.018
_RANGED = ("mass", "friction", "center_of_mass")
_PEG = 0.09
_ON_A_TRAY = 4
_SIZES = {
    "cylinder": (0.04, 0.04, 0.06),
    "bottle": (0.045, 0.045, 0.13),
    "bowl": (0.11, 0.11, 0.05),
    "tray": (0.12, 0.16, 0.025),
    "drawer": (0.18, 0.24, 0.13),
    "door": (0.14, 0.22, 0.22),
    "region": (0.2, 0.2, 0.1),
    "button": (0.045, 0.045, 0.03),
    "table": (0.6, 0.9, 0.7),
    "counter": (0.5, 1.2, 0.9),
    "shelf": (0.3, 0.5, 0.36),
}
_AREA = (1.8, 1.8, 1.2)  # Of a region that the base drives into.
_ROUND = {"cylinder": 2, "bottle": 2, "bowl": 2, "sphere": 3}  # How many extents must be equal.


def make_bodies(problem: Problem, roles: Roles) -> dict[str, Body]:
    """Every body, the table first. They depend on neither the seed nor the robot."""
    entries, top = problem.spec.entries, problem.spec.table
    shapes, colors = _shapes(problem, roles), _colors(problem, roles)
    slab = box(np.array([*top.size, _TABLE_THICKNESS]))
    bodies = {roles.ground: Body(roles.ground, slab, middle_color(top.color), fixed=True)}
    for name in roles.names:
        keys, model = entries[name].keys, entries[name].model
        shape = _adapted(problem, roles, name, shapes[name])
        fixed = shape.fixed if keys.fixed is None else keys.fixed
        if (shape.joint is not None or shape.is_region) and not fixed:
            raise entry_error(problem, name, "fixed", f"a {shape.kind} is always fixed", "Remove this key.")
        wood = float(np.clip(_DENSITY * shape.size.prod(), 0.02, 0.25))
        masses = ends(keys.mass or (model and model.mass) or wood)
        frictions = ends(Body.friction if keys.friction is None else keys.friction)
        mass, friction = sum(masses) / 2, sum(frictions) / 2
        unused = name not in roles.used
        known = keys.known is not False
        bodies[name] = Body(
            name,
            shape,
            colors[name],
            mass,
            fixed,
            unused,
            friction,
            keys.part_of,
            known,
            tolerance=keys.tolerance or Body.tolerance,
            angle_tolerance=keys.angle_tolerance or Body.angle_tolerance,
            any_height=shape.is_pose and len(keys.position or ()) < 3,
            parent=model.parent if model else None,
            located=keys.located is not False,
        )
        if ranged := [key for key in _RANGED if isinstance(getattr(keys, key), Range)]:
            if fixed:
                message = f"'{name}' is fixed, and only a loose thing's {ranged[0]} can be a range"
                raise entry_error(
                    problem, name, ranged[0], message, "Give one value, or write fixed = false."
                )
            centres = ends(keys.center_of_mass or shape.center_of_mass)
            least, most = (
                Physical(masses[k], frictions[k], np.array(centres[k], dtype=float)) for k in (0, 1)
            )
            bodies[name] = replace(bodies[name], least=least, most=most)
        if fixed and keys.located is False:
            message = f"'{name}' is fixed, and the agent is always told where fixtures are"
            raise entry_error(problem, name, "located", message, "Remove this key, or write fixed = false.")
        if not known:
            _check_perceivable(problem, name, shape)
    _check_fitness(problem, roles, bodies)
    return bodies


def with_drawn_physics(body: Body, rng: np.random.Generator) -> Body:
    """With a mass, a friction and a centre of mass from its ranges, if it has any."""
    least, most = body.least, body.most
    if least is None or most is None:
        return body
    mass, friction = rng.uniform((least.mass, least.friction), (most.mass, most.friction)).tolist()
    shape = replace(body.shape, center_of_mass=rng.uniform(least.center_of_mass, most.center_of_mass))
    return replace(body, shape=shape, mass=mass, friction=friction)


def table_pose(problem: Problem) -> Pose:
    return Pose.at((*problem.spec.table.position, -_TABLE_THICKNESS / 2))


def default_kind(roles: Roles, name: str) -> str:
    if name in roles.pressed:
        return "button"
    if name in roles.opened:
        return "drawer"
    if name in roles.areas:
        return "region"
    if name in roles.containers:
        return "bowl" if name in roles.moved else "bin"
    if name in (*roles.loads, *roles.stops) and name not in roles.moved:
        is_furniture = roles.ground == FLOOR and len(roles.beneath(roles.start, name)) == 1
        return "table" if is_furniture else "pad"
    if name in roles.trays:
        return "tray"
    return "cylinder" if any(name in pair for pair in roles.wider) else "box"


def physics_rate(roles: Roles, bodies: Mapping[str, Body]) -> int:
    """The slowest rate at which the tallest tower stands."""
    towers = [
        [bodies[part].shape.size[2] for part in roles.beneath(places, name) if not bodies[part].fixed]
        for places in (roles.start, roles.goal)
        for name in places
    ]
    count, height = max(map(len, towers), default=1), max(map(sum, towers), default=0.0)
    if count > 12 or (count > 7 and height > 0.38):
        return 960
    stackable = sum(name in roles.loads and name in roles.moved for name in bodies)
    return 480 if count > 7 or stackable > _MOST_CUBES else 240


def entry_error(problem: Problem, name: str, key: str, message: str, hint: str, *others: str) -> InputError:
    """An error at one key of an object, or as near to it as the files come."""
    source = problem.spec.entries[name].source(key)
    if source is None:
        return InputError(message, file=problem.task.problem_file, hint=hint, objects=(name, *others))
    return source.error(message, hint, (name, *others))


def _check_perceivable(problem: Problem, name: str, shape: Shape) -> None:
    has_parts = any(entry.keys.part_of == name for entry in problem.spec.entries.values())
    for present, why in (
        (shape.joint is not None or has_parts, "looks do not show how its parts move"),
        (shape.flat or shape.is_region, f"a {shape.kind} has no bulk to be seen"),
    ):
        if present:
            raise entry_error(
                problem, name, "known", f"'{name}' cannot be unknown: {why}", "Remove this key."
            )


def _shapes(problem: Problem, roles: Roles) -> dict[str, Shape]:
    entries = problem.spec.entries
    kinds = {name: entries[name].keys.shape or default_kind(roles, name) for name in roles.names}
    for name in roles.targets.keys() - roles.moved - roles.loads.keys():
        keys = entries[name].keys
        if kinds[name] == "box" and not (keys.shape or keys.size or keys.part_of):
            kinds[name] = "pose"
    shapes = {name: model.shape for name in roles.names if (model := entries[name].model)}
    sizes: dict[str, Vector] = {name: given for name in roles.names if (given := entries[name].keys.size)}
    sizes |= {name: shape.size for name, shape in shapes.items()}
    sizes |= {name: _AREA for name in roles.areas if name not in sizes and kinds[name] == "region"}
    holders = [
        name
        for name in roles.names
        if name not in sizes
        and (kinds[name] in ("pad", "bin", "tray") or (kinds[name] == "bowl" and name in roles.loads))
    ]
    for name, width in _widths(roles, sizes, holders).items():
        height = {"sphere": width, "box": _DISC_HEIGHT, "cylinder": _DISC_HEIGHT}.get(kinds[name])
        sizes.setdefault(name, (width, width, height or _SIZES.get(kinds[name], _CUBE)[2]))
    blocks = {
        n
        for n in roles.names
        if kinds[n] == "box" and n not in sizes and n in roles.loads and n in roles.moved
    }
    for name in roles.names:
        if name not in sizes and name not in holders:
            flat = name in blocks and len(blocks) > _MOST_CUBES
            sizes[name] = _FLAT_BLOCK if flat else _SIZES.get(kinds[name], _CUBE)
    for name in sorted(
        holders, key=lambda name: kinds[name] not in ("bowl", "tray")
    ):  # Those may stand on a pad.
        sizes[name] = _holder_size(problem, roles, name, kinds, sizes)
    for name in roles.names:  # A pose takes the room of what goes there, so that no start is drawn in it.
        things = [sizes[x] for x in roles.targets.get(name, ()) if x in sizes and kinds[x] != "pose"]
        if kinds[name] == "pose" and things:
            sizes[name] = np.array(things).max(axis=0)

    # Equal bodies share one shape, and with it the points sampled on its surface.
    built: dict[tuple[object, ...], Shape] = {}
    for name in (name for name in roles.names if name not in shapes):
        kind, size = kinds[name], np.array(sizes[name], dtype=float)
        if np.ptp(size[: _ROUND.get(kind, 1)]) > 1e-9:
            form = "[diameter, diameter, diameter]" if kind == "sphere" else "[diameter, diameter, height]"
            raise entry_error(problem, name, "size", f"a {kind} cannot be {size.tolist()}", f"Write {form}.")
        if (kind, *size) not in built:
            built[(kind, *size)] = problem.spec.shapes[kind](size)
        shapes[name] = built[(kind, *size)]
        if any(min(part.size) <= 0 for part in shapes[name].parts):
            hint = f"A usual size is {list(_SIZES.get(kind, _CUBE))}."
            raise entry_error(problem, name, "size", f"{size.tolist()} is too small for a {kind}", hint)
    return shapes


def _adapted(problem: Problem, roles: Roles, name: str, shape: Shape) -> Shape:
    """A shape with what the object's keys and its use make of it."""
    entry = problem.spec.entries[name]
    keys, model = entry.keys, entry.model
    if keys.color and model and model.color:
        shape = shape.unpainted()
    if keys.center_of_mass is not None:
        if (np.abs(keys.center_of_mass) > shape.size / 2).any():
            farthest = max(ends(keys.center_of_mass), key=lambda end: (np.abs(end) / shape.size).max())
            message = f"{farthest} lies outside '{name}', which measures {shape.size.round(4).tolist()}"
            raise entry_error(
                problem, name, "center_of_mass", message, "Measure it from the centre of the extents."
            )
        shape = replace(shape, center_of_mass=np.mean(ends(keys.center_of_mass), axis=0))
    filled = [problem.spec.entries[x] for x in roles.containers & problem.spec.entries.keys()]
    doors = [e.model for e in filled if e.keys.part_of == name and e.model and not e.model.shape.cavity]
    if doors and name not in roles.containers:  # What is in a door's room is then in that alone.
        own = [r for r in shape.cavities if not any(rooms_behind(door, [r]) for door in doors)]
        shape = with_cavities(shape, own)
    if keys.part_of is None or model is None or shape.joint is None:
        return shape
    joint = replace(shape.joint, mass=ends(keys.mass).least or model.mass)
    if name in roles.pressed and joint.kind == "slide":
        joint = replace(
            joint, kind="button", handle=cap_frame(shape.parts, joint.axis), handle_size=(0.0, 0.0, 0.0)
        )
    whole = problem.spec.entries[keys.part_of].model
    if name in roles.containers and shape.cavity is None and whole is not None:
        shape = with_cavities(shape, rooms_behind(model, whole.shape.cavities))
    return replace(shape, joint=joint)


def _widths(roles: Roles, sizes: Mapping[str, Vector], holders: list[str]) -> dict[str, float]:
    """Widths that respect `wider`, fitted around those that the files give."""
    narrower: dict[str, list[str]] = {
        name: [] for pair in roles.wider for name in pair if name not in holders
    }
    for wide, narrow in roles.wider:
        if wide in narrower and narrow in narrower:
            narrower[wide].append(narrow)
    ranks: dict[str, int] = {}
    for name in TopologicalSorter(narrower).static_order():
        ranks[name] = 1 + max((ranks[other] for other in narrower[name]), default=-1)
    if not ranks:
        return {}
    top = max((rank for name, rank in ranks.items() if name not in sizes), default=0)
    known = {rank: float(max(sizes[name][:2])) for name, rank in ranks.items() if name in sizes}
    below = [width for rank, width in known.items() if rank < top]
    above = [width for rank, width in known.items() if rank > top]
    widest = max([min(_WIDEST, _NARROWEST + top * _WIDTH_STEP), *(width + 0.004 for width in below)])
    known.setdefault(top, min([widest, *(0.95 * width for width in above)]))
    known.setdefault(0, min(_NARROWEST, 0.8 * min(known.values())))
    steps = sorted(known)
    return {
        name: float(np.interp(rank, steps, [known[step] for step in steps])) for name, rank in ranks.items()
    }


def _holder_size(
    problem: Problem, roles: Roles, name: str, kinds: Mapping[str, str], sizes: Mapping[str, Vector]
) -> Vector:
    """A pad, bin or bowl with room, at any yaw, for what the start or the goal puts there."""
    loads = [thing for thing in roles.loads.get(name, ()) if thing in sizes]
    spans = [sizes[x][0] if kinds[x] in _ROUND else math.hypot(*sizes[x][:2]) for x in loads]
    tilts = {x: keys.tilt for x in loads if (keys := problem.spec.entries[x].keys).roll or keys.pitch}
    spans += [math.hypot(*(np.abs(tilt.rotation) @ sizes[x])[:2]) for x, tilt in tilts.items()]
    span = max(spans, default=math.hypot(*_CUBE[:2]))
    count = max(1, len(roles.on(roles.start, name)), len(roles.on(roles.goal, name)))
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    if kinds[name] == "bowl":  # With room for a finger inside its rim.
        width = round(min(0.2, 0.11 + span * math.sqrt(count) * 1.2), 3)
        return width, width, _SIZES["bowl"][2]
    fingers, edge, least = 0.035, 0.02, _PEG if any(name in pair for pair in roles.wider) else 0.06
    if kinds[name] == "tray":  # It is loaded on the way, and the fingers need room inside its rim.
        columns = math.ceil(math.sqrt(max(count, min(len(loads), _ON_A_TRAY))))
        side = round(columns * (max(max(sizes[x][:2]) for x in loads) + fingers) + 0.03, 3) if loads else 0.14
        return side, side, _SIZES["tray"][2]
    if trays := [x for x in loads if kinds[x] == "tray"]:  # The rest is laid out before them.
        side, row = max(max(sizes[x]) for x in trays) + 0.03, 0.08 * (len(loads) > len(trays))
        return round(side + row, 3), round(side * count, 3), 0.04 if kinds[name] == "bin" else 0.002
    if kinds[name] == "bin":
        edge, least = 0.08, 0.14
    x, y = (max(least, round(n * span + (n - 1) * fingers + edge, 3)) for n in (rows, columns))
    return x, y, 0.04 if kinds[name] == "bin" else 0.002


def _colors(problem: Problem, roles: Roles) -> dict[str, Color]:
    colors = {}
    for name in roles.names:
        text, model = problem.spec.entries[name].keys.color, problem.spec.entries[name].model
        if color := middle_color(text) if text else (model and model.color) or color_in_name(name):
            colors[name] = color
    # What moves must be told apart, so it chooses first.
    rest = sorted(
        (name for name in roles.names if name not in colors), key=lambda name: name not in roles.moved
    )
    taken = [middle_color(problem.spec.table.color), *colors.values()]
    return colors | dict(zip(rest, distinct_colors(len(rest), taken), strict=True))


def _check_fitness(problem: Problem, roles: Roles, bodies: Mapping[str, Body]) -> None:
    """Each shape must be able to do what the binding asks of it."""
    filled = {f.args[1] for f in (*roles.start.values(), *roles.goal.values()) if f.relation == "in"}
    carrying = {f.args[1] for f in (*roles.start.values(), *roles.goal.values()) if f.relation == "on"}
    if roles.ground in filled | roles.opened | roles.pressed:
        message = (
            f"the binding has the {roles.ground} opened, pressed or filled, but things can only be on it"
        )
        raise InputError(message, file=problem.files.get("binding"), hint=f'Write "on ?x {roles.ground}".')
    for name in roles.names:
        shape = bodies[name].shape
        if shape.is_pose and name in filled | carrying:
            message = f"in this task things are on or in '{name}', but a pose has no body"
            hint = f"Bind that predicate to \"at ?x ?y\", or make '{name}' a pad or a region."
            raise entry_error(problem, name, "shape", message, hint)
        joint = shape.joint.kind if shape.joint else None
        entry, holds = problem.spec.entries[name], "bin, bowl, drawer, or a door deeper than 0.06"
        hollow = (
            "It needs a floor with walls on three sides, in its collision geometry, and the right way up."
        )
        jointed = "Name a link with a {} joint as an object of its own, with part_of and link."
        for needed, able, use, kinds, remedy in (
            (name in carrying, not shape.is_region, "has things on it", "pad, box", ""),
            (name in filled, shape.cavity, "has things in it", holds, hollow),
            (
                name in roles.opened,
                joint in ("slide", "hinge"),
                "is opened or closed",
                "drawer, door",
                jointed.format("sliding or turning"),
            ),
            (name in roles.pressed, joint == "button", "is pressed", "button", jointed.format("sliding")),
        ):
            if needed and not able:
                what, key = (
                    ("link", "link")
                    if entry.keys.part_of
                    else (shape.kind, "file" if entry.file else "shape")
                )
                message = f"in this task '{name}' {use}, which this {what} does not allow"
                raise entry_error(
                    problem, name, key, message, remedy if entry.model else f"Choose from: {kinds}."
                )
