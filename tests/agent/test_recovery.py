import math
from dataclasses import replace

import numpy as np
import pytest

from hwm.agent.agent import Agent
from hwm.agent.journal import Journal
from hwm.agent.restoring import Restorer
from hwm.agent.slow import default_utility
from hwm.data.procedural.workshop import Workshop
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.parts import build_parts
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.geometry.pose import Pose, rotation_about
from hwm.lab.procedural import households
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.problem import load_problem
from hwm.world.relations import Fact
from hwm.world.scene import Belief


@pytest.mark.parametrize("kind", ["drop", "shove", "undo", "topple"])
def test_each_disturbance_strikes_and_only_a_closed_loop_survives_it(kind):
    problem, settings = (
        load_problem("blocks/tower-4"),
        Settings(seed=100, predictor="learned", disturb=(kind,)),
    )
    episode = run_episode(problem, settings)
    assert episode.success, episode.failure
    assert [strike.kind for strike in episode.strikes] == [kind]
    assert not run_episode(problem, replace(settings, open_loop=True)).success


def test_a_dropped_disc_is_restored_before_planning_goes_on():
    episode = run_episode(load_problem("hanoi/discs-3"), Settings(seed=100, disturb=("drop",)))
    assert episode.success and episode.journal.replans[0].kind == "restore"
    assert any(attempt.subgoal.action is None for attempt in episode.journal.attempts)


def meddled(name, places):
    """Runs a task in which, once the plan is made, things turn out to be at `places(start)`."""
    problem, settings, journal = load_problem(name), Settings(seed=100), Journal()
    with open_arena(problem, settings) as (layout, arena, rng), BulletTwin(layout.scene) as twin:
        agent = Agent(
            problem.binding,
            layout.scene,
            arena.port(),
            twin,
            build_parts(settings, layout.scene, None, rng)[0],
            rng,
            journal,
        )
        agent.prepare()
        stage, error = arena.world.stage, None
        for body, pose in places(layout.start.poses).items():
            stage.engine.resetBasePositionAndOrientation(stage.ids[body], pose.position, pose.quaternion)
        try:
            agent.run()
        except HwmError as raised:
            error = raised
        return arena.verdict(), error, journal


def test_what_has_left_the_table_unseen_is_named_and_the_rest_is_done():
    verdict, error, _ = meddled("blocks/tower-4", lambda start: {"d": Pose.at((0.5, 0.8, 0.0))})
    assert error.kind == "lost" and error.objects == ("d",) and "d cannot be found" in error.message
    assert not verdict.success and verdict.objections == ("d has left the table",)
    assert error.message.startswith("The rest of the goal was done")


def test_with_all_out_of_reach_it_does_not_claim_to_have_done_the_rest():
    far = {name: Pose.at((1.0, y, 0.02)) for name, y in zip("abc", (-0.3, 0.0, 0.3), strict=True)}
    _, error, _ = meddled("blocks/tower-3", lambda start: far)
    assert error.kind == "lost" and error.message.startswith("No step could be done")


def test_blocks_that_lean_on_each_other_are_sorted_out():
    leaning = Pose.of((-0.039, 0, 0.009), rotation_about((0, -0.6, 0)))
    verdict, error, journal = meddled("blocks/tower-3", lambda start: {"c": start["b"] @ leaning})
    assert verdict.success and error is None, error
    assert len(journal.attempts) >= 4


def test_a_disc_on_its_edge_is_tipped_over():
    on_edge = Pose.of((0.5, 0.0, 0.0155), rotation_about((np.pi / 2, 0, 0)))
    verdict, error, journal = meddled("hanoi/discs-3", lambda start: {"d1": on_edge})
    assert verdict.success, error
    assert "(restore on d1 table)" in [str(attempt.subgoal) for attempt in journal.attempts]


def test_a_hopeless_step_ends_with_a_reason(own_problem):
    init = "(hand-empty) (on-table a) (clear a) (on-table b) (clear b)"
    episode = run_episode(
        own_problem("blocks", "a b - block", init, "(on a b)", "[objects.a]\nmass = 15\nknown = false"),
        Settings(),
    )
    assert (episode.exit_code, episode.failure.kind, episode.failure.objects) == (1, "failed", ("a",))


def test_another_utility_gives_another_agenda():
    problem = load_problem("household/tray")
    usual = run_episode(problem, Settings(seed=100))
    dawdling = run_episode(problem, Settings(seed=100, utility=lambda future: future.seconds))
    assert usual.success and dawdling.success and usual.journal.rewrites + dawdling.journal.rewrites
    assert dawdling.timing["simulated_s"] > usual.timing["simulated_s"] + 0.3


def test_noise_does_not_add_up():
    episode = run_episode(
        load_problem("blocks/tower-6"),
        Settings(seed=100, predictor="learned", depth_noise=0.003, action_noise=0.01),
    )
    assert episode.success
    tower = sorted(
        (episode.final.poses[name].position for name in episode.layout.scene.movable), key=lambda p: p[2]
    )
    assert np.linalg.norm(np.diff(tower, axis=0)[:, :2], axis=1).max() < 0.008


def test_an_accident_that_no_action_undoes_is_undone_by_a_restoring_move():
    """This domain picks stones up only from the table."""
    verdict, error, journal = meddled(
        "masonry/bridge", lambda start: {"deck": start["b1"].shifted((0, 0, 0.026))}
    )
    assert verdict.success, error
    assert "no plan leads on" in journal.replans[0].reason
    assert (
        str(next(a.subgoal for a in journal.attempts if a.subgoal.action is None))
        == "(restore on deck table)"
    )


def test_a_ring_that_has_left_its_peg_is_put_back_though_it_is_still_wider_than_another():
    problem, settings = load_problem("rings/rings-3"), Settings(seed=100)
    with open_arena(problem, settings) as (layout, _, _):
        start = layout.start
    poses = {**start.poses, "r1": start.poses["r2"], "r2": Pose.at((0.4, -0.3, 0.009))}
    belief = Belief(start.joints, start.opening, poses, start.travel)
    (first, *_) = Restorer(problem.binding, layout.scene, Skills()).subgoals(belief)
    assert str(first) == "(restore around r2 left)"


@pytest.mark.parametrize(
    ("away", "first"), [(0.25, "(restore around r2 left)"), (0.07, "(restore on r1 table)")]
)
def test_rings_go_back_onto_their_peg_in_the_order_that_they_had(away, first):
    problem = load_problem("rings/rings-3")
    with open_arena(problem, Settings(seed=100)) as (layout, _, _):
        start = layout.start
    belief, restorer = (
        Belief(start.joints, start.opening, start.poses, start.travel),
        Restorer(problem.binding, layout.scene, Skills()),
    )
    restorer.note(problem.task.init, belief)
    x, y, _ = start.poses["left"].position
    poses = {**start.poses, "r1": Pose.at((x - away, y, 0.0086)), "r2": Pose.at((0.4, -0.45, 0.0085))}
    subgoals = [str(each) for each in restorer.subgoals(replace(belief, poses=poses))]
    assert subgoals[0] == first and "(restore around r1 left)" not in subgoals


def test_what_was_built_on_a_misplaced_base_is_taken_off_it():
    problem = load_problem("blocks/tower-3")
    with open_arena(problem, Settings(seed=100)) as (layout, _, _):
        start = layout.start
    rise = (0, 0, layout.scene.bodies["a"].shape.size[2])
    poses = {**start.poses, "c": start.poses["b"].shifted(rise)}
    belief = Belief(start.joints, start.opening, poses, start.travel)
    wanted = frozenset({("ontable", "a"), ("on", "b", "a"), ("on", "c", "b")})
    subgoals = Restorer(problem.binding, layout.scene, Skills()).back_to(wanted, belief)
    assert [str(each) for each in subgoals] == ["(restore on c table)"]


def test_the_slow_loop_takes_no_order_that_shuts_a_later_step_out():
    def lid_first(future):
        return float(any(action.name == "cover" for action in future.actions))

    episode = run_episode(load_problem("crockery/stew"), Settings(seed=8003, utility=lid_first))
    names = [attempt.subgoal.action.name for attempt in episode.journal.attempts]
    assert episode.success and "add" not in names[names.index("cover") :]


def test_nothing_is_built_on_what_has_left_its_place_during_the_step():
    # A utility of one's own has the slow loop choose the order, in which the foot is the thing that is undone.
    settings = Settings(seed=8000, disturb=("undo",), utility=lambda future: default_utility(future))
    episode = run_episode(load_problem("workbench/lamp"), settings)
    places = [
        effort.motion_plan.move.target
        for attempt in episode.journal.attempts
        for effort in attempt.efforts
        if effort.motion_plan.move.releases and effort.motion_plan.move.subject == "stem"
    ]
    assert episode.strikes[0].objects == ("foot",) and episode.success and places.count("foot") == 1
    assert [str(each.subgoal) for each in episode.journal.attempts if not each.ok] == ["(fit stem foot)"]


@pytest.mark.filterwarnings("ignore:.*out of the robot's reach")
def test_a_dropped_cup_is_stood_up_before_what_it_spilt_goes_back_in():
    episode = run_episode(load_problem("tools/fetch-and-pour"), Settings(seed=8005, disturb=("drop",)))
    first = next(attempt.subgoal for attempt in episode.journal.attempts if attempt.subgoal.action is None)
    assert episode.success and "upright cup" in str(first.moves[-1])


@pytest.mark.filterwarnings("ignore:.*out of the robot's reach")
def test_beads_that_jam_in_a_cup_are_shaken_out():
    assert run_episode(load_problem("tools/fetch-and-pour"), Settings(seed=8001)).success


def test_what_has_come_to_lie_on_a_thing_in_a_bin_is_taken_off_it(tmp_path):
    shop = Workshop(households.DOMAIN, households.BINDING)
    shop.add("bin", "vessel", shape="bin", size=[0.2, 0.26, 0.08])
    for name in "ab":
        shop.add(name, "thing", size=[0.04, 0.04, 0.02])
        shop.init += [f"(in {name} bin)", f"(clear {name})"]
    shop.goal += ["(down a)"]
    shop.write(tmp_path, "own")
    problem = load_problem(tmp_path / "domain.pddl", tmp_path / "own.pddl")
    with open_arena(problem, Settings(seed=100)) as (layout, _, _):
        start = layout.start
    poses = {**start.poses, "b": start.poses["a"].shifted((0, 0, 0.02))}
    belief = Belief(start.joints, start.opening, poses, start.travel)
    subgoals = Restorer(problem.binding, layout.scene, Skills()).back_to(problem.task.init, belief)
    assert [str(each) for each in subgoals] == ["(restore on b table)"]


def test_a_pier_that_has_landed_on_its_side_is_turned_back():
    problem = load_problem("masonry/bridge")
    with open_arena(problem, Settings(seed=9000)) as (layout, _, _):
        start, size = layout.start, layout.scene.bodies["b1"].shape.size
    restorer = Restorer(problem.binding, layout.scene, Skills())
    standing = Belief(start.joints, start.opening, start.poses, start.travel)
    restorer.note(problem.task.init, standing)
    on_its_side = (start.poses["b1"] @ Pose.from_angles((0, 0, 0), math.pi / 2, 0, 0)).shifted(
        (0, 0, (size[1] - size[2]) / 2)
    )
    (first, *_) = restorer.back_to(
        problem.task.init, replace(standing, poses={**start.poses, "b1": on_its_side})
    )
    assert Fact("lying", ("b1",), negated=True) in first.facts


@pytest.mark.parametrize(("is_under_way", "end"), [(False, "closed"), (True, "open")])
def test_a_drawer_that_was_only_knocked_ajar_is_shut_again(is_under_way, end):
    problem = load_problem("household/drawer-bowl")
    with open_arena(problem, Settings()) as (layout, *_):
        scene, start = layout.scene, layout.start
    shut = Belief(start.joints, start.opening, start.poses, dict.fromkeys(scene.jointed, 0.0))
    restorer = Restorer(problem.binding, scene, Skills())
    restorer.note(problem.binding.task.init, shut)
    (drawer,) = scene.jointed
    first, _ = restorer.subgoals(replace(shut, travel={drawer: 0.3}), under_way=[drawer] * is_under_way)
    assert first.facts == {Fact(end, (drawer,))}
