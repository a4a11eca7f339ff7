"""What the raw samples give away, whatever the stimulus: a frozen tracker, and eyes that swing or point apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.gaze.clock import runs
from asd_vam.maps.fixations import FixationFilter

# All ours. Nystagmus beats at 2 to 8 Hz or so.
_BEAT_RANGE_HZ = (1.5, 10.0)
_WINDOW_MS, _STEP_MS, _LEAST_WINDOWS, _TRACKED_IN_WINDOW = 2000, 40, 4, 0.7
# Faster than this is a saccade, whose wide spectrum would hide the beat.
_FASTEST_BEAT_DEG = 3.0


@dataclass(frozen=True)
class Signal:
    noise_deg: float
    """On each axis, of one step of 20 ms or one slower sample."""
    fixation_noise_deg: float
    """What is left of that in the mean of a fixation."""
    beat_hz: float
    beat_deg: float
    """The amplitude of the strongest steady oscillation."""
    beat_sharpness: float
    """Its power over that of the frequencies around it."""
    eyes_apart_deg: float
    """How far gaze jumps when an eye comes or goes: half the distance between the eyes' own points."""
    eye_changes_per_s: float


def frozen_rows(starts_ms: Floats, ends_ms: Floats, x_px: Floats, y_px: Floats, limits: FixationFilter) -> Flags:
    """Which of these valid rows only repeat the one before, for longer than an eye could."""
    repeats = (np.diff(x_px) == 0) & (np.diff(y_px) == 0)
    firsts, lasts = runs(repeats)
    elapsed_ms = np.append(0, (ends_ms - starts_ms).cumsum())
    lengths_ms = elapsed_ms[lasts + 1] - elapsed_ms[firsts]
    # Judged outside the long runs, which may be most of a frozen recording.
    repeats_by_nature = (lasts - firsts)[lengths_ms < limits.frozen_ms].sum() > (~repeats).sum()
    frozen = np.zeros(len(x_px), bool)
    for run in np.flatnonzero(lengths_ms >= (limits.frozen_fixation_ms if repeats_by_nature else limits.frozen_ms)):
        frozen[firsts[run] : lasts[run] + 1] = True
    return frozen


def beat_spectra(time_ms: Floats, position_deg: Floats) -> Floats:
    """(window, frequency): the amplitude of gaze's oscillation in each well tracked two seconds, from valid samples."""
    size = _WINDOW_MS // _STEP_MS
    step = (time_ms // _STEP_MS).astype(int)
    if not len(step) or (windows := step[-1] // size) < 1:
        return np.empty((0, size // 2 + 1))
    counts = np.bincount(step)
    seen = np.flatnonzero(counts)
    everywhere = np.arange(windows * size + 1)
    # At the samples' own times, since a tracker that is a little slower than the steps would else seem to beat.
    seen_ms = np.bincount(step, time_ms)[seen] / counts[seen]
    path = [
        np.interp((everywhere + 0.5) * _STEP_MS, seen_ms, np.bincount(step, axis)[seen] / counts[seen])
        for axis in position_deg.T
    ]
    moves = np.diff(path, axis=1)
    moves[:, np.hypot(*moves) > _FASTEST_BEAT_DEG] = 0
    is_tracked = (counts[: windows * size] > 0).reshape(windows, size).mean(axis=1) >= _TRACKED_IN_WINDOW
    taper = np.hanning(size)
    spectra = np.abs(np.fft.rfft(moves.reshape(2, windows, size)[:, is_tracked] * taper)) * 2 / taper.sum()
    return np.asarray(np.hypot(*spectra))


def strongest_beat(spectra: Sequence[Floats]) -> tuple[float, float, float]:
    """Its frequency in Hz, its amplitude in degrees and its sharpness. Saccades come and go, so the median is taken."""
    windows = np.concatenate(spectra)
    if len(windows) < _LEAST_WINDOWS:
        return 0.0, 0.0, 0.0
    hz = np.fft.rfftfreq(_WINDOW_MS // _STEP_MS, _STEP_MS / 1000)
    speed = np.median(windows, axis=0)
    band = np.flatnonzero((hz >= _BEAT_RANGE_HZ[0]) & (hz <= _BEAT_RANGE_HZ[1]))
    peak = band[speed[band].argmax()]
    sharpness = speed[peak] / max(float(np.median(speed[band])), 1e-9)
    return float(hz[peak]), float(speed[peak] / (2 * np.sin(np.pi * hz[peak] * _STEP_MS / 1000))), float(sharpness**2)


def eye_jumps(eyes_deg: Floats) -> tuple[Floats, int]:
    """From (eye, row, xy): how far the mean of both eyes lies from either, and how often one eye came or went."""
    found = np.isfinite(eyes_deg[..., 0]).sum(axis=0)
    apart_deg = np.hypot(*(eyes_deg[0] - eyes_deg[1])[found == 2].T)
    return apart_deg / 2, int(np.count_nonzero(np.diff(found[found > 0])))
