"""A clinic's files: a small model, and exports in which no two children have the same gaze."""

import csv
import zlib
from pathlib import Path

import numpy as np

import asd_vam
from tests.reports.records import gaze_of, make_model

MODEL = make_model(simulated=True)


def export_text(people, model=MODEL):
    """A plain gaze table. `people` maps each id to the arguments of `gaze_of`."""
    lines = ["participant,stimulus,time_ms,x_px,y_px"]
    for participant, shares in people.items():
        random = np.random.default_rng(zlib.crc32(f"{participant}{shares}".encode()))
        for name, time_ms, *place in gaze_of(model, *shares):
            # A look lasts ten samples.
            x_px, y_px = place + random.uniform(-25, 25, (2, len(time_ms)))[:, np.arange(len(time_ms)) // 10]
            lines += [
                f'"{participant}",{name},{t:.0f},{x:.1f},{y:.1f}' for t, x, y in zip(time_ms, x_px, y_px, strict=True)
            ]
    return "\n".join(lines).replace("nan,nan", ",") + "\n"


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def export(folder, name, people):
    return write(folder, name, export_text(people))


def screen(folder, *exports, **options):
    return asd_vam.screen(folder / "model.vam", exports, folder / "out", **options)


def table(folder):
    with (folder / "out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def hold_open(patch, name):
    """As a Windows program does: the file can be read, but not replaced."""
    replace = Path.replace

    def refusing(draft, target):
        if target.name == name:
            raise PermissionError(13, "Access is denied", str(draft), None, str(target))
        return replace(draft, target)

    patch.setattr(Path, "replace", refusing)
