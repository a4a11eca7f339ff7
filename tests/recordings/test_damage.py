"""Rows cut, reordered and garbled: the right reading or a clear error, never a traceback."""

import os
import random

import numpy as np
import pytest

from asd_vam.core.errors import CodedError
from asd_vam.recordings.export import read_upload
from asd_vam.recordings.names import stimulus_key
from tests.recordings.exports import ALL, SAMPLES
from tests.recordings.formats import options, simulate

ROUNDS = int(os.environ.get("ASD_VAM_DAMAGE_ROUNDS", "8"))
GAZE = simulate(dwell_ms=200)
JUNK = [b"", b"\t", b",", b";", b'"', b"\n", b"\r", b"-", b".", b"e99", b"999999", b"nan", b"inf", b"\0", b"\xff", b"x"]


def content_of(name):
    content = ALL[name][0](GAZE)
    return content.encode() if isinstance(content, str) else content


def outcome(name, content):
    """The recordings, each well formed, or none after an error that names the file."""
    try:
        recordings = read_upload("P01.txt", content, options(**ALL[name][1]))
    except CodedError as error:
        assert "P01.txt" in error.text("pt-BR")
        return ()
    for recording in recordings:
        assert recording.tracking_ratio is None or 0 <= recording.tracking_ratio <= 1
        for showing in recording.showings:
            assert 0 < showing.duration_ms < np.inf
            assert (np.diff(showing.time_ms, prepend=0) >= 0).all()
            assert (showing.weight_ms >= 0).all()
            assert np.isfinite([showing.x_px[showing.is_gaze_point], showing.y_px[showing.is_gaze_point]]).all()
    return recordings


def assert_true_to_the_gaze(recordings):
    """Whatever is read of the clip is at its right time and place."""
    truth = GAZE.rows.set_index("t")
    showings = [one for recording in recordings for one in recording.showings if stimulus_key(one.stimulus) == "clip"]
    for showing in showings:
        # A file that ends inside its last number cannot be told from a whole one.
        rows = np.flatnonzero(np.isfinite(showing.x_px[:-1]))
        np.testing.assert_allclose(showing.x_px[rows], truth.x[showing.time_ms[rows].round().astype(int)], atol=0.06)
    return showings


def split(name):
    lines = content_of(name).splitlines(keepends=True)
    # The rows that open a stimulus by being its first must stay: without them no reader could know its onset.
    return lines[:45], lines[45:]


@pytest.mark.parametrize("name", [name for name in SAMPLES if "xlsx" not in name])
def test_cut_and_reordered_rows(name):
    rng, (head, body) = random.Random(name), split(name)
    for _ in range(ROUNDS):
        content = b"".join(head + body)
        assert_true_to_the_gaze(outcome(name, content[: rng.randrange(len(content))]))
        rows = [row for row in body if rng.random() > 0.1]
        first, second = rng.sample(range(len(rows)), 2)
        rows[first], rows[second] = rows[second], rows[first]
        recordings = outcome(name, b"".join(head + rows))
        assert len(assert_true_to_the_gaze(recordings)) <= 1


@pytest.mark.parametrize("name", ALL)
@pytest.mark.filterwarnings("error")
def test_garbled_bytes(name):
    rng, whole = random.Random(name), content_of(name)
    for _ in range(ROUNDS):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 5)):
            at = int(len(content) * rng.random() ** 2)
            content[at : at + rng.choice([0, 1, 3, 40])] = rng.choice(JUNK)
        outcome(name, bytes(content))
