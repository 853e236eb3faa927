"""Whole episodes with unknown objects, and what the agent is kept from knowing in them."""

import gc
import json
import types
from contextlib import closing

import numpy as np
import pytest

import hwm
from hwm.episode.arena import Arena
from hwm.episode.episode import LiveEpisode, run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.records.replay import replay
from hwm.sim.simulator import Simulator
from hwm.sim.twin import BulletTwin
from hwm.tasks.problem import load_problem


def reachable(root):
    """All that `root` refers to, but for what is behind the senses, the motors and the deadline."""
    found, left = {}, [root]
    while left:
        item = left.pop()
        if id(item) in found or isinstance(item, Simulator | Arena | type | types.ModuleType):
            continue
        found[id(item)] = item
        is_function = isinstance(item, types.FunctionType)
        left += [item.__closure__, item.__defaults__] if is_function else gc.get_referents(item)
    return found


@pytest.mark.parametrize("shapes", ["known", "unknown"])
def test_the_agent_can_reach_the_true_models_only_if_they_are_known(shapes, tmp_path):
    settings = Settings(shapes=shapes, predictor="sampled", memory=tmp_path / "memory.db")
    with closing(LiveEpisode(load_problem("household/bowl-tray"), settings)) as live:
        live.prepare()
        live.execute()
        scene, known = live.episode.layout.scene, reachable(live.agent)
        assert live.judge().success
    for body in (scene.bodies[name] for name in scene.movable):
        for secret in (body, body.shape, body.shape.size, body.shape.center_of_mass, *body.shape.parts):
            assert (id(secret) in known) == (shapes == "known")


def test_what_no_camera_shows_changes_nothing_that_is_imagined(own_problem):
    def imagined(keys):
        scene = f"[objects.it]\nknown = false\nsize = [0.07, 0.04, 0.045]\nposition = [0.5, -0.2]\n{keys}"
        problem = own_problem(
            "household", "it - item tray - tray", "(hand-empty) (on-table it)", "(in it tray)", scene
        )
        episode = run_episode(problem, Settings(predictor="sampled"), execute=False)
        segments = [s for entry in episode.agenda for plan in entry.motion_plans for s in plan.segments]
        return np.array([(*s.keyframe.gripper.as_array(), s.keyframe.force) for s in segments])

    plain = imagined("")
    assert len(plain) > 4
    assert imagined("mass = 1.0\nfriction = 0.2\ncenter_of_mass = [0.02, 0, -0.01]") == pytest.approx(
        plain, abs=1e-4
    )


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("blocks/tower-3", {"disturb": "drop"}),
        ("kitchen/one-dish", {"perception": "rgbd"}),
        ("hanoi/discs-3", {"perception": "state"}),
    ],
)
def test_tasks_are_done_without_shapes(name, more):
    episode = run_episode(load_problem(name), Settings(shapes="unknown", predictor="sampled", **more))
    assert episode.success
    assert "unknown objects" in str(episode.confidence.caveats)


def test_a_fixed_bin_may_be_unknown_and_a_drawer_may_not(own_problem):
    def problem(kind):
        objects, scene = f"a - packet it - {kind}", "[objects.it]\nknown = false"
        return own_problem("household", objects, "(hand-empty) (on-table a)", "(in a it)", scene)

    episode = run_episode(problem("basket"), Settings(predictor="sampled"))
    assert episode.success and set(episode.agenda[0].motion_plans[0].end.shapes) == {"it"}
    with pytest.raises(InputError, match=r"own.toml:2: .* 'it' cannot be unknown"):
        run_episode(problem("cabinet"), Settings(predictor="sampled"))


def test_a_run_records_the_setting_and_the_truth_and_replays(tmp_path):
    folder = hwm.run("blocks/tower-3", shapes="unknown", predictor="sampled").save(tmp_path / "run")
    result = json.loads((folder / "result.json").read_text())
    assert result["settings"]["shapes"] == "unknown" and result["objects"]["a"]["size"] == [0.04] * 3
    assert replay(folder).comparison()["reproduced"]
    with pytest.raises(InputError, match=r"hwm\.load"):
        hwm.run("blocks/tower-3", shapes={"ring": None})


def test_a_twin_shows_the_shapes_of_each_state_in_turn(tabletop):
    scene, state = tabletop(a=("box", (0.04, 0.04, 0.04), (0.5, -0.2, 0.05)))
    other, _ = tabletop(a=("bowl", (0.2, 0.2, 0.1), (0.5, -0.2, 0.05)))
    believed = hwm.WorldState(state.joints, state.opening, state.poses, shapes={"a": other.bodies["a"].shape})
    with BulletTwin(scene) as twin, BulletTwin(other) as fresh:
        before = twin.picture(state)
        assert (twin.picture(believed) == fresh.picture(state)).all()
        assert twin.lowered(believed, "a").position[2] == pytest.approx(0.05, abs=0.001)
        assert (twin.picture(state) == before).all()
        assert twin.lowered(state, "a").position[2] == pytest.approx(0.02, abs=0.001)
