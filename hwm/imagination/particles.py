"""The belief about physics: particles that start as the scene's ranges, and that each lift and each look correct.

A correction moves the particles, as an ensemble Kalman filter does, so that a few of them stay enough.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_vector
from hwm.robot.arm import GRAVITY
from hwm.world.margins import PER_RADIAN
from hwm.world.protocols import Twin
from hwm.world.rollouts import HandMotion
from hwm.world.scene import Belief, Particles, Physical, Scene

_COUNT = 16  # A look costs a rollout for each.
POSE_ERROR = 0.0007
"""About what a look and the tracking get wrong together, in [m]."""
_FRICTION_ERROR = (
    0.1  # The share by which a friction that is known may seem to differ, as contacts are solved.
)
_WEIGHT_ERROR = 0.01  # [kg], of the wrist's sensor.
_LEVER_ERROR = 0.001  # [m], of where it finds the weight to be.
_FORECAST_ERROR = (
    0.003  # [m] by which a rollout with the true physics may miss, and as much for each decimetre.
)


def with_first_particles(scene: Scene, belief: Belief, rng: np.random.Generator) -> Belief:
    """Spread evenly over each range, and paired at random."""
    particles = {}
    for name, body in scene.bodies.items():
        if body.least is not None and body.most is not None:
            shares = (np.array([rng.permutation(_COUNT) for _ in range(5)]).T + 1 / 2) / _COUNT
            particles[name] = Particles(_row(body.least) + shares * (_row(body.most) - _row(body.least)))
    return _with(belief, particles)


def perturbed(
    scene: Scene, state: Belief, names: Collection[str], number: int, rng: np.random.Generator
) -> Belief:
    """A state that may as well be the true one: these things lie a little otherwise, and each body has a particle."""
    physics = {name: particles[_extreme(particles, number)] for name, particles in state.particles.items()}
    poses, shift = dict(state.poses), rng.normal(0, POSE_ERROR, 3) * (1, 1, 0)
    for name in (name for name in names if name in scene.movable and name in poses):
        physical = physics.get(name) or state.physical(scene, name)
        physics[name] = replace(
            physical, friction=physical.friction * (1 + rng.uniform(-1, 1) * _FRICTION_ERROR)
        )
        poses[name] = poses[name].shifted(shift)  # All together, so that what touches does not overlap.
    return replace(state, poses=poses, physics=physics)


def weighed(scene: Scene, belief: Belief, wrench: Array, rng: np.random.Generator) -> Belief:
    """Corrected by the wrench of what is held, which must hang still and touch nothing else."""
    name = belief.held
    mass = -wrench[2] / GRAVITY
    if name is None or name not in belief.particles or mass < _WEIGHT_ERROR:
        return belief
    values, tool = belief.particles[name].values, scene.robot.tool(belief.joints).position
    lever = np.array([wrench[4], -wrench[3]]) / (mass * GRAVITY)
    foreseen = np.column_stack([values[:, 0], (belief.poses[name].apply(values[:, 2:]) - tool)[:, :2]])
    errors = np.array([_WEIGHT_ERROR, _LEVER_ERROR, _LEVER_ERROR])
    return _corrected(scene, belief, [name], foreseen, np.array([mass, *lever]), errors, rng)


def after_a_look(
    scene: Scene, twin: Twin, start: Belief, motion: HandMotion, seen: Belief, rng: np.random.Generator
) -> Belief:
    """`seen`, corrected by how well each particle foresees what a motion from `start` has done."""
    known = (name for name in start.particles if name in start.poses and name in seen.poses)
    if start.held == seen.held:  # A tool goes with the hand, whatever it weighs.
        known = (name for name in known if name != seen.held)
    names = [name for name in known if start.poses[name].distance(seen.poses[name]) > _FORECAST_ERROR]
    if not names:
        return seen
    foreseen = []
    for number in range(_COUNT):
        physics = {name: particles[number] for name, particles in seen.particles.items()}
        end = twin.rolled_out(replace(start, physics=physics), motion).end
        foreseen.append(np.concatenate([_offset(seen.poses[name], end.poses[name]) for name in names]))
    errors = np.repeat([_error(start, seen, name) for name in names], 6)
    return _corrected(scene, seen, names, np.array(foreseen), np.zeros(len(errors)), errors, rng)


def is_as_foreseen(start: Belief, foreseen: Belief, seen: Belief) -> bool:
    """Whether every uncertain body is seen where one rollout had it, as nearly as a rollout can tell."""
    return all(
        np.linalg.norm(_offset(seen.poses[name], foreseen.poses[name])) < _error(start, seen, name)
        for name in start.particles
        if all(name in each.poses for each in (start, foreseen, seen))
    )


def _error(start: Belief, seen: Belief, name: str) -> float:
    return _FORECAST_ERROR * (1 + 10 * start.poses[name].distance(seen.poses[name]))


def _extreme(particles: Particles, number: int) -> int:
    """For the numbers from 0 on: the smoothest, the roughest, and the heaviest or most lopsided of them."""
    mass, friction, *centre = (particles.values - particles.values.mean(axis=0)).T
    scores = (-friction, friction, mass * _LEVER_ERROR / _WEIGHT_ERROR + np.linalg.norm(centre, axis=0))
    return int(np.argmax(scores[number % len(scores)]))


def _corrected(
    scene: Scene,
    belief: Belief,
    names: Sequence[str],
    foreseen: Array,
    measured: Array,
    errors: Array,
    rng: np.random.Generator,
) -> Belief:
    """`foreseen` has, for each particle, what it would have made the measures."""
    spread = foreseen - foreseen.mean(axis=0)
    noise = rng.standard_normal(foreseen.shape) * errors
    misses = measured + noise - noise.mean(axis=0) - foreseen
    weights = misses @ np.linalg.solve(spread.T @ spread + (_COUNT - 1) * np.diag(errors**2), spread.T)
    particles = dict(belief.particles)
    for name in names:
        body, values = scene.bodies[name], particles[name].values
        assert body.least is not None and body.most is not None
        moved = values + weights @ (values - values.mean(axis=0))
        particles[name] = Particles(np.clip(moved, _row(body.least), _row(body.most)))
    return _with(belief, particles)


def _with(belief: Belief, particles: dict[str, Particles]) -> Belief:
    return replace(belief, particles=particles, physics={name: each.mean for name, each in particles.items()})


def _row(physical: Physical) -> Array:
    return np.array([physical.mass, physical.friction, *physical.center_of_mass])


def _offset(start: Pose, end: Pose) -> Array:
    return np.append(
        end.position - start.position, PER_RADIAN * rotation_vector(end.rotation @ start.rotation.T)
    )
