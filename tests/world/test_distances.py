"""Each relation's distance, held against its test."""

import math
import pickle
from dataclasses import replace
from itertools import islice, pairwise, permutations
from types import SimpleNamespace

import numpy as np
import pytest

from hwm.bridges.libero.relations import Meanings
from hwm.errors import InputError
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose, rotation_about
from hwm.geometry.shapes import Shape
from hwm.robot.robot_file import load_robot
from hwm.world.margins import FAR, LETTING_GO, PER_RADIAN
from hwm.world.relations import LEAST_DISTANCE, RELATIONS, Fact, Relation, distance, holds

CUBE = (0.04, 0.04, 0.04)
RING = Shape(
    "ring",
    np.array([0.06, 0.06, 0.01]),
    tuple(
        Part("box", (0.01, 0.06, 0.01), Pose.at((0, 0, 0), k * math.pi / 2) @ Pose.at((0.025, 0, 0)))
        for k in range(4)
    ),
)
# Where each fact is tried. Those about a pose are brought about by moving the first body.
OF_A_POSE = [
    *("on a block", "on a mat", "on a table", "in a bin", "in a dish", "in a zone", "in a cupboard"),
    *("above a block", "around ring peg", "hangs ring rail", "at a mark", "at ring mark", "near a block"),
    "under a rail",
    *("left-of a block", "right-of a block", "behind a block", "in-front-of a block"),
    *("upright a", "lying a", "upside-down a", "level a"),
]
OTHERS = [
    *("clear block", "clear bin", "clear mark", "holding a", "holding chest", "hand-empty", "wider block a"),
    *("wider a block", "open chest", "closed chest", "open cupboard", "closed cupboard", "pressed knob"),
    "visible a",
]
LIBERO = ["on a block", "on a zone", "in a zone", "in a bin", "closed chest"]


def fact(text):
    negated, words = text.startswith("not "), text.removeprefix("not ").split()
    return Fact(words[0], tuple(words[1:]), negated)


def moved(state, name, pose):
    return replace(state, poses={**state.poses, name: pose})


@pytest.fixture
def world(tabletop):
    scene, state = tabletop(
        a=("box", CUBE, (0.4, -0.1, 0.02)),
        ring=("box", RING.size, (0.3, -0.3, 0.005)),
        block=("box", (0.08, 0.08, 0.04), (0.5, 0.1, 0.02)),
        mat=("pad", (0.1, 0.1, 0.002), (0.3, 0.3, 0.001)),
        bin=("bin", (0.15, 0.15, 0.08), (0.5, 0.35, 0.04)),
        dish=("bowl", (0.12, 0.12, 0.05), (0.7, 0.1, 0.025)),
        zone=("region", (0.1, 0.1, 0.1), (0.2, 0.5, 0.05)),
        mark=("pose", CUBE, Pose.at((0.6, -0.2, 0.02), 0.5)),
        peg=("cylinder", (0.015, 0.015, 0.1), (0.5, -0.4, 0.05)),
        rail=("box", (0.15, 0.01, 0.01), (0.2, -0.5, 0.2)),
        chest=("drawer", (0.18, 0.24, 0.13), (0.8, -0.5, 0.065)),
        cupboard=("door", (0.14, 0.22, 0.22), (0.8, 0.5, 0.11)),
        knob=("button", (0.045, 0.045, 0.03), (0.8, -0.1, 0.015)),
    )
    return replace(scene, bodies={**scene.bodies, "ring": replace(scene.bodies["ring"], shape=RING)}), state


def libero_relations():
    member, site = SimpleNamespace(frame=Pose()), SimpleNamespace(carrier="table", moves=False)
    inventory = SimpleNamespace(members={"a": member, "block": member}, sites={"zone": site})
    aims = {("a", "block"): ("on", None), ("a", "zone"): ("on", "zone")}
    return {**RELATIONS, **Meanings(inventory, SimpleNamespace(aims=aims, shut={"chest"})).relations()}


def drawn_states(scene, state, wanted, rng):
    """Some in which a fact holds, some close to those, and some far off."""
    name = wanted.args[0] if wanted.args[:1] == ("ring",) else "a"
    other = next((x for x in wanted.args if x != name), "block")
    kind = "on" if wanted.relation == "above" else wanted.relation  # Its own proposals lie high over all.
    propose = RELATIONS[kind].propose or RELATIONS["at" if other == "mark" else "on"].propose
    poses = [state.poses[name], *islice(propose(scene, state, rng, name, other), 4)]
    poses += [pose.shifted((0, 0, -drop)) for pose in poses for drop in (0.004, 0.015, 0.04)]
    poses += [poses[0] @ Pose.from_angles((0, 0, 0), roll, 0, 0) for roll in (math.pi / 2, math.pi)]
    for pose in poses:
        for spread in (0.0, 0.002, 0.1):
            nudge = Pose.of(rng.normal(0, spread, 3), rotation_about(rng.normal(0, 10 * spread, 3)))
            travel = {each: rng.choice([0.0, rng.random(), 1.0]) for each in state.travel}
            held = rng.choice([None, None, name, "block"]) if spread else None
            yield replace(moved(state, name, pose @ nudge), travel=travel, held=held)


OF_A_BASE = ["base-in zone", "base-near block"]


@pytest.mark.parametrize("text", OF_A_BASE)
def test_a_distance_shrinks_to_zero_as_the_base_comes_nearer(world, text):
    (scene, start), wanted, robot = world, fact(text), load_robot("mobile-panda")
    scene, goal = replace(scene, robot=robot), start.poses[wanted.args[0]].position[:2]
    states = [replace(start, joints=robot.home + np.pad(goal - (x, 0), (0, 8))) for x in (3, 2, 0.02)]
    far, near, there = (distance(RELATIONS, scene, state, wanted) for state in states)
    assert far == pytest.approx(near + 1) and near > there == 0
    assert [holds(RELATIONS, scene, state, wanted) for state in states] == [False, False, True]


def test_every_relation_is_tried_here():
    assert {text.split()[0] for text in OF_A_POSE + OTHERS + OF_A_BASE} == set(RELATIONS)


@pytest.mark.parametrize(
    ("text", "libero"), [*((t, False) for t in OF_A_POSE + OTHERS), *((t, True) for t in LIBERO)]
)
def test_a_distance_is_zero_just_where_the_test_holds(world, text, libero):
    (scene, start), wanted = world, fact(text)
    relations, truths = libero_relations() if libero else RELATIONS, set()
    relation = relations[wanted.relation]
    for state in drawn_states(scene, start, wanted, np.random.default_rng(0)):
        truths.add(truth := holds(relations, scene, state, wanted))
        to, out = (measure(scene, state, *wanted.args) for measure in (relation.distance, relation.depth))
        assert (to == 0, out == 0) == (truth, not truth) and 0 < to + out < math.inf
        assert distance(relations, scene, state, wanted._replace(negated=truth)) == to + out
    assert len(truths) == 2 or relation.static or text == "holding chest"


def descended(relations, scene, state, wanted, rng):
    """A blind descent, which takes only steps that make the distance less. It stalls where there is no slope."""
    name, least = wanted.args[0], distance(relations, scene, state, wanted)
    for _ in range(1500):
        if least == 0:
            break
        step = rng.normal(0, 1, 6) * (rng.random(6) < 0.5) * 10 ** rng.uniform(-3, -1.5)
        pose = state.poses[name]
        trial = moved(
            state, name, Pose.of(pose.position + step[:3], rotation_about(step[3:] * 5) @ pose.rotation)
        )
        if (length := distance(relations, scene, trial, wanted)) < least:
            state, least = trial, length
    return state


@pytest.mark.parametrize(
    ("text", "libero"), [*((t, False) for t in OF_A_POSE), *((t, True) for t in LIBERO[:-1])]
)
def test_following_the_slope_brings_a_fact_about_and_ends_it(world, text, libero):
    (scene, state), wanted, rng = world, fact(text), np.random.default_rng(1)
    relations = libero_relations() if libero else RELATIONS
    state = moved(state, wanted.args[0], Pose.from_angles((0.35, -0.05, 0.25), 0.7, 0.3, 0.2))
    for aim in (wanted, wanted._replace(negated=True)):
        state = descended(relations, scene, state, aim, rng)
        assert holds(relations, scene, state, aim), aim


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("on a mat", [(x, 0.3, 0.02) for x in (0.6, 0.45, 0.37, 0.34)]),
        ("on a table", [(x, 0.1, 0.06) for x in (0.5, 0.52, 0.535)]),
        ("on a table", [(x, 0.3, 0.02) for x in (0.3, 0.31, 0.33)]),
        ("not on a block", [(x, 0.1, 0.06) for x in (0.5, 0.52, 0.535)]),
        ("clear block", [(x, 0.1, 0.06) for x in (0.5, 0.52, 0.535, 0.55)]),
        ("in a bin", [(0.2, 0.35, 0.02), (0.4, 0.35, 0.02), (0.4, 0.35, 0.11), (0.5, 0.35, 0.11)]),
        ("not in a bin", [(0.5, 0.35, z) for z in (0.026, 0.05, 0.075)]),
        ("not clear block", [(x, 0.1, 0.06) for x in (0.36, 0.4, 0.43)]),
    ],
)
def test_each_stroke_on_the_way_counts(world, text, places):
    scene, state = world
    lengths = [distance(RELATIONS, scene, moved(state, "a", Pose.at(p)), fact(text)) for p in places]
    assert all(before > after > 0 for before, after in pairwise(lengths))


def test_angles_joints_and_the_fingers_count_in_metres(world):
    scene, state = world

    def length(text, **changes):
        return distance(RELATIONS, scene, replace(state, **changes), fact(text)) - LEAST_DISTANCE

    assert length("upside-down a") == pytest.approx(PER_RADIAN * math.radians(165))
    assert length("open chest") == pytest.approx(0.8 * 0.85 * 0.18)
    assert length("closed chest", travel={"chest": 0.55}) == pytest.approx(0.5 * 0.85 * 0.18)
    assert length("open cupboard") == pytest.approx(0.8 * math.radians(100) * math.hypot(0.195, 0.055))
    assert length("on a table", held="a") == length("hand-empty", held="a") == pytest.approx(LETTING_GO)
    tool = scene.robot.tool(state.joints).position
    below = {**state.poses, "a": Pose.at(tool - (0, 0, 0.12))}
    assert length("holding a", poses=below) == pytest.approx(0.1 + LETTING_GO)


def test_any_bodies_may_be_named(world):
    scene, state = world
    for name, relation in RELATIONS.items():
        for names in permutations(("table", "a", "zone", "mark", "chest"), relation.arity):
            lengths = [distance(RELATIONS, scene, state, Fact(name, names, each)) for each in (False, True)]
            assert min(lengths) == 0 < max(lengths) < math.inf


def test_what_has_no_pose_is_infinitely_far(world):
    scene, state = world
    unseen = replace(state, poses={name: pose for name, pose in state.poses.items() if name != "a"})
    assert distance(RELATIONS, scene, unseen, fact("not on a block")) == math.inf


def test_a_relation_that_gives_only_its_test_is_probed(world):
    scene, state = world
    relations = {
        "left": Relation(1, lambda scene, state, x: state.poses[x].position[1] > 0.2),
        "by": Relation(2, lambda scene, state, x, y: state.poses[x].distance(state.poses[y]) < 0.05),
        "tipped": Relation(1, lambda scene, state, x: state.poses[x].tilt > 1),
        "never": Relation(1, lambda scene, state, x: False),
    }
    texts = ("left a", "not left bin", "not left a", "by a block", "tipped a", "never a")
    lengths = [distance(relations, scene, state, fact(text)) for text in texts]
    assert lengths == pytest.approx([0.3, FAR, 0, math.hypot(0.1, 0.2) - 0.05, PER_RADIAN, FAR], abs=0.001)
    there = moved(state, "a", Pose.at((0.4, 0.25, 0.02)))
    assert distance(relations, scene, there, fact("not left a")) == pytest.approx(0.05, abs=0.001)


def test_a_users_distance_is_taken_but_the_test_has_the_last_word(world):
    def length(truth, given):
        return distance({"r": Relation(0, lambda *_: truth, distance=lambda *_: given)}, *world, Fact("r"))

    assert (length(False, 0.3), length(True, 0.3), length(False, -1)) == (0.3, 0, LEAST_DISTANCE)
    with pytest.raises(InputError, match="the distance of 'r' is None"):
        length(False, None)


def test_relations_can_go_to_another_process():
    assert all(pickle.loads(pickle.dumps(relation)) is relation for relation in RELATIONS.values())
