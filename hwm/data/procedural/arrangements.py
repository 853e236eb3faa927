"""Generated tasks for each kind of goal, with sizes, proportions and places drawn anew."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

from numpy.random import Generator

from hwm.data.procedural import models
from hwm.data.procedural.workshop import Workshop

_WAYS = ("left-of", "right-of", "behind", "in-front-of", "near")
_TILTS = ("upright", "lying", "upside-down")
_FREED = "(idle) (not (held ?x))"


def _put(name: str, parameters: str, needs: str, makes: str) -> str:
    return f"""
  (:action {name} :parameters ({parameters}) :precondition (and (held ?x) {needs})
    :effect (and {makes} {_FREED}))"""


DOMAIN = f"""(define (domain workshop) (:requirements :adl)
  (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (held ?x) (idle) (opened ?x) (shut ?x) (spans ?x ?a ?b)
               (around ?x ?y) (hangs ?x ?y) (small ?x) (surface ?x) (container ?x) (jointed ?x) (pier ?x)
               (peg ?x) (hook ?x) (vessel ?x) (tool ?x) (far ?x)
               {" ".join(f"({way} ?x ?y)" for way in _WAYS)} {" ".join(f"({tilt} ?x)" for tilt in _TILTS)})
  (:action lift :parameters (?x) :precondition (and (small ?x) (down ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action take :parameters (?x ?y) :precondition (and (small ?x) (in ?x ?y) (not (shut ?y)) (idle))
    :effect (and (held ?x) (not (in ?x ?y)) (not (idle))))
  (:action unspan :parameters (?x ?a ?b) :precondition (and (spans ?x ?a ?b) (idle))
    :effect (and (held ?x) (not (spans ?x ?a ?b)) (not (spans ?x ?b ?a)) (not (idle))))
  (:action open :parameters (?x) :precondition (and (jointed ?x) (shut ?x) (idle))
    :effect (and (opened ?x) (not (shut ?x))))
  (:action close :parameters (?x) :precondition (and (opened ?x) (idle))
    :effect (and (shut ?x) (not (opened ?x))))
  (:action pour :parameters (?x ?y) :precondition (and (held ?x) (vessel ?x) (container ?y))
    :effect (forall (?b) (when (in ?b ?x) (and (in ?b ?y) (not (in ?b ?x))))))
  (:action fetch :parameters (?t ?x ?y) :precondition (and (held ?t) (tool ?t) (far ?x) (surface ?y))
    :effect (and (on ?x ?y) (not (down ?x)) (not (far ?x))))""" + "".join(
    [
        _put("drop", "?x", "", "(down ?x)"),
        _put("put", "?x ?y", "(surface ?y) (not (tool ?x))", "(on ?x ?y)"),
        _put("stow", "?x ?y", "(container ?y) (not (shut ?y))", "(in ?x ?y)"),
        _put("span", "?x ?a ?b", "(pier ?a) (pier ?b) (not (= ?a ?b))", "(spans ?x ?a ?b) (spans ?x ?b ?a)"),
        _put("thread", "?x ?y", "(peg ?y)", "(around ?x ?y)"),
        _put("hang", "?x ?y", "(hook ?y)", "(hangs ?x ?y)"),
        *(_put(f"set-{way}", "?x ?y", "(down ?y)", f"({way} ?x ?y) (down ?x)") for way in _WAYS),
        *(_put(f"turn-{tilt}", "?x", "", f"({tilt} ?x) (down ?x)") for tilt in _TILTS),
        ")\n",
    ]
)
BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(held ?x)" = "holding ?x"
"(idle)" = "hand-empty"
"(opened ?x)" = "open ?x"
"(shut ?x - object)" = "closed ?x"
"(spans ?x ?a ?b)" = ["on ?x ?a", "on ?x ?b"]
""" + "".join(
    [
        *(f'"({name} ?x ?y)" = "{name} ?x ?y"\n' for name in ("on", "in", "around", "hangs", *_WAYS)),
        *(f'"({name} ?x)" = "{name} ?x"\n' for name in _TILTS),
    ]
)


def arrangement(kind: str, rng: Generator) -> Workshop:
    """Generate a task of one of the `KINDS` of goal."""
    shop = Workshop(DOMAIN, BINDING)
    KINDS[kind](shop, rng)
    return shop


def _facing(rng: Generator, near: float, far: float) -> dict[str, Any]:
    """A place for a fixture that shows the robot its front, more or less."""
    distance, bearing = rng.uniform(near, far), rng.uniform(-0.6, 0.6)
    position = [distance * math.cos(bearing), distance * math.sin(bearing)]
    return {"position": position, "yaw": bearing + rng.uniform(-0.2, 0.2)}


def _block(rng: Generator, low: float = 0.025, high: float = 0.05) -> list[float]:
    return rng.uniform(low, high, 3).tolist()


def _round(width: float, height: float) -> list[float]:
    return [width, width, height]


def _lid(shop: Workshop, rng: Generator) -> None:
    width, height, is_round = rng.uniform(0.1, 0.16), rng.uniform(0.05, 0.09), bool(rng.random() < 0.5)
    shape = (
        shop.model("pot.urdf", models.urdf(models.cup(width / 2, height))) if is_round else {"shape": "bin"}
    )
    shop.add("pot", "down container surface", **shape, size=_round(width, height))
    lid = models.lid(width + rng.uniform(0.004, 0.02), rng.uniform(0.022, 0.035), is_round)
    shop.add("lid", "small down", **shop.model("lid.urdf", models.urdf(lid)))
    shop.add("food", "small down", size=[rng.uniform(0.03, 0.06), *rng.uniform(0.018, 0.03, 2).tolist()])
    shop.goal = ["(on lid pot)", "(in food pot)"]


def _piers(shop: Workshop, rng: Generator, gap: float) -> float:
    """Add two blocks with `gap` [m] between them, and return the distance between their centres."""
    size = _block(rng, 0.03, 0.055)
    shop.add(
        "west", "down pier", shape="box", size=size, position=[0.5, 0.0], jitter=[0.07, 0.2], yaw_jitter=3.14
    )
    shop.add("east", "down pier", shape="box", size=size, relative_to="west", position=[size[0] + gap, 0.0])
    return size[0] + gap


def _bridge(shop: Workshop, rng: Generator) -> None:
    span = _piers(shop, rng, rng.uniform(0.02, 0.09))
    size = [span + rng.uniform(0.02, 0.06), rng.uniform(0.025, 0.05), rng.uniform(0.012, 0.03)]
    shop.add("beam", "small down", size=size)
    shop.goal = ["(spans beam west east)"]


def _unbridge(shop: Workshop, rng: Generator) -> None:
    _bridge(shop, rng)
    shop.init[-1:] = ["(spans beam west east)", "(spans beam east west)"]
    shop.goal = ["(down beam)"]


def _pyramid(shop: Workshop, rng: Generator) -> None:
    _piers(shop, rng, rng.uniform(0.002, 0.01))
    shop.add("top", "small down", size=_block(rng, 0.035, 0.055))
    shop.goal = ["(spans top west east)"]


def _nest(shop: Workshop, rng: Generator) -> None:
    width, height = rng.uniform(0.15, 0.19), rng.uniform(0.05, 0.07)
    for name in ("big", "mid", "wee"):
        shop.add(name, "small down container", shape="bowl", size=_round(width, height))
        width, height = width - rng.uniform(0.028, 0.045), height * rng.uniform(0.8, 0.95)
    shop.goal = ["(in mid big)", "(in wee mid)"]


def _stack(shop: Workshop, rng: Generator) -> None:
    size = _round(rng.uniform(0.09, 0.15), rng.uniform(0.04, 0.065))
    shop.add("lower", "down surface", shape="bowl", size=size)
    shop.add("upper", "small down", shape="bowl", size=size)
    shop.goal = ["(on upper lower)"]


def _to_a_pad(shop: Workshop, side: float, **keys: Any) -> None:
    shop.add("thing", "small down", **keys)
    shop.add("mat", "surface", shape="pad", size=_round(side, 0.002))
    shop.goal = ["(on thing mat)"]


def _cup(shop: Workshop, rng: Generator) -> None:
    width = rng.uniform(0.05, 0.095)
    _to_a_pad(
        shop, width + rng.uniform(0.02, 0.05), shape="bowl", size=_round(width, rng.uniform(0.06, 0.12))
    )


def _pan(shop: Workshop, rng: Generator) -> None:
    radius, handle = rng.uniform(0.04, 0.06), rng.uniform(0.09, 0.14)
    pan = shop.model("pan.urdf", models.urdf(models.saucepan(radius, rng.uniform(0.04, 0.07), handle)))
    _to_a_pad(shop, 2 * radius + handle + rng.uniform(0.03, 0.08), **pan, mass=rng.uniform(0.1, 0.25))


def _roller(shop: Workshop, rng: Generator) -> None:
    width, length = rng.uniform(0.03, 0.06), rng.uniform(0.08, 0.16)
    side = rng.uniform(0.07, 0.2)
    _to_a_pad(shop, side, shape="cylinder", size=_round(width, length), pitch=math.pi / 2, yaw_jitter=3.14)


def _beside(shop: Workshop, rng: Generator) -> None:
    plate = _round(rng.uniform(0.1, 0.2), rng.uniform(0.012, 0.03))
    shop.add("plate", "down", shape="cylinder", size=plate, position=[0.52, 0.0], jitter=[0.02, 0.12])
    shop.add("fork", "small down", size=rng.uniform((0.1, 0.015, 0.008), (0.17, 0.03, 0.016)).tolist())
    shop.add(
        "cup", "small down", shape="cylinder", size=_round(rng.uniform(0.04, 0.065), rng.uniform(0.05, 0.1))
    )
    ways = rng.choice(_WAYS, 2, replace=False)
    shop.goal = [f"({way} {name} plate)" for way, name in zip(ways, ("fork", "cup"), strict=True)]


def _bottle(shop: Workshop, rng: Generator, shape: str, **keys: Any) -> None:
    size = _round(rng.uniform(0.035, 0.06), rng.uniform(0.1, 0.18))
    shop.add("bottle", "small down", shape=shape, size=size, **keys)


def _stand(shop: Workshop, rng: Generator) -> None:
    _bottle(shop, rng, "bottle", pitch=math.pi / 2)
    shop.goal = ["(upright bottle)"]


def _lay(shop: Workshop, rng: Generator) -> None:
    _bottle(shop, rng, str(rng.choice(["bottle", "cylinder"])))
    shop.goal = ["(lying bottle)"]


def _flip(shop: Workshop, rng: Generator) -> None:
    shop.add("box", "small down", size=_block(rng, 0.035, 0.068))
    shop.goal = ["(upside-down box)"]


def _ring(shop: Workshop, rng: Generator) -> None:
    radius, staves = rng.uniform(0.026, 0.05), int(rng.choice([4, 8, 12]))
    ring = models.wall(radius, rng.uniform(0.008, 0.012), rng.uniform(0.012, 0.022), staves)
    peg = models.peg(rng.uniform(0.005, 0.009), rng.uniform(0.05, 0.11), rng.uniform(0.08, 0.13))
    shop.add("ring", "small down", **shop.model("ring.urdf", models.urdf(ring)))
    shop.add("post", "peg", **shop.model("post.urdf", models.urdf(peg)), fixed=True)
    shop.goal = ["(around ring post)"]


def _hang(shop: Workshop, rng: Generator) -> None:
    mug = models.mug(rng.uniform(0.03, 0.042), rng.uniform(0.075, 0.105), rng.uniform(0.034, 0.044))
    hook = models.hook(rng.uniform(0.17, 0.26), rng.uniform(0.11, 0.16), rng.uniform(0, 0.3))
    shop.add("mug", "small down", **shop.model("mug.urdf", models.urdf(mug)))
    shop.add(
        "rack", "hook", **shop.model("rack.urdf", models.urdf(hook)), fixed=True, **_facing(rng, 0.55, 0.66)
    )
    shop.goal = ["(hangs mug rack)"]


def _mesh(shop: Workshop, rng: Generator) -> None:
    rim, height = rng.uniform(0.035, 0.07), rng.uniform(0.04, 0.09)
    foot = rim * rng.uniform(0.7, 1.0)
    profile = [(0, 0), (foot, 0), (rim, height), (rim - 0.005, height), (foot - 0.005, 0.006), (0, 0.006)]
    shop.add("jar", "down container", **shop.model("jar.obj", models.lathed(profile)))
    shop.add("cube", "small down", size=_block(rng, 0.016, 0.026))
    shop.goal = ["(in cube jar)"]


def _shelf(shop: Workshop, rng: Generator) -> None:
    book = rng.uniform((0.09, 0.018, 0.11), (0.13, 0.04, 0.17)).tolist()
    depth, width, level = rng.uniform(0.16, 0.2), rng.uniform(0.3, 0.4), rng.uniform(0.06, 0.16)
    room = book[2] + rng.uniform(0.08, 0.13)
    case = models.carcass(depth, width, level + room + 0.015, (level, level + room + 0.01))
    shop.add("book", "small down", size=book)
    shop.obstacles["case"] = (
        shop.model("case.urdf", models.urdf(case)) | _facing(rng, 0.66, 0.73) | {"fixed": True}
    )
    slot = {"relative_to": "case", "position": [-0.005, 0, level / 2 - 0.0025], "size": [depth, width, room]}
    shop.add("slot", "container", shape="region", **slot)
    shop.goal = ["(in book slot)"]


def _between_drawers(shop: Workshop, rng: Generator) -> None:
    source, target = rng.permutation(["upper", "lower"])
    shop.add("food", "small", size=rng.uniform((0.035, 0.025, 0.022), (0.06, 0.04, 0.038)).tolist())
    shop.init.append(f"(in food {source})")
    shop.goal = [f"(in food {target})", "(shut upper)", "(shut lower)"]


def _drawers(shop: Workshop, rng: Generator) -> None:
    size, place = rng.uniform((0.17, 0.23, 0.115), (0.21, 0.3, 0.14)).tolist(), _facing(rng, 0.68, 0.74)
    for name, level in (("lower", 0.5), ("upper", 1.5)):
        keys = place | {"position": [*place["position"], level * size[2]]}
        shop.add(name, "jointed shut container", shape="drawer", size=size, **keys)
    _between_drawers(shop, rng)


def _cabinet(shop: Workshop, rng: Generator) -> None:
    depth, width, step = rng.uniform((0.18, 0.25, 0.1), (0.22, 0.31, 0.125))
    links = [models.drawer(f"level{k}", depth, width, step - 0.02, 0.015 + k * step) for k in range(2)]
    text = models.urdf(models.carcass(depth, width, 2 * step + 0.02, (0.005, 2 * step + 0.015)), links)
    shop.obstacles["cabinet"] = shop.model("cabinet.urdf", text) | _facing(rng, 0.68, 0.74)
    for name, link in zip(("lower", "upper"), links, strict=True):
        shop.add(name, "jointed shut container", part_of="cabinet", link=link.name)
    _between_drawers(shop, rng)


def _cupboard(shop: Workshop, rng: Generator) -> None:
    depth, width, height = rng.uniform((0.14, 0.27, 0.22), (0.18, 0.31, 0.28))
    door = models.door("door", depth, width, height, float(rng.choice([-1, 1])))
    text = models.urdf(models.carcass(depth, width, height, (0.025, height - 0.005)), [door])
    shop.obstacles["cupboard"] = shop.model("cupboard.urdf", text) | _facing(rng, 0.7, 0.76)
    shop.add("front", "jointed shut container", part_of="cupboard", link="door")
    shop.add(
        "can", "small down", shape="cylinder", size=_round(rng.uniform(0.04, 0.06), rng.uniform(0.08, 0.12))
    )
    shop.goal = ["(in can front)", "(shut front)"]


def _knob(shop: Workshop, rng: Generator) -> None:
    side, height = rng.uniform(0.1, 0.2), rng.uniform(0.02, 0.08)
    dial = models.dial("dial", rng.uniform(0.035, 0.06), height + 0.001, rng.uniform(0.8, 2.2))
    text = models.urdf([models.box(_round(side, height), (0, 0, height / 2))], [dial])
    shop.obstacles["stove"] = shop.model("stove.urdf", text) | _facing(rng, 0.4, 0.62) | {"yaw_jitter": 3.14}
    shop.add("gas", "jointed shut", part_of="stove", link="dial")
    shop.goal = ["(opened gas)"]


def _pour(shop: Workshop, rng: Generator) -> None:
    shop.add(
        "cup",
        "small down vessel",
        shape="bowl",
        size=_round(rng.uniform(0.06, 0.085), rng.uniform(0.06, 0.1)),
    )
    size = _round(rng.uniform(0.14, 0.2), rng.uniform(0.04, 0.07))
    shop.add("dish", "container", shape=str(rng.choice(["bowl", "bin"])), size=size, fixed=True)
    shape, width = str(rng.choice(["sphere", "sphere", "box"])), rng.uniform(0.012, 0.017)
    beads = [f"bead{k}" for k in range(rng.integers(1, 4))]
    for bead in beads:
        shop.add(bead, "", shape=shape, size=[width] * 3)
        shop.init.append(f"(in {bead} cup)")
    shop.goal = [*(f"(in {bead} dish)" for bead in beads), "(down cup)"]


def _drag(shop: Workshop, rng: Generator) -> None:
    side, bearing = float(rng.choice([-1, 1])), rng.uniform(-0.25, 0.25)
    rake = models.rake(
        rng.uniform(0.35, 0.44), rng.choice([-1, 1]) * rng.uniform(0.08, 0.12), rng.uniform(0.016, 0.025)
    )
    where = {"position": [0.48, 0.33 * side], "jitter": 0.03, "yaw_jitter": 0.3}
    shop.add("stick", "small down tool", **shop.model("stick.urdf", models.urdf(rake)), **where)
    far, near = rng.uniform(0.87, 0.92), rng.uniform(0.56, 0.66)
    position = [far * math.cos(bearing), far * math.sin(bearing)]
    shop.add("block", "down far", size=_block(rng, 0.03, 0.048), position=position, yaw_jitter=3.14)
    position = [near, near * bearing / 2 + rng.uniform(-0.03, 0.03)]
    shop.add("mat", "surface", shape="pad", size=_round(rng.uniform(0.12, 0.17), 0.002), position=position)
    shop.goal = ["(on block mat)", "(idle)"]


KINDS: Mapping[str, Callable[[Workshop, Generator], None]] = {
    make.__name__.strip("_"): make
    for make in (
        *(_lid, _bridge, _unbridge, _pyramid, _nest, _stack, _cup, _pan, _roller, _beside, _stand, _lay),
        *(_flip, _ring, _hang, _mesh, _shelf, _drawers, _cabinet, _cupboard, _knob, _pour, _drag),
    )
}
