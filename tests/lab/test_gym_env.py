import threading
from contextlib import closing
from typing import Any

import numpy as np
import pytest

import hwm

check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env


class KnownPlan:
    """Spares the many resets a planner's start-up."""

    def solve(self, task: Any, obstructions: Any = ()) -> tuple[hwm.Action, ...]:
        return hwm.Action("pick-up", ("b",)), hwm.Action("stack", ("b", "a"))


def test_it_passes_gymnasiums_checks_and_leaves_no_thread(pair: hwm.Task) -> None:
    before = threading.active_count()
    with closing(hwm.make_env(pair, predictor="sampled", planner=KnownPlan())) as env:
        check_env(env)
    assert threading.active_count() == before


@pytest.mark.parametrize("gain", [1.0, 0.0], ids=["following", "idle"])
def test_the_reward_is_the_judges_verdict_on_the_policy(pair: hwm.Task, gain: float) -> None:
    with closing(hwm.make_env(pair, predictor="sampled", planner=KnownPlan())) as env:
        (seen, info), over, rewards, subgoals = env.reset(seed=1), False, [], []
        while not over:
            subgoals.append(tuple(seen["subgoal"]))
            action = gain * (seen["waypoint"] - seen["joints"]) / 0.05 / env.max_velocity
            before = seen["gripper_pose"]
            seen, reward, over, truncated, info = env.step(action.astype(np.float32))
            assert seen in env.observation_space and not truncated
            assert np.abs(seen["gripper_pose"] - before).max() < 0.2  # The quaternion keeps its sign.
            rewards.append(reward)
        a, b = (env.object_names.index(name) + 1 for name in "ab")
    assert sum(rewards) == rewards[-1] == info["is_success"] == gain
    assert subgoals[0] == (1, b, 0) and ((2, b, a) in subgoals) == bool(gain)
