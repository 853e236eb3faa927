"""What every world must do, and how an episode takes a user's."""

from dataclasses import replace

import numpy as np
import pytest

import hwm
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.perception.estimator import DepthPerception, first_belief
from hwm.records.replay import replay


@pytest.fixture
def kinematic(doc_example):
    return doc_example("your-own-environment.md")["Kinematic"]


@pytest.fixture(params=["simulator", "docs"])
def make(request):
    """Makes a fresh task and the settings that put it into one kind of world."""

    def made():
        world = request.getfixturevalue("kinematic")() if request.param == "docs" else None
        return hwm.load("blocks/tower-3"), Settings(predictor="sampled", environment=world)

    return made


def test_the_arm_follows_commands_and_time_passes_in_ticks(make):
    with open_arena(*make()) as (layout, arena, _):
        port = arena.port()
        goal = port.sense().joints + 0.02
        senses = [port.step(hwm.Command(goal, 0.05)) for _ in range(10)]
        assert [each.time for each in senses] == pytest.approx(port.tick * np.arange(1, 11))
        assert senses[-1].joints == pytest.approx(goal, abs=1e-3) and senses[-1].opening == pytest.approx(
            0.05, abs=1e-3
        )
        assert not layout.scene.robot.gripper.holds(senses[-1].finger_force) and not hasattr(port, "truth")


def test_the_pictures_show_the_true_state(make):
    with open_arena(*make()) as (layout, arena, _):
        scene, port = layout.scene, arena.port()
        belief = DepthPerception().update(scene, port.observe(), first_belief(scene, port.sense()))
        assert all(
            belief.poses[name].distance(arena.world.truth().poses[name]) < 0.002 for name in scene.movable
        )


def test_doing_nothing_fails_and_the_agent_succeeds(make):
    with open_arena(*make()) as (_, arena, _):
        assert not arena.verdict().success
    first, second = (run_episode(*make()) for _ in range(2))
    assert first.success and all(attempt.ok for attempt in first.journal.attempts)
    assert np.array_equal(first.trace.commands, second.trace.commands)


def test_the_world_in_the_docs_leaves_a_whole_folder_that_is_not_for_replay(doc_example):
    result = doc_example("your-own-environment.md")["result"]
    assert result.success and result.settings["environment"] == "custom:Kinematic"
    assert np.ptp(result.trajectory["object_poses"][:, :, 2], axis=0).max() > 0.08
    assert (result.save("run") / "report.html").is_file()
    with pytest.raises(hwm.InputError, match="another world"):
        replay(result.folder)


def test_a_worlds_own_verdict_overrules_the_judge_and_it_may_end_the_episode(kinematic):
    class Strict(kinematic):
        def verdict(self):
            return False

    class Brief(kinematic):
        over = property(lambda self: self.time > 1)

    strict, brief = (hwm.run("blocks/tower-3", predictor="sampled", environment=w()) for w in (Strict, Brief))
    assert strict.q_score == 1 and not strict.success and "own verdict" in strict.failure["message"]
    assert brief.failure["kind"] == "ended" and brief.timing["simulated_s"] < 1.1


def test_a_policy_can_take_the_controllers_place_in_a_users_world(kinematic):
    pytest.importorskip("gymnasium")
    env = hwm.make_env("blocks/tower-3", predictor="sampled", environment=kinematic())
    (seen, _), over = env.reset(seed=0), False
    while not over:
        seen, reward, over, _, _ = env.step((seen["waypoint"] - seen["joints"]) / 0.05 / env.max_velocity)
    env.close()
    assert reward == 1


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"tick": 0.03}, "whole fraction"),
        ({"sense": lambda self: None}, "hwm.Senses with 7 joints"),
        ({"truth": lambda self: hwm.WorldState(self.joints, 0.0, {})}, "no pose of a"),
    ],
)
def test_a_faulty_world_is_told_what_is_wrong(kinematic, members, cause):
    with pytest.raises(hwm.InputError, match=cause):
        hwm.run("blocks/tower-3", environment=type("Faulty", (kinematic,), members)())


def test_a_world_with_its_own_scene_must_have_the_tasks_bodies(kinematic, tabletop):
    world = kinematic()
    world.scene, start = tabletop(a=("box", (0.04,) * 3, (0.5, 0, 0.02)))
    world.reset(world.scene, start)
    with pytest.raises(hwm.InputError, match="no body 'b'"):
        hwm.run("blocks/tower-3", environment=world)


def test_geometry_is_asked_of_the_belief(kinematic, tabletop):
    """The scene has every block twice too large, and perception knows better."""
    task = hwm.load("blocks/tower-3")
    places = {name: (0.5, y, 0.02) for name, y in zip("abc", (-0.2, 0, 0.2), strict=True)}
    true, start = tabletop(**{name: ("box", (0.04,) * 3, place) for name, place in places.items()})
    shapes = {name: true.bodies[name].shape for name in places}
    wrong, _ = tabletop(**{name: ("box", (0.09,) * 3, place) for name, place in places.items()})

    class Knowing(DepthPerception):
        def update(self, scene, observation, expected):
            return super().update(scene, observation, replace(expected, shapes=shapes))

    class Honest(kinematic):
        def truth(self):
            return replace(super().truth(), shapes=shapes)

    world = Honest()
    world.reset(true, start)
    world.scene = wrong
    result = hwm.run(task, environment=world, perception=Knowing())
    assert result.success and result.steps[0]["moves"][0].startswith("grasp")
    assert max(body["position"][2] for body in result.objects.values()) == pytest.approx(0.1, abs=0.004)
