"""Dragging or pushing a thing to its place with a tool that is in the hand."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from hwm.collision.tolerances import FINGER, MARGIN, PALM_ROOM, STEP, TRANSIT_MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import SEVERAL
from hwm.sampling.directions import QUARTER_TURN, turns
from hwm.skills.nudging import nudged
from hwm.skills.skill import Change, Skill
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.surfaces import floors

_SKIM = 2 * MARGIN  # Of the tool over the floor. It is long, so a slight tilt in the fingers dips its end.
_BEHIND = 2 * PALM_ROOM  # Of the tool behind the thing, where it comes down.
_OVER = TRANSIT_MARGIN + _SKIM  # Of the tool over the thing, on its way there and back.
_SPEED = 0.12  # [m/s]: slow enough for the thing to stop when the tool does.
_LANE = STEP / 2  # Between the lanes that are tried, and between the points that stand for the tool.
_UNEVEN = _LANE / 2  # Within which those points make one flat face.
_NARROWEST = FINGER  # [m] of a face. A thing rolls off a narrower one.
_FACES = SEVERAL  # That are offered for each turn of the tool. The rest are worse, and much the same.
_FUSSINESS = 4  # How steeply a score falls for a face that is narrow, or far from the hand's line.
_PHASES = ("over", "behind", "there", "away")
_TURNS = turns(QUARTER_TURN)  # Each side of the tool may lead.


class Drag(Skill):
    """Moves a thing along its floor with a flat face of what is in the hand."""

    name, miss = "drag", "unstable"

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        move, tool = change.relocation(self.name, fact), change.kept
        if move is None or tool in (None, move.subject):
            return None
        return replace(move, held_before=tool, held_after=tool)

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        return filter(None, goal_poses())

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """A flat face of the tool comes down behind the thing, and takes it straight there."""
        assert move.spot is not None
        thing, tool, name = belief.poses[move.subject], belief.poses[move.handled], move.subject
        shift = (move.spot.pose.position - thing.position) * (1, 1, 0)
        way = Pose.at(thing.position * (1, 1, 0), math.atan2(shift[1], shift[0]))  # Its x is the way to go.
        low, high = bounds(scene, belief, name, way)
        level = upright_frame_of(scene, belief, move.handled)
        points = (level.inverse() @ tool).apply(belief.shape(scene, move.handled).sampled(_LANE))
        grip = level.inverse() @ scene.robot.tool(belief.joints)
        # The fingertips too must stay off the floor.
        height = max(_SKIM - points[:, 2].min(), scene.robot.gripper.tip_room + MARGIN - grip.position[2])
        depth = min(belief.shape(scene, name).size[:2]) / 2  # A face turns a box square to itself.
        moved = {name: thing.shifted(shift)}
        for turn in _TURNS:
            outline = Pose.at((0, 0, 0), turn).apply(points[points[:, 2] + height < high[2] - low[2]])
            for face, lane, width in _faces(outline, high - low):
                start = way @ Pose.at((low[0] - _BEHIND - face, -lane, low[2] + height), turn) @ grip
                end = start.shifted(shift + way.rotation[:, 0] * (_BEHIND - low[0] - depth))
                up, back = np.array([0, 0, high[2] - low[2] + _OVER]), -way.rotation[:, 0] * _BEHIND
                way_there: Iterable[tuple[Pose, dict[str, Pose]]] = (
                    (start.shifted(up), {}),
                    (start, {}),
                    (end, moved),
                    (end.shifted(back + up), moved),
                )
                keyframes = tuple(
                    Keyframe(hand, SQUEEZE, objects, carries=True) for hand, objects in way_there
                )
                covered = min(1.0, width / (high - low)[1])
                yield Candidate(keyframes, (covered * math.exp(-abs(lane))) ** _FUSSINESS)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        if len(keyframes) != len(_PHASES):
            return keyframes
        tool, floor = move.handled, bounds(scene, belief, move.subject)[0][2]
        held = (scene.robot.tool(belief.joints).inverse() @ belief.poses[tool]).apply(
            belief.shape(scene, tool).corners
        )
        for at in (1, 2):  # Each is nudged to skim the floor.
            hand = keyframes[at].gripper
            lowest = min(
                hand.apply(held)[:, 2].min() - _SKIM, hand.position[2] - scene.robot.gripper.tip_room - MARGIN
            )
            keyframes = nudged(keyframes, at, floor - lowest, False)
        over, behind, there, away = keyframes
        free = dict.fromkeys([move.subject, *floors(scene, belief)], math.inf)
        return (
            replace(over, label=f"reach behind {move.subject}"),
            replace(behind, label=f"lower {tool}"),
            replace(there, load_touches=free, motion="straight", speed=_SPEED),
            replace(away, load_touches=free, label="withdraw"),
        )


def _faces(outline: Array, room: Array) -> Iterator[tuple[float, float, float]]:
    """Flat stretches of an outline that face +x, with `room` free before them: their x, their y and their width."""
    if not len(outline):
        return
    found = []
    for lane in np.arange(outline[:, 1].min(), outline[:, 1].max() + STEP, _LANE):
        ahead = outline[np.abs(outline[:, 1] - lane) < room[1] / 2 + _BEHIND / 2]
        xs = np.sort(ahead[:, 0])
        for face in xs[np.diff(xs, append=math.inf) > room[0] + 2 * _BEHIND]:
            across = ahead[np.abs(ahead[:, 0] - face) < _UNEVEN, 1] - lane
            if (width := 2 * min(across.max(), -across.min())) > _NARROWEST:
                found.append((float(face), float(lane), float(width)))
    kept: list[tuple[float, float, float]] = []
    for face, lane, width in sorted(found, key=lambda each: (-round(min(each[2], room[1]), 2), abs(each[1]))):
        if len(kept) < _FACES and all(math.dist((face, lane), other[:2]) > 2 * STEP for other in kept):
            kept.append((face, lane, width))
    yield from kept
