"""The forces that the robot feels, whichever body the engine has first in a contact."""

import pybullet
import pytest
from pybullet_utils.bullet_client import BulletClient

from hwm.sim.contacts import pressing_on
from hwm.sim.wrist import net_force


def test_friction_acts_on_two_bodies_in_opposite_directions():
    engine = BulletClient(pybullet.DIRECT)
    engine.setGravity(2, 1, -10)
    box = engine.createCollisionShape(engine.GEOM_BOX, halfExtents=(0.1, 0.1, 0.02))
    lower, upper = (engine.createMultiBody(mass, box, -1, (0, 0, 0.04 * mass)) for mass in (0, 1))
    for body in (lower, upper):
        engine.changeDynamics(body, -1, lateralFriction=1)
    for _ in range(60):
        engine.stepSimulation()
    assert net_force(pressing_on(engine, lower)) == pytest.approx((2, 1, -10), abs=0.1)
    assert net_force(pressing_on(engine, upper)) == pytest.approx((-2, -1, 10), abs=0.1)
    engine.disconnect()
