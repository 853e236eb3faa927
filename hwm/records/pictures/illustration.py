"""The pictures of one episode, each drawn once and only when it is asked for."""

from __future__ import annotations

from functools import cached_property

from hwm.episode.record import Episode
from hwm.errors import NoPlan
from hwm.geometry.pose import Array
from hwm.records.exhibits import explains_failure
from hwm.records.pictures.drawing import portrait, studio_of
from hwm.records.pictures.panels import Moment, Panel, draw_panels, executed_moments, imagined_moments
from hwm.records.pictures.storyboard import draw_notice, draw_storyboard
from hwm.records.trajectory import Trajectory


class Illustration:
    """Draws an episode's storyboard, panels and ending on demand, and caches them.

    Without a trajectory, the episode was only imagined.
    """

    def __init__(self, episode: Episode, trajectory: Trajectory | None) -> None:
        self._episode, self._scene, self._trajectory = episode, episode.layout.scene, trajectory
        self.studio = studio_of(episode)

    @cached_property
    def moments(self) -> list[Moment]:
        if self._trajectory is None:
            return imagined_moments(self._episode.agenda)
        return list(executed_moments(self._scene, self._episode.journal.attempts, self._trajectory))

    @cached_property
    def panels(self) -> list[Panel]:
        return draw_panels(self._scene, self.moments, studio=self.studio)

    @property
    def shows_blockage(self) -> bool:
        """Whether the episode ended on a step that geometry ruled out."""
        return explains_failure(self._episode)

    @cached_property
    def ending(self) -> Array:
        """The imagined state that shows why there is no plan, or else the true final one."""
        episode = self._episode
        if self.shows_blockage:
            last = episode.blockages[-1]
            culprits = last.blockers or last.objects
            return portrait(self._scene, last.state, last.objects, culprits, studio=self.studio)
        culprits = episode.failure.objects if episode.failure else ()
        return portrait(self._scene, episode.final, culprits=culprits, studio=self.studio)

    @property
    def verdict(self) -> str:
        failure = self._episode.failure
        if failure is None:
            reached = "goal reached, with harm" if self._episode.harm else "goal reached"
            return "imagined, not executed" if self._trajectory is None else reached
        if isinstance(failure, NoPlan):
            return "no plan"
        return "interrupted" if failure.kind == "interrupted" else "goal not reached"

    @cached_property
    def storyboard(self) -> Array:
        episode, shown, total = self._episode, len(self.panels), len(self.moments)
        title = f"{episode.problem.name}: {self.verdict}"
        if not self.panels:
            return draw_notice(title, str(episode.failure or "The robot had nothing to do."), self.ending)
        steps = len(episode.agenda if self._trajectory is None else episode.journal.attempts)
        facts = [
            f"seed {episode.settings.seed}",
            f"{steps} step{'s' * (steps != 1)}",
            f"{total} keyframes" if shown == total else f"{shown} of {total} keyframes",
        ]
        return draw_storyboard(title, ", ".join(facts), self.panels)
