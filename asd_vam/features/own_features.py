"""A user's own features: functions registered from Python, masks drawn elsewhere, and a study's regions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Rect
from asd_vam.core.progress import track
from asd_vam.core.records import Floats
from asd_vam.features.analysis import Analysis
from asd_vam.features.cache import cached, entry_path
from asd_vam.features.catalogue import Feature
from asd_vam.features.extraction import Extraction
from asd_vam.features.grid import grid_size, working_size
from asd_vam.stimuli.drawing import Drawing
from asd_vam.stimuli.media import Source, probe, resized
from asd_vam.stimuli.opencv import Array
from asd_vam.stimuli.picture import Pixels
from asd_vam.stimuli.records import Media

# A mask may be drawn at another size or frame rate, so its shape and length are a little off.
_SHAPE_TOLERANCE, _LENGTH_TOLERANCE_MS = 0.02, 250
_LARGEST = float(np.finfo(np.float16).max)
_PLACES_ACROSS_A_CELL, _MOMENTS_IN_A_SEGMENT = 3, 3


def registered_extraction(name: str, feature: Feature, analysis: Analysis) -> Extraction:
    """It gives (segment, y, x)."""
    grid = grid_size(analysis.picture_area)

    def refusal(what: str, rule: str) -> InputError:
        return InputError(f"The feature '{name}' gave {what} for {analysis.source.path.name}. It must give {rule}.")

    def checked(found: object) -> Array:
        values = np.asarray(found, np.float32)
        if values.ndim != 2 or not values.size or not (np.abs(values) <= _LARGEST).all():
            rule = f"one (y, x) map of finite numbers within ±{_LARGEST:.0f}"
            raise refusal(f"an array of shape {values.shape}", rule)
        return resized(values, grid)

    def compute(segments: Sequence[Sequence[Pixels]]) -> Floats:
        assert feature.extractor
        frames = np.array([frame for frames in segments for frame in frames])
        if len(maps := list(map(checked, feature.extractor(frames)))) != len(frames):
            raise refusal(f"{len(maps)} maps of {len(frames)} frames", "one for each frame")
        ends = np.cumsum(list(map(len, segments)))
        return np.array([of_segment.mean(axis=0) for of_segment in np.split(np.array(maps), ends[:-1])])

    return Extraction(working_size(grid), compute, feature.key)


def open_mask(path: Path, stimulus: Media) -> Source:
    mask = probe(path)
    if abs(mask.width_px * stimulus.height_px / (mask.height_px * stimulus.width_px) - 1) > _SHAPE_TOLERANCE:
        raise InputError(
            f"{path}: the mask is {mask.width_px} x {mask.height_px} and {stimulus.file_name} is "
            f"{stimulus.width_px} x {stimulus.height_px}. Draw it over the whole frame, black bars included."
        )
    if mask.duration_ms is not None and abs(mask.duration_ms - (stimulus.duration_ms or 0)) > _LENGTH_TOLERANCE_MS:
        lasts = "is a still picture" if stimulus.duration_ms is None else f"{stimulus.duration_ms / 1000:.2f} s"
        raise InputError(
            f"{path}: the mask lasts {mask.duration_ms / 1000:.2f} s and {stimulus.file_name} {lasts}. "
            "Give a video of the same length, or a picture."
        )
    return Source(path, mask, backdrop=0)


def mask_maps(mask: Source, analysis: Analysis, segments: Sequence[range]) -> Floats:
    """(segment, y, x): the mask's brightest channel in 0..1, averaged over each segment's time."""

    def read(path: Path) -> Floats:
        with path.open("rb") as file, np.load(file) as arrays:
            return np.asarray(arrays["maps"])

    entry = entry_path(analysis.key, "mask", mask.media.sha256, list(segments))
    return cached(entry, read, lambda draft: np.savez(draft, maps=_averaged(mask, analysis, segments)))


def _averaged(mask: Source, analysis: Analysis, segments: Sequence[range]) -> Floats:
    grid, scale = grid_size(analysis.picture_area), np.divide(mask.whole[2:], analysis.source.whole[2:])
    frames = mask.frames(working_size(grid), Rect(*np.tile(scale, 2) * analysis.picture_area))
    timed = [(time_ms, resized(frame.max(axis=2), grid)) for time_ms, frame in track(frames, f"Mask {mask.path.name}")]
    starts_ms, levels = np.sort([time_ms for time_ms, _ in timed]), np.array([cells for _, cells in timed])
    if not levels.any():
        raise InputError(f"{mask.path}: the mask marks nothing. Draw in white, on black or on a transparent layer.")
    middles_ms = (analysis.edges_ms[:-1] + analysis.edges_ms[1:]) / 2
    shown = np.maximum(np.searchsorted(starts_ms, middles_ms, "right") - 1, 0)
    shown_ms = np.maximum(np.diff(analysis.edges_ms), 1e-3)
    means = [np.average(levels[shown[segment]], axis=0, weights=shown_ms[segment]) / 255 for segment in segments]
    return np.array(means, np.float16)


def drawn_maps(drawings: Sequence[Drawing], analysis: Analysis, segments: Sequence[range]) -> Floats:
    """(segment, y, x): how much of each cell any of the drawings covers, averaged over each segment's time."""
    grid, area, whole = grid_size(analysis.picture_area), analysis.picture_area, analysis.source.whole
    across, down = (_middles(cells * _PLACES_ACROSS_A_CELL) for cells in grid)
    x, y = np.meshgrid((area.left + across * area.width) / whole.width, (area.top + down * area.height) / whole.height)

    def covered(segment: range) -> Array:
        start_ms, end_ms = analysis.edges_ms[[segment.start, segment.stop]]
        # A picture is one map for all of its time, so it has each region as that first appears.
        moments = [
            [
                drawing.covers(np.array([time_ms if end_ms else drawing.first_ms]), x.ravel(), y.ravel())
                for drawing in drawings
            ]
            for time_ms in start_ms + _middles(_MOMENTS_IN_A_SEGMENT) * (end_ms - start_ms)
        ]
        return resized(np.any(moments, axis=1).mean(axis=0, dtype=np.float32).reshape(x.shape), grid)

    return np.array([covered(segment) for segment in segments], np.float16)


def _middles(parts: int) -> Floats:
    return (np.arange(parts) + 0.5) / parts
