"""Somebody else's world, mirrored on a stage, so that it is judged, watched and recorded as hwm's own is."""

from __future__ import annotations

import math
import time
from dataclasses import replace

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.rendering.sight import render
from hwm.sim.stage import Stage
from hwm.world.arms import by_hand, led_by
from hwm.world.environment import World
from hwm.world.protocols import Command, Observation, Senses
from hwm.world.scene import Scene, WorldState, shaped
from hwm.world.subgoal import Subgoal

_PERIOD = 0.05  # [s]


class Mirror:
    """Adapts any `World` to `Executed`: it checks the world's answers, and poses a stage as its true state."""

    def __init__(self, world: World, scene: Scene) -> None:
        self.source, self.scene, self.tick, self.ticks = world, scene, world.tick, 0
        self.physics_s = self.render_s = 0.0
        if not (0 < self.tick <= _PERIOD and math.isclose(_PERIOD / self.tick, round(_PERIOD / self.tick))):
            raise _fault(f"has a tick of {self.tick} s", "It must be 0.05, or a whole fraction of that.")
        for ground in scene.grounds - scene.fixtures.keys():
            hint = "Give the surface that things stand on that name."
            raise _fault(f"has a scene without the fixture '{ground}'", hint)
        self._read(world.sense())
        self.stage = Stage(shaped(scene, self._truth), drawn=False)
        self.stage.pose(self._truth)

    @property
    def time(self) -> float:
        return self.ticks * self.tick

    def sense(self) -> Senses:
        return self._senses

    def step(self, command: Command) -> Senses:
        started = time.perf_counter()
        senses = self.source.step(command)
        self.physics_s += time.perf_counter() - started
        self.ticks += 1
        self._read(senses)
        self.stage.pose(self._truth)
        return self._senses

    def observe(self) -> Observation:
        started = time.perf_counter()
        observation = self.source.observe() or self._drawn()
        self.render_s += time.perf_counter() - started
        if not set(self.scene.grounds) <= set(observation.names) or not observation.views:
            grounds = ", ".join(map(repr, self.scene.grounds))
            raise _fault(
                f"sees {observation!r:.60}", f"An observation has a view, and {grounds} among its `names`."
            )
        return replace(observation, senses=self._senses)

    def truth(self) -> WorldState:
        return self._truth

    def true_poses(self) -> Array:
        return np.array([self._truth.poses[name].as_array() for name in self.scene.movable]).reshape(-1, 7)

    def true_travel(self, name: str) -> float:
        return self._truth.travel[name]

    def truly_held(self) -> dict[str, str | None]:
        return {hand: own.held for hand, own in self._truth.hands.items()}

    def leans_on_aids(self) -> bool:
        return False

    @property
    def over(self) -> bool:
        return self.source.over

    def verdict(self) -> bool | None:
        return self.source.verdict()

    def begin(self, subgoal: Subgoal) -> None:
        self.source.begin(subgoal)

    def end(self, subgoal: Subgoal) -> None:
        self.source.end(subgoal)

    def close(self) -> None:
        self.stage.engine.close()

    def _drawn(self) -> Observation:
        return Observation(self._senses, render(self.scene, self._truth), tuple(self.scene.bodies))

    def _read(self, senses: Senses) -> None:
        """Check and copy the world's senses and true state. The world may go on changing what it returned."""
        scene, truth = self.scene, self.source.truth()
        if not isinstance(senses, Senses) or np.shape(senses.joints) != scene.robot.home.shape:
            hint = f"`sense` and `step` return a hwm.Senses with {len(scene.robot.home)} joints."
            raise _fault(f"feels {senses!r:.60}", hint)
        others = scene.robot.arms.keys() - {scene.robot.hand}
        if not isinstance(truth, WorldState):
            raise _fault(f"gives {truth!r:.60} as its truth", "`truth` returns a hwm.WorldState.")
        if senses.others.keys() != others or truth.idle_hands.keys() != others:
            hint = "They go in the `others` of its senses, and in the `idle_hands` of its truth."
            raise _fault(f"does not give just the hands {', '.join(sorted(others))} beside the first", hint)
        missing = [f"pose of {name}" for name in scene.movable if name not in truth.poses]
        if missing := missing + [f"travel of {name}" for name in scene.jointed if name not in truth.travel]:
            raise _fault(f"gives no {', '.join(missing)}", "`truth` covers everything that can move.")
        poses = {name: truth.poses[name].shifted((0, 0, 0)) for name in scene.movable}
        # An episode's clock starts at 0, whatever the world's says.
        felt = by_hand(scene.robot, senses).items()
        own = {
            x: replace(each, time=self.time, joints=np.array(each.joints, dtype=float)) for x, each in felt
        }
        self._senses = led_by(scene.robot.hand, own)
        self._truth = replace(
            truth,
            hand=scene.robot.hand,
            joints=np.array(truth.joints, dtype=float),
            poses={**scene.fixtures_at(truth.travel), **poses},
            travel=dict(truth.travel),
        )


def _fault(what: str, hint: str) -> InputError:
    return InputError(f"The environment {what}.", hint=hint)
