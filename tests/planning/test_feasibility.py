from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.forecast import RigidAttachment
from hwm.planning.kinematics import straight
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.timing import paced_to
from hwm.robot.arm import hand_rotation
from hwm.skills.decomposition import moves_to
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.relations import Fact
from hwm.world.scene import Guardrails, Zone

CUBE = (0.04, 0.04, 0.04)
A = ("box", CUBE, (0.5, 0, 0.02))


def hand(x, y, z):
    return Pose.at((x, y, z)) @ hand_rotation(0)


def lift(x=0.5, y=0.0, z=0.025):
    return (
        Keyframe(hand(x, y, 0.1), 0.06),
        Keyframe(hand(x, y, z), 0.0),
        Keyframe(hand(x, y, 0.1), 0.0, carries=True),
    )


def check(place, keyframes):
    return place.checker.check(place.belief, place.moves("holding a")[0], Candidate(keyframes))


def test_a_sound_grasp_gets_a_motion_plan_that_passes_through_its_keyframes(desk):
    place = desk(a=A)
    found = check(place, lift())
    assert (
        isinstance(found, MotionPlan) and found.end.held == "a" and found.end.opening == pytest.approx(0.04)
    )
    assert found.end.poses["a"].position == pytest.approx((0.5, 0, 0.095))
    assert found.segments[0].guide[0] == pytest.approx(place.belief.joints)
    for segment, keyframe in zip(found.segments, lift(), strict=True):
        assert place.scene.robot.tool(segment.guide[-1]).distance(keyframe.gripper) < 1e-4


@pytest.mark.parametrize(
    ("things", "keyframes", "cause", "blockers"),
    [
        ({}, lift(x=1.3), "unreachable", set()),
        ({}, lift(y=0.15), "no-grasp", set()),
        ({"b": ("box", CUBE, (0.5, 0.05, 0.02))}, lift(), "no-grasp", {"b"}),
        (
            {"guardrails": Guardrails(keep_out=(Zone("z", Pose.at((0.5, 0.08, 0.1)), np.full(3, 0.05)),))},
            lift(),
            "guardrail",
            {"z"},
        ),
    ],
)
def test_a_rejection_names_its_cause_and_what_is_in_the_way(desk, things, keyframes, cause, blockers):
    found = check(desk(a=A, **things), keyframes)
    assert (found.cause, found.blockers) == (cause, blockers)


def test_what_a_keyframe_may_touch_is_no_collision(desk):
    place = desk(a=A, b=("box", CUBE, (0.5, 0.05, 0.02)))

    class Lenient(type(place.skills.of(place.moves("holding a")[0]))):
        def interpret(self, *given):
            return tuple(replace(k, touches={**k.touches, "b": 0.05}) for k in super().interpret(*given))

    place.checker._skills = type(place.skills)([Lenient()])
    assert isinstance(check(place, lift()), MotionPlan)


def test_the_outcome_is_the_forecasters(desk):
    place = desk(a=A)

    class Slippery(RigidAttachment):
        def forecast(self, *given):
            *first, last = super().forecast(*given)
            return [*first, replace(last, held=None)]

    place.checker._forecaster = Slippery(place.scene, place.skills, place.checker.collisions.twin)
    assert check(place, lift()).cause == "no-grasp"


def test_a_keyframes_speed_is_kept(desk):
    place = desk(a=A)
    robot = place.scene.robot
    start = next(robot.solutions(hand(0.5, -0.2, 0.2), robot.home))
    path, keyframe = (
        straight(robot, start, hand(0.5, 0.2, 0.2)),
        Keyframe(hand(0.5, 0.2, 0.2), 0.0, motion="straight"),
    )

    def fastest(keyframe):
        tools = robot.tools(paced_to(place.scene, keyframe, path))[:, :3, 3]
        return np.linalg.norm(np.diff(tools, axis=0), axis=1).max() / 0.05

    assert 0.07 < fastest(replace(keyframe, speed=0.1)) <= 0.1 and fastest(keyframe) > 0.5


@pytest.mark.parametrize("known", [True, False])
def test_the_hand_may_leave_a_shape_that_is_fatter_than_the_fingers_feel(desk, known):
    place = desk(a=A)
    scene = replace(
        place.scene, bodies={**place.scene.bodies, "a": replace(place.scene.bodies["a"], known=known)}
    )
    checker = FeasibilityChecker(scene, place.skills, CollisionChecker(scene, place.checker.collisions.twin))
    holding = replace(check(place, lift()).end, opening=0.018)
    (move,) = moves_to(scene, place.skills, Fact("on", ("a", "table")), "a")
    down = (
        Keyframe(hand(0.5, 0, 0.08), 0.0, carries=True),
        Keyframe(hand(0.5, 0, 0.026), 0.027, carries=True),
        Keyframe(hand(0.5, 0, 0.1), 0.027),
    )
    assert isinstance(checker.check(holding, move, Candidate(down)), MotionPlan)
