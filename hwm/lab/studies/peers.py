"""hwm's MPC beside pytorch-mppi, on the same reaches and one thread."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import torch

from hwm.errors import InputError
from hwm.lab.studies.harness import Study
from hwm.lab.studies.peers_mppi import PeerController, Tuning
from hwm.lab.studies.peers_reaches import ReachProblem, ReachResult, draw_problem, drive
from hwm.motion.control import Controller
from hwm.motion.mpc import QpController
from hwm.robot.robot_file import load_robot

_SAMPLES = (64, 256, 1024)
_NOISES, _TEMPERATURES, _FINES = (1.0, 2.0, 4.0), (1e-4, 1e-3), (0.03, 0.1, 0.3)
_TUNING_SEEDS = range(100_000, 100_004)
_HEADER = (
    "| Controller | CPU a tick, p50 / p99 (ms) | Mean CPU / hwm's | Final error, median / worst (mm) "
    "| Final turn, median (mrad) | Least clearance, median / worst (mm) | Reaches that touch |"
)


def tune(problems: Sequence[ReachProblem]) -> Iterator[Tuning]:
    """Yield pytorch-mppi's best settings for each number of samples.

    The better third of a grid goes on to the next.
    """

    def badness(tuning: Tuning) -> tuple[int, float]:
        outcomes = [drive(PeerController(tuning), problem) for problem in problems]
        return sum(o.clearance < 0 for o in outcomes), float(np.log([o.error for o in outcomes]).mean())

    grid = [Tuning(0, *values) for values in itertools.product(_NOISES, _TEMPERATURES, _FINES)]
    for samples in _SAMPLES:
        ranked = sorted((replace(tuning, samples=samples) for tuning in grid), key=badness)
        yield ranked[0]
        grid = ranked[: len(ranked) // 3]


def row(name: str, outcomes: Sequence[ReachResult], ours: Sequence[ReachResult]) -> str:
    ticks, our_ticks = (1000 * np.concatenate([o.seconds for o in each]) for each in (outcomes, ours))
    errors, turns, gaps = 1000 * np.array([(o.error, o.turn, o.clearance) for o in outcomes]).T
    return (
        f"| {name} | {np.median(ticks):.2f} / {np.percentile(ticks, 99):.2f} "
        f"| {ticks.mean() / our_ticks.mean():.0f} | {np.median(errors):.3f} / {errors.max():.3f} "
        f"| {np.median(turns):.2f} | {np.median(gaps):.1f} / {gaps.min():.1f} | {(gaps < 0).sum()}/{len(gaps)} |"
    )


def run(study: Study) -> str:
    if find_spec("pytorch_mppi") is None:
        raise InputError("pytorch-mppi is missing.", hint="`make peers` installs it in a folder of its own.")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    robot = load_robot()
    practice = [draw_problem(robot, seed) for seed in _TUNING_SEEDS]
    drive(QpController(), practice[0])  # Loads its compiled kernels, as tuning warms the peer.
    controllers: dict[str, Controller] = {"hwm": QpController()}
    for t in tune(practice):
        name = (
            f"pytorch-mppi, {t.samples} samples (noise {t.noise}, temperature {t.temperature}, fine {t.fine})"
        )
        controllers[name] = PeerController(t)
        print(f"Tuned {name}", file=sys.stderr, flush=True)
    outcomes: dict[str, list[ReachResult]] = {name: [] for name in controllers}
    for seed in study.seeds(20):  # Turn about, so that a busy machine slows all alike.
        problem = draw_problem(robot, seed)
        for name, controller in controllers.items():
            outcomes[name].append(drive(controller, problem))
    rows = [row(name, each, outcomes["hwm"]) for name, each in outcomes.items()]
    return "\n".join([_HEADER, "|---" * 7 + "|", *rows])
