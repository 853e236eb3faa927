"""Sweeps so long that the base goes along: where it has to begin, so that it has room throughout."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hwm.collision.tolerances import BASE_MARGIN, FOREARM, STEP
from hwm.geometry.pose import Array
from hwm.planning.candidates import alike
from hwm.planning.driving import Departure
from hwm.planning.kinematics import TURNINGS
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.standing import Stances, is_at
from hwm.robot.mobile import PLANAR, MobileRobot
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.directions import TURN_STEP, turns
from hwm.sampling.stances import ASTRAY, Worksite, misfits
from hwm.skills.sweep import Sweep
from hwm.world.keyframe import SAMPLED, Candidate
from hwm.world.reaching import working_band
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import DRIVE, Move

_WRIST = np.array(
    [0, 0, -FOREARM / 2]
)  # In the tool's frame. It is what a slanted hand needs the arm to reach.
_OUT = np.arange(1, FEW + 1) / (FEW + 1)  # Shares of the way across the arm's working band.


def escorted(
    scene: Scene,
    stances: Stances,
    state: Belief,
    move: Move,
    hint: MotionPlan | None,
    tabu: Sequence[Candidate],
) -> Iterator[tuple[Candidate, MotionPlan | Rejection | None]]:
    """A sweep's candidates, the best for its time first, each with a drive to its beginning. None is to stay."""
    departure = stances.departure(state)
    drive = Move(DRIVE, str(move.target), held_before=state.held, held_after=state.held)

    def to(stance: Array) -> MotionPlan | Rejection | None:
        return None if is_at(state, stance) else departure.to(stance, drive)

    if hint is not None and hint.move == move and move.subject in hint.end.poses:
        yield _as_held_now(scene, state, hint), to(hint.segments[0].state.joints[:PLANAR])
    ranked = []
    for candidate in Sweep().sample(scene, state, move):
        for stance, cost in _beginnings(scene, departure, candidate):
            rank = any(alike(candidate, other) for other in tabu), (cost + ASTRAY) / candidate.score**2
            ranked.append((rank, replace(candidate, source=SAMPLED), stance))
    for _, candidate, stance in sorted(ranked, key=lambda each: each[0])[: 2 * SOME]:
        yield candidate, to(stance)


def _as_held_now(scene: Scene, state: Belief, hint: MotionPlan) -> Candidate:
    """Its candidate with the tool going the same way, although that may have shifted in the fingers since."""
    then, tool = hint.segments[0].state, hint.move.subject
    former, present = (each.poses[tool].inverse() @ scene.robot.tool(each.joints) for each in (then, state))
    shift = former.inverse() @ present
    keyframes = (
        replace(each, gripper=each.gripper @ shift, via=tuple(hand @ shift for hand in each.via))
        for each in hint.candidate.keyframes
    )
    return replace(hint.candidate, keyframes=tuple(keyframes))


def _beginnings(scene: Scene, departure: Departure, candidate: Candidate) -> list[tuple[Array, float]]:
    """The two best stances, each with what it costs to get there, and to go further than the hand, in [m]."""
    robot = scene.robot
    assert isinstance(robot, MobileRobot)
    hands = [hand for each in candidate.keyframes for hand in (*each.via, each.gripper)]
    wrists = np.array([hand.apply(_WRIST) for hand in hands])
    places, approaches = (
        np.array([complex(*each[:2]) for each in rows])
        for rows in ([hand.position for hand in hands], [hand.rotation[:, 2] for hand in hands])
    )
    turned = np.unwrap([(hand @ hands[0].inverse()).yaw for hand in hands])
    shoulder, height = complex(*robot.arm.base), hands[0].position[2]
    near, far = working_band(robot, height)
    yaws, outs, shares = np.array(list(product(turns(TURN_STEP), near + _OUT * (far - near), TURNINGS))).T
    starts = complex(*wrists[0, :2]) - np.exp(1j * yaws) * (outs + shoulder)
    # As `MobileRobot.drawn_along` takes it: with the hand, and turned about that by a share of the hand's turn.
    swings = np.exp(1j * shares[:, None] * turned)
    bases = places + swings * (starts - places[0])[:, None]
    arms = wrists[:, 0] + 1j * wrists[:, 1] - bases - swings * (np.exp(1j * yaws) * shoulder)[:, None]
    rows = np.column_stack([bases.real.ravel(), bases.imag.ravel()])
    gaps = departure.room.floor.at(departure.room.gaps, rows).reshape(bases.shape).min(axis=1)
    radii = np.column_stack([np.abs(arms).ravel(), np.zeros(arms.size)])
    misses = misfits(robot, radii, Worksite(np.array([[0, 0, height]]))).reshape(arms.shape).max(axis=1)
    # A hand that slants had best point away from the shoulder.
    backwards = (np.abs(approaches) - (approaches * np.conj(arms) / np.abs(arms)).real).max(axis=1)
    stances = np.column_stack([starts.real, starts.imag, yaws])
    costs = (
        departure.travel(stances) + np.abs(np.diff(bases, axis=1)).sum(axis=1) - np.abs(np.diff(places)).sum()
    )
    costs = np.where(gaps > BASE_MARGIN + STEP, costs + ASTRAY * (misses + backwards**2), math.inf)
    best = dict.fromkeys(np.argsort(costs) // len(TURNINGS) * len(TURNINGS))
    least = {k: float(costs[k : k + len(TURNINGS)].min()) for k in list(best)[:2]}
    return [(stances[k], cost) for k, cost in least.items() if cost < math.inf]
