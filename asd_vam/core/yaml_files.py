"""YAML files that users write, read into records."""

import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from asd_vam.core.errors import CodedError, EntryProblems, listing
from asd_vam.core.language import Message, message
from asd_vam.core.text import decode

# Ours: a study of 10,000 stimuli has about a megabyte, 150,000 values and six levels.
MAX_YAML_BYTES = 5_000_000
MAX_VALUES = 300_000
MAX_DEPTH = 30
_CHARACTERS_IN_A_VALUE = 50
_PROBLEMS_NAMED, _CHARACTERS_QUOTED = 20, 80
# Pydantic's name for a fault -> our sentence. Pydantic's own are in English only.
_FAULT_CODES = {
    "missing": "yaml_missing", "missing_argument": "yaml_missing", "value_error": "yaml_broken_rule",
    "literal_error": "yaml_no_choice", "bool_parsing": "yaml_no_flag", "bool_type": "yaml_no_flag",
    "greater_than": "yaml_not_above", "less_than": "yaml_not_below", "multiple_of": "yaml_no_multiple",
    "too_short": "yaml_too_few", "too_long": "yaml_too_long", "string_too_short": "yaml_empty",
    "int_from_float": "yaml_no_whole_number",
    "float_parsing": "yaml_no_number", "float_type": "yaml_no_number", "finite_number": "yaml_no_number",
    "int_parsing": "yaml_no_whole_number", "int_type": "yaml_no_whole_number",
    "greater_than_equal": "yaml_too_low", "less_than_equal": "yaml_too_high",
    "string_type": "yaml_no_text", "list_type": "yaml_no_list", "tuple_type": "yaml_no_list",
    "dict_type": "yaml_no_entries", "model_type": "yaml_no_entries",
}  # fmt: skip
_LIMITS = ("ge", "le", "gt", "lt", "multiple_of", "min_length", "max_length")
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
# Three digits after a comma may be thousands.
_DECIMAL_COMMA = re.compile(r"-?\d+,\d\d?")
# As a word processor changes them, around a whole key or value.
_CURLY_QUOTED = re.compile(r"""(?<![^\s\[{,])[“”„‘’]([^\n]{0,1000}?)[“”‘’"'](?=[ \t]*(?:[,:\]}#\r]|$))""", re.MULTILINE)
UNLISTED = "unlisted"
"""Annotates a field that users do not write, so that no message offers it."""
RecordType = TypeVar("RecordType", bound=BaseModel)


class _TextLoader(yaml.CBaseLoader):
    """Leaves values as text for the record to interpret, so that `007` and `no` stay as typed."""

    file = ""

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        if node.flow_style:
            node.value = _with_decimal_commas(node.value)
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise CodedError("yaml_twice", file=self.file, line=key.start_mark.line + 1, key=_brief(key.value))
            seen.add(key.value)
        return mapping


def _with_decimal_commas(entries: list[Any]) -> list[Any]:
    """Inside braces a comma parts entries, so `{a: 1,5%}` arrives as `a: 1` and a key `5%` without a value."""
    joined = entries[:1]
    for key, value in entries[1:]:
        earlier_key, number = joined[-1]
        are_plain = all(isinstance(node, yaml.ScalarNode) and not node.style for node in (number, key, value))
        is_one_number = are_plain and not value.value and re.match(r"-?\d+,\d", f"{number.value},{key.value}")
        if is_one_number and key.start_mark.index == number.end_mark.index + 1:
            joined[-1] = earlier_key, yaml.ScalarNode(number.tag, f"{number.value},{key.value}", end_mark=key.end_mark)
        else:
            joined.append((key, value))
    return joined


def read_yaml(path: Path, limit_bytes: int = MAX_YAML_BYTES) -> Any:
    """Lists, dictionaries, text and None."""
    text = yaml_text(path, limit_bytes)
    try:
        text = _with_straight_quotes(text, str(path))
        _check_extent(text, str(path))
        loader = _TextLoader(text)
        loader.file = str(path)
        return loader.get_single_data()
    except yaml.MarkedYAMLError as error:
        lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
        typed = "".join(text.splitlines()[lines[0] - 1 : lines[0]] if lines else ()).strip()
        raise CodedError("yaml_invalid", file=str(path), line="–".join(map(str, lines)), text=_brief(typed)) from error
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
        if (mended := _with_decimal_points(content, error.errors())) is not None:
            return as_record(record_type, mended, source)
        found = (_problem(fault, record_type) for fault in _causes(error.errors())[:_PROBLEMS_NAMED])
        problems = {str(problem): problem for problem in found}
        raise EntryProblems(message("yaml_problems", file=str(source)), list(problems.values())) from error


def read_record(record_type: type[RecordType], path: Path) -> RecordType:
    return as_record(record_type, read_yaml(path), path)


def unknown_key(where: str, record_type: type[BaseModel]) -> Message:
    return message("yaml_unknown_key", where=where, keys=listing(_keys_at(record_type, []), 60))


def _with_straight_quotes(text: str, file: str) -> str:
    """Curly quotes around a value become straight ones. Inside a value, such as a clinic's motto, they are text."""
    trial = _CURLY_QUOTED.sub(lambda quoted: f"'{'x' * len(quoted[1])}'", text)
    if trial == text:
        return text
    with suppress(yaml.YAMLError):
        _check_extent(trial, file)
        events: Any = yaml.parse(trial, yaml.CBaseLoader)
        starts = {event.start_mark.index for event in events if getattr(event, "style", None) == "'"}
        return _CURLY_QUOTED.sub(
            lambda quoted: "'{}'".format(quoted[1].replace("'", "''")) if quoted.start() in starts else quoted[0], text
        )
    return text


def _with_decimal_points(content: Any, faults: list[Any]) -> Any:
    """A copy with 52.7 wherever a number was typed as 52,7. None if there is no such number."""
    commas = [fault for fault in faults if fault["type"] == "float_parsing"]
    commas = [fault for fault in commas if _DECIMAL_COMMA.fullmatch(str(fault["input"]))]
    mended, is_mended = deepcopy(content) if commas else content, False
    for fault in commas:
        with suppress(LookupError, TypeError, ValueError):
            *outer, last = _steps(fault)
            holder = mended
            for step in outer:
                holder = holder[step]
            if holder[last] == fault["input"]:
                holder[last], is_mended = fault["input"].replace(",", "."), True
    return mended if is_mended else None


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


def _steps(fault: Any) -> list[str | int]:
    # Pydantic puts the members of a union into the location; users know only keys and positions.
    return [step for step in fault["loc"] if "[" not in str(step) and step != "str"]


def _causes(faults: list[Any]) -> list[Any]:
    """Without the faults that follow from others: a list left short by a bad item, or a key missing by a typo."""
    holders = {fault["loc"][:depth] for fault in faults for depth in range(len(fault["loc"]))}
    misspelt_in = {fault["loc"][:-1] for fault in faults if fault["type"] in _UNKNOWN_KEY}
    return [
        fault
        for fault in faults
        if not (fault["type"] == "too_short" and fault["loc"] in holders)
        and not (fault["type"] == "missing" and fault["loc"][:-1] in misspelt_in)
    ]


def _keys_at(annotation: Any, steps: list[str | int]) -> list[str]:
    """The keys of the record that these steps lead to."""
    if fields := getattr(annotation, "model_fields", None):
        if not steps:
            return [name for name, field in fields.items() if UNLISTED not in field.metadata]
        return _keys_at(fields[steps[0]].annotation, steps[1:]) if steps[0] in fields else []
    inner_steps = steps[1:] if get_origin(annotation) in (dict, list, tuple) else steps
    inner_keys = [key for inner in get_args(annotation) for key in _keys_at(inner, inner_steps)]
    return inner_keys or list(getattr(annotation, "_fields", ()))


def _problem(fault: Any, record_type: type[BaseModel]) -> Message:
    steps, limits = _steps(fault), fault.get("ctx", {})
    where = " > ".join(f"item {step + 1}" if isinstance(step, int) else _brief(step) for step in steps)
    broken_rule = fault["msg"].removeprefix("Value error, ")
    if not where:
        return (
            message("yaml_whole_file", problem=broken_rule)
            if fault["type"] == "value_error"
            else message("yaml_no_keys")
        )
    if fault["type"] in _UNKNOWN_KEY:
        if str(steps[-1]).isdigit() and fault["input"] is None:
            return message("yaml_decimal_comma", where=where)
        return message("yaml_unknown_key", where=where, keys=listing(_keys_at(record_type, steps[:-1]), 60))
    return message(
        _FAULT_CODES.get(fault["type"], "yaml_other"),
        where=where,
        found=f" = {_brief(fault['input'])}" if isinstance(fault["input"], str | int | float) else "",
        limit=next((limits[name] for name in _LIMITS if name in limits), 0),
        choices=listing(re.findall(r"'([^']*)'", limits.get("expected", "")), 30),
        problem=broken_rule,
    )


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= _CHARACTERS_QUOTED else f"{text[:_CHARACTERS_QUOTED]}…"
