"""Taking a shallow dish by its lip, so that it hangs from the fingers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from hwm.sampling.directions import UP
from hwm.sampling.lip_pinches import lip_pinches
from hwm.skills.grasp import Grasp, lifting
from hwm.skills.meaning import SLOWLY
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import RESTING, Candidate, Keyframe
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.surfaces import floors


class LipPinch(Grasp):
    """The grasp of a move whose purpose is `dangle`. No fact asks for it: a repair does."""

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        frame, shape = self.anchors(scene, belief, move)[0], belief.shape(scene, move.subject)
        clear = [shape.size.max() * UP]  # However far it swings down.
        for hand, width in lip_pinches(scene.robot.gripper, shape, belief.poses[move.subject]):
            yield Candidate(lifting(Sketch(scene, belief, move, frame), frame, hand, width, clear), 1.0)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """The fingertips may touch down. The lift is slow, so that the fingers close as the dish swings."""
        over, grip, lift = keyframes
        touches = dict.fromkeys([move.subject, *floors(scene, belief)], RESTING)
        load_touches = dict.fromkeys(scene.bodies, RESTING)
        grip, lift = (replace(each, touches=touches, load_touches=load_touches) for each in (grip, lift))
        return over, grip, replace(lift, motion="straight", speed=SLOWLY, label=f"lift {move.subject}")
