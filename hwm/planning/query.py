"""The search for one move's ways, as a record: what is asked, what has been tried, and what that shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from hwm.geometry.pose import Pose
from hwm.planning.candidates import alike
from hwm.planning.grasp_tests import GraspTest
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.sampling.counts import FEW, SOME
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


@dataclass(eq=False)
class Query:
    """One move to be made from one state, and what has been tried for it."""

    state: Belief
    move: Move
    later: Sequence[Move] = ()
    hint: MotionPlan | None = None
    """What resembles it is tried first."""
    tabu: Sequence[Candidate] = ()
    """What resembles one of these is tried last."""
    movable_blockers: Collection[str] = ()
    """What another plan could take out of the way."""
    grasp_test: GraspTest | None = None
    """It takes the place of asking what the next move can do with a grasp."""
    exited_early: bool = False
    """Whether a search was left out, since such a plan would do better."""
    proposed: list[Candidate] = field(default_factory=list)
    checked: list[Candidate] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    poses_tried: tuple[Pose, ...] = ()
    """The poses that were tested for the move to end in. It is set when there are no more ways."""

    def was_settled_for(self, motion_plan: MotionPlan) -> bool:
        """Whether it is the way that was chosen before, with no more faults than it had then."""
        hint = self.hint
        if hint is None or not alike(motion_plan.candidate, hint.candidate):
            return False
        return motion_plan.works >= hint.works and len(motion_plan.harm) <= len(hint.harm)

    @property
    def is_harmful_anyway(self) -> bool:
        """Whether so many ways have harmed one same thing that the rest will too. Places differ more than grasps."""
        counts = Counter(name for each in self.rejections if each.cause == "harm" for name in each.blockers)
        if self.move.takes:  # That one grasp slips says little about the next.
            del counts[self.move.subject]
        return max(counts.values(), default=0) >= (FEW if self.move.takes else SOME)

    @property
    def is_badly_held(self) -> bool:
        """Whether the hand keeps meeting nothing but what it lets go. No other place changes that."""
        own = sum(
            each.cause == "collision" and each.blockers == {self.move.subject} for each in self.rejections
        )
        return self.move.releases and own >= SOME and own == len(self.checked)

    def is_hemmed_in(self, scene: Scene) -> bool:
        """Whether most grasps have met loose neighbours, which they do from any stance."""
        met = sum(not each.blockers.isdisjoint(scene.movable) for each in self.rejections)
        return self.move.takes and met >= SOME and met > len(self.rejections) / 2
