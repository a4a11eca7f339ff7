"""`import`: a public data set as a study."""

from pathlib import Path

from asd_vam.core.earlier import keeping_earlier
from asd_vam.study.importers import import_data_set


@keeping_earlier()
def import_data(name: str, folder: Path | str, out: Path | str) -> Path:
    """Turn a public data set into a study. Returns the path of its study.yaml.

    Args:
        name: "saliency4asd" or "gaze4asd".
        folder: The data set, as downloaded.
        out: The new study's folder.

    Example:
        >>> study = asd_vam.import_data("gaze4asd", "downloads/Gaze4ASD", "gaze4asd")
    """
    return import_data_set(name, Path(folder), Path(out))
