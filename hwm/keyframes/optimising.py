"""The learned predictor with its forecast: what the two networks propose, improved and ranked by what it leads to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwm.geometry.pose import Array
from hwm.keyframes.contact.model import ContactModel
from hwm.keyframes.sources import with_geometry_at
from hwm.sampling.ways import way_off
from hwm.skills.grasp import with_way_off
from hwm.world.keyframe import Candidate, Predictor
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_SURE = 0.96


@dataclass(frozen=True, eq=False)
class OptimisingPredictor:
    """`usual` proposes the ways that were demonstrated. Grasps are also sought anew, from `seeds` observed points."""

    usual: Predictor
    contact: ContactModel
    seeds: int
    rounds: int
    content: bool = False
    """It seeks none if a usual grasp is all but sure to work."""
    searches: bool = False
    """Its many grasps are screened by the move that follows, before they are checked."""
    source = "learned"

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        if move.takes and not scene.robot.gripper.pinches:  # It has learned only of fingers.
            return []
        usual = list(self.usual.predict(scene, belief, move))
        if not move.takes:
            return usual
        grasps = self._grasps(scene, belief, move, usual)
        # Like the way onto a peg, the way off one is a path, and comes from geometry.
        off = way_off(scene, belief, move.subject)
        return [_led_off(belief, move, grasp, off) for grasp in grasps]

    def _grasps(self, scene: Scene, belief: Belief, move: Move, usual: list[Candidate]) -> list[Candidate]:
        if outcomes := self.contact.outcomes(scene, belief, move, [each.keyframes for each in usual]):
            usual = [replace(each, outcome=outcome) for each, outcome in zip(usual, outcomes, strict=True)]
        if self.content and (sure := [c for c in usual if c.outcome and c.outcome.chance >= _SURE]):
            # The forecast cannot rank these, so that is left to how usual and how near they are.
            return [replace(each, outcome=None) for each in sure]
        return usual + self.contact.grasps(scene, belief, move, self.seeds, self.rounds)


def _led_off(belief: Belief, move: Move, grasp: Candidate, shifts: Sequence[Array]) -> Candidate:
    """The grasp with the way off a peg in place of its own lift, and labelled so."""
    keyframes = with_way_off(belief, move, grasp.keyframes, shifts)
    added = [index for index, keyframe in enumerate(keyframes) if keyframe not in grasp.keyframes]
    return with_geometry_at(replace(grasp, keyframes=keyframes), added)
