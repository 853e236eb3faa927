"""The demonstrator: the sampler with the true state, executed in real physics, and recorded move by move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from hwm.agent.fast import FastLoop
from hwm.agent.tracking import Tracker
from hwm.data.demonstrations.curriculum import practice_moves
from hwm.episode.arena import Port
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.dataset import DEPTH_UNITS, Record
from hwm.keyframes.extraction import extract_keyframes
from hwm.keyframes.labels import Demonstration
from hwm.keyframes.network_input import network_input_of
from hwm.keyframes.sampler import Sampler
from hwm.motion.mpc import QpController
from hwm.perception.estimator import StatePerception, first_belief
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.options import Options
from hwm.planning.refinement import Refiner
from hwm.sim.simulator import Simulator
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.layout.generate import Layout
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.relations import RELATIONS, holds, support
from hwm.world.scene import Belief, handle_frame
from hwm.world.subgoal import Move

_PRACTICE_ROUNDS = 7


class Demonstrator:
    """Executes the `teachers`' moves in the simulator with the true state, and records those that work."""

    def __init__(
        self,
        layout: Layout,
        skills: Skills,
        teachers: Sequence[Sampler],
        rng: np.random.Generator,
        images: bool,
    ) -> None:
        self._scene, self._skills, self._rng, self._images = layout.scene, skills, rng, images
        self._simulator, self._twin = Simulator(layout.scene, layout.start, rng), BulletTwin(layout.scene)
        simulator, collisions = self._simulator, CollisionChecker(layout.scene, self._twin)
        checker = FeasibilityChecker(layout.scene, skills, collisions)
        # Any feasible way is as good to show as any other, and the network should learn them all.
        self.refiner = Refiner(
            layout.scene, Options(layout.scene, skills, checker, teachers, lambda *_: rng.random())
        )
        port = Port(
            simulator.tick, simulator.sense, simulator.observe, self._step, lambda _: None, lambda _: None
        )
        self._fast = FastLoop(
            layout.scene, Tracker(layout.scene, port, QpController(), collisions), self._true_belief, rng
        )
        self._rows: list[tuple[Senses, Command, Array, list[float]]] = []
        self.belief = replace(first_belief(layout.scene, simulator.sense()), held=layout.start.held)
        self._look()

    def practise(self) -> Iterator[Record]:
        """Make a few random moves, and yield the records of those that worked."""
        for _ in range(_PRACTICE_ROUNDS):
            moves = practice_moves(self._scene, self._skills, self.belief, self._rng)
            refinement = self.refiner.refine(self.belief, moves)
            if moves and len(refinement.motion_plans) == len(moves):
                yield from self.show(moves, refinement.motion_plans, [""] * len(moves))
            if self.belief.held is not None:
                return

    def show(
        self, moves: Sequence[Move], hints: Sequence[MotionPlan | None], actions: Sequence[str]
    ) -> Iterator[Record]:
        """Make the moves in order, up to the first that fails."""
        for index, action in enumerate(actions):
            motion_plans = self.refiner.refine(self.belief, moves[index:], 1, hints[index:]).motion_plans
            record = self._record(motion_plans[0], action) if motion_plans else None
            if record is None:
                return
            yield record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._simulator.close()
        self._twin.close()

    def _record(self, motion_plan: MotionPlan, action: str) -> Record | None:
        scene, move, before, views = self._scene, motion_plan.move, self.belief, self._observation.views
        senses = self._simulator.sense()
        self._rows = [self._row(senses, Command(senses.joints, SQUEEZE if before.held else senses.opening))]
        self.belief, trouble = self._fast.track(motion_plan, before)
        self._look()
        if trouble is not None or not self._worked(motion_plan, before):
            return None
        joints, poses = (
            np.array([row[0].joints for row in self._rows]),
            np.array([row[2] for row in self._rows]),
        )
        commands = np.array([np.append(row[1].joints, row[1].opening) for row in self._rows])
        travel = np.array([row[3] for row in self._rows])
        gripper = np.array([Pose(matrix).as_array() for matrix in scene.robot.tools(joints)])
        if move.handled in scene.movable:
            subject = poses[:, scene.movable.index(move.handled), :3]
        else:  # A button stays where it is, however far its cap goes in.
            shares = travel[:, scene.jointed.index(move.subject)] * bool(move.effects)
            subject = np.array(
                [handle_frame(scene, before, move.subject, share).position for share in shares]
            )
        keyframes = np.array(extract_keyframes(gripper[:, :3], gripper[:, 3:], commands[:, -1] == SQUEEZE))
        arrays = {
            "time": np.array([row[0].time for row in self._rows]),
            "joints": joints,
            "commands": commands,
            "object_poses": poses,
            "travel": travel,
        }
        if self._images:
            arrays |= {
                "color": np.array([view.color for view in views]),
                "depth": np.array([(view.depth * DEPTH_UNITS).round() for view in views], dtype=np.uint16),
                "masks": np.array([view.masks for view in views]),
                "final_color": np.array([view.color for view in self._observation.views]),
                "camera_poses": np.array([view.world_from_camera.as_array() for view in views]),
                "camera_intrinsics": np.array([(view.focal, *view.principal) for view in views]),
            }
        texts = {
            "action": action,
            "move": str(move),
            "facts_before": self._facts(before),
            "facts_after": self._facts(self.belief),
            "body_names": "\n".join(scene.bodies),
            "object_names": "\n".join(scene.movable),
            "jointed_names": "\n".join(scene.jointed),
        }
        demonstration = Demonstration(
            network_input_of(scene, self._skills, before, move), gripper, commands[:, -1], subject, keyframes
        )
        return Record(demonstration, arrays, texts)

    def _worked(self, motion_plan: MotionPlan, before: Belief) -> bool:
        scene, move, belief = self._scene, motion_plan.move, self.belief
        if self._skills.of(move).shortfall(scene, before, belief, move) is not None:
            return False
        if not all(holds(RELATIONS, scene, belief, fact) for fact in move.effects):
            return False
        # A grasp in which the object swings round is no example to follow.
        return not move.takes or belief.poses[move.subject].angle(motion_plan.end.poses[move.subject]) < 0.35

    def _facts(self, belief: Belief) -> str:
        facts = [str(fact) for name in self._scene.movable if (fact := support(self._scene, belief, name))]
        for name in self._scene.jointed:
            relations = ["pressed"] if self._scene.bodies[name].shape.is_button else ["open", "closed"]
            facts += [f"{r} {name}" for r in relations if RELATIONS[r].holds(self._scene, belief, name)]
        return "\n".join(facts)

    def _look(self) -> None:
        self._observation = self._simulator.observe()
        self.belief = StatePerception(self._simulator.truth).update(
            self._scene, self._observation, self.belief
        )

    def _true_belief(self, expected: Belief) -> Belief:
        return replace(expected, poses=self._simulator.truth().poses)

    def _step(self, command: Command) -> Senses:
        senses = self._simulator.step(command)
        self._rows.append(self._row(senses, command))
        return senses

    def _row(self, senses: Senses, command: Command) -> tuple[Senses, Command, Array, list[float]]:
        return (
            senses,
            command,
            self._simulator.true_poses(),
            [self._simulator.true_travel(n) for n in self._scene.jointed],
        )
