"""The conspicuity maps of Itti, Koch & Niebur (IEEE PAMI 20:1254, 1998).

Their pictures were 640 px wide, so our working frame is their scale 1, and lists of scales start at scale 2.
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


def _scales(channel: Array) -> list[Array]:
    """A Gaussian pyramid. Its even kernel keeps the scales centred on each other, which `pyrDown` does not."""
    kernel, scales = np.array([1, 2, 1], np.float32) / 4, []
    for _ in range(_SCALES):
        height, width = channel.shape
        channel = resized(cv2.sepFilter2D(channel, -1, kernel, kernel), ((width + 1) // 2, (height + 1) // 2))
        scales.append(channel)
    return scales


def normalised(feature_map: Array) -> Array:
    """The paper's N: scale to 0..1, then weigh by (1 - the mean of the other local maxima) squared."""
    lowest, highest, _, _ = cv2.minMaxLoc(feature_map)
    if highest - lowest < _FAINTEST:
        return np.zeros_like(feature_map)
    scaled = (feature_map - lowest) / (highest - lowest)
    peaks = scaled[scaled >= np.maximum(cv2.dilate(scaled, np.ones((3, 3), np.uint8)), _LOWEST_PEAK)]
    others = (float(peaks.sum()) - 1) / max(len(peaks) - 1, 1)
    return np.asarray(scaled * (1 - others) ** 2)


def _across_scales(scales: Sequence[Array]) -> Array:
    """The mean of the six normalised centre-surround differences."""
    total = np.zeros_like(scales[_SUM_SCALE])
    for centre, surround in _CENTRE_SURROUND:
        height, width = scales[centre].shape
        contrast = cv2.absdiff(scales[centre], resized(scales[surround], (width, height)))
        total += resized(normalised(contrast), (total.shape[1], total.shape[0]))
    return total / len(_CENTRE_SURROUND)


def conspicuity(channel: Array) -> Array:
    """Of any one channel in 0..1, such as intensity."""
    return _across_scales(_scales(channel))


def colour_conspicuity(red: Array, green: Array, blue: Array, intensity: Array) -> Array:
    # Hue is not seen below a tenth of the highest intensity.
    weight = (intensity > intensity.max() / 10) / np.maximum(intensity, 1e-6)
    r, g, b = red * weight, green * weight, blue * weight
    tuned = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b
    reds, greens, blues, yellows = (np.maximum(channel, 0) for channel in tuned)
    return np.asarray((conspicuity(reds - greens) + conspicuity(blues - yellows)) / 2)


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
    scales = _scales(intensity)
    by_angle = []
    for even, odd in _gabor_pairs():
        # Not cv2.magnitude, whose last digit depends on where an array lies in memory.
        energy = [np.sqrt(cv2.filter2D(scale, -1, even) ** 2 + cv2.filter2D(scale, -1, odd) ** 2) for scale in scales]
        by_angle.append(normalised(_across_scales(energy)))
    return np.asarray(np.mean(by_angle, axis=0))
