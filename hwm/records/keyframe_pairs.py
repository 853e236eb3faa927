"""`result.keyframes`: each keyframe of a run as the cameras would see it, imagined and reached."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hwm.records.pictures.drawing import data_url
from hwm.records.pictures.panels import Moment
from hwm.records.pictures.templates import fragment
from hwm.rendering.sight import render
from hwm.world.protocols import View
from hwm.world.scene import Scene, WorldState


@dataclass(frozen=True, eq=False)
class KeyframePair:
    """One keyframe that was executed. Its pictures are drawn when they are first asked for, by one renderer."""

    step: int
    """From 1, as in `result.steps`."""
    action: str
    label: str
    time: float
    """When it was reached, in simulated seconds."""
    scene: Scene = field(repr=False)
    imagined_state: WorldState = field(repr=False)
    reached_state: WorldState = field(repr=False)

    @staticmethod
    def of(scene: Scene, moment: Moment) -> KeyframePair:
        assert moment.time is not None and moment.reached is not None
        return KeyframePair(
            moment.step,
            moment.action,
            moment.caption,
            moment.time,
            scene,
            moment.segment.state,
            moment.reached,
        )

    @cached_property
    def imagined(self) -> tuple[View, ...]:
        """A `View` for each camera, of the state that the agent expected."""
        return render(self.scene, self.imagined_state)

    @cached_property
    def reached(self) -> tuple[View, ...]:
        """The same of the true state."""
        return render(self.scene, self.reached_state)

    def _repr_html_(self) -> str:
        sources = [data_url(view.color) for view in (*self.imagined, *self.reached)]
        return fragment(
            "pictures", title=f"{self.action}, {self.label}: imagined, and reached", sources=sources
        )
