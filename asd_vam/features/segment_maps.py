"""The built-in features' mean over each segment, with its middle frame. Cached by content and segments."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asd_vam.core.progress import track
from asd_vam.core.records import Floats, Integers
from asd_vam.features.analysis import Analysis
from asd_vam.features.appearance.frame_maps import appearance_maps
from asd_vam.features.cache import cached, entry_path
from asd_vam.features.catalogue import BUILT_IN_FEATURES, SCENE_FEATURES
from asd_vam.features.grid import GRID_CELLS, grid_size, working_size
from asd_vam.features.people.semantic import semantic_maps
from asd_vam.features.people.tracks import on_frame
from asd_vam.features.scenes import centre_distance
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Pixels
from asd_vam.stimuli.streaming import streamed

# Scene features are left out, since a study may override the scenes.
STORED = tuple(name for name in BUILT_IN_FEATURES if name not in SCENE_FEATURES)
# Ours: a segment holds little motion by design, so one frame stands for this long. Three times as many frames give
# maps that correlate with these at 0.985 or more, on the benchmarks' clip.
_SAMPLE_MS, _MOST_SAMPLES = 250, 12
# Ours: people are carried smoothly between key frames, so their maps need not be drawn for every frame.
_PEOPLE_SAMPLE_MS = 100
_JPEG_QUALITY = 80
_REGIONS = ("face", "eyes", "mouth", "person")


class SegmentMaps(NamedTuple):
    maps: Floats
    """(segment, y, x, name), float16. The columns of names that are not STORED are for the caller to fill."""
    regions: dict[str, Floats]
    frames_jpeg: tuple[bytes, ...]


def sampled_frames(analysis: Analysis, segments: Sequence[range]) -> Iterator[list[Pixels]]:
    """For each segment, an odd number of frames at the working size, evenly spaced in time."""
    samples = [_evenly_spaced(analysis, segment, _SAMPLE_MS, _MOST_SAMPLES) for segment in segments]
    area = analysis.picture_area
    frames = analysis.source.frames(working_size(grid_size(area)), area, set(np.concatenate(samples).tolist()))
    for indices in samples:
        pixels = {index: next(frames)[1] for index in np.unique(indices)}
        yield [pixels[index] for index in indices]


def _evenly_spaced(analysis: Analysis, segment: range, step_ms: float, most: int) -> Integers:
    start_ms, end_ms = analysis.edges_ms[[segment.start, segment.stop]]
    count = min(round((end_ms - start_ms) / step_ms), most) | 1
    times_ms = start_ms + (np.arange(count) + 0.5) / count * (end_ms - start_ms)
    return np.asarray(np.minimum(np.searchsorted(analysis.edges_ms, times_ms, "right"), segment.stop) - 1)


def segment_maps(analysis: Analysis, segments: Sequence[range], names: Sequence[str], jobs: int) -> SegmentMaps:
    def write(path: Path) -> None:
        # Segment by segment, so that a long video's maps are never in memory twice.
        with zipfile.ZipFile(path, "w") as archive:
            made = track(_computed(analysis, segments, jobs), f"Features of {analysis.source.path.name}", len(segments))
            for index, (maps, jpeg) in enumerate(made):
                archive.writestr(f"{index}.maps", maps.tobytes())
                archive.writestr(f"{index}.jpg", jpeg)

    def read(path: Path) -> SegmentMaps:
        shape = len(segments), *grid_size(analysis.picture_area)[::-1]
        maps, regions = np.empty((*shape, len(names)), np.float16), np.empty((len(_REGIONS), *shape), np.float16)
        columns = [STORED.index(name) if name in STORED else 0 for name in names]
        with zipfile.ZipFile(path) as archive:
            for index in range(len(segments)):
                stored = np.frombuffer(archive.read(f"{index}.maps"), np.float16).reshape(*shape[1:], len(STORED))
                maps[index] = stored.take(columns, axis=2)
                regions[:, index] = [stored[..., STORED.index(name)] for name in _REGIONS]
            frames_jpeg = tuple(archive.read(f"{index}.jpg") for index in range(len(segments)))
        return SegmentMaps(maps, dict(zip(_REGIONS, regions, strict=True)), frames_jpeg)

    return cached(entry_path(analysis.key, "maps", list(segments), STORED), read, write)


def _computed(analysis: Analysis, segments: Sequence[range], jobs: int) -> Iterator[tuple[Array, bytes]]:
    grid, people, distance = grid_size(analysis.picture_area), analysis.people(), analysis.distance_moved()
    shot_starts = {shot.first_frame for shot in analysis.shots}
    shown_ms = np.maximum(np.diff(analysis.edges_ms), 1e-3)

    def speed(segment: range) -> Array:
        """In picture lengths a second. A shot's first frame has no frame before it, and is left out."""
        following = np.array([index for index in segment if index not in shot_starts], int)
        seconds = shown_ms[following - 1].sum() / 1000
        return np.asarray(distance[following].sum(axis=0, dtype=np.float32) / GRID_CELLS / (seconds or 1))

    def compute(task: tuple[range, list[Pixels]]) -> tuple[Array, bytes]:
        segment, frames = task
        maps = {"motion": speed(segment), "screen_centre": centre_distance(grid)}
        maps |= _mean(appearance_maps(frame, grid) for frame in frames)
        maps |= _mean(
            semantic_maps(on_frame(people.faces, index), on_frame(people.hands, index), people.masks[index], grid)
            for index in _evenly_spaced(analysis, segment, _PEOPLE_SAMPLE_MS, len(segment)).tolist()
        )
        middle = cv2.cvtColor(frames[len(frames) // 2], cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", middle, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
        return np.stack([maps[name] for name in STORED], axis=-1).astype(np.float16), jpeg

    return streamed(compute, zip(segments, sampled_frames(analysis, segments), strict=True), jobs)


def _mean(frames: Iterable[dict[str, Array]]) -> dict[str, Array]:
    total: Array = np.zeros((), np.float32)
    count = 0
    for maps in frames:
        names = sorted(maps)
        total, count = total + np.array([maps[name] for name in names]), count + 1
    return dict(zip(names, total / count, strict=True))
