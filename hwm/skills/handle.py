"""What opening and closing share: taking a handle, and going where its joint leads."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from hwm.collision.tolerances import SAME_PLACE, SAME_TURN
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Joint
from hwm.robot.arm import SIDE_PITCH, hand_rotation
from hwm.sampling.front_pushes import front_pushes
from hwm.sampling.handle_grasps import handle_grasps, handle_width
from hwm.sampling.ways import GRASP_ROOM, SHUT
from hwm.skills.nudging import finger_work
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Candidate, Keyframe, carried_objects
from hwm.world.relations import Fact, on_handle
from hwm.world.scene import Belief, Scene, WorldState, handle_frame
from hwm.world.subgoal import Move, Placement


class HandleSkill(Skill):
    """Moves a drawer or a door to the share of its travel that `aim` gives."""

    miss = "no-grasp"
    relation: str
    """What it brings about."""
    opposite: str

    @abstractmethod
    def aim(self, joint: Joint, move: Move) -> float:
        """The share of the joint's travel that it aims for."""

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation == "holding" and not fact.negated and scene.bodies[fact.args[0]].shape.has_handle:
            # The handle is taken as for the move that is to follow, and the hand stays there.
            there = Fact(self.relation, fact.args) in change.before
            there |= Fact(self.opposite, fact.args) not in change.before and self.relation == "open"
            return None if there else Move(self.name, fact.args[0], effects=(fact,))
        if fact.relation != (self.opposite if fact.negated else self.relation):
            return None
        return Move(self.name, fact.args[0], effects=(Fact(self.relation, fact.args),))

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        joint = belief.shape(scene, move.subject).joint
        assert joint is not None
        end = Placement(handle_frame(scene, belief, move.subject, self.aim(joint, move)))
        return [end] if any(joint.handle_size) else []

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        handle = handle_frame(scene, state, move.subject)
        return handle, move.spot.pose if move.spot else None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        frame, _ = self.anchors(scene, belief, move)
        return (self._pull(scene, belief, move, [frame @ hand_rotation(pitch)]) for pitch in (0, SIDE_PITCH))

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """Grasps of the handle at any slant, and then pushes on the front."""
        name, joint = move.subject, belief.shape(scene, move.subject).joint
        assert joint is not None
        frame, _ = self.anchors(scene, belief, move)
        for hands, score in handle_grasps(scene, belief, name, self.aim(joint, move)):
            yield Candidate(self._pull(scene, belief, move, hands), score)
        for before, (hands, score), end in front_pushes(scene, belief, name, self.aim(joint, move)):
            sketch = Sketch(scene, belief, move, frame).add(before, SHUT).add(hands[0], SHUT)
            sketch.lead(handle_frame(scene, belief, name, end), SHUT, hands[1:]).leave(SHUT)
            yield Candidate(sketch.keyframes, score)

    def _pull(self, scene: Scene, belief: Belief, move: Move, hands: Sequence[Pose]) -> tuple[Keyframe, ...]:
        """With only the first of `hands`, the hand goes as a part of the handle."""
        (frame, end), joint = self.anchors(scene, belief, move), belief.shape(scene, move.subject).joint
        assert joint is not None and end is not None
        width = handle_width(joint, frame.inverse() @ hands[0])
        sketch = Sketch(scene, belief, move, frame).take(hands[0], width)
        return sketch.lead(end, width + GRASP_ROOM, hands[1:]).leave(width + GRASP_ROOM).keyframes

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """On its way to the handle, the open hand is to touch nothing."""
        at = finger_work(belief, keyframes) or 0
        # While they are led along, it and what is in it are not where the check would look for them.
        led = dict.fromkeys([move.subject, *carried_objects(scene, belief, move.subject)], math.inf)
        depth = RESTING if on_handle(scene, belief, move.subject) else 0.0
        meant = [replace(keyframe, touches={move.subject: depth}) for keyframe in keyframes[: at + 1]]
        if move.outcome != Fact("holding", (move.subject,)):  # For that, the hand stays where it has gripped.
            meant += [replace(k, touches=led) if k.carries else k for k in keyframes[at + 1 :]]
        is_there = depth and keyframes[at].squeezes and _is_at(scene, belief, keyframes[at].gripper)
        return tuple(meant[at:] if is_there else meant)


def _is_at(scene: Scene, belief: Belief, grip: Pose) -> bool:
    """Whether the hand has that pose already, either way round."""
    hand = scene.robot.tool(belief.joints)
    turn = min(hand.angle(grip @ each) for each in (Pose(), *scene.robot.gripper.symmetries))
    return hand.distance(grip) < SAME_PLACE and turn < SAME_TURN
