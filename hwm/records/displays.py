"""What an open episode hands out, each of which shows itself in a notebook."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from hwm.episode.record import Episode
from hwm.planning.motion_plan import MotionPlan
from hwm.records.imagination import ImaginedKeyframe
from hwm.records.pictures.drawing import data_url, portrait
from hwm.records.pictures.panels import Moment, draw_panels
from hwm.records.pictures.storyboard import draw_storyboard
from hwm.records.pictures.templates import fragment
from hwm.world.protocols import Observation
from hwm.world.scene import Scene, WorldState


@dataclass(frozen=True, eq=False)
class Way:
    """One checked way to do an action: a candidate for each of its moves, with their forecast and keyframes."""

    action: str
    probability: float | None
    """The chance that it works at the first try; None if no model forecasts any of its moves."""
    seconds: float
    source: str
    keyframes: tuple[ImaginedKeyframe, ...] = field(repr=False)

    @staticmethod
    def of(scene: Scene, action: str, motion_plans: Sequence[MotionPlan]) -> Way:
        moments = (Moment(1, action, each, k) for each in motion_plans for k in range(len(each.segments)))
        chances = [each.chance for each in motion_plans if each.chance is not None]
        return Way(
            action,
            float(math.prod(chances)) if chances else None,
            round(sum(each.seconds for each in motion_plans), 2),
            ", ".join(dict.fromkeys(each.candidate.source for each in motion_plans)) or "none",
            tuple(ImaginedKeyframe.of(scene, moment) for moment in moments),
        )

    def _repr_html_(self) -> str:
        odds = "no forecast" if self.probability is None else f"{self.probability:.1%} at the first try"
        details = f"{odds}, {self.seconds:.1f} s, {self.source}"
        if not self.keyframes:
            return fragment("pictures", title=f"{self.action} needs no motion.", sources=[])
        panels = draw_panels(self.keyframes[0]._scene, [keyframe._moment for keyframe in self.keyframes])
        return fragment(
            "pictures", title="", sources=[data_url(draw_storyboard(self.action, details, panels))]
        )


class Ways(tuple[Way, ...]):
    """The ways to do an action, as a tuple that shows itself in a notebook. The first would be executed."""

    def _repr_html_(self) -> str:
        none = fragment("pictures", title="No way passes the checks.", sources=[])
        return "".join(way._repr_html_() for way in self) or none


class CameraPictures(Observation):
    """An `Observation` that shows its cameras' pictures in a notebook."""

    def __repr__(self) -> str:
        return f"<Observation at {self.senses.time:.2f} s: {len(self.views)} views>"

    def _repr_html_(self) -> str:
        title = f"At {self.senses.time:.2f} s, with the fingers {1000 * self.senses.opening:.0f} mm apart"
        return fragment("pictures", title=title, sources=[data_url(view.color) for view in self.views])


def scene_html(episode: Episode, state: WorldState, rows: Sequence[tuple[str, Sequence[str]]]) -> str:
    picture = portrait(episode.layout.scene, state, size=(560, 420))
    return fragment("task", name=episode.problem.name, rows=rows, source=data_url(picture))
