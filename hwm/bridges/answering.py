"""Run by another simulator's interpreter: it calls a session's methods for pickled requests, until its input ends.

Importing `hwm` would fail there. So its arguments are the server's package, which is imported by itself, the folder
of `mujoco_links`, and a folder for temporary files.
"""

from __future__ import annotations

import os
import pickle
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path


def main(package: Path, shared: Path, folder: Path) -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Simulators print.
    sys.path += [str(package.parent), str(shared)]
    session = import_module(f"{package.name}.start").start(folder)
    while requests.peek(1):
        method, arguments = pickle.load(requests)
        started = time.process_time()
        try:
            answer, fault = getattr(session, method)(*arguments), None
        except Exception as error:  # A user's task can trip a simulator anywhere.
            answer, fault = None, f"{type(error).__name__}: {error}"
        pickle.dump((answer, fault, time.process_time() - started), answers, protocol=4)
        answers.flush()


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:4]))
    finally:  # A caller that was killed, as a benchmark's workers are, cannot remove it.
        shutil.rmtree(sys.argv[3], ignore_errors=True)
