import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import hwm


class Follower:
    def __init__(self) -> None:
        self.calls = 0

    def velocity(self, reach: hwm.Reach, tick: int, joints: Any, last_velocity: Any) -> Any:
        self.calls += 1
        return (reach.guide[min(tick + 1, len(reach.guide) - 1)] - joints) / 0.05


def test_every_public_name_exists() -> None:
    assert all(getattr(hwm, name) for name in hwm.__all__)
    with pytest.raises(AttributeError):
        hwm.nothing  # noqa: B018


def test_importing_and_planning_load_no_geometry() -> None:
    script = (
        "import sys, hwm; assert 'numpy' not in sys.modules; print(hwm.plan('blocks/tower-3'));"
        "assert not {'torch', 'pybullet', 'numba'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[:2] == ["(pick-up b)", "(stack b a)"]


def test_a_result_has_the_keys_of_its_file_as_attributes(result: hwm.Result) -> None:
    assert result.success and result.failure is None and result.folder is None
    assert result.plan == ["(pick-up b)", "(stack b a)"]
    assert all(getattr(result, key) == value for key, value in result.to_dict().items())
    a, b = (result.objects[name] for name in "ab")
    assert np.subtract(b["position"], a["position"]) == pytest.approx([0, 0, a["size"][2]], abs=0.004)


def test_the_same_seed_gives_the_same_trajectory(pair: hwm.Task, result: hwm.Result) -> None:
    again, other = (hwm.run(pair, seed=seed, predictor="sampled").trajectory for seed in (1, 2))
    assert all(np.array_equal(again[key], array) for key, array in result.trajectory.items())
    assert not np.allclose(other["object_poses"][0], again["object_poses"][0])


def test_parts_and_plans_of_ones_own_are_used(pair: hwm.Task) -> None:
    class Unused:
        def solve(self, task: object, obstructions: object = ()) -> None:
            raise AssertionError

    follower, steps = Follower(), ["(pick-up b)", "(put-down b)", "(pick-up b)", "(stack b a)"]
    result = hwm.run(pair, predictor="sampled", controller=follower, planner=Unused(), plan=steps)
    assert result.success and follower.calls > 20
    assert result.plan == steps and result.settings["controller"] == "custom:Follower"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"predicter": "sampled"}, "Did you mean 'predictor'"),
        ({"predictor": "sampld"}, "Did you mean 'sampled'"),
        ({"controller": Follower}, "not a class"),
        ({"seed": 1.5}, "a whole number"),
        ({"depth_noise": "low"}, "a number"),
        ({"disturb": "dorp"}, "Did you mean 'drop'"),
        ({"scene": "a.toml"}, "hwm.load"),
        ({"plan": "missing.txt"}, "missing.txt"),
    ],
)
def test_a_wrong_keyword_is_explained(pair: hwm.Task, keywords: dict[str, Any], words: str) -> None:
    with pytest.raises(hwm.InputError, match=words):
        hwm.run(pair, **keywords)


def test_a_guessed_binding_is_a_warning(sample: Path, tmp_path: Path) -> None:
    (tmp_path / "domain.pddl").write_bytes((sample / "inputs/domain.pddl").read_bytes())
    with pytest.warns(hwm.HwmWarning, match="guessed"):
        hwm.load(tmp_path / "domain.pddl", sample / "inputs/problem.pddl")


def test_ctrl_c_keeps_the_records_and_still_stops_the_caller(pair: hwm.Task, tmp_path: Path) -> None:
    class Impatient(Follower):
        def velocity(self, *arguments: Any) -> Any:
            if self.calls == 10:
                raise KeyboardInterrupt
            return super().velocity(*arguments)

    with pytest.raises(KeyboardInterrupt):
        hwm.run(pair, out=tmp_path, predictor="sampled", controller=Impatient())
    assert len(np.load(tmp_path / "trajectory.npz")["time"]) == 11


def test_values_display_themselves(pair: hwm.Task, result: hwm.Result) -> None:
    imagined = hwm.imagine(pair, seed=1, predictor="sampled")
    assert imagined.plan == hwm.plan(pair) and imagined.failure is None
    last = imagined.keyframes[-1]
    assert last.objects["b"].position == pytest.approx(result.objects["b"]["position"], abs=0.004)
    assert "(stack b a)" in imagined.plan._repr_html_()
    assert all("<img" in value._repr_html_() for value in (pair, imagined, last, result))


def test_the_parts_in_the_docs_do_the_task(doc_example) -> None:
    result = doc_example("your-own-parts.md")["result"]
    assert result.success and result.settings["controller"] == "custom:Proportional"
