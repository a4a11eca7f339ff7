"""The models that the clinician's page offers."""

from functools import lru_cache
from pathlib import Path

from asd_vam.core.errors import CodedError
from asd_vam.core.language import Message, message
from asd_vam.model.file import load_model, read_model_info
from asd_vam.model.model import Model, ModelInfo


def list_models(folder: Path) -> tuple[dict[str, ModelInfo], list[Message]]:
    """The models on offer by file name, and why each other one is not."""
    offered, refusals = {}, []
    for path in _model_files(folder).values():
        try:
            info = read_model_info(path)
        except CodedError as error:
            refusals.append(error.message)
            continue
        if info.research_only:
            refusals.append(message("clinic_research_model", file=path.name))
        else:
            offered[path.name] = info
    return offered, refusals


def offered_model(folder: Path, file_name: str) -> Model:
    path = _model_files(folder).get(file_name)
    if path is None or (model := _loaded(path, path.stat().st_mtime_ns)).info.research_only:
        raise CodedError("clinic_model_not_offered")
    return model


def _model_files(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in sorted(folder.glob("*.[vV][aA][mM]")) if not path.name.startswith(".")}


@lru_cache(maxsize=2)
def _loaded(path: Path, modified_ns: int) -> Model:
    """`modified_ns` makes a replaced file load again."""
    return load_model(path)
