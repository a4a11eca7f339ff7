"""A workbook's sheets as tab-separated text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date

from asd_vam.core.errors import CodedError

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A sheet is loaded as a full rectangle. This many empty cells cost about a second.
_MOST_EMPTY_CELLS = 2_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def unpacked_bytes(file_name: str, data: bytes) -> int:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(XLSX) else []
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CodedError("export_damaged", file=file_name) from error
    return sum(member.file_size for member in members)


def sheets(file_name: str, data: bytes) -> Iterator[bytes]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(XLSX):
            _check_no_stray_cell(file_name, zipfile.ZipFile(io.BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            text = io.StringIO()
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
            yield text.getvalue().encode()
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise CodedError("export_damaged", file=file_name) from error


def _check_no_stray_cell(file_name: str, archive: zipfile.ZipFile) -> None:
    for name in filter(re.compile(r".*worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        cells, lowest, rightmost = 0, (0, b""), (0, b"", 0)
        for cells, cell in enumerate(_FILLED_CELL.finditer(archive.read(name)), 1):  # noqa: B007
            column, row = cell[1], int(cell[2])
            lowest, rightmost = max(lowest, (row, column)), max(rightmost, (len(column), column, row))
        columns = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(rightmost[1])))
        if lowest[0] * columns > _MOST_EMPTY_CELLS + 10 * cells:
            far = f"{lowest[1].decode()}{lowest[0]}" if lowest[0] > cells else f"{rightmost[1].decode()}{rightmost[2]}"
            raise CodedError("cell_far_away", file=file_name, cell=far)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # A fourth decimal keeps 1.025 from looking like a thousand and twenty-five.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    return value.isoformat() if isinstance(value, date) else " ".join(str(value).splitlines())
