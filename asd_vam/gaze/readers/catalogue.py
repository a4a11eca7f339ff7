"""The formats that can be read. A new one is a module with `recognises` and `read`, and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from asd_vam.core.errors import CodedError
from asd_vam.gaze.document import Document
from asd_vam.gaze.options import ReadOptions
from asd_vam.gaze.raw import Sitting
from asd_vam.gaze.readers import plain, smi_raw, tobii_pro_lab
from asd_vam.gaze.table import Table, candidate_tables

Content = TypeVar("Content", Document, Table)


@dataclass(frozen=True)
class Reader(Generic[Content]):
    format: str
    tracker: str | None
    recognises: Callable[[Content], bool]
    read: Callable[[Content, ReadOptions], list[Sitting]]


TABLE_READERS: tuple[Reader[Table], ...] = (
    Reader("gaze table", None, plain.recognises, plain.read),
    Reader("Tobii Pro Lab", "Tobii", tobii_pro_lab.recognises, tobii_pro_lab.read),
    Reader("SMI BeGaze raw table", "SMI", smi_raw.recognises, smi_raw.read),
)


def read_document(
    document: Document, options: ReadOptions
) -> tuple[Reader[Document] | Reader[Table], list[Sitting]] | None:
    for table in candidate_tables(document):
        for reader in TABLE_READERS:
            if reader.recognises(table):
                return reader, reader.read(table, options)
    return None


def unknown_format(document: Document, options: ReadOptions) -> CodedError:
    first_line = " ".join(document.head.strip().partition("\n")[0].split())
    return CodedError(
        "format_unknown", file=document.file_name, start="".join(filter(str.isprintable, first_line[:120]))
    )
