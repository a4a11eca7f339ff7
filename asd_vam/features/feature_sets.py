"""Named lists of features, from a user's YAML file or from those that ship with the package."""

from pathlib import Path

from pydantic import Field

from asd_vam.core.errors import InputError, listing
from asd_vam.core.records import Record
from asd_vam.core.text import folded
from asd_vam.core.yaml_files import as_record, read_yaml
from asd_vam.features.catalogue import BUILT_IN_FEATURES, DEFAULT_FEATURES, FEATURES


class FeatureSet(Record):
    name: str
    description: str | None = None
    features: tuple[str, ...] = Field(min_length=1)
    min_max_scaling: bool | None = None


def built_in_sets() -> dict[str, Path]:
    # A wheel carries the checkout's features/ folder as sets/.
    here = Path(__file__).parent
    folder = here / "sets" if (here / "sets").is_dir() else here.parents[1] / "features"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_feature_set(file_or_name: str | Path) -> FeatureSet:
    """Names outside the catalogue are let through: they may be a study's masks."""
    path, name = Path(file_or_name), folded(str(file_or_name))
    if not path.is_file():
        known = {"default": DEFAULT_FEATURES, "all": BUILT_IN_FEATURES}
        if name in known:
            return FeatureSet(name=name, features=known[name])
        sets = built_in_sets()
        if name.removesuffix(".yaml") not in sets:
            raise InputError(
                f"{file_or_name}: neither a file nor a built-in feature set. "
                f"Check the path, or choose one of: {listing([*known, *sets])}."
            )
        path = sets[name.removesuffix(".yaml")]
    content = read_yaml(path)
    content = content if isinstance(content, dict) else {"features": content}
    found = as_record(FeatureSet, {"name": path.stem} | content, path)
    return found.model_copy(update={"features": tuple(dict.fromkeys(map(_as_catalogued, found.features)))})


def _as_catalogued(name: str) -> str:
    plain = folded(name).replace(" ", "_").replace("-", "_").replace("center", "centre").replace("color", "colour")
    return plain if plain in FEATURES else name.strip()
