"""Made-up children watching a video, written as Tobii Pro Lab would export them.

The numbers are ours, chosen so that the groups overlap. They describe no real child.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from asd_vam.core.files import write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Floats
from asd_vam.features.records import StimulusFeatures
from asd_vam.stimuli.records import Target
from asd_vam.study.placement import media_on_screen

SAMPLING_HZ = 120
ONSET_MS = 2000
FIXATION_MS, SACCADE_MS, LOOK_AWAY_MS = 300, 33, 500
SIDE_CHOICE_MS = 700
REACTION_MS, REACTION_SD_MS = 250, 40
LOOK_AT_TARGET_SD_DEG = 0.2
SALIENT_FEATURES, SALIENCE_POWER = ("motion", "itti_colour", "itti_intensity"), 6
# Like those of 80 young children after a two-point calibration (Yurovsky and Frank): across, then down.
OFFSET_SD_DEG, GAIN_SD, DRIFT_SD_DEG, NOISE_DEG = (1.1, 1.3), (0.07, 0.1), 0.3, 0.12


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
    gain: tuple[float, float] = (0.0, 0.0)
    drift_deg: tuple[float, float] = (0.0, 0.0)
    """From the start to the end."""
    target_share: float = 0.9
    """Of the targets, those looked at."""


def draw_viewer(is_case: bool, rng: np.random.Generator) -> Viewer:
    means = (-0.1, 0.7, -0.4, -1.9) if is_case else (-1.7, 1.4, 0.4, -2.1)
    geometric, face, eyes, lost = expit(rng.normal(means, 0.6))
    offset_deg, gain, drift_deg = (tuple(rng.normal(0, sd, 2)) for sd in (OFFSET_SD_DEG, GAIN_SD, DRIFT_SD_DEG))
    return Viewer(geometric, face, eyes, lost, offset_deg, gain, drift_deg)


def simulate_gaze(
    viewer: Viewer, video: StimulusFeatures, targets: Sequence[Target], screen: Screen, rng: np.random.Generator
) -> pd.DataFrame:
    """Samples from the video's onset: `time_ms`, `x_px`, `y_px`, Tobii's `kind` and its `index`.

    `true_x_px` and `true_y_px` are where the child looked, without the tracker's errors.
    """
    assert video.media.duration_ms is not None
    time_ms = np.arange(0, video.media.duration_ms, 1000 / SAMPLING_HZ)
    true_px = np.full((len(time_ms), 2), np.nan)
    kind, index = np.full(len(time_ms), "EyesNotFound", object), np.zeros(len(time_ms), int)
    last_px = np.array([screen.width_px, screen.height_px]) / 2
    for number, (start_ms, end_ms, place_px) in enumerate(_fixations(viewer, video, targets, screen, rng), 1):
        first, landed, end = np.searchsorted(time_ms, (start_ms, start_ms + SACCADE_MS, end_ms))
        true_px[first:landed] = np.linspace(last_px, place_px, landed - first + 2)[1:-1]
        true_px[landed:end] = last_px = place_px
        kind[first:landed], kind[landed:end], index[first:] = "Saccade", "Fixation", number
    error_deg = rng.normal(viewer.offset_deg, NOISE_DEG, true_px.shape) + np.outer(
        time_ms / time_ms[-1], viewer.drift_deg
    )
    stretch_px = (true_px - (screen.width_px / 2, screen.height_px / 2)) * viewer.gain
    x_px, y_px = (true_px + stretch_px + error_deg * screen.px_per_degree).T
    columns = {
        "x_px": x_px,
        "y_px": y_px,
        "kind": kind,
        "index": index,
        "true_x_px": true_px[:, 0],
        "true_y_px": true_px[:, 1],
    }
    return pd.DataFrame({"time_ms": time_ms, **columns})


def _fixations(
    viewer: Viewer, video: StimulusFeatures, targets: Sequence[Target], screen: Screen, rng: np.random.Generator
) -> Iterator[tuple[float, float, Floats]]:
    """When each saccade begins, when its fixation ends, and where that is on the screen."""
    media, area = video.media, video.picture_area
    shown = media_on_screen("fit", screen, media.width_px, media.height_px)
    starts_ms = [segment.start_ms for segment in video.segments]
    # The eyes answer each target's coming and going a little later.
    edges_ms = np.unique([(target.start_ms, target.end_ms) for target in targets])
    noticed_ms = np.sort(np.append(edges_ms + rng.normal(REACTION_MS, REACTION_SD_MS, len(edges_ms)), np.inf))
    is_heeded = rng.random(len(targets)) < viewer.target_share
    # The odds that a fixation is followed by a look away, for lost time to come to its share.
    away_odds = viewer.lost_share / (1 - viewer.lost_share) * (FIXATION_MS + SACCADE_MS) / LOOK_AWAY_MS
    now_ms, on_geometric = 0.0, rng.random() < viewer.geometric_share
    while now_ms < (media.duration_ms or 0):
        passed = int(np.searchsorted(noticed_ms, now_ms, "right"))
        current = next(
            (n for n, target in enumerate(targets) if passed and target.start_ms == edges_ms[passed - 1]), None
        )
        if rng.random() < FIXATION_MS / SIDE_CHOICE_MS:
            on_geometric = rng.random() < viewer.geometric_share
        if current is None:
            segment = max(int(np.searchsorted(starts_ms, now_ms - REACTION_MS, "right")) - 1, 0)
            media_px = _place(viewer, video, segment, on_geometric, rng) * area[2:] + area[:2]
            place, scatter_deg = media_px / (media.width_px, media.height_px), 0.0
        else:
            place = (
                np.array([targets[current].x, targets[current].y]) if is_heeded[current] else rng.uniform(0.1, 0.9, 2)
            )
            scatter_deg = LOOK_AT_TARGET_SD_DEG
        end_ms = now_ms + SACCADE_MS + 80 + rng.gamma(3, (FIXATION_MS - 80) / 3)
        end_ms = max(min(end_ms, noticed_ms[passed]), now_ms + SACCADE_MS)
        yield now_ms, end_ms, place * shown[2:] + shown[:2] + rng.normal(0, scatter_deg, 2) * screen.px_per_degree
        now_ms = end_ms + rng.gamma(2, LOOK_AWAY_MS / 2, rng.poisson(away_odds)).sum()


def _place(
    viewer: Viewer, video: StimulusFeatures, segment: int, on_geometric: bool, rng: np.random.Generator
) -> Floats:
    """A point in 0..1 of the picture."""
    regions = {name: masks[segment].astype(float) for name, masks in video.regions.items()}
    geometric = regions.get("geometric_scene", 0 * regions["face"])
    # A shot with one scene offers no choice.
    on_geometric = on_geometric and bool(geometric.any())
    side = geometric if on_geometric else 1 - geometric
    rows, columns = np.indices(side.shape)
    spread = np.hypot(rows - np.average(rows, weights=side), columns - np.average(columns, weights=side))
    weights = side * np.exp(-0.5 * (spread / (0.2 * side.shape[0])) ** 2)
    if not on_geometric and not regions["face"].any():
        weights *= _salience(video, segment)
    if not on_geometric and rng.random() < viewer.face_share:
        part = regions["eyes" if rng.random() < viewer.eyes_share else rng.choice(["mouth", "face"])]
        weights = part if part.any() else weights
    row, column = np.unravel_index(rng.choice(weights.size, p=weights.ravel() / weights.sum()), weights.shape)
    return np.array([(column + rng.random()) / side.shape[1], (row + rng.random()) / side.shape[0]])


def _salience(video: StimulusFeatures, segment: int) -> Floats:
    """With nobody to look at, gaze follows what moves or stands out. Else it would be out of step with any video."""
    columns = [column for column, name in enumerate(video.names) if name in SALIENT_FEATURES]
    maps = video.maps[segment][..., columns].astype(float)
    return np.asarray((maps / (maps.max(axis=(0, 1)) + 1e-6)).sum(axis=-1) ** SALIENCE_POWER + 1e-6)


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
