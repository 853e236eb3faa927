"""The twin: a second world, posed from a belief, for exact collision queries, settling and imagined pictures."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.sim.rendering import render
from hwm.sim.sandbox import Sandbox
from hwm.sim.scratch import BulletScratch
from hwm.sim.stage import Stage
from hwm.world.arms import by_hand
from hwm.world.cameras import SPECTATOR, Camera
from hwm.world.protocols import Observation, Rest, Senses, View
from hwm.world.rollouts import HandMotion, Rollout
from hwm.world.scene import Belief, Physical, Scene, WorldState


class BulletTwin:
    """The `Twin` in PyBullet: the agent's own world for distances, settling and pictures.

    It shares nothing with the executed world.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._stage = Stage(scene, drawn=False)
        self._scratch: BulletScratch | None = None
        self._scratch_physics: Mapping[str, Physical] = {}
        self._sandboxes: dict[str, Sandbox] = {}
        self.rollouts = 0
        """How many it has made."""
        self.rollouts_s = 0.0

    def gaps(self, state: WorldState, names: Collection[str], within: float) -> dict[str, float]:
        return self._gaps(state, None, names, within)

    def load_gaps(
        self, state: WorldState, load: str, names: Collection[str], within: float
    ) -> dict[str, float]:
        return self._gaps(state, load, names, within)

    def lowered(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Pose | None:
        return self._scratch_for(state).lowered(state, name, ignore)

    def settled(self, state: WorldState, name: str, ignore: Collection[str] = ()) -> Rest | None:
        return self._scratch_for(state).settled(state, name, ignore)

    def rolled_out(self, state: Belief, motion: HandMotion, most_force: float = math.inf) -> Rollout:
        if state.hand not in self._sandboxes:
            self._sandboxes[state.hand] = Sandbox(self._scene.for_hand(state.hand))
        started = time.perf_counter()
        rollout = self._sandboxes[state.hand].rolled_out(state, motion, most_force)
        self.rollouts += 1
        self.rollouts_s += time.perf_counter() - started
        return rollout

    def picture(
        self, state: WorldState, size: tuple[int, int] = (320, 240), camera: Camera | None = None
    ) -> Array:
        self._show(state)
        camera = state.placed(self._scene, camera or SPECTATOR.fitted(self._scene.robot))
        return render(self._stage.engine, replace(camera, size=size), self._scene.light)[0]

    def observe(self, state: WorldState, senses: Senses) -> Observation:
        """What the sensors would see of a state, for environments that give states and no pictures."""
        self._show(state)
        return take_views(self._stage, senses)

    def close(self) -> None:
        self._stage.engine.close()
        self._drop_scratch()
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _gaps(
        self, state: WorldState, load: str | None, names: Collection[str], within: float
    ) -> dict[str, float]:
        self._pose(state)
        mover = self._stage.robot if load is None else self._stage.ids[load]
        limb = self._stage.limbs.get(state.hand)
        return {
            name: gap for name in names if (gap := self._stage.gap(mover, name, within, limb)) is not None
        }

    def _show(self, state: WorldState) -> None:
        if not self._stage.drawn:  # Most twins are never asked for a picture.
            self._stage.engine.close()
            self._stage = Stage(self._stage.scene)
        self._pose(state)

    def _pose(self, state: WorldState) -> None:
        self._reshape(state)
        self._stage.pose(state)

    def _scratch_for(self, state: WorldState) -> BulletScratch:
        self._reshape(state)
        if self._scratch is not None and state.physics != self._scratch_physics:
            self._drop_scratch()
        if self._scratch is None:
            bodies = {name: state.body(self._scene, name) for name in self._scene.bodies}
            self._scratch, self._scratch_physics = (
                BulletScratch(replace(self._scene, bodies=bodies)),
                state.physics,
            )
        return self._scratch

    def _reshape(self, state: WorldState) -> None:
        for name, body in self._stage.scene.bodies.items():
            if body.shape is not (shape := state.shape(self._scene, name)):
                self._stage.exchange(replace(body, shape=shape))
                self._drop_scratch()

    def _drop_scratch(self) -> None:
        if self._scratch is not None:
            self._scratch.close()
            self._scratch = None


def take_views(stage: Stage, senses: Senses) -> Observation:
    """Render each of the scene's sensors on a stage as it is posed now."""
    index = np.full(stage.engine.getNumBodies() + 1, -1, dtype=np.int16)
    index[list(stage.ids.values())] = range(len(stage.ids))
    views, felt = [], by_hand(stage.scene.robot, senses)
    for sensor in stage.scene.sensors:
        arm = stage.scene.robot.arm_with(sensor.link or "")
        camera = sensor.placed(arm, felt[arm.hand].joints, felt[arm.hand].opening)
        color, depth, ids = render(stage.engine, camera, stage.scene.light)
        views.append(View(color, depth, index[ids], camera.pose, camera.focal, camera.principal))
    return Observation(senses, tuple(views), tuple(stage.ids))
