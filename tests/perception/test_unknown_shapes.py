"""Shapes that are built from looks, and followed from one look to the next."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.episode.briefing import briefing
from hwm.geometry.catalog import SHAPES
from hwm.geometry.convex import extents, moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose, rotation_about
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import clouds
from hwm.perception.estimator import DepthPerception, first_belief, given_masks
from hwm.perception.segmentation import segment
from hwm.perception.unknown.building import build
from hwm.perception.unknown.evidence import Sighting
from hwm.perception.unknown.following import with_unknown
from hwm.sim.simulator import Simulator
from hwm.world.supports import inside, on

CUBE = (0.04, 0.04, 0.04)


def observe(scene, state, noise=0.0):
    with Simulator(scene, state, np.random.default_rng(0), depth_noise=noise) as simulator:
        return simulator.observe()


def look(scene, state, expected=None, noise=0.0, segmenter=given_masks):
    told, seen = briefing(scene, all_unknown=True), observe(scene, state, noise)
    return DepthPerception(segmenter).update(told, seen, expected or first_belief(told, seen.senses))


def misfit(scene, state, belief, name):
    """How far the true shape sticks out of the believed one, or the believed out of the true."""
    true, built = scene.bodies[name].shape, belief.shapes[name]
    into = belief.poses[name].inverse() @ state.poses[name]
    return max(
        built.distance(into.apply(true.surface))[0].max(), true.distance(into.local(built.surface))[0].max()
    )


def made_of(tabletop, parts, yaw=0.0):
    low, high = extents(parts)
    shape = Shape("own", high - low, tuple(moved_part(part, Pose.at(-(low + high) / 2)) for part in parts))
    scene, state = tabletop(it=("box", CUBE, Pose.at((0.5, 0.2, shape.size[2] / 2), yaw)))
    return replace(scene, bodies={**scene.bodies, "it": replace(scene.bodies["it"], shape=shape)}), state


def moved(state, **poses):
    return replace(state, poses={**state.poses, **poses})


@pytest.mark.parametrize(("noise", "within"), [(0.0, 0.0015), (0.003, 0.0055)])
def test_simple_things_get_simple_shapes(tabletop, noise, within):
    scene, state = tabletop(
        slab=("box", (0.09, 0.03, 0.05), Pose.at((0.4, -0.3, 0.025), 2.0)),
        can=("cylinder", (0.05, 0.05, 0.07), (0.6, -0.1, 0.035)),
        ball=("sphere", (0.05, 0.05, 0.05), (0.65, 0.1, 0.025)),
        bottle=("bottle", (0.045, 0.045, 0.13), (0.4, 0.4, 0.065)),
    )
    belief = look(scene, state, noise=noise)
    for name in scene.movable:
        assert misfit(scene, state, belief, name) < within, name
        assert belief.shapes[name].round == scene.bodies[name].shape.round
        assert len(belief.shapes[name].parts) <= len(scene.bodies[name].shape.parts)


def test_each_block_of_a_tower_ends_on_the_one_under_it(tabletop):
    scene, state = tabletop(
        **{f"b{k}": ("box", CUBE, Pose.at((0.5, 0.2, 0.02 + 0.04 * k), 0.1 * k)) for k in range(4)}
    )
    belief, told = look(scene, state), briefing(scene, all_unknown=True)
    assert all(misfit(scene, state, belief, name) < 0.0015 for name in scene.movable)
    assert all(on(told, belief, f"b{k + 1}", f"b{k}") for k in range(3))


@pytest.mark.parametrize(("kind", "size"), [("bowl", (0.14, 0.14, 0.05)), ("bin", (0.14, 0.11, 0.05))])
def test_a_vessel_has_its_cavity_although_its_contents_hide_the_floor(tabletop, kind, size):
    scene, state = tabletop(
        it=(kind, size, Pose.at((0.5, 0.2, 0.025), 0.3)), a=("box", CUBE, (0.5, 0.2, 0.026))
    )
    scene = replace(scene, bodies={**scene.bodies, "it": replace(scene.bodies["it"], fixed=False)})
    belief = look(scene, state)
    assert belief.shapes["it"].cavity.size == pytest.approx(scene.bodies["it"].shape.cavity.size, abs=0.008)
    assert inside(briefing(scene, all_unknown=True), belief, "a", "it")
    assert misfit(scene, state, belief, "a") < 0.003


@pytest.mark.parametrize("yaw", [0.0, 2.0, 4.0])
def test_a_mug_keeps_its_handle(tabletop, yaw):
    handle = Part("box", (0.03, 0.012, 0.04), Pose.at((0.054, 0, 0.01)))
    scene, state = made_of(tabletop, [*SHAPES["bowl"](np.array([0.085, 0.085, 0.08])).parts, handle], yaw)
    belief = look(scene, state)
    shape, grip = (
        belief.shapes["it"],
        state.poses["it"].apply(scene.bodies["it"].shape.parts[-1].pose.position),
    )
    assert shape.cavity.size[2] > 0.06 and not shape.round
    assert shape.distance(belief.poses["it"].local(grip)[None])[0][0] < 0


def test_a_bent_thing_is_a_few_pieces_that_leave_its_bend_free(tabletop):
    arms = [
        Part("box", (0.12, 0.03, 0.03), Pose.at((0, -0.045, 0))),
        Part("box", (0.03, 0.12, 0.03), Pose.at((-0.045, 0, 0))),
    ]
    scene, state = made_of(tabletop, arms, 0.7)
    belief = look(scene, state)
    assert 2 <= len(belief.shapes["it"].parts) <= 4
    assert misfit(scene, state, belief, "it") < 0.007


def test_points_are_as_they_were_seen(tabletop):
    scene, state = tabletop(a=("box", CUBE, (0.5, 0.2, 0.02)))
    belief, seen = look(scene, state, noise=0.003), observe(scene, state, 0.003)
    cloud = np.concatenate([clouds(view, view.masks, -1)[seen.names.index("a")] for view in seen.views])
    kept = belief.poses["a"].apply(belief.points["a"][:, :3])
    # Those at the edge may be taken for flying pixels.
    gaps = np.linalg.norm(kept[:, None] - cloud[:, :3], axis=2)
    assert gaps.min(axis=1).max() < 1e-9 and len(kept) > 0.8 * len(cloud)


def test_a_shape_is_kept_while_its_body_is_moved_and_turned_over(tabletop):
    scene, state = tabletop(a=("box", (0.07, 0.04, 0.03), (0.5, 0.2, 0.015)))
    first = look(scene, state)
    for pose in (
        Pose.at((0.55, -0.2, 0.015), 1.0),
        Pose.of((0.5, 0.3, 0.02), rotation_about((np.pi / 2, 0, 0))),
    ):
        belief = look(scene, moved(state, a=pose), first)
        assert belief.shapes["a"] is first.shapes["a"]
        assert misfit(scene, moved(state, a=pose), belief, "a") < 0.0015


def test_what_was_half_hidden_is_completed_by_a_later_look(tabletop):
    scene, state = tabletop(
        bar=("box", (0.14, 0.04, 0.03), (0.5, 0.2, 0.015)), wall=("box", (0.2, 0.2, 0.01), (0.6, 0.2, 0.04))
    )
    first = look(scene, state)
    assert first.shapes["bar"].size.max() < 0.12
    uncovered = moved(state, wall=Pose.at((0.6, -0.4, 0.04)))
    scene = replace(scene, fixtures={**scene.fixtures, "wall": uncovered.poses["wall"]})
    second = look(scene, uncovered, moved(first, wall=uncovered.poses["wall"]))
    assert misfit(scene, uncovered, second, "bar") < 0.002
    assert len(second.points["bar"]) > len(look(scene, uncovered).points["bar"])


def test_scraps_of_a_cloud_still_give_a_shape(tabletop):
    scene, state = tabletop(
        it=("bowl", (0.11, 0.11, 0.05), (0.5, 0.2, 0.025)), a=("box", CUBE, (0.5, -0.2, 0.02))
    )
    seen, rng = observe(scene, state), np.random.default_rng(0)
    for name in ("it", "a") * 20:
        points = clouds(seen.views[0], seen.views[0].masks, -1)[seen.names.index(name)][:, :3]
        count, way = rng.integers(8, 60), np.eye(3)[rng.integers(3)] * rng.choice((-1, 1))
        scrap = points[np.argsort(points @ way)[:count]]
        shape = build(scrap, tuple(Sighting.of(view, scrap, 0.0) for view in seen.views), 0.0)
        assert np.median(shape.distance(shape.ground.apply(scrap))[0]) < 0.003
        assert (shape.size > 0).all() and (shape.size < 0.2).all()


def test_without_masks_colours_name_the_shapes(tabletop):
    scene, state = tabletop(a=("box", CUBE, (0.5, 0.2, 0.02)), b=("cylinder", CUBE, (0.5, 0.14, 0.02)))

    def painted(**colors):
        return replace(
            scene, bodies={n: replace(b, color=colors.get(n, b.color)) for n, b in scene.bodies.items()}
        )

    belief = look(painted(a=(0.9, 0.1, 0.1), b=(0.1, 0.2, 0.9)), state, segmenter=segment)
    assert all(misfit(scene, state, belief, name) < 0.002 for name in "ab")


def test_a_basket_with_an_uneven_rim_has_a_room(tabletop):
    heights = (0.06, 0.075, 0.09, 0.07)
    walls = [
        Part(
            "box", (0.006, 0.14, height), Pose.at((0, 0, 0), k * np.pi / 2) @ Pose.at((0.067, 0, height / 2))
        )
        for k, height in enumerate(heights)
    ]
    scene, state = made_of(tabletop, [Part("box", (0.14, 0.14, 0.004), Pose.at((0, 0, 0.002))), *walls], 0.4)
    shape = look(scene, state).shapes["it"]
    assert shape.kind == "lump" and shape.cavity.size[:2] == pytest.approx((0.128, 0.128), abs=0.012)


def test_points_that_hang_between_a_thing_and_the_camera_give_it_no_tail(tabletop):
    scene, state = tabletop(it=("box", CUBE, (0.5, 0.1, 0.02)))
    told, seen = briefing(scene, all_unknown=True), observe(scene, state, 0.004)
    view = seen.views[0]
    rows, columns = np.nonzero(view.masks == seen.names.index("it"))
    depth, edge = view.depth.copy(), rows <= rows.min() + 2
    depth[rows[edge], columns[edge]] -= np.linspace(0.01, 0.07, edge.sum())
    views = (replace(view, depth=depth), *seen.views[1:])
    cloud = np.concatenate([clouds(each, each.masks, [])[seen.names.index("it")] for each in views])
    belief = with_unknown(told, first_belief(told, seen.senses), {"it": cloud}, views, 0.004)
    assert belief.shapes["it"].kind == "box" and misfit(scene, state, belief, "it") < 0.008


def test_a_crowd_of_points_where_nothing_was_seen_before_is_no_new_part(tabletop):
    scene, state = tabletop(it=("box", CUBE, (0.5, 0.1, 0.02)))
    told, seen = briefing(scene, all_unknown=True), observe(scene, state, 0.004)
    cloud = np.concatenate([clouds(each, each.masks, [])[seen.names.index("it")] for each in seen.views])
    belief = with_unknown(told, first_belief(told, seen.senses), {"it": cloud}, seen.views, 0.004)
    # The hand has come over it, and hides what flies off it from the cameras that would see past.
    crowd = cloud[::5] + (0, 0, 0.045, 0, 0, 0)
    hidden = [replace(view, depth=np.zeros_like(view.depth)) for view in seen.views]
    belief = with_unknown(told, belief, {"it": np.concatenate([cloud, crowd])}, hidden, 0.004)
    assert misfit(scene, state, belief, "it") < 0.008


@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_raise_a_cavity_over_the_true_rim(tabletop, seed):
    scene, state = tabletop(it=("bowl", (0.156, 0.156, 0.044), (0.45 + 0.05 * seed, 0.1 * seed, 0.022)))
    belief = look(scene, state, noise=0.004)
    cavity = belief.shapes["it"].cavity
    assert 0.035 < belief.poses["it"].apply(cavity.centre)[2] + cavity.size[2] / 2 < 0.045
