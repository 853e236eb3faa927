"""Other robots, from their makers' URDFs as they come, with the shipped weights."""

from __future__ import annotations

import json
from pathlib import Path

from hwm.bench.tables import Record
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.lab.procedural.two_arms import relay
from hwm.lab.studies.generated import generated_tasks, outcomes
from hwm.lab.studies.harness import CASES, Study

_BAXTER = 'position = [-0.35, 0, 0.15]\narms.left.flange = "left_wrist"\narms.right.flange = "right_wrist"'
_TIMEOUT = 90.0  # [s] for a relay, as with the dual Panda.


def run(study: Study, robots: Path | None = None) -> str:
    """`robots` is the folder of that name in the package example-robot-data."""
    if robots is None:
        raise InputError("This study needs --robots.", hint="`make benchmarks ONLY=robots` gives it.")

    def robot(name: str, urdf: str, keys: str = "") -> str:
        path = urdf if "://" in urdf else str(robots.resolve() / urdf)
        (file := study.out / f"{name}.toml").write_text(f"urdf = {json.dumps(path)}\n{keys}\n")
        return str(file)

    def bench(suite: str, file: str, seeds: int) -> list[Record]:
        row = f"{Path(file).stem}-{Path(suite).name}"
        return study.bench(suite, study.seeds(seeds), {row: Settings(robot=file)})[row]

    ur5 = "ur_description/urdf/ur5_robot.urdf"
    arms = {
        "xArm6": robot("xarm6", "package://pybullet_data/xarm/xarm6_with_gripper.urdf"),
        "UR5": robot("ur5", ur5, 'gripper = "parallel"'),
        "Panda": robot("panda", "panda_description/urdf/panda.urdf"),
    }
    groups = {
        f"{name}, `{suite}`": bench(suite, file, seeds)
        for name, file in arms.items()
        for suite, seeds in (("six-blocks", 7), ("household", 4))
    }
    cup = robot("ur5-suction", ur5, 'gripper = "suction"')
    groups["UR5 with a cup, boxes too wide to grasp"] = bench(str(CASES / "robot" / "wide-boxes"), cup, 20)
    baxter = Settings(robot=robot("baxter", "baxter_description/urdf/baxter.urdf", _BAXTER), timeout=_TIMEOUT)
    groups["Baxter, relays"] = generated_tasks(study.part("baxter"), relay, 20, baxter)
    return outcomes(groups)
