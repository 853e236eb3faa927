"""`hwm.start`: an episode one call at a time."""

import pytest

import hwm


def test_stepping_through_the_plan_is_the_run():
    with hwm.start("blocks/tower-3", seed=100) as episode:
        for action in episode.plan():
            before, ways = episode.observe().senses.time, episode.imagine(action)
            assert ways and 0.5 < ways[0].probability <= 1 and episode.observe().senses.time == before
            step = episode.execute(action)
            assert step["ok"] and step["action"] == str(action)
        assert {"(on b a)", "(on c b)"} <= episode.facts() and not episode.plan()
        assert all("<img" in each._repr_html_() for each in (episode, ways, episode.observe()))
    result, whole = episode.result(), hwm.run("blocks/tower-3", seed=100)
    assert result.success and result.steps == whole.steps and result.objects == whole.objects


def test_actions_off_the_plan_are_done_and_planned_around():
    with hwm.start("blocks/tower-3") as episode:
        assert episode.execute("(pick-up a)")["ok"] and episode.execute("stack(a, c)")["ok"]
        assert "(on a c)" in episode.facts() and str(episode.plan()[0]) == "(unstack a c)"
        while plan := episode.plan():
            episode.execute(plan[0])
        assert episode.result().success


def test_what_cannot_be_done_moves_nothing_and_the_judge_is_not_fooled():
    with hwm.start("blocks/tower-3") as episode:
        with pytest.raises(hwm.HwmError, match=r"needs \(holding a\)"):
            episode.execute("(stack a b)")
        with pytest.raises(hwm.InputError, match="no object 'z'"):
            episode.imagine("(pick-up z)")
        assert episode.observe().senses.time == 0
    assert episode.result().failure["kind"] == "goal-missed"
    with pytest.raises(hwm.InputError, match="has ended"):
        episode.observe()
