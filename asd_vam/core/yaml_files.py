"""YAML files that users write, read into records."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from asd_vam.core.errors import CodedError, EntryProblems
from asd_vam.core.language import Message, message
from asd_vam.core.text import decode

# Ours: a study of 10,000 stimuli has about a megabyte, 150,000 values and six levels.
MAX_YAML_BYTES = 5_000_000
MAX_VALUES = 300_000
MAX_DEPTH = 30
_CHARACTERS_IN_A_VALUE = 50
_PROBLEMS_NAMED, _CHARACTERS_QUOTED = 20, 80
# Pydantic's name for a fault -> our sentence. Any other fault keeps Pydantic's.
_FAULT_CODES = {
    "missing": "yaml_missing", "extra_forbidden": "yaml_unknown_key",
    "float_parsing": "yaml_no_number", "float_type": "yaml_no_number", "finite_number": "yaml_no_number",
    "int_parsing": "yaml_no_whole_number", "int_type": "yaml_no_whole_number",
    "greater_than_equal": "yaml_too_low", "less_than_equal": "yaml_too_high",
    "string_type": "yaml_no_text", "list_type": "yaml_no_list", "tuple_type": "yaml_no_list",
    "dict_type": "yaml_no_entries", "model_type": "yaml_no_entries",
}  # fmt: skip
RecordType = TypeVar("RecordType", bound=BaseModel)


class _TextLoader(yaml.CBaseLoader):
    """Leaves values as text for the record to interpret, so that `007` and `no` stay as typed."""

    file = ""

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise CodedError("yaml_twice", file=self.file, line=key.start_mark.line + 1, key=_brief(key.value))
            seen.add(key.value)
        return mapping


def read_yaml(path: Path, limit_bytes: int = MAX_YAML_BYTES) -> Any:
    """Lists, dictionaries, text and None."""
    text = yaml_text(path, limit_bytes)
    try:
        _check_extent(text, str(path))
        loader = _TextLoader(text)
        loader.file = str(path)
        return loader.get_single_data()
    except yaml.MarkedYAMLError as error:
        lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
        where = "–".join(map(str, lines))
        raise CodedError("yaml_invalid", file=str(path), line=where, problem=error.problem or "") from error
    except yaml.YAMLError as error:
        raise CodedError("yaml_bad_character", file=str(path)) from error


def yaml_text(path: Path, limit_bytes: int) -> str:
    if not path.is_file():
        raise CodedError("yaml_not_found", file=str(path))
    if path.stat().st_size > limit_bytes:
        raise CodedError("yaml_too_large", file=str(path), limit_kb=limit_bytes // 1000)
    # Text pasted from a page or a document brings no-break spaces with it.
    return decode(path.read_bytes(), path.name).replace("\u00a0", " ")


def as_record(record_type: type[RecordType], content: object, source: object) -> RecordType:
    """Validate `content`, naming `source` and every key at fault."""
    try:
        return record_type.model_validate(content)
    except ValidationError as error:
        problems = {str(problem): problem for problem in map(_problem, error.errors()[:_PROBLEMS_NAMED])}
        raise EntryProblems(message("yaml_problems", file=str(source)), list(problems.values())) from error


def read_record(record_type: type[RecordType], path: Path) -> RecordType:
    return as_record(record_type, read_yaml(path), path)


def _check_extent(text: str, file: str) -> None:
    """Before anything is built. An alias counts as all that it stands for: ten lines can stand for billions."""
    values = 0
    unfinished: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor, values))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before = unfinished.pop()
            anchored[anchor] = values - values_before
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = 1 + len(event.value) // _CHARACTERS_IN_A_VALUE
            values += anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            values += anchored.get(event.anchor, 1)
        if len(unfinished) > MAX_DEPTH:
            raise CodedError("yaml_too_deep", file=file, limit=MAX_DEPTH)
        if values > MAX_VALUES:
            raise CodedError("yaml_too_many", file=file, limit=MAX_VALUES)


def _problem(fault: Any) -> Message:
    # Pydantic puts the members of a union into the location; users know only keys and positions.
    keys = [step for step in fault["loc"] if "[" not in str(step) and step != "str"]
    where = " > ".join(f"item {key + 1}" if isinstance(key, int) else _brief(key) for key in keys)
    if not where and fault["type"] == "model_type":
        return message("yaml_no_keys")
    if fault["type"] == "extra_forbidden" and str(fault["loc"][-1]).isdigit():
        return message("yaml_decimal_comma", where=where)
    found = f" = {_brief(fault['input'])}" if isinstance(fault["input"], str | int | float) else ""
    limits = fault.get("ctx", {})
    return message(
        _FAULT_CODES.get(fault["type"], "yaml_other"),
        where=where or "the whole file",
        found=found,
        limit=limits.get("ge", limits.get("le", 0)),
        problem=fault["msg"].removeprefix("Value error, "),
    )


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= _CHARACTERS_QUOTED else f"{text[:_CHARACTERS_QUOTED]}…"
