"""Where the data that ships with hwm lies."""

from pathlib import Path


def bundled_folder(name: str) -> Path:
    """Return the folder `assets` or `domains`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
