"""Where the order of chores is free, hwm chooses one that leaves the hand room."""

import hwm


def test_a_vessel_is_carried_before_it_is_filled_to_its_rim():
    result = hwm.run("crockery/bowls", seed=10103, timeout=60)
    assert [step["action"] for step in result.steps if step["action"].startswith("(nest")] == [
        "(nest medium large)",
        "(nest small medium)",
    ]
    assert result.success and not result.harm
