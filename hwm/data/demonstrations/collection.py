"""Recording demonstrations, in parallel and resumably."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from hwm.data import fingerprint
from hwm.data.demonstrations.curriculum import practice_scene
from hwm.data.demonstrations.demonstrator import Demonstrator
from hwm.data.demonstrations.lexicon import lexicon_of
from hwm.data.shards import Shards
from hwm.errors import HwmError, InputError
from hwm.files.hdf5 import numbered
from hwm.keyframes.annotation import StillStep, atom_lines, episode_texts
from hwm.keyframes.dataset import Record, Recording, open_dataset, start_file, write_episode
from hwm.keyframes.sampler import Sampler, samplers
from hwm.keyframes.traces import read_episodes, read_lexicon
from hwm.planning.agenda import hints_of, moves_of
from hwm.planning.deliberation import Deliberator
from hwm.robot.robot_file import load_robot
from hwm.skills.library import Skills
from hwm.symbolic.planner import Planner
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import Problem, load_problem
from hwm.workers.input_bundle import InputBundle, UnpackedInputs, pack
from hwm.world.scene import Scene

FIRST_SEED = 1_000_000
"""Far from the seeds of runs and benchmarks, so that those are never scenes that were trained on."""


@dataclass(frozen=True)
class EpisodeSource:
    """What is demonstrated: a problem, or with no domain, the procedural curriculum."""

    domain: str | None = None
    problem: str | None = None
    binding: str | None = None
    scene: str | None = None
    robot: str = "panda"
    images: bool = True

    def load(self) -> Problem | None:
        return (
            None
            if self.domain is None
            else load_problem(self.domain, self.problem, binding=self.binding, scene=self.scene)
        )

    def fingerprint(self) -> dict[str, str]:
        """Return the digests of the task's and the robot's files.

        Raises `InputError` for a file that is wrong.
        """
        problem, robot = self.load(), load_robot(self.robot)
        if robot.shared or robot.arms:
            hint = "What it learns with a Panda at a table serves this robot too. For whole episodes, add --format."
            raise InputError(
                f"The world model learns from one fixed arm, and {robot.name} is none.", hint=hint
            )
        task = {"problem": "curriculum"} if problem is None else fingerprint.of_problem(problem)
        return task | fingerprint.of_robot(self.robot)

    def input_bundle(self, *plain: str | None) -> InputBundle:
        """Bundle its files, and the `plain` ones, for a worker on another machine."""
        task = [name for name in (self.domain, self.problem) if name]
        return pack(task, self.binding, self.scene, self.robot, *plain)

    def with_inputs(self, inputs: UnpackedInputs) -> EpisodeSource:
        """Return the same source, with its paths pointing to a bundle's unpacked files."""
        names = (self.domain, self.problem, self.binding, self.scene)
        domain, problem, binding, scene = (inputs.path(name) for name in names)
        return EpisodeSource(domain, problem, binding, scene, inputs.path(self.robot), self.images)

    def __str__(self) -> str:
        names = [Path(file).name for file in (self.domain, self.problem, self.binding, self.scene) if file]
        return f"{' '.join(names) or 'curriculum'} with {Path(self.robot).stem}"


class Collection(Shards[Recording]):
    """A data set of the demonstrator's moves."""

    def __init__(self, source: EpisodeSource, out: Path, seeds: range) -> None:
        self._problem = problem = source.load()
        self._source, self._lexicon = source, None if problem is None else lexicon_of(problem)
        super().__init__(out, str(source), source.fingerprint(), seeds, start_file, open_dataset)

    def _input_bundle(self) -> InputBundle:
        return self._source.input_bundle()

    def _work(self, bundle: InputBundle) -> Callable[[int], Recording]:
        return partial(_demonstrate, self._source, bundle)

    def _write(self, file: h5py.File, seed: int, episode: Recording) -> None:
        write_episode(file, seed, episode.records, **episode.texts)

    def _moves(self, episode: Recording) -> int:
        return len(episode.records)

    def _annotate(self, file: h5py.File) -> None:
        if self._lexicon is not None and "signature" not in file.attrs:
            self._lexicon.write(file)

    def _contradicts(self, path: Path) -> bool:
        if self._problem is None:
            return False
        with open_dataset(path) as file:
            episodes = numbered(file["episodes"]).values()
            moves = (move for episode in episodes for move in numbered(episode).values())
            movable = {name for move in moves for name in str(move.attrs["object_names"]).splitlines()}
        if not movable <= self._problem.spec.entries.keys():
            return True
        task = self._problem.task
        traces = read_episodes(path, atoms=True, names=False) if read_lexicon(path) else []
        ends = [trace.states[-1] for trace in traces if trace.states]
        if any(trace.objects != task.objects for trace in traces):
            return True
        return bool(ends) and not any(map(task.satisfied, ends))


def _demonstrate(source: EpisodeSource, bundle: InputBundle, seed: int) -> Recording:
    source = source.with_inputs(bundle.unpack())
    problem, robot, rng = source.load(), load_robot(source.robot), np.random.default_rng(seed)
    layout = practice_scene(robot, rng) if problem is None else lay_out(problem, robot, rng)
    # Searched grasps follow no one rule from shape to shape, so they are taught only for a user's own shapes.
    skills = Skills()
    teachers = [Sampler(skills)] if problem is None else samplers(skills)
    with Demonstrator(layout, skills, teachers, rng, source.images) as demonstrator:
        if problem is None:
            return Recording(list(demonstrator.practise()))
        return _solve(problem, layout.scene, skills, demonstrator)


def _solve(problem: Problem, scene: Scene, skills: Skills, demonstrator: Demonstrator) -> Recording:
    task, binding = problem.task, problem.binding
    deliberator = Deliberator(binding, scene, skills, Planner(), demonstrator.refiner)
    agenda = deliberator.decide(task, task.init, demonstrator.belief).agenda
    actions = [str(entry.subgoal) for entry in agenda for _ in entry.subgoal.moves]
    shown = demonstrator.show(moves_of(agenda), hints_of(agenda), actions)
    records, still, state = list[Record](), list[StillStep](), task.init
    for step, subgoal in enumerate(entry.subgoal for entry in agenda):
        own, atoms = list(itertools.islice(shown, len(subgoal.moves))), {}
        if whole := len(own) == len(subgoal.moves):
            # Atoms with a physical meaning are read from the world. Only the others are taken on trust.
            expected = task.apply(state, subgoal.action) if subgoal.action else state
            before, state = state, binding.reconcile(scene, expected, demonstrator.belief)
            atoms = {"atoms_before": atom_lines(before), "atoms_after": atom_lines(state)}
        records += [replace(record, texts={**record.texts, "step": step, **atoms}) for record in own]
        if not whole:
            break
        if not own:
            still.append(StillStep(step, str(subgoal), **atoms))
    if actions and not records:
        raise HwmError(f"The demonstrator failed at {actions[0]}.", kind="demonstration")
    return Recording(records, episode_texts(task.objects, still))
