"""The files around a BIDS recording, found by the specification's inheritance principle."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from asd_vam.core.errors import CodedError, listing
from asd_vam.recordings.tables.document import read_bytes

NAME = re.compile(r"(.*?)(_recording-[^_]+)?_physio\.tsv(\.gz)?")
# dataset/sub-01/ses-01/beh/
_FOLDER_LEVELS = 4
_Described = TypeVar("_Described", bound=BaseModel)


def _numbers(value: object) -> list[float]:
    """Converters write a number, lists of them, or `n/a`."""
    if isinstance(value, list):
        return [number for item in value for number in _numbers(item)]
    return [value] if isinstance(value, int | float) and 0 <= value < 1e6 else []


def _vertical_first(words: object) -> object:
    """The specification puts the vertical word first, and data sets do not always."""
    if isinstance(words, list) and len(words) == 2:
        words = [str(word).casefold().replace("centre", "center") for word in words]
        return words[::-1] if words[0] in ("left", "right") or words[1] in ("top", "bottom") else words
    return words


_Numbers = Annotated[tuple[float, ...], BeforeValidator(_numbers)]


class _Column(BaseModel):
    Units: str = ""


class Physio(BaseModel):
    Columns: list[str]
    SampleCoordinateSystem: Literal["gaze-on-screen"] = "gaze-on-screen"
    StartTime: float = Field(0, allow_inf_nan=False)
    SamplingFrequency: _Numbers = ()
    AverageCalibrationError: _Numbers = ()
    timestamp: _Column = _Column()
    x_coordinate: _Column
    y_coordinate: _Column = _Column()


class Presentation(BaseModel):
    ScreenOrigin: Annotated[
        tuple[Literal["top", "bottom", "center"], Literal["left", "right", "center"]], BeforeValidator(_vertical_first)
    ] = ("top", "left")
    ScreenResolution: tuple[int, int] | Literal["n/a"] = "n/a"
    ScreenSize: _Numbers = ()
    """In metres, as is the distance."""
    ScreenDistance: _Numbers = ()


def inherited(path: Path, suffix: str, extension: str) -> Iterator[Path]:
    """Every such file that applies to `path`, the nearest last."""
    entities = set(path.name.split("_")[:-1])
    for folder in reversed(path.absolute().parents[:_FOLDER_LEVELS]):
        for file in sorted(folder.glob(f"*{suffix}{extension}"), key=lambda file: len(file.name)):
            *file_entities, file_suffix = file.stem.split("_")
            if file_suffix == suffix and set(file_entities) <= entities:
                yield file


def sidecar(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for file in inherited(path, suffix, ".json"):
        try:
            merged.update(json.loads(read_bytes(file)))
        except (ValueError, TypeError) as error:
            raise CodedError("bids_sidecar_wrong", file=file.name, keys="JSON") from error
    return merged


def validated(kind: type[_Described], content: object, path: Path) -> _Described:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        keys = listing(dict.fromkeys(str(fault["loc"][0]) for fault in error.errors() if fault["loc"]))
        raise CodedError("bids_sidecar_wrong", file=path.name, keys=keys) from error


def eye_files(path: Path) -> list[Path]:
    """The files of this one's run that hold an eye, whatever their label. One for both eyes counts only alone."""
    name = NAME.fullmatch(path.name)
    assert name
    runs = ((other, NAME.fullmatch(other.name)) for other in sorted(path.parent.glob("*_physio.tsv*")))
    described = {other: sidecar(other, "physio") for other, run in runs if run and run[1] == name[1]}
    eyes = [other for other, content in described.items() if "x_coordinate" in str(content.get("Columns"))]
    single = [other for other in eyes if described[other].get("RecordedEye") != "cyclopean"]
    return (single if len(single) > 1 else eyes)[:2] if path in eyes else [path]
