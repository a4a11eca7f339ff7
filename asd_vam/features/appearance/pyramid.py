"""The steerable pyramid (Simoncelli & Freeman 1995), built in the frequency domain."""

from functools import lru_cache

import numpy as np
from scipy import fft

from asd_vam.stimuli.media import resized
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Size

# The authors' code: three scales of four orientations, blurred by 2 px.
SCALES, ORIENTATIONS, _BLUR_PX = 3, 4, 2
# A mirrored margin keeps the transform from seeing an edge where opposite borders meet.
_MARGIN_PX = 12
# Rounding errors of a plain picture are not to be scaled up to a mean of 1.
_FAINTEST_MEAN = 1e-5


@lru_cache(maxsize=8)
def _filters(height: int, width: int) -> list[Array]:
    """The high-pass filter, then each scale's, as (band, y, x) over the half spectrum of that scale's own size."""
    filters = []
    # Makes the squares of the four angular filters sum to 1.
    gain = np.sqrt(0.8)
    for scale in range(SCALES):
        y, x = 2 * fft.fftfreq(height >> scale)[:, None], 2 * fft.rfftfreq(width >> scale)
        octave, angle = np.log2(np.maximum(np.hypot(x, y), 1e-9)), np.arctan2(y, x)
        above, ring = (np.sin(np.pi / 2 * np.clip(octave + shift, 0, 1)) for shift in (1, 2))
        if scale == 0:
            filters.append(above[None].astype(np.complex64))
        turns = np.arange(ORIENTATIONS)[:, None, None] * np.pi / ORIENTATIONS
        bands = 1j * gain * np.cos(angle - turns) ** 3 * ring * np.sqrt(1 - above**2)
        filters.append(bands.astype(np.complex64))
    return filters


def pyramid_bands(picture: Array) -> list[Array]:
    """The high-pass residual, then the scales from fine to coarse, as (band, y, x). Both sides must be multiples of 8.

    These are the coefficients of pyrtools' `SteerablePyramidFreq(picture, height=3, order=3)`.
    """
    spectrum = fft.rfft2(picture.astype(np.float32))
    bands = []
    for band_filter in _filters(*picture.shape):
        rows, columns = band_filter.shape[1:]
        part = np.concatenate([spectrum[: rows // 2, :columns], spectrum[-rows // 2 :, :columns]])
        bands.append(fft.irfft2(part * band_filter))
    return bands


def pyramid_maps(intensity: Array, grid: Size) -> list[Array]:
    """Each band's blurred magnitude over its mean. The sides of `intensity` must be multiples of 4."""
    height, width = intensity.shape
    below, beside = (
        8 * fft.next_fast_len(-(-(n + 2 * _MARGIN_PX) // 8), True) - n - _MARGIN_PX for n in (height, width)
    )
    padded = cv2.copyMakeBorder(intensity, _MARGIN_PX, below, _MARGIN_PX, beside, cv2.BORDER_REFLECT)
    maps = []
    for bands in pyramid_bands(padded - padded.mean()):
        step = len(padded) // bands.shape[1]
        margin = _MARGIN_PX // step
        magnitude = cv2.merge(list(np.abs(bands[:, margin : margin + height // step, margin : margin + width // step])))
        cells = resized(cv2.GaussianBlur(magnitude, (0, 0), _BLUR_PX / step), grid)
        means = cv2.mean(cells)
        maps += [
            band / max(mean, _FAINTEST_MEAN * step**2) for band, mean in zip(cv2.split(cells), means, strict=False)
        ]
    return maps
