from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hwm
from hwm.episode.briefing import briefing
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.lab.procedural.households import textured_household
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


def first_look(task, seed=0, by_name=False, namer=None, **settings):
    with open_arena(task, Settings(seed=seed, **settings)) as (layout, arena, _):
        seen, told = arena.observe(), briefing(layout.scene, settings.get("shapes") == "unknown", by_name)
    shown = [
        x for x in told.movable if sum((view.masks == seen.names.index(x)).sum() for view in seen.views) > 60
    ]
    unmasked = replace(seen, views=tuple(replace(view, masks=None) for view in seen.views))
    belief = DepthPerception(lambda *given: segment(*given, namer)).update(
        told, unmasked, first_belief(told, seen.senses)
    )
    return {
        x: belief.poses[x].distance(layout.start.poses[x]) if x in belief.poses else np.inf for x in shown
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("settings", "within"), [({}, 0.003), ({"sensor": "realistic"}, 0.007), ({"shapes": "unknown"}, 0.012)]
)
def test_textured_things_are_found_in_any_light(seed, settings, within):
    errors = first_look(textured_household(np.random.default_rng(seed)).load(), seed, **settings)
    assert len(errors) > 2 and max(errors.values()) < within


STACKED = "blocks", "a b c - block", "(on-table a) (on b a) (on c b) (clear c) (hand-empty)", "(on a c)"
APART = (
    "blocks",
    "red-block blue-block - block",
    "(on-table red-block) (on-table blue-block) (clear red-block) (clear blue-block) (hand-empty)",
    "(on red-block blue-block)",
)


def test_things_of_one_colour_that_touch_are_named_by_the_start(own_problem):
    with hwm.start(
        own_problem(*STACKED, '[types.block]\ncolor = "red"'), perception="rgbd", predictor="sampled"
    ) as episode:
        live = episode._live
        assert all(
            live.agent.belief.poses[x].distance(live.episode.layout.start.poses[x]) < 0.003 for x in "abc"
        )


@pytest.mark.parametrize("shapes", ["known", "unknown"])
def test_what_cannot_be_told_apart_is_said(own_problem, shapes):
    task = own_problem(*APART, '[types.block]\ncolor = "red"')
    with pytest.raises(hwm.InputError, match="cannot be told apart") as refusal:
        hwm.run(task, perception="rgbd", shapes=shapes, predictor="sampled")
    assert set(refusal.value.objects) == {"red-block", "blue-block"}


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_reference_picture_says_which_is_which(own_problem, tmp_path, is_swapped):
    for name, color in zip(
        ("red", "blue")[:: -1 if is_swapped else 1], ((200, 40, 40), (40, 80, 210)), strict=True
    ):
        picture = Image.new("RGBA", (40, 40), (0, 255, 0, 0))
        picture.paste((*color, 255), (10, 10, 30, 30))
        picture.save(tmp_path / f"{name}.png")
    scene = "".join(f'[objects.{x}-block]\nknown = false\npicture = "{x}.png"\n' for x in ("red", "blue"))
    errors = first_look(own_problem(*APART, scene))
    assert all(0.05 < error < 2 if is_swapped else error < 0.003 for error in errors.values())


def test_a_namer_is_given_each_things_picture_and_is_believed_unless_it_doubts(own_problem):
    def by_colour(pictures, names):
        middles = np.array([picture[len(picture) // 2, picture.shape[1] // 2] for picture in pictures])
        return middles[:, [0 if "red" in name else 2 for name in names]] / 25

    task = own_problem(*APART)
    assert max(first_look(task, by_name=True, namer=by_colour, shapes="unknown").values()) < 0.003
    with pytest.raises(hwm.InputError, match="cannot tell"):
        first_look(
            task, by_name=True, namer=lambda pictures, names: np.ones((len(pictures), 2)), shapes="unknown"
        )


def test_bowls_of_one_colour_that_touch_are_found_one_by_one(own_problem):
    bowl = 'shape = "bowl"\nsize = [{0}, {0}, 0.04]\ncolor = "gray"\nposition = [0.5, {1}]\n'
    scene = f"[objects.red-block]\n{bowl.format(0.13, 0)}[objects.blue-block]\n{bowl.format(0.1, 0.118)}"
    errors = first_look(own_problem(*APART, scene))
    assert len(errors) == 2 and max(errors.values()) < 0.003
