"""Results kept on disk under the hash of the stimulus and of the choices that shape them."""

import hashlib
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from asd_vam.core.files import replacing

# Raise this whenever the same stimulus would give other results.
VERSION = 4
Entry = TypeVar("Entry")
_UNREADABLE = (FileNotFoundError, ValueError, EOFError, KeyError, zipfile.BadZipFile)


def entry_path(content: str, kind: str, *choices: object) -> Path:
    root = Path(os.environ.get("ASD_VAM_CACHE") or user_cache_path("asd-vam", appauthor=False)).expanduser()
    # Short names, for Windows' limit on a path's length.
    key = hashlib.sha256(repr((content, choices)).encode()).hexdigest()[:24]
    return root / f"features-{VERSION}" / f"{key}-{kind}" / "entry.npz"


def cached(path: Path, read: Callable[[Path], Entry], write: Callable[[Path], None]) -> Entry:
    """Read the entry, writing it first if it is missing or damaged. A second process waits for the first."""
    try:
        return read(path)
    except _UNREADABLE:
        path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("lock")):
        try:
            return read(path)
        except _UNREADABLE:
            for left_by_a_killed_run in path.parent.glob(".*.draft*"):
                left_by_a_killed_run.unlink()
        with replacing(path, remakeable=True) as draft:
            write(draft)
    return read(path)
