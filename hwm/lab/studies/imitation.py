"""What guidance is worth to a policy: one network is cloned three times from the same demonstrations."""

from __future__ import annotations

import shutil
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from hwm.api.loading import load
from hwm.bench.episode_spec import EpisodeSpec
from hwm.bench.suites import case_of
from hwm.bench.tables import Record, markdown_table
from hwm.data.demonstrations.collection import FIRST_SEED
from hwm.data.export.export import Export
from hwm.episode.settings import Settings
from hwm.errors import NoPlan
from hwm.files.bundled import bundled_folder
from hwm.files.storage import replacing, write_file
from hwm.gym import manipulation_env
from hwm.lab.imitation import GIVEN, Policy, read_demonstrations, train
from hwm.lab.studies.harness import Study, rate

HEIGHTS, _DEMONSTRATIONS, _PIXELS, _STEPS = (2, 3, 4, 5), 30, 64, 8000
_LIMIT = 120  # Actions for each block of a tower; a demonstration takes about 40.


def run(study: Study) -> str:
    for height in HEIGHTS:
        spec = EpisodeSpec(
            case_of(*map(str, _write_task(study.out, height))), Settings(seed=FIRST_SEED + 1000 * height)
        )
        for seed, _ in Export(spec, "robomimic", _data(study.out, height), _DEMONSTRATIONS, _PIXELS).run(
            study.jobs
        ):
            print(f"demonstration of {height} blocks, seed {seed}", file=sys.stderr)
    rows, seeds = [], study.seeds(10)
    for given, trained in zip(GIVEN, study.each(partial(_train, study.out), GIVEN), strict=True):
        ends = study.each(
            partial(_play, study.out), [(given, height, seed) for height in HEIGHTS for seed in seeds]
        )
        won = np.reshape([end["success"] for end in ends], (len(HEIGHTS), -1)).tolist()
        rows.append(
            {
                "Given": given,
                "Training, minutes": f"{trained['seconds'] / 60:.1f}",
                **{f"{height} blocks": rate(own) for height, own in zip(HEIGHTS, won, strict=True)},
                "Goal atoms that hold": f"{np.mean([end['q_score'] for end in ends]):.0%}",
            }
        )
    return markdown_table(rows)


def _write_task(folder: Path, height: int) -> tuple[Path, Path]:
    names, problem = "abcde"[:height], folder / f"tower-{height}.pddl"
    init = " ".join(f"(on-table {name}) (clear {name})" for name in names)
    goal = " ".join(f"(on {upper} {lower})" for lower, upper in pairwise(names))
    objects = f"(:objects {' '.join(names)} - block)"
    write_file(
        problem,
        f"(define (problem tower) (:domain blocks) {objects} (:init (hand-empty) {init}) (:goal (and {goal})))",
    )
    for name in ("domain.pddl", "binding.toml"):
        shutil.copy(bundled_folder("domains") / "blocks" / name, folder)
    return folder / "domain.pddl", problem


def _data(folder: Path, height: int) -> Path:
    return folder / f"tower-{height}.hdf5"


def _train(folder: Path, given: str) -> Record:
    torch.manual_seed(0)
    data, policy = read_demonstrations([_data(folder, height) for height in HEIGHTS]), Policy(given)
    started = time.monotonic()
    losses = list(train(policy, data, _STEPS, np.random.default_rng(0)))
    with replacing(folder / f"{given}.safetensors") as partial_file:
        save_file(policy.state_dict(), partial_file)
    return {"seconds": time.monotonic() - started, "loss": float(np.mean(losses[-200:]))}


def _play(folder: Path, job: tuple[str, int, int]) -> Record:
    (given, height, seed), policy = job, Policy(job[0])
    policy.load_state_dict(load_file(folder / f"{given}.safetensors"))
    task = load(folder / "domain.pddl", folder / f"tower-{height}.pddl")
    with manipulation_env(task, guide=given != "goal", image_size=_PIXELS) as env:
        try:
            seen, info = env.reset(seed=seed)
        except NoPlan:
            return {"success": False, "q_score": 0.0}
        for _ in range(_LIMIT * height):
            seen, _, ended, _, info = env.step(policy.act(seen, HEIGHTS.index(height)))
            if ended:
                break
    return {key: info[key] for key in ("success", "q_score", "time")}
