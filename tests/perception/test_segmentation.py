from dataclasses import replace

import pytest

from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.perception.estimator import DepthPerception, first_belief
from hwm.perception.segmentation import segment
from hwm.tasks.problem import load_problem


@pytest.mark.parametrize("name", ["blocks/shuffle-9", "household/drawer-bowl", "clutter/ring-5"])
def test_things_are_found_and_named_without_masks(name):
    with open_arena(load_problem(name), Settings(seed=100)) as (layout, arena, _):
        seen, scene = arena.world.observe(), layout.scene
        unmasked = replace(seen, views=tuple(replace(view, masks=None) for view in seen.views))
        belief = DepthPerception(segment).update(scene, unmasked, first_belief(scene, seen.senses))
    assert all(belief.poses[thing].distance(layout.start.poses[thing]) < 0.003 for thing in scene.movable)


def test_identities_last_through_a_hidden_and_disturbed_episode():
    settings = Settings(seed=100, perception="rgbd", predictor="learned", disturb=("undo",))
    assert run_episode(load_problem("household/drawer"), settings).success
