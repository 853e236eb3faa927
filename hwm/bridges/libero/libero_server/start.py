"""Setting LIBERO up in its own interpreter, for the session that hwm calls."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def start(configuration: Path) -> object:
    _configure(configuration)
    import mujoco

    from .session import Session

    mujoco.set_mju_user_warning(print)  # Or it would write a log into the user's folder.
    return Session()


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
