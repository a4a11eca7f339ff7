"""The features that need one frame's pixels and nothing else."""

import numpy as np

from asd_vam.features.appearance.itti import conspicuity, opponent_colours, orientation_conspicuity
from asd_vam.features.appearance.pyramid import pyramid_maps
from asd_vam.features.catalogue import PYRAMID_BANDS
from asd_vam.stimuli.media import resized
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.picture import Pixels, Size

# The authors' code: skin as a Gaussian in (r, g) chromaticity, and the width of the horizon's band.
_SKIN_MEAN, _SKIN_SD, _SKIN_CORRELATION = (0.4349, 0.3020), (0.0534, 0.0243), 0.5852
_HORIZON_SD = 0.25
# Ours: chromaticity is noise below this intensity.
_DARKEST_SKIN = 0.1


def appearance_maps(frame: Pixels, grid: Size) -> dict[str, Array]:
    red, green, blue = (channel.astype(np.float32) / 255 for channel in cv2.split(frame))
    intensity = (red + green + blue) / 3
    channels = [*opponent_colours(red, green, blue, intensity), intensity, skin_likelihood(red, green, intensity)]
    red_green, blue_yellow, light, skin = cv2.split(conspicuity(cv2.merge(channels)))
    maps = {
        "itti_colour": (red_green + blue_yellow) / 2,
        "itti_intensity": light,
        "itti_orientation": orientation_conspicuity(intensity),
        "red": red,
        "green": green,
        "blue": blue,
        "skin": skin,
    }
    maps = {name: resized(values, grid) for name, values in maps.items()}
    maps["horizon"] = horizon_band(np.dstack([maps["red"], maps["green"], maps["blue"]]))
    return maps | dict(zip(PYRAMID_BANDS, pyramid_maps(intensity, grid), strict=True))


def skin_likelihood(red: Array, green: Array, intensity: Array) -> Array:
    total = np.maximum(3 * intensity, 1e-6)
    r, g = (red / total - _SKIN_MEAN[0]) / _SKIN_SD[0], (green / total - _SKIN_MEAN[1]) / _SKIN_SD[1]
    squared_distance = (r * r - 2 * _SKIN_CORRELATION * r * g + g * g) / (1 - _SKIN_CORRELATION**2)
    # Capped, since arithmetic on the tiniest floats is very slow.
    return np.asarray(np.exp(-np.minimum(squared_distance, 40) / 2) * (intensity > _DARKEST_SKIN))


def horizon_band(colours: Array) -> Array:
    """A band around the row that best parts the colours above from those below, the middle being likeliest."""
    height, width = colours.shape[:2]
    rows = colours.mean(axis=1, dtype=float)
    share_above = np.arange(1, height) / height
    excess_above = np.cumsum(rows - rows.mean(axis=0), axis=0)[:-1] / height
    variance_between = np.square(excess_above).sum(axis=1) / (share_above * (1 - share_above))
    # A weighted mean of rows, where the best row alone would jump from frame to frame.
    weight = (variance_between + 1e-6) ** 4 * _band(share_above, 0.5)
    band = _band((np.arange(height) + 0.5) / height, float(np.average(share_above, weights=weight)))
    return np.repeat(band[:, None], width, axis=1).astype(np.float32)


def _band(positions: Array, centre: float) -> Array:
    return np.asarray(np.exp(-0.5 * ((positions - centre) / _HORIZON_SD) ** 2))
