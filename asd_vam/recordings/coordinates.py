"""Gaze into screen pixels, and the refusal of gaze that cannot be in the coordinates stated."""

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.options import GazeUnit, Origin
from asd_vam.recordings.recording import Recording

# Written in both x and y for lost gaze, by SMI (0), Tobii's SDKs and PyGaze (-1), EyeLink and lab scripts.
_LOST_MARKS = (0, -1, -99, -999, -9999, 9999, -32768, 32767)
_BEYOND_ANY_SCREEN = 1e5
_CORNER_PX = 10
# Without a screen only lost gaze and time matter, so any size serves.
_ANY_SCREEN = Screen(width_px=1920, height_px=1080, width_cm=53, height_cm=30, distance_cm=65)
# One glance can lie anywhere. With less gaze than this the result is inconclusive in any case.
_ENOUGH_GAZE_MS = 1500


def eye(x: Floats, y: Floats, is_valid: Flags | bool = True) -> Floats:
    """(row, xy), with NaN in both for every usual way to write lost gaze."""
    is_kept = is_valid & (np.abs(x) < _BEYOND_ANY_SCREEN) & (np.abs(y) < _BEYOND_ANY_SCREEN)
    alike = np.flatnonzero(x == y)
    is_kept[alike[np.isin(x[alike], _LOST_MARKS)]] = False
    points = np.stack([x, y], axis=-1)
    points[~is_kept] = np.nan
    return points


def near_zero(eyes: Floats, is_smi: bool) -> Flags:
    """(eye, row): SMI's smoothing lets lost gaze settle on 0,0 over several rows, such as 0.00, -8.53.

    Such rows are looked for in any table, since labs convert SMI's, unless all the gaze is that small.
    """
    x_px, y_px = np.abs(eyes[..., 0]), np.abs(eyes[..., 1])
    reach_px, has_zero = np.maximum(x_px, y_px), (x_px == 0) | (y_px == 0)
    is_near = (reach_px < _CORNER_PX) | (has_zero & (reach_px < 5 * _CORNER_PX))
    is_other_unit = not is_smi and (reach_px > 5 * _CORNER_PX).sum() < (reach_px >= 0).sum() / 2
    return np.asarray(is_near & ~np.bool_(is_other_unit))


def average(eyes: Floats) -> Floats:
    """Tobii's "average" eye selection: the mean of both eyes, or the one that was found."""
    if len(eyes) == 1:
        return np.asarray(eyes[0])
    left, right = eyes
    return np.asarray(np.where(np.isnan(left), right, np.where(np.isnan(right), left, (left + right) / 2)))


def to_pixels(points: Floats, unit: GazeUnit, origin: Origin, screen: Screen | None) -> Floats:
    screen = screen or _ANY_SCREEN
    size_px = np.array([screen.width_px, screen.height_px], float)
    px_per_cm = size_px / (screen.width_cm, screen.height_cm)
    if unit in ("deg", "degFlat"):
        points, unit = screen.distance_cm * np.tan(np.radians(points)), "cm"
    elif unit == "deg_linear":
        points, unit = screen.distance_cm * np.radians(points), "cm"
    shares = {"normalised": size_px, "norm": size_px / 2, "height": size_px[1]}
    scale = {"px": 1.0, **shares, "cm": px_per_cm, "mm": px_per_cm / 10}[unit]
    zero = {"top_left": (0, 0), "bottom_left": (0, 1)}.get(origin, (0.5, 0.5)) * size_px
    y_sign = 1 if origin in ("top_left", "centre_y_down") else -1
    return np.asarray(zero + points * scale * (1, y_sign))


def check_coordinates(recording: Recording, screen: Screen) -> None:
    size = (screen.width_px, screen.height_px)
    who = {"file": recording.file_name, "participant": recording.participant, "screen": "{} × {}".format(*size)}
    # Some software states the last pixel, 1919 × 1079.
    if recording.screen_px and np.abs(np.subtract(recording.screen_px, size)).max() > 1:
        raise CodedError("screen_differs", **who, stated="{} × {}".format(*recording.screen_px))
    if not recording.showings:
        return
    x_px, y_px, weight_ms = np.concatenate([(s.x_px, s.y_px, s.weight_ms) for s in recording.showings], axis=1)
    is_valid = ~np.isnan(x_px)
    x_px, y_px, weight_ms = x_px[is_valid], y_px[is_valid], weight_ms[is_valid]
    code = _fault(x_px / size[0], y_px / size[1], weight_ms) if weight_ms.sum() >= _ENOUGH_GAZE_MS else None
    # A poor calibration can look like a larger screen, so the resolution that the export states settles it.
    if code and not (code == "gaze_screen_larger" and recording.screen_px):
        x_range, y_range = ("{:.4g} … {:.4g}".format(*np.percentile(values, (2, 98))) for values in (x_px, y_px))
        raise CodedError(code, **who, x=x_range, y=y_range)


def _fault(x: Floats, y: Floats, weight_ms: Floats) -> str | None:
    """x and y are shares of the screen.

    Real children have up to three quarters of their gaze off the screen, so no rule rests on that share alone.
    Each asks as well that the rest of the gaze fits the mistake.
    """

    def share(flags: Flags) -> float:
        return float(weight_ms[flags].sum() / weight_ms.sum())

    is_on = (np.abs(x - 0.5) < 0.52) & (np.abs(y - 0.5) < 0.52)
    off_share, is_long = share(~is_on), weight_ms.sum() >= 4 * _ENOUGH_GAZE_MS
    # Shares, degrees and centimetres stay within a few dozen "pixels", millimetres within 0.3 of the screen.
    if share(np.maximum(np.abs(x), np.abs(y)) < (0.3 if is_long else 0.1)) > 0.98 and off_share < 0.2:
        return "gaze_unit_wrong"
    if off_share > 0.2 and share(np.maximum(np.abs(x), np.abs(y)) < 0.53) > 0.92:
        return "gaze_origin_wrong"
    # From a larger screen, gaze spills over the right edge, where real children have 7% at most. Unlike a turn to a
    # parent, it runs on across that edge without a dip, or what is left on the screen sinks.
    runs_on = share(x > 1.02) > 0.15 and share(np.abs(x - 1) < 0.07) > 0.25 * share(x > 1.02)
    sinks = share(x > 1.02) > 0.1 and share(is_on & (y > 0.56)) > 0.55 * share(is_on)
    if is_long and (runs_on or sinks):
        return "gaze_screen_larger"
    return "gaze_off_screen" if is_long and off_share > 0.97 else None
