"""Writing pictures as an H.264 video, and reading them back."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from hwm.errors import InputError
from hwm.files.storage import replacing


def write_h264(file: Path, pictures: Iterable[NDArray[np.uint8]], rate: int, options: str) -> None:
    """Encode RGB pictures of one size at `rate` frames a second. `options` are ffmpeg's, such as the quality."""
    first = next(frames := iter(pictures))
    source = f"-f rawvideo -pix_fmt rgb24 -s {first.shape[1]}x{first.shape[0]} -r {rate} -i -"
    codec = f"-c:v libx264 {options} -movflags +faststart -threads 1"
    with replacing(file) as partial:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source.split(), *codec.split()]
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


def read_video(file: Path) -> NDArray[np.uint8]:
    """Return all frames of a video in RGB, (frames, height, width, 3)."""
    try:
        with contextlib.closing(imageio_ffmpeg.read_frames(f"file:{file}")) as frames:
            width, height = next(frames)["size"]
            return np.frombuffer(b"".join(frames), np.uint8).reshape(-1, height, width, 3)
    except (OSError, RuntimeError):
        hint = "Restore it from a copy, or choose another --out."
        raise InputError("this video is missing or damaged", file=file, hint=hint) from None
