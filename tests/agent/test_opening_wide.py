"""A door that counts as open may still stand between the camera and what is in its cupboard."""

from dataclasses import replace

import hwm
from hwm.agent.searching import Whereabouts
from hwm.data.procedural.workshop import Workshop

_FETCH = """(:action fetch :parameters (?x ?y) :precondition (and (in ?x ?y) (opened ?y) (idle))
    :effect (and (held ?x) (not (in ?x ?y)) (not (idle))))
  (:action press"""


def moves_with_the_camera_at(y, folder):
    shop = Workshop(goal=["(held thing)"])
    shop.domain = shop.domain.replace("(:action press", _FETCH)
    shop.add("cupboard", "sliding", shape="door", size=[0.16, 0.28, 0.22], position=[0.72, 0])
    shop.add("thing", "small", size=[0.02, 0.02, 0.05], relative_to="cupboard", position=[-0.03, 0])
    shop.init.append("(in thing cupboard)")
    domain, problem = shop.write(folder)
    with problem.with_suffix(".toml").open("a") as scene:
        scene.write(f"[[camera]]\nposition = [-0.1, {y}, 0.25]\ntarget = [0.6, 0, 0.05]\nsize = [640, 480]\n")
    result = hwm.run(hwm.load(domain, problem))
    assert result.success and not result.violations, result.failure
    return [move for step in result.steps for move in step["moves"]]


def test_a_door_that_hides_the_thing_is_opened_wide(tmp_path):
    assert moves_with_the_camera_at(0.39, tmp_path) == [
        "open cupboard",
        "open cupboard wide, to see into it",
        "grasp thing",
    ]


def test_one_that_shows_it_is_not(tmp_path):
    assert moves_with_the_camera_at(-0.4, tmp_path) == ["open cupboard", "grasp thing"]


def test_each_that_could_hold_the_thing_is_tried_once_for_each_time_that_it_is_lost(tabletop):
    size, names = (0.2, 0.2, 0.1), ["left", "right"]
    scene, seen = tabletop(
        left=("drawer", size, (0.7, 0.2, 0.05)),
        right=("drawer", size, (0.7, -0.2, 0.05)),
        thing=("box", (0.02, 0.02, 0.02), (0.3, 0, 0.01)),
        board=("box", (0.3, 0.3, 0.04), (0.3, 0.4, 0.02)),
        travel=dict.fromkeys(names, 0.85),
    )
    lost, whereabouts = replace(seen, poses={x: seen.poses[x] for x in ("table", *names)}), Whereabouts(scene)
    assert whereabouts.to_open_wide(lost, "thing") == names and not whereabouts.to_open_wide(lost, "board")
    whereabouts.note_opened_wide("thing", "left")
    assert whereabouts.to_open_wide(lost, "thing") == ["right"]
    whereabouts.note(seen)
    assert whereabouts.to_open_wide(lost, "thing") == names
