"""Public data sets, turned into studies with plain gaze tables."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image

from asd_vam.core.errors import InputError, listing
from asd_vam.core.files import write_bytes, write_csv, write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.progress import track
from asd_vam.core.records import Floats
from asd_vam.core.text import decode
from asd_vam.study.placement import media_on_screen

GROUPS = ("TD", "ASD")
SHOWN_MS = 3000
_PICTURES = (".png", ".jpg", ".jpeg")
Scanpath = tuple[str, str, Floats]
"""Participant, group, and rows of screen x, screen y and duration in ms."""


@dataclass(frozen=True)
class DataSet:
    credit: str
    pictures: str
    screen: Screen
    placement: Callable[[Screen, int, int], str | list[float]]
    scanpaths: Callable[[Path, Path, Screen], Iterator[Scanpath]]
    identities: bool


def _numbers(path: Path, names: list[str], *, has_header: bool) -> Floats:
    columns = len(names)
    text = decode(path.read_bytes(), path.name)
    if not text.strip():
        return np.empty((0, columns))
    try:
        rows = pd.read_csv(
            io.StringIO(re.sub(r"[,;]", " ", text)), sep=r"\s+", header=0 if has_header else None, dtype=float
        )
    except ValueError as error:
        raise InputError(f"{path}: expected {columns} numbers a row ({error}). Use the set's own files.") from error
    found = [str(name).lower() for name in rows.columns] if has_header else names
    if rows.shape[1] != columns or sorted(found) != sorted(names):
        raise InputError(f"{path}: expected exactly the columns {listing(names)}. Use the set's own files.")
    return rows.set_axis(found, axis=1)[names].dropna().to_numpy()


def _size_px(picture: Path) -> tuple[int, int]:
    try:
        with Image.open(picture) as opened:
            return opened.size
    except OSError as error:
        raise InputError(f"{picture}: this picture cannot be read. Download it again.") from error


def _saliency4asd(folder: Path, picture: Path, screen: Screen) -> Iterator[Scanpath]:
    """A scanpath's place in its file names no child, so an id here is only that place."""
    area = media_on_screen("native", screen, *_size_px(picture))
    for group in GROUPS:
        if (path := folder / group / f"{group}_scanpath_{picture.stem}.txt").is_file():
            rows = _numbers(path, ["idx", "x", "y", "duration"], has_header=True)
            # Pixels count from 1, so a pixel's middle lies half a pixel before its number.
            fixations = rows[:, 1:] + (area.left - 0.5, area.top - 0.5, 0)
            for place, scanpath in enumerate(np.split(fixations, np.flatnonzero(rows[1:, 0] == 0) + 1), 1):
                yield f"{group}-path-{place:02}", group, scanpath


def _gaze4asd(folder: Path, picture: Path, screen: Screen) -> Iterator[Scanpath]:
    for group in GROUPS:
        for path in sorted(folder.glob(f"{group}_ScanPath/*/{picture.stem}.tsv")):
            yield f"{group}-{path.parent.name}", group, _numbers(path, ["x", "y", "duration"], has_header=False)


def _full_height(screen: Screen, width_px: int, height_px: int) -> list[float]:
    width = round(width_px * screen.height_px / height_px, 1)
    return [round((screen.width_px - width) / 2, 2), 0, width, screen.height_px]


DATA_SETS = {
    "saliency4asd": DataSet(
        credit="Saliency4ASD: Duan et al., MMSys 2019, doi 10.5281/zenodo.2647418. Treat it as for research only.",
        pictures="Images",
        # The files do not state the screen: this is a 17-inch one, with the pictures at their own size.
        screen=Screen(width_px=1280, height_px=1024, width_cm=33.8, height_cm=27.0, distance_cm=65),
        placement=lambda *_: "native",
        scanpaths=_saliency4asd,
        identities=False,
    ),
    "gaze4asd": DataSet(
        credit="Gaze4ASD: github.com/yyzyyz001/Gaze4ASD (MIT). That pictures filled the screen's height is inferred.",
        pictures="Image Stimuli",
        screen=Screen(width_px=2560, height_px=1440, width_cm=59.8, height_cm=33.6, distance_cm=70),
        placement=_full_height,
        scanpaths=_gaze4asd,
        identities=True,
    ),
}


def import_data_set(name: str, folder: Path, out: Path) -> Path:
    """Returns the new study.yaml, which is written last."""
    if (data_set := DATA_SETS.get(name.lower())) is None:
        raise InputError(f"There is no importer for '{name}'. Choose one of {listing(DATA_SETS)}.")
    heading, path = f"# {data_set.credit}\n", out / "study.yaml"
    if taken := [file for file in (path, out / "participants.csv", out / "gaze.csv") if file.exists()]:
        raise InputError(f"{taken[0]} exists already. Name a new folder, or remove it.")
    pictures = [file for file in (folder / data_set.pictures).glob("[!.]*") if file.suffix.lower() in _PICTURES]
    if not pictures:
        raise InputError(f"{folder}: no pictures in '{data_set.pictures}'. Give the folder that holds that one.")
    for picture in pictures:
        if (file := out / "stimuli" / picture.name).exists() and file.read_bytes() != picture.read_bytes():
            raise InputError(f"{file} exists already, and is another picture. Name a new folder, or move it.")
    groups: dict[str, str] = {}
    rows: list[tuple[object, ...]] = []
    stimuli = []
    for picture in track(sorted(pictures, key=lambda file: file.stem.zfill(30)), "Importing", len(pictures)):
        for participant, group, fixations in data_set.scanpaths(folder, picture, data_set.screen):
            groups[participant] = group
            # Only durations are given, so fixations follow each other without a gap.
            onsets_ms = fixations[:, 2].cumsum() - fixations[:, 2]
            rows += [(participant, picture.stem, *row) for row in np.column_stack([onsets_ms, fixations]).tolist()]
        placement = data_set.placement(data_set.screen, *_size_px(picture))
        stimuli.append(
            {"name": picture.stem, "file": f"stimuli/{picture.name}", "duration_ms": SHOWN_MS, "placement": placement}
        )
    if missing := [group for group in GROUPS if group not in groups.values()]:
        raise InputError(f"{folder}: no scanpaths of {listing(missing)} were found. Keep the set's own folder names.")
    for picture in pictures:
        write_bytes(out / "stimuli" / picture.name, picture.read_bytes())
    rows.sort(key=lambda row: str(row[0]))
    write_csv(out / "gaze.csv", ["participant", "stimulus", "time_ms", "x_px", "y_px", "duration_ms"], rows)
    write_csv(out / "participants.csv", ["participant", "group"], sorted(groups.items()))
    study = {
        "name": name.lower(),
        "identities": data_set.identities,
        "participants": "participants.csv",
        "recordings": "gaze.csv",
        "screen": data_set.screen.model_dump(),
        "stimuli": stimuli,
    }
    write_text(path, heading + yaml.safe_dump(study, sort_keys=False, default_flow_style=None, width=120))
    return path
