"""What rests on, or in, what. Each test has its margin beside it."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.shapes import Cavity
from hwm.world.alignment import at, at_margin
from hwm.world.bearing import (
    TOUCH,
    bears,
    carries_alone,
    centre_of_mass,
    footholds,
    is_over,
    neighbours,
    shares,
    touching,
)
from hwm.world.margins import FAR, all_of, beside, once_let_go, outside_box, surface_gap
from hwm.world.scene import Scene, WorldState, bounds, cavity_frame
from hwm.world.surfaces import top_of

PAD_SLACK = 0.005  # [m] that a thing may overhang a pad and still be on it.
_PAD_CENTRED = 0.01
_UNDER_THE_RIM = 0.001  # [m] that a thing must dip into a cavity, so that a lid is not in its pot.
_OFF_THE_TABLE = 0.0005  # [m]: what is any higher may lie on something thin.
_FALLEN = 0.02  # [m] beneath the table's top: deeper than the centre of anything that hangs over its edge.


def on(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether `y` bears `x`. What only leans on it, hangs from it or lies deep in it is not on it."""
    if x == y or state.is_in_a_hand(x) or _is_cargo(scene, state, y, x):
        return False
    if y in scene.grounds:
        return _on_the_ground(scene, state, x, y)
    if state.shape(scene, y).flat:
        return _on_pad(scene, state, x, y) or (not scene.bodies[y].paint and _spans(scene, state, x, y))
    if not touching(scene, state, x, y):
        return False
    if state.poses[x].position[2] <= state.poses[y].position[2] and inside(scene, state, x, y):
        return False
    return bears(scene, state, y, x)


def on_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From touching `y`, up on it, with its weight over it. Once it is there, how far it is from the edge."""
    shape, bottom = state.shape(scene, y), bounds(scene, state, x)[0][2]
    aside = (
        _off_the_pad(scene, state, x, y)
        if shape.flat
        else beside(scene, state, centre_of_mass(scene, state, x), y)
    )
    levels = (cavity_frame(scene, state, y, room).position[2] - room.size[2] / 2 for room in shape.cavities)
    top = bounds(scene, state, y)[1][2]
    climb = (min(levels, default=top) if aside < 0 and shape.joint is None else top) - bottom - TOUCH
    margin = all_of(aside, climb, surface_gap(scene, state, x, y) - TOUCH)
    if y in scene.grounds:  # It must also get off whatever lies between.
        margin = all_of(margin, *(-each for each in _margins_on_others(scene, state, x)))
    return once_let_go(state, x, margin if margin > 0 else aside)


def _margins_on_others(scene: Scene, state: WorldState, x: str) -> list[float]:
    """The margins of `x` on what it is on, the grounds aside."""
    others = (y for y in state.poses if y not in scene.grounds and not state.shape(scene, y).is_region)
    return [on_margin(scene, state, x, y) for y in others if on(scene, state, x, y)]


def _off_the_pad(scene: Scene, state: WorldState, x: str, pad: str) -> float:
    if not could_fit(scene, state, x, pad):
        return float(np.linalg.norm(state.poses[pad].local(state.poses[x].position)[:2])) - _PAD_CENTRED
    low, high = bounds(scene, state, x, state.poses[pad])
    return all_of(*(np.maximum(-low, high) - state.shape(scene, pad).size / 2 - PAD_SLACK)[:2])


def above(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    seen, layer = {x}, [x]
    while layer := [
        z for z in state.poses if z not in seen and any(on(scene, state, each, z) for each in layer)
    ]:
        if y in layer:
            return True
        seen.update(layer)
    return False


def above_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From being on `y`, or on anything in the pile on it."""
    pile = [y]
    for below in pile:  # It grows as it is gone through.
        pile += [z for z in state.poses if z != x and z not in pile and on(scene, state, z, below)]
    return min(on_margin(scene, state, x, z) for z in pile)


def has_left_the_table(scene: Scene, state: WorldState, x: str) -> bool:
    """Whether `x` is down beside the table, and neither in the hand nor on or in a fixture that stands there."""
    top = min(top_of(scene, state, ground) for ground in scene.grounds)
    if state.is_in_a_hand(x) or state.poses[x].position[2] > top - _FALLEN:
        return False
    return not any(
        inside(scene, state, x, fixture) or above(scene, state, x, fixture) for fixture in scene.fixtures
    )


def _on_the_ground(scene: Scene, state: WorldState, x: str, ground: str) -> bool:
    lowest = bounds(scene, state, x)[0][2] - top_of(scene, state, ground)
    if lowest > TOUCH or state.poses[x].position[2] <= state.poses[ground].position[2]:
        return False
    is_raised = lowest > _OFF_THE_TABLE
    if (is_raised or not is_over(scene, state, x, ground)) and not touching(scene, state, x, ground):
        return False
    for name in state.poses:
        if name in (x, ground):
            continue
        if state.shape(scene, name).flat:
            if _on_pad(scene, state, x, name) or inside(scene, state, x, name):
                return False
        elif is_raised and touching(scene, state, x, name) and carries_alone(scene, state, name, x):
            return False
    return True


def _spans(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether `y` bears a part of `x`, and others the rest."""
    return touching(scene, state, x, y) and shares(scene, state, y, x)


def _on_pad(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    half = state.shape(scene, y).size / 2
    centre = state.poses[y].local(state.poses[x].position)
    if (np.abs(centre[:2]) > half[:2] + PAD_SLACK).any():
        return False
    low, high = bounds(scene, state, x, state.poses[y])
    if abs(low[2] - half[2]) > TOUCH:
        return False
    if (np.maximum(-low, high)[:2] <= half[:2] + PAD_SLACK).all():
        return True
    return bool(np.linalg.norm(centre[:2]) <= _PAD_CENTRED) and not could_fit(scene, state, x, y)


def could_fit(scene: Scene, state: WorldState, x: str, pad: str) -> bool:
    """Whether a thing, the way up that it is, would lie wholly on a pad if it were turned to suit."""
    footprint = np.delete(state.shape(scene, x).size, np.argmax(np.abs(state.poses[x].rotation[2])))
    return bool((np.sort(footprint) <= np.sort(state.shape(scene, pad).size[:2])).all())


def inside(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether `x` lies in one of the cavities of `y`, and does not just perch on its rim."""
    if x == y or state.is_in_a_hand(x):
        return False
    shape = state.shape(scene, y)
    cavities = _cavities_round(scene, state, x, y)
    return any(shape.is_region or not _perches(scene, state, x, y, cavity) for cavity in cavities)


def inside_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From lying in the nearest cavity of `y`. Once it does, how far it has to go to get out."""
    margins = (_cavity_margin(scene, state, x, y, cavity) for cavity in state.shape(scene, y).cavities)
    return once_let_go(state, x, min(margins, default=FAR))


def _cavity_margin(scene: Scene, state: WorldState, x: str, y: str, cavity: Cavity) -> float:
    frame, half, shape = cavity_frame(scene, state, y, cavity), cavity.size / 2, state.shape(scene, y)
    centre = frame.local(state.poses[x].position)
    if shape.is_region:
        return float(outside_box(centre, half))
    aside = float(np.linalg.norm(centre[:2]) - half[0] if cavity.round else outside_box(centre[:2], half[:2]))
    bottom = bounds(scene, state, x, frame)[0][2]
    over_the_rim, under_the_floor = bottom - half[2] + _UNDER_THE_RIM, -half[2] - centre[2]
    if cavity.covered or (shape.joint is not None and not cavity.moving):  # It is open to the front.
        margin = all_of(aside, over_the_rim, under_the_floor)
        return margin if margin > 0 else float(-half[0] - centre[0])
    # With its bottom this low it no longer perches: its weight is under the rim, or it reaches halfway down.
    weight = frame.local(centre_of_mass(scene, state, x))[2]
    deep_enough = max(half[2] - (weight - bottom), 0.0)
    if aside > 0 or under_the_floor > 0:  # The way in is up, over the wall, and down.
        crossing = max(bottom, half[2])
        return float((crossing - bottom) + max(aside, 0.0) + (crossing - deep_enough))
    return float(over_the_rim if inside(scene, state, x, y) else bottom - deep_enough)


def _is_cargo(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether `y` holds `x` as an upright bowl does, even as it is being taken out. Then `y` does not rest on it."""
    cavities = _cavities_round(scene, state, x, y) if x in scene.movable else ()
    return any(cavity_frame(scene, state, y, cavity).rotation[2, 2] > 0 for cavity in cavities)


def _cavities_round(scene: Scene, state: WorldState, x: str, y: str) -> list[Cavity]:
    """Those of `y` that `x` is in."""
    found = [cavity for cavity in state.shape(scene, y).cavities if _in_cavity(scene, state, x, y, cavity)]
    # A bowl that stands in a low tray has the tray's centre in it, too. The outer one has the lower bottom.
    own_cavities = state.shape(scene, x).cavities if found and not state.shape(scene, y).is_region else ()
    if any(_in_cavity(scene, state, y, x, cavity) for cavity in own_cavities):
        own, other = (bounds(scene, state, name, state.poses[y])[0][2] for name in (x, y))
        return found if own > other else []
    return found


def _in_cavity(scene: Scene, state: WorldState, x: str, y: str, cavity: Cavity) -> bool:
    frame = cavity_frame(scene, state, y, cavity)
    centre = frame.local(state.poses[x].position) / (cavity.size / 2)
    if (np.linalg.norm(centre[:2]) if cavity.round else np.abs(centre[:2]).max()) > 1 or centre[2] < -1:
        return False
    if state.shape(scene, y).is_region:
        return bool(centre[2] <= 1)
    return bool(bounds(scene, state, x, frame)[0][2] < cavity.size[2] / 2 - _UNDER_THE_RIM)


def _perches(scene: Scene, state: WorldState, x: str, y: str, cavity: Cavity) -> bool:
    """Whether `x` has its weight above the rim, dips in less than halfway, and is held up no deeper than the rim."""
    frame, rim = cavity_frame(scene, state, y, cavity), cavity.size[2] / 2
    if frame.local(centre_of_mass(scene, state, x))[2] <= rim or bounds(scene, state, x, frame)[0][2] <= 0:
        return False
    held_up_at = [footholds(scene, state, x, other) for other in neighbours(scene, state, x)]
    return bool(held_up_at) and bool((frame.local(np.concatenate(held_up_at))[:, 2] > rim - TOUCH).all())


def resting_on(scene: Scene, state: WorldState, y: str) -> list[str]:
    """Whatever rests on or in `y`, even in part. Of a pose, whatever is at it."""
    shape, found = state.shape(scene, y), []
    if shape.is_pose:
        return [x for x in scene.movable if x in state.poses and at(scene, state, x, y)]
    low, high = bounds(scene, state, y)
    for x in scene.movable:
        if x == y or state.is_in_a_hand(x) or x not in state.poses or _is_cargo(scene, state, y, x):
            continue
        position, reach = state.poses[x].position, max(state.shape(scene, x).size)
        if shape.cavity is not None and inside(scene, state, x, y):
            found.append(x)
        elif position[2] > state.poses[y].position[2] and _within(position, low - reach, high + reach):
            points = state.poses[x].apply(state.shape(scene, x).surface)
            # Something that only stands beside `y` has no point low over it.
            local = state.poses[y].local(points[points[:, 2] <= high[2] + TOUCH])
            inset = shape.size / 2 - 0.002
            inset[np.argmax(np.abs(state.poses[y].rotation[2]))] = np.inf
            over = (np.abs(local) < inset).all(axis=1)
            if shape.round and state.poses[y].tilt < 0.5:
                over &= np.hypot(local[:, 0], local[:, 1]) < inset[0]
            # What stands level on the same floor is at most leant on.
            stands = (
                points[:, 2].min() < low[2] + 2 * TOUCH and np.abs(state.poses[x].rotation[2]).max() > 0.999
            )
            leans = stands and np.abs(state.poses[y].rotation[2]).max() < 0.999
            if over.any() and (shape.flat or (touching(scene, state, x, y) and not leans)):
                found.append(x)
    return found


def clear(scene: Scene, state: WorldState, y: str) -> bool:
    return not resting_on(scene, state, y)


def clear_margin(scene: Scene, state: WorldState, y: str) -> float:
    """How far all that rests on `y` has to go to be off it. If nothing does, how far the nearest thing is."""
    shape, load = state.shape(scene, y), resting_on(scene, state, y)
    if load:
        return sum(_way_off(scene, state, x, y) for x in load)
    margin = at_margin if shape.is_pose else inside_margin if shape.is_region else on_margin
    others = (x for x in scene.movable if x != y and x in state.poses)
    return -min((margin(scene, state, x, y) for x in others), default=FAR)


def _way_off(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """How far `x` has to go for none of it to be on, in or at `y`."""
    if state.shape(scene, y).is_pose:
        return -at_margin(scene, state, x, y)
    if inside(scene, state, x, y):
        return -inside_margin(scene, state, x, y)
    low, high = bounds(scene, state, x)
    return max(math.dist(low[:2], high[:2]) / 2 - beside(scene, state, (low + high) / 2, y), 0.0)


def _within(point: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    return all(a <= value <= b for a, value, b in zip(low, point, high, strict=True))
