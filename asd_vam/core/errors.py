"""Errors that the user can mend. Each says which file, what was found and what to do."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from asd_vam.core.language import Language, Value, message


class InputError(Exception):
    """Bad input that only someone who builds a study can meet, in English."""

    def text(self, language: Language = "en") -> str:
        return str(self)


class CodedError(InputError):
    """Bad input that a clinician can meet: a message code with its values."""

    def __init__(self, code: str, /, **values: Value) -> None:
        self.message = message(code, **values)
        super().__init__(self.message.text())

    def text(self, language: Language = "en") -> str:
        return self.message.text(language)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(CodedError, self.message.code, **self.message.values), ()


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f", … (+{len(texts) - most})" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest if texts else "–"
