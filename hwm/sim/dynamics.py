"""How bodies behave in the executed world: their friction, and what collides with what."""

from __future__ import annotations

import itertools
import math

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import GRAVITY
from hwm.sim.limbs import Limb
from hwm.sim.models import moving_mass
from hwm.sim.stage import Stage
from hwm.world.scene import Body

_PULL, _TORQUE, _SPRING = 2.0, 0.15, 4.0  # [N], [N m], [N]: what moves a drawer, a door and a button.
_BOLT = 5000.0  # [N] that hold a part on another: far more than any arm exerts.
_KNOB = 0.02  # [m]: the least lever with which fingers turn a thing.
_GYRATION = 0.008  # [m]: the radius of gyration of a cube of 2 cm, which a squeeze still holds steady.
ITERATIONS = 50
"""Of the solver in a step, as PyBullet has it."""
_LIGHT = 0.015  # [kg]. What weighs more settles between two fingers within those.
_SETTLING = 2.0  # [kg]: a lighter thing's mass, times the iterations that it takes.
_MOST_ITERATIONS = 2000
_BETWEEN = 0.03  # [m] from the tool to a thing that the fingers are about to touch.
_ROLLING = 0.001  # [m]
_STILL, _STILL_TURN = 0.005, 0.1  # [m/s], [rad/s]
# The cosines of tilts. The second is for a thing that wobbles on its rim.
_STANDING, _UPRIGHT = 0.97, 0.99995


def set_up_bodies(stage: Stage) -> None:
    """Give a stage's bodies their friction and their joints' resistance, and turn off collisions within a whole."""
    for body in stage.scene.bodies.values():
        set_up_body(stage, body)
    for a, b in itertools.combinations(stage.scene.bodies.values(), 2):
        for links in itertools.product(*map(_links, (a, b))) if a.whole == b.whole else ():
            stage.engine.setCollisionFilterPair(stage.ids[a.name], stage.ids[b.name], *links, False)


def set_up_body(stage: Stage, body: Body) -> None:
    stage.engine.changeDynamics(stage.ids[body.name], -1, lateralFriction=body.friction)
    if stage.scene.physics < 2:
        _as_in_physics_1(stage, body)
    if stage.scene.physics > 2 and not body.fixed:
        _steady(stage, body)
    if body.shape.joint is not None:
        _jointed(stage, body)
    if body.parent is not None:
        _mount(stage, body.name, body.parent)


def iterations_for(stage: Stage, limb: Limb) -> int:
    """Those that a squeeze needs. The lighter the thing, the less each passes on from one finger to the other.

    With too few, the pads sink into it and shoot it out.
    """
    scene = stage.scene
    light = [scene.bodies[name] for name in scene.movable if scene.bodies[name].mass < _LIGHT]
    if scene.physics < 3 or not light:
        return ITERATIONS
    hand = stage.tool(limb).position
    gaps = (math.dist(stage.where(body.name)[:3], hand) - math.hypot(*body.shape.size) / 2 for body in light)
    masses = [body.mass for body, gap in zip(light, gaps, strict=True) if gap < _BETWEEN]
    return min(_MOST_ITERATIONS, round(_SETTLING / min(masses))) if masses else ITERATIONS


def joint_force(stage: Stage, name: str) -> float:
    """Return the friction of a slide or a hinge, or the force of a button's spring, in [N] or [N m].

    It is enough to hold the moving part against its own weight.
    """
    scene, joint = stage.scene, stage.scene.bodies[name].shape.joint
    assert joint is not None
    usual = {"slide": _PULL, "hinge": _TORQUE, "button": _SPRING}[joint.kind]
    if scene.physics < 2:
        return usual
    if joint.free:
        return 0.0
    if joint.kind == "hinge":  # Its mass lies on its axis, as if it were counterbalanced.
        lever = float(np.linalg.norm(np.cross(joint.handle.position - joint.origin, joint.axis)))
        return min(usual, _PULL * max(lever, _KNOB))
    return usual + moving_mass(joint) * GRAVITY * abs(float(scene.fixtures[name].rotation[2] @ joint.axis))


class Friction:
    """What keeps loose bodies at rest against the solver's error, which would otherwise add up.

    A friction anchor stops the creep of a stack, and rolling friction stops a bottle from rolling away.
    """

    def __init__(self, stage: Stage) -> None:
        self._stage, bodies = stage, stage.scene.bodies
        loose = stage.scene.movable if stage.scene.physics >= 2 else ()
        self._loose = {stage.ids[name] for name in loose}
        self._axes = {name: axes for name in loose if len(axes := _flat_sides(bodies[name]))}
        self._anchored: set[int] = set()
        self._rolling: set[str] = set()
        self.update()

    @property
    def brakes_rolling(self) -> bool:
        """Whether any body has rolling friction now."""
        return bool(self._rolling)

    def renew(self, name: str) -> None:
        """Take note that a body has been loaded anew, and so has neither."""
        stage = self._stage
        self._loose = {stage.ids[each] for each in stage.scene.movable}
        self._anchored = (self._anchored & self._loose) - {stage.ids[name]}
        self._rolling.discard(name)
        self._axes.pop(name, None)
        if name in stage.scene.movable and len(axes := _flat_sides(stage.scene.bodies[name])):
            self._axes[name] = axes

    def update(self) -> None:
        """Switch each loose body's friction anchor and rolling friction on or off. Call it every tick."""
        stage, engine = self._stage, self._stage.engine
        # Either body's anchor holds a contact, and with one the opening fingers may stick.
        untouched = self._loose - {point[2] for point in engine.getContactPoints(stage.robot)}
        anchored = set(filter(self._is_still, untouched))
        for number in sorted(anchored ^ self._anchored):
            engine.changeDynamics(number, -1, frictionAnchor=number in anchored)
        self._anchored = anchored
        # Rolling friction doubles the solver's work, so what stands on a flat side goes without.
        for name, axes in self._axes.items():
            up = Pose.from_array(stage.where(name)).rotation[2]
            standing = _UPRIGHT if stage.ids[name] in untouched - anchored else _STANDING
            if (np.abs(axes @ up).min() < standing) != (name in self._rolling):
                self._rolling ^= {name}
                friction = _ROLLING * (name in self._rolling)
                engine.changeDynamics(
                    stage.ids[name], -1, rollingFriction=friction, spinningFriction=friction
                )

    def _is_still(self, number: int) -> bool:
        """Return whether a body is slow enough for an anchor, whose spring would keep a wobble going for ever."""
        linear, angular = self._stage.engine.getBaseVelocity(number)
        return math.hypot(*linear) < _STILL and math.hypot(*angular) < _STILL_TURN


def _steady(stage: Stage, body: Body) -> None:
    """A tiny thing turns so easily that the solver's error would wring it out of a firm grip."""
    engine, number = stage.engine, stage.ids[body.name]
    mass, _, inertia, *_ = engine.getDynamicsInfo(number, -1)
    if max(inertia) < (least := mass * _GYRATION**2):
        engine.changeDynamics(number, -1, localInertiaDiagonal=[least] * 3)


def _flat_sides(body: Body) -> Array:
    """For each part that may be curved, the axis along which it can stand: none for a ball, and z for a hull."""
    others = {"sphere": np.zeros(3), "hull": np.array([0, 0, 1.0])}
    return np.array([others.get(p.kind, p.pose.rotation[:, 2]) for p in body.shape.parts if p.kind != "box"])


def _jointed(stage: Stage, body: Body) -> None:
    engine, number, joint = stage.engine, stage.ids[body.name], body.shape.joint
    assert joint is not None
    engine.changeDynamics(number, 0, lateralFriction=body.friction)
    for other in stage.scene.fixtures:
        engine.setCollisionFilterPair(
            number, stage.ids[other], 0, -1, joint.kind != "button" and other != body.name
        )
    if joint.free:
        engine.changeDynamics(number, 0, jointDamping=joint.damping)
    if joint.kind != "button":
        force = joint_force(stage, body.name)
        engine.setJointMotorControl2(number, 0, engine.VELOCITY_CONTROL, targetVelocity=0, force=force)


def _mount(stage: Stage, name: str, parent: str) -> None:
    """Join a part to the moving link that carries it in their model. Each is a body of its own to the engine."""
    engine, fixtures, joint = stage.engine, stage.scene.fixtures, stage.scene.bodies[parent].shape.joint
    assert joint is not None
    mount = (fixtures[parent] @ Pose.at(joint.origin)).inverse() @ fixtures[name]
    bolt = engine.createConstraint(
        *(stage.ids[parent], 0, stage.ids[name], -1, engine.JOINT_FIXED, (0, 0, 0)),
        *(mount.position, (0, 0, 0), mount.quaternion),
    )
    engine.changeConstraint(bolt, maxForce=_BOLT)


def _links(body: Body) -> tuple[int, ...]:
    return (-1,) if body.shape.joint is None else (-1, 0)


def _as_in_physics_1(stage: Stage, body: Body) -> None:
    """Give a body the damping and collision filters of physics version 1, so that stored runs replay."""
    engine, scene, number = stage.engine, stage.scene, stage.ids[body.name]
    if body.shape.round and not body.fixed:
        rolling, damping = (0.001, 0.9) if body.shape.parts[0].kind == "sphere" else (0.0, 4.0)
        engine.changeDynamics(
            number, -1, rollingFriction=rolling, spinningFriction=rolling, angularDamping=damping
        )
    for other in scene.movable if body.shape.flat and body.shape.size[2] <= 0.003 else ():
        shape = scene.bodies[other].shape
        narrow = float(min(shape.size[:2])) <= scene.robot.gripper.widest_grasp
        meets = narrow or len(shape.parts) > 1 or shape.mesh is not None
        engine.setCollisionFilterPair(number, stage.ids[other], -1, -1, meets)
