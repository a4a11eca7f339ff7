"""The conspicuity maps of Itti, Koch & Niebur (IEEE PAMI 20:1254, 1998).

Their pictures were 640 px wide, so our working frame is their scale 1, and lists of scales start at scale 2.
Up to four channels go through each step as one picture, since threads lose most of their time on many small calls.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from asd_vam.stimuli.media import resized
from asd_vam.stimuli.opencv import Array, cv2

# The paper: centres at scales 2-4, surrounds 3 and 4 scales coarser, sums at scale 4.
_CENTRE_SURROUND = [(centre, centre + step) for centre in range(3) for step in (3, 4)]
_SUM_SCALE, _SCALES = 2, 7
# Ours: a map that never reaches this is rounding noise, and a peak under this share of the highest is no rival.
_FAINTEST, _LOWEST_PEAK = 2e-3, 0.1
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def _scales(channels: Array) -> list[Array]:
    """A Gaussian pyramid. Its even kernel keeps the scales centred on each other, which `pyrDown` does not."""
    kernel, scales = np.array([1, 2, 1], np.float32) / 4, []
    for _ in range(_SCALES):
        height, width = channels.shape[:2]
        channels = resized(cv2.sepFilter2D(channels, -1, kernel, kernel), ((width + 1) // 2, (height + 1) // 2))
        scales.append(channels)
    return scales


def normalised(maps: Array) -> Array:
    """The paper's N, by channel: scale to 0..1, then weigh by (1 - the mean of the other local maxima) squared."""
    rows, count = maps.reshape(len(maps), -1), maps.size // (maps.shape[0] * maps.shape[1])
    lowest, highest = rows.min(axis=0).reshape(-1, count).min(axis=0), rows.max(axis=0).reshape(-1, count).max(axis=0)
    spread = np.where(highest - lowest < _FAINTEST, np.inf, highest - lowest)
    scaled = (rows - np.tile(lowest, maps.shape[1])) / np.tile(spread, maps.shape[1])
    around = cv2.dilate(scaled.reshape(maps.shape), _NEIGHBOURS).reshape(rows.shape)
    peaks = np.flatnonzero(scaled >= np.maximum(around, _LOWEST_PEAK))
    summed, found = (np.bincount(peaks % count, weights, count) for weights in (scaled.ravel()[peaks], None))
    others = (summed - 1) / np.maximum(found - 1, 1)
    return np.asarray(scaled * np.tile(((1 - others) ** 2).astype(np.float32), maps.shape[1])).reshape(maps.shape)


def _across_scales(scales: Sequence[Array]) -> Array:
    """The mean of the six normalised centre-surround differences."""
    total = np.zeros_like(scales[_SUM_SCALE])
    for centre, surround in _CENTRE_SURROUND:
        height, width = scales[centre].shape[:2]
        contrast = cv2.absdiff(scales[centre], resized(scales[surround], (width, height)))
        total += resized(normalised(contrast), (total.shape[1], total.shape[0]))
    return total / len(_CENTRE_SURROUND)


def conspicuity(channels: Array) -> Array:
    """Of any channels in 0..1, such as intensity, each on its own."""
    return _across_scales(_scales(channels))


def opponent_colours(red: Array, green: Array, blue: Array, intensity: Array) -> tuple[Array, Array]:
    """Red against green, and blue against yellow. Colour's conspicuity is the mean of theirs."""
    # Hue is not seen below a tenth of the highest intensity.
    weight = (intensity > intensity.max() / 10) / np.maximum(intensity, 1e-6)
    r, g, b = red * weight, green * weight, blue * weight
    tuned = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b
    reds, greens, blues, yellows = (np.maximum(channel, 0) for channel in tuned)
    return reds - greens, blues - yellows


@cache
def _gabor_pairs() -> list[list[Array]]:
    """Even and odd filters at 0°, 45°, 90° and 135°, blind to plain brightness."""
    pairs = []
    for angle in np.arange(4) * np.pi / 4:
        kernels = [cv2.getGaborKernel((7, 7), 1.8, angle, 4.5, 1, phase, cv2.CV_32F) for phase in (0, np.pi / 2)]
        centred = [kernel - kernel.mean() for kernel in map(np.asarray, kernels)]
        pairs.append([kernel / np.abs(kernel).sum() for kernel in centred])
    return pairs


def orientation_conspicuity(intensity: Array) -> Array:
    energy = []
    for scale in _scales(intensity):
        even, odd = (
            cv2.merge([cv2.filter2D(scale, -1, kernel) for kernel in phase])
            for phase in zip(*_gabor_pairs(), strict=True)
        )
        # Not cv2.magnitude, whose last digit depends on where an array lies in memory.
        energy.append(np.sqrt(even * even + odd * odd))
    return np.asarray(normalised(_across_scales(energy)).mean(axis=2))
