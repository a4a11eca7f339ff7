"""Assertions that the readers' tests share."""

from contextlib import contextmanager

import numpy as np
import pytest

from asd_vam.core.errors import CodedError
from asd_vam.recordings.names import stimulus_key


def clip_of(recording):
    (showing,) = (showing for showing in recording.showings if stimulus_key(showing.stimulus) == "clip")
    return showing


def assert_same_gaze(recording, gaze, within_px=0.06):
    showing = clip_of(recording)
    assert showing.duration_ms == pytest.approx(gaze.duration_ms, abs=0.01)
    np.testing.assert_allclose(showing.time_ms, gaze.shown.t, atol=0.01)
    np.testing.assert_allclose([showing.x_px, showing.y_px], [gaze.shown.x, gaze.shown.y], atol=within_px)


@contextmanager
def refused(code, *words):
    with pytest.raises(CodedError) as caught:
        yield
    assert caught.value.message.code == code
    for language in ("en", "pt-BR"):
        assert all(word in caught.value.text(language) for word in words)
