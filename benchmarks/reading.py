"""The readers on real exports: agreement with their manifest, our I-VT against Tobii's labels, speed,
and how alike different people's recordings are.

ASD_VAM_DATA=... python -m benchmarks.reading [manifest] [ivt] [speed] [copies]
"""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Screen
from asd_vam.recordings import ivt
from asd_vam.recordings.export import read_export
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.rate import sample_interval
from asd_vam.recordings.readers.catalogue import read_document
from asd_vam.recordings.tables.document import documents
from asd_vam.recordings.tables.table import candidate_tables
from asd_vam.study.cohort import enrol
from asd_vam.study.duplicates import overlaps
from asd_vam.study.study import read_study

PRO_LAB = "tobii_prolab/v24_300hz_default_ivt_units_comma.tsv"
# A file, its gaze point in pixels and in millimetres, and its eye's distance: they give the screen.
LABELLED = {
    PRO_LAB: ("Gaze point left X [DACS px]", "Gaze point left X [DACS mm]", "Eye position left Z [DACS mm]"),
    "tobii_studio/v331_bom_image_and_movies.tsv": (
        "GazePointLeftX (ADCSpx)",
        "GazePointLeftX (ADCSmm)",
        "DistanceLeft",
    ),
    "tobii_prolab/v1181_us_video_resaved.csv": (
        "Gaze point left X",
        "Gaze point left X (DACSmm)",
        "Eye position left Z (DACSmm)",
    ),
}
SPEED_BYTES = 100_000_000


def documented_options(file_name: str) -> ReadOptions:
    """The mapping in docs/exports.md whose opening comment starts like the file's name."""
    page = (Path(__file__).parents[1] / "docs/exports.md").read_text(encoding="utf-8")
    for key, block in re.findall(r"```yaml\n# (\w+):.*\n([^`]+)```", page):
        if file_name.startswith(key):
            return ReadOptions.model_validate(yaml.safe_load(block))
    return ReadOptions()


def manifest_differences(exports: Path) -> Iterator[tuple[str, dict]]:
    """Each file, with what we read and what the manifest says wherever they differ."""
    for entry in json.loads((exports / "manifest.json").read_text(encoding="utf-8"))["files"]:
        path, facts = exports / entry["file"], entry["facts"]
        try:
            recordings = read_export(path, documented_options(path.name))
        except InputError as error:
            yield path.name, {"refused": str(error)[:120]}
            continue
        counts = [recording.vendor_fixations for recording in recordings]
        found = {
            "sampling_hz": recordings[0].sampling_hz,
            "stimuli": list(dict.fromkeys(s.stimulus for recording in recordings for s in recording.showings)),
            "vendor_fixations": None if None in counts else sum(counts),
        }
        if found["sampling_hz"] and abs(found["sampling_hz"] / facts["sampling_hz"] - 1) <= 0.02:
            del found["sampling_hz"]
        yield path.name, {key: (value, facts.get(key)) for key, value in found.items() if value != facts.get(key)}


def manifest(exports: Path) -> None:
    for name, differences in manifest_differences(exports):
        print(f"{name}: {differences or 'agrees'}")


def ivt_agreement(exports: Path) -> None:
    for name, headers in LABELLED.items():
        document = next(documents(name, (exports / name).read_bytes()))
        rows = next(candidate_tables(document)).load({header: [header] for header in headers}, {})
        x_px, x_mm, distance_mm = map(rows.number, headers)
        cm_per_px = np.nanmedian(x_mm / x_px) / 10
        size = {"width_px": 1920, "height_px": 1080, "width_cm": 1920 * cm_per_px, "height_cm": 1080 * cm_per_px}
        screen = Screen(**size, distance_cm=np.nanmedian(distance_mm) / 10)
        vendors = read_document(document, ReadOptions())[1][0].parts[0]
        # Without its labels, the same file takes the path of an export made under the filter `Raw`.
        unlabelled = next(documents(name, re.sub(rb"(?<=[\t,])(Fixation|Saccade)(?=[\t,])", b"", document.data)))
        ours = read_document(unlabelled, ReadOptions())[1][0].parts[0]
        labels = ivt.in_fixation(ours.time_ms, ours.eyes, screen, sample_interval(ours.time_ms))
        print(f"{np.mean(labels == vendors.in_fixation):.1%} of {len(labels)} samples  {name}")


def speed(exports: Path) -> None:
    """One long recording made from each file, with time running on. The best of three runs.

    Decimal commas cost plain pandas more, so each file is also timed with decimal points.
    """
    screen = Screen(width_px=1920, height_px=1080, width_cm=52.7, height_cm=29.6, distance_cm=60)
    names = ["v1102_bom_rcs_raw_filter_image.tsv", "v1145_mcs_px_units_intervals.tsv"]
    files = {
        path.name: path.read_bytes()
        for path in (exports / PRO_LAB, *(exports / "tobii_prolab" / name for name in names))
    }
    files |= {f"{name}, with decimal points": data.replace(b",", b".") for name, data in files.items() if b"," in data}
    for name, data in files.items():
        header, *lines = data.splitlines(keepends=True)
        rows = [(int(stamp), rest) for stamp, _, rest in (line.partition(b"\t") for line in lines)]
        length_ms = rows[-1][0] - rows[0][0] + 5
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large.tsv"
            with path.open("wb") as file:
                file.write(header)
                for copy in range(SPEED_BYTES // sum(map(len, lines)) + 1):
                    file.writelines(b"%d\t%s" % (stamp + copy * length_ms, rest) for stamp, rest in rows)
            ours = min(_seconds(read_export, path, ReadOptions(screen=screen)) for _ in range(3))
            plain = min(_seconds(pd.read_csv, path, sep="\t") for _ in range(3))
        print(f"{ours / plain:.2f} of pandas.read_csv ({ours:.2f} s against {plain:.2f} s)  100 MB of {name}")


def copies(exports: Path) -> None:
    """The margin of the search for copies: different people must stay far below COPY_SHARE. A few points count as 0."""
    for name in ("sitcom-adults", "cartoon-children", "smi-children", "toy-children"):
        people = enrol(read_study(exports.parent / name)).participants
        ids, recordings = zip(*((person.id, own) for person in people for own, _ in person.recordings), strict=True)
        most = max((share for first, second, share in overlaps(recordings) if ids[first] != ids[second]), default=0)
        print(f"{most:.1%} at most between two people, of {len(recordings)} recordings  {name}")


def _seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


if __name__ == "__main__":
    parts = {"manifest": manifest, "ivt": ivt_agreement, "speed": speed, "copies": copies}
    for part in sys.argv[1:] or parts:
        print(f"\n{part}")
        parts[part](Path(os.environ["ASD_VAM_DATA"]) / "exports")
