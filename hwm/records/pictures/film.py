"""Pictures as an H.264 video that any player shows."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from hwm.geometry.pose import Array


def write_film(
    file: Path, pictures: Iterable[Array], rate: int, quality: str = "-crf 24 -preset veryfast"
) -> None:
    """Write RGB pictures of one size as a video, at `rate` frames a second. An odd side gains a pixel."""
    from hwm.files.video import write_h264

    write_h264(file, pictures, rate, f"-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 {quality} -pix_fmt yuv420p")
