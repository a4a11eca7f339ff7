"""Text as users type and save it."""

import unicodedata
from codecs import BOM_UTF8

from charset_normalizer import CharsetMatch, from_bytes

from asd_vam.core.errors import CodedError

# What Windows, Excel and eye-tracker software write in the languages of our users.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, file_name: str) -> str:
    return str(_best_match(data, file_name))


def as_utf8(data: bytes, file_name: str) -> bytes:
    """For parsers that take bytes. A large export that is UTF-8 already is not encoded again."""
    match = _best_match(data, file_name)
    return data.removeprefix(BOM_UTF8) if match.encoding == "utf_8" else str(match).encode()


def _best_match(data: bytes, file_name: str) -> CharsetMatch:
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise CodedError("not_text", file=file_name)
    return best


def folded(text: str) -> str:
    """For comparing names regardless of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
