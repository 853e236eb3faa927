"""The ways into and out of tight places."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.collision.solids import Solids
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose
from hwm.robot.arm import hand_rotation
from hwm.sampling.ways import Room, distance_out, is_threaded, nearest_ways_out, retreats, way_off


def corridor(way, length):
    """`way` is where it is blocked, and where it gets free."""
    blocked_at, free_at = way
    return Room.BLOCKED if length == blocked_at else Room.FREE if length >= free_at else Room.TIGHT


def test_the_shortest_ways_come_first_and_none_goes_through_a_wall():
    ways = [(None, 5), (2, 3), (None, 2), (None, 99), (7, 4)]
    assert list(nearest_ways_out(ways, corridor, range(1, 10))) == [(ways[2], 2), (ways[4], 4), (ways[0], 5)]
    assert distance_out(lambda length: corridor((2, 3), length), range(1, 10)) is None


@pytest.mark.parametrize("pitch", [0.0, 1.2])
def test_a_hand_retreats_backwards_first_and_its_ways_turn_with_it(pitch):
    hand, turn = hand_rotation(pitch), Pose.at((0, 0, 0), 2.0)
    ways = np.array(list(retreats(hand)))
    assert np.allclose(ways[0], -hand.rotation[:, 2]) and (ways @ hand.rotation[:, 2] < 1e-9).all()
    assert np.allclose(list(retreats(turn @ hand)), turn.apply(ways))


def test_a_loose_ring_is_lifted_off_its_peg_without_touching_it(tabletop):
    scene, state = tabletop(
        ring=("box", (0.07, 0.07, 0.015), (0.5, 0, 0.0075)),
        peg=("cylinder", (0.012, 0.012, 0.1), (0.5, 0, 0.05)),
    )
    sides = [Pose.at((0, 0, 0), k * np.pi / 2) @ Pose.at((0.028, 0, 0)) for k in range(4)]
    ring = replace(
        scene.bodies["ring"].shape, parts=tuple(Part("box", (0.014, 0.07, 0.015), p) for p in sides)
    )
    state = replace(state, shapes={"ring": ring})
    assert is_threaded(scene, state, "ring")
    (shift,) = way_off(scene, state, "ring")
    points, solids = (
        state.poses["ring"].apply(ring.surface),
        Solids(scene, state, ["ring"]),
    )
    assert 0.099 < shift[2] < 0.13
    assert min(solids.gap(points + share * shift) for share in np.linspace(0.01, 1, 200)) > 0
    beside = replace(state, poses={**state.poses, "peg": Pose.at((0.6, 0, 0.05))})
    assert not is_threaded(scene, beside, "ring") and way_off(scene, beside, "ring") == ()
