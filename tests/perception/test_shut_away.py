"""Without masks, stray points may pass for a thing that has never been seen, although `:init` has it shut away."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.agent.naming import Naming
from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.lab.procedural.households import textured_household
from hwm.perception.estimator import DepthPerception, first_belief, of_the_model

THING, PLACE, IN_THE_OPEN = "round4", "cupboard", Pose.at((0.3, -0.3, 0.02))


class Mistaken:
    """It sees what there is to see, and also takes something at `pose` for the thing. It then misses a "twin"."""

    def __init__(self, pose, travel):
        self.pose, self._travel = pose, travel

    def update(self, scene, observation, expected):
        seen = DepthPerception().update(scene, observation, expected)
        if self.pose is None:
            return seen
        seen = replace(seen.without(["twin"]), points={x: p for x, p in seen.points.items() if x != "twin"})
        return replace(
            seen,
            poses={**seen.poses, THING: self.pose},
            points={**seen.points, THING: of_the_model(scene.bodies[THING])},
            travel={**seen.travel, PLACE: self._travel},
        )


@pytest.fixture(scope="module")
def sighted():
    problem = textured_household(np.random.default_rng(10462)).load()
    assert ("in", THING, PLACE) in problem.task.init
    with open_arena(problem, Settings(seed=10462)) as (layout, arena, _):
        observation = arena.observe()

    def belief_after(pose, travel):
        naming = Naming(Mistaken(pose or layout.start.poses[THING], travel), problem.binding, {})
        return naming.update(layout.scene, observation, first_belief(layout.scene, observation.senses))

    return belief_after


def test_what_is_shut_away_is_not_seen_in_the_open(sighted):
    belief = sighted(IN_THE_OPEN, travel=0.0)
    assert THING not in belief.poses and THING not in belief.points


def test_what_was_taken_for_it_is_a_lookalike_that_has_not_been_seen():
    shop = textured_household(np.random.default_rng(10462))
    shop.add("twin", "thing down clear", **shop.objects[THING])
    problem = shop.load()
    with open_arena(problem, Settings(seed=10462)) as (layout, arena, _):
        observation = arena.observe()
    naming = Naming(perception := Mistaken(None, 0.0), problem.binding, {})
    nothing_seen = first_belief(layout.scene, observation.senses)
    naming.update(layout.scene, observation, nothing_seen)  # The first look settles which is which.
    perception.pose = IN_THE_OPEN
    belief = naming.update(layout.scene, observation, nothing_seen)
    assert belief.poses["twin"] is IN_THE_OPEN and THING not in belief.points


def test_it_may_have_come_out_of_what_stands_open(sighted):
    assert sighted(IN_THE_OPEN, travel=1.0).poses[THING] is IN_THE_OPEN


def test_it_may_be_seen_through_a_gap(sighted):
    assert THING in sighted(None, travel=0.0).poses
