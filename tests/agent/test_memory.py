import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hwm.agent.memory.patterns import motion_of, wary_ranking
from hwm.agent.memory.store import Memory, Pattern
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.tasks.problem import load_problem

FROZEN = Path(__file__).with_name("format1") / "memory.db"
WRITER = """
import sys
from hwm.agent.memory.store import Memory
memory = Memory(sys.argv[1])
episode = dict(task="t", signature="s", seed=0, success=True, failure=None, setting={}, plan=[], constraints=[])
for _ in range(int(sys.argv[2])):
    memory.add(episode, [dict(action="a", motion="m", thing="t", trouble=None, keyframes=[])] * 50)
    print(flush=True)
"""


def renamed(problem, folder, rng):
    names = {name: f"x{k}" for name, k in zip(problem.task.objects, rng.permutation(900) + 100, strict=False)}
    # An object's name may also be a type's, which follows a dash.
    word = re.compile(rf"(?<![\w-])(?<!- )({'|'.join(map(re.escape, names))})(?![\w-])")
    for kind, name in (("problem", "task.pddl"), ("scene", "task.toml")):
        (folder / name).write_text(word.sub(lambda found: names[found[0]], problem.files[kind].read_text()))
    return load_problem(problem.files["domain"], folder / "task.pddl")


@pytest.fixture
def memory(tmp_path):
    """Holds one episode of clutter/ring-4, in format 1."""
    return shutil.copyfile(FROZEN, tmp_path / "memory.db")


class NoPlanner:
    def solve(self, task, obstructions=()):
        raise AssertionError("the recalled plan should have done")


def test_a_plan_and_its_constraints_are_recalled_under_other_names(memory, tmp_path):
    problem = renamed(load_problem("clutter/ring-4"), tmp_path, np.random.default_rng(0))
    episode = run_episode(problem, Settings(seed=101, memory=memory, planner=NoPlanner()))
    assert episode.success and episode.recalled.constraints and not episode.blockages
    assert Memory(memory).tasks() == [{"task": "clutter/ring-4", "episodes": 2, "successes": 2}]


def test_what_is_recalled_is_checked_against_the_scene(memory, tmp_path):
    (tmp_path / "roomy.toml").write_text("")  # The same PDDL, with the posts far from the prize.
    problem = load_problem("clutter/ring-4", scene=tmp_path / "roomy.toml")
    episode = run_episode(problem, Settings(seed=100, memory=memory))
    assert episode.success and len(episode.journal.plan) == 2 and not episode.recalled.constraints


def test_a_motion_that_has_failed_is_tried_later():
    episode = run_episode(load_problem("blocks/tower-3"), Settings(predictor="sampled"), execute=False)
    scene, (grasp,), (place,) = episode.layout.scene, *(entry.motion_plans for entry in episode.agenda[:2])
    failing = Pattern(*motion_of(scene, grasp.move, grasp.candidate), 8, 8, ("slip",))
    ranking = wary_ranking(lambda: scene, lambda *_: 0.0, [failing])
    assert (
        ranking(None, grasp.move, grasp.candidate) > np.pi > ranking(None, place.move, place.candidate) == 0
    )


def test_parallel_and_killed_writers_leave_whole_episodes(tmp_path):
    file = tmp_path / "memory.db"
    victim, *writers = (
        subprocess.Popen([sys.executable, "-c", WRITER, file, str(count)], stdout=subprocess.PIPE)
        for count in (10**6, 15, 15, 15)
    )
    with victim:
        victim.stdout.readline()
        victim.kill()
    assert [(len(writer.communicate()[0]), writer.returncode) for writer in writers] == [(15, 0)] * 3
    episodes = Memory(file).export()["episodes"]
    assert len(episodes) > 45 and {len(episode["motions"]) for episode in episodes} == {50}


def test_foreign_and_later_files_are_refused_and_left_alone(memory, tmp_path):
    for file, statement, cause in (
        (memory, "PRAGMA user_version = 2", "later hwm"),
        (tmp_path / "other.db", "CREATE TABLE mine (x)", "not a memory"),
    ):
        sqlite3.connect(file, isolation_level=None).execute(statement).connection.close()
        before = file.read_bytes()
        with pytest.raises(InputError, match=cause):
            Memory(file)
        assert file.read_bytes() == before
