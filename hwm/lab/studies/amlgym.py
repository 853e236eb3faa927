"""`hwm induce` beside the learners of AMLGym, on its traces and by its measure, with and without misreadings."""

from __future__ import annotations

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hwm.api.inducing import induce
from hwm.bench.tables import Record
from hwm.bridges.amlgym.client import AmlgymClient, started_amlgym
from hwm.bridges.environments import checkout_interpreter
from hwm.files.storage import read_json, write_file, write_json
from hwm.lab.studies.harness import Study
from hwm.lab.studies.misreading import misread
from hwm.records.summary import FORMAT
from hwm.symbolic.induction.signature import read_signature
from hwm.symbolic.induction.trace_file import format_trace, read_traces

_PYTHON = checkout_interpreter("amlgym")
_TRACES = "trajectories/learning"
_LEARNERS = {0.0: ("hwm", "SAM", "OffLAM"), 0.02: ("hwm", "SAM", "OffLAM", "NOLAM")}
"""For each share of misread facts. NOLAM is made for noise, and is told its level; hwm is not."""
_PLANNING = 10  # Seconds of CPU time for the search of one problem.


def run(study: Study, python: Path = _PYTHON) -> str:
    rows = [(noise, learner) for noise, learners in _LEARNERS.items() for learner in learners]
    scores: dict[tuple[str, float, str], Record] = {}
    with started_amlgym(python) as gym:
        domains = sorted(folder.name for folder in (gym.benchmark / _TRACES).iterdir())[: study.count]
        for (noise, learner), domain in itertools.product(rows, domains):
            file = study.out / "scores" / f"{domain}-{learner}-{noise}-seed{study.first_seed}.json"
            if not file.exists():
                write_json(file, {"format": FORMAT, **_score(gym, domain, learner, noise, study.first_seed)})
                print(f"{len(scores) + 1}/{len(rows) * len(domains)}  {file.stem}", file=sys.stderr)
            scores[domain, noise, learner] = read_json(file, FORMAT)

    lines = [
        "| Misread | Learner | Solved | False plans | Out of time | Crashes | Learning, CPU s |",
        "|---" * 7 + "|",
    ]
    for noise, learner in rows:
        own = [scores[domain, noise, learner] for domain in domains]
        total = {
            key: sum(each.get(key, 0) for each in own) for key in ("problems", "solved", "false", "timed_out")
        }
        lines.append(
            f"| {noise:.0%} | {learner} | {total['solved']}/{total['problems']} | {total['false']} "
            f"| {total['timed_out']} | {sum('error' in each for each in own)} "
            f"| {sum(each.get('learning_s', 0) for each in own):.0f} |"
        )
    lines += ["", "Solved, with the false plans in brackets:", ""]
    lines += [
        f"| Domain | {' | '.join(f'{name} {noise:.0%}' for noise, name in rows)} |",
        "|---" * (len(rows) + 1) + "|",
    ]
    for domain in domains:
        cells = (scores[domain, *row] for row in rows)
        texts = (f"{each['solved']}" + f" ({each['false']})" * bool(each["false"]) for each in cells)
        lines.append(f"| {domain} | {' | '.join(texts)} |")
    return "\n".join(lines)


def _score(gym: AmlgymClient, name: str, learner: str, noise: float, seed: int) -> Record:
    """Score one learner on one domain. Every learner gets the same traces, misread in the same places."""
    domain = gym.benchmark / "domains" / f"{name}.pddl"
    signature, rng = read_signature(domain), np.random.default_rng(seed)
    with tempfile.TemporaryDirectory(prefix="hwm-amlgym-") as folder:
        traces, work, record = Path(folder, "traces"), Path(folder, "work"), Record()
        for file in sorted((gym.benchmark / _TRACES / name).glob("*_traj")):
            (trace,) = read_traces(file, signature)
            text = format_trace(misread(signature, trace, noise, rng)) if noise else file.read_text()
            write_file(traces / file.name, text)
        work.mkdir()
        if learner == "hwm":
            started = time.process_time()
            write_file(work / "model.pddl", induce(sorted(traces.iterdir()), signature=domain).domain)
            record["learning_s"] = time.process_time() - started
        return record | gym.score(
            folder=str(work), domain=name, learner=learner, noise=noise, seconds=_PLANNING
        )
