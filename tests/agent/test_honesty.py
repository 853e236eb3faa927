"""The keyframes carry the load, and the agent knows only what it senses."""

import copy
import pickle

import numpy as np
import torch

from hwm.agent.agent import Agent
from hwm.agent.journal import Journal
from hwm.episode.episode import open_arena, run_episode
from hwm.episode.parts import build_parts
from hwm.episode.settings import Settings
from hwm.keyframes.weights import load_model, save_model
from hwm.perception.clouds import clouds
from hwm.robot.gripper import FLIP
from hwm.sim.twin import BulletTwin
from hwm.skills.nudging import NUDGE
from hwm.tasks.problem import load_problem
from hwm.world.cameras import SPECTATOR
from hwm.world.protocols import Senses


def scrambled(tmp_path):
    network, generator = copy.deepcopy(load_model().network), torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        parameter.copy_(
            parameter.flatten()[torch.randperm(parameter.numel(), generator=generator)].view_as(parameter)
        )
    save_model(network, tmp_path / "scrambled.safetensors", {})
    return tmp_path / "scrambled.safetensors"


def test_scrambled_weights_fail_and_say_so(tmp_path):
    episode = run_episode(
        load_problem("blocks/tower-3"),
        Settings(predictor="learned", model=scrambled(tmp_path), invention=False),
    )
    assert not episode.success and episode.exit_code == 3
    assert "learned keyframes" in episode.failure.message


def test_auto_names_the_sampler_when_it_falls_back(tmp_path):
    episode = run_episode(load_problem("blocks/tower-3"), Settings(model=scrambled(tmp_path)))
    assert episode.success and {attempt.source for attempt in episode.journal.attempts} == {"sampled"}


def test_the_arm_goes_where_the_network_says():
    episode = run_episode(load_problem("blocks/tower-3"), Settings(predictor="learned"))
    assert episode.success
    robot = episode.layout.scene.robot
    for effort in (effort for attempt in episode.journal.attempts for effort in attempt.efforts):
        assert effort.motion_plan.candidate.source == "learned"
        for predicted, arrival in zip(effort.motion_plan.candidate.keyframes, effort.arrivals, strict=True):
            hand = robot.tool(episode.trace.joints[round(arrival / 0.05)])
            assert hand.distance(predicted.gripper) < NUDGE
            assert min(hand.angle(predicted.gripper), hand.angle(predicted.gripper @ FLIP)) < 0.05


def test_imagined_pictures_show_the_predicted_state():
    episode = run_episode(load_problem("blocks/tower-3"), Settings(predictor="learned"), execute=False)
    scene, segment = episode.layout.scene, episode.agenda[-1].motion_plans[-1].segments[-1]
    ((name, predicted),) = segment.keyframe.objects.items()
    assert predicted.distance(episode.layout.start.poses[name]) > 0.1
    with BulletTwin(scene) as twin:
        pictures = twin.picture(segment.state), twin.picture(episode.layout.start)
        observation = twin.observe(
            segment.state, Senses(0.0, segment.state.joints, segment.state.opening, 0, 0)
        )

    def shows_it(picture, position):
        x, y, z = SPECTATOR.pose.local(position)
        column, row = np.add(SPECTATOR.principal, SPECTATOR.focal * np.array([x, y]) / z).round().astype(int)
        pixel, color = picture[row, column].astype(float), np.array(scene.bodies[name].color)
        return pixel @ color / np.linalg.norm(pixel) / np.linalg.norm(color) > 0.999

    assert shows_it(pictures[0], predicted.position) and not shows_it(pictures[1], predicted.position)
    view = observation.views[0]
    points = clouds(view, view.masks, -1)[observation.names.index(name)][:, :3]
    assert np.abs(scene.bodies[name].shape.distance(predicted.local(points))[0]).max() < 0.002


class Tape:
    """Records what an environment answers, and then plays it back with no world behind it."""

    def __init__(self, port):
        self.port, self.tick, self.answers, self.commands = port, port.tick, [], []

    def ask(self, name, *arguments):
        if self.port is None:
            return pickle.loads(self.answers.pop(0))
        self.answers.append(pickle.dumps(getattr(self.port, name)(*arguments)))
        return pickle.loads(self.answers[-1])

    def step(self, command):
        self.commands.append((*command.joints, command.opening))
        return self.ask("step", command)

    def __getattr__(self, name):
        return lambda *arguments: self.ask(name, *arguments)


def test_the_agent_acts_the_same_on_a_recording_of_its_senses():
    problem, settings = load_problem("blocks/tower-3"), Settings(disturb=("shove",))

    def act(scene, tape):
        rng = np.random.default_rng(0)
        with BulletTwin(scene) as twin:
            agent = Agent(
                problem.binding, scene, tape, twin, build_parts(settings, scene, None, rng)[0], rng, Journal()
            )
            agent.prepare()
            agent.run()
        return tape.commands

    with open_arena(problem, settings) as (layout, arena, _):
        tape = Tape(arena.port())
        live = act(layout.scene, tape)
        assert arena.verdict().success and arena.strikes
    tape.port, tape.commands = None, []
    assert act(layout.scene, tape) == live
    assert not set(layout.scene.fixtures) & set(layout.scene.movable)
