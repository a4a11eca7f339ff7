"""Results kept on disk under the hash of the stimulus and of the choices that shape them."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from asd_vam.core.files import file_sha256, replacing

# Raise this whenever the same stimulus would give other results.
VERSION = 9
Entry = TypeVar("Entry")


def entry_path(content: str, kind: str, *choices: object) -> Path:
    root = Path(os.environ.get("ASD_VAM_CACHE") or user_cache_path("asd-vam", appauthor=False)).expanduser()
    # Short names, for Windows' limit on a path's length.
    key = hashlib.sha256(repr((content, choices)).encode()).hexdigest()[:24]
    return root / f"features-{VERSION}" / f"{key}-{kind}" / "entry.npz"


def cached(path: Path, read: Callable[[Path], Entry], write: Callable[[Path], None]) -> Entry:
    """Read the entry, writing it first if it is missing or damaged. A second process waits for the first."""
    if not _is_whole(path):
        folder = path.parent
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(path):
                if folder.is_dir():
                    shutil.rmtree(folder)
                folder.unlink(missing_ok=True)
                with replacing(path) as draft:
                    write(draft)
                path.with_name("seal").write_bytes(_seal(path))
    return read(path)


def _seal(path: Path) -> bytes:
    """Written last. It fits only these bytes under this key."""
    return f"{path.parent.name} {file_sha256(path)}".encode()


def _is_whole(path: Path) -> bool:
    try:
        return path.with_name("seal").read_bytes() == _seal(path)
    except OSError:
        return False
