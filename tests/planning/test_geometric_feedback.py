import numpy as np
import pytest

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.planning.feedback import Blockage, Feedback
from hwm.skills.library import Skills
from hwm.tasks.problem import load_problem

ITEM = """
[objects.a]
size = [0.04, 0.04, 0.04]
position = [0.5, 0.25]
"""
DOCK = "[objects.goal]\nsize = [0.06, 0.06, 0.002]\nposition = [{x}, -0.2]\n"
ROOF = '[objects.roof]\nshape = "box"\nsize = [0.2, 0.2, 0.02]\nposition = [0.5, -0.2, 0.07]\nfixed = true\n'
ZONE = "[[keep_out]]\nposition = [0.5, -0.2, 0.1]\nsize = [0.15, 0.15, 0.2]\n"


def deliver(own_problem, scene):
    init = "(hand-empty) (on-table a) (clear goal)"
    return own_problem("nonmonotonic", "a - target goal - dock", init, "(on a goal)", ITEM + scene)


@pytest.mark.parametrize(
    ("scene", "kind", "named"),
    [
        (DOCK.format(x=0.92).replace("-0.2", "-0.6"), "unreachable", "goal"),
        (DOCK.format(x=0.5) + ROOF, "collision", "roof"),
        (DOCK.format(x=0.5) + ZONE, "guardrail", "goal"),
    ],
)
def test_an_impossible_task_is_explained_and_nothing_moves(own_problem, scene, kind, named):
    episode = run_episode(deliver(own_problem, scene), Settings(invention=False))
    assert (episode.exit_code, episode.failure.kind) == (3, kind)
    assert named in episode.failure.objects and "(place a goal)" in episode.failure.message
    assert np.ptp(episode.trace.joints, axis=0).max() < 1e-3
    assert episode.final.poses["a"].distance(episode.layout.start.poses["a"]) < 1e-3


def test_blockers_are_moved_by_the_domains_actions_and_put_back(tmp_path):
    # As long as the target, so that no slanted grasp gets at its ends.
    scene, bundled = tmp_path / "scene.toml", load_problem("nonmonotonic/targets-1").files["scene"]
    scene.write_text(
        bundled.read_text()
        + "[types.blocker]\nsize = [0.13, 0.035, 0.11]\n[types.stand]\nsize = [0.15, 0.065, 0.002]\n"
    )
    problem = load_problem("nonmonotonic/targets-1", scene=scene)
    episode = run_episode(problem, Settings())
    assert episode.success and episode.blockages[0].cause == "no-grasp"
    for blocker in episode.blockages[0].blockers:
        steps = [action.name for action in episode.journal.plan if action.args[0] == blocker]
        assert steps[0] == "take" and steps[-1] == "place"
    # The contact network sees the blockers, and may get past them unchecked.
    assert not run_episode(problem, Settings(predictor="sampled", geometric_feedback=False)).success


def test_a_taken_pad_is_cleared_though_the_domain_thinks_it_free(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        """(define (domain shunt) (:types item place) (:predicates (at ?i - item ?p - place))
        (:action move :parameters (?i - item ?from ?to - place) :precondition (at ?i ?from)
         :effect (and (not (at ?i ?from)) (at ?i ?to))))"""
    )
    (tmp_path / "p.pddl").write_text(
        """(define (problem p) (:domain shunt) (:objects a b - item left right spare - place)
        (:init (at a left) (at b right)) (:goal (and (at a right) (at b left))))"""
    )
    (tmp_path / "binding.toml").write_text(
        '[predicates]\n"(at ?i ?p)" = "on ?i ?p"\n[types.place]\nshape = "pad"\nsize = [0.06, 0.06, 0.002]'
    )
    episode = run_episode(load_problem(tmp_path / "domain.pddl", tmp_path / "p.pddl"), Settings())
    assert episode.success and episode.blockages[0].cause == "no-room"
    assert [action.args[2] for action in episode.journal.plan].count("spare") == 1


def test_guardrails_are_kept_on_the_way(own_problem):
    rails = '[guardrails]\ntool_speed = 0.4\nupright = ["a"]\nmax_tilt = 0.1\n'
    zone = "[[keep_out]]\nposition = [0.6, 0.02, 0.2]\nsize = [0.4, 0.06, 0.4]\n"
    episode = run_episode(deliver(own_problem, DOCK.format(x=0.5) + rails + zone), Settings())
    assert episode.success and not episode.breaches
    tools = episode.layout.scene.robot.tools(np.array(episode.trace.joints))[:, :3, 3]
    assert np.linalg.norm(np.diff(tools, axis=0), axis=1).max() / 0.05 < 0.4
    assert not (np.abs(tools - (0.6, 0.02, 0.2)) < (0.2, 0.03, 0.2)).all(axis=1).any()


def test_a_thing_is_set_down_and_taken_anew_if_its_only_grasp_does_not_fit_the_drawer():
    episode = run_episode(load_problem("household/drawer-bowl"), Settings(), execute=False)
    scene, entry = (
        episode.layout.scene,
        next(e for e in episode.agenda if e.subgoal.moves[0].relation == "in"),
    )
    (move,), state = entry.subgoal.moves, entry.motion_plans[0].end
    blockage = Blockage(2, entry.subgoal, move, "collision", (move.target,), {}, state)
    (ban,) = Feedback(episode.problem.binding, scene, Skills()).obstructions(blockage, state, state)
    assert ban.blocked == {entry.subgoal.action}
    assert [str(action) for action in ban.cleared_by] == [f"(put-down {move.subject})"]


def own_task(folder, predicates, actions, task, binding):
    (folder / "domain.pddl").write_text(f"(define (domain own) (:predicates {predicates}) {actions})")
    (folder / "p.pddl").write_text(f"(define (problem p) (:domain own) {task})")
    (folder / "binding.toml").write_text(binding)
    return load_problem(folder / "domain.pddl", folder / "p.pddl")


def test_a_pad_out_of_reach_is_noticed_though_its_load_is_hidden(tmp_path):
    problem = own_task(
        tmp_path,
        "(stored) (ajar) (served)",
        "(:action pull :effect (ajar)) (:action serve :precondition (ajar) :effect (and (served) (not (stored))))",
        "(:objects jar chest mat) (:init (stored)) (:goal (served))",
        '[predicates]\n"(stored)" = "in jar chest"\n"(ajar)" = "open chest"\n"(served)" = "on jar mat"',
    )
    (tmp_path / "p.toml").write_text("[objects.mat]\nposition = [0.9, 0.6]")
    episode = run_episode(load_problem(problem.files["domain"], problem.files["problem"]), Settings())
    assert (episode.exit_code, episode.failure.kind) == (
        3,
        "unreachable",
    ) and "mat" in episode.failure.objects


def test_a_bowl_of_no_given_size_can_be_filled_and_then_carried(tmp_path):
    problem = own_task(
        tmp_path,
        "(loose ?x) (inside ?x) (served)",
        """(:action add :parameters (?x) :precondition (and (loose ?x) (not (served)))
             :effect (and (inside ?x) (not (loose ?x))))
           (:action serve :effect (served))""",
        "(:objects a b dish mat) (:init (loose a) (loose b)) (:goal (and (inside a) (inside b) (served)))",
        '[predicates]\n"(loose ?x)" = "on ?x table"\n"(inside ?x)" = "in ?x dish"\n"(served)" = "on dish mat"',
    )
    episode = run_episode(problem, Settings())
    assert episode.success, episode.failure
