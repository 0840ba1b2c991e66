"""An experiment's folders: `trials/<condition>` and `scores/<system>/<condition>`.

Whatever a scan finds is returned as a path, so that no file name is ever taken for a command.
"""

import re
from pathlib import Path

from lidtools.errors import InputError


def _natural_order(path: Path) -> list[str | int]:
    """Sort 3s before 10s."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.name))]


def list_files(folder: str) -> dict[str, Path]:
    """Return a folder's files by name, but for hidden ones and editors' backups."""
    if not Path(folder).is_dir():
        raise InputError(f"expected a folder, found {'a file' if Path(folder).exists() else 'nothing'} at {folder}")
    paths = sorted(Path(folder).iterdir(), key=_natural_order)
    return {
        path.name: path for path in paths if path.is_file() and not path.name.startswith(".") and path.name[-1] != "~"
    }
