"""A BDDL task as a problem of hwm's one PDDL domain for LIBERO."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from hwm.bridges.libero.bddl import Bddl
from hwm.bridges.libero.inventory import Inventory
from hwm.symbolic.syntax import Node
from hwm.tasks.models import rooms_behind
from hwm.world.scene import TABLE

_OPENING, _SHUTTING = ("open", "turnon"), ("close", "turnoff")


@dataclass(frozen=True, eq=False)
class LiberoTranslation:
    """A BDDL task as the text of a PDDL problem, with what its relations need to know of LIBERO's goal."""

    text: str
    regions: Mapping[str, str]
    """The regions that stand still and are bodies of the scene, each with LIBERO's word for being there."""
    aims: Mapping[tuple[str, str], tuple[str, str | None]]
    """For each thing and body that the goal joins: LIBERO's word, and the region if it names one."""
    shut: frozenset[str]
    """The drawers, doors and knobs that the goal wants closed."""


def translate(bddl: Bddl, inventory: Inventory) -> LiberoTranslation:
    regions: dict[str, str] = {}
    aims: dict[tuple[str, str], tuple[str, str | None]] = {}
    init, goal = list[str](), list[str]()
    for atom in bddl.goal:
        if not atom.tail[1:]:
            goal.append(_joint_goal(atom, inventory))
            continue
        name, place = (node.word for node in atom.tail)
        if name not in bddl.objects:
            raise atom.error(f"{name} cannot be moved", "Only what is listed under :objects can.")
        relation, body = _place(atom, inventory)
        aims[name, body] = atom.head, place if place in inventory.sites else None
        regions |= {} if body in inventory.members else {body: atom.head}
        goal.append(f"({relation} {name} {body})")
        init.append(f"(may-go-{relation} {name} {body})")
    opened = _movers_in(bddl.init, _OPENING, inventory)
    for atom in bddl.init:
        name, place = atom.tail[0].word, atom.tail[-1].word
        if name in bddl.objects and atom.tail[1:]:
            site = inventory.sites.get(place)
            relation, body = ("on", site.carrier) if site and not site.moves else _place(atom, inventory)
            # Where on the table things start is for the cameras to tell.
            init.append(f"(on-table {name})" if body == TABLE else f"({relation} {name} {body})")
    movers = [name for name, member in inventory.members.items() if member.mover]
    init += [f"({'open' if name in opened else 'closed'} {name})" for name in movers]
    init += [f"(behind {place} {door})" for place, door in _doors(inventory, regions)]
    shut = _movers_in(bddl.goal, _SHUTTING, inventory)
    # A joint that :init does not mention starts at 0. That looks shut, but LIBERO wants it pressed past there.
    stated = opened | _movers_in(bddl.init, _SHUTTING, inventory)
    goal += [f"(shut-by-hand {name})" for name in sorted(shut - stated)]
    loose = [name for name, member in inventory.members.items() if not member.fixed]
    places = [name for name in (*inventory.members, *regions) if name not in (*loose, *movers)]
    groups = {"thing": loose, "mover": movers, "place": places}
    objects = "\n    ".join(f"{' '.join(names)} - {kind}" for kind, names in groups.items() if names)
    start, end = ("\n    ".join(dict.fromkeys(atoms)) for atoms in (init, goal))
    text = (
        f"; From a BDDL file: {bddl.language}\n(define (problem task) (:domain libero)\n"
        f"  (:objects\n    {objects})\n  (:init\n    {start})\n  (:goal (and\n    {end})))\n"
    )
    return LiberoTranslation(text, regions, aims, shut)


def _movers_in(atoms: Iterable[Node], words: Collection[str], inventory: Inventory) -> frozenset[str]:
    """Return the drawers, doors and knobs of which the atoms say one of the words."""
    return frozenset(
        x for atom in atoms if atom.head in words for x in inventory.movers_of(atom.tail[0].word)
    )


def _place(atom: Node, inventory: Inventory) -> tuple[str, str]:
    """Return hwm's relation and body for an On or In atom.

    A region that moves stands for the body that carries it.
    """
    place = atom.tail[1]
    if (site := inventory.sites.get(place.word)) is not None:
        return (atom.head, site.carrier) if site.moves else ("in", place.word)
    if place.word not in inventory.members:
        hint = "Name an object, a region of the table, or a region that its target's model has."
        raise place.error(f"LIBERO has no place '{place}' in this scene", hint)
    return atom.head, place.word


def _joint_goal(atom: Node, inventory: Inventory) -> str:
    """Return the PDDL for a goal on a fixture's joints.

    It is open if any of its parts is, and closed if all are.
    """
    if not (movers := inventory.movers_of(atom.tail[0].word)):
        raise atom.error(
            f"{atom.tail[0]} has no drawer, door or knob", "Only a fixture's joints can be worked."
        )
    junction, state = ("or", "open") if atom.head in _OPENING else ("and", "closed")
    atoms = " ".join(f"({state} {name})" for name in movers)
    return atoms if len(movers) == 1 else f"({junction} {atoms})"


def _doors(inventory: Inventory, regions: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each place that is behind a door or in a drawer, with the part that must be open to reach it."""
    for name, member in inventory.members.items():
        piece, whole = member.kind.pieces[member.piece], member.kind.pieces[""]
        if member.mover is not None and piece.shape.cavity is not None:
            yield name, name
        elif member.mover is not None:
            sites = ((x, inventory.sites[x]) for x in regions if inventory.sites[x].carrier == member.thing)
            rooms = rooms_behind(piece, whole.shape.cavities)
            for region, site in sites:
                middle = site.pose.position - piece.offset
                if any((abs(room.pose.local(middle)) < room.size / 2).all() for room in rooms):
                    yield region, name
