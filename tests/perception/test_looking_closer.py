import pytest

import hwm

CAMERAS = """
[[camera]]
link = "panda_hand"
position = [0.05, 0, 0]
target = [0.05, 0, 1]
size = [200, 200]
fov = 0.9
[[camera]]
position = [1.15, 0.75, 1.0]
target = [0.46, 0.04, 0.05]
[objects.b]
position = [0.45, 0.1]
[objects.a]
position = [0.45, -0.35]
"""
TASK = "blocks", "a b - block", "(on-table a) (on-table b) (clear a) (clear b) (hand-empty)", "(on a b)"


@pytest.mark.parametrize(("side", "looks"), [(0.018, True), (0.06, False)])
def test_the_wrist_goes_closer_only_to_what_is_hard_to_see(own_problem, side, looks):
    result = hwm.run(own_problem(*TASK, f"{CAMERAS}size = [{side}, {side}, {side}]"), predictor="sampled")
    assert result.success and ("look closer at a" in result.steps[0]["moves"]) == looks
