import re
from pathlib import Path

import numpy as np
import pytest

from hwm.api.loading import Task
from hwm.files.bundled import bundled_folder
from hwm.geometry import catalog
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.tasks.problem import load_problem
from hwm.world.scene import TABLE, Body, Guardrails, Scene, WorldState


@pytest.fixture
def tabletop():
    """Builds a scene and its state from `name=(shape, size, position or pose)`."""

    def build(guardrails=None, travel=None, obstacles=(), **things):
        robot = load_robot()
        bodies = {TABLE: Body(TABLE, catalog.box(np.array([1.15, 1.4, 0.04])), fixed=True)}
        poses = {TABLE: Pose.at((0.375, 0, -0.02))}
        for name, (kind, size, place) in things.items():
            shape = catalog.SHAPES[kind](np.array(size, dtype=float))
            bodies[name] = Body(name, shape, fixed=shape.fixed or name == "wall", obstacle=name in obstacles)
            poses[name] = place if isinstance(place, Pose) else Pose.at(place)
        fixtures = {name: poses[name] for name, body in bodies.items() if body.fixed}
        scene = Scene(robot, bodies, fixtures, guardrails or Guardrails())
        shares = {name: (travel or {}).get(name, 0.0) for name in scene.jointed}
        return scene, WorldState(robot.home.copy(), robot.max_opening, poses, shares)

    return build


@pytest.fixture
def own_problem(tmp_path):
    """Loads a problem and a scene, given as text, of a bundled domain."""

    def load(domain, objects, init, goal, scene=""):
        problem = tmp_path / "own.pddl"
        problem.write_text(
            f"(define (problem own) (:domain {domain}) (:objects {objects}) (:init {init}) (:goal (and {goal})))"
        )
        problem.with_suffix(".toml").write_text(scene)
        return Task.of(load_problem(bundled_folder("domains") / domain / "domain.pddl", problem))

    return load


@pytest.fixture
def doc_example(tmp_path, monkeypatch):
    """Writes a docs page's files, each marked by a comment with its name, runs its example, and gives its names."""

    def run(page):
        text, names = (Path(__file__).parents[1] / "docs" / page).read_text(), {}
        blocks = dict(re.findall(r"<!-- ([\w.]+) -->\n```\w+\n(.*?)```", text, re.DOTALL))
        for name, content in blocks.items():
            (tmp_path / name).write_text(content)
        monkeypatch.chdir(tmp_path)
        exec(blocks["example"], names)
        return names

    return run
