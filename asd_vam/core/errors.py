"""Errors that the user can mend. Each says which file, what was found and what to do."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from asd_vam.core.language import Language, Message, Value, message

_PROBLEMS_SHOWN = 50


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


class EntryProblems(InputError):
    """All that is wrong in one file, under a heading that names it."""

    def __init__(self, heading: Message, problems: Sequence[Message]) -> None:
        super().__init__(heading, problems)
        self.heading, self.problems = heading, tuple(problems)

    def __str__(self) -> str:
        return self.text()

    def text(self, language: Language = "en") -> str:
        lines = [problem.text(language) for problem in self.problems[:_PROBLEMS_SHOWN]]
        rest = [f"… (+{len(self.problems) - len(lines)})"] if len(self.problems) > len(lines) else []
        return "\n  ".join([self.heading.text(language), *lines, *rest])


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f", … (+{len(texts) - most})" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest if texts else "–"
