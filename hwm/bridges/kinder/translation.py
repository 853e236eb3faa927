"""A KinDER task's goal as a problem of hwm's one PDDL domain for KinDER."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from hwm.bridges.kinder.goal import ROBOT, Aim
from hwm.world.relations import support
from hwm.world.scene import FLOOR, Scene, WorldState

_BENEATH = 0.03  # [m] under a region, within which a body is what the region lies on.
_PROBES = 12


def problem_text(scene: Scene, start: WorldState, places: Mapping[Aim, str], has_physics: bool) -> str:
    """It says nothing of where things are. The agent sees that, and so one problem serves every seed.

    Without physics, only some surfaces take a thing, so all that is loose is moved by the domain's actions alone.
    """
    kinds: dict[str, str] = {}
    init, goal = list[str](), list[str]()
    for aim, place in places.items():
        if aim.word == "balanced":
            kinds[place] = "surface"
            init.append(f"(level {place})")
            goal.append(f"(level {place})")
        elif aim.thing == ROBOT:
            kinds[place] = "area"
            goal.append(f"(base-in {place})")
        elif aim.word == "holding":
            kinds[aim.thing] = "thing"
            init.append(f"(may-hold {aim.thing})")
            goal.append(f"(holding {aim.thing})")
        else:
            shape = scene.bodies[place].shape
            is_drawer = shape.joint is not None and not shape.moves_freely
            word = "in" if shape.is_region or is_drawer or aim.word == "in" else "on"
            kinds |= {
                aim.thing: "thing",
                place: "drawer" if is_drawer else "room" if word == "in" else "surface",
            }
            init.append(f"(may-go-{word} {aim.thing} {place})")
            goal.append(f"({word} {aim.thing} {place})")
    things = [name for name in scene.movable if name in kinds or not has_physics]
    rests = {fact for name in things if (fact := support(scene, start, name)) and fact.args[1] not in things}
    for word, place in sorted({(fact.relation, fact.args[1]) for fact in rests if fact.args[1] not in kinds}):
        kinds[place] = "surface" if word == "on" else "room"
        init += [f"(may-go-{word} {name} {place})" for name in things]
    for region in (
        name for name, kind in kinds.items() if kind == "room" and scene.bodies[name].shape.is_region
    ):
        init += [
            f"(over {region} {name})"
            for name in _under(scene, start, region, things)
            if kinds.get(name) == "surface"
        ]
    by_kind = defaultdict(list)
    for name, kind in (kinds | dict.fromkeys(things, "thing")).items():
        by_kind[kind].append(name)
    objects = "\n    ".join(f"{' '.join(names)} - {kind}" for kind, names in by_kind.items())
    first, last = ("\n    ".join(dict.fromkeys(atoms)) for atoms in (init, goal))
    return (
        "(define (problem task) (:domain kinder)\n"
        f"  (:objects\n    {objects})\n  (:init\n    {first})\n  (:goal (and\n    {last})))\n"
    )


def _under(scene: Scene, start: WorldState, region: str, moved: Collection[str]) -> list[str]:
    """The uppermost body that reaches into the middle of a region, or nearly so, and is to stay, if there is one."""
    half = scene.bodies[region].shape.size[2] / 2
    column = scene.fixtures[region].apply(np.linspace((0, 0, half), (0, 0, -half - _BENEATH), _PROBES))
    step = (2 * half + _BENEATH) / _PROBES
    solids = [name for name in start.poses if scene.bodies[name].shape.parts and name not in moved]
    for point in column:
        gaps = {x: scene.bodies[x].shape.distance(start.poses[x].local(point[None]))[0][0] for x in solids}
        if gaps[nearest := min(gaps, key=gaps.__getitem__, default=FLOOR)] < step:
            return [nearest]
    return []
