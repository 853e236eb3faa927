"""Which way up a plain thing is, is read from the mark on its top."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hwm.episode.briefing import briefing
from hwm.geometry.pose import Pose
from hwm.perception.estimator import DepthPerception, first_belief, given_masks
from hwm.perception.marks import shows_mark
from hwm.perception.segmentation import segment
from hwm.records.pictures.painter import ScenePainter
from hwm.sim.simulator import Simulator
from hwm.world.cameras import Camera

RED, PINK, BLUE = (0.85, 0.15, 0.15), (0.95, 0.62, 0.62), (0.15, 0.3, 0.85)
QUARTER = math.pi / 2
WAYS_UP = {
    "upright": (0, 0),
    "on its head": (math.pi, 0),
    "rolled": (QUARTER, 0),
    "rolled back": (-QUARTER, 0),
    "pitched": (0, QUARTER),
}
CUBE, BOOK = ("box", (0.04, 0.04, 0.04)), ("box", (0.12, 0.03, 0.17))
CAN, CARD = ("cylinder", (0.05, 0.05, 0.1)), ("box", (0.09, 0.06, 0.003))
BALL, BOTTLE = ("sphere", (0.06, 0.06, 0.06)), ("bottle", (0.045, 0.045, 0.13))


def resting(size, way_up, place=(0.5, 0.1)):
    pose = Pose.from_angles((*place, 0), *WAYS_UP[way_up], 0.4)
    return pose.shifted((0, 0, np.abs(pose.rotation[2]) @ size / 2))


def painted(scene, **colors):
    bodies = {
        name: replace(scene.bodies[name], color=color, top_color=top) for name, (color, top) in colors.items()
    }
    return replace(scene, bodies={**scene.bodies, **bodies})


def marked(tabletop, thing, way_up):
    scene, state = tabletop(it=(*thing, resting(thing[1], way_up)))
    return painted(scene, it=(RED, PINK)), state


def observe(scene, state, noise=0.0):
    with Simulator(scene, state, np.random.default_rng(0), depth_noise=noise) as simulator:
        return simulator.observe()


def look(scene, state, expected=None, segmenter=given_masks, noise=0.0, unknown=False):
    told, seen = briefing(scene, unknown), observe(scene, state, noise)
    return DepthPerception(segmenter).update(told, seen, expected or first_belief(told, seen.senses))


def error(belief, state, name="it"):
    """The angle between the believed z and the true one, in degrees."""
    cosine = belief.poses[name].rotation[:, 2] @ state.poses[name].rotation[:, 2]
    return math.degrees(math.acos(np.clip(cosine, -1, 1)))


@pytest.mark.parametrize(("segmenter", "noise"), [(given_masks, 0.0), (segment, 0.002)])
@pytest.mark.parametrize(
    ("thing", "way_up"),
    [
        *((CUBE, way_up) for way_up in WAYS_UP),
        *((BOOK, way_up) for way_up in WAYS_UP),
        *((thing, way_up) for thing in (CAN, BALL) for way_up in ("on its head", "rolled", "rolled back")),
        (CARD, "upright"),
        (CARD, "on its head"),
    ],
)
def test_the_first_look_finds_the_top(tabletop, thing, way_up, segmenter, noise):
    scene, state = marked(tabletop, thing, way_up)
    belief = look(scene, state, segmenter=segmenter, noise=noise)
    assert error(belief, state) < 10
    assert belief.poses["it"].distance(state.poses["it"]) < 0.004


@pytest.mark.parametrize("unknown", [False, True])
def test_a_thing_that_was_turned_over_between_looks_is_seen_to_be(tabletop, unknown):
    belief = None
    for way_up in ("upright", "on its head", "on its head", "rolled", "upright"):
        scene, state = marked(tabletop, CUBE, way_up)
        belief = look(scene, state, belief, unknown=unknown)
        assert error(belief, state) < 5, way_up


@pytest.mark.parametrize("way_up", ["upright", "on its head"])
def test_a_top_that_is_covered_shows_at_the_sides(tabletop, way_up):
    scene, state = tabletop(it=(*CUBE, resting(CUBE[1], way_up)), lid=(*CUBE, Pose.at((0.5, 0.1, 0.06), 0.4)))
    assert error(look(painted(scene, it=(RED, PINK), lid=(BLUE, None)), state), state) < 5


@pytest.mark.parametrize("way_up", ["upright", "on its head", "rolled"])
@pytest.mark.parametrize("names", [("it", "plain"), ("plain", "it")])
@pytest.mark.parametrize("side", [1, -1])
def test_a_marked_thing_is_told_from_a_plain_one_of_its_colour(tabletop, way_up, names, side):
    things = {
        "it": (*CUBE, resting(CUBE[1], way_up, (0.5, 0.1 * side))),
        "plain": (*CUBE, (0.55, -0.1 * side, 0.02)),
    }
    scene, state = tabletop(**{name: things[name] for name in names})
    belief = look(painted(scene, it=(RED, PINK), plain=(RED, None)), state, segmenter=segment)
    assert all(belief.poses[name].distance(state.poses[name]) < 0.003 for name in names)
    assert error(belief, state) < 5


@pytest.mark.parametrize("segmenter", [given_masks, segment])
@pytest.mark.parametrize(
    ("thing", "way_up"),
    [(BOOK, "upright"), (BOOK, "on its head"), (BOOK, "pitched"), (CAN, "on its head"), (BOTTLE, "rolled")],
)
def test_a_built_shape_takes_its_z_from_the_mark(tabletop, thing, way_up, segmenter):
    scene, state = marked(tabletop, thing, way_up)
    first = look(scene, state, segmenter=segmenter, unknown=True)
    second = look(scene, state, first, segmenter=segmenter, unknown=True)
    assert error(first, state) < 8 and error(second, state) < 8
    assert first.shapes["it"].size[2] == pytest.approx(thing[1][2], abs=0.006)
    assert second.shapes["it"] is first.shapes["it"]


@pytest.mark.parametrize("thing", [BOOK, CAN])
def test_the_mark_is_only_paint(tabletop, thing):
    scene, state = marked(tabletop, thing, "upright")
    plain = painted(scene, it=(RED, None))
    for with_mark, without in zip(observe(scene, state).views, observe(plain, state).views, strict=True):
        assert (np.abs(with_mark.depth - without.depth) > 0.0005).sum() < 5


def test_people_see_the_mark_where_the_cameras_do(tabletop):
    scene, state = marked(tabletop, BOOK, "on its head")
    camera, body = Camera((0.7, -0.4, 0.3), (0.5, 0.1, 0.08), name="close"), scene.bodies["it"]
    (view,) = observe(replace(scene, cameras=(camera,)), state).views
    seen, drawn = (
        shows_mark(body, picture.reshape(-1, 3) / 255)
        for picture in (view.color, ScenePainter(scene).picture(state, camera.size, camera))
    )
    assert (seen & drawn).sum() > 0.9 * (seen | drawn).sum() > 500
