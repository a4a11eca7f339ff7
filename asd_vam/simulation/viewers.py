"""Made-up children watching a two-scene video, written as Tobii Pro Lab would export them.

The numbers are ours, chosen so that the groups overlap. They describe no real child.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from asd_vam.core.files import write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.features.records import StimulusFeatures
from asd_vam.study.placement import media_on_screen

SAMPLING_HZ = 120
ONSET_MS = 2000
FIXATION_MS, SACCADE_MS, LOOK_AWAY_MS = 300, 33, 500
SIDE_CHOICE_MS = 700
TRACKER_NOISE_DEG = 0.08


@dataclass(frozen=True)
class Viewer:
    geometric_share: float
    """Of the time spent on either scene."""
    face_share: float
    """Of the time on the social scene."""
    eyes_share: float
    """Of the time on the face; the rest goes to the mouth or anywhere on it."""
    lost_share: float
    offset_deg: tuple[float, float] = (0.0, 0.0)


def draw_viewer(is_case: bool, rng: np.random.Generator) -> Viewer:
    means = (-0.1, 0.7, -0.4, -1.9) if is_case else (-1.7, 1.4, 0.4, -2.1)
    geometric, face, eyes, lost = expit(rng.normal(means, 0.6))
    return Viewer(geometric, face, eyes, lost, (rng.normal(0, 0.4), rng.normal(0, 0.4)))


def simulate_gaze(viewer: Viewer, video: StimulusFeatures, screen: Screen, rng: np.random.Generator) -> pd.DataFrame:
    """Samples from the video's onset: `time_ms`, `x_px`, `y_px`, Tobii's `kind` and its `index`."""
    assert video.media.duration_ms is not None
    time_ms = np.arange(0, video.media.duration_ms, 1000 / SAMPLING_HZ)
    position = np.full((len(time_ms), 2), np.nan)
    kind, index = np.full(len(time_ms), "EyesNotFound", object), np.zeros(len(time_ms), int)
    starts_ms = [segment.start_ms for segment in video.segments]
    # The odds that a fixation is followed by a look away, for lost time to come to its share.
    away_odds = viewer.lost_share / (1 - viewer.lost_share) * (FIXATION_MS + SACCADE_MS) / LOOK_AWAY_MS
    now_ms, last, on_geometric, number = 0.0, np.array([0.5, 0.5]), rng.random() < viewer.geometric_share, 0
    while now_ms < time_ms[-1]:
        number += 1
        if rng.random() < FIXATION_MS / SIDE_CHOICE_MS:
            on_geometric = rng.random() < viewer.geometric_share
        segment = max(int(np.searchsorted(starts_ms, now_ms, "right")) - 1, 0)
        target = _target(viewer, video, segment, on_geometric, rng)
        ends_ms = now_ms + np.cumsum([0, SACCADE_MS, 80 + rng.gamma(3, (FIXATION_MS - 80) / 3)])
        first, landed, end = np.searchsorted(time_ms, ends_ms)
        position[first:landed] = np.linspace(last, target, landed - first + 2)[1:-1]
        position[landed:end] = last = target
        kind[first:landed], kind[landed:end], index[first:] = "Saccade", "Fixation", number
        now_ms = ends_ms[-1] + rng.gamma(2, LOOK_AWAY_MS / 2, rng.poisson(away_odds)).sum()
    area, shown = video.picture_area, media_on_screen("fit", screen, video.media.width_px, video.media.height_px)
    media_px = position * (area.width, area.height) + (area.left, area.top)
    error_px = rng.normal(viewer.offset_deg, TRACKER_NOISE_DEG, position.shape) * screen.px_per_degree
    x_px, y_px = (media_px * shown.width / video.media.width_px + (shown.left, shown.top) + error_px).T
    return pd.DataFrame({"time_ms": time_ms, "x_px": x_px, "y_px": y_px, "kind": kind, "index": index})


def _target(
    viewer: Viewer, video: StimulusFeatures, segment: int, on_geometric: bool, rng: np.random.Generator
) -> Floats:
    """A point in 0..1 of the picture."""
    regions = {name: masks[segment].astype(float) for name, masks in video.regions.items()}
    side = regions["geometric_scene"] if on_geometric else 1 - regions["geometric_scene"]
    rows, columns = np.indices(side.shape)
    spread = np.hypot(rows - np.average(rows, weights=side), columns - np.average(columns, weights=side))
    weights = side * np.exp(-0.5 * (spread / (0.2 * side.shape[0])) ** 2)
    if not on_geometric and rng.random() < viewer.face_share:
        part = regions["eyes" if rng.random() < viewer.eyes_share else rng.choice(["mouth", "face"])]
        weights = part if part.any() else weights
    row, column = np.unravel_index(rng.choice(weights.size, p=weights.ravel() / weights.sum()), weights.shape)
    return np.array([(column + rng.random()) / side.shape[1], (row + rng.random()) / side.shape[0]])


def write_prolab_export(
    path: Path, participant: str, gaze: pd.DataFrame, video: StimulusFeatures, screen: Screen
) -> None:
    media, stimulus = video.media, Path(video.media.file_name).stem
    shown = media_on_screen("fit", screen, media.width_px, media.height_px)
    validity = np.where(gaze["x_px"].notna(), "Valid", "Invalid")
    samples = pd.DataFrame(
        {
            "Recording timestamp [μs]": (ONSET_MS + gaze["time_ms"]) * 1000,
            "Sensor": "Eye Tracker",
            "Gaze point X [DACS px]": gaze["x_px"],
            "Gaze point Y [DACS px]": gaze["y_px"],
            "Validity left": validity,
            "Validity right": validity,
            "Presented Stimulus name": stimulus,
            "Presented Media name": media.file_name,
            "Presented Media width [px]": shown.width,
            "Presented Media height [px]": shown.height,
            "Presented Media position X [DACS px]": shown.left,
            "Presented Media position Y [DACS px]": shown.top,
            "Original Media width [px]": media.width_px,
            "Original Media height [px]": media.height_px,
            "Eye movement type": gaze["kind"],
            "Eye movement type index": gaze["index"],
        }
    )
    marks = pd.DataFrame(
        {
            "Recording timestamp [μs]": [ONSET_MS * 1000, (ONSET_MS + (media.duration_ms or 0)) * 1000],
            "Event": ["VideoStimulusStart", "VideoStimulusEnd"],
            "Event value": stimulus,
        }
    )
    context: dict[str, str | int] = {
        "Project name": "SIMULATED",
        "Participant name": participant,
        "Recording name": "Recording1",
        "Recording Fixation filter name": "Tobii I-VT (Fixation)",
        "Recording resolution height [px]": screen.height_px,
        "Recording resolution width [px]": screen.width_px,
    }
    table = pd.concat([marks[:1], samples, marks[1:]]).assign(**context)
    write_text(path, table.to_csv(sep="\t", index=False, float_format="%.0f", lineterminator="\r\n"))
