"""KinDER's observations as hwm's values: a scene, its states, and the task that starts from one."""

from __future__ import annotations

import colorsys
from dataclasses import replace

import numpy as np

from hwm.bridges.kinder.client import ServerReply
from hwm.bridges.kinder.shapes import RACK, REGION, shape_of
from hwm.files.bundled import bundled_folder
from hwm.files.storage import temporary_folder
from hwm.geometry.catalog import box
from hwm.geometry.pose import Array, Pose
from hwm.robot.robot_file import load_robot
from hwm.tasks.problem import Problem, load_problem
from hwm.world.scene import TABLE, Body, Scene, WorldState

ROBOT, BLOCK = "robot", "target_block"
_MOUNT = 0.1199  # [m] from the mobile base's centre forward to the arm.
# The gap between the pads, in [m], against the angle of the hand's linkage.
_ANGLES, _GAPS = (0.0, 0.2, 0.4, 0.6, 0.8), (0.086, 0.0674, 0.0466, 0.0244, 0.0014)


class KinderTranslation:
    """Builds hwm's scene from a KinDER observation, and converts later observations to states.

    hwm's origin is on the arm's first axis, level with the table top. The base must not move again.
    """

    def __init__(self, table: Array, first: ServerReply) -> None:
        """`table` is its centre and half extents, in KinDER's frame."""
        base = first.objects[ROBOT]
        self._origin = np.array([base["pos_base_x"] + _MOUNT, base["pos_base_y"], table[2] + table[5]])
        things = {name: features for name, features in first.objects.items() if name != ROBOT}
        bodies = {TABLE: Body(TABLE, box(2 * table[3:]), (0.8, 0.72, 0.6), fixed=True)}
        self._frames: dict[str, Pose] = {}
        for index, (name, features) in enumerate(things.items()):
            shape, self._frames[name] = shape_of(name, features)
            color = colorsys.hsv_to_rgb(index / len(things), 0.8, 0.85)
            bodies[name] = Body(name, shape, color, fixed=shape.fixed)
        fixtures = {name: self._pose(name, first) for name in things if bodies[name].fixed}
        fixtures[TABLE] = Pose.at(table[:3] - self._origin)
        self.scene = Scene(load_robot(bundled_folder("assets") / "exam" / "gen3.toml"), bodies, fixtures)

    def state(self, answer: ServerReply) -> WorldState:
        poses = {name: self._pose(name, answer) for name in self.scene.movable}
        held = next((name for name in poses if answer.objects[name]["grasp_active"]), None)
        robot = answer.objects[ROBOT]
        joints = np.array([robot[f"joint_{k}"] for k in range(1, 8)])
        opening = float(np.interp(robot["finger_state"], _ANGLES, _GAPS))
        return WorldState(joints, opening, {**self.scene.fixtures, **poses}, held=held)

    def _pose(self, name: str, answer: ServerReply) -> Pose:
        values = [answer.objects[name][f"pose_{key}"] for key in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        return Pose.from_array(values).shifted(-self._origin) @ self._frames[name]


def task_of(scene: Scene, start: WorldState) -> Problem:
    """The exam's domain and goal, starting from the facts that its binding finds true of `start`."""
    if RACK in scene.bodies:
        domain, objects = "packing", f"{' '.join(scene.movable)} - item"
        goal = " ".join(f"(in {name} {RACK})" for name in scene.movable)
    else:
        domain, goal = "obstruction", f"(on {BLOCK} {REGION})"
        objects = " ".join(
            f"{name} - {'block' if name == BLOCK else 'obstruction'}" for name in scene.movable
        )
    with temporary_folder() as folder:
        file = folder / "problem.pddl"
        file.write_text(
            f"(define (problem exam) (:domain {domain}) (:objects {objects})"
            f" (:init (hand-empty)) (:goal (and {goal})))"
        )
        problem = load_problem(bundled_folder("assets") / "exam" / domain / "domain.pddl", file)
    task = problem.task.with_init(problem.binding.reconcile(scene, problem.task.init, start))
    return replace(problem, task=task, binding=replace(problem.binding, task=task))
