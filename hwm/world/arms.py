"""Several arms in one state: what they feel and are told, all their joints in one row, and the idle ones' names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.robot.mobile import planar_pose
from hwm.world.deck import on_the_deck
from hwm.world.keyframe import displaced
from hwm.world.protocols import Command, Senses
from hwm.world.scene import Belief, HandState, Scene, WorldState

_Message = TypeVar("_Message", Senses, Command)


def arm_name(hand: str) -> str:
    """What an idle arm is called where it is in the way. No body's name has a blank."""
    return f"the {hand} arm"


def by_hand(robot: Robot, message: _Message) -> dict[str, _Message]:
    """What each arm feels or is told, in the robot's order. `message` is of the arm `robot`, with the others."""
    own = {robot.hand: replace(message, others={}) if message.others else message, **message.others}
    return {arm.hand: own[arm.hand] for arm in robot.every_arm}


def led_by(hand: str, messages: Mapping[str, _Message]) -> _Message:
    """One hand's, with the others'."""
    others = {name: message for name, message in messages.items() if name != hand}
    return replace(messages[hand], others=others) if others else messages[hand]


def idle_hands(robot: Robot, senses: Senses, held: Mapping[str, str | None]) -> dict[str, HandState]:
    return {
        hand: HandState(own.opening, held.get(hand), own.joints[robot.shared :])
        for hand, own in senses.others.items()
    }


def all_joints(robot: Robot, rows: Sequence[Array]) -> Array:
    """From each arm's joints, (..., n), to one row in which a base's are there once."""
    return np.concatenate([rows[0], *(row[..., robot.shared :] for row in rows[1:])], axis=-1)


def joints_by_hand(robot: Robot, joints: Array) -> dict[str, Array]:
    """The other way round."""
    base, start, own = joints[..., : robot.shared], robot.shared, {}
    for arm in robot.every_arm:
        end = start + len(arm.home) - robot.shared
        own[arm.hand], start = np.concatenate([base, joints[..., start:end]], axis=-1), end
    return own


def command_row(robot: Robot, command: Command) -> Array:
    """All the joints' targets, and then each hand's opening."""
    own = by_hand(robot, command).values()
    return np.append(all_joints(robot, [each.joints for each in own]), [each.opening for each in own])


def command_from(robot: Robot, row: Array) -> Command:
    joints, openings = np.split(row, [-len(robot.every_arm)])
    pairs = zip(joints_by_hand(robot, joints).items(), openings.tolist(), strict=True)
    return led_by(robot.hand, {hand: Command(own, opening) for (hand, own), opening in pairs})


def with_joints(scene: Scene, state: Belief, joints: Array) -> Belief:
    """The state with the working arm, and any base, at these joints. What they hold or bear goes along."""
    moved, loads = replace(state, joints=joints), {}
    for before in state.for_each_hand(scene):
        after = moved.with_hand(scene, before.hand)
        if before.held in state.poses and before.held and not np.array_equal(before.joints, after.joints):
            loads[before.held] = after.tool(scene) @ before.tool(scene).inverse() @ state.poses[before.held]
    if not np.array_equal(joints[: scene.robot.shared], state.joints[: scene.robot.shared]):
        shift = planar_pose(joints) @ planar_pose(state.joints).inverse()
        loads |= {name: shift @ state.poses[name] for name in on_the_deck(scene, state)}
    return displaced(scene, moved, loads, {}) if loads else moved


def as_if_withdrawn(scene: Scene, state: Belief, needed: Sequence[str | None] = ()) -> Belief:
    """The state with the idle arms at home, but for those that hold something that is `needed`."""
    working = state.hand
    for hand, own in state.idle_hands.items():
        if own.held is None or own.held not in needed:
            state = state.with_hand(scene, hand)
            state = with_joints(scene, state, scene.at(state).robot.home)
    return state.with_hand(scene, working)


_State = TypeVar("_State", bound=WorldState)


def let_go_by_the_others(state: _State, name: str) -> _State:
    idle = {x: replace(own, held=None) if own.held == name else own for x, own in state.idle_hands.items()}
    return replace(state, idle_hands=idle)


def idle_at_home(robot: Robot) -> dict[str, HandState]:
    """The hands other than this arm's, as they start: open, empty, and at home."""
    others = (arm for arm in robot.every_arm if arm.hand != robot.hand)
    return {arm.hand: HandState(arm.max_opening, None, arm.home[arm.shared :]) for arm in others}
