"""Text as users type and save it."""

import unicodedata

from charset_normalizer import from_bytes

from asd_vam.core.errors import CodedError

# What Windows, Excel and eye-tracker software write in the languages of our users.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, file_name: str) -> str:
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise CodedError("not_text", file=file_name)
    return str(best)


def folded(text: str) -> str:
    """For comparing names regardless of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
