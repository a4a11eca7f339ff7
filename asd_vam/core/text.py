"""Text as users type and save it."""

import unicodedata
from codecs import BOM_UTF8

from bs4.dammit import UnicodeDammit

from asd_vam.core.errors import CodedError


def decode(data: bytes, file_name: str) -> str:
    return _decoded(data, file_name)[0]


def as_utf8(data: bytes, file_name: str) -> bytes:
    """For parsers that take bytes. A large export that is UTF-8 already is not encoded again."""
    text, encoding = _decoded(data, file_name)
    return data.removeprefix(BOM_UTF8) if encoding == "utf-8" else text.encode()


def _decoded(data: bytes, file_name: str) -> tuple[str, str | None]:
    if not data:
        return "", None
    # A byte-order mark, then these in order. A statistical guess takes some valid UTF-8 for Windows-1252.
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if found.unicode_markup is None or found.contains_replacement_characters or "\0" in found.unicode_markup[:1000]:
        raise CodedError("not_text", file=file_name)
    return found.unicode_markup, found.original_encoding


def folded(text: str) -> str:
    """For comparing names regardless of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
