"""What every bundled skill must do. A new one needs a line in `EXAMPLES`."""

import ast
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.skills.library import BUNDLED, Skills
from hwm.skills.skill import Change
from hwm.tasks.problem import load_problem
from hwm.world.relations import Fact

EXAMPLES = {
    "grasp": "workbench/lamp",
    "place": "workbench/lamp",
    "push": "sorting/mixed-3",
    "open": "workbench/lamp",
    "close": "workbench/lamp",
    "press": "workbench/lamp",
    "drag": "tools/fetch",
    "pour": "tools/pour",
}


@cache
def executed(name):
    return run_episode(load_problem(name), Settings(predictor="sampled"))


@pytest.fixture(params=BUNDLED, ids=lambda skill: skill.name)
def use(request):
    """A skill, an episode that needs it, and its first attempt there."""
    skill, episode = request.param, executed(EXAMPLES[request.param.name])
    efforts = ((a, e) for a in episode.journal.attempts for e in a.efforts)
    return skill, episode, *next(pair for pair in efforts if pair[1].motion_plan.move.kind == skill.name)


def test_it_works_at_the_first_try_and_the_judge_sees_it(use):
    skill, episode, attempt, effort = use
    scene, move = episode.layout.scene, effort.motion_plan.move
    assert episode.success and attempt.ok and effort.trouble is None
    history = episode.trace.states(scene, 0)[: round(effort.arrivals[-1] / 0.05) + 1]
    assert skill.witnessed(scene, history, move) and history[-1].held == move.held_after
    assert move.effects or not skill.witnessed(scene, history[:2], move)


def test_its_keyframes_say_what_they_mean(use):
    _, episode, _, effort = use
    scene, move = episode.layout.scene, effort.motion_plan.move
    keyframes = [segment.keyframe for segment in effort.motion_plan.segments]
    assert [keyframe.motion == "free" for keyframe in keyframes] == [True] + [False] * (len(keyframes) - 1)
    assert keyframes[-1].squeezes == (move.held_after is not None)
    for keyframe in keyframes:
        assert keyframe.label and keyframe.force > 0 and keyframe.motion is not None
        assert keyframe.attached in (None, *scene.movable) and (keyframe.carries or not keyframe.attached)
        assert {*keyframe.touches, *keyframe.load_touches} <= scene.bodies.keys()


def test_it_forecasts_its_own_effects(use):
    skill, episode, _, effort = use
    scene, move, end = episode.layout.scene, effort.motion_plan.move, effort.motion_plan.end
    assert all(episode.problem.binding.holds(scene, end, fact) for fact in move.effects)
    assert skill.fault(scene, end, move) is None and end.held == move.held_after


def test_it_keeps_no_state_and_claims_nothing_foreign(use):
    skill, episode, _, effort = use
    scene, move = episode.layout.scene, effort.motion_plan.move
    state = effort.motion_plan.segments[0].state
    first, second = (
        [k.gripper.matrix for way in skill.sample(scene, state, move) for k in getattr(way, "keyframes", way)]
        for _ in range(2)
    )
    assert first and np.array_equal(first, second) and not vars(skill)
    foreign = Fact("admires", (move.subject,))
    assert skill.claim(scene, foreign, Change(frozenset([foreign]))) is None
    assert (
        Skills().of(move) is skill and (Path(hwm.__file__).parent / "skills" / f"{skill.name}.py").is_file()
    )


def test_nothing_outside_the_skills_asks_what_kind_a_move_is():
    package = Path(hwm.__file__).parent
    asking = [
        f"{file.relative_to(package)}:{node.lineno}"
        for file in package.rglob("*.py")
        if file.parent.name != "skills"
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Compare)
        and any(isinstance(part, ast.Attribute) and part.attr == "kind" for part in ast.walk(node))
        and any(isinstance(part, ast.Constant) and part.value in EXAMPLES for part in ast.walk(node))
    ]
    assert not asking


def test_a_move_made_by_hand_still_knows_its_outcome():
    assert str(hwm.Move("grasp", "a").outcome) == "holding a"
    assert str(hwm.Move("place", "a", "b", "in").outcome) == "in a b"
    assert str(hwm.Move("close", "d").outcome) == "closed d" and hwm.Move("press", "k").outcome is None
