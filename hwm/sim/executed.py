"""What the judge, the monitor and the recorder need of the world in which an episode is executed."""

from __future__ import annotations

from typing import Protocol

from hwm.geometry.pose import Array
from hwm.sim.stage import Stage
from hwm.world.protocols import Command, Observation, Senses
from hwm.world.scene import Scene, WorldState


class Executed(Protocol):
    """The world in which an episode is executed, with its true state: a `Simulator` or a `Mirror`."""

    scene: Scene
    stage: Stage
    """A PyBullet world that is posed as the true state, for exact distances."""
    tick: float
    ticks: int
    physics_s: float
    render_s: float

    @property
    def time(self) -> float: ...

    def sense(self) -> Senses: ...

    def observe(self) -> Observation: ...

    def step(self, command: Command) -> Senses: ...

    def truth(self) -> WorldState: ...

    def true_poses(self) -> Array:
        """Position and quaternion of each movable body, (N, 7)."""

    def true_travel(self, name: str) -> float: ...

    def truly_held(self) -> dict[str, str | None]:
        """For each hand, the movable body that it squeezes."""

    def leans_on_aids(self) -> bool:
        """Whether something may be at rest only because hwm's own simulator helps it to be."""
