"""Pictures as an H.264 video."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path

from hwm.files.storage import replacing
from hwm.geometry.pose import Array


def write_film(
    file: Path, pictures: Iterable[Array], rate: int, quality: str = "-crf 24 -preset veryfast"
) -> None:
    """The pictures are RGB, and of one size. An odd side gains a pixel."""
    import imageio_ffmpeg

    first = next(frames := iter(pictures))
    source = f"-f rawvideo -pix_fmt rgb24 -s {first.shape[1]}x{first.shape[0]} -r {rate} -i -"
    codec = f"-c:v libx264 {quality} -pix_fmt yuv420p -movflags +faststart -threads 1"
    even = ("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2")
    with replacing(file) as partial:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source.split(), *even, *codec.split()]
        with subprocess.Popen(
            [*command, f"file:{partial}"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0
        ) as encoder:
            try:
                assert encoder.stdin is not None
                with contextlib.suppress(BrokenPipeError):  # The encoder says why, below.
                    for picture in itertools.chain([first], frames):
                        encoder.stdin.write(picture.tobytes())
                complaint = encoder.communicate()[1].decode(errors="replace").strip()
            finally:
                encoder.kill()
                encoder.wait()
        # ffmpeg has one exit code for all faults, and some versions end with 0 after a write that failed.
        if os.strerror(errno.ENOSPC) in complaint or encoder.returncode == -signal.SIGXFSZ:
            code = errno.ENOSPC if complaint else errno.EFBIG
            raise OSError(code, os.strerror(code))
        if encoder.returncode:
            raise OSError(complaint.splitlines()[-1] if complaint else "ffmpeg was stopped")
