"""Lost gaze reads the same whether its rows are empty or left out, and an uneven clock is not taken for loss."""

import numpy as np
import pandas as pd
import pytest

from tests.recordings.formats import read, text


def table_of(time_ms):
    """Pool of 400 ms."""
    noise = np.random.default_rng(1).normal(0, 1, len(time_ms))
    x_px = 300 + 250 * (time_ms // 400 % 5) + noise
    return pd.DataFrame({"stimulus": "clip", "time_ms": time_ms, "x_px": x_px.round(2), "y_px": 400.0})


def both_ways(time_ms, loss):
    is_lost = np.random.default_rng(2).random(len(time_ms)) < 0.7 if loss == "flicker" else time_ms % 290 > 60
    is_lost[[0, -1]] = False
    table = table_of(time_ms)
    emptied = table.assign(x_px=table.x_px.mask(is_lost), y_px=table.y_px.mask(is_lost))
    return read(text(emptied)), read(text(table[~is_lost])), 1 - is_lost.mean()


@pytest.mark.parametrize("loss", ["flicker", "gaps"])
@pytest.mark.parametrize("hz", [24, 60, 120, 300, 600, 1200])
def test_empty_rows_and_no_rows_give_the_same_recording(hz, loss):
    empty, omitted, share = both_ways((np.arange(max(500, 3 * hz)) * 1000 / hz).round(4), loss)
    assert [empty.tracking_ratio, omitted.tracking_ratio] == pytest.approx([share, share], abs=0.001)
    assert omitted.sampling_hz == pytest.approx(hz, rel=0.001)
    for name in ("time_ms", "weight_ms", "x_px", "is_gaze_point"):
        np.testing.assert_allclose(getattr(omitted.showings[0], name), getattr(empty.showings[0], name), atol=0.001)


@pytest.mark.parametrize("loss", ["flicker", "gaps"])
@pytest.mark.parametrize(
    ("hz", "jitter"), [(24, 0), (30, 0.15), (60, 0.1), (300, 0), (500, 0), (600, 0), (1000, 0), (1200, 0)]
)
def test_and_nearly_so_with_jitter_and_whole_milliseconds(hz, jitter, loss):
    beats = np.arange(3000) + np.random.default_rng(3).normal(0, jitter, 3000)
    empty, omitted, share = both_ways((beats * 1000 / hz).round().clip(min=0), loss)
    assert [empty.tracking_ratio, omitted.tracking_ratio] == pytest.approx([share, share], abs=0.025)
    assert omitted.sampling_hz == pytest.approx(hz, rel=0.08)


_RANDOM = np.random.default_rng(4)
UNEVEN_STEPS_MS = {
    "a webcam": _RANDOM.lognormal(np.log(33), 0.35, 1000),
    "a webcam in a browser": _RANDOM.choice([33.3, 50, 66.7], 1000, p=[0.45, 0.35, 0.2]),
    "jitter": np.diff((np.arange(1000) + _RANDOM.normal(0, 0.2, 1000)) * 16.7),
    "the clock of Windows": np.diff(np.arange(1000) * 20 // 15.625 * 15.625),
    "late stamps": np.tile([*[16.7] * 8, 32.4, 1], 100),
}


@pytest.mark.parametrize("clock", UNEVEN_STEPS_MS)
def test_an_uneven_clock_loses_nothing(clock):
    steps_ms = UNEVEN_STEPS_MS[clock]
    recording = read(text(table_of(np.append(0, steps_ms).cumsum().round(4))))
    assert recording.tracking_ratio > 0.99
    if clock != "the clock of Windows":
        assert recording.sampling_hz == pytest.approx(1000 / steps_ms.mean(), rel=0.1)
