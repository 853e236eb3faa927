"""The LIBERO server: it runs in LIBERO's interpreter, and answers pickled requests until its input ends."""

from __future__ import annotations

import os
import pickle
import sys
import time
from importlib.util import find_spec
from pathlib import Path


def main(configuration: Path) -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # LIBERO prints.
    _configure(configuration)
    import mujoco

    from .session import Session

    mujoco.set_mju_user_warning(print)  # Or it would write a log into the user's folder.
    session = Session()
    while requests.peek(1):
        method, arguments = pickle.load(requests)
        started = time.process_time()
        try:
            answer, fault = getattr(session, method)(*arguments), None
        except Exception as error:  # A user's task can trip LIBERO anywhere.
            answer, fault = None, f"{type(error).__name__}: {error}"
        pickle.dump((answer, fault, time.process_time() - started), answers, protocol=4)
        answers.flush()


def _configure(folder: Path) -> None:
    """Write LIBERO's `config.yaml` into `folder`. Without one, importing LIBERO waits for keyboard input."""
    found = find_spec("libero")
    if found is None or not found.submodule_search_locations:
        sys.exit("this interpreter has no package 'libero'")
    root = Path(found.submodule_search_locations[0], "libero")
    if not (root / "assets" / "scenes").is_dir():
        sys.exit(f"its models are missing from {root / 'assets'}")
    keys = {"benchmark_root": "", "bddl_files": "bddl_files", "init_states": "init_files", "assets": "assets"}
    import yaml

    paths = {key: str(root / name) for key, name in (keys | {"datasets": ""}).items()}
    (folder / "config.yaml").write_text(yaml.safe_dump(paths))
    os.environ["LIBERO_CONFIG_PATH"] = str(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
