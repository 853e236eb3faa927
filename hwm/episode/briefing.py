"""What the agent is told of a scene and of its task."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from hwm.geometry.parts import Part
from hwm.geometry.shapes import Shape, Skin
from hwm.symbolic.logic import Atom, State
from hwm.world.binding import Binding
from hwm.world.light import USUAL_LIGHT
from hwm.world.relations import PLACES, Fact
from hwm.world.scene import Body, Scene

_SIZE = 0.04  # [m]: it only stands in for a thing in plans, until that has been seen.
_MASS = 0.15  # [kg]


def briefing(scene: Scene, all_unknown: bool = False, by_name: bool = False) -> Scene:
    """Return the scene as the agent is told it, with a placeholder for each body of unknown shape.

    With `all_unknown`, every movable body is treated as unknown. With `by_name`, the looks of an unknown one are
    not told either, unless it has a reference picture.
    """
    told = {name: _swatched(_midway(_either_way_round(body))) for name, body in scene.bodies.items()}
    if scene.light != USUAL_LIGHT or any(camera.nominal for camera in scene.cameras):
        scene = replace(
            scene, light=USUAL_LIGHT, cameras=tuple(each.nominal or each for each in scene.cameras)
        )
    if any(told[name] is not body for name, body in scene.bodies.items()):
        scene = replace(scene, bodies=told)
    unknown = [
        name for name, body in scene.bodies.items() if not body.known or (all_unknown and not body.fixed)
    ]
    if not unknown:
        return scene
    return replace(
        scene,
        bodies={**scene.bodies, **{name: _placeholder(scene.bodies[name], by_name) for name in unknown}},
        # A pose is the centre of the extents, and the rate follows from the towers' heights: both tell sizes.
        fixtures={name: pose for name, pose in scene.fixtures.items() if name not in unknown},
        physics_hz=Scene.physics_hz,
    )


def told_task(binding: Binding, scene: Scene) -> tuple[Binding, State]:
    """Return the binding as the agent is told it, and the facts that it starts from.

    Of a body that is not `located`, what `:init` says about its place is left out. The agent assumes the first
    place that the domain could take it from, preferring a container, until it sees better. The binding's own `:init`
    has all those places at once, so that every action that may be needed is grounded.
    """
    task, names = binding.task, [name for name, body in scene.bodies.items() if not body.located]
    if not names:
        return binding, task.init
    places = {name: _places(binding, name) for name in names}
    known = frozenset(atom for atom in task.init if not any(_locates(binding, atom, name) for name in names))
    anywhere = task.with_init(known.union(*places.values()))
    can_be_left = frozenset().union(*(effects.deletes for effects in anywhere.ground_actions().values()))
    guesses = (sorted(own, key=lambda atom: atom not in can_be_left)[:1] for own in places.values())
    return replace(binding, task=anywhere), known.union(*guesses)


def _locates(binding: Binding, atom: Atom, name: str) -> bool:
    relations = binding.relations
    return any(
        name in fact.args[:1]
        and relations[fact.relation].role in ("pose", "location", "place")
        and not relations[fact.relation].static
        for fact in binding.meanings(atom)
    )


def _places(binding: Binding, name: str) -> list[Atom]:
    """Every atom of the right types that would put a thing on or in something."""
    task = binding.task
    atoms = [
        (predicate, *args)
        for predicate, types in task.predicates.items()
        if any(rule.name == predicate for rule in binding.predicates)
        for args in product(*([x for x in task.objects if task.is_a(x, kind)] for kind in types))
        if name in args
    ]

    def place(atom: Atom) -> Fact | None:
        own = (f for f in binding.meanings(atom) if f.relation in PLACES and not f.negated)
        return next((fact for fact in own if fact.args[0] == name != fact.args[1]), None)

    goal = {atom for atom, _ in task.goal_literals}
    places = {atom: fact for atom in atoms if (fact := place(atom))}
    return sorted(
        places,
        key=lambda atom: (
            atom in goal,
            places[atom].relation != "in",
            places[atom].args[1] != binding.ground,
            atom,
        ),
    )


def _either_way_round(body: Body) -> Body:
    """No look tells the two ends of a plain box or cylinder apart, so its weight may be towards either."""
    least, most = body.least or body.physical, body.most or body.physical
    if body.fixed or not body.shape.is_convex or body.shape.parts[0].kind == "hull":
        return body
    reach = np.maximum(np.abs(least.center_of_mass), np.abs(most.center_of_mass))[:2]
    if not reach.any():
        return body
    if body.shape.round:
        reach = np.full(2, np.linalg.norm(reach))
    low, high = np.append(-reach, least.center_of_mass[2]), np.append(reach, most.center_of_mass[2])
    return replace(body, least=replace(least, center_of_mass=low), most=replace(most, center_of_mass=high))


def _midway(body: Body) -> Body:
    """Return a body with the middle of each range in place of what was drawn from it."""
    least, most = body.least, body.most
    if least is None or most is None:
        return body
    shape = replace(body.shape, center_of_mass=(least.center_of_mass + most.center_of_mass) / 2)
    return replace(
        body, shape=shape, mass=(least.mass + most.mass) / 2, friction=(least.friction + most.friction) / 2
    )


def _swatched(body: Body) -> Body:
    """Return a body with its swatch's mean in place of the colour or the texture that was drawn."""
    if body.swatch is None:
        return body
    red, green, blue = body.swatch.mean(axis=0).tolist() if len(body.swatch) else Body.color
    return replace(body, color=(red, green, blue), texture=None)


def _placeholder(body: Body, by_name: bool) -> Body:
    """Return a small box with only a body's name, its colours, and whether it is fixed or an obstacle."""
    if by_name and not body.has_picture:
        body = replace(
            body, shape=body.shape.unpainted(), color=Body.color, texture=None, swatch=np.empty((0, 3))
        )
    size, colors = np.full(3, _SIZE), Skin(0, 0, tones=tuple(body.drawn.colors(body.color)))
    shape = Shape("unknown", size, (Part("box", size),), skins=(colors,))
    return Body(
        body.name,
        shape,
        body.color,
        _MASS,
        body.fixed,
        body.obstacle,
        known=False,
        top_color=body.top_color,
        located=body.located,
        swatch=body.looks,
    )
