import numpy as np
import pytest
from PIL import Image

import hwm
from hwm.episode.briefing import briefing
from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.keyframes.sampler import Sampler
from hwm.records.replay import replay
from hwm.skills.library import Skills
from hwm.world.light import USUAL_LIGHT

TWO = "blocks", "a b - block", "(on-table a) (on-table b) (clear a) (clear b) (hand-empty)", "(on a b)"
VARIED = """
[light]
direction = { min = [-1, -1, 0.7], max = [1, 1, 1.5] }
color = { min = "#ffd0a0", max = "#d0e0ff" }
ambient = { min = 0.3, max = 0.7 }
[table]
texture = "random"
[objects.a]
texture = ["red.png", "blue.png"]
[objects.b]
color = { min = "green", max = "lime" }
[[camera]]
position = { min = [1.1, 0.6, 0.9], max = [1.2, 0.9, 1.1] }
target = [0.46, 0.04, 0.05]
fov = { min = 0.7, max = 0.8 }
"""


@pytest.fixture
def varied(own_problem, tmp_path):
    for name in ("red", "blue"):
        Image.new("RGB", (8, 8), name).save(tmp_path / f"{name}.png")
    return own_problem(*TWO, VARIED)


def started(task, seed=0):
    with open_arena(task, Settings(seed=seed)) as (layout, arena, _):
        return layout, arena.observe()


def test_any_state_is_rendered_as_the_cameras_see_it(varied):
    for task in (hwm.load("household/drawer-bowl"), varied):
        layout, seen = started(task)
        for ours, theirs in zip(hwm.render(layout.scene, layout.start), seen.views, strict=True):
            assert (ours.masks == theirs.masks).mean() > 0.995
            assert (np.abs(ours.depth - theirs.depth) < 0.001).mean() > 0.99
            assert np.abs(ours.color.astype(int) - theirs.color).mean() < 5


def test_looks_are_drawn_by_the_seed_and_kept_from_the_agent(varied, own_problem):
    layouts = [started(varied, seed)[0] for seed in range(5)]
    scenes = [layout.scene for layout in layouts]
    for drawn in (
        lambda s: s.light,
        lambda s: s.cameras,
        lambda s: s.bodies["table"].texture,
        lambda s: s.bodies["b"].color,
    ):
        assert len(set(map(drawn, scenes))) == 5
        assert len({drawn(briefing(scene)) for scene in scenes}) == 1
    assert len({scene.bodies["a"].texture for scene in scenes}) == 2
    assert briefing(scenes[0]).light == USUAL_LIGHT and briefing(scenes[0]).bodies["a"].texture is None
    plain = started(own_problem(*TWO))[0]
    assert plain.start.poses["a"].distance(layouts[0].start.poses["a"]) == 0


def test_a_run_with_textures_keeps_them_in_its_folder(varied, tmp_path):
    assert hwm.run(varied, out=tmp_path / "run", predictor="sampled", perception="rgbd").success
    (tmp_path / "red.png").unlink()
    again = hwm.load(tmp_path / "run/inputs/domain.pddl", tmp_path / "run/inputs/problem.pddl")
    assert again.spec.looks["a"].textures == varied.spec.looks["a"].textures
    assert replay(tmp_path / "run").comparison()["reproduced"]


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ('[objects.a]\ntexture = "wood.png"', "own.toml:2.*there is no file"),
        ('[objects.a]\npicture = "own.pddl"', "own.toml:2.*cannot be read as an image"),
        ("[light]\nambient = { min = 0.6, max = 0.2 }", "own.toml:2.*greater than max"),
        ("[light]\ndirection = [0, 0, 0]", "own.toml:2.*no direction"),
        ('[table]\ncolor = { min = "red", max = "rde" }', "own.toml:2.*no colour"),
    ],
)
def test_bad_looks_are_refused_at_their_line(own_problem, scene, message):
    with pytest.raises(hwm.InputError, match=message):
        own_problem(*TWO, scene)


def test_a_predictor_gets_the_real_pictures_and_then_imagined_ones(own_problem):
    looks, given = [], []

    class Watching(Sampler):
        def predict(self, scene, belief, move):
            given.append((belief.held, belief.views))
            return super().predict(scene, belief, move)

    hwm.imagine(
        own_problem(*TWO), predictor=Watching(Skills()), sensor=lambda seen: looks.append(seen) or seen
    )
    (held, first), (later_held, later) = given[0], given[-1]
    assert (held, later_held, len(looks)) == (None, "a", 1) and first is looks[0].views
    assert ((later[0].masks == 1) != (first[0].masks == 1)).sum() > 50  # The block has been lifted.


def test_the_documented_predictor_works_from_pictures(doc_example):
    names = doc_example("perception.md")
    result = names["result"]
    assert result.success and len(result.keyframes) == len(names["drift"]) == 12
    assert max(names["drift"]) < 0.3
    first, last = result.keyframes[0], result.keyframes[-1]
    assert (first.reached[0].masks != last.reached[0].masks).sum() > 100 and first.time < last.time
