"""What a run gives back, and the files that it is saved as."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hwm.episode.record import Episode
from hwm.files.storage import write_file, write_json
from hwm.geometry.pose import Array
from hwm.records.consultation import Consulted
from hwm.records.exhibits import exhibits_of
from hwm.records.layout_file import write_layout
from hwm.records.notes import verdict_note
from hwm.records.pictures.templates import fragment
from hwm.records.run_folder import INPUTS, claimed_folder
from hwm.records.summary import summarise
from hwm.records.thoughts import Thought, thoughts_of, write_thoughts
from hwm.records.trajectory import Trajectory, trajectory_of, write_trajectory
from hwm.records.viewer.show import Show, show_of_run
from hwm.symbolic.plan_file import format_plan

if TYPE_CHECKING:
    from hwm.records.keyframe_pairs import KeyframePair
    from hwm.records.pictures.illustration import Illustration
    from hwm.records.viewer.page import Page


class Result:
    """One run. Every key of `result.json` is an attribute: `success`, `plan`, `steps`, `failure`, ..."""

    def __init__(
        self, episode: Episode, inputs: Mapping[str, bytes], consulted: Consulted | None = None
    ) -> None:
        self._episode, self._inputs, self._consulted = episode, inputs, consulted
        self._document = summarise(episode) if consulted is None else consulted.added_to(summarise(episode))
        self.success: bool = episode.success
        """The judge's verdict."""
        self.folder: Path | None = None
        """Where it was last saved."""

    def __getattr__(self, key: str) -> Any:
        document = self.__dict__.get("_document", {})
        if key not in document:
            raise AttributeError(f"A result has no '{key}'. Its keys are: {', '.join(document)}.")
        return copy.deepcopy(document[key])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._document]

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return copy.deepcopy(self._document)

    @cached_property
    def trajectory(self) -> Trajectory:
        """The arrays of `trajectory.npz`."""
        return trajectory_of(self._episode.layout.scene, self._episode.trace)

    @cached_property
    def keyframes(self) -> tuple[KeyframePair, ...]:
        """Each keyframe that was executed, with the cameras' views of it as `imagined` and as `reached`."""
        from hwm.records.keyframe_pairs import KeyframePair

        return tuple(KeyframePair.of(self._episode.layout.scene, each) for each in self._pictures.moments)

    def storyboard(self) -> Array:
        """The imagined keyframes above the reached ones, as an RGB picture."""
        return self._pictures.storyboard

    def show(self) -> Page:
        """Show the run in 3-D: below the cell in a notebook, or else in the browser. It needs the extra `view`."""
        from hwm.records.viewer.page import Page

        return Page(self._show).display()

    def figure(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        steps: Sequence[int] | None = None,
        camera: str | Sequence[float] | None = None,
        size: Sequence[int] = (640, 480),
        shadows: bool = True,
        imagined: bool = False,
    ) -> Array:
        """The state after each of `steps`, with no captions, in RGB; 0 is the start. `file` is a PNG, PDF or MP4.

        `camera` is a camera's name, an azimuth and an elevation in degrees, or a position and then a target.
        With `imagined`, each picture has above it how that step was imagined to end.
        """
        from hwm.records.pictures.figure import Run, draw_figure

        episode = self._episode
        ends = [
            each.efforts[-1].motion_plan.end if each.efforts else None for each in episode.journal.attempts
        ]
        thought = [episode.layout.start, *ends] if imagined else None
        run = Run(episode.layout.scene, self.trajectory, self.steps, self._pictures.studio, thought)
        return draw_figure(run, None if file is None else Path(file), steps, camera, size, shadows)

    def save(self, folder: str | os.PathLike[str] | None = None, video: bool = False) -> Path:
        """Write the run's folder, by default a new one under `runs/`. An earlier run is never overwritten."""
        with claimed_folder(folder, self.task, self.seed) as claimed:
            write_records(self, claimed)
            write_pictures(self, claimed, video)
        return claimed

    def __repr__(self) -> str:
        outcome = "success" if self.success else f"failed ({self.failure['kind']})"
        return f"<Result {self.task}, seed {self.seed}: {outcome}, {len(self.steps)} steps>"

    def _repr_html_(self) -> str:
        from hwm.records.pictures.drawing import data_url

        return fragment(
            "episode",
            title=f"{self.task}: {self._pictures.verdict}.",
            good=self.success,
            details=f"Steps: {len(self.steps)}. Replans: {self.replans}. "
            f"Robot time: {self.timing['simulated_s']:.1f} s.{verdict_note(self._document)}",
            failure=self.failure and self.failure["message"],
            steps=self.plan,
            source=data_url(self.storyboard()),
        )

    @cached_property
    def _thoughts(self) -> list[Thought]:
        return [*thoughts_of(self._episode), *exhibits_of(self._episode)]

    @property
    def _show(self) -> Show:
        return show_of_run(self._episode.layout.scene, self._document, self.trajectory, self._thoughts)

    @cached_property
    def _pictures(self) -> Illustration:
        from hwm.records.pictures.illustration import Illustration

        return Illustration(self._episode, self.trajectory)


def write_records(result: Result, folder: Path) -> None:
    """Write what cannot be made again into a claimed folder, the most precious first."""
    episode, result.folder = result._episode, folder
    write_json(folder / "result.json", result._document)
    if result._consulted is not None:
        result._consulted.write(folder)
    write_file(folder / "plan.pddl", format_plan(episode.journal.plan))
    write_trajectory(folder / "trajectory.npz", result.trajectory)
    write_layout(folder / "layout.json", episode.problem, episode.layout, episode.trace.announcements)
    for name, content in result._inputs.items():
        write_file(folder / INPUTS / name, content)
    write_thoughts(folder, result._thoughts)


def write_pictures(result: Result, folder: Path, video: bool) -> None:
    from hwm.records.pictures.drawing import encode
    from hwm.records.pictures.report import render_report
    from hwm.records.pictures.video import speed_up, write_video
    from hwm.records.viewer import page as viewer

    def write_report(film: bytes | None) -> None:
        speed = speed_up(result.trajectory)
        page = render_report(result._episode, result._document, result._pictures, film, speed, view)
        write_file(folder / "report.html", page)

    view = viewer.FILE if viewer.is_available() else None
    write_file(folder / "storyboard.png", encode(result.storyboard()))
    write_report(None)  # The video takes long, and may be cut short.
    if view is not None:
        write_file(folder / view, viewer.page_of(result._show))
    if video:
        scene, studio = result._episode.layout.scene, result._pictures.studio
        write_video(folder / "video.mp4", scene, result.trajectory, result._document, studio)
        write_report((folder / "video.mp4").read_bytes())
