import numpy as np
import pytest
import trimesh

import hwm
from hwm.robot.robot_file import load_robot
from hwm.sim.simulator import Simulator
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.protocols import Command

DOMAIN = """(define (domain shop)
 (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (open ?x) (closed ?x) (lit ?x)
              (loose ?x) (top ?x) (holder ?x) (opens ?x) (switch ?x))
 (:action put-on :parameters (?x ?y) :precondition (and (loose ?x) (top ?y) (down ?x))
   :effect (and (on ?x ?y) (not (down ?x))))
 (:action put-in :parameters (?x ?y) :precondition (and (loose ?x) (holder ?y) (down ?x))
   :effect (and (in ?x ?y) (not (down ?x))))
 (:action open :parameters (?x) :precondition (and (opens ?x) (closed ?x)) :effect (and (open ?x) (not (closed ?x))))
 (:action close :parameters (?x) :precondition (and (opens ?x) (open ?x)) :effect (and (closed ?x) (not (open ?x))))
 (:action press :parameters (?x) :precondition (switch ?x) :effect (lit ?x)))"""
BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(on ?x ?y)" = "on ?x ?y"
"(in ?x ?y)" = "in ?x ?y"
"(open ?x)" = "open ?x"
"(closed ?x)" = "closed ?x"
"(lit ?x)" = "pressed ?x"
"""


class Shop:
    """A folder of models, and tasks about them."""

    def __init__(self, folder):
        self.folder = folder
        self.write("domain.pddl", DOMAIN)
        self.write("binding.toml", BINDING)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def urdf(self, name, *elements):
        self.write(name, "\n".join(["<robot name='thing'>", *elements, "</robot>"]))

    @staticmethod
    def link(name, *solids, more=""):
        """A solid is a box's size or a geometry element, then its centre, and perhaps its angles."""
        text = ""
        for form, centre, *angles in solids:
            geometry = form if isinstance(form, str) else f"<box size='{_words(form)}'/>"
            origin = f"<origin xyz='{_words(centre)}' rpy='{_words(*angles or [(0, 0, 0)])}'/>"
            text += f"<collision>{origin}<geometry>{geometry}</geometry></collision>"
        return f"<link name='{name}'>{text}{more}</link>"

    @staticmethod
    def joint(child, kind, origin=(0, 0, 0), axis=(1, 0, 0), limits=(0, 0), parent="body"):
        return (
            f"<joint name='to-{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>"
            f"<origin xyz='{_words(origin)}'/><axis xyz='{_words(axis)}'/>"
            f"<limit lower='{limits[0]}' upper='{limits[1]}'/></joint>"
        )

    def problem(self, scene, objects="", init="", goal=""):
        head = f"(define (problem p) (:domain shop) (:objects {objects})"
        self.write("p.pddl", f"{head} (:init {init}) (:goal (and {goal})))")
        self.write("p.toml", scene)
        return load_problem(self.folder / "domain.pddl", self.folder / "p.pddl")

    def run(self, *task, **settings):
        self.problem(*task)
        return hwm.run(hwm.load(self.folder / "domain.pddl", self.folder / "p.pddl"), **settings)

    def layout(self, *task, seed=0):
        return lay_out(self.problem(*task), load_robot(), np.random.default_rng(seed))

    def body(self, file, keys=""):
        return self.layout(f"[objects.thing]\nfile = '{file}'\n{keys}").scene.bodies["thing"]

    @staticmethod
    def later(scene, start, seconds):
        """The true state after the robot has kept still."""
        with Simulator(scene, start, np.random.default_rng(0)) as simulator:
            for _ in range(round(seconds / simulator.tick)):
                simulator.step(Command(start.joints, start.opening))
            return simulator.truth()


def _words(values):
    return " ".join(map(str, values))


@pytest.fixture
def shop(tmp_path, tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / "hulls"
    monkeypatch.setattr("hwm.geometry.decomposition.cache_folder", lambda: cache)
    return Shop(tmp_path)


@pytest.fixture
def cup(shop):
    """One closed skin: 9 cm wide and 7 cm high, with a wall and a floor of 5 mm."""
    profile = [(0, 0), (0.045, 0), (0.045, 0.07), (0.04, 0.07), (0.04, 0.005), (0, 0.005)]
    mesh = trimesh.creation.revolve(np.array(profile), sections=24)
    mesh.export(shop.folder / "cup.obj")
    return mesh
