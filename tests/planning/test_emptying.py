import numpy as np
import pytest

import hwm
from hwm.data.procedural.workshop import Workshop
from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.lab.procedural.households import BINDING, DOMAIN, household
from hwm.planning.emptying import emptied_first
from hwm.planning.feedback import Feedback
from hwm.robot.robot_file import load_robot
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.symbolic.planner import planner_of
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem


def swap(folder, holder):
    """`old` is to leave the holder, and `new` to go in."""
    shop = Workshop(DOMAIN, BINDING)
    shop.add("holder", "cabinet" if holder == "drawer" else "vessel", shape=holder, size=[0.19, 0.26, 0.12])
    shop.add("old", "thing", shape="box", size=[0.03, 0.03, 0.03])
    shop.add("new", "thing", shape="box", size=[0.03, 0.03, 0.03])
    shop.init += ["(in old holder)", "(down new)", "(clear old)", "(clear new)"]
    shop.init += ["(opened holder)"] * (holder == "drawer")
    shop.goal += ["(down old)", "(in new holder)"]
    shop.write(folder, "swap")
    problem = load_problem(folder / "domain.pddl", folder / "swap.pddl")
    return problem, lay_out(problem, load_robot(), np.random.default_rng(0))


@pytest.mark.parametrize(
    ("holder", "put", "take"), [("drawer", "stow", "fetch"), ("bin", "put-in", "take-out")]
)
def test_what_has_to_leave_goes_before_anything_is_put_in(tmp_path, holder, put, take):
    problem, layout = swap(tmp_path, holder)
    filling = Action("lift", ("new",)), Action(put, ("new", "holder"))
    emptying = Action(take, ("old", "holder")), Action("drop", ("old",))

    def ordered(plan):
        feedback, facts = (
            Feedback(problem.binding, layout.scene, Skills()),
            problem.binding.facts(problem.task.init),
        )
        solve = planner_of("fast-downward").solve
        return emptied_first(layout.scene, feedback, facts, plan, lambda rules: solve(problem.task, rules))

    better, rules = ordered((*filling, *emptying))
    assert better == (*emptying, *filling) and len(rules) == 1
    assert ordered(better) == (better, [])


def two_in(folder, holder, keys, first, second):
    shop = Workshop(DOMAIN, BINDING)
    shop.add("holder", holder, **keys)
    shop.add("a", "thing", **first)
    shop.add("b", "thing", **second)
    shop.init += ["(in a holder)", "(in b holder)", "(clear a)", "(clear b)"]
    shop.init += ["(opened holder)"] * (holder == "cabinet")
    shop.goal += ["(down a)", "(down b)"]
    shop.write(folder, "two")
    return folder / "domain.pddl", folder / "two.pddl"


@pytest.mark.parametrize("seed", range(3))
def test_two_things_drawn_in_a_cupboard_do_not_block_each_other(tmp_path, seed):
    wide, ball = {"shape": "box", "size": [0.065, 0.062, 0.042]}, {"shape": "sphere", "size": [0.037] * 3}
    files = two_in(tmp_path, "cabinet", {"shape": "door", "size": [0.146, 0.295, 0.221]}, wide, ball)
    result = hwm.run(hwm.load(*files), seed=seed)
    assert result.success, result.failure


def test_the_slow_loop_does_not_fill_what_is_still_to_be_emptied(tmp_path):
    """Though the utility would have it so."""
    shop = Workshop(DOMAIN, BINDING)
    shop.add("holder", "vessel", shape="bin", size=[0.19, 0.26, 0.04])
    shop.add("shelf", "surface", shape="box", size=[0.12, 0.2, 0.06], fixed=True)
    for name in ("first", "old", "new"):
        shop.add(name, "thing", shape="box", size=[0.03, 0.03, 0.03])
        shop.init.append(f"(clear {name})")
    shop.init += ["(in first holder)", "(in old holder)", "(down new)"]
    shop.goal += ["(on first shelf)", "(down old)", "(in new holder)"]
    shop.write(tmp_path, "swap")
    steps = (
        "take-out first holder, put first shelf, take-out old holder, drop old, lift new, put-in new holder"
    )
    result = hwm.run(
        hwm.load(tmp_path / "domain.pddl", tmp_path / "swap.pddl"),
        plan=tuple(Action(name, tuple(args)) for name, *args in map(str.split, steps.split(", "))),
        utility=lambda future: float("new" in future.actions[0].args),
    )
    assert result.success and result.steps[-1]["action"] == "(put-in new holder)"


def test_a_crowded_start_is_still_within_reach(tmp_path):
    household(np.random.default_rng(501)).write(tmp_path, "crowded")
    problem = load_problem(tmp_path / "domain.pddl", tmp_path / "crowded.pddl")
    with open_arena(problem, Settings(robot="iiwa", seed=500)) as (layout, _, _):
        assert not any("reach" in warning for warning in layout.warnings)
