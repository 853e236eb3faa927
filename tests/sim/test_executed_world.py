from dataclasses import replace

import numpy as np
import pytest

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.robot.arm import hand_rotation
from hwm.sim.monitor import Monitor
from hwm.sim.simulator import Simulator
from hwm.skills.decomposition import subgoal_of
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.tasks.problem import load_problem
from hwm.world.protocols import SQUEEZE, Command
from hwm.world.scene import Guardrails, Zone

CUBE = (0.04, 0.04, 0.04)


def move(simulator, position, opening, ticks=20, watch=lambda: None, step=None):
    robot, start = simulator.scene.robot, simulator.sense().joints
    goal = next(robot.solutions(Pose.at(position) @ hand_rotation(0), start))
    for share in (1 - np.cos(np.linspace(0, np.pi, ticks))) / 2:
        (step or simulator.step)(Command(start + share * (goal - start), opening))
        watch()


@pytest.mark.parametrize(("friction", "lifted"), [(0.8, True), (0.0, False)])
def test_a_grasp_holds_by_friction_alone(tabletop, friction, lifted):
    scene, start = tabletop(a=("box", CUBE, (0.5, 0, 0.02)))
    scene = replace(scene, bodies={**scene.bodies, "a": replace(scene.bodies["a"], friction=friction)})
    with Simulator(scene, start, np.random.default_rng(0)) as simulator:
        for height, opening in ((0.1, 0.06), (0.025, 0.06), (0.025, SQUEEZE), (0.15, SQUEEZE)):
            move(simulator, (0.5, 0, height), opening)
        assert (simulator.truth().poses["a"].position[2] > 0.1) == lifted
        assert simulator.stage.engine.getNumConstraints() == 1  # The gear between the fingers.


def test_each_press_toggles_a_button(tabletop):
    scene, start = tabletop(knob=("button", (0.045, 0.045, 0.03), (0.5, 0, 0.015)))
    with Simulator(scene, start, np.random.default_rng(0)) as simulator:
        rests = []
        for _ in range(2):
            for height in (0.08, 0.024, 0.08):
                move(simulator, (0.5, 0, height), SQUEEZE)
            rests.append(simulator.true_travel("knob"))
        assert rests == pytest.approx([0.4, 0.0], abs=0.02) and simulator.presses["knob"] == 2


@pytest.mark.parametrize("rate", [20, 120])
def test_action_noise_displaces_each_joint_by_its_deviation_in_50_ms(tabletop, rate):
    scene, start = tabletop()
    with Simulator(scene, start, np.random.default_rng(0), control_hz=rate, action_noise=0.005) as simulator:
        joints = [simulator.step(Command(simulator.sense().joints, 0.08)).joints for _ in range(5 * rate)]
    assert np.diff(joints[rate // 20 - 1 :: rate // 20], axis=0).std() == pytest.approx(0.005, rel=0.15)


@pytest.mark.parametrize(
    ("kind", "rails", "goal"),
    [
        (None, Guardrails(), (0.5, -0.1, 0.2)),
        (
            "keep-out",
            Guardrails(keep_out=(Zone("zone", Pose.at((0.5, 0, 0.2)), np.full(3, 0.1)),)),
            (0.5, 0, 0.2),
        ),
        ("tool-speed", Guardrails(tool_speed=0.1), (0.5, -0.1, 0.2)),
        ("clearance", Guardrails(clearance=0.1), (0.5, 0.25, 0.12)),
        ("contact-force", Guardrails(contact_force=50), (0.5, -0.1, -0.01)),
    ],
)
def test_breaches_are_measured_in_the_simulator(tabletop, kind, rails, goal):
    scene, start = tabletop(rails, obstacles=["vase"], vase=("box", CUBE, (0.5, 0.3, 0.02)))
    with Simulator(scene, start, np.random.default_rng(0)) as simulator:
        monitor = Monitor(simulator)
        move(simulator, goal, 0.08, 30, monitor.watch)
    assert {breach.kind for breach in monitor.breaches} == {kind} - {None}


def test_the_judge_takes_nothing_on_the_agents_word():
    problem = load_problem("blocks/tower-3")
    with open_arena(problem, Settings()) as (layout, arena, _):
        state = problem.task.init
        for action in (("pick-up", "b"), ("stack", "b", "a"), ("pick-up", "c"), ("stack", "c", "b")):
            subgoal = subgoal_of(
                problem.binding, layout.scene, Skills(), state, Action(action[0], action[1:])
            )
            arena.begin(subgoal)
            arena.end(subgoal)
            state = problem.task.apply(state, subgoal.action)
        verdict = arena.verdict()
    assert problem.task.satisfied(state)
    assert not verdict.success and "(on b a) does not hold" in verdict.objections


def test_a_symbolic_effect_needs_its_press(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        "(define (domain bell) (:predicates (rung)) (:action ring :parameters (?b) :effect (rung)))"
    )
    (tmp_path / "p.pddl").write_text(
        "(define (problem p) (:domain bell) (:objects knob) (:init) (:goal (rung)))"
    )
    (tmp_path / "binding.toml").write_text('[actions]\n"(ring ?b)" = "press ?b"')
    problem = load_problem(tmp_path / "domain.pddl", tmp_path / "p.pddl")
    with open_arena(problem, Settings()) as (layout, arena, _):
        subgoal = subgoal_of(
            problem.binding, layout.scene, Skills(), problem.task.init, Action("ring", ("knob",))
        )
        x, y, _ = layout.start.poses["knob"].position
        for heights, rung in (((0.08,), False), ((0.024, 0.08), True)):
            arena.begin(subgoal)
            for height in heights:
                move(arena.world, (x, y, height), SQUEEZE, step=arena.step)
            arena.end(subgoal)
            assert (("rung",) in arena.judge.facts()) == rung
