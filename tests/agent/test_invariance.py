"""The outcome depends neither on where the world's origin is, nor on what things are called."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hwm.api.sources import problem_from
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import Layout, lay_out

CASES = Path(__file__).parents[1] / "cases" / "placing"
FAR_AWAY = Pose.at((-2.3, 1.4, 0), 2.2)
SAME = 0.004  # [m]: the cameras' pixels and the solver's rounding fall differently.


def moved(layout, shift):
    scene = layout.scene
    zones = tuple(replace(zone, pose=shift @ zone.pose) for zone in scene.guardrails.keep_out)
    there = replace(
        scene,
        robot=scene.robot.moved(shift),
        fixtures={name: shift @ pose for name, pose in scene.fixtures.items()},
        guardrails=replace(scene.guardrails, keep_out=zones),
    )
    return Layout(
        there, replace(layout.start, poses={name: shift @ pose for name, pose in layout.start.poses.items()})
    )


def course(episode):
    """Each move, with what went wrong in it."""
    return [
        (str(e.motion_plan.move), e.trouble) for attempt in episode.journal.attempts for e in attempt.efforts
    ]


@pytest.mark.parametrize(
    ("task", "predictor"),
    [
        ("blocks/tower-3", "auto"),
        ("household/drawer", "sampled"),
        ("packing/items-3", "sampled"),
        ("workbench/lamp", "auto"),
    ],
)
def test_moving_and_turning_the_scene_with_the_robot_changes_nothing(task, predictor):
    problem, settings = problem_from(task), Settings(predictor=predictor)
    layout = lay_out(problem, load_robot(), np.random.default_rng(3))
    here, there = (run_episode(problem, settings, layout=each) for each in (layout, moved(layout, FAR_AWAY)))
    assert here.success and there.success and course(here) == course(there) and here.harm == there.harm
    for name in layout.scene.movable:
        assert (FAR_AWAY @ here.final.poses[name]).distance(there.final.poses[name]) < SAME


@pytest.mark.parametrize("case", ["stack-in-bin", "card-over-edge"])
def test_renaming_the_objects_changes_nothing(case, tmp_path):
    problem = problem_from(CASES / case / "domain.pddl", CASES / case / "problem.pddl")
    # The new names sort the other way round.
    names = {name: f"x{99 - rank}" for rank, name in enumerate(sorted(problem.task.objects))}

    def renamed(text):
        return re.sub(r'(?<![\w?"-])[\w-]+', lambda word: names.get(word[0], word[0]), text)

    for file in (CASES / case).iterdir():
        text = file.read_text()
        (tmp_path / file.name).write_text(renamed(text) if file.stem == "problem" else text)
    other = problem_from(tmp_path / "domain.pddl", tmp_path / "problem.pddl")
    assert set(other.task.objects) == set(names.values())
    layout = lay_out(problem, load_robot(), np.random.default_rng(3))

    def by_new_names(mapping):
        return {names.get(name, name): value for name, value in mapping.items()}

    bodies = {name: replace(body, name=name) for name, body in by_new_names(layout.scene.bodies).items()}
    scene = replace(layout.scene, bodies=bodies, fixtures=by_new_names(layout.scene.fixtures))
    first = run_episode(problem, Settings(), layout=layout)
    second = run_episode(
        other, Settings(), layout=Layout(scene, replace(layout.start, poses=by_new_names(layout.start.poses)))
    )
    assert first.success and second.success
    assert [(renamed(move), trouble) for move, trouble in course(first)] == course(second)
    for name in layout.scene.movable:
        assert first.final.poses[name].distance(second.final.poses[names[name]]) < SAME
