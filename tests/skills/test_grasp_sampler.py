"""The sampler for grasps, and each of its costs."""

import math
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from hwm.collision.solids import Solids
from hwm.geometry.pose import Pose
from hwm.robot.arm import hand_rotation
from hwm.robot.robot_file import load_robot
from hwm.robot.suction import SuctionCup
from hwm.sampling import grasp_costs
from hwm.sampling.grasp_costs import GRASP_COSTS, GraspCost
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.grasps import Grasps
from hwm.sampling.ways import GRASP_ROOM
from hwm.world.subgoal import Move

CENTRE = np.array([0.5, 0, 0.05])
FROM_ABOVE = hand_rotation(0).shifted(CENTRE)
CARD = (0.1, 0.16, 0.008)


def grasp(hand=FROM_ABOVE, **measures):
    flawless = Grasps.flawless(hand.matrix[None], 0.04)
    return replace(flawless, **{name: np.array([value]) for name, value in measures.items()})


# For each cost: whether it is about a suction cup, and a grasp that has the flaw which it is there for.
FLAWED = {
    grasp_costs.Lever: (False, grasp(FROM_ABOVE.shifted((0.03, 0, 0)))),
    grasp_costs.OffCentrePads: (False, grasp(FROM_ABOVE.shifted((0, 0, 0.03)))),
    grasp_costs.SmallContact: (False, grasp(patches=0.005)),
    grasp_costs.SkewedContacts: (False, grasp(skews=0.005)),
    grasp_costs.ShallowGrip: (False, grasp(depths=-0.003)),
    grasp_costs.PeeledSeal: (True, grasp(FROM_ABOVE.shifted((0, 0.02, 0)))),
    grasp_costs.SidewaysSeal: (True, grasp(hand_rotation(math.pi / 2).shifted(CENTRE))),
}


@pytest.mark.parametrize("cost", GRASP_COSTS, ids=lambda cost: type(cost).__name__)
def test_each_cost_penalises_its_flaw_wherever_the_thing_stands(cost):
    is_cup, flawed = FLAWED[type(cost)]
    gripper = SuctionCup.of("cup", 0.015, None, 0.05, ()) if is_cup else load_robot().gripper
    (sound_cost,), (flawed_cost,) = cost(grasp(), CENTRE, gripper), cost(flawed, CENTRE, gripper)
    assert 0 <= sound_cost < flawed_cost - 0.05
    elsewhere = Pose.at((-0.3, 0.2, 0.4), 1.1)
    assert cost(flawed.moved(elsewhere), elsewhere.apply(CENTRE), gripper) == pytest.approx([flawed_cost])


def test_a_bar_is_taken_by_its_middle_unless_a_further_cost_says_otherwise(tabletop):
    class NearTheFarEnd(GraspCost):
        def __call__(self, grasps, centre_of_mass, gripper):
            return 100 * np.abs(grasps.positions[:, 0] - 0.58)

    scene, state = tabletop(bar=("box", (0.2, 0.03, 0.04), (0.5, 0, 0.02)))

    def best(costs):
        return next(GraspSampler(scene, state, "bar", state.poses["bar"], costs).search()).hand.position[0]

    assert best(GRASP_COSTS) == pytest.approx(0.5, abs=0.005)
    assert best((*GRASP_COSTS, NearTheFarEnd())) == pytest.approx(0.58, abs=0.01)


@pytest.mark.parametrize(
    ("things", "has_grasps"),
    [
        ({"card": ("box", CARD, (0.4, 0, 0.004))}, False),
        ({"card": ("box", CARD, (0.4, -0.68, 0.004))}, True),
        ({"card": ("box", CARD, (0.94, 0.2, 0.004))}, True),
        ({"card": ("box", CARD, (0.5, 0, 0.204)), "wall": ("box", (0.5, 0.5, 0.2), (0.5, 0, 0.1))}, False),
        ({"card": ("box", CARD, (0.5, 0.23, 0.204)), "wall": ("box", (0.5, 0.5, 0.2), (0.5, 0, 0.1))}, True),
    ],
)
def test_a_wide_card_has_grasps_only_where_nothing_is_under_its_edge(tabletop, things, has_grasps):
    scene, state = tabletop(**things)
    sampler, solids = GraspSampler(scene, state, "card", state.poses["card"]), Solids(scene, state)
    clouds = (
        hand.apply(scene.robot.gripper.surface(width + GRASP_ROOM)) for hand, width, _ in sampler.search()
    )
    assert any(solids.gap(cloud) > 0 for cloud in clouds) == has_grasps
    assert any(sampler.ranked()) == has_grasps


def test_the_grasps_move_and_turn_with_the_scene(tabletop):
    def found(shift):
        box, post = shift @ Pose.at((0.4, 0, 0.03), 0.3), shift @ Pose.at((0.4, 0.08, 0.04))
        scene, state = tabletop(box=("box", (0.05, 0.03, 0.06), box), post=("box", (0.03, 0.03, 0.08), post))
        holds = GraspSampler(scene, state, "box", box).search()
        return np.array([(shift.inverse() @ hold.hand).matrix for hold in holds])

    here, there = found(Pose()), found(Pose.at((0.05, -0.2, 0), 0.9))
    assert len(here) > 10 and here.shape == there.shape and np.allclose(here, there, atol=1e-6)


def test_the_cost_that_the_docs_add_lowers_a_grasp(tabletop):
    page = (Path(__file__).parents[2] / "docs" / "your-own-skill.md").read_text()
    names = {"np": np}
    exec(page.split("```python")[-1].split("```")[0], names)
    scene, state = tabletop(post=("box", (0.04, 0.04, 0.06), (0.5, 0, 0.03)))

    def mean_height(skill):
        best = islice(skill.search(scene, state, Move("grasp", "post")), 10)
        return np.mean([candidate.keyframes[1].gripper.position[2] for candidate in best])

    assert mean_height(names["LowGrasp"]()) < mean_height(names["Grasp"]())
