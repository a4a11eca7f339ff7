"""What a clinician can meet is a code with values. The sentences are in `messages/LANGUAGE/*.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from asd_vam.core.records import Record

Language = Literal["en", "pt-BR"]
LANGUAGES: tuple[Language, ...] = ("en", "pt-BR")
Value = str | int | float


class Message(Record):
    code: str
    values: dict[str, int | float | str] = {}  # noqa: RUF012 (pydantic copies defaults)

    def text(self, language: Language = "en") -> str:
        return translate(self.code, language, **self.values)


def message(code: str, /, **values: Value) -> Message:
    return Message(code=code, values=values)


class _CommaDecimal(float):
    def __format__(self, spec: str) -> str:
        return format(float(self), spec).replace(".", ",")


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Code -> language -> sentence, with `str.format` fields."""
    sentences: dict[str, dict[str, str]] = {}
    for language in LANGUAGES:
        for file in (files("asd_vam.core") / "messages" / language).iterdir():
            for code, sentence in tomllib.loads(file.read_text(encoding="utf-8")).items():
                if sentences.setdefault(code, {}).setdefault(language, sentence) is not sentence:
                    raise ValueError(f"{language}/{file.name} repeats the message code {code}")
    return sentences


def translate(code: str, language: Language = "en", /, **values: Value) -> str:
    if language == "pt-BR":
        values = {name: _CommaDecimal(value) if isinstance(value, float) else value for name, value in values.items()}
    return catalogue()[code][language].format(**values)
