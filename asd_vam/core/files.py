"""Writing files whole or not at all."""

import csv
import hashlib
import io
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from asd_vam.core.earlier import keep_if_wanted


@contextmanager
def replacing(path: Path, *, remakeable: bool = False) -> Iterator[Path]:
    """Yield a draft path beside `path`, with the same suffix. It takes `path`'s place only once it is complete.

    Under `keeping_earlier`, what was there is kept, unless it is `remakeable`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.draft{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if not remakeable:
            keep_if_wanted(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Fail before long work, not after it."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_bytes(path, csv_bytes(header, rows))


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A table in which no text runs as a spreadsheet formula. None and NaN are empty cells."""
    table = io.StringIO()
    csv.writer(table).writerows([spreadsheet_cell(value) for value in row] for row in (header, *rows))
    text = table.getvalue()
    # Excel shows accents rightly only after a byte-order mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def spreadsheet_cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return None if value != value else value


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
