"""YAML files that users write, read into records."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from asd_vam.core.errors import InputError
from asd_vam.core.text import decode

MAX_YAML_BYTES = 5_000_000
RecordType = TypeVar("RecordType", bound=BaseModel)


class _TextLoader(yaml.BaseLoader):
    """Leaves values as text for the record to interpret, so that `007` and `no` stay as typed."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    """Lists, dictionaries, text and None."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if path.stat().st_size > MAX_YAML_BYTES:
        raise InputError(f"{path}: over {MAX_YAML_BYTES // 10**6} MB, too large for a YAML file. Check the path.")
    try:
        # Text pasted from a page or a document brings no-break spaces with it.
        return yaml.load(decode(path.read_bytes(), path.name).replace("\u00a0", " "), _TextLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML. Mend it (indent with spaces, not tabs):\n{error}") from error


def as_record(record_type: type[RecordType], content: object, source: object) -> RecordType:
    """Validate `content`, naming `source` and every key at fault."""
    try:
        return record_type.model_validate(content)
    except ValidationError as error:
        problems = dict.fromkeys(_problem(fault) for fault in error.errors()[:20])
        raise InputError(f"{source}: mend these entries:\n" + "\n".join(problems)) from error


def read_record(record_type: type[RecordType], path: Path) -> RecordType:
    return as_record(record_type, read_yaml(path), path)


def _problem(fault: Any) -> str:
    # Pydantic puts the members of a union into the location; users know only keys and positions.
    steps = [f"item {step + 1}" if isinstance(step, int) else step for step in fault["loc"] if "[" not in str(step)]
    where = " > ".join(steps) or "the whole file"
    if fault["type"] == "missing":
        return f"  {where}: missing; add it"
    if fault["type"] == "extra_forbidden" and str(fault["loc"][-1]).isdigit():
        return f"  {where}: looks like the end of a number with a decimal comma; write 52.7, not 52,7"
    if fault["type"] == "extra_forbidden":
        return f"  {where}: unknown key; check its spelling"
    found = f" (found '{fault['input']}')" if isinstance(fault["input"], str | int | float) else ""
    return f"  {where}: {fault['msg'].removeprefix('Value error, ')}{found}"
