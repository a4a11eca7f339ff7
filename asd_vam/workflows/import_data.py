"""`import`: a public data set as a study."""

from pathlib import Path

from asd_vam.study.importers import import_data_set


def import_data(name: str, folder: Path | str, out: Path | str) -> Path:
    """`name` is `saliency4asd` or `gaze4asd`. Returns the path of the new study.yaml."""
    return import_data_set(name, Path(folder), Path(out))
