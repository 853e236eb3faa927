"""A whole plan's keyframes, imagined from one look."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hwm.episode.record import Episode
from hwm.files.storage import write_file, write_json
from hwm.geometry.pose import Array, Pose
from hwm.records.pictures.drawing import data_url, encode
from hwm.records.pictures.illustration import Illustration
from hwm.records.pictures.panels import Moment, draw_panels
from hwm.records.pictures.templates import fragment
from hwm.records.plan import Plan
from hwm.records.run_folder import claimed_folder
from hwm.records.summary import FORMAT, describe_failure
from hwm.symbolic.plan_file import format_plan
from hwm.world.scene import Scene


@dataclass(frozen=True, eq=False)
class ImaginedKeyframe:
    """One predicted keyframe of a plan: the hand's pose and opening, and where the moved objects are."""

    step: int
    """Its action's place in the plan, from 1."""
    action: str
    move: str
    source: str
    gripper: Pose
    opening: float
    objects: Mapping[str, Pose]
    """The poses of what has moved since the move began."""
    _scene: Scene = field(repr=False)
    _moment: Moment = field(repr=False)

    @staticmethod
    def of(scene: Scene, moment: Moment) -> ImaginedKeyframe:
        motion_plan, keyframe = moment.motion_plan, moment.segment.keyframe
        labels = moment.step, moment.action, str(motion_plan.move), moment.source
        return ImaginedKeyframe(*labels, keyframe.gripper, keyframe.opening, keyframe.objects, scene, moment)

    def picture(self) -> Array:
        """The predicted state, in RGB."""
        return draw_panels(self._scene, [self._moment])[0].imagined

    def to_dict(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("step", "action", "move", "source")},
            "gripper_pose": self.gripper.as_array().tolist(),
            "opening": float(self.opening),
            "objects": {name: pose.as_array().tolist() for name, pose in self.objects.items()},
        }

    def _repr_html_(self) -> str:
        return fragment(
            "keyframe",
            title=f"Step {self.step}, {self.action}: {self._moment.caption}",
            details=f"{self.gripper}, opening {1000 * self.opening:.0f} mm ({self.source})",
            source=data_url(self.picture()),
        )


class Imagination:
    """The plan that geometry agrees with, and its keyframes. With no such plan, `failure` says why."""

    def __init__(self, episode: Episode) -> None:
        self._episode, self._pictures = episode, Illustration(episode, None)
        self.plan = Plan(episode.journal.plan)
        self.keyframes = tuple(ImaginedKeyframe.of(episode.layout.scene, m) for m in self._pictures.moments)
        self.failure = None if episode.failure is None else describe_failure(episode.failure)

    def storyboard(self) -> Array:
        """The keyframes on one sheet, in RGB."""
        return self._pictures.storyboard

    def to_dict(self) -> dict[str, Any]:
        """The content of `keyframes.json`."""
        return {
            "format": FORMAT,
            "task": self._episode.problem.name,
            "seed": self._episode.settings.seed,
            "plan": [str(action) for action in self.plan],
            "keyframes": [keyframe.to_dict() for keyframe in self.keyframes],
            "failure": self.failure,
            "model_hash": self._episode.model_hash,
        }

    def save(self, folder: str | os.PathLike[str] | None = None) -> Path:
        """Write `keyframes.json`, `plan.pddl` and `storyboard.png`, by default to a new folder in `runs/`."""
        with claimed_folder(folder, self._episode.problem.name, self._episode.settings.seed) as claimed:
            write_imagination(self, claimed)
        return claimed

    def __repr__(self) -> str:
        outcome = f"failed ({self.failure['kind']})" if self.failure else f"{len(self.keyframes)} keyframes"
        return f"<Imagination {self._episode.problem.name}: {len(self.plan)} steps, {outcome}>"

    def _repr_html_(self) -> str:
        return fragment(
            "episode",
            title=f"{self._episode.problem.name}: {self._pictures.verdict}.",
            good=self.failure is None,
            details="",
            failure=self.failure and self.failure["message"],
            steps=self.plan,
            source=data_url(self.storyboard()),
        )


def write_imagination(imagination: Imagination, folder: Path) -> None:
    write_json(folder / "keyframes.json", imagination.to_dict())
    write_file(folder / "plan.pddl", format_plan(imagination.plan))
    write_file(folder / "storyboard.png", encode(imagination.storyboard()))
