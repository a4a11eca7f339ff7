"""A file's content as UTF-8 text, whether it came as text, gzip or a workbook."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path, PurePath

from asd_vam.core.errors import CodedError
from asd_vam.core.text import as_utf8

# An hour of Pro Lab at 600 Hz with every column is about 1.2 GB.
MAX_EXPORT_BYTES = 2_000_000_000
# Holds any preamble and header: the longest seen, with a column per area of interest, are a few kilobytes.
_HEAD_BYTES = 500_000
_GZIP, _XLSX, _XLS = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class Document:
    """A text file, or one sheet of a workbook. Lines end in LF or CR LF."""

    file_name: str
    data: bytes
    path: Path | None = None
    """None for an upload, which has no neighbours."""

    @cached_property
    def head(self) -> str:
        return self.data[:_HEAD_BYTES].decode(errors="ignore")

    @property
    def stem(self) -> str:
        return PurePath(self.file_name.removesuffix(".gz")).stem


def read_bytes(path: Path, limit_bytes: int = MAX_EXPORT_BYTES) -> bytes:
    if not path.is_file():
        raise CodedError("export_is_folder" if path.is_dir() else "export_not_found", file=str(path))
    check_size(path.name, path.stat().st_size, limit_bytes)
    return path.read_bytes()


def check_size(file_name: str, size_bytes: int, limit_bytes: int = MAX_EXPORT_BYTES) -> None:
    if size_bytes > limit_bytes:
        raise CodedError("export_too_large", file=file_name, limit_mb=limit_bytes // 10**6)


def documents(
    file_name: str, data: bytes, path: Path | None = None, limit_bytes: int = MAX_EXPORT_BYTES
) -> Iterator[Document]:
    check_size(file_name, len(data), limit_bytes)
    if data.startswith(_GZIP):
        data = _gunzip(file_name, data, limit_bytes)
    if not data or data.isspace():
        raise CodedError("export_empty", file=file_name)
    if data.startswith(b"%PDF"):
        raise CodedError("export_is_pdf", file=file_name)
    if data.startswith((_XLSX, _XLS)):
        yield from (Document(file_name, sheet, path) for sheet in _sheets(file_name, data, limit_bytes))
        return
    text = as_utf8(data, file_name)
    # Old Macs end lines in CR, and Python's csv module on Windows in CR CR LF.
    if re.search(rb"\r[^\n]", text[:_HEAD_BYTES]):
        text = re.sub(rb"\r+\n|\r", b"\n", text)
    yield Document(file_name, text, path)


def _gunzip(file_name: str, data: bytes, limit_bytes: int) -> bytes:
    # The last four bytes state the size, but only modulo 4 GB, so the bytes are counted too.
    content = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while chunk := file.read(2**24):
                content.write(chunk)
                check_size(file_name, content.tell(), limit_bytes)
    except (OSError, EOFError, zlib.error) as error:
        raise CodedError("export_damaged", file=file_name) from error
    return content.getvalue()


def _sheets(file_name: str, data: bytes, limit_bytes: int) -> Iterator[bytes]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(_XLSX):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            check_size(file_name, sum(member.file_size for member in members), limit_bytes)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            text = io.StringIO()
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
            yield text.getvalue().encode()
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CodedError("export_damaged", file=file_name) from error


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # A fourth decimal keeps 1.025 from looking like a thousand and twenty-five.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    return value.isoformat() if isinstance(value, date) else " ".join(str(value).splitlines())


def stated(preamble: str, key: str) -> str:
    """The value on a preamble's line such as `## Subject:<tab>P02`, or nothing."""
    line = re.search(rf'^[#" ]*{re.escape(key)} ?:(.*)', preamble, re.MULTILINE | re.IGNORECASE)
    return line[1].strip(' \t\r,;"') if line else ""
