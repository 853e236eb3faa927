"""Recording trials: among procedural objects, or along the plan of a problem."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import h5py
import numpy as np
from numpy.random import Generator

from hwm.data.demonstrations.collection import EpisodeSource
from hwm.data.exploration.explorer import Explorer
from hwm.data.exploration.searches import Enough, SearchRecorder
from hwm.data.procedural.arrangements import KINDS, arrangement
from hwm.data.procedural.exercises import exercise
from hwm.data.procedural.things import TRAINED, huddle, unevenly_heavy
from hwm.data.shards import Shards
from hwm.errors import InputError, NoPlan
from hwm.imagination.particles import with_first_particles
from hwm.keyframes.contact.trials import Trial, open_trials, start_file, write_episode
from hwm.keyframes.sampler import samplers
from hwm.keyframes.stroke.lessons import Lesson, write_lessons
from hwm.planning.agenda import Agenda, hints_of, moves_of
from hwm.planning.deliberation import Deliberator
from hwm.planning.options import Options
from hwm.planning.refinement import Refiner
from hwm.robot.arm import Robot
from hwm.robot.robot_file import load_robot
from hwm.symbolic.planner import Planner
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import Problem
from hwm.workers.input_bundle import InputBundle
from hwm.world.scene import Belief

if TYPE_CHECKING:
    from hwm.keyframes.weights import Model

_UNKNOWN, _ARRANGED = 0.65, 0.08  # Shares of the procedural scenes: with unknown shapes, and with a task.
_EACH_MOVE = 4

Scenes: TypeAlias = Literal["usual", "arrangements", "exercises"]
"""What is explored if no problem is given: loose objects, tasks of each kind of goal, or tasks with no skill."""


class Found(NamedTuple):
    """What one episode has found."""

    trials: Sequence[Trial] = ()
    lessons: Sequence[Lesson] = ()


class Exploration(Shards[Found]):
    """A data set of trials: candidates for moves, each tried in physics, with what came of it.

    `model` is a weights file or "shipped", whose own candidates are then tried. Where a move has to be
    invented, the optimiser's searches are recorded too.
    """

    def __init__(
        self, source: EpisodeSource, model: str | None, out: Path, seeds: range, scenes: Scenes = "usual"
    ) -> None:
        fingerprint = source.fingerprint() | {"choice of scenes": scenes}
        _model(model)
        if model is not None:
            is_shipped = model == "shipped"
            fingerprint["model"] = (
                model if is_shipped else hashlib.sha256(Path(model).read_bytes()).hexdigest()[:16]
            )
        self._source, self._model, self._scenes = source, model, scenes
        by = f", tried by {Path(model).stem}" if model else ""
        title = f"{source}{f', {scenes}' * (scenes != 'usual')}{by}"
        super().__init__(out, title, fingerprint, seeds, start_file, open_trials)

    def _input_bundle(self) -> InputBundle:
        return self._source.input_bundle(None if self._model == "shipped" else self._model)

    def _work(self, bundle: InputBundle) -> Callable[[int], Found]:
        return partial(_explore, self._source, self._model, bundle, self._scenes)

    def _write(self, file: h5py.File, seed: int, episode: Found) -> None:
        write_lessons(write_episode(file, seed, episode.trials), episode.lessons)

    def _moves(self, episode: Found) -> int:
        return sum(trial.free for trial in episode.trials) + sum(len(each.made) for each in episode.lessons)


def _model(model: str | None) -> Model | None:
    if model is None:
        return None
    from hwm.keyframes.weights import load_model

    return load_model(None if model == "shipped" else model, "learned")


def _explore(
    source: EpisodeSource, model: str | None, bundle: InputBundle, scenes: Scenes, seed: int
) -> Found:
    inputs = bundle.unpack()
    source, model = source.with_inputs(inputs), inputs.path(model)
    problem, robot, rng = source.load(), load_robot(source.robot), np.random.default_rng(seed)
    kinds = sorted(KINDS.keys() - {"mesh"})  # Each of those would first have to be split into convex pieces.
    weights = _model(model)
    if scenes == "exercises":
        return _exercise(robot, rng, weights)
    if scenes == "arrangements":
        problem = arrangement(kinds[seed % len(kinds)], rng).load()
    elif problem is None and rng.random() < _ARRANGED:
        problem = arrangement(str(rng.choice(kinds)), rng).load()
    if problem is not None:
        return _along_the_plan(problem, robot, rng, weights)
    families = rng.choice(list(TRAINED), 3)
    bodies = [unevenly_heavy(f"thing{k}", TRAINED[family](rng), rng) for k, family in enumerate(families)]
    scene, start = huddle(robot, bodies, rng, (0.015, 0.1))
    with Explorer(
        scene, start, rng.random() < _UNKNOWN, rng, weights.predictors()[1] if weights else None
    ) as explorer:
        for name in scene.movable:
            explorer.pick_and_place(name)
        return Found(explorer.trials)


def _exercise(robot: Robot, rng: Generator, model: Model | None) -> Found:
    """Only the searches are recorded, whether or not they lead to a plan."""
    while True:
        problem = exercise(rng).load()
        with suppress(InputError):  # Its random places may overlap.
            layout = lay_out(problem, robot, rng)
            break
    with Explorer(layout.scene, layout.start, False, rng, None, problem.binding.relations) as explorer:
        recorder = SearchRecorder(model.strokes() if model else None, rng)
        with suppress(Enough, NoPlan):
            _planned(problem, explorer, recorder, with_first_particles(explorer.scene, explorer.belief, rng))
        return Found(lessons=recorder.lessons())


def _planned(
    problem: Problem, explorer: Explorer, recorder: SearchRecorder, belief: Belief
) -> tuple[Refiner, Agenda]:
    scene, skills = explorer.scene, explorer.skills
    checker, check_in, invention = explorer.checker, recorder.check_in, recorder.invention
    refiner = Refiner(
        scene, Options(scene, skills, checker, samplers(skills), check_in=check_in, invention=invention)
    )
    deliberator = Deliberator(problem.binding, scene, skills, Planner(), refiner)
    return refiner, deliberator.decide(problem.task, problem.task.init, belief).agenda


def _along_the_plan(problem: Problem, robot: Robot, rng: Generator, model: Model | None) -> Found:
    """Record trials along a problem's plan: each move is tried in several ways, and then made as planned.

    It ends at a move that fails, is invented, needs looks on the way, or needs something that was hidden at first.
    """
    layout = lay_out(problem, robot, rng)
    predictor, relations = model.predictors()[1] if model else None, problem.binding.relations
    with Explorer(layout.scene, layout.start, False, rng, predictor, relations) as explorer:
        scene, truth = explorer.scene, explorer.truth
        belief = with_first_particles(scene, explorer.belief, rng)
        recorder = SearchRecorder(model.strokes() if model else None, rng)
        try:
            refiner, agenda = _planned(problem, explorer, recorder, belief)
        except (Enough, NoPlan):
            if lessons := recorder.lessons():
                return Found(lessons=lessons)
            raise
        moves, hints, lessons = moves_of(agenda), hints_of(agenda), recorder.lessons()
        for index in range(next((k for k, move in enumerate(moves) if move.is_invented), len(moves))):
            if not (refined := refiner.refine(belief, moves[index:], 1, hints[index:]).motion_plans):
                break
            move, candidate = refined[0].move, refined[0].candidate
            if any(segment.keyframe.motion == "servo" for segment in refined[0].segments):
                break  # That needs looks, which trials do without.
            explorer.explore(truth, belief, move, explorer.variants(belief, move, [candidate]), _EACH_MOVE)
            if (
                not (results := explorer.explore(truth, belief, move, [candidate], 1))
                or results[0].slip is None
            ):
                break
            truth, belief = results[0].truth, replace(results[0].belief, contacts=None)
        return Found(explorer.trials, lessons)
