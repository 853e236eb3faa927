"""Bringing a LeRobot folder of format 1 to format 2.

Beyond what `upgrade.py` lists, format 1 had a state that could jump by 2π, quantiles that were averaged over
episodes, the imagined keyframe as a camera, and videos that were padded to even sides. LIBERO's pictures were as
LIBERO gives them.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial.transform import Rotation

from hwm.bridges.hand_state import continuous, hand_state, pose_near
from hwm.data.export import lerobot_layout as layout
from hwm.data.export import lerobot_statistics as statistics
from hwm.data.export.subject import FORMAT, Subject
from hwm.data.export.upgrade import PLAYED, completed, reworded, with_sustained_grip
from hwm.errors import HwmWarning
from hwm.files.storage import write_file, write_json
from hwm.files.transaction import Transactions
from hwm.files.video import read_video
from hwm.geometry.pose import Array

if TYPE_CHECKING:
    from pyarrow import Table

_UNLISTED = "unlisted"  # The folder for videos that are no longer among the features.


class Upgrade:
    """Converts the LeRobot folder `out`, whose `meta/hwm.json` is `about`, from format 1 to format 2.

    With `imagined`, the picture of the keyframe stays a camera.
    """

    def __init__(self, out: Path, about: Mapping[str, Any], subject: Subject, imagined: bool) -> None:
        self._out, self._about, self._subject = out, about, subject
        self._episodes = {
            file.relative_to(out): layout.read_table(file) for file in layout.episode_files(out)
        }
        self._rows = [row for table in self._episodes.values() for row in table.to_pylist()]
        self._words = reworded(about["words"], subject)
        # Format 1 wrote LeRobot's own files only as the command ended, so a kill may have left none.
        self._info = self._document(layout.INFO) or layout.empty_info(subject.robot, about["features"])
        self._cameras = [
            name for name in layout.cameras_of(about["features"]) if name in self._info["features"]
        ]
        self._unlisted = [name for name in self._cameras if name == layout.IMAGINED and not imagined]
        self._names = {
            name: layout.camera_feature(name.removeprefix(layout.IMAGES), subject.bddl is not None)
            for name in self._cameras
            if name not in self._unlisted
        }
        """The new name of each camera that stays."""
        self._changes: dict[int, dict[str, Any]] = {row["episode_index"]: {} for row in self._rows}
        """For each episode, the new values of its row."""

    def apply(self, transactions: Transactions) -> None:
        """Change all files together. `info.json` is away while they are moved, so nobody reads them half-way."""
        moved = [name for name in self._cameras if self._names.get(name) != name]
        removals = [layout.INFO, *(file for name in moved for file in layout.files_of(self._rows, name))]
        removals += [str(file.relative_to(self._out)) for file in self._out.rglob("chunk-*/.partial-*")]
        with transactions.change(removals) as draft:
            tables = layout.files_of(self._rows)
            for name in tables:
                layout.write_table(draft / name, self._frames(layout.read_table(self._out / name)))
            colours = {new: self._videos(old, draft).tolist() for old, new in self._names.items()}
            for name in (file for camera in self._unlisted for file in layout.files_of(self._rows, camera)):
                if (self._out / name).exists():
                    write_file(draft / _UNLISTED / name, (self._out / name).read_bytes())
            for path, table in self._episodes.items():
                layout.write_table(draft / path, self._episode_table(table))
            self._describe(draft, [draft / name for name in tables], colours)
        if self._unlisted:
            message = f"the imagined keyframe is no longer a camera. Its videos are now under {_UNLISTED}/."
            warnings.warn(f"{self._out}: {message}", HwmWarning, stacklevel=1)

    def _document(self, name: str) -> dict[str, Any]:
        return layout.read_document(self._out / name) if (self._out / name).exists() else {}

    def _frames(self, table: Table) -> Table:
        """A table of frames, in the conventions of format 2."""
        names = [name for name in ("action", "observation.state", "keyframe") if name in table.column_names]
        columns = {name: layout.array_of(table, name).copy() for name in names}
        episodes = layout.array_of(table, "episode_index")[:, 0]
        for episode in np.unique(episodes):
            own = {name: values[episodes == episode] for name, values in columns.items()}
            position, turn, fingers = np.split(own["observation.state"], [3, 6], axis=1)
            quaternions = continuous(Rotation.from_rotvec(turn).as_quat())
            own["observation.state"] = hand_state(position, quaternions, fingers)
            if "keyframe" in own:
                own["keyframe"] = pose_near(own["keyframe"], quaternions)
            if self._subject.bddl is not None:
                self._changes[episode][PLAYED] = own["action"][:, -1].tolist()
                own["action"] = with_sustained_grip(own["action"], fingers)
            for name, values in own.items():
                columns[name][episodes == episode] = values
                self._changes[episode] |= {
                    f"stats/{name}/{k}": v for k, v in statistics.of_numbers(values).items()
                }
        return _with_columns(table, {name: list(values) for name, values in columns.items()})

    def _videos(self, camera: str, draft: Path) -> Array:
        """Rewrite a camera's videos if they must be turned or cropped, and return their colour counts."""
        feature, name, in_libero = (
            self._info["features"][camera],
            self._names[camera],
            bool(self._subject.bddl),
        )
        height, width, _ = self._about["features"][camera]["shape"]
        counts = []
        for file in layout.files_of(self._rows, camera):
            padded = read_video(self._out / file)
            frames = layout.as_evaluated(padded[:, :height, :width], in_libero)
            counts.append(statistics.colour_counts(frames))
            if in_libero or frames.shape != padded.shape:
                layout.write_video(draft / file.replace(camera, name), frames)
                feature["info"]["video.pix_fmt"] = layout.pixel_format(frames)
        return np.sum(counts, axis=0)

    def _episode_table(self, table: Table) -> Table:
        changes = [self._changes[episode] for episode in table["episode_index"].to_pylist()]
        columns = {key: [each[key] for each in changes] for key in changes[0]}
        columns["tasks"] = [
            [self._words if words == self._about["words"] else words for words in tasks]
            for tasks in table["tasks"].to_pylist()
        ]
        table = _with_columns(table, columns)
        table = table.drop_columns(
            [key for key in table.column_names if {*key.split("/")} & {*self._unlisted}]
        )
        paths = (key.split("/") for key in table.column_names)
        return table.rename_columns(
            ["/".join(self._names.get(part, part) for part in path) for path in paths]
        )

    def _describe(self, draft: Path, tables: list[Path], colours: Mapping[str, Any]) -> None:
        """Write the files that speak of the whole data set."""
        import pandas

        info = layout.grown_info(self._info, len(self._rows), sum(row["length"] for row in self._rows))
        write_json(draft / layout.INFO, info | {"features": self._renamed(info["features"])})

        columns = [name for name, feature in self._about["features"].items() if feature["dtype"] != "video"]
        stored = self._renamed(self._document(layout.STATS))
        write_json(draft / layout.STATS, statistics.of_data_set(tables, columns, colours, stored))

        tasks = pandas.DataFrame({"task_index": [0]}, [self._words])
        if (self._out / layout.TASKS).exists():
            tasks = layout.read_table(self._out / layout.TASKS).to_pandas()
        layout.write_tasks(draft, tasks.rename(index={self._about["words"]: self._words}))

        about = {key: value for key, value in self._about.items() if key != "features"}
        about |= {"format": FORMAT, "source": self._subject.title, "fingerprint": self._subject.fingerprint}
        about |= {"environment": completed(about["environment"], self._subject), "words": self._words}
        write_json(draft / layout.OWN, about | {"columns": columns, "colours": colours}, indent=None)

    def _renamed(self, by_feature: Mapping[str, Any]) -> dict[str, Any]:
        return {
            self._names.get(key, key): value for key, value in by_feature.items() if key not in self._unlisted
        }


def _with_columns(table: Table, columns: Mapping[str, Any]) -> Table:
    """Return the table with these columns.

    Existing ones keep their place and type, and new ones go at its end.
    """
    import pyarrow

    for name, values in columns.items():
        if name in table.column_names:
            field = table.field(name)
            table = table.set_column(table.column_names.index(name), field, pyarrow.array(values, field.type))
        else:
            table = table.append_column(name, pyarrow.array(values))
    return table
