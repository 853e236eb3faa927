"""The dense baseline: every control step is predicted from the one before, and the arm follows them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from hwm.geometry.pose import Pose
from hwm.keyframes.dense_network import DenseNetwork, ticks_of
from hwm.keyframes.labels import Step
from hwm.keyframes.learned import Proposal, chosen_modes
from hwm.keyframes.network import FULL_LOOPS, even_schedule, inputs_of
from hwm.keyframes.network_input import HAND, SUBJECT, NetworkInput, network_input_of
from hwm.keyframes.tracks import PHASES, PhaseFrame
from hwm.robot.gripper import FLIP
from hwm.sampling.modes import MODES
from hwm.skills.library import Skills
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_SPREAD_BY = 0.06  # [m] before the hand arrives, the fingers are as wide as they need to be.
_NEAR_KEYFRAME = 0.012  # [m]: steps closer than this would undo the feasibility checker's nudge.
_STILL = 0.002  # [m]


@dataclass
class _Rollout:
    """One mode, with the hand one way round. It grows by a phase at a time."""

    mode: int
    score: float
    turn: Pose
    hand: Pose
    subject: Pose
    steps: list[Step] = field(default_factory=list)
    paths: list[list[Pose]] = field(default_factory=list)
    """The hand's poses on the way to each of `steps`."""
    spread: float = SQUEEZE


class DensePredictor:
    """Proposes candidates with a pose for every control step."""

    source = "dense"

    def __init__(
        self, network: DenseNetwork, skills: Skills, loops: int = FULL_LOOPS, unlikely: bool = False
    ) -> None:
        self._network, self._schedule, self._unlikely = network, even_schedule(loops), unlikely
        self._skills = skills

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        """Keyframes stand only where the gripper works, and at the end. The other steps are their `via`."""
        if (
            move.spot is not None and move.spot.way_in
        ):  # The weights know only of setting a thing down as it stands.
            return []
        network_input, candidates, widest = (
            network_input_of(scene, self._skills, belief, move),
            [],
            scene.robot.gripper.max_opening,
        )
        for rollout in self._roll_out(network_input):
            sketch = Sketch(scene, belief, move, Pose(network_input.frames[SUBJECT]))
            for step, path in zip(rollout.steps, rollout.paths, strict=True):
                if not sketch.keyframes and rollout.spread != SQUEEZE:
                    cut = max((k for k, p in enumerate(path) if p.distance(path[-1]) > _SPREAD_BY), default=0)
                    sketch.add(path[cut], min(rollout.spread, widest), via=_via(sketch.hand, path[: cut + 1]))
                    path = path[cut:]
                pose = step.pose if step.carries else path[-1]
                sketch.add(pose, min(step.opening, widest), step.carries, _via(sketch.hand, path))
            candidates.append(Candidate(sketch.keyframes, rollout.score, self.source))
        return candidates

    def propose(self, network_input: NetworkInput) -> list[Proposal]:
        """Where each phase ends. Slots count from the first gripper transition, as keyframes' do."""
        return [Proposal(rollout.score, rollout.steps) for rollout in self._roll_out(network_input)]

    @torch.inference_mode()
    def _roll_out(self, network_input: NetworkInput) -> list[_Rollout]:
        if network_input.skill not in self._network.skills:
            return []
        inputs, network = inputs_of([network_input], self._network.skills), self._network
        encoding = network.encode(inputs)
        _, states, logits = network.think(encoding, inputs.present, self._schedule)
        phases, scores = network.phases(states[0], encoding.extents[0]), logits[0].softmax(0).numpy()
        flags, ticks = (phases.flags > 0).numpy(), ticks_of(phases)
        hand, subject = Pose(network_input.frames[HAND]), Pose(network_input.frames[SUBJECT])
        rollouts = [
            _Rollout(mode, float(scores[mode]), turn, hand @ turn, subject)
            for mode in chosen_modes(network_input, scores, self._unlikely)
            for turn in _turns(hand, subject, mode)
        ]
        for phase in range(PHASES):
            going = [r for r in rollouts if len(r.steps) == phase and flags[r.mode, phase, 0]]
            if not going:
                break
            modes, frames, starts = [r.mode for r in going], [], []
            for r in going:
                carries = bool(flags[r.mode, phase, 2])
                released = r.hand if phase and flags[r.mode, phase - 1, 1] else None
                frames.append(PhaseFrame(network_input, r.mode, carries, released))
                starts.append(frames[-1].numbers((r.subject if carries else r.hand).matrix[None])[0])
            start = torch.tensor(np.array(starts), dtype=torch.float32)
            numbers = network.roll_out(
                phases.context[modes, phase], phases.pull[modes, phase], start, ticks[modes, phase]
            )
            for r, frame, rows in zip(going, frames, numbers.double().numpy(), strict=True):
                path = frame.poses(rows[: int(ticks[r.mode, phase])])
                _, squeezing, carries = flags[r.mode, phase].tolist()
                last = phase == PHASES - 1 or not flags[r.mode, phase + 1, 0]
                gap = max(float(phases.openings[r.mode, phase]), 0.002)
                _extend(r, path, SQUEEZE if squeezing == last else gap, carries)
                r.spread = gap if phase == 0 and not squeezing else r.spread
        return [rollout for rollout in rollouts if rollout.steps]


def _turns(hand: Pose, subject: Pose, mode: int) -> list[Pose]:
    """A grasp can be reached with the wrist wound either way; the shorter comes first."""
    if MODES[mode].kind == "turn":
        return [Pose()]
    return sorted((Pose(), FLIP), key=lambda turn: (hand @ turn).angle(subject @ MODES[mode].rotation))


def _extend(rollout: _Rollout, path: list[Pose], opening: float, carries: bool) -> None:
    grip = rollout.subject.inverse() @ rollout.hand if carries else Pose()
    rollout.steps.append(Step(len(rollout.steps) + 1, path[-1], opening, carries))
    unturned = grip @ rollout.turn
    rollout.paths.append([pose @ unturned for pose in path])
    rollout.hand, rollout.subject = path[-1] @ grip, path[-1] if carries else rollout.subject


def _via(start: Pose, path: Sequence[Pose]) -> tuple[Pose, ...]:
    """The steps before the last, without those that stand still. Never empty, so that no path is planned."""
    kept = [start]
    for pose in path[:-1]:
        clear = min(pose.distance(start), pose.distance(path[-1])) > _NEAR_KEYFRAME
        if clear and pose.distance(kept[-1]) > _STILL:
            kept.append(pose)
    return tuple(kept[1:]) or (path[-1],)
