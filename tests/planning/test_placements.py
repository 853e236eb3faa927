"""The placement sampler: its height maps, its arrangements and each of its costs."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from packings import packing
from scipy.ndimage import binary_dilation

import hwm
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.geometry import catalog
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape
from hwm.planning.best_first import BestFirst
from hwm.sampling import placement_costs as costs
from hwm.sampling.destination import Destination
from hwm.sampling.footprint import footprint_of
from hwm.sampling.heightmap import HeightMap
from hwm.sampling.placements import PlacementSampler
from hwm.sampling.stencils import Stencil, clear_of, cover, row_sums
from hwm.sim.twin import BulletTwin
from hwm.world.breadth import USUAL_BREADTH
from hwm.world.scene import Guardrails, Zone

CASES = Path(__file__).parents[1] / "cases" / "placing"
CUBE = (0.04, 0.04, 0.04)


def first_rest(place, *facts, state=None):
    down, *later = place.moves(*facts)[1:]
    destination = Destination(place.scene, state or place.belief, down, later)
    return next(next(PlacementSampler(destination, USUAL_BREADTH).batches()))


@pytest.mark.parametrize("kind", ["box", "cylinder", "bowl", "bin", "drawer"])
def test_a_height_map_has_the_top_of_a_shape_however_it_is_turned(kind):
    shape, rng = catalog.SHAPES[kind](np.array([0.12, 0.12, 0.08])), np.random.default_rng(0)
    pose, grid = (
        Pose.from_angles((0.01, -0.02, 0.1), *rng.uniform(-1, 1, 3)),
        HeightMap(Pose(), (0.3, 0.3), 0.004),
    )
    grid.add(shape, pose, 0.5)
    cells = np.argwhere(np.isfinite(grid.heights))
    tops = np.column_stack([grid.places(cells), grid.heights[tuple(cells.T)]])
    assert len(cells) > 500 and np.abs(shape.distance(pose.local(tops), 0.5)[0]).max() < 0.0015
    assert shape.distance(pose.local(tops + (0, 0, 0.003)), 0.5)[0].min() > -0.001


def test_a_wall_that_is_thinner_than_a_cell_leaves_no_gap():
    grid = HeightMap(Pose(), (0.1, 0.1), 0.01)
    grid.add(catalog.box(np.array([0.002, 0.16, 0.05])), Pose.at((0.004, 0, 0)))
    assert np.isfinite(grid.heights).any(axis=0).sum() >= 16


@pytest.mark.parametrize("seed", range(5))
def test_stencils_agree_with_dilation(seed):
    rng = np.random.default_rng(seed)
    mask, blocked, places = rng.random((5, 7)) < 0.5, rng.random((20, 30)) < 0.02, rng.random((20, 30)) < 0.1
    covered, runs = np.zeros_like(places), Stencil(mask).runs
    cover(covered, places, runs)
    assert (covered == binary_dilation(places, mask)).all()
    assert (
        clear_of(places, runs, row_sums(blocked)) == places & ~binary_dilation(blocked, mask[::-1, ::-1])
    ).all()


@pytest.mark.parametrize("seed", [1, 4, 6, 10010])
def test_polyominoes_are_planned_into_their_frame_without_touching(seed):
    episode = run_episode(
        packing(np.random.default_rng(seed)).load(), Settings(predictor="sampled"), execute=False
    )
    scene, end = episode.layout.scene, episode.agenda[-1].motion_plans[-1].end
    with BulletTwin(scene) as twin:
        assert not any(twin.load_gaps(end, a, [b], 0.0005) for a, b in combinations(scene.movable, 2))


def test_two_wedges_fit_where_their_boxes_do_not(desk):
    corners = np.array([(x, y, z) for x, y in ((-1, -1), (1, -1), (-1, 1)) for z in (-0.4, 0.4)]) * 0.03
    faces = np.array([(0, 4, 2), (1, 3, 5), (0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3), (4, 0, 1), (4, 1, 5)])
    size = np.ptp(corners, axis=0)
    wedge = Shape("mesh", size, (Part("hull", size, mesh=Mesh(corners, faces)),))
    things = {name: ("box", size, (0.45, y, size[2] / 2)) for name, y in (("a", -0.3), ("b", -0.15))}
    place = desk(mat=("pad", (0.08, 0.08, 0.002), (0.55, 0.2, 0.001)), **things)
    state = replace(place.belief, shapes={"a": wedge, "b": wedge})
    state = replace(
        state, poses={**state.poses, "a": first_rest(place, "on a mat", "on b mat", state=state).pose}
    )
    second = first_rest(place, "on b mat", state=state).pose
    assert np.abs(second.apply(corners)[:, :2] - (0.55, 0.2)).max() < 0.041
    assert wedge.distance(state.poses["a"].local(second.apply(wedge.surface)))[0].min() > 0


@pytest.mark.parametrize("turn", [0.5, 2.0, -2.6])
def test_the_arrangement_turns_with_its_destination(desk, turn):
    def local_gaps(yaw):
        frame = Pose.at((0.52, 0.15, 0.001), yaw)
        cubes = {name: ("box", CUBE, (0.45, -0.1 * k - 0.1, 0.02)) for k, name in enumerate("abc")}
        rest = first_rest(
            desk(mat=("pad", (0.06, 0.2, 0.002), frame), **cubes), "on a mat", "on b mat", "on c mat"
        )
        return np.abs(frame.local(rest.pose.position)[:2])

    assert local_gaps(turn) == pytest.approx(local_gaps(0.0), abs=0.002)


@pytest.mark.parametrize("case", ["tetris", "ell", "stack-in-bin"])
def test_a_case_is_reached_at_the_first_try(case):
    result = hwm.run(hwm.load(CASES / case / "domain.pddl", CASES / case / "problem.pddl"), seed=100)
    assert result.success and not result.replans and not result.harm


def test_a_pallet_is_filled_layer_by_layer():
    task = hwm.load(CASES / "pallet" / "domain.pddl", CASES / "pallet" / "problem.pddl")
    episode = run_episode(task, Settings(robot=str(CASES / "pallet" / "robot.toml")), execute=False)
    end = episode.agenda[-1].motion_plans[-1].end
    heights = sorted(end.poses[name].position[2] for name in episode.layout.scene.movable)
    assert heights == pytest.approx([0.055] * 4 + [0.105] * 4, abs=0.003)


def test_nothing_is_piled_on_what_a_later_move_takes_out(desk):
    slab = (0.08, 0.06, 0.018)
    place = desk(
        basket=("bin", (0.12, 0.11, 0.12), (0.55, 0.2, 0.06)),
        first=("box", slab, (0.55, 0.2, 0.015)),
        second=("box", slab, (0.45, -0.2, 0.009)),
    )

    def rests(*facts):
        down, *later = place.moves(*facts)[1:]
        sampler = PlacementSampler(Destination(place.scene, place.belief, down, later), USUAL_BREADTH)
        return [rest for batch in sampler.batches() for rest in batch]

    assert rests("in second basket") and not rests("in second basket", "on first table")


POST = ("box", (0.04, 0.04, 0.2), (0.45, 0.2, 0.1))
CUPBOARD = ("door", (0.14, 0.26, 0.24), Pose.at((0.34, -0.44, 0.12), -1.745))
TOWER = {name: ("box", CUBE, (0.4, -0.2 - 0.08 * k, 0.02)) for k, name in enumerate("bcd")}
PUSHED = {
    "crate": ("box", (0.1, 0.1, 0.05), (0.5, 0.2, 0.025)),
    "dock": ("pad", (0.15, 0.15, 0.002), (0.5, -0.3, 0.001)),
}
ZONE = Guardrails(keep_out=(Zone("zone", Pose.at((0.5, 0.3, 0.1)), np.full(3, 0.1)),))


@pytest.mark.parametrize(
    ("cost", "things", "later", "worse", "better"),
    [
        (costs.carrying, {}, (), (0.5, 0.3), (0.5, 0.05)),
        (costs.turning, {}, (), (0.35, 0.35), (0.6, 0.0)),
        (costs.out_of_reach, {}, (), (0.79, 0.0), (0.6, 0.0)),
        (costs.no_room_for_the_hand, {"post": POST}, (), (0.45, 0.155), (0.45, 0.0)),
        (costs.crowding, {"post": POST}, (), (0.56, 0.2), (0.68, 0.2)),
        (costs.in_a_lane, PUSHED, ("on crate dock",), (0.5, -0.05), (0.68, -0.05)),
        (costs.near_a_keep_out_zone, {"guardrails": ZONE}, (), (0.5, 0.2), (0.5, 0.05)),
        (costs.tower_in_front, TOWER, ("on b a", "on c b", "on d c"), (0.4, 0.1), (0.6, 0.1)),
        (costs.behind_a_tower, {"post": POST}, (), (0.61, 0.27), (0.66, 0.0)),
        (
            costs.no_room_for_the_forearm,
            {"post": POST, "k": CUPBOARD},
            ("in a k",),
            (0.61, 0.27),
            (0.66, 0.0),
        ),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_cost_prefers_what_it_is_for(desk, cost, things, later, worse, better):
    place = desk(a=("box", CUBE, (0.5, 0, 0.02)), **things)
    destination = Destination(place.scene, place.belief, place.moves("on a table")[1], place.moves(*later))
    places = destination.map.frame.local(np.array([(*worse, 0), (*better, 0)]))[:, :2]
    footprint = footprint_of(place.scene, place.belief, "a")
    high, low = cost(costs.Sites(destination, footprint, 0.0, places, np.zeros(2), np.full(2, 0.05)))
    assert cost in costs.COSTS and high > low + 0.005


def test_a_thing_alone_goes_to_the_middle_of_its_place(desk):
    place = desk(
        a=("box", CUBE, (0.5, -0.2, 0.02)), mat=("pad", (0.14, 0.2, 0.002), Pose.at((0.55, 0.2, 0.001), 0.4))
    )
    assert first_rest(place, "on a mat").pose.position == pytest.approx((0.55, 0.2, 0.022), abs=1e-4)


def test_the_queue_gives_each_item_after_its_delay_and_keeps_last_resorts_back():
    queue = BestFirst()
    items = [
        ("late", 2, ()),
        ("worst", np.inf, (2,)),
        ("a", 0, ()),
        ("last", np.inf, (1,)),
        ("b", 0, ()),
        ("c", 9, ()),
    ]
    assert list(queue.sorting(items)) == ["late", "a", "b", "c"]
    assert list(queue.last_resorts()) == ["last", "worst"]
