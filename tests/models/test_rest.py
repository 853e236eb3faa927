"""What is at rest stays at rest, and what is pushed still moves."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from hwm.geometry.pose import Pose, rotation_about
from hwm.sim.simulator import Simulator
from hwm.world.protocols import Command
from hwm.world.supports import on

LYING = "pitch = 1.5708"
DISC = "shape = 'cylinder', size = [{0}, {0}, {1}]".format
BOWL = "shape = 'bowl', size = [{0}, {0}, {1}]".format
STACKS = {
    "lying bottle": [f"shape = 'bottle', {LYING}"],
    "lying can": ["file = 'can.urdf'"],
    "lying capsule": [f"file = 'capsule.urdf', {LYING}"],
    "lying mesh": [f"file = 'can.stl', {LYING}"],
    "ball": ["shape = 'sphere'"],
    "cup": ["file = 'cup.obj'"],
    "cup upside down": ["file = 'cup.obj', roll = 3.14159"],
    "cans": [DISC(0.04, 0.06)] * 4,
    "discs": [DISC(0.07 - 0.008 * k, 0.018) for k in range(6)],
    "cubes": ["shape = 'box'"] * 5,
    "heavy on light": ["shape = 'box'", "shape = 'box', mass = 0.5"],
    "bowls": [BOWL(0.16, 0.06), BOWL(0.13, 0.05), BOWL(0.1, 0.04)],
}


@pytest.mark.parametrize("name", STACKS)
def test_a_start_stays_as_it_is(shop, cup, name):
    shop.urdf(
        "can.urdf", shop.link("a", ("<cylinder radius='0.022' length='0.13'/>", (0, 0, 0), (0, 1.5708, 0)))
    )
    shop.urdf("capsule.urdf", shop.link("a", ("<capsule radius='0.02' length='0.04'/>", (0, 0, 0))))
    trimesh.creation.cylinder(0.03, 0.1, 96).export(shop.folder / "can.stl")
    names = [f"x{k}" for k in range(len(STACKS[name]))]
    scene = "\n".join(f"objects.{x} = {{{keys}}}" for x, keys in zip(names, STACKS[name], strict=True))
    relation = "in" if name == "bowls" else "on"
    init = " ".join(f"({relation} {above} {below})" for below, above in zip(names, names[1:], strict=False))
    layout = shop.layout(scene, " ".join(names), f"(down x0) {init}")
    end = shop.later(layout.scene, layout.start, 10)
    for x in names:
        assert end.poses[x].distance(layout.start.poses[x]) < 0.001
        assert end.poses[x].angle(layout.start.poses[x]) < 0.015


@pytest.mark.parametrize("keys", ["shape = 'sphere'", "shape = 'cylinder', roll = 1.5708"])
def test_a_round_thing_rolls_when_knocked_and_comes_to_rest(shop, keys):
    layout = shop.layout(f"objects.x = {{{keys}, position = [0.4, 0.3]}}")
    with Simulator(layout.scene, layout.start, np.random.default_rng(0)) as simulator:
        engine = simulator.stage.engine
        engine.resetBaseVelocity(simulator.stage.ids["x"], (0.2, 0, 0), (0, 10, 0))
        for _ in range(1200):
            engine.stepSimulation()
        assert 0.42 < simulator.truth().poses["x"].position[0] < 0.8
        assert np.abs(engine.getBaseVelocity(simulator.stage.ids["x"])[0]).max() < 1e-3


@pytest.mark.parametrize("width", [0.04, 0.12])
def test_a_pad_has_no_edge_whatever_the_size_of_what_slides_onto_it(shop, width):
    scene = f"""objects.x = {{size = [{width}, {width}, 0.03], position = [0.4, 0.3]}}
                objects.mat = {{shape = 'pad', size = [0.2, 0.2, 0.003], position = [0.6, 0.3]}}"""
    layout = shop.layout(scene)
    with Simulator(layout.scene, layout.start, np.random.default_rng(0)) as simulator:
        for _ in range(480):
            simulator.stage.engine.resetBaseVelocity(simulator.stage.ids["x"], (0.125, 0, 0))
            simulator.stage.engine.stepSimulation()
        end = simulator.truth()
    assert on(layout.scene, end, "x", "mat") and end.poses["x"].tilt < 0.01


@pytest.mark.parametrize("height", [0.001, 0.2])
def test_what_starts_on_a_pad_rests_there(shop, height):
    scene = f"objects.mat = {{shape = 'pad', position = [0.6, 0.3, {height}]}}"
    layout = shop.layout(scene, "x mat", "(on x mat)")
    end = shop.later(layout.scene, layout.start, 1)
    assert end.poses["x"].distance(layout.start.poses["x"]) < 0.0007 and on(layout.scene, end, "x", "mat")


@pytest.mark.parametrize("tilt", [0.05, 0.1, 0.15, 0.2])
def test_a_bottle_that_is_dropped_askew_stops_wobbling(shop, tilt):
    layout = shop.layout("objects.x = {shape = 'bottle', size = [0.045, 0.045, 0.12]}")
    dropped = Pose.of(layout.start.poses["x"].position + (0, 0, 0.03), rotation_about((tilt, tilt / 2, 0)))
    start = replace(layout.start, poses={**layout.start.poses, "x": dropped})
    soon, later = (shop.later(layout.scene, start, seconds).poses["x"] for seconds in (1.5, 1.65))
    assert soon.distance(later) < 1e-4 and soon.angle(later) < 0.002


@pytest.mark.parametrize("spin", [6.0, 12.0])
def test_a_can_that_rolls_round_on_its_rim_soon_stands_still(tabletop, spin):
    can = Pose.of((0.5, 0, 0.0705), rotation_about((0.1, 0, 0)))
    scene, state = tabletop(
        base=("box", (0.06, 0.06, 0.04), (0.5, 0, 0.02)), can=("cylinder", (0.036, 0.036, 0.054), can)
    )
    with Simulator(scene, state, np.random.default_rng(0)) as simulator:
        engine, number = simulator.stage.engine, simulator.stage.ids["can"]
        engine.resetBaseVelocity(number, (0, 0, 0), (0, 2, spin))
        for _ in range(round(1.5 / simulator.tick)):
            simulator.step(Command(state.joints, state.opening))
        assert np.linalg.norm(engine.getBaseVelocity(number)[1]) < 0.05
